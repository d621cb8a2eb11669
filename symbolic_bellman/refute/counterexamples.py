"""The search for a counterexample, from the smallest and plainest models upward."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from ..algebra.exact import ONE, Exact, Ratio
from ..algebra.forms import approximate_text, decimal_text, plain
from ..errors import TooLargeError
from ..logic.kernel.theory import Theory
from ..logic.terms import (
    ACTION,
    FUNCTIONS,
    OPTIMAL,
    PATH,
    POLICY,
    RANDOM,
    STATE,
    Claim,
    Term,
    constants_in,
    filled_in,
    parts,
)
from ..model.mdp import MDP
from ..notation import printer
from ..notation.spellings import GREEK
from ..notation.writing import write
from .cases import OWN_POLICY, Case, holds
from .evaluator import BRIEF_WORK, WORK, Env
from .worlds import DivergentError, ImpossibleError, Size, UndefinedError, World, world_for

PLAIN: list[Size] = [
    ("simple", *size) for size in [(1, 1), (2, 1), (1, 2), (2, 1), (1, 2), (2, 2), (2, 2)]
]
VARIED: list[Size] = [
    ("generic", 2, 2),
    ("acyclic", 3, 2),
    ("generic", 3, 2),
    ("edge", 2, 2),
    ("edge", 1, 2),
    ("acyclic", 4, 2),
]
EDGES: list[Size] = [
    ("edge", 1, 1),
    ("edge", 2, 2),
    ("edge", 2, 1),
    ("edge", 2, 2),
    ("edge", 3, 2),
    ("generic", 2, 3),
]
FIRST_LOOK: list[Size] = [("generic", 2, 2), ("edge", 2, 2), ("edge", 1, 2), ("edge", 1, 1)]
# A greedy choice is at its worst between near ties, which few draws hit.
TIES: list[Size] = [("edge", 2, 2)] * 600
ARITHMETIC = "num add sum series pow inv abs index var infinity".split()
EVENTS = {"S": "state", "A": "action", "R": "reward for the action", "G": "return"}
MOST_ASSIGNMENTS, WORK_A_ROUND = 100, 150_000
TROUBLE = (UndefinedError, ZeroDivisionError, TooLargeError, RecursionError)


class Counterexample(NamedTuple):
    """A side that is None does not exist here, for the reason `missing`."""

    case: Case
    claim: Claim
    env: Env
    left: Exact | None
    right: Exact | None
    missing: str = ""
    is_turned: bool = False  # whether the step has ≥ or >, so that its left is the claim's right

    @property
    def sides(self) -> tuple[Exact | None, Exact | None]:
        """As the step is written."""
        return (self.right, self.left) if self.is_turned else (self.left, self.right)

    @property
    def model(self) -> MDP:
        """With the policy that the claim is about."""
        world = self.case.world
        policies = [
            v for v in (OWN_POLICY, *self.case.drawn) if v.sort == POLICY and v in self.case.drawn
        ]
        return world.following(self.case.drawn[policies[0]]) if policies else world.mdp

    @property
    def needs_model(self) -> bool:
        """Whether the model is one of ours, and plays a part."""
        return not self.case.symbolic and any(p.op not in ARITHMETIC for p in parts(self.claim.gap))

    def describe(self) -> str:
        setting = ", ".join(f"{name} = {value}" for name, value in self.setting().items())
        left, right = (
            f"does not exist ({self.missing})" if x is None else f"is {shown(x)}"
            for x in self.sides
        )
        lead = re.sub(r"\b[a-z]{2,}\b", lambda word: GREEK.get(word[0], word[0]), setting)
        model = "in the model below, " * self.needs_model + "in the model, " * self.case.symbolic
        return f"{model}{f'with {lead}, ' if setting else ''}the left {left} and the right {right}"

    def setting(self) -> dict[str, str]:
        """What the claim's free symbols stand for."""
        constants = self.case.value.constants
        used = ["gamma"] * self.needs_model + list(constants_in(self.claim.gap))
        found = {
            n: plain(constants[n]) for n in used if n in constants and plain(constants[n]) != n
        }
        for v in sorted(self.claim.free, key=repr):
            if v.key in self.env:
                found[v.name] = self._named(self.env[v.key], v.sort)
        for term, value in self.case.drawn.items():
            found.update(self._entries(term, value))
        return found

    def _named(self, value: Any, sort: str) -> str:
        if sort == POLICY or sort in FUNCTIONS:
            return "·"
        world = self.case.world
        names = {STATE: world.mdp.states, ACTION: world.action_names}.get(sort)
        return names[value % len(names)] if names else plain(ONE * value)

    def _entries(self, term: Term, value: Any) -> Iterator[tuple[str, str]]:
        world = self.case.world
        if term.sort in FUNCTIONS:
            uses = (p for p in parts(self.claim.gap) if p.op == "apply" and p.args[0] == term)
            sorts = next(
                ([x.sort for x in use.args[1:] if x.sort != PATH] for use in uses), [STATE, ACTION]
            )
            for place, entry in sorted(value.items(), key=repr):
                yield filled_in(term.name, [*map(self._named, place, sorts)]), plain(entry)
        elif term.sort == PATH:
            events = sorted(value.looked_at, key=lambda event: (event[1], "SARG".index(event[0])))
            for op, t in events[:10]:
                yield f"{EVENTS[op]} at time {t}", self._named(value.at(op, t), RANDOM[op])
        elif term.sort != POLICY:
            yield term.name, self._named(value, term.sort)
        elif len(world.actions) > 1 and term != OPTIMAL and not self.case.symbolic:
            for s, row in zip(world.mdp.states, value, strict=True):
                for a, weight in zip(world.action_names, row, strict=True):
                    if weight:
                        yield f"{term.name}({a}|{s})", plain(weight)

    def to_dict(self) -> dict[str, Any]:
        left, right = (None if side is None else plain(side) for side in self.sides)
        return {
            "left": left,
            "right": right,
            "where": self.setting(),
            "model": self.model.to_dict(),
        }


