"""The exact values beside what numeric solvers, or a user's own, make of the same model."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..errors import BellmanError
from ..model.labelled import by_label
from ..model.mdp import MDP
from ..render.blocks import Block, Inline, Table, paragraph
from ..render.shown import Shown
from ..solve.candidates import state_entries
from ..solve.evaluation import evaluate
from ..solve.optimal import optimize
from ..solve.tables import ValueTables
from . import sampling, solvers
from .solvers import Estimate

SHOWN_STATES = 30
AGREEMENT = 1e-6  # relative to the largest value, for a result that brings no bound of its own


class Compared(NamedTuple):
    estimate: Estimate
    error: float  # the largest over the states
    agrees: bool

    @property
    def status(self) -> str:
        if not self.estimate.converged:
            return "NOT CONVERGED"
        if self.estimate.interval is not None:
            return "within its interval" if self.agrees else "outside its interval"
        return "agrees" if self.agrees else "DISAGREES"


def compare(
    mdp: MDP,
    own: Any = None,
    *,
    policy: Any = None,
    optimal: bool | None = None,
    tolerance: float | None = None,
    max_sweeps: int = solvers.MOST_SWEEPS,
    sample: bool = True,
    seed: int = 0,
) -> Comparison:
    """Compare V^π or, if `optimal` or there is no policy, V*.

    `own` is your values (an array or a mapping by state), or a function from the MDP to them.
    `tolerance` is where sweeps stop, and how far off your values may be.
    """
    mdp = mdp.with_policy(policy).in_numbers()
    optimal = mdp.policy is None if optimal is None else optimal
    stop = solvers.TOLERANCE if tolerance is None else tolerance
    if not 0 <= stop < np.inf or max_sweeps < 0:
        raise BellmanError(
            "the tolerance and the number of sweeps must be finite, and not negative"
        )
    solvers.refuse_symbols(mdp, optimal)  # before any exact work
    solution = optimize(mdp) if optimal else evaluate(mdp)
    exact: ValueTables = getattr(solution, "only_region", solution)
    if any(isinstance(value, float) for value in exact.values):
        raise BellmanError("some optimal values are infinite, so there is nothing to compare")
    if mdp.horizon is not None:
        estimates = [solvers.backward_induction(mdp, optimal)]
    elif optimal:
        found = (
            solvers.value_iteration(mdp.maximised, stop, max_sweeps),
            solvers.policy_iteration(mdp.maximised),
        )
        estimates = [replace(x, V=mdp.sense * x.V) for x in found]
    else:
        estimates = [solvers.direct(mdp), solvers.policy_evaluation(mdp, stop, max_sweeps)]
    if sample and mdp.horizon is None:
        followed = mdp.with_policy(getattr(exact, "greedy", None))
        estimates += [sampling.monte_carlo(followed, seed=seed), sampling.td(followed, seed=seed)]
    if own is not None:
        yours = _as_array(mdp, own(mdp) if callable(own) else own)
        estimates.append(Estimate("your values", yours, error_bound=tolerance))
    return Comparison(exact, estimates)


def _as_array(mdp: MDP, values: Any) -> Any:
    values = by_label(values, mdp.states)
    values = getattr(values, "V", getattr(values, "v", values))  # pymdptoolbox, QuantEcon
    entries = state_entries(
        mdp, np.ravel(values) if hasattr(values, "shape") else values, complete=True
    )
    V, read = np.zeros(len(mdp.states)), mdp.scalars()
    try:
        numbers = [read(x) if isinstance(x, str) else x for x in entries.values()]
        V[list(entries)] = np.array(numbers, float)
    except (TypeError, ValueError):
        raise BellmanError("your values must all be numbers") from None
    return V


class Comparison(Shown):
    """`agrees` says whether every method but the sampling ones converged to the exact values."""

    def __init__(self, exact: ValueTables, estimates: list[Estimate]) -> None:
        self.exact, self.V = exact, exact.V
        truth = np.array(exact.values, float)
        scale = max(solvers.norm(truth), 1e-300)
        self.methods: dict[str, Compared] = {}
        for estimate in estimates:
            errors = np.abs(estimate.V - truth)
            allowed = (
                AGREEMENT * scale + 1e-12 if estimate.error_bound is None else estimate.error_bound
            )
            if estimate.interval is not None:
                allowed = estimate.interval + 10 * sampling.LEFTOVER * scale
            agrees = estimate.converged and bool(
                np.all(errors <= allowed + solvers.ROUNDING * scale)
            )
            self.methods[estimate.method] = Compared(estimate, float(errors.max()), agrees)
        self.agrees = all(m.agrees for m in self.methods.values() if m.estimate.interval is None)

    def __bool__(self) -> bool:
        return self.agrees

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        def by_state(numbers: Any) -> dict[str, float | None]:
            finite = (x if np.isfinite(x) else None for x in numbers.tolist())
            return dict(zip(self.exact.mdp.states, finite, strict=True))

        methods = [
            {
                "method": e.method,
                "V": by_state(e.V),
                "error": error if np.isfinite(error) else None,
                "sweeps": e.sweeps,
                "error_bound": e.error_bound,
                "interval": None if e.interval is None else by_state(e.interval),
                "converged": e.converged,
                "agrees": agrees,
            }
            for e, error, agrees in self.methods.values()
        ]
        return {**self.exact.to_dict(q), "methods": methods, "agrees": self.agrees}

    def blocks(self) -> list[Block]:
        mdp, methods = self.exact.mdp, list(self.methods.values())
        acting = [s for s, row in enumerate(mdp.choices) if row]
        values: list[list[Inline]] = [
            [mdp.states[s], self.exact.formulas.cell(self.exact.values[s])]
            + [f"{m.estimate.V[s]:.{10 if m.estimate.interval is None else 4}g}" for m in methods]
            for s in acting[:SHOWN_STATES]
        ]
        blocks: list[Block] = [Table(["State", "Exact", *self.methods], values)]
        if len(acting) > SHOWN_STATES:
            shown = f"These are the first {SHOWN_STATES} states."
            blocks.append(paragraph(f"{shown} The errors cover all {len(acting):,}."))
        header = ["Method", "Error", "Sweeps", "Error bound", "Result"]
        return [*blocks, Table(header, [_summary(method) for method in methods])]


def _summary(compared: Compared) -> list[str]:
    estimate, error, _ = compared
    sweeps = "" if estimate.sweeps is None else str(estimate.sweeps)
    return [estimate.method, f"{error:.1e}", sweeps, _guarantee(estimate), compared.status]


def _guarantee(estimate: Estimate) -> str:
    if estimate.interval is not None:
        return f"{estimate.interval.max():.1e} ({sampling.CONFIDENCE:.0%} sure)"
    return "none" if estimate.error_bound is None else f"{estimate.error_bound:.1e}"
