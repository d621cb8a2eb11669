"""A model as sparse arrays of floats, and the Bellman backup on them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from ..algebra.exact import Exact
from ..model.mdp import Choice
from .backup import STOP

Array = Any


def backup(R: Array, gamma: float, P: Array, V: Array) -> Array:
    return R + gamma * (P @ V)


class Arrays(NamedTuple):
    """Row a·S + s is the a-th choice of state s. A choice that is missing has reward −inf."""

    R: Array
    gamma: float
    P: Array

    @classmethod
    def of(cls, choices: Sequence[Sequence[Choice]], discount: Exact) -> Arrays:
        missing: Any = STOP._replace(reward=-np.inf)  # type: ignore[arg-type]
        rows = [
            row[a] if a < len(row) else missing if a else STOP
            for a in range(max(1, *map(len, choices)))
            for row in choices
        ]
        P = sparse.csr_array(
            (
                np.array([p for choice in rows for p in choice.moves.values()], float),
                np.array([after for choice in rows for after in choice.moves], np.int32),
                np.cumsum([0, *(len(choice.moves) for choice in rows)], dtype=np.int32),
            ),
            shape=(len(rows), len(choices)),
        )
        return cls(
            np.array([choice.reward for choice in rows], float), float(np.array(discount, float)), P
        )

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
        factors = linalg.splu(
            system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
        )
        return factors.solve(right, "T")


def rough_policy(
    choices: Sequence[Sequence[Choice]], discount: Exact, sweeps: int = 2000
) -> list[int]:
    """A start for exact policy iteration. It need not be right, only good."""
    with np.errstate(all="ignore"):
        arrays, V = Arrays.of(choices, discount), np.zeros(len(choices))
        for _ in range(sweeps):
            Q = arrays.Q(V)
            previous, V = V, Q.max(axis=0)
            if np.ptp(V - previous) <= 1e-13 * np.abs(V).max():
                break
    return [
        min(int(pick), max(len(row) - 1, 0))
        for pick, row in zip(Q.argmax(axis=0), choices, strict=True)
    ]
