"""The `transitions` and `rewards` of a model, in any of their shapes, as rows of five."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .. import limits
from ..errors import TooLargeError
from .structured import fault, fields, is_blank, items_at, mapping, sequence

COLUMNS = ("state", "action", "next_state", "probability", "reward")
Table = dict[str, dict[str, list[Any]]]  # the rows, by state and action
RewardKey = tuple[str, ...]


def rows_of(transitions: Any, rewards: Any) -> Iterator[Any]:
    """From rows or from {state: {action: outcomes}}. With `rewards`, a row has four cells."""
    if isinstance(transitions, Mapping):
        transitions = _flattened(transitions)
    width = len(COLUMNS) if rewards is None else len(COLUMNS) - 1
    rows = (_cells(row, width) for row in sequence(transitions, "`transitions`"))
    return rows if rewards is None else _with_rewards(rows, mapping(rewards, "`rewards`"))


def _flattened(transitions: Mapping[Any, Any]) -> Iterator[Any]:
    for state, actions in transitions.items():
        for action, outcomes in mapping(actions, f'state "{state}"').items():
            if isinstance(outcomes, Mapping):
                outcomes = [[to, *sequence(rest, "an outcome")] for to, rest in outcomes.items()]
            for outcome in sequence(outcomes, "the outcomes"):
                yield items_at(action, [state, action, *sequence(outcome, "an outcome")])


def _cells(row: Any, width: int) -> Any:
    if isinstance(row, list | tuple) and len(row) == width:
        return row
    if isinstance(row, Mapping):
        named = fields(row, COLUMNS[:width], "a transition")
        return items_at(row, map(named.get, COLUMNS[:width]))
    wanted = ", ".join(COLUMNS[:width]).replace("_", " ")
    hint = "; write decimals with a point" if isinstance(row, list) and len(row) > 5 else ""
    raise fault(f"a transition is a list of {wanted}{hint}", row)


def _with_rewards(rows: Iterable[Any], rewards: Mapping[Any, Any]) -> Iterator[Any]:
    """A transition that `rewards` does not name pays 0."""
    table = dict(_reward_entries(rewards))
    unused = dict(table)
    for row in rows:
        keys = [key for n in (1, 2, 3) if (key := tuple(map(str, row[:n]))) in table]
        if len(keys) > 1:
            raise fault(f"`rewards` names {', '.join(keys[-1])} twice", table[keys[-1]])
        for key in keys:
            unused.pop(key, None)
        yield items_at(row, [*row, table[keys[0]] if keys else 0])
    for key, reward in unused.items():
        raise fault(f"`rewards` names {', '.join(key)}, which matches no transition", reward)


def _reward_entries(rewards: Any, key: RewardKey = ()) -> Iterator[tuple[RewardKey, Any]]:
    """R(s), R(s,a) or R(s,a,s'), by how deep the mapping goes."""
    if not isinstance(rewards, Mapping):
        yield key, rewards
        return
    for name, inner in rewards.items():
        names = name if isinstance(name, tuple) else [name]
        yield from _reward_entries(inner, (*key, *map(str, names)))


def grouped(rows: Iterable[Any]) -> Table:
    table: Table = {}
    for count, row in enumerate(rows):
        if count == limits.TRANSITIONS:
            raise TooLargeError(f"a model may have at most {limits.TRANSITIONS:,} transitions")
        for column, cell in enumerate(row):
            if isinstance(cell, (list, dict)) or is_blank(cell):
                cause = "missing" if is_blank(cell) else "not plain text"
                raise fault(f"the {COLUMNS[column].replace('_', ' ')} is {cause}", row)
        table.setdefault(str(row[0]), {}).setdefault(str(row[1]), []).append(row)
    return table
