"""Steps that put an example's numbers in for its quantities: R_1 + γ G_1 = 3 + 0.9 · 20."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from ..algebra.exact import Exact, Ratio
from ..algebra.forms import decimal
from ..logic.terms import Term
from ..notation import printer
from ..notation.syntax import (
    TIMES,
    Fraction,
    Group,
    Node,
    Script,
    Sum,
    factors_of,
    is_big,
    product,
    spelled,
    unwrapped,
)
from ..read.context import Notes
from ..read.sides import read_side
from ..read.statements import Statement
from ..read.symbols import SCALARS, letter_of, symbol_of
from ..refute.counterexamples import shown
from ..source import cues
from ..source.tables import heading
from .examples import Example, is_quantity
from .judging import ALGEBRA, ASSUMED, DEFINED, PROVED, QUESTIONED, Judgement
from .numbers import constant
from .obligations import Obligation

SUBSTITUTION = "the example's numbers"
REACH = 6000  # characters of text in which an example's numbers are looked for
_NUMBER = re.compile(r"(?<![\w.{^])[-−]?\d{1,15}(?:\.\d{1,15})?(?!\w|\.\d)")
_KINDS = {
    "gamma": "discount",
    "alpha": "step",
    **dict.fromkeys("rR", "reward"),
    **dict.fromkeys("GVvQq", "value"),
}


class Put(NamedTuple):
    """The number that stands where a quantity stood."""

    node: Node
    quantity: Term
    value: Exact

    def __str__(self) -> str:
        return f"{printer.text(self.node)} = {shown(self.value)}"


class Substitution:
    def __init__(self, obligation: Obligation, statement: Statement, example: Example) -> None:
        self.obligation, self.statement, self.example = obligation, statement, example
        self.puts: list[Put] = []

    def judged(self) -> Judgement | None:
        """None, if the step is no substitution, or nothing can be said of its numbers."""
        left, right = self.obligation.nodes
        if self.obligation.sign not in "=≈" or len(list(self.units(left))) < 2:
            return None
        if not self.matches(left, right) or len({x[1:] for x in self.puts}) > len(
            {x[1] for x in self.puts}
        ):
            self.puts = []
            return self.by_words(left, right)
        known = {x: self.example.value(x.quantity) for x in self.puts}
        new = [
            x for x, (value, _) in known.items() if isinstance(value, Ratio) and value != x.value
        ]
        for put, (value, used) in known.items():
            if put not in new and not _is_rounding(put.value, value):
                message = f"it takes {put}, where {', '.join(sorted(used))} gave {shown(value)}"
                return Judgement(ASSUMED, message=message)
        used = frozenset[str]().union(*(used for x, (_, used) in known.items() if x not in new))
        if all(self.stated(x.node) == x.value for x in new):
            said = [f"{x}, as the text says" for x in new]
            return Judgement(PROVED, (SUBSTITUTION,), hypotheses=(*sorted(used), *said))
        for put in new:
            if (stated := self.stated(put.node)) not in (None, put.value):
                message = f"it takes {put}, where the text seems to say {shown(stated)}"
                return Judgement(QUESTIONED, message=message)
        taken = ", ".join(dict.fromkeys(map(str, new)))
        is_general = all(x.quantity.op == "num" for x in self.puts) and bool(
            self.obligation.claim.right.free
        )
        if not is_general and all(
            not isinstance(x.value, Ratio) and abs(x.value) in self.numbers for x in new
        ):
            return Judgement(DEFINED, message=f"takes {taken} from the example")
        return Judgement(ASSUMED, message=f"it takes {taken}, which the text has not given")

    def by_words(self, left: Node, right: Node) -> Judgement | None:
        """With the sides not alike in shape, every quantity must have a number in the text."""
        example = Example(self.example)
        for node in self.units(left):
            term, value = self.term(node), self.stated(node)
            if term and value is not None and isinstance(example.value(term)[0], Ratio):
                self.puts.append(Put(node, term, value))
                example.assign(term, value, str(self.puts[-1]))
        values = [example.value(side)[0] for side in self.obligation.sides]
        if not self.puts or any(isinstance(value, Ratio) for value in values):
            return None
        said = tuple(f"{put}, as the text says" for put in self.puts)
        if example.implies(self.obligation)[0]:
            return Judgement(PROVED, (SUBSTITUTION, ALGEBRA), hypotheses=said)
        taken, self.puts = ", ".join(map(str, self.puts)), []
        gap = f"the left is {shown(values[0])} and the right is {shown(values[1])}"
        return Judgement(QUESTIONED, message=f"with {taken}, as the text seems to say, {gap}")

    def term(self, node: Node) -> Term | None:
        term = read_side(replace(self.obligation.cx, notes=Notes()), node)
        return term if isinstance(term, Term) else None

    def units(self, node: Node) -> Iterator[Node]:
        """The quantities in a formula, each with its arguments."""
        node = unwrapped(node)
        if isinstance(node, Sum | Fraction):
            inner = node.terms if isinstance(node, Sum) else (node.top, node.bottom)
        elif len(inner := tuple(_factors(node))) == 1:
            inner = (node.base,) if isinstance(node, Script) and letter_of(node) in SCALARS else ()
            yield from [] if inner else [node]
        for part in inner:
            yield from self.units(part)

    def matches(self, left: Node, right: Node) -> bool:
        """Whether the right is the left with numbers for some quantities. They go in `puts`."""
        before, after = self.term(left), self.term(right)
        if not before or not after:
            return False
        value = constant(after, self.obligation.theory)
        if before == after or (
            value is not None and constant(before, self.obligation.theory) == value
        ):
            return True
        left, right = unwrapped(left), unwrapped(right)
        if value is not None and is_quantity(before) and list(self.units(left)) == [left]:
            self.puts.append(Put(left, before, value))
            return True
        return self.match_parts(left, right)

    def match_parts(self, left: Node, right: Node) -> bool:
        match left, right:
            case Sum(signs, terms), Sum(other_signs, others) if len(terms) == len(others):
                pairs = [
                    (x, y if a == b else Sum("-", (y,)))
                    for a, b, x, y in zip(signs, other_signs, terms, others, strict=True)
                ]
            case Fraction(), Fraction():
                pairs = [(left.top, right.top), (left.bottom, right.bottom)]
            case Script(base, None, power, 0), Script(other, None, same, 0) if power == same:
                pairs = [(base, other)]
            case _ if 1 < len(_factors(left)) == len(_factors(right)):
                pairs = list(zip(_factors(left), _factors(right), strict=True))
            case _:
                return False
        return all(self.matches(x, y) for x, y in pairs)

    @cached_property
    def text(self) -> str:
        """As it was typed, from the start of the example to this formula."""
        at, section = self.statement.chain.at, self.statement.part.section
        start = section.parent.start if section.parent else 0
        return self.statement.document.text.characters[max(start, at - REACH) : at].lower()

    @cached_property
    def numbers(self) -> set[fmpq]:
        return {abs(decimal(x.replace("−", "-"))) for x in _NUMBER.findall(self.text)} | {fmpq(0)}

    def stated(self, node: Node) -> fmpq | None:
        """From a table that has its state and action, or as the only number of its kind."""
        head, *rest = factors_of(node)
        names = (
            [heading(spelled(x)) for x in rest[0].items]
            if rest and isinstance(rest[0], Group)
            else []
        )
        if found := self.in_tables(letter_of(head).lower(), names):
            return decimal(found)
        kind = _KINDS.get(letter_of(head))
        alike = {
            x
            for x in self.units(self.obligation.nodes[0])
            if _KINDS.get(letter_of(factors_of(x)[0])) == kind
        }
        numbers = self.in_words.get(kind or "", set())
        return next(iter(numbers)) if len(numbers) == len(alike) == 1 else None

    def in_tables(self, letter: str, names: Sequence[str]) -> str | None:
        at, outward = self.statement.chain.at, set(self.statement.part.outward())
        tables = [
            x for x in self.statement.document.tables if x.at < at and x.part.section in outward
        ]
        found = {
            cell
            for table in tables
            for (row, column), cell in table.cells.items()
            if (len(names) == 2 and {row, column} == {*names})
            or ([row] == names and column[:1] == letter and not column[1:2].isalpha())
        }
        return found.pop() if len(found) == 1 else None

    @cached_property
    def in_words(self) -> dict[str, set[fmpq]]:
        """Each number in the prose goes with the last word for a quantity in its clause."""
        found: dict[str, set[fmpq]] = {}
        own = self.text[-(self.statement.chain.at - self.statement.part.section.start) :]
        for clause in re.split(r"[.,;](?!\d)|[。，；\n]", own):
            for number in _NUMBER.finditer(clause) if "=" not in clause else ():
                before = clause[: number.start()]
                words = [
                    (x.end(), kind)
                    for kind, cue in cues.QUANTITIES.items()
                    for x in cue.finditer(before)
                ]
                if words:
                    found.setdefault(max(words)[1], set()).add(decimal(number[0].replace("−", "-")))
        return found


def _factors(node: Node) -> list[Node]:
    """A function and its arguments are one factor, and so is a maximum with all that follows it."""
    found: list[Node] = []
    own = factors_of(node)
    for n, factor in enumerate(own):
        if is_big(factor):
            return [*found, product(*own[n:])]
        is_called = n and symbol_of(own[n - 1]) and letter_of(own[n - 1]) not in SCALARS
        if isinstance(factor, Group) and is_called:
            found[-1] = product(found[-1], factor)
        elif factor not in TIMES:
            found.append(factor)
    return found


def _is_rounding(written: Exact, exact: Exact) -> bool:
    if written == exact or isinstance(written, Ratio) or isinstance(exact, Ratio):
        return written == exact
    units = (fmpq(1, 10**n) for n in range(12))
    unit = next((x for x in units if (written / x).q == 1), fmpq(0))  # of its last digit
    return 2 * abs(written - exact) <= unit and abs(written) >= 10 * unit
