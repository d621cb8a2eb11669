"""A claim to be proved, with what may be assumed and used."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...check.checking import check_derivation
from ...check.judging import PROVED, UNREAD
from ...check.report import Report
from ...check.steps import Step
from ...derive.derivation import Derivation, Style
from ...derive.notations import NOTATIONS
from ...derive.subjects import derivation_of
from ...errors import BellmanError
from ...logic.kernel.theory import Rule, Theory
from ...logic.terms import index, parts
from ...render.blocks import Block, Equations, Inline, Line, paragraph
from ...search import lemmas
from ...search.equalities import BELLMAN
from ...search.lemmas import UNIQUENESS
from ...search.norms import TRIANGLE
from ...search.reasons import MAXIMA
from ...source.document import Text
from ..judged import Credit, Judged, for_a_person
from ..wording import delimited, formula
from .argument import Argument, Terms
from .credit import credit
from .inference import normal
from .lettering import as_typed, relettered
from .prose import Prose
from .restating import rules_stated

RESULTS = (BELLMAN, *lemmas.LEMMAS)
RULES = (*map(str, Rule), *RESULTS)
# A claim that speaks of these, or repeats the operator, only follows from the result.
COROLLARIES = {
    lemmas.CONTRACTION: "VQ",
    lemmas.MONOTONICITY: "VQ",
    lemmas.BELOW_OPTIMAL: "Q",
    lemmas.IMPROVEMENT: "Q",
}
USUAL_LEAP, MOST_STEPS, LONGEST = 5, 100, 30_000


@dataclass(frozen=True)
class ProofTask(Judged):
    claim: str
    assume: tuple[str, ...] = ()
    forbid: frozenset[str] = frozenset()
    allowed: frozenset[str] = frozenset()
    leap: int = USUAL_LEAP
    reward_index: str | None = None
    solution: str = ""
    is_argued = True

    def check(self, text: str | Text, forbid: frozenset[str] = frozenset()) -> Report:
        return check_derivation(text, None, self.reward_index, self.assume, forbid=forbid)

    @cached_property
    def goal(self) -> Step:
        report = self.check(f"$${self.claim.strip('$')}$$")
        if report.unread_assumptions:
            raise BellmanError(f'the assumption "{report.unread_assumptions[0]}" cannot be used')
        if len(report.steps) != 1 or report.steps[0].verdict not in ("proved", "tested"):
            found = (
                f"{report.steps[0].verdict}: {report.steps[0].message}"
                if len(report.steps) == 1
                else "not one relation"
            )
            raise BellmanError(f"the claim is {found}")
        goal, given = report.steps[0], " ".join(f"$${x.strip('$')}$$" for x in self.assume)
        theories = [x.theory for x in (goal, *check_derivation(given).steps) if x.theory]
        picking = frozenset(policy for theory in theories for policy in theory.deterministic)
        return replace(goal, theory=goal.theory and replace(goal.theory, deterministic=picking))

    @cached_property
    def result(self) -> frozenset[str]:
        """The names of the claim itself. Those of results that merely lead to it may be used."""
        rules = [x for x in self.goal.rules if x not in self.goal.hypotheses]
        others = set(rules[1:]) & {*RESULTS, TRIANGLE, Rule.NEUMANN}
        is_named = (
            rules and rules[0] in (*RESULTS, MAXIMA) and (rules[0] == UNIQUENESS or not others)
        )
        if is_named and (others := {*COROLLARIES.get(rules[0], ())}):
            is_named = not any(
                x.op in others or (x.op == "iterate" and x.args[2] != index(1))
                for side in self.goal.terms
                for x in parts(side)
            )
        names = {rules[0], *[Rule.FIXED_POINT] * (rules[0] == BELLMAN)} if is_named else set()
        names |= rules_stated(self.goal)
        return frozenset(() if names & self.allowed else names)

    def theorem(self, name: str) -> Derivation:
        """Its proof, in a notation in which it has both sides of the claim."""

        def sides(step: Step) -> set[object]:
            return {frozenset(normal(x, Theory(), frozenset()).items()) for x in step.terms}

        for notation in (None, *NOTATIONS):
            derivation = derivation_of(name, notation, Style(detail="full", is_bare=True))
            steps = check_derivation(derivation.to_latex()).steps
            if sides(self.goal) <= {side for step in steps for side in sides(step)}:
                return derivation_of(name, notation, Style(is_bare=True))
        raise BellmanError(
            f'the theorem "{name}" does not prove {self.claim}; write the solution out'
        )

    def words(self) -> list[Inline]:
        return ["Prove, step by step:"]

    def data(self) -> list[Block]:
        assert self.goal.left and self.goal.right
        given = [paragraph("You may assume ", *formula(item), ".") for item in self.assume]
        banned = ", ".join(sorted(self.forbid | self.result & {*RESULTS}))
        rules = f"You may not use: {banned}." * bool(banned)
        rules = (
            f"You may use definitions and: {', '.join(sorted(self.allowed))}."
            if self.allowed
            else rules
        )
        claim = Equations([Line(self.goal.left, self.goal.sign, self.goal.right)])
        return [claim, *given, *[paragraph(rules)] * bool(rules)]

    def answer(self) -> list[Inline]:
        return ["any sound argument for ", *formula(self.claim)] if self.goal else []

    def working(self) -> list[Block]:
        is_written = "=" in self.solution or "\\" in self.solution
        if not self.solution:
            return []
        proof = self.check(delimited(self.solution)) if is_written else self.theorem(self.solution)
        return list(proof.blocks())

    def earned(self, text: Text, report: Report) -> Credit:
        def again() -> Sequence[Step]:
            return self.check(text, self.forbid | self.result).steps

        terms = Terms(self.goal, self.result, self.forbid, self.leap)
        return credit(Argument(terms, report.steps, Prose(report), again))

    def marked(self, text: Text) -> Credit:
        own = text.characters
        if len(own.replace("  ", "")) > LONGEST or own.count("=") > 10 * MOST_STEPS:
            return for_a_person("the proof is too long to be checked")
        report = self.check(text := as_typed(text))
        earned = self.earned(text, report)
        if earned.review:
            naming = [x for x in report.steps if x.first and x.verdict != PROVED]
            other = relettered(text, naming, " ".join([self.claim, *self.assume]))
            if other != text and (second := self.earned(other, self.check(other))).share == 1:
                return second
        plainly = (replace(x, message="") if x.verdict == UNREAD else x for x in report.steps)
        report.steps = list(plainly)
        is_shown = report.steps and earned.share < 1
        return earned._replace(details=report.to_markdown()) if is_shown else earned
