"""The verdict on one claim about all MDPs: the prover and the refuter take turns."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from ..algebra.exact import Exact
from ..errors import UnreadableError
from ..logic.kernel.facts import Fact
from ..logic.kernel.theorems import FAILURES, Theorem
from ..logic.kernel.theory import Rule, Theory
from ..logic.terms import Claim, Term, mentions
from ..model.mdp import MDP
from ..notation.syntax import Node, Relation
from ..refute.counterexamples import (
    EDGES,
    FIRST_LOOK,
    PLAIN,
    VARIED,
    Counterexample,
    Trial,
    relevant,
    symbols_in,
)
from ..refute.evaluator import BRIEF_WORK, WORK
from ..search.equalities import prove_equal, ways_round
from ..search.inequalities import Search
from ..search.lemmas import lemmas_for
from ..search.norms import by_norms
from ..search.reasons import name_of_unrolling, reasons_for

PROVED, DEFINED, REFUTED = "proved", "defined", "refuted"
QUESTIONED, TESTED, ASSUMED, UNREAD = "questioned", "tested", "assumed", "unread"
ALGEBRA = "algebra"
QUICK_NODES, PATIENT_NODES = 40, 200
ENOUGH_CASES = 3


class Effort(Enum):
    BRIEF = "a few small cases and a short search"
    MODEST = "many cases and a short search"
    FULL = "all cases and a long search"


class Judgement(NamedTuple):
    verdict: str
    rules: tuple[str, ...] = ()
    message: str = ""
    theorem: Theorem | None = None
    counterexample: Counterexample | None = None
    hypotheses: tuple[str, ...] = ()  # the labels of what it rests on
    obstacle: UnreadableError | None = None  # why it is unread
    suggestion: Relation | None = None  # the step as it would be true
    marked: Node | None = None  # the part of it that is in question
    data: tuple[tuple[Term, Exact], ...] = ()  # the values that it gives an example's quantities
    is_open: bool = False  # whether later lines may take it as a hypothesis


def proved(theorem: Theorem) -> Judgement:
    greedy = (x.label for x in theorem.theory.choices if x.action.op == "act")
    labels = tuple(dict.fromkeys([*(x.label for x in theorem.theory.hypotheses), *greedy]))
    return Judgement(PROVED, reasons_for(theorem) or (ALGEBRA,), theorem=theorem, hypotheses=labels)


def quickly_proved(
    claim: Claim,
    theory: Theory,
    facts: Sequence[Fact] = (),
    forbidden: Collection[str] = (),
    minimal: bool = True,
) -> Theorem | None:
    """For the many claims that are only tried out. Most are false on the first model."""
    if facts:
        return _quickly_proved(claim, theory, facts, frozenset(forbidden), minimal)
    return _quickly_proved_alone(claim, theory, (), frozenset(forbidden), minimal)


def _quickly_proved(
    claim: Claim, theory: Theory, facts: Sequence[Fact], forbidden: frozenset[str], minimal: bool
) -> Theorem | None:
    trial = Trial(claim, theory, work=BRIEF_WORK)
    if claim.sign == "≈" or trial.on(FIRST_LOOK[:3]):
        return None
    if claim.sign != "<" and (theorem := prove_equal(claim, theory, forbidden, minimal)):
        return theorem
    if trial.on(FIRST_LOOK * 2) or not trial.passed:
        return None
    return by_search(claim, theory, facts, forbidden, QUICK_NODES if minimal else QUICK_NODES // 2)


@lru_cache(maxsize=4096)
def is_plausible(claim: Claim, theory: Theory) -> bool:
    """A proof is cheaper than the later examples."""
    trial, sizes = Trial(claim, theory, work=BRIEF_WORK), FIRST_LOOK * 2
    if trial.on(sizes[:2]):
        return False
    is_proved = claim.sign == "=" and prove_equal(claim, theory, minimal=False)
    return bool(is_proved) or not trial.on(sizes[2:])


_quickly_proved_alone = lru_cache(maxsize=1024)(_quickly_proved)


def judge(
    claim: Claim,
    theory: Theory,
    facts: Sequence[Fact] = (),
    forbidden: Collection[str] = (),
    model: MDP | None = None,
    effort: Effort = Effort.FULL,
) -> Judgement:
    """`facts` are earlier results. With a `model`, counterexamples are sought in that one only."""
    if facts or model:
        return _judged(claim, theory, facts, forbidden, model, effort)
    return _judged_alone(claim, theory, (), frozenset(forbidden), None, effort)


def _judged(
    claim: Claim,
    theory: Theory,
    facts: Sequence[Fact],
    forbidden: Collection[str],
    model: MDP | None,
    effort: Effort,
) -> Judgement:
    if claim.sign != "<" and (theorem := prove_equal(claim, theory, forbidden)):
        return proved(theorem)
    trial = Trial(claim, theory, model, WORK if effort is Effort.FULL else BRIEF_WORK)
    for sizes, nodes in ((FIRST_LOOK, QUICK_NODES), (VARIED + PLAIN + EDGES * 8, PATIENT_NODES)):
        if found := trial.smallest(sizes):
            return Judgement(REFUTED, counterexample=found)
        is_wanted = effort is Effort.FULL or nodes == QUICK_NODES
        if is_wanted and (theorem := by_search(claim, theory, facts, forbidden, nodes)):
            return proved(theorem)
        if effort is Effort.BRIEF:
            return Judgement(UNREAD, message="no proof found")
    if effort is Effort.FULL and (found := trial.thorough()):
        return Judgement(REFUTED, counterexample=found)
    failure = _why_unproved(claim, theory, facts, forbidden)
    if trial.passed >= (1 if model else ENOUGH_CASES):
        return Judgement(
            TESTED, (), f"{failure}; it holds exactly in all {trial.passed} cases tried"
        )
    return Judgement(
        UNREAD, (), f"{failure}, and it could not be tried on examples: {trial.obstacle}"
    )


_judged_alone = lru_cache(maxsize=1024)(_judged)  # the proofs of a class share most of their steps


def _why_unproved(
    claim: Claim, theory: Theory, facts: Sequence[Fact], forbidden: Collection[str]
) -> str:
    if forbidden:
        theorem = prove_equal(claim, theory) or by_search(claim, theory, facts, (), QUICK_NODES)
        if theorem:
            needed = [name for name in reasons_for(theorem) if name in forbidden]
            return f"no proof found without {', '.join(needed or sorted(forbidden))}"
    return "no proof found"


def by_search(
    claim: Claim, theory: Theory, facts: Sequence[Fact], forbidden: Collection[str], nodes: int
) -> Theorem | None:
    """By the kernel's moves. A proof that would go by a forbidden name does not count."""
    theory = relevant(theory, claim)
    facts = [fact for fact in facts if _bears_on(fact, claim, theory)]
    is_ordered = claim.sign != "=" or mentions(claim.gap, "max", "abs", "iterate")
    if not (is_ordered or theory.hypotheses or theory.choices or facts):
        return None
    for off in ways_round(forbidden):
        for theorem in _attempts(claim, theory, facts, off, nodes):
            if theorem and off.isdisjoint(reasons_for(theorem)):
                return theorem
    return None


