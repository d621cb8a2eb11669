"""Sparse fraction-free elimination over polynomials in any number of symbols."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from math import prod

from .. import limits
from ..errors import TooLargeError
from ..progress import tracked
from . import polynomials as polys
from .exact import Exact, over_one_denominator, ratio, symbols_of
from .polynomials import Poly
from .reducing import in_lowest_terms

RIGHT = -1  # the column of the right-hand side
SHORT = 100  # terms, up to which a polynomial's products are not counted
MOST_WORDS = 60_000_000  # of memory, for the products of terms in one step
Row = dict[int, Poly]


def eliminate(rows: Sequence[Mapping[int, Exact]], b: Sequence[Exact]) -> list[Exact]:
    """Solve A x = b, pivoting on the diagonal: no principal minor of A may vanish."""
    names = symbols_of(*b, *(entry for row in rows for entry in row.values()))
    rights, b_scale = over_one_denominator(b, names)
    system = []
    for row, right in zip(rows, rights, strict=True):
        entries, scale = over_one_denominator(row.values(), names)
        system.append({**dict(zip(row, entries, strict=True)), RIGHT: right * scale})
    order, whole = _triangulate(system)
    numerators: Row = {RIGHT: -whole}
    for i in tracked(order[::-1], "substituting", len(order)):
        pivot = system[i].pop(i)
        _afford(whole, system[i].values())
        numerators[i] = -sum(entry * numerators[j] for j, entry in system[i].items()) / pivot
    return in_lowest_terms([numerators[i] for i in range(len(rows))], whole * b_scale, names)


def determinant(rows: Sequence[Mapping[int, Exact]]) -> Exact:
    """No principal minor may vanish."""
    names = symbols_of(*(entry for row in rows for entry in row.values()))
    scaled = [over_one_denominator(row.values(), names) for row in rows]
    system = [
        dict(zip(row, tops, strict=True)) for row, (tops, _) in zip(rows, scaled, strict=True)
    ]
    return ratio(names, _triangulate(system)[1], prod(scale for _, scale in scaled))


def _triangulate(system: list[Row]) -> tuple[list[int], Poly]:
    """Eliminate in place, least fill-in first. Return that order, and the determinant.

    As in Bareiss's method every entry is a minor, so each division is exact. The eliminated
    unknowns form clusters, and a row carries the determinants of only those that it touches.
    """
    users: list[set[int]] = [set() for _ in system]
    for i, row in enumerate(system):
        for j in row.keys() - {i, RIGHT}:
            users[j].add(i)
    carried: list[set[int]] = [set() for _ in system]
    minors: dict[int, Poly] = {}
    covered = [1] * len(system)  # how many unknowns each cluster has
    left = set(range(len(system)))

    def cost(i: int) -> tuple[int, int, int]:
        return len(users[i]) * (len(system[i]) - 2), len(system[i][i]), i

    queue = [cost(i) for i in left]
    heapify(queue)
    order = []
    for _ in tracked(range(len(system)), "eliminating", len(system)):
        while (entry := heappop(queue))[2] not in left or entry != cost(entry[2]):
            pass
        p = entry[2]
        left.remove(p)
        order.append(p)
        covered[p] += sum(covered[c] for c in carried[p])
        pivot = _affordable(system[p][p], covered[p], len(system))
        # An eliminated unknown's `users` are the rows that carry its cluster.
        users[p] = users[p].union(*(users[c] for c in carried[p])) & left
        _afford(pivot, (entry for i in users[p] for entry in system[i].values()))
        for i in users[p]:
            row, weight = system[i], system[i].pop(p, 0)
            for j in row:
                row[j] *= pivot
            for j in system[p].keys() - {p} if weight else ():
                row[j] = row.get(j, 0) - weight * system[p][j]
                if j not in (i, RIGHT):
                    users[j].add(i)
            if shared := carried[i] & carried[p]:
                divisor = prod(minors[c] for c in shared)
                for j in row:
                    row[j] /= divisor
            carried[i] = carried[i] - carried[p] | {p}
        for c in carried[p]:
            del minors[c]
        minors[p] = pivot
        for j in system[p].keys() - {p, RIGHT}:
            users[j].discard(p)
        for i in (users[p] | system[p].keys()) & left:
            heappush(queue, cost(i))
    return order, prod(minors.values())


def _affordable(pivot: Poly, covered: int, unknowns: int) -> Poly:
    """A long minor of some unknowns foretells a determinant at least that much longer."""
    terms = len(pivot) * unknowns // covered if len(pivot) > SHORT else len(pivot)
    if terms * unknowns > limits.SOLVER_TERMS or polys.height_bits(pivot) > limits.NUMBER_BITS:
        raise TooLargeError("the exact solution is too large to finish")
    return pivot


def _afford(factor: Poly, others: Iterable[Poly]) -> None:
    """Refuse products before they are made. FLINT multiplies term by term, or on a dense grid."""
    if len(factor) > SHORT:
        grid = prod(2 * int(degree) + 1 for degree in polys.degrees(factor))
        words = 2 + len(polys.degrees(factor)) // 8  # of one term: its coefficient and exponents
        if words * sum(min(len(factor) * len(other), grid) for other in others) > MOST_WORDS:
            raise TooLargeError("the exact solution is too large to finish")
