"""Returns, Monte Carlo averages and temporal-difference updates, from given experience."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..algebra.domain import Constraint, Domain
from ..algebra.exact import ZERO, Exact, Ratio, bounded
from ..algebra.maxima import Maxima
from ..document.blocks import Block, Inline, Table
from ..document.shown import Shown
from ..errors import BellmanError
from ..model.mdp import MDP, discount_range
from ..model.scalars import Scalars
from .candidates import state_values
from .sweeps import bellman_operator
from .tables import Formulas, Lookup

Key = str | tuple[str, str]


class Update(NamedTuple):
    key: Key
    target: Any
    error: Any
    new: Any


class Updates(Shown):
    """Each update's target, error and new value, and the table `V` or `Q` that they end in."""

    def __init__(
        self,
        start: Mapping[Any, Any] | None,
        discount: Any,
        step_size: Any,
        assume: Iterable[str] = (),
    ) -> None:
        self.read = Scalars()
        self.gamma = _discount(self.read, discount)
        self.alpha = None if step_size is None else self.read(step_size, "the step size")
        ranges = [c for text in assume for c in self.read.constraints(text)] + discount_range(
            self.gamma
        )
        if isinstance(self.alpha, Ratio):
            ranges += [Constraint(self.alpha, True), Constraint(1 - self.alpha)]
        self.maxima = Maxima(Domain(ranges))
        self.formulas = Formulas(self.read.sympy_symbols, self.maxima, decimals=True)
        self.table: dict[Key, Exact] = {}
        for key, entry in (start or {}).items():
            row = (
                {(key, a): q for a, q in entry.items()}
                if isinstance(entry, Mapping)
                else {key: entry}
            )
            self.table.update({_key(place): self.read(value) for place, value in row.items()})
        self.exact: list[Update] = []
        self.visits: dict[Key, int] = {}

    def __getitem__(self, key: Any) -> Exact:
        return self.table.get(_key(key), ZERO)

    def move(self, key: Any, target: Exact) -> None:
        """new = old + α (target − old). With no step size, α = 1/n makes it the average."""
        key = _key(key)
        self.visits[key] = self.visits.get(key, 0) + 1
        error = target - self[key]
        self.table[key] = bounded(
            self[key] + (error / self.visits[key] if self.alpha is None else self.alpha * error)
        )
        self.exact.append(Update(key, target, error, self.table[key]))

    def _converted(self, convert: Callable[[Exact], Any]) -> list[Update]:
        return [Update(key, *map(convert, numbers)) for key, *numbers in self.exact]

    @property
    def steps(self) -> list[Update]:
        return self._converted(self.formulas.sympy)

    @property
    def V(self) -> Lookup:
        return Lookup(self.table, self.formulas.sympy)

    Q = V

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = {
            "steps": [update._asdict() for update in self._converted(self.formulas.text)]
        }
        for key, value in self.table.items():
            if isinstance(key, tuple):
                result.setdefault("Q", {}).setdefault(key[0], {})[key[1]] = self.formulas.text(
                    value
                )
            else:
                result.setdefault("V", {})[key] = self.formulas.text(value)
        return result

    def blocks(self) -> list[Block]:
        rows: list[list[Inline]] = [
            [str(n), key if isinstance(key, str) else ", ".join(key), *numbers]
            for n, (key, *numbers) in enumerate(self._converted(self.formulas.tree), 1)
        ]
        return [Table(["Step", "Entry", "Target", "Error", "New value"], rows)]


def _key(key: Any) -> Key:
    return (str(key[0]), str(key[1])) if isinstance(key, tuple) else str(key)


def _discount(read: Scalars, discount: Any) -> Exact:
    gamma = read(discount, "the discount")
    if not isinstance(gamma, Ratio) and not 0 <= gamma <= 1:
        raise BellmanError(f"the discount must be from 0 to 1, not {discount}")
    return gamma


def _steps(experience: Iterable[Any], *shapes: str) -> list[Sequence[Any]]:
    steps = list(experience)
    for step in steps:
        if not isinstance(step, list | tuple) or len(step) not in [
            shape.count(",") + 1 for shape in shapes
        ]:
            raise BellmanError(f"each step of experience is {' or '.join(shapes)}, not {step}")
    return steps


