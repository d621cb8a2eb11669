"""A solution, with the means to name its values and to check lines about them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, cast

from ..algebra.exact import Exact, Ratio, size
from ..notation import printer
from ..notation.syntax import Node, Relation, call
from ..render.blocks import Block, Equations, Inline, Line, Table, introduced, paragraph
from ..render.breaking import width
from ..solve.tables import ValueTables
from . import boards
from .checked import Checker
from .linear import Backups
from .naming import Names
from .notations import PLAIN
from .numerals import any_is_rounded
from .problem import folded, policy_in_words
from .proofs import checked_steps

FEW_STATES, MOST_STATES, MOST_OUTCOMES, MOST_ACTIONS = 8, 25, 12, 6
MOST_LISTED, WIDEST_CELL, TALLEST = 60, 14, 12


class Worksheet:
    def __init__(self, table: ValueTables, names: Names, policy: str = r"\pi") -> None:
        self.table, self.mdp, self.names, self.style = table, table.mdp, names, names.style
        unnamed = self.style.notation.definitions == PLAIN.definitions and policy == r"\pi"
        self.v, self.q = (x if unnamed else rf"\{x}{{{policy}}}" for x in "VQ")
        self.acting = [s for s, row in enumerate(self.mdp.choices) if row]
        self.choosing = [s for s in self.acting if len(self.mdp.choices[s]) > 1]
        self.values: list[Any] = list(table.values)
        self.backups = Backups(self.mdp)
        self.checker = Checker.of(self.mdp)
        self.checker.is_rounding = any_is_rounded(self.values[:MOST_LISTED], self.mdp.decimals)
        self.checker.learn({self.name(s): value for s, value in enumerate(self.values)})

    def name(self, s: int, a: int | None = None) -> Node:
        action = [] if a is None else [self.names.label(self.mdp.choices[s][a].action)]
        function = self.style.notation.read(self.v if a is None else self.q)
        return call(function, self.names.state(s), *action)

    def general(self, formula: str) -> Equations:
        """An equation for all MDPs, which the prover checks."""
        relation = self.style.notation.read(formula)
        assert isinstance(relation, Relation)
        (step,) = checked_steps([relation], self.style.notation)[0]
        return Equations([Line(relation.sides[0], "=", relation.sides[1], "", step.verdict)])

    def example(self, states: Sequence[int]) -> int:
        """The state whose backup shows most, while it still fits a few lines."""

        def outcomes(s: int) -> int:
            own = sum(len(choice.outcomes) for choice in self.mdp.choices[s])
            return own if own <= MOST_OUTCOMES else -own

        return max(states, key=outcomes)

    def action_line(self, s: int, a: int) -> list[Line]:
        """Q is worked out from its backup as printed, and compared with the solver's."""
        backup = self.backups.of_choice(self.mdp.choices[s][a], self.name)
        self.checker.learn({self.name(s, a): self.checker.value(backup)})
        value: Any = self.table.action_values(s)[a]
        return self.checker.result(self.name(s, a), value, "", [backup])

    def action_lines(self, s: int) -> list[Line]:
        return [x for a in range(len(self.mdp.choices[s])) for x in self.action_line(s, a)]

    def cell(self, value: Any) -> Node | None:
        own = self.checker.written(value)
        return own.node if own and width(printer.latex(own.node)) <= WIDEST_CELL else None

    def action_table(self) -> Table | None:
        """Q for each state that has a choice, beside V. None if it would not be short."""
        mdp, read = self.mdp, self.style.notation.read
        if len(self.choosing) > MOST_STATES:
            return None
        Q = {
            (s, choice.action): self.cell(value)
            for s in self.choosing
            for choice, value in zip(mdp.choices[s], self.table.action_values(s), strict=True)
        }
        V = {s: self.cell(self.values[s]) for s in self.choosing}
        actions = list(dict.fromkeys(action for _, action in Q))
        if not all([*Q.values(), *V.values()]) or len(Q) > MOST_LISTED + FEW_STATES * MOST_ACTIONS:
            return None
        if len(actions) > MOST_ACTIONS:
            each = [[self.names.shown(s), action, q or ""] for (s, action), q in Q.items()]
            return folded(["State", "Action", read(self.q)], each)
        rows = [
            [self.names.shown(s), *(Q.get((s, x)) or "" for x in actions), V[s] or ""] for s in V
        ]
        if len(rows) > TALLEST and len(actions) <= 4 and not self.mdp.names:
            return folded(["State", *actions], [row[:-1] for row in rows], 10)
        return Table(["State", *actions, read(self.v)], rows)

    def value_lines(self, states: Sequence[int]) -> list[Line]:
        """Beside its symbol stands a state's name."""
        is_named = self.names.short and not self.mdp.layout
        return [
            line
            for s in states
            for line in self.checker.result(
                self.name(s), self.values[s], self.mdp.states[s] if is_named else ""
            )
        ]

    def mean(self) -> list[Block]:
        """J, in words: the checker has no start."""
        own = self.mdp.start and self.checker.written(cast(Exact, self.table.mean))
        lead = "From the start the value is " + "about " * bool(own and own.sign != "=")
        return [paragraph(lead, own.node, ".")] if own else []

    def answer(
        self, actions: Mapping[str, Sequence[str]] | None = None, lead: str = ""
    ) -> list[Block]:
        """The values, as far as they suit a page, and the best actions."""
        mdp, shown = self.mdp, self.acting[:MOST_LISTED]
        is_numeric = not any(isinstance(value, Ratio) for value in self.values)
        if mdp.layout and is_numeric:
            return [
                *[paragraph(lead)] * bool(lead),
                boards.solved(self.names, self.values, actions or {}),
            ]
        policy = policy_in_words(self.names, "The optimal policy is", actions) if actions else []
        first = f", in the first {len(shown)} states" * (len(shown) < len(self.acting))
        if is_numeric and len(shown) > FEW_STATES:
            rows: list[list[Inline]] = [
                [mdp.states[s], self.cell(self.values[s]) or ""] for s in shown
            ]
            return [
                paragraph(f"The values, to four digits{first}:"),
                folded(["State", "Value"], rows),
                *policy,
            ]
        shown = shown[:MOST_STATES]
        if len(lines := self.value_lines(shown)) < len(shown):
            terms = max(map(size, self.values))
            return [
                paragraph(f"The closed forms have up to {terms:,} terms, too long to print."),
                *policy,
            ]
        others = len(self.acting) - len(shown)
        rest = [paragraph(f"The other {others:,} states are left out.")] * bool(others)
        return [*introduced(lead or "The values are:", lines), *rest, *policy]
