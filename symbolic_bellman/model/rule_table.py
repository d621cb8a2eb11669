"""A rule table: state, action, next state, probability and reward under a header row."""

from __future__ import annotations

import re
from collections.abc import Iterable
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..errors import BellmanError
from .misspellings import misspelt
from .sheets import heading, is_date, read_sheet
from .structured import Items, fault, items_at
from .workbooks import FormulaCell, NumberCell

COLUMNS = {
    "state": "state s currentstate from fromstate",
    "action": "action a",
    "next state": "nextstate next sprime to tostate successor newstate",
    "probability": "probability prob p",
    "reward": "reward r cost",
}
_AS_IN_ACCOUNTS = re.compile(r"[$€£]? ?\([\d.,$€£% ]++(?:[eE][-+]?\d+)?\) ?[$€£%]?")
_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])|Err:\d+")
ROLES = {name: role for role, names in COLUMNS.items() for name in names.split()}


def read_rule_table(path: Path) -> tuple[dict[str, Any], list[str]]:
    """The fields of a model file, and the states that are terminal only for having no rows."""
    found = read_sheet(path, lambda row: len({ROLES.get(heading(cell)) for cell in row} - {None}))
    if not found:
        raise BellmanError(f"no header row; it must name the columns {', '.join(COLUMNS)}")
    return rules_in(*found)


def rules_in(header: Items, body: list[Items]) -> tuple[dict[str, Any], list[str]]:
    roles = [ROLES.get(heading(cell)) for cell in header]
    for role in COLUMNS:
        if roles.count(role) != 1:
            raise fault(f'the header row needs exactly one "{role}" column', header)
    columns = itemgetter(*map(roles.index, COLUMNS))
    rows: list[Items] = []
    ends: dict[str, Items] = {}
    for row in body:
        if any(row[len(header) :]):
            raise fault("more cells than the header has; is a decimal comma not in quotes?", row)
        cells = columns(row + [""] * (len(header) - len(row)))
        state, action, after, probability, reward = cells
        for cell in (x for x in cells if isinstance(x, FormulaCell)):
            raise fault(f"the formula {cell} has no value; save the file from a spreadsheet", row)
        for cell in filter(_ERROR.fullmatch, cells):
            raise fault(f"a cell holds the spreadsheet error {cell}", row)
        if not after and not action and {probability, reward} <= {"", "0"}:
            ends[state] = row
        elif row != header:
            cells = [state, action, after, _formula(probability, row), _formula(reward, row)]
            rows.append(items_at(row, cells))
    unnamed = _without_rows(rows, ends)
    return {"transitions": rows, "terminal": [*ends, *unnamed], **_objective(header)}, unnamed


def _objective(header: Iterable[object]) -> dict[str, str]:
    return {"objective": "cost"} if "cost" in (heading(str(x)) for x in header) else {}


def fields_of_frame(frame: Any) -> dict[str, Any]:
    """A pandas DataFrame with the five columns, by their headings or, with none, in order."""
    roles = [ROLES.get(heading(str(name))) for name in frame.columns]
    if list(frame.columns) == list(range(len(COLUMNS))):
        roles = list(COLUMNS)
    for role in (x for x in COLUMNS if roles.count(x) != 1):
        raise BellmanError(f'the DataFrame needs exactly one "{role}" column')
    columns = [frame.iloc[:, roles.index(role)] for role in COLUMNS]
    for role in (role for role, own in zip(COLUMNS, columns, strict=True) if own.isna().any()):
        raise BellmanError(f"a {role} is missing in the DataFrame")
    rows = list(zip(*(own.tolist() for own in columns), strict=True))
    return {"transitions": rows, **_objective(frame.columns)}


def _without_rows(rows: list[Items], ends: dict[str, Items]) -> list[str]:
    acting, reached = {row[0]: row for row in rows}, {row[2]: row for row in rows if row[2]}
    for state, row in ends.items():
        if state in acting or (state not in reached and len(state.split()) > 2):  # a note
            raise fault(f'the row for "{state}" has no action and no next state', row)
    unnamed = [state for state in reached if state not in acting and state not in ends]
    for state in filter(is_date, unnamed) if not any(map(is_date, acting)) else ():
        raise fault(f"a spreadsheet turned a next state into the date {state[:10]}", reached[state])
    for state, twin in misspelt(unnamed, [*acting, *ends]) if unnamed else ():
        advice = "If it is terminal, add a row with its name and nothing else"
        cause = f'next state "{state}" has no rows; did you mean "{twin}"? {advice}'
        raise fault(cause, reached[state])
    return unnamed


def _formula(cell: str, row: Items) -> str | float:
    if is_date(cell):
        cause = f"a spreadsheet turned a number into the date {cell[:10]}"
        raise fault(f"{cause}; type =1/2 for 1/2", row)
    if isinstance(cell, NumberCell):
        return float(cell)
    if _AS_IN_ACCOUNTS.fullmatch(cell):
        raise fault(
            f"{cell} may be negative, as in accounts; write it with or without a minus", row
        )
    if "," not in cell:
        return cell
    if re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", cell):
        cause = f"the comma in {cell} may mark thousands or decimals"
        raise fault(f"{cause}; write it without, or with a point", row)
    return re.sub(r"(?<=\d),(?=\d)", ".", cell)
