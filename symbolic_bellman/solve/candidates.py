"""A user's own V or Q, as exact tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..algebra.exact import ZERO, Exact, substitute
from ..errors import BellmanError, listed
from ..model.labelled import by_label
from ..model.mdp import MDP
from ..model.structured import is_array, sequence


def state_entries(mdp: MDP, given: Any, complete: bool) -> dict[int, Any]:
    """From a mapping, a list or one value for all. Terminal states may be left out."""
    acting = [s for s, row in enumerate(mdp.choices) if row]
    if isinstance(given := by_label(given, mdp.states), Mapping):
        entries = {mdp.index(state): value for state, value in given.items()}
    elif isinstance(given, str) or not (isinstance(given, Iterable) or is_array(given)):
        entries = dict.fromkeys(acting, given)
    else:
        values = list(given)
        if len(values) not in (len(acting), len(mdp.states)):
            raise BellmanError(f"there are {len(values)} values for {len(mdp.states)} states")
        entries = dict(
            zip(acting if len(values) == len(acting) else range(len(values)), values, strict=True)
        )
    if complete and (missing := [mdp.states[s] for s in acting if s not in entries]):
        raise BellmanError(f"there is no value for {listed(missing)}")
    return entries


def state_values(mdp: MDP, given: Any, complete: bool = True) -> list[Exact]:
    """A state that is left out has the value 0."""
    read, entries = mdp.scalars(), state_entries(mdp, given, complete)
    values = (read(entries[s]) if s in entries else ZERO for s in range(len(mdp.states)))
    return [substitute(value, mdp.fixed) for value in values]


def action_values(mdp: MDP, given: Any) -> list[list[Exact]]:
    """From {(state, action): value}, {state: {action: value}}, or a list of rows."""
    read = mdp.scalars()
    table: list[dict[str, Exact]] = [{} for _ in mdp.states]
    for state, row in _rows(mdp, given):
        s = mdp.index(state)
        for action, value in row.items():
            mdp.action_index(s, action)
            table[s][str(action)] = substitute(read(value), mdp.fixed)
    pairs = [(s, choice.action) for s, row in enumerate(mdp.choices) for choice in row]
    if missing := [f"({mdp.states[s]}, {a})" for s, a in pairs if a not in table[s]]:
        raise BellmanError(f"there is no value of Q for {listed(missing)}")
    return [[table[s][choice.action] for choice in row] for s, row in enumerate(mdp.choices)]


def _rows(mdp: MDP, given: Any) -> Iterator[tuple[Any, Mapping[Any, Any]]]:
    """States, each with some of its values by action."""
    if not isinstance(given := by_label(given, mdp.states), Mapping):
        rows = state_entries(mdp, given, complete=True)
        given = {mdp.states[s]: row for s, row in rows.items() if mdp.choices[s]}
    for key, entry in given.items():
        if isinstance(key, tuple) and len(key) == 2 and str(key) not in mdp.states:
            yield key[0], {key[1]: entry}
        elif isinstance(entry := by_label(entry, mdp.actions(key)), Mapping):
            yield key, entry
        else:
            actions, values = mdp.actions_for(key, entry), sequence(entry, "a row of Q")
            if len(values) != len(actions):
                raise BellmanError(f'Q needs {len(actions)} values at "{key}", not {len(values)}')
            yield key, dict(zip(actions, values, strict=True))
