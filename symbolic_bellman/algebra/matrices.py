"""Small dense matrices of exact values."""

from __future__ import annotations

from collections.abc import Sequence

from .exact import Exact, dot

Matrix = Sequence[Sequence[Exact]]


def product_of(left: Matrix, right: Matrix) -> list[list[Exact]]:
    columns = list(zip(*right, strict=True))
    sparse = ({k: x for k, x in enumerate(row) if x} for row in left)
    return [[dot(row, column) for column in columns] for row in sparse]


def row_basis(rows: Matrix) -> list[list[Exact]]:
    """The reduced echelon form, without its zero rows."""
    basis: dict[int, list[Exact]] = {}  # by the column of the leading 1
    for row in rows:
        if len(basis) == len(row):
            break
        for j, other in basis.items():
            row = _less(row, row[j], other)
        if (lead := next((j for j, x in enumerate(row) if x), None)) is not None:
            unit = [x / row[lead] for x in row]
            basis = {j: _less(other, other[lead], unit) for j, other in basis.items()}
            basis[lead] = unit
    return [basis[j] for j in sorted(basis)]


def _less(row: Sequence[Exact], times: Exact, other: Sequence[Exact]) -> list[Exact]:
    return [x - times * y for x, y in zip(row, other, strict=True)] if times else list(row)


def inverse_times(square: Matrix, right: Matrix) -> list[list[Exact]]:
    """square⁻¹ right, for a square that has an inverse."""
    both = [[*one, *other] for one, other in zip(square, right, strict=True)]
    return [row[len(square) :] for row in row_basis(both)]
