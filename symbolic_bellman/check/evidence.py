"""A counterexample shows that a line is not true of all MDPs. Does its author say that it is?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from ..errors import UnreadableError
from ..logic.signature import is_arithmetic
from ..logic.terms import (
    FUNCTION,
    POLICY,
    REWARD,
    STATE,
    WHOLE,
    Term,
    constants_in,
    mentions,
    opaque_in,
    parts,
)
from ..notation.rounding import numeral
from ..notation.syntax import Mark, Node, Number, Product, walk
from ..read.scope import Doubt
from ..read.statements import Role, Statement
from ..read.symbols import VALUES, letter_of, symbol_of
from ..refute.counterexamples import symbols_in
from ..source import cues
from .conditions import NO_DISCOUNT, Condition, conditions_for
from .deciding import EXAMPLE, MODEL, NUMBERS, Decider
from .examples import ONE_MODEL, is_quantity
from .judging import ASSUMED, QUESTIONED, REFUTED, UNREAD, Judgement
from .numbers import is_near
from .obligations import Obligation
from .suggesting import Repair, repair_for

COSTS = ("c", "C", "g", "l", "ell")
QUANTITIES = {"R", "G", "V", "Q", "reward", "pi", "P"}
RANGED = {"gamma", "alpha", "lambda"}


@dataclass
class Evidence:
    obligation: Obligation
    failure: Judgement  # with the counterexample
    decider: Decider
    otherwise: Sequence[str]  # how another reading, under which it holds, differs from this one
    before_holds: bool  # whether it is a later link, and the link before it is proved

    guesses: list[str]  # its meanings that neither the document nor a proved link bears out

    @property
    def has_prose(self) -> bool:
        return self.statement.document.has_prose

    @property
    def statement(self) -> Statement:
        return self.decider.statement

    @cached_property
    def repair(self) -> Repair | None:
        obligation = self.obligation
        is_numeric = all(is_arithmetic(x) and not constants_in(x) for x in obligation.terms)
        return None if is_numeric or obligation.sign == "≈" else repair_for(obligation)

    @cached_property
    def conditions(self) -> list[Condition]:
        return list(conditions_for(self.obligation, self.decider))

    def verdict(self, verdict: str, remark: str = "") -> Judgement:
        """With the repair, what the counterexample shows, and the remark."""
        found, repair = self.failure, self.repair
        shown = found.message or (found.counterexample.describe() if found.counterexample else "")
        message = "; ".join(filter(None, [repair and repair.what, remark, shown]))
        return found._replace(verdict=verdict, message=message, suggestion=repair and repair.step)

    def weighed(self) -> Judgement:
        kind = self.decider.kind(self.obligation)
        if kind == NUMBERS:
            return self.of_numbers()
        if kind == MODEL:
            return self.verdict(REFUTED)
        if kind == EXAMPLE:
            is_new = self.obligation.claim.left not in self.decider.example.known
            is_sure = (
                is_new and self.obligation.is_first and not self.obligation.notes[0].definitions
            )
            return self.failure._replace(
                verdict=QUESTIONED if self.has_prose and not is_sure else REFUTED
            )
        if obstacle := self.obligation.obstacle:
            return self.with_opaque(obstacle)
        return self.excuse() or (self.in_prose() if self.has_prose else self.verdict(REFUTED))

    def with_opaque(self, obstacle: UnreadableError) -> Judgement:
        """A value that we made up for a piece refutes nothing, unless an edit removes the piece."""
        left, right = ({*opaque_in(side)} for side in self.obligation.terms)
        if len(left ^ right) < 2 and self.is_edit and self.repair:
            if self.repair.is_read and "distribution" not in obstacle.cause:
                message = f"{self.repair.what}; ill-typed: {obstacle.cause}"
                return Judgement(REFUTED, message=message, suggestion=self.repair.step)
            return self.verdict(QUESTIONED, f"but {obstacle.cause}")
        if (
            self.before_holds
            and left == right
            and self.obligation.sign == "="
            and not self.has_unread_operator
        ):
            return self.verdict(QUESTIONED, f"it fails unless more is known, and {obstacle.cause}")
        if self.has_prose or "nothing says which" not in obstacle.cause:
            return Judgement(UNREAD, obstacle=obstacle)
        return self.verdict(QUESTIONED, obstacle.cause)

    @property
    def has_unread_operator(self) -> bool:
        """Unlike a name that is just not defined, it obeys laws that we do not know."""
        causes = (x.cause for notes in self.obligation.notes for x in notes.causes.values())
        return not all(cause.endswith("is not defined") for cause in causes)

    @property
    def is_edit(self) -> bool:
        return bool(self.repair and not self.repair.is_of_sign(self.obligation))

    def of_numbers(self) -> Judgement:
        found = self.failure.counterexample
        left, right = (found.left, found.right) if found else (None, None)
        if not self.has_prose or not (isinstance(left, fmpq) and isinstance(right, fmpq)):
            return self.verdict(REFUTED)
        if is_near(self.obligation, left, right):
            return self.verdict(
                QUESTIONED, "it is close, but no rounding of these numbers gives it"
            )
        if _is_on_a_scale(left, self.obligation.nodes[1]):
            return Judgement(UNREAD, message="its left side may be on the same scale as its right")
        formula = self.statement.chain.formula
        is_last = self.obligation.nodes[1] is self.statement.chain.sides[-1]
        is_cut = formula.plain and not formula.display and (self.obligation.is_first or is_last)
        is_scaled = right and str(abs(left / right)).replace("1/", "").rstrip("0") == "1"
        if is_cut and (
            is_scaled
            or not self.obligation.nodes[0]
            or len(list(walk(self.obligation.nodes[0]))) < 3
        ):
            return Judgement(UNREAD, message="the words round it may be part of it, as a unit is")
        return self.verdict(QUESTIONED if self.statement.role is Role.ASSUME else REFUTED)

    def excuse(self) -> Judgement | None:
        """A counterexample counts only if nothing that the writer said was left out."""
        obligation, claim = self.obligation, self.obligation.claim
        if lone := self.lone_constants():
            return Judgement(
                UNREAD, message=f"nothing says what {min(lone)} is; state it, or use --assume"
            )
        letters = {letter_of(x) for node in self.statement.chain.nodes for x in walk(node)}
        is_least = not letters.isdisjoint(("min", "argmin", "inf"))
        is_paid = not letters.isdisjoint(COSTS) and letters.isdisjoint("rR")
        is_said = self.statement.document.is_about_costs or cues.LEAST.search(self.statement.nearby)
        is_cost = (
            (is_least or is_paid)
            if is_said
            else (is_least and is_paid and mentions(claim.gap, "V", "Q"))
        )
        if is_cost and not is_arithmetic(claim.gap):
            return Judgement(UNREAD, message="costs are not read; write them as negative rewards")
        names = {x.name if isinstance(x, Term) else x for x in symbols_in(claim.gap) | claim.free}
        for doubt, label in obligation.scope.all(Doubt):
            if doubt.names & names and self.is_edit:
                return self.verdict(QUESTIONED, f"but {label}")
            if not doubt.names or doubt.names & names:
                return Judgement(UNREAD, message=f"it is false in general, but {label}")
        return None

    @cached_property
    def known(self) -> set[str]:
        """The constants and functions of which something has been said."""
        obligation, model = self.obligation, self.obligation.cx.model
        said = (x for h in obligation.theory.hypotheses for x in _names(h.claim.gap))
        return {*said, *RANGED, *(model.names if model else ()), *obligation.scope.values}

    def lone_constants(self) -> set[str]:
        """Those of a bound that nothing else speaks of, such as the ε in ‖u − v‖ ≤ ε."""
        claim = self.obligation.claim
        if claim.sign == "=":
            return set()
        left, right = ({*constants_in(side)} - self.known for side in (claim.left, claim.right))
        names = [_names(side) - self.known for side in (claim.left, claim.right)]
        if (left or right) and all(names) and all(map(symbol_of, self.obligation.nodes)):
            return left | right
        lone = right - left if not is_arithmetic(claim.left) else set()
        return lone | (left - right if self.has_prose and not is_arithmetic(claim.right) else set())

    def lone_names(self) -> set[str]:
        """Constants and functions that have no standard meaning, and stand on one side only."""
        left, right = _names(self.obligation.claim.left), _names(self.obligation.claim.right)
        return {x for x in (left ^ right) - self.known if x not in VALUES}

    def in_prose(self) -> Judgement:
        statement, obligation, is_edit = self.statement, self.obligation, self.is_edit
        formula = statement.chain.formula
        if statement.is_option:
            return _unread("it is false, but it is only one of the answers to choose from")
        if self.has_numbered_names:
            return Judgement(ASSUMED, message=ONE_MODEL)
        if self.otherwise:
            return self.verdict(QUESTIONED, f"it holds if {' and '.join(self.otherwise)}")
        is_discounted = statement.has_discount and not cues.UNDISCOUNTED.search(statement.lead)
        if self.is_in_another_setting and not (is_edit and is_discounted):
            return _unread(
                "it is false with discounted rewards, but the text may be in another setting"
            )
        guesses = self.guesses + ["no tie between its policies"] * (
            sum(v.sort == POLICY and "_" in v.name for v in obligation.claim.free) > 1
        )
        if guesses and not (is_edit or self.before_holds):
            return _unread(f"it is false with {guesses[0]}, which is our guess")
        if self.is_side_condition:
            return Judgement(
                ASSUMED, message="a condition, which need not always hold", is_open=True
            )
        for condition in self.conditions if not (self.is_long and not self.before_holds) else ():
            is_far_fetched = self.before_holds and not self.may_have_said(condition)
            if (is_far_fetched or condition.text == NO_DISCOUNT) and is_edit and is_discounted:
                continue
            if is_far_fetched and obligation.sign == "=" and "converged" in condition.text:
                continue
            remark = f"it holds if {condition.text}"
            if self.may_have_said(condition):
                return Judgement(ASSUMED, message=f"{remark}, as the text may mean", is_open=True)
            return self.verdict(QUESTIONED, remark)._replace(is_open=True)
        if self.is_of_one_transition() and cues.DETERMINISTIC.search(statement.before):
            return Judgement(ASSUMED, message="it needs the determinism that the text speaks of")
        if not (is_edit or self.before_holds) and (lone := self.lone_names()):
            return _unread(f"nothing says what {min(lone)} is; state it, or use --assume")
        is_in_words = formula.plain and not formula.display
        if is_in_words and not is_edit:
            return _unread("it is false in general, but the words round it may be part of it")
        if guesses:
            return self.verdict(QUESTIONED, f"it was read with {guesses[0]}")
        if self.may_be_special_case:
            return self.verdict(QUESTIONED, "it may hold in the case that the text describes")
        is_link = self.before_holds and obligation.sign == "="
        is_sure = is_edit or (is_link and not self.has_loose_sample)

        if is_sure and not is_in_words and not self.is_of_described_policy():
            return self.verdict(REFUTED)
        remark = "it is false in general, and may be a hypothesis or a fact about an example"
        return self.verdict(QUESTIONED, remark)._replace(is_open=not is_edit)

    @property
    def is_side_condition(self) -> bool:
        """Such as c = 2ε, or π(a | s) > 0."""
        obligation = self.obligation
        if self.before_holds or self.is_edit or cues.IN_GENERAL.search(self.statement.lead):
            return False
        if is_arithmetic(obligation.claim.gap):
            return obligation.sign != "=" or any(map(is_quantity, obligation.terms))
        is_bare = (
            any(x.op == "num" and not constants_in(x) for x in obligation.terms)
            and obligation.sign != "="
        )
        return is_bare or (obligation.sign in "<>" and not self.repair)

    @property
    def has_loose_sample(self) -> bool:
        """Whether one side has an s' that the other averages over, or leaves out."""
        claim = self.obligation.claim
        return any(v.sort == STATE and "'" in v.name for v in claim.left.free ^ claim.right.free)

    @property
    def has_numbered_names(self) -> bool:
        """With no reward or return in sight, a_1 and a_2 are two actions, and not two times."""
        gap = self.obligation.claim.gap
        times = [x.args[1] for x in parts(gap) if x.op in ("S", "A")]
        return bool(times) and not any(t.args for t in times) and not mentions(gap, "R", "G", "E")

    @property
    def may_be_special_case(self) -> bool:
        """Whether a kind of quantity drops out, after words such as "terminal" or "uniform"."""
        left, right = ({x.op for x in parts(side)} for side in self.obligation.terms)
        is_lost = right & QUANTITIES < left & QUANTITIES
        is_said = cues.SPECIAL.search(self.statement.link[-200:])
        return self.before_holds and bool(is_said) and (is_lost or not self.is_edit)

    def may_have_said(self, condition: Condition) -> bool:
        words = self.statement.nearby
        if cues.IN_GENERAL.search(self.statement.before[-120:]):
            return False
        found = (x for cue in condition.cues for x in cue.finditer(words))
        return any(not cues.NOT.search(words[max(x.start() - 14, 0) : x.start()]) for x in found)

    def is_of_described_policy(self) -> bool:
        """Whether it needs a policy's weights, and the text has been speaking of greedy ones."""
        has_policy = (
            mentions(self.obligation.claim.gap, "pi", "act")
            and "epsilon" in self.obligation.constants
        )
        return has_policy and bool(cues.GREEDY.search(self.statement.before))

    @property
    def is_in_another_setting(self) -> bool:
        """By its words, or by sums that stop at T with no discount."""
        claim = self.obligation.claim
        if is_arithmetic(claim.gap):
            return False
        is_finite = any(v.name in "TH" for v in claim.free if v.sort == WHOLE)
        return (is_finite and "gamma" not in self.obligation.constants) or bool(
            cues.OTHER_SETTING.search(self.statement.nearby)
        )

    @property
    def is_long(self) -> bool:
        """A condition is short. A whole Bellman equation with one wrong symbol is none."""
        is_of_policy = self.is_edit and self.repair and "policy" in self.repair.what
        return bool(is_of_policy) and mentions(self.obligation.claim.gap, "P", "E")

    def is_of_one_transition(self) -> bool:
        claim = self.obligation.claim
        loose = (v for v in claim.left.free ^ claim.right.free if v.sort in (STATE, REWARD))
        return any(loose) or mentions(claim.gap, "S", "R")


def _is_on_a_scale(value: fmpq, node: Node) -> bool:
    """Whether 75 is put as 75%, or as a score of 75 / 100."""
    match node:
        case Product((score, Mark("%"))) | Product((score, Mark("/"), Number("10" | "20" | "100"))):
            return bool((shown := numeral(score)) and shown.rounds(value))
    return False


def _names(term: Term) -> set[str]:
    return {*constants_in(term), *(v.name for v in term.free if v.sort == FUNCTION)}


def _unread(cause: str) -> Judgement:
    return Judgement(UNREAD, message=cause)
