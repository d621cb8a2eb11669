"""The parts of a document. A str is always plain text, and a syntax tree always mathematics."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from ..notation.syntax import Node
from ..progress import tracked

Inline: TypeAlias = str | Node
Point: TypeAlias = tuple[float, float]  # in points, with y upward


class Word(str):
    """The name of a state or an action, set off from the sentence round it."""


class Heading(NamedTuple):
    text: str
    level: int = 1


class Paragraph(NamedTuple):
    parts: Sequence[Inline]


class Line(NamedTuple):
    """`left sign right`, where no left side continues the line above."""

    left: Node | None
    sign: str
    right: Node
    reason: str = ""
    verdict: str = ""
    where: Node | None = None  # the range in which it holds

    @property
    def note(self) -> str:
        """The reason, with the verdict in words unless it is a plain success."""
        if self.verdict in ("", "proved", "defined"):
            return self.reason
        return f"{self.verdict.upper()}: {self.reason}" if self.reason else self.verdict.upper()


class Lines(Sequence[Line]):
    """Each is made when it is asked for, and not kept."""

    def __init__(self, make: Callable[[Any], Line], places: Sequence[Any]) -> None:
        self.make, self.places = make, places

    def __getitem__(self, n: Any) -> Any:
        own = self.places[n]
        return Lines(self.make, own) if isinstance(n, slice) else self.make(own)

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[Line]:
        return map(self.make, tracked(self.places, "writing", len(self)))


class Equations(NamedTuple):
    lines: Sequence[Line]


class Table(NamedTuple):
    """With no header, it is a grid of cells."""

    header: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]


class Algorithm(NamedTuple):
    """Pseudo-code: each line's depth, keyword, LaTeX formula and closing keyword."""

    lines: Sequence[tuple[int, str, str, str]]
    source: str


class Label(NamedTuple):
    centre: Point
    part: Inline
    size: float = 9


class Outline(NamedTuple):
    centre: Point
    extent: Point
    is_round: bool = False
    fill: tuple[float, float, float] = (1, 1, 1)


class Arrow(NamedTuple):
    """Cubic Bézier pieces, three points each after the first, and then straight on to the tip."""

    points: Sequence[Point]
    tip: Point
    has_head: bool = True


Shape: TypeAlias = Label | Outline | Arrow


class Drawing(NamedTuple):
    """Its lower left corner is the origin."""

    extent: Point
    shapes: Sequence[Shape]


class Figure(NamedTuple):
    """A drawing, or a plot that paints itself on Matplotlib axes."""

    caption: str
    content: Drawing | Callable[[Any], None]
    instead: Sequence[Block] = ()  # where no picture can be shown


class Aside(NamedTuple):
    """Blocks that `bellman check` is told to pass over, since a model alone cannot settle them."""

    blocks: Sequence[Block]


Block: TypeAlias = Heading | Paragraph | Equations | Table | Algorithm | Figure | Aside
Images: TypeAlias = Callable[[Figure], str | None]  # where a figure's picture is
MARKS = {
    "proved": "✓",
    "defined": "≐",
    "refuted": "✗",
    "questioned": "⁇",
    "tested": "~",
    "assumed": "!",
    "unread": "?",
}


def paragraph(*parts: Inline) -> Paragraph:
    return Paragraph(parts)


def unwrapped_blocks(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from unwrapped_blocks(block.blocks) if isinstance(block, Aside) else [block]


def with_parts(block: Block, change: Callable[[Node], Node]) -> Block:
    """The block with each of its formulas changed."""

    def part(x: Any) -> Any:
        return x if x is None or isinstance(x, str) else change(x)

    match block:
        case Paragraph(parts):
            return Paragraph(list(map(part, parts)))
        case Equations(lines):
            return Equations(
                [
                    x._replace(left=part(x.left), right=part(x.right), where=part(x.where))
                    for x in lines
                ]
            )
        case Table(header, rows):
            return Table(list(map(part, header)), [list(map(part, row)) for row in rows])
        case Aside(blocks):
            return Aside([with_parts(x, change) for x in blocks])
        case Figure(caption, Drawing(extent, shapes), instead):
            own = [x._replace(part=part(x.part)) if isinstance(x, Label) else x for x in shapes]
            return Figure(caption, Drawing(extent, own), [with_parts(x, change) for x in instead])
    return block


def is_centred(table: Table, column: int) -> bool:
    """Formulas and a grid's cells are, and words are not."""
    return not table.header or any(not isinstance(row[column], str) for row in table.rows)


def introduced(lead: str, body: Sequence[Line] | Table | None) -> list[Block]:
    """Lines or a table after their lead-in; nothing, if there are none."""
    if not body:
        return []
    return [paragraph(lead), body if isinstance(body, Table) else Equations(body)]
