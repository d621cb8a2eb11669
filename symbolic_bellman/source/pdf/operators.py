"""Limits: smaller boxes that are centred under or over a sum, a max or a sign."""

from __future__ import annotations

from dataclasses import replace

from .boxes import SMALLER, Box, Kind, extent, is_level, middle
from .runs import Folding, centred, run
from .spelling import OPERATORS, is_link

LONGEST_NAME = 8  # boxes, as of "argmax" in the italics of mathematics


def with_limits(folding: Folding, boxes: list[Box]) -> list[Box]:
    done: list[Box] = []
    n = 0
    while n < len(boxes):
        done.append(boxes[n])
        n += 1
        if done[-1].size > 1.1 * folding.body:
            continue
        for _ in ("one limit", "the other"):
            if beside := _beside(boxes, n, 1, done[-1]):
                n += _attach(folding, done, beside, 1)
        if beside := _beside(done, len(done) - 2, -1, done[-1]):  # TeX draws the upper limit first
            whole = done[-1:]
            if count := _attach(folding, whole, beside, -1):
                done[-count - 1 :] = whole
    return done


def _beside(boxes: list[Box], start: int, step: int, base: Box) -> list[Box]:
    """The run that may hold a limit. A script stands to the side of its base, and a limit not."""
    if not (0 <= start < len(boxes) and boxes[start].size < SMALLER * base.size):
        return []
    first = boxes[start]
    overlap = base.right - first.left if step > 0 else first.right - base.left
    if not (0.42 < abs(first.y - base.y) / base.size < 2.2 and overlap > 0.12 * base.size):
        return []
    side = 1 if first.y > base.y else -1

    def fits(box: Box) -> bool:
        return box.size < SMALLER * base.size and 0.2 < side * (box.y - base.y) / base.size < 3.6

    return run(boxes, start, step, fits)


def _attach(folding: Folding, done: list[Box], beside: list[Box], step: int) -> int:
    """To the last box, or to the last few if they spell one name. How many boxes it took."""
    base = done[-1]
    for count in range(1, min(LONGEST_NAME, len(done)) + 1):
        first, *others = name = done[-count:]
        is_lettered = {first.kind, base.kind} <= {Kind.WORD, Kind.LETTER} and is_level(first, base)
        if others and not (is_lettered and first.gap_to(others[0]) < 0.4):
            break
        limit = centred(beside, middle(name), 0.16 * base.size)[::step]
        if limit and _takes(base, limit):
            script = f"{'^' if limit[0].y > base.y else '_'}{{{folding.formula(limit)}}}"
            whole = replace(base, text="".join(x.text for x in name), scripts=base.scripts + script)
            (whole.left, whole.right), whole.is_math = extent([*name, *limit]), True
            done[-count:] = [whole]
            return len(limit)
    return 0


def _takes(base: Box, limit: list[Box]) -> bool:
    """A word may, as "minimize" takes θ; but not a line of small print."""
    is_named = base.kind is Kind.WORD and limit[0].is_math and len(limit) < 12
    return base.is_math or is_link(base) or base.text in OPERATORS or is_named
