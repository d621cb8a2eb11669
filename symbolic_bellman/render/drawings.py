"""Drawings: their labels' sizes, their arrangement, and their TikZ."""

from __future__ import annotations

import re
from collections.abc import Sequence
from unicodedata import east_asian_width

from ..notation import printer
from ..notation.syntax import OVER, Fraction, Node, children, product, with_children
from ..notation.writing import bracketed
from .blocks import Arrow, Drawing, Inline, Label, Outline, Point, Shape
from .breaking import text_width, width

LINE_WIDTH, GAP = 460, 14  # in points


def on_one_line(node: Node) -> Node:
    """With 1/2 for a built-up fraction."""
    parts = tuple(map(on_one_line, children(node)))
    if isinstance(node, Fraction):
        return product(bracketed(parts[0]), OVER, bracketed(parts[1]))
    return with_children(node, parts)


def label_math(node: Node) -> str:
    """In the part of LaTeX that Matplotlib reads too."""
    plain = re.sub(r"\\[bB]ig[lr]", "", printer.latex(on_one_line(node)))
    return "$" + re.sub(r"\\([lg]e)\b", r"\\\1q", plain) + "$"


def label_width(part: Inline, size: float) -> float:
    if not isinstance(part, str):
        return 1.08 * size * width(printer.latex(on_one_line(part)))
    return 1.08 * size * (text_width(part) + sum(east_asian_width(c) == "W" for c in part) / 2)


def moved(shape: Shape, by: Point) -> Shape:
    def shifted(point: Point) -> Point:
        return point[0] + by[0], point[1] + by[1]

    if isinstance(shape, Arrow):
        return shape._replace(points=list(map(shifted, shape.points)), tip=shifted(shape.tip))
    return shape._replace(centre=shifted(shape.centre))


def scaled(drawing: Drawing, factor: float) -> Drawing:
    def times(point: Point) -> Point:
        return point[0] * factor, point[1] * factor

    def shape(x: Shape) -> Shape:
        if isinstance(x, Arrow):
            return x._replace(points=list(map(times, x.points)), tip=times(x.tip))
        if isinstance(x, Label):
            return Label(times(x.centre), x.part, round(x.size * factor, 1))
        return x._replace(centre=times(x.centre), extent=times(x.extent))

    return Drawing(times(drawing.extent), list(map(shape, drawing.shapes)))


def room_for(drawing: Drawing, height: float) -> float:
    """By how much it must shrink to fit the line and that height; 1 if it fits."""
    return min(1, LINE_WIDTH / drawing.extent[0], height / drawing.extent[1])


def side_by_side(titled: Sequence[tuple[Inline, Drawing]]) -> Drawing:
    """In rows of equal length, each drawing over its title."""
    wide = GAP + max(max(x.extent[0], label_width(title, 8)) for title, x in titled)
    tall = 2 * GAP + max(x.extent[1] for _, x in titled)
    rows = -(-len(titled) // max(int((LINE_WIDTH + GAP) // wide), 1))
    columns = -(-len(titled) // rows)
    shapes: list[Shape] = []
    for n, (title, drawing) in enumerate(titled):
        middle, low = (n % columns + 0.5) * wide - GAP / 2, (rows - 1 - n // columns) * tall
        shapes += [
            moved(x, (middle - drawing.extent[0] / 2, low + GAP + 2)) for x in drawing.shapes
        ]
        shapes.append(Label((middle, low + GAP / 2), title, 8))
    return Drawing((columns * wide - GAP, rows * tall - GAP + 2), shapes)


def tikz(drawing: Drawing) -> str:
    start = r"\begin{tikzpicture}[x=1pt, y=1pt, >=stealth, inner sep=0pt]"
    box = rf"\useasboundingbox (0, 0) rectangle {_at(drawing.extent)};"
    return "\n".join([start, box, *map(_tikz, drawing.shapes), r"\end{tikzpicture}"])


def _tikz(shape: Shape) -> str:
    match shape:
        case Label(centre, part, size):
            text = printer.escape(part) if isinstance(part, str) else label_math(part)
            font = rf"\fontsize{{{size:g}}}{{{size:g}}}\selectfont"
            return rf"\node[anchor=mid, font={font}] at {_at(centre)} {{{text}}};"
        case Outline((x, y), (wide, tall), is_round, (red, green, blue)):
            fill = f"{{rgb,1:red,{red:.2f};green,{green:.2f};blue,{blue:.2f}}}"
            box = f"{_at((x - wide / 2, y - tall / 2))} rectangle +{_at((wide, tall))}"
            oval = f"{_at((x, y))} ellipse ({wide / 2:.1f} and {tall / 2:.1f})"
            return rf"\draw[fill={fill}] {oval if is_round else box};"
        case Arrow(points, tip, has_head):
            pieces = zip(*(map(_at, points[n::3]) for n in (1, 2, 3)), strict=True)
            curve = "".join(f" .. controls {a} and {b} .. {end}" for a, b, end in pieces)
            return rf"\draw{'[->]' * has_head} {_at(points[0])}{curve} -- {_at(tip)};"


def _at(point: Point) -> str:
    return f"({point[0]:.1f}, {point[1]:.1f})"
