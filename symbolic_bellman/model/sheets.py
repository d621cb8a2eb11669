"""CSV and xlsx files as rows of text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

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


class Sheet(NamedTuple):
    """The row that scores best as a header, with the row above it and the filled rows under it."""

    above: Items
    header: Items
    rows: list[Items]


def read_sheets(path: Path, is_header: Callable[[list[str]], int]) -> dict[str, Sheet]:
    """By name, those that have a header, the best first. A CSV file has one at most."""
    is_workbook = path.suffix.lower() == ".xlsx"
    tables = _sheets(path) if is_workbook else _splittings(path)
    tops = {name: [Items(), *islice(rows, TITLE_ROWS)] for name, rows in tables.items()}
    scores = {name: [0, *map(is_header, top[1:])] for name, top in tops.items()}
    names = sorted((x for x in tables if any(scores[x])), key=lambda x: -max(scores[x]))
    found = {}
    for name in names if is_workbook else names[:1]:
        above, header, *rows = chain(
            tops[name][scores[name].index(max(scores[name])) - 1 :], tables[name]
        )
        if (last := (rows or [header])[-1])[-1].endswith(END):
            raise BellmanError("a quotation mark in this row is never closed", line=last.line)
        found[name] = Sheet(above, header, rows)
    return found


def read_sheet(
    path: Path, is_header: Callable[[list[str]], int]
) -> tuple[Items, list[Items]] | None:
    """The header and the rows of the one table."""
    sheets = read_sheets(path, is_header)
    if not (first := next(iter(sheets.values()), None)):
        return None
    best = {name: x for name, x in sheets.items() if is_header(x.header) == is_header(first.header)}
    if any(x.rows not in ([], first.rows) for x in best.values()):
        raise BellmanError(f"the sheets {listed(best)} each have a table; hide all but one")
    return first.header, first.rows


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
