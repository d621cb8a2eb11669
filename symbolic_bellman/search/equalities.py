"""Finds the fewest rules under which the kernel proves an equation. They are the step's reason."""

from __future__ import annotations

from collections.abc import Collection

from ..logic.kernel.rewriting import Rewriter
from ..logic.kernel.theorems import Theorem, by_normal_form
from ..logic.kernel.theory import Rule, Theory
from ..logic.terms import Claim, parts

BELLMAN = "Bellman equation"
LEAPS = (Rule.AVERAGE, Rule.LOOKAHEAD, Rule.OPTIMALITY, Rule.RECURSION)
# The return recursion moves G_{t+1} back to G_t, which can hide a step that needs less.
LIGHTER = (
    (Rule.AVERAGE, Rule.LOOKAHEAD, Rule.OPTIMALITY),
    (Rule.AVERAGE, Rule.RECURSION),
    (Rule.LOOKAHEAD, Rule.RECURSION),
    (Rule.AVERAGE,),
    (Rule.LOOKAHEAD,),
    (Rule.RECURSION,),
)


OPENED: dict[str, str] = {Rule.DEFINITION_OF_V: "V", Rule.DEFINITION_OF_Q: "Q"}
# Each rewrites its subject into a form from which only a forbidden rule may lead back.
UNFOLDING = (Rule.DEFINITION_OF_G, Rule.EXPANSION)


def _is_needed(rule: str, claim: Claim) -> bool:
    """What stands just once in a claim cannot cancel until it is opened."""
    return rule in OPENED and sum(x.op == OPENED[rule] for x in parts(claim.gap)) == 1


def ways_round(forbidden: Collection[str]) -> list[set[str]]:
    """The sets of rules to switch off. Without the Bellman equation, a step may use either half."""
    if BELLMAN not in forbidden:
        return [{*forbidden}]
    halves = ({Rule.AVERAGE, Rule.OPTIMALITY}, {Rule.LOOKAHEAD})
    return [{*forbidden, Rule.FIXED_POINT, *half} for half in halves]


def prove_equal(
    claim: Claim, theory: Theory, forbidden: Collection[str] = (), minimal: bool = True
) -> Theorem | None:
    """With `minimal`, no rule among the theorem's reasons can be spared."""
    theorems = (_without(off, claim, theory, minimal) for off in ways_round(forbidden))
    return next(filter(None, theorems), None)


def _without(forbidden: set[str], claim: Claim, theory: Theory, minimal: bool) -> Theorem | None:
    def attempt(off: Collection[str]) -> Theorem | None:
        return by_normal_form(Rewriter(theory, {*off, *forbidden}, greedy=True), claim)

    first = Rewriter(theory, {*LEAPS, *forbidden}, greedy=True)
    theorem = by_normal_form(first, claim)
    wanted = first.wanted.intersection(LEAPS)
    if theorem is None and wanted:
        theorem = attempt(())
        if minimal if theorem else forbidden:
            lighter = (attempt(off) for off in LIGHTER if not wanted.issubset(off))
            theorem = next(filter(None, lighter), theorem)
    if forbidden and theorem is None:
        theorem = next(filter(None, (attempt({*LEAPS, rule}) for rule in UNFOLDING)), None)
    for rule in (*Rule, *(choice.label for choice in theory.choices)) if minimal else ():
        if theorem and rule in theorem.reasons and not _is_needed(rule, claim):
            theorem = attempt({*theorem.off, rule}) or theorem
    return theorem
