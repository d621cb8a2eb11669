"""One student's marks: each answer judged, each known mistake named, each slip charged once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from flint import fmpq

from ..algebra.exact import Exact, substitute, symbols_of
from ..errors import BellmanError
from .answers import Answer
from .assignments import Assignment
from .handouts import key_text
from .keys import CORRECT, INCORRECT, UNREAD, Key
from .proofs import ProofTask
from .questions import Question
from .tasks import Place, PolicyTask, ValueTask

BLANK, FOLLOWS, PARTLY = "blank", "follow-through", "partly right"


class Submission(NamedTuple):
    """A question that is missing from `answers` was not found; one with "" was left blank."""

    student: str
    answers: Mapping[str, str]
    identifier: str = ""
    problem: str = ""  # why it could not be read at all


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


class Result(NamedTuple):
    student: str
    identifier: str
    marks: list[Mark]

    @property
    def total(self) -> float:
        return round(sum(mark.points for mark in self.marks), 2)

    def to_dict(self) -> dict[str, Any]:
        marks = [{k: v for k, v in mark._asdict().items() if k != "details"} for mark in self.marks]
        return {"student": self.student, "id": self.identifier, "total": self.total, "marks": marks}


Slips = list[tuple[Question, Answer]]


def result_of(assignment: Assignment, submission: Submission) -> Result:
    marks, slips = [], Slips()
    for question in assignment.questions:
        text = submission.answers.get(question.id)
        nothing = Mark(
            question.id, 0.0, float(question.points), UNREAD, "", text or "", review=True
        )
        if submission.problem or text is None:
            marks.append(
                nothing._replace(
                    message=submission.problem or "no answer to this question was found"
                )
            )
        elif not text.strip().strip("-"):
            marks.append(
                nothing._replace(verdict=BLANK, message="no answer was given", review=False)
            )
        else:
            try:
                marks.append(_marked(assignment, question, nothing, slips))
            except Exception as error:  # whatever one answer does, the others are still graded
                marks.append(
                    nothing._replace(
                        message=f"it could not be checked: {error or type(error).__name__}"
                    )
                )
    return Result(submission.student, submission.identifier, marks)


def _marked(assignment: Assignment, question: Question, mark: Mark, slips: Slips) -> Mark:
    if isinstance(question.task, ProofTask):
        share, message, review, report = question.task.mark(mark.answer)
        verdict = CORRECT if share == 1 else UNREAD if review else PARTLY if share else INCORRECT
        details = report.to_markdown() if report and share < 1 else ""
        return mark._replace(
            points=round(float(share * question.points), 2),
            verdict=verdict,
            message=message,
            review=review,
            details=details,
        )
    answer = question.mark(mark.answer)
    mark = mark._replace(
        verdict=answer.verdict,
        message=answer.message,
        read_as=answer.read_as,
        review=answer.verdict == UNREAD,
    )
    if answer.verdict != INCORRECT:
        return mark._replace(points=mark.out_of * bool(answer))
    earlier, _ = list(slips), slips.append((question, answer))
    for source, key in _keys_after_slips(question, earlier) if assignment.follow_through else ():
        if question.mark(mark.answer, key):
            return mark._replace(
                points=mark.out_of,
                verdict=FOLLOWS,
                message=f"right, given your own answer to {source}",
            )
    mistake = next(
        (
            name
            for name, key in question.mistakes
            if _may_be(answer, key) and question.mark(mark.answer, key)
        ),
        "",
    )
    message = f"this is what comes out if {mistake}" if mistake else answer.message
    return mark._replace(
        mistake=mistake,
        message=message + f"; the answer is {key_text(question)}" * assignment.show_key
        if assignment.show_key
        else message,
    )


def _may_be(answer: Answer, key: Key) -> bool:
    """A quick look, which spares reading the answer again for most mistakes."""
    given = answer.values.get(0)
    wanted = getattr(key, "values", [key])[0]
    if isinstance(given, fmpq) and isinstance(wanted, fmpq):
        return abs(given - wanted) <= abs(wanted) / 10 + fmpq(1, 2)
    return given is None or given == wanted or "#" in "".join(symbols_of(given))


def _keys_after_slips(question: Question, slips: Slips) -> Iterator[tuple[str, Key]]:
    """The key as it would be, were the student's earlier wrong answers right."""
    task = question.task.values if isinstance(question.task, PolicyTask) else question.task
    if not isinstance(task, ValueTask):
        return
    same: dict[Place, Exact] = {}
    feeding: dict[Place, Exact] = {}
    sources = []
    for earlier, answer in slips:
        own = earlier.task
        if (
            not isinstance(own, ValueTask)
            or own.optimal != task.optimal
            or not _is_instance(task, own)
        ):
            continue
        with suppress(ZeroDivisionError):
            beliefs = {
                own.places[n]: substitute(x, task.mdp.fixed)
                for n, x in answer.values.items()
                if "#" not in "".join(symbols_of(x))
            }
            same |= beliefs if own.k == task.k and own.mdp.fixed != task.mdp.fixed else {}
            feeding |= beliefs if own.k == (task.k and task.k - 1) else {}
            sources.append(earlier.id)
    source = " and ".join(sources)
    if isinstance(question.task, ValueTask) and same.keys() & set(task.places):
        yield (
            source,
            task.key_of(
                [
                    same.get(place, value)
                    for place, value in zip(task.places, task.values, strict=True)
                ]
            ),
        )
    if task.k is None and isinstance(
        question.task, ValueTask
    ):  # an entry is no follow-through of itself
        feeding = {place: x for place, x in feeding.items() if place not in task.places}
    plain = (
        not task.sweeping.get("in_place")
        and task.sweeping.get("decimals") is None
        and "step_size" not in task.sweeping
    )
    if feeding and plain:
        with suppress(BellmanError, TypeError):
            Q = task.lookahead(feeding)
            yield (
                source,
                question.task.key_of(Q)
                if isinstance(question.task, PolicyTask)
                else task.key_of(task.from_q(Q)),
            )


def _is_instance(task: ValueTask, earlier: ValueTask) -> bool:
    """Whether the task's model is the earlier one's, perhaps with more numbers put in."""
    key = "instance of", id(earlier)
    if key not in task.mdp.derived:
        try:
            task.mdp.derived[key] = (
                earlier.mdp.substituted(task.mdp.fixed) == task.mdp
                and earlier.sweeping == task.sweeping
            )
        except ZeroDivisionError:
            task.mdp.derived[key] = False
    return bool(task.mdp.derived[key])
