"""A rule table: state, action, next state, probability and reward under a header row."""

from __future__ import annotations

import re
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..errors import BellmanError
from .sheets import DateCell, NumberCell, heading, read_sheet
from .structured import Items, fault, items_at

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
    columns = itemgetter(*map(roles.index, COLUMNS))
    rows: list[Items] = []
    ends: dict[str, Items] = {}
    for row in body:
        if any(row[len(header) :]):
            raise fault("more cells than the header has; is a decimal comma not in quotes?", row)
        state, action, after, probability, reward = columns(row + [""] * (len(header) - len(row)))
        if not after and not action and {probability, reward} <= {"", "0"}:
            ends[state] = row
        elif row != header:
            cells = [state, action, after, _formula(probability, row), _formula(reward, row)]
            rows.append(items_at(row, cells))
    return {"transitions": rows, "terminal": _terminal(rows, ends)}


def _terminal(rows: list[Items], ends: dict[str, Items]) -> list[str]:
    """The states on a row of their own, and the next states that have no rows."""
    acting, reached = {row[0] for row in rows}, {row[2]: row for row in rows if row[2]}
    for state, row in ends.items():
        if state not in reached or state in acting:
            raise fault(f'the row for "{state}" has no action and no next state', row)
    alike = {state.casefold(): state for state in acting}
    terminal = [state for state in reached if state not in acting and state not in ends]
    for state in terminal:
        if twin := alike.get(state.casefold()):
            raise fault(f'next state "{state}" has no rows; did you mean "{twin}"?', reached[state])
    return [*ends, *terminal]


def _formula(cell: str, row: Items) -> str | float:
    if isinstance(cell, DateCell):
        cause = f"the spreadsheet turned a number into the date {cell[:10]}"
        raise fault(f"{cause}; type =1/2 for 1/2", row)
    if isinstance(cell, NumberCell):
        return float(cell)
    if "," not in cell:
        return cell
    if re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", cell):
        cause = f"the comma in {cell} may mark thousands or decimals"
        raise fault(f"{cause}; write it without, or with a point", row)
    return re.sub(r"(?<=\d),(?=\d)", ".", cell)
