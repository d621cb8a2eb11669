"""Which steps of a proof may be used."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from ...algebra.domain import Constraint
from ...algebra.exact import symbol
from ...check.judging import DEFINED, PROVED, REFUTED, TESTED, proved, quickly_proved
from ...check.steps import Cited, Step
from ...logic.kernel.theorems import chained
from ...logic.kernel.theory import Rule, Theory
from ...logic.terms import ACTION, FUNCTION, PATH, STATE, WHOLE, Claim, constants_in
from ...notation.syntax import walk
from ...read.scope import EPISODE
from ...read.symbols import symbol_of
from ...search import lemmas
from ...source import cues
from .inference import NAMING, follows, is_given
from .restating import is_rearranged, is_restated

# These add nothing to the size of a leap, and may always be used.
ROUTINE = ("algebra", "arithmetic", Rule.TOTAL, Rule.MEAN_REWARD, Rule.SHIFT)
UNROLLINGS = {lemmas.IMPROVEMENT, lemmas.BELOW_OPTIMAL, lemmas.BOUNDED}
_CASES = re.compile(r"\b(?:cases?|otherwise|symmetr\w+|similarly|likewise|induct\w+|conversely)\b")
_OPENING = re.compile(r"(?:suppose|assume|take|set|let)\b(?! for)")
_NAMING = re.compile(r"\b(?:let|choose|pick|denot\w+|write|attain\w+|achiev\w+|maximi\w+|where)\b")


def is_routine(rule: str) -> bool:
    return rule in ROUTINE or rule.startswith("definition of")


class Standing(Enum):
    SOUND = "is sound"
    FALSE = "is false"
    STATED = "states what is to be proved"
    CIRCULAR = "uses what is to be proved"
    FORBIDDEN = "uses what is not allowed"
    LEAP = "is too large a leap"
    SPECIAL = "holds only in a special case"
    OPEN = "could not be checked"


class Weighed(NamedTuple):
    step: Step
    standing: Standing
    why: str = ""

    def __str__(self) -> str:
        return f"{self.step.span.where} {self.standing.value}{f': {self.why}' * bool(self.why)}"


class Terms(NamedTuple):
    """What the teacher sets. `result` has the names under which the claim itself is known."""

    goal: Step
    result: frozenset[str]
    forbidden: frozenset[str]
    leap: int


@dataclass
class Argument:
    """`again` checks the steps once more, with nothing that is banned."""

    terms: Terms
    steps: Sequence[Step]
    words: str
    again: Callable[[], Sequence[Step]]

    @cached_property
    def claim(self) -> Claim:
        assert self.terms.goal.claim
        return self.terms.goal.claim

    @cached_property
    def theory(self) -> Theory:
        """The teacher's, with what the proof chooses for names of its own, and with γ > 0."""
        given = self.terms.goal.theory
        assert given
        taken = self.claim.free.union(*(h.claim.free for h in given.hypotheses))
        theories = [step.theory for step in self.steps if step.theory]
        choices = (x for own in theories for x in own.choices)
        own = [x for x in choices if x.action.op == "argmax" or x.action.args[0] not in taken]
        implied = (h for own in theories for h in own.hypotheses if not _is_students(h.label))
        return replace(
            given,
            domain=given.domain + [Constraint(symbol("gamma"), strict=True)],
            hypotheses=tuple(dict.fromkeys([*given.hypotheses, *implied])),
            choices=tuple(dict.fromkeys([*given.choices, *own])),
            deterministic=given.deterministic
            | {x.action.args[0] for x in own if x.action.op == "act"},
            least=tuple(dict.fromkeys(x for own in (given, *theories) for x in own.least)),
        )

    def weighed(self, theory: Theory) -> list[Weighed]:
        """A step that does not stand by itself may follow from those that do."""
        found: list[Weighed] = []
        for step in (step for step in self.steps if step.verdict != DEFINED):
            is_resting = step.verdict == PROVED and self.cites(step, found)
            own = self.afresh(step, theory) if is_resting else self.alone(step, theory)
            own = own or next(
                (x._replace(step=step) for x in found if x.step.claim == step.claim), None
            )
            found.append(own or Weighed(step, Standing.OPEN, "it rests on a line that is in doubt"))
            if self.is_rescued(found, len(found) - 1, theory):
                found[-1] = Weighed(step, Standing.SOUND)
        return found

    def is_rescued(self, found: Sequence[Weighed], n: int, theory: Theory) -> bool:
        (step, standing, _), before = found[n], found[:n]
        if not step.claim or step.counterexample or standing in (Standing.SOUND, Standing.FALSE):
            return False
        return (
            follows(step.claim, [*claims_of(before, Standing.SOUND), *_ends(before)], theory, True)
            or (step.verdict == TESTED and is_given(step.claim, theory, NAMING))
            or self.unrolls(step, before)
            or self.carries_on(step, before, theory)
            or self.holds_otherwise(step, before, theory)
        )

    def afresh(self, step: Step, theory: Theory) -> Weighed | None:
        """Proved again, from nothing but the theory."""
        if not step.claim or not (theorem := quickly_proved(step.claim, theory)):
            return None
        found = proved(theorem)
        again = replace(step, theorem=theorem, rules=found.rules, hypotheses=found.hypotheses)
        return self.proved_alone(again, theory)

    def carries_on(self, step: Step, before: Sequence[Weighed], theory: Theory) -> bool:
        """x = A and then x = B is the chain x = A = B."""
        if not (before and step.first and step.claim and before[-1].standing is Standing.SOUND):
            return False
        start = max((n for n, x in enumerate(before) if x.step.first), default=0)
        if len(step.terms) != 2 or before[start].step.terms[:1] != step.terms[:1]:
            return False
        last, side = before[-1].step, -1 if step.sign not in "≥>" else 0
        if not last.claim or any(x.standing is not Standing.SOUND for x in before[start:]):
            return False
        previous, new = last.claim[::2][0 if last.sign in "≥>" else 1], step.claim[::2][side]
        link = (
            Claim(previous, step.claim.sign, new) if side else Claim(new, step.claim.sign, previous)
        )
        own = self.afresh(replace(step, claim=link), theory)
        is_sound = own is not None and own.standing is Standing.SOUND
        return is_sound and follows(step.claim, [*claims_of(before, Standing.SOUND), link], theory)

    def alone(self, step: Step, theory: Theory) -> Weighed:
        if step.verdict != PROVED or not step.claim:
            if self.narrows(step):
                return Weighed(step, Standing.SPECIAL)
            is_false = step.verdict == REFUTED or self.is_false(step)
            return Weighed(
                step, Standing.FALSE if is_false else Standing.OPEN, _why(step, is_false)
            )
        if step.theorem and not _rests_only_on(step, theory):
            return self.afresh(step, theory) or self.supposed(step, theory)
        return self.proved_alone(step, theory)

    def proved_alone(self, step: Step, theory: Theory) -> Weighed:
        assert step.claim

        if is_given(step.claim, theory):
            return Weighed(step, Standing.SOUND)
        if is_restated(step, self.terms.goal, theory):
            return Weighed(step, Standing.STATED)
        if used := [rule for rule in step.rules if rule in self.terms.forbidden]:
            return Weighed(step, Standing.FORBIDDEN, ", ".join(used))
        if used := [rule for rule in step.rules if rule in self.terms.result]:
            is_whole = follows(self.claim, [step.claim], theory)
            return Weighed(
                step, Standing.CIRCULAR if is_whole else Standing.OPEN, f"it takes {used[0]}"
            )
        if len(weighty := self.weighty(step)) > self.terms.leap:
            return Weighed(step, Standing.LEAP, f"it takes {', '.join(weighty)}")
        is_everything = step.hypotheses and not {*step.rules}.isdisjoint(lemmas.LEMMAS)
        if is_everything and step.sign == "=" and follows(self.claim, [step.claim], theory):
            return Weighed(step, Standing.CIRCULAR, "by the assumptions, it is the claim itself")
        if is_rearranged(step, self.terms.goal, theory):
            return Weighed(step, Standing.OPEN, "it is the claim, rearranged")
        return Weighed(step, Standing.SOUND)

    @staticmethod
    def weighty(step: Step) -> list[str]:
        own = (x for x in step.rules if x not in step.hypotheses and not x.startswith("line "))
        return [rule for rule in own if not is_routine(rule)]

    def narrows(self, step: Step) -> bool:
        """Whether the proof opens by supposing something of one of the claim's own letters."""
        goal, own = self.terms.goal, symbol_of(step.left)
        letters = {symbol_of(x) for side in (goal.left, goal.right) if side for x in walk(side)}
        is_opening = step is self.steps[0] and _OPENING.match(self.words.strip())
        return bool(
            own and own in letters and is_opening and not self.is_split and step.sign != "≠"
        )

    @cached_property
    def is_split(self) -> bool:
        """Into cases, or by way of a contradiction."""
        return bool(_CASES.search(self.words) or cues.DENY.search(self.words))

    def is_false(self, step: Step) -> bool:
        """False in general, and with no new name or case of which it might be meant."""
        if not (step.counterexample and step.claim) or step.guesses:
            return False
        new = {v for v in step.claim.free - self.claim.free if v.sort not in (PATH, WHOLE)}
        new_constants = {*constants_in(step.claim.gap)} - {*constants_in(self.claim.gap), "gamma"}
        is_named = _NAMING.search(self.words) or any(v.sort not in (STATE, ACTION) for v in new)
        return not (is_named or self.is_split or new_constants)

    def supposed(self, step: Step, theory: Theory) -> Weighed:
        """One case among several, or a new name, needs a person; a value for an old name not."""
        assert step.theorem
        own = step.theorem.theory
        said = [h.claim for h in own.hypotheses if h not in theory.hypotheses]
        names = self.claim.free
        is_narrowed = all(
            x.sign == "=" and any(v in names and v.sort == FUNCTION for v in x.free) for x in said
        ) and all(x in constants_in(self.claim.gap) for x, _ in own.values)
        if is_narrowed and not self.is_split and own.deterministic <= theory.deterministic:
            return Weighed(step, Standing.SPECIAL, f"it rests on {', '.join(step.hypotheses)}")
        return Weighed(step, Standing.OPEN, "it rests on something that the question does not give")

    @staticmethod
    def cites(step: Step, before: Sequence[Weighed]) -> bool:
        """Whether its proof used a chain in which a step is not sound."""
        start = ""
        for other, standing, _ in before:
            start = other.span.where if other.first else start
            is_cited = any(f"{rule} ".startswith(f"{start} ") for rule in step.rules)
            if standing is not Standing.SOUND and is_cited:
                return True
        return False

    @staticmethod
    def unrolls(step: Step, before: Sequence[Weighed]) -> bool:
        """ "And so on", once its chain has used a bound twice."""
        if step.first or UNROLLINGS.isdisjoint(step.rules):
            return False
        start = max((n for n, x in enumerate(before) if x.step.first), default=0)
        bounds = [x for x in before[start:] if x.step.sign == step.sign != "="]
        return len(bounds) > 1 and all(x.standing is Standing.SOUND for x in before[start:])

    @cached_property
    def without_banned(self) -> dict[int, Step]:
        return {step.at: step for step in self.again()}

    def holds_otherwise(self, step: Step, before: Sequence[Weighed], theory: Theory) -> bool:
        """The checker picks the plainest reasons, but a step may also follow without those."""
        banned = self.terms.result | self.terms.forbidden
        if banned.isdisjoint(step.rules) or self.alone(step, theory).standing is Standing.STATED:
            return False
        assert step.claim
        if self.terms.result & {*step.rules} and follows(self.claim, [step.claim], theory):
            return False
        other = self.without_banned.get(step.at, step)
        return self.alone(other, theory).standing is Standing.SOUND and not self.cites(
            other, before
        )


def claims_of(weighed: Sequence[Weighed], *standings: Standing) -> list[Claim]:
    found = (x.step.claim for x in weighed if x.standing in standings)
    return [claim for claim in found if claim and claim.sign != "≈"]


def _ends(weighed: Sequence[Weighed]) -> Iterator[Claim]:
    """What each run of sound steps shows, from its first side to its last."""
    whole = None
    for step, standing, _ in weighed:
        own = step.theorem if standing is Standing.SOUND else None
        is_joined = whole and own and not step.first
        whole = chained(whole, own) if whole and own and is_joined else own
        yield from [whole.claim] if whole and is_joined else []


def _is_students(label: str) -> bool:
    return isinstance(label, Cited) or label == EPISODE


def _rests_only_on(step: Step, theory: Theory) -> bool:
    assert step.theorem
    own = step.theorem.theory
    return theory.entails(replace(own, least=(), reward_on=""), ())


def _why(step: Step, is_false: bool) -> str:
    """For the student, with no word of parsers or options."""
    return step.message if is_false or step.counterexample else ""
