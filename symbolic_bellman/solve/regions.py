"""Optimal policies as the symbols vary: one `Region` for each that is best somewhere."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import count

from flint import fmpq

from ..algebra.domain import Constraint
from ..algebra.exact import Exact, Ratio
from ..algebra.intervals import Interval
from ..algebra.roots import Root, between, critical_points
from ..document.blocks import Block
from ..model.mdp import MDP
from ..progress import tracked
from .improvement import Solution, margins, solve_discounted
from .tables import STAR, Value, ValueTables
from .undiscounted import solve_undiscounted


class Region(ValueTables):
    """V*, Q* and the optimal actions, on an `interval` of one symbol or under `conditions`."""

    sup = STAR

    def __init__(
        self,
        mdp: MDP,
        values: Sequence[Value],
        picks: Sequence[int],
        interval: Interval | None = None,
        conditions: Sequence[Constraint] = (),
    ) -> None:
        super().__init__(mdp, values)
        self.picks, self.interval, self.conditions = picks, interval, conditions

    @cached_property
    def policy(self) -> dict[str, list[str]]:
        """Every action with Q* = V*, by state."""
        return {
            state: [
                choice.action
                for choice, q in zip(row, self.action_values(s), strict=True)
                if q == self.values[s]
            ]
            for s, (state, row) in enumerate(zip(self.mdp.states, self.mdp.choices, strict=True))
            if row
        }

    @property
    def greedy(self) -> dict[str, str]:
        """One policy that reaches V*. With discount 1, not every choice among ties does."""
        rows = zip(self.mdp.states, self.mdp.choices, self.picks, strict=True)
        return {state: row[pick].action for state, row, pick in rows if row}

    def v_blocks(self) -> list[Block]:
        return [*super().v_blocks(), self.policy_table(self.policy, "Optimal actions")]


def solve_numbers(mdp: MDP, start: Sequence[int] | None = None) -> Solution:
    return solve_undiscounted(mdp) if mdp.discount == 1 else solve_discounted(mdp, start)


def structural_values(mdp: MDP) -> list[Exact]:
    """Formulas at whose zeros the model itself changes: it has a pole or, undiscounted, new loops."""
    found: dict[Exact, None] = {}
    for choice in (choice for row in mdp.choices for choice in row):
        for value in (choice.reward, *(x for outcome in choice.outcomes for x in outcome[1:])):
            if isinstance(value, Ratio):
                found[value] = None
    return [
        v for v in found if isinstance(v, Ratio) and (mdp.discount == 1 or not v.den.is_constant())
    ]


def along(mdp: MDP, name: str) -> list[Region]:
    """Solve at a point, widen to where that solution stands, and go on with what is left.

    The regions are open intervals, in order. Neighbours may have the same policy.
    """
    structural = structural_values(mdp)
    cuts = [x for value in structural for x in critical_points(value, None, None)]
    cells = [cell for piece in mdp.domain.pieces(name) for cell in piece.cells(cuts)]
    pending: list[tuple[Interval, Sequence[int] | None]] = [
        (c, None) for c in cells if not c.is_point
    ]
    found: list[tuple[fmpq, Region]] = []
    for _ in tracked(count(), "regions"):
        if not pending:
            break
        window, start = pending.pop()
        sample, region = _widest_around(mdp, name, window, start)
        found.append((sample, region))
        assert region.interval
        if region.interval.low != window.low:
            pending.append((Interval(window.low, region.interval.low), region.picks))
        if region.interval.high != window.high:
            pending.append((Interval(region.interval.high, window.high), region.picks))
    return [region for _, region in sorted(found, key=lambda entry: entry[0])]


def _widest_around(
    mdp: MDP, name: str, window: Interval, start: Sequence[int] | None
) -> tuple[fmpq, Region]:
    sample = between(window.low, window.high)
    while True:
        solution = solve_numbers(mdp.substituted({name: sample}), start)
        values, each = margins(mdp, solution)
        varying = [margin for *_, margin in each if isinstance(margin, Ratio)]
        point = Root.of(sample)
        if all(margin.num(sample) for margin in varying):
            break
        sample = between(window.low, point)
    low, high = window.low, window.high
    for margin in varying:
        for root in critical_points(margin, low, high):
            if root < point:
                low = root
            elif high is None or root < high:
                high = root
            root.within(16)
    return sample, Region(mdp, values, solution.picks, Interval(low, high))
