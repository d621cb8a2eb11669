"""Write an equation: any true one passes that gives the same thing in the same terms."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq

from ...check.checking import check_derivation
from ...check.judging import DEFINED, PROVED, QUESTIONED, REFUTED, UNREAD, Effort, judge
from ...check.report import Report
from ...check.steps import Step
from ...errors import BellmanError, unknown
from ...logic.kernel.theory import Theory
from ...logic.terms import OPTIMAL, Claim, Term, parts
from ...notation import printer
from ...read.statements import Role
from ...render.blocks import Block, Inline, paragraph
from ...source.chains import chains_in
from ...source.document import Text
from ...source.loading import read_document
from ...source.opening import opened
from ..judged import Credit, Judged, for_a_person
from ..proof.argument import rests_only_on
from ..proof.inference import is_given
from ..proof.lettering import as_typed
from ..proof.prose import Prose
from ..proof.standing import why_false
from ..wording import formula

# By its letter: what a quantity is called, and the operators that show it.
QUANTITIES = {
    "v": ("state values", ("V",)),
    "q": ("action values", ("Q",)),
    "g": ("the return", ("G",)),
    "t": ("the Bellman operator", ("iterate",)),
    "p": ("the transition probabilities", ("P", "steps")),
    "pi": ("the policy", ("pi", "act", "steps")),
    "e": ("an expectation", ("E",)),
    "r": ("the rewards", ("R", "reward", "rho", "state_reward")),
}
EXCLUSIVE = "vqgt"  # which may stand in an answer only if they are asked for
_ALTERNATIVE = re.compile(r"(?:or )?(?:maybe|perhaps|possibly)|or")


def _letters(term: Term) -> set[str]:
    ops = {part.op for part in parts(term)}
    return {letter for letter, (_, own) in QUANTITIES.items() if not ops.isdisjoint(own)}


def _subject(term: Term) -> tuple[object, ...]:
    """The same whatever the states and actions are called."""
    own = (x.sort if x.op == "var" and x.sort != "policy" else x.value for x in parts(term))
    return (*(x.op for x in parts(term)), *map(repr, own))


@dataclass(frozen=True)
class EquationTask(Judged):
    claim: str
    uses: tuple[str, ...] = ()
    assume: tuple[str, ...] = ()

    @cached_property
    def goal(self) -> Step:
        steps = check_derivation(f"$${self.claim.strip('$')}$$", assume=self.assume).steps
        if len(steps) != 1 or steps[0].sign != "=":
            raise BellmanError("the claim must be one equation")
        if steps[0].verdict != PROVED:
            raise BellmanError(f"the claim is {steps[0].verdict}: {steps[0].message}")
        return steps[0]

    @cached_property
    def wanted(self) -> list[str]:
        own = _letters(self.goal.terms[1])
        names = (x.strip("$\\").casefold().replace("π", "pi") for x in self.uses)
        letters = ["pi" if name.startswith("pi") else name[:1] for name in names]
        for letter, name in zip(letters, self.uses, strict=True):
            if letter not in own:
                raise BellmanError(unknown("quantity on the claim's right", name, sorted(own)))
        return letters or [x for x in QUANTITIES if x in own and x in (*EXCLUSIVE, "p", "e")]

    @property
    def terms(self) -> str:
        return " and ".join(QUANTITIES[letter][0] for letter in self.wanted)

    def words(self) -> list[Inline]:
        assert self.goal.left
        return [
            "Write ",
            self.goal.left,
            f" in terms of {self.terms}." if self.wanted else " anew.",
        ]

    def data(self) -> list[Block]:
        return [paragraph("You may assume ", *formula(item), ".") for item in self.assume]

    def answer(self) -> list[Inline]:
        return formula(self.claim) if self.wanted or self.goal else []

    def checked(self, text: Text) -> Report:
        """A lone formula is taken for the right side."""
        assert self.goal.left
        own = text.characters.strip()
        document = read_document(text if "$" in own or "\\[" in own or "=" in own else f"$${own}$$")
        chains = chains_in(document)[0]
        if len(chains) == 1 and not chains[0].signs and chains[0].nodes:
            text = opened(
                f"$${printer.latex(self.goal.left)} = {printer.latex(chains[0].nodes[0])}$$"
            )
        return check_derivation(text, assume=self.assume)

    def marked(self, text: Text) -> Credit:
        """True equations in other terms may stand beside the answer, but no false one."""
        prose = Prose(report := self.checked(as_typed(text)))
        chains: dict[int, list[Step]] = {}
        for step in (x for x in report.steps if x.sign and not prose.is_withdrawn(x)):
            chains.setdefault(prose.of(step).chain.at, []).append(step)
        subject = _subject(self.goal.terms[0])
        marks = [
            self.credit_for(steps, prose)
            for steps in chains.values()
            if subject in map(_subject, (*steps[0].terms[:1], *steps[-1].terms[1:]))
        ]
        if not marks:
            return for_a_person("no equation for what is asked could be read")
        answers = [x for x in marks if x != self.in_other_terms]
        has_rival = any(
            _ALTERNATIVE.fullmatch(x.link) and not x.chain.signs for x in report.statements
        )
        if has_rival or len({(x.share, x.review) for x in answers}) > 1:
            return for_a_person("it gives more than one equation, and they may not agree")
        best = answers[-1] if answers else self.in_other_terms
        is_alone = answers == marks and all(x.terms for x in report.steps if x.verdict == UNREAD)
        return best if best.share or is_alone else best._replace(review=True)

    @property
    def in_other_terms(self) -> Credit:
        return for_a_person(f"it is true, but is not in terms of {self.terms}")

    def credit_for(self, steps: list[Step], prose: Prose) -> Credit:
        faults = [fault for step in steps if (fault := self.fault_in(step))]
        if prose.of(steps[0]).role is Role.DENY:
            return for_a_person("the words deny the equation, or doubt it")
        if faults:
            return min(faults, key=lambda x: x.review)
        if is_given(Claim(steps[0].terms[0], "=", steps[-1].terms[1]), Theory()):
            return Credit(fmpq(0), "its two sides are the same")
        subject = _subject(self.goal.terms[0])
        sides = (x for step in steps for x in step.terms if _subject(x) != subject)
        is_right = any(map(self.is_in_terms, sides))
        return Credit(fmpq(1), "correct") if is_right else self.in_other_terms

    def fault_in(self, step: Step) -> Credit | None:
        """Only the teacher's assumptions count, whatever the student lets or defines."""
        assert self.goal.theory
        if not step.claim or not step.theory:
            return for_a_person("the equation could not be read")
        theory = replace(self.goal.theory, deterministic=self.goal.theory.deterministic | {OPTIMAL})
        if step.theorem and step.verdict == PROVED and not rests_only_on(step, theory):
            if judge(step.claim, theory, effort=Effort.MODEST).verdict != PROVED:
                return for_a_person("the equation holds only in a special case")
        elif step.verdict != PROVED:
            found = judge(step.claim, theory, effort=Effort.MODEST)
            if found.verdict == REFUTED and not step.guesses and not step.cause:
                own = (
                    step
                    if step.counterexample
                    else replace(step, counterexample=found.counterexample)
                )
                is_unsure = step.verdict not in (REFUTED, QUESTIONED, DEFINED)
                why = why_false(own).replace("the model below", "one model")
                return Credit(fmpq(0), f"the equation is false: {why}", is_unsure)
            if found.verdict != PROVED:
                return for_a_person("the equation could not be checked")
        return None if step.sign in "=≐" else for_a_person("it is not an equation")

    def is_in_terms(self, side: Term) -> bool:
        key, letters = self.goal.terms[1], _letters(side)
        policies = [{x.args[0] for x in parts(t) if x.op in "VQ"} for t in (side, key)]
        return (
            letters >= {*self.wanted}
            and letters & {*EXCLUSIVE} <= {*self.wanted, *_letters(key)}
            and policies[0] <= policies[1]
        )
