"""The optimum in two symbols, from the optimum along a few lines.

Between two cuts in y, the curves that bound a region neither meet, turn nor end. So regions that
fill one line of that strip, each parted from the next by a curve of both, fill all of it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations, pairwise
from math import prod

from .. import limits
from ..algebra import polynomials as polys
from ..algebra.domain import Domain
from ..algebra.exact import Exact, Ratio, factors, parts, polynomial, substitute, symbols_of
from ..algebra.intervals import Interval
from ..algebra.roots import Root, critical_points, vanishes_at
from ..errors import TooLargeError
from ..model.mdp import MDP
from ..progress import tracked
from .breakpoints import Map
from .regions import Region

FEW_POLICIES = 16  # which are simply all tried


def is_plane(mdp: MDP) -> bool:
    """Whether the values are continuous on a convex range of two symbols, and policies many."""
    if mdp.discount == 1 or mdp.atoms or len(mdp.parameters) != 2:
        return False
    if sum(map(bool, mdp.choices)) > limits.PLANE_STATES:
        return False
    bounds = [c.value for c in mdp.domain.constraints]
    ties = [x for x in bounds if isinstance(x, Ratio) and len(x.names) > 1]
    entries = [
        mdp.discount,
        *(x for row in mdp.choices for c in row for x in (c.reward, *c.moves.values())),
    ]
    return (
        prod(len(row) or 1 for row in mdp.choices) > FEW_POLICIES
        and all(x.names == mdp.parameters and x.num.total_degree() == 1 for x in ties)
        and all(x.den.is_constant() for x in (*ties, *entries) if isinstance(x, Ratio))
        and all(
            len(own := mdp.domain.pieces(x)) == 1 and not own[0].is_point for x in mdp.parameters
        )
    )


class Plane:
    """`region_of` gives a policy's values and conditions."""

    def __init__(self, mdp: MDP, region_of: Callable[[Sequence[int]], Region]) -> None:
        self.mdp, self.region_of, (self.x, self.y) = mdp, region_of, mdp.parameters
        self.known: dict[tuple[int, ...], tuple[Region, set[Ratio]]] = {}
        self.crossings: dict[frozenset[Ratio], list[Root]] = {}
        bounds = (c.value for c in mdp.domain.constraints)
        self.bounds = [x for x in bounds if {*symbols_of(x)} <= {self.x, self.y}]
        self.span = Interval(mdp.domain.range(self.y).low, mdp.domain.range(self.y).high)

    def regions(self) -> list[Region]:
        """Those that are optimal on some open set. No two have the same values."""
        pending = self.span.cells(self._cuts(_curves(self.bounds)))
        found: dict[tuple[object, ...], Region] = {}
        for _ in tracked(range(limits.STRIPS), "strips"):
            if not (pending := [cell for cell in pending if not cell.is_point]):
                return sorted(found.values(), key=lambda region: tuple(region.picks))
            strip = pending.pop()
            regions, cuts = self._along(y := strip.sample())
            if y not in cuts:
                found = {tuple(region.values): region for region in regions} | found
            pending += (c for c in strip.cells(cuts) if y not in c)
        raise TooLargeError("too many strips")

    def _along(self, y: Root) -> tuple[list[Region], list[Root]]:
        """The regions on one line, and the cuts between which they go on filling the strip."""
        at = {self.y: y.low}
        if not Domain(
            c._replace(value=substitute(c.value, at)) for c in self.mdp.domain.constraints
        ).pieces(self.x):
            return [], []
        line = Map(self.mdp.substituted(at), self.x).regions
        own = [self._known(tuple(region.picks)) for region in line]
        cuts = [cut for _, curves in own for cut in self._cuts(curves)]
        for left, ((_, one), (_, other)) in zip(line, pairwise(own), strict=False):
            end = left.span.high
            if not (end and any(vanishes_at(substitute(c, at), end) for c in one & other)):
                cuts.append(y)
        return [region for region, _ in own], cuts

    def _known(self, picks: tuple[int, ...]) -> tuple[Region, set[Ratio]]:
        if picks not in self.known:
            region = self.region_of(picks)
            self.known[picks] = (
                region,
                _curves([*self.bounds, *(c.value for c in region.conditions)]),
            )
        return self.known[picks]

    def _cuts(self, curves: set[Ratio]) -> list[Root]:
        """Where a curve turns or runs off, and where two meet."""
        groups = list(map(frozenset, (*zip(curves), *combinations(curves, 2))))
        for group in groups:
            if group not in self.crossings:
                self.crossings[group] = self._crossings(group)
        return [cut for group in groups for cut in self.crossings[group]]

    def _crossings(self, group: frozenset[Ratio]) -> list[Root]:
        names = self.mdp.parameters
        one, *others = (parts(curve, names)[0] for curve in group)
        if self.x not in symbols_of(*group):
            shadow = one
        else:  # the resultant with the derivative has the leading coefficient as a factor
            shadow = one.resultant(others[0] if others else one.derivative(0), 0)
        return critical_points(polynomial(names, shadow), self.span.low, self.span.high)


def _curves(values: Sequence[Exact]) -> set[Ratio]:
    if any(
        isinstance(x, Ratio) and prod(polys.degrees(x.num)) > limits.CURVE_DEGREES for x in values
    ):
        raise TooLargeError("a condition is too long")
    return {curve for value in values for curve, _ in factors(value)[1]}
