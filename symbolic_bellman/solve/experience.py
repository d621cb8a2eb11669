"""Returns, Monte Carlo averages and temporal-difference updates, from given experience."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..algebra.domain import Domain
from ..algebra.exact import ONE, ZERO, Exact, bounded
from ..algebra.maxima import Maxima
from ..errors import BellmanError, TooLargeError
from ..model.labelled import by_label
from ..model.mdp import MDP
from ..model.process import discount_range
from ..model.scalars import Scalars
from ..model.structured import mapping, sequence
from ..notation.arithmetic import names_in
from ..render.blocks import Block, Inline, Table
from ..render.shown import Shown
from .candidates import state_values
from .lookup import Lookup
from .sweeps import bellman_operator, step_range
from .tables import Formulas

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
        by_action: bool = False,
    ) -> None:
        assume = sequence(assume, "`assume`")
        self.read, self.by_action = Scalars(names_in(map(str, assume))), by_action
        self.gamma = self.read.share(discount, "the discount")
        self.alpha = None if step_size is None else self.read.share(step_size, "the step size")
        ranges = [constraint for text in assume for constraint in self.read.constraints(text)]
        self.maxima = Maxima(
            Domain([*ranges, *discount_range(self.gamma), *step_range(self.alpha)])
        )
        self.formulas = Formulas(self.read.sympy_symbols, self.maxima, decimals=True)
        self.table: dict[Key, Exact] = {}
        for key, entry in mapping({} if start is None else start, "`start`").items():
            if by_action and isinstance(entry := by_label(entry), Mapping):
                self.table.update({self.key((key, a)): self.read(q) for a, q in entry.items()})
            else:
                self.table[self.key(key)] = self.read(entry)
        self.exact: list[Update] = []
        self.visits: dict[Key, int] = {}

    def key(self, place: Any) -> Key:
        if not self.by_action:
            return str(place)
        if not isinstance(place, tuple) or len(place) != 2:
            raise BellmanError(f"an entry of Q needs a state and an action, not just {place}")
        return str(place[0]), str(place[1])

    def __getitem__(self, place: Any) -> Exact:
        return self.table.get(self.key(place), ZERO)

    def move(self, place: Any, target: Exact) -> None:
        """new = old + α (target − old). With no step size, α = 1/n makes it the average."""
        key = self.key(place)
        self.visits[key] = self.visits.get(key, 0) + 1
        alpha = ONE / self.visits[key] if self.alpha is None else self.alpha
        error = target - self[key]
        try:
            self.table[key] = bounded(self[key] + alpha * error)
        except TooLargeError:
            cause = f"the exact values grow too large at step {len(self.exact) + 1}"
            raise TooLargeError(f"{cause}; use fewer steps or symbols") from None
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
            text = self.formulas.text(value)
            if isinstance(key, tuple):
                result.setdefault("Q", {}).setdefault(key[0], {})[key[1]] = text
            else:
                result.setdefault("V", {})[key] = text
        return result

    def blocks(self) -> list[Block]:
        rows: list[list[Inline]] = [
            [str(n), key if isinstance(key, str) else ", ".join(key), *numbers]
            for n, (key, *numbers) in enumerate(self._converted(self.formulas.tree), 1)
        ]
        return [Table(["Step", "Entry", "Target", "Error", "New value"], rows)]


def _steps(experience: Iterable[Any], *shapes: str) -> list[Sequence[Any]]:
    steps = sequence(experience, "experience")
    lengths = [shape.count(",") + 1 for shape in shapes]
    for step in steps:
        if not isinstance(step, list | tuple) or len(step) not in lengths:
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
    first, repeated = (list(map(read, sequence(x, "the rewards"))) for x in (rewards, tail))
    G = exact_returns(first, read.share(discount, "the discount"), repeated)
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
    runs = [_steps(episode, "(state, reward)", "(state, action, reward)") for episode in episodes]
    lengths = {len(step) for steps in runs for step in steps}
    if len(lengths) > 1:
        raise BellmanError("either every step of experience has an action, or none has")
    updates = Updates(start, discount, step_size, by_action=lengths == {3})
    for steps in runs:
        rewards = [updates.read(step[-1], "the reward") for step in steps]
        seen = set()
        for step, G in zip(steps, exact_returns(rewards, updates.gamma), strict=False):
            key = updates.key(tuple(step[:2]) if updates.by_action else step[0])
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
    shapes = "(state, reward, next state)", "(state, action, reward, next state)"
    for s, *_, r, after in _steps(experience, *shapes):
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
    Q = Updates(start, discount, step_size, by_action=True)
    steps = _steps(experience, "(state, action, reward, next state, next action)")
    for s, a, r, after, then in steps:
        Q.move((s, a), Q.read(r) + Q.gamma * Q[after, then])
    return Q


def q_learning(
    experience: Iterable[Any],
    step_size: Any = "alpha",
    discount: Any = "gamma",
    *,
    start: Any = None,
    actions: Any = None,
    assume: Iterable[str] = (),
) -> Updates:
    """On steps of (state, action, reward, next state).

    The max runs over `actions`, a list or a mapping by state. By default a state has the actions
    that `start` gives it or, if it has none there, every action that occurs.
    `assume` gives the ranges of symbols, which may decide a max.
    """
    Q = Updates(start, discount, step_size, assume, by_action=True)
    steps = _steps(experience, "(state, action, reward, next state)")
    available = _available(actions, list(Q.table), [Q.key((s, a)) for s, a, *_ in steps])
    for s, a, r, after in steps:
        best = Q.maxima.max([Q[after, action] for action in available(str(after))] or [ZERO])
        Q.move((s, a), Q.read(r) + Q.gamma * best)
    return Q


def _available(actions: Any, given: list[Key], taken: list[Key]) -> Callable[[str], list[Any]]:
    """A function from a state to its actions."""
    own: dict[str, list[Any]] = {}
    if isinstance(actions, Mapping):
        own = {str(state): sequence(row, "`actions`") for state, row in actions.items()}
        every = []
    elif actions is not None:
        every = sequence(actions, "`actions`")
    else:
        pairs = sorted({*given, *taken})
        own = {pair[0]: [] for pair in given}
        for pair in pairs:
            own.get(pair[0], []).append(pair[1])
        every = sorted({pair[1] for pair in pairs})
    return lambda state: own.get(state, every)


def expected_td(mdp: MDP, V: Any, step_size: Any = "alpha", policy: Any = None) -> Updates:
    """The mean TD(0) update of each state under the model, all from the same V."""
    mdp = mdp.with_policy(policy).knowing(V, step_size)
    values = state_values(mdp, V, complete=False)
    targets = bellman_operator(mdp, values).history[-1]
    updates = Updates(dict(zip(mdp.states, values, strict=True)), mdp.discount, step_size)
    updates.read.sympy_symbols.update(mdp.sympy_symbols)
    for state, row, target in zip(mdp.states, mdp.choices, targets, strict=True):
        if row:
            updates.move(state, target)
    return updates
