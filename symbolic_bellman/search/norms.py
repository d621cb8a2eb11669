"""Error bounds as a person finds them: triangle inequalities and contractions between sup norms.

Value functions are points. Each pair of points takes the rule that bounds its distance best when
numbers are put in. The kernel then proves each rule that was taken, and their combination.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple, TypeAlias

from flint import fmpq

from ..algebra import exact
from ..algebra.exact import ONE, ZERO, Exact
from ..logic.kernel.facts import Fact, contraction, counted_from_zero, given
from ..logic.kernel.normal import Poly
from ..logic.kernel.rewriting import Rewriter
from ..logic.kernel.theorems import FAILURES, Proof, Theorem, as_fact, by_order, goals
from ..logic.kernel.theory import GiveUpError, Rule, Theory, require
from ..logic.terms import (
    GAMMA,
    STATE,
    Claim,
    Term,
    add,
    atom,
    binder,
    index,
    minus,
    mul,
    num,
    offset,
    substitute,
)
from .inequalities import Search
from .lemmas import CONTRACTION, X, applied

TRIANGLE = "triangle inequality"
SWITCHED_OFF = (Rule.OPERATOR, Rule.AVERAGE, Rule.OPTIMALITY, Rule.RECURSION)
MOST_POINTS, ROUNDS, NODES = 8, 60, 30
TRIAL_GAMMA, UNBOUNDED = fmpq(3, 5), 1e6
POWER = "#power"  # stands for γ^k while the weights are solved for
Pair: TypeAlias = tuple[Term, Term]  # of points, which are terms in X


class Bound(NamedTuple):
    """A distance is at most `known`, plus γ^steps times the sum of the distances `via`."""

    via: tuple[Pair, ...] = ()
    operator: Term | None = None
    steps: Term = index(0)
    known: Exact = ZERO
    sign: str = "≤"


def by_norms(
    claim: Claim, theory: Theory, facts: Sequence[Fact], forbidden: Collection[str]
) -> Theorem | None:
    with suppress(*FAILURES):
        return _Space(theory, facts, forbidden).prove(claim)
    return None


def _pair(u: Term, v: Term) -> Pair:
    return (u, v) if u.key < v.key else (v, u)


def _distance(pair: Pair) -> Term:
    return binder("max", X, atom("abs", minus(*pair)))


class _Space:
    def __init__(self, theory: Theory, facts: Sequence[Fact], forbidden: Collection[str]) -> None:
        self.theory, self.facts, self.forbidden = theory, facts, forbidden
        self.nf = Rewriter(theory, {*SWITCHED_OFF, *forbidden})
        self.points: dict[Term, None] = {}
        self.bounds: dict[Pair, list[Bound]] = {}

    def prove(self, claim: Claim) -> Theorem:
        wanted = goals(self.nf, claim)
        sizes = self.distances(wanted[0].poly)
        demand = {pair: -c for pair, c in sizes.items() if not self.theory.domain.nonnegative(c)}
        if gap := self.difference(wanted[0].poly):
            demand[_pair(*gap[0])] = gap[2]
        require(demand and (claim.sign != "=" or not sizes))
        self.take_in_facts()
        self.take_in_operators()
        rules = self.best_rules(free=sizes.keys() - demand.keys())
        shared = [(self.derived(pair, rules[pair]), w) for pair, w in _weights(demand, rules)]
        proofs = []
        for goal in wanted:
            uses, proof = list(shared), Proof()
            if gap := self.difference(goal.poly):
                pair, s, c = gap
                below = Claim(substitute(minus(*pair), {X: s}), "≤", _distance(pair))
                uses.append((self.lemma(below), num(c)))
            for fact, weight in uses:
                proof = Proof("use", (fact, {}, weight), (proof,))
            proofs.append(proof)
        return by_order(self.nf, claim, proofs)

    def point(self, term: Term) -> Term:
        """In its normal form, so that equal points are one."""
        products = list(self.nf(term))
        require(len(products) == 1 and len(products[0].args) == 1 and not products[0].bound)
        return products[0].args[0]

    def difference(self, poly: Poly) -> tuple[Pair, Term, Exact] | None:
        """(u, v), s and c, if the polynomial subtracts c (u(s) − v(s)) and has no other values."""
        own = [p for p in poly if any(v.sort == STATE for v in p.free)]
        states = {v for p in own for v in p.free if v.sort == STATE}
        if len(own) != 2 or len(states) != 1 or poly[own[0]] != -poly[own[1]]:
            return None
        u, v = sorted(own, key=lambda p: self.theory.domain.nonnegative(poly[p]))
        (s,) = states
        pair = self.point(substitute(u, {s: X})), self.point(substitute(v, {s: X}))
        self.points |= dict.fromkeys(pair)
        return pair, s, poly[v]

    def distances(self, poly: Poly) -> dict[Pair, Exact]:
        """The coefficient of each ‖u − v‖, with no regard to factors such as γ^k."""
        found = {}
        for product, c in poly.items():
            for top in (f for f in product.args if f.op == "max" and not product.bound):
                require([v.sort for v in top.bound] == [STATE])
                size = self.point(substitute(top.args[0], {top.bound[0]: X}))
                gap = self.difference(self.nf(size.args[0])) if size.op == "abs" else None
                if gap is None:
                    raise GiveUpError
                found[_pair(*gap[0])] = c
        return found

    def take_in_facts(self) -> None:
        """Those that bound a distance by a constant, or say that two points are one."""
        for fact in (*given(self.theory), *self.facts):
            with suppress(GiveUpError):
                poly = self.nf(fact.term)
                if fact.sign == "=" and len(poly) == 2 and (gap := self.difference(poly)):
                    self.bounds.setdefault(_pair(*gap[0]), []).append(Bound())
                elif len(poly) == 2 and Term("sum") in poly:
                    for pair, c in self.distances(poly).items():
                        bound = Bound(
                            known=-poly[Term("sum")] / c, sign=fact.sign.replace("=", "≤")
                        )
                        if self.theory.domain.nonnegative(-c):
                            self.bounds.setdefault(pair, []).append(bound)

    def take_in_operators(self) -> None:
        """The points that operators start from or last passed, and contractions between points."""
        repeated = [u for u in self.points if u.op == "iterate"]
        operators = dict.fromkeys(u.args[1] for u in repeated)
        counts = dict.fromkeys([index(1), *(u.args[2] for u in repeated)])
        for u in repeated:
            start = substitute(u.args[0], {u.bound[0]: X})
            for n in (index(0), index(u.args[2], -1)):
                if min(n.value) >= 0:
                    self.points[self.point(applied(u.args[1], n, start))] = None
        require(len(self.points) <= MOST_POINTS)
        if CONTRACTION in self.forbidden:
            return
        for operator, n in ((x, n) for x in operators for n in counts if min(n.value) >= 0):
            images = {u: self.point(applied(operator, n, u)) for u in self.points}
            for (u, Tu), (v, Tv) in combinations(images.items(), 2):
                if Tu in self.points and Tv in self.points and Tu != Tv:
                    self.bounds.setdefault(_pair(Tu, Tv), []).append(
                        Bound((_pair(u, v),), operator, n)
                    )

    def best_rules(self, free: Collection[Pair]) -> dict[Pair, Bound]:
        """Shortest paths. The `free` distances stand on the greater side, and need no rule."""
        pairs = [_pair(u, v) for u, v in combinations(self.points, 2)]
        place = {pair: n for n, pair in enumerate(pairs)}
        options = [
            (place[pair], rule, [place[x] for x in rule.via], *_trial_numbers(rule))
            for pair in pairs
            if pair not in free
            for rule in (*self.bounds.get(pair, ()), *self.triangles(pair))
        ]
        cost = [1.0 if pair in free else UNBOUNDED for pair in pairs]
        rules = {}
        for _ in range(ROUNDS):
            before = list(cost)
            for n, rule, via, known, factor in options:
                if (bound := known + factor * sum([cost[x] for x in via])) < cost[n] - 1e-9:
                    cost[n], rules[pairs[n]] = bound, rule
            if cost == before:
                break
        return rules

    def triangles(self, pair: Pair) -> Iterator[Bound]:
        u, v = pair
        return (Bound((_pair(u, w), _pair(w, v))) for w in self.points if w not in pair)

    def derived(self, pair: Pair, rule: Bound) -> Fact:
        rest = mul(atom("pow", GAMMA, rule.steps), add(*map(_distance, rule.via)))
        claim = Claim(_distance(pair), rule.sign, add(num(rule.known), rest))
        if not rule.via:
            return self.lemma(claim, self.facts, assuming=True)
        if rule.operator is None:
            return self.lemma(claim, names=[TRIANGLE])
        (u, v), operator, n = rule.via[0], rule.operator, rule.steps
        return self.lemma(
            claim, [contraction(operator, n, X, *x, CONTRACTION) for x in ((u, v), (v, u))]
        )

    def lemma(
        self,
        claim: Claim,
        facts: Sequence[Fact] = (),
        names: Sequence[str] = (),
        assuming: bool = False,
    ) -> Fact:
        """From these facts and, if `assuming`, the hypotheses."""
        bare = replace(self.theory, hypotheses=(), choices=())
        theory = counted_from_zero(self.theory if assuming else bare)
        search = Search(claim, theory, facts, {Rule.OPERATOR, *self.forbidden})
        if (theorem := search.run(NODES, coinduct=False)) is None:
            raise GiveUpError
        return as_fact(theory, theorem, [*theorem.reasons, *names], general=False)


def _trial_numbers(rule: Bound) -> tuple[float, float]:
    """Its constant and its factor, with 1 for every symbol but γ."""
    at: dict[str, Exact] = dict.fromkeys(exact.symbols_of(rule.known), ONE)
    known = exact.substitute(rule.known, {**at, "gamma": TRIAL_GAMMA})
    return float(known) if isinstance(known, fmpq) else UNBOUNDED, float(TRIAL_GAMMA) ** sum(
        rule.steps.value
    )


def _weights(
    demand: Mapping[Pair, Exact], rules: Mapping[Pair, Bound]
) -> Iterator[tuple[Pair, Term]]:
    """How much of each rule it takes: w(p) = demand(p) + Σ_q w(q) × the share of p in q's rule."""
    pairs = list(demand)
    require(all(pair in rules for pair in pairs))
    for pair in pairs:
        pairs += [x for x in rules[pair].via if x in rules and x not in pairs]
    counts = {index(rules[p].steps, -offset(rules[p].steps)) for p in pairs} - {index(0)}
    require(len(counts) <= 1)

    def share(p: Pair, rule: Bound) -> Exact:
        power = exact.symbol(POWER) if rule.steps.args else ONE
        result: Exact = GAMMA.value ** offset(rule.steps) * power * rule.via.count(p)
        return result

    rows = [
        [int(p == q) - share(p, rules[q]) for q in pairs] + [demand.get(p, ZERO)] for p in pairs
    ]
    for n in range(len(rows)):  # I minus a matrix that shrinks needs no exchange of rows
        pivot = [x / rows[n][n] for x in rows[n]]
        rows = [[x - row[n] * y for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows[n] = pivot
    for pair, row in zip(pairs, rows, strict=True):
        multiples = exact.coefficients(row[-1], POWER)
        if multiples is None:
            raise GiveUpError
        powers = [atom("pow", GAMMA, k) for k in counts]
        yield pair, add(*(mul(num(c), *powers * n) for n, c in enumerate(multiples)))
