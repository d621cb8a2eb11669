"""Glyphs that make one thing: a word, a number, a tall delimiter, an accented letter, or ≠."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from ...notation import spellings
from .alphabet import ACCENTS, SLASH, STEM
from .boxes import AXIS, BARS, LINKS, UNKNOWN, Box, Kind, extent, neighbours
from .spelling import bare

TIGHT = 0.12  # ems, between the letters of a word
_OVERLAPPING = {"=⇒": "⇒", "⇐⇒": "⇔", "⇐=": "⇐", "−→": "→", "←−": "←", "−−": "−", "==": "="}
_ADJACENT = {":=": "≔", "=:": "≕", f"{STEM}→": "→", "··": "··", "···": "…", "..": "..", "...": "…"}
_STACKED = {
    ".=": "≐",
    "=.": "≐",
    "∼=": "≅",
    "..": "⋮",
    "⋮.": "⋮",
    f"{SLASH}=": "≠",
    f"={SLASH}": "≠",
    "∈/": "∉",
    "/∈": "∉",
}
_TOP_PIECES = {r"\{": 0.75, r"\}": 0.75, **dict.fromkeys(BARS, 1.2)}  # their heights; others 1.5
_COMBINING = {"acute": "\u0301", "grave": "\u0300", "hat": "\u0302", "tilde": "\u0303"}
_COMBINING |= {"ddot": "\u0308", "check": "\u030c", "breve": "\u0306", "cedilla": "\u0327"}


def composed(boxes: list[Box], body: float) -> list[Box]:
    """`body` is the size of the page's text."""
    is_italic_shared = not any(
        x.kind is Kind.LETTER and x.text.isascii() and not x.font for x in boxes
    )
    found: list[Box] = []
    for box in _accented(list(_stacked(boxes, body))):
        if found and (whole := _joined(found[-1], box)):
            found[-1] = whole
        else:
            found.append(box)
    found = list(_with_whole_numbers(found))
    return list(_with_math_italics(found)) if is_italic_shared else found


def _stacked(boxes: list[Box], body: float) -> Iterator[Box]:
    """A tall delimiter is a stack of pieces, or an ordinary one that is enlarged."""
    n = 0
    while n < len(boxes):
        box, start = boxes[n], n
        n += 1
        if box.kind is Kind.FENCE:
            while (
                n < len(boxes)
                and boxes[n].kind is Kind.FENCE
                and abs(boxes[n].left - box.left) < 0.3
            ):
                n += 1
            if pieces := boxes[start + 1 : n]:
                text = next((x.text for x in (box, *pieces) if x.text != "⎪"), UNKNOWN)
                heights = [x.y + side * x.height / 2 for x in (box, *pieces) for side in (-1, 1)]
                lift = 0 if box.height else (_TOP_PIECES.get(text, 1.5) / 2 - AXIS) * box.size
                box = replace(
                    box, text=text, y=(min(heights) + max(heights)) / 2 + lift, is_tall=True
                )
        if box.floats and box.size > 1.1 * body:
            box = replace(box, y=box.y + AXIS * (box.size - body), size=body)
        yield box


def _accented(boxes: list[Box]) -> Iterator[Box]:
    """An accent comes just before its letter, or just after it."""
    for n, accent in enumerate(boxes):
        if accent.kind is not Kind.ACCENT:
            continue
        # One with no width is drawn to the left of its origin.
        x = accent.middle - 0.3 * accent.size * (accent.right - accent.left < 0.1)
        near = [
            box
            for box in boxes[max(n - 1, 0) : n + 2]
            if box.kind in (Kind.LETTER, Kind.WORD, Kind.SIGN, Kind.NUMBER)
            and box.left - 1 < x < box.right + 0.25 * box.size
            and -0.3 < (accent.y - box.y) / box.size < 0.8
        ]
        base = min(near, key=lambda box: abs(box.middle + 0.1 * box.size - x), default=None)
        name = ACCENTS[accent.text]
        if base is None:
            accent.text, accent.kind = UNKNOWN, Kind.SIGN
        elif base.text == "=" and name == "dot":
            base.text = "≐"
        elif (
            base.kind is Kind.WORD
            and name in _COMBINING
            and (base.text.islower() or name == "acute")
            and not base.is_italic
        ):
            base.text = unicodedata.normalize("NFC", base.text.replace("ı", "i") + _COMBINING[name])
        else:
            is_wide = accent.right - accent.left > 1.9 * (base.right - base.left) > 0.8 * base.size
            base.text = UNKNOWN if is_wide else f"\\{name}{{{bare(base)}}}"
            base.kind, base.font, base.is_math, base.is_bold = Kind.LETTER, "", True, False
    return (box for box in boxes if box.kind is not Kind.ACCENT)


