"""(I - zP)^-1 b for a matrix P of numbers and one symbol z.

With M = scale * P an integer matrix and q a monic polynomial with q(M) b = 0, Horner's rule
v <- M v + q_k b runs through the coefficients of the numerators. The denominator is q reversed.
That the last v is zero certifies the result, however q was found.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, count, repeat
from math import isqrt, lcm
from operator import add, itemgetter, mul, sub

from flint import fmpq, fmpz, fmpz_mat, fmpz_mod_poly_ctx, fmpz_poly

from .. import limits
from ..errors import TooLargeError
from ..progress import tracked
from .exact import Exact, over_one_denominator
from .reducing import PRIME, in_lowest_terms

DENSE_STATES = 130  # up to here FLINT's characteristic polynomial is the faster way to q
PROBE = 1_000_003
Step = Callable[[list[int]], list[int]]


def resolvent(rows: Sequence[Mapping[int, fmpq]], b: Sequence[fmpq], name: str) -> list[Exact]:
    """Solve x = b + zPx, with z the symbol called `name`."""
    matrix, scale = _in_integers(rows)
    b_scale = lcm(*{int(entry.q) for entry in b})
    vector = [int((entry * b_scale).p) for entry in b]
    _afford(matrix, vector, scale)
    q, coefficients = _horner(matrix, vector)
    # So far the variable is z/scale. The sign makes the denominator's leading term positive.
    degree = max(k for k, c in enumerate(q) if c)
    sign = fmpz(1 if q[degree] > 0 else -1)
    powers = list(accumulate(repeat(scale, len(q) - 1), mul, initial=sign))[::-1]
    den = fmpz_poly(list(map(mul, powers, q))) * b_scale
    numerators = [fmpz_poly(list(map(mul, powers, row))) for row in coefficients]
    del coefficients
    return in_lowest_terms(numerators, den, (name,))


def _in_integers(rows: Sequence[Mapping[int, fmpq]]) -> tuple[list[dict[int, int]], int]:
    scale = lcm(*{int(p.q) for row in rows for p in row.values()})
    return [{j: int((p * scale).p) for j, p in row.items()} for row in rows], scale


def _horner(matrix: list[dict[int, int]], b: list[int]) -> tuple[list[int], list[tuple[int, ...]]]:
    """The coefficients, in z, of the denominator and of each numerator of (I − zM)⁻¹ b."""
    step = _multiplication(matrix)
    for q in _annihilators(matrix, step, b):
        columns = [[0] * len(b)]
        for c in tracked(q, "numerators", len(q)):
            columns.append(list(map(add, step(columns[-1]), map(mul, b, repeat(c)))))
        if not any(columns[-1]):
            break
    return q, list(zip(*columns[1:], strict=True))


def resolvent_in_power(
    rows: Sequence[Mapping[int, fmpq]], b: Sequence[Exact], name: str, power: int
) -> list[Exact]:
    """Solve x = b + z^power Px, where b too is in z alone."""
    matrix, scale = _in_integers(rows)
    tops, bottom = over_one_denominator(b, (name,))
    probe = [int(top(PROBE)) for top in tops]
    _afford(matrix, probe, scale**power)
    for q in _annihilators(matrix, _multiplication(matrix), probe):
        v, numerators, den = ([fmpz_poly()] * len(rows), [fmpz_poly()] * len(rows), fmpz_poly())
        for k, c in enumerate(tracked(q, "numerators", len(q))):
            v = [
                sum((v[j] * w for j, w in row.items()), top * c)
                for row, top in zip(matrix, tops, strict=True)
            ]
            weight = fmpz(scale) ** (len(q) - 1 - k)
            numerators = [
                total + (x * weight).left_shift(power * k)
                for total, x in zip(numerators, v, strict=True)
            ]
            den += fmpz_poly([c * weight]).left_shift(power * k)
        if not any(v):
            break
    return in_lowest_terms(numerators, den * bottom, (name,))


def _afford(matrix: list[dict[int, int]], b: list[int], scale: int) -> None:
    """Each of n numerators has d coefficients, of about d times the scale's bits."""
    n = len(matrix)
    most = isqrt(limits.SOLUTION_BITS // (n * scale.bit_length()))
    if most < n and _degree(matrix, b, most + 1) > most:
        raise TooLargeError("the exact solution is too large to finish")


def _degree(matrix: list[dict[int, int]], b: list[int], enough: int) -> int:
    """That of q, or at least `enough`, in words of the machine. Bad luck only makes it less."""
    import numpy as np
    from scipy import sparse

    prime = 2**25 - 39
    entries = ((w % prime, i, j) for i, row in enumerate(matrix) for j, w in row.items())
    weights, rows, columns = zip(*entries, strict=True)
    M = sparse.csr_array((weights, (rows, columns)), shape=(len(b), len(b)), dtype=np.int64)
    u, v = np.random.default_rng(0).integers(prime, size=len(b)), np.array([x % prime for x in b])
    sequence = []
    for _ in range(2 * enough + 2):
        sequence.append(int(u @ v))
        v = M @ v % prime
    return len(_recurrence(sequence, prime)) - 1


def _multiplication(matrix: list[dict[int, int]]) -> Step:
    """v -> M v, with every loop inside the interpreter's own iterators."""
    weights = [w for row in matrix for w in row.values()]
    gather = itemgetter(*(j for row in matrix for j in row), 0, 0)
    row_ends = itemgetter(*accumulate(map(len, matrix), initial=0))

    def step(v: list[int]) -> list[int]:
        totals = row_ends(list(accumulate(map(mul, weights, gather(v)), initial=0)))
        return list(map(sub, totals[1:], totals))

    return step


def _annihilators(matrix: list[dict[int, int]], step: Step, b: list[int]) -> Iterator[list[int]]:
    """Candidates for q, highest power first. The last is sure to work."""
    n = len(matrix)
    if n > DENSE_STATES:
        yield _krylov_polynomial(step, b)
    dense = fmpz_mat(n, n)
    for i, row in enumerate(matrix):
        for j, weight in row.items():
            dense[i, j] = weight
    yield [int(c) for c in reversed(dense.charpoly().coeffs())]


def _krylov_polynomial(step: Step, v: list[int]) -> list[int]:
    """The shortest recurrence of u M^k v for a random u, by Chinese remaindering."""
    u = random.Random(0).choices(range(1, 2**20), k=len(v))
    sequence = []
    for k in tracked(range(2 * len(v) + 2), "denominator", 2 * len(v)):
        sequence.append(sum(map(mul, u, v)))
        if k % 64 == 63 and 2 * len(_recurrence(sequence, PRIME)) + 8 < k:
            break
        v = step(v)
    q, modulus = _recurrence(sequence, PRIME), 1
    q = [0] * len(q)
    for index in range(sequence[-1].bit_length() // 30 + 4):
        prime = _prime(index)
        residues = _recurrence(sequence, prime)
        if len(residues) != len(q):
            continue
        inverse = pow(modulus, -1, prime)
        half = prime // 2
        lifts = [
            ((r - c) * inverse + half) % prime - half for r, c in zip(residues, q, strict=True)
        ]
        if not any(lifts):
            break
        q = [c + modulus * lift for c, lift in zip(q, lifts, strict=True)]
        modulus *= prime
    return q


def _recurrence(sequence: list[int], prime: int) -> list[int]:
    found = fmpz_mod_poly_ctx(prime).minpoly([term % prime for term in sequence])
    return [int(c) for c in reversed(found.coeffs())]


@cache
def _prime(index: int) -> int:
    return next(n for n in count(PRIME + index * 2**20, 2) if fmpz(n).is_prime())
