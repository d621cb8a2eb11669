"""Answers that are conditions on several symbols, such as 7 + 2p ≥ 10q."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from flint import fmpq

from ..algebra.domain import Domain
from ..algebra.exact import Exact, factors, substitute, symbols_of
from ..errors import UnreadableError
from ..notation import printer
from ..notation.syntax import Relation
from ..solve.conditions import essential
from . import thresholds
from .keys import INCORRECT, RIGHT, UNREAD, Condition, Outcome
from .marking import Marker
from .quantities import Quantities

SAMPLES = 400
Cases = Sequence[Sequence[Exact]]


def read_condition(text: str, quantities: Quantities) -> Condition:
    cases = thresholds.conditions(text, quantities.declared)
    signs = {sign in "=≈" for case in cases for relation in case for sign in relation.signs}
    if len(signs) > 1:
        raise UnreadableError("it has both an equation and an inequality")
    gaps = tuple(tuple(x for own in case for x in _gaps(own, quantities)) for case in cases)
    return Condition(gaps, is_equation=signs.pop())


def _gaps(relation: Relation, quantities: Quantities) -> Iterator[Exact]:
    values = list(map(quantities.value, relation.sides))
    for sign, left, right in zip(relation.signs, values, values[1:], strict=False):
        yield left - right if sign in ">≥" else right - left


def compare_conditions(marker: Marker, key: Condition, text: str) -> Outcome:
    """Whether the boundary is included does not matter."""
    quantities, domain = marker.quantities, marker.quantities.domain
    cases = thresholds.conditions(text, quantities.declared)
    marker.read_as = " or ".join(" and ".join(map(printer.text, case)) for case in cases)
    given = read_condition(text, quantities)
    names = symbols_of(*(x for own in (key, given) for case in own.cases for x in case))
    known = {*quantities.declared, *symbols_of(*(x for case in key.cases for x in case))}
    if not {*names} <= known or given.is_equation != key.is_equation:
        wanted = "an equation" if key.is_equation else "an inequality"
        raise UnreadableError(f"it is not {wanted} in the symbols of this question")
    if _shape(given, domain) == _shape(key, domain):
        return RIGHT
    agreeing = set()
    for point in domain.samples(names, SAMPLES):
        with suppress(ZeroDivisionError):
            values = [substitute(x, point) for case in (*key.cases, *given.cases) for x in case]
            if all(values):
                agreeing.add(_holds(key.cases, point) == _holds(given.cases, point))
    if len(agreeing) > 1 or (agreeing == {False} and not key.is_equation):
        return Outcome(INCORRECT, "this is not the condition")
    return Outcome(UNREAD, "it could be neither proved the same as the key nor shown to differ")


def _holds(cases: Cases, point: Mapping[str, Exact]) -> bool:
    def is_positive(value: Exact) -> bool:
        return isinstance(number := substitute(value, point), fmpq) and number > 0

    return any(all(map(is_positive, case)) for case in cases)


def _shape(condition: Condition, domain: Domain) -> set[frozenset[object]]:
    def kernel(value: Exact) -> object:
        if condition.is_equation:
            return frozenset(x for x, n in factors(value)[1] if n > 0 and len(domain.signs(x)) > 2)
        return essential(value, domain)

    def matters(value: Exact) -> bool:
        return condition.is_equation or not domain.nonnegative(value)

    return {frozenset(map(kernel, filter(matters, case))) for case in condition.cases}
