"""Numeric solvers on sparse matrices. Each result says how far from the truth it can be."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from ..algebra.graphs import closed_classes
from ..errors import BellmanError, listed
from ..model.mdp import MDP
from ..progress import tracked
from ..solve.backup import STOP, chain_of, ending_chain
from ..solve.floating import Array, Arrays, backup
from ..solve.undiscounted import idling_options, safe_options

TOLERANCE, MOST_SWEEPS = 1e-10, 100_000
LARGEST_REWARD = 1e120  # so that values, and their squares in a variance, stay finite
ROUNDING = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Estimate:
    """`V` is in the order of `mdp.states`. A bound of None means that none is known."""

    method: str
    V: Array
    sweeps: int | None = None
    converged: bool = True
    error_bound: float | None = None
    interval: Array | None = None  # half-widths of confidence intervals, for sampling methods


def norm(V: Array) -> float:
    return float(np.abs(V).max())


def iterate(
    T: Callable[[Array], Array], V: Array, epsilon: float, K: int
) -> tuple[Array, int, float]:
    k = 0
    Delta = inf
    while Delta > epsilon and k < K:
        U = T(V)
        Delta = norm(U - V)
        V = U
        k = k + 1
    return V, k, Delta


def refuse_symbols(mdp: MDP, optimal: bool) -> None:
    if free := mdp.parameters if optimal else mdp.names_in_use:
        free = mdp.free_names if mdp.atoms else free
        raise BellmanError(
            f"numeric solvers need numbers; give values to {listed(free)}, as in --at {free[0]}=0.9"
        )


def arrays(mdp: MDP, optimal: bool) -> Arrays:
    """Kept with the model, since several solvers want them."""
    refuse_symbols(mdp, optimal)
    key = ("arrays", optimal)
    if key not in mdp.derived:
        idling = idling_options(mdp) if optimal and mdp.discount == 1 else {}
        options = [(*row, *[STOP] * bool(idling.get(s))) for s, row in enumerate(mdp.choices)]
        try:
            model = Arrays.of(
                options if optimal else [[c] for c in ending_chain(mdp)], mdp.discount
            )
        except OverflowError:
            raise BellmanError("the model has a number that is too large for floats") from None
        if norm(model.R[np.isfinite(model.R)]) > LARGEST_REWARD:
            raise BellmanError("the model has a reward that is too large for floats")
        if model.gamma == 1 and mdp.discount != 1:
            raise BellmanError("the discount is too close to 1 for floats to tell it from 1")
        mdp.derived[key] = model
    result: Arrays = mdp.derived[key]
    return result


def horizon(model: Arrays) -> float:
    """‖(I − γP)⁻¹‖, by which a residual bounds the error. Infinite where it is not known."""
    if model.gamma < 1:
        return 1 / (1 - model.gamma)
    return norm(model.solve(np.ones(len(model.R)))) if model.P.shape[0] == model.P.shape[1] else inf


def _error_bound(model: Arrays, V: Array) -> float | None:
    """horizon × ‖TV − V‖, with an allowance for the rounding in TV and in the model's numbers."""
    terms = np.diff(model.P.indptr).max() + 4
    rounding = terms * ROUNDING * (norm(model.R[np.isfinite(model.R)]) + norm(V))
    reach = horizon(model)
    return reach * (norm(model.Q(V).max(axis=0) - V) + rounding) if reach < inf else None


def backward_induction(mdp: MDP, optimal: bool) -> Estimate:
    options = mdp.maximised.choices if optimal else [[choice] for choice in chain_of(mdp)]
    model, V = Arrays.of(options, mdp.discount), np.zeros(len(mdp.states))
    for _ in range(mdp.horizon or 0):
        V = model.Q(V).max(axis=0)
    return Estimate("backward induction", V * (mdp.sense if optimal else 1), mdp.horizon)


def direct(mdp: MDP) -> Estimate:
    """V^π from one sparse linear solve."""
    model = arrays(mdp, optimal=False)
    V = model.solve(model.R)
    return Estimate("direct solve", V, error_bound=_error_bound(model, V))


def policy_evaluation(
    mdp: MDP, tolerance: float = TOLERANCE, max_sweeps: int = MOST_SWEEPS
) -> Estimate:
    """V^π by sweeps from zero, until it is within the tolerance."""
    model = arrays(mdp, optimal=False)
    return _swept("iterative evaluation", model, lambda V: backup(*model, V), tolerance, max_sweeps)


def value_iteration(
    mdp: MDP, tolerance: float = TOLERANCE, max_sweeps: int = MOST_SWEEPS
) -> Estimate:
    """V* by sweeps from zero or, with discount 1, from the values of a policy that ends."""
    model = arrays(mdp, optimal=True)
    start = None
    if mdp.discount == 1:
        ending = model.following(_ending_policy(mdp))
        start = ending.solve(ending.R)
    return _swept(
        "value iteration", model, lambda V: model.Q(V).max(axis=0), tolerance, max_sweeps, start
    )


def _swept(
    method: str,
    model: Arrays,
    T: Callable[[Array], Array],
    tolerance: float,
    most: int,
    start: Array = None,
) -> Estimate:
    reach = horizon(model)
    V = np.zeros(model.P.shape[1]) if start is None else start
    epsilon = tolerance / (reach if reach < inf else 1000)
    sweeps, change, batch = 0, inf, 500
    for _ in tracked(range(0, most, batch), method, -(-most // batch)):
        V, k, change = iterate(
            T, V, max(epsilon, 2 * ROUNDING * norm(V)), min(batch, most - sweeps)
        )
        sweeps += k
        if change <= max(epsilon, 2 * ROUNDING * norm(V)):
            return Estimate(method, V, sweeps, True, _error_bound(model, V))
    return Estimate(method, V, sweeps, False, _error_bound(model, V))


def _ending_policy(mdp: MDP) -> Array:
    idling = idling_options(mdp)
    safe, picks = safe_options(mdp, idling)
    if len(safe) < len(mdp.states):
        raise BellmanError("with discount 1, numeric solvers need every state to be able to end")
    return np.array([len(row) if s in idling else picks[s] for s, row in enumerate(mdp.choices)])


def policy_iteration(mdp: MDP, max_rounds: int = 1000) -> Estimate:
    """V* by evaluating and improving. `sweeps` counts the rounds."""
    model, states = arrays(mdp, optimal=True), np.arange(len(mdp.states))
    V = np.zeros(len(states))
    picks = _ending_policy(mdp) if mdp.discount == 1 else model.Q(V).argmax(axis=0)
    done, rounds = False, 0
    for _ in tracked(range(max_rounds), "policy iteration"):
        rounds += 1
        chain = model.following(picks)
        if model.gamma == 1 and _never_ends(chain):
            break
        V = chain.solve(chain.R)
        Q = model.Q(V)
        better = Q.max(axis=0) > Q[picks, states] + 64 * ROUNDING * norm(V)
        if done := not better.any():
            break
        picks = np.where(better, Q.argmax(axis=0), picks)
    return Estimate("policy iteration", V, rounds, done, _error_bound(model, V))


def _never_ends(chain: Arrays) -> bool:
    graph: list[Any] = [row.tolist() for row in np.split(chain.P.indices, chain.P.indptr[1:-1])]
    return any(graph[part[0]] for part in closed_classes(graph))
