"""The cells of a student's table, each named by the headings of its row and its column."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce

from ...errors import UnreadableError
from ...notation.parser import read
from ...source.tables import undecorated
from ..names import Named
from .statements import Passage, Said

_COUNTER = re.compile(r"(?i)(?:[knthi]|sweeps?|iter\w*|steps?|rounds?|horizon)\b")
_COUNT = re.compile(r"(?i)(?:(?:[knth]|sweep|iter\w*|step|round)\W*)?(\d{1,6})")
_OF_VALUES = re.compile(
    r"(?i)\W*$|.*\b(?:values?|returns?|exact|approx\w*|decimal|answer|result)\b"
)
_WALL = re.compile(r"[#■█xX]|\\#|wall|")


def head_of(cell: str, passage: Passage, counts: bool) -> Named | None:
    """With `counts`, a whole number is the number of a sweep."""
    asked, own = passage.asked, undecorated(cell)
    if (
        (count := _COUNT.fullmatch(own))
        and (counts or not own.isdecimal())
        and not asked.state(own if not counts else "")
    ):
        return Named(time=int(count[1]))
    if (state := asked.state(re.sub(r"(?i)^state ", "", own))) is not None:
        return Named(state=state)
    if (action := asked.action(own)) is not None:
        return Named(action=action)
    with suppress(UnreadableError):
        return asked.read(read(re.sub(r"^\*\*|\*\*$|\$", "", cell), passage.declared))
    return None


def cells_of(rows: list[list[str]], passage: Passage) -> Iterator[tuple[str, Named, str]]:
    """Each cell, with its name, and with its column's heading if that names nothing."""
    header, *body = rows
    by_sweep = bool(_COUNTER.match(undecorated(header[0]))) and not passage.asked.state(
        undecorated(header[0])
    )
    has_states = not by_sweep and any(
        x.state for row in body if (x := head_of(row[0], passage, False))
    )
    columns = [head_of(cell, passage, has_states) for cell in header]
    is_headless = has_states and bool(columns[0] and columns[0].state)
    for row in rows if is_headless else body:
        heads = [head_of(row[0], passage, by_sweep)]
        is_paired = (
            row[2:] and re.match(r"(?i)a(?:ction)?$", undecorated(header[1])) and not columns[1]
        )

        heads += [head_of(row[1], passage, False)] if is_paired else []
        start = len(heads) if heads[0] or not (columns[0] and columns[0].state) else 0
        for cell, title, column in list(zip(row, header, columns, strict=False))[start:]:
            parts = [x for x in (*heads, None if is_headless else column) if x]
            is_known = is_headless or column or _OF_VALUES.match(undecorated(title))
            yield cell, reduce(Named.filled_from, parts, Named()), "" if is_known else title


def values_in_tables(passage: Passage) -> Iterator[Said]:
    for start, end, rows in passage.grids:
        cells = [x for x in cells_of(rows, passage) if x[1].state is not None or x[1].action]
        for n, (written, named, title) in enumerate(cells):
            noted = re.fullmatch(r"(.*\d\$?) *\((\w+)\)", written)  # with its best action
            cell = noted[1] if noted and passage.asked.action(noted[2]) else written
            if (
                re.search(r"\d|\\", cell)
                or cell.strip("$") in passage.declared
                and not passage.asked.action(cell)
            ):
                lead = "note" * bool(title)
                yield Said(
                    start + n,
                    end,
                    (cell,),
                    named=named._replace(letter=named.letter or "VQ"[bool(named.action)]),
                    lead=lead,
                    sentence=lead,
                )
        plain = [undecorated(x) for row in rows for x in row if not _WALL.fullmatch(undecorated(x))]
        if not cells and all(re.search(r"\d", cell) for cell in plain):  # laid out like its grid
            yield Said(start, end, (f"[{', '.join(plain)}]",))
