"""To and from the arrays of pymdptoolbox and QuantEcon, and from Gymnasium."""

from __future__ import annotations

from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import BellmanError, listed, unknown
from .labelled import is_labelled
from .process import Process
from .structured import sequence

END = "end"
Table = dict[tuple[int, int], list[tuple[Any, ...]]]  # the rows, by state and action
LAYOUTS = ("pymdptoolbox", "quantecon")


def _action_first(layout: str) -> bool:
    if layout.lower() not in (*LAYOUTS, "mdptoolbox"):
        raise BellmanError(unknown("layout", layout, LAYOUTS))
    return layout.lower() != "quantecon"


def _stacked(array: Any) -> tuple[tuple[int, ...], Any]:
    """Its shape, and the array: if that has three axes, as a list of dense or sparse matrices."""
    is_listed = isinstance(array, list | tuple) or getattr(array, "dtype", None) == "object"
    if not (is_listed and len(array) and np.ndim(array[0]) == 2):
        whole = array.toarray() if sparse.issparse(array) else np.asarray(array)
        return whole.shape, whole
    matrices = [sparse.csr_array(x) if sparse.issparse(x) else np.asarray(x) for x in array]
    (shape,) = {matrix.shape for matrix in matrices}
    return (len(matrices), *shape), matrices


def _by_number(array: Any) -> Any:
    """With each labelled axis that counts from 0 put in that order."""
    if isinstance(array, list | tuple) and any(map(is_labelled, array)):
        return list(map(_by_number, array))
    for axis, labels in enumerate(array.axes if is_labelled(array) else ()):
        places = {str(label): place for place, label in enumerate(labels)}
        if places.keys() == (counted := dict.fromkeys(map(str, range(len(labels))))).keys():
            array = array.take(list(map(places.get, counted)), axis=axis)
    return array


def _check_labels(P: Any, R: Any, action_first: bool) -> None:
    """Arrays go by position, so any labels must put the states, and the actions, in one order."""
    frames = [x for own in (P, R) if isinstance(own, list | tuple) for x in own if is_labelled(x)]
    states, actions = [x.columns for x in frames if x.ndim == 2], list[Any]()
    (states if action_first else actions).extend(x.index for x in frames)
    for axes, labels in zip((states, actions), R.axes if is_labelled(R) else (), strict=False):
        axes.append(labels)
    for kind, axes in {"states": states, "actions": actions}.items():
        if len({tuple(map(str, axis)) for axis in axes}) > 1:
            raise BellmanError(
                f"the labels of P and R do not all list the {kind} in the same order"
            )


def terminal_states(given: Any, size: int) -> list[int]:
    """From their numbers, or from a truth value for each state."""
    items = list(map(str, sequence(_by_number(given), "`terminal`")))
    if len(items) == size and {*items} <= {"True", "False"}:
        return [s for s, item in enumerate(items) if item == "True"]
    for item in {*items}.difference(map(str, range(size))):
        raise BellmanError(f"`terminal` names {item}, but the states are 0 to {size - 1}")
    return list(map(int, items))


def fields_from_arrays(P: Any, R: Any, layout: str, terminal: Any, sense: int) -> dict[str, Any]:
    """The fields of a model. R is R[s], R[s, a], or shaped like P."""
    action_first = _action_first(layout)
    _check_labels(P := _by_number(P), R := _by_number(R), action_first)
    try:
        (shape, P), (paid, R) = _stacked(P), _stacked(R)
    except (TypeError, ValueError, LookupError):
        raise BellmanError("P and R must be arrays, with rows of equal length") from None
    size = (shape[1], shape[0], *shape[2:]) if action_first and len(shape) > 1 else shape
    is_square = len(size) == 3 and all(size) and size[0] == size[2]
    if not is_square or paid != (shape if len(paid) == 3 else size[: len(paid)]):
        given = f"P has the shape {shape} and R {paid}"
        raise BellmanError(f"{given}, which does not fit the {layout} layout")
    table: Table = {}
    for i, matrix in enumerate(P):
        rows, afters = (matrix != 0).nonzero()
        empty = np.setdiff1d(np.arange(shape[1]), rows)  # kept, to be reported
        rows, afters = np.append(rows, empty), np.append(afters, 0 * empty)
        s, a = (rows, 0 * rows + i) if action_first else (0 * rows + i, rows)
        rewards = R[i][rows, afters] if len(paid) == 3 else R[(s, a)[: len(paid)]]
        columns = s.tolist(), a.tolist(), afters.tolist(), matrix[rows, afters]
        for row in zip(*columns, np.broadcast_to(rewards, len(rows)), strict=True):
            table.setdefault(row[:2], []).append(row)
    return _fields(table, size[0], terminal, sense)


def fields_from_pairs(
    Q: Any, R: Any, indices: list[Any], terminal: Any, sense: int
) -> dict[str, Any]:
    """QuantEcon's state-action pairs: row n of Q and of R is for the nth state and action."""
    Q = sparse.csr_array(Q) if sparse.issparse(Q) else np.asarray(Q)
    if len(indices) < 2 or Q.ndim != 2 or {np.shape(x) for x in (R, *indices)} != {Q.shape[:1]}:
        raise BellmanError("P needs a row for each entry of R, `s_indices` and `a_indices`")
    pairs, rewards = (
        list(zip(*(np.asarray(x).tolist() for x in indices), strict=True)),
        np.asarray(R),
    )
    if len({*pairs}) < len(pairs) or not {s for s, _ in pairs} <= {*range(Q.shape[1])}:
        raise BellmanError(f"each pair must come once, and the states are 0 to {Q.shape[1] - 1}")
    rows, afters = (Q != 0).nonzero()
    table: Table = {pair: [] for pair in pairs}
    for n, after, p in zip(rows.tolist(), afters.tolist(), Q[rows, afters], strict=True):
        table[pairs[n]].append((*pairs[n], after, p, rewards[n]))
    table |= {x: [(*x, 0, 0, rewards[n])] for n, x in enumerate(pairs) if not table[x]}
    return _fields(table, Q.shape[1], terminal, sense)


def _fields(table: Table, size: int, terminal: Any, sense: int) -> dict[str, Any]:
    """A reward of −inf, or a cost of inf, marks a missing action. A terminal state's rows are
    zero, or lead back to it."""
    ends = dict.fromkeys(terminal_states(terminal, size))

    def is_left_out(row: tuple[Any, ...]) -> bool:
        s, _, after, probability, reward = row
        is_at_rest = probability == 0 or (after == s and probability == 1 and reward == 0)
        return bool(reward == -sense * np.inf or (is_at_rest and s in ends))

    kept = (own for _, own in sorted(table.items()) if not any(map(is_left_out, own)))
    return {"transitions": [*chain(*kept)], "states": range(size), "terminal": [*ends]}


def arrays_of(mdp: Process, layout: str) -> tuple[Any, Any]:
    """Terminal states absorb. For pymdptoolbox, a missing action repeats the state's first."""
    if free := [name for name in mdp.parameters if name not in getattr(mdp.discount, "names", ())]:
        raise BellmanError(f"arrays need numbers; give values to {listed(free)} with `at`")
    action_first = _action_first(layout)
    actions = mdp.all_actions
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
        (s, a, END if terminated else after, probability, reward)
        for s, actions in table.items()
        for a, outcomes in actions.items()
        for probability, after, reward, terminated in outcomes
    ]
