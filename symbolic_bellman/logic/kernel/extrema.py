"""Maxima and absolute values: what can be taken out of them, and which maxima are known."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from functools import reduce
from operator import and_

from ...algebra.exact import ONE, Exact, content
from ..terms import (
    ACTION,
    OPTIMAL,
    POLICY,
    STATE,
    Term,
    add,
    atom,
    binder,
    closed_parts,
    fresh,
    minus,
    mul,
    num,
    substitute,
)
from .canonical import canonical
from .normal import Normalizer, Poly, Product, accumulate, scaled, term_of
from .signs import all_nonnegative, has_pole, nonnegative
from .theory import Rule


def _factored(
    nf: Normalizer, poly: Poly, variables: Collection[Term] = ()
) -> tuple[Exact, list[Term], Poly]:
    """A constant and factors, none negative or using the variables, and what they multiply."""
    domain, scale = nf.theory.domain, content(poly.values())
    scale = scale if domain.nonnegative(scale) else -scale if domain.nonnegative(-scale) else ONE
    outside = (
        Counter(
            canonical(f)
            for f in product.args
            if f.free.isdisjoint([*variables, *product.bound]) and nonnegative(domain, f)
        )
        for product in poly
    )
    shared = list(reduce(and_, outside).elements())
    if not shared:
        return scale, [], scaled(poly, 1 / scale)
    inner: Poly = {}
    for product, c in poly.items():
        bound, factors = Product.opened(product)
        accumulate(
            inner,
            nf.settled(Product(bound, tuple(map(canonical, factors))).changed(drop=shared)),
            c / scale,
        )
    return scale, shared, inner


def _times(nf: Normalizer, scale: Exact, shared: list[Term], factor: Term) -> Poly:
    return scaled(nf.settled(Product((), (*shared, factor))), scale)


def absolute(nf: Normalizer, body: Term) -> Poly:
    poly = nf(body)
    for signed in (poly, scaled(poly, -ONE)):
        if all_nonnegative(nf.theory.domain, signed):
            return signed
    scale, shared, inner = _factored(nf, poly)
    return _times(nf, scale, shared, atom("abs", term_of(inner)))


def maximum(nf: Normalizer, term: Term) -> Poly | Term:
    variables, (body,) = Product.opened(term)
    is_over_policies = [v.sort for v in variables] == [POLICY]
    if is_over_policies and (best := _best_policy(nf, variables[0], body)):
        return best
    outside, scale, shared, top = _split(nf, variables, body)
    if top is None:
        return outside
    for a, value, known, reason in _known_maxima(nf, top):
        base, unit, factors, other = _split(nf, (a,), value)
        if other != top or factors or has_pole(nf.theory.domain, scale / unit):
            continue
        if nf.may(reason):
            return add(
                term_of(outside), mul(num(scale / unit), *shared, minus(known, term_of(base)))
            )
    return accumulate(outside, _times(nf, scale, shared, top))


def _split(
    nf: Normalizer, variables: tuple[Term, ...], body: Term
) -> tuple[Poly, Exact, list[Term], Term | None]:
    """max body = outside + scale × factors × a maximum with nothing more to take out."""
    poly = nf(body)
    outside = {product: c for product, c in poly.items() if product.free.isdisjoint(variables)}
    if len(outside) == len(poly):
        return outside, ONE, [], None
    scale, shared, inner = _factored(
        nf, {p: c for p, c in poly.items() if p not in outside}, variables
    )
    body = term_of(inner)
    (product, c), *others = inner.items()
    if not others and c == 1 and not product.bound and [f.op for f in product.args] == ["max"]:
        more, (body,) = Product.opened(product.args[0])
        variables += more
    top = Term("max", [body], bound=[v for v in variables if v in body.free])
    return outside, scale, shared, canonical(top)


def _known_maxima(nf: Normalizer, top: Term) -> Iterator[tuple[Term, Term, Term, str]]:
    """(a, f, m, reason) with max_a f = m: the optimal values, and those of greedy choices."""
    if [v.sort for v in top.bound] != [ACTION]:
        return
    a = fresh(ACTION)
    for s in closed_parts(top, STATE):
        if OPTIMAL in top.free:
            yield a, atom("Q", OPTIMAL, s, a), atom("V", OPTIMAL, s), Rule.OPTIMALITY
        for choice in nf.theory.choices if nf.greedy else ():
            at = {choice.state: s} if choice.state else {}
            value = substitute(choice.value, {**at, choice.variable: a})
            if choice not in nf.trying:
                nf.trying.append(choice)  # a maximum inside the choice must not ask for it again
                nf(value)
                nf.trying.pop()
                yield a, value, substitute(value, {a: substitute(choice.action, at)}), choice.label


def _best_policy(nf: Normalizer, policy: Term, body: Term) -> Term | None:
    """One policy maximises every V^π(s) and Q^π(s,a) at once. Σ π(a|s) f(a) gives max f."""
    poly = type(nf)(nf.theory, [Rule.AVERAGE, Rule.LOOKAHEAD])(body)
    own = {product: c for product, c in poly.items() if policy in product.free}
    states, a = closed_parts(body, STATE), fresh(ACTION)
    for s in states:
        if (f := _averaged(own, policy, s, a)) is not None:
            return add(
                term_of({p: c for p, c in poly.items() if p not in own}), binder("max", a, f)
            )
    rising = all(_rises_with_value(nf, product, c, policy) for product, c in own.items())
    if rising or any(nf(body) == nf(atom("V", policy, s)) for s in states):
        return substitute(body, {policy: OPTIMAL}) if nf.may(Rule.OPTIMALITY) else None
    return None


def _rises_with_value(nf: Normalizer, term: Term, c: Exact, policy: Term) -> bool:
    product = Product(term.bound, term.args)
    value, *more = product.uses(policy)
    if more or value.op not in ("EV", "EQ") or any(policy in arg.free for arg in value.args[1:]):
        return False
    return all_nonnegative(nf.theory.domain, {product.changed(drop=[value]).term: c})


def _averaged(poly: Poly, policy: Term, s: Term, a: Term) -> Term | None:
    """f(a), if the polynomial is Σ π(a|s) f(a) and f does not involve π."""
    terms = []
    for term, c in poly.items():
        product = Product.opened(term)
        weight, *more = product.uses(policy)
        if more or weight.op != "pi" or policy in s.free:
            return None
        _, state, action = weight.args
        if state != s or action not in product.bound:
            return None
        terms.append(mul(num(c), substitute(product.changed([action], [weight]).term, {action: a})))
    return add(*terms)
