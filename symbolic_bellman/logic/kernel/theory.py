"""The rules by name, and the setting in which a claim is judged."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from ...algebra.domain import Domain
from ...algebra.exact import Exact, substitute
from ..terms import Claim, Term


class Rule(StrEnum):
    """Each can be switched off, which leaves its subject opaque. The largest leaps come first."""

    AVERAGE = "conditioning on the action"
    LOOKAHEAD = "one-step lookahead"
    OPTIMALITY = "principle of optimality"
    RECURSION = "return recursion"
    EXPANSION = "expanding the expectation"
    TOWER = "tower rule"
    MARKOV = "Markov property"
    LINEARITY = "linearity"
    BY_VALUES = "definition of the expectation"
    DEFINITION_OF_Q = "definition of Q"
    DEFINITION_OF_V = "definition of V"
    DEFINITION_OF_G = "definition of the return"
    OPERATOR = "definition of the operator"
    FIXED_POINT = "fixed point"
    NEUMANN = "Neumann series"
    GEOMETRIC = "geometric series"
    SHIFT = "shifting the index"
    MEAN_REWARD = "expected reward"
    TOTAL = "probabilities add to 1"
    LIMIT = "taking the limit"


class Hypothesis(NamedTuple):
    """A claim taken as given, for all values of its `general` variables."""

    claim: Claim
    general: frozenset[Term]
    label: str


class Choice(NamedTuple):
    """`action` attains the maximum of `value` over `variable`, whatever `state` is."""

    action: Term
    variable: Term
    value: Term
    state: Term | None
    label: str


@dataclass(frozen=True)
class Theory:
    domain: Domain = field(default_factory=Domain)  # of the real constants, γ among them
    hypotheses: tuple[Hypothesis, ...] = ()
    choices: tuple[Choice, ...] = ()
    deterministic: frozenset[Term] = frozenset()  # policies
    least: tuple[tuple[Term, int], ...] = ()  # whole variables that start above 0
    reward_on: str = ""  # "state" or "next", if the mean reward depends on that alone
    values: tuple[tuple[str, Exact], ...] = ()  # constants that have one value, as in γ = 0

    def at_values(self, value: Exact) -> Exact:
        return substitute(value, dict(self.values)) if self.values else value

    def using(self, reasons: Collection[str]) -> Theory:
        """Without the hypotheses and choices that a proof did not use."""
        return replace(
            self,
            hypotheses=tuple(h for h in self.hypotheses if h.label in reasons),
            choices=tuple(c for c in self.choices if c.label in reasons),
        )

    def entails(self, other: Theory, variables: Collection[Term]) -> bool:
        """Whether it assumes all that the other does, for a result about these variables."""
        least = dict(self.least)
        return (
            set(other.hypotheses) <= set(self.hypotheses)
            and {c for c in other.choices if c.action.op != "argmax"} <= set(self.choices)
            and other.deterministic <= self.deterministic
            and all(least.get(k, 0) >= n for k, n in other.least if k in variables)
            and set(other.domain.constraints) <= set(self.domain.constraints)
            and set(other.values) <= set(self.values)
            and other.reward_on in ("", self.reward_on)
        )

    @property
    def fixed(self) -> frozenset[Term]:
        """The variables that something is assumed of. A result holds for all values of the rest."""
        assumed = [h.claim.free - h.general for h in self.hypotheses]
        chosen = [
            (c.action.free | c.value.free) - {c.variable, c.state}
            for c in self.choices
            if c.action.op != "argmax"
        ]
        return frozenset[Term]().union(*assumed, *chosen)


class GiveUpError(Exception):
    """The rules do not reach this term, or the work allowed is spent. It never means false."""


def require(condition: object) -> None:
    if not condition:
        raise GiveUpError
