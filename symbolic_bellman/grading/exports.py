"""A class's answers in one CSV or xlsx file, as Canvas, Moodle and forms export them."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import BellmanError, listed
from ..model.sheets import heading, is_date, read_sheet
from ..model.structured import Items, fault
from ..model.workbooks import FormulaCell, NumberCell
from .handouts import question_text
from .questions import Question, numbers_of
from .students import Submission

NAMES = "name student studentname fullname yourname".split()
FIRST_NAMES = "firstname givenname vorname prénom nombre nome voornaam".split()
LAST_NAMES = """lastname surname familyname nachname nom nomdefamille apellidos apellido cognome
    achternaam""".split()
IDENTIFIERS = """sisid studentid idnumber id sisuserid matrikelnummer emailaddress email
    emailadresse adressedecourriel username login""".split()
RESPONSES = "response answer antwort réponse respuesta risposta resposta antwoord".split()
QUESTIONS = "question q problem exercise task frage aufgabe pregunta domanda vraag".split()
NO_STUDENTS = "total totals average overallaverage pointspossible".split()
_NUMBERED = re.compile(r"([^\W\d]+)[\s._#]*(\d{1,4})(?:[:.)]?|[:.)]\s.*)", re.DOTALL)
_CANVAS = re.compile(r"^\d{3,}: ")
_NOT_AN_ANSWER = r"(?!\W*(?:score|points|feedback|grade))"
_LINE_TAG, _TAG = re.compile(r"</p>|</div>|<br ?/?>"), re.compile(r"</?(?:p|div|span)\b[^<>]*>")


class Layout(NamedTuple):
    """The columns of the answers, of the name, and of an id or an e-mail address."""

    answers: dict[str, int]
    names: list[int]
    identifier: int | None


def read_export(path: Path, questions: Sequence[Question], warnings: list[str]) -> list[Submission]:
    texts = [_words_of(question) for question in questions]

    def score(row: list[str]) -> int:
        named = any(heading(cell) in NAMES + IDENTIFIERS + LAST_NAMES for cell in row)
        return sum(map(bool, _candidates(row, questions, texts))) + (named and len(row) > 1)

    header, rows = read_sheet(path, score) or (Items(), [])
    columns: dict[str, int] = {}
    for question, found in zip(questions, _candidates(header, questions, texts), strict=True):
        if len(found) > 1 or set(found) & set(columns.values()):
            cause = f"it is not clear which column holds {question.id}; head just one with that id"
            raise fault(cause, header)
        columns |= dict(zip([question.id], found, strict=False))
    if not columns:
        ids = listed(question.id for question in questions)
        raise BellmanError(f"no header row names a question; head the columns {ids}")
    rows = [row for row in rows if row != header and heading("".join(row))]
    layout = _layout(header, rows, columns)
    used = {*columns.values(), *layout.names, layout.identifier}
    if unmatched := [cell for n, cell in enumerate(header) if n not in used and cell]:
        names = listed(dict.fromkeys(unmatched), 30)
        warnings.append(f"these columns match no question and were left out: {names}")
    if absent := [q.id for q in questions if q.id not in columns]:
        warnings.append(f"no column was found for {listed(absent, 30)}; those marks need review")
    is_csv = path.suffix.lower() != ".xlsx"
    is_regular = is_csv and any(len(row) == len(header) for row in rows)
    entries = [_submission(row, layout, _raggedness(row, len(header), is_regular)) for row in rows]
    if totals := [entry.student for entry in entries if heading(entry.student) in NO_STUDENTS]:
        warnings.append(f"these rows are not students and were left out: {listed(totals)}")
    return [entry for entry in entries if entry.student not in totals]


def _raggedness(row: Items, width: int, is_regular: bool) -> str:
    """In such a row, the answers may have slid into the wrong columns."""
    if any(row[width:]) or (is_regular and len(row) != width):
        return (
            f"line {row.line} has {len(row)} cells where the header has {width}; "
            "an answer may lack its quotes"
        )
    return ""


def _submission(row: Items, layout: Layout, problem: str) -> Submission:
    def cell(column: int | None) -> str:
        return "" if column is None or column >= len(row) else row[column]

    own = str(cell(layout.identifier))
    name = " ".join(map(cell, layout.names)).strip() or own or f"row {row.line}"
    doubts = {q: doubt for q, n in layout.answers.items() if (doubt := _doubt(cell(n)))}
    answers = {question: _typed(cell(n)) for question, n in layout.answers.items()}
    return Submission(name, answers, own, problem, doubts)


def _doubt(cell: str) -> str:
    if isinstance(cell, FormulaCell):
        return "the cell has a formula, and no spreadsheet has worked out its value"
    return "a spreadsheet made this a date; it may have been a fraction or a decimal" * is_date(
        cell
    )


def _typed(cell: str) -> str:
    """Without the noise in a float's last digits, or the tags of a rich-text box."""
    if isinstance(cell, NumberCell):
        return NumberCell(f"{float(cell):.12g}") if len(cell) > 14 else cell
    if _TAG.match(cell):
        return html.unescape(_TAG.sub("", _LINE_TAG.sub("\n", cell))).strip() or cell
    return str(cell)


