"""Integer polynomials in named symbols: dense for one symbol, sparse for several."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz, fmpz_mpoly_ctx, fmpz_poly

Poly = Any  # fmpz_poly for one name, fmpz_mpoly for more
Names = tuple[str, ...]
Monomial = tuple[tuple[int, ...], fmpz]


@cache
def context(names: Names) -> fmpz_mpoly_ctx:
    return fmpz_mpoly_ctx.get(tuple(map(ascii, names)), "lex")  # FLINT takes no Greek


def constant(value: int | fmpz, names: Names) -> Poly:
    return fmpz_poly([value]) if len(names) <= 1 else context(names).constant(value)


def monomials(poly: Poly) -> list[Monomial]:
    """Exponents and coefficient of each term, in rising degree."""
    if isinstance(poly, fmpz_poly):
        return [((power,), c) for power, c in enumerate(poly.coeffs()) if c]
    terms = [(tuple(map(int, powers)), c) for powers, c in poly.terms()]
    terms.sort(key=lambda term: sum(term[0]))
    return terms


def from_monomials(terms: Iterable[Monomial], names: Names) -> Poly:
    if len(names) > 1:
        return context(names).from_dict(dict(terms))
    poly = fmpz_poly()
    for powers, c in terms:
        poly[sum(powers)] = c
    return poly


def convert(poly: Poly, names: Names, target: Names) -> Poly:
    """The same polynomial over other names, which must include all that it uses."""
    if names == target:
        return poly
    if len(names) > 1 and len(target) > 1:
        return poly.project_to_context(context(target))
    if len(target) == 1:
        return from_monomials(monomials(poly), target)
    unit = [int(name == names[0]) for name in target]
    return from_monomials(((tuple(p * u for u in unit), c) for (p,), c in monomials(poly)), target)


def terms_at(poly: Poly, numbers: Mapping[int, fmpq]) -> Iterable[tuple[Iterable[int], fmpq]]:
    """The terms that are left, once the symbols in some places are numbers."""
    if not numbers:
        return [(powers, fmpq(c)) for powers, c in monomials(poly)]
    if isinstance(poly, fmpz_poly):
        return [((0,), fmpq(poly(numbers[0])))]
    rationals = fmpq_mpoly_ctx.get(poly.context().names(), "lex")
    left: Any = fmpq_mpoly(poly, rationals).subs(dict[Any, Any](numbers))  # far quicker than a call
    return [(map(int, powers), c) for powers, c in left.terms()]


def degrees(poly: Poly) -> tuple[int, ...]:
    return (poly.degree(),) if isinstance(poly, fmpz_poly) else tuple(poly.degrees())


def lowest_coefficient(poly: Poly) -> fmpz:
    """The coefficient of the term that prints first."""
    if isinstance(poly, fmpz_poly):
        return next(c for c in poly.coeffs() if c)
    last = len(poly) - 1
    if not any(poly.monomial(last)):
        return fmpz(poly.coefficient(last))
    return monomials(poly)[0][1]


def height_bits(poly: Poly) -> int:
    if isinstance(poly, fmpz_poly):
        return poly.height_bits()
    return max((int(c.bit_length()) for c in poly.coeffs()), default=0)


def derivative(poly: Poly, position: int) -> Poly:
    return poly.derivative() if isinstance(poly, fmpz_poly) else poly.derivative(position)


def sketch(poly: Poly) -> tuple[int, ...]:
    """Its length and a few coefficients."""
    at = poly.__getitem__ if isinstance(poly, fmpz_poly) else poly.coefficient
    return len(poly), *(int(at((len(poly) - 1) * k // 3)) for k in range(4))


class ByValue:
    """Lets a polynomial key a cache."""

    def __init__(self, poly: Poly) -> None:
        self.poly = poly

    def __hash__(self) -> int:
        return hash((len(self.poly), self.poly.leading_coefficient()))

    def __eq__(self, other: Any) -> bool:
        return type(self.poly) is type(other.poly) and bool(self.poly == other.poly)


def factored(poly: Poly) -> tuple[fmpz, list[tuple[Poly, int]]]:
    """Values share a denominator, and a breakpoint is met from both sides, up to a constant."""
    unit = poly.content() * (1 if poly.leading_coefficient() > 0 else -1)
    return unit, _factors(ByValue(poly / unit))


@lru_cache(maxsize=64)
def _factors(key: ByValue) -> list[tuple[Poly, int]]:
    return list(key.poly.factor()[1])
