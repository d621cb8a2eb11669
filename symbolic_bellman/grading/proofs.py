"""Marks a written proof: it must lead from one side of the claim to the other by sound steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from flint import fmpq

from ..check.checking import check_derivation
from ..check.report import Report
from ..check.steps import Cited, Step
from ..derive import derive
from ..derive.derivation import Derivation
from ..derive.notations import NOTATIONS
from ..errors import BellmanError
from ..logic.kernel.rewriting import Rewriter
from ..logic.kernel.theorems import FAILURES
from ..logic.kernel.theory import Rule, Theory
from ..logic.terms import Term
from ..search import lemmas
from ..search.equalities import BELLMAN

RESULTS = (BELLMAN, *lemmas.LEMMAS)
RULES = (*map(str, Rule), *RESULTS)
# These add nothing to the size of a leap, and may always be used.
ROUTINE = ("algebra", "arithmetic", Rule.TOTAL, Rule.MEAN_REWARD, Rule.SHIFT)
USUAL_LEAP, MOST_STEPS, LONGEST = 5, 100, 30_000
MOST_PARTIAL_CREDIT = fmpq(3, 4)


class ProofMark(NamedTuple):
    share: fmpq
    message: str
    review: bool
    report: Report | None = None


@dataclass(frozen=True)
class ProofTask:
    claim: str
    assume: tuple[str, ...] = ()
    forbid: frozenset[str] = frozenset()
    allowed: frozenset[str] = frozenset()
    leap: int = USUAL_LEAP
    reward_index: str | None = None

    def check(self, text: str, forbid: frozenset[str] = frozenset()) -> Report:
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
        return report.steps[0]

    @cached_property
    def banned(self) -> frozenset[str]:
        """What the teacher forbids and, unless allowed, any result that proves it outright."""
        return self.forbid | (set(self.goal.rules) & set(RESULTS) - self.allowed)

    def theorem(self, name: str) -> Derivation:
        """Its proof, in a notation in which it has both sides of the claim."""
        for notation in (None, *NOTATIONS):
            derivation = derive(name, notation=notation, detail="full")
            steps = check_derivation(derivation.to_latex()).steps
            if {*_ends_of(self.goal)} <= {side for step in steps for side in _ends_of(step)}:
                return derive(name, notation=notation)
        raise BellmanError(
            f'the theorem "{name}" does not prove {self.claim}; write the solution out'
        )

    def mark(self, text: str) -> ProofMark:
        if len(text) > LONGEST or text.count("=") > 10 * MOST_STEPS:
            return ProofMark(fmpq(0), "the proof is too long to be checked", True)
        if "\\" in text and not any(mark in text for mark in ("$", r"\[", r"\(", r"\begin")):
            text = f"$${text}$$"
        report = self.check(text)
        ends = [_side(term) for term in self.goal.terms]
        faults = {n: self.fault(step, report.steps, ends) for n, step in enumerate(report.steps)}
        if any(fault.startswith("uses") for fault in faults.values()):
            # The checker picks the plainest reasons, but a step may also follow without these.
            for n, step in enumerate(self.check(text, self.banned).steps):
                if faults.get(n, "").startswith("uses") and step.verdict == "proved":
                    faults[n] = self.fault(step, report.steps, ends)
        steps = [
            (step, faults[n])
            for n, step in enumerate(report.steps)
            if step.verdict != "defined" and not _restates(step, ends)
        ]
        sound = [step for step, fault in steps if not fault]
        review = not report.steps or any(
            step.verdict not in ("proved", "refuted") or fault.startswith("rests")
            for step, fault in steps
        )
        problems = [f"line {step.line} {fault}" for step, fault in steps if fault]
        if not problems and _leads(sound, ends, self.goal.sign):
            return ProofMark(fmpq(1), "every step is proved", False, report)
        if not report.steps:
            problems.append("no steps were found")
        elif not steps:
            problems.append("the claim is only stated, with no steps that lead to it")
        elif not problems:  # sound steps may make a proof in some other form
            problems.append("no chain of steps leads from one side of the claim to the other")
            review = True
        message = "; ".join(dict.fromkeys(problems))
        return ProofMark(_partial_credit(steps, ends), message, review, report)

    def fault(self, step: Step, steps: Sequence[Step], ends: list[frozenset[object]]) -> str:
        if step.verdict != "proved":
            return f"is {step.verdict}: {step.message}"
        circular = {other.line for other in steps if _restates(other, ends)}
        cited = [x for x in step.rules if isinstance(x, Cited) and x.span.line in circular]
        if used := [rule for rule in step.rules if rule in self.banned or rule in cited]:
            return f"uses what is to be proved or is not allowed: {', '.join(used)}"
        if own := [h for h in step.hypotheses if isinstance(h, Cited)]:
            return f"rests on something supposed in {own[0]}"
        weighty = [
            rule for rule in step.rules if not is_routine(rule) and rule not in step.hypotheses
        ]
        return (
            f"is too large a leap: it takes {', '.join(weighty)}"
            if len(weighty) > self.leap
            else ""
        )


def is_routine(rule: str) -> bool:
    return rule in ROUTINE or rule.startswith("definition of")


@lru_cache(maxsize=4096)
def _side(term: Term) -> frozenset[object]:
    """The same for sides that differ only in order, or in the names of bound variables."""
    try:
        return frozenset(Rewriter(Theory(), tuple(Rule))(term).items())
    except FAILURES:
        return frozenset([term])


def _ends_of(step: Step) -> list[frozenset[object]]:
    return [_side(term) for term in step.terms] if len(step.terms) == 2 else []


def _restates(step: Step, ends: list[frozenset[object]]) -> bool:
    """The claim itself, unless it is drawn from an earlier line."""
    return (
        _ends_of(step) in (ends, ends[::-1])
        and not any(isinstance(rule, Cited) for rule in step.rules)
        and step.verdict not in ("refuted", "questioned")
    )


def _leads(steps: Sequence[Step], ends: list[frozenset[object]], sign: str) -> bool:
    """Whether the steps join the claim's sides, all in the direction of its sign."""
    low, high = ends[::-1] if sign in "≥>" else ends
    edges = []
    for step in (step for step in steps if len(step.terms) == 2):
        a, b = _ends_of(step)[:: -1 if step.sign in "≥>" else 1]
        if step.sign in "=≐≕":
            edges += [(a, b, False), (b, a, False)]
        elif sign not in "=≐":
            edges.append((a, b, step.sign in "<>"))
    reached = [(low, False)]
    for side, strict in reached:
        reached += [
            new for a, b, own in edges if a == side and (new := (b, strict or own)) not in reached
        ]
    return (high, True) in reached or ((high, False) in reached and sign not in "<>")


def _partial_credit(steps: list[tuple[Step, str]], ends: list[frozenset[object]]) -> fmpq:
    """The share of sound steps among those linked to the claim. A gap or a leap counts as three."""
    linked, size = {*ends}, 0
    pairs = [(frozenset(_ends_of(step)), not fault) for step, fault in steps]
    while len(linked) > size:
        size = len(linked)
        linked = linked.union(*(pair for pair, _ in pairs if pair & linked))
    sound = {pair for pair, is_sound in pairs if is_sound and len(pair) == 2 and pair & linked}
    unsound = sum(3 if step.verdict == "proved" else 1 for step, fault in steps if fault)
    complete = _leads([step for step, _ in steps], ends, "≤") or _leads(
        [step for step, _ in steps], ends, "≥"
    )
    return min(
        fmpq(len(sound), max(len(sound) + unsound + 3 * (not complete), 1)), MOST_PARTIAL_CREDIT
    )
