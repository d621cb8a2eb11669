"""Finds the multiples of known facts that cancel a term of a goal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from ..algebra.exact import Exact
from ..logic.kernel.facts import Fact, lower_bounds, weakenings
from ..logic.kernel.normal import Normalizer, Poly, accumulate, term_of
from ..logic.kernel.signs import all_nonnegative
from ..logic.terms import (
    ACTION,
    REWARD,
    STATE,
    WHOLE,
    Term,
    atom,
    closed_parts,
    mul,
    num,
    substitute,
)

MOST_INSTANCES, MOST_WEAKENINGS = 40, 6


class Citation(NamedTuple):
    """The arguments of the kernel's `use`."""

    fact: Fact
    at: dict[Term, Term]
    weight: Term


class _Match(NamedTuple):
    """`powers` times an instance of a fact is `poly`, in which a target has this coefficient."""

    at: dict[Term, Term]
    powers: list[Term]
    poly: Poly
    coefficient: Exact


class Library:
    """The facts open to one search, with what has been worked out about them."""

    def __init__(self, nf: Normalizer, facts: Sequence[Fact]) -> None:
        self.nf, self.facts = nf, facts
        self._weakened: dict[Fact, list[Fact]] = {}
        self._bounds: dict[Term, list[Fact]] = {}
        self._outlines: dict[Fact, dict[str, list[Term]]] = {}
        self._matches: dict[tuple[Fact, Term, tuple[Term, ...]], list[_Match]] = {}

    def cancelling(
        self, goal: Poly, targets: Sequence[Term], tops: Iterable[Term]
    ) -> Iterator[tuple[Citation, Poly]]:
        """Each with the goal that it leaves. The bounds of the maxima `tops` count as facts."""
        whole = term_of(goal)
        places = tuple(x for sort in (STATE, ACTION, REWARD) for x in closed_parts(whole, sort))
        facts = [bound for top in tops for bound in self.bounds(top)]
        facts += [weaker for fact in self.facts for weaker in self.weakened(fact)]
        outlines = [(target, _outline(target)) for target in targets]
        seen = set()
        for fact, (target, outline) in product(facts, outlines):
            if outline not in self.outlines(fact):
                continue
            for at, powers, poly, c in self.matches(fact, target, places):
                times = goal[target] / c
                if fact.sign != "=" and not self.nf.theory.domain.nonnegative(times):
                    continue
                self.nf.spend(len(poly))
                rest = accumulate(dict(goal), poly, -times)
                if (key := frozenset(rest.items())) not in seen:
                    seen.add(key)
                    yield Citation(fact, at, mul(num(times), *powers)), rest

    def matches(self, fact: Fact, target: Term, places: tuple[Term, ...]) -> list[_Match]:
        alike = self.outlines(fact)[_outline(target)]
        if all(own.free.issuperset(fact.general) for own in alike):
            places = ()
        if (fact, target, places) not in self._matches:
            instances = (at for own in alike for at in _instances(fact, own, target, places))
            found = [match for at in instances for match in self._matching(fact, at, target)]
            self._matches[fact, target, places] = found
        return self._matches[fact, target, places]

    def _matching(self, fact: Fact, at: dict[Term, Term], target: Term) -> Iterator[_Match]:
        instance = substitute(fact.term, at)
        for own, c in self.nf(instance).items():
            if (powers := _quotient(target, own)) is None:
                continue
            if fact.sign == "=" or all_nonnegative(self.nf.theory.domain, self.nf(mul(*powers))):
                yield _Match(at, powers, self.nf(mul(*powers, instance)), c)

    def outlines(self, fact: Fact) -> dict[str, list[Term]]:
        if fact not in self._outlines:
            self._outlines[fact] = {}
            for own in self.nf(fact.term):
                self._outlines[fact].setdefault(_outline(own), []).append(own)
        return self._outlines[fact]

    def bounds(self, top: Term) -> list[Fact]:
        """What a maximum or an absolute value is at least."""
        if top not in self._bounds:
            self._bounds[top] = [x for fact in lower_bounds(top) for x in self.weakened(fact)]
        return self._bounds[top]

    def weakened(self, fact: Fact) -> list[Fact]:
        """The fact, and what follows by taking one case of each maximum that it subtracts."""
        if fact not in self._weakened:
            further = (self.weakened(x)[:MOST_WEAKENINGS] for x in weakenings(self.nf, fact))
            self._weakened[fact] = sum(further, [fact])
        return self._weakened[fact]


def _instances(
    fact: Fact, own: Term, target: Term, places: Sequence[Term]
) -> Iterator[dict[Term, Term]]:
    """Values for a fact's variables under which its term `own` may be the target."""
    options = (
        closed_parts(target, v.sort) if v in own.free else [x for x in places if x.sort == v.sort]
        for v in fact.general
    )
    choices = product(*(values or [v] for v, values in zip(fact.general, options, strict=True)))
    for values in islice(choices, MOST_INSTANCES):
        yield dict(zip(fact.general, values, strict=True))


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
    are_powers = all(f.op in ("exp", "inv") and f.free.isdisjoint(target.bound) for f in extra)
    return extra if are_powers else None
