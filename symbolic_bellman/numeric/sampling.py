"""Seeded Monte Carlo and TD(0) estimates of V^π, with confidence intervals."""

from __future__ import annotations

from math import ceil, log
from typing import Any

import numpy as np
from scipy.special import stdtrit

from ..model.mdp import MDP
from ..progress import tracked
from ..solve.floating import Array
from .solvers import Estimate, arrays, horizon

CONFIDENCE = 0.99  # that the intervals of all states hold at once
MOST_DRAWS = 4_000_000
LEFTOVER = 1e-5  # the share of the start that a finished run may still depend on


class Simulator:
    """Draws one step from many states at once. A state that has ended stays, and pays nothing."""

    def __init__(self, mdp: MDP, seed: int) -> None:
        self.model = arrays(mdp, optimal=False)
        self.random = np.random.default_rng(seed)
        self.ended = np.diff(self.model.P.indptr) == 0
        rows = [[(s, 1, 0)] if ended else _outcomes(mdp, s) for s, ended in enumerate(self.ended)]
        after, probability, self.reward = np.array([o for row in rows for o in row], float).T
        self.after = after.astype(int)
        self.last = np.cumsum([len(row) for row in rows]) - 1
        self.edges = np.cumsum(probability)  # the outcomes of state s share the range s to s + 1
        self.edges[self.last] = np.arange(1, len(rows) + 1)

    def step(self, states: Array) -> tuple[Array, Array]:
        drawn = np.searchsorted(self.edges, states + self.random.random(states.shape), "right")
        drawn = np.minimum(drawn, self.last[states])
        return self.reward[drawn], self.after[drawn]


def _outcomes(mdp: MDP, s: int) -> list[Any]:
    """(next state, probability, reward) of one step of the policy."""
    taken = [(w, choice) for w, choice in zip(mdp.weights[s], mdp.choices[s], strict=True) if w]
    return [(after, w * p, reward) for w, choice in taken for after, p, reward in choice.outcomes]


def _estimate(method: str, samples: Array, steps: int, converged: bool) -> Estimate:
    n, states = samples.shape
    quantile = stdtrit(n - 1, 1 - (1 - CONFIDENCE) / (2 * states))
    return Estimate(
        method, samples.mean(0), steps, converged, None, quantile * samples.std(0, ddof=1) / n**0.5
    )


def monte_carlo(mdp: MDP, episodes: int | None = None, seed: int = 0) -> Estimate:
    """The mean return of episodes from each state. By default, as many as take about a second."""
    world = Simulator(mdp, seed)
    gamma, size = world.model.gamma, len(mdp.states)
    needed = ceil(horizon(world.model) * -log(LEFTOVER))
    most = needed if episodes else min(needed, max(MOST_DRAWS // (30 * size), 50))
    episodes = max(episodes or min(max(MOST_DRAWS // (most * size), 30), 4000), 2)
    s = np.tile(np.arange(size), (episodes, 1))
    G = np.zeros(s.shape)
    for t in tracked(range(most), "Monte Carlo", most):
        r, s = world.step(s)
        G += gamma**t * r
        if world.ended[s].all():
            return _estimate("Monte Carlo", G, t + 1, True)
    return _estimate("Monte Carlo", G, most, most == needed)


def td_update(V_s: Array, alpha: float, r: Array, gamma: float, V_next: Array) -> Array:
    return V_s + alpha * (r + gamma * V_next - V_s)


def td(
    mdp: MDP, sweeps: int | None = None, step_size: float = 0.25, runs: int = 30, seed: int = 0
) -> Estimate:
    """TD(0) with one sampled step from every state a sweep. Each run averages its later half."""
    world = Simulator(mdp, seed)
    needed = 2 * ceil(horizon(world.model) * -log(LEFTOVER) / step_size)
    sweeps = sweeps or min(needed, max(MOST_DRAWS // (runs * len(mdp.states)), 50), 20_000)
    s = np.tile(np.arange(len(mdp.states)), (runs, 1))
    V, total = np.zeros(s.shape), np.zeros(s.shape)
    for k in tracked(range(sweeps), "TD(0)", sweeps):
        r, after = world.step(s)
        V = td_update(V, step_size, r, world.model.gamma, np.take_along_axis(V, after, 1))
        total += V * (k >= sweeps // 2)
    return _estimate("TD(0)", total / (sweeps - sweeps // 2), sweeps, sweeps >= needed)
