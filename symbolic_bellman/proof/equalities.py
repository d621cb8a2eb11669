"""Finds the fewest rules under which the kernel proves an equation. They are the step's reason."""

from __future__ import annotations

from collections.abc import Collection

from .kernel.normal import Normalizer
from .kernel.theorems import Theorem, by_normal_form
from .kernel.theory import Rule, Theory
from .terms import Claim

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


def prove_equal(
    claim: Claim, theory: Theory, forbidden: Collection[str] = (), minimal: bool = True
) -> Theorem | None:
    """With `minimal`, no rule among the theorem's reasons can be spared."""

    def attempt(off: Collection[str]) -> Theorem | None:
        return by_normal_form(Normalizer(theory, {*off, *forbidden}, greedy=True), claim)

    first = Normalizer(theory, {*LEAPS, *forbidden}, greedy=True)
    theorem = by_normal_form(first, claim)
    if theorem is None:
        if first.wanted.isdisjoint(LEAPS) or not ((full := attempt(())) or forbidden):
            return None
        lighter = (
            attempt(off)
            for off in LIGHTER
            if minimal or not full
            if not first.wanted.intersection(LEAPS) <= set(off)
        )
        theorem = next(filter(None, lighter), full)
    for rule in (*Rule, *(choice.label for choice in theory.choices)) if minimal else ():
        if theorem and rule in theorem.reasons:
            theorem = attempt({*theorem.off, rule}) or theorem
    return theorem
