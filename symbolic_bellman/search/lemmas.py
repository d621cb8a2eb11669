"""The named results that a step may cite. Each is an axiom of the kernel, or is derived here."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import permutations

from ..logic.kernel.facts import Fact, contraction, from_zero
from ..logic.kernel.normal import term_of
from ..logic.kernel.rewriting import Rewriter
from ..logic.kernel.theorems import as_fact, by_induction
from ..logic.kernel.theory import Rule, Theory
from ..logic.terms import (
    GAMMA,
    INFINITY,
    OPTIMAL,
    PATH,
    POLICY,
    STATE,
    Claim,
    Term,
    add,
    atom,
    binder,
    fixed_point,
    gap_between,
    index,
    mentions,
    num,
    parts,
    substitute,
    unused,
    var,
)
from ..refute.counterexamples import FIRST_LOOK, Trial
from .inequalities import Search

CONTRACTION, MONOTONICITY = "contraction", "monotonicity"
IMPROVEMENT, UNIQUENESS = "policy improvement", "uniqueness of the fixed point"
BELOW_OPTIMAL, UNROLLING = "no policy beats V*", "unrolling the bound"
BOUNDED = "bounded rewards give bounded values"
LEMMAS = (CONTRACTION, MONOTONICITY, IMPROVEMENT, UNIQUENESS, BELOW_OPTIMAL, UNROLLING, BOUNDED)
X = var("%x", STATE)
NODES = 80


def applied(policy: Term, n: Term, v: Term) -> Term:
    """T^n v at X, where v is a term in X."""
    y = unused(STATE, v)
    return binder("iterate", y, substitute(v, {X: y}), policy, n, X)


def lemmas_for(claim: Claim, theory: Theory, forbidden: Collection[str]) -> list[Fact]:
    gap = from_zero(theory, claim.gap)
    name = CONTRACTION if mentions(gap, "abs", "max") else MONOTONICITY
    facts: list[Fact] = []
    if name not in forbidden:
        facts += _operator_bounds(add(gap, *_next_terms(gap)), name)
    if MONOTONICITY not in forbidden:
        facts += _repetitions(claim.gap, theory)
    if BOUNDED not in forbidden:
        facts += _value_bounds(claim.gap, theory)
    return [*facts, *_comparisons(gap, theory, forbidden)]


def _next_terms(gap: Term) -> Iterator[Term]:
    """Of the finite sums, for an induction on their length."""
    for series in (p for p in parts(gap) if p.op == "series" and p.args[2] != INFINITY):
        yield substitute(series.args[0], {series.bound[0]: index(series.args[2], 1)})


def _applications(gap: Term) -> list[tuple[Term, Term, Term]]:
    """The policy, n and v of each T^n v that does not depend on a variable bound in the claim."""
    found = (
        (p.args[1], p.args[2], substitute(p.args[0], {p.bound[0]: X}))
        for p in parts(gap)
        if p.op == "iterate" and p.free - p.args[3].free <= gap.free
    )
    return list(dict.fromkeys(found))


def _operator_bounds(gap: Term, name: str) -> Iterator[Fact]:
    """For each two things in the claim that are T^n of something, the fixed point among them."""
    applications = _applications(gap)
    valued = {part.args[0] for part in parts(gap) if part.op in ("V", "Q")}
    for policy in dict.fromkeys(policy for policy, _, _ in applications):
        own = [(n, v) for other, n, v in applications if other == policy]
        counts = [n for n, _ in own]
        gaps = [gap_between(a, b) for a, b in permutations(counts, 2)]
        fixed = fixed_point(policy, X)
        for n in dict.fromkeys([index(1), *counts, *gaps]):
            if min(n.value) < 0 or n == index(0):
                continue
            operands = [fixed] if fixed.args[0] in valued else []
            for count, v in own:
                if min((rest := gap_between(count, n)).value) >= 0:
                    operands.append(applied(policy, rest, v))
            for u, v in permutations(list(dict.fromkeys(operands))[:4], 2):
                yield contraction(policy, n, X, u, v, name)


def _repetitions(gap: Term, theory: Theory) -> Iterator[Fact]:
    """T^n moves v the way that T does."""
    for policy, n, v in _applications(gap):
        if not n.args or min(n.value) < 0 or not (theory.hypotheses or v.op == "V"):
            continue
        once = applied(policy, index(1), v)
        for claim in (Claim(v, "≤", once), Claim(once, "≤", v)):
            if Trial(claim, theory).on(FIRST_LOOK * 3):
                continue
            if theorem := Search(claim, theory).run(NODES // 2):
                yield by_induction(theory, theorem, n, MONOTONICITY)


def _value_bounds(gap: Term, theory: Theory) -> Iterator[Fact]:
    """A constant bound on the rewards bounds (1 − γ) V and (1 − γ) G as well."""
    for claim in (h.claim for h in theory.hypotheses if h.claim.sign != "="):
        is_upper = claim.right.op == "num"
        paid, bound = (claim.left, claim.right) if is_upper else (claim.right, claim.left)
        if bound.op != "num" or not mentions(paid, "reward"):
            continue
        bound = num(bound.value / (1 - GAMMA.value))
        for value in _values_in(gap, theory):
            size = atom("abs", value) if paid.op == "abs" else value
            low, high = (size, bound) if is_upper else (bound, size)
            yield from _derived(Claim(low, "≤", high), theory, BOUNDED)


def _values_in(gap: Term, theory: Theory) -> list[Term]:
    policies = [p.args[0] for p in parts(gap) if p.op in ("V", "Q") and p.args[0] in gap.free]
    values = [atom("V", policy, var("_s", STATE)) for policy in policies]
    if any(v.sort == PATH for v in gap.free):
        normal = term_of(Rewriter(theory, [Rule.AVERAGE, Rule.LOOKAHEAD])(gap))
        values += [p for p in parts(normal) if p.op == "G" and p.free <= gap.free]
    return list(dict.fromkeys(values))


def _comparisons(gap: Term, theory: Theory, forbidden: Collection[str]) -> Iterator[Fact]:
    """V^π ≤ V*, and V^π ≤ V^π' where something is assumed of π'."""
    assumed = {v for h in theory.hypotheses for v in h.claim.free}
    special = {OPTIMAL, *assumed, *(v for c in theory.choices for v in c.action.free)}
    policies = sorted((v for v in gap.free | assumed if v.sort == POLICY), key=repr)
    bare, s = replace(theory, hypotheses=(), choices=()), var("_s", STATE)
    for worse, better in permutations(policies, 2):
        name, basis = (BELOW_OPTIMAL, bare) if better == OPTIMAL else (IMPROVEMENT, theory)
        if name not in forbidden and better in (special if worse != OPTIMAL else assumed):
            yield from _derived(Claim(atom("V", worse, s), "≤", atom("V", better, s)), basis, name)


@lru_cache(maxsize=256)
def _derived(claim: Claim, theory: Theory, name: str) -> list[Fact]:
    """The claim as a fact, if the rules derive it."""
    if Trial(claim, theory).on(FIRST_LOOK):
        return []
    of_return = mentions(claim.gap, "G")  # which is written out as one tail, with no term peeled
    theorem = Search(claim, theory, (), [Rule.SHIFT] * of_return, of_return).run(NODES)
    return [as_fact(theory, theorem, [name, *theorem.reasons])] if theorem else []
