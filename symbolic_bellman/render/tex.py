"""Documents as LaTeX, on standard packages only."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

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

PREAMBLE = r"""\documentclass{article}
\usepackage[margin=1in]{geometry}
\usepackage{amsmath,amssymb,array,longtable}
"""
LAYOUT = r"""\allowdisplaybreaks
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\emergencystretch}{6em}
"""
COLUMN_GAP, LONGEST_NOTE = 1.2, 96
FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


def render(
    title: str, blocks: Sequence[Block], standalone: bool, images: Images = lambda _: None
) -> str:
    head = [rf"\section*{{{printer.escape(title)}}}"] if title else []
    body = "\n\n".join(head + [text for block in blocks if (text := _block(block, images))]) + "\n"
    body = body.replace("\n\n\\begin{align*}", "\n\\begin{align*}")
    if not standalone:
        return body
    needed = {
        "[T1]{fontenc}": not body.isascii() or '"' in body,
        "{tikz}": r"\begin{tikzpicture}" in body,
        "{graphicx}": r"\includegraphics" in body,
    }
    packages = "".join(f"\\usepackage{name}\n" for name, is_needed in needed.items() if is_needed)
    return f"{PREAMBLE}{packages}{LAYOUT}\\begin{{document}}\n\n{body}\n\\end{{document}}\n"


def _environment(name: str, rows: Sequence[str], argument: str = "") -> str:
    tall = name == "align*" and any(r"\frac" in row for row in rows)
    body = (" \\\\[0.4em]\n" if tall else " \\\\\n").join(rows)
    return f"\\begin{{{name}}}{argument}\n{body}\n\\end{{{name}}}"


def _unchecked(body: str) -> str:
    return f"% bellman: off\n{body.rstrip()}\n% bellman: on"


def _inline(part: Inline, display: bool = False) -> str:
    if isinstance(part, str):
        return printer.escape(part)
    math = printer.latex(flattened(part, PAGE * 0.55))
    return rf"$\displaystyle {math}$" if display and r"\frac" in math else f"${math}$"


def _block(block: Block, images: Images) -> str:
    match block:
        case Heading(text):
            return rf"\subsection*{{{printer.escape(text)}}}"
        case Paragraph(parts):
            return "".join(map(_inline, parts))
        case Equations(lines):
            groups = zip(lines, aligned(lines), strict=True)
            return _environment(
                "align*", [" \\\\\n".join(rows) + _tag(line) for line, rows in groups]
            )
        case Table():
            return "\n".join(_tables(block))
        case Algorithm(lines):
            return _unchecked(_environment("quote", [_statement(*line) for line in lines]))
        case Aside(blocks):
            return _unchecked(render("", blocks, False, images))
        case Figure(caption, _, tikz):
            if not (drawing := f"{FIT}{{{tikz}}}" if tikz else _included(images(block))):
                return ""
            return _environment(
                "center", [drawing, rf"\nopagebreak{{\small {printer.escape(caption)}}}"]
            )


def _included(file: str | None) -> str:
    return rf"\includegraphics[width=0.65\linewidth]{{{file}}}" if file else ""


def _statement(depth: int, before: str, math: str, after: str) -> str:
    parts = (
        before and rf"\textbf{{{before}}}",
        math and f"${math}$",
        after and rf"\textbf{{{after}}}",
    )
    return rf"\hspace*{{{1.5 * depth}em}}" + " ".join(filter(None, parts))


def _tag(line: Line) -> str:
    mark = r" \checkmark" * (line.verdict == "proved")
    note = line.note if len(line.note) <= LONGEST_NOTE else f"{line.note[:LONGEST_NOTE]} ..."
    return rf" \tag*{{\footnotesize {printer.escape(note)}{mark}}}" if note or mark else ""


def _tables(table: Table) -> Iterator[str]:
    """Columns that do not fit go to a further table, which repeats the first."""
    rows = [row for row in (table.header, *table.rows) if row]
    natural = [max(map(_cell_width, column)) for column in zip(*rows, strict=True)]
    widths = [min(w, PAGE * (0.6 if n else 0.33)) for n, w in enumerate(natural)]
    chunks = [[0]]
    for n in range(1, len(widths)):
        if sum(widths[i] + COLUMN_GAP for i in (*chunks[-1], n)) > PAGE and len(chunks[-1]) > 1:
            chunks.append([0])
        chunks[-1].append(n)
    for chunk in chunks:
        wrapped = r">{{\raggedright\arraybackslash}}p{{{:.0f}em}}"
        plain = "l" if table.header else "c"
        kinds = "".join(
            plain if natural[i] == widths[i] else wrapped.format(widths[i]) for i in chunk
        )
        # The braces keep a cell that starts with [ or * from being read as part of a line break.
        lines = ["{}" + " & ".join(_inline(row[i], display=True) for i in chunk) for row in rows]
        if table.header and table.rows:
            lines[1] = rf"\hline {lines[1]}"
        stretch = 2.3 if any(r"\frac" in line for line in lines) else 1.25
        yield (
            rf"{{\renewcommand{{\arraystretch}}{{{stretch}}}"
            + _environment("longtable", lines, f"{{{kinds}}}")
            + "}"
        )


def _cell_width(cell: Inline) -> float:
    return text_width(cell) if isinstance(cell, str) else width(printer.latex(cell))
