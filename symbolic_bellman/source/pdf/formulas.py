"""Folds what is set in two dimensions into boxes that stand side by side, with their scripts."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from ... import limits
from .boxes import OPENERS, SMALLER, UNKNOWN, Box, baseline, built, extent, is_level
from .braces import with_braces_folded, with_whole_braces
from .grids import with_grids
from .operators import with_limits
from .rules import with_rules_folded
from .runs import rows_of, unknown
from .spelling import latex

SMALLEST = 0.62  # of the body's size: below it, a script is as large as its base


class Folder:
    def __init__(self, body: float) -> None:
        self.body, self.depth = body, 0

    def page(self, boxes: list[Box]) -> tuple[list[Box], list[Box]]:
        """Its boxes with all but their scripts folded, and the rules that are left."""
        boxes, rules = with_rules_folded(self, with_whole_braces(boxes))
        return self.folded(with_braces_folded(self, boxes)), rules

    def folded(self, boxes: list[Box]) -> list[Box]:
        return with_grids(self, with_limits(self, boxes)) if boxes[1:] else boxes

    def formula(self, boxes: Sequence[Box]) -> str:
        if self.depth > limits.NESTING:
            return UNKNOWN
        self.depth += 1
        folded = self.folded(list(boxes))
        is_small = max(x.size for x in folded) < SMALLER * self.body
        rows = [latex(self.row(own)) for own in (rows_of(folded) if is_small else [folded])]
        self.depth -= 1
        return rf"\substack{{{' , '.join(rows)}}}" if rows[1:] else rows[0]

    def row(self, boxes: Sequence[Box]) -> list[Box]:
        """Those on the baseline, from left to right, each with its scripts."""
        base = baseline(boxes)
        level = sorted((x for x in boxes if x is base or is_level(x, base)), key=lambda x: x.left)
        lefts, standing = [x.left for x in level], set(level)
        scripts: dict[int, list[Box]] = {}
        for box in (x for x in boxes if x not in standing):
            scripts.setdefault(bisect_right(lefts, box.left - 0.01) - 1, []).append(box)
        early = scripts.pop(-1, None)
        for n, own in scripts.items():
            text, right = self.scripts(level[n], own, base), max(level[n].right, extent(own)[1])
            level[n] = replace(level[n], scripts=level[n].scripts + text, right=right)
        return [built(unknown(early), early, base.y, base.size), *level] if early else level

    def scripts(self, box: Box, boxes: list[Box], base: Box) -> str:
        sides: dict[bool, list[Box]] = {}
        is_up, largest = False, max(x.size for x in boxes)
        for x in boxes:  # the scripts of a script stay with it
            if x.size > SMALLER * largest or not sides:
                is_up = x.y > base.y + 0.02 * base.size
            sides.setdefault(is_up, []).append(x)

        def is_placed(own: list[Box]) -> bool:
            is_beside = box.middle - 0.1 < extent(own)[0] < box.right + 0.45 * base.size
            return (
                is_beside and abs(baseline(own).y - base.y) < (5 if box.floats else 0.8) * base.size
            )

        is_smaller = all(x.size < 0.95 * base.size or x.floats for x in boxes)
        is_smaller |= base.size < SMALLEST * self.body
        if not (is_smaller and all(map(is_placed, sides.values()))) or box.text in OPENERS:
            return unknown(boxes)
        low, high = (self.formula(sides[x]) if x in sides else "" for x in (False, True))
        rest = high.lstrip("' ")
        primes = "'" * high.removesuffix(rest).count("'")
        return primes + f"_{{{low}}}" * bool(low) + f"^{{{rest}}}" * bool(rest)
