"""The models on which claims are evaluated: small seeded ones, or the one that a user gives."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TypeAlias, cast

from flint import fmpq

from ..algebra.exact import ONE, ZERO, Exact
from ..errors import BellmanError
from ..logic.kernel.theory import Theory
from ..model.mdp import MDP, Choice, Outcome
from ..solve.evaluation import evaluate
from ..solve.optimal import Optimum

Table: TypeAlias = tuple[tuple[Exact, ...], ...]  # π(a|s), over all of the world's actions
Size: TypeAlias = tuple[str, int, int]  # style, states, actions
WORLDS_OF_A_SIZE = 60


class UndefinedError(Exception):
    """The term has no value here, or none that can be found. Nothing follows from it."""


class ImpossibleError(UndefinedError):
    """Conditioning on what cannot happen. A zero weight cancels it."""


class UnavailableError(ImpossibleError):
    """An action that the state does not have. Sums and maxima pass over it."""


class DivergentError(UndefinedError):
    """A series with no sum, or a matrix with no inverse."""


class World:
    """An MDP in which every state has the same numbered actions. Terminal states absorb."""

    def __init__(self, mdp: MDP, acyclic: bool = False, picks: Sequence[int] | None = None) -> None:
        self.picks = picks  # of the optimal policy, if it is one case among several
        self.mdp, self.gamma, self.acyclic = mdp, mdp.discount, acyclic
        self.action_names = list(dict.fromkeys(c.action for row in mdp.choices for c in row))
        self.states, self.actions = range(len(mdp.states)), range(len(self.action_names))
        self.choices = [
            {self.action_names.index(c.action): c for c in row}
            or dict.fromkeys(self.actions, Choice.of("", [Outcome(s, ONE, ZERO)]))
            for s, row in enumerate(mdp.choices)
        ]
        outcomes = (o for row in self.choices for choice in row.values() for o in choice.outcomes)
        self.rewards = list(dict.fromkeys(outcome.reward for outcome in outcomes))
        self._values: dict[int, tuple[Table, Sequence[Exact]]] = {}

    def choice(self, s: int, a: int) -> Choice:
        if a not in self.choices[s]:
            raise UnavailableError(f"{self.mdp.states[s]} has no action {self.action_names[a]}")
        return self.choices[s][a]

    def taking(self, actions: Sequence[int]) -> Table:
        return tuple(tuple(ONE if a == pick else ZERO for a in self.actions) for pick in actions)

    def following(self, policy: Table) -> MDP:
        rows = zip(policy, self.choices, self.mdp.choices, strict=True)
        return replace(
            self.mdp,
            policy=tuple(
                tuple(weights[a] for a in own) if row else () for weights, own, row in rows
            ),
        )

    def values(self, policy: Table) -> Sequence[Exact]:
        if id(policy) not in self._values:
            if len(self._values) > 64:
                self._values.clear()
            try:
                values = evaluate(self.following(policy)).values
            except BellmanError as error:
                raise UndefinedError(error.cause) from None
            self._values[id(policy)] = policy, cast(Sequence[Exact], values)
        return self._values[id(policy)][1]

    def _table(self, mdp: MDP) -> Table:
        rows = (
            dict(zip(own, weights or (ONE,), strict=False))
            for own, weights in zip(self.choices, mdp.weights, strict=True)
        )
        return tuple(tuple(row.get(a, ZERO) for a in self.actions) for row in rows)

    @cached_property
    def policy(self) -> Table:
        if self.mdp.policy is None:
            raise UndefinedError("the model has no policy")
        return self._table(self.mdp)

    @cached_property
    def uniform(self) -> Table:
        return tuple(
            tuple(fmpq(int(a in row), len(row)) for a in self.actions) for row in self.choices
        )

    @cached_property
    def optimal(self) -> Table:
        if self.picks is not None:
            return self._table(self.mdp.choosing(self.picks))
        try:
            optimum = Optimum(self.mdp)
            always = (x for x in optimum.regions if not x.conditions and not x.interval)
            region = next(always, None) or optimum.only_region
        except BellmanError:
            raise UndefinedError(
                "the optimal policy depends on the symbols; give them values"
            ) from None
        return self._table(self.mdp.choosing(region.picks))

    @cached_property
    def returns(self) -> list[Exact]:
        """Every return that can occur."""
        if not self.acyclic:
            raise UndefinedError("returns take infinitely many values")
        found: dict[int, list[Exact]] = {self.states[-1]: [ZERO]}
        for s in reversed(self.states[:-1]):
            outcomes = (o for choice in self.choices[s].values() for o in choice.outcomes)
            found[s] = list(
                dict.fromkeys(o.reward + self.gamma * g for o in outcomes for g in found[o.state])
            )
        return list(dict.fromkeys(g for returns in found.values() for g in returns))


def distribution(generator: random.Random, size: int, style: str) -> list[Exact]:
    if style == "generic":
        weights = [generator.randint(1, 4) for _ in range(size)]
    else:
        picks = [generator.randrange(size) for _ in range(1 if style == "edge" else 2)]
        weights = [picks.count(n) for n in range(size)]
    return [fmpq(weight, sum(weights)) for weight in weights]


def world_for(theory: Theory, size: Size, seed: int) -> World:
    """A seeded model, with a discount that the theory allows. At γ = 1 its episodes end."""
    world = random_world(size, seed % WORLDS_OF_A_SIZE, theory.reward_on)
    if not theory.domain.violated({"gamma": world.gamma}):
        return world
    gamma = theory.domain.range("gamma").sample().low
    size = size if gamma < 1 else ("acyclic", size[1] + 1 + seed % 3, size[2])
    return random_world(size, seed % WORLDS_OF_A_SIZE, theory.reward_on, gamma)


@lru_cache(maxsize=4096)
def random_world(size: Size, seed: int, reward_on: str, discount: fmpq | None = None) -> World:
    """`simple` has plain numbers; `generic` no zeros or ties; `edge` sure moves and extreme γ."""
    style, states, actions = size
    generator = random.Random(f"{size}{seed}")
    discounts = {
        "simple": [(1, 2)],
        "steep": [(999, 1000)],
        "edge": [(9, 10), (99, 100), (1, 2), (1, 10), (9, 10), (0, 1)],
    }
    gamma = fmpq(*generator.choice(discounts.get(style, [(2, 3), (3, 5), (3, 4)])))
    gamma, style = gamma if discount is None else discount, style.replace("steep", "edge")
    pool = {"simple": [1, 0, 1, 2], "edge": [-1, 0, 1, 2]}.get(style) or generator.sample(
        [-3, -1, 2, 5, 7], 3
    )
    of_state = [generator.choice(pool) for _ in range(states - 1)] + [
        0 if style == "acyclic" else pool[0]
    ]

    def outcomes(s: int) -> Iterator[Outcome]:
        first = min(s + 1, states - 1) if style == "acyclic" else 0
        for after, p in enumerate(
            distribution(generator, states - first, style.replace("acyclic", "generic")), first
        ):
            rewards = (
                [generator.choice(pool)]
                if style in ("simple", "edge")
                else generator.sample(pool, 2)
            )
            if reward_on or (style == "acyclic" and s == states - 1):
                rewards = [of_state[after if reward_on == "next" else s]]
            for reward, share in zip(
                rewards, distribution(generator, len(rewards), "generic"), strict=True
            ):
                yield Outcome(after, p * share, fmpq(reward))

    choices = tuple(
        tuple(Choice.of(f"a{a}", outcomes(s)) for a in range(actions)) for s in range(states)
    )
    policy = tuple(
        tuple(distribution(generator, actions, style.replace("acyclic", "generic")))
        for _ in choices
    )
    return World(
        MDP(tuple(f"s{s}" for s in range(states)), choices, gamma, policy), style == "acyclic"
    )
