"""One student's marks: each answer judged, each known mistake named, each slip charged once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from flint import fmpq

from ..algebra.exact import Exact, substitute, symbols_of
from ..errors import BellmanError
from ..model.workbooks import NumberCell
from .answers import Answer
from .assignments import Assignment
from .handouts import key_text
from .keys import CORRECT, INCORRECT, UNREAD, Key
from .marking import ROUNDED_EARLY
from .proofs import ProofTask
from .questions import Question
from .tasks import Place, PolicyTask, ValueTask

BLANK, FOLLOWS, PARTLY, BY_HAND = "blank", "follow-through", "partly right", "marked by a person"


class Submission(NamedTuple):
    """A question that is missing from `answers` was not found; one with "" was left blank."""

    student: str
    answers: Mapping[str, str]
    identifier: str = ""
    problem: str = ""  # why it could not be read at all
    doubts: Mapping[str, str] = {}  # by question, why a person must read that answer
    unseen: str = ""  # what in it could not be read, so that only a person may take marks off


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


class Result(NamedTuple):
    student: str
    identifier: str
    marks: list[Mark]

    @property
    def key(self) -> str:
        return (self.identifier or self.student).casefold()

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
        doubt = submission.problem or submission.doubts.get(question.id, "")
        mark = Mark(question.id, 0.0, float(question.points), UNREAD, "", text or "", review=True)
        if doubt or text is None:
            mark = mark._replace(message=doubt or "no answer to this question was found")
        elif not text.strip().strip("-"):
            mark = mark._replace(verdict=BLANK, message="no answer was given", review=False)
        else:
            try:
                mark = _marked(assignment, question, mark, slips)
            except Exception as error:  # whatever one answer does, the others are still graded
                cause = str(error) or type(error).__name__
                mark = mark._replace(message=f"it could not be checked: {cause}")
        if submission.unseen and mark.points < mark.out_of:
            mark = mark._replace(message=f"{mark.message}; but {submission.unseen}", review=True)
        marks.append(mark)
    return Result(submission.student, submission.identifier, marks)


def _marked(assignment: Assignment, question: Question, mark: Mark, slips: Slips) -> Mark:
    if isinstance(question.task, ProofTask):
        return _marked_proof(question.task, mark)
    text, answer = mark.answer, question.mark(mark.answer)
    mark = mark._replace(message=answer.message, read_as=answer.read_as)
    if answer.verdict == UNREAD:
        return mark
    if isinstance(text, NumberCell) and not answer and _is_right_with_a_zero(question, text):
        return mark._replace(message="it is right if the spreadsheet dropped a final 0")
    mark = mark._replace(verdict=answer.verdict, review=False)
    if answer:
        return mark._replace(points=mark.out_of)
    earlier = list(slips) if assignment.follow_through else []
    slips.append((question, answer))
    for source, key in _keys_after_slips(question, earlier):
        if question.mark(text, key):
            message = f"right, given your own answer to {source}"
            return mark._replace(points=mark.out_of, verdict=FOLLOWS, message=message)
    mark = _diagnosed(question, answer, mark)
    if assignment.show_key:
        return mark._replace(message=f"{mark.message}; the answer is {key_text(question)}")
    return mark


def _marked_proof(task: ProofTask, mark: Mark) -> Mark:
    share, message, review, report = task.mark(mark.answer)
    return mark._replace(
        points=round(float(share) * mark.out_of, 2),
        verdict=CORRECT if share == 1 else PARTLY if share else UNREAD if review else INCORRECT,
        message=message,
        review=review,
        details=report.to_markdown() if report is not None and report.steps and share < 1 else "",
    )


def _is_right_with_a_zero(question: Question, number: str) -> bool:
    return "e" not in number and bool(question.mark(number + ("0" if "." in number else ".0")))


def _diagnosed(question: Question, answer: Answer, mark: Mark) -> Mark:
    for name, key in question.mistakes:
        if _may_be(answer, key) and question.mark(mark.answer, key):
            also = ", or if something was rounded early" * (ROUNDED_EARLY.message in answer.message)
            return mark._replace(mistake=name, message=f"this is what comes out if {name}{also}")
    return mark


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
        if not isinstance(own, ValueTask):
            continue
        if earlier.id not in question.builds_on:
            question.builds_on[earlier.id] = _is_instance(task, own)
        if not question.builds_on[earlier.id]:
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
        pairs = zip(task.places, task.values, strict=True)
        yield source, task.key_of([same.get(place, value) for place, value in pairs])
    if task.k is None and question.task is task:  # an entry is no follow-through of itself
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
    if (earlier.optimal, earlier.sweeping) != (task.optimal, task.sweeping):
        return False
    try:
        return earlier.mdp.substituted(task.mdp.fixed) == task.mdp
    except ZeroDivisionError:
        return False
