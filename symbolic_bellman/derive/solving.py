"""A policy's Bellman equations, set up and solved by the method that a person would choose."""

from __future__ import annotations

from collections.abc import Sequence

from ..algebra.exact import ONE, ZERO, dot
from ..algebra.graphs import components
from ..model.mdp import MDP
from ..notation import printer
from ..notation.syntax import Matrix, Name, Node, equation, product
from ..notation.writing import signed, times
from ..render.blocks import Block, Equations, Inline, Line, introduced, paragraph
from ..render.breaking import PAGE, aligned, width
from ..solve.backup import ending_chain
from .linear import Linear, alike, equations_of
from .naming import in_words
from .numerals import is_short
from .worksheet import MOST_OUTCOMES, MOST_STATES, Worksheet

MOST_SUBSTITUTED, MOST_COLUMNS = 3, 10  # unknowns; amsmath has no wider matrix
MOST_LINES = 14  # of substitution
MOST_EXAMINED = 200  # states, for symmetry
RESULTS = SUBSTITUTE_BACK, DIVIDE = "substitute back", "solve"  # reasons of lines that may round


class Solving:
    """Each method gives its blocks, or None if it does not suit."""

    def __init__(self, sheet: Worksheet, following: MDP) -> None:
        self.sheet, self.following, self.name, self.V = sheet, following, sheet.name, sheet.values
        self.checker, self.backups = sheet.checker, sheet.backups
        self.chain = ending_chain(following)
        self.equations = equations_of(self.chain, following.discount)
        self.shown: dict[int, Linear] = {}  # the equations that have been printed
        self.has_shown_values = False

    def blocks(self, lead: str = "", most_listed: int = MOST_STATES) -> list[Block]:
        blocks = [
            *self.idle(),
            *self.one_in_full(lead),
            *self.faults(),
            *self.symmetry(most_listed),
        ]
        if not self.equations:
            return blocks
        if len(self.equations) <= MOST_STATES:
            if found := self.back_substitution(most_listed) or self.substitution():
                self.has_shown_values = True
            found = found or self.matrix_form()
            if found or len(self.equations) <= most_listed:
                return blocks + (found or self.elimination())
        count = f"There are {len(self.equations):,} such equations, in as many unknowns."
        return [*blocks, paragraph(f"{count} Elimination solves them.")]

    def tree(self, linear: Linear) -> Node:
        return self.backups.collected(linear, self.name)

    def line(self, s: int, reason: str = "") -> list[Line]:
        return self.checker.chain(self.name(s), (self.tree(self.equations[s]), reason))

    def idle(self) -> list[Block]:
        idle = [self.sheet.names.word(s) for s in self.sheet.acting if s not in self.equations]
        named = in_words(idle) if len(idle) <= MOST_COLUMNS else [f"{len(idle):,} of the states"]
        return [paragraph("No reward ever comes in ", *named, ", so the value there is 0.")] * bool(
            idle
        )

    def interest(self, s: int) -> tuple[int, int]:
        """How much a state's backup shows, while it still fits a few lines."""
        taken = zip(self.following.weights[s], self.following.choices[s], strict=True)
        outcomes = len([x for weight, choice in taken if weight != 0 for x in choice.outcomes])
        return -max(outcomes, MOST_OUTCOMES), outcomes + len(self.equations[s].weights)

    def one_in_full(self, lead: str) -> list[Block]:
        if not self.equations:
            return []
        s = max(self.equations, key=self.interest)
        ends = any(not self.chain[j].moves for j in self.chain[s].moves)
        whole = self.backups.averaged(s, self.following.weights[s], self.name)
        lines = self.checker.chain(
            self.name(s),
            (whole, "one backup"),
            (self.tree(self.equations[s]), "collect terms" + "; an end is worth 0" * ends),
        )
        self.shown[s] = self.equations[s]
        return [
            paragraph(f"{lead}In the state ", self.sheet.names.word(s), " it reads:"),
            Equations(lines),
        ]

    def faults(self) -> list[Block]:
        """Every equation is checked, whether it is printed or not."""
        wrong = (
            s for s, x in self.equations.items() if x.constant + dot(x.weights, self.V) != self.V[s]
        )
        lines = [line for s in wrong for line in self.line(s)]
        return [Equations(lines)] * bool(lines)

    def symmetry(self, most_listed: int) -> list[Block]:
        """Worth its paragraph if it saves two fifths of the unknowns."""
        count = len(self.equations)
        is_wanted = MOST_SUBSTITUTED < count <= MOST_EXAMINED and not self.is_acyclic
        first = alike(self.equations) if is_wanted else {}
        classes = {k: [s for s in first if first[s] == k] for k in dict.fromkeys(first.values())}
        if not 0 < len(classes) <= min(0.6 * count, MOST_COLUMNS, most_listed / 2.5):
            return []
        merged = {s: Linear(ZERO, {k: ONE}) for s, k in first.items()}
        self.equations = {k: self.equations[k].putting(merged) for k in classes}
        lines = [
            Line(
                own[0],
                "=",
                equation(*own[1:]) if own[2:] else own[1],
                "",
                self.checker.verdict(*own),
            )
            for own in ([*map(self.name, states)] for states in classes.values())
            if own[1:]
        ]
        lead = (
            "The equations have a symmetry. States of one class below have the same expected "
            "reward and the same chance of a move into each class, and so the same value:"
        )
        return [paragraph(lead), Equations(lines)]

    @property
    def parts(self) -> list[list[int]]:
        """Each loop of states, after the states that it leads to."""
        graph = [
            self.equations[s].weights if s in self.equations else () for s in range(len(self.V))
        ]
        return [sorted(part) for part in components(graph) if part[0] in self.equations]

    def put_in(self, s: int, linear: Linear, reason: str = "") -> list[Line]:
        """The equation, then with the values put in if they are short, then the result."""
        known = {j: self.checker.written(self.V[j]) for j in linear.weights}
        short = {j: own.node for j, own in known.items() if own and own.sign == "="}
        through = [self.tree(linear)] * bool(known)
        if known and len(short) == len(known):
            through.append(self.backups.collected(linear, short.__getitem__))
        return self.checker.result(self.name(s), self.V[s], reason, through)

    @property
    def is_acyclic(self) -> bool:
        return not any(more or s in self.equations[s].weights for s, *more in self.parts)

    def back_substitution(self, most: int) -> list[Block] | None:
        if not self.is_acyclic:
            return None
        order = [s for (s,) in self.parts]
        shown = order if len(order) <= most else order[: most // 3]
        lines = [line for s in shown for line in self.put_in(s, self.equations[s])]
        blocks = introduced("No state can come round again, so work backwards from the end:", lines)
        return blocks + [paragraph("The other states follow in the same way.")] * (shown != order)

    def listed(self) -> list[Block]:
        rest = [s for s, linear in self.equations.items() if self.shown.get(s) != linear]
        lead = "In the same way:" if len(rest) < len(self.equations) else "This leaves:"
        return [paragraph(lead), Equations([x for s in rest for x in self.line(s)])] * bool(rest)

    def substitution(self) -> list[Block] | None:
        largest = max(map(len, self.parts))
        if largest > MOST_SUBSTITUTED or (
            largest > 1 and len(self.equations) > MOST_SUBSTITUTED + 1
        ):
            return None
        lines = [line for part in self.parts for line in self.substituted(part)]
        is_light = all(is_short(x.right) or x.reason in RESULTS for x in lines)
        is_light &= all(width(printer.latex(x.right)) < 1.5 * PAGE for x in lines)
        if not is_light or len(lines) > MOST_LINES:
            return None
        return [*self.listed(), paragraph("Solve for one unknown at a time:"), Equations(lines)]

    def substituted(self, part: Sequence[int]) -> list[Line]:
        """Eliminate the states of a loop from the last to the first, and then go back."""
        if len(part) == 1 and part[0] not in (linear := self.equations[part[0]]).weights:
            return self.put_in(part[0], linear, SUBSTITUTE_BACK) if linear.weights else []
        lines: list[Line] = []
        outside = (j for s in part for j in self.equations[s].weights if j not in part)
        solved = {j: Linear(self.V[j], {}) for j in outside}
        for s in reversed(part):
            linear = self.equations[s]
            while known := {j: solved[j] for j in linear.weights if j in solved}:
                shown = self.backups.collected(
                    linear, lambda j: self.tree(solved[j]) if j in solved else self.name(j)
                )
                linear = linear.putting(known)
                lines += self.checker.chain(
                    self.name(s), (shown, "substitute"), (self.tree(linear), "collect terms")
                )
            if s in linear.weights:
                linear, before = linear.solved_for(s), linear
                lines += self.isolated(s, before, linear)
            solved[s] = linear
        later = (s for s in part[1:] if solved[s].weights)
        return lines + [x for s in later for x in self.put_in(s, solved[s], SUBSTITUTE_BACK)]

    def isolated(self, s: int, linear: Linear, divided: Linear) -> list[Line]:
        rest = Linear(linear.constant, {j: w for j, w in linear.weights.items() if j != s})
        left = self.backups.scaled(1 - linear.weights[s], self.name(s))
        gathered = self.checker.chain(left, (self.tree(rest), "gather on the left"))
        if rest.weights:
            return gathered + self.checker.chain(self.name(s), (self.tree(divided), "divide"))
        return gathered + self.checker.result(self.name(s), divided.constant, DIVIDE)

    def matrix_form(self) -> list[Block] | None:
        """V = b + γPV, without the states whose values are plain at once."""
        plain = {s: linear for s, linear in self.equations.items() if not linear.weights}
        rows = {s: x.putting(plain) for s, x in self.equations.items() if s not in plain}
        if len(rows) > MOST_COLUMNS:
            return None
        gamma, write = self.following.discount, self.backups.write.expanded
        P = [[write(x.weights.get(j, ZERO) / gamma) for j in rows] for x in rows.values()]
        b, V = [write(x.constant) for x in rows.values()], [self.name(s) for s in rows]
        moved = self.backups.scaled(
            gamma, product(Matrix(len(P), sum(map(tuple, P), ())), Matrix(1, (*V,)))
        )
        right = signed([Matrix(1, (*b,)), moved])
        if (
            len(aligned([Line(Matrix(1, (*V,)), "=", right)])[0]) > 1
            or width(printer.latex(right)) > PAGE - 6
        ):
            return None
        verdict = max(
            self.checker.verdict(
                left, signed([constant, self.backups.scaled(gamma, _times(row, V))])
            )
            for left, constant, row in zip(V, b, P, strict=True)
        )
        known = [equation(self.name(s), self.tree(linear)) for s, linear in plain.items()]
        lead: list[Inline] = ["Plainly ", *in_words(known), ". With that put in, the other"]
        inverse: list[Inline] = [self.sheet.style.notation.read(r"(I - \gamma P)^{-1} b")]
        return [
            paragraph(*(lead if known else ["All the"]), " equations, in matrix form, are:"),
            Equations([Line(Matrix(1, (*V,)), "=", right, "", verdict)]),
            paragraph(
                "With ",
                Name("b"),
                " for the constants and ",
                Name("P"),
                " for the matrix, the solution is ",
                *inverse,
                ".",
            ),
        ]

    def elimination(self) -> list[Block]:
        return [*self.listed(), paragraph("Elimination solves these equations.")]


def _times(row: Sequence[Node], column: Sequence[Node]) -> Node:
    return signed(times(a, x) for a, x in zip(row, column, strict=True))
