"""A page's boxes as lines, without page numbers, running heads and equation numbers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from .boxes import (
    CLOSERS,
    OPENERS,
    RELATIONS,
    SMALLER,
    UNARY,
    UNKNOWN,
    Box,
    Kind,
    is_level,
    neighbours,
)
from .composites import composed
from .formulas import Folder
from .pages import Page
from .spelling import QUAD, is_link, is_word, segments

_TAG = re.compile(r"\((?:[A-Z]?[\d.]+(?:-\d+)?[a-z']?|[ivx]+|[∗*⋆†]+)\)")
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page|seite)?\d+(?:(?:of|/|von)\d+)?\W*|[ivx]+")


@dataclass
class Line:
    boxes: list[Box]
    page: Page
    is_in_table: bool = False
    has_picture: bool = False  # between it and the next line

    @property
    def first(self) -> Box:
        return self.boxes[0]

    @property
    def width(self) -> float:
        return self.boxes[-1].right - self.first.left

    @cached_property
    def text(self) -> str:
        return "".join(box.text for box in self.boxes)

    @cached_property
    def words(self) -> list[Box]:
        return free_words(self.boxes)


def free_words(boxes: Sequence[Box]) -> list[Box]:
    """The words that are no part of a formula, as those of V(left) and of "2 × cost" are."""
    found, opened = [], []
    for before, box, after in neighbours(boxes):
        if box.text in OPENERS:
            is_applied = before and (before.is_math or before.scripts) and before.gap_to(box) < 0.25
            opened.append(bool(box.is_math or is_applied or (before and is_link(before))))
        elif box.text in CLOSERS:
            del opened[-1:]
        elif is_word(box) and not any(opened):
            is_tied = any(
                x and is_link(x) and (x.is_math or x.text != "/") for x in (before, after)
            )
            is_applied = (
                after and (after.text in OPENERS or after.is_math) and box.gap_to(after) < 0.12
            )
            is_applied = is_applied or (
                before and before.is_math and 0 <= before.gap_to(box) < 0.05
            )
            is_letter = (
                len(box.text) == 1
                and box.text.isascii()
                and (box.is_bold or box.text not in "aAIyeou")
            )
            found += [box] * (box.kind is Kind.CODE or not (is_tied or is_applied or is_letter))
    return found


def has_relation(boxes: Sequence[Box]) -> bool:
    return any(box.text in RELATIONS for box in boxes)


def lines_in(pages: Sequence[Page]) -> list[Line]:
    every = [list(_lines(page)) for page in pages]

    def outermost(lines: list[Line]) -> Iterator[Line]:
        heights = [line.first.y for line in lines]
        return (x for x in lines if min(max(heights) - x.first.y, x.first.y - min(heights)) < 1)

    def shape(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.first.y)

    margins = [line for lines in every for line in outermost(lines) if not has_relation(line.boxes)]
    repeats = Counter(map(shape, margins))
    heads = {
        id(x)
        for x in margins
        if (
            _PAGE_NUMBER.fullmatch(x.text)
            or (repeats[shape(x)] > 1 and x.words and not x.first.is_bold)
        )
        and _is_apart(x, every[x.page.number - 1])
    }
    kept: list[Line] = []
    for page, lines in zip(pages, every, strict=True):
        kept += (own := [line for line in lines if id(line) not in heads])
        for _, low, _, _ in page.pictures if kept else ():
            above = (line for line in own if line.first.y > low)
            min(
                above, key=lambda x: x.first.y, default=kept[max(len(kept) - len(own) - 1, 0)]
            ).has_picture = True
    return kept


def _is_apart(line: Line, lines: list[Line]) -> bool:
    return all(not 1 < abs(x.first.y - line.first.y) < 1.8 * line.first.size for x in lines)


def _lines(page: Page) -> Iterator[Line]:
    folder = Folder(body := _body(page.boxes))
    frames = [x for x in page.boxes if x.kind is Kind.RULE and _is_in_frame(x, page)]
    boxes, rules = folder.page(composed([x for x in page.boxes if x not in frames], body))
    split = list(_split(boxes))
    notes = {id(own): own[0].text for own in split if _is_footnote(own, body)}
    for number, own in enumerate(split, 1):
        row = _without_tag(_with_unary_signs(_with_exponents(folder.row(own[id(own) in notes :]))))
        for box in row:
            box.page, box.line = page.number, number
            box.may_have_note = box.scripts.endswith(tuple(f"^{{{x}}}" for x in notes.values()))
        if row:
            yield Line(row, page, _is_in_table(row, page, [*rules, *frames]))


def _body(boxes: list[Box]) -> float:
    """The size of a page's formulas, and not that of its headings or its scripts."""
    signs = [x for x in boxes if (x.is_math and not x.floats) or x.text in RELATIONS]
    sizes = Counter(round(box.size, 1) for box in signs or boxes if box.size).most_common()
    return max((size for size, count in sizes if count > sizes[0][1] / 8), default=10)


