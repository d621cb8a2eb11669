"""The values that a passage states, each placed and marked against one question."""

from __future__ import annotations

import re
from functools import cached_property

from flint import fmpq

from ...notation.syntax import spelled
from ..answers import Answer
from ..keys import UNREAD, Entries
from ..names import Named
from ..questions import Question
from .lists import placed
from .naming import Placed, with_names
from .statements import Passage, Said
from .tables import values_in_tables

EQUALS = "=≈≐←≠"
_ANOTHER = re.compile(
    r"(?:gamma|alpha|delta|epsilon|lambda|[rkt]|R|target|error|reward|td)(?:_.*)?"
)
UNKNOWN = re.compile(r"(?<![\\A-Za-z])[VvQqG](?:[_^(\[]|\b)")


class Stated:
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
    def in_prose(self) -> list[Placed]:
        own = list(with_names(self.passage.statements(), self.passage))
        return placed(own, self.passage, self.question.key)

    @cached_property
    def statements(self) -> list[Placed]:
        cells = [(said, Named()) for said in values_in_tables(self.passage)]
        return self.in_prose + placed(cells, self.passage, self.question.key)

    @cached_property
    def labels(self) -> set[str]:
        return {spelled(x.label) for x, _ in self.statements if x.label} - self.question.declared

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

    def is_working(self, position: int, said: Said) -> bool:
        """V = 1 + γV(b), or a symbol that is only mentioned."""
        last = said.sides[-1]
        is_mention = (
            not said.label
            and not re.search(r"[\d∞/+-]|frac|inf", last)
            and not self.mark(position, last)
        )
        return (
            bool(UNKNOWN.search(last) and self.mark(position, last).verdict == UNREAD) or is_mention
        )

    def rounds_to(self, value: object, text: str) -> bool:
        written = re.fullmatch(r"-?\d*\.(\d+)", text.strip())
        shown = self.mark(0, text).values.get(0)
        if not (written and isinstance(value, fmpq) and isinstance(shown, fmpq)):
            return False
        return bool(2 * abs(value - shown) <= fmpq(10) ** -len(written[1]))

    @cached_property
    def state_values(self) -> list[fmpq]:
        values = (self.asked.value_of(Named("V", state)) for state in self.asked.states[:20])
        return [x for x in values if isinstance(x, fmpq)]
