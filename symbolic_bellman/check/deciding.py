"""Which kind of claim a step makes (general, about an example, a supposition), and its verdict."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from flint import fmpq

from ..algebra.exact import Ratio
from ..errors import UnreadableError
from ..logic.kernel.normal import Normalizer
from ..logic.kernel.theorems import FAILURES, System, Theorem
from ..logic.kernel.theory import Choice, Theory
from ..logic.terms import Claim, Term, constants_in, mentions, parts, substitute
from ..model.mdp import MDP
from ..notation.syntax import Node, walk
from ..read.context import Context, Notes
from ..read.symbols import letter_of
from ..refute.counterexamples import TROUBLE
from ..search.equalities import prove_equal
from ..source.chains import Chain
from . import examples, introducing, prose
from .examples import constant, is_arithmetic
from .judging import (
    ALGEBRA,
    ASSUMED,
    PROVED,
    QUICK_NODES,
    REFUTED,
    UNREAD,
    Judgement,
    by_search,
    judge,
    proved,
)
from .particulars import Nodes, Particulars, after_slip, is_assignment
from .report import Step
from .rounding import numeral
from .setting import Setting
from .sides import Side, read_side

COSTS = ("c", "C", "g", "l", "ell")


class Decider:
    def __init__(
        self,
        setting: Setting,
        model: MDP | None,
        forbidden: Collection[str],
        judged: dict[Any, Judgement],
    ) -> None:
        self.setting, self.model, self.forbidden, self.judged = setting, model, forbidden, judged
        self.particulars = Particulars(setting, model, forbidden)
        self.last_wrong: tuple[Claim, int] | None = None

    def begin(self, chain: Chain, terms: list[Term], doubt: str | None) -> None:
        self.chain, self.doubt = chain, doubt
        # A policy that chooses an action anywhere in the chain is deterministic throughout.
        self.actions = list(dict.fromkeys(p for x in terms for p in parts(x) if p.op == "act"))
        self.has_numbers = any(map(_has_numbers, chain.sides))
        if not prose.follows(chain):
            self.particulars.run = set()

    @staticmethod
    def as_argmax(choice: Choice, s: Term) -> Term:
        return substitute(
            Term("argmax", [choice.value], bound=[choice.variable]),
            {choice.state: s} if choice.state else {},
        )

    def is_definition(
        self,
        cx: Context,
        left: Node,
        right: Node,
        meaning: Side,
        other: Side,
        insisted: bool,
        given: bool,
    ) -> bool:
        numbers = isinstance(other, Term) and is_arithmetic(other)
        if numbers and isinstance(meaning, Term) and meaning.op == "apply":
            return False  # V_1(s) = 0.2 is a fact about an example
        if isinstance(meaning, Term) and is_arithmetic(meaning) and not constants_in(meaning):
            insisted |= not (
                numbers and numeral(right)
            )  # a name for a number is used afresh in each example
        if not introducing.is_new(cx, self.setting, left, right, meaning, insisted):
            return False
        return (
            given
            or isinstance(meaning, UnreadableError)
            or not introducing.is_standard_operator(cx, left)
        )

    def decide(
        self, cx: Context, step: Step, claim: Claim, nodes: Nodes, supposed: str | None, local: bool
    ) -> None:
        theory = self.setting.theory_for([claim.left, claim.right], self.actions)
        label = f"line {step.line}"
        result = self.verdict(cx, step, claim, nodes, theory, supposed)
        if (
            supposed
            and result.verdict != PROVED
            and not (is_arithmetic(claim.gap) and not constants_in(claim.gap))
        ):
            result = self.supposition(claim, result, supposed, local)
        elif result.verdict == REFUTED:
            result = self.excused(claim, result, step, theory)
        if result.verdict == REFUTED and step.first and claim.sign == "=":
            self.last_wrong = claim, step.line
        self.particulars.run.add(label)
        self.particulars.last_was_assignment = is_assignment(claim, nodes)
        labels = (
            {h.label for h in theory.hypotheses}
            | {c.label for c in self.setting.choices}
            | self.particulars.values_set
        )
        step.hypotheses = tuple(
            rule
            for rule in result.rules
            if rule in labels or (rule.startswith("line ") and result.theorem is None)
        )
        own = [rule for rule in result.rules if rule not in step.hypotheses]
        named = (
            [name for name in cx.notes.definitions if self._uses(cx, nodes, name)]
            if result.verdict == PROVED
            else []
        )
        step.rules = tuple(
            dict.fromkeys(
                [*(r for r in own if r != ALGEBRA or not named), *named, *step.hypotheses]
            )
        )
        step.verdict, step.theorem, step.counterexample = (
            result.verdict,
            result.theorem,
            result.counterexample,
        )
        reasons = ", ".join(rule for rule in step.rules if rule not in step.hypotheses) or ALGEBRA
        rests = f"; rests on {', '.join(step.hypotheses)}" if step.hypotheses else ""
        step.message = result.message or (
            result.counterexample.describe() if result.counterexample else reasons + rests
        )

    @staticmethod
    def _uses(cx: Context, nodes: Nodes, name: str) -> bool:
        """Whether a definition is opened in this step: it is used on one side only."""
        notes = [Notes() for _ in nodes]
        for node, own in zip(nodes, notes, strict=True):
            read_side(replace(cx, notes=own), node)
        return (name in notes[0].definitions) != (name in notes[1].definitions)

    def verdict(
        self,
        cx: Context,
        step: Step,
        claim: Claim,
        nodes: Nodes,
        theory: Theory,
        supposed: str | None,
    ) -> Judgement:
        values = [constant(side, theory) for side in (claim.left, claim.right)]
        if all(isinstance(value, fmpq) for value in values):
            result = self.particulars.of_numbers(
                cx, claim, nodes, lambda c: [constant(side, theory) for side in (c.left, c.right)]
            )
            return result or self.general(claim._replace(sign=claim.sign.replace("≈", "=")), theory)
        labelled = any(part.op == "label" for part in parts(claim.gap))
        if self.model and examples.is_closed(claim):
            if (
                claim.sign != "≈"
                and not labelled
                and (theorem := prove_equal(claim, theory, self.forbidden))
            ):
                return proved(theorem)
            with suppress(*TROUBLE):
                return self.particulars.about_model(cx, step, claim, nodes, self.model)
            if labelled or claim.sign == "≈":
                return self.particulars.on_samples(claim, theory, self.model)
        in_general_chain = not step.first and not self.has_numbers and claim.sign != "≈"
        if claim.sign == "≈" or (
            examples.is_particular(claim, nodes, in_general_chain)
            and not (supposed and claim.sign != "=")
        ):
            if claim.sign != "≈" and (theorem := self.quick_proof(claim, theory)):
                return proved(theorem)
            with suppress(*FAILURES):
                if isinstance(System(theory).value(claim.gap)[0], Ratio) or claim.sign == "≈":
                    return self.particulars.about_example(cx, step, claim, nodes)
        return self.general(claim, theory)

    def quick_proof(self, claim: Claim, theory: Theory) -> Theorem | None:
        theorem = prove_equal(claim, theory, self.forbidden)
        if theorem or (claim.sign == "=" and not theory.hypotheses):
            return theorem
        facts = self.setting.facts_for(theory)
        return by_search(claim, theory, facts, self.forbidden, QUICK_NODES)

    def general(self, claim: Claim, theory: Theory) -> Judgement:
        facts = tuple(self.setting.facts_for(theory))
        key = (
            claim,
            theory,
            tuple(theorem.claim for theorem, *_ in self.setting.results)
            if claim.sign != "=" or theory.hypotheses
            else (),
        )
        if key not in self.judged:
            self.judged[key] = judge(
                claim,
                theory,
                facts if key[2] else (),
                self.forbidden,
                None if is_arithmetic(claim.gap) else self.model,
            )
        return self.judged[key]

    def supposition(self, claim: Claim, result: Judgement, label: str, local: bool) -> Judgement:
        if result.verdict == ASSUMED or (self.model and examples.is_closed(claim)):
            if result.verdict == ASSUMED and not label.startswith("line") and claim.sign == "=":
                self.setting.suppose(claim, label, not local)
            return result
        if claim.sign != "≈" and self.setting.suppose(claim, label, not local):
            return Judgement(ASSUMED, message="taken as a hypothesis")
        return Judgement(
            UNREAD, message="no model was found that meets this hypothesis, so it is not used"
        )

    def excused(self, claim: Claim, result: Judgement, step: Step, theory: Theory) -> Judgement:
        """A counterexample counts only if nothing that the writer said was left out."""
        restricted = {name for h in theory.hypotheses for name in constants_in(h.claim.gap)} | {
            "gamma",
            "alpha",
            "lambda",
        }
        lone = (
            set(constants_in(claim.right))
            - set(constants_in(claim.left))
            - restricted
            - set(self.model.names if self.model else ())
        )
        if claim.sign != "=" and lone and not is_arithmetic(claim.left):
            if (
                claim.right.op == "num"
                and len(self.chain.signs) == 1
                and self.setting.suppose(claim, f"line {step.line}")
            ):
                return Judgement(ASSUMED, message=f"taken as the meaning of {min(lone)}")
            return Judgement(
                UNREAD, message=f"nothing says what {min(lone)} is; state it, or use --assume"
            )
        if mentions(claim.gap, "V", "Q") and _minimises_cost(self.chain):
            return Judgement(UNREAD, message="costs are not read; write them as negative rewards")
        if doubt := self.doubt or self.setting.doubt_about(claim):
            return Judgement(UNREAD, message=f"it is false in general, but {doubt}")
        if (
            self.last_wrong
            and step.first
            and claim.sign == "="
            and _is_rearranged(self.last_wrong[0], claim, theory)
        ):
            return after_slip({f"line {self.last_wrong[1]}"})
        return result


def _minimises_cost(chain: Chain) -> bool:
    sides = (side for side in chain.sides if not isinstance(side, UnreadableError))
    letters = {letter_of(part) for side in sides for part in walk(side)}
    return "min" in letters and not letters.isdisjoint(COSTS) and letters.isdisjoint("rR")


def _has_numbers(side: Node | UnreadableError) -> bool:
    return not isinstance(side, UnreadableError) and (
        examples.has_figures(side) or any(x.text not in "01" for x in examples.numbers_in(side))
    )


def _is_rearranged(before: Claim, after: Claim, theory: Theory) -> bool:
    with suppress(*FAILURES):
        normal = Normalizer(theory)
        old, new = normal(before.gap), normal(after.gap)
        return (
            old.keys() == new.keys() and len({new[product] / c for product, c in old.items()}) == 1
        )
    return False
