"""Documents as plain text."""

from __future__ import annotations

import re
import sys
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ..notation import printer, spellings
from .blocks import (
    MARKS,
    Algorithm,
    Aside,
    Block,
    Equations,
    Figure,
    Heading,
    Inline,
    Line,
    Paragraph,
    Table,
)

WIDTH, ALIGNED_LINES = 100, 100
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_ASCII = {
    **{letter: name for name, letter in spellings.GREEK.items()},
    **dict(
        zip(
            "−≤≥≠≈≐←→↑↓⇒∞∈·×√‖Σ…✓✗⁇",
            "- <= >= != ~ := <- -> ^ v => oo in * * sqrt || sum ... ok X ??".split(),
            strict=True,
        )
    ),
}


def render(title: str, blocks: Sequence[Block]) -> str:
    return "\n".join(lines(title, blocks))


def lines(title: str, blocks: Sequence[Block]) -> Iterator[str]:
    """An equation at a time: the closed forms of a large model may not all fit in memory."""
    if is_begun := bool(title):
        yield f"{inline(title)}\n{'=' * min(len(title), WIDTH)}"
    for block in blocks:
        pieces = _equations(block) if isinstance(block, Equations) else iter([_block(block)])
        if first := next(pieces, ""):
            yield from [""] * is_begun + [first]
            yield from pieces
            is_begun = True


def for_output(text: str) -> str:
    """As standard output can take it, even in a pipe on Windows."""
    return in_encoding(text, getattr(sys.stdout, "encoding", None) or "utf-8")


def in_encoding(text: str, encoding: str) -> str:
    """With other spellings for the characters that the encoding lacks."""

    if text.isascii() or encoding.lower().startswith("utf"):
        return text
    text = _RAISED.sub(lambda found: "^" + unicodedata.normalize("NFKC", found[0]), text)
    missing = (c for c in set(text) if not c.encode(encoding, "ignore"))
    return text.translate({ord(c): _in_ascii(c) for c in missing})


def _in_ascii(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _ASCII.get(character) or plain or character.encode("ascii", "namereplace").decode()


def inline(part: Inline) -> str:
    return printer.printable(part) if isinstance(part, str) else printer.text(part)


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{inline(text)}\n{'-.'[level - 1] * min(len(text), WIDTH)}"
        case Paragraph(parts):
            unbroken = (
                inline(p) if isinstance(p, str) else inline(p).replace(" ", "\xa0") for p in parts
            )
            lines = textwrap.fill(
                "".join(unbroken), WIDTH, break_long_words=False, break_on_hyphens=False
            )
            return lines.replace("\xa0", " ")
        case Table(header, rows):
            return _table(
                [[inline(cell) for cell in row] for row in (header, *rows) if row], bool(header)
            )
        case Aside(blocks) | Figure(_, _, blocks):
            return render("", blocks)
        case Algorithm(_, source):
            return textwrap.indent(source, "    ")
    return ""


def _equations(block: Equations) -> Iterator[str]:
    """The columns are set by the first lines."""
    rest = iter(block.lines)
    first = list(islice(rest, ALIGNED_LINES))
    lefts = (printer.text(line.left) for line in first if line.left is not None)
    indent = max((len(left) for left in lefts if len(left) <= 30), default=2)

    def row(line: Line) -> str:
        left = "" if line.left is None else printer.text(line.left)
        head = f"{left}\n  {'':{indent}}" if len(left) > 30 else f"{left:>{indent}}"
        where = f"  for {printer.text(line.where)}" if line.where else ""
        return f"{head} {line.sign} {printer.text(line.right)}{where}"

    rows = list(map(row, first))
    column = max((len(own) for own in rows if len(own) < WIDTH - 30), default=0)
    for own, line in chain(zip(rows, first, strict=True), ((row(x), x) for x in rest)):
        note = f"{MARKS.get(line.verdict, '')} {inline(line.note)}".strip()
        yield f"  {own:{column}}   {note}".rstrip()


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
