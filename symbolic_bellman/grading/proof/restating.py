"""Whether a step is the claim itself in another guise."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, pairwise, permutations, product

from ...check.checking import check_derivation
from ...check.steps import Step
from ...logic.kernel.normal import Poly
from ...logic.kernel.theory import Rule, Theory
from ...logic.terms import (
    ACTION,
    FUNCTION,
    STATE,
    TABLE,
    WHOLE,
    Claim,
    Term,
    constants_in,
    index,
    mentions,
    parts,
    substitute,
)
from ...notation.syntax import Group, Product, Sum, walk
from ...read.symbols import letter_of
from .inference import PLAIN, gap_of, normal

MOST_RENAMINGS = 24
GUISES = frozenset({Rule.TOTAL, Rule.MEAN_REWARD})
# These add nothing to the size of a leap, and may always be used.
ROUTINE = ("algebra", "arithmetic", Rule.TOTAL, Rule.MEAN_REWARD, Rule.SHIFT)
ELEMENTARY = {Rule.GEOMETRIC, Rule.LINEARITY}
# The rules that are themselves set as exercises.
STATEMENTS = {
    Rule.RECURSION: r"G_t = R_{t+1} + \gamma G_{t+1}",
    Rule.LOOKAHEAD: r"Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^\pi(s')",
}


def is_routine(rule: str) -> bool:
    return rule in ROUTINE or rule.startswith("definition of")


def weighty(step: Step) -> list[str]:
    own = (x for x in step.rules if x not in step.hypotheses and not x.startswith("line "))
    return [x for x in own if not is_routine(x)]


def rules_stated(goal: Step) -> set[str]:
    """The rule of which the claim is the statement, if there is one."""
    found: set[str] = set()
    for rule in STATEMENTS.keys() & {*goal.rules}:
        (own,) = check_derivation(f"$${STATEMENTS[rule]}$$").steps
        assert own.claim and own.theory and goal.claim
        wanted = gap_of(own.claim, own.theory, PLAIN | {Rule.EXPANSION})
        gaps = (
            gap_of(x, own.theory, PLAIN | {Rule.EXPANSION})
            for x in _renamings(goal.claim, own.claim)
        )
        if not has_advantage(goal) and any(_is_multiple(gap, wanted) for gap in gaps):
            found.add(rule)
    return found


def rules_used(step: Step) -> list[str]:
    """With the first terms of a return written out, its recursion is only its definition."""
    sides = zip((step.left, step.right), step.terms, strict=False)
    is_written_out = any(isinstance(node, Sum) and mentions(x, "series") for node, x in sides)
    return [x for x in step.rules if not (is_written_out and x == Rule.RECURSION)]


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
    if not own or not claim:
        return
    is_in_part = _form(own.left, theory).keys() & _form(own.right, theory).keys()
    if has_advantage(goal) > has_advantage(step) and (own != claim or is_in_part):
        return
    if {*weighty(goal)} <= ELEMENTARY and _sums(own) != _sums(claim):
        return  # in so plain a claim, splitting or factoring a sum is the work
    wanted = gap_of(claim, theory, GUISES)
    for renamed in (
        _renamings(own, claim) if len(gap_of(own, theory, GUISES)) == len(wanted) else ()
    ):
        if _is_multiple(gap_of(renamed, theory, GUISES), wanted) and (
            own.sign == "=" or claim.sign != "="
        ):
            yield renamed, claim


def _sums(claim: Claim) -> list[tuple[str, tuple[str, ...]]]:
    """Each sum as it is written, by the constants that stand in it."""
    return sorted((x.op, constants_in(x)) for x in parts(claim.gap) if x.op == "series")


def has_advantage(step: Step) -> bool:
    """The reader puts in Q − V for A at once, but for a student that is a step."""
    sides = (x for side in (step.left, step.right) if side for x in walk(side))
    pairs = (pair for x in sides if isinstance(x, Product) for pair in pairwise(x.factors))
    return any(letter_of(a) == "A" and isinstance(b, Group) and b.items[1:] for a, b in pairs)


def _renamings(own: Claim, claim: Claim) -> Iterator[Claim]:
    mine, theirs = (
        sorted((v for v in x.free if v.sort in (STATE, ACTION, WHOLE, FUNCTION, TABLE)), key=repr)
        for x in (own, claim)
    )
    yield own
    for t, shift in product((v for v in mine if v.sort == WHOLE and v in theirs), (-1, 1, -2)):
        left, right = (substitute(x, {t: index(t, shift)}) for x in own[::2])
        yield Claim(left, own.sign, right)
    for order in islice(permutations(theirs), MOST_RENAMINGS) if len(mine) == len(theirs) else ():
        if [v.sort for v in order] == [v.sort for v in mine] and list(order) != mine:
            at = dict(zip(mine, order, strict=True))
            yield Claim(substitute(own.left, at), own.sign, substitute(own.right, at))


def _is_multiple(poly: Poly, other: Poly) -> bool:
    return poly.keys() == other.keys() and len({c / other[x] for x, c in poly.items()}) <= 1
