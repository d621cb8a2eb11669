"""Exact values: FLINT rationals, and reduced rational functions of named symbols."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import comb, prod
from operator import mul
from typing import TypeAlias

from flint import fmpq, fmpz, fmpz_poly

from .. import limits
from ..errors import TooLargeError
from . import polynomials as polys
from .polynomials import Names, Poly

ZERO, ONE = fmpq(0), fmpq(1)
LONG = 24  # terms, from which a value is not written out to be hashed


class Ratio:
    """num/den in lowest terms, using every one of `names`. A constant is an fmpq instead."""

    __slots__ = ("_text", "_widened", "den", "names", "num")

    def __init__(self, names: Names, num: Poly, den: Poly) -> None:
        self.names, self.num, self.den = names, num, den
        self._text = ""
        self._widened: tuple[Names, Poly, Poly] | None = None

    def __add__(self, other: Exact | int) -> Exact:
        if not other:
            return self
        names, a, b, c, d = _aligned(self, other)
        if b == d:
            return ratio(names, a + c, b)
        shared = b.gcd(d)
        if shared.is_one():
            return coprime(names, a * d + c * b, b * d)
        b, d = b // shared, d // shared
        top = a * d + c * b
        cancelled = top.gcd(shared)
        return coprime(names, top // cancelled, b * d * (shared // cancelled))

    def __mul__(self, other: Exact | int) -> Exact:
        if not isinstance(other, Ratio) and other == 1:
            return self
        names, a, b, c, d = _aligned(self, other)
        if not d.is_one() and not (shared := a.gcd(d)).is_one():
            a, d = a // shared, d // shared
        if not b.is_one() and not (shared := c.gcd(b)).is_one():
            c, b = c // shared, b // shared
        return coprime(names, a * c, b * d)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Ratio:
        return Ratio(self.names, -self.num, self.den)

    def __sub__(self, other: Exact | int) -> Exact:
        return self + -other

    def __rsub__(self, other: Exact | int) -> Exact:
        return -self + other

    def __truediv__(self, other: Exact | int) -> Exact:
        return self * (ONE / other)

    def __rtruediv__(self, other: Exact | int) -> Exact:
        return coprime(self.names, self.den, self.num) * other

    def __pow__(self, exponent: int) -> Exact:
        if exponent < 0:
            return (ONE / self) ** -exponent
        return coprime(self.names, self.num**exponent, self.den**exponent)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Ratio)
            and self.names == other.names
            and self.num == other.num
            and self.den == other.den
        )

    def __hash__(self) -> int:
        if len(self.num) + len(self.den) < LONG:
            return hash(repr(self))
        return hash((self.names, *(y for x in (self.num, self.den) for y in polys.sketch(x))))

    def __repr__(self) -> str:
        self._text = self._text or f"({self.num})/({self.den}) in {','.join(self.names)}"
        return self._text

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled, (self.names, polys.monomials(self.num), polys.monomials(self.den))


Exact: TypeAlias = fmpq | Ratio


def _unpickled(names: Names, num: list[polys.Monomial], den: list[polys.Monomial]) -> Ratio:
    return Ratio(names, polys.from_monomials(num, names), polys.from_monomials(den, names))


def symbol(name: str) -> Ratio:
    return Ratio((name,), fmpz_poly([0, 1]), fmpz_poly([1]))


def symbols_of(*values: Exact) -> Names:
    return tuple(sorted({n for value in values if isinstance(value, Ratio) for n in value.names}))


def parts(value: Exact | int, names: Names) -> tuple[Poly, Poly]:
    """Numerator and denominator as polynomials over `names`."""
    if not isinstance(value, Ratio):
        return polys.constant(value.numerator, names), polys.constant(value.denominator, names)
    if names == value.names:
        return value.num, value.den
    if not (known := value._widened) or known[0] != names:
        num, den = (polys.convert(poly, value.names, names) for poly in (value.num, value.den))
        known = names, num, den
        if size(value) < LONG:  # a probability is met again and again
            value._widened = known
    return known[1:]


def _aligned(x: Ratio, y: Exact | int) -> tuple[Names, Poly, Poly, Poly, Poly]:
    if isinstance(y, Ratio) and y.names != x.names:
        names = symbols_of(x, y)
        return (names, *parts(x, names), *parts(y, names))
    return (x.names, x.num, x.den, *parts(y, x.names))


def ratio(names: Names, num: Poly, den: Poly) -> Exact:
    """num/den, reduced."""
    if not den.is_one():
        shared = num.gcd(den)
        if not shared.is_one():
            num, den = num // shared, den // shared
    return coprime(names, num, den)


def coprime(names: Names, num: Poly, den: Poly) -> Exact:
    """num/den, where the two are known to share no factor."""
    if num.is_zero():
        return ZERO
    if num.is_constant() and den.is_constant():
        return fmpq(num.leading_coefficient(), den.leading_coefficient())
    if den.leading_coefficient() < 0:
        num, den = -num, -den
    if len(names) > 1:
        used = tuple(
            n for n, a, b in zip(names, num.degrees(), den.degrees(), strict=True) if a or b
        )
        return Ratio(used, polys.convert(num, names, used), polys.convert(den, names, used))
    return Ratio(names, num, den)


def polynomial(names: Names, poly: Poly) -> Exact:
    return coprime(names, poly, polys.constant(1, names))


def denominator(value: Exact) -> Exact:
    return polynomial(value.names, value.den) if isinstance(value, Ratio) else fmpq(value.q)


def over_one_denominator(values: Iterable[Exact], names: Names) -> tuple[list[Poly], Poly]:
    """Numerators of the values over their least common denominator, and that denominator."""
    fractions = [parts(value, names) for value in values]
    common = polys.constant(1, names)
    for _, den in fractions:
        if den != common and not den.is_one() and common % den:
            common *= den // den.gcd(common)
    return [num if den == common else num * (common // den) for num, den in fractions], common


def content(values: Iterable[Exact]) -> Exact:
    """The greatest common factor of values that are not all zero, up to sign."""
    values = list(values)
    names = symbols_of(*values)
    numerators, common = over_one_denominator(values, names)
    shared = polys.constant(0, names)
    for num in numerators:
        shared = shared.gcd(num)
    return ratio(names, shared, common)


def substitute(value: Exact, at: Mapping[str, Exact]) -> Exact:
    """Put values for symbols. A pole raises ZeroDivisionError."""
    if not isinstance(value, Ratio) or not any(name in at for name in value.names):
        return value
    point = [at[name] if name in at else symbol(name) for name in value.names]
    return _value_at(value.num, point) / _value_at(value.den, point)


def _value_at(poly: Poly, point: list[Exact]) -> Exact:
    numbers = {i: x for i, x in enumerate(point) if isinstance(x, fmpq)}
    total: Exact = ZERO
    for powers, c in polys.terms_at(poly, numbers):
        total += prod((x**p for x, p in zip(point, powers, strict=True) if p), start=c)
    return total


def coefficients(value: Exact, name: str) -> list[Exact] | None:
    """The value as a polynomial in one symbol, lowest power first; None if it is not one."""
    if not isinstance(value, Ratio) or name not in value.names:
        return [value]
    at = value.names.index(name)
    if polys.degrees(value.den)[at] > 0:
        return None
    groups: list[list[polys.Monomial]] = [[] for _ in range(polys.degrees(value.num)[at] + 1)]
    for powers, c in polys.monomials(value.num):
        groups[powers[at]].append(((*powers[:at], 0, *powers[at + 1 :]), c))
    return [ratio(value.names, polys.from_monomials(g, value.names), value.den) for g in groups]


def factors(value: Exact) -> tuple[fmpq, list[tuple[Ratio, int]]]:
    """A constant, and irreducible polynomials with powers. Each prints with no leading minus."""
    if not isinstance(value, Ratio):
        return value, []
    scale, found = ONE, []
    for poly, side in ((value.num, 1), (value.den, -1)):
        unit, pieces = polys.factored(poly)
        scale *= fmpq(unit) ** side
        for piece, count in pieces:
            sign = -1 if polys.lowest_coefficient(piece) < 0 else 1
            scale *= sign**count
            factor = polynomial(value.names, piece * sign)
            assert isinstance(factor, Ratio)
            found.append((factor, side * int(count)))
    return scale, found


def size(value: Exact) -> int:
    """How many terms it has."""
    return len(value.num) + len(value.den) if isinstance(value, Ratio) else 1


def bits(value: Exact) -> int:
    if isinstance(value, Ratio):
        return max(polys.height_bits(value.num), polys.height_bits(value.den))
    return value.height_bits()


def bounded(value: Exact) -> Exact:
    """The value itself, if it is within the limits on users' formulas."""
    if size(value) > limits.POLYNOMIAL_TERMS or bits(value) > limits.NUMBER_BITS:
        raise TooLargeError("the formula is too large")
    return value


