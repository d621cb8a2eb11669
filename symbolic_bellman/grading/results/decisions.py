"""The marks and comments that a person has put into the files of an earlier grading."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import BellmanError, located
from ...model.sheets import read_sheet
from ..marks import BY_HAND, Mark, Result

# By feedback page: who it is, the name shown, and each question's points and its two keys.
Written = Mapping[str, Mapping[str, Any]]
OUR_COLUMNS = ("student", "id", "total", "needs review", "feedback")


class Decision(NamedTuple):
    points: float | None
    comment: str
    row: Mapping[str, str]  # as it is listed while no student has that answer

    def on(self, mark: Mark) -> Mark:
        if self.points is None:
            return mark._replace(comment=self.comment)
        return mark._replace(
            points=self.points, comment=self.comment, verdict=BY_HAND, review=False
        )


def digest(content: str | bytes) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return sha256(data).hexdigest()[:16]


def keys_of(mark: Mark, result: Result, who: str) -> tuple[str, str]:
    """Of this student's answer, and of everyone's that is the same but for its spaces."""
    answer = repr((mark.question, result.variant, mark.answer.split()))
    own = f"k{digest(who + answer)}"  # a spreadsheet would take some digests for numbers
    return own, own if mark.is_personal or not mark.answer.strip() else f"k{digest(answer)}"


class Decisions:
    """By key. One stands until its cells are cleared, even if its row or its student is gone."""

    def __init__(self, folder: Path, record: Mapping[str, Any]) -> None:
        self.written: Written = record.get("students", {})
        self.by_key = {key: Decision(*own) for key, own in record.get("decisions", {}).items()}
        self.extras: dict[str, dict[str, str]] = record.get("extras", {})  # a person's own columns
        self.earlier = {own["who"]: own["marks"] for own in self.written.values()}
        before = dict(self.by_key)
        for row, own in _rows(folder / "review.csv", self.written):
            key = row.get("key") or own.get("marks", {}).get(row.get("question"), [""] * 3)[2]
            if row.get("points") or row.get("comment"):
                if not key:
                    raise row.fault("it is not clear which answer this row is about")
                self.by_key[key] = Decision(row.points("points"), row.get("comment", ""), row)
            else:
                self.by_key.pop(key, None)
        for row, own in _rows(folder / "gradebook.csv", self.written):
            self.take_changes(row, own, before)

    def take_changes(
        self, row: _Row, own: Mapping[str, Any], before: Mapping[str, Decision]
    ) -> None:
        for question, (shown, personal, shared) in own.get("marks", {}).items():
            if (points := row.points(question)) in (None, shown):
                continue
            key = personal if personal in self.by_key else shared
            other = self.by_key.get(key, Decision(None, "", {}))
            is_changed = other.points != (before[key].points if key in before else None)
            if (
                is_changed
                and other.points not in (None, points)
                and ";" not in other.row.get("student", "")
            ):
                raise row.fault(f"{question} is changed both here and in review.csv; undo one")
            listed = {"student": own["student"], "question": question}
            self.by_key[personal] = Decision(points, other.comment, listed)
        if own:
            names = (x for x in row if x and x not in OUR_COLUMNS and x not in own["marks"])
            self.extras[own["who"]] = {name: row[name] for name in names}

    def on(self, mark: Mark, keys: tuple[str, str], who: str) -> tuple[Mark, str]:
        """With what a person has decided, and the key under which it is listed."""
        if key := next((key for key in keys if key in self.by_key), None):
            return self.by_key[key].on(mark), key
        _, *old = self.earlier.get(who, {}).get(mark.question, [None])
        for points in (self.by_key[x].points for x in old if x in self.by_key):
            if points is not None:
                why = f"the answer has changed since a person gave it {points:g}"
                return mark._replace(message=why, review=True), keys[0]
        return mark, keys[1]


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
