"""The numbers in a document's tables, in Markdown and in LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator

_TABLE = re.compile(
    r"(?P<pipes>(?:^ *\|.*\n?){3,})"
    r"|\\begin\{tabular\}\{.*\}(?P<rows>(?:(?!\\(?:begin|end)\{tabular)[\s\S])*)",
    re.MULTILINE,
)
_DECORATION = re.compile(r"\\(?:text\w*|math\w*|hline|\w*rule)|[$*`{}_\s]")
_NUMBER = re.compile(r"[-+]?\d{1,15}(?:\.\d{1,15})?")


def heading(text: str) -> str:
    """The same for a name in a table's heading and in a formula."""
    return _DECORATION.sub("", text).replace("−", "-").casefold()


def tables_in(text: str) -> Iterator[tuple[int, dict[tuple[str, str], str]]]:
    for found in _TABLE.finditer(text):
        if found["pipes"]:
            rows = [line.strip(" |").split("|") for line in found["pipes"].splitlines()]
        else:
            rows = [line.split("&") for line in found["rows"].split(r"\\")]
        header, *body = ([heading(cell) for cell in row] for row in rows)
        cells = {
            (row[0], column): cell
            for row in body
            for column, cell in zip(header[1:], row[1:], strict=False)
            if _NUMBER.fullmatch(cell)
        }
        if cells:
            yield found.start(), cells
