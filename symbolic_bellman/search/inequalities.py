"""Searches for the moves that prove an inequality. It only proposes: the kernel replays them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product, takewhile
from typing import Any, NamedTuple

from ..algebra.exact import content
from ..logic.kernel.canonical import canonical
from ..logic.kernel.facts import Fact, given, lower_bounds
from ..logic.kernel.normal import Poly, scaled, term_of
from ..logic.kernel.order import MOVES, Goal, is_evident
from ..logic.kernel.products import draws
from ..logic.kernel.rewriting import Rewriter
from ..logic.kernel.signs import OUTCOME, all_nonnegative, nonnegative
from ..logic.kernel.theorems import FAILURES, Proof, Theorem, by_order, goals
from ..logic.kernel.theory import GiveUpError, Rule, Theory
from ..logic.terms import (
    ACTION,
    GAMMA,
    INFINITY,
    OPTIMAL,
    PATH,
    STATE,
    WHOLE,
    Claim,
    Term,
    closed_parts,
    fresh,
    gap_between,
    mentions,
    mul,
    num,
    parts,
    substitute,
    var,
)
from ..refute.probes import Probes
from .citations import Citation, Library

WORK_A_NODE, MOST_GROWTH = 300, 5
MOST_DEPTH, MOST_DETOURS = 24, 4
SETBACK = 24  # the most badness that a citation may add without being a long shot
TOPS = ("max", "abs")


class Move(NamedTuple):
    name: str
    arguments: tuple[Any, ...]


class Option(NamedTuple):
    """Moves to make in a row. A detour counts as one even if no other option is open."""

    moves: list[Move]
    is_detour: bool = False


def _option(name: str, *arguments: Any, is_detour: bool = False) -> Option:
    return Option([Move(name, arguments)], is_detour)


class Search:
    def __init__(
        self,
        claim: Claim,
        theory: Theory,
        facts: Sequence[Fact] = (),
        forbidden: Collection[str] = (),
        written_out: bool = False,
    ) -> None:
        off = {Rule.OPTIMALITY, *forbidden}
        if not written_out:
            off.add(Rule.AVERAGE)
        if all(v.sort != PATH for v in claim.free):
            off.add(Rule.RECURSION)
        self.claim, self.forbidden = claim, forbidden
        self.nf, self.domain = Rewriter(theory, off, written_out=written_out), theory.domain
        self.library = Library(self.nf, [*given(theory), *facts])
        self.nodes = self.widest = 0
        self.probes: Probes | None = None
        self._failed: dict[Hashable, int] = {}  # the most detours that a goal has failed with
        self._unrolled: set[Term] = set()
        self._path: list[Hashable] = []
        self._weights: dict[tuple[Term, bool], int] = {}

    def run(self, nodes: int, coinduct: bool = True) -> Theorem | None:
        self.nodes, self.nf.work = nodes, nodes * WORK_A_NODE
        with suppress(*FAILURES):
            proofs = [self.deepening(goal, coinduct) for goal in goals(self.nf, self.claim)]
            self.nf.work = nodes * WORK_A_NODE
            return by_order(self.nf, self.claim, proofs)
        return None

    def deepening(self, goal: Goal, coinduct: bool) -> Proof:
        """First the likeliest line alone; then with ever more detours, and false goals dropped."""
        self.widest = len(goal.poly) + MOST_GROWTH
        if not self.probes:
            if proof := self.solve(goal, 0, MOST_DEPTH, coinduct):
                return proof
            self.probes, self._failed = Probes(self.claim, self.nf.theory, self.nf.spend), {}
        for detours in range(MOST_DETOURS + 1):
            if proof := self.solve(goal, detours, MOST_DEPTH, coinduct):
                return proof
        raise GiveUpError

    def solve(self, goal: Goal, detours: int, depth: int, coinduct: bool) -> Proof | None:
        if is_evident(self.nf, goal):
            return Proof()
        key = _likeness(goal)
        if not depth or self._failed.get(key, -1) >= detours:
            return None
        self.nodes -= 1
        if self.nodes < 0:
            raise GiveUpError
        self._path.append(key)
        proof = self.first_proof(goal, detours, depth, coinduct)
        self._path.pop()
        if proof is None:
            self._failed[key] = detours
        return proof

    def first_proof(self, goal: Goal, detours: int, depth: int, coinduct: bool) -> Proof | None:
        tried = False
        for moves, is_detour in self.options(goal, coinduct):
            left = detours - (is_detour or tried)
            if left < 0 and tried:
                break
            if left < 0 or (rests := self.after(goal, moves)) is None:
                continue
            tried, unrolls = True, moves[0].name == "discounted"
            if unrolls:
                self._unrolled = set(moves[0].arguments)
            again = coinduct and not unrolls
            attempts = (self.solve(rest, left, depth - 1, again) for rest in rests)
            proofs = tuple(filter(None, takewhile(bool, attempts)))
            if len(proofs) == len(rests):
                for name, arguments in reversed(moves):
                    proofs = (Proof(name, arguments, proofs),)
                return proofs[0]
        return None

    def after(self, goal: Goal, moves: list[Move]) -> list[Goal] | None:
        """The goals that the moves leave, unless the kernel refuses or one of them is hopeless."""
        rests = [goal]
        try:
            for name, arguments in moves:
                rests = MOVES[name](self.nf, rests[0], *arguments)
        except GiveUpError:
            self.nf.spend(0)  # raises again if the cause was that the work is spent
            return None
        return None if any(map(self.is_hopeless, rests)) else rests

    def is_hopeless(self, goal: Goal) -> bool:
        if is_evident(self.nf, goal):
            return False
        if len(goal.poly) > self.widest or _likeness(goal) in self._path:
            return True
        return bool(self.probes and self.probes.is_negative(goal.poly))

    def badness(self, poly: Poly) -> int:
        """What is left to cancel, and the maxima on the greater side that are still unspent."""
        return sum(self.weight(p, self.domain.nonnegative(c)) for p, c in poly.items())

    def weight(self, p: Term, greater: bool) -> int:
        if (p, greater) not in self._weights:
            has_top = any(f.op in TOPS for f in p.args)
            is_harmless = greater and not has_top and nonnegative(self.domain, p)
            weight = 10 + 2 * len(p.bound) + 9 * (has_top and not greater)
            self._weights[p, greater] = 0 if is_harmless else weight
        return self._weights[p, greater]

    def tops(
        self, poly: Poly, products: Iterable[Term], greater: bool = True
    ) -> list[tuple[Term, Term]]:
        """The maxima and absolute values outside all sums, on one side, each with its product."""
        return [
            (p, canonical(f))
            for p in products
            if self.domain.nonnegative(poly[p]) == greater and not (greater and p.bound)
            for f in p.args
            if f.op in TOPS and f.free.isdisjoint(p.bound)
        ]

    def options(self, goal: Goal, coinduct: bool) -> Iterator[Option]:
        """The likeliest first."""
        poly, is_first_line = goal.poly, not self.probes
        bad = [p for p, c in poly.items() if not all_nonnegative(self.domain, {p: c})] or [*poly]
        if len(self._path) == 1:
            sums = (x for x in parts(self.claim.gap) if x.op == "series" and x.args[2] != INFINITY)
            yield from self.inductions(gap_between(x.args[2], x.args[1]) for x in sums)
        uses = self.uses(goal, bad, coinduct)
        yield from (_option("use", *citation) for change, citation in uses[:3] if change < 0)
        lesser = self.tops(poly, bad, greater=False)
        if len(lesser) > 1:
            for part in self.shares(poly, lesser[0][0], bad):
                yield _option("split", part, is_detour=is_first_line)
        for _, top in lesser[:2]:
            anywhere = [fresh(v.sort) for v in top.bound]
            yield _option("attain", top, anywhere) if anywhere else _option("cases", top)

        # A value is unfolded when the rest of the goal already looks one step on from its state.
        ahead = {part.args[0] for p in poly for part in parts(p) if part.op == "P"}
        unfoldings = self.unfoldings(poly, bad)
        yield from (Option([move]) for s, move in unfoldings if s in ahead)
        averages = self.averages(bad) or self.averages(poly)
        yield from (Option([move]) for move in averages if move.arguments[0].op == "pi")
        yield from (_option("use", *citation) for citation in self.witnesses(poly))
        yield from (Option([move]) for move in averages if move.arguments[0].op != "pi")
        yield from self.inductions(p for p in bad if all(f.op == "exp" for f in p.args))

        unrollings = [
            [Move("discounted", (s,)), *(move for at, move in unfoldings if at == s)]
            for s in dict.fromkeys(s for s, _ in unfoldings)
            if coinduct and s.op == "var" and s not in self.nf.theory.fixed
        ]
        # Values at one state, with nothing else to go on, call for the argument by unrolling.
        states = {x for p in bad for x in closed_parts(p, STATE)}
        is_bare = not ahead and len(states) == 1 and not any(mentions(p, "iterate") for p in bad)
        yield from (Option(moves) for moves in unrollings if is_bare)
        for change, citation in uses:
            if 0 <= change <= SETBACK:
                yield _option("use", *citation, is_detour=is_first_line)
        yield from (Option(moves, is_first_line) for moves in unrollings if not is_bare)
        yield from (Option([move], True) for s, move in unfoldings if s not in ahead)
        yield from (_option("use", *x, is_detour=True) for change, x in uses if change > SETBACK)

    def uses(self, goal: Goal, bad: list[Term], coinduct: bool) -> list[tuple[int, Citation]]:
        """The ten best citations, each with the change in badness that it makes."""
        now, found = self.badness(goal.poly), []
        tops = [top for _, top in self.tops(goal.poly, goal.poly)]
        for citation, rest in self.library.cancelling(goal.poly, bad, tops):
            if coinduct or not self.is_circular(citation):
                is_met = goal.strict and citation.fact.sign == "<"
                found.append((self.badness(rest) - now - is_met, citation))
        return sorted(found, key=lambda use: use[0])[:10]

    def is_circular(self, citation: Citation) -> bool:
        """Unrolling at s gains nothing if its own bound is spent at s again."""
        fact, at, _ = citation
        if fact.reasons or self._unrolled.isdisjoint(at.values()) or mentions(fact.term, "abs"):
            return False
        own = (p for p in self.nf(fact.term) if not p.free.isdisjoint(fact.general))
        return any(f.op == "EV" for p in own for f in p.args)

    def shares(self, poly: Poly, lesser: Term, bad: list[Term]) -> Iterator[Poly]:
        """One maximum against a term of its own on the greater side, as people pair them."""
        size = -poly[lesser]
        for p, c in poly.items():
            if self.domain.nonnegative(c) and (p not in bad or self.tops(poly, [p])):
                for share in dict.fromkeys([c, size * GAMMA.value, size]):
                    yield {lesser: -size, p: share}

    def unfoldings(self, poly: Poly, bad: list[Term]) -> list[tuple[Term, Move]]:
        """For each value outside all sums: its state, and the move that opens it."""
        values = (f for p in bad for f in p.args if f.op == "EV" and f.free.isdisjoint(p.bound))
        policies = {x.args[0] for p in poly for x in parts(p) if x.op in ("pi", "act")}
        found = []
        for value in dict.fromkeys(values):
            by_max = value.args[0] == OPTIMAL and OPTIMAL not in policies
            if (Rule.OPTIMALITY if by_max else Rule.AVERAGE) not in self.forbidden:
                found.append((value.args[1], Move("unfold", (value, by_max))))
        return found

    def witnesses(self, poly: Poly) -> Iterator[Citation]:
        """For a maximum on the greater side that hides sums: its body at a place in the goal."""
        whole = term_of(poly)
        for p, top in self.tops(poly, poly):
            if not any(part.bound for part in parts(top.args[0])):
                continue
            weight = mul(num(poly[p]), *(f for f in p.args if canonical(f) != top))
            for fact in lower_bounds(top):
                places = (closed_parts(whole, v.sort) or [fresh(v.sort)] for v in fact.general)
                for values in islice(product(*places), 4):
                    yield Citation(fact, dict(zip(fact.general, values, strict=True)), weight)

    def averages(self, products: Iterable[Term]) -> list[Move]:
        """Over the distributions that come first, and over discounted time."""
        found: dict[Term, Move] = {}
        for p, f in ((own, factor) for own in products for factor in own.args):
            x = f.args[OUTCOME[f.op]] if f.op in OUTCOME else None
            if x in p.bound and draws(f, x) and f.free.isdisjoint(set(p.bound) - {x}):
                move = Move("average", (substitute(f, {x: fresh(x.sort)}),))
                found.setdefault(substitute(f, {x: var("?", x.sort)}), move)
            elif f.op == "from" and f.args[1].free.isdisjoint(p.bound):
                for power in (g for g in p.args if g.op == "exp" and g.args == f.args[0].args):
                    weight = Term("exp", [fresh(WHOLE)], power.value)
                    found.setdefault(f, Move("termwise", (weight, f.args[1])))
        return list(found.values())

    def inductions(self, terms: Iterable[Term]) -> Iterator[Option]:
        """On the length of a finite sum, or on the exponent of a bare power."""
        counts = {v for x in terms for v in x.free if v.sort == WHOLE and v in self.claim.free}
        yield from (_option("induct", n) for n in sorted(counts, key=repr))


def _likeness(goal: Goal) -> Hashable:
    """The same for short goals that differ only by a factor and in the names of their states."""
    if not 0 < len(goal.poly) < 4:
        return frozenset(goal.poly.items()), goal.strict
    whole = term_of(scaled(goal.poly, 1 / content(goal.poly.values())))
    names = sorted((v for v in whole.free if v.sort in (STATE, ACTION)), key=repr)
    return canonical(Term("sum", [whole], bound=names[:3])), goal.strict
