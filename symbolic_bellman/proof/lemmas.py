"""The named results that a step may cite: instances of contraction, and comparisons of policies."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import permutations

from .inequalities import Search
from .kernel import order
from .kernel.order import Fact
from .kernel.theorems import as_fact, by_induction, from_zero
from .kernel.theory import Theory
from .refuter.counterexamples import FIRST_LOOK, Trial
from .terms import (
    OPTIMAL,
    POLICY,
    STATE,
    Claim,
    Term,
    atom,
    binder,
    fixed_point,
    gap_between,
    index,
    parts,
    substitute,
    var,
)

CONTRACTION, MONOTONICITY = "contraction", "monotonicity"
IMPROVEMENT, UNIQUENESS = "policy improvement", "uniqueness of the fixed point"
BELOW_OPTIMAL, UNROLLING = "no policy beats V*", "unrolling the bound"
LEMMAS = (CONTRACTION, MONOTONICITY, IMPROVEMENT, UNIQUENESS, BELOW_OPTIMAL, UNROLLING)
X = var("%x", STATE)


def lemmas_for(claim: Claim, theory: Theory, forbidden: Collection[str]) -> list[Fact]:
    gap = from_zero(theory, claim.gap)
    name = CONTRACTION if any(part.op == "abs" for part in parts(gap)) else MONOTONICITY
    facts = [] if name in forbidden else list(_operator_bounds(gap, name))
    facts += [] if MONOTONICITY in forbidden else _repetitions(claim.gap, theory)
    known = (h.claim.gap for h in theory.hypotheses)
    policies = {v for term in (gap, *known) for v in term.free if v.sort == POLICY}
    restricted = {v for h in theory.hypotheses for v in h.claim.free} | {
        v for c in theory.choices for v in c.action.free
    }
    for worse, better in permutations(sorted(policies, key=repr), 2):
        name = BELOW_OPTIMAL if better == OPTIMAL else IMPROVEMENT
        if (
            name not in forbidden
            and worse != OPTIMAL
            and (better == OPTIMAL or better in restricted)
        ):
            facts += _comparison(
                worse,
                better,
                Theory(
                    deterministic=theory.deterministic,
                    domain=theory.domain,
                    reward_on=theory.reward_on,
                )
                if better == OPTIMAL
                else theory,
                name,
            )
    return facts


def _operator_bounds(gap: Term, name: str) -> Iterator[Fact]:
    """For each two things in the claim that are T^n of something, the fixed point among them."""
    applied = list(
        dict.fromkeys(
            p for p in parts(gap) if p.op == "iterate" and p.args[0].free - set(p.bound) <= gap.free
        )
    )
    for policy in dict.fromkeys(term.args[1] for term in applied):
        own = [term for term in applied if term.args[1] == policy]
        counts = [term.args[2] for term in own]
        for n in dict.fromkeys(
            [index(1), *counts, *(gap_between(a, b) for a, b in permutations(counts, 2))]
        ):
            if min(n.value) < 0 or n == index(0):
                continue
            fixed = fixed_point(policy, X)
            operands = [fixed] * any(
                p.op in ("V", "Q") and p.args[0] == fixed.args[0] for p in parts(gap)
            )
            for term in own:
                if min((rest := gap_between(term.args[2], n)).value) >= 0:
                    body = substitute(term.args[0], {term.bound[0]: X})
                    operands.append(binder("iterate", X, body, policy, rest, var("%y", STATE)))
            operands = list(dict.fromkeys(substitute(u, {var("%y", STATE): X}) for u in operands))
            for u, v in permutations(operands[:4], 2):
                yield order.contraction(policy, n, X, u, v, name)


def _repetitions(gap: Term, theory: Theory) -> Iterator[Fact]:
    """T^n moves v the way that T does."""
    for term in dict.fromkeys(
        p
        for p in parts(gap)
        if p.op == "iterate" and p.args[2].args and p.free - p.args[3].free <= gap.free
    ):
        body, policy, n, _ = term.args
        v, once = (
            substitute(body, {term.bound[0]: X}),
            Term("iterate", [body, policy, index(1), X], bound=term.bound),
        )
        if min(n.value) >= 0 and (theory.hypotheses or v.op == "V"):
            for claim in (Claim(v, "≤", once), Claim(once, "≤", v)):
                if not Trial(claim, theory).on(FIRST_LOOK * 3) and (
                    theorem := Search(claim, theory, ()).run(nodes=40)
                ):
                    yield by_induction(theory, theorem, n, MONOTONICITY)


@lru_cache(maxsize=256)
def _comparison(worse: Term, better: Term, theory: Theory, name: str) -> list[Fact]:
    """V^worse ≤ V^better, if the rules derive it."""
    s = var("_s", STATE)
    theorem = Search(Claim(atom("V", worse, s), "≤", atom("V", better, s)), theory, ()).run(
        nodes=80
    )
    return [as_fact(theory, theorem, name, theorem.reasons)] if theorem else []
