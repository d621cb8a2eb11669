"""Policy improvement, and policy iteration round by round."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from ..algebra.exact import ZERO
from ..algebra.maxima import Maxima
from ..errors import BellmanError
from ..model.mdp import MDP
from ..progress import tracked
from ..render.blocks import Block, Heading, paragraph
from ..render.shown import Shown
from .conditions import conditions_for
from .edges import Conditions, as_trees, joined
from .evaluation import Values, evaluate
from .lookup import Lookup
from .undiscounted import idling_options, safe_options, staying


def improve(mdp: MDP, policy: Any = None) -> dict[str, str]:
    """One step of policy improvement. A tie keeps the present action, or else the first."""
    mdp.refuse_horizon("policy improvement")
    values = evaluate(mdp.maximised, policy)
    return _actions(values.mdp.choosing(_improved(values)), first=True)


def _improved(values: Values) -> list[int]:
    mdp, picks = values.mdp, []
    maxima = Maxima(mdp.domain)
    tied: dict[int, list[int]] = {}
    for s, weights in enumerate(mdp.weights):
        Q: Sequence[Any] = values.action_values(s) or [ZERO]
        best, *rivals = maxima.best(Q)
        if rivals:
            raise _undecided(mdp, s)
        tied[s] = [a for a, q in enumerate(Q) if q == best]
        picks.append(next((a for a in tied[s] if weights and weights[a]), tied[s][0]))
    if mdp.discount != 1:
        return picks
    if mdp.choosing(picks).policy == mdp.policy:
        return _with_idling(values, picks)
    if all(weight in (0, 1) for row in mdp.weights for weight in row):
        return picks
    return _with_ends(values, picks, tied)


def _undecided(mdp: MDP, s: int) -> BellmanError:
    return BellmanError(
        f'the best action in "{mdp.states[s]}" depends on the symbols; give them values '
        "with --at, or ask for optimal values, which come case by case"
    )


def _with_idling(values: Values, picks: list[int]) -> list[int]:
    """With discount 1, idling for ever beats a negative value although its Q only ties."""
    mdp, V = values.mdp, list[Any](values.values)
    idling = idling_options(mdp)
    no_better = [s for s in idling if mdp.domain.nonnegative(-V[s])]
    kept = staying(mdp, no_better, lambda s, a: a in idling[s])
    if any(V[s] for s in kept):
        return [kept[s][0] if kept.get(s) else a for s, a in enumerate(picks)]
    for s in idling:
        if not mdp.domain.nonnegative(V[s]):
            raise _undecided(mdp, s)
    return picks


def _with_ends(values: Values, picks: list[int], tied: dict[int, list[int]]) -> list[int]:
    """With discount 1, ties broken from a random policy must not leave a reward uncollected."""
    mdp = values.mdp
    best = [tuple(row[a] for a in tied[s] if row) for s, row in enumerate(mdp.choices)]
    greedy = replace(mdp, choices=tuple(best))
    spent = [s for s, value in enumerate(values.values) if not value]
    resting = staying(greedy, spent, lambda s, a: not best[s][a].reward)
    _, ways = safe_options(greedy, resting)
    ways.update({s: options[0] for s, options in resting.items() if options})
    return [tied[s][ways[s]] if s in ways else a for s, a in enumerate(picks)]


def _actions(mdp: MDP, first: bool = False) -> dict[str, Any]:
    taken = {
        state: [choice.action for choice, weight in zip(row, weights, strict=True) if weight]
        for state, row, weights in zip(mdp.states, mdp.choices, mdp.weights, strict=True)
        if row
    }
    return {state: actions[0] if first else actions for state, actions in taken.items()}


def policy_iteration(mdp: MDP, policy: Any = None) -> Rounds:
    """From the given policy, the model's own, or else the uniform one."""
    mdp.refuse_horizon("policy iteration")
    rounds = [
        evaluate(mdp.maximised, "uniform" if policy is None and mdp.policy is None else policy)
    ]
    for _ in tracked(count(), "rounds"):
        present = rounds[-1].mdp
        better = present.choosing(_improved(rounds[-1]))
        if better.policy == present.policy:
            break
        rounds.append(evaluate(better))
    conditions = conditions_for(rounds[-1]) if mdp.discount == 1 else []
    if conditions is None:
        raise BellmanError(
            "with discount 1 a loop whose rewards cancel beats the last policy; "
            "use a discount below 1"
        )
    if mdp.sense < 0:
        rounds = [Values(x.mdp.negated(), [-value for value in x.values]) for x in rounds]
    return Rounds(rounds, conditions)


class Rounds(Shown):
    """`rounds[i]` has the values of the i-th policy. The last is optimal, under `conditions`."""

    def __init__(self, rounds: list[Values], conditions: Conditions) -> None:
        self.rounds, self.conditions = rounds, conditions
        self.policies = [_actions(values.mdp) for values in rounds]
        self.policy = _actions(rounds[-1].mdp, first=True)

    @property
    def V(self) -> Lookup:
        return self.rounds[-1].V

    @property
    def Q(self) -> Lookup:
        return self.rounds[-1].Q

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        rounds = zip(self.rounds, self.policies, strict=True)
        return {"rounds": [{"policy": policy, **values.to_dict(q)} for values, policy in rounds]}

    def blocks(self, q: bool = False) -> list[Block]:
        blocks: list[Block] = []
        for number, (values, policy) in enumerate(zip(self.rounds, self.policies, strict=True)):
            blocks += [
                Heading(f"Round {number}"),
                values.policy_table(policy, "Policy"),
                *values.blocks(q),
            ]
        where = [" where ", *joined(as_trees(self.conditions))] if self.conditions else []
        last = paragraph("No action improves on this policy, so it is optimal", *where, ".")
        return [*blocks, last]
