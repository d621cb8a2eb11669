"""Documents as Markdown that GitHub, Jupyter and pandoc all render."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ..notation import printer
from .blocks import (
    Algorithm,
    Aside,
    Block,
    Equations,
    Figure,
    Heading,
    Images,
    Inline,
    Line,
    Paragraph,
    Table,
)
from .breaking import PAGE, aligned, flattened, text_width, width

_NOT_IN_TEXT = re.compile(r"[\x00-\x1f\\{}$%#&_^~<>`]")


def render(title: str, blocks: Sequence[Block], images: Images = lambda _: None) -> str:
    head = [f"# {escape(title)}"] if title else []
    return "\n\n".join(head + [text for block in blocks if (text := _block(block, images))]) + "\n"


def escape(words: str) -> str:
    special = r"[\\`*_\[\]<>&$|~#!@]|^[-+=]|(?<=^\d)[.)]|:(?=//)"
    return re.sub(special, lambda found: f"&#{ord(found[0])};", printer.printable(words))


def _inline(part: Inline) -> str:
    if isinstance(part, str):
        return escape(part)
    return f"${printer.latex(flattened(part, PAGE * 0.6), web=True).strip()}$"


def _block(block: Block, images: Images) -> str:
    match block:
        case Heading(text):
            return f"## {escape(text)}"
        case Paragraph(parts):
            return "".join(map(_inline, parts))
        case Equations(lines):
            return f"$$\n{equations(lines)}\n$$"
        case Table(header, rows):
            cells = [
                [_inline(cell) for cell in row] for row in (header or [""] * len(rows[0]), *rows)
            ]
            cells.insert(1, ["---"] * len(cells[0]))
            return "\n".join(f"| {' | '.join(row)} |" for row in cells)
        case Algorithm(lines):
            steps = (
                "&" + r"\quad " * depth + _words(before, "{} ") + math + _words(after, " {}")
                for depth, before, math, after in lines
            )
            return _unchecked(f"$$\n{_aligned(steps)}\n$$")
        case Aside(blocks):
            return _unchecked(render("", blocks, images).rstrip())
        case Figure(caption) if address := images(block):
            return f"![{escape(caption)}]({address})"
    return ""


def _unchecked(body: str) -> str:
    return f"<!-- bellman: off -->\n\n{body}\n\n<!-- bellman: on -->"


def _aligned(rows: Iterable[str]) -> str:
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def _words(keyword: str, spaced: str) -> str:
    return rf"\textbf{{{spaced.format(keyword)}}}" if keyword else ""


def equations(lines: Sequence[Line]) -> str:
    """Reasons stand in a column of their own where there is room, and else under their lines."""
    rows = aligned(lines, web=True)
    widest = sum(
        max(width(row.split("&", 1)[side]) for group in rows for row in group) for side in (0, 1)
    )
    beside = widest + max(text_width(line.note) for line in lines) + 3 < PAGE
    for line, group in zip(lines, rows, strict=True):
        mark = r" \;\; \checkmark" * (line.verdict == "proved")
        words = _NOT_IN_TEXT.sub(" ", line.note)
        note = (rf"\text{{({words})}}" if words else "") + mark
        if note and (beside or not line.note):
            group[-1] += rf" && \quad {note}"
        elif note:
            group.append(rf"&\qquad {note}")
    return _aligned(row for group in rows for row in group)
