"""One answer against one key."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from flint import fmpq

from ..algebra.domain import Constraint, Domain
from ..algebra.exact import Exact, Ratio, symbol, symbols_of
from ..errors import BellmanError, UnreadableError
from ..model.labelled import by_label
from ..model.process import discount_range
from ..model.scalars import Scalars, is_float
from ..notation import printer, spellings
from ..notation.arithmetic import names_in
from ..notation.parser import read
from ..notation.syntax import Group, Node, Relation, spelled, unwrapped
from ..notation.writing import Writer
from ..render.terminal import for_output
from . import actions, conditions, thresholds, typed
from .keys import (
    CORRECT,
    INCORRECT,
    UNREAD,
    Actions,
    Choices,
    Condition,
    Entries,
    Given,
    Horizons,
    Key,
    Outcome,
    Ranges,
    Scalar,
    Span,
    Standard,
)
from .marking import Marker, cells, infinity
from .names import Asked
from .quantities import Quantities

write = Writer(decimals=True)
_WORD = r"\s*[^\W\d]\w*\s*"
_SET_OF_NAMES = re.compile(rf"\\?\{{{_WORD}(?:,{_WORD})*\\?\}}")


class Answer(NamedTuple):
    """True only if it is correct. `values` are the exact values read, by position in the key."""

    verdict: str
    read_as: str
    message: str
    values: Mapping[int, Exact] = {}
    share: fmpq = fmpq(0)  # of the points that it earns
    is_near: bool = False

    def __bool__(self) -> bool:
        return self.verdict == CORRECT

    def to_dict(self) -> dict[str, str]:
        return {"verdict": self.verdict, "read_as": self.read_as, "message": self.message}

    def __repr__(self) -> str:
        why = "" if self else f": {self.message}"
        reading = f" (read as {self.read_as})" if self.read_as else ""
        return for_output(f"{self.verdict}{why}{reading}")


def check_answer(
    key: Any,
    answer: Any,
    assume: Iterable[str] = (),
    *,
    decimals: int | None = None,
    tolerance: Any = None,
    exact: bool = False,
) -> Answer:
    """Decide exactly, within the ranges in `assume`, whether the answer is the key.

    A decimal is right if it is the key rounded to the digits shown, with at least two of them
    significant. `decimals`, `tolerance` and `exact` each set another rule.
    """
    key_text = as_text(key, is_key=True)
    declared, domain = setting((assume,) if isinstance(assume, str) else tuple(assume))
    named = {s.name for s in getattr(key, "free_symbols", ())}
    quantities = Quantities(declared | named | words_in(key_text), domain)
    try:
        parsed = formula_key(key_text, quantities)
    except UnreadableError as error:
        raise BellmanError(f'cannot read the key "{key_text[:60]}": {error.cause}') from None
    return mark(parsed, as_text(answer), quantities, standard(decimals, tolerance, exact))


def assert_answer(key: Any, answer: Any, assume: Iterable[str] = (), **options: Any) -> None:
    """For nbgrader and Otter: prints nothing, and raises AssertionError unless it is correct."""
    result = check_answer(key, answer, assume, **options)
    if not result:
        raise AssertionError(repr(result))


def mark(
    key: Key, given: Given, quantities: Quantities, wanted: Standard, asked: Asked | None = None
) -> Answer:
    """An answer that is wrong as it is read, but right as it may be meant, goes to a person."""
    answer = _as_read(key, given, Marker(quantities, wanted, asked))
    is_wrong = answer.verdict == INCORRECT
    for other in typed.other_readings(given) if is_wrong and isinstance(given, str) else ():
        if meant := _as_read(key, other, Marker(quantities, wanted, asked)):
            message = f"it could also be read as {meant.read_as}"
            return answer._replace(verdict=UNREAD, message=message)
    return answer


def _as_read(key: Key, given: Given, marker: Marker) -> Answer:
    try:
        outcome = _compared(key, typed.cleaned(given) if isinstance(given, str) else given, marker)
    except UnreadableError as error:
        is_technical = (
            error.cause.startswith(("unexpected", "expected")) or "; expected" in error.cause
        )
        outcome = Outcome(
            UNREAD, "it could not be read as one answer" if is_technical else error.cause
        )
    except (ZeroDivisionError, RecursionError):
        outcome = Outcome(UNREAD, "it divides by zero, or is nested too deeply")
    share = fmpq(1) if outcome.verdict == CORRECT else outcome.share
    read_as = marker.read_as or str(given)[:200]
    message = outcome.message or "correct"
    return Answer(outcome.verdict, read_as, message, marker.values, share, marker.is_near)


def _compared(key: Key, given: Given, marker: Marker) -> Outcome:
    if isinstance(key, Choices):
        return actions.compare_policies(marker, key, given)
    if not isinstance(given, str):
        assert isinstance(key, Entries)
        outcome = marker.entry_by_entry(key, given)
        shown = (
            f"{key.names[n]}: {printer.text(write(x))}"
            for n, x in marker.values.items()
            if "#" not in str(x)
        )
        marker.read_as = ", ".join(shown) if key.names else ""
        return outcome
    match key:
        case Entries():
            return marker.entries(key, given)
        case Actions():
            return actions.compare_actions(marker, key, given)
        case Ranges():
            return thresholds.compare_ranges(marker, key, given)
        case Horizons():
            return thresholds.compare_horizons(marker, key, given)
        case Condition():
            return conditions.compare_conditions(marker, key, given)
    return marker.scalar(key, given)


def standard(decimals: int | None, tolerance: Any, exact: bool) -> Standard:
    if tolerance is None and decimals is None:
        return Standard(exact=exact)
    allowed = None if tolerance is None else Scalars()(tolerance, "the tolerance")
    if (
        isinstance(allowed, Ratio)
        or (allowed is not None and allowed < 0)
        or not 0 <= (decimals or 0) <= 100
    ):
        raise BellmanError(
            "a tolerance is a number, and neither it nor the decimals can be negative"
        )
    if exact or (decimals is not None and allowed is not None):
        raise BellmanError("give only one of decimals, tolerance and exact")
    return Standard(decimals, allowed)


@lru_cache(maxsize=256)
def setting(assume: tuple[str, ...]) -> tuple[frozenset[str], Domain]:
    """The names and ranges of the symbols. That 0 ≤ γ < 1 goes without saying."""
    declared = frozenset(names_in(map(str, assume)))
    scalars = Scalars(declared)
    constraints: list[Constraint] = [c for item in assume for c in scalars.constraints(item)]
    domain = Domain(constraints + discount_range(symbol("gamma")))
    for name in symbols_of(*(c.value for c in domain.constraints)):
        if all(piece.is_point for piece in domain.pieces(name)):
            raise BellmanError(f"the assumptions leave no range of values for {name}")
    return declared | {"gamma"}, domain


def as_text(value: Any, is_key: bool = False) -> str:
    """A number, a list, a set or SymPy, as someone would type it."""
    if isinstance(value, str):
        return value
    if value is None or value is Ellipsis:
        return ""
    if is_float(value) and not hasattr(value, "free_symbols"):
        if not math.isfinite(value):
            return str(value)
        # A key of 0.1 means 1/10. An answer's last digits are noise from floating point.
        return (
            str(Scalars()(value))
            if is_key
            else f"{float(value):.{12 if getattr(value, 'itemsize', 8) > 4 else 6}g}"
        )
    if hasattr(value, "as_relational") and not getattr(value, "is_FiniteSet", False):
        import sympy

        return str(value.as_relational(sympy.Symbol("?"))).replace("?", "anysymbol")
    value = by_label(value, ())
    if hasattr(value, "tolist") and len(getattr(value, "shape", ())) > 0:
        value = value.tolist()
    if isinstance(value, Mapping):
        return ", ".join(f"V({name}) = {as_text(entry, is_key)}" for name, entry in value.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(as_text(entry, is_key) for entry in value)}]"
    return (
        "{" + ", ".join(sorted(map(str, value))) + "}"
        if isinstance(value, set | frozenset)
        else str(value)
    )


@lru_cache(maxsize=1024)
def words_in(key: str) -> frozenset[str]:
    """Names such as r_search or cost, which an answer may then use too."""
    words = (word for word in names_in([key]) if len(word) > 2 or len(word) == 1)
    return frozenset(
        word for word in words if word not in spellings.NAMES and word not in ("Abs", "and", "inf")
    )


def formula_key(text: str, quantities: Quantities) -> Key:
    plain = None if quantities.given else _plain_key(text, frozenset(quantities.declared))
    return read_key(text, quantities) if plain is None else plain


@lru_cache(maxsize=1024)
def _plain_key(text: str, declared: frozenset[str]) -> Exact | None:
    """Most keys are ratios of polynomials, and are read just once."""
    try:
        return (
            None
            if _is_name(text) or infinity(read(text))
            else Scalars(declared).arithmetic.formula(text)
        )
    except UnreadableError:
        return None


def _is_name(text: str) -> bool:
    word = text.strip()
    return bool(_SET_OF_NAMES.fullmatch(word)) or (
        word.isalpha() and len(word) > 1 and word not in (*spellings.NAMES, *spellings.SIGNS)
    )


def read_key(text: str, quantities: Quantities) -> Key:
    def scalar(node: Node) -> Scalar:
        return infinity(node) or quantities.value(node)

    text = typed.cleaned(text)
    if _is_name(text):
        return Actions(frozenset(typed.words_in(text)))
    if _is_condition(text, quantities):
        return conditions.read_condition(text, quantities)
    if thresholds.is_range(text):
        return _range_key(text, quantities, scalar)
    node = unwrapped(read(f"[{text}]", quantities.declared))
    items = list(node.items) if isinstance(node, Group) else [node]
    named = [item.sides for item in items if isinstance(item, Relation)]
    if len(named) == len(items) > 1:
        names = (re.sub(r"^\w\((.*)\)$", r"\1", spelled(sides[0])) for sides in named)
        return Entries(
            tuple(scalar(sides[-1]) for sides in named),
            1,
            tuple(names),
            letter=spelled(named[0][0])[0],
        )
    items, columns = cells(typed.parts_of(node, ())[-1])
    return scalar(items[0]) if len(items) == 1 else Entries(tuple(map(scalar, items)), columns)


def _is_condition(text: str, quantities: Quantities) -> bool:
    """A relation between several symbols, and not a label with its value."""
    with suppress(UnreadableError):
        node = read(text, quantities.declared)
        if isinstance(node, Relation) and (
            thresholds.is_range(text) or not typed.is_label(node.sides[0], ())
        ):
            values = [
                quantities.approximate(quantities.value(x)) for x in node.sides if not infinity(x)
            ]
            return len({*values}) > 1 and len(symbols_of(*values)) > 1
    return False


def _range_key(text: str, quantities: Quantities, scalar: Callable[[Node], Scalar]) -> Ranges:
    cases = thresholds.conditions(text, quantities.declared)
    sides = (side for case in cases for relation in case for side in relation.sides)
    name = next(
        (
            spelled(side)
            for side in sides
            if re.fullmatch(r"[^\W\d]\w*", spelled(side)) and not infinity(side)
        ),
        "?",
    )

    def size(end: Scalar) -> float:
        number = quantities.approximate(end) if isinstance(end, Exact) else end
        if not isinstance(number, float | fmpq):
            raise UnreadableError("the ends of a range must be numbers")
        return float(number)

    def common(a: Span, b: Span) -> Span:
        low, high = max(a, b, key=lambda s: size(s.low)), min(a, b, key=lambda s: size(s.high))
        return Span(low.low, high.high, low.low_closed, high.high_closed)

    spans = (reduce(common, case) for case in thresholds.spans(cases, name, scalar))
    return Ranges("gamma" if name == "anysymbol" else name, tuple(spans))
