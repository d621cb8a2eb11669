"""Give numbers, or a model, for which a claim fails. The claim is then tried on them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from flint import fmpq

from ...algebra.exact import Exact, symbols_of
from ...algebra.forms import plain
from ...check.checking import check_derivation
from ...check.judging import PROVED, REFUTED
from ...check.steps import Step
from ...errors import BellmanError, UnreadableError, listed
from ...model import structured
from ...model.mdp import MDP
from ...model.rule_table import ROLES, rules_in
from ...model.sheets import heading
from ...notation.syntax import Relation
from ...render.blocks import Block, Inline, paragraph
from ...source.chains import chains_in
from ...source.document import Text
from ...source.loading import read_document
from ...source.tables import grids_in, undecorated
from ..answers import setting
from ..judged import Credit, Judged, for_a_person
from ..quantities import Quantities
from ..wording import formula

MOST_ROWS = 200
_MODEL_FILE = re.compile(
    r"(?m)^ *(?:discount|transitions|terminal|policy|grid|rewards):.*(?:\n[ -].*)*"
)
_HOLDS = {"=": {0}, "<": {1}, "≤": {0, 1}, ">": {-1}, "≥": {-1, 0}}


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
            names = symbols_of(*map(quantities.value, node.sides))
        except UnreadableError:
            return None
        return None if any(name[0] in "VvQq" for name in names) else node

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

    def tried_on(self, model: MDP | None) -> list[Step]:
        return check_derivation(f"$${self.claim.strip('$')}$$", model, assume=self.assume).steps

    @cached_property
    def found(self) -> Step:
        step = next(
            (x for x in self.tried_on(None) if x.verdict == REFUTED and x.counterexample), None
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
            "and reward, and the discount."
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
        values = self.values_in(text)
        try:
            return self.for_numbers(values) if self.relation else self.for_model(text, values)
        except BellmanError as error:
            return for_a_person(f"it could not be tried: {error.cause}")

    def values_in(self, text: Text) -> dict[str, set[Exact]]:
        found: dict[str, set[Exact]] = {}
        quantities = Quantities(self.names if self.relation else (), setting(())[1])
        for chain in chains_in(read_document(text), quantities.declared)[0]:
            try:
                name, *_, value = map(quantities.value, chain.nodes if chain.nodes[1:] else ())
            except (UnreadableError, ValueError):
                continue
            if isinstance(value, fmpq) and {x.kind for x in chain.signs} == {"="}:
                found.setdefault(plain(name), set()).add(value)
        return found

    def for_numbers(self, given: dict[str, set[Exact]]) -> Credit:
        if unclear := [name for name in self.names if len(given.get(name, ())) != 1]:
            return for_a_person(f"no one value was found for {listed(unclear)}")
        values = {name: next(iter(given[name])) for name in self.names}
        if self.quantities().domain.violated(values):
            return Credit(fmpq(0), "these numbers do not keep to the assumptions")
        if self.holds_at(values):
            return Credit(fmpq(0), "the claim holds for these numbers")
        return Credit(fmpq(1), "the claim fails for these numbers")

    def for_model(self, text: Text, given: dict[str, set[Exact]]) -> Credit:
        fields: dict[str, Any] = {}
        if lines := _MODEL_FILE.findall(text.characters):
            fields |= structured.parse("\n".join(lines))
        for _, _, (header, *rows) in grids_in(text.characters):
            names = [undecorated(cell) for cell in header]
            if len({ROLES.get(heading(name)) for name in names} - {None}) == 5:
                body = [structured.Items(map(undecorated, row)) for row in rows]
                fields |= rules_in(structured.Items(names), body)[0]
        if not fields:
            return for_a_person("no model was found in it")
        discounts = given.get("gamma", set())
        mdp = MDP.from_dict(
            {"discount": discounts.pop() if len(discounts) == 1 else "gamma", **fields}
        )
        if len(mdp.rows()) > MOST_ROWS:
            return for_a_person("the model is too large to be tried")
        steps = self.tried_on(mdp if mdp.policy else mdp.with_policy("uniform"))
        if wrong := next((x for x in steps if x.verdict == REFUTED and x.counterexample), None):
            return Credit(fmpq(1), f"the claim fails: {wrong.message}")
        is_sure = {x.verdict for x in steps} == {PROVED}
        return Credit(fmpq(0), "the claim was not found to fail in this model", not is_sure)
