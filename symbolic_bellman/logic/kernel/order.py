"""Moves that reduce "this is not negative" to other such goals. Each checks its own conditions.

A goal is meant for all values of its free variables, but for those that the theory fixes.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ...algebra.exact import ONE, ZERO, content, denominator
from ..terms import (
    BEST,
    GAMMA,
    OPTIMAL,
    STATE,
    WHOLE,
    Term,
    atom,
    binder,
    fresh,
    index,
    minus,
    mul,
    negative,
    num,
    parts,
    substitute,
    under_policy,
)
from .canonical import canonical
from .facts import Fact, is_closed
from .normal import Normalizer, Poly, Product, accumulate, term_of
from .products import draws
from .series import first_term
from .signs import OUTCOME, all_nonnegative, converges, has_pole, shrinks
from .theory import require

__all__ = ["MOVES", "Fact", "Goal", "is_evident"]


class Goal(NamedTuple):
    poly: Poly
    strict: bool = False


def is_evident(nf: Normalizer, goal: Goal) -> bool:
    """Every term is evidently not negative and, for a strict goal, the constant is positive."""
    domain = nf.theory.domain
    positive = not goal.strict or domain.signs(goal.poly.get(Term("sum"), ZERO)) == {1}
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
    new = {v for v in variables if v.op == "var" and v.name.startswith("%")} - taken
    return len(new) == len(variables)


def _is_arbitrary(nf: Normalizer, variable: Term, sort: str) -> bool:
    return variable.op == "var" and variable.sort == sort and variable not in nf.theory.fixed


def attain(nf: Normalizer, goal: Goal, top: Term, at: Sequence[Term]) -> list[Goal]:
    """A maximum is its body somewhere, so it is enough to take the body anywhere."""
    require(top.op == "max" and is_closed(top) and _is_new(goal, at))
    require([v.sort for v in at] == [v.sort for v in top.bound])
    body = substitute(top.args[0], dict(zip(top.bound, at, strict=True)))
    return [goal._replace(poly=_replaced(nf, goal.poly, top, body))]


def cases(nf: Normalizer, goal: Goal, size: Term) -> list[Goal]:
    """|x| is x or −x."""
    require(size.op == "abs" and is_closed(size))
    return [
        goal._replace(poly=_replaced(nf, goal.poly, size, x))
        for x in (size.args[0], negative(size.args[0]))
    ]


def unfold(nf: Normalizer, goal: Goal, value: Term, by_max: bool) -> list[Goal]:
    """V^π = Σ π Q^π, and V* = max Q*."""
    require(value.op == "EV" and is_closed(value))
    policy, s = value.args
    require(policy == OPTIMAL or not by_max)
    body = under_policy(BEST if by_max else policy, s, lambda a: atom("EQ", policy, s, a))
    return [goal._replace(poly=_replaced(nf, goal.poly, value, body))]


def average(nf: Normalizer, goal: Goal, weight: Term) -> list[Goal]:
    """Σ w(x) f(x) ≥ 0 if each f(x) is, for a distribution w. A term c without w is Σ w(x) c."""
    require(weight.op in OUTCOME and is_closed(weight))
    x = weight.args[OUTCOME[weight.op]]
    require(draws(weight, x) and _is_new(goal, [x]))
    result: Poly = {}
    for term, c in goal.poly.items():
        drawn = _drawn(Product.opened(term), weight, x)
        accumulate(result, nf(drawn) if drawn else {term: ONE}, c)
    return [goal._replace(poly=result)]


def _drawn(product: Product, weight: Term, x: Term) -> Term | None:
    """f(x), if the product is Σ w(x) f(x). A mean reward is Σ ρ(r) r."""
    for factor in (f for f in product.factors if f.op == weight.op):
        y = factor.args[OUTCOME[factor.op]]
        is_summed = y in product.bound and y.sort == x.sort and draws(factor, y)
        if is_summed and canonical(substitute(factor, {y: x})) == canonical(weight):
            return substitute(product.changed([y], [factor]).term, {y: x})
    if weight.op == "rho" and (mean := atom("reward", *weight.args[:3])) in product.factors:
        return product.changed(drop=[mean], put=[x]).term
    return None


def termwise(nf: Normalizer, goal: Goal, power: Term, low: Term) -> list[Goal]:
    """`average` for the distribution (1 − b) b^n of a new n ≥ 0, with k = low + n."""
    (n,), base, domain = power.args, power.value, nf.theory.domain
    require(is_closed(low) and n.sort == WHOLE and _is_new(goal, [n]))
    require(domain.nonnegative(base) and shrinks(domain, base))
    mass = mul(num(1 / (1 - base)), atom("pow", num(base), low))
    result: Poly = {}
    for term, c in goal.poly.items():
        product = Product.opened(term)
        drawn: Poly = {term: ONE}
        starts = [f for f in product.factors if f.op == "from"]
        if len(starts) == 1 and starts[0].args[1] == low and converges(domain, term):
            weight = Term("exp", starts[0].args[0].args, base)
            if weight in product.factors:
                rest = first_term(product.changed(drop=[weight]), starts[0], index(low, n))
                drawn = nf(mul(mass, rest))
        accumulate(result, drawn, c)
    return [goal._replace(poly=result)]


def use(
    nf: Normalizer, goal: Goal, fact: Fact, at: Mapping[Term, Term], weight: Term
) -> list[Goal]:
    """Take away a multiple of a fact: any multiple of an equation, or else one not negative."""
    require(all(v in fact.general and v.sort == x.sort and is_closed(x) for v, x in at.items()))
    require(is_closed(weight) and (not fact.reasons or _is_finite(nf, goal, weight)))
    require(fact.sign == "=" or all_nonnegative(nf.theory.domain, nf(weight)))
    instance = substitute(fact.term, at)
    scale, taken = (weight.value, instance) if weight.op == "num" else (ONE, mul(weight, instance))
    poly = accumulate(dict(goal.poly), nf(taken), -scale)
    met = fact.sign == "<" and is_evident(nf, Goal(nf(weight), strict=True))
    return [Goal(poly, goal.strict and not met)]


def _is_finite(nf: Normalizer, goal: Goal, weight: Term) -> bool:
    """Whether it exists wherever the goal does. From γx ≤ γy, x ≤ y does not follow at γ = 0."""
    domain, poly = nf.theory.domain, nf(weight)
    present = {factor for product in goal.poly for factor in product.args}
    for factor in {f for product in poly for f in product.args} - present:
        if factor.op == "inv" or (factor.op == "exp" and has_pole(domain, factor.value)):
            return False
    poles = [c for c in poly.values() if has_pole(domain, c)]
    if not poles:
        return True
    cleared = denominator(content([ONE, *goal.poly.values()]))
    return not any(has_pole(domain, c * cleared) for c in poles)


def split(nf: Normalizer, goal: Goal, part: Poly) -> list[Goal]:
    """A sum is not negative if neither of two parts is."""
    require(all(map(is_closed, part)))
    return [Goal(part), goal._replace(poly=accumulate(dict(goal.poly), part, -ONE))]


def discounted(nf: Normalizer, goal: Goal, s: Term) -> list[Goal]:
    """If D(s) ≥ γ min D at every s, then (1 − γ) min D ≥ 0."""
    require(_is_arbitrary(nf, s, STATE) and shrinks(nf.theory.domain, GAMMA.value))
    x, D = fresh(STATE), term_of(goal.poly)
    least = negative(binder("max", x, negative(substitute(D, {s: x}))))
    return [goal._replace(poly=nf(minus(D, mul(GAMMA, least))))]


def induct(nf: Normalizer, goal: Goal, n: Term) -> list[Goal]:
    """D(n) ≥ 0 if D(0) ≥ 0 and D(n + 1) ≥ D(n). No power of P or T may be negative on the way."""
    require(_is_arbitrary(nf, n, WHOLE))
    D = term_of(goal.poly)
    counts = (x.args[1 if x.op == "steps" else 2] for x in parts(D) if x.op in ("steps", "iterate"))
    require(all(min(count.value) >= 0 for count in counts if n in count.free))
    first, following = (substitute(D, {n: at}) for at in (index(0), index(n, 1)))
    return [goal._replace(poly=nf(first)), Goal(nf(minus(following, D)))]


MOVES: dict[str, Callable[..., list[Goal]]] = {
    "attain": attain,
    "cases": cases,
    "unfold": unfold,
    "average": average,
    "termwise": termwise,
    "use": use,
    "split": split,
    "discounted": discounted,
    "induct": induct,
}
