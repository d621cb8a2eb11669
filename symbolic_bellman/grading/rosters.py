"""A class list: it gives submissions their real names and ids, and each student a sheet."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from .. import files
from ..errors import BellmanError, listed, located
from ..model.sheets import heading, read_sheet
from ..render.shown import Document
from .assignments import Assignment
from .intake.people import ADDRESSES, NAMING, NUMBERS, People, as_id
from .results.gradebook import FileNames
from .submissions import Person


def _letters(name: str) -> str:
    """The same for "Brill, Ona", "Ona Brill" and "brillona"."""
    return "".join(sorted(heading(name)))


class Roster:
    def __init__(self, path: files.PathLike) -> None:
        with located(str(path)):
            found = read_sheet(Path(path), lambda row: sum(heading(cell) in NAMING for cell in row))
            if not found or not found[1]:
                raise BellmanError(
                    "a roster needs a column headed name or id, and a row for each student"
                )
        columns = People(*found)
        self.by_id: dict[str, set[Person]] = {}
        self.by_name: dict[str, set[Person]] = {}
        self.people: dict[Person, bool] = {}  # whether a submission has been matched to them
        self.strangers: list[str] = []
        for row in (own for own in found[1] if any(map(str.isalnum, "".join(own)))):
            if heading((person := columns.person(row)).name) != "pointspossible":
                self.people[person] = False
                self.by_name.setdefault(_letters(person.name), set()).add(person)
                cells = zip(columns.titles, row, strict=False)
                for own in (
                    x for title, x in cells if x and title in (*NUMBERS, *ADDRESSES, "sisloginid")
                ):
                    self.by_id.setdefault(as_id(own).casefold(), set()).add(person)

    def match(self, person: Person) -> Person:
        """By an id or an address, or else by a name that only one student has."""
        ids = (
            self.by_id.get(x.casefold(), ())
            for x in (person.identifier, person.account, person.name)
        )
        named = self.by_name.get(_letters(person.name), set())
        ways = [named & {*own} or own for own in ids if own]
        found = next((own for own in (*ways, named) if len(own) == 1), None)
        if not found:
            self.strangers.append(person.name)
            return person
        (own,) = found
        self.people[own] = True
        return person._replace(name=own.name, identifier=own.identifier)

    def warnings(self) -> Iterator[str]:
        if self.strangers:
            yield f"these are not on the roster: {listed(self.strangers, 30)}"
        if absent := [person.name for person, is_seen in self.people.items() if not is_seen]:
            yield f"these have handed in nothing: {listed(absent, 30)}"


def write_sheets(
    assignment: Assignment,
    roster: files.PathLike,
    folder: files.PathLike,
    ending: str = "tex",
    key: bool = False,
) -> list[Path]:
    """Each with the student's name, id and own numbers."""
    names, paths = FileNames(), []
    for person in Roster(roster).people:
        own = assignment.for_student(person.key)
        sheet = own.answer_key() if key else own.question_sheet()
        whose = person.name + f" ({person.identifier})" * (
            person.identifier not in ("", person.name)
        )
        paths.append(Path(folder, f"{names.new(person.name)}{'-key' * key}.{ending.lstrip('.')}"))
        Document(f"{sheet.title}, for {whose}", sheet.blocks()).save(paths[-1])
    return paths
