"""What each symbol stands for."""

from __future__ import annotations

from ...algebra import exact
from ..terms import (
    GAMMA,
    INFINITY,
    NUMBER,
    ONE,
    POLICY,
    STATE,
    WHOLE,
    ZERO,
    Term,
    add,
    atom,
    binder,
    fixed_point,
    fresh,
    index,
    lookahead,
    mean_reward,
    minus,
    mul,
    num,
    offset,
    substitute,
    total,
    under_policy,
)
from . import expectations, extrema, series
from .normal import Normalizer, Poly, alone, scaled, term_of
from .signs import shrinks
from .theory import Rule


def unfold(nf: Normalizer, term: Term) -> Term | Poly | None:
    args = term.args
    match term.op:
        case "V" if nf.may(Rule.DEFINITION_OF_V):
            return atom("EV", *args)
        case "Q" if nf.may(Rule.DEFINITION_OF_Q):
            return atom("EQ", *args)
        case "EQ" if nf.may(Rule.LOOKAHEAD):
            x = fresh(STATE)
            return lookahead(args[1], args[2], x, atom("EV", args[0], x))
        case "EV" if nf.may(Rule.AVERAGE):
            return _value(nf, *args)
        case "G" if nf.written_out and nf.may(Rule.DEFINITION_OF_G):
            k = fresh(WHOLE)
            paid = mul(Term("exp", [k], GAMMA.value), atom("R", args[0], index(args[1], k)))
            return binder("series", k, paid, index(0), INFINITY)
        case "G" if offset(args[1]) and nf.may(Rule.RECURSION):
            return _return_nearer_zero(*args)
        case "pi" if args[0] in nf.theory.deterministic:
            return atom("is", args[2], atom("act", args[0], args[1]))
        case "reward" if nf.theory.reward_on:
            return atom("state_reward", args[0 if nf.theory.reward_on == "state" else 2])
        case "steps" if not args[1].args and offset(args[1]) >= 0:
            return _chain(*args)
        case "index":
            return add(
                num(offset(term)),
                *(mul(num(c), k) for c, k in zip(term.value[1:], args, strict=True)),
            )
        case "exp" if args[0].op == "index":
            return _power(nf, num(term.value), args[0])
        case "pow":
            return _power(nf, *args)
        case "inv":
            return _reciprocal(nf, args[0])
        case "inverse":
            return _inverse(nf, term)
        case "iterate":
            return _iterate(nf, term)
        case "series":
            return series.as_tails(nf, term)
        case "limit":
            return series.limit(nf, term)
        case "abs":
            return extrema.absolute(nf, args[0])
        case "max":
            return extrema.maximum(nf, term)
        case "is" if args[1] == ZERO and args[0].sort == NUMBER:
            return alone(atom("is", term_of(_up_to_a_factor(nf, nf(args[0]))), term_of({})))
        case "apply" if any(arg.sort == NUMBER for arg in args[1:]):
            inner = (term_of(nf(arg)) if arg.sort == NUMBER else arg for arg in args[1:])
            return alone(atom("apply", args[0], *inner))
        case "E":
            return expectations.expectation(nf, term)
    return None


def _up_to_a_factor(nf: Normalizer, poly: Poly) -> Poly:
    """It is 0 just where the polynomial is."""
    factor = exact.content(poly.values()) if poly else exact.ONE
    return poly if 0 in nf.theory.domain.signs(factor) else scaled(poly, 1 / factor)


def _value(nf: Normalizer, policy: Term, s: Term) -> Term:
    """Σ π Q. If Q unfolds as well that would never end, and V is Σ γ^k P_π^k r_π instead."""
    if not nf.may(Rule.LOOKAHEAD):
        return under_policy(policy, s, lambda a: atom("EQ", policy, s, a))
    k, x = fresh(WHOLE), fresh(STATE)
    reward = under_policy(policy, x, lambda a: mean_reward(x, a))
    reach = atom("steps", policy, index(k), s, x)
    return total(
        [k, x], atom("from", index(k), index(0)), Term("exp", [k], GAMMA.value), reach, reward
    )


