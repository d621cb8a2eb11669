"""Looks for one small edit after which a false step is proved."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from ..errors import UnreadableError
from ..logic.kernel.rewriting import Rewriter
from ..logic.kernel.theorems import FAILURES
from ..logic.terms import Term, add, mentions, opaque_in
from ..notation.syntax import Node, Relation, walk
from ..read.context import Context, Notes
from ..read.sides import Side, read_side
from ..refute.counterexamples import TROUBLE
from ..search.equalities import LEAPS
from . import given, repairs
from .judging import is_plausible, quickly_proved
from .obligations import Obligation

MOST_EDITS, MOST_PROOFS = 90, 4
MOST_READING = 8000  # nodes, over all the edits of one step
_WEAKER = {"<": "≤", ">": "≥", "≤": "≥", "≥": "≤"}


class Repair(NamedTuple):
    what: str
    step: Relation
    is_read: bool = True  # whether nothing in the step is then opaque

    def is_of_sign(self, obligation: Obligation) -> bool:
        return self.step.signs != (obligation.sign,)


def repair_for(obligation: Obligation) -> Repair | None:
    for what, own in islice(_plausible(obligation), MOST_PROOFS):
        with suppress(*TROUBLE):
            if _is_of_model(own) or quickly_proved(own.claim, own.theory, minimal=False):
                return Repair(
                    what, Relation((own.sign,), own.nodes), not opaque_in(add(*own.terms))
                )
    return None


def _plausible(obligation: Obligation) -> Iterator[tuple[str, Obligation]]:
    """An edit that only makes the two sides the same is one too, unless they are single names."""

    @cache
    def read(node: Node) -> Side:
        cx: Context = replace(obligation.cx, notes=Notes())
        return read_side(cx, node, as_action=obligation.terms[0].sort == "action")

    seen = {(obligation.sign, obligation.terms)}
    for what, left, sign, right in _variants(obligation):
        with suppress(UnreadableError, *TROUBLE, *FAILURES):
            a, b = read(left), read(right)
            if not (isinstance(a, Term) and isinstance(b, Term)) or (sign, (a, b)) in seen:
                continue
            seen.add((sign, (a, b)))
            own = replace(obligation, nodes=(left, right), sign=sign, terms=(a, b))
            if (a == b and repairs.is_name(left)) or not _holds_on_examples(own):
                continue
            if not (sign != "=" and "wrong policy" in what and _is_vacuous(own)):
                yield what, own


def _is_vacuous(obligation: Obligation) -> bool:
    """Any bound on the gap between two policies' values holds if they are made one."""
    gap = Rewriter(obligation.theory, LEAPS)(obligation.claim.gap)
    return not any(mentions(product, "EV", "V", "Q") for product in gap)


def _is_of_model(obligation: Obligation) -> bool:
    return bool(obligation.cx.model) and given.is_closed(obligation.claim)


def _holds_on_examples(obligation: Obligation) -> bool:
    claim, model = obligation.claim, obligation.cx.model
    if model and _is_of_model(obligation):
        rows = given.on_model(claim, model, {})
        return claim.sign == "=" and all(row.left == row.right for row in rows)
    return is_plausible(claim, obligation.theory)


def _variants(obligation: Obligation) -> Iterator[tuple[str, Node, str, Node]]:
    (left, right), sign = obligation.nodes, obligation.sign
    if sign in _WEAKER:
        what = (
            "the two sides can be equal"
            if sign in "<>"
            else "the inequality is the wrong way round"
        )
        yield what, left, _WEAKER[sign], right
    most = min(MOST_EDITS, MOST_READING // sum(1 for side in (left, right) for _ in walk(side)))
    for what, node in islice(repairs.edits(right, left), most):
        yield what, left, sign, node
    for what, node in islice(repairs.edits(left, right), most // 2):
        yield what, node, sign, right
    if sign == "=":
        yield from (("this is a bound, not an equality", left, bound, right) for bound in "≤≥")
