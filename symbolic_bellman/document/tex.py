"""Documents as LaTeX, on standard packages only."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..notation import printer
from .blocks import Algorithm, Block, Equations, Figure, Heading, Inline, Line, Paragraph, Table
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
COLUMN_GAP = 1.2


def render(title: str, blocks: Sequence[Block], standalone: bool) -> str:
    head = [rf"\section*{{{printer.escape(title)}}}"] if title else []
    body = "\n\n".join(head + [text for block in blocks if (text := _block(block))]) + "\n"
    body = body.replace("\n\n\\begin{align*}", "\n\\begin{align*}")
    if not standalone:
        return body
    packages = "\\usepackage[T1]{fontenc}\n" * (not body.isascii() or '"' in body or r"\_" in body)
    packages += "\\usepackage{tikz}\n" * (r"\begin{tikzpicture}" in body)
    return f"{PREAMBLE}{packages}{LAYOUT}\\begin{{document}}\n\n{body}\n\\end{{document}}\n"


def _inline(part: Inline) -> str:
    if isinstance(part, str):
        return printer.escape(part)
    return f"${printer.latex(flattened(part, PAGE * 0.6))}$"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return rf"\subsection*{{{printer.escape(text)}}}"
        case Paragraph(parts):
            return "".join(map(_inline, parts))
        case Equations(lines):
            rows = (
                " \\\\*\n".join(rows) + _tag(line)
                for line, rows in zip(lines, aligned(lines), strict=True)
            )
            return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}"
        case Table():
            return "\n".join(_tables(block))
        case Algorithm(lines):
            steps = (
                rf"\hspace*{{{1.5 * depth}em}}\textbf{{{before}}} {f'${math}$' if math else ''} \textbf{{{after}}}"
                for depth, before, math, after in lines
            )
            return (
                "% bellman: off\n\\begin{quote}\n"
                + " \\\\\n".join(steps)
                + "\n\\end{quote}\n% bellman: on"
            )
        case Figure(caption, _, tikz) if tikz:
            return f"\\begin{{center}}\n{tikz}\n\n\\nopagebreak{{\\small {printer.escape(caption)}}}\n\\end{{center}}"
    return ""


def _tag(line: Line) -> str:
    mark = r" \checkmark" * (line.verdict == "proved")
    note = printer.escape(line.note if len(line.note) < 100 else line.note[:96] + " ...")
    return rf" \tag*{{\footnotesize {note}{mark}}}" if note or mark else ""


def _tables(table: Table) -> Iterator[str]:
    """Columns that do not fit go to a further table, which repeats the first."""
    rows = [row for row in (table.header, *table.rows) if row]
    natural = [
        max(text_width(c) if isinstance(c, str) else width(printer.latex(c)) for c in column)
        for column in zip(*rows, strict=True)
    ]
    widths = [
        min(w, PAGE / 3 if i == 0 else PAGE * 0.6) + COLUMN_GAP for i, w in enumerate(natural)
    ]
    chunks = [[0]]
    for index in range(1, len(widths)):
        if sum(widths[i] for i in (*chunks[-1], index)) > PAGE and len(chunks[-1]) > 1:
            chunks.append([0])
        chunks[-1].append(index)
    for chunk in chunks:
        kinds = "".join(
            "l"
            if natural[i] < widths[i]
            else rf">{{\raggedright\arraybackslash}}p{{{widths[i] - COLUMN_GAP:.0f}em}}"
            for i in chunk
        )
        # \relax keeps a cell that starts with [ or * from being read as part of the line break.
        lines = [
            r"\relax " * (_inline(row[0])[:1] in "[*")
            + " & ".join(_inline(row[i]) for i in chunk)
            + r" \\"
            for row in rows
        ]
        if table.header:
            lines[0] += r" \hline \endhead"
        yield (
            f"{{\\renewcommand{{\\arraystretch}}{{1.3}}\n\\begin{{longtable}}{{{kinds}}}\n"
            + "\n".join(lines)
            + "\n\\end{longtable}}"
        )
