"""The optimum along one symbol: its regions, and the single points at which the values jump."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from flint import fmpq

from ..algebra.domain import sign_at
from ..algebra.exact import Exact, Ratio, size, substitute
from ..algebra.intervals import Interval, point
from ..algebra.roots import Root, between, critical_points, vanishes_at
from ..errors import BellmanError
from ..model.mdp import MDP
from ..progress import tracked
from .backup import policy_values
from .edges import ways_out
from .improvement import IDLE, Solution, margins
from .regions import Region, in_numbers, solve_numbers, structural_points
from .undiscounted import cancelling

SIEVED_TERMS = 4_000  # from which floats rule most margins out
UNDEFINED_SAMPLES = 3  # so many points without a total reward are taken for a whole interval


class Map:
    """`regions` are in rising order. With discount 1 the ends of each are solved on their own."""

    def __init__(self, mdp: MDP, name: str) -> None:
        self.mdp, self.name, self.pieces = mdp, name, mdp.domain.pieces(name)
        self.points: dict[Root, Region | None] = {}  # None if irrational, or with no limit
        self.jumps: dict[Root, Region | None] = {}  # the points that a region beside them misses
        self.regions: list[Region] = []
        for region in _open_regions(mdp, name):
            self._add(region)
        if not self.regions or any(piece.is_point for piece in self.pieces):
            raise BellmanError(f"the assumptions fix {name}; give its value with --at instead")

    def _add(self, region: Region) -> None:
        span = region.span
        last = self.regions[-1] if self.regions else None
        follows = last is not None and last.span.high == span.low
        reaches_low, reaches_high = (self._reaches(region, end) for end in (span.low, span.high))
        closed = reaches_high and any(piece.high == span.high for piece in self.pieces)
        if last and follows and reaches_low and span.low not in self.jumps and _alike(last, region):
            last.interval = replace(last.span, high=span.high, high_closed=closed)
        else:
            region.interval = Interval(span.low, span.high, reaches_low and not follows, closed)
            self.regions.append(region)

    def _reaches(self, region: Region, end: Root | None) -> bool:
        """Whether the region's values and policy still stand at one of its ends."""
        if end is None or not any(end in piece for piece in self.pieces):
            return False
        if self.mdp.discount != 1:
            return True
        if end.rational is None and end not in region.new_loops:
            return True
        if end not in self.points:
            self.points[end] = self._solved_at(end)
        there = self.points[end]
        if there is None or not _agrees(region, there, {self.name: end.low}):
            self.jumps[end] = there
            return False
        return True

    def _solved_at(self, x: Root) -> Region | None:
        if x.rational is None:
            return None
        try:
            region = in_numbers(self.mdp.substituted({self.name: x.rational}))
        except (BellmanError, ZeroDivisionError):
            return None
        region.interval = point(x)
        return region

    def where_optimal(self, s: int, a: int) -> list[Interval]:
        cuts = [*self.points, *(r.span.high for r in self.regions if r.span.high)]
        for region in self.regions:
            if not isinstance(advantage := region.advantage(s, a), float):
                cuts += critical_points(advantage, region.span.low, region.span.high)

        def is_optimal(x: Root) -> bool:
            advantages = (region.advantage(s, a) for region in self._around(x))
            return any(not isinstance(v, float) and sign_at(v, x) == 0 for v in advantages)

        return [part for piece in self.pieces for part in piece.where(cuts, is_optimal)]

    def _around(self, x: Root) -> list[Region]:
        if x in self.points:
            there = self.points[x]
            return [there] if there else []
        return [r for r in self.regions if x in r.span or x in (r.span.low, r.span.high)]


def _alike(one: Region, other: Region) -> bool:
    """Equal finite values show that either policy will do. Infinite ones do not."""
    return one.values == other.values and (math.inf not in one.values or one.picks == other.picks)


def _agrees(region: Region, there: Region, at: dict[str, fmpq]) -> bool:
    try:
        values = [v if isinstance(v, float) else substitute(v, at) for v in region.values]
        if values != there.values or any(isinstance(v, float) for v in values):
            return values == there.values
        return policy_values(there.mdp.choosing(region.picks)) == values
    except (BellmanError, ZeroDivisionError):
        return False


def _open_regions(mdp: MDP, name: str) -> list[Region]:
    """Solve at a point, widen to where that solution stands, and go on with what is left."""
    cuts = structural_points(mdp)
    cells = [cell for piece in mdp.domain.pieces(name) for cell in piece.cells(cuts)]
    pending: list[tuple[Interval, Sequence[int] | None]]
    pending = [(cell, None) for cell in cells if not cell.is_point]
    found: list[Region] = []
    for _ in tracked(count(), "regions"):
        if not pending:
            break
        window, start = pending.pop()
        region = _widest_around(mdp, name, window, start)
        found.append(region)
        if region.span.low != window.low:
            pending.append((Interval(window.low, region.span.low), region.picks))
        if region.span.high != window.high:
            pending.append((Interval(region.span.high, window.high), region.picks))
    return sorted(found, key=lambda region: region.span.sample())


def _widest_around(mdp: MDP, name: str, window: Interval, start: Sequence[int] | None) -> Region:
    """The region round a point of the window that is not itself a breakpoint."""
    sample, undefined = window.high, 0
    while True:
        sample = Root.of(between(window.low, sample))
        try:
            solution = solve_numbers(mdp.substituted({name: sample.low}), start)
        except BellmanError:
            undefined += 1
            if undefined == UNDEFINED_SAMPLES:
                raise
            continue
        values, each = margins(mdp, solution)
        varying = [(s, a, margin) for s, a, margin in each if margin]
        formulas = [margin for *_, margin in varying if isinstance(margin, Ratio)]
        if all(margin.num(sample.low) for margin in formulas):
            region = Region(mdp, values, solution.picks, _rootless(formulas, sample, window))
            ends = (x for x in (region.span.low, region.span.high) if x and x.rational is None)
            region.new_loops = [x for x in ends if _has_new_loops(mdp, solution, varying, x)]
            return region


def _has_new_loops(
    mdp: MDP, solution: Solution, margins: list[tuple[int, int, Exact]], x: Root
) -> bool:
    """Whether, with discount 1, a loop may lose its way out there, or its rewards may cancel."""
    if mdp.discount != 1:
        return False
    exits = ways_out(replace(mdp, policy=None), any(isinstance(v, float) for v in solution.values))
    gains = [margin for s, _, margin in margins if s == IDLE]
    if solution.lingering or any(vanishes_at(value, x) for value in (*exits, *gains)):
        return True
    worse = {(s, a) for s, a, margin in margins if not vanishes_at(margin, x)}
    tied = {
        s: [a for a in options if a != IDLE and (s, a) not in worse]
        for stage in solution.stages
        for s, options in stage.options.items()
    }
    return bool(cancelling(mdp, tied))


def _rootless(formulas: list[Ratio], around: Root, window: Interval) -> Interval:
    sieve = None
    if sum(map(size, formulas)) >= SIEVED_TERMS:
        from ..algebra.bernstein import Sieve

        sieve = Sieve(formulas)
    pending = set(range(len(formulas)))
    while True:
        for i in sieve.suspects(window, around.low) if sieve else sorted(pending):
            if i in pending:
                pending.remove(i)
                if found := critical_points(formulas[i], window.low, window.high):
                    break
        else:
            return Interval(window.low, window.high)
        for root in found:
            root.within(16)
        low = max((root for root in found if root < around), default=window.low)
        window = Interval(low, min((root for root in found if around < root), default=window.high))
