"""CSV and xlsx files as rows of text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from .. import files, limits
from ..errors import BellmanError, listed
from .structured import Items, tidied
from .workbooks import DateCell, sheets_in

ENDINGS = (".csv", ".tsv", ".xlsx")
END = "\0"  # a last line, which an open quotation would take into its cell
TITLE_ROWS = 30
_MONTH = "(?i:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
_DATE = re.compile(
    rf"\d\d?[-. ]+(?:{_MONTH}|[A-Z][a-z]{{2}})(?:[-. ]+\d{{2,4}})?|\d\d?/{_MONTH}(?:/\d+)?"
    rf"|(?:{_MONTH}|[A-Z][a-z]{{2}})[- ]\d\d"
    r"|(?:\d\d?([-/.])\d\d?\1\d\d(?:\d\d)?|(?:19|20)\d\d([-/.])\d\d?\2\d\d?)"
    r"(?:[ T]\d\d?:.*)?"
)


def read_sheet(
    path: Path, is_header: Callable[[list[str]], int]
) -> tuple[Items, list[Items]] | None:
    """The row that scores best as a header, and the filled rows under it."""
    is_workbook = path.suffix.lower() == ".xlsx"
    tables = _sheets(path) if is_workbook else _splittings(path)
    found = []
    for name, rows in tables.items():
        top = list(islice(rows, TITLE_ROWS))
        scores = list(map(is_header, top))
        if any(scores):
            found.append((max(scores), name, chain(top[scores.index(max(scores)) :], rows)))
    if not found:
        return None
    most = max(score for score, _, _ in found)
    best = {name: rows for score, name, rows in found if score == most}
    header, *body = next(iter(best.values()))
    if is_workbook and any(list(rows)[1:] not in ([], body) for rows in list(best.values())[1:]):
        raise BellmanError(f"the sheets {listed(best)} each have a table; hide all but one")
    if (last := (body or [header])[-1])[-1].endswith(END):
        raise BellmanError("a quotation mark in this row is never closed", line=last.line)
    return header, body


def is_date(cell: str) -> bool:
    return isinstance(cell, DateCell) or bool(_DATE.fullmatch(cell))


def _row(cells: list[str], line: int) -> Items:
    row = Items(cells)
    row.line = line
    return row


def _splittings(path: Path) -> dict[str, Iterator[Items]]:
    text = f"{tidied(files.read_text(path))}\n{END}"

    def split(separator: str) -> Iterator[Items]:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if any(stripped := list(map(str.strip, cells))) and cells != [END]:
                    yield _row(stripped, line)
                line = reader.line_num + 1
        except csv.Error as error:
            raise BellmanError(f"not valid CSV: {error}", line=line) from None

    csv.field_size_limit(limits.FILE_BYTES)
    return {separator: split(separator) for separator in ",;\t|"}


def _sheets(path: Path) -> dict[str, Iterator[Items]]:
    tables = sheets_in(files.read_bytes(path))
    return {name: map(_row, rows.values(), rows) for name, rows in tables.items()}


def heading(cell: str) -> str:
    """A column's name, without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", cell.casefold().replace("'", "prime").replace("’", "prime"))
