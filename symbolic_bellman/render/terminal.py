"""Documents as plain text."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from ..notation import printer
from .blocks import MARKS, Algorithm, Aside, Block, Equations, Heading, Inline, Paragraph, Table

WIDTH = 100


def render(title: str, blocks: Sequence[Block]) -> str:
    head = [f"{inline(title)}\n{'=' * min(len(title), WIDTH)}"] if title else []
    return "\n\n".join(head + [text for block in blocks if (text := _block(block))])


def inline(part: Inline) -> str:
    return printer.printable(part) if isinstance(part, str) else printer.text(part)


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"{inline(text)}\n{'-' * min(len(text), WIDTH)}"
        case Paragraph(parts):
            unbroken = (
                inline(p) if isinstance(p, str) else inline(p).replace(" ", "\xa0") for p in parts
            )
            lines = textwrap.fill(
                "".join(unbroken), WIDTH, break_long_words=False, break_on_hyphens=False
            )
            return lines.replace("\xa0", " ")
        case Equations():
            return _equations(block)
        case Table(header, rows):
            return _table(
                [[inline(cell) for cell in row] for row in (header, *rows) if row], bool(header)
            )
        case Aside(blocks):
            return render("", blocks)
        case Algorithm(_, source):
            return textwrap.indent(source, "    ")
    return ""


def _equations(block: Equations) -> str:
    lefts = ["" if line.left is None else printer.text(line.left) for line in block.lines]
    indent = max((len(left) for left in lefts if len(left) <= 30), default=2)
    rows = [
        (f"{left}\n  {'':{indent}}" if len(left) > 30 else f"{left:>{indent}}")
        + f" {line.sign} {printer.text(line.right)}"
        for left, line in zip(lefts, block.lines, strict=True)
    ]
    column = max((len(row) for row in rows if len(row) < WIDTH - 30), default=0)
    notes = (f"{MARKS.get(line.verdict, '')} {inline(line.note)}".strip() for line in block.lines)
    return "\n".join(
        f"  {row:{column}}   {note}".rstrip() for row, note in zip(rows, notes, strict=True)
    )


def _table(rows: list[list[str]], ruled: bool) -> str:
    widths = [
        max((len(c) for c in column if len(c) <= 60), default=0)
        for column in zip(*rows, strict=True)
    ]
    if ruled:
        rows.insert(1, ["-" * width for width in widths])
    lines = (
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        for row in rows
    )
    return "\n".join(f"  {line}".rstrip() for line in lines)
