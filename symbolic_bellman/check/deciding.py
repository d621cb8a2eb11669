"""Whether an obligation holds: as arithmetic, in the given model, in the example, or in general."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq

from ..algebra.exact import Ratio, symbols_of
from ..logic.kernel.theorems import FAILURES, System
from ..logic.kernel.theory import Theory
from ..logic.signature import is_arithmetic
from ..logic.terms import Claim, mentions, parts
from ..model.mdp import MDP
from ..read.scope import Deterministic, Least, Range, at_value
from ..read.statements import Role, Statement
from ..refute.counterexamples import TROUBLE
from ..search.equalities import prove_equal
from ..source import cues
from . import given
from .examples import Example, after_slip, has_numbers, is_particular
from .judging import (
    ASSUMED,
    DEFINED,
    PROVED,
    REFUTED,
    Effort,
    Judgement,
    judge,
    proved,
    quickly_proved,
)
from .numbers import agree, constant
from .obligations import Obligation
from .substitutions import Substitution

NUMBERS, MODEL, EXAMPLE, GENERAL = "numbers", "model", "example", "general"


@dataclass(frozen=True)
class Decider:
    statement: Statement
    example: Example
    model: MDP | None
    forbidden: Collection[str]
    fruitless: list[Claim]  # the document's claims on which a long search has come to nothing

    @property
    def is_supposed(self) -> bool:
        return self.statement.role is Role.ASSUME and not self.statement.is_doubtful

    @cached_property
    def has_numbers(self) -> bool:
        return any(map(has_numbers, self.statement.chain.nodes))

    def kind(self, obligation: Obligation) -> str:
        claim = obligation.claim
        if all(isinstance(constant(x, obligation.theory), fmpq) for x in (claim.left, claim.right)):
            return NUMBERS
        if self.model and given.is_closed(claim):
            return MODEL
        is_general = claim.sign != "≈" and not self.has_numbers
        is_bound = self.statement.role is Role.ASSUME and claim.sign not in "=≈"
        is_bound |= (
            bool(cues.IN_GENERAL.search(self.statement.lead))
            and claim.sign != "≈"
            and not mentions(claim.gap, "label")
        )
        if not is_bound and is_particular(obligation, is_general and not obligation.is_first):
            with suppress(*FAILURES):
                if claim.sign == "≈" or isinstance(
                    System(obligation.theory).value(claim.gap)[0], Ratio
                ):
                    return EXAMPLE
        return GENERAL

    def judged(self, obligation: Obligation, patient: bool = True) -> Judgement:
        """Unless it is `patient`, anything but a quick proof is just a failure."""
        kind, claim = self.kind(obligation), obligation.claim
        if (
            self.model
            and kind != NUMBERS
            and (found := given.beyond_rules(obligation, self.model, self.example))
        ):
            return found
        if kind == NUMBERS:
            return self.of_numbers(obligation)
        if kind == MODEL and self.model and (found := self.of_model(obligation, self.model)):
            return found
        if kind == EXAMPLE:
            found = self.in_general(obligation, False) if claim.sign != "≈" else None
            return found if found and found.verdict == PROVED else self.of_example(obligation)
        return self.in_general(obligation, patient)

    def of_numbers(self, obligation: Obligation) -> Judgement:
        claim, theory = obligation.claim, obligation.theory
        found = agree(
            obligation,
            lambda own: [constant(side, theory) for side in (own.left, own.right)],
            self.example.rounded,
        )
        return found or judge(claim._replace(sign=claim.sign.replace("≈", "=")), Theory())

    def of_model(self, obligation: Obligation, model: MDP) -> Judgement | None:
        claim, example = obligation.claim, self.example
        is_particular = claim.sign == "≈" or mentions(claim.gap, "label")
        if not is_particular and (theorem := prove_equal(claim, obligation.theory, self.forbidden)):
            return proved(theorem)
        with suppress(*TROUBLE):
            found = given.about_model(
                obligation, model, example.values, example.rounded, self.forbidden
            )
            if found.verdict == REFUTED:
                with suppress(*FAILURES):
                    follows, used = example.implies(obligation)
                    if follows and used & example.wrong:
                        return after_slip(used & example.wrong)
            return found
        if is_particular:
            return given.on_samples(
                obligation, obligation.theory, model, example.values, self.forbidden
            )
        return None

    def of_example(self, obligation: Obligation) -> Judgement:
        try:
            is_drawn = self.statement.follows and bool(self.statement.link)
            found = self.example.judged(obligation, is_drawn, self.statement.document.has_prose)
            if found.verdict == PROVED or found.hypotheses and found.verdict == ASSUMED:
                return found
            substitution = Substitution(obligation, self.statement, self.example)
            own = substitution.judged()
        except FAILURES:
            return Judgement(
                ASSUMED, message="a fact about one model, which could not be worked out"
            )
        if own and (found.verdict != REFUTED or own.verdict in (PROVED, DEFINED)):
            return own._replace(
                data=tuple(x[1:] for x in substitution.puts if x.quantity.op != "max")
            )
        return found

    def in_general(self, obligation: Obligation, patient: bool) -> Judgement:
        """First for every value of the constants, and then at those that the text has set."""
        theory, scope = obligation.theory, obligation.scope
        bearing = obligation.constants | (
            {"gamma"} if not is_arithmetic(obligation.claim.gap) else set()
        )
        values = {value: label for name, (value, label) in scope.values.items() if name in bearing}
        found = self.under(obligation, theory, patient and not values)
        used = []
        if values and found.verdict != PROVED:
            domain = theory.domain + [c for value in values for c in at_value(value)]
            found = self.under(
                obligation, replace(theory, domain=domain, values=tuple(values)), patient
            )
            used = [f"{x.name} = {x.value}" for x in values]
        if found.verdict != PROVED:
            return found
        return found._replace(hypotheses=(*found.hypotheses, *used, *_narrowings(obligation)))

    def under(self, obligation: Obligation, theory: Theory, patient: bool) -> Judgement:
        claim = obligation.claim
        is_wanted = claim.sign != "=" or theory.hypotheses
        facts = obligation.scope.facts_for(theory) if is_wanted else []
        if not patient:
            theorem = quickly_proved(claim, theory, facts, self.forbidden)
            return proved(theorem) if theorem else Judgement(ASSUMED)
        model = None if is_arithmetic(claim.gap) else self.model
        is_spent = bool(self.fruitless) or self.is_supposed
        effort = Effort.BRIEF if obligation.obstacle else Effort.MODEST if is_spent else Effort.FULL
        found = judge(claim, theory, facts, self.forbidden, model, effort)
        if effort is Effort.FULL and found.verdict not in (PROVED, REFUTED):
            self.fruitless.append(claim)
        return found


def _narrowings(obligation: Obligation) -> list[str]:
    """The labels of the ranges and kinds of policy that bear on a claim."""
    scope, claim = obligation.scope, obligation.claim
    is_ordered = claim.sign != "=" or mentions(
        claim.gap, "max", "abs", "series", "limit", "inverse"
    )
    bearing = obligation.constants | {"gamma"} if is_ordered else set()
    weighted = {x.args[0] for x in parts(claim.gap) if x.op == "pi"}
    return [
        *(
            label
            for x, label in scope.all(Range)
            if bearing & {*symbols_of(*(c.value for c in x.constraints))}
        ),
        *(
            label
            for x, label in scope.all(Least)
            if is_ordered and x.variable in claim.free and x.value > 1
        ),
        *(label for x, label in scope.all(Deterministic) if x.policy in weighted),
    ]
