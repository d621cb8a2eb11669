"""The data of a finite Markov decision process, and what can be read off it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

from ..algebra.atoms import ranges_of, reduced
from ..algebra.domain import Constraint, Domain
from ..algebra.exact import ONE, ZERO, Exact, Ratio, substitute, symbol, symbols_of
from ..errors import BellmanError, unknown
from ..render.blocks import Inline
from .scalars import Scalars
from .structured import is_array

Policy: TypeAlias = tuple[tuple[Exact, ...], ...]  # π(a|s), in the order of each state's choices
Layout: TypeAlias = tuple[tuple[int | None, ...], ...]  # a grid's states; None is a wall
AnyProcess = TypeVar("AnyProcess", bound="Process")


class Gridworld(NamedTuple):
    """All that a reader needs to work a grid's model out."""

    marks: Sequence[Sequence[str]]
    rules: Sequence[Inline]
    is_lettered: bool  # the marks name the states


class Outcome(NamedTuple):
    state: int
    probability: Exact
    reward: Exact


class Choice(NamedTuple):
    """An action in one state, with R(s,a) as `reward` and P(.|s,a) as `moves`."""

    action: str
    outcomes: tuple[Outcome, ...]
    reward: Exact
    moves: Mapping[int, Exact]

    @classmethod
    def of(cls, action: str, outcomes: Iterable[Outcome]) -> Choice:
        """From outcomes whose probabilities add to 1."""
        possible = tuple([outcome for outcome in outcomes if outcome.probability])
        moves: dict[int, Exact] = {}
        for state, probability, _ in possible:
            moves[state] = moves[state] + probability if state in moves else probability
        reward = possible[0].reward if possible else ZERO
        if any(o.reward is not reward for o in possible):
            reward = sum((o.probability * o.reward for o in possible if o.reward), ZERO)
        return cls(action, possible, reward, moves)

    @property
    def merged(self) -> Choice:
        """With one outcome for each next state and reward."""
        totals: dict[tuple[int, Exact], Exact] = {}
        for state, probability, reward in self.outcomes:
            totals[state, reward] = totals.get((state, reward), ZERO) + probability
        return self._replace(outcomes=tuple(Outcome(s, p, r) for (s, r), p in totals.items()))

    @property
    def has_one_reward(self) -> bool:
        return all(outcome.reward == self.reward for outcome in self.outcomes)


