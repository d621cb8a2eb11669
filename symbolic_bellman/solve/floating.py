"""A model as sparse arrays of floats, and the Bellman backup on them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from ..algebra.exact import Exact
from ..errors import BellmanError
from ..model.mdp import MDP, Choice
from .backup import STOP

Array = Any


def backup(R: Array, gamma: float, P: Array, V: Array) -> Array:
    return R + gamma * (P @ V)


def floats(numbers: Sequence[Any]) -> Array:
    """Each object is converted once: a model's numbers are mostly a few, shared."""
    keys = list(map(id, numbers))
    converted = {key: float(x) for key, x in dict(zip(keys, numbers, strict=True)).items()}
    return np.fromiter(map(converted.__getitem__, keys), float, len(keys))


class Arrays(NamedTuple):
    """Row a·S + s is the a-th choice of state s. A choice that is missing has reward −inf."""

    R: Array
    gamma: float
    P: Array

    @classmethod
    def of(cls, choices: Sequence[Sequence[Choice]], discount: Exact) -> Arrays:
        width = max(1, *map(len, choices))
        rows = [row[a] if a < len(row) else STOP for a in range(width) for row in choices]
        distinct = {id(choice.moves): choice.moves for choice in rows}
        moves, places = distinct.values(), {key: n for n, key in enumerate(distinct)}
        P = sparse.csr_array(
            (
                floats([p for row in moves for p in row.values()]),
                np.fromiter(chain.from_iterable(moves), np.int32),
                np.cumsum([0, *map(len, moves)], dtype=np.int32),
            ),
            shape=(len(moves), len(choices)),
        )[[places[id(choice.moves)] for choice in rows]]
        R = floats([choice.reward for choice in rows])
        counts = np.array([len(row) or 1 for row in choices])
        R[(np.arange(width)[:, None] >= counts).ravel()] = -np.inf
        return cls(R, float(floats([discount])[0]), P)

    def Q(self, V: Array) -> Array:
        """Indexed [a, s]."""
        return backup(*self, V).reshape(-1, len(V))

    def following(self, picks: Array) -> Arrays:
        rows = picks * len(picks) + np.arange(len(picks))
        return Arrays(self.R[rows], self.gamma, self.P[rows])

    def solve(self, right: Array) -> Array:
        """(I − γP)⁻¹ right, for arrays with one choice a state."""
        system = (sparse.identity(len(self.R), format="csr") - self.gamma * self.P).T
        # Diagonal dominance makes pivoting needless, which keeps the factors sparse.
        try:
            factors = linalg.splu(
                system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
            )
        except RuntimeError:
            raise BellmanError(
                "rounded to floats, the Bellman equations have no solution"
            ) from None
        return factors.solve(right, "T")


def _arrays(mdp: MDP) -> Arrays:
    if "floats" not in mdp.derived:
        mdp.derived["floats"] = Arrays.of(mdp.choices, mdp.discount)
    found: Arrays = mdp.derived["floats"]
    return found


def rough_policy(mdp: MDP, sweeps: int = 2000) -> list[int]:
    """A start for exact policy iteration. It need not be right, only good."""
    with np.errstate(all="ignore"):
        arrays, V = _arrays(mdp), np.zeros(len(mdp.choices))
        for _ in range(sweeps):
            Q = arrays.Q(V)
            previous, V = V, Q.max(axis=0)
            if np.ptp(V - previous) <= 1e-13 * np.abs(V).max():
                break
    picks = Q.argmax(axis=0).tolist()
    return [pick if pick < len(row) else 0 for pick, row in zip(picks, mdp.choices, strict=True)]


def surely_worse(mdp: MDP, values: Sequence[Any]) -> list[list[bool]]:
    """By state and action: whether Q falls short of V by more than all rounding could explain.

    A sum of n products is off by less than (n + 4)·2⁻⁵² of |R| + max |V|, short of underflow.
    """
    with np.errstate(all="ignore"):
        arrays, V = _arrays(mdp), floats(values)
        Q = arrays.Q(V)
        slack = (len(V) + 8) * 2.0**-48 * (abs(arrays.R).reshape(Q.shape) + abs(V).max()) + 1e-290
        found: list[list[bool]] = (mdp.sense * (V - Q) > slack).T.tolist()
    return found
