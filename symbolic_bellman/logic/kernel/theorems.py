"""The only makers of a Theorem. Each replays the evidence that it is given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...algebra.exact import ONE, ZERO, Exact, Ratio, coefficients, denominator, substitute, symbol
from ...errors import TooLargeError
from .. import terms
from ..terms import ACTION, STATE, Claim, Term, index, minus
from .canonical import canonical
from .facts import Fact, from_zero, is_closed, is_derived, stated
from .normal import Normalizer, Poly, accumulate, scaled
from .order import MOVES, Goal, is_evident
from .rewriting import Rewriter
from .theory import GiveUpError, Rule, Theory, require

MOST_DIVISORS = 4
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
    theory: Theory  # what it assumes
    reasons: frozenset[str]  # rules, lemmas and the labels of hypotheses
    off: frozenset[str] = frozenset()
    proofs: tuple[Proof, ...] = ()


def by_normal_form(nf: Normalizer, claim: Claim) -> Theorem | None:
    """The two sides are equal if their difference normalises to nothing."""
    try:
        if claim.sign in ("=", "≤") and not _cleared(
            nf, nf.by_terms(from_zero(nf.theory, claim.gap))
        ):
            return Theorem(claim, nf.theory.using(nf.used), frozenset(nf.used), frozenset(nf.off))
    except FAILURES:
        pass
    return None


def _cleared(nf: Normalizer, poly: Poly) -> Poly:
    """Times each divisor that is a sum. It is 0 just if the polynomial is."""
    for _ in range(MOST_DIVISORS):
        divisors = (
            canonical(f)
            for product in poly
            for f in product.args
            if f.op == "inv" and f.args[0].op == "add" and is_closed(f)
        )
        if (inverse := next(divisors, None)) is None:
            break
        result: Poly = {}
        for product, c in poly.items():
            factors = list(product.args)
            own = next((f for f in factors if f.op == "inv" and canonical(f) == inverse), None)
            factors.remove(own) if own else factors.append(inverse.args[0])
            accumulate(result, nf(Term("sum", factors, bound=product.bound)), c)
        poly = result
    return poly


def goals(nf: Normalizer, claim: Claim) -> list[Goal]:
    gap = nf(from_zero(nf.theory, claim.gap))
    if claim.sign == "=":
        return [Goal(gap), Goal(scaled(gap, -ONE))]
    require(claim.sign in ("≤", "<"))
    return [Goal(gap, strict=claim.sign == "<")]


def by_order(nf: Normalizer, claim: Claim, proofs: Sequence[Proof]) -> Theorem:
    """An inequality, or an equation as two of them. Raises GiveUpError if a move does not hold."""
    reasons: set[str] = set()
    pending = _paired(goals(nf, claim), proofs)
    while pending:
        goal, (move, arguments, rest) = pending.pop()
        if move == "use":
            require(is_derived(nf, arguments[0]))
            reasons |= arguments[0].reasons
        if move:
            require(move in MOVES)
            pending += _paired(MOVES[move](nf, goal, *arguments), rest)
        else:
            require(is_evident(nf, goal))
    theory = nf.theory.using({*reasons, *nf.used})
    return Theorem(claim, theory, frozenset(reasons), frozenset(nf.off), tuple(proofs))


def _paired(wanted: list[Goal], proofs: Sequence[Proof]) -> list[tuple[Goal, Proof]]:
    require(len(wanted) == len(proofs))
    return list(zip(wanted, proofs, strict=True))


def chained(first: Theorem, second: Theorem) -> Theorem | None:
    """From x ≤ y and y ≤ z, x ≤ z. An equation may be turned round."""

    def ways(claim: Claim) -> list[Claim]:
        return [claim, Claim(claim.right, "=", claim.left)] if claim.sign == "=" else [claim]

    for a in ways(first.claim):
        for b in ways(second.claim):
            sign = max(a.sign, b.sign, key="=≤<".index)
            for low, high in ((a, b), (b, a)):
                if low.right == high.left:
                    theory = _united(first.theory, second.theory)
                    claim = Claim(low.left, sign, high.right)
                    return Theorem(claim, theory, first.reasons | second.reasons)
    return None


def _united(a: Theory, b: Theory) -> Theory:
    least = dict(sorted((*a.least, *b.least), key=lambda pair: pair[1]))
    return Theory(
        a.domain if a.domain == b.domain else a.domain + b.domain.constraints,
        tuple(dict.fromkeys(a.hypotheses + b.hypotheses)),
        tuple(dict.fromkeys(a.choices + b.choices)),
        a.deterministic | b.deterministic,
        tuple(least.items()),
        a.reward_on or b.reward_on,
        tuple(dict.fromkeys(a.values + b.values)),
    )


def as_fact(theory: Theory, theorem: Theorem, names: Iterable[str], general: bool = True) -> Fact:
    """A theorem holds for every state and action that its hypotheses do not single out."""
    require(theory.entails(theorem.theory, theorem.claim.free))
    free = theorem.claim.free - theorem.theory.fixed
    places = [v for v in free if v.sort in (STATE, ACTION) and general]
    assumed = [h.label for h in theorem.theory.hypotheses] + [
        c.label for c in theorem.theory.choices
    ]
    fact = stated(theory, theorem.claim, places, [*names, *assumed])
    return replace(fact, origin=replace(theorem.theory, least=theory.least))


def by_induction(theory: Theory, theorem: Theorem, n: Term, name: str) -> Fact:
    """From v ≤ T v, that v ≤ T^n v, and likewise for ≥. An axiom: T is monotone."""
    left, sign, right = theorem.claim
    require(sign == "≤" and min(n.value) >= 0)
    for v, applied in ((left, right), (right, left)):
        if applied.op != "iterate" or applied.args[2] != index(1):
            continue
        (x,), (body, policy, _, s) = applied.bound, applied.args
        is_arbitrary = s.op == "var" and s not in theory.fixed | body.free | {x}
        if is_arbitrary and terms.substitute(body, {x: s}) == v:
            repeated = terms.binder("iterate", x, body, policy, n, s)
            claim = Claim(v, sign, repeated) if v is left else Claim(repeated, sign, v)
            return as_fact(theory, theorem._replace(claim=claim), [name, *theorem.reasons])
    raise GiveUpError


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
        poly: Poly = Rewriter(self.theory, [Rule.AVERAGE, Rule.LOOKAHEAD, Rule.OPTIMALITY])(term)
        used = frozenset[str]()
        result: Exact = ZERO
        for product, c in poly.items():
            result += c * self._unknowns.setdefault(product, symbol(f"#{len(self._unknowns):04}"))
        for name, solution, labels in self.solved:
            if isinstance(result, Ratio) and name in result.names:
                result, used = substitute(result, {name: solution}), used | labels
        return result, used

    def add(self, left: Term, right: Term, label: str) -> bool:
        """Take in an equation. False, and it is left out, if it contradicts the others."""
        gap, used = self.value(minus(right, left))
        if not isinstance(gap, Ratio):
            return not gap
        for name in sorted(gap.names, key=lambda name: (name[0] != "#", name == "gamma")):
            line = coefficients(gap * denominator(gap), name)
            if line and len(line) == 2 and 0 not in self.theory.domain.signs(line[1]):
                self.solved.append((name, -line[0] / line[1], used | {label}))
                break
        return True

    def proves(self, claim: Claim) -> Theorem | None:
        gap, used = self.value(claim.gap)
        signs = self.theory.domain.signs(gap)
        holds = signs <= {"=": {0}, "≤": {0, 1}, "<": {1}}[claim.sign]
        return Theorem(claim, self.theory, used) if holds else None
