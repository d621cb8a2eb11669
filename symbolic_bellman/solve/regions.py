"""Optimal policies as the symbols vary: one `Region` for each that is best somewhere."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from ..algebra.exact import Ratio
from ..algebra.intervals import Interval
from ..algebra.roots import Root, critical_points
from ..errors import listed
from ..model.mdp import MDP
from ..render.blocks import Block, paragraph
from .backup import AVERAGE
from .edges import Conditions
from .improvement import Solution, Stage, rivals, solve_discounted
from .tables import STAR, Value, ValueTables
from .undiscounted import end_components, solve_undiscounted, staying


class Region(ValueTables):
    """V*, Q* and the optimal actions, on an `interval` of one symbol or under `conditions`."""

    sup = STAR
    new_loops: Sequence[Root] = ()  # the irrational ends at which the values may jump

    def __init__(
        self,
        mdp: MDP,
        values: Sequence[Value],
        picks: Sequence[int],
        interval: Interval | None = None,
        conditions: Conditions = (),
    ) -> None:
        super().__init__(mdp, values)
        self.picks, self.interval, self.conditions = picks, interval, conditions

    def negate(self, mdp: MDP) -> None:
        """From the solution for rewards to that for the costs of this model."""
        ValueTables.__init__(self, mdp, [-value for value in self.values])

    @property
    def span(self) -> Interval:
        return self.interval or Interval()

    @cached_property
    def policy(self) -> dict[str, list[str]]:
        """Every action with Q* = V*, by state."""
        rows, V = self.mdp.choices, self.values
        options = {s: range(len(row)) for s, row in enumerate(rows) if row}
        found = {}
        for s, others in rivals(self.mdp, Stage(dict(enumerate(self.picks)), options), V).items():
            ties = [a for a in others if self._backup(rows[s][a]) == V[s]]
            found[self.mdp.states[s]] = [rows[s][a].action for a in sorted([self.picks[s], *ties])]
        return found

    @property
    def greedy(self) -> dict[str, str]:
        """One policy that reaches V*. With discount 1, not every choice among ties does."""
        rows = zip(self.mdp.states, self.mdp.choices, self.picks, strict=True)
        return {state: row[pick].action for state, row, pick in rows if row}

    def v_blocks(self) -> list[Block]:
        policy = self.policy_table(self.policy, "Optimal actions")
        return [*super().v_blocks(), policy, *self.warnings()]

    def warnings(self) -> list[Block]:
        """Where the optimal actions alone do not make an optimal policy."""
        blocks: list[Block] = []
        pairs = zip(self.mdp.states, self.values, strict=True)
        if endless := [state for state, value in pairs if isinstance(value, float)]:
            why = f"so it cannot rank the actions there. Take a discount below 1, or {AVERAGE}."
            blocks.append(
                paragraph(
                    f"From {listed(endless)} the total {self.mdp.objective} is infinite, {why}"
                )
            )
        if self.may_stall:
            picks = listed((f"{action} in {state}" for state, action in self.greedy.items()), 100)
            why = "Some of these actions tie by putting the end off, and to do so for ever is worse"
            blocks.append(paragraph(f"{why}. One policy that earns these values: {picks}."))
        return blocks

    @cached_property
    def may_stall(self) -> bool:
        """Whether, with discount 1, some choice among ties never ends, and earns less."""
        if self.mdp.discount != 1 or any(isinstance(value, float) for value in self.values):
            return False
        stalling = staying(self.mdp, range(len(self.values)), lambda s, a: not self.advantage(s, a))
        loops = end_components(self.mdp, stalling)
        return any(self.values[s] for loop in loops for s in loop)


def solve_numbers(mdp: MDP, start: Sequence[int] | None = None) -> Solution:
    return solve_undiscounted(mdp) if mdp.discount == 1 else solve_discounted(mdp, start)


def in_numbers(mdp: MDP) -> Region:
    solution = solve_numbers(mdp)
    return Region(mdp, solution.values, solution.picks)


def structural_points(mdp: MDP) -> list[Root]:
    """Where a model in one symbol itself changes: it has a pole or, undiscounted, new loops."""
    values = [w for row in mdp.policy or () for w in row] if len(mdp.names_in_use) == 1 else []
    for choice in (choice for row in mdp.choices for choice in row):
        values += [choice.reward, *(x for outcome in choice.outcomes for x in outcome[1:])]
    formulas = {value for value in values if isinstance(value, Ratio)}
    if mdp.discount != 1:
        formulas = {value for value in formulas if not value.den.is_constant()}
    return [x for value in formulas for x in critical_points(value, None, None)]
