"""Whether a step is the claim itself in another guise."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, permutations

from ...check.steps import Step
from ...logic.kernel.normal import Poly
from ...logic.kernel.theory import Rule, Theory
from ...logic.terms import ACTION, FUNCTION, STATE, TABLE, WHOLE, Claim, Term, substitute
from ...notation.syntax import Product, walk
from ...read.symbols import symbol_of
from .inference import gap_of, normal

MOST_RENAMINGS = 24
GUISES = frozenset({Rule.TOTAL, Rule.MEAN_REWARD})


def _form(side: Term, theory: Theory) -> Poly:
    return normal(side, theory, GUISES)


def is_restated(step: Step, goal: Step, theory: Theory) -> bool:
    """In other letters, times a factor, or with everything on one side."""
    return any(
        any(
            not _form(side, theory) or _form(side, theory).keys() == _form(end, theory).keys()
            for side in own[::2]
            for end in claim[::2]
        )
        and _term_count(own, theory) == _term_count(claim, theory)
        for own, claim in _equivalents(step, goal, theory)
    )


def is_rearranged(step: Step, goal: Step, theory: Theory) -> bool:
    return any(_equivalents(step, goal, theory))


def _term_count(claim: Claim, theory: Theory) -> int:
    return len(_form(claim.left, theory)) + len(_form(claim.right, theory))


def _equivalents(step: Step, goal: Step, theory: Theory) -> Iterator[tuple[Claim, Claim]]:
    own, claim = step.claim, goal.claim
    if not own or not claim or _has_advantage(goal) > _has_advantage(step):
        return
    wanted = gap_of(claim, theory, GUISES)
    for renamed in (
        _renamings(own, claim) if len(gap_of(own, theory, GUISES)) == len(wanted) else ()
    ):
        if _is_multiple(gap_of(renamed, theory, GUISES), wanted) and (
            own.sign == "=" or claim.sign != "="
        ):
            yield renamed, claim


def _has_advantage(step: Step) -> bool:
    """The reader puts in Q − V for A at once, but for a student that is a step."""
    sides = (x for side in (step.left, step.right) if side for x in walk(side))
    heads = (symbol_of(factor) for x in sides if isinstance(x, Product) for factor in x.factors)
    return any(x and x.letter == "A" and "pi" in x.key for x in heads)


def _renamings(own: Claim, claim: Claim) -> Iterator[Claim]:
    mine, theirs = (
        sorted((v for v in x.free if v.sort in (STATE, ACTION, WHOLE, FUNCTION, TABLE)), key=repr)
        for x in (own, claim)
    )
    yield own
    for order in islice(permutations(theirs), MOST_RENAMINGS) if len(mine) == len(theirs) else ():
        if [v.sort for v in order] == [v.sort for v in mine] and list(order) != mine:
            at = dict(zip(mine, order, strict=True))
            yield Claim(substitute(own.left, at), own.sign, substitute(own.right, at))


def _is_multiple(poly: Poly, other: Poly) -> bool:
    return poly.keys() == other.keys() and len({c / other[x] for x, c in poly.items()}) <= 1
