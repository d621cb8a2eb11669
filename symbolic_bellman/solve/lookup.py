"""Results by state, or by state and action. An entry is made only when it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ..model.mdp import MDP


class Lookup(dict[Any, Any]):
    """Names are matched by their text. It is a dict, since pandas aligns only those by label."""

    # Those of dict would not make the entries.
    get: Any = Mapping.get
    items: Any = Mapping.items
    values: Any = Mapping.values
    __contains__: Any = Mapping.__contains__
    __eq__: Any = Mapping.__eq__

    def __init__(
        self,
        places: Mapping[Any, Any],
        make: Callable[[Any], Any],
        axes: Sequence[Sequence[str]] = (),
    ) -> None:
        super().__init__(dict.fromkeys(places))
        self._places, self._make, self._axes = places, make, axes

    def __getitem__(self, key: Any) -> Any:
        is_pair = isinstance(key, tuple) and str(key) not in self._places
        name = tuple(map(str, key)) if is_pair else str(key)
        if super().__getitem__(name) is None:
            self[name] = self._make(self._places[name])
        return super().__getitem__(name)

    def __iter__(self) -> Iterator[Any]:
        return super().__iter__()  # so that dict(self) goes through __getitem__

    def __repr__(self) -> str:
        return repr(dict(self))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        return numpy.array(list(self.values()), dtype)

    def to_numpy(self, exact: bool = False) -> Any:
        """In the order of `mdp.states`. Pairs make a matrix, with NaN where there is no such pair.

        The entries are floats, unless they have symbols or `exact` ones are asked for.
        """
        import numpy

        values = list(self.values())
        is_numeric = not exact and not any(x.free_symbols for x in values)
        flat = numpy.array(values, float if is_numeric else object)
        if not self._axes:
            return flat
        rows, columns = ({name: n for n, name in enumerate(axis)} for axis in self._axes)
        matrix = numpy.full((len(rows), len(columns)), numpy.nan, flat.dtype)
        for (row, column), value in zip(self, flat, strict=True):
            matrix[rows[row], columns[column]] = value
        return matrix

    def to_pandas(self, exact: bool = False) -> Any:
        """A Series by state or, for pairs, a DataFrame."""
        import pandas

        if self._axes:
            return pandas.DataFrame(self.to_numpy(exact), *map(list, self._axes))
        return pandas.Series(self.to_numpy(exact), list(self))


def frame_of(V: Lookup, Q: Lookup, exact: bool) -> Any:
    frame = Q.to_pandas(exact).add_prefix("Q ")
    frame.insert(0, "V", V.to_pandas(exact))
    return frame


def by_state(mdp: MDP, make: Callable[[int], Any]) -> Lookup:
    return Lookup({state: s for s, state in enumerate(mdp.states)}, make)


def by_action(mdp: MDP, make: Callable[[int, int], Any]) -> Lookup:
    places = {
        (state, choice.action): (s, a)
        for s, state in enumerate(mdp.states)
        for a, choice in enumerate(mdp.choices[s])
    }
    return Lookup(places, lambda place: make(*place), (mdp.states, mdp.all_actions))


def by_two_states(mdp: MDP, make: Callable[[int, int], Any]) -> Lookup:
    numbered = list(enumerate(mdp.states))
    places = {(one, other): (s, t) for s, one in numbered for t, other in numbered}
    return Lookup(places, lambda place: make(*place), (mdp.states, mdp.states))