def exact_returns(
    rewards: Sequence[Exact], gamma: Exact, tail: Sequence[Exact] = ()
) -> list[Exact]:
    """G_0, G_1, ... by G_t = r + γ G_{t+1}. After the rewards, `tail` repeats for ever."""
    G = [ZERO if not any(tail) else exact_returns(tail, gamma)[0]]
    if any(tail):
        if gamma == 1:
            raise BellmanError(
                "with discount 1, rewards that repeat for ever have no finite return"
            )
        G[0] /= 1 - gamma ** len(tail)
    for reward in reversed(rewards):
        G.append(bounded(reward + gamma * G[-1]))
    return G[::-1]


def returns(rewards: Iterable[Any], discount: Any = "gamma", tail: Iterable[Any] = ()) -> list[Any]:
    """The return from each time on, as SymPy. After the rewards, `tail` repeats for ever."""
    read = Scalars()
    G = exact_returns(list(map(read, rewards)), _discount(read, discount), list(map(read, tail)))
    return list(map(Formulas(read.sympy_symbols).sympy, G))


def monte_carlo(
    episodes: Iterable[Any],
    discount: Any = "gamma",
    *,
    first_visit: bool = True,
    step_size: Any = None,
    start: Any = None,
) -> Updates:
    """Average returns. Steps of (state, reward) give V, and of (state, action, reward) give Q."""
    updates = Updates(start, discount, step_size)
    for episode in episodes:
        steps = _steps(episode, "(state, reward)", "(state, action, reward)")
        seen = set()
        for step, G in zip(
            steps,
            exact_returns([updates.read(step[-1]) for step in steps], updates.gamma),
            strict=False,
        ):
            key = _key(step[0] if len(step) == 2 else tuple(step[:2]))
            if not (first_visit and key in seen):
                updates.move(key, G)
            seen.add(key)
    return updates


def td(
    experience: Iterable[Any],
    step_size: Any = "alpha",
    discount: Any = "gamma",
    *,
    start: Any = None,
) -> Updates:
    """TD(0) on steps of (state, reward, next state), where an action may follow the state."""
    V = Updates(start, discount, step_size)
    for s, *_, r, after in _steps(
        experience, "(state, reward, next state)", "(state, action, reward, next state)"
    ):
        V.move(s, V.read(r) + V.gamma * V[after])
    return V


def sarsa(
    experience: Iterable[Any],
    step_size: Any = "alpha",
    discount: Any = "gamma",
    *,
    start: Any = None,
) -> Updates:
    """On steps of (state, action, reward, next state, next action)."""
    Q = Updates(start, discount, step_size)
    for s, a, r, after, then in _steps(
        experience, "(state, action, reward, next state, next action)"
    ):
        Q.move((s, a), Q.read(r) + Q.gamma * Q[after, then])
    return Q


def q_learning(
    experience: Iterable[Any],
    step_size: Any = "alpha",
    discount: Any = "gamma",
    *,
    start: Any = None,
    actions: Any = None,
) -> Updates:
    """On steps of (state, action, reward, next state).

    The max runs over `actions`, a list or a mapping by state. By default a state has the actions
    that `start` gives it or, if it has none there, every action that occurs.
    """
    Q = Updates(start, discount, step_size)
    steps = _steps(experience, "(state, action, reward, next state)")
    given = [key for key in Q.table if isinstance(key, tuple)]
    pairs = [*given, *((str(s), str(a)) for s, a, *_ in steps)]
    for s, a, r, after in steps:
        if actions is None:
            own = any(state == str(after) for state, _ in given)
            available = {action for state, action in pairs if not own or state == str(after)}
        else:
            available = (
                {str(k): v for k, v in actions.items()}.get(str(after), ())
                if isinstance(actions, Mapping)
                else actions
            )
        best = Q.maxima.max([Q[after, action] for action in sorted(map(str, available))] or [ZERO])
        Q.move((s, a), Q.read(r) + Q.gamma * best)
    return Q


def expected_td(mdp: MDP, V: Any, step_size: Any = "alpha", policy: Any = None) -> Updates:
    """The mean TD(0) update of each state under the model, all from the same V."""
    values = state_values(mdp, V, complete=False)
    targets = bellman_operator(mdp, values, policy=policy).history[-1]
    updates = Updates(dict(zip(mdp.states, values, strict=True)), mdp.discount, step_size)
    for state, row, target in zip(mdp.states, mdp.choices, targets, strict=True):
        if row:
            updates.move(state, target)
    return updates
