"""A class's answers in one CSV or xlsx file, as platforms and forms export them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import BellmanError, listed
from ...model.sheets import Sheet, heading, read_sheets
from ...model.structured import Items, items_at
from ..questions import Question
from ..submissions import Person, Submission
from .cells import written_in
from .columns import RESPONSES, Columns
from .people import NAMING, People

NO_STUDENTS = "total totals average overallaverage pointspossible".split()


class Entry(NamedTuple):
    """One attempt. Of a person's attempts, that with the greatest `order` stands."""

    submission: Submission
    order: tuple[object, ...]


def read_export(path: Path, questions: Sequence[Question], warnings: list[str]) -> list[Submission]:
    ids = {question.heading for question in questions}

    def score(row: list[str]) -> int:
        names = [heading(cell) for cell in row]
        numbered = sum(
            bool(re.fullmatch(r"(?s)\d{3,}: .*|[^\W\d]{1,9} ?\d{1,3}(?:\W.*)?", cell))
            for cell in row
        )
        is_named = any(name in NAMING for name in names) and len(row) > 1
        return 2 * len(ids.intersection(names)) + 3 * is_named + numbered * is_named

    sheets = read_sheets(path, score)
    entries, fault = list[Entry](), None
    for name, sheet in sheets.items():
        try:
            entries += _entries(
                _with_one_header(sheet, ids), questions, warnings, path.suffix.lower() != ".xlsx"
            )
        except _NoAnswersError as error:
            fault = error
            warnings += [f'the sheet "{name}" has no answers, and was left out'] * (len(sheets) > 1)
    if not entries and (fault or not sheets):
        raise BellmanError(
            f"no header row names a question; head the columns {listed(q.id for q in questions)}"
        )
    warnings[:] = dict.fromkeys(warnings)
    return _latest(entries, warnings)


class _NoAnswersError(Exception):
    pass


def _with_one_header(sheet: Sheet, ids: set[str]) -> Sheet:
    """Headings that are merged over two rows, as one row."""
    above, header, rows = sheet
    below = rows[0] if rows else Items()
    words = {heading(cell) for cell in below} - {""}
    if words and words <= {*RESPONSES, *ids, "score", "points", "mark", "feedback"}:
        above, header, rows = header, below, rows[1:]
    elif not any(
        heading(x) in NAMING and not "".join(header[n : n + 1]) for n, x in enumerate(above)
    ):
        return sheet
    titles, over = [], ""
    for n in range(max(len(above), len(header))):
        upper, lower = ("".join(row[n : n + 1]) for row in (above, header))
        over = upper or over
        is_kind = heading(lower) in (*RESPONSES, "score", "points", "mark", "feedback")
        titles.append(
            (over if heading(lower) in RESPONSES else f"{over} {lower}")
            if is_kind
            else lower or upper
        )
    return Sheet(Items(), items_at(header, titles), rows)


def _entries(
    sheet: Sheet, questions: Sequence[Question], warnings: list[str], is_csv: bool
) -> Iterator[Entry]:
    _, header, rows = sheet
    rows = [row for row in rows if row != header and heading("".join(row))]
    people = People(header, rows, {question.heading for question in questions})
    columns = Columns(header, rows, questions, people.columns, people.platform)
    if not (found := columns.matched()):
        raise _NoAnswersError
    left_out = [header[n] for n in columns.titles if n not in found.values()]
    if left_out:
        warnings.append(
            f"these columns match no question and were left out: "
            f"{listed(dict.fromkeys(left_out), 30)}"
        )
    if absent := [q.id for q in questions if q.id not in found]:
        warnings.append(f"no column was found for {listed(absent, 30)}; those marks need review")
    suspects = columns.suspects(found)
    is_regular = is_csv and any(len(row) == len(header) for row in rows)
    totals = []
    for row in rows:
        person = people.person(row, {*found.values()})
        if heading(person.name) in NO_STUDENTS:
            totals.append(person.name)
            continue
        cells = {
            q: written_in(row[n] if row[n:] else "", people.platform) for q, n in found.items()
        }
        for question in suspects:
            cells[question] = cells[question]._replace(
                unseen="its column may be another question's"
            )
        answers = {question: [written] for question, written in cells.items()}
        yield Entry(
            Submission(person, answers, _raggedness(row, len(header), is_regular)),
            people.order(row),
        )
    if totals:
        warnings.append(f"these rows are not students and were left out: {listed(totals)}")


def _raggedness(row: Items, width: int, is_regular: bool) -> str:
    """In such a row, the answers may have slid into the wrong columns."""
    if any(row[width:]) or (is_regular and len(row) != width):
        return (
            f"line {row.line} has {len(row)} cells where the header has {width}; "
            "an answer may lack its quotes"
        )
    return ""


def _latest(entries: list[Entry], warnings: list[str]) -> list[Submission]:
    """Rows with one id and one name are attempts of one person. With no id, they may not be."""
    people: dict[object, Entry] = {}
    repeated: dict[Person, None] = {}
    for n, entry in enumerate(entries):
        person = entry.submission.person
        key = (person.key, heading(person.name)) if person.identifier else n
        repeated |= {person: None} if key in people else {}
        people[key] = max(entry, people.get(key, entry), key=lambda own: own.order)
    if repeated:
        names = listed(dict.fromkeys(person.name for person in repeated), 30)
        warnings.append(
            f"these have several attempts, and the latest that was finished stands: {names}"
        )
    return [entry.submission for entry in people.values()]
