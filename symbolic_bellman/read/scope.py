"""What a document has set up, how far each thing reaches, and the theory that they make."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

from ..algebra.domain import Constraint, Domain
from ..algebra.exact import Exact, symbol, symbols_of
from ..logic.kernel.facts import Fact
from ..logic.kernel.theorems import Theorem, as_fact
from ..logic.kernel.theory import Choice, Hypothesis, Theory
from ..logic.terms import (
    ACTION,
    END,
    FUNCTION,
    REWARD,
    STATE,
    WHOLE,
    ZERO,
    Claim,
    Term,
    atom,
    constants_in,
    index,
    multiple,
    num,
    offset,
    parts,
    rewritten,
    var,
)
from ..source.document import Part
from .context import FREE_PATH, Definition

R_MAX, ARGMAX = "R_max bounds every reward", "definition of argmax"
EPISODE = "the episode ends at T"
REMEMBERED_RESULTS, MOST_ENTRIES = 6, 400
_gamma, _lambda, _alpha, _epsilon = map(symbol, ("gamma", "lambda", "alpha", "epsilon"))
USUAL_RANGES = (
    *(Constraint(x) for x in (_gamma, _lambda, _alpha, 1 - _alpha, _epsilon, symbol("R_max"))),
    *(Constraint(1 - x, strict=True) for x in (_gamma, _lambda)),
)
USUAL_DOMAIN = Domain(USUAL_RANGES)
_T = TypeVar("_T")


class Range(NamedTuple):
    constraints: tuple[Constraint, ...]


class Least(NamedTuple):
    variable: Term
    value: int


class Value(NamedTuple):
    name: str
    value: Exact


class Deterministic(NamedTuple):
    policy: Term


class Alias(NamedTuple):
    """a = π(s), or π = π*."""

    variable: Term
    term: Term


class Recurrence(NamedTuple):
    """A name that is defined by itself at another time."""

    name: Term
    body: Term


class Doubt(NamedTuple):
    """Something was said of these symbols, or of all if there are none, that was not read."""

    names: frozenset[str]


class Arbitrary(NamedTuple):
    """ "Let π be any policy" ends all that was supposed of π."""

    policy: Term


class AnyValues(NamedTuple):
    """ "Let V be any function": an undecorated V or Q is no policy's."""


class Settled(NamedTuple):
    """A choice of reading that a line has made."""

    choice: str
    value: Any


class Entry(NamedTuple):
    """It holds within `part`, up to the place `until`. With no part, everywhere."""

    content: object
    label: str
    part: Part | None
    until: float = float("inf")
    is_passing: bool = False  # it ends as soon as the text turns to what holds in general


