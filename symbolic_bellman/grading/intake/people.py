"""Who a row of an export, or of a roster, is about."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from datetime import datetime

from ...model.sheets import heading
from ...model.structured import Items
from ..submissions import CANVAS, MOODLE_QUIZ, Person
from .columns import CANVAS_ITEM

NAMES = (
    "name student studentname fullname yourname yourfullname whatisyourname nameofstudent".split()
)
FIRST_NAMES = "firstname givenname vorname prénom nombre nome voornaam".split()
LAST_NAMES = """lastname surname familyname nachname nom nomdefamille apellidos apellido cognome
    achternaam""".split()
NUMBERS = """sisid sid studentid studentnumber yourstudentid yourstudentnumber studentno idnumber
    sisuserid matrikelnummer id netid""".split()
ADDRESSES = "emailaddress email youremail emailadresse adressedecourriel username login".split()
NAMING = frozenset([*NAMES, *FIRST_NAMES, *LAST_NAMES, *NUMBERS, *ADDRESSES])
_RECORDS = re.compile(
    r"(?:start|completion|lastmodified|elapsed)?time(?:stamp|taken)?|date|section\w*|submi\w+|attempt|stat(?:e|us)"
    r"|started\w*|completed|duration|(?:total|overall)?(?:score|points)|grade\d*|quizfeedback|institution|department|groups?"
)
_TIMES = (
    "attempt",
    "completiontime",
    "submitted",
    "completed",
    "timestamp",
    "started",
    "startedon",
)
_FORMS = ("%Y-%m-%d %H:%M:%S", "%Y/%m/%d %I:%M:%S %p", "%d %B %Y %I:%M %p", "%d %B %Y, %I:%M %p")
_UNFINISHED = ("inprogress", "neversubmitted", "overdue")


class People:
    def __init__(self, header: Items, rows: Sequence[Items], ids: Collection[str] = ()) -> None:
        titles = [heading(re.sub(r"\(.*\)$", "", cell)) for cell in header]
        self.titles = titles = ["" if title in ids else title for title in titles]
        filled = [
            x if any(row[n:] and row[n] not in ("", "anonymous") for row in rows) else ""
            for n, x in enumerate(titles)
        ]

        def first(options: Sequence[str]) -> list[int]:
            return [filled.index(option) for option in options if option in filled][:1]

        is_form = "completiontime" in titles  # its ID counts the responses
        parts = first(FIRST_NAMES) + first(LAST_NAMES)
        self.names = parts if parts[1:] else first(NAMES) or parts
        self.identifier = first([*(x for x in NUMBERS if x != "id" or not is_form), *ADDRESSES])
        is_canvas = any(map(CANVAS_ITEM.match, header)) or "itemtype" in titles
        is_moodle = bool(parts[1:]) and any(
            re.fullmatch(r"(?:response|antwort|réponse|respuesta)\d+", x) for x in titles
        )
        self.platform = CANVAS if is_canvas else MOODLE_QUIZ if is_moodle else ""
        self.account = first(["id"] if is_canvas else ADDRESSES)
        self.columns = {n for n, x in enumerate(titles) if x in NAMING or _RECORDS.fullmatch(x)}
        self.unnamed = [n for n, x in enumerate(filled) if x and n not in self.columns]

    def person(self, row: Items, answers: Collection[int] = ()) -> Person:
        def cells(columns: list[int]) -> str:
            return " ".join(str(row[n]) for n in columns if row[n:]).strip()

        identifier, account = as_id(cells(self.identifier)), as_id(cells(self.account))
        identifier = identifier if identifier != "anonymous" else ""
        unnamed = [n for n in self.unnamed if n not in answers][: not self.names + self.identifier]
        name = cells(self.names or unnamed) or identifier or f"row {row.line}"
        return Person(name, identifier or account * bool(self.platform), self.platform, account)

    def order(self, row: Items) -> tuple[object, ...]:
        """Later attempts come later. Canvas lists the newest first, and all others the oldest."""
        cells = dict(zip(self.titles, row, strict=False))
        state = heading(cells.get("state") or cells.get("status") or "")
        moments = (_moment(cells[title]) for title in _TIMES if cells.get(title))
        line = (row.line or 0) * (-1 if self.platform == CANVAS else 1)
        return state not in _UNFINISHED, next(filter(None, moments), 0.0), line


def as_id(cell: str) -> str:
    """A program that takes a column of ids for numbers saves 101 as 101.0."""
    return re.sub(r"^(\d+)\.0+$", r"\1", cell)


def _moment(cell: str) -> float:
    """Nothing, where it is not clear which number is the day."""
    if cell.isdecimal():
        return float(cell)
    for form in _FORMS:
        try:
            own = datetime.strptime(re.sub(r" (?:UTC|GMT).*|\.\d+$", "", cell), form)
        except ValueError:
            continue
        return (own - datetime.min).total_seconds()
    return 0.0
