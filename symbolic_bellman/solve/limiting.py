"""Where a Markov chain spends its time in the long run, whatever its classes and periods."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from ..algebra.exact import ONE, ZERO, Exact, dot
from ..algebra.graphs import closed_classes
from ..algebra.linear import Rows, solve_discounted, transposed


class Limit:
    """Each closed class has a home. With the homes as ends, every system has one solution."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.states = rows, range(len(rows))
        self.classes = {min(part): part for part in closed_classes(rows)}
        self.stopped = [{} if s in self.classes else rows[s] for s in self.states]

    def until_home(self, b: Sequence[Exact]) -> list[Exact]:
        """The mean sum of b along the way, the home included."""
        return solve_discounted(self.stopped, b, ONE)

    @cached_property
    def shares(self) -> dict[int, dict[int, Exact]]:
        """The stationary distribution of each class: the visits on a round trip from its home."""
        first: list[Exact] = [ZERO] * len(self.rows)
        for home in self.classes:
            for s, p in (self.rows[home] or {home: ONE}).items():
                first[s] = p
        visits = solve_discounted(transposed(self.stopped), first, ONE)
        totals = {
            home: dot(dict.fromkeys(part, ONE), visits) for home, part in self.classes.items()
        }
        return {
            home: {s: visits[s] / totals[home] for s in part} for home, part in self.classes.items()
        }

    def distribution(self, start: Mapping[int, Exact]) -> list[Exact]:
        """start · P*, with P* the limit of the means of P^k."""
        arrivals: Sequence[Exact] = [ONE] * len(self.rows)
        if len(self.classes) > 1:
            first = [start.get(s, ZERO) for s in self.states]
            arrivals = solve_discounted(transposed(self.stopped), first, ONE)
        found = {s: p * arrivals[home] for home, own in self.shares.items() for s, p in own.items()}
        return [found.get(s, ZERO) for s in self.states]

    def mean(self, values: Sequence[Exact]) -> list[Exact]:
        """P* values."""
        means = {home: dot(own, values) for home, own in self.shares.items()}
        if len({*means.values()}) == 1:
            return [*means.values()][:1] * len(self.rows)
        return self.until_home([means.get(s, ZERO) for s in self.states])

    def deviation(self, b: Sequence[Exact]) -> list[Exact]:
        """The h with h = b + Ph and P*h = 0, for a b with P*b = 0."""
        h = self.until_home([ZERO if s in self.classes else b[s] for s in self.states])
        return [x - mean for x, mean in zip(h, self.mean(h), strict=True)]
