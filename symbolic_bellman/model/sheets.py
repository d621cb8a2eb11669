"""CSV and xlsx files as rows of text."""

from __future__ import annotations

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from .. import files, limits
from ..errors import BellmanError
from .structured import Items, tidied

ENDINGS = (".csv", ".tsv", ".xlsx")
END = "\0"  # a last line, which an open quotation would take into its cell
TITLE_ROWS = 30


class DateCell(str):
    """What a spreadsheet took for a date, as it does with 1/2."""


class NumberCell(str):
    """A cell that a spreadsheet stores as a float."""


def read_sheet(
    path: Path, is_header: Callable[[list[str]], int]
) -> tuple[Items, list[Items]] | None:
    """The row that scores best as a header, and the filled rows under it."""
    best: tuple[int, Items, Iterator[Items], list[Items]] | None = None
    for rows in _sheets(path) if path.suffix.lower() == ".xlsx" else _splittings(path):
        top = [row for _, row in zip(range(TITLE_ROWS), rows, strict=False)]
        for index, row in enumerate(top):
            if (score := is_header(row)) > (best[0] if best else 0):
                best = score, row, rows, top[index + 1 :]
    if not best:
        return None
    header, body = best[1], [*best[3], *best[2]]
    if (last := (body or [header])[-1])[-1].endswith(END):
        raise BellmanError("a quotation mark in this row is never closed", line=last.line)
    return header, body


def _row(cells: list[str], line: int) -> Items:
    row = Items(cells)
    row.line = line
    return row


def _splittings(path: Path) -> Iterator[Iterator[Items]]:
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
    return map(split, ",;\t|")


def _sheets(path: Path) -> list[Iterator[Items]]:
    import openpyxl

    data = io.BytesIO(files.read_bytes(path))
    try:
        unpacked = sum(member.file_size for member in zipfile.ZipFile(data).infolist())
        if unpacked > 10 * limits.FILE_BYTES:
            raise BellmanError("is too large once unpacked")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            book = openpyxl.load_workbook(data, read_only=True, data_only=True)
            sheets = [list(sheet.iter_rows(values_only=True)) for sheet in book.worksheets]
    except BellmanError:
        raise
    except Exception as error:  # openpyxl has no one kind of error for a damaged file
        raise BellmanError(f"not a readable xlsx workbook ({error})") from None
    tables = [[_row(list(map(_cell, row)), n) for n, row in enumerate(rows, 1)] for rows in sheets]
    return [(row for row in table if any(row)) for table in tables]


def _cell(value: object) -> str:
    if isinstance(value, datetime.date | datetime.time):
        return DateCell(value)
    if isinstance(value, float):
        return NumberCell(int(value) if value.is_integer() else value)
    return "" if value is None else tidied(str(value)).strip()


def heading(cell: str) -> str:
    """A column's name, without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", cell.casefold().replace("'", "prime").replace("’", "prime"))