def bounded_product(x: Exact, y: Exact) -> Exact:
    if size(x) * size(y) > 100 * limits.POLYNOMIAL_TERMS and len(symbols_of(x, y)) > 1:
        raise TooLargeError("the formula is too large")
    return bounded(x * y)


def bounded_power(base: Exact, exponent: int | fmpz) -> Exact:
    """base**exponent, refused before the work starts if it would be too large."""
    n = abs(int(exponent))
    too_large = n > limits.EXPONENT or n * bits(base) > limits.NUMBER_BITS
    if isinstance(base, Ratio) and not too_large:
        for poly in (base.num, base.den):
            dense = prod(n * int(degree) + 1 for degree in polys.degrees(poly))
            too_large |= n * max(polys.degrees(poly)) > limits.EXPONENT
            too_large |= min(dense, comb(n + len(poly) - 1, n)) > limits.POLYNOMIAL_TERMS
    if too_large:
        raise TooLargeError("the power is too large")
    return base ** int(exponent)


def dot(weights: Mapping[int, Exact], values: Sequence[Exact]) -> Exact:
    """Σ weights[j] values[j]. Values with one long denominator are reduced once, not each time."""
    total: Exact = ZERO
    for j, weight in weights.items():
        value = values[j]
        if (
            isinstance(value, Ratio)
            and len(weights) > 1
            and (len(value.den) > 3 or len(value.num) > LONG)
        ):
            names = symbols_of(*weights.values(), *(values[k] for k in weights))
            tops, bottom = over_one_denominator((values[k] for k in weights), names)
            scales, scale = over_one_denominator(weights.values(), names)
            return ratio(names, sum(map(mul, scales, tops)), bottom * scale)
        total += weight * value
    return total


def derivative(value: Exact, name: str) -> Exact:
    """In one symbol, with all the others held fixed."""
    if not isinstance(value, Ratio) or name not in value.names:
        return ZERO
    top, bottom = (polys.derivative(x, value.names.index(name)) for x in (value.num, value.den))
    shared = value.den.gcd(bottom)
    rest = value.den // shared
    return ratio(value.names, top * rest - value.num * (bottom // shared), value.den * rest)
