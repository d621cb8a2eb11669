"""Aligned rows of LaTeX that fit the page. Widths are estimates, in ems."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ..notation import printer
from ..notation.macros import group_at
from ..notation.syntax import (
    OVER,
    Fraction,
    Group,
    Node,
    Number,
    Script,
    children,
    product,
    walk,
    with_children,
)
from .blocks import Line

PAGE = 43.0  # of a line of 47 ems: 10-point type between margins of an inch
_PIECE = re.compile(r"\\begin\{pmatrix\}(.*?)\\end\{pmatrix\}|\\[A-Za-z]+|\\.|[0-9]+|\S")
_OPENS, _CLOSES = re.compile(r"[(\[]|\\\{|\\l[vV]ert"), re.compile(r"[)\]]|\\\}|\\r[vV]ert")
_WIDTHS = {
    **dict.fromkeys(["+", "-", r"\times"], 1.23),
    **dict.fromkeys(["=", "<", ">", r"\le", r"\ge", r"\approx", r"\sim", r"\in", r"\doteq"], 1.34),
    **dict.fromkeys([*"()[],", "'", r"\lvert", r"\rvert"], 0.39),
    **dict.fromkeys([r"\sum", r"\cdots"], 1.62),
    **dict.fromkeys([r"\max", r"\min", r"\lim"], 2.05),
    **dict.fromkeys([r"\mid", r"\cdot"], 0.84),
    **dict.fromkeys([*"{}", r"\mathbb", r"\mathcal", r"\mathrm", r"\boldsymbol"], 0.0),
    **dict.fromkeys([r"\bigl", r"\bigr", r"\Bigl", r"\Bigr", r"\,"], 0.17),
    r"\quad": 1.0,
    r"\qquad": 2.0,
    r"\mathop": 0.0,
    ".": 0.28,
}


def width(latex: str) -> float:
    total, position = 0.0, 0
    while found := _PIECE.search(latex, position):
        piece, position = found[0], found.end()
        if found[1] is not None:
            cells = [row.split(" & ") for row in found[1].split(r" \\ ")]
            total += 1.0 + sum(1 + max(map(width, column)) for column in zip(*cells, strict=False))
        elif piece in ("^", "_", r"\frac", r"\text"):
            first, position = group_at(latex, position)
            if piece == r"\frac":
                second, position = group_at(latex, position)
                total += 0.25 + max(width(first), width(second))
            else:
                total += text_width(first) if piece == r"\text" else 0.7 * width(first)
        elif "0" <= piece[0] <= "9":
            total += 0.5 * len(piece)
        else:
            total += _WIDTHS.get(piece, 0.8 if piece.isupper() else 0.56)
    return total


def text_width(words: str) -> float:
    return sum(
        0.78 if c.isupper() or c in "mw%" else 0.5 for c in re.sub(r"\\text\w+\{\}", "x", words)
    )


def flattened(node: Node, room: float) -> Node:
    """Write a fraction that is too wide as (top)/(bottom), which can break."""
    if (
        isinstance(node, Script)
        or Fraction not in map(type, walk(node))
        or width(printer.latex(node)) <= room
    ):
        return node
    parts = tuple(flattened(child, room) for child in children(node))
    if not isinstance(node, Fraction):
        return with_children(node, parts)
    top, bottom = (part if isinstance(part, Number) else Group("(", (part,)) for part in parts)
    return product(top, OVER, bottom)


def aligned(lines: Sequence[Line], web: bool = False) -> list[list[str]]:
    """For each line, its rows for an `align` environment. A long left side has rows of its own."""
    lefts = ["" if line.left is None else printer.latex(line.left, web) for line in lines]
    ranges = [
        rf"\quad \text{{for }} {{{printer.latex(x.where, web)}}}" if x.where else "" for x in lines
    ]
    rights = (
        printer.latex(line.right, web) + where for line, where in zip(lines, ranges, strict=True)
    )
    longest = max(PAGE / 3, PAGE - 2.5 - max(map(width, rights), default=0))
    room = PAGE - 2.5 - max((w for w in map(width, lefts) if w <= longest), default=0.0)
    result: list[list[str]] = []
    for line, left, where in zip(lines, lefts, ranges, strict=True):
        rows = []
        first, *rest = _wrapped(line.right, room, web)
        if where and not rest and width(first + where) <= room:
            first += f" {where}"
        elif where:
            rest.append(where)
        if line.left is not None and width(left) > longest:
            start, *more = _wrapped(line.left, room, web)
            rows, left = [f"&{start}", *(rf"&\quad {piece}" for piece in more)], ""
            for above in result[-1:]:
                above[-1] += ","  # or these rows would read as a factor of that one
        rows.append(f"{left} &{printer.latex_sign(line.sign)} {first}".lstrip())
        result.append(rows + [rf"&\quad {piece}" for piece in rest])
    return result


def _wrapped(node: Node, room: float, web: bool) -> Iterator[str]:
    """A row ends, once it is half full, where the fewest brackets are open."""
    pieces = printer.breakable_latex(flattened(node, room - 2), web).split(printer.BREAK)
    ends = [0.0, *accumulate(map(width, pieces))]
    depths = [0, *accumulate(len(_OPENS.findall(x)) - len(_CLOSES.findall(x)) for x in pieces)]
    start, lead = 0, ""

    def in_product(n: int) -> bool:
        return (
            pieces[n].startswith((r"\sum", r"\max", r"\min"))
            and pieces[n - 1].rstrip()[-1] not in "+-"
        )

    while start < len(pieces):
        end = max(bisect_right(ends, ends[start] + room) - 1, start + 1)
        if end < len(pieces):
            late = (
                n for n in range(end, start, -1) if n == end or ends[n] - ends[start] > room / 2.5
            )
            end = min(late, key=lambda n: (in_product(n), depths[n]))
        yield lead + "".join(pieces[start:end]).rstrip()
        start, lead = end, r"\cdot " * (end < len(pieces) and in_product(end))
