"""The parts of a document. A str is always plain text, and a syntax tree always mathematics."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from ..notation.syntax import Node
from ..progress import tracked

Inline: TypeAlias = str | Node


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    parts: Sequence[Inline]


class Line(NamedTuple):
    """`left sign right`, where no left side continues the line above."""

    left: Node | None
    sign: str
    right: Node
    reason: str = ""
    verdict: str = ""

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
    header: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]


class Algorithm(NamedTuple):
    """Pseudo-code: each line's depth, keyword, LaTeX formula and closing keyword."""

    lines: Sequence[tuple[int, str, str, str]]
    source: str


class Figure(NamedTuple):
    """`draw` paints on Matplotlib axes. LaTeX uses the TikZ code instead, if there is any."""

    caption: str
    draw: Callable[[Any], None]
    tikz: str = ""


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
