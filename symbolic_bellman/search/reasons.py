"""A teacher's names for what a proof did."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..logic.kernel.theorems import Proof, Theorem
from ..logic.kernel.theory import Rule
from ..logic.terms import ACTION, OPTIMAL, POLICY, Claim, Term, constants_in, mentions, parts
from . import lemmas
from .equalities import BELLMAN
from .norms import TRIANGLE

JENSEN, MAXIMA = "Jensen's inequality", "|max f - max g| ≤ max |f - g|"
BELOW_MAX, ONE_TERM = "an average lies below its maximum", "a maximum bounds each term"
COMPARING, MONOTONE, INDUCTION = "comparing maxima", "monotone sums", "induction"
OF_MINIMA = {
    BELOW_MAX: "an average lies above its minimum",
    ONE_TERM: "a minimum lies below each term",
    COMPARING: "comparing minima",
}
PARTS_OF_BELLMAN = {
    Rule.AVERAGE,
    Rule.LOOKAHEAD,
    Rule.GEOMETRIC,
    Rule.SHIFT,
    Rule.DEFINITION_OF_V,
    Rule.DEFINITION_OF_Q,
}


def reasons_for(theorem: Theorem) -> tuple[str, ...]:
    """The largest leaps first, and then the hypotheses and earlier results."""
    reasons = set(theorem.reasons)
    if {Rule.AVERAGE, Rule.LOOKAHEAD} <= reasons:
        reasons = reasons - PARTS_OF_BELLMAN | {BELLMAN}
    rules = (rule for rule in (BELLMAN, *Rule) if rule in reasons)
    return tuple(dict.fromkeys(map(str, [*_names_of_moves(theorem), *rules, *sorted(reasons)])))


def name_of_unrolling(claim: Claim) -> str:
    policies = {v for v in claim.free if v.sort == POLICY}
    if claim.sign == "=":
        return lemmas.UNIQUENESS
    if "num" in (claim.left.op, claim.right.op) and len(policies) == 1 == len(_values(claim)):
        return lemmas.BOUNDED
    if len(policies) == 2 and not mentions(claim.gap, "apply", "abs"):
        return lemmas.BELOW_OPTIMAL if OPTIMAL in policies else lemmas.IMPROVEMENT
    return lemmas.UNROLLING


def _values(claim: Claim) -> set[Term]:
    return {part for part in parts(claim.gap) if part.op in ("V", "Q", "apply")}


def _names_of_moves(theorem: Theorem) -> Iterator[str]:
    claim, moves = theorem.claim, set(_moves(theorem.proofs))
    if not moves:
        return
    if whole := _whole_lemma(theorem):
        yield whole
    elif "discounted" in moves:
        yield name_of_unrolling(claim)
    elif theorem.reasons.isdisjoint((*lemmas.LEMMAS, TRIANGLE)):
        if "unfold" in moves:
            yield _name_of_unfolding(theorem)
        if name := _name_of_comparison(theorem, moves):
            yield name


def _moves(proofs: Sequence[Proof]) -> Iterator[str]:
    """With `choose` for a maximum's own lower bound, and `sign` for an absolute value's."""
    for move, arguments, rest in proofs:
        if move == "use" and not arguments[0].reasons:
            yield "choose" if arguments[0].general else "sign"
        elif move:
            yield move
        yield from _moves(rest)


def _whole_lemma(theorem: Theorem) -> str | None:
    """The lemma that the claim states in one leap, however it was proved."""
    left, sign, right = theorem.claim
    assumed = theorem.reasons - {*lemmas.LEMMAS, TRIANGLE}
    if sign == "=":
        is_of_values = not mentions(theorem.claim.gap, "iterate", "max")
        return lemmas.UNIQUENESS if is_of_values and lemmas.CONTRACTION in theorem.reasons else None
    if left.op == right.op == "iterate" and left.args[1:] == right.args[1:]:
        return lemmas.MONOTONICITY
    is_discounted_norm = constants_in(right) == ("gamma",) and mentions(right, "max")
    if assumed or not is_discounted_norm or mentions(right, "iterate", "P", "inv"):
        return None
    return lemmas.CONTRACTION if mentions(left, "iterate", "reward") else None


def _name_of_unfolding(theorem: Theorem) -> str:
    gap = theorem.claim.gap
    if mentions(gap, "P", "E", "iterate") and Rule.LOOKAHEAD not in theorem.off:
        return BELLMAN
    return Rule.OPTIMALITY if OPTIMAL in gap.free else Rule.AVERAGE


def _name_of_comparison(theorem: Theorem, moves: set[str]) -> str | None:
    left, _, right = theorem.claim
    averaged = bool(moves & {"average", "termwise"})
    if {"cases", "choose"} <= moves and any(map(_has_choice, _inside(left, "abs"))):
        return MAXIMA
    if "cases" in moves and _sums_sizes(right) and not _sums_sizes(left):
        return TRIANGLE
    if "choose" in moves and averaged:
        if theorem.reasons and _has_choice(left) and _has_choice(right):
            return MONOTONE
        is_inside = any(_has_choice(p) for p in parts(right) if p.op in ("sum", "E") and p.bound)
        return JENSEN if is_inside and _has_choice(left) else BELOW_MAX
    if "cases" in moves and moves & {"sign", "choose"}:
        return TRIANGLE
    if "choose" in moves:
        return COMPARING if "attain" in moves else ONE_TERM
    if averaged or ("induct" in moves and mentions(left, "series")):
        return MONOTONE
    return INDUCTION if "induct" in moves else None


def _inside(term: Term, op: str) -> Iterator[Term]:
    return (part.args[0] for part in parts(term) if part.op == op)


def _sums_sizes(term: Term) -> bool:
    """Whether it has a sum over x of |f(x)|."""
    sums = (part for part in parts(term) if part.op == "sum" and part.bound)
    return any(not f.free.isdisjoint(whole.bound) for whole in sums for f in _inside(whole, "abs"))


def _has_choice(term: Term) -> bool:
    """Whether it takes a maximum over actions."""
    return any(v.sort == ACTION for part in parts(term) if part.op == "max" for v in part.bound)
