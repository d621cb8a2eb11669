"""Verdicts on arithmetic, and on claims about a given model or the text's own example."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, cast

from flint import fmpq

from ..algebra.exact import Exact, Ratio, symbol, symbols_of
from ..logic.kernel.theorems import FAILURES, System
from ..logic.kernel.theory import Theory
from ..logic.terms import Claim, Term, constants_in, num, parts
from ..model.mdp import MDP
from ..notation.syntax import Node, Relation, children, walk
from ..read.context import Context
from ..refute.counterexamples import Counterexample, shown
from ..refute.worlds import UndefinedError
from . import examples
from .examples import Example, is_arithmetic, on_model
from .judging import (
    ALGEBRA,
    ASSUMED,
    PROVED,
    REFUTED,
    UNREAD,
    Judgement,
    judge,
)
from .report import Step
from .rounding import numeral, with_exact_values
from .setting import USUAL_DOMAIN, Setting
from .sides import read_side

ARITHMETIC, ROUNDING, EXACT_SOLUTION = "arithmetic", "rounding", "the model's exact solution"
IN_RANGE = "the range that the text gives"
Nodes = tuple[Node, Node]


class Particulars:
    def __init__(self, setting: Setting, model: MDP | None, forbidden: Collection[str]) -> None:
        self.setting, self.model, self.forbidden = setting, model, forbidden
        self.example = Example(Theory(setting.domain))
        self.run: set[str] = set()  # the labels of the lines in the present run of consequences
        self.wrong: set[str] = set()  # the labels of refuted equations
        self.values_set: set[str] = set()
        self.rounded: list[fmpq] = []  # exact values that the text has rounded
        self.last_was_assignment = False

    def set_value(self, name: str, value: fmpq) -> None:
        self.setting.values[name] = value
        self.values_set.add(label := f"{name} = {value}")
        self.example.add(Claim(num(symbol(name)), "=", num(value)), label)

    def of_numbers(
        self,
        cx: Context,
        claim: Claim,
        nodes: Nodes,
        evaluate: Callable[[Claim], list[Any]],
        known: Collection[fmpq] = (),
    ) -> Judgement | None:
        """Proved if the numbers agree exactly, or once decimals are taken as rounded."""
        left, right = evaluate(claim)
        exact = claim._replace(sign=claim.sign.replace("≈", "="))
        if System(Theory()).proves(Claim(num(left), exact.sign, num(right))):
            series = any(part.op == "series" for part in parts(claim.gap))
            return Judgement(PROVED, ("geometric series" if series else ARITHMETIC,))
        if exact.sign != "=" or not (isinstance(left, fmpq) and isinstance(right, fmpq)):
            return None
        written = [numeral(node) for node in nodes]
        for own, value in ((written[1], left), (None if written[1] else written[0], right)):
            if own and (own.has_point or claim.sign == "≈") and own.rounds(value):
                self.rounded = [*self.rounded[-30:], value]
                return Judgement(PROVED, (ROUNDING,))
        pieces = (read_side(cx, part) for part in islice(walk(nodes[0]), 60) if children(part))
        inner = [
            x.value
            for x in pieces
            if isinstance(x, Term) and x.op == "num" and isinstance(x.value, fmpq)
        ]
        for restored in with_exact_values(Relation(("=",), nodes), [*self.rounded, *inner, *known]):
            sides = [read_side(cx, node) for node in children(restored)]
            if isinstance(sides[0], Term) and isinstance(sides[1], Term):
                a, b = evaluate(Claim(sides[0], "=", sides[1]))
                if a == b or (
                    written[1]
                    and written[1].has_point
                    and isinstance(a, fmpq)
                    and written[1].rounds(a)
                ):
                    self.rounded = [
                        *self.rounded[-30:],
                        *(x for x in inner if x.q > 1000 or 1000 % x.q),
                    ]
                    return Judgement(PROVED, (ROUNDING,))
        return None

    def about_model(
        self, cx: Context, step: Step, claim: Claim, nodes: Nodes, model: MDP
    ) -> Judgement:
        """Exactly, in the model's symbols; failing that, with the numbers that the text has set."""
        failure = None
        for settings in ({}, self.setting.values) if self.setting.values else ({},):
            own = model if settings else self.in_range(model)
            try:
                rows = list(on_model(claim, own, settings))
            except UndefinedError:
                if settings or not self.setting.values:
                    raise
                continue
            kernel = System(Theory(rows[0].case.world.mdp.domain))
            sign = claim.sign.replace("≈", "=")
            failing = [
                row
                for row in rows
                if not kernel.proves(
                    Claim(num(row.left or fmpq(0)), sign, num(row.right or fmpq(0)))
                )
            ]
            used = [f"{name} = {value}" for name, value in settings.items()]
            used += [IN_RANGE] * (own is not model)
            if not failing:
                if sign == "=" and not used:
                    self.example.add(claim._replace(sign=sign), f"line {step.line}")
                return Judgement(PROVED, (EXACT_SOLUTION, *used))

            def evaluate(c: Claim, mdp: MDP = own, at: dict[str, Exact] = settings) -> list[Any]:
                (row,) = islice(on_model(c, mdp, at), 1)
                return [row.left, row.right]

            if len(rows) == 1 and self.of_numbers(
                cx, claim, nodes, evaluate, examples.known_values(own, settings)
            ):
                return Judgement(PROVED, (EXACT_SOLUTION, ROUNDING, *used))
            symbolic = any(isinstance(x, Ratio) for x in (failing[0].left, failing[0].right))
            if failure is None or (
                not symbolic and (claim.sign == "≈" or any(map(numeral, nodes)))
            ):
                failure = failing[0]
        assert failure
        if any(isinstance(x, Ratio) for x in (failure.left, failure.right)) and claim.sign != "=":
            return self.on_samples(claim, Theory(model.domain), model)
        return self.following_a_slip(cx, step, claim, nodes, failure)

    def on_samples(self, claim: Claim, theory: Theory, model: MDP) -> Judgement:
        if claim.sign == "≈":
            return Judgement(
                UNREAD,
                message="an approximate value needs numbers for the model's symbols; "
                "give them with --at",
            )
        values = {name: x for name, x in self.setting.values.items() if name in model.names}
        is_set = values and not model.domain.violated(values)
        own = model.substituted(values) if is_set else self.in_range(model)
        return judge(claim, theory, (), self.forbidden, own)

    def in_range(self, model: MDP) -> MDP:
        """The model, with the ranges that the text has given its symbols."""
        stated = tuple(
            c
            for c in self.setting.domain.constraints
            if c not in USUAL_DOMAIN.constraints and set(symbols_of(c.value)) <= set(model.names)
        )
        if stated and stated not in model.derived:
            narrowed = replace(model, assumptions=model.assumptions + stated)
            is_possible = next(narrowed.domain.samples(model.names), None) is not None
            model.derived[stated] = narrowed if is_possible else model
        return cast(MDP, model.derived[stated]) if stated else model

    def following_a_slip(
        self, cx: Context, step: Step, claim: Claim, nodes: Nodes, failure: Counterexample
    ) -> Judgement:
        with suppress(*FAILURES):
            found, used = self.from_example(cx, claim, nodes)
            if found and used & self.wrong:
                return after_slip(used & self.wrong)
        if claim.sign in "=≈":
            self.wrong.add(f"line {step.line}")
            self.example.add(claim._replace(sign="="), f"line {step.line}")
        return Judgement(REFUTED, counterexample=failure)

    def from_example(self, cx: Context, claim: Claim, nodes: Nodes) -> tuple[bool, frozenset[str]]:
        """Whether it follows from the example's equations, and which of them bear on it."""
        system = self.example.system
        used = system.value(claim.gap)[1]
        if system.proves(claim._replace(sign=claim.sign.replace("≈", "="))):
            return True, used
        return bool(
            self.of_numbers(
                cx, claim, nodes, lambda c: [system.value(side)[0] for side in (c.left, c.right)]
            )
        ), used

    def about_example(self, cx: Context, step: Step, claim: Claim, nodes: Nodes) -> Judgement:
        label, system = f"line {step.line}", self.example.system
        found, used = self.from_example(cx, claim, nodes)
        if found:
            return (
                after_slip(used & self.wrong)
                if used & self.wrong
                else Judgement(PROVED, (ALGEBRA, *sorted(used)))
            )
        gap = system.value(claim.gap)[0]
        stated = used - self.values_set
        if claim.sign == "=":
            self.example.add(
                claim, label, replacing=stated if not isinstance(gap, Ratio) else frozenset()
            )
        recursive = claim.left.op in ("V", "Q", "apply") and claim.left in parts(claim.right)
        afresh = step.first and (
            recursive or (self.last_was_assignment and is_assignment(claim, nodes))
        )
        is_consequence = stated <= self.run and bool(stated or not step.first) and not afresh
        # A formula in γ is meant for every γ, whereas a number may be meant to settle γ.
        for_every_discount = bool(stated) and is_formula_in_discount(claim.right)
        differs = not isinstance(gap, Ratio) or (
            for_every_discount and claim.sign == "=" and list(symbols_of(gap)) == ["gamma"]
        )
        if differs and is_consequence and (claim.sign != "≈" or numeral(nodes[1])):
            self.wrong.add(label)
            left, right = (shown(system.value(side)[0]) for side in (claim.left, claim.right))
            values = f"the left is {left} and the right is {right}"
            return Judgement(REFUTED, message=f"given {', '.join(sorted(used))}, {values}")
        return Judgement(
            ASSUMED,
            message="a fact about one particular model; give the model with --model to check it",
        )


def is_assignment(claim: Claim, nodes: Nodes) -> bool:
    """Whether one quantity is given its value, unlike in (1 − γ)V(s) = 2."""
    is_value = bool(numeral(nodes[1])) or is_formula_in_discount(claim.right)
    has_coefficient = claim.left.op == "add" or (claim.left.op == "sum" and not claim.left.bound)
    return is_value and not has_coefficient


def is_formula_in_discount(term: Term) -> bool:
    return is_arithmetic(term) and set(constants_in(term)) == {"gamma"}


def after_slip(labels: Collection[str]) -> Judgement:
    return Judgement(
        ASSUMED, tuple(sorted(labels)), f"follows from {', '.join(sorted(labels))}, which is wrong"
    )
