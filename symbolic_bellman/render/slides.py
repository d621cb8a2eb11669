"""Documents as beamer frames, with a step on each overlay."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..notation import printer
from . import tex
from .blocks import (
    Aside,
    Block,
    Drawing,
    Equations,
    Figure,
    Heading,
    Images,
    Line,
    Paragraph,
    Table,
)
from .breaking import PAGE, aligned, text_width, width
from .terminal import inline

PREAMBLE = r"""\documentclass[9pt,aspectratio=169,t]{beamer}
\usepackage{amsmath,amssymb,array}
"""
LAYOUT = r"""\usefonttheme{serif}
\setbeamertemplate{navigation symbols}{}
\setbeamersize{text margin left=4mm, text margin right=4mm}
\setlength{\parskip}{0.5em}
\setlength{\emergencystretch}{6em}
"""
FRAME, TEXT_LINE, PLOT = 212.0, 11.0, 150.0  # heights, in points
HIGHEST_FIGURE = FRAME - 2 * TEXT_LINE


def render(title: str, blocks: Sequence[Block], standalone: bool, images: Images) -> str:
    frames = [_frame(heading, own, images) for heading, own in _frames(title, blocks)]
    body = "\n\n".join(frames) + "\n"
    if not standalone:
        return body
    cover = f"\\title{{{printer.escape(title)}}}\\date{{}}\n\\frame[c]{{\\titlepage}}\n\n"
    return tex.document(PREAMBLE, LAYOUT, cover * bool(title) + body)


def _frames(title: str, blocks: Sequence[Block]) -> Iterator[tuple[str, list[Block]]]:
    """A heading starts a frame, and so does a block that would not fit, with its lead-in."""
    own: list[Block] = []
    for block in (piece for whole in blocks for piece in _pieces(whole)):
        if isinstance(block, Heading):
            yield from [(title, own)] * bool(own)
            title, own = block.text, []
            continue
        if own and sum(map(_height, [*own, block])) > FRAME:
            leads = isinstance(own[-1], Paragraph) and isinstance(
                block, Equations | Table | Aside | Figure
            )
            kept = len(own) - (leads and _height(own[-1]) + _height(block) <= FRAME)
            yield title, own[:kept]
            own = own[kept:]
        own.append(block)
    yield from [(title, own)] * bool(own)


def _pieces(block: Block) -> list[Block]:
    """Each low enough for a frame. A chain that is split starts again from its last side."""
    if isinstance(block, Aside):
        pieces = (piece for whole in block.blocks for piece in _pieces(whole))
        return [x if isinstance(x, Heading) else Aside([x]) for x in pieces]
    match block if _height(block) > FRAME - 2 * TEXT_LINE else None:
        case Equations([_, _, *_] as lines):
            half = len(lines) // 2
            starts = [n for n in range(1, len(lines)) if lines[n].left]
            cut = min(starts, key=lambda n: abs(n - half), default=half)
            first = lines[cut]._replace(left=lines[cut].left or lines[cut - 1].right)
            halves: list[Block] = [Equations(lines[:cut]), Equations([first, *lines[cut + 1 :]])]
        case Table([_, *_] as header, [_, _, *_] as rows):
            halves = [Table(header, rows[: len(rows) // 2]), Table(header, rows[len(rows) // 2 :])]
        case _:
            return [block]
    return [piece for part in halves for piece in _pieces(part)]


def _height(block: Block) -> float:
    match block:
        case Paragraph(parts):
            return 5 + TEXT_LINE * (1 + sum(text_width(inline(x)) for x in parts) // (PAGE - 3))
        case Equations(lines):
            return 16 + sum(map(_line_height, lines, aligned(lines)))
        case Table(header, rows):
            text = tex.block_text(block, lambda _: None)
            tall = 24 if r"\frac" in text else 13 if header else 16
            return (
                text.count(r"\begin{minipage}") * (14 + tall * (len(rows) + bool(header)))
                or 2 * FRAME
            )
        case Figure(_, content):
            return min(
                30 + (content.extent[1] if isinstance(content, Drawing) else PLOT), HIGHEST_FIGURE
            )
        case Aside(blocks):
            return sum(map(_height, blocks))
        case Heading():
            return 0
    return 20 + TEXT_LINE * len(block.lines)


def _line_height(line: Line, rows: list[str]) -> float:
    is_crowded = width(rows[-1]) + 0.8 * text_width(line.note) > PAGE - 10
    total = TEXT_LINE * is_crowded
    for row in rows:
        is_tall = any(x in row for x in (r"\frac", r"\sum", r"\Big"))
        entries = max(own.count(r"\\") for own in row.split("pmatrix"))
        total += (
            max(29 if is_tall else 19, TEXT_LINE * (entries + 1.5))
            if is_tall or entries or "_" in row
            else 15
        )
    return total


def _frame(title: str, blocks: Sequence[Block], images: Images) -> str:
    overlays = 0

    def text(block: Block) -> str:
        nonlocal overlays
        match block:
            case Aside([inner]):
                return tex.unchecked(text(inner))
            case Equations(lines):
                first, overlays = overlays + 1, overlays + len(lines)
                return tex.equations(
                    lines,
                    lambda n, x: (
                        _uncovered(first + n, "{}" * (not x.startswith(r"\quad")) + x)
                        if x and first + n > 1
                        else x
                    ),
                )
        shown = tex.block_text(block, images)
        if isinstance(block, Figure) and _height(block) == HIGHEST_FIGURE:
            shown = shown.replace(tex.FIT, rf"\resizebox*{{!}}{{{HIGHEST_FIGURE - 24}pt}}")
        return _uncovered(overlays + 1, shown) if overlays else shown

    body = tex.joined(map(text, blocks))
    return f"\\begin{{frame}}{{{printer.escape(title)}}}\n{body}\n\\end{{frame}}"


def _uncovered(overlay: int, text: str) -> str:
    return rf"\uncover<{overlay}->{{{text}}}"
