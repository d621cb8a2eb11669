"""What an answer is compared with, and how the comparison can come out."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from flint import fmpq

from ..algebra.exact import Exact
from ..algebra.roots import Root

Scalar: TypeAlias = Exact | Root | float  # a float is always an infinity
CORRECT, INCORRECT, UNREAD = "correct", "incorrect", "unread"


class Entries(NamedTuple):
    """A vector or, with several `columns`, a grid. `names` say which state each entry is for."""

    values: tuple[Scalar, ...]
    columns: int = 1
    names: tuple[str, ...] = ()
    optional: frozenset[int] = frozenset()  # entries that may be left out, such as terminal states


class Actions(NamedTuple):
    """With `any_of`, it is enough to name some of the right ones."""

    right: frozenset[str]
    known: frozenset[str] = frozenset()
    any_of: bool = False


class Choices(NamedTuple):
    """A policy: the right actions of each state."""

    by_state: dict[str, Actions]


class Span(NamedTuple):
    low: Scalar
    high: Scalar
    low_closed: bool
    high_closed: bool


class Ranges(NamedTuple):
    """Values of one symbol. With `loose_ends`, it does not matter whether an end is included."""

    name: str
    spans: tuple[Span, ...]
    loose_ends: bool = False


Key: TypeAlias = Scalar | Entries | Actions | Choices | Ranges


class Standard(NamedTuple):
    """What a question asks of a number."""

    decimals: int | None = None
    tolerance: fmpq | None = None
    exact: bool = False


class Outcome(NamedTuple):
    verdict: str
    message: str = ""


RIGHT = Outcome(CORRECT)


def worst(outcomes: list[Outcome]) -> Outcome:
    """One wrong part makes the whole wrong, even if another could not be read."""
    return min(outcomes, key=lambda outcome: (INCORRECT, UNREAD, CORRECT).index(outcome.verdict))
