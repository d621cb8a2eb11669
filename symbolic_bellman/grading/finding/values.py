"""Which of the values in a passage is the answer. Where two would earn different marks, a person
decides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from ...errors import UnreadableError
from ...notation import printer
from ...notation.parser import read
from ...notation.rounding import with_exact_values
from ...notation.syntax import Group, spelled
from ..answers import Answer
from ..keys import CORRECT, UNREAD, Entries, Given, Standard
from ..marking import FORMULA, NEAR
from ..revisions import REVISED, revises
from . import stance
from .lists import UNPLACED
from .naming import names_in
from .rivals import has_rival
from .stated import EQUALS, Stated
from .statements import Mood, Said


class Found(NamedTuple):
    """With nothing `given` and no `doubt`, the passage has no answer to what was asked."""

    given: Given | None
    doubt: str = ""
    answer: Answer | None = None  # if it has been marked on the way


class Candidate(NamedTuple):
    rank: int
    at: int
    said: Said


class Values(Stated):
    end = 0  # of the last value that is taken for an answer

    def candidates(self, position: int) -> Iterator[Candidate]:
        asked = self.asked
        for said, hint in self.statements:
            if (
                not {*said.signs} <= {*EQUALS}
                or self.is_of_another(said)
                or not asked.fits(said.named, position)
            ):
                continue
            named = said.named.filled_from(hint)
            is_named = asked.is_exactly(named, position) or (
                named.letter == "G" and named.time == 0
            )
            is_cut = self.question.ask == "threshold" and bool(said.label)
            is_placed = asked.is_exactly(
                named._replace(time=asked.entries[position].time), position
            )
            if self.size == 1 or (
                is_named if len({x.time for x in asked.entries}) > 1 else is_placed
            ):
                rank = stance.rank_of(said, is_named or is_cut) - 5 * (
                    not asked.fits(named, position)
                )
                yield Candidate(rank, said.at, said)

    def entry(self, position: int) -> tuple[str | None, str]:
        """Its text, and any doubt of it."""
        every = sorted(self.candidates(position), key=lambda x: x[:2], reverse=True)
        stated = [x for x in every if stance.mood_of(x.said) is not Mood.DENIED]
        readable = (x for x in stated if not self.is_working(position, x.said))
        if (best := next(readable, None)) is None:
            state = self.asked.entries[position].state
            is_mentioned = self.size > 1 and state and names_in(self.passage.words, [state])
            is_unclear = (
                stated or is_mentioned or self.is_elsewhere(position) or not self.statements
            )
            return None, "no value could be read for what is asked" * bool(is_unclear)
        text, answer = self.final(position, best.said)
        self.end = max(self.end, best.said.end)
        if answer.verdict == UNREAD:
            return text, answer.message
        if answer:
            return text, self.doubt_of_right(position, best)
        return text, self.doubt_of_wrong(position, best, [x for x in stated if x is not best])

    def final(self, position: int, said: Said) -> tuple[str, Answer]:
        """Its last side; or all that can be read of it, as in 10/11 ≈ 0.9."""
        last = said.sides[-1]
        if said.sides[1:] and not self.mark(position, last):
            whole = " = ".join([*self.worked_out(position, said), last])
            if self.mark(position, whole):
                return whole, self.mark(position, whole)
        is_short = said.sides[1:] and not self.mark(position, last)
        text = (is_short and self.unrounded(position, said)) or last
        return text, self.mark(position, text)

    def unrounded(self, position: int, said: Said) -> str | None:
        """Its working, if that is off only by the right rounding of the states' values."""
        known = self.state_values if self.question.standard == Standard() else []
        for side in self.worked_out(position, said):
            if self.rounds_to(self.mark(position, side).values.get(0), said.sides[-1]):
                with suppress(UnreadableError):
                    texts = map(printer.latex, with_exact_values(read(side), known))
                    if text := next((x for x in texts if self.mark(position, x)), None):
                        return text
        return None

    def worked_out(self, position: int, said: Said) -> list[str]:
        """The sides before the last that have no unknown in them."""
        marks = ((side, self.mark(position, side)) for side in said.sides[:-1])
        return [side for side, x in marks if x.verdict != UNREAD and x.message != FORMULA.message]

    def doubt_of_right(self, position: int, best: Candidate) -> str:
        if (mood := stance.mood_of(best.said)) is not Mood.PLAIN:
            return str(mood.value)
        if best.rank < stance.BARE:
            return "the right value may be said of something else"
        value = self.mark(position, best.said.sides[-1]).values.get(0)
        for side in self.worked_out(position, best.said):
            own = self.mark(position, side).values.get(0)
            is_near = (
                isinstance(own, fmpq)
                and isinstance(value, fmpq)
                and abs(own - value) <= NEAR * abs(value)
            )
            if not (
                self.mark(position, side) or is_near or self.rounds_to(own, best.said.sides[-1])
            ):
                return "the last value is right, but the working before it gives another"
        return "it gives more than one value" * has_rival(self, position, best.said, best.rank)

    def doubt_of_wrong(self, position: int, best: Candidate, others: Sequence[Candidate]) -> str:
        if self.is_right(position, best.said) or any(
            self.is_right(position, x.said) for x in others
        ):
            return "the right value stands in it too, and may be its answer"
        if stance.mood_of(best.said) is Mood.HEDGED:
            return Mood.HEDGED.value
        is_last = all(x.at <= best.at for x in others)
        is_sure = best.rank >= stance.LIKELY or (is_last and best.rank >= stance.BARE)
        is_followed = any(x.at > best.at and x.rank >= best.rank for x in others)
        if not is_sure or is_followed or self.is_elsewhere(position):
            return "it is not clear which value is its answer"
        return ""

    def is_elsewhere(self, position: int) -> bool:
        """Whether the right value stands under a name that may yet mean what is asked."""
        own = {x.at: x.said for x in self.candidates(position)}
        key = getattr(self.question.key, "values", [self.question.key])[position]
        for said, hint in self.statements:
            named = said.named.filled_from(hint)
            is_placed = any(self.asked.is_exactly(named, n) for n in range(len(self.asked.entries)))
            if (
                said == own.get(said.at)
                or stance.mood_of(said) is Mood.DENIED
                or (is_placed and self.size > 1)
            ):
                continue
            is_misnamed = said.named.state is not None and self.asked.value_of(said.named) not in (
                None,
                key,
            )
            is_given = (
                self.is_of_another(said)
                and spelled(said.label or Group("", ())) in self.question.given
            )
            if not (is_misnamed or is_given) and self.is_right(position, said):
                return True
        return False

    def found(self) -> Found:
        found = self.gathered()
        is_revised = found.given and revises(self.passage.words[self.end :], self.asked.actions)
        return found._replace(doubt=found.doubt or REVISED) if is_revised else found

    def gathered(self) -> Found:
        if self.size == 1:
            return Found(*self.entry(0))
        key = self.question.key
        assert isinstance(key, Entries)
        if not key.names or len(self.asked.entries) != self.size:
            lists = [
                x
                for x in self.passage.statements()
                if x.sides and self.question.mark(x.sides[-1]).verdict != UNREAD
            ]
            return (
                Found(lists[-1].sides[-1], "" if len(lists) == 1 else "it gives several lists")
                if lists
                else Found(None, "no list was found")
            )
        entries = {n: self.entry(n) for n in range(self.size)}
        given = {n: text for n, (text, _) in entries.items() if text is not None}
        doubts = [
            doubt
            for n, (text, doubt) in entries.items()
            if doubt and (text or n not in key.optional)
        ]
        is_unplaced = any(x.sides == UNPLACED for x, _ in self.statements) and len(
            given
        ) < self.size - len(key.optional)
        return Found(
            given or None,
            next(
                iter(doubts),
                "it is not clear which value is for which state" * (is_unplaced or not given),
            ),
        )

    def has_a_right_value(self) -> bool:
        """Anywhere but in a table, and under any name."""
        own = self.in_prose
        optional = getattr(self.question.key, "optional", ())
        positions = [n for n in range(self.size) if n not in optional][:20]
        is_listed = self.size > 1 and bool(self.passage.grids)
        return is_listed or any(
            self.mark(n, x.sides[-1]).verdict == CORRECT for x, _ in own for n in positions
        )
