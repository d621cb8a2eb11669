"""Write the Bellman equations of a given model. They are compared with each value as an unknown."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq

from ...algebra.exact import ZERO, Exact, symbol, symbols_of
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
from ...source.chains import Parsed, chains_in
from ...source.document import Text
from ...source.loading import read_document
from ..judged import Credit, Judged
from ..names import Asked, Named
from ..proof.lettering import as_typed
from ..quantities import Quantities
from ..tasks import Place
from ..wording import joined

_EITHER = re.compile(r"\b(?:or|maybe|perhaps|actually|correction|instead|wait|no)\b")
_CONTINUED = re.compile(
    r"\n(?=[ \t]*[-+][^=\n]*\d[^=\n]*(?:\n|$))"
)  # a line that goes on with a sum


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

    def unknown_at(self, place: Place, written: Node) -> Node:
        """A terminal state is worth 0."""
        if place not in self.every and self.mdp.choices[place[0]]:
            raise UnreadableError(f"{printer.text(written)} is not one of the unknowns")
        return Group("(", (Name(_unknown(place)) if place in self.every else Writer()(ZERO),))

    def in_unknowns(self, node: Node) -> Node:
        """With a symbol for each V(s) or Q(s, a), and max_a Q(s, a) written out."""
        if isinstance(node, Script) and (place := self.place_of(self.asked.read(node))):
            return self.unknown_at(place, node)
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
            else:
                done[-1 - bool(is_largest) :] = [self.unknown_at(place, pair)]
        return product(*done)

    def marked(self, text: Text) -> Credit:
        names = frozenset(
            x
            for x in (*self.mdp.states, *self.mdp.all_actions, *self.mdp.names)
            if x.isalnum() and x[2:]
        )
        text = replace(text, characters=_CONTINUED.sub(" ", text.characters))
        document = read_document(as_typed(text))
        chains = [x for x in chains_in(document, names)[0] if x.signs]
        right: set[Place] = set()
        wrong: set[Place | None] = set()
        is_unclear = not chains
        for chain in chains:
            subject = self.place_of(self.asked.read(chain.nodes[0])) if chain.nodes else None
            own = [self.stated_by(chain.sides[0], side, subject) for side in chain.sides[1:]]
            right.update(*filter(None, own))
            wrong |= set() if any(own) else {subject}
            is_unclear |= not any(own) and (subject is None or None in own)
        missing = [printer.text(self.name(x)) for x in self.places if x not in right]
        share = fmpq(len(self.places) - len(missing), len(self.places))
        if right & wrong and _EITHER.search(document.words(0, len(document.prose))):
            return Credit(share, "it gives more than one equation for the same value", True)
        message = f"no right equation was found for {listed(missing)}" if missing else "correct"
        return Credit(share, message, is_unclear and bool(missing))

    def stated_by(self, left: Parsed, right: Parsed, subject: Place | None) -> list[Place] | None:
        """The places whose equation this is, perhaps rearranged. None, if it cannot be read."""
        quantities = self.quantities()
        if isinstance(left, UnreadableError) or isinstance(right, UnreadableError):
            return None
        try:
            low, high = (quantities.value(self.in_unknowns(x)) for x in (left, right))
        except UnreadableError:
            return None
        gap = low - high
        if any("#" not in x and x not in quantities.declared for x in symbols_of(gap)):
            return None

        def is_stated(place: Place) -> bool:
            own = symbol(_unknown(place)) - self.right_side(place, quantities)
            if quantities.is_zero(gap - own):
                return True
            is_multiple = subject is None and gap and own and isinstance(gap / own, fmpq)
            return bool(is_multiple)

        return list(
            filter(is_stated, self.places if subject is None else {subject} & {*self.every})
        )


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