def _joined(first: Box, second: Box) -> Box | None:
    if first.kind is second.kind is Kind.SIGN and (text := _one_sign(first, second)):
        base = second if first.text in (".", "∼", SLASH) else first
        left, right = extent([first, second])
        return replace(base, text=text, left=left, right=right)
    if first.kind not in (Kind.WORD, Kind.NUMBER, Kind.CODE) or not _is_tight(first, second):
        return None
    is_named = first.kind is Kind.WORD and second.kind is Kind.NUMBER and not first.is_italic
    is_alike = first.kind is second.kind and first.is_italic == second.is_italic
    is_alike &= first.is_math == second.is_math
    is_same_size = abs(first.size - second.size) < 0.25 * first.size
    if not ((is_alike or is_named) and is_same_size and first.is_bold == second.is_bold):
        return None
    first.text, first.right = first.text + second.text, second.right
    return first


def _one_sign(first: Box, second: Box) -> str | None:
    pair, gap, off = first.text + second.text, first.gap_to(second), abs(first.y - second.y)
    if not (-1.2 < gap < 0.2 and off < 0.7 * first.size + 4 * ("⋮" in pair)):
        return None
    if SLASH in pair:
        return _STACKED.get(pair, UNKNOWN) if gap < 0.1 else None
    if gap < -0.1 and pair in _STACKED:
        return _STACKED[pair]
    if off > 0.1:
        return None
    if gap < -0.08:
        is_composed = gap < -0.12 and first.text in (*LINKS, "▷", "|")
        return _OVERLAPPING.get(pair) or UNKNOWN * is_composed
    return _ADJACENT.get(pair)


def _with_whole_numbers(boxes: list[Box]) -> Iterator[Box]:
    """0.5, .5, 1,000 and 10 000 are one number each."""
    last: Box | None = None
    is_open = False  # whether the last ends in a mark that digits must follow
    for _, box, following in neighbours(boxes):
        is_mark = bool(following and _is_in_number(last, box, following))
        is_after = last and last.kind is Kind.NUMBER and abs(last.y - box.y) < 0.1
        is_group = box.kind is Kind.NUMBER and len(box.text.partition(".")[0]) == 3
        is_close = last and is_after and (is_mark or is_group) and -0.25 < last.gap_to(box) < 0.2
        if last and (is_open or is_close):
            last.text, last.right, last.is_math = (
                last.text + box.text,
                box.right,
                last.is_math or box.is_math,
            )
        else:
            yield from [last] if last else []
            last = replace(box, kind=Kind.NUMBER) if is_mark else box
        is_open = is_mark
    yield from [last] if last else []


def _is_in_number(before: Box | None, mark: Box, after: Box) -> bool:
    """A full stop is not, before the mark of a footnote; nor is the comma of a list."""
    if mark.text not in (".", ",") or after.kind is not Kind.NUMBER or abs(mark.y - after.y) > 0.1:
        return False
    follows_digit = bool(before and before.kind is Kind.NUMBER and _is_tight(before, mark))
    if mark.text == ",":
        is_thousands = after.text.startswith("0") and len(after.text) == 3
        return follows_digit and mark.gap_to(after) < (0.2 if is_thousands else 0.08)
    is_stop = follows_digit and before and before.is_math and not mark.is_math
    return not is_stop and -0.25 < mark.gap_to(after) < 0.2


def _is_tight(first: Box, second: Box) -> bool:
    return abs(first.y - second.y) < 0.1 and first.size > 0 and -0.25 < first.gap_to(second) < TIGHT


def _with_math_italics(boxes: list[Box]) -> Iterator[Box]:
    """Times and Palatino have one italic, for words and for formulas."""
    for _, box, following in neighbours(boxes):
        if box.kind is Kind.WORD and box.is_italic:
            is_applied = (
                following and following.text not in ",.:;" and -0.3 < box.gap_to(following) < 0.2
            )
            is_short_word = box.text.lower() in spellings.PROSE or (
                len(box.text) == 3 and any(x in "aeiouy" for x in box.text[1:].lower())
            )
            if len(box.text) < 4 and (is_applied or not is_short_word):
                box.kind, box.is_math, box.font = Kind.LETTER, True, r"\mathbf" * box.is_bold
        yield box
