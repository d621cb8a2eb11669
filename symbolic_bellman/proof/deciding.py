"""Which kind of claim a step makes (general, about an example, a supposition), and its verdict."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from flint import fmpq

from ..algebra.exact import Exact, Ratio, symbol
from ..errors import UnreadableError
from ..model.mdp import MDP
from ..notation.chains import Chain
from ..notation.syntax import Node, Relation, children, walk
from . import examples, introducing, prose, repairs
from .equalities import prove_equal
from .examples import Example, constant, is_arithmetic, on_model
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
from .kernel.normal import Normalizer
from .kernel.theorems import FAILURES, System
from .kernel.theory import Choice, Theory
from .reading.context import Context, Notes
from .refuter.counterexamples import FIRST_LOOK, TROUBLE, Counterexample, Trial, shown
from .report import Step
from .rounding import numeral, with_exact_values
from .setting import Setting
from .sides import Side, claim_of, read_side
from .terms import Claim, Term, constants_in, num, parts, substitute

ARITHMETIC, ROUNDING, EXACT_SOLUTION = "arithmetic", "rounding", "the model's exact solution"
MOST_EDITS = 60
Nodes = tuple[Node, Node]


class Decider:
    def __init__(
        self,
        setting: Setting,
        model: MDP | None,
        forbidden: Collection[str],
        judged: dict[Any, Judgement],
    ) -> None:
        self.setting, self.model, self.forbidden, self.judged = setting, model, forbidden, judged
        self.example = Example(Theory(setting.domain))
        self.run: set[str] = set()  # the labels of the lines in the present run of consequences
        self.wrong: set[str] = set()  # the labels of refuted equations
        self.values_set: set[str] = set()
        self.rounded: list[fmpq] = []  # exact values that the text has rounded
        self.last_wrong: tuple[Claim, int] | None = None
        self.last_was_assignment = False

    def begin(self, chain: Chain, terms: list[Term], doubt: str | None) -> None:
        self.chain, self.terms, self.doubt = chain, terms, doubt
        if not prose.follows(chain):
            self.run = set()

    def set_value(self, name: str, value: fmpq, label: str) -> None:
        self.setting.values[name] = value
        self.values_set.add(label := f"{name} = {value}")
        self.example.add(Claim(num(symbol(name)), "=", num(value)), label)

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
        theory = self.setting.theory_for([claim.left, claim.right], self.terms)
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
        self.run.add(label)
        self.last_was_assignment = bool(numeral(nodes[1]))
        labels = (
            {h.label for h in theory.hypotheses}
            | {c.label for c in self.setting.choices}
            | self.values_set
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
            result = self.of_numbers(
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
                return self.about_model(cx, step, claim, nodes, self.model)
            if labelled or claim.sign == "≈":
                return self.on_samples(claim, theory, self.model)
        in_general_chain = (
            not step.first and not any(map(_has_numbers, self.chain.sides)) and claim.sign != "≈"
        )
        if claim.sign == "≈" or (
            examples.is_particular(claim, nodes, in_general_chain)
            and not (supposed and claim.sign != "=")
        ):
            if claim.sign != "≈" and (
                theorem := prove_equal(claim, theory, self.forbidden)
                or (theory.hypotheses or claim.sign != "=")
                and by_search(
                    claim, theory, self.setting.facts_for(theory), self.forbidden, QUICK_NODES
                )
            ):
                return proved(theorem)  # type: ignore[arg-type]
            with suppress(*FAILURES):
                if isinstance(System(theory).value(claim.gap)[0], Ratio) or claim.sign == "≈":
                    return self.about_example(cx, step, claim, nodes)
        return self.general(claim, theory)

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
            rows = list(on_model(claim, model, settings))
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
            if not failing:
                self.example.add(
                    claim._replace(sign=sign), f"line {step.line}"
                ) if sign == "=" and not settings else None
                return Judgement(PROVED, (EXACT_SOLUTION, *used))

            def evaluate(own: Claim, at: dict[str, Exact] = settings) -> list[Any]:
                (row,) = islice(on_model(own, model, at), 1)
                return [row.left, row.right]

            if len(rows) == 1 and self.of_numbers(
                cx, claim, nodes, evaluate, examples.known_values(model, settings)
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
                message="an approximate value needs numbers for the model's symbols; give them with --at",
            )
        return judge(claim, theory, (), self.forbidden, model)

    def following_a_slip(
        self, cx: Context, step: Step, claim: Claim, nodes: Nodes, failure: Counterexample
    ) -> Judgement:
        with suppress(*FAILURES):
            found, used = self.from_example(cx, claim, nodes)
            if found and used & self.wrong:
                return _after_slip(used & self.wrong)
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
                _after_slip(used & self.wrong)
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
            recursive or (self.last_was_assignment and bool(numeral(nodes[1])))
        )
        if (
            not isinstance(gap, Ratio)
            and stated <= self.run
            and (stated or not step.first)
            and not afresh
            and (claim.sign != "≈" or numeral(nodes[1]))
        ):
            self.wrong.add(label)
            left, right = (shown(system.value(side)[0]) for side in (claim.left, claim.right))
            return Judgement(
                REFUTED,
                message=f"given {', '.join(sorted(used))}, the left is {left} and the right is {right}",
            )
        return Judgement(
            ASSUMED,
            message="a fact about one particular model; give the model with --model to check it",
        )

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
        if doubt := self.doubt or self.setting.doubt_about(claim):
            return Judgement(UNREAD, message=f"it is false in general, but {doubt}")
        if (
            self.last_wrong
            and step.first
            and claim.sign == "="
            and _is_rearranged(self.last_wrong[0], claim, theory)
        ):
            return _after_slip({f"line {self.last_wrong[1]}"})
        return result

    def repairer(self, cx: Context, step: Step) -> Callable[[], None]:
        """Looks for one small edit after which the step is proved."""
        setting, chain_terms = (
            replace(
                self.setting,
                least=dict(self.setting.least),
                deterministic=set(self.setting.deterministic),
            ),
            self.terms,
        )

        def is_true(sides: list[Side], sign: str) -> bool:
            if not (isinstance(sides[0], Term) and isinstance(sides[1], Term)):
                return False
            claim = claim_of(cx, sides[0], sign, sides[1])
            if self.model and examples.is_closed(claim):
                return claim.sign == "=" and all(
                    row.left == row.right for row in on_model(claim, self.model, {})
                )
            theory = setting.theory_for([claim.left, claim.right], chain_terms)
            trial = Trial(claim, theory)
            if trial.on(FIRST_LOOK[:1]):
                return False
            if claim.sign != "<" and prove_equal(claim, theory, minimal=False):
                return True
            return not trial.on(FIRST_LOOK * 4) and bool(
                by_search(claim, theory, (), (), QUICK_NODES // 2)
            )

        def repair() -> None:
            assert step.left and step.right
            known = [read_side(cx, node) for node in (step.left, step.right)]
            for what, left, sign, right in islice(
                _variants(step.left, step.sign, step.right, step.first), MOST_EDITS
            ):
                sides = [
                    old if node is same else read_side(cx, node)
                    for node, same, old in zip(
                        (left, right), (step.left, step.right), known, strict=True
                    )
                ]
                with suppress(UnreadableError, *TROUBLE):
                    if is_true(sides, sign):
                        step.suggestion, step.message = (
                            Relation((sign,), (left, right)),
                            f"{what}; {step.message}",
                        )
                        return

        return (
            repair
            if step.sign != "≈"
            and not all(
                is_arithmetic(term) and not constants_in(term) for term in step.terms or [Term("V")]
            )
            else lambda: None
        )


def _variants(
    left: Node, sign: str, right: Node, first: bool
) -> Iterator[tuple[str, Node, str, Node]]:
    weaker = {"<": "≤", ">": "≥", "≤": "≥", "≥": "≤"}
    if sign in weaker:
        yield (
            "the two sides can be equal"
            if sign in "<>"
            else "the inequality is the wrong way round",
            left,
            weaker[sign],
            right,
        )
    yield from ((what, left, sign, node) for what, node in repairs.edits(right))
    yield from ((what, node, sign, right) for what, node in (repairs.edits(left) if first else ()))
    if sign == "=":
        yield from (("this is a bound, not an equality", left, bound, right) for bound in "≤≥")


def _has_numbers(side: Node | UnreadableError) -> bool:
    return not isinstance(side, UnreadableError) and (
        examples.has_figures(side) or any(x.text not in "01" for x in examples.numbers_in(side))
    )


def _after_slip(labels: Collection[str]) -> Judgement:
    return Judgement(
        ASSUMED, tuple(sorted(labels)), f"follows from {', '.join(sorted(labels))}, which is wrong"
    )


def _is_rearranged(before: Claim, after: Claim, theory: Theory) -> bool:
    with suppress(*FAILURES):
        normal = Normalizer(theory)
        old, new = normal(before.gap), normal(after.gap)
        return (
            old.keys() == new.keys() and len({new[product] / c for product, c in old.items()}) == 1
        )
    return False
