"""Graphs, laid out by Graphviz. It is told the size of each label, and never its text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..errors import missing_extra
from .blocks import Arrow, Drawing, Inline, Label, Outline, Point, Shape
from .drawings import label_width

SIZE, EDGE_SIZE, LEADING = 9, 8, 1.2
WHITE, BLACK = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)


class Vertex(NamedTuple):
    """With no lines of text and a black fill, it is a dot."""

    lines: Sequence[Inline] = ()
    fill: tuple[float, float, float] = WHITE


class Edge(NamedTuple):
    start: int
    end: int
    lines: Sequence[Inline] = ()
    has_head: bool = True


def laid_out(vertices: Sequence[Vertex], edges: Sequence[Edge], downward: bool) -> Drawing:
    try:
        from pygraphviz import AGraph
    except ImportError:
        raise missing_extra("plot") from None
    graph = AGraph(strict=False, directed=True, rankdir="TB" if downward else "LR")
    graph.graph_attr.update(nodesep=0.16, ranksep=0.16)
    graph.edge_attr.update(arrowsize=0.5)
    extents = list(map(_oval, vertices))
    for n, (wide, tall) in enumerate(extents):
        graph.add_node(n, label="", fixedsize=True, width=wide / 72, height=tall / 72)
    for n, edge in enumerate(edges):
        wide, tall = (round(x) + 5 for x in _extent(edge.lines, EDGE_SIZE))
        box = f'<<table border="0" cellpadding="0" cellspacing="0"><tr><td width="{wide}" '
        box += f'height="{tall}" fixedsize="true"></td></tr></table>>'
        options = {"label": box} if edge.lines else {}
        head = "normal" if edge.has_head else "none"
        graph.add_edge(
            edge.start,
            edge.end,
            str(n),
            arrowhead=head,
            weight=1 + 3 * (not edge.has_head),
            **options,
        )
    graph.layout("dot")

    shapes: list[Shape] = []
    for n, edge in enumerate(edges):
        found = graph.get_edge(edge.start, edge.end, str(n)).attr
        points = [_point(x.removeprefix("e,")) for x in found["pos"].split()]
        tip = points.pop(0) if edge.has_head else points[-1]
        shapes.append(Arrow(points, tip, edge.has_head))
        shapes += _labels(_point(found["lp"]), edge.lines, EDGE_SIZE) if edge.lines else []
    for n, (vertex, extent) in enumerate(zip(vertices, extents, strict=True)):
        centre = _point(graph.get_node(n).attr["pos"])
        shapes += [Outline(centre, extent, True, vertex.fill), *_labels(centre, vertex.lines, SIZE)]
    return Drawing(_point(graph.graph_attr["bb"].split(",", 2)[2]), shapes)


def _extent(lines: Sequence[Inline], size: float) -> Point:
    return max((label_width(x, size) for x in lines), default=0), LEADING * size * len(lines)


def _oval(vertex: Vertex) -> Point:
    if vertex.fill == BLACK:
        return 5, 5
    wide, tall = _extent(vertex.lines, SIZE)
    tall = max(1.3 * tall + 4, 22)
    return max((1.1 if len(vertex.lines) < 2 else 1.3) * wide + 8, tall), tall


def _labels(centre: Point, lines: Sequence[Inline], size: float) -> list[Label]:
    x, top = centre[0], centre[1] + LEADING * size * (len(lines) - 1) / 2
    return [Label((x, top - LEADING * size * n), part, size) for n, part in enumerate(lines)]


def _point(text: str) -> Point:
    x, y = map(float, text.split(","))
    return x, y