def _is_in_frame(rule: Box, page: Page) -> bool:
    def meets(end: float) -> bool:
        return any(
            abs(x - end) < 1 and low - 1 < rule.y < high + 1 for x, low, _, high in page.uprights
        )

    return meets(rule.left) and meets(rule.right)


def _is_footnote(boxes: list[Box], body: float) -> bool:
    """Its first box is its mark."""
    mark, *text = boxes[:2]
    is_raised = bool(text) and mark.size < SMALLER * text[0].size and mark.y > text[0].y
    return is_raised and (text[0].kind is Kind.WORD or text[0].size < 0.95 * body)


def _with_unary_signs(row: list[Box]) -> list[Box]:
    """A minus with a space before it and none after starts a formula, as after a list's label."""
    for before, box, after in neighbours(row):
        if box.text in UNARY and before and after and not is_link(before):
            least = 0.5 if before.kind is Kind.LETTER else 0.24  # a letter may lean into the gap
            if before.gap_to(box) > least and box.gap_to(after) < 0.08:
                box.text = UNARY[box.text]
    return row


def _with_exponents(row: list[Box]) -> list[Box]:
    """1e-3 is one number, though it is spaced like a difference."""
    for n in reversed([n for n, box in enumerate(row) if n and box.text in ("e", "E")]):
        text = "".join(box.text + box.scripts for box in row[n - 1 : n + 3])
        if re.fullmatch(r"[\d.]+[eE][−+]\d+", text):
            whole = replace(row[n - 1], text=text.replace("−", "-"), right=row[n : n + 3][-1].right)
            row[n - 1 : n + 3] = [whole]
    return row


def _split(boxes: list[Box]) -> Iterator[list[Box]]:
    line: list[Box] = []
    base: Box | None = None
    right = 0.0
    for box in boxes:
        if base and _starts_line(box, base, right):
            yield line
            line, base = [], None
        if (
            base is None
            or box.size * SMALLER > base.size
            or (base.floats and not box.floats and is_level(box, base))
        ):
            base = box
        right = max(right, box.right) if line else box.right
        line.append(box)
    yield from [line] if line else []


def _starts_line(box: Box, base: Box, right: float) -> bool:
    """What touches the line's end stays in it: to cut a script off would change the formula."""
    em = max(base.size, box.size)
    off, gap = (box.y - base.y) / em, (box.left - right) / em
    is_script = min(box.size, base.size) < SMALLER * em
    if is_level(box, base) or (is_script and abs(off) < 0.8):
        return False
    if is_script and -2 < gap < 0.45 and abs(off) < 5:
        larger = max(base, box, key=lambda x: x.size)
        is_text = larger is base and not box.is_math and box.kind is Kind.WORD
        return off < -1 and (is_text or (larger.is_bold and not larger.is_math))
    return not -1.5 < gap < 0.45 or off < -1


def _without_tag(row: list[Box]) -> list[Box]:
    """An equation's number is set apart from it, at either end. It must never become a factor."""
    for size in (3, 4, 5):
        first, last = (
            "".join(x.text + x.scripts for x in own) for own in (row[:size], row[-size:])
        )
        if _TAG.fullmatch(last):
            if len(row) <= size:
                return []
            gap = 0 if is_link(row[-size - 1]) else row[-size - 1].gap_to(row[-size])
            doubt = [replace(row[-size], text=UNKNOWN, kind=Kind.SIGN)] * (gap < QUAD)
            return [*row[:-size], *doubt] if gap > 0.45 else row
        if row[size:] and _TAG.fullmatch(first):
            gap, is_formula = row[size - 1].gap_to(row[size]), not free_words(row)
            is_apart = gap > (0.3 if is_formula and not is_link(row[size]) else 1.2)
            return row[size:] if is_apart else row
    return row


def _is_in_table(row: list[Box], page: Page, rules: list[Box]) -> bool:
    """A rule stands between its cells, or it is a row of labelled cells between two like rules."""
    cells, y = segments(row), row[0].y
    gaps = [(a.right, b.left) for a, b in zip(row, row[1:], strict=False) if a.gap_to(b) > 0.7]
    if any(
        low < y + 2 < high and any(a < x < b for a, b in gaps) for x, low, _, high in page.uprights
    ):
        return True
    if not cells[1:] or has_relation(cells[0]) or is_link(row[0]):
        return False
    over = [x for x in rules if x.left < row[0].left + 1 and row[-1].right - 1 < x.right]
    above, below = (
        {(round(x.left), round(x.right)) for x in over if (x.y > y) == up} for up in (True, False)
    )
    return bool(above & below)
