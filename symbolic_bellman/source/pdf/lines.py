"""A page's boxes as lines, without page numbers, running heads and equation numbers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from .boxes import CLOSERS, OPENERS, RELATIONS, SMALLER, Box, Kind, is_level, neighbours
from .composites import composed
from .formulas import Folder
from .pages import Page
from .spelling import is_link, is_word, segments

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
        if _PAGE_NUMBER.fullmatch(x.text)
        or (repeats[shape(x)] > 1 and x.words and _is_apart(x, every[x.page.number - 1]))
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
    return not line.first.is_bold and all(
        not 1 < abs(x.first.y - line.first.y) < 1.8 * line.first.size for x in lines
    )


def _lines(page: Page) -> Iterator[Line]:
    sizes = Counter(
        round(box.size, 1) for box in page.boxes if box.size and not box.floats
    ).most_common(3)
    body = max((size for size, count in sizes if count > sizes[0][1] / 4), default=10)
    folder = Folder(body)
    for number, boxes in enumerate(_split(folder.folded(composed(page.boxes, body))), 1):
        is_note = (
            boxes[1:] and boxes[0].size < SMALLER * boxes[1].size and boxes[1].kind is Kind.WORD
        )
        row = _without_tag(folder.row(boxes[bool(is_note) :]))  # a footnote starts with its mark
        for box in row:
            box.page, box.line = page.number, number
        if row:
            yield Line(row, page, _is_in_table(row, page, folder.rules))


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
        return base.size > box.size and not box.is_math and box.kind is Kind.WORD and off < -1
    return not -1.5 < gap < 0.45 or off < -1


def _without_tag(row: list[Box]) -> list[Box]:
    """An equation's number is set apart from it, at either end. It must never become a factor."""
    for size in (3, 4, 5):
        if _TAG.fullmatch("".join(x.text + x.scripts for x in row[-size:])):
            is_apart = len(row) <= size or (
                row[-size - 1].gap_to(row[-size]) > 0.45 and not is_link(row[-size - 1])
            )
            return row[:-size] if is_apart else row
        if row[size:] and _TAG.fullmatch("".join(x.text + x.scripts for x in row[:size])):
            return row[size:] if row[size - 1].gap_to(row[size]) > 1.2 else row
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
