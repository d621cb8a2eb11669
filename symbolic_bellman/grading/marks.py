"""A mark, and all of one student's."""

from __future__ import annotations

from typing import Any, NamedTuple

from .submissions import Person

BLANK, FOLLOWS, PARTLY, BY_HAND = "blank", "follow-through", "partly right", "marked by a person"


class Mark(NamedTuple):
    question: str
    points: float
    out_of: float
    verdict: str
    message: str
    answer: str = ""
    read_as: str = ""
    mistake: str = ""
    review: bool = False  # whether a person should look at it
    details: str = ""  # for a proof, its steps typeset in Markdown
    comment: str = ""  # by a person
    is_personal: bool = False  # whether the same words from another student would not settle it


class Result(NamedTuple):
    person: Person
    marks: list[Mark]
    variant: str = ""

    @property
    def student(self) -> str:
        return self.person.name

    @property
    def identifier(self) -> str:
        return self.person.identifier

    @property
    def total(self) -> float:
        return round(sum(mark.points for mark in self.marks), 2)

    @property
    def is_final(self) -> bool:
        return not any(mark.review for mark in self.marks)

    def to_dict(self) -> dict[str, Any]:
        hidden = ("details", "is_personal")
        marks = [{k: v for k, v in x._asdict().items() if k not in hidden} for x in self.marks]
        return {"student": self.student, "id": self.identifier, "total": self.total, "marks": marks}
