"""Searches for the moves that prove an inequality. It only proposes: the kernel replays them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product, takewhile
from typing import Any

from ..algebra.exact import content
from .kernel import order
from .kernel.canonical import canonical
from .kernel.normal import Normalizer, Poly, scaled, term_of
from .kernel.order import Fact, Goal
from .kernel.products import draws
from .kernel.signs import OUTCOME, all_nonnegative, nonnegative
from .kernel.theorems import FAILURES, Proof, Theorem, by_order, given, goals, halves
from .kernel.theory import GiveUpError, Rule, Theory
from .refuter.probes import Probes
from .terms import (
    ACTION,
    GAMMA,
    OPTIMAL,
    PATH,
    REWARD,
    STATE,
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
WORK_A_NODE, MOST_GROWTH = 300, 5
MOST_INSTANCES, MOST_DEPTH, MOST_DETOURS = 40, 24, 4


class Search:
    def __init__(
        self,
        claim: Claim,
        theory: Theory,
        facts: Sequence[Fact],
        forbidden: Collection[str] = (),
        written_out: bool = False,
    ) -> None:
        along_path = any(v.sort == PATH for v in claim.free)
        off = {
            Rule.OPTIMALITY,
            *[Rule.AVERAGE] * (not written_out),
            *[Rule.RECURSION] * (not along_path),
            *forbidden,
        }
        self.claim, self.nf, self.domain = (
            claim,
            Normalizer(theory, off, written_out=written_out),
            theory.domain,
        )
        self.facts = [*given(theory), *facts]
        self.nodes = self.widest = 0
        self.probes: Probes | None = None
        self._loosened: dict[Fact, list[Fact]] = {}
        self._outlines: dict[Fact, dict[str, list[Term]]] = {}
        self._bounds: dict[Term, list[Fact]] = {}
        self._failed: dict[Hashable, int] = {}  # the most detours that a goal has failed with
        self._unrolled: set[Term] = set()
        self._path: list[Hashable] = []

    def run(self, nodes: int, coinduct: bool = True) -> Theorem | None:
        """First the likeliest line alone; then with more and more detours, and false goals dropped."""
        self.nodes, self.nf.work = nodes, nodes * WORK_A_NODE
        with suppress(*FAILURES):
            proofs = []
            for goal in goals(self.nf, self.claim):
                self.widest = len(goal.poly) + MOST_GROWTH
                proof = None if self.probes else self.solve(goal, 0, MOST_DEPTH, coinduct)
                for detours in range(MOST_DETOURS + 1) if proof is None else ():
                    if not self.probes:
                        self.probes, self._failed = Probes(self.claim, self.nf.theory), {}
                    if proof := self.solve(goal, detours, MOST_DEPTH, coinduct):
                        break
                if proof is None:
                    return None
                proofs.append(proof)
            self.nf.work = nodes * WORK_A_NODE
            return by_order(self.nf, self.claim, proofs)
        return None

    def solve(self, goal: Goal, detours: int, depth: int, coinduct: bool) -> Proof | None:
        if order.is_evident(self.nf, goal):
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
        tried = 0
        for is_detour, steps in self.moves(goal, coinduct):
            cost = int(is_detour or tried > 0)
            if cost > detours:
                if tried:
                    break
                continue
            rests = [goal]
            for move, arguments in steps:
                rests = order.MOVES[move](self.nf, rests[0], *arguments)  # type: ignore[operator]
            open_goals = [rest for rest in rests if not order.is_evident(self.nf, rest)]
            if any(
                len(rest.poly) > self.widest
                or _likeness(rest) in self._path
                or (self.probes and self.probes.is_negative(rest.poly))
                for rest in open_goals
            ):
                continue
            tried += 1
            again = coinduct and steps[0][0] != "discounted"
            if coinduct and not again:
                self._unrolled = set(steps[0][1])
            proofs = tuple(
                takewhile(
                    bool, (self.solve(rest, detours - cost, depth - 1, again) for rest in rests)
                )
            )
            if len(proofs) == len(rests):
                for move, arguments in reversed(steps):
                    proofs = (Proof(move, arguments, tuple(filter(None, proofs))),)
                return proofs[0]
        return None

    def bad(self, poly: Poly) -> list[Term]:
        return [
            p
            for p, c in poly.items()
            if not (self.domain.nonnegative(c) and nonnegative(self.domain, p))
        ]

    def badness(self, goal: Goal) -> int:
        """What is left to cancel, and the maxima on the greater side that are still unspent."""
        score = int(goal.strict)
        for p, c in goal.poly.items():
            has_top, greater = (
                any(f.op in ("max", "abs") for f in p.args),
                self.domain.nonnegative(c),
            )
            if has_top or not (greater and nonnegative(self.domain, p)):
                score += 10 + 2 * len(p.bound) + 9 * (has_top and not greater)
        return score

    def tops(
        self, goal: Goal, products: Iterable[Term], greater: bool = True
    ) -> list[tuple[Term, Term]]:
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
        # Unrolling at s gains nothing if its own bound is spent at s again.
        uses = [
            (after, move)
            for after, move in self.uses(goal, bad)
            if coinduct or not self.is_circular(*move[1])
        ]
        uses.sort(key=lambda use: use[0])
        yield from ((False, [move]) for after, move in uses[:3] if after < now)
        lesser = self.tops(goal, bad, greater=False)
        if len(lesser) > 1:  # bound each by a term of its own, as a person would
            own, size = lesser[0][0], -goal.poly[lesser[0][0]]
            for p in (
                p
                for p, c in goal.poly.items()
                if self.domain.nonnegative(c) and (p not in bad or self.tops(goal, [p]))
            ):
                for share in dict.fromkeys([goal.poly[p], size * GAMMA.value, size]):
                    yield not self.probes, [("split", ({own: -size, p: share},))]
        for _, top in lesser[:2]:
            yield (
                False,
                [
                    ("cases", (top,))
                    if top.op == "abs"
                    else ("attain", (top, [fresh(v.sort) for v in top.bound]))
                ],
            )

        # A value is unfolded when the rest of the goal already looks one step on from its state.
        values = list(
            dict.fromkeys(
                f for p in bad for f in p.args if f.op == "EV" and f.free.isdisjoint(p.bound)
            )
        )
        inside = [part for p in goal.poly for part in parts(p)]
        ahead = {part.args[0] for part in inside if part.op == "P"}
        follows_optimal = any(
            part.op in ("pi", "act") and part.args[0] == OPTIMAL for part in inside
        )
        unfoldings = {
            v: ("unfold", (v, v.args[0] == OPTIMAL and not follows_optimal)) for v in values
        }
        yield from ((False, [move]) for v, move in unfoldings.items() if v.args[1] in ahead)

        weights = self.weights(bad) or self.weights(goal.poly)
        yield from ((False, [move]) for move in weights if move[1][0].op == "pi")
        yield from ((False, [move]) for move in self.witnesses(goal))
        yield from ((False, [move]) for move in weights if move[1][0].op != "pi")
        unrollings = [
            [("discounted", (s,)), *(move for v, move in unfoldings.items() if v.args[1] == s)]
            for s in dict.fromkeys(v.args[1] for v in values)
            if coinduct and s.op == "var" and self.is_general(s)
        ]
        # Values at one state, with nothing else to go on, call for the argument by unrolling.
        bare = (
            not ahead
            and len({x for p in bad for x in closed_parts(p, STATE)}) == 1
            and not any(f.op == "iterate" for p in bad for f in p.args)
        )
        yield from ((False, steps) for steps in unrollings if bare)
        yield from (
            (not self.probes, [move]) for after, move in uses[:10] if now <= after <= now + 24
        )
        yield from ((not self.probes, steps) for steps in unrollings if not bare)
        yield from ((True, [move]) for v, move in unfoldings.items() if v.args[1] not in ahead)
        yield from ((True, [move]) for after, move in uses[:10] if after > now + 24)

    def witnesses(self, goal: Goal) -> Iterator[Move]:
        """For a maximum on the greater side that hides sums: its body at a place in the goal."""
        whole = term_of(goal.poly)
        for p, top in self.tops(goal, goal.poly):
            if any(part.bound for part in parts(top.args[0])):
                weight = mul(num(goal.poly[p]), *(f for f in p.args if canonical(f) != top))
                for fact in (
                    order.lower_bounds(top) if all_nonnegative(self.domain, self.nf(weight)) else ()
                ):
                    for values in islice(
                        product(
                            *(closed_parts(whole, v.sort) or [fresh(v.sort)] for v in fact.general)
                        ),
                        4,
                    ):
                        yield "use", (fact, dict(zip(fact.general, values, strict=True)), weight)

    def is_circular(self, fact: Fact, at: dict[Term, Term], weight: Term) -> bool:
        own = [p for p in self.nf(fact.term) if not p.free.isdisjoint(fact.general)]
        return (
            not fact.reasons
            and not self._unrolled.isdisjoint(at.values())
            and any(f.op == "EV" for p in own for f in p.args)
            and "abs" not in fact.term.key
        )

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
                            found.setdefault(
                                f,
                                ("termwise", (Term("exp", [fresh(WHOLE)], power.value), f.args[1])),
                            )
        return list(found.values())

    def uses(self, goal: Goal, bad: list[Term]) -> Iterator[tuple[int, Move]]:
        """Multiples of facts that cancel a term of the goal, each with the badness that it leaves."""
        whole = term_of(goal.poly)
        facts = [bound for _, top in self.tops(goal, goal.poly) for bound in self.bounds(top)]
        facts += [loose for fact in self.facts for loose in self.loosenings(fact)]
        targets: dict[str, list[Term]] = {}
        for p in bad:
            targets.setdefault(_outline(p), []).append(p)
        seen = set()
        for fact in facts:
            for target, at in self.instances(fact, targets, whole):
                for own, c in self.nf(substitute(fact.term, at)).items():
                    if (extra := _quotient(target, own)) is None:
                        continue
                    weight = mul(num(goal.poly[target] / c), *extra)
                    if fact.sign == "=" or all_nonnegative(self.domain, self.nf(weight)):
                        (rest,) = order.use(self.nf, goal, fact, at, weight)
                        if (key := frozenset(rest.poly.items())) not in seen:
                            seen.add(key)
                            yield self.badness(rest), ("use", (fact, at, weight))

    def instances(
        self, fact: Fact, targets: dict[str, list[Term]], whole: Term
    ) -> Iterator[tuple[Term, dict[Term, Term]]]:
        """Values for a fact's variables under which one of its terms may be a target."""
        if fact not in self._outlines:
            self._outlines[fact] = {}
            for own in self.nf(fact.term):
                self._outlines[fact].setdefault(_outline(own), []).append(own)
        for outline in (key for key in targets if key in self._outlines[fact]):
            for own, target in product(self._outlines[fact][outline], targets[outline]):
                options = (
                    closed_parts(target if v in own.free else whole, v.sort) or [v]
                    for v in fact.general
                )
                for values in islice(product(*options), MOST_INSTANCES):
                    yield target, dict(zip(fact.general, values, strict=True))

    def bounds(self, top: Term) -> list[Fact]:
        """What a maximum or an absolute value on the greater side is at least."""
        if top not in self._bounds:
            self._bounds[top] = [
                loose for fact in order.lower_bounds(top) for loose in self.loosenings(fact)
            ]
        return self._bounds[top]

    def loosenings(self, fact: Fact) -> list[Fact]:
        """The fact, and all that follows from it by taking one case of each maximum it subtracts."""
        if fact not in self._loosened:
            found = self._loosened[fact] = [fact]
            for half in halves(fact):
                for p, c in self.nf(half.term).items():
                    if (
                        not p.bound
                        and any(f.op in ("max", "abs") for f in p.args)
                        and self.domain.nonnegative(-c)
                    ):
                        with suppress(GiveUpError):
                            found += [
                                x
                                for loose in order.loosened(self.nf, half, p)
                                for x in self.loosenings(loose)
                            ][:12]
        return self._loosened[fact]


