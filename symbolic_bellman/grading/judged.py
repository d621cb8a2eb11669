"""A question that reads and marks its own answers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from ..render.blocks import Block, Inline, paragraph
from ..source.document import Text
from .wording import prose


class Credit(NamedTuple):
    """`message` is for the student, and so are `details`, in Markdown."""

    share: fmpq
    message: str
    review: bool = False
    details: str = ""


def for_a_person(message: str) -> Credit:
    return Credit(fmpq(0), message, True)


class Judged(ABC):
    is_argued = False  # whether its answer is a passage of some length

    @abstractmethod
    def words(self) -> list[Inline]:
        """How it is asked, if the teacher gives no text."""

    def data(self) -> list[Block]:
        """What the sheet shows under those words."""
        return []

    @abstractmethod
    def answer(self) -> list[Inline]:
        """For the key. It raises BellmanError if the question has none."""

    def working(self) -> list[Block]:
        return []

    def reading(self, text: Text) -> str:
        """How an answer was read, for the student."""
        return ""

    @abstractmethod
    def marked(self, text: Text) -> Credit: ...


@dataclass(frozen=True)
class ManualTask(Judged):
    solution: str
    is_argued = True

    def words(self) -> list[Inline]:
        return []

    def answer(self) -> list[Inline]:
        return ["it is marked by a person"]

    def working(self) -> list[Block]:
        return [paragraph(*prose(self.solution))] * bool(self.solution)

    def marked(self, text: Text) -> Credit:
        return for_a_person("this question is marked by a person")
