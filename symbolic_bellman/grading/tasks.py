"""What a question asks to be computed. Keys come from here, and so do the keys of mistakes."""

from __future__ import annotations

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
from ..solve.optimal import Optimum
from ..solve.sweeps import sweep
from ..solve.tables import ValueTables
from .keys import Entries, Key, Scalar
from .names import Asked, Named

Place = tuple[int, int | None]  # a state and, for Q, an action


@dataclass(frozen=True)
class ValueTask:
    """Entries of V or Q: under the policy or optimal, in the limit or after k sweeps."""

    mdp: MDP
    places: tuple[Place, ...]
    optimal: bool = False
    k: int | None = None
    sweeping: Mapping[str, Any] = field(default_factory=dict)
    is_whole: bool = False  # whether the places are asked for after each sweep, from the first

    @cached_property
    def table(self) -> ValueTables:
        if self.k is not None:
            swept: ValueTables = sweep(self.mdp, self.k, self.optimal, **self.sweeping)
            if swept.formulas.arms:
                raise BellmanError("a maximum depends on the symbols; give them values under `at`")
            return swept
        values: ValueTables = only_region(Optimum(self.mdp)) if self.optimal else evaluate(self.mdp)
        return values

    @property
    def values(self) -> list[Any]:
        return self.picked(self.table)

    def picked(self, table: ValueTables) -> list[Any]:
        swept: Any = table
        tables = [swept[j] for j in range(1, swept.k + 1)] if self.is_whole else [table]
        return [
            x.values[s] if a is None else x.action_values(s)[a]
            for x in tables
            for s, a in self.places
        ]

    @cached_property
    def named(self) -> list[Named]:
        counts = range(1, (self.k or 0) + 1) if self.is_whole else [self.k]
        return [
            Named("V", state, None, k) if a is None else Named("Q", state, row[a].action, k)
            for k in counts
            for s, a in self.places
            for state, row in [(self.mdp.states[s], self.mdp.choices[s])]
        ]

    def value_of(self, named: Named) -> Scalar | None:
        swept: Any = self.table
        if named.state is None or (self.k is not None and (named.time or 0) > self.k):
            return None
        table = swept if self.k is None or named.time is None else swept[named.time]
        s, actions = self.mdp.index(named.state), self.mdp.actions(named.state)
        own = named.action in actions and table.action_values(s)[actions.index(named.action)]
        value: Scalar = table.values[s] if own is False else own
        return value

    def beside(self, position: int) -> list[Scalar]:
        """The same quantity in the other states."""
        table, states = self.table, range(len(self.mdp.states))
        is_of_states = self.named[position].action is None
        return (
            [*table.values] if is_of_states else [q for s in states for q in table.action_values(s)]
        )

    @cached_property
    def key(self) -> Key:
        return self.key_of(self.values)

    def key_of(self, values: Sequence[Scalar]) -> Key:
        if len(values) == 1:
            return values[0]
        names = (str(x) if self.is_whole else ",".join(filter(None, x[1:3])) for x in self.named)
        ends = frozenset(n for n, x in enumerate(self.named) if not self.mdp.actions(x.state))
        columns = len(self.places) if self.is_whole else 1
        return Entries(tuple(values), columns, tuple(names), ends)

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
    best, *rivals = Maxima(mdp.domain, mdp.sense).best(values or [ZERO])
    if rivals:
        raise BellmanError("a maximum depends on the symbols")
    return best


def only_region(optimum: Optimum) -> Any:
    if len(optimum.regions) > 1:
        raise BellmanError("the optimal policy depends on the symbols; give them values under `at`")
    return optimum.regions[0]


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

    @cached_property
    def asked(self) -> Asked:
        if self.method == "return":
            return Asked([Named("G", time=0)])
        table = self.updates.table
        values = {Named("V", x) if isinstance(x, str) else Named("Q", *x): table[x] for x in table}
        own = Named("V", self.entry) if isinstance(self.entry, str) else Named("Q", *self.entry)
        states, actions = ([name for x in values if (name := x[n])] for n in (1, 2))
        return Asked([own], list(map(str, states)), list(map(str, actions)), values.get)

    @property
    def key(self) -> Exact:
        if self.method == "return":
            return experience.exact_returns(self.data, self.discount, self.options.get("tail", ()))[
                0
            ]
        if self.entry not in self.updates.table:
            raise BellmanError(f"the experience says nothing of {self.entry}")
        return self.updates[self.entry]