def shown(value: Exact) -> str:
    text = printer.text(write(value))
    if isinstance(value, Ratio) or value.q < 10:
        return text if len(text) < 200 else f"{text[:200]} ..."
    short = decimal_text(value)
    return short or (f"{text} ≈ " if len(text) < 40 else "about ") + approximate_text(value)


class Trial:
    """Tries one claim on more and more cases. `passed` counts those on which it held."""

    def __init__(
        self, claim: Claim, theory: Theory, model: MDP | None = None, work: int = WORK
    ) -> None:
        self.work = work  # for one case
        self.claim, self.theory, self.model = claim, relevant(theory, claim), model
        # Bounds on other symbols may still restrict the model, as |r| ≤ M does with M ≤ 1.
        aside = (h for h in theory.hypotheses if h not in self.theory.hypotheses)
        self.aside = replace(theory, hypotheses=tuple(h for h in aside if h.claim.sign != "="))
        self.passed, self.seed = 0, 0
        self.obstacle = "no model was found that meets the hypotheses"

    def smallest(self, sizes: Iterable[Size]) -> Counterexample | None:
        """What fails on one of these is sought again in the plainest models."""
        found = self.on(sizes)
        return found and (self.on(PLAIN * 3, varied=False) or found)

    def thorough(self) -> Counterexample | None:
        """A false inequality may fail only near an edge, and hypotheses reject many cases."""
        rounds = 60 if self.claim.sign != "=" or self.theory.hypotheses else 4
        sizes = VARIED * 2 + [("steep", 2, 2)] * 4 + EDGES * rounds
        return self.smallest(sizes) or (self.smallest(TIES) if self.theory.choices else None)

    def on(self, sizes: Iterable[Size], varied: bool = True) -> Counterexample | None:
        work = 0
        for world in self._worlds(sizes):
            if not world.gamma and self.claim.sign != "<" and not self.theory.values:
                continue  # by continuity it adds nothing, and γ · γ^(k−1) has no value there
            case = Case(world, self.theory, self.claim, self.seed, varied)
            case.value.work = self.work
            work += case.value.work
            try:
                found = self.within(case) if case.meets_hypotheses() else None
                if found and (not self.aside.hypotheses or _allows(world, self.aside)):
                    return found
            except TROUBLE as error:
                self.obstacle = (
                    str(error) if isinstance(error, UndefinedError) else "it has no value"
                )
            if (work := work - case.value.work) > min(WORK_A_ROUND, 3 * self.work):
                break
        return None

    def _worlds(self, sizes: Iterable[Size]) -> Iterator[World]:
        if self.model:
            points = self.model.domain.samples(self.model.names, 12 if self.model.names else 1)
            worlds = [World(self.model.substituted(point)) for point in points]
        for n, size in enumerate(sizes):
            self.seed += 1
            if not self.model:
                yield world_for(self.theory, size, self.seed)
            elif worlds and n < 24:
                yield worlds[n % len(worlds)]

    def within(self, case: Case) -> Counterexample | None:
        places = [v for v in self.claim.free - self.theory.fixed if v.sort in (STATE, ACTION)]
        evaluated = False
        for env in islice(case.assignments(places), None if case.symbolic else MOST_ASSIGNMENTS):
            try:
                left, right = (
                    _side(case, side, env) for side in (self.claim.left, self.claim.right)
                )
            except ImpossibleError as error:
                self.obstacle = str(error)
                continue
            if isinstance(left, DivergentError):
                if isinstance(right, DivergentError):
                    raise left
                return Counterexample(case, self.claim, env, None, right, str(left))
            if isinstance(right, DivergentError):
                return Counterexample(case, self.claim, env, left, None, str(right))
            if not holds(right - left, self.claim.sign):
                return Counterexample(case, self.claim, env, left, right)
            evaluated = True
        self.passed += evaluated
        return None


