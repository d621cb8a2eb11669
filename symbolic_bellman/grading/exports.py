"""A class's answers in one CSV or xlsx file, as Canvas, Moodle and forms export them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from ..errors import BellmanError, listed
from ..model.sheets import DateCell, NumberCell, heading, read_sheet
from ..model.structured import Items, fault
from .handouts import question_text
from .questions import Question
from .students import Submission

NAMES = "name student studentname fullname yourname".split()
FIRST_NAMES = "firstname givenname vorname prénom nombre nome voornaam".split()
LAST_NAMES = "lastname surname familyname nachname nom nomdefamille apellidos apellido cognome achternaam".split()
IDENTIFIERS = "sisid studentid idnumber id sisuserid matrikelnummer emailaddress email emailadresse adressedecourriel username login".split()
RESPONSES = "response answer antwort réponse respuesta risposta resposta antwoord".split()
_NUMBERED = re.compile(r"(\D*?)\W*(\d+)\W*")
_CANVAS = re.compile(r"\d+: ")


def read_export(path: Path, questions: Sequence[Question], warnings: list[str]) -> list[Submission]:
    found = read_sheet(
        path,
        lambda row: (
            len(_columns(row, questions, strict=False))
            + any(heading(c) in NAMES + IDENTIFIERS + LAST_NAMES for c in row) * (len(row) > 1)
        ),
    )
    if not found or not (columns := _columns(found[0], questions, strict=True)):
        raise BellmanError(
            f"no header row names a question; head the columns {listed(q.id for q in questions)}"
        )
    header, rows = found
    names, identifier = _identity(header, set(columns.values()))
    used = {*columns.values(), *names, identifier}
    if unmatched := [cell for n, cell in enumerate(header) if n not in used and cell]:
        warnings.append(
            f"these columns match no question and were left out: {listed(unmatched, 30)}"
        )
    if absent := [q.id for q in questions if q.id not in columns]:
        warnings.append(
            f"no column was found for {listed(absent, 30)}; those marks are listed for review"
        )
    return [
        _submission(row, len(header), columns, names, identifier) for row in rows if row != header
    ]


def _submission(
    row: Items, width: int, columns: dict[str, int], names: list[int], identifier: int | None
) -> Submission:
    cells = [*row, *[""] * width]
    own = "" if identifier is None else str(cells[identifier])
    name = " ".join(cells[n] for n in names).strip() or own or f"row {row.line}"
    spilt = (
        "the row has more cells than the header; an answer with a comma may lack its quotes"
        * any(row[width:])
    )
    # A spreadsheet's date is a fraction or a decimal that it mangled, so a person must look.
    answers = {
        q: f"the spreadsheet made this a date: {cells[n]}"
        if isinstance(cells[n], DateCell)
        else _typed(cells[n])
        for q, n in columns.items()
    }
    return Submission(name, answers, own, spilt)


def _typed(cell: str) -> str:
    """The last digits of a spreadsheet's float are noise."""
    return f"{float(cell):.12g}" if isinstance(cell, NumberCell) and len(cell) > 14 else str(cell)


def _columns(header: Sequence[str], questions: Sequence[Question], strict: bool) -> dict[str, int]:
    """The surest match wins: the id, the question's own words, `Response N`, then Canvas's order."""
    canvas = [n for n, cell in enumerate(header) if _CANVAS.match(cell)]
    numbered = [
        (n, heading(m[1]), int(m[2]))
        for n, cell in enumerate(header)
        if len(cell) < 40 and (m := _NUMBERED.fullmatch(cell))
    ]
    words = [word for _, word, _ in numbered if word]
    response = next(
        (w for w in RESPONSES if w in words), words[0] if len(set(words)) == 1 else None
    )
    found: dict[str, int] = {}
    for number, question in enumerate(questions, 1):
        own, text = (
            heading(question.id),
            heading(str(question.fields.get("text", "")) or _safely(question)),
        )
        bare = [_CANVAS.sub("", cell, 1) for cell in header]
        ways = (
            [
                n
                for n, cell in enumerate(header)
                if heading(cell) == own and not (canvas and own.isdigit())
            ],
            [n for n, cell in enumerate(bare) if text and heading(cell) == text],
            [
                n
                for n, cell in enumerate(bare)
                if re.match(
                    rf"(?i){re.escape(question.id)}(?:[:)]|\.?\s+(?!\W*(?:score|points|feedback|grade)))",
                    cell,
                )
            ],
            [
                n
                for n, word, k in numbered
                if word == response
                and k == number
                and not any(heading(header[n]) == heading(q.id) for q in questions)
            ],
            canvas[number - 1 : number] * (len(canvas) == len(questions)),
        )
        matches = next((way for way in ways if way), [])
        if strict and (len(matches) > 1 or set(matches) & set(found.values())):
            raise fault(
                f"it is not clear which column holds {question.id}; head just one with that id",
                header,
            )
        found |= {question.id: matches[0]} if matches else {}
    return found


def _safely(question: Question) -> str:
    return "" if isinstance(question.task, str) else question_text(question)


def _identity(header: Sequence[str], taken: set[int]) -> tuple[list[int], int | None]:
    """The columns of the name, and that of an id or an e-mail address."""
    names = [heading(cell) if n not in taken else "" for n, cell in enumerate(header)]

    def first(options: list[str]) -> list[int]:
        return [names.index(option) for option in options if option in names][:1]

    own = first(NAMES) if not (first(FIRST_NAMES) and first(LAST_NAMES)) else []
    own = own or first(FIRST_NAMES) + first(LAST_NAMES)
    identifier = first(IDENTIFIERS)
    if not own and not identifier:
        own = [
            n for n, name in enumerate(names) if name and name not in ("timestamp", "date", "time")
        ][:1]
    return own, identifier[0] if identifier else None
