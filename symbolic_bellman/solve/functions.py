"""Closed forms as NumPy functions. They cancel badly in floats, so each point is exact."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from flint import fmpq

from ..algebra.atoms import near
from ..algebra.exact import Exact, symbols_of
from ..algebra.maxima import Maxima
from ..errors import BellmanError, listed
from ..model.labelled import is_labelled
from ..model.mdp import MDP

Values = Sequence[Exact | float]
Point = dict[str, Exact]


class Function:
    """`valid_at` gives the values: closed forms, or others at a point where those have a gap.

    They take the last axis, unless there is a `single` one. NaN stands where there is no value.
    """

    def __init__(
        self,
        mdp: MDP,
        arms: Mapping[str, tuple[Exact, ...]],
        valid_at: Callable[[Point], Values],
        single: bool,
    ) -> None:
        self.valid_at, self.single, self.maxima = valid_at, single, Maxima(mdp.domain)
        self.maxima.arms = dict(arms)
        values = valid_at({})
        finite = [value for value in values if not isinstance(value, float)]
        inside = symbols_of(*finite, *(arm for row in arms.values() for arm in row))
        self.names, self.size = (
            sorted({*mdp.free_names, *inside} - {*arms, *mdp.atoms}),
            len(values),
        )
        self.mdp = mdp

    def __call__(self, *positional: Any, **named: Any) -> Any:
        given = {**dict(zip(self.names, positional, strict=False)), **named}
        if sorted(given) != self.names or len(positional) + len(named) != len(self.names):
            raise BellmanError(f"the function takes one value for each of: {listed(self.names)}")
        if len({tuple(map(tuple, x.axes)) for x in given.values() if is_labelled(x)}) > 1:
            raise BellmanError("the pandas arguments do not have the same labels in the same order")
        grids = np.broadcast_arrays(*(np.asarray(x, float) for x in given.values()))
        shape = grids[0].shape if grids else ()
        result = np.full((*shape, self.size), np.nan)
        for index in np.ndindex(*shape):
            numbers = [float(grid[index]) for grid in grids]
            if all(map(math.isfinite, numbers)):
                exact = (fmpq(*number.as_integer_ratio()) for number in numbers)
                point: Point = dict(zip(given, exact, strict=True))
                with suppress(BellmanError, ZeroDivisionError):
                    point |= self._atoms_at(point)
                    result[index] = [self._at(value, point) for value in self.valid_at(point)]
        return result[..., 0][()] if self.single else result

    def _atoms_at(self, point: Point) -> Point:
        atoms = self.mdp.atoms
        if not atoms:
            return {}
        from ..algebra.bridge import to_sympy

        inner = (x for atom in atoms.values() for x in atom.free_symbols)
        numbers = {x: to_sympy(point[x.name]) for x in inner}
        found = {name: atom.xreplace(numbers) for name, atom in atoms.items()}
        if not all(x.evalf().is_real and x.is_finite is not False for x in found.values()):
            raise ZeroDivisionError
        return {name: near(x) for name, x in found.items()}

    def _at(self, value: Exact | float, point: Point) -> float:
        if isinstance(value, float):
            return value
        try:
            exact: Any = self.maxima.at(value, point)
        except ZeroDivisionError:
            return math.nan
        try:
            return int(exact.p) / int(exact.q)
        except OverflowError:
            return math.inf if exact > 0 else -math.inf
