"""Which steps of a proof may be used."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ...algebra.domain import Constraint
from ...algebra.exact import symbol
from ...check.judging import DEFINED, PROVED, REFUTED, TESTED, proved, quickly_proved
from ...check.steps import Cited, Step
from ...logic.kernel.theorems import chained
from ...logic.kernel.theory import Rule, Theory
from ...logic.terms import (
    ACTION,
    FUNCTION,
    PATH,
    STATE,
    WHOLE,
    Claim,
    closed_parts,
    constants_in,
    rewritten,
    unused,
)
from ...notation.syntax import walk
from ...read.scope import EPISODE
from ...read.symbols import Symbol, symbol_of
from ...search import lemmas
from ...search.equalities import BELLMAN
from ...source import cues
from .inference import NAMING, follows, images, is_given
from .prose import Prose
from .restating import ELEMENTARY, is_rearranged, is_restated, rules_used, weighty
from .standing import Standing, Weighed, claims_of, why_false

UNROLLINGS = {lemmas.IMPROVEMENT, lemmas.BELOW_OPTIMAL, lemmas.BOUNDED}


class Terms(NamedTuple):
    """What the teacher sets. `result` has the names under which the claim itself is known."""

    goal: Step
    result: frozenset[str]
    forbidden: frozenset[str]
    leap: int

    @property
    def banned(self) -> frozenset[str]:
        return self.result | self.forbidden


@dataclass
class Argument:
    """`again` checks the steps once more, with nothing that is banned."""

    terms: Terms
    steps: Sequence[Step]
    prose: Prose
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
            if step.verdict != PROVED and self.prose.is_withdrawn(step):
                continue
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
        is_local = not step.first and standing in (Standing.CIRCULAR, Standing.DOUBTFUL)
        earlier = before[: _start(before)] if is_local else before  # no chain vouches for itself
        lines = [*claims_of(earlier, Standing.SOUND), *_ends(earlier)]
        if lemmas.MONOTONICITY in {*step.rules} - self.terms.banned:
            lines += [x for line in lines for x in images(line, step.claim, theory)]
        return (
            follows(step.claim, lines, theory, True)
            or (step.verdict == TESTED and is_given(step.claim, theory, NAMING))
            or self.unrolls(step, before)
            or self.carries_on(step, before, theory)
            or self.holds_for_any_action(step, theory)
            or self.holds_otherwise(step, before, theory)
        )

    def afresh(self, step: Step, theory: Theory) -> Weighed | None:
        """Proved again, from nothing but the theory."""
        if not step.claim or not (theorem := quickly_proved(step.claim, theory)):
            return None
        found = proved(theorem)
        again = replace(step, theorem=theorem, rules=found.rules, hypotheses=found.hypotheses)
        return self.proved_alone(again, theory)

    def holds_for_any_action(self, step: Step, theory: Theory) -> bool:
        """A step about a chosen action may have no need of how it was chosen."""
        assert step.claim
        chosen = [x for x in closed_parts(step.claim.gap, ACTION) if x.op == "argmax"]
        if not chosen:
            return False
        at = {chosen[0]: unused(ACTION, step.claim.gap)}
        left, right = (rewritten(x, at.get) for x in step.claim[::2])
        own = self.afresh(replace(step, claim=Claim(left, step.claim.sign, right)), theory)
        return own is not None and own.standing is Standing.SOUND

    def carries_on(self, step: Step, before: Sequence[Weighed], theory: Theory) -> bool:
        """x = A and then x = B is the chain x = A = B."""
        starts = [n for n, x in enumerate(before) if x.step.first]
        alike = [n for n in starts if before[n].step.terms[:1] == step.terms[:1]]
        if not (alike and step.first and step.claim and len(step.terms) == 2):
            return False
        chain = before[alike[-1] : next((n for n in starts if n > alike[-1]), None)]
        last, side = chain[-1].step, -1 if step.sign not in "≥>" else 0
        if not last.claim or any(x.standing is not Standing.SOUND for x in chain):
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
            if step.verdict == REFUTED or self.is_false(step):
                return Weighed(step, Standing.FALSE, why_false(step))
            return Weighed(
                step, Standing.OPEN, "it is not true in general" * bool(step.counterexample)
            )
        if step.theorem and not rests_only_on(step, theory):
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
        if used := [rule for rule in rules_used(step) if rule in self.terms.result]:
            standing = (
                Standing.CIRCULAR
                if follows(self.claim, [step.claim], theory)
                else Standing.DOUBTFUL
            )
            return Weighed(step, standing, f'the only reason found for it is "{used[0]}"')
        if len(own := weighty(step)) > self.terms.leap:
            return Weighed(
                step,
                Standing.LEAP,
                f"it combines {len(own)} rules, where {self.terms.leap} are allowed",
            )
        cited = {*step.rules} & {*lemmas.LEMMAS}
        if cited and follows(self.claim, [step.claim], theory):
            if step.hypotheses and step.sign == "=":
                return Weighed(
                    step, Standing.CIRCULAR, "by the assumptions, it is the claim itself"
                )
            if self.ideas and cited >= self.ideas and not self.terms.result:
                return Weighed(
                    step, Standing.DOUBTFUL, "by the definitions, it is the claim itself"
                )
        if is_rearranged(step, self.terms.goal, theory):
            return Weighed(step, Standing.DOUBTFUL, "it is the claim, rearranged")
        if self.does_it_all(step, theory):
            return Weighed(step, Standing.DOUBTFUL, "it needs all that the claim itself needs")
        return Weighed(step, Standing.SOUND)

    @cached_property
    def ideas(self) -> set[str]:
        """The rules that the claim takes, beyond the elementary ones."""
        return {*weighty(self.terms.goal)} - ELEMENTARY

    def does_it_all(self, step: Step, theory: Theory) -> bool:
        """Whether it takes every idea of the whole proof, and only lesser steps stand round it."""

        def has_all(own: Step) -> bool:
            halves = (Rule.AVERAGE, Rule.LOOKAHEAD) if BELLMAN in own.rules else ()
            return self.ideas <= {*own.rules, *halves}

        if len(self.ideas) < 2 or not has_all(step) or not step.claim:
            return False
        lesser = (x for x in self.steps if x.theorem and {*x.rules}.isdisjoint(lemmas.LEMMAS))
        lines = [x.claim for x in lesser if x.claim and not has_all(x)]
        return follows(self.claim, [step.claim, *lines], theory) and not follows(
            self.claim, lines, theory
        )

    @cached_property
    def letters(self) -> set[Symbol | None]:
        """The symbols that the claim is written with."""
        sides = (self.terms.goal.left, self.terms.goal.right)
        return {symbol_of(x) for side in sides if side for x in walk(side)} - {None}

    def narrows(self, step: Step) -> bool:
        """Whether the proof opens by supposing something of one of the claim's own letters."""
        if step is not self.steps[0] or symbol_of(step.left) not in self.letters:
            return False
        lead = self.prose.of(step).lead
        is_taken = cues.SUPPOSE.fullmatch(lead) or lead in ("take", "set")
        return bool(is_taken) and not self.prose.is_split and step.sign != "≠"

    def is_false(self, step: Step) -> bool:
        """False in general, and with no new name or case of which it might be meant."""
        if not (step.counterexample and step.claim) or step.guesses:
            return False
        new = {v for v in step.claim.free - self.claim.free if v.sort not in (PATH, WHOLE)}
        new_constants = {*constants_in(step.claim.gap)} - {*constants_in(self.claim.gap), "gamma"}
        is_named = self.prose.is_naming or any(v.sort not in (STATE, ACTION) for v in new)
        return not (is_named or self.prose.is_split or new_constants)

    def supposed(self, step: Step, theory: Theory) -> Weighed:
        """One case among several, or a new name, needs a person; a value for an old name not."""
        assert step.theorem
        own = step.theorem.theory
        said = [h.claim for h in own.hypotheses if h not in theory.hypotheses]
        names = self.claim.free
        is_narrowed = all(
            x.sign == "=" and any(v in names and v.sort == FUNCTION for v in x.free) for x in said
        ) and all(x in constants_in(self.claim.gap) for x, _ in own.values)
        if is_narrowed and not self.prose.is_split and own.deterministic <= theory.deterministic:
            return Weighed(
                step, Standing.SPECIAL, "it needs something that the question does not give"
            )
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
        start = _start(before)
        bounds = [x for x in before[start:] if x.step.sign == step.sign != "="]
        return len(bounds) > 1 and all(x.standing is Standing.SOUND for x in before[start:])

    @cached_property
    def without_banned(self) -> dict[int, Step]:
        return {step.at: step for step in self.again()}

    def holds_otherwise(self, step: Step, before: Sequence[Weighed], theory: Theory) -> bool:
        """The checker picks the plainest reasons, but a step may also follow without those."""
        if (
            self.terms.banned.isdisjoint(step.rules)
            or self.alone(step, theory).standing is Standing.STATED
        ):
            return False
        assert step.claim
        if self.terms.result & {*step.rules} and follows(self.claim, [step.claim], theory):
            return False
        other = self.without_banned.get(step.at, step)
        if self.terms.result & UNROLLINGS and {*other.rules} & {*UNROLLINGS, lemmas.UNROLLING}:
            return False  # the same result, under another name
        return self.alone(other, theory).standing is Standing.SOUND and not self.cites(
            other, before
        )


def _start(weighed: Sequence[Weighed]) -> int:
    """Where the last chain begins."""
    return max((n for n, x in enumerate(weighed) if x.step.first), default=0)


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


def rests_only_on(step: Step, theory: Theory) -> bool:
    assert step.theorem
    own = step.theorem.theory
    return theory.entails(replace(own, least=(), reward_on=""), ())
