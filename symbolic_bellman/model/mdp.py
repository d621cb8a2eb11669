"""A finite Markov decision process as users build, change and print it."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml
from flint import fmpq

from .. import files
from ..algebra.atoms import near
from ..algebra.domain import Constraint, Domain
from ..algebra.exact import symbols_of
from ..algebra.forms import plain
from ..errors import BellmanError, listed, unknown
from ..notation import printer
from ..notation.syntax import Name, equation
from ..notation.writing import Writer, symbol_tree, write
from ..render.blocks import Block, Inline, Table, paragraph
from ..render.shown import Shown
from . import structured
from .generic import generic_rows
from .policies import with_policy
from .process import Choice, Gridworld, Outcome, Process
from .validation import validated

__all__ = ["MDP", "Choice", "Outcome"]

SHOWN_ROWS, SHOWN_STARTS = 60, 8


@dataclass(frozen=True, repr=False)
class MDP(Process, Shown):
    """Build one with `load` or a `from_...` constructor. A state with no choices is terminal."""

    @staticmethod
    def from_rows(rows: Any, discount: Any = "gamma", **fields: Any) -> MDP:
        """From (state, action, next state, probability, reward) rows, a DataFrame of them, or
        {s: {a: outcomes}}.

        Further keywords are those of a model file, such as terminal, assume, policy and start.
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
        """`layout` is "pymdptoolbox" for P[a, s, s'] or "quantecon" for P[s, a, s'].

        With `s_indices` and `a_indices`, P and R have a row for each of QuantEcon's pairs.
        """
        from .arrays import fields_from_arrays, fields_from_pairs

        if "states" in fields:
            raise BellmanError("the states of arrays are their numbers; `from_rows` takes names")
        terminal, sense = (
            fields.pop("terminal", []),
            -1 if "cost" in str(fields.get("objective")) else 1,
        )
        if pairs := [fields.pop(key) for key in ("s_indices", "a_indices") if key in fields]:
            own = fields_from_pairs(P, R, pairs, terminal, sense)
        else:
            own = fields_from_arrays(P, R, layout, terminal, sense)
        return MDP.from_dict({"discount": discount, **fields, **own})

    @staticmethod
    def from_gymnasium(env: Any, discount: Any = "gamma", **fields: Any) -> MDP:
        """From a toy-text environment. A transition that terminates leads to the state "end"."""
        from .arrays import END, rows_from_gymnasium

        law = getattr(getattr(env, "unwrapped", env), "initial_state_distrib", None)
        own = {} if law is None else {"start": dict(enumerate(law))}
        return MDP.from_rows(
            rows_from_gymnasium(env), discount, terminal=[END], **{**own, **fields}
        )

    @staticmethod
    def generic(states: int, actions: int = 1, discount: Any = "gamma") -> MDP:
        """With a symbol for every π, P and R. Each distribution's last entry is 1 − the rest."""
        return MDP.from_rows(generic_rows(states, actions), discount, policy="symbolic")

    def to_arrays(self, layout: str) -> tuple[Any, Any]:
        """P and R[s, a] as floats, in the layout of "pymdptoolbox" or "quantecon". Both
        maximise, so costs are negated."""
        from .arrays import arrays_of

        return arrays_of(self.maximised.in_numbers(), layout)

    def in_numbers(self) -> MDP:
        """With a fraction of sixty digits for each irrational number, for work in floats."""
        constants = {name: near(x) for name, x in self.atoms.items() if x.is_number}
        return replace(self.substituted(constants), fixed=self.fixed) if constants else self

    def with_policy(self, policy: Any) -> MDP:
        """Given "uniform", "symbolic", {state: action or {action: probability}}, or an array."""
        return self if policy is None else with_policy(self, policy, self.scalars(functions=True))

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> MDP:
        """With some symbols set. The discount may be set to 1."""
        read, at = self.scalars(functions=True), {}
        for key, value in {**({} if values is None else values), **named}.items():
            text = str(getattr(key, "name", key))
            name = text if text in self.free_names else plain(read(text, "the symbol"))
            if name not in self.free_names:
                hint = unknown("symbol", key, self.free_names)
                raise BellmanError(
                    hint if self.free_names else f'unknown symbol "{key}"; the model has none'
                )
            at[name] = read(value, f"the value of {name}")
        if not at:
            return self
        setting = listed(f"{name} = {plain(value)}" for name, value in at.items())
        if broken := Domain(self.assumptions).violated(at):
            needed = printer.text(write.constraint(broken))
            raise BellmanError(f"{setting} is out of range: the model needs {needed}")
        try:
            result = replace(self, sympy_symbols=read.sympy_symbols).substituted(at)
        except ZeroDivisionError:
            raise BellmanError(f"{setting} makes a formula of the model divide by zero") from None
        if isinstance(result.discount, fmpq) and not 0 <= result.discount <= 1:
            raise BellmanError(f"{setting} is out of range: the discount must be from 0 to 1")
        if empty := [name for name in result.names if not result.domain.pieces(name)]:
            cause = f": it leaves no value for {listed(empty)}" * (not {*empty} <= {*result.atoms})
            raise BellmanError(f"{setting} is out of range{cause}")
        return self._without_settled(result, setting) if self.atoms or result.atoms else result

    def _without_settled(self, result: MDP, setting: str) -> MDP:
        """Assumptions about atoms that have become numbers either hold, or fail."""
        constants = {name: near(x) for name, x in result.atoms.items() if x.is_number}
        weights = (w for row in result.policy or () for w in row)
        chances = (*(row[3] for row in result.rows()), *weights, *(result.start or {}).values())
        bounds = (*result.assumptions, *map(Constraint, chances))
        if Domain(bounds).violated(constants):
            raise BellmanError(f"{setting} is out of range")
        open_ones = (c for c in result.assumptions if not {*symbols_of(c.value)} <= {*constants})
        return replace(result, assumptions=tuple(open_ones))

    def to_dict(self) -> dict[str, Any]:
        """The fields of a model file that gives this model again."""
        usual_order = sorted(self.states, key=lambda state: not self.actions(state))
        fields: dict[str, Any] = {
            "discount": plain(self.discount),
            "symbols": list(self.free_names),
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
        fields["start"] = {self.states[s]: plain(p) for s, p in (self.start or {}).items()}
        fields["objective"] = self.objective * (self.sense < 0)
        fields["horizon"] = "" if self.horizon is None else str(self.horizon)
        return {key: value for key, value in fields.items() if value}

    def save(self, path: files.PathLike, fragment: bool = False, slides: bool = False) -> None:
        """As .yaml or .json, a model file that `load` reads back equal; or else as a document."""
        ending = Path(path).suffix.lower()
        if ending not in (".yaml", ".yml", ".json"):
            return super().save(path, fragment, slides)
        if ending == ".json":
            text = json.dumps(self.to_dict(), ensure_ascii=False, indent=1) + "\n"
        else:
            options: Any = {"allow_unicode": True, "sort_keys": False, "default_flow_style": None}
            text = yaml.safe_dump(self.to_dict(), **options)
        try:
            is_equal = MDP.from_dict(structured.parse(text)) == self
        except BellmanError:
            is_equal = False
        if not is_equal:
            cause = "a name or a number of the model cannot be written so that it reads back"
            raise BellmanError(f"{cause}; use plain names, or pickle", str(path))
        return files.write(path, text)

    @property
    def write(self) -> Writer:
        return Writer(self.decimals)

    def setting(self, name: Callable[[int], Inline] | None = None) -> list[Inline]:
        """The start, the objective and the horizon, in words."""
        name, start = name or self.states.__getitem__, self.start or {}
        parts: list[Inline] = ["The costs are to be minimised. "] * (self.sense < 0)
        if self.horizon is not None:
            parts.append(f"It ends after {self.horizon:,} step{'s' * (self.horizon != 1)}. ")
        if len(start) > SHOWN_STARTS:
            return [*parts, f"It starts in one of {len(start):,} states. "]
        for n, (s, p) in enumerate(start.items()):
            parts += [", and in " if n else "It starts in ", name(s)]
            parts += [" with probability ", self.write(p)] * (p != 1)
        return parts + [". "] * bool(start)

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
        summary = paragraph(*summary.parts, " " * bool(self.setting()), *self.setting())
        if grid := self.gridworld:
            naming = "The state r0c0 is the top left cell, and r0c1 is to its right. "
            rules = paragraph(naming * (not grid.is_lettered), *self.rules_of(grid))
            return [summary, Table([], grid.marks), rules]
        if len(rows) > SHOWN_ROWS:
            return [summary, paragraph(f"Its {len(rows):,} transitions are too many to list.")]
        header = ["State", "Action", "Next state", "Probability", self.objective.title()]
        return [
            summary,
            Table(
                header, [[s, a, after, self.write(p), self.write(r)] for s, a, after, p, r in rows]
            ),
        ]
