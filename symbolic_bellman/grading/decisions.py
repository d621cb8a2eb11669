"""The marks and comments that a person has put into the files of an earlier grading."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import BellmanError, located
from ..model.sheets import read_sheet
from .students import BY_HAND, Mark

# By feedback page: who it is, the name shown, and each question's points and answer's digest.
Written = Mapping[str, Mapping[str, Any]]


class Decision(NamedTuple):
    answer: str  # the digest of the answer that it is about
    points: float | None = None
    comment: str = ""

    def on(self, mark: Mark) -> Mark:
        if self.answer != digest(mark.answer):
            was = f"{self.points:g}" if self.points is not None else "a comment"
            why = f"{mark.message}; the answer has changed since a person gave it {was}"
            return mark._replace(message=why, review=True)
        if self.points is None:
            return mark._replace(comment=self.comment)
        return mark._replace(
            points=self.points, comment=self.comment, verdict=BY_HAND, review=False
        )


def digest(content: str | bytes) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return sha256(data).hexdigest()[:16]


def decisions_in(folder: Path, written: Written) -> dict[tuple[str, str], Decision]:
    """By student and question: the rows filled in for review, and the gradebook's changed cells."""
    found = {}
    for row, own in _rows(folder / "review.csv", written):
        if row.get("points") or row.get("comment"):
            if (question := row.get("question", "")) not in own.get("marks", ()):
                raise row.fault("it is not clear which student and question this row is about")
            answer = own["marks"][question][1]
            found[own["who"], question] = Decision(
                answer, row.points("points"), row.get("comment", "")
            )
    for row, own in _rows(folder / "gradebook.csv", written):
        for question, (before, answer) in own.get("marks", {}).items():
            if (points := row.points(question)) not in (None, before):
                decision = found.get((own["who"], question), Decision(answer))
                if decision.points not in (None, before, points):
                    raise row.fault(f"{question} is changed both here and in review.csv; undo one")
                found[own["who"], question] = decision._replace(points=points)
    return found


class _Row(dict[str, str]):
    file: str
    line: int | None

    def fault(self, cause: str) -> BellmanError:
        return BellmanError(cause, self.file, self.line)

    def points(self, column: str) -> float | None:
        if not (cell := self.get(column)):
            return None
        try:
            if 0 <= (points := float(cell.replace(",", "."))) < math.inf:
                return points
        except ValueError:
            pass
        raise self.fault(f'"{cell[:40]}" under {column} is not a number of points')


def _rows(path: Path, written: Written) -> Iterator[tuple[_Row, Mapping[str, Any]]]:
    """Each with what was written for its student, who is known by the page or else by the name."""
    if not (written and path.is_file()):
        return
    with located(str(path)):
        header, rows = read_sheet(path, lambda row: row.count("student")) or ([], [])
    by_name: dict[str, Mapping[str, Any]] = {}
    for own in written.values():
        by_name[own["student"]] = {} if own["student"] in by_name else own
    for cells in rows:
        row = _Row(zip(header, cells, strict=False))
        row.file, row.line = str(path), cells.line
        yield row, written.get(row.get("feedback", "")) or by_name.get(row.get("student", ""), {})
