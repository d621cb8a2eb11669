"""The visible sheets of an xlsx file, as rows of text."""

from __future__ import annotations

import datetime
import io
import warnings
from collections.abc import Iterator
from typing import Any

from .. import files
from ..errors import BellmanError
from .structured import tidied

Cells = dict[tuple[int, int], Any]  # by row and column, from 1


class DateCell(str):
    """What a spreadsheet took for a date, as it does with 1/2."""


class NumberCell(str):
    """A cell that a spreadsheet stores as a float."""


class FormulaCell(str):
    """A formula that no spreadsheet has worked out yet."""


def sheets_in(data: bytes) -> dict[str, dict[int, list[str]]]:
    """By name, each with its filled rows by number."""
    try:
        with files.unzipped(data) as archive:
            is_stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        written = dict(_sheets(data, stored=False))
        has_formulas = any(x.data_type == "f" for own in written.values() for x in own.values())
        stored = dict(_sheets(data, stored=True)) if has_formulas else written
    except BellmanError:
        raise
    except Exception as error:  # openpyxl has no one kind of error for a damaged file
        raise BellmanError(f"not a readable xlsx workbook ({error})") from None
    tables: dict[str, dict[int, list[str]]] = {name: {} for name in written}
    for name, cells in written.items():
        for (line, column), cell in cells.items():
            if text := _text(cell, stored[name].get((line, column)), is_stale):
                row = tables[name].setdefault(line, [])
                row += [*[""] * (column - 1 - len(row)), text]
    return tables


def _sheets(data: bytes, stored: bool) -> Iterator[tuple[str, Cells]]:
    import openpyxl

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=stored)
        for sheet in (x for x in book.worksheets if x.sheet_state == "visible"):
            sheet.reset_dimensions()  # some programs write a wrong size
            cells = (cell for row in sheet.iter_rows() for cell in row)
            filled = (x for x in cells if x.value is not None or x.data_type == "str")
            yield sheet.title, {(x.row, x.column): x for x in filled}


def _text(cell: Any, stored: Any, is_stale: bool) -> str:
    """A program that cannot work a formula out stores no value, or 0 and a request to do so."""
    if cell.data_type == "f" and (stored is None or (is_stale and stored.value == 0)):
        return FormulaCell(getattr(cell.value, "text", cell.value))
    if isinstance(value := stored.value, datetime.date | datetime.time | datetime.timedelta):
        return DateCell(value)
    if isinstance(value, float):
        return NumberCell(int(value) if value.is_integer() else value)
    return "" if value is None else tidied(str(value)).strip()
