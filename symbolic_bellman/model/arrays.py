"""To and from the arrays of pymdptoolbox and QuantEcon, and from Gymnasium."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..errors import BellmanError, listed, unknown
from .process import Process

END = "end"
LAYOUTS = ("pymdptoolbox", "quantecon")


def _action_first(layout: str) -> bool:
    if layout.lower() not in (*LAYOUTS, "mdptoolbox"):
        raise BellmanError(unknown("layout", layout, LAYOUTS))
    return layout.lower() != "quantecon"


def _dense(array: Any) -> Any:
    if hasattr(array, "toarray"):
        return array.toarray()
    if np.iterable(array) and any(hasattr(matrix, "toarray") for matrix in array):
        return np.array([matrix.toarray() for matrix in array])
    return np.asarray(array)


def rows_from_arrays(P: Any, R: Any, layout: str) -> list[tuple[Any, ...]]:
    """R is R[s], R[s, a], or shaped like P. A reward of −inf marks a missing action."""
    try:
        P, R = _dense(P), _dense(R)
    except (TypeError, ValueError):
        raise BellmanError("P and R must be arrays, with rows of equal length") from None
    given = f"P has the shape {P.shape} and R {R.shape}"
    if _action_first(layout):
        P, R = (x.transpose(1, 0, 2) if x.ndim == 3 else x for x in (P, R))
    if P.ndim != 3 or not P.size or P.shape[0] != P.shape[2] or R.shape != P.shape[: R.ndim]:
        raise BellmanError(f"{given}, which does not fit the {layout} layout")
    R = np.broadcast_to(R.reshape(R.shape + (1,) * (3 - R.ndim)), P.shape)
    possible = P != 0
    possible[:, :, 0] |= ~possible.any(axis=2)  # an empty row is kept, to be reported
    possible &= R[:, :, :1] != -np.inf
    places = np.nonzero(possible)
    return list(zip(*(axis.tolist() for axis in places), P[places], R[places], strict=True))


def arrays_of(mdp: Process, layout: str) -> tuple[Any, Any]:
    """Terminal states absorb. For pymdptoolbox, a missing action repeats the state's first."""
    if free := [name for name in mdp.parameters if name not in getattr(mdp.discount, "names", ())]:
        raise BellmanError(f"arrays need numbers; give values to {listed(free)} with `at`")
    action_first = _action_first(layout)
    actions = list(dict.fromkeys(choice.action for row in mdp.choices for choice in row))
    if all(action.isdigit() for action in actions):
        actions.sort(key=int)
    P = np.zeros((len(mdp.states), len(actions), len(mdp.states)))
    R = np.zeros(P.shape[:2])
    for s, row in enumerate(mdp.choices):
        own = {choice.action: choice for choice in row}
        if not row:
            P[s, :, s] = 1
        for a, action in enumerate(actions if row else ()):
            choice: Any = own.get(action, row[0])
            R[s, a] = float(choice.reward) if action in own or action_first else -np.inf
            P[s, a, list(choice.moves)] = [float(p) for p in choice.moves.values()]
    return (P.transpose(1, 0, 2) if action_first else P), R


def rows_from_gymnasium(env: Any) -> list[tuple[Any, ...]]:
    table = getattr(getattr(env, "unwrapped", env), "P", None)
    if table is None:
        raise BellmanError("this environment has no transition table P, as the toy-text ones do")
    return [
        (s, a, END if terminated else int(after), probability, reward)
        for s, actions in table.items()
        for a, outcomes in actions.items()
        for probability, after, reward, terminated in outcomes
    ]
