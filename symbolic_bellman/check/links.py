"""The verdict on each link of one chain, under the reading that the chain and its scope allow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from ..errors import UnreadableError
from ..logic.terms import Claim, mentions
from ..read.context import IllTypedError, Reading
from ..read.habits import NOTES
from ..read.scope import EPISODE, Settled, hypotheses_from
from ..read.statements import Role
from ..refute.counterexamples import satisfiable
from ..source import cues
from .deciding import GENERAL, Decider
from .evidence import Evidence
from .judging import ASSUMED, PROVED, QUESTIONED, REFUTED, TESTED, UNREAD, Judgement
from .obligations import Link, Obligation, Readings

FEW_READINGS = 4  # for a link that has an opaque piece
LOOSE = ("own_policy", "iterates", "bare_reward", "optimal_ambient")  # no line settles these


class Open(NamedTuple):
    """A line that is false in general, and may be a hypothesis that was put in other words."""

    claim: Claim
    is_questioned: bool  # or else the text may have said what makes it true


class Decided(NamedTuple):
    obligation: Obligation | None
    judgement: Judgement


@dataclass
class Links:
    readings: Readings
    decider: Decider
    reading: Reading
    has_prose: bool
    earlier: Sequence[Links]  # the last chains in which a link held
    held: list[Link] = field(default_factory=list)
    _needed: dict[str, bool] = field(default_factory=dict)

    def attempt(self, link: Link, reading: Reading, patient: bool) -> Decided:
        try:
            obligation = self.readings.obligation(link, reading)
            if obligation.nodes[0] != obligation.nodes[1] and self.is_vacuous(obligation):
                cause = "its sides are the same only by our guess at an undecorated symbol"
                return Decided(None, Judgement(UNREAD, message=cause))
            found = self.decider.judged(obligation, patient)
            if (shown := found.counterexample) and obligation.is_turned:
                found = found._replace(counterexample=shown._replace(is_turned=True))
            return Decided(obligation, found)
        except IllTypedError as error:
            formula = self.readings.statement.chain.formula
            verdict = QUESTIONED if formula.plain and not formula.display else REFUTED
            return Decided(None, Judgement(verdict, message=f"ill-typed: {error.cause}"))
        except UnreadableError as error:
            return Decided(None, Judgement(UNREAD, obstacle=error))

    def is_vacuous(self, obligation: Obligation) -> bool:
        """V = v_π says something, so it cannot be read as v_π = v_π."""
        left, right = obligation.terms
        is_guessed = ["bare_value" in notes.choices for notes in obligation.notes]
        return self.has_prose and left == right and left.op in ("V", "Q") and sum(is_guessed) == 1

    def decided(self, link: Link) -> tuple[Decided, list[str]]:
        """Also how a reading under which it holds, but which is not allowed here, would differ."""
        found, otherwise = self.attempt(link, self.reading, True), list[str]()
        if found.judgement.verdict == PROVED:
            self.held.append(link)
        if found.judgement.verdict in (PROVED, TESTED):
            return found, otherwise
        is_opaque = found.obligation and found.obligation.obstacle
        for reading in islice(self.others(link), FEW_READINGS if is_opaque else None):
            other = self.attempt(link, reading, patient=False)
            if other.judgement.verdict == PROVED and self.ends_early(other, reading):
                continue
            if other.judgement.verdict == PROVED and self.is_allowed(reading):
                self.reading = reading
                self.held.append(link)
                return other, []
            if other.judgement.verdict == PROVED:
                otherwise = otherwise or differences(self.reading, reading)
            elif other.obligation and not found.obligation:
                found = self.attempt(link, reading, True)
        return found, otherwise

    def ends_early(self, found: Decided, reading: Reading) -> bool:
        """Whether the rewards are renumbered only so that the last one falls after the end."""
        obligation, judgement = found
        is_moved = reading.reward_index != self.reading.reward_index
        is_tied = not obligation or mentions(obligation.claim.gap, "G", "V", "Q", "apply")
        return is_moved and EPISODE in judgement.hypotheses and not is_tied

    def others(self, link: Link) -> Iterator[Reading]:
        choices = self.readings.choices(link, self.reading)
        for reading in self.readings.others(self.reading, choices):
            yield reading
            more = self.readings.choices(link, reading) - choices
            yield from self.readings.others(reading, more) if more else ()

    def is_allowed(self, reading: Reading) -> bool:
        """A rereading must not undo what an earlier line, or link, has shown of the notation."""
        statement, scope = self.readings.statement, self.readings.scope
        changed = {x for x in Reading._fields if getattr(reading, x) != getattr(self.reading, x)}

        is_optimal = reading.optimal_ambient or reading.bare_value == "optimal"
        is_of_policy = cues.POLICY.search(statement.lead) and not cues.OPTIMAL.search(
            statement.nearby
        )
        if is_optimal and is_of_policy:
            return False
        if "discount" in changed and not scope.may_discount(reading.discount):
            return False
        has_words = self.has_prose and (statement.link or not statement.follows)
        open_to_change = {"bare_value"} if has_words else set()  # words may bring in other values
        settled = {x.choice for x, _ in scope.all(Settled)}
        for choice in changed - open_to_change:
            if choice in settled or any(x.binds(choice, self) for x in self.earlier):
                return False
        if "optimal_ambient" in changed and self.consulted("optimal_ambient"):
            return False
        earlier = (x for x in self.held[-6:] if changed & self.readings.choices(x, self.reading))
        return all(self.attempt(x, reading, False).judgement.verdict == PROVED for x in earlier)

    def consulted(self, choice: str) -> bool:
        return any(choice in self.readings.choices(x, self.reading) for x in self.held)

    def settled(self) -> Iterator[Settled]:
        """The rereadings that its links have called for."""
        for name, old, new in zip(
            Reading._fields, self.readings.cx.reading, self.reading, strict=True
        ):
            if old != new and self.needs(name):
                yield Settled(name, new)

    def needs(self, choice: str) -> bool:
        """Whether a link that holds would not, were that choice made otherwise."""
        if choice not in self._needed:
            options = self.readings.survey.options[choice]
            others = [x for x in options if x != getattr(self.reading, choice)][:1]
            self._needed[choice] = choice not in LOOSE and any(
                self.attempt(link, self.reading._replace(**{choice: x}), False).judgement.verdict
                != PROVED
                for x in others
                for link in self.held[:4]
                if choice in self.readings.choices(link, self.reading)
            )
        return self._needed[choice]

    def binds(self, choice: str, later: Links) -> bool:
        """A definition settles the notation for good, and any other line for its section."""
        statement = self.readings.statement
        is_same = getattr(self.reading, choice) == getattr(later.reading, choice)
        is_near = statement.part.section in later.readings.statement.part.outward()
        return is_same and (is_near or self.is_lasting(choice)) and self.needs(choice)

    def is_lasting(self, choice: str) -> bool:
        is_stated = self.readings.statement.role is Role.DEFINE and choice != "bare_value"
        return is_stated or not self.has_prose

    def weighed(self, link: Link, found: Decided, otherwise: list[str]) -> Judgement:
        """For a link that has a counterexample."""
        obligation, judgement = found
        assert obligation
        if self.decider.kind(obligation) == GENERAL and (resting := self.from_open(obligation)):
            return resting
        before_holds = any(x.high == link.low for x in self.held)
        earlier = (self.readings.obligation(x, self.reading) for x in self.held)
        borne_out = {guess for x in earlier for guess in x.guesses} if before_holds else set()
        guesses = [x for x in obligation.guesses if x not in borne_out]
        return Evidence(
            obligation, judgement, self.decider, otherwise, before_holds, guesses
        ).weighed()

    def from_open(self, obligation: Obligation) -> Judgement | None:
        """What follows from lines that may be hypotheses rests on those lines."""
        is_alone = len(self.readings.statement.chain.signs) == 1
        scope = obligation.scope
        opened = scope.all(Open)[-3:]
        for (claim, _), label in opened:
            if not (is_alone and claim.gap == obligation.claim.gap):
                scope = scope.plus(hypotheses_from(claim, label), label)
        own = obligation.given(scope)
        if scope is obligation.scope or not satisfiable(own.theory):
            return None
        found = self.decider.in_general(own, patient=False)
        if found.verdict != PROVED:
            return None
        if doubtful := [x for own, x in opened if own.is_questioned and x in found.hypotheses]:
            message = f"follows from {', '.join(doubtful)}, which is questioned"
            return Judgement(ASSUMED, message=message, hypotheses=tuple(doubtful))
        return found


def differences(usual: Reading, reading: Reading) -> list[str]:
    pairs = zip(Reading._fields, usual, reading, strict=True)
    return [
        NOTES[name].get(new, "the usual reading is meant") for name, old, new in pairs if old != new
    ]
