"""Real algebraic numbers, isolated by Descartes' rule of signs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import total_ordering
from itertools import pairwise
from typing import Any

from flint import fmpq, fmpq_poly, fmpz_poly

from .exact import Exact, Ratio
from .polynomials import factored

WINDOW_GRID = 2**20


@total_ordering
class Root:
    """The one root of an irreducible polynomial in [low, high]. A rational has low == high."""

    def __init__(self, poly: fmpz_poly, low: fmpq, high: fmpq) -> None:
        if poly.degree() == 1:
            low = high = fmpq(-poly[0], poly[1])
        self.poly, self.low, self.high = poly, low, high

    @classmethod
    def of(cls, number: fmpq) -> Root:
        return cls(fmpz_poly([-number.p, number.q]), number, number)

    @property
    def rational(self) -> fmpq | None:
        return self.low if self.low == self.high else None

    def refine(self) -> None:
        middle = (self.low + self.high) / 2
        if (self.poly(self.low) > 0) == (self.poly(middle) > 0):
            self.low = middle
        else:
            self.high = middle

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Root) or self.poly != other.poly:
            return False
        low, high = max(self.low, other.low), min(self.high, other.high)
        return low <= high and self.poly(low) * self.poly(high) <= 0

    def __hash__(self) -> int:
        return hash(str(self.poly))

    def __lt__(self, other: Root) -> bool:
        if self == other:
            return False
        while self.low <= other.high and other.low <= self.high:
            self.refine()
            other.refine()
        return self.high < other.low

    def within(self, relative_bits: int) -> fmpq:
        while (self.high - self.low) * 2**relative_bits > abs(self.low):
            self.refine()
        return (self.low + self.high) / 2

    def __float__(self) -> float:
        return float(self.within(60))

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled, (self.poly.coeffs(), self.low, self.high)

    def __repr__(self) -> str:
        return f"Root({float(self)})"


def _unpickled(coefficients: list[Any], low: fmpq, high: fmpq) -> Root:
    return Root(fmpz_poly(coefficients), low, high)


def roots(poly: fmpz_poly, low: fmpq | None = None, high: fmpq | None = None) -> list[Root]:
    """The distinct real roots strictly between the bounds, in order. None is no bound."""
    if poly.degree() < 1:
        return []
    low, high = -_reach(poly) if low is None else low, _reach(poly) if high is None else high
    if low >= high or not _sign_variations(poly, low, high):
        return []
    return sorted(root for f, _ in factored(poly)[1] for root in _isolate(f, low, high))


def _reach(poly: fmpz_poly) -> fmpq:
    """A power of two beyond every root, from Fujiwara's bound."""
    lead, *others = (int(c.bit_length()) for c in reversed(poly.coeffs()))
    return fmpq(2) ** max(3, *((bits - lead) // k + 3 for k, bits in enumerate(others, 1)))


def _isolate(poly: fmpz_poly, low: fmpq, high: fmpq) -> Iterator[Root]:
    pending = [(low, high)]
    while pending:
        low, high = pending.pop()
        variations = _sign_variations(poly, low, high)
        if variations == 1:
            yield Root(poly, low, high)
        elif variations:
            pending += [(low, (low + high) / 2), ((low + high) / 2, high)]


def _sign_variations(poly: fmpz_poly, low: fmpq, high: fmpq) -> int:
    """An upper bound on the roots in the open interval; exact when it is 0 or 1."""
    on_unit = fmpq_poly(poly)(fmpq_poly([low, high - low])).numer()
    on_ray = fmpz_poly(on_unit.coeffs()[::-1])(fmpz_poly([1, 1]))
    signs = [c > 0 for c in on_ray.coeffs() if c]
    return sum(a != b for a, b in pairwise(signs))


def critical_points(value: Exact, low: Root | None, high: Root | None) -> list[Root]:
    """Zeros and poles, strictly between the bounds, of a function of one symbol."""
    if not isinstance(value, Ratio):
        return []
    window = (outward(low.low, -1) if low else None, outward(high.high, 1) if high else None)
    return sorted(
        root
        for root in roots(value.num, *window) + roots(value.den, *window)
        if (low is None or low < root) and (high is None or root < high)
    )


def outward(end: fmpq, direction: int) -> fmpq:
    """To a grid. Roots take their ends from the window's, so digits would otherwise pile up."""
    if end.q <= WINDOW_GRID:
        return end
    return fmpq(direction * (direction * end * WINDOW_GRID).ceil(), WINDOW_GRID)


def between(low: Root | None, high: Root | None) -> fmpq:
    """A simple rational near the middle of an open interval that is not empty."""
    if low is None:
        return fmpq(high.low.floor() - 1 if high else 0)
    if high is None:
        return fmpq(low.high.ceil() + 1)
    while 4 * (low.high - low.low + high.high - high.low) >= high.low - low.high:
        low.refine()
        high.refine()
    scale = 2 ** int((2 / (high.low - low.high)).ceil().bit_length())
    return fmpq(((low.high + high.low) * scale / 2).floor(), scale)


def vanishes_at(value: Exact, point: Root) -> bool:
    if isinstance(value, Ratio):
        return not value.num.gcd(point.poly).is_constant()
    return not value
