"""The parts of a formula are drawn one after another, so they are sought among their neighbours."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from .boxes import RELATIONS, SMALLER, UNKNOWN, Box

LONGEST = 400  # boxes in a numerator, a limit or a matrix


class Folding(Protocol):
    """What each kind of part needs, to have the parts within it read."""

    body: float  # the size of the page's formulas

    def row(self, boxes: Sequence[Box]) -> list[Box]: ...

    def formula(self, boxes: Sequence[Box]) -> str: ...


def run(boxes: Sequence[Box], start: int, step: int, fits: Callable[[Box], bool]) -> list[Box]:
    """The neighbours from `start` on that all fit, nearest first."""
    found: list[Box] = []
    while 0 <= start < len(boxes) and len(found) < LONGEST and fits(boxes[start]):
        found.append(boxes[start])
        start += step
    return found


def centred(boxes: Sequence[Box], x: float, slack: float) -> list[Box]:
    """The longest beginning of a run whose middle is at x."""
    left, right, count = float("inf"), -float("inf"), 0
    for n, box in enumerate(boxes, 1):
        left, right = min(left, box.left), max(right, box.right)
        count = n if abs((left + right) / 2 - x) < slack else count
    return list(boxes[:count])


def rows_of(boxes: Sequence[Box]) -> list[list[Box]]:
    """From the top down. A script goes with the box that was drawn before it."""
    size = max((box.size for box in boxes), default=0)
    rows: dict[float, list[Box]] = {}
    y = None
    for box in boxes:
        if y is None or box.size > SMALLER * size:
            y = next((own for own in rows if abs(own - box.y) < 0.6 * size), box.y)
        rows.setdefault(y, []).append(box)
    return [rows[y] for y in sorted(rows, reverse=True)]


def unknown(boxes: Sequence[Box]) -> str:
    """For what fits no pattern. A step that it may hold is still reported, as unread."""
    return f"{UNKNOWN} = {UNKNOWN}" if any(x.text in RELATIONS for x in boxes) else UNKNOWN
