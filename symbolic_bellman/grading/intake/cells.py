"""An answer as a platform or a spreadsheet keeps it in a cell."""

from __future__ import annotations

import html
import re

from ...model.sheets import is_date
from ...model.workbooks import FormulaCell, NumberCell
from ...source.document import PICTURE
from ...source.html import transcript
from ..submissions import CANVAS, MOODLE_QUIZ, Written

_TAG = re.compile(r"\s*<(?:p|div|span|img|strong|em|b|ul|ol|table|math|h\d)\b[^<>]*>")
_EQUATION = re.compile(
    r"\[LaTeX: (.*?)\] \(\S*equation_images/[^()\s]*(?:\([^()\s]*\)[^()\s]*)*\)", re.DOTALL
)
_IMAGE = re.compile(r"\[[^\]\n]*\] \(https?://\S+\)")
_STACK = re.compile(r"(?:^|; )ans\w*: (.*?) \[(?:score|valid|invalid)\]")
_PART = re.compile(r"(?:^|; )(?:part|teil|partie|parte) \d+: ", re.IGNORECASE)
_LOST_POWER = re.compile(r"(?<![\w\\])(?:[^\W\d_]|gamma|alpha)\d(?![\w(])|\)\d")


def written_in(cell: str, platform: str) -> Written:
    if isinstance(cell, FormulaCell):
        return Written(
            str(cell),
            doubt="a formula on other cells has no stored value"
            * bool(re.search(r"[A-Z]\$?\d|[A-Z]\(", cell)),
        )
    if is_date(cell):
        return Written(
            str(cell),
            doubt="a spreadsheet made this a date; it may have been a fraction or a decimal",
        )
    if isinstance(cell, NumberCell):
        return Written(NumberCell(f"{float(cell):.12g}") if len(cell) > 14 else cell)
    text = re.sub(r"^'(?=[-=+@])", "", cell)
    if _TAG.match(text):
        text = re.sub(r"\n{3,}", "\n\n", transcript(text, "").characters).strip()
    if platform == CANVAS:
        text = _IMAGE.sub(lambda _: PICTURE, _EQUATION.sub(_as_formula, text))
    if platform == MOODLE_QUIZ or _STACK.search(text):
        parts = _STACK.findall(text) or (_PART.split(text)[1:] if _PART.match(text) else [text])
        text = html.unescape(", ".join(parts)).replace("   ", "\n")
    unseen = "it has a picture, which is not read" * (PICTURE in text)
    if platform == CANVAS and "$" not in text and _LOST_POWER.search(text):
        unseen = "Canvas drops superscripts, so a digit in it may have been a power"
    return Written(text.replace(PICTURE, "").strip(), unseen=unseen)


def _as_formula(found: re.Match[str]) -> str:
    """Its line breaks may have been folded into it."""
    own = " ".join(found[1].split())
    is_alone = not found.string[: found.start()].rpartition("\n")[2].strip()
    fence = "$$" if is_alone and not found.string[found.end() :].partition("\n")[0].strip() else "$"
    return own if "\\" not in found.string and is_alone else f"{fence}{own}{fence}"
