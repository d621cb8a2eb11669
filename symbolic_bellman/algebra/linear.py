"""x = b + zPx: drop and merge unknowns, split into components, and solve each by its shape."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import cast

from flint import fmpq, fmpq_mat

from .. import limits
from ..errors import TooLargeError
from ..progress import announced
from . import polynomials as polys
from .bivariate import resolvent_in_two
from .elimination import eliminate
from .exact import (
    ONE,
    ZERO,
    Exact,
    Ratio,
    dot,
    over_one_denominator,
    ratio,
    size,
    symbol,
    symbols_of,
)
from .graphs import components
from .lumping import lumped
from .minors import by_minors
from .resolvent import resolvent, resolvent_in_power

Rows = Sequence[Mapping[int, Exact]]
Parts = Sequence[list[int]]
QUICK_UNKNOWNS, DENSE_UNKNOWNS = 400, 1500
FEW_UNKNOWNS = 24  # too few for merging to pay
DEAR_UNKNOWNS = 500  # in one component of numbers, from which it pays again
MOST_MINORS = 8  # unknowns
LARGE_PART, SMALL_SYSTEM = 6, 60


def solve_discounted(rows: Rows, b: Sequence[Exact], z: Exact, parts: Parts = ()) -> list[Exact]:
    """The x with x = b + zPx, where the spectral radius of zP is below 1. `parts` are P's
    components, if they are known."""
    parts = parts or components(rows)
    is_dear = isinstance(z, Ratio) or max(map(len, parts), default=0) > DEAR_UNKNOWNS
    if len(rows) < FEW_UNKNOWNS or not (is_dear or _has_symbols([*rows, dict(enumerate(b))])):
        return _by_components(rows, b, z, parts)
    classes, rows, b, parts = lumped(rows, b, z == 1, parts)
    x = [*_by_components(rows, b, z, parts), ZERO]
    return [x[k] for k in classes]


def _has_symbols(rows: Rows) -> bool:
    return Ratio in map(type, chain.from_iterable(row.values() for row in rows))


def _by_components(rows: Rows, b: Sequence[Exact], z: Exact, parts: Parts) -> list[Exact]:
    x: list[Exact] = [ZERO] * len(rows)
    done = set[int]()
    for group in _tangled(rows, parts) if isinstance(z, Ratio) else ():
        if found := _by_series(_within(rows, group), [b[i] for i in group], z):
            done.update(group)
            for i, value in zip(group, found, strict=True):
                x[i] = value
    for part in (own for own in parts if own[0] not in done):
        if len(part) == 1:
            (i,) = part
            x[i] = b[i] + z * dot(rows[i], x)
            if i in rows[i]:
                x[i] /= 1 - z * rows[i][i]
            if size(x[i]) > limits.SOLVER_TERMS:
                raise TooLargeError("the exact solution is too large to finish")
        elif any(known := [b[i] + z * dot(rows[i], x) for i in part]):
            own = _within(rows, part)
            found = _by_series(own, known, z) if len(part) >= LARGE_PART else None
            for i, value in zip(part, found or _solve_block(own, known, z), strict=True):
                x[i] = value
    return x


def _within(rows: Rows, part: Sequence[int]) -> Rows:
    local = {i: k for k, i in enumerate(part)}
    return [{local[j]: p for j, p in rows[i].items() if j in local} for i in part]


def _tangled(rows: Rows, parts: Parts) -> Iterator[list[int]]:
    """Groups that no edge joins to the rest, and that are best solved whole: they are small, or
    lie largely in loops. An unknown with no row of its own, as an end has, joins nothing."""
    if len(rows) <= FEW_UNKNOWNS:
        yield list(range(len(rows)))
        return
    looped = {i for part in parts if len(part) >= LARGE_PART for i in part}
    links = [[j for j in row if rows[j]] for row in rows]
    for i, row in enumerate(rows):
        for j in row:
            links[j] += [i] * bool(rows[j])
    for group in components(links):
        if len(group) > 1 and (
            len(group) <= SMALL_SYSTEM or len(group) <= 4 * len(looped.intersection(group))
        ):
            yield [*group, *{j for i in group for j in rows[i] if not rows[j]}]


def _by_series(rows: Rows, b: Sequence[Exact], z: Exact) -> list[Exact] | None:
    """By the series in z, if z is a symbol or its square, and P has at most one other."""
    name = z.names[0] if isinstance(z, Ratio) else ""
    power = next((n for n in (1, 2) if name and z == symbol(name) ** n), 0)
    if not power or not any(rows):
        return None
    if len(rows) > limits.SYMBOLIC_STATES:
        raise TooLargeError("the exact solution is too large to finish")
    if not _has_symbols(rows):
        numbers = cast(Sequence[Mapping[int, fmpq]], rows)
        if symbols_of(*b) in [(name,), *[()] * (power > 1)]:
            return resolvent_in_power(numbers, b, name, power)
        return _by_resolvent(numbers, b, name) if power == 1 else None
    is_knotted = len(rows) > SMALL_SYSTEM / 2 and sum(map(len, rows)) > 2.3 * len(rows)
    return _by_interpolation(rows, b, z) if is_knotted else None


def _by_interpolation(rows: Rows, b: Sequence[Exact], z: Exact) -> list[Exact] | None:
    others = symbols_of(*b, *(entry for row in rows for entry in row.values()))
    name = z.names[0] if isinstance(z, Ratio) else ""
    if name and z == symbol(name) and len(others) == 1 and others != (name,):
        return resolvent_in_two(rows, b, name, others[0])
    return None


def _solve_block(rows: Rows, b: Sequence[Exact], z: Exact) -> list[Exact]:
    block = [{j: -z * p for j, p in row.items()} for row in rows]
    for k, row in enumerate(block):
        row[k] = row.get(k, ZERO) + 1
    names = symbols_of(*b, *(entry for row in block for entry in row.values()))
    if len(block) <= MOST_MINORS and len(names) > len(block):
        return by_minors(block, b)
    if names or len(block) > DENSE_UNKNOWNS:
        try:
            return eliminate(block, b)
        except TooLargeError:
            if found := _by_interpolation(rows, b, z):
                return found
            raise
    matrix = fmpq_mat(len(block), len(block))
    for i, row in enumerate(block):
        for j, entry in row.items():
            matrix[i, j] = cast(fmpq, entry)
    with announced(f"solving for {len(b):,} unknowns", len(b) > QUICK_UNKNOWNS):
        return list(matrix.solve(fmpq_mat(len(b), 1, cast(list[fmpq], b))).entries())


def _by_resolvent(rows: Sequence[Mapping[int, fmpq]], b: Sequence[Exact], z: str) -> list[Exact]:
    """Symbols in b enter linearly: solve once for each of its monomials."""
    names = symbols_of(*b)
    if not names:
        return resolvent(rows, cast(Sequence[fmpq], b), z)
    numerators, common = over_one_denominator(b, names)
    columns: dict[tuple[int, ...], list[fmpq]] = {}
    for i, num in enumerate(numerators):
        for powers, c in polys.monomials(num):
            columns.setdefault(powers, [ZERO] * len(b))[i] = fmpq(c)
    x: list[Exact] = [ZERO] * len(b)
    for powers, column in columns.items():
        weight = ratio(names, polys.from_monomials([(powers, ONE.p)], names), common)
        x = [
            total + weight * part for total, part in zip(x, resolvent(rows, column, z), strict=True)
        ]
    return x


def transposed(rows: Rows) -> list[dict[int, Exact]]:
    columns: list[dict[int, Exact]] = [{} for _ in rows]
    for i, row in enumerate(rows):
        for j, entry in row.items():
            columns[j][i] = entry
    return columns
