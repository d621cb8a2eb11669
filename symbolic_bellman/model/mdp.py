"""A finite Markov decision process as users build, change and print it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from ..algebra.domain import Domain
from ..algebra.forms import plain
from ..errors import BellmanError, listed, unknown
from ..notation import printer
from ..notation.syntax import Name, equation
from ..notation.writing import Writer, symbol_tree, write
from ..render.blocks import Block, Inline, Table, paragraph
from ..render.shown import Shown
from .generic import generic_rows
from .policies import with_policy
from .process import Choice, Gridworld, Outcome, Process
from .validation import validated

__all__ = ["MDP", "Choice", "Outcome"]

SHOWN_ROWS = 60


@dataclass(frozen=True, repr=False)
class MDP(Process, Shown):
    """Build one with `load` or a `from_...` constructor. A state with no choices is terminal."""

    @staticmethod
    def from_rows(rows: Any, discount: Any = "gamma", **fields: Any) -> MDP:
        """From (state, action, next state, probability, reward) rows, or {s: {a: outcomes}}.

        Further keywords are those of a model file: terminal, assume, policy, rewards, symbols.
        """
        return MDP.from_dict({"transitions": rows, "discount": discount, **fields})

    @staticmethod
    def from_dict(fields: Mapping[str, Any]) -> MDP:
        """From a mapping with the keys of a model file."""
        return validated(MDP, fields)

    @staticmethod
    def from_grid(grid: str | Sequence[str], discount: Any = "gamma", **fields: Any) -> MDP:
        """From a gridworld drawn as text. Further keywords are those of a grid file."""
        return MDP.from_dict({"grid": grid, "discount": discount, **fields})

    @staticmethod
    def from_arrays(P: Any, R: Any, discount: Any = "gamma", *, layout: str, **fields: Any) -> MDP:
        """`layout` is "pymdptoolbox" for P[a, s, s'] or "quantecon" for P[s, a, s']."""
        from .arrays import fields_from_arrays

        if "states" in fields:
            raise BellmanError("the states of arrays are their numbers; `from_rows` takes names")
        own = fields_from_arrays(P, R, layout, fields.pop("terminal", []))
        return MDP.from_dict({"discount": discount, **fields, **own})

    @staticmethod
    def from_gymnasium(env: Any, discount: Any = "gamma", **fields: Any) -> MDP:
        """From a toy-text environment. A transition that terminates leads to the state "end"."""
        from .arrays import END, rows_from_gymnasium

        return MDP.from_rows(rows_from_gymnasium(env), discount, terminal=[END], **fields)

    @staticmethod
    def generic(states: int, actions: int = 1, discount: Any = "gamma") -> MDP:
        """With a symbol for every π, P and R. Each distribution's last entry is 1 − the rest."""
        return MDP.from_rows(generic_rows(states, actions), discount, policy="symbolic")

    def to_arrays(self, layout: str) -> tuple[Any, Any]:
        """P and R[s, a] as floats, in the layout of "pymdptoolbox" or "quantecon"."""
        from .arrays import arrays_of

        return arrays_of(self, layout)

    def with_policy(self, policy: Any) -> MDP:
        """Given "uniform", "symbolic", {state: action or {action: probability}}, or an array."""
        return self if policy is None else with_policy(self, policy, self.scalars())

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> MDP:
        """With some symbols set. The discount may be set to 1."""
        read, at = self.scalars(), {}
        for key, value in {**({} if values is None else values), **named}.items():
            text = str(getattr(key, "name", key))
            name = text if text in self.names else plain(read(text, "the symbol"))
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
            result = replace(self.substituted(at), sympy_symbols=read.sympy_symbols)
        except ZeroDivisionError:
            raise BellmanError(f"{setting} makes a formula of the model divide by zero") from None
        if isinstance(result.discount, fmpq) and not 0 <= result.discount <= 1:
            raise BellmanError(f"{setting} is out of range: the discount must be from 0 to 1")
        if empty := [name for name in result.names if not result.domain.pieces(name)]:
            raise BellmanError(f"{setting} is out of range: it leaves no value for {listed(empty)}")
        return result

    def to_dict(self) -> dict[str, Any]:
        """The fields of a model file that gives this model again."""
        usual_order = sorted(self.states, key=lambda state: not self.actions(state))
        fields: dict[str, Any] = {
            "discount": plain(self.discount),
            "symbols": list(self.names),
            "assume": [
                f"{plain(value)} {'>' if strict else '>='} 0" for value, strict in self.assumptions
            ],
            "states": list(self.states) if list(self.states) != usual_order else [],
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

    @property
    def write(self) -> Writer:
        return Writer(self.decimals)

    def rules_of(self, grid: Gridworld) -> list[Inline]:
        """In words, with the values that its symbols have been given."""
        values = (equation(symbol_tree(name), self.write(x)) for name, x in self.fixed.items())
        return [*grid.rules, *(part for value in values for part in ("Here ", value, ". "))]

    def blocks(self) -> list[Block]:
        rows = self.rows()
        ends = f" Terminal, with value 0: {listed(self.terminal)}." if self.terminal else ""
        discount = self.write(self.discount)
        named: list[Inline] = [] if discount == Name("gamma") else [Name("gamma"), ", which is "]
        count = f"{len(self.states)} state{'s' * (len(self.states) > 1)}"
        summary = paragraph(
            f"The model has {count} and the discount ", *named, discount, f".{ends}"
        )
        if grid := self.gridworld:
            naming = "The state r0c0 is the top left cell, and r0c1 is to its right. "
            rules = paragraph(naming * (not grid.is_lettered), *self.rules_of(grid))
            return [summary, Table([], grid.marks), rules]
        if len(rows) > SHOWN_ROWS:
            return [summary, paragraph(f"Its {len(rows):,} transitions are too many to list.")]
        header = ["State", "Action", "Next state", "Probability", "Reward"]
        return [
            summary,
            Table(
                header, [[s, a, after, self.write(p), self.write(r)] for s, a, after, p, r in rows]
            ),
        ]
