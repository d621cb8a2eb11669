"""Searches for the moves that prove an inequality. It only proposes: the kernel replays them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product, takewhile
from typing import Any

from .kernel import order
from .kernel.canonical import canonical
from .kernel.normal import Normalizer, Poly, term_of
from .kernel.order import Fact, Goal
from .kernel.products import draws
from .kernel.signs import OUTCOME, all_nonnegative, nonnegative
from .kernel.theorems import FAILURES, Proof, Theorem, by_order, given, goals, halves
from .kernel.theory import GiveUpError, Rule, Theory
from .refuter.probes import Probes
from .terms import (
    OPTIMAL,
    PATH,
    WHOLE,
    Claim,
    Term,
    atom,
    closed_parts,
    fresh,
    mul,
    num,
    parts,
    substitute,
)

Move = tuple[str, tuple[Any, ...]]
MOST_INSTANCES, MOST_DEPTH, MOST_DETOURS = 40, 24, 4


class Search:
    def __init__(self, claim: Claim, theory: Theory, facts: Sequence[Fact], forbidden: Collection[str] = ()) -> None:
        along_path = any(v.sort == PATH for v in claim.free)
        off = {Rule.AVERAGE, Rule.OPTIMALITY, *[Rule.RECURSION] * (not along_path), *forbidden}
        self.claim, self.nf, self.domain = claim, Normalizer(theory, off), theory.domain
        self.facts = [*given(theory), *facts]
        self.nodes = 0
        self.probes: Probes | None = None
        self._loosened: dict[Fact, list[Fact]] = {}
        self._bounds: dict[Term, list[Fact]] = {}
        self._failed: dict[tuple[frozenset[Any], bool], int] = {}

    def run(self, nodes: int, coinduct: bool = True) -> Theorem | None:
        """First the likeliest line alone; then with more and more detours, and false goals dropped."""
        self.nodes, self.nf.work = nodes, nodes * 1500
        with suppress(*FAILURES):
            proofs = []
            for goal in goals(self.nf, self.claim):
                proof = None if self.probes else self.solve(goal, 0, MOST_DEPTH, coinduct)
                for detours in range(MOST_DETOURS + 1) if proof is None else ():
                    if not self.probes:
                        self.probes, self._failed = Probes(self.claim, self.nf.theory), {}
                    if proof := self.solve(goal, detours, MOST_DEPTH, coinduct):
                        break
                if proof is None:
                    return None
                proofs.append(proof)
            self.nf.work = nodes * 1500
            return by_order(self.nf, self.claim, proofs)
        return None

    def solve(self, goal: Goal, detours: int, depth: int, coinduct: bool) -> Proof | None:
        if order.is_evident(self.nf, goal):
            return Proof()
        key = frozenset(goal.poly.items()), goal.strict
        if not depth or self._failed.get(key, -1) >= detours:
            return None
        self._failed[key] = detours
        self.nodes -= 1
        if self.nodes < 0:
            raise GiveUpError
        tried = 0
        for is_detour, steps in self.moves(goal, coinduct):
            cost = int(is_detour or tried > 0)
            if cost > detours:
                break
            rests = [goal]
            for move, arguments in steps:
                rests = order.MOVES[move](self.nf, rests[0], *arguments)  # type: ignore[operator]
            if self.probes and any(self.probes.is_negative(rest.poly) for rest in rests):
                continue
            tried += 1
            again = coinduct and steps[0][0] != "discounted"
            proofs = tuple(takewhile(bool, (self.solve(rest, detours - cost, depth - 1, again) for rest in rests)))
            if len(proofs) == len(rests):
                for move, arguments in reversed(steps):
                    proofs = (Proof(move, arguments, tuple(filter(None, proofs))),)
                del self._failed[key]
                return proofs[0]
        return None

    def bad(self, poly: Poly) -> list[Term]:
        return [p for p, c in poly.items() if not (self.domain.nonnegative(c) and nonnegative(self.domain, p))]

    def badness(self, goal: Goal) -> int:
        """A maximum on the greater side is more of a help than a burden."""
        bad = self.bad(goal.poly)
        return sum(10 if self.tops(goal, [p]) else 40 + len(p.key) for p in bad) + goal.strict

    def tops(self, goal: Goal, products: Iterable[Term], greater: bool = True) -> list[tuple[Term, Term]]:
        """The maxima and absolute values outside all sums, on one side, each with its product."""
        return [
            (p, canonical(f))
            for p in products
            if self.domain.nonnegative(goal.poly[p]) == greater and not (greater and p.bound)
            for f in p.args
            if f.op in ("max", "abs") and f.free.isdisjoint(p.bound)
        ]

    def moves(self, goal: Goal, coinduct: bool) -> Iterator[tuple[bool, list[Move]]]:
        """The likeliest first, each with whether it is a detour even if no other move is open."""
        bad = self.bad(goal.poly) or list(goal.poly)
        now = self.badness(goal)
        uses = sorted(self.uses(goal, bad), key=lambda use: use[0])
        yield from ((False, [move]) for after, move in uses[:3] if after < now)
        for _, top in self.tops(goal, bad, greater=False)[:2]:
            yield False, [("cases", (top,)) if top.op == "abs" else ("attain", (top, [fresh(v.sort) for v in top.bound]))]

        # A value is unfolded when the rest of the goal already looks one step on from its state.
        values = list(dict.fromkeys(f for p in bad for f in p.args if f.op == "EV" and f.free.isdisjoint(p.bound)))
        inside = [part for p in goal.poly for part in parts(p)]
        ahead = {part.args[0] for part in inside if part.op == "P"}
        follows_optimal = any(part.op in ("pi", "act") and part.args[0] == OPTIMAL for part in inside)
        unfoldings = {v: ("unfold", (v, v.args[0] == OPTIMAL and not follows_optimal)) for v in values}
        yield from ((False, [move]) for v, move in unfoldings.items() if v.args[1] in ahead)

        weights = self.weights(bad)
        yield from ((False, [move]) for move in weights if move[1][0].op == "pi")
        yield from ((False, [move]) for move in self.witnesses(goal))
        yield from ((False, [move]) for move in weights if move[1][0].op != "pi")
        yield from ((not self.probes, [move]) for after, move in uses[:10] if now <= after <= now + 60)
        for s in dict.fromkeys(v.args[1] for v in values) if coinduct else ():
            if s.op == "var" and self.is_general(s):
                yield not self.probes, [("discounted", (s,)), *(move for v, move in unfoldings.items() if v.args[1] == s)]
        yield from ((True, [move]) for v, move in unfoldings.items() if v.args[1] not in ahead)
        yield from ((True, [move]) for after, move in uses[:10] if after > now + 60)

    def witnesses(self, goal: Goal) -> Iterator[Move]:
        """For a maximum on the greater side that hides sums: its body at a place in the goal."""
        whole = term_of(goal.poly)
        for p, top in self.tops(goal, goal.poly):
            if any(part.bound for part in parts(top.args[0])):
                weight = mul(num(goal.poly[p]), *(f for f in p.args if canonical(f) != top))
                for fact in order.lower_bounds(top) if all_nonnegative(self.domain, self.nf(weight)) else ():
                    for values in islice(product(*(closed_parts(whole, v.sort) for v in fact.general)), 4):
                        yield "use", (fact, dict(zip(fact.general, values, strict=True)), weight)

    def is_general(self, s: Term) -> bool:
        return all(s not in h.claim.free - h.general for h in self.nf.theory.hypotheses)

    def weights(self, products: Iterable[Term]) -> list[Move]:
        """The distributions that could be averaged over first."""
        found: dict[Term, Move] = {}
        for p in products:
            for f in p.args:
                x = f.args[OUTCOME[f.op]] if f.op in OUTCOME else None
                if x in p.bound and draws(f, x) and f.free.isdisjoint(set(p.bound) - {x}):
                    key = substitute(f, {x: Term("var", value=("?", x.sort))})
                    found.setdefault(key, ("average", (substitute(f, {x: fresh(x.sort)}),)))
                elif f.op == "from" and f.args[1].free.isdisjoint(p.bound):
                    for power in (g for g in p.args if g.op == "exp" and g.args == f.args[0].args):
                        if nonnegative(self.domain, Term("sum", [f, power], bound=power.args)):
                            found.setdefault(f, ("termwise", (Term("exp", [fresh(WHOLE)], power.value), f.args[1])))
        return list(found.values())

    def uses(self, goal: Goal, bad: list[Term]) -> Iterator[tuple[int, Move]]:
        """Multiples of facts that cancel a term of the goal, each with the badness that it leaves."""
        whole = term_of(goal.poly)
        facts = [bound for _, top in self.tops(goal, goal.poly) for bound in self.bounds(top)]
        facts += [loose for fact in self.facts for loose in self.loosenings(fact)]
        candidates: dict[str, list[Term]] = {}
        shapes = {_shape(p) for p in bad}
        seen = set()
        for fact in facts:
            if shapes.isdisjoint(map(_shape, self.nf(fact.term))):
                continue
            for v in fact.general:
                if v.sort not in candidates:
                    candidates[v.sort] = closed_parts(whole, v.sort)
            for values in islice(product(*(candidates[v.sort] for v in fact.general)), MOST_INSTANCES):
                at = dict(zip(fact.general, values, strict=True))
                for own, c in self.nf(substitute(fact.term, at)).items():
                    for target in bad:
                        extra = _quotient(target, own)
                        if extra is None:
                            continue
                        weight = mul(num(goal.poly[target] / c), *extra)
                        if fact.sign == "=" or all_nonnegative(self.domain, self.nf(weight)):
                            (rest,) = order.use(self.nf, goal, fact, at, weight)
                            if (key := frozenset(rest.poly.items())) not in seen:
                                seen.add(key)
                                yield self.badness(rest), ("use", (fact, at, weight))

    def bounds(self, top: Term) -> list[Fact]:
        """What a maximum or an absolute value on the greater side is at least."""
        if top not in self._bounds:
            self._bounds[top] = [loose for fact in order.lower_bounds(top) for loose in self.loosenings(fact)]
        return self._bounds[top]

    def loosenings(self, fact: Fact) -> list[Fact]:
        """The fact, and all that follows from it by taking one case of each maximum it subtracts."""
        if fact not in self._loosened:
            found = self._loosened[fact] = [fact]
            for half in halves(fact):
                for p, c in self.nf(half.term).items():
                    if not p.bound and any(f.op in ("max", "abs") for f in p.args) and self.domain.nonnegative(-c):
                        with suppress(GiveUpError):
                            found += [x for loose in order.loosened(self.nf, half, p) for x in self.loosenings(loose)][:12]
        return self._loosened[fact]


def _shape(term: Term) -> tuple[str, ...]:
    return tuple(f.op for f in term.args if f.op != "exp")


def _quotient(target: Term, divisor: Term) -> list[Term] | None:
    """The powers, such as γ^k, by which two products differ."""
    if target.bound != divisor.bound or _shape(target) != _shape(divisor):
        return None
    extra = list(target.args)
    for factor in divisor.args:
        if factor in extra:
            extra.remove(factor)
        elif factor.op == "exp":
            extra.append(atom("inv", factor))
        else:
            return None
    return extra if all(f.free.isdisjoint(target.bound) for f in extra) else None