def _likeness(goal: Goal) -> Hashable:
    """The same for short goals that differ only by a factor and in the names of their states."""
    if not 0 < len(goal.poly) < 4:
        return frozenset(goal.poly.items()), goal.strict
    whole = term_of(scaled(goal.poly, 1 / content(goal.poly.values())))
    names = sorted((v for v in whole.free if v.sort in (STATE, ACTION)), key=repr)
    return canonical(Term("sum", [whole], bound=names[:3])), goal.strict


@lru_cache(maxsize=4096)
def _outline(term: Term) -> str:
    """What stays the same when other states and actions are put in."""
    if term.sort in (STATE, ACTION, REWARD, WHOLE):
        return ""
    inside = sorted(_outline(arg) for arg in term.args if arg.op != "exp")
    return term.key if term.op == "var" else f"{term.op}({','.join(inside)})"


def _quotient(target: Term, divisor: Term) -> list[Term] | None:
    """The powers, such as γ^k, by which two products differ."""
    if target.bound != divisor.bound or len(divisor.args) > len(target.args) + 1:
        return None
    extra = list(target.args)
    for factor in divisor.args:
        if factor in extra:
            extra.remove(factor)
        elif factor.op == "exp":
            extra.append(atom("inv", factor))
        else:
            return None
    return (
        extra
        if all(f.op in ("exp", "inv") and f.free.isdisjoint(target.bound) for f in extra)
        else None
    )
