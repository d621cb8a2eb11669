"""Rules within one product: indicators, marginals, cancellation and chains of transitions."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

from ...algebra.exact import ONE
from ..terms import ACTION, RETURN, REWARD, STATE, WHOLE, Term, atom, binder, index, substitute
from . import series
from .canonical import canonical
from .normal import Normalizer, Product
from .signs import OUTCOME
from .theory import Rule


def simplify(nf: Normalizer, product: Product) -> Product | Term:
    product = _marginalised(nf, product)
    for factor in product.factors:
        if (rule := _RULES.get(factor.op)) and (result := rule(nf, product, factor)) is not None:
            return result
    for factor in product.factors:
        if factor.op == "from" and (result := series.tail(nf, product, factor)) is not None:
            return result
    return product


def _marginalised(nf: Normalizer, product: Product) -> Product:
    """A variable that occurs only as the outcome of its own distribution sums to 1."""
    for x in product.bound:
        uses = product.uses(x)
        if len(uses) == 1 and draws(uses[0], x) and nf.may(Rule.TOTAL):
            return _marginalised(nf, product.changed([x], uses))
    return product


def draws(factor: Term, x: Term) -> bool:
    """Whether the factor is a distribution of x."""
    at = OUTCOME.get(factor.op)
    if at is None or factor.args[at] != x:
        return False
    return sum(x in arg.free for arg in factor.args) == 1


def _links_only(product: Product, x: Term, first: Term, second: Term) -> bool:
    """Whether x is summed over, and occurs in just these two factors."""
    return x in product.bound and product.uses(x) in ([first, second], [second, first])


def _indicator(nf: Normalizer, product: Product, factor: Term) -> Term | None:
    """Σ_x [x = y] f(x) = f(y)."""
    for x, y in (factor.args, factor.args[::-1]):
        if x == y:
            return product.changed(drop=[factor]).term
        in_range = x.sort in (STATE, ACTION) or (y.op == "var" and x.sort != WHOLE)
        if x in product.bound and x not in y.free and x.sort == y.sort and in_range:
            bound, factors = product.changed([x], [factor])
            return Product(bound, tuple(substitute(f, {x: y}) for f in factors)).term
    return None


def _mean(nf: Normalizer, product: Product, factor: Term) -> Term | None:
    """Σ_r ρ(r|s,a,s') r is the mean reward, and Σ_g law(g|...) g the mean return."""
    x = factor.args[OUTCOME[factor.op]]
    if not draws(factor, x) or not _links_only(product, x, factor, x):
        return None
    if not nf.may(Rule.MEAN_REWARD if factor.op == "rho" else Rule.EXPANSION):
        return None
    given = [arg for arg in factor.args if arg != x]
    mean = atom("reward" if factor.op == "rho" else "EV" if len(given) == 2 else "EQ", *given)
    return product.changed([x], [factor, x], [mean]).term


def _by_values(nf: Normalizer, product: Product, factor: Term) -> Term | None:
    """Σ_x x Pr(X = x | C) = E[X | C], for an expectation that was left whole."""
    policy, event, conditions = factor.args
    for X, x in (event.args, event.args[::-1]) if event.op == "is" else ():
        is_free = x not in X.free | conditions.free | policy.free
        fits = (X.op, x.sort) in (("G", RETURN), ("R", REWARD)) and is_free
        if fits and _links_only(product, x, factor, x) and nf.may(Rule.BY_VALUES):
            whole = binder("mean", factor.bound[0], policy, X, conditions)
            return product.changed([x], [factor, x], [whole]).term
    return None


def _powers(nf: Normalizer, product: Product, factor: Term) -> Term | None:
    """a^k b^k = (ab)^k, and 1^k = 1."""
    alike = [f for f in product.factors if f.op == "exp" and f.args == factor.args]
    base = prod((f.value for f in alike), start=ONE)
    if len(alike) == 1 and base != 1:
        return None
    return product.changed(drop=alike, put=[Term("exp", factor.args, base)] * (base != 1)).term


def _cancel(nf: Normalizer, product: Product, factor: Term) -> Term | None:
    """x/x = 1, where x is one factor, or several that share variables with no others."""
    divisor = canonical(factor.args[0])
    rest = product.changed(drop=[factor])
    inner = set(product.bound) - factor.free
    for start in rest.factors:
        if canonical(start) == divisor:
            return rest.changed(drop=[start]).term
        variables, size = start.free & inner, -1
        while len(variables) > size:
            size = len(variables)
            variables = variables.union(
                *(f.free & inner for f in rest.factors if f.free & variables)
            )
        linked = [f for f in rest.factors if f.free & variables]
        if variables and canonical(Term("sum", linked, bound=variables)) == divisor:
            return rest.changed(variables, linked).term
    return None


class _Link(NamedTuple):
    """P_π^n(first, last), and the variables and factors that spell it."""

    n: Term
    first: Term
    last: Term
    variables: list[Term]
    factors: list[Term]


def _longer_chain(nf: Normalizer, product: Product, factor: Term) -> Term | None:
    """P_π^m P_π^n = P_π^(m+n), where either may be a single step."""
    policy, n, start, end = factor.args
    own = _Link(n, start, end, [], [factor])
    for other in product.factors:
        link = _link(nf, product, other, policy) if other is not factor else None
        for before, after in ((link, own), (own, link)) if link else ():
            middle, ends = before.last, (before.first, after.last)
            if middle != after.first or middle not in product.bound:
                continue
            variables = [middle, *before.variables, *after.variables]
            rest = product.changed(variables, before.factors + after.factors)
            if not rest.uses(middle) and not any(middle in x.free for x in ends):
                whole = atom("steps", policy, index(before.n, after.n), *ends)
                return rest.changed(put=[whole]).term
    return None


def _link(nf: Normalizer, product: Product, factor: Term, policy: Term) -> _Link | None:
    if factor.op == "steps" and factor.args[0] == policy:
        return _Link(factor.args[1], factor.args[2], factor.args[3], [], [factor])
    if factor.op != "P":
        return None
    s, a, after = factor.args
    if a == atom("act", policy, s) and policy in nf.theory.deterministic:
        return _Link(index(1), s, after, [], [factor])
    weight = atom("pi", policy, s, a)
    if _links_only(product, a, weight, factor) and a not in s.free | after.free:
        return _Link(index(1), s, after, [a], [factor, weight])
    return None


_RULES = {
    "is": _indicator,
    "rho": _mean,
    "law": _mean,
    "mean": _by_values,
    "exp": _powers,
    "inv": _cancel,
    "steps": _longer_chain,
}
