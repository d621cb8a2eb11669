"""A user's own V or Q, as exact tables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..algebra.exact import ZERO, Exact
from ..errors import BellmanError, listed
from ..model.mdp import MDP


def state_entries(mdp: MDP, given: Any, complete: bool) -> dict[int, Any]:
    """From a mapping, a list or one value for all. Terminal states may be left out."""
    acting = [s for s, row in enumerate(mdp.choices) if row]
    if isinstance(given, Mapping):
        entries = {mdp.index(state): value for state, value in given.items()}
    elif isinstance(given, str) or not (isinstance(given, Iterable) or getattr(given, "shape", ())):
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
    return [read(entries[s]) if s in entries else ZERO for s in range(len(mdp.states))]


def action_values(mdp: MDP, given: Any) -> list[list[Exact]]:
    """From {(state, action): value}, {state: {action: value}}, or a list of rows."""
    read, entries = mdp.scalars(), {}
    for key, entry in (
        given.items() if isinstance(given, Mapping) else zip(mdp.states, given, strict=False)
    ):
        if isinstance(key, tuple) and len(key) == 2 and str(key) not in mdp.states:
            key, entry = key[0], {key[1]: entry}
        s = mdp.index(key)
        row = (
            entry.items()
            if isinstance(entry, Mapping)
            else zip(mdp.actions(key), entry, strict=False)
        )
        entries.update({(s, mdp.action_index(s, action)): read(value) for action, value in row})
    places = [(s, a) for s, row in enumerate(mdp.choices) for a in range(len(row))]
    if missing := [
        f"({mdp.states[s]}, {mdp.choices[s][a].action})" for s, a in places if (s, a) not in entries
    ]:
        raise BellmanError(f"there is no value of Q for {listed(missing)}")
    return [[entries[s, a] for a in range(len(row))] for s, row in enumerate(mdp.choices)]
