"""Folds what is set in two dimensions into single boxes: fractions, limits, matrices and scripts.

The parts of each are drawn one after another, so they are sought among their neighbours in that
order. What fits no pattern becomes a sign that cannot be read.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ... import limits
from .boxes import (
    AXIS,
    BARS,
    CLOSERS,
    OPENERS,
    RELATIONS,
    SMALLER,
    UNKNOWN,
    Box,
    Kind,
    baseline,
    built,
    extent,
    is_level,
    middle,
)
from .spelling import OPERATORS, QUAD, is_link, latex

SCRIPT_SIZE = 0.7
LONGEST = 400  # boxes in a numerator, a limit or a matrix
_MATRICES = {"()": "pmatrix", "[]": "bmatrix", "||": "vmatrix", "‖‖": "Vmatrix", r"\{\}": "Bmatrix"}


def _run(boxes: Sequence[Box], start: int, step: int, fits: Callable[[Box], bool]) -> list[Box]:
    """The neighbours from `start` on that all fit, nearest first."""
    found: list[Box] = []
    while 0 <= start < len(boxes) and len(found) < LONGEST and fits(boxes[start]):
        found.append(boxes[start])
        start += step
    return found


def _centred(run: Sequence[Box], x: float, slack: float) -> list[Box]:
    """The longest beginning of the run whose middle is at x."""
    left, right, count = float("inf"), -float("inf"), 0
    for n, box in enumerate(run, 1):
        left, right = min(left, box.left), max(right, box.right)
        count = n if abs((left + right) / 2 - x) < slack else count
    return list(run[:count])


class Folder:
    def __init__(self, body: float) -> None:
        """`body` is the size of the page's text."""
        self.body, self.depth = body, 0
        self.rules: list[Box] = []  # those that belong to no formula

    def folded(self, boxes: list[Box]) -> list[Box]:
        return self.with_grids(self.with_limits(self.without_braces(self.with_rules(boxes))))

    def formula(self, boxes: Sequence[Box]) -> str:
        if self.depth > limits.NESTING:
            return UNKNOWN
        self.depth += 1
        text = latex(
            self.row(self.with_grids(self.with_limits(list(boxes))) if boxes[1:] else boxes)
        )
        self.depth -= 1
        return text

    def with_rules(self, boxes: list[Box]) -> list[Box]:
        """The narrowest rule first, so that inner fractions are folded before outer ones."""
        boxes = _with_whole_braces(boxes)
        for rule in sorted(
            (x for x in boxes if x.kind is Kind.RULE), key=lambda x: x.right - x.left
        ):
            n = boxes.index(rule)
            parts, whole = self.ruled(boxes, n)
            boxes[n : n + 1] = [whole] if whole else []
            self.rules += [] if whole else [rule]
            for part in parts:
                boxes.remove(part)
        return boxes

    def ruled(self, boxes: list[Box], n: int) -> tuple[list[Box], Box | None]:
        """What a rule takes up, and the fraction, root or overline that they make."""
        rule, em = boxes[n], self.body

        def is_within(box: Box) -> bool:
            is_near = box.size > 0 and abs(box.y - rule.y) < 3 * em
            return (
                is_near and rule.left - 0.15 * em < box.left and box.right < rule.right + 0.15 * em
            )

        before, after = _run(boxes, n - 1, -1, is_within), _run(boxes, n + 1, 1, is_within)
        if any(
            0.1 < (rule.y - x.y) / x.size < 0.45 and not x.floats for x in (*before[:1], *after[:1])
        ):
            struck = [x for x in (*before, *after) if abs(rule.y - x.y) < 0.8 * em]
            if rule.right - rule.left - (extent(struck)[1] - extent(struck)[0]) < 0.5 * em and all(
                x.size > 0.8 * em for x in struck[:1]
            ):
                return struck, built(_unknown(struck), struck, struck[0].y, struck[0].size)
        under = _run(before[::-1] + after, len(before), 1, lambda x: x.y < rule.y)
        drawn_under = _run(before, 0, 1, lambda x: x.y < rule.y)
        for root in (x for x in boxes[max(n - len(drawn_under) - 1, 0) : n] if x.text == "√"):
            if abs(root.right - rule.left) < 1 and (inside := drawn_under[::-1] or under):
                base, index = baseline(inside), boxes[max(boxes.index(root) - 1, 0)]
                has_index = index is not root and root.left + 1 < index.right < root.right
                text = UNKNOWN if has_index else rf"\sqrt{{{self.formula(inside)}}}"
                return [root, *inside], built(text, [root, rule], base.y, base.size, Kind.LETTER)
        slack = 0.2 * em
        # TeX draws the rule between the two parts, and Typst after them.
        for lower, upper in ((under, before), (drawn_under, before[len(drawn_under) :])):
            top = _centred(_run(upper, 0, 1, lambda x: x.y > rule.y), rule.middle, slack)[::-1]
            bottom = _centred(lower, rule.middle, slack)[:: 1 if lower is under else -1]
            if (
                top
                and bottom
                and _spans([*top, *bottom], rule, 0.5 * em)
                and self.is_stack(top, rule, bottom)
            ):
                size = min(max(x.size for x in (*top, *bottom)) / SCRIPT_SIZE, max(em, top[0].size))
                text = rf"\frac{{{self.formula(top)}}}{{{self.formula(bottom)}}}"
                return [*top, *bottom], built(text, [rule], rule.y - AXIS * size, size)
        for inside in (under, drawn_under[::-1]):
            if (
                inside
                and _spans(inside, rule, 0.3 * em)
                and 0.45 < (rule.y - (base := baseline(inside)).y) / base.size < 1.2
            ):
                return inside, built(
                    rf"\bar{{{self.formula(inside)}}}"
                    if any(x.is_math for x in inside)
                    else UNKNOWN,
                    [rule],
                    base.y,
                    base.size,
                    Kind.LETTER,
                ) if any(x.is_math for x in inside) else None
        if (
            len(before) == 1
            and before[0].kind is Kind.LETTER
            and 0 < before[0].y - rule.y < 0.5 * em
        ):
            return before, replace(
                before[0], text=rf"\underline{{{self.formula(before)}}}", font=""
            )
        near = [
            x for x in (*before, *after) if x.size < SMALLER * em and abs(x.y - rule.y) < 0.8 * em
        ]
        is_broken = len({x.y > rule.y for x in near}) > 1 and rule.right - rule.left < 8 * em
        return [], built(UNKNOWN, [rule], rule.y - AXIS * em, em) if is_broken else None

    def is_stack(self, top: list[Box], rule: Box, bottom: list[Box]) -> bool:
        """Unlike an overline or an underline, which happens to have a line on its other side."""
        upper, lower, em = baseline(top), baseline(bottom), self.body
        least = 0.3 * em if upper.size > SMALLER * em else 0
        return least < upper.y - rule.y < 2 * em and rule.y - lower.y < 2.2 * em

    def without_braces(self, boxes: list[Box]) -> list[Box]:
        """A brace and its label go. What they span takes up their width."""
        for brace in [x for x in boxes if x.kind is Kind.BRACE]:
            if brace not in boxes:
                continue
            n, side = boxes.index(brace), -1 if brace.text in "⏟⎵" else 1

            def is_label(box: Box, brace: Box = brace, side: int = side) -> bool:
                return 0 < side * (
                    box.y - brace.y
                ) < 3.5 * self.body and 0 < box.size < 1.1 * self.body * (
                    1 if box.floats or box.kind is Kind.WORD else SMALLER / 1.1
                )

            def is_spanned(box: Box, brace: Box = brace, side: int = side) -> bool:
                is_beside = -0.8 * self.body < side * (brace.y - box.y) < 3 * self.body
                return (
                    is_beside
                    and box.size > 0
                    and brace.left - 2 < box.left
                    and box.right < brace.right + 2
                )

            labels = (
                _centred(_run(boxes, n + step, step, is_label), brace.middle, 0.25 * self.body)
                for step in (-side, 1)
            )
            label = next(filter(None, labels), [])
            boxes = [x for x in boxes if x not in label] if label else boxes
            n = boxes.index(brace)
            spanned = _run(boxes, n - 1, -1, is_spanned)[::-1] or _run(boxes, n + 1, 1, is_spanned)
            base = baseline(spanned or [brace])
            text = f"\\underbrace{{{self.formula(spanned)}}}" if spanned else UNKNOWN
            boxes[n] = built(text, [brace, *label], base.y, base.size, Kind.BUILT)
            boxes = [x for x in boxes if x not in spanned]
        return boxes

    def with_limits(self, boxes: list[Box]) -> list[Box]:
        """Smaller boxes that are centred under or over a sum, a max or a sign."""
        done: list[Box] = []
        n = 0
        while n < len(boxes):
            base = boxes[n]
            done.append(base)
            n += 1
            if base.size > 1.1 * self.body:
                continue
            for _ in range(2):
                if n < len(boxes) and _is_limit(boxes[n], base, 1):
                    run = _run(boxes, n, 1, _beside(boxes[n], base))
                    n += self.attach(done, len(done), run, 1)
                    base = done[-1]
            if len(done) > 1 and _is_limit(done[-2], base, -1):
                run = _run(done, len(done) - 2, -1, _beside(done[-2], base))
                whole = [base]
                if count := self.attach(whole, 1, run, -1):
                    done[-count - 1 :] = whole
        return done

    def attach(self, done: list[Box], end: int, run: list[Box], step: int) -> int:
        """To the last box, or to the last few if they spell one name. How many boxes it took."""
        base = done[end - 1]
        for start in range(end - 1, max(end - 9, -1), -1):
            name = done[start:end]
            if name[1:] and not (
                {name[0].kind, base.kind} <= {Kind.WORD, Kind.LETTER}
                and is_level(name[0], base)
                and name[0].gap_to(name[1]) < 0.4
            ):
                break
            limit = _centred(run, middle(name), 0.16 * base.size)[::step]
            if limit and (
                base.is_math or is_link(base) or base.text in OPERATORS or _is_named(name, limit)
            ):
                script = f"{'^' if limit[0].y > base.y else '_'}{{{self.stack(limit)}}}"
                text = "".join(x.text for x in name)
                left, right = extent([*name, *limit])
                done[start:end] = [
                    replace(
                        base,
                        text=text,
                        left=left,
                        right=right,
                        scripts=base.scripts + script,
                        is_math=True,
                    )
                ]
                return len(limit)
        return 0

    def stack(self, boxes: list[Box]) -> str:
        rows = _rows(boxes)
        return (
            rf"\substack{{{' , '.join(map(self.formula, rows))}}}"
            if rows[1:]
            else self.formula(boxes)
        )

    def with_grids(self, boxes: list[Box]) -> list[Box]:
        """Rows after a delimiter that is centred on them: a matrix, or cases."""
        done: list[Box] = []
        n = 0
        while n < len(boxes):
            opener = boxes[n]
            n += 1
            cells, closer = (
                _cells(boxes, n, opener) if opener.text in (*OPENERS, *BARS) else ([], None)
            )
            if len(rows := _rows(cells)) < 2:
                done.append(opener)
                continue
            n += len(cells) + bool(closer)
            name = (
                _MATRICES.get(opener.text + closer.text)
                if closer
                else "cases" * (opener.text == r"\{")
            )
            table = [list(self.columns(row, QUAD if name == "cases" else 0.45)) for row in rows]
            body = r" \\ ".join(" & ".join(row) for row in table)
            is_even = name == "cases" or len(set(map(len, table))) == 1
            text = (
                rf"\begin{{{name}}} {body} \end{{{name}}}" if name and is_even else _unknown(cells)
            )
            done.append(built(text, [opener, *cells, closer or opener], opener.y, opener.size))
        return done

    def columns(self, row: list[Box], least: float) -> Iterator[str]:
        boxes, start = self.row(self.with_grids(row)), 0
        for n, (first, second) in enumerate(pairwise(boxes), 1):
            if first.gap_to(second) > least:
                yield latex(boxes[start:n])
                start = n
        yield latex(boxes[start:])

    def row(self, boxes: Sequence[Box]) -> list[Box]:
        """Those on the baseline, from left to right, each with its scripts."""
        base = baseline(boxes)
        level = sorted((x for x in boxes if x is base or is_level(x, base)), key=lambda x: x.left)
        if len(level) == len(boxes):
            return level
        lefts, standing = [x.left for x in level], set(level)
        scripts: dict[int, list[Box]] = {}
        for box in (x for x in boxes if x not in standing):
            scripts.setdefault(bisect_right(lefts, box.left - 0.01) - 1, []).append(box)
        row = [
            self.scripted(x, scripts[n], base) if n in scripts else x for n, x in enumerate(level)
        ]
        return (
            [built(_unknown(scripts[-1]), scripts[-1], base.y, base.size), *row]
            if -1 in scripts
            else row
        )

    def scripted(self, box: Box, boxes: list[Box], base: Box) -> Box:
        sides: dict[bool, list[Box]] = {}
        is_up, largest = False, max(x.size for x in boxes)
        for x in boxes:
            is_up = (
                x.y > base.y + 0.02 * base.size
                if x.size > SMALLER * largest or not sides
                else is_up
            )
            sides.setdefault(is_up, []).append(x)
        is_smaller = base.size < 0.62 * self.body or all(
            x.size < 0.95 * base.size or x.floats for x in boxes
        )
        reach = (5 if box.floats else 0.8) * base.size
        is_placed = all(
            box.middle - 0.1 < extent(own)[0] < box.right + 0.45 * base.size
            and abs(baseline(own).y - base.y) < reach
            for own in sides.values()
        )
        scripts = _unknown(boxes)
        if is_smaller and is_placed and box.text not in OPENERS:
            low, high = (self.stack(sides[x]) if x in sides else "" for x in (False, True))
            primes, high = re.fullmatch(r"([' ]*)(.*)", high).groups()  # type: ignore[union-attr]
            scripts = (
                primes.replace(" ", "") + f"_{{{low}}}" * bool(low) + f"^{{{high}}}" * bool(high)
            )
        return replace(box, scripts=box.scripts + scripts, right=max(box.right, extent(boxes)[1]))


