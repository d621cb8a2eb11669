"""Models with a horizon: a policy's values and the best plan, with all the steps to go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from ..algebra.atoms import reduced
from ..algebra.exact import ONE, ZERO, Exact, bounded, dot
from ..algebra.linear import Rows, transposed
from ..errors import BellmanError
from ..model.mdp import MDP
from ..render.blocks import Block, paragraph
from .quantities import OfPolicy
from .sweeps import Sweep, best_actions, sweep
from .tables import STAR, ValueTables
from .verification import Check, verify


class _WithStepsToGo(Sweep):
    """`result[n]` has the values, and the best actions, with n steps to go."""

    def __init__(self, mdp: MDP, optimal: bool) -> None:
        own = sweep(mdp, mdp.horizon, optimal)
        super().__init__(mdp, own.history, own.maxima, optimal, own.settings)

    def check(self, V: Any = None, Q: Any = None) -> Check:
        """Test your own V or Q, or these values, against backward induction."""
        return verify(self.mdp, self.values if V is None and Q is None else V, Q, self.optimal)

    def v_blocks(self) -> list[Block]:
        return ValueTables.v_blocks(self)

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        return {**ValueTables.to_dict(self, q), "horizon": self.k}


class Plan(_WithStepsToGo):
    """V*, Q* and `policy` are for the first step. `plan[n]` is the policy with n steps to go."""

    sup = STAR

    def __init__(self, mdp: MDP) -> None:
        super().__init__(mdp, optimal=True)

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Plan:
        return Plan(self.mdp.at(values, **named))

    @cached_property
    def plan(self) -> dict[int, dict[str, list[str]]]:
        return {n: best_actions(self[n], self.maxima) for n in range(self.k, 0, -1)}

    @cached_property
    def greedy(self) -> dict[str, Any]:
        """One best first action in each state."""
        for s in range(len(self.values)):
            if len(self.maxima.best(list[Any](self.action_values(s)) or [ZERO])) > 1:
                raise BellmanError("the best first action depends on the symbols; use `at`")
        return {state: actions[0] for state, actions in self.policy.items()}

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        return {**super().to_dict(q), "policy": self.policy, "plan": self.plan}

    def v_blocks(self) -> list[Block]:
        lead = paragraph(f"With {self.k:,} step{'s' * (self.k != 1)} to go:")
        heading = "Actions that may be best" if self.maxima.arms else "Optimal actions"
        return [lead, *super().v_blocks(), self.policy_table(self.policy, heading)]


class HorizonValues(_WithStepsToGo, OfPolicy):
    """Every sum over time stops at the horizon."""

    def __init__(self, mdp: MDP) -> None:
        super().__init__(mdp, optimal=False)

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> HorizonValues:
        return HorizonValues(self.mdp.at(values, **named))

    @cached_property
    def moves(self) -> Rows:
        return [choice.moves for choice in self.chain]

    def stepped(self, rows: Rows, b: Sequence[Exact], z: Exact, x: Sequence[Exact]) -> list[Exact]:
        pairs = zip(b, rows, strict=True)
        return [reduced(bounded(own + z * dot(row, x)), self.mdp.atoms) for own, row in pairs]

    def total(self, rows: Rows, b: Sequence[Exact], z: Exact) -> list[Exact]:
        x: list[Exact] = [ZERO] * len(b)
        for _ in range(self.k):
            x = self.stepped(rows, b, z, x)
        return x

    @cached_property
    def occupancies(self) -> list[Exact]:
        """The weights γ^k, for k below the horizon, are scaled to add to 1."""
        if not self.k:
            raise BellmanError("with a horizon of 0 no state is occupied")
        absorbing = [row or {s: ONE} for s, row in enumerate(self.moves)]
        start = [self.mdp.start_law.get(s, ZERO) for s in range(len(absorbing))]
        visits = self.total(transposed(absorbing), start, self.mdp.discount)
        whole = sum(visits, ZERO)
        return [x / whole for x in visits]

    @cached_property
    def second_moments(self) -> list[Exact]:
        moments: list[Exact] = [ZERO] * len(self.values)
        for V in self.history[:-1]:
            moments = self.stepped(self.moves, self.squares(V), self.mdp.discount**2, moments)
        return moments
