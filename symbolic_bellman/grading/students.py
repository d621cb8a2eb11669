"""One student's marks: each answer judged, each known mistake named, each slip charged once."""

from __future__ import annotations

import re
from itertools import islice

from flint import fmpq

from ..algebra.exact import symbols_of
from ..model.workbooks import NumberCell
from . import variants
from .answers import Answer
from .assignments import Assignment
from .finding.answers import answer_in, has_a_right_value, may_hold_answer, source_of
from .following import Slips, keys_after_slips
from .handouts import key_text
from .judged import Judged
from .keys import CORRECT, INCORRECT, UNREAD, Given, Key
from .marking import ROUNDED_EARLY
from .marks import BLANK, FOLLOWS, PARTLY, Mark, Result
from .mistakes import UNCONVERGED
from .questions import Question
from .submissions import Submission, Written

OTHER_VARIANTS = 50  # that a wrong answer is tried against
NEARLY = "it is just off, as if cut short or rounded early"
_NO_ATTEMPT = re.compile(
    r"(?i)[-–—]*|n/a|skip(?:ped)?|idk|i do(?:n't| not) know|no (?:answer|idea)|not attempted"
)


def result_of(assignment: Assignment, submission: Submission) -> Result:
    own = assignment.for_student(submission.person.key)
    marks, slips = [], Slips()
    for question in own.questions:
        unread = Mark(question.id, 0.0, float(question.points), UNREAD, "", review=True)
        found = [
            _guarded(own, question, x, unread, slips)
            for x in submission.answers.get(question.id, ())
        ]
        if submission.problem or not found:
            why = submission.problem or "no answer to this question was found"
            mark = unread._replace(
                message=why, answer=found[0].answer if found else "", is_personal=True
            )
        elif len({x.points for x in found}) > 1:
            answers = "\n".join(x.answer for x in found)
            mark = unread._replace(
                answer=answers, message="this question is answered more than once"
            )
        else:
            mark = max(found, key=lambda x: x.review)
        marks.append(_unless_unseen(mark, submission.unseen))
    return Result(submission.person, marks, variants.described(own.variant or ()))


def _unless_unseen(mark: Mark, unseen: str) -> Mark:
    if not unseen or mark.points == mark.out_of:
        return mark
    return mark._replace(message=f"{mark.message}; but {unseen}", review=True, is_personal=True)


def _guarded(
    assignment: Assignment, question: Question, written: Written, unread: Mark, slips: Slips
) -> Mark:
    unread = unread._replace(answer=written.shown or written.text)
    try:
        return _unless_unseen(_marked(assignment, question, written, unread, slips), written.unseen)
    except Exception as error:  # whatever one answer does, the others are still graded
        return unread._replace(
            message=f"it could not be checked: {str(error) or type(error).__name__}"
        )


def _marked(
    assignment: Assignment, question: Question, written: Written, unread: Mark, slips: Slips
) -> Mark:
    if written.doubt:
        return unread._replace(message=written.doubt)
    if _NO_ATTEMPT.fullmatch(written.text.strip().rstrip(".")):
        if written.aside and may_hold_answer(question, written.aside):
            return unread._replace(
                message="no answer is under its label, but one may stand elsewhere",
                is_personal=True,
            )
        return unread._replace(verdict=BLANK, message="no answer was given", review=False)
    if isinstance(question.task, Judged):
        share, message, review, details = question.task.marked(source := source_of(written))
        mark = _earning(unread, share)._replace(message=message, review=review, details=details)
        mark = mark._replace(read_as=question.task.reading(source))
        return mark._replace(verdict=UNREAD) if review and not share else mark
    given, doubt, answer = answer_in(question, written)
    if given is None:
        absent = unread._replace(
            verdict=INCORRECT, message="it gives no value for what is asked", review=False
        )
        return unread._replace(message=doubt) if doubt else absent
    answer = question.mark(given) if answer is None else answer
    doubt = doubt or (answer.message if answer.verdict == UNREAD else "")
    doubt = doubt or ("" if answer else _doubt_of_wrong(assignment, question, given))
    if not (doubt or answer) and written.aside and has_a_right_value(question, written.aside):
        doubt = "the right value stands in what was taken for the question's words"
    if doubt:
        return unread._replace(message=doubt, read_as=answer.read_as)
    mark = _earning(unread, answer.share)._replace(
        message=answer.message, read_as=answer.read_as, review=False
    )
    return mark if answer else _wrong(assignment, question, given, answer, mark, slips)


def _earning(mark: Mark, share: fmpq) -> Mark:
    verdict = CORRECT if share == 1 else PARTLY if share else INCORRECT
    return mark._replace(points=round(float(share) * mark.out_of, 2), verdict=verdict)


def _doubt_of_wrong(assignment: Assignment, question: Question, given: Given) -> str:
    is_number = isinstance(given, NumberCell) and "e" not in given
    if is_number and question.mark(f"{given}{'0' if '.' in str(given) else '.0'}"):
        return "it is right if the spreadsheet dropped a final 0"
    place = assignment.questions.index(question) if question.values else None
    for variant in islice(variants.every_variant(assignment.choices), OTHER_VARIANTS):
        if place is not None and assignment.with_variant(variant).questions[place].mark(given):
            is_telling = question.ask not in ("policy", "improve")
            return (
                f"it is right for another student's numbers, {variants.described(variant)}"
                * is_telling
            )
    return ""


def _wrong(
    assignment: Assignment,
    question: Question,
    given: Given,
    answer: Answer,
    mark: Mark,
    slips: Slips,
) -> Mark:
    earlier = [x for x in slips if x[0] is not question] if assignment.follow_through else []
    slips.append((question, answer))
    for source, key in keys_after_slips(question, earlier):
        if question.mark(given, key):
            message = f"right, given your own answer to {source}"
            return mark._replace(points=mark.out_of, verdict=FOLLOWS, message=message)
    if answer.is_near:
        return mark._replace(message=NEARLY, review=True)
    for name, key in question.mistakes:
        if _is_telling(name, answer) and _may_be(answer, key) and question.mark(given, key):
            also = ", or if something was rounded early" * (ROUNDED_EARLY.message in answer.message)
            mark = mark._replace(mistake=name, message=f"this is what comes out if {name}{also}")
            break
    if assignment.show_key:
        return mark._replace(message=f"{mark.message}; the answer is {key_text(question)}")
    return mark


def _is_telling(mistake: str, answer: Answer) -> bool:
    """0 and 1 fit many a mistake by chance, and any short number fits one iterate or another."""
    values = list(answer.values.values())
    if len(values) != 1 or not isinstance(values[0], fmpq):
        return True
    digits = len(re.sub(r"\D", "", answer.read_as).lstrip("0"))
    return abs(values[0]) not in (0, 1) and (mistake != UNCONVERGED or digits > 2)


def _may_be(answer: Answer, key: Key) -> bool:
    """A quick look, which spares reading the answer again for most mistakes."""
    given = answer.values.get(0)
    wanted = getattr(key, "values", [key])[0]
    if isinstance(given, fmpq) and isinstance(wanted, fmpq):
        return abs(given - wanted) <= abs(wanted) / 10 + fmpq(1, 2)
    return given is None or given == wanted or "#" in "".join(symbols_of(given))
