"""A class's results, their summary, and the rows of its tables."""

from __future__ import annotations

import csv
import io
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ...render.blocks import Block, Inline, Table, paragraph
from ...render.shown import Shown
from ..assignments import Assignment
from ..keys import CORRECT
from ..marks import Result
from . import feedback

SHOWN_STUDENTS = 40


class Gradebook(Shown):
    """`results` has every student's marks, unless they went to files and were not kept."""

    def __init__(self, assignment: Assignment, warnings: list[str]) -> None:
        self.assignment, self.warnings, self.title = assignment, warnings, assignment.title
        self.results: list[Result] = []
        self.students = 0
        self.points = Counter[str]()  # in hundredths, by question
        self.verdicts = Counter[tuple[str, str]]()
        self.mistakes = Counter[tuple[str, str]]()
        self.reviews = Counter[str]()

    def count(self, result: Result) -> None:
        self.students += 1
        for mark in result.marks:
            self.points[mark.question] += round(100 * mark.points)
            self.verdicts[mark.question, mark.verdict] += 1
            self.reviews[mark.question] += mark.review
            self.mistakes.update([(mark.question, mark.mistake)] * bool(mark.mistake))

    @property
    def status(self) -> int:
        """The exit status: 3 if a person must look at something, and else 0."""
        return 3 if self.reviews.total() else 0

    def summary(self) -> list[dict[str, Any]]:
        return [
            {
                "id": q.id,
                "out_of": float(q.points),
                "mean": round(self.points[q.id] / 100 / max(self.students, 1), 2),
                "correct": self.verdicts[q.id, CORRECT],
                "review": self.reviews[q.id],
                "mistakes": {
                    name: n for (own, name), n in self.mistakes.most_common() if own == q.id
                },
            }
            for q in self.assignment.questions
        ]

    def to_dict(self) -> dict[str, Any]:
        students = [result.to_dict() for result in self.results]
        return {
            "title": self.title,
            "students": students,
            "questions": self.summary(),
            "warnings": self.warnings,
        }

    def summary_blocks(self) -> list[Block]:
        rows: list[list[Inline]] = [
            [
                q["id"],
                f"{q['mean']:g} / {q['out_of']:g}",
                str(q["correct"]),
                str(q["review"]),
                "; ".join(f"{name} ({n})" for name, n in list(q["mistakes"].items())[:3]),
            ]
            for q in self.summary()
        ]
        lead = paragraph(
            f"Submissions graded: {self.students:,}. "
            f"Answers that need a person to review them: {self.reviews.total():,}."
        )
        return [lead, Table(["Question", "Mean", "Correct", "Review", "Commonest mistakes"], rows)]

    def warning_blocks(self) -> list[Block]:
        return [paragraph(f"Warning: {warning}.") for warning in self.warnings]

    def blocks(self) -> list[Block]:
        warnings = self.warning_blocks()
        if len(self.results) == 1 == self.students:
            return [
                *(block for mark in self.results[0].marks for block in feedback.blocks_of(mark)),
                paragraph(feedback.total_of(self.results[0])),
                *(
                    paragraph(f"For review, {x.question}: {x.message}.")
                    for x in self.results[0].marks
                    if x.review
                ),
                *warnings,
            ]
        rows: list[list[Inline]] = [
            [r.student, *("?" if m.review else f"{m.points:g}" for m in r.marks), f"{r.total:g}"]
            for r in self.results
        ]
        table = Table(["Student", *(q.id for q in self.assignment.questions), "Total"], rows)
        return [*[table] * (0 < len(rows) <= SHOWN_STUDENTS), *self.summary_blocks(), *warnings]


def gradebook_header(assignment: Assignment) -> list[str]:
    return [
        "student",
        "id",
        *(q.id for q in assignment.questions),
        "total",
        "needs review",
        "feedback",
    ]


def gradebook_row(result: Result, file: str) -> list[object]:
    review = " ".join(mark.question for mark in result.marks if mark.review)
    return [
        result.student,
        result.identifier,
        *(mark.points for mark in result.marks),
        result.total,
        review,
        file,
    ]


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """An apostrophe before = + - or @ keeps a spreadsheet from running a student's text."""
    output = io.StringIO()
    cells = (
        [
            f"{x:g}"
            if isinstance(x, float)
            else re.sub(r"(^|[;\t\r\n])(?=[^\S\t\r\n]*[=+\-@])", r"\1'", str(x))
            for x in row
        ]
        for row in rows
    )
    csv.writer(output).writerows(cells)
    return output.getvalue()


class FileNames:
    """One for each student, whatever their names are and however the file system compares them."""

    def __init__(self) -> None:
        self.taken: set[str] = set()

    def new(self, student: str) -> str:
        name = _file_name(student)
        while name.casefold() in self.taken:
            name += f"-{len(self.taken) + 1}"
        self.taken.add(name.casefold())
        return name


def _file_name(student: str) -> str:
    """Letters, digits and dashes that the file system takes, and no name that Windows reserves."""
    encoding = sys.getfilesystemencoding()
    spelt = unicodedata.normalize("NFKD", student).encode(encoding, "ignore").decode(encoding)
    name = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", spelt)).strip("-")[:48] or "student"
    return f"{name}-" if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", name) else name
