"""Many fractions over one denominator, each put in lowest terms."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpz_poly, nmod_poly

from ..progress import tracked
from .exact import ZERO, Exact, coprime, ratio
from .polynomials import Names, Poly

PRIME = 2**61 - 1


def in_lowest_terms(numerators: Sequence[Poly], den: Poly, names: Names) -> list[Exact]:
    if isinstance(den, fmpz_poly) and nmod_poly(den, PRIME).degree() == den.degree() > 0:
        return _in_one_symbol(numerators, den, names)
    found, shared, rest = [], None, den
    for num in tracked(numerators, "reducing", len(numerators)):
        # A factor that the last one shared is likely again, and dividing is cheaper than a gcd.
        top, left = divmod(num, shared) if shared else (num, 1)
        top, bottom = (num, den) if left else (top, rest)
        if not (more := top.gcd(bottom)).is_one():
            top, bottom = top / more, bottom / more
        found.append(coprime(names, top, bottom))
        if not more.is_constant() and num:
            shared, rest = den / bottom, bottom
    return found


def _in_one_symbol(numerators: Sequence[Poly], den: Poly, names: Names) -> list[Exact]:
    """A gcd modulo a prime is never too small, so a true divisor of its degree is the true gcd."""
    image = nmod_poly(den, PRIME)
    tops = [nmod_poly(num, PRIME) for num in numerators]
    product = nmod_poly([1], PRIME)
    for top in filter(None, tracked(tops, "reducing", len(tops))):
        product = product * top % image
    suspects = product.gcd(image)
    divisors: dict[str, tuple[Poly, Poly]] = {}
    bottoms: dict[tuple[str, int], Poly] = {}
    found: list[Exact] = []
    for num, top in zip(tracked(numerators, "reducing", len(tops)), tops, strict=True):
        if not num:
            found.append(ZERO)
            continue
        key, bottom = "", den
        if not suspects.is_one() and not (common := suspects.gcd(top)).is_one():
            if (key := str(common.coeffs())) not in divisors:
                divisor = num.gcd(den)
                divisors[key] = divisor / divisor.content(), den / (divisor / divisor.content())
            divisor, bottom = divisors[key]
            quotient, left = divmod(num, divisor)
            if left or divisor.degree() != common.degree():
                found.append(ratio(names, num, den))
                continue
            num = quotient
        if (key, 0) not in bottoms:
            bottoms[key, 0] = bottom.content()
        whole = num.content().gcd(bottoms[key, 0]) * (-1 if bottom.leading_coefficient() < 0 else 1)
        if (key, int(whole)) not in bottoms:
            bottoms[key, int(whole)] = bottom // whole
        found.append(coprime(names, num // whole, bottoms[key, int(whole)]))
    return found
