"""The verdict on one claim about all MDPs: the prover and the refuter take turns."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ..model.mdp import MDP
from . import lemmas
from .equalities import prove_equal
from .inequalities import Search
from .kernel.order import Fact
from .kernel.theorems import FAILURES, Proof, Theorem
from .kernel.theory import Rule, Theory
from .refuter.counterexamples import EDGES, FIRST_LOOK, PLAIN, VARIED, Counterexample, Trial
from .terms import OPTIMAL, POLICY, Claim, parts

PROVED, DEFINED, REFUTED = "proved", "defined", "refuted"
TESTED, ASSUMED, UNREAD = "tested", "assumed", "unread"
BELLMAN, ALGEBRA = "Bellman equation", "algebra"
TRIANGLE, JENSEN, MAXIMA = (
    "triangle inequality",
    "Jensen's inequality",
    "|max f - max g| ≤ max |f - g|",
)
BELOW_MAX, ONE_TERM, COMPARING = (
    "an average lies below its maximum",
    "a maximum bounds each term",
    "comparing maxima",
)
MONOTONE = "monotone sums"
QUICK_NODES, PATIENT_NODES = 60, 250
ENOUGH_CASES = 3


class Judgement(NamedTuple):
    verdict: str
    rules: tuple[str, ...] = ()
    message: str = ""
    theorem: Theorem | None = None
    counterexample: Counterexample | None = None


def judge(
    claim: Claim,
    theory: Theory,
    facts: Sequence[Fact] = (),
    forbidden: Collection[str] = (),
    model: MDP | None = None,
) -> Judgement:
    """`facts` are earlier results. With a `model`, counterexamples are sought in that one only."""
    if claim.sign == "=" and (theorem := _by_algebra(claim, theory, forbidden)):
        return proved(theorem)
    trial = Trial(claim, theory, model)
    if claim.sign == "≤" and (theorem := _by_algebra(claim, theory, forbidden)):
        return proved(theorem)
    for sizes, nodes in ((FIRST_LOOK, QUICK_NODES), (VARIED + PLAIN + EDGES * 3, PATIENT_NODES)):
        if found := trial.smallest(sizes):
            return Judgement(REFUTED, counterexample=found)
        if theorem := by_search(claim, theory, facts, forbidden, nodes):
            return proved(theorem)
    if found := trial.thorough():
        return Judgement(REFUTED, counterexample=found)
    if trial.passed >= (1 if model else ENOUGH_CASES):
        return Judgement(
            TESTED, message=f"no proof found; it holds exactly in all {trial.passed} cases tried"
        )
    return Judgement(
        UNREAD, message=f"no proof found, and it could not be tried on examples: {trial.obstacle}"
    )


def _by_algebra(claim: Claim, theory: Theory, forbidden: Collection[str]) -> Theorem | None:
    if BELLMAN not in forbidden:
        return prove_equal(claim, theory, forbidden)
    halves = (
        prove_equal(claim, theory, {*forbidden, half}) for half in (Rule.AVERAGE, Rule.LOOKAHEAD)
    )
    return next(filter(None, halves), None)


def by_search(
    claim: Claim, theory: Theory, facts: Sequence[Fact], forbidden: Collection[str], nodes: int
) -> Theorem | None:
    ordered = any(part.op in ("max", "abs", "iterate") for part in parts(claim.gap))
    if claim.sign == "=" and not (ordered or theory.hypotheses or theory.choices or facts):
        return None
    try:
        cited = lemmas.lemmas_for(claim, theory, forbidden)
    except FAILURES:
        cited = []
    coinduct = _name_of_unrolling(claim) not in forbidden
    operations = {part.op for part in parts(claim.gap)}
    # Operators are first left whole, as the lemmas speak of them; returns are last written out.
    views: list[tuple[Collection[str], bool]] = [({*forbidden, Rule.OPERATOR}, False)] * (
        "iterate" in operations
    )
    views += [
        (forbidden, False),
        *[(forbidden, True)] * bool(operations & {"series", "G", "inverse"}),
    ]
    for off, written_out in views:
        if theorem := Search(claim, theory, [*cited, *facts], off, written_out).run(
            nodes, coinduct
        ):
            return theorem
    return None


def proved(theorem: Theorem) -> Judgement:
    reasons = set(theorem.reasons)
    if {Rule.AVERAGE, Rule.LOOKAHEAD} <= reasons:
        implied = {
            Rule.AVERAGE,
            Rule.LOOKAHEAD,
            Rule.GEOMETRIC,
            Rule.SHIFT,
            Rule.DEFINITION_OF_V,
            Rule.DEFINITION_OF_Q,
        }
        reasons = reasons - implied | {BELLMAN}
    named = [
        *_names_of_moves(theorem),
        *(r for r in (BELLMAN, *Rule) if r in reasons),
        *sorted(reasons),
    ]
    return Judgement(PROVED, tuple(dict.fromkeys(map(str, named))) or (ALGEBRA,), theorem=theorem)


def _name_of_unrolling(claim: Claim) -> str:
    policies = {v for v in claim.free if v.sort == POLICY}
    if claim.sign == "=":
        return lemmas.UNIQUENESS
    if len(policies) == 2 and all(part.op not in ("apply", "abs") for part in parts(claim.gap)):
        return lemmas.BELOW_OPTIMAL if OPTIMAL in policies else lemmas.IMPROVEMENT
    return lemmas.UNROLLING


def _moves(proofs: Sequence[Proof]) -> Iterator[str]:
    for move, arguments, rest in proofs:
        own = move == "use" and not arguments[0].reasons
        yield ("choose" if arguments[0].general else "sign") if own else move
        yield from _moves(rest)


def _names_of_moves(theorem: Theorem) -> Iterator[str]:
    """A teacher's names for the ways in which the kernel's moves combine."""
    moves = set(_moves(theorem.proofs))
    averaged = bool(moves & {"average", "termwise"})
    if "discounted" in moves:
        yield _name_of_unrolling(theorem.claim)
        return
    if not theorem.reasons.isdisjoint(lemmas.LEMMAS):
        return
    if "unfold" in moves:
        yield BELLMAN
    states_only = all(
        v.sort != "action" for p in parts(theorem.claim.gap) if p.op == "max" for v in p.bound
    )
    if {"attain", "choose"} <= moves and not states_only:
        yield MAXIMA if "cases" in moves else JENSEN if averaged else COMPARING
    elif "choose" in moves and (averaged or "attain" not in moves):
        yield BELOW_MAX if averaged else ONE_TERM
    elif "cases" in moves and moves & {"sign", "choose"}:
        yield TRIANGLE
    elif averaged:
        yield MONOTONE
    elif "choose" in moves:
        yield COMPARING
