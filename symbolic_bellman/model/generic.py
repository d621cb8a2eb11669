"""An MDP from nothing but its sizes."""

from __future__ import annotations

from typing import Any

from ..algebra.exact import symbol
from ..errors import BellmanError
from .policies import free_distribution

MOST_SYMBOLS = 2_000


def generic_rows(states: int, actions: int) -> list[tuple[Any, ...]]:
    if states < 1 or actions < 1 or states * states * actions > MOST_SYMBOLS:
        raise BellmanError(
            f"a generic MDP needs a state and an action, and at most {MOST_SYMBOLS:,} symbols"
        )
    names = [f"s{i}" for i in range(states)]
    return [
        (s, a, after, probability, symbol(f"R_{s}_{a}"))
        for s in names
        for a in (f"a{i}" for i in range(actions))
        for after, probability in zip(
            names, free_distribution([f"P_{s}_{a}_{x}" for x in names]), strict=True
        )
    ]
