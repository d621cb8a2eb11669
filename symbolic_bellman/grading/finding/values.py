"""Which of the values in a passage is the answer. Where two would earn different marks, a person
decides."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from ...errors import UnreadableError
from ...notation import printer
from ...notation.syntax import Group, spelled, unwrapped
from .. import typed
from ..answers import Answer
from ..keys import CORRECT, INCORRECT, UNREAD, Entries, Given
from ..marking import FORMULA, cells
from ..names import Named
from ..questions import Question
from . import stance
from .statements import Mood, Passage, Said
from .tables import values_in_tables

SLACK = fmpq(1, 200)  # how far the working may be from the answer, having been rounded
_ANOTHER = re.compile(
    r"(?:gamma|alpha|delta|epsilon|lambda|[rkt]|R|target|error|reward|td)(?:_.*)?"
)
_UNKNOWN = re.compile(r"(?<![\\A-Za-z])[VvQqG](?:[_^(\[]|\b)")


class Found(NamedTuple):
    """With nothing `given` and no `doubt`, the passage has no answer to what was asked."""

    given: Given | None
    doubt: str = ""
    answer: Answer | None = None  # if it has been marked on the way


class Candidate(NamedTuple):
    rank: int
    at: int
    said: Said


class Values:
    def __init__(self, question: Question, passage: Passage) -> None:
        self.question, self.passage, self.asked = question, passage, question.asked
        self.size = len(question.key.values) if isinstance(question.key, Entries) else 1
        self._marks: dict[tuple[int, str], Answer] = {}

    def mark(self, position: int, text: str) -> Answer:
        if (position, text) not in self._marks:
            self._marks[position, text] = self.question.mark_entry(position, text)
        return self._marks[position, text]

    def is_right(self, position: int, said: Said) -> bool:
        return any(self.mark(position, side) for side in said.sides)

    @cached_property
    def statements(self) -> list[tuple[Said, Named]]:
        own = stance.with_names(self.passage.statements(), self.asked)
        own += [(said, Named()) for said in values_in_tables(self.passage)]
        return [x for said, hint in own for x in self.spread(said, hint)]

    def spread(self, said: Said, hint: Named) -> Iterator[tuple[Said, Named]]:
        """A list, as one statement for each entry."""
        items = _items(said.sides[-1], self.passage.declared, self.size) if self.size > 1 else []
        if len(items) < 2:
            yield said, hint
            return
        key, entries = self.question.key, self.asked.entries
        assert isinstance(key, Entries)
        order = [
            x for n, x in enumerate(entries) if len(items) == self.size or n not in key.optional
        ]
        counts = {x.time for x in entries}
        if len(counts) > 1 and len(items) <= key.columns:  # one row of a table of sweeps
            order = [
                x._replace(time=None)
                for n, x in enumerate(entries[: key.columns])
                if len(items) == key.columns or n not in key.optional
            ]
        listed = list(
            dict.fromkeys(
                stance.names_in(
                    said.sentence + self.passage.words[: said.at][-200:], self.asked.states
                )
            )
        )
        is_ordered = re.search(
            r"(?i)\border|respectively|\(\w+, \w+", self.passage.words[: said.end + 40]
        )
        if isinstance(said.label, Group):
            order = [self.asked.read(x) or Named() for x in said.label.items]
        elif is_ordered and len(listed) == len(items):
            order = [Named(state=state) for state in listed]
        if len(order) != len(items):
            yield said._replace(sides=("?",), named=Named()), hint
            return
        for named, item in zip(order, items, strict=True):
            own = said.named._replace(state=None).filled_from(
                named._replace(time=None if len(counts) == 1 else named.time)
            )
            yield (
                said._replace(sides=(item,), named=own, label=None),
                hint._replace(state=None, action=None),
            )

    def is_of_another(self, said: Said) -> bool:
        """γ = 0.9, or δ = 4.4."""
        if not said.label or said.named != Named():
            return False
        name = spelled(said.label)
        is_symbol = name in self.question.declared or bool(_ANOTHER.fullmatch(name))
        return is_symbol and not (
            self.question.mdp
            and self.question.ask == "threshold"
            and name in self.question.mdp.names
        )

    def candidates(self, position: int) -> Iterator[Candidate]:
        asked = self.asked
        for said, hint in self.statements:
            if (
                not {*said.signs} <= {*"=≈≐←≠"}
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
                rank = stance.rank_of(said, is_named or is_cut) - 3 * (
                    not asked.fits(named, position)
                )
                yield Candidate(rank, said.at, said)

    def entry(self, position: int) -> tuple[str | None, str]:
        """Its text, and any doubt of it."""
        every = sorted(self.candidates(position), key=lambda x: x[:2], reverse=True)
        stated = [x for x in every if stance.mood_of(x.said) is not Mood.DENIED]
        readable = (x for x in stated if not self.is_working(position, x.said))
        if (best := next(readable, None)) is None:
            is_unclear = stated or self.is_elsewhere(position) or not self.statements
            return None, "no final value could be told from the working" * bool(is_unclear)
        text, answer = self.final(position, best.said)
        if answer.verdict == UNREAD:
            return text, answer.message
        others = [x for x in stated if x is not best]
        doubt = self.doubt_of_right if answer else self.doubt_of_wrong
        return text, doubt(position, best, others)

    def is_working(self, position: int, said: Said) -> bool:
        """V = 1 + γV(b), or a symbol that is only mentioned."""
        last = said.sides[-1]
        is_mention = (
            not said.label
            and not re.search(r"[\d∞/+-]|frac|inf", last)
            and not self.mark(position, last)
        )
        return (
            bool(_UNKNOWN.search(last) and self.mark(position, last).verdict == UNREAD)
            or is_mention
        )

    def final(self, position: int, said: Said) -> tuple[str, Answer]:
        """Its last side; or all that can be read of it, as in 10/11 ≈ 0.9."""
        last = said.sides[-1]
        if said.sides[1:] and not self.mark(position, last):
            whole = " = ".join([*self.worked_out(position, said), last])
            if self.mark(position, whole):
                return whole, self.mark(position, whole)
        return last, self.mark(position, last)

    def worked_out(self, position: int, said: Said) -> list[str]:
        """The sides before the last that have no unknown in them."""
        marks = ((side, self.mark(position, side)) for side in said.sides[:-1])
        return [side for side, x in marks if x.verdict != UNREAD and x.message != FORMULA.message]

    def doubt_of_right(self, position: int, best: Candidate, others: Sequence[Candidate]) -> str:
        if (mood := stance.mood_of(best.said)) is not Mood.PLAIN or best.rank < stance.BARE:
            return str((mood if mood is not Mood.PLAIN else Mood.ASIDE).value)
        value = self.mark(position, best.said.sides[-1]).values.get(0)
        for side in self.worked_out(position, best.said):
            own = self.mark(position, side).values.get(0)
            is_near = (
                isinstance(own, fmpq)
                and isinstance(value, fmpq)
                and abs(own - value) <= SLACK * abs(value)
            )
            if not (
                self.mark(position, side) or is_near or self.rounds_to(own, best.said.sides[-1])
            ):
                return "the last value is right, but the working before it gives another"
        for rank, at, said in others:
            is_rival = at > best.at and stance.is_concluded(said) and rank >= stance.BARE
            is_rival |= rank >= stance.BOXED <= best.rank and rank == best.rank
            is_rival |= (
                best.rank <= 1
                and rank >= stance.BARE
                and not said.label
                and said.sentence != said.lead
                and not stance.is_concluded(best.said)
                and len(best.said.lead) < 6
            )
            if is_rival and self.mark(position, said.sides[-1]).verdict == INCORRECT:
                return "it gives more than one value"
        return ""

    def rounds_to(self, value: object, text: str) -> bool:
        written = re.fullmatch(r"-?\d*\.(\d+)", text.strip())
        shown = self.mark(0, text).values.get(0)
        if not (written and isinstance(value, fmpq) and isinstance(shown, fmpq)):
            return False
        return bool(2 * abs(value - shown) <= fmpq(10) ** -len(written[1]))

    def doubt_of_wrong(self, position: int, best: Candidate, others: Sequence[Candidate]) -> str:
        if self.is_right(position, best.said) or any(
            self.is_right(position, x.said) for x in others
        ):
            return "the right value stands in it too, but not as its answer"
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
        is_unplaced = any(x.sides == ("?",) for x, _ in self.statements) and len(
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
        own = [
            x
            for said, hint in stance.with_names(self.passage.statements(), self.asked)
            for x in self.spread(said, hint)
        ]
        optional = getattr(self.question.key, "optional", ())
        positions = [n for n in range(self.size) if n not in optional][:20]
        is_listed = self.size > 1 and bool(self.passage.grids)
        return is_listed or any(
            self.mark(n, x.sides[-1]).verdict == CORRECT for x, _ in own for n in positions
        )


def _items(text: str, declared: frozenset[str], size: int) -> list[str]:
    with suppress(UnreadableError):
        readings = [
            cells(unwrapped(x))[0] for x in typed.list_readings(typed.cleaned(text), declared)
        ]
        is_number = re.fullmatch(r"-?\d+,\d+", text.strip())
        return (
            []
            if is_number
            else list(
                map(printer.latex, next((x for x in readings if len(x) == size), readings[-1]))
            )
        )
    return []
