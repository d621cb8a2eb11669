"""What a question asks to be computed. Keys come from here, and so do the keys of mistakes."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..algebra.exact import ZERO, Exact
from ..algebra.maxima import Maxima
from ..errors import BellmanError
from ..model.mdp import MDP
from ..solve import experience
from ..solve.backup import average, backup
from ..solve.evaluation import evaluate
from ..solve.optimal import Optimum, optimize
from ..solve.sweeps import sweep
from ..solve.tables import ValueTables
from .keys import Actions, Choices, Entries, Key, Ranges, Scalar, Span

Place = tuple[int, int | None]  # a state and, for Q, an action


@dataclass(frozen=True)
class ValueTask:
    """Entries of V or Q: under the policy or optimal, in the limit or after k sweeps."""

    mdp: MDP
    places: tuple[Place, ...]
    optimal: bool = False
    k: int | None = None
    sweeping: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def table(self) -> ValueTables:
        if self.k is not None:
            swept: ValueTables = sweep(self.mdp, self.k, self.optimal, **self.sweeping)
            if swept.formulas.arms:
                raise BellmanError("a maximum depends on the symbols; give them values under `at`")
            return swept
        return only_region(optimize(self.mdp)) if self.optimal else evaluate(self.mdp)

    @property
    def values(self) -> list[Any]:
        return self.picked(self.table)

    def picked(self, table: ValueTables) -> list[Any]:
        return [table.values[s] if a is None else table.action_values(s)[a] for s, a in self.places]

    def key_of(self, values: Sequence[Scalar]) -> Key:
        if len(values) == 1:
            return values[0]
        mdp = self.mdp
        names = (
            mdp.states[s] + ("" if a is None else f",{mdp.choices[s][a].action}")
            for s, a in self.places
        )
        ends = frozenset(n for n, (s, _) in enumerate(self.places) if not mdp.choices[s])
        return Entries(tuple(values), 1, tuple(names), ends)

    def lookahead(
        self, beliefs: Mapping[Place, Exact], gamma: Exact | None = None
    ) -> list[list[Exact]]:
        """Q from the values one step on, with some entries of V or Q put in their place."""
        mdp = self.mdp
        true: Sequence[Any] = (
            self.table.values
            if self.k is None
            else replace(self, k=max(self.k - 1, 0)).table.values
        )
        V = [beliefs.get((s, None), value) for s, value in enumerate(true)]
        discount = mdp.discount if gamma is None else gamma
        return [
            [beliefs.get((s, a), backup(c, discount, V)) for a, c in enumerate(row)]
            for s, row in enumerate(mdp.choices)
        ]

    def from_q(self, Q: list[list[Exact]], optimal: bool | None = None) -> list[Exact]:
        def summary(s: int) -> Exact:
            if not (self.optimal if optimal is None else optimal):
                return average(self.mdp.weights[s], Q[s])
            return best_value(self.mdp, Q[s])

        return [summary(s) if a is None else Q[s][a] for s, a in self.places]


def best_value(mdp: MDP, values: Sequence[Exact]) -> Exact:
    best, *rivals = Maxima(mdp.domain).best(values or [ZERO])
    if rivals:
        raise BellmanError("a maximum depends on the symbols")
    return best


def only_region(optimum: Optimum) -> Any:
    if len(optimum.regions) > 1:
        raise BellmanError("the optimal policy depends on the symbols; give them values under `at`")
    return optimum.regions[0]


@dataclass(frozen=True)
class PolicyTask:
    """An optimal action for one state, or for all."""

    values: ValueTask

    def key_of(self, Q: Sequence[Sequence[Any]]) -> Key:
        mdp, found = self.values.mdp, {}
        for s, _ in self.values.places:
            best = (
                best_value(mdp, Q[s])
                if not any(isinstance(q, float) for q in Q[s])
                else self.values.table.values[s]
            )
            right = frozenset(
                c.action for c, q in zip(mdp.choices[s], Q[s], strict=True) if q == best
            )
            found[mdp.states[s]] = Actions(
                right, frozenset(mdp.actions(mdp.states[s])), any_of=True
            )
        return Choices(found) if len(found) > 1 else found.popitem()[1]

    @property
    def key(self) -> Key:
        table = self.values.table
        return self.key_of([table.action_values(s) for s in range(len(table.values))])


@dataclass(frozen=True)
class ThresholdTask:
    """For which values an action is optimal or, with none named, where the policy changes."""

    mdp: MDP
    state: str | None
    action: str | None

    @cached_property
    def optimum(self) -> Optimum:
        return optimize(self.mdp)

    @property
    def key(self) -> Key:
        optimum = self.optimum
        if not optimum.symbol:
            raise BellmanError(
                "a threshold needs exactly one symbol; give the others values under `at`"
            )
        if self.action is None:
            if not optimum.cuts:
                raise BellmanError(
                    "the optimal policy is the same for all values, so there is no threshold"
                )
            return Entries(tuple(optimum.cuts)) if len(optimum.cuts) > 1 else optimum.cuts[0]
        parts = optimum.intervals(self.state, self.action)
        spans = (
            Span(x.low or -math.inf, x.high or math.inf, x.low_closed, x.high_closed) for x in parts
        )
        return Ranges(optimum.symbol, tuple(spans), loose_ends=True)


@dataclass(frozen=True)
class ExperienceTask:
    """A return, or one entry of the table that a method learns from experience."""

    method: str
    data: Sequence[Any]
    discount: Any
    entry: Any = None
    options: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def updates(self) -> experience.Updates:
        learn = getattr(experience, self.method.replace("-", "_"))
        result: experience.Updates = learn(self.data, discount=self.discount, **self.options)
        if result.maxima.arms:
            raise BellmanError("a maximum depends on the symbols; use numbers")
        return result

    @property
    def key(self) -> Exact:
        if self.method == "return":
            return experience.exact_returns(self.data, self.discount, self.options.get("tail", ()))[
                0
            ]
        if self.entry not in self.updates.table:
            raise BellmanError(f"the experience says nothing of {self.entry}")
        return self.updates[self.entry]
