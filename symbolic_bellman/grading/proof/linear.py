"""Whether linear relations contradict each other, by Fourier–Motzkin elimination."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from flint import fmpq

MOST_ROWS = 400
CONSTANT = None  # stands among the unknowns for the number 1


class Row(NamedTuple):
    """0 `sign` Σ coefficient × unknown, where the sign is =, ≤ or <."""

    terms: Mapping[Hashable, fmpq]
    sign: str


def _cancelled(row: Row, other: Row, unknown: Hashable) -> Row:
    times = -row.terms[unknown] / other.terms[unknown]
    terms = dict(row.terms)
    for key, c in other.terms.items():
        if value := terms.pop(key, 0) + times * c:
            terms[key] = value
    return Row(terms, max(row.sign, other.sign, key="=≤<".index))


def _is_false(row: Row) -> bool:
    value = row.terms.get(CONSTANT, 0)
    is_number = row.terms.keys() <= {CONSTANT}
    return is_number and not {"=": value == 0, "≤": value >= 0, "<": value > 0}[row.sign]


def are_contradictory(relations: Iterable[Row]) -> bool:
    """False also if it takes too long to tell."""
    rows = list(relations)
    while not any(map(_is_false, rows)):
        rows = [row for row in rows if row.terms.keys() - {CONSTANT}]
        if not 0 < len(rows) <= MOST_ROWS:
            return False
        if pivot := next((row for row in rows if row.sign == "="), None):
            x = next(key for key in pivot.terms if key is not CONSTANT)
            rows = [_cancelled(row, pivot, x) if x in row.terms else row for row in rows]
            continue
        sides = Counter((key, c > 0) for row in rows for key, c in row.terms.items())
        unknowns = (key for key, _ in sides if key is not CONSTANT)
        x = min(unknowns, key=lambda key: sides[key, True] * sides[key, False])
        above, below = ([r for r in rows if sign * r.terms.get(x, 0) > 0] for sign in (1, -1))
        rows = [row for row in rows if x not in row.terms]
        rows += [_cancelled(one, other, x) for one in above for other in below]
    return True
