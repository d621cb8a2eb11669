"""Questions on where an action is optimal: along one symbol, in several, or by the horizon."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from ..algebra.domain import Constraint
from ..errors import BellmanError
from ..model.mdp import MDP
from ..solve.optimal import Optimum
from ..solve.sweeps import Sweep, finite_horizon
from .keys import Condition, Entries, Horizons, Key, Ranges, Span


@dataclass(frozen=True)
class ThresholdTask:
    """For which values an action is optimal or, with none named, where the policy changes."""

    mdp: MDP
    state: str | None
    action: str | None

    @cached_property
    def optimum(self) -> Optimum:
        return Optimum(self.mdp)

    @cached_property
    def key(self) -> Key:
        optimum = self.optimum
        if not self.mdp.parameters:
            raise BellmanError("a threshold needs a model with a symbol")
        if self.action is None and len(optimum.regions) == 1:
            cause = "the optimal policy is the same for all values"
            raise BellmanError(f"{cause}, so there is no threshold")
        if not optimum.symbol:
            return self._condition()
        if self.action is None:
            return Entries(tuple(optimum.cuts)) if len(optimum.cuts) > 1 else optimum.cuts[0]
        parts = optimum.intervals(self.state, self.action)
        spans = (
            Span(x.low or -math.inf, x.high or math.inf, x.low_closed, x.high_closed) for x in parts
        )
        return Ranges(optimum.symbol, tuple(spans), loose_ends=True)

    def _condition(self) -> Condition:
        regions = self.optimum.regions
        if self.action is not None:
            cases = self.optimum.conditions(self.state, self.action)
            open_cases = [x for x in cases if all(isinstance(c, Constraint) for c in x)]
            if not open_cases or not all(open_cases):
                raise BellmanError(
                    f"{self.action} is {'always' if open_cases else 'never'} optimal"
                )
            return Condition(tuple(tuple(c.value for c in case) for case in open_cases))
        if len(regions) > 2 or len(regions[0].conditions) != 1:
            raise BellmanError(
                "the policy changes on several boundaries; name a state and an action"
            )
        return Condition(((regions[0].conditions[0].value,),), is_equation=True)


@dataclass(frozen=True)
class HorizonTask:
    """For which horizons, up to the last, a best plan starts with an action or reaches a goal."""

    mdp: MDP
    last: int
    state: str
    action: str | None
    goal: str | None

    @cached_property
    def plans(self) -> Sweep:
        plans = finite_horizon(self.mdp, self.last)
        if plans.maxima.arms:
            raise BellmanError("a maximum depends on the symbols; give them values under `at`")
        return plans

    @cached_property
    def key(self) -> Horizons:
        mdp, start = self.mdp, self.mdp.index(self.state)
        reaching = {mdp.index(self.goal)} if self.goal is not None else set()
        goals, found = set(reaching), set()
        for to_go in range(1, self.last + 1):
            table = self.plans[to_go]
            best = [
                [
                    c
                    for c, q in zip(row, table.action_values(s), strict=True)
                    if q == table.values[s]
                ]
                for s, row in enumerate(mdp.choices)
            ]
            reaching = goals | {
                s for s, row in enumerate(best) if any(reaching & c.moves.keys() for c in row)
            }
            if start in reaching or any(c.action == self.action for c in best[start]):
                found.add(to_go)
        return Horizons(frozenset(found), self.last)
