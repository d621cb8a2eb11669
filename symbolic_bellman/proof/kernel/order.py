"""Moves that reduce "this is not negative" to other such goals. Each checks its own conditions.

A goal is meant for all values of its free variables, and so is a fact for its general ones.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...algebra.exact import ONE
from ..terms import (
    BEST,
    GAMMA,
    OPTIMAL,
    STATE,
    Term,
    add,
    atom,
    binder,
    fresh,
    index,
    minus,
    mul,
    negative,
    num,
    substitute,
    under_policy,
)
from .canonical import canonical
from .normal import Normalizer, Poly, Product, accumulate, term_of
from .products import draws
from .series import first_term
from .signs import OUTCOME, all_nonnegative, shrinks
from .theory import GiveUpError


class Goal(NamedTuple):
    poly: Poly
    strict: bool = False


class Fact(NamedTuple):
    """0 `sign` term. `reasons` are the hypotheses and lemmas that it rests on."""

    term: Term
    sign: str
    general: tuple[Term, ...]
    reasons: frozenset[str]


def _require(condition: object) -> None:
    if not condition:
        raise GiveUpError


def is_evident(nf: Normalizer, goal: Goal) -> bool:
    """Every term is evidently not negative and, for a strict goal, the constant is positive."""
    domain = nf.theory.domain
    positive = not goal.strict or domain.signs(goal.poly.get(Term("sum"), 0 * ONE)) == {1}
    return positive and all_nonnegative(domain, goal.poly)


def _replaced(nf: Normalizer, poly: Poly, factor: Term, value: Term) -> Poly:
    """With the value for each occurrence of a factor that uses no summation variable."""
    result: Poly = {}
    for product, c in poly.items():
        args = [
            value if f.op == factor.op and f.free == factor.free and canonical(f) == factor else f
            for f in product.args
        ]
        changed = any(arg is value for arg in args)
        accumulate(
            result, nf(Term("sum", args, bound=product.bound)) if changed else {product: ONE}, c
        )
    return result


def _is_new(goal: Goal, variables: Sequence[Term]) -> bool:
    taken = {v for product in goal.poly for v in product.free}
    return len({v for v in variables if v.name.startswith("%")} - taken) == len(variables)


def _is_closed(term: Term) -> bool:
    return not any(v.name.startswith("#") for v in term.free)


def attain(nf: Normalizer, goal: Goal, top: Term, at: Sequence[Term]) -> list[Goal]:
    """A maximum is its body somewhere, so it is enough to take the body anywhere."""
    _require(top.op == "max" and _is_closed(top) and _is_new(goal, at))
    _require([v.sort for v in at] == [v.sort for v in top.bound])
    body = substitute(top.args[0], dict(zip(top.bound, at, strict=True)))
    return [goal._replace(poly=_replaced(nf, goal.poly, top, body))]


def cases(nf: Normalizer, goal: Goal, size: Term) -> list[Goal]:
    """|x| is x or −x."""
    _require(size.op == "abs" and _is_closed(size))
    return [
        goal._replace(poly=_replaced(nf, goal.poly, size, x))
        for x in (size.args[0], negative(size.args[0]))
    ]


def unfold(nf: Normalizer, goal: Goal, value: Term, by_max: bool) -> list[Goal]:
    """V^π = Σ π Q^π, and V* = max Q*."""
    _require(value.op == "EV" and _is_closed(value))
    policy, s = value.args
    _require(policy == OPTIMAL or not by_max)
    body = under_policy(BEST if by_max else policy, s, lambda a: atom("EQ", policy, s, a))
    return [goal._replace(poly=_replaced(nf, goal.poly, value, body))]


def average(nf: Normalizer, goal: Goal, weight: Term) -> list[Goal]:
    """Σ w(x) f(x) ≥ 0 if each f(x) is, for a distribution w. Terms without w are Σ w(x) times that."""
    x = weight.args[OUTCOME[weight.op]]
    _require(draws(weight, x) and _is_closed(weight) and _is_new(goal, [x]))
    result: Poly = {}
    for term, c in goal.poly.items():
        bound, factors = product = Product.opened(term)
        for factor in (f for f in factors if f.op == weight.op):
            y = factor.args[OUTCOME[factor.op]]
            if (
                y in bound
                and draws(factor, y)
                and canonical(substitute(factor, {y: x})) == canonical(weight)
            ):
                accumulate(result, nf(substitute(product.changed([y], [factor]).term, {y: x})), c)
                break
        else:  # under ρ, a mean reward is Σ ρ(r) r
            mean = atom("reward", *weight.args[:3]) if weight.op == "rho" else None
            drawn = (
                nf(product.changed(drop=[mean], put=[x]).term)
                if mean and mean in factors
                else {term: ONE}
            )
            accumulate(result, drawn, c)
    return [goal._replace(poly=result)]


def termwise(nf: Normalizer, goal: Goal, power: Term, low: Term) -> list[Goal]:
    """`average` for the distribution (1 − b) b^n of a new n ≥ 0, with k = low + n."""
    (n,), base = power.args, power.value
    _require(_is_closed(low) and _is_new(goal, [n]))
    _require(nf.theory.domain.nonnegative(base) and shrinks(nf.theory.domain, base))
    result: Poly = {}
    for term, c in goal.poly.items():
        product = Product.opened(term)
        for start in (f for f in product.factors if f.op == "from" and f.args[1] == low):
            weight = Term("exp", start.args[0].args, base)
            if weight in product.factors and all(
                f.op != "from" or f == start for f in product.factors
            ):
                rest = first_term(product.changed(drop=[weight]), start, index(low, n))
                accumulate(
                    result, nf(mul(num(1 / (1 - base)), atom("pow", num(base), low), rest)), c
                )
                break
        else:
            accumulate(result, {term: ONE}, c)
    return [goal._replace(poly=result)]


def use(
    nf: Normalizer, goal: Goal, fact: Fact, at: Mapping[Term, Term], weight: Term
) -> list[Goal]:
    """Take away a multiple of a fact: any multiple of an equation, or else one that is not negative."""
    _require(all(v in fact.general and v.sort == x.sort and _is_closed(x) for v, x in at.items()))
    _require(fact.sign == "=" or all_nonnegative(nf.theory.domain, nf(weight)))
    instance = substitute(fact.term, at)
    scale, taken = (weight.value, instance) if weight.op == "num" else (ONE, mul(weight, instance))
    poly = accumulate(dict(goal.poly), nf(taken), -scale)
    met = fact.sign == "<" and is_evident(nf, Goal(nf(weight), strict=True))
    return [Goal(poly, goal.strict and not met)]


def split(nf: Normalizer, goal: Goal, part: Poly) -> list[Goal]:
    """A sum is not negative if neither of two parts is."""
    return [Goal(part), goal._replace(poly=accumulate(dict(goal.poly), part, -ONE))]


def discounted(nf: Normalizer, goal: Goal, s: Term) -> list[Goal]:
    """If D(s) ≥ γ min D at every s, then (1 − γ) min D ≥ 0."""
    fixed = (h.claim.free - h.general for h in nf.theory.hypotheses)
    _require(s.op == "var" and s.sort == STATE and not any(s in variables for variables in fixed))
    x, D = fresh(STATE), term_of(goal.poly)
    return [
        goal._replace(
            poly=nf(add(D, mul(GAMMA, binder("max", x, negative(substitute(D, {s: x}))))))
        )
    ]


MOVES = {
    move.__name__: move
    for move in (attain, cases, unfold, average, termwise, use, split, discounted)
}


def lower_bounds(top: Term) -> list[Fact]:
    """A maximum is at least its body anywhere, and |x| is at least x and −x."""
    return [Fact(minus(top, body), "≤", general, frozenset()) for general, body in _below(top)]


def _below(top: Term) -> list[tuple[tuple[Term, ...], Term]]:
    if top.op == "abs":
        return [((), top.args[0]), ((), negative(top.args[0]))]
    _require(top.op == "max")
    general, (body,) = Product.opened(top)
    return [(general, body)]


def loosened(nf: Normalizer, fact: Fact, product: Term) -> list[Fact]:
    """Where a fact subtracts a maximum or an |x|, it stays true with a lower bound of that."""
    c = nf(fact.term)[product]
    *others, top = sorted(product.args, key=lambda factor: factor.op in ("max", "abs"))
    weight = mul(num(-c), *others)
    _require(not product.bound and all_nonnegative(nf.theory.domain, nf(weight)))
    sign = "<" if fact.sign == "<" else "≤"
    return [
        Fact(
            add(fact.term, mul(weight, bound.term)),
            sign,
            fact.general + bound.general,
            fact.reasons,
        )
        for bound in lower_bounds(top)
    ]


def contraction(policy: Term, n: Term, x: Term, u: Term, v: Term, name: str) -> Fact:
    """T^n u − T^n v ≤ γ^n max(u − v), for u and v in the state x. An axiom, as it needs induction."""
    s = fresh(STATE)
    _require(min(n.value) >= 0)
    moved = minus(binder("iterate", x, u, policy, n, s), binder("iterate", x, v, policy, n, s))
    return Fact(
        minus(mul(atom("pow", GAMMA, n), binder("max", x, minus(u, v))), moved),
        "≤",
        (s,),
        frozenset([name]),
    )
