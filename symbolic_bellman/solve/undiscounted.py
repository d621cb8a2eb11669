"""Optimal total reward, where loops may pay nothing, lose without end, or gain without end.

A state is safe if some policy surely reaches an end from it: a terminal state, a loop that pays
nothing, or a loop that gains. Policy iteration among safe actions gives the finite values.
They are the limits of the discounted ones, unless a loop whose rewards cancel does better.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence

from ..algebra.exact import Exact
from ..algebra.graphs import components, reaching
from ..errors import BellmanError, listed
from ..model.mdp import MDP
from .backup import backup, loops_of
from .improvement import IDLE, Solution, Stage, chain_for, improve_fully, lingering
from .tables import Value

Options = dict[int, list[int]]


def solve_undiscounted(mdp: MDP) -> Solution:
    idling = idling_options(mdp)
    gaining: list[Mapping[int, int]] = []
    while True:
        rich = {s: a for loop in gaining for s, a in loop.items()}
        safe, ending = safe_options(mdp, {*idling, *rich})
        rich = {**_toward(mdp, safe, rich), **rich}
        finite = {
            s: options + [IDLE] * (s in idling) for s, options in safe.items() if s not in rich
        }
        best, V = improve_fully(mdp, Stage({s: ending.get(s, IDLE) for s in finite}, finite))
        # Among the other states, letting every one stop shows up any loop that gains.
        doomed = {s for s in range(len(mdp.states)) if s not in safe}
        inside = {s: [*options, IDLE] for s, options in staying(mdp, doomed).items()}
        probe, potential = improve_fully(mdp, Stage(dict.fromkeys(inside, IDLE), inside))
        if V is not None and potential is not None:
            break
        picks = (best if V is None else probe).picks
        gaining += [{s: picks[s] for s in part} for part in loops_of(chain_for(mdp, picks)).paying]

    _refuse_undefined(mdp, rich, inside, potential)
    values: list[Value] = [
        math.inf if s in rich else -math.inf if s in doomed else v for s, v in enumerate(V)
    ]
    idle = {s: options[0] for s, options in idling.items() if options and not values[s]}
    chosen = {**best.picks, **idle, **rich}
    everywhere = [max(chosen.get(s, 0), 0) for s in range(len(V))]
    return Solution(everywhere, values, [best, probe], gaining, _no_better_loop(mdp, finite, V))


def _no_better_loop(mdp: MDP, options: Options, V: Sequence[Exact]) -> Stage | None:
    def ties(s: int, a: int) -> bool:
        return a != IDLE and backup(mdp.choices[s][a], mdp.discount, V) == V[s]

    loops = cancelling(mdp, {s: [a for a in own if ties(s, a)] for s, own in options.items()})
    if not loops:
        return None
    start = Stage(dict.fromkeys(loops, IDLE), {s: [*own, IDLE] for s, own in loops.items()})
    stage, bounded = improve_fully(model := lingering(mdp, V), start)
    if bounded is None:
        better = sorted(s for part in loops_of(chain_for(model, stage.picks)).paying for s in part)
        raise BellmanError(
            f"with discount 1 the rewards round {listed(mdp.states[s] for s in better)} cancel, "
            "and to go round for ever beats every way to end; use a discount below 1"
        )
    return stage


def cancelling(mdp: MDP, tied: Options) -> Options:
    """Of actions that tie with the best, those on loops that are not idle."""
    return {
        s: actions
        for part in end_components(mdp, tied)
        if any(mdp.choices[s][a].reward for s in part for a in part[s])
        for s, actions in part.items()
    }


def end_components(mdp: MDP, options: Options) -> list[Options]:
    """The largest sets of these options that can all be taken again and again for ever."""
    while True:
        rows = enumerate(mdp.choices)
        parts = components(
            [[j for a in options.get(s, ()) for j in row[a].moves] for s, row in rows]
        )
        home = {s: part[0] for part in parts for s in part}
        kept = {
            s: [a for a in own if all(home[j] == home[s] for j in mdp.choices[s][a].moves)]
            for s, own in options.items()
        }
        if kept == options:
            return [{s: kept[s] for s in part} for part in parts if kept.get(part[0])]
        options = kept


def idling_options(mdp: MDP) -> Options:
    """The states from which no reward need ever come again, with the actions that see to it."""
    return staying(mdp, range(len(mdp.states)), lambda s, a: not mdp.choices[s][a].reward)


def staying(
    mdp: MDP, states: Collection[int], allowed: Callable[[int, int], bool] | None = None
) -> Options:
    """The most of these states that can be kept to for ever, with the actions that do so."""
    options = {
        s: [a for a in range(len(mdp.choices[s])) if not allowed or allowed(s, a)] for s in states
    }
    users = _ways_into(mdp, options)
    lost = [
        s for s in range(len(mdp.states)) if s not in options or (mdp.choices[s] and not options[s])
    ]
    while lost:
        options.pop(gone := lost.pop(), None)
        for s, a in users.get(gone, ()):
            if a in options.get(s, ()):
                options[s].remove(a)
                lost += [s] * (not options[s])
    return options


def _ways_into(mdp: MDP, options: Options) -> dict[int, list[tuple[int, int]]]:
    users: dict[int, list[tuple[int, int]]] = {}
    for s, actions in options.items():
        for a in actions:
            for after in mdp.choices[s][a].moves:
                users.setdefault(after, []).append((s, a))
    return users


def safe_options(mdp: MDP, ends: Collection[int]) -> tuple[Options, dict[int, int]]:
    """The actions after which an end can still surely be reached, and a policy that reaches one."""
    states = set(range(len(mdp.states)))
    while True:
        options = staying(mdp, states)
        picks = _toward(mdp, options, ends)
        if (reached := {*picks, *ends}) == states:
            return options, picks
        states = reached


def _toward(mdp: MDP, options: Options, targets: Collection[int]) -> dict[int, int]:
    """For each other state that can reach a target, an action that may bring it closer."""
    users = _ways_into(mdp, options)
    picks: dict[int, int] = {}
    frontier = list(targets)
    for state in frontier:
        for s, a in users.get(state, ()):
            if s not in picks and s not in targets:
                picks[s] = a
                frontier.append(s)
    return picks


def _refuse_undefined(
    mdp: MDP, rich: Collection[int], inside: Options, potential: Sequence[Exact]
) -> None:
    """A loop whose rewards cancel has no total, and nor has a gamble between +∞ and −∞."""
    graph = [[after for choice in row for after in choice.moves] for row in mdp.choices]
    swinging = staying(
        mdp, inside, lambda s, a: backup(mdp.choices[s][a], mdp.discount, potential) == potential[s]
    )
    if undefined := sorted({*swinging, *reaching(graph, rich)} - {*rich}):
        raise BellmanError(
            "with discount 1 the total reward has no limit, not even an infinite one, from "
            f"{listed(mdp.states[s] for s in undefined)}; use a discount below 1"
        )
