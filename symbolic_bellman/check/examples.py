"""Claims about the example that a text has in mind, judged by what it has said of that example."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from ..algebra.exact import Exact, Ratio, symbol, symbols_of
from ..logic.kernel.theorems import FAILURES, System
from ..logic.kernel.theory import Theory
from ..logic.signature import is_arithmetic
from ..logic.terms import RANDOM, STATE, Claim, Term, constants_in, num, parts, rewritten
from ..notation.rounding import numeral
from ..notation.syntax import Enclosed, Fraction, Mark, Node, Number, Script, Sum, children, is_big
from ..read.scope import USUAL_DOMAIN
from ..read.symbols import letter_of
from ..refute.counterexamples import shown
from .judging import ALGEBRA, ASSUMED, PROVED, REFUTED, Judgement
from .numbers import agree
from .obligations import Obligation

REMEMBERED = 40
ONE_MODEL = "a fact about one particular model; give the model with --model to check it"


def in_view(node: Node) -> list[Node]:
    """The node and its parts, but for what stands in scripts."""
    found, pending = [], [node]
    while pending:
        found.append(node := pending.pop())
        pending += (node.base,) if isinstance(node, Script) else reversed(children(node))
    return found


def has_figures(node: Node) -> bool:
    """Whether it has numbers such as come from an example: 0.5, 1/4, 30%."""
    return any(
        (isinstance(x, Number) and not x.text.isdigit())
        or (isinstance(x, Mark) and x.text == "%")
        or (isinstance(x, Fraction) and isinstance(x.top, Number) and isinstance(x.bottom, Number))
        for x in in_view(node)
    )


def has_numbers(node: Node) -> bool:
    return has_figures(node) or any(
        isinstance(x, Number) and x.text not in "01" for x in in_view(node)
    )


def is_particular(obligation: Obligation, in_general_chain: bool) -> bool:
    """Whether a claim that is false in general can only be meant for some one model."""
    claim, nodes = obligation.claim, obligation.nodes
    everything = list(parts(claim.gap))
    seen = [x for node in nodes for x in in_view(node)]
    bare = [side for side in (claim.left, claim.right) if is_arithmetic(side)]
    if claim.sign == "≈" or any(part.op == "label" for part in everything):
        return True
    if len(bare) == 2:
        return sum(bool(constants_in(x) or x.free) for x in bare) == 1 and not in_general_chain
    ground = not any(
        is_big(x) or letter_of(x) == "E" or isinstance(x, Enclosed) and x.sign == "‖" for x in seen
    )
    if bare and claim.sign != "=" and (claim.free or set(constants_in(bare[0])) - {"gamma"}):
        return False
    if bare:
        return not in_general_chain and (ground or bare[0] not in (num(0), num(1)))
    if any(map(has_figures, nodes)):
        return True
    if claim.sign != "=" and any(v.sort == STATE for v in claim.free):
        return False
    random = [part for part in everything if part.op in RANDOM]
    if not ground or any(part.op not in "SA" or part.args[1].args for part in random):
        return False
    terms = (term for node in nodes for term in (node.terms if isinstance(node, Sum) else [node]))
    return bool(random) or any(map(numeral, terms)) or any(map(has_numbers, nodes))


def is_quantity(term: Term) -> bool:
    """Whether it is one thing that an example may give a value, unlike (1 − γ)V(s)."""
    if term.op == "num":
        return any(term.value == symbol(name) for name in symbols_of(term.value))
    return term.op != "add" and not (term.op == "sum" and not term.bound and term.args[1:])


def _is_assignment(obligation: Obligation) -> bool:
    claim = obligation.claim
    is_value = numeral(obligation.nodes[1]) or _is_formula_in_discount(claim.right)
    return bool(is_value) and is_quantity(claim.left)


def _is_formula_in_discount(term: Term) -> bool:
    return is_arithmetic(term) and set(constants_in(term)) == {"gamma"}


def after_slip(labels: Collection[str]) -> Judgement:
    wrong = tuple(sorted(labels))
    return Judgement(
        ASSUMED, (), f"follows from {', '.join(wrong)}, which is wrong", hypotheses=wrong
    )


class Equation(NamedTuple):
    claim: Claim
    label: str


class Example:
    """What one part of a text has said of its example. It starts from what its parent has."""

    def __init__(self, parent: Example | None = None) -> None:
        self.equations: list[Equation] = list(parent.equations) if parent else []
        self.known: dict[Term, tuple[Exact, str]] = dict(parent.known) if parent else {}
        self.values: dict[str, Exact] = dict(parent.values) if parent else {}  # from "γ = 0.9"
        self.labels: set[str] = set(parent.labels) if parent else set()  # of those values
        self.wrong: set[str] = set(parent.wrong) if parent else set()  # of refuted equations
        self.run: set[str] = set()  # of the lines in the present run of consequences
        self.rounded: list[fmpq] = []
        self.last_was_assignment = False
        self._system: System | None = None

    @property
    def system(self) -> System:
        """Newer equations come first, so that an older one that contradicts them drops out."""
        if self._system is None:
            self._system = System(Theory(USUAL_DOMAIN))
            newest = reversed(self.equations[-REMEMBERED:])
            self.equations = [equation for equation in newest if self._take(equation)][::-1]
        return self._system

    def _take(self, equation: Equation) -> bool:
        assert self._system
        try:
            return self._system.add(equation.claim.left, equation.claim.right, equation.label)
        except FAILURES:
            return False

    def add(self, claim: Claim, label: str, replacing: Collection[str] = ()) -> None:
        kept = [equation for equation in self.equations if equation.label not in replacing]
        self.equations = [*kept, Equation(claim, label)]
        is_long = len(self.equations) > 2 * REMEMBERED
        if self._system and (replacing or is_long or not self._take(self.equations[-1])):
            self._system = None

    def assign(self, quantity: Term, value: Exact, label: str) -> None:
        """The equations that spoke of its old value go."""
        if quantity.op == "num":
            (name,) = symbols_of(quantity.value)
            self.values[name], label = value, f"{name} = {value}"
            self.labels.add(label)
        old = self.known.get(quantity, (value, label))[0]
        stale = [x.label for x in self.equations if old != value and quantity in parts(x.claim.gap)]
        self.known[quantity] = value, label
        self.add(Claim(quantity, "=", num(value)), label, stale)

    def value(self, term: Term) -> tuple[Exact, frozenset[str]]:
        """With all that is known put in, and the labels of what was used."""
        used = set()

        def known(part: Term) -> Term | None:
            if part.op in ("num", "index") or part not in self.known:
                return None
            used.add(self.known[part][1])
            return num(self.known[part][0])

        value, labels = self.system.value(rewritten(term, known))
        return value, labels | used

    def implies(self, obligation: Obligation) -> tuple[bool, frozenset[str]]:
        """Whether the claim follows, and the labels of the lines that bear on it."""
        claim = obligation.claim
        gap, used = self.value(claim.gap)
        if self.system.proves(Claim(num(0), claim.sign.replace("≈", "="), num(gap))):
            return True, used

        def evaluate(own: Claim) -> list[Exact]:
            return [self.value(side)[0] for side in (own.left, own.right)]

        return bool(agree(obligation, evaluate, self.rounded)), used

    def judged(self, obligation: Obligation, is_drawn: bool, has_prose: bool) -> Judgement:
        claim, (found, used) = obligation.claim, self.implies(obligation)
        if found and used & self.wrong:
            return after_slip(used & self.wrong)
        is_repeated = len(used) == 1 and any(self.is_alike(x.claim, claim) for x in self.equations)
        if found and is_repeated and has_prose and not is_arithmetic(claim.right):
            return Judgement(ASSUMED, message=f"it follows from {min(used)}, which is not checked")
        if found:
            return Judgement(PROVED, (ALGEBRA,), hypotheses=tuple(sorted(used)))
        gap, stated = self.value(claim.gap)[0], used - self.labels
        # A formula in γ is meant for every γ, whereas a number may be meant to settle γ.
        for_every_discount = stated and claim.sign == "=" and _is_formula_in_discount(claim.right)
        differs = not isinstance(gap, Ratio) or (
            for_every_discount and symbols_of(gap) == ("gamma",)
        )
        is_comparable = claim.sign != "≈" or numeral(obligation.nodes[1])
        if differs and is_comparable and self.is_consequence(obligation, used, is_drawn, has_prose):
            left, right = (shown(self.value(side)[0]) for side in obligation.sides)
            values = f"the left is {left} and the right is {right}"
            values = f"its sides differ by {shown(gap)}" if "#" in values else values
            message = f"given {', '.join(sorted(used))}, {values}"
            return Judgement(REFUTED, message=message, hypotheses=tuple(sorted(used)))
        return Judgement(ASSUMED, message=ONE_MODEL)

    @staticmethod
    def is_alike(old: Claim, new: Claim) -> bool:
        return old.left == new.left and not is_arithmetic(old.right)

    def is_consequence(
        self, obligation: Obligation, used: frozenset[str], is_drawn: bool, has_prose: bool
    ) -> bool:
        """A line may give a quantity a new value, unless "so" draws it from the last line."""
        claim, stated = obligation.claim, used - self.labels
        if not stated <= self.run:
            return False
        if not obligation.is_first:
            return True
        if claim.left.op in ("V", "Q", "apply") and claim.left in parts(claim.right):
            return False
        if is_drawn:
            return bool(used)
        if has_prose:
            is_again = is_quantity(claim.left) or any(
                x.claim.left == claim.left for x in self.equations
            )
        else:
            is_again = self.last_was_assignment and _is_assignment(obligation)
        return bool(stated) and not is_again

    def record(self, obligation: Obligation, verdict: str, label: str) -> None:
        """Take in a line about the example, right or wrong, since the text goes on from it."""
        claim = obligation.claim
        if verdict == REFUTED:
            self.wrong.add(label)
        if claim.sign == "=" and (verdict != PROVED or obligation.cx.model):
            with suppress(*FAILURES):
                gap, used = self.value(claim.gap)
                self.known.pop(claim.left, None)
                self.add(
                    claim, label, () if isinstance(gap, Ratio) or not gap else used - self.labels
                )
        self.last_was_assignment = _is_assignment(obligation)
