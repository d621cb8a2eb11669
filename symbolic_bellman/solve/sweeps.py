"""Policy evaluation and value iteration, sweep by sweep."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any

from flint import fmpq

from .. import limits
from ..algebra.atoms import reduced
from ..algebra.domain import Constraint
from ..algebra.exact import ZERO, Exact, Ratio, bits, bounded, size, substitute, symbols_of
from ..algebra.forms import rounded
from ..algebra.maxima import Maxima
from ..errors import BellmanError, TooLargeError, listed
from ..model.mdp import MDP
from ..notation.syntax import Name, Number, equation
from ..progress import tracked
from ..render.blocks import Block, Inline, Table, paragraph
from .backup import backup, chain_of
from .candidates import state_values
from .symbolic_sweeps import ClosedSweep
from .tables import Value, ValueTables

SHOWN_SWEEPS = 12
MOST_ARMS = 20_000  # of undecided maxima, counted as they would be printed
MOST_BITS = 2**31  # in the tables of all sweeps together


def sweep(
    mdp: MDP,
    k: Any,
    optimal: bool = False,
    *,
    policy: Any = None,
    start: Any = 0,
    in_place: bool = False,
    step_size: Any = 1,
    decimals: int | None = None,
) -> Any:
    """V_k after k sweeps of T^π or, if `optimal`, of T*. A symbol for k gives a closed form.

    `in_place` uses each new value at once, in the order of the states. `step_size` moves only
    part of the way to the backup. `decimals` rounds each new value.
    """
    mdp = mdp.with_policy(policy).knowing(start, step_size)
    V = state_values(mdp, start, complete=False)
    alpha = substitute(mdp.scalars().share(step_size, "the step size"), mdp.fixed)
    if not isinstance(k, Integral) and not str(k).isdecimal():
        chooses = optimal and any(len(row) > 1 for row in mdp.choices)
        if in_place or decimals is not None or chooses:
            raise BellmanError("a closed form in k needs plain synchronous policy evaluation")
        return ClosedSweep(mdp, k, V, alpha)
    if not 0 <= int(k) <= limits.SWEEPS:
        raise BellmanError(f"the number of sweeps must be from 0 to {limits.SWEEPS:,}")
    maxima = Maxima(mdp.domain + step_range(alpha), mdp.sense)
    options = mdp.choices if optimal else [[choice] for choice in chain_of(mdp)]

    def swept(old: list[Exact]) -> list[Exact]:
        new = list(old)
        for s, row in enumerate(options):
            if mdp.choices[s]:
                target = maxima.optimum(
                    reduced(backup(c, mdp.discount, new if in_place else old), mdp.atoms)
                    for c in row
                )
                moved = target if alpha == 1 else old[s] + alpha * (target - old[s])
                new[s] = _rounded(reduced(bounded(moved), mdp.atoms), decimals)
        if maxima.printed_size() > MOST_ARMS:
            raise TooLargeError("the maxima nest too deeply")
        return new

    history, held = [V], 0
    try:
        for to_go in tracked(reversed(range(int(k))), "sweeps", int(k)):
            history.append(swept(history[-1]))
            held += (last := sum(size(value) * (bits(value) + 64) for value in history[-1]))
            if held + to_go * last > MOST_BITS:
                raise TooLargeError("the table is too large")
    except TooLargeError:
        fix = (
            f"give values to {listed(mdp.names)} with --at"
            if mdp.names
            else "round with --decimals"
        )
        cause = f"the exact values would grow too large within {int(k):,} sweeps"
        raise TooLargeError(f"{cause}; {fix}, or ask for fewer sweeps") from None
    settings = {"start": V, "in_place": in_place, "step_size": alpha, "decimals": decimals}
    return Sweep(mdp, history, maxima, optimal, settings)


def step_range(alpha: Exact | None) -> list[Constraint]:
    """0 < α ≤ 1, for a step size that is a symbol."""
    return [Constraint(alpha, True), Constraint(1 - alpha)] if isinstance(alpha, Ratio) else []


def _rounded(value: Exact, decimals: int | None) -> Exact:
    if decimals is None:
        return value
    if not isinstance(value, fmpq) or not 0 <= decimals <= limits.DIGITS:
        raise BellmanError("rounding needs a model of numbers, and a sensible number of decimals")
    return rounded(value, decimals)


def bellman_operator(mdp: MDP, V: Any, optimal: bool = False, policy: Any = None) -> Sweep:
    """T^π V or, if `optimal`, T* V."""
    result: Sweep = sweep(mdp, 1, optimal, policy=policy, start=V)
    return result


def finite_horizon(mdp: MDP, horizon: int | None = None, final: Any = 0) -> Sweep:
    """Backward induction. Entry n of the result has the values and policy with n steps to go."""
    if horizon is None and mdp.horizon is None:
        raise BellmanError("give a horizon, since the model has none")
    result: Sweep = sweep(mdp, mdp.horizon if horizon is None else horizon, True, start=final)
    return result


class Sweep(ValueTables):
    """V_k, and the Q_k that it came from. `result[j]` is the table after j sweeps."""

    def __init__(
        self,
        mdp: MDP,
        history: list[list[Exact]],
        maxima: Maxima,
        optimal: bool,
        settings: dict[str, Any],
    ) -> None:
        super().__init__(mdp, history[-1], maxima)
        self.history, self.maxima, self.optimal, self.settings = history, maxima, optimal, settings
        self.k = len(history) - 1
        self.sub = Number(str(self.k))

    def __getitem__(self, j: int) -> Sweep:
        upto = range(len(self.history))[j] + 1
        return Sweep(self.mdp, self.history[:upto], self.maxima, self.optimal, self.settings)

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Sweep:
        """With some symbols set, which may be those of the start or the step size."""
        own = symbols_of(self.settings["step_size"], *self.history[0])
        mdp = replace(self.mdp, other_symbols=own).at(values, **named)
        result: Sweep = sweep(mdp, self.k, self.optimal, **self.settings)
        return result

    def action_values(self, s: int) -> list[Value]:
        """Q_k(s,a) is the backup of the values that sweep k saw at s. Q_0 is 0."""
        if not self.k:
            return [ZERO] * len(self.mdp.choices[s])
        seen = self.history[-2]
        if self.settings["in_place"]:
            seen = self.history[-1][:s] + seen[s:]
        return [backup(choice, self.mdp.discount, seen) for choice in self.mdp.choices[s]]

    @cached_property
    def policy(self) -> dict[str, list[str]]:
        """The actions that may attain max Q_k: the best ones with k steps to go."""
        return best_actions(self, self.maxima)

    @cached_property
    def greedy(self) -> dict[str, list[str]]:
        """The actions that may be best when looking one step ahead to V_k."""
        return best_actions(ValueTables(self.mdp, self.values), self.maxima)

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        return {**super().to_dict(q), "k": self.k, "policy": self.policy, "greedy": self.greedy}

    def v_blocks(self) -> list[Block]:
        shown = [j for j in range(self.k + 1) if j < SHOWN_SWEEPS - 2 or j > self.k - 2]
        if self.mdp.layout or self.mdp.names or symbols_of(*self.history[-1]):
            blocks: list[Block] = []
            for j in shown[1:] or shown:
                blocks += [
                    paragraph("After sweep ", equation(Name("k"), Number(str(j))), ":"),
                    *ValueTables.v_blocks(self[j]),
                ]
        else:
            acting = [s for s, row in enumerate(self.mdp.choices) if row]
            header: list[Inline] = [Name("k"), *(self.mdp.states[s] for s in acting)]
            cell = self.formulas.cell
            blocks = [
                Table(
                    header, [[str(j), *(cell(self.history[j][s]) for s in acting)] for j in shown]
                )
            ]
        if any(len(row) > 1 for row in self.mdp.choices):
            blocks += [
                paragraph("Greedy for the last values:"),
                self.policy_table(self.greedy, "Actions"),
            ]
        return blocks


def best_actions(table: ValueTables, maxima: Maxima) -> dict[str, list[str]]:
    found = {}
    for s, row in enumerate(table.mdp.choices):
        Q: Sequence[Any] = table.action_values(s)
        if row:
            best = maxima.best(Q)
            found[table.mdp.states[s]] = [
                c.action for c, q in zip(row, Q, strict=True) if q in best
            ]
    return found
