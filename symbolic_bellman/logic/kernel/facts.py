"""What a proof may use: hypotheses, bounds on maxima, and one axiom about operators."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from ..terms import (
    GAMMA,
    STATE,
    Claim,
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
)
from .canonical import canonical
from .normal import Normalizer, Product
from .signs import all_nonnegative
from .theory import Theory, require


@dataclass(frozen=True, eq=False)
class Fact:
    """0 `sign` term, for all values of the `general` variables."""

    term: Term
    sign: str
    general: tuple[Term, ...]
    reasons: frozenset[str] = frozenset()  # the hypotheses and lemmas that it rests on
    # The fact that it weakens, the maximum that it bounds, or the theory in which it was proved.
    origin: Fact | Term | Theory | None = None


def is_closed(term: Term) -> bool:
    """Whether it uses no variable that is bound in a normal form."""
    return not any(v.name.startswith("#") for v in term.free)


def from_zero(theory: Theory, term: Term) -> Term:
    """With each whole variable counted from its least value, so that all range from 0."""
    return substitute(term, {k: index(k, least) for k, least in theory.least})


def counted_from_zero(theory: Theory) -> Theory:
    """The same assumptions, for terms that have been through `from_zero`."""
    if not theory.least:
        return theory
    hypotheses = (
        h._replace(claim=Claim(num(0), h.claim.sign, from_zero(theory, h.claim.gap)))
        for h in theory.hypotheses
    )
    choices = (
        c._replace(action=from_zero(theory, c.action), value=from_zero(theory, c.value))
        for c in theory.choices
    )
    return replace(theory, hypotheses=tuple(hypotheses), choices=tuple(choices), least=())


def stated(theory: Theory, claim: Claim, general: Collection[Term], reasons: Iterable[str]) -> Fact:
    """As a fact of no origin, which a proof may use only if the theory gives it."""
    names = {v: fresh(v.sort) for v in sorted(general, key=repr)}
    gap = from_zero(theory, substitute(claim.gap, names))
    return Fact(gap, claim.sign, tuple(names.values()), frozenset(reasons))


def given(theory: Theory) -> list[Fact]:
    """The hypotheses, and that each greedy choice attains its maximum."""
    found = [stated(theory, h.claim, h.general, [h.label]) for h in theory.hypotheses]
    for action, a, value, state, label in theory.choices:
        attained = Claim(binder("max", a, value), "=", substitute(value, {a: action}))
        found.append(stated(theory, attained, [state] if state else [], [label]))
    return found


def lower_bounds(top: Term) -> list[Fact]:
    """A maximum is at least its body anywhere, and |x| is at least x and −x."""
    require(top.op in ("max", "abs") and is_closed(top))
    general, (body,) = Product.opened(top)
    bodies = [body] if top.op == "max" else [body, negative(body)]
    return [Fact(minus(top, x), "≤", general, origin=top) for x in bodies]


def weakenings(nf: Normalizer, fact: Fact) -> Iterator[Fact]:
    """Where a fact subtracts a maximum or an |x|, it stays true with a lower bound of that."""
    domain, sign = nf.theory.domain, "<" if fact.sign == "<" else "≤"
    for term in (fact.term, negative(fact.term)) if fact.sign == "=" else (fact.term,):
        for product, c in nf(term).items():
            tops = [f for f in product.args if f.op in ("max", "abs")]
            if product.bound or not tops:
                continue
            weight = mul(num(-c), Product((), product.args).changed(drop=tops[-1:]).term)
            for bound in lower_bounds(tops[-1]) if all_nonnegative(domain, nf(weight)) else ():
                weaker = add(term, mul(weight, bound.term))
                yield Fact(weaker, sign, fact.general + bound.general, fact.reasons, fact)


def is_derived(nf: Normalizer, fact: Fact) -> bool:
    """Whether it is given, was proved from no more than is assumed here, or can be made again."""
    if isinstance(fact.origin, Theory):
        theories = nf.theory, counted_from_zero(nf.theory)
        return any(theory.entails(fact.origin, fact.term.free) for theory in theories)
    if isinstance(fact.origin, Fact):
        sources = list(weakenings(nf, fact.origin)) if is_derived(nf, fact.origin) else []
    else:
        sources = lower_bounds(fact.origin) if fact.origin else given(nf.theory)
    return any(_says_the_same(fact, source) for source in sources)


def _says_the_same(fact: Fact, other: Fact) -> bool:
    own, others = ((x.sign, x.reasons, [v.sort for v in x.general]) for x in (fact, other))
    if own != others:
        return False
    renamed = substitute(fact.term, dict(zip(fact.general, other.general, strict=True)))
    return renamed == other.term or canonical(renamed) == canonical(other.term)


def contraction(policy: Term, n: Term, x: Term, u: Term, v: Term, name: str) -> Fact:
    """T^n u − T^n v ≤ γ^n max(u − v), for u and v in the state x. An axiom."""
    s = fresh(STATE)
    require(min(n.value) >= 0)
    moved = minus(binder("iterate", x, u, policy, n, s), binder("iterate", x, v, policy, n, s))
    bound = mul(atom("pow", GAMMA, n), binder("max", x, minus(u, v)))
    return Fact(minus(bound, moved), "≤", (s,), frozenset([name]), Theory())
