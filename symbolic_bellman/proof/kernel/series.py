"""Sums over time. Σ_{k=a}^{b} is tail(a) − tail(b + 1), and each tail has one standard form.

A tail that does not converge is only a name for an antidifference. It always stands with the other
end of its finite sum, and nothing takes it for a sum of non-negative terms.
"""

from __future__ import annotations

from math import comb

from ...algebra.exact import ONE, Exact
from ..terms import (
    GAMMA,
    INFINITY,
    WHOLE,
    Term,
    add,
    atom,
    closed_parts,
    fixed_point,
    fresh,
    index,
    minus,
    mul,
    multiple,
    negative,
    num,
    offset,
    rewritten,
    substitute,
    total,
)
from .normal import Normalizer, Poly, Product, alone, term_of
from .signs import decays
from .theory import GiveUpError, Rule


def as_tails(nf: Normalizer, term: Term) -> Term | Poly:
    body, low, high = term.args
    if high != INFINITY and not (length := index(high, (-1, low), 1)).args:
        if offset(length) < 0:
            raise GiveUpError
        nf.spend(offset(length))
        return add(
            *(substitute(body, {term.bound[0]: index(low, n)}) for n in range(offset(length)))
        )
    k = fresh(WHOLE)  # from 0, like every other whole variable
    poly = nf(substitute(body, {term.bound[0]: index(low, k)}))
    ends = atom("from", index(k), index(0))
    if high != INFINITY:
        ends = minus(ends, atom("from", index(k), length))
    elif not all(decays(nf.theory.domain, product.args, k) for product in poly):
        return alone(Term("series", [term_of(poly), index(0), high], bound=[k]))
    return total([k], ends, term_of(poly))


def first_term(product: Product, start: Term, at: Term) -> Term:
    """The tail that begins with the factor `start`, at one value of its variable."""
    k = start.args[0].args[0]
    bound, factors = product.changed([k], [start])
    return Product(bound, tuple(substitute(factor, {k: at}) for factor in factors)).term


def starting_at(product: Product, start: Term, low: Term) -> Product:
    return product.changed(drop=[start], put=[atom("from", start.args[0], low)])


def tail(nf: Normalizer, product: Product, start: Term) -> Term | None:
    """Sum it if it is geometric. Or else make k the earliest time in it, and start at no offset."""
    k, low = start.args[0].args[0], start.args[1]
    own = product.changed(drop=[start]).uses(k)
    base = next((f.value for f in own if f.op == "exp"), ONE)
    others = [f for f in own if f.op != "exp"]
    rest = product.changed([k], [start, *own])
    if all(f == k for f in others) and (base != 1 or not others) and nf.may(Rule.GEOMETRIC):
        return rest.changed(
            put=[_geometric(base, len(others), low) if base != 1 else negative(low)]
        ).term

    times = [
        t for f in others if f.op != "from" for t in closed_parts(f, WHOLE) if multiple(t, k) == 1
    ]
    earliest = min(
        times, key=lambda t: (len(t.args), [v.key for v in t.args], offset(t)), default=index(k)
    )
    if earliest != index(k):
        ahead = index(earliest, (-1, k))
        moved = [substitute(f, {k: index(k, (-1, ahead))}) for f in own]
        return product.changed(
            drop=[start, *own], put=[atom("from", index(k), index(low, ahead)), *moved]
        ).term

    if [f.op for f in others] == ["R"] and base == GAMMA.value and others[0].args[1] == index(k):
        if not nf.written_out and nf.may(Rule.DEFINITION_OF_G):
            return rest.changed(
                put=[atom("pow", GAMMA, low), atom("G", others[0].args[0], low)]
            ).term
    elif [f.op for f in others] == ["G"] and base != GAMMA.value and others[0].args[1] == index(k):
        if nf.may(Rule.RECURSION):  # (1 − γ/b) Σ b^k G_k = Σ b^k R_k − (γ/b) b^low G_low
            ratio = GAMMA.value / base
            rewards = product.changed(drop=others, put=[atom("R", *others[0].args)]).term
            return mul(
                num(1 / (1 - ratio)),
                minus(rewards, mul(num(ratio), first_term(product, start, low))),
            )

    if not offset(low) or not nf.may(Rule.SHIFT):
        return None
    if offset(low) < 0:
        return add(first_term(product, start, low), starting_at(product, start, index(low, 1)).term)
    before = index(low, -1)
    return minus(starting_at(product, start, before).term, first_term(product, start, before))


def _geometric(base: Exact, power: int, low: Term) -> Term:
    """Σ_{k ≥ low} k^power base^k."""
    if power > 8:
        raise GiveUpError
    lower = (mul(num(base * comb(power, j)), _geometric(base, j, low)) for j in range(power))
    return mul(num(1 / (1 - base)), add(mul(*[low] * power, atom("pow", num(base), low)), *lower))


def limit(nf: Normalizer, term: Term) -> Poly | None:
    """As k → ∞, T^k v tends to the fixed point of T, and a shrinking power to 0."""
    k = fresh(WHOLE)
    body = substitute(term.args[0], {term.bound[0]: k})

    def converged(part: Term) -> Term | None:
        if part.op == "iterate" and multiple(part.args[2], k) > 0 and k not in part.args[0].free:
            return fixed_point(part.args[1], part.args[3])
        return (
            None if part.op in ("add", "sum", "max", "abs") else part
        )  # only these are continuous

    settled = rewritten(body, converged)
    poly = nf(body if k in settled.free else settled)
    vanishing = [product for product in poly if k in product.free]
    if not all(decays(nf.theory.domain, product.args, k) for product in vanishing) or not nf.may(
        Rule.LIMIT
    ):
        return None
    return {product: c for product, c in poly.items() if product not in vanishing}
