"""x = b + zPx, by the fastest exact method for the symbols that it has."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import cast

from flint import fmpq, fmpq_mat

from .. import limits
from ..errors import TooLargeError
from ..progress import announced
from . import polynomials as polys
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
from .resolvent import resolvent, resolvent_in_power

Rows = Sequence[Mapping[int, Exact]]
QUICK_UNKNOWNS, DENSE_UNKNOWNS = 400, 1500


def solve_discounted(rows: Rows, b: Sequence[Exact], z: Exact) -> list[Exact]:
    """The x with x = b + zPx, where the spectral radius of zP is below 1."""
    if isinstance(z, Ratio) and any(rows) and _numbers_only(rows):
        numbers, name = cast(Sequence[Mapping[int, fmpq]], rows), z.names[0]
        power = next((n for n in (1, 2) if z == symbol(name) ** n), 0)
        if power and len(rows) > limits.SYMBOLIC_STATES:
            raise TooLargeError("the exact solution is too large to finish")
        if power and symbols_of(*b) in [(name,), *[()] * (power > 1)]:
            return resolvent_in_power(numbers, b, name, power)
        if power == 1:
            return _by_resolvent(numbers, b, name)
    x: list[Exact] = [ZERO] * len(rows)
    for part in components(rows):
        if len(part) == 1:
            (i,) = part
            x[i] = b[i] + z * dot(rows[i], x)
            if i in rows[i]:
                x[i] /= 1 - z * rows[i][i]
            if size(x[i]) > limits.SOLVER_TERMS:
                raise TooLargeError("the exact solution is too large to finish")
        elif any(known := [b[i] + z * dot(rows[i], x) for i in part]):
            local = {i: k for k, i in enumerate(part)}
            block = [{local[j]: -z * p for j, p in rows[i].items() if j in local} for i in part]
            for k, row in enumerate(block):
                row[k] = row.get(k, ZERO) + 1
            for i, value in zip(part, _solve_block(block, known), strict=True):
                x[i] = value
    return x


def _numbers_only(rows: Rows) -> bool:
    return all(isinstance(p, fmpq) for row in rows for p in row.values())


def _solve_block(rows: Rows, b: list[Exact]) -> list[Exact]:
    if len(rows) > DENSE_UNKNOWNS or symbols_of(*b, *(e for row in rows for e in row.values())):
        return eliminate(rows, b)
    matrix = fmpq_mat(len(rows), len(rows))
    for i, row in enumerate(rows):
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