@dataclass(frozen=True, repr=False)
class Process:
    """An `MDP` without its input and output. A state with no choices is terminal."""

    states: tuple[str, ...]
    choices: tuple[tuple[Choice, ...], ...] = field(hash=False)
    discount: Exact
    policy: Policy | None = None
    assumptions: tuple[Constraint, ...] = ()
    start: Mapping[int, Exact] | None = field(default=None, hash=False)
    objective: str = "reward"  # or "cost": the rewards are then costs, to be minimised
    horizon: int | None = None
    layout: Layout | None = field(default=None, compare=False)
    gridworld: Gridworld | None = field(default=None, compare=False)
    decimals: bool = field(default=False, compare=False)  # the model's own number style
    fixed: Mapping[str, Exact] = field(default_factory=dict, compare=False)  # set by `at`
    sympy_symbols: Mapping[str, Any] = field(default_factory=dict, compare=False)
    other_symbols: tuple[str, ...] = field(default=(), compare=False)  # that `at` may also set
    notes: tuple[str, ...] = field(default=(), compare=False)  # how its file was understood

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {state: s for s, state in enumerate(self.states)}

    def index(self, state: object) -> int:
        if str(state) not in self._positions:
            raise BellmanError(unknown("state", state, self.states))
        return self._positions[str(state)]

    def actions(self, state: object) -> list[str]:
        return [choice.action for choice in self.choices[self.index(state)]]

    @cached_property
    def all_actions(self) -> list[str]:
        """In the order of an array's columns: as they first appear, or by number."""
        actions = list(dict.fromkeys(choice.action for row in self.choices for choice in row))
        return sorted(actions, key=int) if all(map(str.isdecimal, actions)) else actions

    def actions_for(self, state: object, row: object) -> list[str]:
        """Those that a row's entries stand for. A list follows the state's own order."""
        own = self.actions(state)
        return sorted(own, key=self.all_actions.index) if is_array(row) else own

    def action_index(self, s: int, action: object) -> int:
        actions = [choice.action for choice in self.choices[s]]
        if str(action) not in actions:
            raise BellmanError(f'state "{self.states[s]}": {unknown("action", action, actions)}')
        return actions.index(str(action))

    @property
    def terminal(self) -> list[str]:
        return [
            state for state, choices in zip(self.states, self.choices, strict=True) if not choices
        ]

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The symbols in the discount, the probabilities and the rewards."""
        outcomes = (o for choices in self.choices for choice in choices for o in choice.outcomes)
        found = {*symbols_of(self.discount)}
        for _, probability, reward in outcomes:
            if isinstance(probability, Ratio) or isinstance(reward, Ratio):
                found.update(symbols_of(probability, reward))
        return tuple(sorted(found))

    @cached_property
    def names_in_use(self) -> tuple[str, ...]:
        """Those, and the symbols of the policy."""
        weights = (weight for row in self.policy or () for weight in row)
        return tuple(sorted({*self.parameters, *symbols_of(*weights)}))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Every symbol, even one that only an assumption mentions."""
        assumed = symbols_of(*(c.value for c in self.assumptions), *(self.start or {}).values())
        return tuple(sorted({*self.names_in_use, *assumed, *self.other_symbols}))

    @cached_property
    def atoms(self) -> dict[str, Any]:
        """Those names that stand for an exp, a log, a root or an irrational number."""
        known = {name: x for name, x in self.sympy_symbols.items() if not x.is_Symbol}
        return known and {name: known[name] for name in self.names if name in known}

    @cached_property
    def free_names(self) -> tuple[str, ...]:
        """The symbols that can be given values: those within the atoms, in place of the atoms."""
        inside = {x.name for atom in self.atoms.values() for x in atom.free_symbols}
        return tuple(sorted({*self.names, *inside} - {*self.atoms}))

    @property
    def sense(self) -> int:
        """1 if more is better, and −1 for costs."""
        return -1 if self.objective == "cost" else 1

    def negated(self) -> Self:
        """Costs as rewards, or rewards as costs."""

        def opposite(choice: Choice) -> Choice:
            outcomes = tuple([Outcome(s, p, -r) for s, p, r in choice.outcomes])
            return choice._replace(outcomes=outcomes, reward=-choice.reward)

        choices = tuple(tuple(map(opposite, row)) for row in self.choices)
        return replace(self, choices=choices, objective="cost" if self.sense == 1 else "reward")

    @cached_property
    def maximised(self) -> Self:
        """The model with rewards, which is what the optimisers take."""
        return self if self.sense == 1 else self.negated()

    @property
    def start_law(self) -> Mapping[int, Exact]:
        if self.start is None:
            raise BellmanError("the model has no `start`; give a state, or a probability for each")
        return self.start

    def refuse_horizon(self, job: str) -> None:
        if self.horizon is not None:
            raise BellmanError(f"{job} is for models with no horizon; this one has {self.horizon}")

    @cached_property
    def derived(self) -> dict[object, Any]:
        """Where solvers keep what they have worked out from this model."""
        return {}

    @property
    def symbols(self) -> dict[str, Any]:
        """The SymPy symbols that results are in, by name."""
        import sympy

        return {name: self.sympy_symbols.get(name, sympy.Symbol(name)) for name in self.free_names}

    @cached_property
    def domain(self) -> Domain:
        return Domain([*self.assumptions, *discount_range(self.discount), *ranges_of(self.atoms)])

    @property
    def weights(self) -> Policy:
        """The policy, for a job that needs one."""
        if self.policy is None:
            state = next(s for s, c in zip(self.states, self.choices, strict=True) if len(c) > 1)
            raise BellmanError(
                f'state "{state}" has several actions and there is no policy; give one (such as '
                "`policy: uniform`, or --policy uniform), or ask for optimal values (--optimal)"
            )
        return self.policy

    def scalars(self, functions: bool = False) -> Scalars:
        """A reader of formulas in this model's symbols."""
        return Scalars(
            [*self.free_names, *self.fixed], self.sympy_symbols, functions or bool(self.atoms)
        )

    def knowing(self, *given: Any) -> Self:
        """With the SymPy symbols in these values, so that results come back in them."""
        read = self.scalars()
        read.remember(given)
        is_new = read.sympy_symbols != self.sympy_symbols
        return replace(self, sympy_symbols=read.sympy_symbols) if is_new else self

    def choosing(self, picks: Sequence[int]) -> Self:
        """With the policy that takes each state's choice at these positions."""
        policy = (
            tuple(ONE if a == pick else ZERO for a in range(len(row)))
            for pick, row in zip(picks, self.choices, strict=True)
        )
        return replace(self, policy=tuple(policy))

    def putting(self, at: Mapping[str, Exact], read: Scalars) -> Callable[[Exact], Exact]:
        """A function that sets these symbols, within atoms too. `read` learns the new atoms."""
        done: dict[Ratio, Exact] = {}
        inner = {name: _put_into(x, at, read) for name, x in read.atoms.items() if name not in at}
        whole, atoms = (
            {**{name: x for name, x in inner.items() if x != symbol(name)}, **at},
            read.atoms,
        )

        def put(value: Exact) -> Exact:
            if not isinstance(value, Ratio):
                return value
            if value not in done:
                done[value] = reduced(substitute(value, whole), atoms)
            return done[value]

        return put

    def substituted(self, at: Mapping[str, Exact]) -> Self:
        """With some symbols set, and no checks."""
        put = self.putting(at, read := self.scalars(functions=True))

        def choice_at(choice: Choice) -> Choice:
            for _, probability, reward in choice.outcomes:
                if isinstance(probability, Ratio) or isinstance(reward, Ratio):
                    return Choice.of(
                        choice.action, (Outcome(s, put(p), put(r)) for s, p, r in choice.outcomes)
                    )
            return choice

        remaining = (Constraint(put(value), strict) for value, strict in self.assumptions)
        return replace(
            self,
            choices=tuple(tuple(map(choice_at, row)) for row in self.choices),
            discount=put(self.discount),
            policy=self.policy and tuple(tuple(map(put, row)) for row in self.policy),
            assumptions=tuple(c for c in remaining if isinstance(c.value, Ratio)),
            start=self.start and {s: own for s, p in self.start.items() if (own := put(p))},
            sympy_symbols=read.sympy_symbols,
            other_symbols=(),
            fixed={**{name: put(value) for name, value in self.fixed.items()}, **at},
        )

    def rows(self) -> list[tuple[str, str, str, Exact, Exact]]:
        return [
            (state, choice.action, self.states[o.state], o.probability, o.reward)
            for state, choices in zip(self.states, self.choices, strict=True)
            for choice in choices
            for o in choice.outcomes
        ]


def discount_range(discount: Exact) -> list[Constraint]:
    if not isinstance(discount, Ratio):
        return []
    return [Constraint(discount), Constraint(1 - discount, strict=True)]


def _put_into(atom: Any, at: Mapping[str, Exact], read: Scalars) -> Exact:
    from ..algebra.bridge import to_sympy

    known = read.sympy_symbols
    return read(
        atom.xreplace({x: to_sympy(at[x.name], known) for x in atom.free_symbols if x.name in at})
    )
