"""The numbers in a document's tables, in Markdown and in LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator

_TABLE = re.compile(
    r"(?P<pipes>(?:^ *\|.*\| *$\n?){2,})"
    r"|\\begin\{(?:tabular|longtable)\}\{(?:[^{}]|\{[^{}]*\})*\}"
    r"(?P<rows>(?:(?!\\(?:begin|end)\{(?:tabular|longtable))[\s\S])*)",
    re.MULTILINE,
)
_RULE = re.compile(r"\\(?:hline|\w+rule|endhead|cline\{[\d-]*\})|^\s*\{\}")
_WRAPPER = re.compile(r"\\(?:text\w*|math\w+|emph)\{([^{}]*)\}")
_DECORATION = re.compile(r"\\(?:text\w*|math\w*|hline|\w*rule)|[$*`{}_\s]")
_NUMBER = re.compile(r"[-+]?\d{1,15}(?:\.\d{1,15})?")


def heading(text: str) -> str:
    """The same for a name in a table's heading and in a formula."""
    return _DECORATION.sub("", text).replace("−", "-").casefold()


def undecorated(cell: str) -> str:
    return _WRAPPER.sub(r"\1", cell).strip(" $*`")


def grids_in(text: str) -> Iterator[tuple[int, int, list[list[str]]]]:
    """Each table's start, end and rows."""
    for found in _TABLE.finditer(text):
        if found["pipes"]:
            lines = (
                x for x in found["pipes"].splitlines() if not re.fullmatch(r"[ |:-]*-[ |:-]*", x)
            )
            rows = [line.strip()[1:-1].split("|") for line in lines]
        else:
            rows = [line.split("&") for line in found["rows"].split(r"\\")]
        rows = [[_RULE.sub("", _RULE.sub("", cell)).strip() for cell in row] for row in rows]
        if rows := [row for row in rows if any(row)]:
            yield *found.span(), rows


def tables_in(text: str) -> Iterator[tuple[int, dict[tuple[str, str], str]]]:
    for start, _, rows in grids_in(text):
        header, *body = ([heading(cell) for cell in row] for row in rows)
        cells = {
            (row[0], column): cell
            for row in body
            for column, cell in zip(header[1:], row[1:], strict=False)
            if _NUMBER.fullmatch(cell)
        }
        if cells:
            yield start, cells