def _bears_on(fact: Fact, claim: Claim, theory: Theory) -> bool:
    """Whether it is about the claim's symbols, or those that the hypotheses tie to them."""
    said = (
        claim.gap,
        *(h.claim.gap for h in theory.hypotheses),
        *(c.value for c in theory.choices),
    )
    own = symbols_in(fact.term)
    is_related = not own or any(own & symbols_in(term) for term in said)
    return (
        is_related
        and isinstance(fact.origin, Theory)
        and theory.entails(fact.origin, fact.term.free)
    )


def _attempts(
    claim: Claim, theory: Theory, facts: Sequence[Fact], off: set[str], nodes: int
) -> Iterator[Theorem | None]:
    """Operators are first left whole, as the lemmas speak of them; returns are last written out."""
    if nodes <= QUICK_NODES:
        yield by_norms(claim, theory, facts, off)
    try:
        known = [*lemmas_for(claim, theory, off), *facts]
    except FAILURES:
        known = list(facts)
    coinduct = name_of_unrolling(claim) not in off
    if mentions(claim.gap, "iterate"):
        yield Search(claim, theory, known, {*off, Rule.OPERATOR}).run(nodes, coinduct)
    yield Search(claim, theory, known, off).run(nodes, coinduct)
    if mentions(claim.gap, "series", "G", "inverse"):
        yield Search(claim, theory, known, off, written_out=True).run(nodes, coinduct)
