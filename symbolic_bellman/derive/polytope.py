"""The value polytope: the values that two states take together, over all policies."""

from __future__ import annotations

from functools import partial
from itertools import combinations, product
from math import prod
from typing import Any, cast

from flint import fmpq

from .. import limits
from ..errors import BellmanError, TooLargeError
from ..model.mdp import MDP
from ..notation.printer import printable
from ..render.blocks import Figure
from ..solve.backup import policy_values

MOST_STATES, SAMPLES = 12, 4000


def corners(mdp: MDP) -> dict[tuple[int, ...], list[Any]]:
    """The exact values of each deterministic policy."""
    ranges = [range(max(len(row), 1)) for row in mdp.choices]
    if prod(map(len, ranges)) > limits.POLICIES or len(ranges) > MOST_STATES:
        raise TooLargeError(
            f"a polytope is drawn for up to {MOST_STATES} states and {limits.POLICIES} policies"
        )
    return {picks: policy_values(mdp.choosing(picks)) for picks in product(*ranges)}


def polytope(mdp: MDP) -> Figure:
    """Of the first two states that are not terminal."""
    shown = [s for s, row in enumerate(mdp.choices) if row][:2]
    if len(shown) < 2 or mdp.parameters or mdp.discount == 1:
        raise BellmanError(
            "a polytope needs two states, numbers for all symbols, and a discount below 1"
        )
    points = {picks: [float(V[s]) for s in shown] for picks, V in corners(mdp).items()}
    caption = "The values of all policies. Dots are deterministic; along a line, one state mixes."
    return Figure(caption, partial(_draw, mdp, shown, points))


def _draw(
    mdp: MDP, shown: list[int], points: dict[tuple[int, ...], list[float]], axes: Any
) -> None:
    import numpy as np

    P, R = mdp.to_arrays("pymdptoolbox")
    policies = np.random.default_rng(0).dirichlet([0.5] * len(P), (SAMPLES, len(R)))
    system = np.eye(len(R)) - float(cast(fmpq, mdp.discount)) * np.einsum(
        "nsa,ast->nst", policies, P
    )
    V = mdp.sense * np.linalg.solve(system, np.einsum("nsa,sa->ns", policies, R)[..., None])[..., 0]
    axes.scatter(*V[:, shown].T, s=2, color="0.75", linewidths=0, rasterized=True)
    for one, other in combinations(points, 2):
        if sum(a != b for a, b in zip(one, other, strict=True)) == 1:
            axes.plot(*zip(points[one], points[other], strict=True), color="C0", linewidth=0.8)
    axes.scatter(*zip(*points.values(), strict=True), s=16, color="C3", zorder=3)
    x, y = (f"V({printable(mdp.states[s])})" for s in shown)
    axes.set(xlabel=x, ylabel=y)