def _unknown(boxes: Sequence[Box]) -> str:
    """A step that they may hold is still reported, as unread."""
    return f"{UNKNOWN} = {UNKNOWN}" if any(x.text in RELATIONS for x in boxes) else UNKNOWN


def _spans(boxes: Sequence[Box], rule: Box, slack: float) -> bool:
    left, right = extent(boxes)
    return rule.right - rule.left - (right - left) < slack


def _with_whole_braces(boxes: list[Box]) -> list[Box]:
    """TeX makes a brace of four tips and two rules. The first tip says which way it opens."""
    done: list[Box] = []
    for box in boxes:
        last = done[-1] if done else box
        is_piece = box.kind in (Kind.BRACE, Kind.RULE) and abs(box.y - last.y) < 0.3 * last.size
        if done and last.kind is Kind.BRACE and is_piece and last.left <= box.left < last.right + 1:
            last.right = max(last.right, box.right)
        elif box.kind is Kind.BRACE and box.text.startswith("bracehtip"):
            done.append(replace(box, text="⏟" if "up" in box.text else "⏞"))
        else:
            done.append(box)
    return done


def _is_limit(box: Box, base: Box, step: int) -> bool:
    """Whether a limit may start there or, going back, end there. A script stands to the side."""
    if not 0 < box.size < SMALLER * base.size:
        return False
    overlap = base.right - box.left if step > 0 else box.right - base.left
    return 0.42 < abs(box.y - base.y) / base.size < 2.2 and overlap > 0.12 * base.size


