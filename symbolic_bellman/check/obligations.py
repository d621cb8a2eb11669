"""What a step obliges us to decide, under each reading that its notation leaves open."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice, product
from typing import NamedTuple

from ..errors import UnreadableError
from ..logic import signature
from ..logic.kernel.theory import Choice, Theory
from ..logic.terms import Claim, Term, binder, constants_in, opaque_in, parts, substitute
from ..notation.syntax import DOTS, Mark, Node
from ..read.context import Context, IllTypedError, Notes, Reading
from ..read.habits import Survey
from ..read.recurrences import unrolled
from ..read.scope import Alias, Recurrence, Scope
from ..read.sides import Side, Sides, claim_of, read_chain
from ..read.statements import Role, Statement

GAPS = (DOTS, Mark("⋮"))
MOST_READINGS = 12


class Link(NamedTuple):
    """The sides `low` and `high` of a chain. Dots stand for more steps, so they are passed over."""

    low: int
    sign: str
    high: int


def links_of(statement: Statement) -> Iterator[Link]:
    sides, signs = statement.chain.sides, [sign.kind for sign in statement.chain.signs]
    for n in range(len(signs)):
        low = next((k for k in range(n, -1, -1) if sides[k] not in GAPS), n)
        high = next((k for k in range(n + 1, len(sides)) if sides[k] not in GAPS), n + 1)
        yield Link(low, max(signs[low:high], key=lambda sign: (sign != "=", sign in "<>")), high)


@dataclass(frozen=True, eq=False)
class Obligation:
    cx: Context
    scope: Scope
    nodes: tuple[Node, Node]
    sign: str
    terms: tuple[Term, Term]  # as they were read
    notes: tuple[Notes, Notes]
    actions: tuple[
        Term, ...
    ]  # a policy that picks an action anywhere in the chain is deterministic
    is_first: bool

    @cached_property
    def _stated(self) -> tuple[Claim, list[str]]:
        """With aliases put in and recurrences followed, and the labels of those."""
        left, right = self.terms
        used = []
        for (variable, term), label in self.scope.all(Alias):
            if variable in left.free | right.free:
                left, right = (substitute(side, {variable: term}) for side in (left, right))
                used.append(label)
        if left.op == "act" and right.op == "argmax":
            known = (x for x in self.scope.choices if x.action.args[0] == left.args[0])
            left = next((_as_argmax(choice, left.args[1]) for choice in known), left)
        claim = claim_of(self.cx, left, self.sign, right, self.scope.fixed)
        signature.check(claim.gap)
        for recurrence, label in self.scope.all(Recurrence)[::-1]:
            if (followed := unrolled(claim, recurrence)) != claim:
                claim, used = followed, [*used, label]
        return claim, used

    @property
    def claim(self) -> Claim:
        return self._stated[0]

    @property
    def is_turned(self) -> bool:
        return self.sign in "≥>"

    @property
    def sides(self) -> tuple[Term, ...]:
        """The claim's, in the order in which they are written."""
        return (self.claim.left, self.claim.right)[:: -1 if self.is_turned else 1]

    @property
    def premises(self) -> list[str]:
        return self._stated[1]

    @cached_property
    def theory(self) -> Theory:
        reward_on = self.cx.reading.reward_on
        return self.scope.theory_for([self.claim.left, self.claim.right], self.actions, reward_on)

    @cached_property
    def choices(self) -> set[str]:
        """The choices of reading that it depends on."""
        return self.notes[0].choices | self.notes[1].choices

    @property
    def guesses(self) -> list[str]:
        return sorted(self.notes[0].guesses | self.notes[1].guesses)

    @cached_property
    def obstacle(self) -> UnreadableError | None:
        """Why a piece of it is opaque: the first that one side has and the other lacks."""
        left, right = ({*opaque_in(side)} for side in (self.claim.left, self.claim.right))
        causes = {**self.notes[0].causes, **self.notes[1].causes}
        names = [*sorted(left ^ right), *sorted(left & right)]
        unknown = (UnreadableError(f"{name} is not defined") for name in names)
        return next((causes[name] for name in names if name in causes), next(unknown, None))

    @property
    def constants(self) -> set[str]:
        return {*constants_in(self.claim.gap)}

    def given(self, scope: Scope) -> Obligation:
        return replace(self, scope=scope)


def _as_argmax(choice: Choice, s: Term) -> Term:
    best = binder("argmax", choice.variable, choice.value)
    return substitute(best, {choice.state: s} if choice.state else {})


class Readings:
    """One chain in one scope, read in as many ways as are asked for."""

    def __init__(self, statement: Statement, cx: Context, scope: Scope, survey: Survey) -> None:
        self.statement, self.cx, self.scope, self.survey = statement, cx, scope, survey
        self._sides: dict[Reading, Sides] = {}
        self._actions: dict[Reading, tuple[Term, ...]] = {}

    def sides(self, reading: Reading) -> Sides:
        if reading not in self._sides:
            chain = self.statement.chain
            is_supposed = self.statement.role is Role.ASSUME and len(chain.signs) == 1
            ordered = is_supposed or any(sign.kind in "<≤>≥" for sign in chain.signs)
            self._sides[reading] = read_chain(
                replace(self.cx, reading=reading), chain.sides, ordered
            )
        return self._sides[reading]

    def obligation(self, link: Link, reading: Reading) -> Obligation:
        cx, terms, notes = self.sides(reading)
        nodes = self.statement.chain.sides
        left, right = _readable(terms[link.low], terms[link.high], link)
        before, after = nodes[link.low], nodes[link.high]
        assert not isinstance(before, UnreadableError) and not isinstance(after, UnreadableError)
        if reading not in self._actions:
            every = (p for x in terms if isinstance(x, Term) for p in parts(x))
            self._actions[reading] = tuple(dict.fromkeys(p for p in every if p.op == "act"))
        obligation = Obligation(
            cx,
            self.scope,
            (before, after),
            link.sign,
            (left, right),
            (notes[link.low], notes[link.high]),
            self._actions[reading],
            link.low == 0,
        )
        assert obligation.claim
        return obligation

    def choices(self, link: Link, reading: Reading) -> set[str]:
        notes = self.sides(reading).notes
        return notes[link.low].choices | notes[link.high].choices

    def others(self, reading: Reading, choices: Collection[str]) -> Iterator[Reading]:
        """The readings that differ from this one in one of these choices, and then in two."""
        options = {
            name: [x for x in values if x != getattr(reading, name)]
            for name, values in self.survey.options.items()
            if name in choices
        }
        found = (
            reading._replace(**dict(zip(names, values, strict=True)))
            for count in (1, 2)
            for names in combinations(options, count)
            for values in product(*(options[name] for name in names))
        )
        return islice(found, MOST_READINGS)


def _readable(left: Side, right: Side, link: Link) -> tuple[Term, Term]:
    if isinstance(right, UnreadableError):
        raise right
    if isinstance(left, IllTypedError) and link.low:
        raise UnreadableError("the line before it is ill-typed")
    if isinstance(left, UnreadableError):
        raise left
    if link.sign in "≠←":
        raise UnreadableError(f"a step with {link.sign} is not checked")
    return left, right
