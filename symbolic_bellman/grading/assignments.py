"""An assignment file: models, and questions whose keys are computed from them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from flint import fmpq

from .. import files
from ..errors import BellmanError, located
from ..model import structured
from ..model.building import load
from ..model.mdp import MDP
from ..model.structured import fault, fields, line_of, mapping, sequence
from ..render.blocks import Block
from ..render.shown import Document
from . import handouts, variants
from .asking import question_text
from .fields import Fields
from .questions import Question, question_of
from .variants import Variant

KEYS = ("title", "models", "questions", "show_key", "follow_through", "vary", "visibility")
VISIBILITIES = ("visible", "hidden", "after_due_date", "after_published")


@dataclass
class Assignment:
    """Feedback gives the key only with `show_key`. With `vary`, see `for_student`."""

    fields: Fields
    models: Mapping[str, MDP]
    variant: Variant | None = None
    _variants: dict[Variant, Assignment] = field(default_factory=dict, repr=False, compare=False)

    def __post_init__(self) -> None:
        self.title = str(self.fields.get("title", "Assignment"))
        self.show_key = self.fields.flag("show_key")
        self.follow_through = self.fields.flag("follow_through", True)
        self.visibility = self.fields.one_of("visibility", VISIBILITIES)
        self.choices = variants.choices_in(self.fields.get("vary", {}))

    @cached_property
    def questions(self) -> list[Question]:
        """Those of its own variant, or else of the first."""
        values = dict(self.variant or next(variants.every_variant(self.choices)))
        found: list[Question] = []
        for number, entry in enumerate(
            sequence(self.fields.get("questions", []), "`questions`"), 1
        ):
            try:
                question = question_of(entry, number, self.models, values)
            except BellmanError as error:
                which = f", with {variants.described(tuple(values.items()))}" * bool(values)
                cause = f"question {number}{which}: {error.cause}"
                raise BellmanError(cause, line=error.line or line_of(entry)) from None
            if any(other.heading == question.heading for other in found):
                raise fault(f'two questions have the id "{question.id}"', entry)
            found.append(question)
        if not found:
            raise BellmanError("the assignment has no questions")
        return found

    def with_variant(self, variant: Variant) -> Assignment:
        if variant and variant not in self._variants:
            self._variants[variant] = replace(self, variant=variant)
        return self._variants[variant] if variant else self

    def for_student(self, student: object) -> Assignment:
        """With the numbers that this id gets."""
        return self.with_variant(variants.variant_for(str(student), self.choices))

    def check(self) -> None:
        """That every variant has its keys, and that none is degenerate."""
        every = list(map(self.with_variant, variants.every_variant(self.choices)))
        used = {name for own in every for question in own.questions for name in question.values}
        for name in self.choices.keys() - used:
            raise fault(f"{name} varies, but no question depends on it", self.fields["vary"])
        for n, question in enumerate(every[0].questions if every[1:] else ()):
            flaws = [
                variants.flaws(own.questions[n]) if question.values else set() for own in every
            ]
            for own, found in zip(every, flaws, strict=True):
                for flaw in found - set.intersection(*flaws):
                    which = variants.described(own.variant or ())
                    raise fault(
                        f"with {which}, {question.id} is degenerate: {flaw}", self.fields["vary"]
                    )

    @property
    def points(self) -> fmpq:
        return sum((question.points for question in self.questions), fmpq(0))

    def question_sheet(self) -> Document:
        return Document(self.title, self._sheet(with_key=False))

    def answer_key(self) -> Document:
        return Document(f"{self.title}: answers", self._sheet(with_key=True))

    def _sheet(self, with_key: bool) -> list[Block]:
        if self.choices and not self.variant:
            raise BellmanError(
                "each student has numbers of their own; give --roster, or use `for_student`"
            )
        return handouts.sheet(self.models, self.questions, with_key)

    def to_dict(self, key: bool = False) -> dict[str, Any]:
        questions = [
            {"id": q.id, "points": float(q.points), "question": question_text(q)}
            | ({"key": handouts.key_text(q)} if key else {})
            for q in self.questions
        ]
        return {"title": self.title, "questions": questions}


def load_assignment(path: files.PathLike) -> Assignment:
    """A model is a file name, relative to the assignment, or the fields of a model file."""
    source = files.find(path)
    with located(str(path)):
        given = Fields(fields(structured.parse(files.read_text(source)), KEYS, "an assignment"))
        entries = mapping(given.get("models", {}), "`models`").items()
        assignment = Assignment(given, {str(name): _model(x, source.parent) for name, x in entries})
        assignment.check()
        return assignment


def _model(entry: Any, folder: Path) -> MDP:
    if not isinstance(entry, str):
        with located(line=line_of(entry)):
            return MDP.from_dict(entry)
    for path in (folder / entry, files.find(entry)):
        if path.is_file():
            return load(path)
    raise fault(f"there is no model file {entry}", entry)
