"""Families of classic problems, in any size. Further keywords are those of a model file."""

from __future__ import annotations

from itertools import product
from math import exp, factorial
from typing import Any

from flint import fmpq

from . import limits
from .algebra.exact import ONE, Exact
from .errors import BellmanError
from .memory import seldom_collected
from .model.mdp import MDP, Choice, Outcome
from .model.scalars import Scalars
from .model.structured import whole_number

POISSON_UNIT = 10**9


def _size(given: object, least: int, most: int) -> int:
    if (size := whole_number(given, "the size", most)) < least:
        raise BellmanError(f"the size must be at least {least}")
    return size


def gambler(goal: int = 100, p: Any = "0.4", discount: Any = 1, **keys: Any) -> MDP:
    """Sutton and Barto's Example 4.3: stake any part of the capital; reaching the goal pays 1."""
    goal, win = _size(goal, 2, 2000), Scalars()(p, "p")
    rows = [
        row
        for s in range(1, goal)
        for stake in range(1, min(s, goal - s) + 1)
        for row in (
            (s, stake, s + stake, p, int(s + stake == goal)),
            (s, stake, s - stake, 1 - win, 0),
        )
    ]
    return MDP.from_rows(rows, discount, terminal=[0, goal], **keys)


def river_swim(states: int = 6, discount: Any = "gamma", **keys: Any) -> MDP:
    """Drift left for 0.005 at the bank, or swim right against the current for 1 at the far end."""
    last = _size(states, 2, limits.TRANSITIONS // 4) - 1
    rows: list[Any] = []
    for s in range(last + 1):
        rows.append((s, "left", max(s - 1, 0), 1, "0.005" if s == 0 else 0))
        ways = [(0, "0.4"), (1, "0.6")] if s == 0 else [(-1, "0.05"), (0, "0.6"), (1, "0.35")]
        ways = [(-1, "0.4"), (0, "0.6")] if s == last else ways
        rows += [(s, "right", s + way, p, int(s + way == s == last)) for way, p in ways]
    return MDP.from_rows(rows, discount, **{"start": 0, **keys})


def forest(states: int = 3, fire: Any = "0.1", discount: Any = "gamma", **keys: Any) -> MDP:
    """As in the MDP Toolbox: the oldest forest pays 4 to keep and 2 to cut, others 1 to cut."""
    last, burns = _size(states, 2, limits.TRANSITIONS // 3) - 1, Scalars()(fire, "fire")
    rows: list[Any] = []
    for s in range(last + 1):
        kept = 4 * (s == last)
        rows += [(s, "wait", 0, fire, kept), (s, "wait", min(s + 1, last), 1 - burns, kept)]
        rows.append((s, "cut", 0, 1, 2 if s == last else min(s, 1)))
    return MDP.from_rows(rows, discount, **keys)


def machine_replacement(
    ages: int = 91, renewal: Any = "0.6", discount: Any = "gamma", **keys: Any
) -> MDP:
    """A part of age k fails with probability (10 + k)/100, and the oldest surely. That costs 1."""
    last = _size(ages, 2, 91) - 1
    rows: list[Any] = []
    for k in range(last + 1):
        fails = ONE if k == last else fmpq(10 + k, 100)
        rows += [(k, "keep", 0, fails, 1), (k, "keep", min(k + 1, last), 1 - fails, 0)]
        rows.append((k, "renew", 0, 1, renewal))
    return MDP.from_rows(rows, discount, objective="cost", **keys)


def baird(discount: Any = "gamma") -> dict[str, Any]:
    """Baird's star, as in Sutton and Barto's Figure 11.1: the arguments for `linear_td`."""
    outer = range(1, 7)
    rows: list[Any] = [(s, "solid", 7, 1, 0) for s in range(1, 8)]
    rows += [(s, "dashed", t, "1/6", 0) for s in range(1, 8) for t in outer]
    features = {s: [*(2 * (k == s) for k in range(1, 8)), 1] for s in outer} | {7: [0] * 6 + [1, 2]}
    return {
        "mdp": MDP.from_rows(rows, discount),
        "features": features,
        "policy": dict.fromkeys(features, "solid"),
        "behaviour": dict.fromkeys(features, {"solid": "1/7", "dashed": "6/7"}),
    }


def jacks_car_rental(cars: int = 20, moves: int = 5, discount: Any = "0.9") -> MDP:
    """Sutton and Barto's Example 4.2. The state "3,5" has three cars at the first lot and five at
    the second; the action 2 moves two to the second. Probabilities have nine decimals."""
    cars, moves = _size(cars, 1, 20), _size(moves, 0, 20)
    lots, counts = (_lot(cars, 3, 3), _lot(cars, 4, 2)), range(cars + 1)
    states = list(product(counts, counts))
    days = {}
    for x, y in states:
        (first, earned), (second, more) = lots[0][x], lots[1][y]
        chances = (p * q for p, q in product(first, second))
        days[x, y] = {s: p for s, p in enumerate(chances) if p}, earned + more

    def choice(x: int, y: int, moved: int) -> Choice:
        after, earned = days[min(x - moved, cars), min(y + moved, cars)]
        reward = earned - 2 * abs(moved)
        return Choice(
            str(moved), tuple([Outcome(s, p, reward) for s, p in after.items()]), reward, after
        )

    with seldom_collected():
        choices = tuple(
            tuple(choice(x, y, a) for a in range(-min(y, moves), min(x, moves) + 1))
            for x, y in states
        )
    return MDP(
        tuple(f"{x},{y}" for x, y in states),
        choices,
        Scalars().share(discount, "the discount"),
        decimals=True,
    )


def _lot(cars: int, asked: int, returned: int) -> list[tuple[list[Exact], Exact]]:
    """For each number of cars in the morning: the law of the evening's, and the mean takings."""

    def poisson(mean: int, most: int) -> list[float]:
        below = [exp(-mean) * mean**k / factorial(k) for k in range(most)]
        return [*below, max(1 - sum(below), 0)]

    found: list[tuple[list[Exact], Exact]] = []
    for morning in range(cars + 1):
        evening, rentals = [0.0] * (cars + 1), poisson(asked, morning)
        for rented, p in enumerate(rentals):
            for back, q in enumerate(poisson(returned, cars - morning + rented)):
                evening[morning - rented + back] += p * q
        units = [round(p * POISSON_UNIT) for p in evening]
        units[units.index(max(units))] += POISSON_UNIT - sum(units)
        takings = round(10 * POISSON_UNIT * sum(k * p for k, p in enumerate(rentals)))
        found.append(
            (list[Exact](fmpq(n, POISSON_UNIT) for n in units), fmpq(takings, POISSON_UNIT))
        )
    return found
