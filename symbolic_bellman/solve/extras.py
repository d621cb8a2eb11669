"""A policy's values, printed with further quantities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..errors import BellmanError
from ..model.mdp import MDP
from ..model.scalars import Scalars
from ..notation.syntax import Fraction, Name, Node, call, product
from ..notation.writing import label, symbol_tree
from ..render.blocks import Block, Equations, Heading, Lines
from ..render.shown import Shown
from .evaluation import evaluate
from .quantities import OF_POLICY, OfPolicy, Slope

NEEDS_POLICY = "occupancy, successors, variance and gradients go with a policy's values"
LETTERS = {"occupancy": Name("d"), "successor": Name("M"), "variance": Name("Var", "text")}


def title_of(name: str) -> str:
    return name.title() if name in OF_POLICY else "Gradient"


def symbol_of(name: str, states: Sequence[Node], of: str = "V") -> Node:
    if name in OF_POLICY:
        return call(LETTERS[name], *states)
    top = call(Name(of), *states) if states else Name(of)
    return Fraction(product(Name("∂"), top), product(Name("∂"), symbol_tree(name)))


class WithExtras(Shown):
    """`extras` are among OF_POLICY, or symbols for a gradient."""

    def __init__(self, values: OfPolicy, extras: Sequence[str], general: MDP) -> None:
        """A gradient is taken in the `general` model, and then at the symbols that are set."""
        if not isinstance(values, OfPolicy):
            raise BellmanError(NEEDS_POLICY)
        self.values, self.states, mdp = values, values.mdp.states, values.mdp
        self.entries = {name: values.entries(name) for name in extras if name in OF_POLICY}
        for name in (Slope(general, x).name for x in extras if x not in OF_POLICY):
            others = {x: value for x, value in mdp.fixed.items() if x != name}
            known = replace(general, sympy_symbols=mdp.sympy_symbols)
            own = evaluate(known.substituted(others)) if name in mdp.fixed else values
            slope = Slope(own.mdp, name)
            put = mdp.putting(mdp.fixed, Scalars(own.mdp.free_names, slope.formulas.symbols, True))
            places: list[tuple[tuple[int, ...], Any]] = [
                ((s,), value) for s, value in enumerate(own.values)
            ]
            places += [((), own.mean)] if mdp.start else []
            try:
                self.entries[name] = [(place, put(slope(value))) for place, value in places]
            except ZeroDivisionError:
                raise BellmanError(f"the values have no derivative in {name} there") from None

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        result = self.values.to_dict(q)
        for name, entries in self.entries.items():
            own = (
                result.setdefault(name, {})
                if name in OF_POLICY
                else result.setdefault("gradient", {}).setdefault(name, {})
            )
            for (*rows, last), value in (entry for entry in entries if entry[0]):
                row = own.setdefault(self.states[rows[0]], {}) if rows else own
                row[self.states[last]] = self.values.formulas.text(value)
        return result

    def blocks(self, q: bool = False) -> list[Block]:
        blocks = self.values.blocks(q)
        for name, entries in self.entries.items():

            def line(entry: Any, name: str = name) -> Any:
                states = [label(self.states[s]) for s in entry[0]]
                return self.values.formulas.line(
                    symbol_of(name, states, "V" if states else "J"), entry[1]
                )

            blocks += [Heading(title_of(name)), Equations(Lines(line, entries))]
        return blocks
