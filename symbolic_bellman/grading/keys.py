"""What an answer is compared with, and how the comparison can come out."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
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
    letter: str = ""  # that a label of one of them must have


class Actions(NamedTuple):
    """With `any_of`, it is enough to name some of the right ones."""

    right: frozenset[str]
    known: frozenset[str] = frozenset()
    any_of: bool = False
    idle: frozenset[str] = frozenset()  # they tie with the best, but alone would never end


class Choices(NamedTuple):
    """A policy: the right actions of each state."""

    by_state: dict[str, Actions]
    attained: Callable[[Mapping[str, Collection[str]]], set[str]] | None = None  # as a whole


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


class Condition(NamedTuple):
    """Any one of the cases: each has values that are all positive or, for an equation, zero."""

    cases: tuple[tuple[Exact, ...], ...]
    is_equation: bool = False


class Horizons(NamedTuple):
    """Among those from 1 to `last`."""

    right: frozenset[int]
    last: int


Key: TypeAlias = Scalar | Entries | Actions | Choices | Ranges | Condition | Horizons
Given: TypeAlias = str | Mapping[int, str]  # an answer; or its entries, by position in the key


class Standard(NamedTuple):
    """What a question asks of a number."""

    decimals: int | None = None
    tolerance: fmpq | None = None
    exact: bool = False


class Outcome(NamedTuple):
    verdict: str
    message: str = ""
    share: fmpq = fmpq(0)  # of the points, if it is not all right


RIGHT = Outcome(CORRECT)


def worst(outcomes: list[Outcome]) -> Outcome:
    """One wrong part makes the whole wrong, even if another could not be read."""
    return min(outcomes, key=lambda outcome: (INCORRECT, UNREAD, CORRECT).index(outcome.verdict))


def by_entry(outcomes: Mapping[str, Outcome], free: Collection[str] = ()) -> Outcome:
    """Each entry earns its share. Those that are `free` earn nothing, but cost it if wrong."""
    counted = {x: own for x, own in outcomes.items() if x not in free or own.verdict != CORRECT}
    faults = {x: own for x, own in counted.items() if own.verdict != CORRECT}
    if not faults:
        return RIGHT
    share = sum(
        (fmpq(1) if own.verdict == CORRECT else own.share for own in counted.values()), fmpq(0)
    )
    message = "; ".join(f"{name}: {own.message}" for name, own in list(faults.items())[:3])
    verdicts = {own.verdict for own in faults.values()}
    return Outcome(UNREAD if UNREAD in verdicts else INCORRECT, message, share / len(counted))
