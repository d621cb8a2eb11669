"""An assignment file: models, and questions whose keys are computed from them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flint import fmpq

from .. import files
from ..errors import BellmanError, located
from ..model import structured
from ..model.building import load
from ..model.mdp import MDP
from ..model.structured import fault, fields, line_of, mapping, sequence
from ..render.shown import Document
from . import handouts
from .questions import Question, flag, question_of

KEYS = ("title", "models", "questions", "show_key", "follow_through")


@dataclass
class Assignment:
    """Feedback gives the key only with `show_key`."""

    title: str
    models: Mapping[str, MDP]
    questions: list[Question]
    show_key: bool
    follow_through: bool
    fields: Mapping[str, Any]

    @classmethod
    def of(cls, given: Mapping[str, Any], models: Mapping[str, MDP]) -> Assignment:
        questions: list[Question] = []
        for number, entry in enumerate(sequence(given.get("questions", []), "`questions`"), 1):
            try:
                question = question_of(entry, number, models)
            except BellmanError as error:
                cause = f"question {number}: {error.cause}"
                raise BellmanError(cause, line=error.line or line_of(entry)) from None
            if any(other.heading == question.heading for other in questions):
                raise fault(f'two questions have the id "{question.id}"', entry)
            questions.append(question)
        if not questions:
            raise BellmanError("the assignment has no questions")
        show_key, follow_through = (
            flag(given.get("show_key", False)),
            flag(given.get("follow_through", True)),
        )
        return cls(
            str(given.get("title", "Assignment")),
            models,
            questions,
            show_key,
            follow_through,
            given,
        )

    @property
    def points(self) -> fmpq:
        return sum((question.points for question in self.questions), fmpq(0))

    def question_sheet(self) -> Document:
        return Document(self.title, handouts.sheet(self.models, self.questions, with_key=False))

    def answer_key(self) -> Document:
        return Document(
            f"{self.title}: answers", handouts.sheet(self.models, self.questions, with_key=True)
        )

    def to_dict(self, key: bool = False) -> dict[str, Any]:
        questions = [
            {"id": q.id, "points": float(q.points), "question": handouts.question_text(q)}
            | ({"key": handouts.key_text(q)} if key else {})
            for q in self.questions
        ]
        return {"title": self.title, "questions": questions}


def load_assignment(path: files.PathLike) -> Assignment:
    """A model is a file name, relative to the assignment, or the fields of a model file."""
    source = files.find(path)
    with located(str(path)):
        given = fields(structured.parse(files.read_text(source)), KEYS, "an assignment")
        entries = mapping(given.get("models", {}), "`models`")
        return Assignment.of(
            given, {str(name): _model(entry, source.parent) for name, entry in entries.items()}
        )


def _model(entry: Any, folder: Path) -> MDP:
    if not isinstance(entry, str):
        with located(line=line_of(entry)):
            return MDP.from_dict(entry)
    for path in (folder / entry, files.find(entry)):
        if path.is_file():
            return load(path)
    raise fault(f"there is no model file {entry}", entry)
