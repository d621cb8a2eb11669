"""Write an equation: any true one passes that gives the same thing in the same terms."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from ...check.checking import check_derivation
from ...check.judging import DEFINED, PROVED
from ...check.steps import Step
from ...errors import BellmanError, unknown
from ...logic.kernel.theory import Theory
from ...logic.terms import Claim, Term, parts
from ...notation import printer
from ...render.blocks import Block, Inline, paragraph
from ...source.chains import chains_in
from ...source.document import Text
from ...source.loading import read_document
from ...source.opening import opened
from ..judged import Credit, Judged, for_a_person
from ..proof.inference import is_given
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

    def equations(self, text: Text) -> list[tuple[Term, Term, list[Step]]]:
        """The ends of each chain, with its steps. A lone formula is taken for the right side."""
        assert self.goal.left
        own = text.characters.strip()
        document = read_document(text if "$" in own or "\\[" in own or "=" in own else f"$${own}$$")
        chains = chains_in(document)[0]
        if len(chains) == 1 and not chains[0].signs and chains[0].nodes:
            text = opened(
                f"$${printer.latex(self.goal.left)} = {printer.latex(chains[0].nodes[0])}$$"
            )
        found: list[list[Step]] = []
        for step in check_derivation(text, assume=self.assume).steps:
            found += [[]] if step.first else []
            found[-1].append(step)
        ends = ((x[0].terms[0], x[-1].terms[1], x) for x in found if x[0].terms and x[-1].terms)
        return [own for a, b, x in ends for own in ((a, b, x), (b, a, x))]

    def marked(self, text: Text) -> Credit:
        subject = _subject(self.goal.terms[0])
        own = [(b, steps) for a, b, steps in self.equations(text) if _subject(a) == subject]
        if not own:
            return for_a_person("no equation for what is asked could be read")
        right, steps = own[-1]
        if wrong := next((x for x in steps if x.counterexample and not x.guesses), None):
            return Credit(fmpq(0), f"the equation is false: {wrong.message}", len(own) > 1)
        if any(
            x.verdict not in (PROVED, DEFINED) or not x.claim or x.sign not in "=≐" for x in steps
        ):
            return for_a_person("the equation could not be checked")
        if is_given(Claim(steps[0].terms[0], "=", steps[-1].terms[1]), Theory()):
            return Credit(fmpq(0), "its two sides are the same")
        allowed, letters = {*self.wanted, *_letters(self.goal.terms[1])}, _letters(right)
        policies = [
            {x.args[0] for x in parts(t) if x.op in "VQ"} for t in (right, self.goal.terms[1])
        ]
        if (
            letters >= {*self.wanted}
            and letters & {*EXCLUSIVE} <= allowed
            and policies[0] <= policies[1]
        ):
            return Credit(fmpq(1), "correct")
        return for_a_person(f"it is true, but is not in terms of {self.terms}")
