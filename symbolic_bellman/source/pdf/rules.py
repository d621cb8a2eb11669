"""Fractions, roots, and lines over, under and through: whatever has a rule in it."""

from __future__ import annotations

from .boxes import AXIS, SMALLER, UNKNOWN, Box, Kind, baseline, built, extent
from .runs import Folding, centred, run, unknown

SCRIPT_SIZE = 0.7
Folded = tuple[list[Box], Box]  # the parts that a rule takes up, and what they make


def with_rules_folded(folding: Folding, boxes: list[Box]) -> tuple[list[Box], list[Box]]:
    """Also the rules that are no part of a formula. Inner fractions are narrower, and go first."""
    others = []
    for rule in sorted((x for x in boxes if x.kind is Kind.RULE), key=lambda x: x.right - x.left):
        n = boxes.index(rule)
        own = _Rule(folding, boxes, n)
        found = own.struck() or own.root() or own.fraction() or own.lined() or own.broken()
        boxes[n : n + 1] = [found[1]] if found else []
        others += [] if found else [rule]
        for part in found[0] if found else ():
            boxes.remove(part)
    return boxes, others


class _Rule:
    def __init__(self, folding: Folding, boxes: list[Box], n: int) -> None:
        self.folding, self.boxes, self.n = folding, boxes, n
        self.rule, self.em = boxes[n], folding.body
        self.before, self.after = (run(boxes, n + step, step, self.is_within) for step in (-1, 1))
        # TeX draws a rule before what is under it, and Typst after.
        self.next_under, self.last_under = (
            run(own, 0, 1, lambda x: x.y < self.rule.y) for own in (self.after, self.before)
        )

    def is_within(self, box: Box) -> bool:
        rule, slack = self.rule, 0.15 * self.em
        is_near = box.size > 0 and abs(box.y - rule.y) < 3 * self.em
        return is_near and rule.left - slack < box.left and box.right < rule.right + slack

    def spans(self, boxes: list[Box], slack: float) -> bool:
        left, right = extent(boxes) if boxes else (0, 0)
        return bool(boxes) and self.rule.right - self.rule.left - (right - left) < slack * self.em

    def height_over(self, boxes: list[Box]) -> float:
        """Over their baseline, in their ems."""
        base = baseline(boxes)
        return (self.rule.y - base.y) / base.size

    def struck(self) -> Folded | None:
        parts = [x for x in (*self.before, *self.after) if abs(self.rule.y - x.y) < 0.8 * self.em]
        if not self.spans(parts, 0.5) or (base := baseline(parts)).size < 0.8 * self.em:
            return None
        is_through = not base.floats and 0.1 < self.height_over(parts) < 0.45
        return (parts, built(unknown(parts), parts, base.y, base.size)) if is_through else None

    def root(self) -> Folded | None:
        at, inside = self.n - len(self.last_under) - 1, self.last_under[::-1] or self.next_under
        sign = self.boxes[at]
        if sign.text != "√" or abs(sign.right - self.rule.left) > 1 or not inside:
            return None
        has_index = sign.left + 1 < self.boxes[at - 1].right < sign.right
        text = UNKNOWN if has_index else rf"\sqrt{{{self.folding.formula(inside)}}}"
        base = baseline(inside)
        return [sign, *inside], built(text, [sign, self.rule], base.y, base.size, Kind.LETTER)

    def fraction(self) -> Folded | None:
        rule, em = self.rule, self.em
        orders = (self.next_under, 1, 0), (self.last_under, -1, len(self.last_under))
        for lower, step, start in orders:
            upper = run(self.before, start, 1, lambda x: x.y > rule.y)
            top, bottom = (centred(own, rule.middle, 0.2 * em) for own in (upper, lower))
            if not (top and bottom and self.spans([*top, *bottom], 0.5)):
                continue
            # An underline is closer to its words.
            least = 0.3 * em if baseline(top).size > SMALLER * em else 0
            if least < baseline(top).y - rule.y < 2 * em and rule.y - baseline(bottom).y < 2.2 * em:
                above, below = map(self.folding.formula, (top[::-1], bottom[::step]))
                size = self.size_of([*top, *bottom])
                whole = built(rf"\frac{{{above}}}{{{below}}}", [rule], rule.y - AXIS * size, size)
                return [*top, *bottom], whole
        return None

    def size_of(self, parts: list[Box]) -> float:
        """That of a neighbour on whose axis the rule lies. The parts are as large, or scripts."""
        own, near = max(x.size for x in parts), len(parts) + 4
        others = (x for x in self.boxes[max(self.n - near, 0) : self.n + near] if x not in parts)
        level = (x.size for x in others if abs(x.y + AXIS * x.size - self.rule.y) < 0.06 * x.size)
        usual = min(own / SCRIPT_SIZE, max(self.em, own))
        return max((size for size in level if 0.95 < size / own < 1.6), default=usual)

    def lined(self) -> Folded | None:
        """An underline counts only under one letter, and an overline only over no words."""
        over = run(self.before, 0, 1, lambda x: 0 < x.y - self.rule.y < 0.5 * self.em)
        if self.spans(over, 0.3):
            is_letter = len(over) == 1 and over[0].kind is Kind.LETTER
            return self.marked("underline", over) if is_letter else None
        for inside in (self.next_under, self.last_under[::-1]):
            is_worded = all(x.kind is Kind.WORD and len(x.text) > 1 for x in inside)
            if self.spans(inside, 0.3) and 0.45 < self.height_over(inside) < 1.2 and not is_worded:
                return self.marked("overline", inside)
        return None

    def marked(self, command: str, parts: list[Box]) -> Folded:
        base, text = baseline(parts), rf"\{command}{{{self.folding.formula(parts)}}}"
        return parts, built(text, [self.rule], base.y, base.size, Kind.LETTER)

    def broken(self) -> Folded | None:
        """A fraction that was not made out. Its parts must not pass for two scripts."""
        rule, em = self.rule, self.em
        small = (x for x in (*self.before, *self.after) if x.size < SMALLER * em)
        sides = {x.y > rule.y for x in small if abs(x.y - rule.y) < 0.8 * em}
        is_broken = len(sides) > 1 and rule.right - rule.left < 8 * em
        return ([], built(UNKNOWN, [rule], rule.y - AXIS * em, em)) if is_broken else None
