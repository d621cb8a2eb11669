"""The Bellman equations of a small model, set up and solved the way a person would."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..algebra.exact import ONE, ZERO, Exact, dot
from ..algebra.graphs import components
from ..model.mdp import MDP, Choice
from ..notation import printer
from ..notation.syntax import Group, Matrix, Node, Sum, equation, product
from ..notation.writing import bracketed, signed, times
from ..render.blocks import Block, Equations, Line, paragraph
from ..render.breaking import PAGE, width
from .checked import Checker

MOST_SUBSTITUTIONS = 12  # links within a loop of states, past which the matrix form is clearer
MOST_SYMBOLS = 4  # past which substitution fills pages even in a small loop


class Linear(NamedTuple):
    """constant + Σ weights[s] V(s)."""

    constant: Exact
    weights: dict[int, Exact]

    def putting(self, values: dict[int, Linear]) -> Linear:
        constant, weights = self.constant, dict[int, Exact]()
        for s, weight in self.weights.items():
            value = values.get(s, Linear(ZERO, {s: ONE}))
            constant += weight * value.constant
            for j, w in value.weights.items():
                weights[j] = weights.get(j, ZERO) + weight * w
        return Linear(constant, {j: w for j, w in weights.items() if w})

    def solved_for(self, s: int) -> Linear:
        """V(s), if V(s) equals this."""
        pivot = 1 - self.weights[s]
        return Linear(
            self.constant / pivot, {j: w / pivot for j, w in self.weights.items() if j != s}
        )


class Solver:
    def __init__(self, mdp: MDP, checker: Checker, name: Callable[[int], Node]) -> None:
        self.mdp, self.checker, self.name, self.write = mdp, checker, name, mdp.write

    def scaled(self, weight: Exact, node: Node, bracket: str = "(") -> Node:
        if weight in (1, -1):
            return node if weight == 1 else Sum("-", (bracketed(node),))
        factor = self.write.expanded(weight)
        if isinstance(factor, Sum) and factor.signs == "-":
            return Sum("-", (times(factor.terms[0], node, bracket=bracket),))
        return times(factor, node, bracket=bracket)

    def backup(self, choice: Choice, value: Callable[[int], Node]) -> Node:
        """Σ p (r + γ V(s')), with every number put in."""
        gamma = self.mdp.discount
        return signed(
            self.scaled(
                p, signed([self.write.expanded(r), self.scaled(gamma, bracketed(value(after)))])
            )
            for after, p, r in choice.outcomes
        )

    def averaged(self, s: int, value: Callable[[int], Node]) -> Node:
        options = zip(self.mdp.weights[s], self.mdp.choices[s], strict=True)
        return signed(self.scaled(w, self.backup(choice, value), "[") for w, choice in options if w)

    def tree(self, linear: Linear, value: Callable[[int], Node] | None = None) -> Node:
        terms = [self.scaled(w, (value or self.name)(s)) for s, w in linear.weights.items()]
        return signed([self.write.expanded(linear.constant)] * bool(linear.constant) + terms)

    def equations(self, chain: Sequence[Choice]) -> dict[int, Linear]:
        """States with no moves are worth nothing, so they drop out."""
        return {
            s: Linear(
                c.reward,
                {
                    j: self.mdp.discount * p
                    for j, p in c.moves.items()
                    if chain[j].moves and self.mdp.discount
                },
            )
            for s, c in enumerate(chain)
            if c.moves
        }

    def solved(self, equations: dict[int, Linear], V: Sequence[Exact]) -> list[Block]:
        """Each loop of states after the states that it leads to."""
        graph = [equations[s].weights if s in equations else () for s in range(len(V))]
        blocks: list[Block] = []
        lines: list[Line] = []
        for part in (sorted(part) for part in components(graph) if part[0] in equations):
            links = sum(j in part and j != s for s in part for j in graph[s])
            if links > MOST_SUBSTITUTIONS or (links > 4 and len(self.mdp.names) > MOST_SYMBOLS):
                blocks += [Equations(lines)] * bool(lines) + self.by_matrix(part, equations, V)
                lines = []
            else:
                lines += self.by_substitution(part, equations, V)
        return blocks + [Equations(lines)] * bool(lines)

    def by_substitution(
        self, part: list[int], equations: dict[int, Linear], V: Sequence[Exact]
    ) -> list[Line]:
        lines: list[Line] = []
        solved = {j: Linear(V[j], {}) for s in part for j in equations[s].weights if j not in part}
        for s in reversed(part):
            linear = equations[s]
            while known := [j for j in solved if j in linear.weights]:
                shown = self.tree(
                    linear, lambda j: self.tree(solved[j]) if j in solved else self.name(j)
                )
                linear = linear.putting({j: solved[j] for j in known})
                lines += self.checker.chain(
                    self.name(s), (shown, "substitute"), (self.tree(linear), "collect terms")
                )
            if s in linear.weights:
                lines += self.isolated(s, linear)
                linear = linear.solved_for(s)
            solved[s] = linear
        for s in part[1:]:
            if solved[s].weights:
                shown = self.tree(solved[s], lambda j: self.write(V[j]))
                lines += self.checker.chain(
                    self.name(s), (shown, "substitute back"), (self.write(V[s]), "simplify")
                )
        return lines

    def isolated(self, s: int, linear: Linear) -> list[Line]:
        pivot = 1 - linear.weights[s]
        rest = Linear(linear.constant, {j: w for j, w in linear.weights.items() if j != s})
        divided = linear.solved_for(s)
        gathered = self.checker.chain(
            self.scaled(pivot, self.name(s)), (self.tree(rest), "gather the unknown on the left")
        )
        if not rest.weights:
            return [*gathered, self.checker.result(self.name(s), divided.constant, "divide")]
        return gathered + self.checker.chain(self.name(s), (self.tree(divided), "divide"))

    def by_matrix(
        self, part: list[int], equations: dict[int, Linear], V: Sequence[Exact]
    ) -> list[Block]:
        rows = [[int(j == s) - equations[s].weights.get(j, ZERO) for j in part] for s in part]
        right = [
            equations[s].constant
            + dot({j: w for j, w in equations[s].weights.items() if j not in part}, V)
            for s in part
        ]
        matrix = Matrix(len(part), tuple(self.write.expanded(x) for row in rows for x in row))
        unknowns, known = (
            Matrix(1, tuple(x)) for x in (map(self.name, part), map(self.write.expanded, right))
        )
        products = (
            signed(
                product(Group("(", (a,)), x)
                for a, x in zip(matrix.entries[n * len(part) :], unknowns.entries, strict=False)
            )
            for n in range(len(part))
        )
        verdicts = {
            self.checker.verdict(*sides) for sides in zip(products, known.entries, strict=True)
        }
        system = Line(product(matrix, unknowns), "=", known, "", max(verdicts))
        blocks: list[Block] = [
            paragraph("These states all depend on each other, so solve for them together.")
        ]
        if width(printer.latex(equation(product(matrix, unknowns), known))) < PAGE:
            blocks.append(Equations([system]))
        return [
            *blocks,
            Equations([self.checker.result(self.name(s), V[s], "elimination") for s in part]),
        ]
