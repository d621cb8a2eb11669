"""Policies as users give them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from flint import fmpq

from ..algebra.exact import ONE, ZERO, Exact, substitute, symbol
from ..errors import BellmanError, listed, located, unknown
from .distributions import Distributions
from .labelled import by_label, is_labelled
from .process import AnyProcess, Process
from .scalars import Scalars
from .structured import fault, is_array, line_of, name_of

NAMED = ("uniform", "symbolic")


def with_policy(mdp: AnyProcess, policy: Any, read: Scalars) -> AnyProcess:
    entries = _entries(mdp, policy)
    distributions = Distributions(mdp.domain, read)
    rows: dict[int, tuple[Exact, ...]] = {}
    for state, entry in entries.items():
        with located(line=line_of(state)):
            s = mdp.index(state)
            rows[s] = _row(mdp, s, entry, read, distributions)
    missing = [
        state for s, state in enumerate(mdp.states) if s not in rows and len(mdp.choices[s]) > 1
    ]
    if missing:
        raise fault(
            f"the policy says nothing for {listed(missing)}, where there is a choice", policy
        )
    return replace(
        mdp,
        policy=tuple(rows.get(s, (ONE,) * len(choices)) for s, choices in enumerate(mdp.choices)),
        assumptions=tuple(dict.fromkeys(mdp.assumptions + distributions.constraints())),
        sympy_symbols={**mdp.sympy_symbols, **read.sympy_symbols},
    )


def _entries(mdp: Process, policy: Any) -> Mapping[Any, Any]:
    if is_labelled(policy) and isinstance(policy := by_label(policy, mdp.states), Mapping):
        return {state: entry for state, entry in policy.items() if mdp.actions(state)}
    if isinstance(policy, Mapping):
        return policy
    acting = [(state, row) for state, row in zip(mdp.states, mdp.choices, strict=True) if row]
    if not isinstance(policy, str):
        entries = list(policy) if isinstance(policy, Iterable) else []
        if len(entries) not in (len(acting), len(mdp.states)):
            raise fault(
                f"a policy given as a list needs an entry for each of {len(acting)} states", policy
            )
        states = mdp.states if len(entries) > len(acting) else [state for state, _ in acting]
        return {state: e for state, e in zip(states, entries, strict=True) if mdp.actions(state)}
    if policy.lower() not in NAMED:
        raise fault(unknown("policy", policy, NAMED), policy)
    if policy.lower() == "uniform":
        return {state: {c.action: fmpq(1, len(row)) for c in row} for state, row in acting}
    entries_by_state = {}
    for (state, row), tag in zip(acting, _tags([state for state, _ in acting], "s"), strict=True):
        actions = [choice.action for choice in row]
        weights = free_distribution([f"pi_{action}_{tag}" for action in _tags(actions, "a")])
        entries_by_state[state] = dict(zip(actions, weights, strict=True))
    return entries_by_state


def free_distribution(names: Sequence[str]) -> list[Exact]:
    """A symbol for each name but the last, which takes the rest."""
    free: list[Exact] = [symbol(name) for name in names[:-1]]
    return [*free, 1 - sum(free, ZERO)]


def _tags(names: list[str], letter: str) -> list[str]:
    """The names as parts of a symbol's name; by position if that would not keep them apart."""
    tags = [re.sub("[^A-Za-z0-9]", "", name) for name in names]
    return (
        tags
        if all(tags) and len(set(tags)) == len(tags)
        else [f"{letter}{i}" for i in range(len(tags))]
    )


def _is_weights(entry: Any, actions: list[str]) -> bool:
    """A tuple may also be the name of an action."""
    return isinstance(entry, tuple) and str(entry) not in actions


def _is_actions(entry: Any, actions: list[str]) -> bool:
    """A list of names, as an optimum's policy has. A number for each action is a probability."""
    is_names = isinstance(entry, list) and all(isinstance(x, str) and x in actions for x in entry)
    return bool(is_names and entry) and not (
        len(entry) == len(actions) and sorted(entry) == [*"0" * (len(entry) - 1), "1"]
    )


def _row(
    mdp: Process, s: int, entry: Any, read: Scalars, check: Distributions
) -> tuple[Exact, ...]:
    actions = [choice.action for choice in mdp.choices[s]]
    if not actions:
        raise BellmanError(f'the policy gives an action for "{mdp.states[s]}", which is terminal')
    if is_labelled(entry) and isinstance(entry := by_label(entry, actions), Mapping):
        entry = {action: weight for action, weight in entry.items() if weight != 0}
    if _is_actions(entry, actions):
        entry = dict.fromkeys(entry, fmpq(1, len({*entry})))
    if isinstance(entry, str) and entry not in actions and entry.lower() == "uniform":
        return (fmpq(1, len(actions)),) * len(actions)
    if isinstance(entry, list) or _is_weights(entry, actions) or is_array(entry):
        if len(entry) != len(actions):
            raise BellmanError(
                f'the policy at "{mdp.states[s]}" needs {len(actions)} probabilities'
            )
        entry = dict(zip(mdp.actions_for(mdp.states[s], entry), entry, strict=True))
    if not isinstance(entry, Mapping):
        entry = {name_of(entry, "the policy's action"): ONE}
    values = [substitute(read(item, "the probability"), mdp.fixed) for item in entry.values()]
    whose = f'the policy at "{mdp.states[s]}"'
    values = check.checked(values, list(entry.values()), whose, list(entry) or [None])
    weights = {
        mdp.action_index(s, action): value for action, value in zip(entry, values, strict=True)
    }
    return tuple(weights.get(a, ZERO) for a in range(len(actions)))
