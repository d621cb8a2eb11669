"""The worked solution for the values of a policy, and the parts that others share with it."""

from __future__ import annotations

from typing import Any

from ..algebra.exact import Exact, Ratio, bits, size
from ..errors import listed
from ..model.mdp import MDP
from ..notation.syntax import Node, call
from ..notation.writing import approximately, label, signed
from ..render.blocks import Aside, Block, Equations, Heading, Inline, Line, Table, paragraph
from ..solve.backup import ending_chain
from ..solve.evaluation import Values
from ..solve.tables import ValueTables
from . import figures, numbers
from .checked import Checker
from .derivation import Derivation, Style
from .notations import PLAIN
from .solving import Solver
from .theorems import checked_steps, reason

MOST_STATES, MOST_OUTCOMES, MOST_TERMS, MOST_BITS = 8, 60, 60, 100
SAMPLE_STATES = 3


class Worksheet:
    """A solution, with the means to name its values and to check lines about them."""

    def __init__(self, table: ValueTables, style: Style, policy: str = r"\pi") -> None:
        self.table, self.mdp, self.style = table, table.mdp, style
        unnamed = style.notation == PLAIN and policy != "*"
        self.v, self.q = (x if unnamed else rf"\{x}{{{policy}}}" for x in "VQ")
        self.acting = [s for s, row in enumerate(self.mdp.choices) if row]
        self.values: list[Any] = list(table.values)
        self.checker = Checker(self.mdp.names, self.mdp.domain, self.mdp.write)
        self.checker.learn({self.name(s): value for s, value in enumerate(self.values)})
        self.solver = Solver(self.mdp, self.checker, self.name)

    def name(self, s: int, a: int | None = None) -> Node:
        action = [] if a is None else [label(self.mdp.choices[s][a].action)]
        return call(
            self.style.notation.read(self.v if a is None else self.q),
            label(self.mdp.states[s]),
            *action,
        )

    @property
    def is_small(self) -> bool:
        few = len(self.acting) <= MOST_STATES and len(self.mdp.rows()) <= MOST_OUTCOMES
        return few and all(map(is_short, self.values))

    def general(self, formula: str) -> Equations:
        """An equation for all MDPs, which the prover checks."""
        relation: Any = self.style.notation.read(formula)
        steps = checked_steps([relation], self.style.notation)
        why = "Bellman optimality equation" if "max" in formula else reason(steps)
        return Equations([Line(relation.sides[0], "=", relation.sides[1], why, steps[0].verdict)])

    def action_lines(self, s: int) -> list[Line]:
        """Q = R + γ Σ P V for each action, with the closed forms put in."""
        lines = []
        for a, value in enumerate(self.table.action_values(s)):
            exact: Any = value
            self.checker.learn({self.name(s, a): exact})
            written = self.solver.backup(self.mdp.choices[s][a], self.name)
            lines += self.checker.chain(
                self.name(s, a),
                (written, "one-step lookahead"),
                (self.mdp.write(exact), "put in the values"),
            )
        return lines

    def results(self) -> list[Block]:
        """Every value or, if they are long, as many as suit a page."""
        if self.mdp.layout and not any(isinstance(value, Ratio) for value in self.values):
            return ValueTables.v_blocks(self.table)
        shown = self.acting[:20]
        if all(is_short(self.values[s]) for s in shown):
            others = len(self.acting) - len(shown)
            rest = [paragraph(f"The other {others} states are left out; bellman solve lists all.")]
            return [
                Equations([self.checker.result(self.name(s), self.values[s]) for s in shown]),
                *rest * bool(others),
            ]
        if not self.mdp.names_in_use:
            rows: list[list[Inline]] = [
                [self.mdp.states[s], approximately(self.values[s])] for s in shown
            ]
            return [
                paragraph("The exact fractions are long, so they are rounded here."),
                Table(["State", "Value"], rows),
            ]
        longest = max(size(value) for value in self.values)
        return [
            paragraph(
                f"The closed forms have up to {longest:,} terms, too many to print here; "
                "bellman solve lists them."
            )
        ]


