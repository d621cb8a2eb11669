"""A finite Markov decision process."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from ..algebra.domain import Constraint, Domain
from ..algebra.exact import ONE, ZERO, Exact, Ratio, substitute, symbols_of
from ..algebra.forms import plain
from ..errors import BellmanError, listed, unknown
from ..notation import printer
from ..notation.syntax import Name
from ..notation.writing import Writer, write
from ..render.blocks import Block, Inline, Table, paragraph
from ..render.shown import Shown
from .scalars import Scalars

Policy: TypeAlias = tuple[tuple[Exact, ...], ...]  # π(a|s), in the order of each state's choices
Layout: TypeAlias = tuple[tuple[int | None, ...], ...]  # a grid's states; None is a wall
SHOWN_ROWS = 60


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


@dataclass(frozen=True, repr=False)
class MDP(Shown):
    """Build one with `load` or a `from_...` constructor. A state with no choices is terminal."""

    states: tuple[str, ...]
    choices: tuple[tuple[Choice, ...], ...]
    discount: Exact
    policy: Policy | None = None
    assumptions: tuple[Constraint, ...] = ()
    layout: Layout | None = None
    decimals: bool = field(default=False, compare=False)  # the model's own number style
    fixed: Mapping[str, Exact] = field(default_factory=dict, compare=False)  # set by `at`
    sympy_symbols: Mapping[str, Any] = field(default_factory=dict, compare=False)
    other_symbols: tuple[str, ...] = field(default=(), compare=False)  # that `at` may also set

    @staticmethod
    def from_rows(rows: Any, discount: Any = "gamma", **fields: Any) -> MDP:
        """From (state, action, next state, probability, reward) rows, or {s: {a: outcomes}}.

        Further keywords are those of a model file: terminal, assume, policy, rewards, symbols.
        """
        return MDP.from_dict({"transitions": rows, "discount": discount, **fields})

    @staticmethod
    def from_dict(fields: Mapping[str, Any]) -> MDP:
        """From a mapping with the keys of a model file."""
        from .building import build

        return build(fields)

    @staticmethod
    def from_grid(grid: str | Sequence[str], discount: Any = "gamma", **fields: Any) -> MDP:
        """From a gridworld drawn as text. Further keywords are those of a grid file."""
        return MDP.from_dict({"grid": grid, "discount": discount, **fields})

    @staticmethod
    def from_arrays(P: Any, R: Any, discount: Any = "gamma", *, layout: str, **fields: Any) -> MDP:
        """`layout` is "pymdptoolbox" for P[a, s, s'] or "quantecon" for P[s, a, s']."""
        from .arrays import rows_from_arrays

        return MDP.from_rows(rows_from_arrays(P, R, layout), discount, **fields)

    @staticmethod
    def from_gymnasium(env: Any, discount: Any = "gamma", **fields: Any) -> MDP:
        """From a toy-text environment. A transition that terminates leads to the state "end"."""
        from .arrays import END, rows_from_gymnasium

        return MDP.from_rows(rows_from_gymnasium(env), discount, terminal=[END], **fields)

    @staticmethod
    def generic(states: int, actions: int = 1, discount: Any = "gamma") -> MDP:
        """With a symbol for every π, P and R. Each distribution's last entry is 1 − the rest."""
        from .generic import generic_rows

        return MDP.from_rows(generic_rows(states, actions), discount, policy="symbolic")

    def to_arrays(self, layout: str) -> tuple[Any, Any]:
        """P and R[s, a] as floats, in the layout of "pymdptoolbox" or "quantecon"."""
        from .arrays import arrays_of

        return arrays_of(self, layout)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {state: s for s, state in enumerate(self.states)}

    def index(self, state: object) -> int:
        if str(state) not in self._positions:
            raise BellmanError(unknown("state", state, self.states))
        return self._positions[str(state)]

    def actions(self, state: object) -> list[str]:
        return [choice.action for choice in self.choices[self.index(state)]]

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
        assumed = symbols_of(*(c.value for c in self.assumptions))
        return tuple(sorted({*self.names_in_use, *assumed, *self.other_symbols}))

    @cached_property
    def derived(self) -> dict[object, Any]:
        """Where solvers keep what they have worked out from this model."""
        return {}

    @property
    def symbols(self) -> dict[str, Any]:
        """The SymPy symbols that results are in, by name."""
        import sympy

        return {name: self.sympy_symbols.get(name, sympy.Symbol(name)) for name in self.names}

    @cached_property
    def domain(self) -> Domain:
        return Domain([*self.assumptions, *discount_range(self.discount)])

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

    def scalars(self) -> Scalars:
        """A reader of formulas in this model's symbols."""
        return Scalars([*self.names, *self.fixed])

    def with_policy(self, policy: Any) -> MDP:
        """Given "uniform", "symbolic", {state: action or {action: probability}}, or an array."""
        from .policies import with_policy

        return self if policy is None else with_policy(self, policy, self.scalars())

    def choosing(self, picks: Sequence[int]) -> MDP:
        """With the policy that takes each state's choice at these positions."""
        policy = (
            tuple(ONE if a == pick else ZERO for a in range(len(row)))
            for pick, row in zip(picks, self.choices, strict=True)
        )
        return replace(self, policy=tuple(policy))

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> MDP:
        """With some symbols set. The discount may be set to 1."""
        read, at = self.scalars(), {}
        for key, value in {**(values or {}), **named}.items():
            name = str(key) if str(key) in self.names else plain(read(str(key), "the symbol"))
            if name not in self.names:
                hint = unknown("symbol", key, self.names)
                raise BellmanError(
                    hint if self.names else f'unknown symbol "{key}"; the model has none'
                )
            at[name] = read(value, f"the value of {name}")
        if not at:
            return self
        setting = listed(f"{name} = {plain(value)}" for name, value in at.items())
        if broken := Domain(self.assumptions).violated(at):
            needed = printer.text(write.constraint(broken))
            raise BellmanError(f"{setting} is out of range: the model needs {needed}")
        try:
            result = self.substituted(at)
        except ZeroDivisionError:
            raise BellmanError(f"{setting} makes a formula of the model divide by zero") from None
        if isinstance(result.discount, fmpq) and not 0 <= result.discount <= 1:
            raise BellmanError(f"{setting} is out of range: the discount must be from 0 to 1")
        if empty := [name for name in result.names if not result.domain.pieces(name)]:
            raise BellmanError(f"{setting} is out of range: it leaves no value for {listed(empty)}")
        return result

    def substituted(self, at: Mapping[str, Exact]) -> MDP:
        """`at`, with no checks."""
        done: dict[Ratio, Exact] = {}

        def put(value: Exact) -> Exact:
            if not isinstance(value, Ratio):
                return value
            if value not in done:
                done[value] = substitute(value, at)
            return done[value]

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
            other_symbols=(),
            fixed={**{name: put(value) for name, value in self.fixed.items()}, **at},
        )

    def to_dict(self) -> dict[str, Any]:
        """The fields of a model file that gives this model again."""
        fields: dict[str, Any] = {
            "discount": plain(self.discount),
            "symbols": list(self.names),
            "assume": [
                f"{plain(value)} {'>' if strict else '>='} 0" for value, strict in self.assumptions
            ],
            "terminal": self.terminal,
            "transitions": [[s, a, after, plain(p), plain(r)] for s, a, after, p, r in self.rows()],
            "policy": {
                state: {c.action: plain(w) for c, w in zip(choices, weights, strict=True) if w}
                for state, choices, weights in zip(
                    self.states, self.choices, self.policy or (), strict=False
                )
                if len(choices) > 1
            },
        }
        return {key: value for key, value in fields.items() if value}

    def rows(self) -> list[tuple[str, str, str, Exact, Exact]]:
        return [
            (state, choice.action, self.states[o.state], o.probability, o.reward)
            for state, choices in zip(self.states, self.choices, strict=True)
            for choice in choices
            for o in choice.outcomes
        ]

    @property
    def write(self) -> Writer:
        return Writer(self.decimals)

    def blocks(self) -> list[Block]:
        rows = self.rows()
        ends = f" Terminal, with value 0: {listed(self.terminal)}." if self.terminal else ""
        discount = self.write(self.discount)
        named: list[Inline] = [] if discount == Name("gamma") else [Name("gamma"), ", which is "]
        count = f"{len(self.states)} state{'s' * (len(self.states) > 1)}"
        summary = paragraph(
            f"The model has {count} and the discount ", *named, discount, f".{ends}"
        )
        if len(rows) > SHOWN_ROWS:
            return [summary, paragraph(f"Its {len(rows):,} transitions are too many to list.")]
        header = ["State", "Action", "Next state", "Probability", "Reward"]
        return [
            summary,
            Table(
                header, [[s, a, after, self.write(p), self.write(r)] for s, a, after, p, r in rows]
            ),
        ]


def discount_range(discount: Exact) -> list[Constraint]:
    if not isinstance(discount, Ratio):
        return []
    return [Constraint(discount), Constraint(1 - discount, strict=True)]
