"""(I − zP)⁻¹ b, where P and b are in one further symbol p.

The denominator is interpolated from its values at some p, modulo a prime beyond its coefficients.
Horner's rule in Z[p] then gives the numerators, and its last step certifies them.
"""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import count
from math import prod
from typing import Any

from flint import fmpz, fmpz_mod_ctx, fmpz_mod_mat, fmpz_mod_poly_ctx, fmpz_poly

from .. import limits
from ..errors import TooLargeError
from ..progress import tracked
from . import polynomials as polys
from .exact import Exact, over_one_denominator
from .polynomials import Poly
from .reducing import in_lowest_terms

Matrix = list[list[tuple[int, Poly]]]
ATTEMPTS = 3


def resolvent_in_two(
    rows: Sequence[Mapping[int, Exact]], b: Sequence[Exact], z: str, p: str
) -> list[Exact] | None:
    """None, if luck keeps failing."""
    flat, scale = over_one_denominator([x for row in rows for x in row.values()], (p,))
    weights = iter(flat)
    matrix = [[(j, next(weights)) for j in row] for row in rows]
    vector, b_scale = over_one_denominator(b, (p,))
    degree = sum(max((x.degree() for _, x in row), default=0) for row in matrix)
    if len(rows) ** 2 * (degree + 1) > limits.BIVARIATE_TERMS:
        raise TooLargeError("the exact solution is too large to finish")
    for attempt in range(ATTEMPTS):
        q = _denominator(matrix, vector, degree, random.Random(attempt))
        columns = [[fmpz_poly()] * len(rows)]
        for c in tracked(q, "numerators", len(q)):
            columns.append(_step(matrix, columns[-1], [c * x for x in vector]))
        if not any(columns[-1]):
            break
    else:
        return None
    names = (min(z, p), max(z, p))
    context, powers = polys.context(names), [scale ** (len(q) - 1 - k) for k in range(len(q))]
    places = [
        [(k, j)[:: 1 if z < p else -1] for j in range(_width(powers, columns, q, b_scale))]
        for k in range(len(q))
    ]

    def joined(coefficients: Sequence[Poly]) -> Poly:
        terms: dict[tuple[int, ...], Any] = {}
        for own, power, x in zip(places, powers, coefficients, strict=True):
            terms.update(zip(own, (x * power).coeffs(), strict=False))
        return context.from_dict(terms)

    numerators = [
        joined(row) for row in tracked(list(zip(*columns[1:], strict=True)), "joining", len(rows))
    ]
    return in_lowest_terms(numerators, joined([c * b_scale for c in q]), names)


def _width(powers: list[Poly], columns: list[list[Poly]], q: list[Poly], b_scale: Poly) -> int:
    longest = max(len(x) for column in (*columns, q) for x in column)
    return int(longest + len(powers[0]) + len(b_scale))


def _step(matrix: Matrix, v: Sequence[Poly], b: Sequence[Poly]) -> list[Poly]:
    found = []
    for row, total in zip(matrix, b, strict=True):
        for j, weight in row:
            total += weight * v[j]
        found.append(total)
    return found


def _denominator(matrix: Matrix, b: list[Poly], degree: int, luck: random.Random) -> list[Poly]:
    """The shortest recurrence of u M^k b, for a random u, highest power first."""
    u, zero = luck.choices(range(1, 2**20), k=len(b)), [fmpz_poly()] * len(b)
    sequence = []
    for _ in tracked(range(2 * len(b)), "denominator", 2 * len(b)):
        sequence.append(sum((x * weight for x, weight in zip(b, u, strict=True)), fmpz_poly()))
        b = _step(matrix, b, zero)
    bound = prod(1 + sum(sum(map(abs, x.coeffs())) for _, x in row) for row in matrix)
    prime = _prime_beyond(int(bound).bit_length() // 64 + 1)
    ring, field = fmpz_mod_poly_ctx(prime), fmpz_mod_ctx(prime)
    first = luck.randrange(2**7, 2**8)
    points = range(first, first + degree + 3)
    images = {x: ring.minpoly([term(x) for term in sequence]).coeffs()[::-1] for x in points}
    longest = max(map(len, images.values()))
    kept = [x for x in points if len(images[x]) == longest][: degree + 1]
    vandermonde = fmpz_mod_mat([[pow(x, k, prime) for k in range(len(kept))] for x in kept], field)
    solved = vandermonde.solve(fmpz_mod_mat([images[x] for x in kept], field)).transpose().tolist()
    return [fmpz_poly([(int(c) + prime // 2) % prime - prime // 2 for c in row]) for row in solved]


@cache
def _prime_beyond(words: int) -> int:
    return next(n for n in count((1 << 64 * words + 16) + 1, 2) if fmpz(n).is_probable_prime())
