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
from .signs import converges, decays, shrinks
from .theory import GiveUpError, Rule

_CONTINUOUS = ("add", "sum", "max", "abs")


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
    """Sum it if it is geometric. Else make k the earliest time in it, and start at no offset."""
    k, low = start.args[0].args[0], start.args[1]
    own = product.changed(drop=[start]).uses(k)
    base = next((f.value for f in own if f.op == "exp"), ONE)
    others = [f for f in own if f.op != "exp"]
    rest = product.changed([k], [start, *own])
    if all(f == k for f in others) and (base != 1 or not others) and nf.may(Rule.GEOMETRIC):
        summed = negative(low) if base == 1 else _geometric(base, len(others), low)
        return rest.changed(put=[summed]).term

    if (ahead := index(_earliest(others, k), (-1, k))) != index(0):
        moved = [substitute(f, {k: index(k, (-1, ahead))}) for f in own]
        later = atom("from", index(k), index(low, ahead))
        return product.changed(drop=[start, *own], put=[later, *moved]).term

    if len(others) == 1 and others[0].op in ("R", "G") and others[0].args[1] == index(k):
        op, path, ratio = others[0].op, others[0].args[0], GAMMA.value / base
        if op == "R" and ratio == 1 and not nf.written_out and nf.may(Rule.DEFINITION_OF_G):
            return rest.changed(put=[atom("pow", GAMMA, low), atom("G", path, low)]).term
        if op == "G" and ratio != 1 and nf.may(Rule.RECURSION):
            # (1 − γ/b) Σ b^k G_k = Σ b^k R_k − (γ/b) b^low G_low
            rewards = product.changed(drop=others, put=[atom("R", path, index(k))]).term
            first = mul(num(ratio), first_term(product, start, low))
            return mul(num(1 / (1 - ratio)), minus(rewards, first))

    if not offset(low) or not nf.may(Rule.SHIFT):
        return None
    if offset(low) < 0:
        return add(first_term(product, start, low), starting_at(product, start, index(low, 1)).term)
    before = index(low, -1)
    return minus(starting_at(product, start, before).term, first_term(product, start, before))


def _earliest(factors: list[Term], k: Term) -> Term:
    """Of the times that move with k, the one with the fewest variables and the least offset."""
    times = (t for f in factors if f.op != "from" for t in closed_parts(f, WHOLE))
    return min(
        (t for t in times if multiple(t, k) == 1),
        key=lambda t: (len(t.args), [v.key for v in t.args], offset(t)),
        default=index(k),
    )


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
            contracts = shrinks(nf.theory.domain, GAMMA.value)
            return fixed_point(part.args[1], part.args[3]) if contracts else part
        return None if part.op in _CONTINUOUS else part

    settled = rewritten(body, converged)
    poly = nf(body if k in settled.free else settled)
    if not all(_vanishes(nf, product, k) for product in poly if k in product.free):
        return None
    return {p: c for p, c in poly.items() if k not in p.free} if nf.may(Rule.LIMIT) else None


def _vanishes(nf: Normalizer, product: Term, k: Term) -> bool:
    """As k → ∞: a shrinking power, or the ever later tail of a series that converges."""
    first, *more = (f for f in product.args if k in f.free)
    if first.op == "from" and not more and multiple(first.args[1], k) > 0:
        return converges(nf.theory.domain, product)
    return decays(nf.theory.domain, product.args, k)
