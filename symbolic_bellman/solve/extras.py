"""A policy's values, printed with further quantities."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..errors import BellmanError
from ..notation.syntax import Fraction, Name, Node, call, product
from ..notation.writing import label, symbol_tree
from ..render.blocks import Block, Equations, Heading, Lines
from ..render.shown import Shown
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

    def __init__(self, values: OfPolicy, extras: Sequence[str]) -> None:
        if not isinstance(values, OfPolicy):
            raise BellmanError(NEEDS_POLICY)
        self.values, self.states = values, values.mdp.states
        own = [x if x in OF_POLICY else Slope(values.mdp, x).name for x in extras]
        self.entries = {name: values.entries(name) for name in own}

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        result = self.values.to_dict(q)
        for name, entries in self.entries.items():
            own = (
                result.setdefault(name, {})
                if name in OF_POLICY
                else result.setdefault("gradient", {}).setdefault(name, {})
            )
            for (*rows, last), value in entries:
                row = own.setdefault(self.states[rows[0]], {}) if rows else own
                row[self.states[last]] = self.values.formulas.text(value)
        return result

    def blocks(self, q: bool = False) -> list[Block]:
        blocks, start = self.values.blocks(q), self.values.mdp.start
        for name, entries in self.entries.items():

            def line(entry: Any, name: str = name) -> Any:
                states = [label(self.states[s]) for s in entry[0]]
                return self.values.formulas.line(
                    symbol_of(name, states, "V" if states else "J"), entry[1]
                )

            mean = (
                [((), Slope(self.values.mdp, name)(self.values.mean))]
                if start and name not in OF_POLICY
                else []
            )
            blocks += [Heading(title_of(name)), Equations(Lines(line, [*entries, *mean]))]
        return blocks
