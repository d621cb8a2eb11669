"""Exact policy iteration on a model of numbers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from ..algebra.exact import ONE, Exact, over_one_denominator, polynomial, symbols_of
from ..model.mdp import MDP, Choice
from ..progress import tracked
from .backup import STOP, backup, loops_of, solve_chain
from .tables import Value

IDLE = -1  # the pick that stops: see STOP
FLOAT_START = 1_000  # from this many choices on, floats find a start and rule actions out


class Stage(NamedTuple):
    """A policy that is best among the `options` of some states, while all other states stop."""

    picks: Mapping[int, int]
    options: Mapping[int, Sequence[int]]


class Solution(NamedTuple):
    """An optimal policy, with the evidence that it is optimal."""

    picks: list[int]
    values: list[Value]
    stages: list[Stage]  # the first gives the finite values
    gaining: Sequence[Mapping[int, int]] = ()  # loops whose mean reward is positive
    lingering: Stage | None = None  # shows that no loop whose rewards cancel is better


def picked(mdp: MDP, s: int, a: int) -> Choice:
    return STOP if a == IDLE else mdp.choices[s][a]


def chain_for(mdp: MDP, picks: Mapping[int, int]) -> list[Choice]:
    return [picked(mdp, s, picks.get(s, IDLE)) for s in range(len(mdp.states))]


def gain(mdp: MDP, loop: Mapping[int, int]) -> Exact:
    """The mean reward of one round of a loop, from its first state back to that."""
    home, *others = loop
    excursion = solve_chain(chain_for(mdp, {s: loop[s] for s in others}), ONE)
    return backup(picked(mdp, home, loop[home]), ONE, excursion)


def lingering(mdp: MDP, V: Sequence[Exact]) -> MDP:
    """The model with the rewards −V. With discount 1, n steps of actions that tie with V pay
    V(s) − E V(S_n), so a loop of them beats V just if it gains here."""
    rows = zip(mdp.choices, V, strict=True)
    return replace(mdp, choices=tuple(tuple(c._replace(reward=-v) for c in row) for row, v in rows))


def improve_fully(mdp: MDP, start: Stage) -> tuple[Stage, list[Exact] | None]:
    """Policy iteration. Only a strict gain changes a pick, so ties cannot make it cycle.

    With discount 1 it starts from a policy that ends. If improvement then leads to one that does
    not, that policy gains without bound, and is returned with no values.
    """
    picks = dict(start.picks)
    for _ in tracked(count(), "policy iteration"):
        chain = chain_for(mdp, picks)
        if mdp.discount == 1 and loops_of(chain).paying:
            break
        V: list[Any] = solve_chain(chain, mdp.discount)
        better = _better_picks(mdp, rivals(mdp, Stage(picks, start.options), V), V)
        if not better:
            return Stage(picks, start.options), V
        picks.update(better)
    return Stage(picks, start.options), None


def rivals(mdp: MDP, stage: Stage, V: Sequence[Value]) -> dict[int, list[int]]:
    """The options, other than the pick, that may tie with V or beat it."""
    found = {s: [a for a in own if a != stage.picks[s]] for s, own in stage.options.items()}
    if _suits_floats(mdp):
        from .floating import surely_worse

        with suppress(OverflowError):
            worse = surely_worse(mdp, V)
            return {s: [a for a in own if not worse[s][a]] for s, own in found.items()}
    return found


def _suits_floats(mdp: MDP) -> bool:
    return mdp.discount != 1 and sum(map(len, mdp.choices)) >= FLOAT_START and not mdp.names_in_use


def _better_picks(mdp: MDP, options: Mapping[int, Sequence[int]], V: list[Any]) -> dict[int, int]:
    """The best option of each state at which one beats V. This is the solver's inner loop."""
    discounted = [mdp.discount * value for value in V]
    better = {}
    for s, actions in options.items():
        best, row = V[s], (*mdp.choices[s], STOP)  # so that row[IDLE] stops
        for a in actions:
            _, _, q, moves = row[a]
            certain = len(moves) == 1
            for after in moves:
                q += discounted[after] if certain else moves[after] * discounted[after]
            if q > best:
                better[s], best = a, q
    return better


def solve_discounted(mdp: MDP, start: Sequence[int] | None = None) -> Solution:
    options = {s: range(len(row)) for s, row in enumerate(mdp.choices) if row}
    if start is None and _suits_floats(mdp):
        from .floating import rough_policy

        with suppress(OverflowError):
            start = rough_policy(mdp)
    stage, V = improve_fully(mdp, Stage({s: start[s] if start else 0 for s in options}, options))
    return Solution([stage.picks.get(s, 0) for s in range(len(mdp.states))], list(V or ()), [stage])


def margins(mdp: MDP, solution: Solution) -> tuple[list[Value], Iterator[tuple[int, int, Exact]]]:
    """Carry a solution over to the model with its symbols.

    Gives the values, and for each option (s, a) a formula that is zero where a ties with the pick.
    While none changes sign, the solution stands. The gain of a loop comes under (IDLE, IDLE).
    """
    staged = [solve_chain(chain_for(mdp, stage.picks), mdp.discount) for stage in solution.stages]
    proofs = [(mdp, stage, V) for stage, V in zip(solution.stages, staged, strict=True)]
    if last := solution.lingering:
        model = lingering(mdp, staged[0])
        proofs.append((model, last, solve_chain(chain_for(model, last.picks), ONE)))

    def each() -> Iterator[tuple[int, int, Exact]]:
        for model, stage, V in proofs:
            names = symbols_of(*V)
            tops, bottom = over_one_denominator(V, names)
            N, D = [polynomial(names, top) for top in tops], polynomial(names, bottom)
            for s, options in stage.options.items():
                for a in options:
                    if a != stage.picks[s]:
                        choice = picked(model, s, a)
                        scaled = choice._replace(reward=choice.reward * D)
                        yield s, a, backup(scaled, mdp.discount, N) - N[s]
        yield from ((IDLE, IDLE, gain(mdp, loop)) for loop in solution.gaining)

    values = [
        v if isinstance(v, float) else exact
        for v, exact in zip(solution.values, staged[0], strict=True)
    ]
    return values, each()
