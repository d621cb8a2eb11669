"""Results by state, or by state and action. An entry is made only when it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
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

    def __init__(self, places: Mapping[Any, Any], make: Callable[[Any], Any]) -> None:
        super().__init__(dict.fromkeys(places))
        self._places, self._make = places, make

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


def by_state(mdp: MDP, make: Callable[[int], Any]) -> Lookup:
    return Lookup({state: s for s, state in enumerate(mdp.states)}, make)


def by_action(mdp: MDP, make: Callable[[int, int], Any]) -> Lookup:
    places = {
        (state, choice.action): (s, a)
        for s, state in enumerate(mdp.states)
        for a, choice in enumerate(mdp.choices[s])
    }
    return Lookup(places, lambda place: make(*place))
