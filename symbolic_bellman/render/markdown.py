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
    Word,
    is_centred,
)
from .breaking import PAGE, aligned, flattened, text_width, width

_NOT_IN_TEXT = re.compile(r"[\x00-\x1f\\{}$%#&_^~<>`*]")
_MATH = re.compile(r"\$\$\n.*?\n\$\$|\$(?:\\.|[^$\\])+\$", re.S)
_SPELLED = {
    **dict.fromkeys([r"\,", r"\;", r"\ "], r"\thinspace "),
    r"\{": r"\lbrace ",
    r"\}": r"\rbrace ",
    r"\|": r"\Vert ",
    r"\!": "",
    "*": r"\ast ",
    **{f"\\{sign}": rf"\text{{{wide}}}" for sign, wide in zip("#$%&_", "＃＄％＆＿", strict=True)},
}


def render(
    title: str, blocks: Sequence[Block], images: Images = lambda _: None, on_github: bool = True
) -> str:
    head = [f"# {escape(title)}"] if title else []
    texts = (_block(block, images) for block in blocks)
    whole = "\n\n".join([*head, *filter(None, texts)]) + "\n"
    return _MATH.sub(_for_github, whole) if on_github else whole


def _for_github(math: re.Match[str]) -> str:
    """GitHub reads Markdown inside formulas: it drops a backslash before a sign, except at a
    line's end, and takes * and _ for emphasis."""
    text = re.sub(r"\\[^A-Za-z]|\*", lambda found: _SPELLED.get(found[0], found[0]), math[0])
    text = re.sub(r"(?<=[＃＄％＆＿])\}\\text\{|\}\\text\{(?=[＃＄％＆＿])", "", text)
    if text.startswith("$$"):
        return text.replace("\\\\ ", "\\\\\n")
    return re.sub(r" +\$$", "$", re.sub(r"(?<![A-Za-z0-9])_", " _ ", text)).replace("\\\\", r"\cr")


def escape(words: str) -> str:
    """Each sign that could start markup."""
    special = r"[\\`*\[\]$|~]|(?<![^\W_])_|_(?![^\W_])|<(?! )|&(?! )|@|^[-+=#>]|(?<=^\d)[.)](?!\d)"
    return re.sub(f"{special}|:(?=//)", lambda x: f"&#{ord(x[0])};", printer.printable(words))


def _inline(part: Inline) -> str:
    if isinstance(part, str):
        return f"*{escape(part.strip())}*" if isinstance(part, Word) else escape(part)
    return f"${printer.latex(flattened(part, PAGE * 0.6), web=True).strip()}$"


def _block(block: Block, images: Images) -> str:
    match block:
        case Heading(text, level):
            return f"#{'#' * level} {escape(text)}"
        case Paragraph(parts):
            return "".join(map(_inline, parts)).rstrip()
        case Equations(lines):
            return f"$$\n{equations(lines)}\n$$"
        case Table(header, rows):
            cells = [
                [_inline("■" if x == "#" and not header else x) for x in row]
                for row in (header or [""] * len(rows[0]), *rows)
            ]
            cells.insert(1, [("---", ":-:")[is_centred(block, n)] for n in range(len(cells[0]))])
            return "\n".join(f"| {' | '.join(row)} |" for row in cells)
        case Algorithm(lines):
            steps = (
                "&" + r"\quad " * depth + _words(before, "{} ") + math + _words(after, " {}")
                for depth, before, math, after in lines
            )
            return _unchecked(f"$$\n{_aligned(steps)}\n$$".replace(r"\operatorname", r"\mathrm"))
        case Aside(blocks):
            return _unchecked(render("", blocks, images, on_github=False).rstrip())
        case Figure(caption, _, instead):
            address = images(block)
            return (
                f"![{escape(caption)}]({address})"
                if address
                else render("", instead, images, False).strip()
            )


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
    beside = widest + 0.8 * max(text_width(line.note) for line in lines) < PAGE
    for line, group in zip(lines, rows, strict=True):
        mark = r" \quad \checkmark" * (line.verdict == "proved")
        words = _NOT_IN_TEXT.sub(" ", line.note)
        note = (rf"\text{{({words})}}" if words else "") + mark
        if note and (beside or not line.note):
            group[-1] += rf" && \quad {note}"
        elif note:
            stop = "," * group[-1].endswith(",")
            group[-1:] = [group[-1].removesuffix(","), rf"&\qquad {note}{stop}"]
    return _aligned(row for group in rows for row in group)
