"""Documents as LaTeX, on standard packages only."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..errors import no_glyph
from ..notation import printer
from .blocks import (
    Algorithm,
    Aside,
    Block,
    Drawing,
    Equations,
    Figure,
    Heading,
    Images,
    Inline,
    Line,
    Paragraph,
    Table,
    Word,
    is_centred,
)
from .breaking import PAGE, aligned, flattened, text_width, width
from .drawings import tikz

PREAMBLE = r"""\documentclass{article}
\usepackage[margin=1in]{geometry}
\usepackage{amsmath,amssymb,array,longtable}
"""
LAYOUT = r"""\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\emergencystretch}{6em}
\AtBeginDocument{\setlength{\abovedisplayskip}{0.5em}\setlength{\belowdisplayskip}{0.2em}}
"""
COLUMN_GAP, TABLE, LONGEST_NOTE = 1.2, PAGE + 3, 96
UNBROKEN_ROWS, UNBROKEN_LINES = 26, 6  # a table, or a display, up to this stays on one page
CENTRED = r"{\linewidth}\centering"
FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
_NOT_IN_T1 = re.compile("[^\0-ž–—‘’“”„•€]|[ĦħĸĿŀŉŦŧ]")


def render(
    title: str, blocks: Sequence[Block], standalone: bool, images: Images = lambda _: None
) -> str:
    head = [rf"\section*{{{printer.escape(title)}}}"] if title else []
    body = joined([*head, *(block_text(block, images) for block in blocks)]) + "\n"
    return document(PREAMBLE, LAYOUT, body) if standalone else body


def joined(texts: Iterable[str]) -> str:
    """What a colon introduces stays on its page."""
    body = re.sub(r"\n(\n\\(begin\{align|begingroup))", r"\1", "\n\n".join(filter(None, texts)))
    return body.replace(":\n\n", ":\\nopagebreak\n\n")


def document(preamble: str, layout: str, body: str) -> str:
    if found := _NOT_IN_T1.search(body):
        advice = "write .pdf, .html or .docx, or a --fragment for a preamble of your own"
        raise no_glyph(found[0], advice, "no standard font of LaTeX")
    needed = {
        "[T1]{fontenc}": not body.isascii() or '"' in body,
        "{tikz}": r"\begin{tikzpicture}" in body,
        "{graphicx}": r"\includegraphics" in body,
    }
    packages = "".join(f"\\usepackage{name}\n" for name, is_needed in needed.items() if is_needed)
    return f"{preamble}{packages}{layout}\\begin{{document}}\n\n{body}\n\\end{{document}}\n"


def _environment(name: str, rows: Sequence[str], argument: str = "") -> str:
    tall = name == "align*" and any(r"\frac" in row for row in rows)
    body = (" \\\\[0.4em]\n" if tall else " \\\\\n").join(rows)
    return f"\\begin{{{name}}}{argument}\n{body}\n\\end{{{name}}}"


def unchecked(body: str) -> str:
    return f"% bellman: off\n{body.rstrip()}\n% bellman: on"


def _inline(part: Inline, display: bool = False) -> str:
    if isinstance(part, str):
        return (
            rf"\emph{{{printer.escape(part)}}}" if isinstance(part, Word) else printer.escape(part)
        )
    math = printer.latex(flattened(part, PAGE * 0.55))
    return rf"$\displaystyle {math}$" if display and r"\frac" in math else f"${math}$"


def block_text(block: Block, images: Images) -> str:
    match block:
        case Heading(text, level):
            return rf"\{'sub' * level}section*{{{printer.escape(text)}}}"
        case Paragraph(parts):
            return "".join(map(_inline, parts)).rstrip()
        case Equations(lines):
            return equations(lines)
        case Table([], rows) if len(rows) <= UNBROKEN_ROWS and fits(rows):
            return _centred(_grid(rows))
        case Table():
            return "\n\n".join(_tables(block))
        case Algorithm(lines):
            return unchecked(_environment("quote", [_statement(*line) for line in lines]))
        case Aside(blocks):
            return unchecked(render("", blocks, False, images))
        case Figure(caption, content, instead):
            if isinstance(content, Drawing):
                picture = f"{FIT}{{{tikz(content)}}}"
            elif file := images(block):
                picture = rf"\includegraphics{{{file}}}"
            else:
                return render("", instead, False).strip()
            words = f"\n\\par\\medskip{{\\small {printer.escape(caption)}}}"
            return _centred(picture + words * bool(caption))


def equations(lines: Sequence[Line], cell: Callable[[int, str], str] = lambda _, x: x) -> str:
    """`cell` may wrap each piece of the nth line."""
    rows = []
    for n, (line, own) in enumerate(zip(lines, aligned(lines), strict=True)):
        sides = (row.split("&", 1) for row in own)
        text = " \\\\\n".join(f"{cell(n, left)}&{cell(n, right)}" for left, right in sides)
        rows.append(text + (rf" \tag*{{{cell(n, note)}}}" if (note := _note(line)) else ""))
    whole = _environment("align*", rows)
    is_long = whole.count("\n") > UNBROKEN_LINES + 1
    return f"\\begingroup\\allowdisplaybreaks\n{whole}\n\\endgroup" if is_long else whole


def _centred(body: str) -> str:
    """It is never split between pages."""
    return rf"\smallskip{_environment('minipage', [body], CENTRED)}\smallskip"


def fits(rows: Sequence[Sequence[Inline]]) -> bool:
    return sum(COLUMN_GAP + max(map(_cell_width, x)) for x in zip(*rows, strict=True)) <= TABLE


def _grid(rows: Sequence[Sequence[Inline]]) -> str:
    cells = (" & ".join(_inline("■" if x == "#" else x) for x in row) for row in rows)
    body = "".join(f"{{}}{row} \\\\ \\hline\n" for row in cells)
    table = f"\\begin{{tabular}}{{|{'c|' * len(rows[0])}}} \\hline\n{body}\\end{{tabular}}"
    return rf"{{\renewcommand{{\arraystretch}}{{1.4}}{table}}}"


def _statement(depth: int, before: str, math: str, after: str) -> str:
    parts = (
        before and rf"\textbf{{{before}}}",
        math and f"${math}$",
        after and rf"\textbf{{{after}}}",
    )
    return rf"\hspace*{{{1.5 * depth}em}}" + " ".join(filter(None, parts))


def _note(line: Line) -> str:
    mark = r" \checkmark" * (line.verdict == "proved")
    note = line.note if len(line.note) <= LONGEST_NOTE else f"{line.note[:LONGEST_NOTE]} ..."
    return rf"\footnotesize\quad {printer.escape(note)}{mark}" if note or mark else ""


def _tables(table: Table) -> Iterator[str]:
    """Columns that do not fit go to a further table, which repeats the first."""
    rows = [row for row in (table.header, *table.rows) if row]
    natural = [max(map(_cell_width, column)) for column in zip(*rows, strict=True)]
    widths = [min(w, PAGE * (0.6 if n else 0.33)) for n, w in enumerate(natural)]
    chunks = [[0]]
    for n in range(1, len(widths)):
        if sum(widths[i] + COLUMN_GAP for i in (*chunks[-1], n)) > TABLE and len(chunks[-1]) > 1:
            chunks.append([0])
        chunks[-1].append(n)
    for chunk in chunks:
        wrapped = r">{{\raggedright\arraybackslash}}p{{{:.0f}em}}"
        kinds = "".join(
            "lc"[is_centred(table, i)] if natural[i] == widths[i] else wrapped.format(widths[i])
            for i in chunk
        )
        # The braces keep a cell that starts with [ or * from being read as part of a line break.
        lines = ["{}" + " & ".join(_inline(row[i], display=True) for i in chunk) for row in rows]
        stretch = 2.1 if any(r"\frac" in line for line in lines) else 1.15
        is_long = len(lines) * stretch > UNBROKEN_ROWS * 1.15
        head = f"{lines.pop(0)} \\\\ \\hline" + r" \endhead" * is_long if table.header else ""
        body = "".join(f"{line} \\\\\n" for line in lines)
        name = "longtable" if is_long else "tabular"
        whole = f"\\begin{{{name}}}{{{kinds}}} \\hline\n{head}\n{body}\\hline\n\\end{{{name}}}"
        whole = rf"{{\renewcommand{{\arraystretch}}{{{stretch}}}{whole}}}"
        yield whole if is_long else _centred(whole)


def _cell_width(cell: Inline) -> float:
    return text_width(cell) if isinstance(cell, str) else width(printer.latex(cell))