def _words_of(question: Question) -> str:
    if "text" in question.fields:
        return heading(str(question.fields["text"]))
    return "" if isinstance(question.task, str) else heading(question_text(question))


def _candidates(
    header: Sequence[str], questions: Sequence[Question], texts: Sequence[str]
) -> Iterator[list[int]]:
    """For each question, the columns that the surest kind of match gives it."""
    canvas = [n for n, cell in enumerate(header) if _CANVAS.match(cell)]
    bare = [_CANVAS.sub("", cell) for cell in header]
    headings = list(map(heading, bare))
    numbered = _numbered(header)
    numbers: Sequence[int | None] = numbers_of(questions)
    in_order = list(range(1, len(questions) + 1))
    if list(numbered.values()) == in_order and set(numbers) != set(in_order):
        numbers = in_order  # as many columns as questions, so they go by position
    for position, (question, text) in enumerate(zip(questions, texts, strict=True)):
        labelled = re.compile(rf"(?i){re.escape(question.id)}(?:[:)]|\.?\s+{_NOT_AN_ANSWER})")
        # Canvas heads the column of marks beside each answer with its points, such as 1.0.
        is_points = bool(canvas) and question.heading.isdigit()
        ways = (
            [n for n, own in enumerate(headings) if own == question.heading and not is_points],
            [n for n, own in enumerate(headings) if text and own == text],
            [n for n, cell in enumerate(bare) if labelled.match(cell)],
            [n for n, number in numbered.items() if number == numbers[position]],
            [canvas[position]] if len(canvas) == len(questions) else [],
        )
        yield next((way for way in ways if way), [])


def _numbered(header: Sequence[str]) -> dict[int, int]:
    """The number of each column headed `Response N` or, if none is, `Question N`."""
    found = [(n, match) for n, cell in enumerate(header) if (match := _NUMBERED.fullmatch(cell))]
    for words in (RESPONSES, QUESTIONS):
        if numbered := {n: int(match[2]) for n, match in found if heading(match[1]) in words}:
            return numbered
    return {}


def _layout(header: Sequence[str], rows: list[Items], answers: dict[str, int]) -> Layout:
    filled = [
        heading(cell) if any(n < len(row) and row[n] for row in rows) else ""
        for n, cell in enumerate(header)
    ]

    for n in answers.values():
        filled[n] = ""

    def first(options: list[str]) -> list[int]:
        return [filled.index(option) for option in options if option in filled][:1]

    parts, identifier = first(FIRST_NAMES) + first(LAST_NAMES), first(IDENTIFIERS)
    names = parts if len(parts) == 2 else first(NAMES) or parts
    if not names and not identifier:
        names = first([name for name in filled if name not in ("", "timestamp", "date", "time")])
    return Layout(answers, names, identifier[0] if identifier else None)
