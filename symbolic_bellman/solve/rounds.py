"""Policy improvement, and policy iteration round by round."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..algebra.exact import ZERO
from ..algebra.maxima import Maxima
from ..document.blocks import Block, Heading, paragraph
from ..document.shown import Shown
from ..errors import BellmanError
from ..model.mdp import MDP
from .evaluation import Values, evaluate
from .undiscounted import idling_options, safe_options, staying


def improve(mdp: MDP, policy: Any = None) -> dict[str, str]:
    """One step of policy improvement. A tie keeps the present action, or else the first."""
    values = evaluate(mdp, policy)
    return _actions(values.mdp.choosing(_improved(values)), first=True)


def _improved(values: Values) -> list[int]:
    mdp, picks = values.mdp, []
    maxima = Maxima(mdp.domain)
    tied: dict[int, list[int]] = {}
    for s, weights in enumerate(mdp.weights):
        Q: Sequence[Any] = values.action_values(s) or [ZERO]
        best, *rivals = maxima.best(Q)
        if rivals:
            raise BellmanError(
                f'the best action in "{mdp.states[s]}" depends on the symbols; give them values '
                "with --at, or ask for optimal values, which come case by case"
            )
        tied[s] = [a for a, q in enumerate(Q) if q == best]
        picks.append(next((a for a in tied[s] if weights and weights[a]), tied[s][0]))
    return _undiscounted(values, picks, tied) if mdp.discount == 1 else picks


def _undiscounted(values: Values, picks: list[int], tied: dict[int, list[int]]) -> list[int]:
    """Ties must not leave a reward uncollected, and idling may beat every way of ending."""
    mdp, V = values.mdp, list[Any](values.values)
    idling = {
        s: options for s, options in idling_options(mdp).items() if mdp.domain.nonnegative(-V[s])
    }
    if mdp.choosing(picks).policy == mdp.policy:
        losing = {s for s in idling if V[s]}
        kept = staying(mdp, idling, lambda s, a: a in idling[s]) if losing else {}
        return [
            kept[s][0] if kept.get(s) and losing & set(kept) else a for s, a in enumerate(picks)
        ]
    if all(weight in (0, 1) for row in mdp.weights for weight in row):
        return picks
    greedy = replace(
        mdp,
        choices=tuple(
            tuple(row[a] for a in tied[s]) if row else () for s, row in enumerate(mdp.choices)
        ),
    )
    resting = {
        s: options
        for s, options in staying(
            greedy, [s for s in idling if not V[s]], lambda s, a: not greedy.choices[s][a].reward
        ).items()
    }
    ways = {
        **safe_options(greedy, resting)[1],
        **{s: options[0] for s, options in resting.items() if options},
    }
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
    rounds = [evaluate(mdp, "uniform" if policy is None and mdp.policy is None else policy)]
    while (better := rounds[-1].mdp.choosing(_improved(rounds[-1]))).policy != rounds[
        -1
    ].mdp.policy:
        rounds.append(evaluate(better))
    return Rounds(rounds)


class Rounds(Shown):
    """`rounds[i]` has the values of the i-th policy. The last is optimal."""

    def __init__(self, rounds: list[Values]) -> None:
        self.rounds, self.V, self.Q = rounds, rounds[-1].V, rounds[-1].Q
        self.policies = [_actions(values.mdp) for values in rounds]
        self.policy = _actions(rounds[-1].mdp, first=True)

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
        return [*blocks, paragraph("No action improves on this policy, so it is optimal.")]
