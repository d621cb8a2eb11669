"""Cramer's rule by expansion in minors. With few unknowns and many symbols, dividing costs more."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations

from .. import limits
from ..errors import TooLargeError
from .exact import ZERO, Exact, over_one_denominator, symbols_of
from .polynomials import Poly
from .reducing import in_lowest_terms


def by_minors(rows: Sequence[Mapping[int, Exact]], b: Sequence[Exact]) -> list[Exact]:
    """Solve A x = b. `minors` has those of the rows so far, for each choice of columns."""
    n, names = len(rows), symbols_of(*b, *(entry for row in rows for entry in row.values()))
    minors: dict[tuple[int, ...], Poly] = {(): 1}
    for i, row in enumerate(rows):
        entries, _ = over_one_denominator([*(row.get(j, ZERO) for j in range(n)), b[i]], names)
        if i and max(map(len, minors.values())) * sum(map(len, entries)) > limits.MINOR_PRODUCTS:
            raise TooLargeError("the exact solution is too large to finish")
        signed = entries, [-entry for entry in entries]
        minors = {
            columns: sum(
                signed[(i + k) % 2][j] * minors[columns[:k] + columns[k + 1 :]]
                for k, j in enumerate(columns)
            )
            for columns in combinations(range(n + 1), i + 1)
        }
    without = [minors[tuple(j for j in range(n + 1) if j != i)] for i in range(n + 1)]
    numerators = [without[i] if (n - i) % 2 else -without[i] for i in range(n)]
    return in_lowest_terms(numerators, without[n], names)
