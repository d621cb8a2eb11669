"""Questions on what follows from a policy beyond V and Q, such as its gain or its occupancy."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...algebra.exact import Exact, Ratio, dot
from ...errors import BellmanError
from ...model.mdp import MDP
from ...model.scalars import Scalars
from ...model.structured import mapping
from ...notation.syntax import equation
from ...notation.writing import symbol_tree
from ...render.blocks import Inline
from ...solve.approximation import linear_td
from ...solve.average import average_reward
from ...solve.evaluation import evaluate
from ...solve.optimal import optimize
from ...solve.quantities import Slope
from ..keys import Entries, Key
from ..names import Asked, Named
from ..wording import joined, plain

# What each is called, and the letters by which an answer may name it.
QUANTITIES = {
    "J": ("the expected return from the start", "J V v eta"),
    "gain": ("the gain, or long-run average per step", "g G J rho lambda eta gain"),
    "bias": ("the bias, with mean 0 in the long run", "h b bias"),
    "stationary": ("the stationary distribution", "mu pi d p P"),
    "occupancy": ("the discounted occupancy, scaled to add to 1", "d mu rho nu"),
    "variance": ("the variance of the return", "Var var sigma variance"),
    "successor": ("the expected discounted number of visits", "M m psi Psi"),
    "gradient": ("the derivative of the value", "dV dJ gradient"),
    "weights": ("the weights at the fixed point of linear TD(0)", "w theta"),
}


@dataclass(frozen=True)
class QuantityTask:
    mdp: MDP
    ask: str
    given: Mapping[str, Any]
    optimal: bool

    @cached_property
    def solution(self) -> Any:
        if self.ask == "weights":
            return linear_td(self.mdp, self.needed("features"), None, self.given.get("behaviour"))
        if self.ask in ("gain", "bias", "stationary"):
            return average_reward(self.mdp, optimal=self.optimal)
        if self.ask != "J" or not self.optimal:
            return evaluate(self.mdp)
        best = optimize(self.mdp)
        return getattr(best, "only_region", best)

    def needed(self, name: str) -> Any:
        if name not in self.given:
            raise BellmanError(f"this question needs `{name}`")
        return self.given[name]

    @cached_property
    def point(self) -> dict[str, Exact]:
        """Where a gradient is taken."""
        own = mapping(self.given.get("point", {}), "`point`")
        return {x: y for x, y in self.mdp.at(own).fixed.items() if x not in self.mdp.fixed}

    @cached_property
    def entries(self) -> dict[str | None, Any]:
        """By state, or under None if there is one number for the whole model."""
        own, states, state = self.solution, self.mdp.states, self.given.get("state")
        match self.ask:
            case "J":
                return {None: own.mean}
            case "weights":
                return {f"w{n}": w for n, w in enumerate(own.fixed_point, 1)}
            case "successor":
                s = self.mdp.index(self.needed("state"))
                return {x: own.successors_to(t)[s] for t, x in enumerate(states)}
            case "gain" if state is None and (self.mdp.start or len({*own.gains}) == 1):
                return {None: dot(self.mdp.start, own.gains) if self.mdp.start else own.gains[0]}
            case "gradient":
                slope = Slope(self.mdp, self.needed("symbol"))
                if state is None and self.mdp.start:
                    return {None: self._at_point(slope(own.mean), slope)}
                values = [self._at_point(slope(x), slope) for x in own.values]
            case _:
                plural = {"bias": "biases", "stationary": "shares", "occupancy": "occupancies"}
                values = getattr(own, plural.get(self.ask, f"{self.ask}s"))
        chosen = range(len(states)) if state is None else [self.mdp.index(state)]
        return {states[s]: values[s] for s in chosen}

    def _at_point(self, value: Exact, slope: Slope) -> Exact:
        read = Scalars(self.mdp.free_names, slope.formulas.symbols, functions=True)
        return self.mdp.putting(self.point, read)(value)

    @cached_property
    def key(self) -> Key:
        values = tuple(self.entries.values())
        if any(isinstance(x, Ratio) and not {*x.names} <= {*self.mdp.free_names} for x in values):
            raise BellmanError("a key with exp, log, a root or a maximum in it cannot be marked")
        if len(values) == 1:
            only: Key = values[0]
            return only
        names = tuple(map(str, self.entries))
        ends = (n for n, x in enumerate(names) if x in self.mdp.terminal and not values[n])
        return Entries(values, 1, names, frozenset(ends))

    @property
    def asked(self) -> Asked:
        states = [*filter(None, self.entries)] if self.ask == "weights" else self.mdp.states
        entries = [Named("V", state) for state in self.entries]
        letters = dict.fromkeys(QUANTITIES[self.ask][1].split(), "V")
        return Asked(entries, states, self.mdp.all_actions, letters=letters)

    def words(self) -> list[Inline]:
        given, names = self.given, ", ".join(filter(None, self.entries))
        parts: list[Inline] = [f"Find {QUANTITIES[self.ask][0]}"]
        if self.ask == "gradient":
            settings = (equation(symbol_tree(x), self.mdp.write(y)) for x, y in self.point.items())
            parts += [" in ", symbol_tree(Slope(self.mdp, given["symbol"]).name)]
            parts += [" at ", *joined(settings)] * bool(self.point) + [", from the start"] * (
                not names
            )
        parts.append(f" from {given['state']}" if self.ask == "successor" else "")
        parts.append(
            f", in the order {names}"
            if self.entries.keys() - {None} and "," in names
            else f" for {names}" * bool(names)
        )
        parts += [
            f", with the {x} {plain(given[x])}"
            for x in ("features", "policy", "behaviour")
            if x in given
        ]
        is_best = self.optimal and self.ask in ("J", "gain", "bias", "stationary")
        return [*parts, ", acting optimally" * is_best, "."]
