"""Write the Bellman equations of a given model. They are compared with each value as an unknown."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from ...algebra.exact import ZERO, Exact, symbol
from ...errors import UnreadableError, listed
from ...model.mdp import MDP
from ...notation import printer
from ...notation.syntax import (
    Group,
    Mark,
    Name,
    Node,
    Product,
    Script,
    call,
    children,
    equation,
    product,
    spelled,
    with_children,
)
from ...notation.writing import Writer, label
from ...render.blocks import Inline
from ...solve.backup import average, backup
from ...source.chains import chains_in
from ...source.document import Text
from ...source.loading import read_document
from ..judged import Credit, Judged, for_a_person
from ..names import Asked, Named
from ..quantities import Quantities
from ..tasks import Place
from ..wording import joined


def _unknown(place: Place) -> str:
    return f"unknown{place[0]}" + f"x{place[1]}" * (place[1] is not None)


@dataclass(frozen=True)
class SystemTask(Judged):
    mdp: MDP
    places: tuple[Place, ...]
    optimal: bool
    is_argued = True

    @cached_property
    def every(self) -> list[Place]:
        of_actions = self.places[0][1] is not None
        rows = enumerate(self.mdp.choices)
        return [
            (s, a) for s, row in rows for a in (range(len(row)) if of_actions else [None]) if row
        ]

    def quantities(self) -> Quantities:
        mdp = self.mdp
        given = {**({"gamma": mdp.discount} if "gamma" not in mdp.names else {}), **mdp.fixed}
        return Quantities({*mdp.names, *given, *map(_unknown, self.every)}, mdp.domain, given)

    def right_side(self, place: Place, largest: Quantities) -> Exact:
        """V(s) = Σ π (r + γ Σ P V), or Q(s,a) = r + γ Σ P Σ π Q; with max for Σ π if optimal."""
        mdp, (s, a) = self.mdp, place

        def over_actions(state: int, Q: list[Exact]) -> Exact:
            return largest.largest(Q) if self.optimal else average(mdp.weights[state], Q)

        def value(state: int) -> Exact:
            own: list[Exact] = [symbol(_unknown(x)) for x in self.every if x[0] == state]
            return ZERO if not own else own[0] if a is None else over_actions(state, own)

        V = list(map(value, range(len(mdp.states))))
        Q = [backup(choice, mdp.discount, V) for choice in mdp.choices[s]]
        return over_actions(s, Q) if a is None else Q[a]

    def name(self, place: Place) -> Node:
        s, a = place
        names = [self.mdp.states[s], *([] if a is None else [self.mdp.choices[s][a].action])]
        letter = Script(
            Name("V" if a is None else "Q"), sup=Mark("*") if self.optimal else Name("pi")
        )
        return call(letter, *map(label, names))

    def words(self) -> list[Inline]:
        kind = "Bellman optimality equation" if self.optimal else "Bellman equation"
        return [f"Write the {kind} for ", *joined(map(self.name, self.places)), "."]

    def answer(self) -> list[Inline]:
        shown = _Shown(self)
        return joined(
            (equation(self.name(x), shown.write(self.right_side(x, shown))) for x in self.places),
            "; ",
        )

    def place_of(self, named: Named | None) -> Place | None:
        if not named or not named.letter or named.state is None:
            return None
        s, actions = self.mdp.index(named.state), self.mdp.actions(named.state)
        return s, actions.index(named.action) if named.action in actions else None

    @cached_property
    def asked(self) -> Asked:
        return Asked(states=self.mdp.states, actions=self.mdp.all_actions)

    def in_unknowns(self, node: Node) -> Node:
        """With a symbol for each V(s) or Q(s, a), and max_a Q(s, a) written out."""
        if not isinstance(node, Product):
            return with_children(node, tuple(map(self.in_unknowns, children(node))))
        done: list[Node] = []
        for factor in node.factors:
            pair = product(done[-1], factor) if done and isinstance(factor, Group) else None
            if not pair or not (place := self.place_of(self.asked.read(pair))):
                done.append(self.in_unknowns(factor))
                continue
            own = [Name(_unknown(x)) for x in self.every if x[0] == place[0]]
            is_largest = done[1:] and spelled(done[-2]).startswith("max_") and place[1] is None
            if is_largest and own and self.places[0][1] is not None:
                done[-2:] = [Group("(", (call(Name("max"), *own),))]
            elif place in self.every or not own:
                done[-1 - bool(is_largest) :] = [Name(_unknown(place)) if own else Writer()(ZERO)]
                done[-1] = Group("(", (done[-1],))
            else:
                raise UnreadableError(f"{printer.text(pair)} is not one of the unknowns")
        return product(*done)

    def marked(self, text: Text) -> Credit:
        names = frozenset(
            x
            for x in (*self.mdp.states, *self.mdp.all_actions, *self.mdp.names)
            if x.isalnum() and x[2:]
        )
        written: dict[Place | None, list[Node]] = {}
        for chain in (x for x in chains_in(read_document(text), names)[0] if x.signs):
            if len(chain.nodes) < len(chain.sides):
                return for_a_person("an equation could not be read")
            written.setdefault(self.place_of(self.asked.read(chain.nodes[0])), []).extend(
                chain.nodes[1:]
            )
        verdicts = {x: {self.is_right(x, side) for side in written.get(x, ())} for x in self.places}
        wrong = [printer.text(self.name(x)) for x, own in verdicts.items() if True not in own]
        is_unclear = any(
            True not in own and (None in own or not own and None in written)
            for own in verdicts.values()
        )
        share = fmpq(len(self.places) - len(wrong), len(self.places))
        message = f"no right equation was found for {listed(wrong)}" if wrong else "correct"
        return Credit(share, message, is_unclear or not written)

    def is_right(self, place: Place, side: Node) -> bool | None:
        quantities = self.quantities()
        try:
            value = quantities.value(self.in_unknowns(side))
        except UnreadableError:
            return None
        if any("#" not in x and x not in quantities.declared for x in getattr(value, "names", ())):
            return None
        return quantities.is_zero(value - self.right_side(place, quantities))


class _Shown(Quantities):
    """Keeps each maximum whole, to be printed."""

    def __init__(self, task: SystemTask) -> None:
        super().__init__((), task.mdp.domain)
        self.trees = {_unknown(place): task.name(place) for place in task.every}
        self.decimals = task.mdp.decimals

    def write(self, value: Exact) -> Node:
        return Writer(self.decimals, self.trees)(value)

    def largest(self, values: list[Exact]) -> Exact:
        if len(values) == 1:
            return values[0]
        self.trees[name := f"unknownmax{len(self.trees)}"] = call(
            Name("max"), *map(self.write, values)
        )
        return symbol(name)
