"""A rule table: state, action, next state, probability and reward under a header row."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from ..errors import BellmanError
from .sheets import DateCell, NumberCell, heading, read_sheet
from .structured import Items, fault

COLUMNS = {
    "state": "state s currentstate from fromstate",
    "action": "action a",
    "next state": "nextstate next sprime to tostate successor newstate",
    "probability": "probability prob p",
    "reward": "reward r",
}
_ROLES = {name: role for role, names in COLUMNS.items() for name in names.split()}


def read_rule_table(path: Path) -> dict[str, Any]:
    """The table as the fields of a model file. A state with no rows is terminal."""
    found = read_sheet(path, lambda row: len({_ROLES.get(heading(cell)) for cell in row} - {None}))
    if not found:
        raise BellmanError(f"no header row; it must name the columns {', '.join(COLUMNS)}")
    header, body = found
    roles = [_ROLES.get(heading(cell)) for cell in header]
    for role in COLUMNS:
        if roles.count(role) != 1:
            raise fault(f'the header row needs exactly one "{role}" column', header)
    rows, ends = [], []
    for row in body:
        if any(row[len(header) :]):
            raise fault("more cells than the header has; is a decimal comma not in quotes?", row)
        state, action, after, *numbers = (
            [*row, *[""] * len(header)][roles.index(c)] for c in COLUMNS
        )
        if not after and not action and set(numbers) <= {"", "0"}:
            ends.append(state)
        elif row != header:
            rows.append(Items([state, action, after, *(_formula(cell, row) for cell in numbers)]))
            rows[-1].line = row.line
    acting = {row[0] for row in rows}
    alike = {state.casefold(): state for state in acting}
    for row in rows:
        if row[2] not in acting and row[2] not in ends and row[2].casefold() in alike:
            twin = alike[row[2].casefold()]
            raise fault(f'next state "{row[2]}" has no rows; did you mean "{twin}"?', row)
    ends += [row[2] for row in rows if row[2] and row[2] not in acting]
    return {"transitions": rows, "terminal": list(dict.fromkeys(ends))}


def _formula(cell: str, row: Items) -> str | float:
    if isinstance(cell, DateCell):
        raise fault(
            f"the spreadsheet turned a number into the date {cell[:10]}; type =1/2 for 1/2", row
        )
    if isinstance(cell, NumberCell):
        return float(cell)
    if re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", cell):
        raise fault(
            f"the comma in {cell} may mark thousands or decimals; write it without, or with a point",
            row,
        )
    return re.sub(r"(?<=\d),(?=\d)", ".", cell)
