"""V and Q as tables. An entry becomes SymPy only when it is asked for."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, TypeAlias

from flint import fmpq

from ..algebra.atoms import reduced
from ..algebra.exact import Exact, Ratio, bits, dot
from ..algebra.forms import decimal_text, plain
from ..algebra.maxima import Maxima
from ..errors import BellmanError
from ..model.mdp import MDP, Choice
from ..notation.syntax import INFINITY, Mark, Name, Node, Number, Script, Sum, call, equation
from ..notation.writing import Writer, approximately, label, numeral
from ..render.blocks import Block, Equations, Inline, Line, Lines, Table, paragraph
from ..render.shown import Shown
from .backup import backup
from .lookup import Lookup, by_action, by_state, frame_of

Value: TypeAlias = Exact | float  # a float is always an infinity
ARROWS = {"up": "↑", "right": "→", "down": "↓", "left": "←"}
KEPT_LINES = 100
SHORT_BITS = 12  # fractions up to this size read well in a grid


class Formulas:
    """Turns values into SymPy, JSON text and syntax trees, with undecided maxima written out."""

    def __init__(
        self, symbols: Mapping[str, Any], maxima: Maxima | None = None, decimals: bool = False
    ) -> None:
        self.symbols, self.arms, self.decimals = symbols, maxima.arms if maxima else {}, decimals

    def _inner(self, value: Exact, convert: Callable[[Exact], Any]) -> dict[str, list[Any]]:
        names = value.names if isinstance(value, Ratio) else ()
        return {name: list(map(convert, self.arms[name])) for name in names if name in self.arms}

    def sympy(self, value: Value) -> Any:
        import sympy

        from ..algebra.bridge import to_sympy

        if isinstance(value, float):
            return sympy.oo if value > 0 else -sympy.oo
        maxima = {
            n: sympy.Max(*arms, evaluate=False)
            for n, arms in self._inner(value, self.sympy).items()
        }
        return to_sympy(value, {**self.symbols, **maxima})

    def text(self, value: Value) -> str:
        if isinstance(value, float):
            return "oo" if value > 0 else "-oo"
        result = plain(value)
        for name, arms in self._inner(value, self.text).items():
            result = result.replace(name, f"Max({', '.join(arms)})")
        return result

    def tree(self, value: Value) -> Node:
        if isinstance(value, float):
            return INFINITY if value > 0 else Sum("-", (INFINITY,))
        maxima = {n: call(Name("max"), *arms) for n, arms in self._inner(value, self.tree).items()}
        return Writer(self.decimals, maxima)(value)

    def line(self, left: Node | None, value: Value, reason: str = "", verdict: str = "") -> Line:
        """`left = value`, and its decimal if it is a fraction."""
        right = self.tree(value)
        if isinstance(value, fmpq) and value.q != 1 and not isinstance(_unsigned(right), Number):
            short = decimal_text(value)
            right = equation(
                right, numeral(short) if short else approximately(value), sign="=" if short else "≈"
            )
        return Line(left, "=", right, reason, verdict)

    def cell(self, value: Value, most_bits: int = SHORT_BITS) -> Node:
        """Short enough for a table: a long fraction is rounded."""
        if isinstance(value, fmpq) and value.q != 1 and bits(value) > most_bits:
            short = decimal_text(value) or ""
            return numeral(short) if 0 < len(short) < 11 else approximately(value)
        return self.tree(value)


def _unsigned(node: Node) -> Node:
    return node.terms[0] if isinstance(node, Sum) else node


class ValueTables(Shown):
    """`V[state]`, `Q[state, action]` and the advantages `A[state, action]`, as SymPy."""

    sub: Node | None = None  # how V and Q are decorated in print
    sup: Node | None = None

    def __init__(self, mdp: MDP, values: Sequence[Value], maxima: Maxima | None = None) -> None:
        if mdp.atoms:
            values = [x if isinstance(x, float) else reduced(x, mdp.atoms) for x in values]
        self.mdp, self.values = mdp, values
        self.formulas = Formulas(mdp.sympy_symbols, maxima, mdp.decimals and maxima is not None)
        self._action_values: dict[int, list[Value]] = {}

    def action_values(self, s: int) -> list[Value]:
        if s not in self._action_values:
            self._action_values[s] = [self._backup(choice) for choice in self.mdp.choices[s]]
        return self._action_values[s]

    def _backup(self, choice: Choice) -> Value:
        values: Any = self.values
        infinite: list[float] = [values[j] for j in choice.moves if isinstance(values[j], float)]
        if infinite:
            return min(infinite, key=lambda x: x * self.mdp.sense)
        return reduced(backup(choice, self.mdp.discount, values), self.mdp.atoms)

    def advantage(self, s: int, a: int) -> Value:
        q, v = self.action_values(s)[a], self.values[s]
        if isinstance(q, float) or isinstance(v, float):
            return fmpq(0) if q == v else -math.inf * self.mdp.sense
        return q - v

    def expression(self, entry: Callable[[Any], Value], states: Iterable[int]) -> Any:
        """An entry that rests on the values of these states, as SymPy."""
        return self.formulas.sympy(entry(self))

    @cached_property
    def V(self) -> Lookup:
        return by_state(self.mdp, lambda s: self.expression(lambda own: own.values[s], [s]))

    @cached_property
    def Q(self) -> Lookup:
        def q(s: int, a: int) -> Any:
            return self.expression(
                lambda own: own.action_values(s)[a], self.mdp.choices[s][a].moves
            )

        return by_action(self.mdp, q)

    @cached_property
    def A(self) -> Lookup:
        def advantage(s: int, a: int) -> Any:
            states = [s, *self.mdp.choices[s][a].moves]
            return self.expression(lambda own: own.advantage(s, a), states)

        return by_action(self.mdp, advantage)

    @property
    def mean(self) -> Value:
        """Of V, over the start."""
        start, values = self.mdp.start_law, list[Any](self.values)
        if infinite := {values[s] for s in start if isinstance(values[s], float)}:
            if len(infinite) > 1:
                raise BellmanError("J has no value: the start mixes +∞ with −∞")
            return float(infinite.pop())
        return reduced(dot(start, values), self.mdp.atoms)

    @property
    def J(self) -> Any:
        """The mean of V over the start."""
        return self.expression(lambda own: own.mean, self.mdp.start_law)

    def to_pandas(self, exact: bool = False) -> Any:
        """A row for each state, with V and then each action's Q."""
        return frame_of(self.V, self.Q, exact)

    def function(self, state: object = None, action: object = None) -> Callable[..., Any]:
        """V(state), Q(state, action) or all of V, as a NumPy function of the model's symbols.

        Arguments go by name or in alphabetical order. Closed forms cancel badly in floats, so each
        point is evaluated exactly and rounded once. All of V takes the last axis.
        """
        from .functions import Function

        picked = partial(self.chosen, state, action)
        return Function(self.mdp, self.formulas.arms, picked, single=state is not None)

    def chosen(self, state: object, action: object, point: Mapping[str, Exact]) -> Sequence[Value]:
        table = self.valid_at(point)
        if state is None:
            return table.values
        s = self.mdp.index(state)
        if action is None:
            return [table.values[s]]
        return [table.action_values(s)[self.mdp.action_index(s, action)]]

    def valid_at(self, point: Mapping[str, Exact]) -> ValueTables:
        """These tables or, if their closed forms may have a gap at the point, its own."""
        return self

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        text, mdp = self.formulas.text, self.mdp
        result: dict[str, Any] = {"V": dict(zip(mdp.states, map(text, self.values), strict=True))}
        if mdp.start:
            result["J"] = text(self.mean)
        if q:
            result["Q"] = {
                state: {
                    c.action: text(value)
                    for c, value in zip(mdp.choices[s], self.action_values(s), strict=True)
                }
                for s, state in enumerate(mdp.states)
                if mdp.choices[s]
            }
        return result

    def name(self, s: int, a: int | None = None) -> Node:
        """V(s) or Q(s, a), as a tree."""
        letter: Node = Name("V" if a is None else "Q")
        action = [] if a is None else [label(self.mdp.choices[s][a].action)]
        function = Script(letter, self.sub, self.sup) if self.sub or self.sup else letter
        return call(function, label(self.mdp.states[s]), *action)

    def blocks(self, q: bool = False) -> list[Block]:
        mean: list[Block] = (
            [Equations([self.formulas.line(Name("J"), self.mean)])] if self.mdp.start else []
        )
        return self.v_blocks() + (self.q_blocks() if q else []) + mean

    def v_blocks(self) -> list[Block]:
        if self.mdp.layout and not any(isinstance(v, Ratio) for v in self.values):
            rounded = any(
                isinstance(v, fmpq) and v.q != 1 and bits(v) > SHORT_BITS for v in self.values
            )
            cells = [self.formulas.cell(v, 0 if rounded else SHORT_BITS) for v in self.values]
            note = paragraph("The values are rounded here.")
            return [self.grid(cells), *[note] * rounded]
        return [self._equations([(s, None) for s in range(len(self.values))])]

    def q_blocks(self) -> list[Block]:
        places = [(s, a) for s, row in enumerate(self.mdp.choices) for a in range(len(row))]
        return [self._equations(places)]

    def _equations(self, places: Sequence[tuple[int, int | None]]) -> Equations:
        def line(place: tuple[int, int | None]) -> Line:
            s, a = place
            value = self.values[s] if a is None else self.action_values(s)[a]
            return self.formulas.line(self.name(s, a), value)

        is_few = len(places) <= KEPT_LINES
        return Equations(list(map(line, places)) if is_few else Lines(line, places))

    def grid(self, cells: Sequence[Inline]) -> Table:
        return Table(
            [], [["#" if s is None else cells[s] for s in row] for row in self.mdp.layout or ()]
        )

    def policy_table(self, actions: Mapping[str, Sequence[str]], heading: str) -> Table:
        if self.mdp.layout:
            return self.grid(
                ["".join(ARROWS.get(a, a) for a in actions.get(s, ".")) for s in self.mdp.states]
            )
        return Table(
            ["State", heading], [[state, ", ".join(best)] for state, best in actions.items()]
        )


STAR = Mark("*")
