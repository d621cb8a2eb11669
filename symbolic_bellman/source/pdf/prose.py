"""Finds the formulas among the words of a paragraph."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .boxes import CLOSERS, OPENERS, UNKNOWN, Box, Kind, neighbours
from .lines import free_words, has_relation
from .spelling import OPERATORS, QUAD, Spelt, ends_operand, is_link, spelt, starts_operand

_CITATION = re.compile(r"\^\{\[[\d, ]+\]\}$")
_PUNCTUATION = frozenset('.,;:?!-–—“”‘’"•，。；：（）、') - {""}


def prose(boxes: Sequence[Box]) -> Iterator[Spelt]:
    last: Box | None = None
    for run, is_formula in _runs(boxes):
        for n, (text, box) in enumerate(spelt(run) if is_formula else ((x.text, x) for x in run)):
            if is_formula and n:
                yield text, box
                continue
            if last and (last.page, last.line) != (box.page, box.line):
                yield "\n", box
            elif last and last.gap_to(box) > 0.12:
                yield " ", box
            yield "$" * is_formula + text, box
            last = box
        yield "$" * is_formula, run[-1]
        last = run[-1]


def _runs(boxes: Sequence[Box]) -> Iterator[tuple[list[Box], bool]]:
    """Each with whether it is a formula."""
    words, run, depth = set(free_words(boxes)), list[Box](), 0
    for _, box, after in neighbours(boxes):
        is_operator = box.text in OPERATORS and not box.scripts and not box.is_math
        is_named = (
            is_operator
            and not (after and (box.gap_to(after) < 0.2 or is_link(after)))
            and not (run and is_link(run[-1]))
        )
        is_stop = box.text in _PUNCTUATION and not (
            depth > 0 or box.is_math or (after and is_link(after) and box.text == "!")
        )
        if box in words or is_named or is_stop:
            yield from _trimmed(run)
            yield [box], False
            run, depth = [], 0
            continue
        if run and not depth and _is_apart(run, box):
            yield from _trimmed(run)
            run = []
        run.append(box)
        depth = max(depth + (box.text in OPENERS) - (box.text in CLOSERS), 0)
    yield from _trimmed(run)


def _is_apart(run: list[Box], box: Box) -> bool:
    """A space between two operands ends a formula, if what follows or precedes is a mere label."""
    last = run[-1]
    if not (ends_operand(last) and starts_operand(box)):
        return False
    is_broken = (last.page, last.line) != (box.page, box.line)
    gap = last.gap_to(box) - 0.1 * (last.kind is Kind.LETTER and not last.scripts)
    is_label = not has_relation(run) and len(run) < 5 and not any(map(is_link, run))
    is_plain = not box.is_math and box.kind is not Kind.WORD and box.text != "|"
    return (
        is_broken
        or gap > QUAD
        or (gap > 0.22 and (is_label or is_plain) and last.text != "|" != box.text)
    )


def _trimmed(run: list[Box]) -> Iterator[tuple[list[Box], bool]]:
    """The brackets of the sentence, and its full stop, are no part of the formula."""
    start, end, opened = 0, len(run), []
    for n, box in enumerate(run):
        if box.text in OPENERS:
            opened.append(n)
        elif box.text in CLOSERS and opened:
            opened.pop()
        elif box.text in CLOSERS and not box.is_math and n in (0, len(run) - 1):
            start, end = (1, end) if n == 0 else (start, n)
    start = max(start, opened[:1] == [0] and not run[0].is_math)
    end = min(end, len(run) - (opened[-1:] == [len(run) - 1]))
    is_wrapped = (
        end - start > 2
        and run[start].text == "("
        and run[end - 1].text == ")"
        and not run[end - 1].scripts
    )
    if (
        is_wrapped
        and has_relation(run)
        and not any(x.text in "()" for x in _outside(run[start + 1 : end - 1]))
    ):
        start, end = start + 1, end - 1
    while end > start and (run[end - 1].text in _PUNCTUATION or _is_mark(run[start:end])):
        end -= 1
    if end > start and ((last := run[end - 1]).may_have_note or _CITATION.search(last.scripts)):
        run = [
            *run[: end - 1],
            replace(
                last, scripts=_CITATION.sub("", last.scripts) if not last.may_have_note else UNKNOWN
            ),
            *run[end:],
        ]
    parts = (
        (run[:start], False),
        (run[start:end], _is_formula(run[start:end])),
        (run[max(end, start) :], False),
    )
    return (part for part in parts if part[0])


def _is_mark(run: list[Box]) -> bool:
    """Whether it ends in a digit of the text's font, as the mark of a footnote may."""
    *_, last, mark = [run[0], *run]
    return mark.kind is last.kind is Kind.NUMBER and last.is_math and not mark.is_math


def _outside(boxes: list[Box]) -> Iterator[Box]:
    """The closing brackets that have no partner."""
    depth = 0
    for box in boxes:
        depth += (box.text == "(") - (box.text == ")")
        if depth < 0:
            yield box


def _is_formula(run: list[Box]) -> bool:
    """It has a letter of mathematics, or is arithmetic; unlike "step 1 = 2" and "stride = 4"."""
    if any(
        x.kind in (Kind.LETTER, Kind.OPERATOR, Kind.BUILT) or x.font
        for x in run
        if x.text != UNKNOWN
    ):
        return True
    is_worded = any(x.kind is Kind.WORD and not (x.is_math or x.text in OPERATORS) for x in run)
    is_worked = sum(is_link(x) or x.text in OPENERS for x in run) > 1 or any(
        x.is_math or x.scripts for x in run
    )
    return is_worked and (not is_worded or any(x.scripts and len(x.text) == 1 for x in run))