def _is_named(name: list[Box], limit: list[Box]) -> bool:
    """As in "minimize" over θ; unlike a word over a line of small print."""
    return name[-1].kind is Kind.WORD and limit[0].is_math and len(limit) < 12


def _beside(first: Box, base: Box) -> Callable[[Box], bool]:
    side = 1 if first.y > base.y else -1
    return lambda x: (
        0 < x.size < SMALLER * base.size and 0.2 < side * (x.y - base.y) / base.size < 3.6
    )


def _rows(boxes: Sequence[Box]) -> list[list[Box]]:
    """From the top down. A script goes with the box that was drawn before it."""
    if not boxes:
        return []
    size = max(box.size for box in boxes)
    rows: dict[float, list[Box]] = {}
    y = None
    for box in boxes:
        if y is None or box.size > SMALLER * size:
            y = next((own for own in rows if abs(own - box.y) < 0.6 * size), box.y)
        rows.setdefault(y, []).append(box)
    return [rows[y] for y in sorted(rows, reverse=True)]


def _cells(boxes: Sequence[Box], start: int, opener: Box) -> tuple[list[Box], Box | None]:
    """What follows a delimiter, if that starts above its baseline, and the delimiter's partner."""
    em = opener.size
    if (
        start == len(boxes)
        or boxes[start].size < SMALLER * em
        or boxes[start].y - opener.y < 0.3 * em
    ):
        return [], None
    reach = boxes[start].y - opener.y + 0.9 * em
    run = _run(boxes, start, 1, lambda x: x.left > opener.right - 1 and abs(x.y - opener.y) < reach)
    depth, right = 0, opener.right
    for n, box in enumerate(run):
        is_central = abs(box.y - opener.y) < 0.15 * em
        if (
            box.kind is Kind.FENCE
            and is_central
            and box.left > right - 1
            and box.text in (*CLOSERS, opener.text)
            and not depth
        ):
            if run[n - 1].y < opener.y - 0.25 * em:
                return run[:n], box
        if (
            is_central
            and n
            and run[n - 1].y < opener.y - 0.4 * em
            and box.left > right - 1
            and box.size > SMALLER * em
        ):
            return run[:n], None
        right = max(right, box.right)
    return run, None
