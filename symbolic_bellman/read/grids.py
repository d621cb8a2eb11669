"""Matrices written out entry by entry."""

from __future__ import annotations

from functools import reduce

from ..algebra.exact import ONE, ZERO, Exact, bounded
from ..logic.terms import STATE, Term, atom, index, num, offset, parts, rewritten, substitute
from ..notation.syntax import (
    DOTS,
    TIMES,
    Group,
    Mark,
    Matrix,
    Name,
    Node,
    Product,
    Script,
    Sum,
    spelled,
    unwrapped,
    walk,
)
from . import vectors
from .context import COLUMN, ROW, Context, refuse

Grid = list[list[Term]]
GAPS = (DOTS, Mark("⋮"))
MOST_INVERTED = 12


def general_matrix(cx: Context, node: Matrix) -> Term:
    """Entries for s_1, s_2, ..., s_N: the vector or matrix that they spell out."""
    rows = [node.entries[n : n + node.columns] for n in range(0, len(node.entries), node.columns)]
    corner = cx.read(rows[-1 if node.columns == 1 else 0][-1])
    last = next(
        (p for p in parts(corner) if p.op == "S" and p.args[1].args and not offset(p.args[1])), None
    )
    if last is None:
        refuse(node, "shows no pattern from s_1 to s_N")

    def state(n: int, count: int) -> Term:
        return last if n == count - 1 else atom("S", cx.path, index(n + 1))

    general = rewritten(
        corner, ({last: ROW} if node.columns == 1 else {last: COLUMN, state(0, 0): ROW}).get
    )
    for i, row in enumerate(rows):
        for j, entry in enumerate(row):
            if entry not in GAPS and cx.read(entry) != substitute(
                general, {ROW: state(i, len(rows)), COLUMN: state(j, len(row))}
            ):
                refuse(entry, "does not fit the pattern of the other entries")
    return general


def is_concrete(node: Node) -> bool:
    """Whether it has a matrix or a list with all of its entries given."""
    listed = (
        isinstance(inner := unwrapped(node.base if isinstance(node, Script) else node), Group)
        and len(inner.items) > 1
    )
    return listed or any(
        isinstance(x, Matrix) and not set(x.entries) & set(GAPS) for x in walk(node)
    )


def entries(cx: Context, node: Node, size: int) -> Grid:
    """Worked out entry by entry. A scalar is a grid of one; `size` is that of I and of V."""
    match node:
        case Matrix(columns, items):
            return [
                [cx.read(x) for x in items[n : n + columns]] for n in range(0, len(items), columns)
            ]
        case Group(_, (inside,), ()):
            return entries(cx, inside, size)
        case Group(_, items, ()):
            return [[cx.read(x)] for x in items]
        case Sum(signs, terms) if is_concrete(node):
            grids = [
                _times(cx, [[num(-1 if sign == "-" else 1)]], entries(cx, x, size), node)
                for sign, x in zip(signs, terms, strict=True)
            ]
            if len({(len(grid), len(grid[0])) for grid in grids}) > 1:
                refuse(node, "adds things of different sizes")
            return [
                [vectors.summed(cells) for cells in zip(*rows, strict=True)]
                for rows in zip(*grids, strict=True)
            ]
        case Product(factors) if is_concrete(node) and Mark("/") not in factors:
            return reduce(
                lambda a, b: _times(cx, a, b, node),
                (entries(cx, x, size) for x in factors if x not in TIMES),
            )
        case Script(base, None, sup, 0) if sup and is_concrete(base):
            grid = entries(cx, base, size)
            if spelled(sup) in ("T", "⊤"):
                return (
                    grid
                    if isinstance(unwrapped(base), Group)
                    else [list(column) for column in zip(*grid, strict=True)]
                )
            return _inverse(grid, node) if spelled(sup) == "-1" else refuse(node)
        case Name("I"):
            return [[num(int(i == j)) for j in range(size)] for i in range(size)]
    term = cx.read(node)
    if ROW not in (vector := vectors.as_vector(cx, term)).free:
        return [[term]]
    states = list(cx.model.states) if cx.model else []
    states = [s for s in states if len(states) == size or cx.model and cx.model.actions(s)]
    if len(states) != size or not set(vectors.indices(vector)) <= {ROW, COLUMN}:
        refuse(node, "is compared with a list, which needs a model with as many states")
    labels = [Term("label", value=(state, STATE)) for state in states]
    columns_at = labels if COLUMN in vector.free else labels[:1]
    return [[substitute(vector, {ROW: s, COLUMN: x}) for x in columns_at] for s in labels]


def size_of(node: Node) -> int:
    sizes = (
        len(x.entries) // x.columns if len(x.entries) > x.columns else x.columns
        for x in walk(node)
        if isinstance(x, Matrix)
    )
    inner = unwrapped(node.base if isinstance(node, Script) else node)
    return next(sizes, len(inner.items) if isinstance(inner, Group) else 0)


def _times(cx: Context, a: Grid, b: Grid, node: Node) -> Grid:
    for scalar, grid in ((a, b), (b, a)):
        if len(scalar) == len(scalar[0]) == 1:
            return [[vectors.times(cx, scalar[0][0], x) for x in row] for row in grid]
    if len(a[0]) != len(b):
        refuse(node, "multiplies matrices whose sizes do not fit")
    return [
        [
            vectors.summed([vectors.times(cx, x, y) for x, y in zip(row, column, strict=True)])
            for column in zip(*b, strict=True)
        ]
        for row in a
    ]


def _inverse(grid: Grid, node: Node) -> Grid:
    """By Gauss and Jordan."""
    n = len(grid)
    if n != len(grid[0]) or n > MOST_INVERTED or any(x.op != "num" for row in grid for x in row):
        refuse(node, "is inverted only if it is small, square, and made of numbers and symbols")
    rows: list[list[Exact]] = [
        [x.value for x in row] + [ONE if i == j else ZERO for j in range(n)]
        for i, row in enumerate(grid)
    ]
    for j in range(n):
        at = next((i for i in range(j, n) if rows[i][j]), None)
        if at is None:
            refuse(node, "has no inverse")
        rows[at], rows[j] = rows[j], [x / rows[at][j] for x in rows[at]]
        rows = [
            row if i == j else [bounded(x - row[j] * y) for x, y in zip(row, rows[j], strict=True)]
            for i, row in enumerate(rows)
        ]
    return [[num(x) for x in row[n:]] for row in rows]


def flat(cx: Context, node: Node, size: int) -> tuple[list[Term], list[Node | None]]:
    """The entries in order and, if they are simply listed, each one as it is written."""
    terms = [x for row in entries(cx, node, size) for x in row]
    inner = unwrapped(
        node.base if isinstance(node, Script) and spelled(node.sup or node) in ("T", "⊤") else node
    )
    written = (
        inner.entries
        if isinstance(inner, Matrix)
        else inner.items
        if isinstance(inner, Group)
        else ()
    )
    return terms, list(written) if len(written) == len(terms) else [None] * len(terms)
