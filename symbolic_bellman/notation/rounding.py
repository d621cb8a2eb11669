"""Decimals that stand for exact values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from flint import fmpq

from ..algebra.domain import sign
from ..algebra.exact import Exact, Ratio
from ..algebra.forms import decimal
from ..algebra.polynomials import monomials
from .syntax import (
    TIMES,
    Mark,
    Node,
    Number,
    Product,
    Script,
    Sum,
    children,
    spelled,
    unwrapped,
    walk,
    with_children,
)
from .writing import bracketed, write

MOST_READINGS = 32


class Numeral(NamedTuple):
    """A number as it is written: `unit` is the worth of its last digit."""

    value: fmpq
    unit: fmpq
    digits: int  # significant ones
    has_point: bool

    def rounds(self, exact: fmpq) -> bool:
        """Whether it is the exact value to the digits shown. A tie may go either way."""
        return 2 * abs(exact - self.value) <= self.unit

    def without_final_zeros(self) -> Numeral:
        """1500 may be to the nearest hundred. A lone digit is taken to have a second."""
        own = self
        while not own.has_point and own.digits > 2 and (own.value / own.unit / 10).q == 1:
            own = own._replace(unit=own.unit * 10, digits=own.digits - 1)
        return own

    def to_digits(self, digits: int) -> Numeral:
        """With final zeros, if it has fewer."""
        more = max(digits - self.digits, 0)
        return self._replace(unit=self.unit / 10**more, digits=self.digits + more)

    def times(self, scale: fmpq) -> Numeral:
        return self._replace(value=self.value * scale, unit=self.unit * abs(scale))


def numeral(node: Node) -> Numeral | None:
    """For one number, perhaps with a sign, a percent sign or a power of ten."""
    match unwrapped(node):
        case Number(text):
            _, digits, exponent = Decimal(text).as_tuple()
            return Numeral(
                decimal(text),
                fmpq(10) ** int(exponent),
                len(digits) * any(digits),
                not text.isdigit(),
            )
        case Sum("-", (inner,)) if found := numeral(inner):
            return found.times(fmpq(-1))
        case Product((Number() as first, Mark("%"))) if found := numeral(first):
            return found.times(fmpq(1, 100))._replace(has_point=True)
        case Product((Number() as first, mark, Script(Number("10"), None, power, 0))) if (
            mark in TIMES and power
        ):
            tens = spelled(unwrapped(power))
            if tens.lstrip("-").isdigit() and len(tens) < 5 and (found := numeral(first)):
                return found.times(fmpq(10) ** int(tens))._replace(has_point=True)
    return None


def rounds_each_term(node: Node, shown: Exact, exact: Exact) -> bool:
    """Whether a polynomial, as written, has the exact one's coefficients to the digits shown."""
    numerals = {abs(found.value): found for part in walk(node) if (found := numeral(part))}
    own, true = _terms(shown), _terms(exact)
    return bool(own and true and own.keys() == true.keys()) and all(
        c == true[key] or (abs(c) in numerals and numerals[abs(c)].rounds(true[key] * sign(c)))
        for key, c in own.items()
    )


def _terms(value: Exact) -> dict[frozenset[tuple[str, int]], fmpq]:
    if not isinstance(value, Ratio):
        return {frozenset(): value}
    if not value.den.is_constant():
        return {}
    den = value.den.leading_coefficient()
    return {
        frozenset(x for x in zip(value.names, powers, strict=True) if x[1]): fmpq(c, den)
        for powers, c in monomials(value.num)
    }


def with_exact_values(node: Node, known: Iterable[fmpq]) -> Iterator[Node]:
    """The formula, with some of its decimals put back to known values that round to them."""
    known = list(dict.fromkeys(map(abs, known)))
    options: dict[Node, list[Node]] = {}
    for part in walk(node):
        if (
            isinstance(part, Number)
            and (found := numeral(part))
            and found.has_point
            and found.digits > 1
        ):
            exact = [
                bracketed(Sum("+", (write(x),)))
                for x in known
                if x != found.value and found.rounds(x)
            ]
            options |= {part: [*exact, part]} if exact else {}
    for _, picks in zip(range(MOST_READINGS), product(*options.values()), strict=False):
        if (restored := _put(node, dict(zip(options, picks, strict=True)))) != node:
            yield restored


def _put(node: Node, values: dict[Node, Node]) -> Node:
    if isinstance(node, Number):
        return values.get(node, node)
    return with_children(node, tuple(_put(child, values) for child in children(node)))
