"""Which of the values in a passage is the answer. Where two would earn different marks, a person
decides."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from ...algebra.exact import symbols_of
from ...errors import UnreadableError
from ...notation import printer
from ...notation.parser import read
from ...notation.rounding import with_exact_values
from ...notation.syntax import Group, spelled
from ..answers import Answer
from ..keys import CORRECT, INCORRECT, UNREAD, Entries, Given, Standard
from ..marking import FORMULA, NEAR
from ..names import Named
from ..questions import Question
from . import stance
from .lists import UNPLACED, placed
from .naming import Placed, is_said_of, with_names
from .revisions import REVISED, revises
from .statements import Mood, Passage, Said
from .tables import values_in_tables

EQUALS = "=≈≐←≠"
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
        self.end = 0  # of the last value that is taken for an answer
        self._marks: dict[tuple[int, str], Answer] = {}

    def mark(self, position: int, text: str) -> Answer:
        if (position, text) not in self._marks:
            self._marks[position, text] = self.question.mark_entry(position, text)
        return self._marks[position, text]

    def is_right(self, position: int, said: Said) -> bool:
        return any(self.mark(position, side) for side in said.sides)

    @cached_property
    def in_prose(self) -> list[Placed]:
        own = list(with_names(self.passage.statements(), self.passage))
        return placed(own, self.passage, self.question.key)

    @cached_property
    def statements(self) -> list[Placed]:
        cells = [(said, Named()) for said in values_in_tables(self.passage)]
        return self.in_prose + placed(cells, self.passage, self.question.key)

    def is_of_another(self, said: Said) -> bool:
        """γ = 0.9, or δ = 4.4."""
        if not said.label or self.asked.read(said.label):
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
        self.end = max(self.end, best.said.end)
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
        is_short = said.sides[1:] and not self.mark(position, last)
        text = (is_short and self.unrounded(position, said)) or last
        return text, self.mark(position, text)

    def unrounded(self, position: int, said: Said) -> str | None:
        """Its working, if that is off only by the right rounding of the states' values."""
        values = (self.asked.value_of(Named("V", state)) for state in self.asked.states[:20])
        known = [x for x in values if isinstance(x, fmpq) and self.question.standard == Standard()]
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

    def doubt_of_right(self, position: int, best: Candidate, others: Sequence[Candidate]) -> str:
        if (mood := stance.mood_of(best.said)) is not Mood.PLAIN or best.rank < stance.BARE:
            return str((mood if mood is not Mood.PLAIN else Mood.ASIDE).value)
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
        is_torn = any(
            self.is_rival(position, best, said)
            for said, hint in self.statements
            if said is not best.said and not self.is_accounted_for(position, said, hint)
        )
        return "it gives more than one value" * is_torn

    def is_accounted_for(self, position: int, said: Said, hint: Named) -> bool:
        """Whether it is plainly no other answer to this entry."""
        named = said.named.filled_from(
            hint if is_said_of(said, hint.state) else hint._replace(state=None)
        )
        is_of_action = named.action is not None and self.asked.entries[position].letter == "V"
        if not self.asked.fits(named, position) or self.is_of_another(said) or is_of_action:
            return True
        if not {*said.signs} <= {*EQUALS} or stance.mood_of(said) in (Mood.DENIED, Mood.ASIDE):
            return True
        is_equation = said.signs and not said.label and _UNKNOWN.search(said.sides[0])
        value = self.mark(position, said.sides[-1]).values.get(0)
        has_unknown = value is not None and {*symbols_of(value)} & self.labels
        if is_equation or has_unknown or self.is_working(position, said):
            return True
        places = [position] if named.state is not None else range(min(self.size, 20))
        return any(self.mark(n, said.sides[-1]).verdict != INCORRECT for n in places)

    def is_rival(self, position: int, best: Candidate, said: Said) -> bool:
        """Whether a value that would be wrong may be the one that is meant."""
        is_named = self.asked.is_exactly(said.named, position)
        rank = stance.rank_of(said, is_named)
        if rank == best.rank >= stance.BOXED or stance.is_alternative(said):
            return True
        if said.at < best.at:  # it is working, unless the two are put alike
            are_labelled = said.label and best.said.label and said.label != best.said.label
            is_listed = (
                not (said.label or stance.is_concluded(best.said)) and len(best.said.lead) < 6
            )
            is_listed &= best.said.sentence != best.said.lead and rank >= stance.BARE
            is_unnamed = best.rank < stance.NAMED
            return is_unnamed and bool(
                (are_labelled and rank == best.rank) or (is_listed and best.rank <= 1)
            )
        is_symbol = said.label and said.named == Named() and len(spelled(said.label)) == 1
        if stance.is_incidental(said) or (is_symbol and said.label != best.said.label):
            return False
        is_given = said.sides[-1].lstrip("+") in self.data and not said.signs
        if is_given:
            return stance.is_asserted(said)
        return best.rank < stance.BOXED or stance.is_concluded(said) or stance.is_asserted(said)

    @cached_property
    def labels(self) -> set[str]:
        return {spelled(x.label) for x, _ in self.statements if x.label} - self.question.declared

    @cached_property
    def data(self) -> set[str]:
        """The numbers that the question itself gives."""
        mdp = self.question.mdp
        outcomes = (x for row in (mdp.choices if mdp else ()) for own in row for x in own.outcomes)
        numbers = {
            *self.question.given.values(),
            *(y for x in outcomes for y in (x.probability, x.reward)),
        }
        return {"0", *(f"{float(x):g}" for x in numbers if isinstance(x, fmpq))}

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
