"""Maxima that the symbols' ranges do not decide. Each stands in formulas as one more symbol."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from flint import fmpq

from .domain import Domain
from .exact import Exact, Ratio, coefficients, substitute, symbol, symbols_of

MOST_SPLITS = 3  # how deep a comparison looks into nested maxima


class Maxima:
    """With a `sense` of −1, `best` and `optimum` seek the least."""

    def __init__(self, domain: Domain, sense: int = 1) -> None:
        self.domain, self.sense = domain, sense
        self.arms: dict[str, tuple[Exact, ...]] = {}

    def best(self, values: Iterable[Exact]) -> list[Exact]:
        """The distinct values that no other is known to match or beat everywhere."""
        return (
            self._largest(values)
            if self.sense > 0
            else [-x for x in self._largest(-x for x in values)]
        )

    def optimum(self, values: Iterable[Exact]) -> Exact:
        return self.max(values) if self.sense > 0 else -self.max(-x for x in values)

    def _largest(self, values: Iterable[Exact]) -> list[Exact]:
        values = list(values)
        if not any(isinstance(value, Ratio) for value in values):
            return [max(value for value in values if isinstance(value, fmpq))]
        kept: list[Exact] = []
        for value in dict.fromkeys(values):
            if not any(self.nonnegative(other - value) for other in kept):
                kept = [other for other in kept if not self.nonnegative(value - other)] + [value]
        return kept

    def max(self, values: Iterable[Exact]) -> Exact:
        best = self._largest(values)
        if len(best) == 1:
            return best[0]
        known = (name for name, arms in self.arms.items() if set(arms) == set(best))
        name = next(known, f"max#{len(self.arms):05}")
        self.arms[name] = tuple(best)
        return symbol(name)

    def outermost(self, value: Exact) -> str | None:
        return max(
            (name for name in getattr(value, "names", ()) if name in self.arms), default=None
        )

    def nonnegative(self, value: Exact, splits: int = MOST_SPLITS) -> bool:
        name = self.outermost(value)
        if name is None:
            return self.domain.nonnegative(value)
        line = coefficients(value, name)
        if not splits or line is None or len(line) > 2:
            return False
        cases = (self.nonnegative(line[0] + line[1] * arm, splits - 1) for arm in self.arms[name])
        return any(cases) if self.nonnegative(line[1], 0) else all(cases)

    def at(self, value: Exact, point: Mapping[str, Exact]) -> Exact:
        """The value where every real symbol is a number."""
        known = dict(point)
        for name, arms in self.arms.items():
            known[name] = self.max(substitute(arm, known) for arm in arms)
        return substitute(value, known)

    def printed_size(self) -> int:
        """How many arms the largest maximum has once those inside it are written out."""
        sizes: dict[str, int] = {}
        for name, arms in self.arms.items():
            sizes[name] = sum(
                1 + sum(sizes.get(inner, 0) for inner in symbols_of(arm)) for arm in arms
            )
        return max(sizes.values(), default=0)
