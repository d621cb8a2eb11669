"""Steps between lists or matrices that are written out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..errors import UnreadableError
from ..notation.syntax import Node, place
from ..read import grids
from ..read.context import Context
from ..read.symbols import symbol_of
from .deciding import Decider
from .judging import ASSUMED, DEFINED, PROVED, REFUTED, TESTED, UNREAD
from .report import Step
from .sides import claim_of

SEVERITY = (PROVED, DEFINED, TESTED, ASSUMED, UNREAD, REFUTED)


def decide_entries(
    cx: Context, decider: Decider, step: Step, sides: Sequence[Node | UnreadableError], size: int
) -> None:
    """The step has the worst verdict of its entries."""
    left, right = map(_parsed, sides)
    own = symbol_of(left)
    if step.first and own and (not cx.model or own.letter not in "VvrRP"):
        step.verdict = ASSUMED if own.letter in "VvQqrRP" else DEFINED
        step.message = "gives the entries of one particular model"
        return
    (lefts, _), (rights, cells) = (grids.flat(cx, node, size) for node in (left, right))
    if len(lefts) != len(rights):
        raise UnreadableError("the two sides differ in size", place(right))
    results = [replace(step) for _ in lefts]
    for result, a, b, cell in zip(results, lefts, rights, cells, strict=True):
        claim = claim_of(cx, a, step.sign, b)
        decider.decide(cx, result, claim, (left, cell or right), None, False)
    worst = max(results, key=lambda result: SEVERITY.index(result.verdict))
    vars(step).update(vars(worst))
    if worst.verdict != PROVED:
        step.message = f"entry {results.index(worst) + 1}: {worst.message}"


def _parsed(side: Node | UnreadableError) -> Node:
    if isinstance(side, UnreadableError):
        raise side
    return side
