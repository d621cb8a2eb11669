"""What a student has handed in, question by question."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..source.document import Text

CANVAS, MOODLE, MOODLE_QUIZ = "Canvas", "Moodle", "Moodle quiz"


class Person(NamedTuple):
    """`account` is the platform's own number or address for them, which its import needs."""

    name: str
    identifier: str = ""
    platform: str = ""
    account: str = ""

    @property
    def key(self) -> str:
        return (self.identifier or self.name).casefold()


class Written(NamedTuple):
    """One place where a question is answered. An empty `text` is an answer left blank."""

    text: str
    source: Text | None = None  # the same in its document, with the macros that it needs
    aside: Text | None = None  # what was not taken for the answer, and yet may hold it
    doubt: str = ""  # why a person must read it
    unseen: str = ""  # why only a person may take marks off
    shown: str = ""  # to a person, where that is more than the text


class Submission(NamedTuple):
    """A question that is missing from `answers` was not found."""

    person: Person
    answers: Mapping[str, Sequence[Written]]
    problem: str = ""  # why it could not be read at all
    unseen: str = ""  # what in it could not be read, so that only a person may take marks off