def _side(case: Case, term: Term, env: Env) -> Exact | DivergentError:
    try:
        value: Exact = ONE * case.value(term, env)
    except DivergentError as error:
        if set(constants_in(term)) - {"gamma"}:  # the writer may have a range in mind for them
            raise
        return error
    return value


def symbols_in(term: Term) -> set[object]:
    """The arbitrary things in a term, which a hypothesis may restrict."""
    variables = (
        v
        for v in term.free
        if v.sort in (*FUNCTIONS, POLICY, PATH) and v not in (OWN_POLICY, OPTIMAL)
    )
    return {*variables, *constants_in(term)} - {"gamma"}


def relevant(theory: Theory, claim: Claim) -> Theory:
    """Without the hypotheses about other symbols than the claim's."""
    symbols, size = symbols_in(claim.gap), -1
    linked = [symbols_in(h.claim.gap) for h in theory.hypotheses]
    chosen = [(symbols_in(choice.action), symbols_in(choice.value)) for choice in theory.choices]
    while len(symbols) > size:
        size = len(symbols)
        symbols = symbols.union(
            *(s for s in linked if s & symbols), *(s for own, s in chosen if own & symbols)
        )
    kept = (h for h, own in zip(theory.hypotheses, linked, strict=True) if not own or own & symbols)
    return replace(theory, hypotheses=tuple(kept))


def satisfiable(theory: Theory) -> bool:
    """Whether a model was found that meets all the hypotheses at once."""
    sizes = enumerate((PLAIN + VARIED + EDGES) * 6)
    return _is_met(theory, (world_for(theory, size, seed) for seed, size in sizes))


@lru_cache(maxsize=1024)
def _allows(world: World, aside: Theory) -> bool:
    """Whether the hypotheses that were set aside can be met in this model as well."""
    return _is_met(aside, [world] * 24)


def _is_met(theory: Theory, worlds: Iterable[World]) -> bool:
    work = 3 * BRIEF_WORK
    for seed, world in enumerate(worlds):
        case = Case(world, theory, Claim(Term("add"), "=", Term("add")), seed)
        case.value.work = work
        with suppress(*TROUBLE):
            if case.meets_hypotheses():
                return True
        if (work := case.value.work) < 0:
            break
    return False
