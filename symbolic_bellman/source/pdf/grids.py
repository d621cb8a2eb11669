"""Rows after a delimiter that is centred on them: a matrix, or cases."""

from __future__ import annotations

from .boxes import BARS, CLOSERS, OPENERS, SMALLER, Box, Kind, built
from .runs import Folding, rows_of, run, unknown
from .spelling import QUAD, cut, latex

COLUMN_GAP = 0.45  # ems, at least
_NAMES = {"()": "pmatrix", "[]": "bmatrix", "||": "vmatrix", "‖‖": "Vmatrix", r"\{\}": "Bmatrix"}
_NAMES[r"\{"] = "cases"


def with_grids(folding: Folding, boxes: list[Box]) -> list[Box]:
    done: list[Box] = []
    n = 0
    while n < len(boxes):
        opener = boxes[n]
        n += 1
        cells, closer = _cells(boxes, n, opener) if opener.text in (*OPENERS, *BARS) else ([], [])
        if len(rows := rows_of(cells)) < 2:
            done.append(opener)
            continue
        n += len(cells) + len(closer)
        name = _NAMES.get("".join(x.text for x in (opener, *closer)))
        gap = QUAD if name == "cases" else COLUMN_GAP
        table = [list(map(latex, cut(folding.row(with_grids(folding, x)), gap))) for x in rows]
        body = r" \\ ".join(map(" & ".join, table))
        is_even = name == "cases" or len(set(map(len, table))) == 1
        text = rf"\begin{{{name}}} {body} \end{{{name}}}" if name and is_even else unknown(cells)
        done.append(built(text, [opener, *cells, *closer], opener.y, opener.size))
    return done


def _cells(boxes: list[Box], start: int, opener: Box) -> tuple[list[Box], list[Box]]:
    """What follows a delimiter, if that starts above its baseline; and its partner, if any."""
    em = opener.size
    if start == len(boxes) or boxes[start].size < SMALLER * em:
        return [], []
    if (rise := boxes[start].y - opener.y) < 0.3 * em:
        return [], []

    def is_within(box: Box) -> bool:
        return box.left > opener.right - 1 and abs(box.y - opener.y) < rise + 0.9 * em

    cells, right = run(boxes, start, 1, is_within), opener.right
    for n, box in enumerate(cells):
        is_beyond = box.left > right - 1 and abs(box.y - opener.y) < 0.15 * em
        if is_beyond and box.size > SMALLER * em and cells[n - 1].y < opener.y - 0.25 * em:
            is_closer = box.kind is Kind.FENCE and box.text in (*CLOSERS, opener.text)
            return cells[:n], [box] * is_closer
        right = max(right, box.right)
    return cells, []