class Ledger:
    """All that has been set up so far."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.definitions: dict[str, tuple[Definition, ...]] = {}  # those that hold everywhere
        self._last: Scope | None = None

    def add(self, entry: Entry) -> None:
        if isinstance(fresh := entry.content, Arbitrary):
            self.entries = [
                x for x in self.entries if not (x.part and _ties(x.content, fresh.policy))
            ]
            return
        if isinstance(entry.content, Theorem):
            results = [x for x in self.entries if isinstance(x.content, Theorem)]
            for old in results[: 1 - REMEMBERED_RESULTS]:
                self.entries.remove(old)
        if len(self.entries) > MOST_ENTRIES:
            self.entries.remove(next((x for x in self.entries if x.part), self.entries[0]))
        self.entries.append(entry)

    def define(self, stem: str, definition: Definition) -> None:
        own = (*self.definitions.get(stem, ())[-7:], definition)
        self.definitions = {**self.definitions, stem: own}

    def end_passing(self) -> None:
        self.entries = [entry for entry in self.entries if not entry.is_passing]

    def scope_at(self, part: Part | None, place: int) -> Scope:
        parts = {
            None,
            *(x for own in (part.outward() if part else ()) for x in (own, own.continues)),
        }
        entries = [x for x in self.entries if x.part in parts and place <= x.until]
        last = self._last
        if not (last and last.everywhere is self.definitions and _same(last.entries, entries)):
            last = self._last = Scope(tuple(entries), self.definitions)
        return last


def _ties(content: object, policy: Term) -> bool:
    match content:
        case Choice():
            return content.action.args[0] == policy
        case Deterministic(own) | Alias(own, _):
            return own == policy
    return isinstance(content, Hypothesis) and policy in content.claim.free


def _same(a: Sequence[Entry], b: Sequence[Entry]) -> bool:
    return len(a) == len(b) and all(x is y for x, y in zip(a, b, strict=True))


@dataclass(frozen=True, eq=False)
class Scope:
    """What is in force at one place."""

    entries: tuple[Entry, ...]
    everywhere: Mapping[str, tuple[Definition, ...]]

    def all(self, kind: type[_T]) -> list[tuple[_T, str]]:
        """Each with its label, the latest last."""
        return [(x.content, x.label) for x in self.entries if isinstance(x.content, kind)]

    def plus(self, contents: Iterable[object], label: str) -> Scope:
        return Scope((*self.entries, *(Entry(x, label, None) for x in contents)), self.everywhere)

    @cached_property
    def definitions(self) -> Mapping[str, tuple[Definition, ...]]:
        found = dict(self.everywhere)
        for definition, stem in self.all(Definition):
            found[stem] = (*found.get(stem, ())[-7:], definition)
        return found

    @cached_property
    def hypotheses(self) -> list[Hypothesis]:
        return [hypothesis for hypothesis, _ in self.all(Hypothesis)]

    @cached_property
    def fixed(self) -> set[Term]:
        """The variables that a hypothesis speaks of at just one value."""
        return {v for h in self.hypotheses for v in h.claim.free - h.general}

    @cached_property
    def choices(self) -> list[Choice]:
        return list({choice.action.args[0]: choice for choice, _ in self.all(Choice)}.values())

    @cached_property
    def values(self) -> dict[str, tuple[Value, str]]:
        """A range that leaves a value out ends it."""
        latest = {value.name: (value, label) for value, label in self.all(Value)}
        return {x: own for x, own in latest.items() if not self.domain.violated({x: own[0].value})}

    @cached_property
    def has_arbitrary_values(self) -> bool:
        """An undecorated V that a hypothesis has made an arbitrary function stays one."""
        said = [*(h.claim.gap for h in self.hypotheses), *(c.value for c in self.choices)]
        is_used = any(v.sort == FUNCTION and v.name in "VvQq" for term in said for v in term.free)
        return is_used or bool(self.all(AnyValues))

    @cached_property
    def domain(self) -> Domain:
        """A range that contradicts an earlier one replaces it. So does a value."""
        constraints = USUAL_RANGES
        for content in (entry.content for entry in self.entries):
            if isinstance(content, Range):
                constraints = _narrowed(constraints, content.constraints)
            elif isinstance(content, Value) and _domain(constraints).violated(dict([content])):
                constraints = _narrowed(constraints, at_value(content))
        return _domain(constraints)

    def may_discount(self, name: str) -> bool:
        """Not if it has been given a value, or a range that goes above 1."""
        stated = (c.value for x, _ in self.all(Range) for c in x.constraints)
        is_low = name not in symbols_of(*stated) or self.domain.nonnegative(1 - symbol(name))
        return is_low and name not in self.values

    def theory_for(
        self, terms: Iterable[Term], chain: Iterable[Term] = (), reward_on: str = ""
    ) -> Theory:
        """With what notation implies: π(s) is deterministic, T is the end, R_max is a bound."""
        whole = Term("add", terms)
        own = list(parts(whole))
        related = [p for x in (*chain, *(h.claim.gap for h in self.hypotheses)) for p in parts(x)]
        hypotheses = [
            *self.hypotheses,
            *(_episode_ends(own) if {END, FREE_PATH} <= whole.free else ()),
        ]
        is_bounded = any("R_max" in constants_in(h.claim.gap) for h in hypotheses)
        if "R_max" in constants_in(whole) and not is_bounded:
            paid = atom("abs", atom("R", FREE_PATH, index(var("t", WHOLE))))
            hypotheses += hypotheses_from(Claim(paid, "≤", num(symbol("R_max"))), R_MAX)
        attained = (_attained(part) for part in dict.fromkeys(own) if part.op == "argmax")
        deterministic = {
            *(x.policy for x, _ in self.all(Deterministic)),
            *(choice.action.args[0] for choice in self.choices),
            *(p.args[0] for p in own + related if p.op == "act"),
        }
        return Theory(
            self.domain,
            tuple(hypotheses),
            (*self.choices, *attained),
            frozenset(deterministic),
            self._least(whole, own),
            reward_on,
        )

    def _least(self, whole: Term, own: list[Term]) -> tuple[tuple[Term, int], ...]:
        """n counts from 1, and any k from where T^{k−1} or P^{k−1} makes sense."""
        stated = dict(x for x, _ in self.all(Least))
        least = {k: stated.get(k, int(k.name == "n")) for k in whole.free if k.sort == WHOLE}
        for p in own:
            n = p.args[2 if p.op == "iterate" else 1] if p.op in ("iterate", "steps") else None
            if n and len(n.args) == 1 and n.args[0] in least and multiple(n, n.args[0]) == 1:
                least[n.args[0]] = max(least[n.args[0]], -offset(n))
        return tuple(sorted(((k, n) for k, n in least.items() if n), key=repr))

    def facts_for(self, theory: Theory) -> list[Fact]:
        """Earlier results that assumed no more than this theory does."""
        return [
            as_fact(theory, theorem, [label])
            for theorem, label in self.all(Theorem)
            if theory.entails(theorem.theory, theorem.claim.free)
        ]


@lru_cache(maxsize=256)
def _domain(constraints: tuple[Constraint, ...]) -> Domain:
    return Domain(constraints)


def _narrowed(old: tuple[Constraint, ...], new: tuple[Constraint, ...]) -> tuple[Constraint, ...]:
    """x ≤ 0 after x ≥ 0 is the next case, and does not say that x = 0."""
    names = symbols_of(*(c.value for c in new))
    others = tuple(c for c in old if set(names).isdisjoint(symbols_of(c.value)))
    for kept in (old, USUAL_RANGES):
        joined = tuple(dict.fromkeys(others + kept + new))
        ranges = [_domain(joined).pieces(x) for x in names]
        is_point = any(x.low is not None and x.low == x.high for own in ranges for x in own)
        if all(ranges) and not (is_point and kept is old):
            return joined
    return others + new


def at_value(value: Value) -> tuple[Constraint, ...]:
    gap = symbol(value.name) - value.value
    return Constraint(gap), Constraint(-gap)


def _attained(argmax: Term) -> Choice:
    states = [v for v in argmax.free if v.sort == STATE]
    state = states[0] if len(states) == 1 else None
    return Choice(argmax, argmax.bound[0], argmax.args[0], state, ARGMAX)


def hypotheses_from(claim: Claim, label: str, for_all: bool = True) -> Iterator[Hypothesis]:
    """A bound on R_t is a bound on every reward, and so on every mean of rewards."""
    rewards = {
        p
        for p in parts(claim.gap)
        if (p.op == "R" and p.args[1].args and END not in p.free)
        or (p.op == "var" and p.sort == REWARD and p in claim.free)
    }
    sides = {
        side.args[0] if side.op == "abs" and side is claim.left else side
        for side in (claim.left, claim.right)
    }
    is_bound = claim.sign != "=" and any(side.op == "num" for side in sides)
    if not (for_all and is_bound and len(rewards) == 1 and rewards <= sides):
        general = (v for v in claim.free if v.sort in (STATE, ACTION) and for_all)
        yield Hypothesis(claim, frozenset(general), label)
        return
    places = var("_s", STATE), var("_a", ACTION), var("_n", STATE)
    for reward in (var("_r", REWARD), atom("reward", *places)):
        left, right = (
            rewritten(side, dict.fromkeys(rewards, reward).get)
            for side in (claim.left, claim.right)
        )
        yield Hypothesis(Claim(left, claim.sign, right), reward.free, label)


def _episode_ends(own: list[Term]) -> Iterator[Hypothesis]:
    """From T on nothing is paid, and every value at S_T is 0."""
    S, A, R, G = (atom(op, FREE_PATH, index(END)) for op in "SARG")
    values = (
        p
        for p in own
        if (p.op in ("V", "Q") or (p.op == "apply" and p.args[0].sort == FUNCTION))
        and any(x.op == "S" for x in p.args[1:2])
    )
    last = dict.fromkeys(Term(p.op, (p.args[0], S, A)[: len(p.args)]) for p in values)
    for term in (G, R, *last):
        yield Hypothesis(Claim(term, "=", ZERO), frozenset(), EPISODE)
