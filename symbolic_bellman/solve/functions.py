"""Closed forms as NumPy functions. They cancel badly in floats, so each point is exact."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from flint import fmpq

from ..algebra.exact import Exact, symbols_of
from ..algebra.maxima import Maxima
from ..errors import BellmanError, listed
from ..model.mdp import MDP

Values = Sequence[Exact | float]
Point = dict[str, Exact]


def numpy_function(
    mdp: MDP,
    values: Values,
    arms: Mapping[str, tuple[Exact, ...]],
    valid_at: Callable[[Point], Values],
    single: bool,
) -> Callable[..., Any]:
    """`valid_at` gives the `values`, or others at a point where those have a gap.

    They take the last axis, unless there is a `single` one. NaN stands where there is no value.
    """
    maxima = Maxima(mdp.domain)
    maxima.arms = dict(arms)
    finite = [value for value in values if not isinstance(value, float)]
    inside = symbols_of(*finite, *(arm for row in arms.values() for arm in row))
    names = sorted({*mdp.names, *inside} - {*arms})

    def at(value: Exact | float, point: Point) -> float:
        if isinstance(value, float):
            return value
        try:
            exact: Any = maxima.at(value, point)
        except ZeroDivisionError:
            return math.nan
        try:
            return int(exact.p) / int(exact.q)
        except OverflowError:
            return math.inf if exact > 0 else -math.inf

    def function(*positional: Any, **named: Any) -> Any:
        given = {**dict(zip(names, positional, strict=False)), **named}
        if sorted(given) != names or len(positional) + len(named) != len(names):
            raise BellmanError(f"the function takes one value for each of: {listed(names)}")
        grids = np.broadcast_arrays(*(np.asarray(x, float) for x in given.values()))
        shape = grids[0].shape if grids else ()
        result = np.full((*shape, len(values)), np.nan)
        for index in np.ndindex(*shape):
            numbers = [float(grid[index]) for grid in grids]
            if all(map(math.isfinite, numbers)):
                exact = (fmpq(*number.as_integer_ratio()) for number in numbers)
                point: Point = dict(zip(given, exact, strict=True))
                with suppress(BellmanError, ZeroDivisionError):
                    result[index] = [at(value, point) for value in valid_at(point)]
        return result[..., 0][()] if single else result

    return function