def _return_nearer_zero(path: Term, t: Term) -> Term:
    """G_t = R_t + γ G_{t+1}, used in the direction that brings the constant in t to 0."""
    if offset(t) < 0:
        return add(atom("R", path, t), mul(GAMMA, atom("G", path, index(t, 1))))
    before = index(t, -1)
    return mul(num(1 / GAMMA.value), minus(atom("G", path, before), atom("R", path, before)))


def _chain(policy: Term, n: Term, s: Term, end: Term) -> Term:
    if not offset(n):
        return atom("is", s, end)
    x = end if offset(n) == 1 else fresh(STATE)
    first = under_policy(policy, s, lambda a: atom("P", s, a, x), x)
    return first if x == end else total([x], first, atom("steps", policy, index(n, -1), x, end))


def constant_of(poly: Poly) -> exact.Exact | None:
    if any(product.args or product.bound for product in poly):
        return None
    return next(iter(poly.values()), exact.ZERO)


def _power(nf: Normalizer, base: Term, n: Term) -> Term | Poly:
    poly = nf(base)
    if value := constant_of(poly):
        powers = (
            Term("exp", [k], exact.bounded_power(value, c))
            for c, k in zip(n.value[1:], n.args, strict=True)
        )
        return mul(num(exact.bounded_power(value, offset(n))), *powers)
    if n.args:
        return alone(atom("pow", term_of(poly), n))
    result = nf(ONE)
    for _ in range(abs(offset(n))):
        nf.spend(5)
        result = nf(mul(term_of(result), term_of(poly)))
    return result if offset(n) >= 0 else atom("inv", term_of(result))


def _reciprocal(nf: Normalizer, body: Term) -> Term | Poly:
    poly = nf(body)
    if len(poly) != 1:
        return alone(atom("inv", term_of(poly)))
    ((product, c),) = poly.items()
    if product.bound:
        return scaled(alone(atom("inv", product)), 1 / c)
    if len(product.args) == 1 and product.args[0].op not in ("exp", "inv"):
        return scaled(alone(atom("inv", product.args[0])), 1 / c)
    return mul(num(1 / c), *map(_inverted, product.args))


def _inverted(factor: Term) -> Term:
    if factor.op == "exp":
        return Term("exp", factor.args, 1 / factor.value)
    return factor.args[0] if factor.op == "inv" else atom("inv", factor)


def _inverse(nf: Normalizer, term: Term) -> Term | None:
    """(aI − bP_π)⁻¹ = Σ (b/a)^k P_π^k / a, where |b/a| < 1."""
    matrix, s, end = term.args
    row, column = fresh(STATE), fresh(STATE)
    poly = nf(substitute(matrix, dict(zip(term.bound, (row, column), strict=True))))
    (identity,) = nf(atom("is", row, column))
    for policy in (v for v in term.free if v.sort == POLICY):
        (step,) = nf(atom("steps", policy, index(1), row, column))
        if set(poly) == {identity, step}:
            base, k = -poly[step] / poly[identity], fresh(WHOLE)
            if shrinks(nf.theory.domain, base) and nf.may(Rule.NEUMANN):
                body = mul(
                    num(1 / poly[identity]),
                    Term("exp", [k], base),
                    atom("steps", policy, index(k), s, end),
                )
                return binder("series", k, body, index(0), INFINITY)
    return None


def _iterate(nf: Normalizer, term: Term) -> Term | Poly:
    """T^(n+1) v = T(T^n v), and T^n leaves its fixed point alone."""
    _, policy, n, s = term.args
    x = fresh(STATE)
    v = substitute(term.args[0], {term.bound[0]: x})
    if n == index(0):
        return substitute(v, {x: s})
    if v.op == "iterate" and v.args[1] == policy and v.args[3] == x and x not in v.args[0].free:
        y = fresh(STATE)
        return binder(
            "iterate", y, substitute(v.args[0], {v.bound[0]: y}), policy, index(n, v.args[2]), s
        )
    if nf(v) == nf(fixed_point(policy, x)) and nf.may(Rule.FIXED_POINT):
        return fixed_point(policy, s)
    if offset(n) > 0 and nf.may(Rule.OPERATOR):
        y = fresh(STATE)
        inner = binder("iterate", x, v, policy, index(n, -1), y)
        return under_policy(policy, s, lambda a: lookahead(s, a, y, inner), inner)
    return alone(binder("iterate", x, term_of(nf(v)), policy, n, s))
