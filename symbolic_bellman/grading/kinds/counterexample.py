"""Give numbers, or a model, for which a claim fails. The claim is then tried on them."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from flint import fmpq

from ...algebra.exact import Exact, symbols_of
from ...algebra.forms import plain
from ...check.checking import check_derivation
from ...check.judging import DEFINED, PROVED, REFUTED, TESTED
from ...check.report import Report
from ...check.steps import Step
from ...errors import BellmanError, UnreadableError, listed
from ...logic.terms import OPTIMAL, POLICY
from ...model.mdp import MDP
from ...notation.syntax import Group, Node, Product, Relation, walk
from ...read.symbols import is_star, letter_of, symbol_of
from ...render.blocks import Block, Inline, paragraph
from ...source.document import Text
from ..answers import setting
from ..judged import Credit, Judged, for_a_person
from ..quantities import Quantities
from ..wording import formula
from .witnesses import model_in, policy_in, values_in

MOST_ROWS = 200
_NONE = re.compile(
    r"(?i)\bno counter-?example|\b(?:claim|statement|inequality|it) "
    r"(?:is (?:always )?(?:true|correct)|(?:always )?holds)(?! for| only| if| when)"
)
_HOLDS = {"=": {0}, "<": {1}, "≤": {0, 1}, ">": {-1}, "≥": {-1, 0}}


def _is_of_model(node: Node) -> bool:
    """Whether it is a value, something marked with a policy, or a function of the state."""
    if own := symbol_of(node):
        scripts = (x for x in (own.sub, own.sup) if x)
        return own.letter in ("V", "Q") or any(letter_of(x) == "pi" or is_star(x) for x in scripts)
    return isinstance(node, Product) and any(
        isinstance(bracket, Group)
        and letter_of(head) not in ("", "max", "min", "abs", "sqrt")
        and (letter_of(head) == "pi" or any(letter_of(x) == "s" for x in bracket.items))
        for head, bracket in pairwise(node.factors)
    )


def _quoted(mdp: MDP) -> MDP:
    """A state called s must not be taken for the s of the claim."""

    def quoted(name: str) -> str:
        return f"‘{name}’" if len(name) < 3 else name

    rows = (tuple(x._replace(action=quoted(x.action)) for x in row) for row in mdp.choices)
    return replace(mdp, states=tuple(map(quoted, mdp.states)), choices=tuple(rows))


def _is_met(assumption: str, mdp: MDP) -> bool:
    """It is tried as a claim, with the model's discount put in."""
    text = assumption.strip("$")
    if isinstance(mdp.discount, fmpq):
        text = re.sub(r"\\?gamma|γ", f"({mdp.discount})", text)
    steps = check_derivation(f"$${text}$$", mdp).steps
    return bool(steps) and all(x.verdict in (PROVED, TESTED, DEFINED) for x in steps)


@dataclass(frozen=True)
class CounterexampleTask(Judged):
    claim: str
    assume: tuple[str, ...] = ()
    is_argued = True

    def quantities(self, values: dict[str, Exact] | None = None) -> Quantities:
        return Quantities(*setting(self.assume), values)

    @cached_property
    def relation(self) -> Relation | None:
        """The claim, if it is about plain numbers."""
        try:
            node = (quantities := self.quantities()).tree(self.claim.strip("$"))
        except BellmanError:
            return None
        if not isinstance(node, Relation) or not {*node.signs} <= _HOLDS.keys():
            return None
        try:
            symbols_of(*map(quantities.value, node.sides))
        except UnreadableError:
            return None
        return None if any(map(_is_of_model, walk(node))) else node

    @cached_property
    def names(self) -> list[str]:
        assert self.relation
        quantities = self.quantities()
        values = [*map(quantities.value, self.relation.sides)]
        values += [arm for arms in quantities.maxima.arms.values() for arm in arms]
        return [name for name in symbols_of(*values) if "#" not in name]

    def holds_at(self, values: dict[str, Exact]) -> bool:
        assert self.relation
        quantities = self.quantities(values)
        sides = pairwise(quantities.approximate(quantities.value(x)) for x in self.relation.sides)
        pairs = zip(self.relation.signs, sides, strict=True)
        return all(quantities.domain.signs(b - a) <= _HOLDS[sign] for sign, (a, b) in pairs)

    def tried_on(self, model: MDP | None) -> Report:
        return check_derivation(f"$${self.claim.strip('$')}$$", model, assume=self.assume)

    @cached_property
    def found(self) -> Step:
        step = next(
            (x for x in self.tried_on(None).steps if x.verdict == REFUTED and x.counterexample),
            None,
        )
        if step is None:
            raise BellmanError("no counterexample to the claim was found")
        return step

    def words(self) -> list[Inline]:
        return ["Give a counterexample to this claim."]

    def data(self) -> list[Block]:
        how = (
            f"Give a number for each of {listed(self.names, 30)}."
            if self.relation
            else "Give a model: a table with the columns state, action, next state, probability "
            "and reward, and the discount. The policy is uniform unless you give one."
        )
        given = [paragraph("You must keep to ", *formula(item), ".") for item in self.assume]
        return [paragraph(*formula(self.claim)), *given, paragraph(how)]

    def answer(self) -> list[Inline]:
        if not self.relation:
            assert self.found.counterexample
            return [f"for one, {self.found.counterexample.describe().replace('below', 'above')}"]
        for point in self.quantities().domain.samples(self.names, 2000):
            if not self.holds_at(point):
                return ["for one, " + ", ".join(f"{x} = {plain(point[x])}" for x in self.names)]
        raise BellmanError("no counterexample to the claim was found")

    def working(self) -> list[Block]:
        found = None if self.relation else self.found.counterexample
        return list(found.model.blocks()) if found else []

    def marked(self, text: Text) -> Credit:
        try:
            earned = (
                self.for_numbers(values_in(text, self.names))
                if self.relation
                else self.for_model(text)
            )
        except BellmanError as error:
            return for_a_person(f"it could not be tried: {error.cause}")
        if earned.share and _NONE.search(text.characters):
            return Credit(earned.share, f"{earned.message}, but the words say that it holds", True)
        return earned

    def for_numbers(self, given: dict[str, set[Exact]]) -> Credit:
        if unclear := [name for name in self.names if len(given.get(name, ())) != 1]:
            return for_a_person(f"no one value was found for {listed(unclear)}")
        values = {name: next(iter(given[name])) for name in self.names}
        if self.quantities().domain.violated(values):
            return Credit(fmpq(0), "these numbers do not keep to the assumptions")
        if self.holds_at(values):
            return Credit(fmpq(0), "the claim holds for these numbers")
        return Credit(fmpq(1), "the claim fails for these numbers")

    def for_model(self, text: Text) -> Credit:
        mdp = model_in(text)
        if len(mdp.rows()) > MOST_ROWS:
            return for_a_person("the model is too large to be tried")
        if not mdp.policy:
            free = (v for term in self.found.terms for v in term.free)
            has_policy = any(v.sort == POLICY and v != OPTIMAL for v in free)
            mdp = mdp.with_policy(policy_in(text, mdp) if has_policy else "uniform")
        mdp = _quoted(mdp)
        if not all(_is_met(item, mdp) for item in self.assume):
            return for_a_person("the model may not keep to the assumptions")
        report = self.tried_on(mdp)
        for step in report.steps:
            if step.verdict == REFUTED and step.counterexample:
                return Credit(fmpq(1), f"the claim fails {step.counterexample.describe()}")
        if {x.verdict for x in report.steps} == {PROVED}:
            return Credit(fmpq(0), "the claim holds in this model")
        return for_a_person("the claim was not found to fail in this model")
