"""Looks for one small edit after which a refuted step is proved."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import islice

from ..errors import UnreadableError
from ..logic.kernel.theory import Theory
from ..logic.terms import Claim, Term, constants_in
from ..notation.syntax import Node, Relation
from ..read.context import Context
from ..refute.counterexamples import FIRST_LOOK, TROUBLE, Trial
from ..search.equalities import prove_equal
from . import examples, repairs
from .examples import is_arithmetic, on_model
from .judging import (
    QUICK_NODES,
    by_search,
)
from .report import Step
from .setting import Setting
from .sides import Side, claim_of, read_side

MOST_EDITS = 60


class Suggester:
    """Keeps the setting as it stood at the step, for use once a reading has been chosen."""

    def __init__(self, cx: Context, setting: Setting, chain: list[Term], step: Step) -> None:
        self.cx, self.chain, self.step = replace(cx, definitions=dict(cx.definitions)), chain, step
        self.setting = replace(
            setting, least=dict(setting.least), deterministic=set(setting.deterministic)
        )

    def __call__(self) -> None:
        step = self.step
        only_numbers = all(is_arithmetic(term) and not constants_in(term) for term in step.terms)
        if not (step.left and step.right) or step.sign == "≈" or (step.terms and only_numbers):
            return
        read = cache(partial(read_side, self.cx))
        variants = _variants(step.left, step.sign, step.right, step.first)
        for what, left, sign, right in islice(variants, MOST_EDITS):
            with suppress(UnreadableError, *TROUBLE):
                if self.is_true(read(left), sign, read(right)):
                    step.suggestion = Relation((sign,), (left, right))
                    step.message = f"{what}; {step.message}"
                    return

    def is_true(self, left: Side, sign: str, right: Side) -> bool:
        if not (isinstance(left, Term) and isinstance(right, Term)):
            return False
        claim = claim_of(self.cx, left, sign, right)
        if self.cx.model and examples.is_closed(claim):
            rows = on_model(claim, self.cx.model, {})
            return claim.sign == "=" and all(row.left == row.right for row in rows)
        theory = self.setting.theory_for([claim.left, claim.right], self.chain)
        return _is_quickly_proved(claim, theory)


@lru_cache(maxsize=1024)
def _is_quickly_proved(claim: Claim, theory: Theory) -> bool:
    trial = Trial(claim, theory)
    if trial.on(FIRST_LOOK[:1]):
        return False
    if claim.sign != "<" and prove_equal(claim, theory, minimal=False):
        return True
    if trial.on(FIRST_LOOK * 4):
        return False
    return by_search(claim, theory, (), (), QUICK_NODES // 2) is not None


def _variants(
    left: Node, sign: str, right: Node, first: bool
) -> Iterator[tuple[str, Node, str, Node]]:
    weaker = {"<": "≤", ">": "≥", "≤": "≥", "≥": "≤"}
    if sign in weaker:
        yield (
            "the two sides can be equal"
            if sign in "<>"
            else "the inequality is the wrong way round",
            left,
            weaker[sign],
            right,
        )
    yield from ((what, left, sign, node) for what, node in repairs.edits(right))
    yield from ((what, node, sign, right) for what, node in (repairs.edits(left) if first else ()))
    if sign == "=":
        yield from (("this is a bound, not an equality", left, bound, right) for bound in "≤≥")
