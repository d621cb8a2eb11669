"""The equations of a policy's values, and how they are written."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..algebra.exact import ONE, ZERO, Exact
from ..model.mdp import MDP, Choice
from ..notation.collecting import Collector
from ..notation.syntax import Group, Name, Node, Sum, product
from ..notation.writing import bracketed, signed, times

Naming = Callable[[int], Node]  # what stands for each state's value


class Linear(NamedTuple):
    """constant + Σ weights[s] V(s)."""

    constant: Exact
    weights: dict[int, Exact]

    def putting(self, values: dict[int, Linear]) -> Linear:
        constant, weights = self.constant, dict[int, Exact]()
        for s, weight in self.weights.items():
            value = values.get(s, Linear(ZERO, {s: ONE}))
            constant += weight * value.constant
            for j, w in value.weights.items():
                weights[j] = weights.get(j, ZERO) + weight * w
        return Linear(constant, {j: w for j, w in weights.items() if w})

    def solved_for(self, s: int) -> Linear:
        """V(s), if V(s) equals this."""
        pivot = 1 - self.weights[s]
        return Linear(
            self.constant / pivot, {j: w / pivot for j, w in self.weights.items() if j != s}
        )


def equations_of(chain: Sequence[Choice], gamma: Exact) -> dict[int, Linear]:
    """States with no moves are worth nothing, so they drop out."""
    return {s: linear_of(c, gamma, chain) for s, c in enumerate(chain) if c.moves}


def linear_of(choice: Choice, gamma: Exact, chain: Sequence[Choice]) -> Linear:
    weights = {j: gamma * p for j, p in choice.moves.items() if chain[j].moves and gamma}
    return Linear(choice.reward, weights)


def alike(equations: Mapping[int, Linear]) -> dict[int, int]:
    """For each state, the first that has its reward and its chance of a move into each class."""
    first = dict.fromkeys(equations, -1)
    while True:
        classes = {s: Linear(ZERO, {k: ONE}) for s, k in first.items()}
        found: dict[object, int] = {}
        finer = {}
        for s, linear in equations.items():
            constant, weights = linear.putting(classes)
            finer[s] = found.setdefault((first[s], constant, frozenset(weights.items())), s)
        if finer == first:
            return first
        first = finer


class Backups:
    """Right-hand sides, with a model's numbers put in."""

    def __init__(self, mdp: MDP) -> None:
        self.mdp, self.write = mdp, Collector(mdp.decimals)

    def scaled(self, weight: Exact, node: Node, bracket: str = "(") -> Node:
        if weight in (1, -1):
            return node if weight == 1 else Sum("-", (bracketed(node),))
        factor = self.write.expanded(weight)
        if isinstance(factor, Sum) and factor.signs == "-":
            return Sum("-", (times(factor.terms[0], node, bracket=bracket),))
        return times(factor, node, bracket=bracket)

    def of_choice(self, choice: Choice, value: Naming) -> Node:
        """Σ p (r + γ V(s')), or r + γ Σ p V(s') where the reward is one number."""
        gamma, write = self.mdp.discount, self.write.expanded
        if choice.has_one_reward:
            mean = signed(self.scaled(p, bracketed(value(s))) for s, p in choice.moves.items())
            return signed(
                [*[write(choice.reward)] * bool(choice.reward), self.scaled(gamma, mean, "[")]
            )
        return signed(
            self.scaled(p, signed([write(r), self.scaled(gamma, bracketed(value(after)))]))
            for after, p, r in choice.merged.outcomes
        )

    def averaged(self, s: int, weights: Sequence[Exact], value: Naming) -> Node:
        options = zip(weights, self.mdp.choices[s], strict=True)
        return signed(self.scaled(w, self.of_choice(choice, value)) for w, choice in options if w)

    def collected(self, linear: Linear, value: Naming) -> Node:
        terms = [self.scaled(w, bracketed(value(s))) for s, w in linear.weights.items()]
        return signed([self.write.expanded(linear.constant)] * bool(linear.constant) + terms)

    @property
    def best(self) -> str:
        return "max" if self.mdp.sense > 0 else "min"

    def best_of(self, options: Sequence[Node]) -> Node:
        return product(Name(self.best), Group("{", tuple(options))) if options[1:] else options[0]
