"""A student's row in the file that their platform imports."""

from __future__ import annotations

import html

from ..marks import Result
from ..submissions import CANVAS, MOODLE, MOODLE_QUIZ
from .feedback import comment

FILES = {CANVAS: "canvas.csv", MOODLE: "moodle.csv", MOODLE_QUIZ: "moodle.csv"}


def upload_row(title: str, result: Result) -> dict[str, object]:
    """Canvas matches by its own ID, Moodle's worksheet by the participant, and its gradebook by
    the address."""
    person = result.person
    if person.platform == CANVAS:
        unknown = dict.fromkeys(("SIS User ID", "SIS Login ID", "Section"), "")
        return {"Student": person.name, "ID": person.account, **unknown, title: result.total}
    notes = (f"{x.question} ({x.points:g} / {x.out_of:g}): {comment(x)}" for x in result.marks)
    feedback = "".join(f"<p>{html.escape(note)}</p>" for note in notes)
    if person.platform == MOODLE_QUIZ:
        return {"Email address": person.account, title: result.total, "Feedback": feedback}
    return {
        "Identifier": f"Participant {person.account}",
        "Full name": person.name,
        "Grade": result.total,
        "Last modified (grade)": "",
        "Feedback comments": feedback,
    }
