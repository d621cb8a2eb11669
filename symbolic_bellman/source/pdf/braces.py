"""Braces over and under a part of a formula. Their labels are remarks, and go."""

from __future__ import annotations

from dataclasses import replace

from .boxes import SMALLER, UNKNOWN, Box, Kind, baseline, built
from .runs import Folding, centred, run


def with_whole_braces(boxes: list[Box]) -> list[Box]:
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


def with_braces_folded(folding: Folding, boxes: list[Box]) -> list[Box]:
    for brace in sorted((x for x in boxes if x.kind is Kind.BRACE), key=lambda x: x.right - x.left):
        if brace in boxes:
            boxes = _folded(folding, boxes, brace)
    return boxes


def _folded(folding: Folding, boxes: list[Box], brace: Box) -> list[Box]:
    """What it spans takes up its label's width too."""
    em, side = folding.body, -1 if brace.text in "⏟⎵" else 1

    def is_label(box: Box) -> bool:
        largest = 1.1 if box.floats or box.kind is Kind.WORD else SMALLER
        return 0 < side * (box.y - brace.y) < 3.5 * em and box.size < largest * em

    def is_spanned(box: Box) -> bool:
        is_beside = -0.8 * em < side * (brace.y - box.y) < 3 * em
        return is_beside and brace.left - 2 < box.left and box.right < brace.right + 2

    n = boxes.index(brace)
    beside = (run(boxes, n + step, step, is_label) for step in (-side, 1))
    label = next(filter(None, (centred(own, brace.middle, 0.25 * em) for own in beside)), [])
    boxes = [x for x in boxes if x not in label]
    n = boxes.index(brace)
    spanned = run(boxes, n - 1, -1, is_spanned)[::-1] or run(boxes, n + 1, 1, is_spanned)
    base = baseline(spanned or [brace])
    text = rf"\underbrace{{{folding.formula(spanned)}}}" if spanned else UNKNOWN
    boxes[n] = built(text, [brace, *label], base.y, base.size)
    return [x for x in boxes if x not in spanned]
