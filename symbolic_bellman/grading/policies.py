"""Questions whose answers are actions: optimal ones, or greedy ones for given values."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from flint import fmpq

from ..errors import BellmanError
from ..solve.evaluation import evaluate
from .keys import Actions, Choices, Key
from .tasks import ValueTask, best_value


@dataclass(frozen=True)
class PolicyTask:
    """The actions with the largest Q of `values`, in one state or in all."""

    values: ValueTask
    wants_all: bool = False

    def key_of(self, Q: Sequence[Sequence[Any]]) -> Key:
        mdp, found = self.values.mdp, {}
        for s, _ in self.values.places:
            is_finite = not any(isinstance(q, float) for q in Q[s])
            best = best_value(mdp, Q[s]) if is_finite else (max if mdp.sense > 0 else min)(Q[s])
            tied = [a for a, q in enumerate(Q[s]) if q == best]
            actions = mdp.actions(mdp.states[s])
            idle = frozenset(actions[a] for a in tied if tied[1:] and self._stalls(s, a))
            right = frozenset(actions[a] for a in tied) - idle
            found[mdp.states[s]] = Actions(right, frozenset(actions), not self.wants_all, idle)
        attained = self.attained if self._may_stall else None
        return Choices(found, attained) if len(found) > 1 else found.popitem()[1]

    @cached_property
    def key(self) -> Key:
        table = self.values.table
        return self.key_of([table.action_values(s) for s in range(len(table.values))])

    @cached_property
    def _may_stall(self) -> bool:
        """With discount 1, an action may tie with the best just by putting the end off."""
        table: Any = self.values.table
        return self.values.optimal and self.values.k is None and bool(table.may_stall)

    def _stalls(self, s: int, a: int) -> bool:
        """Whether no policy that always takes this action here attains V*."""
        task = self.values
        if not self._may_stall:
            return False
        choices = tuple(row[a : a + 1] if n == s else row for n, row in enumerate(task.mdp.choices))
        with suppress(BellmanError):
            bound = replace(task, mdp=replace(task.mdp, choices=choices, policy=None))
            return bool(bound.table.values[s] != task.table.values[s])
        return False

    def attained(self, named: Mapping[str, Collection[str]]) -> set[str]:
        """The states in which these actions attain V*, if the other states act optimally."""
        table: Any = self.values.table
        spread = {s: dict.fromkeys(own, fmpq(1, len(own))) for s, own in named.items()}
        values = evaluate(self.values.mdp, {**table.greedy, **spread}).values
        rows = zip(self.values.mdp.states, values, table.values, strict=True)
        return {state for state, own, best in rows if own == best}
