"""Sets of real numbers with algebraic ends."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from .roots import Root, between


@dataclass(frozen=True)
class Interval:
    """An end that is None is infinite."""

    low: Root | None = None
    high: Root | None = None
    low_closed: bool = False
    high_closed: bool = False

    def __contains__(self, x: Root) -> bool:
        above = self.low is None or self.low < x or (self.low_closed and self.low == x)
        return above and (
            self.high is None or x < self.high or (self.high_closed and x == self.high)
        )

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high

    def __and__(self, other: Interval) -> Interval:
        low = max((end for end in (self.low, other.low) if end), default=None)
        high = min((end for end in (self.high, other.high) if end), default=None)
        low_closed, high_closed = (bool(x and x in self and x in other) for x in (low, high))
        return Interval(low, high, low_closed, high_closed)

    def sample(self) -> Root:
        return self.low if self.low and self.is_point else Root.of(between(self.low, self.high))

    def cells(self, cuts: Iterable[Root]) -> list[Interval]:
        """This interval, in order, as single points and the open intervals between them."""
        if self.is_point:
            return [self]
        inner = sorted({cut for cut in cuts if cut in self and cut not in (self.low, self.high)})
        cells = [point(self.low)] if self.low and self.low_closed else []
        for low, high in pairwise([self.low, *inner, self.high]):
            cells.append(Interval(low, high))
            if high and high in self:
                cells.append(point(high))
        return cells

    def where(self, cuts: Iterable[Root], holds: Callable[[Root], bool]) -> list[Interval]:
        """The part where a condition holds, given every point at which it may change."""
        return joined(cell for cell in self.cells(cuts) if holds(cell.sample()))


def point(x: Root) -> Interval:
    return Interval(x, x, True, True)


def joined(pieces: Iterable[Interval]) -> list[Interval]:
    """Disjoint intervals in rising order, with those that touch made one."""
    result: list[Interval] = []
    for piece in pieces:
        if result and result[-1].high == piece.low and (result[-1].high_closed or piece.low_closed):
            result[-1] = replace(result[-1], high=piece.high, high_closed=piece.high_closed)
        else:
            result.append(piece)
    return result