def is_short(value: Exact | float) -> bool:
    return isinstance(value, float) or (size(value) <= MOST_TERMS and bits(value) <= MOST_BITS)


def the_model(mdp: MDP, style: Style, with_policy: bool) -> list[Block]:
    drawn = [figures.diagram(mdp)] if style.figures and figures.has_diagram(mdp) else []
    return [Heading("The model"), *model_blocks(mdp, with_policy), *drawn]


def model_blocks(mdp: MDP, with_policy: bool) -> list[Block]:
    blocks = mdp.blocks()
    rows: list[list[Inline]] = [
        [state, choice.action, mdp.write(weight)]
        for state, choices, weights in zip(mdp.states, mdp.choices, mdp.policy or (), strict=False)
        for choice, weight in zip(choices, weights, strict=True)
        if weight and len(choices) > 1 and with_policy
    ]
    if rows and mdp.policy == mdp.with_policy("uniform").policy:
        blocks.append(
            paragraph("The policy takes each of a state's actions with equal probability.")
        )
    elif 0 < len(rows) <= MOST_OUTCOMES:
        blocks += [paragraph("The policy is:"), Table(["State", "Action", "Probability"], rows)]
    return blocks


def policy_values(values: Values, style: Style) -> Derivation:
    sheet = Worksheet(values, style)
    mdp, V = sheet.mdp, sheet.v
    chain = ending_chain(mdp)
    equations = sheet.solver.equations(chain)
    blocks: list[Block] = [
        *the_model(mdp, style, with_policy=True),
        Heading("The Bellman equation"),
        sheet.general(rf"{V}(s) = \sum_a \pi(a \mid s) \Backup{{{V}(s')}}"),
    ]
    if idle := [mdp.states[s] for s in sheet.acting if s not in equations]:
        blocks.append(
            paragraph(f"No reward ever comes in {listed(idle)}, so the value there is 0.")
        )
    lines = []
    for s in list(equations)[: None if sheet.is_small else SAMPLE_STATES]:
        ends = len(equations[s].weights) < len(chain[s].moves)
        collected = "collect terms; an end is worth 0" if ends else "collect terms"
        written = [(sheet.solver.averaged(s, sheet.name), "put in the numbers")] * (
            style.detail != "brief"
        )
        lines += sheet.checker.chain(
            sheet.name(s), *written, (sheet.solver.tree(equations[s]), collected)
        )
    lead = (
        "For each state:"
        if sheet.is_small
        else f"There is one equation for each of {len(equations)} states. The first are:"
    )
    blocks += [paragraph(lead), Equations(lines)] * bool(lines)
    if sheet.is_small and (solving := sheet.solver.solved(equations, sheet.values)):
        blocks += [Heading("Solving"), *solving]
    if sheet.is_small and style.detail != "brief":
        blocks += [
            Heading("Action values, and a check"),
            Equations([x for s in sheet.acting for x in _v_from_q(sheet, s)]),
        ]
    elif not sheet.is_small:
        holds = "satisfies" if values.check() else "DOES NOT satisfy"
        blocks.append(
            paragraph(
                f"The system was solved exactly. Put back in, the solution {holds} "
                "the equations for state and action values in every state."
            )
        )
    if style.detail != "brief":
        blocks += numbers.with_numbers(mdp, style, sheet.name, optimal=False)
    drawn = figures.of_solution(values) if style.figures else []
    edges = [Aside(found)] if (found := values.edge_blocks()) else []
    return Derivation(
        "The values of a policy", [*blocks, Heading("Result"), *drawn, *sheet.results(), *edges]
    )


def _v_from_q(sheet: Worksheet, s: int) -> list[Line]:
    lines = sheet.action_lines(s)
    weighted = (
        sheet.solver.scaled(w, sheet.name(s, a)) for a, w in enumerate(sheet.mdp.weights[s]) if w
    )
    return lines + sheet.checker.chain(sheet.name(s), (signed(weighted), "average over the policy"))
