"""The only makers of a Theorem. Each replays the evidence that it is given."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from ...algebra.exact import ONE, ZERO, Exact, Ratio, coefficients, denominator, substitute, symbol
from ...errors import TooLargeError
from .. import terms
from ..terms import ACTION, STATE, Claim, Term, binder, index, minus, negative
from .normal import Normalizer, Poly, scaled
from .order import MOVES, Fact, Goal, is_evident
from .theory import GiveUpError, Rule, Theory

FAILURES = (GiveUpError, TooLargeError, RecursionError, ZeroDivisionError)


class Proof(NamedTuple):
    """A move of `order` with its arguments, and a proof for each goal that it leaves.

    With no move, the goal must be evident.
    """

    move: str = ""
    arguments: tuple[Any, ...] = ()
    rest: tuple[Proof, ...] = ()


class Theorem(NamedTuple):
    """Python cannot seal a constructor, so a theorem keeps what is needed to check it again."""

    claim: Claim
    reasons: frozenset[str]  # rules, lemmas and the labels of hypotheses
    off: frozenset[str] = frozenset()
    proofs: tuple[Proof, ...] = ()


def from_zero(theory: Theory, term: Term) -> Term:
    """With each whole variable counted from its least value, so that all range from 0."""
    return terms.substitute(term, {k: index(k, least) for k, least in theory.least})


def by_normal_form(nf: Normalizer, claim: Claim) -> Theorem | None:
    """The two sides are equal if their difference normalises to nothing."""
    try:
        if claim.sign != "<" and not nf(from_zero(nf.theory, claim.gap)):
            return Theorem(claim, frozenset(nf.used), frozenset(nf.off))
    except FAILURES:
        pass
    return None


def goals(nf: Normalizer, claim: Claim) -> list[Goal]:
    gap = nf(from_zero(nf.theory, claim.gap))
    return (
        [Goal(gap), Goal(scaled(gap, -ONE))]
        if claim.sign == "="
        else [Goal(gap, claim.sign == "<")]
    )


def by_order(nf: Normalizer, claim: Claim, proofs: Sequence[Proof]) -> Theorem:
    """An inequality, or an equation as two of them. Raises GiveUpError if a move does not hold."""
    reasons: set[str] = set()
    pending = list(zip(goals(nf, claim), proofs, strict=True))
    while pending:
        goal, (move, arguments, rest) = pending.pop()
        if move:
            pending += zip(MOVES[move](nf, goal, *arguments), rest, strict=True)  # type: ignore[operator]
            reasons |= arguments[0].reasons if move == "use" else set()
        elif not is_evident(nf, goal):
            raise GiveUpError
    return Theorem(claim, frozenset(reasons), frozenset(nf.off), tuple(proofs))


def chained(first: Theorem, second: Theorem) -> Theorem | None:
    """From x ≤ y and y ≤ z, x ≤ z. An equation may be turned round."""

    def ways(claim: Claim) -> list[Claim]:
        return [claim, Claim(claim.right, "=", claim.left)] if claim.sign == "=" else [claim]

    for a in ways(first.claim):
        for b in ways(second.claim):
            sign = max(a.sign, b.sign, key="=≤<".index)
            for low, high in ((a, b), (b, a)):
                if low.right == high.left:
                    return Theorem(
                        Claim(low.left, sign, high.right), first.reasons | second.reasons
                    )
    return None


def given(theory: Theory) -> list[Fact]:
    """The hypotheses, and that each greedy choice attains its maximum."""
    found = [_fact(theory, h.claim, h.general, [h.label]) for h in theory.hypotheses]
    for action, variable, value, state, label in theory.choices:
        attained = Claim(
            binder("max", variable, value), "=", terms.substitute(value, {variable: action})
        )
        found.append(_fact(theory, attained, [state] if state else [], [label]))
    return found


def as_fact(theory: Theory, theorem: Theorem, name: str, rests_on: Iterable[str]) -> Fact:
    """A theorem holds for every state and action that no hypothesis singles out."""
    fixed = {v for h in theory.hypotheses for v in h.claim.free - h.general}
    general = [v for v in theorem.claim.free - fixed if v.sort in (STATE, ACTION)]
    return _fact(theory, theorem.claim, general, [name, *rests_on])


def by_induction(theory: Theory, theorem: Theorem, n: Term, name: str) -> Fact:
    """From v ≤ T v, that v ≤ T^n v, and likewise for ≥. An axiom: T is monotone."""
    left, sign, right = theorem.claim
    fixed = {v for h in theory.hypotheses for v in h.claim.free - h.general}
    for v, applied in ((left, right), (right, left)):
        if (
            applied.op == "iterate"
            and applied.args[2] == index(1)
            and sign == "≤"
            and min(n.value) >= 0
        ):
            body, policy, _, s = applied.args
            if (
                s.op == "var"
                and s not in fixed
                and s not in body.free - {*applied.bound}
                and terms.substitute(body, {applied.bound[0]: s}) == v
            ):
                repeated = Term("iterate", [body, policy, n, s], bound=applied.bound)
                claim = Claim(v, sign, repeated) if v is left else Claim(repeated, sign, v)
                return _fact(theory, claim, [s], [name, *theorem.reasons])
    raise GiveUpError


def _fact(theory: Theory, claim: Claim, general: Collection[Term], reasons: Iterable[str]) -> Fact:
    names = {v: terms.fresh(v.sort) for v in sorted(general, key=repr)}
    gap = from_zero(theory, terms.substitute(claim.gap, names))
    return Fact(gap, claim.sign, tuple(names.values()), frozenset(reasons))


def halves(fact: Fact) -> list[Fact]:
    """An equation as two inequalities."""
    if fact.sign != "=":
        return [fact]
    return [fact._replace(sign="≤"), fact._replace(term=negative(fact.term), sign="≤")]


class System:
    """Equations between particular quantities, each solved for one unknown.

    Every product of the normal form counts as an unknown, beside the real constants.
    """

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.solved: list[tuple[str, Exact, frozenset[str]]] = []
        self._unknowns: dict[Term, Exact] = {Term("sum"): ONE}

    def value(self, term: Term) -> tuple[Exact, frozenset[str]]:
        """With the equations put in, and the labels of those that were used."""
        poly: Poly = Normalizer(self.theory, [Rule.AVERAGE, Rule.LOOKAHEAD, Rule.OPTIMALITY])(term)
        used = frozenset[str]()
        result: Exact = ZERO
        for product, c in poly.items():
            result += c * self._unknowns.setdefault(product, symbol(f"#{len(self._unknowns):04}"))
        for name, solution, labels in self.solved:
            if isinstance(result, Ratio) and name in result.names:
                result, used = substitute(result, {name: solution}), used | labels
        return result, used

    def add(self, left: Term, right: Term, label: str) -> bool:
        """Take in an equation. False if it contradicts the others, in which case it is left out."""
        gap, used = self.value(minus(right, left))
        if not isinstance(gap, Ratio):
            return not gap
        for name in sorted(gap.names, key=lambda name: (name[0] != "#", name == "gamma")):
            line = coefficients(gap * denominator(gap), name)
            if (
                line
                and len(line) == 2
                and (not isinstance(line[1], Ratio) or 0 not in self.theory.domain.signs(line[1]))
            ):
                self.solved.append((name, -line[0] / line[1], used | {label}))
                break
        return True

    def proves(self, claim: Claim) -> Theorem | None:
        gap, used = self.value(claim.gap)
        signs = self.theory.domain.signs(gap)
        holds = signs <= {"=": {0}, "≤": {0, 1}, "<": {1}}[claim.sign]
        return Theorem(claim, used) if holds else None
