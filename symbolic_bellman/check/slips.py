"""Slips that show in the shape of a formula, whatever its symbols mean."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..notation import printer
from ..notation.syntax import (
    Group,
    Node,
    Number,
    Relation,
    Script,
    Sum,
    children,
    factors_of,
    is_big,
    items_of,
    product,
    spelled,
    walk,
)
from ..read.symbols import SORTS, Symbol, letter_of, script_parts, symbol_of

PLACES = ("s", "S", "a", "A")
COUNTS = ("i", "j", "k")


class Slip(NamedTuple):
    what: str
    node: Node


class _Variables:
    """Which variables a formula leaves free, and what each of its sums and maxima covers."""

    def __init__(self, node: Node) -> None:
        self.closed: dict[str, Node] = {}  # the operator of each variable whose bracket has ended
        self.escaped: dict[str, Node] = {}
        self.idle: list[tuple[Node, Symbol, Symbol]] = []  # an operator, its variable, a stray one
        self.free = self.visit(node, frozenset())

    def visit(self, node: Node, bound: frozenset[str]) -> dict[str, Symbol]:
        """The variables in it that nothing within it binds."""
        found: dict[str, Symbol] = {}
        if isinstance(node, Sum):
            for term in node.terms:
                found |= self.visit(term, bound)
                bound |= {x.key for head in factors_of(term) for x in bound_by(head)}
                found = {
                    k: x
                    for k, x in found.items()
                    if all(
                        k != y.key for t in node.terms for h in factors_of(t) for y in bound_by(h)
                    )
                }
            return found
        factors = factors_of(node)
        for n, factor in enumerate(factors):
            if own := bound_by(factor):
                return found | self.operator(factor, own, factors[n + 1 :], bound)
            inner = self.single(factor, bound)
            self.escaped |= {
                k: self.closed[k] for k in inner if k in self.closed and k not in bound
            }
            found |= inner
            if isinstance(factor, Group):
                heads = (
                    head for x in factor.items for head in factors_of(x) if letter_of(head) == "sum"
                )
                self.closed |= {x.key: head for head in heads for x in bound_by(head)}
        return found

    def operator(
        self, head: Node, own: list[Symbol], body: Sequence[Node], bound: frozenset[str]
    ) -> dict[str, Symbol]:
        keys = {x.key for x in own}
        limits = self.single(head, bound | keys)
        inner = self.visit(product(*body), bound | keys) if body else {}
        for variable in (x for x in own if x.key not in inner and letter_of(head) != "E"):
            strays = (x for x in inner.values() if _is_like(x, variable))
            loose = (x for x in strays if x.key not in bound | keys or _is_limit(x, head))
            self.idle += [(head, variable, x) for x in loose][:1]
        return {key: x for key, x in (inner | limits).items() if key not in keys}

    def single(self, node: Node, bound: frozenset[str]) -> dict[str, Symbol]:
        own = symbol_of(node)
        own = own and (own._replace(sup=None) if isinstance(own.sup, Number) else own)
        found = {own.key: own} if own and own.letter in SORTS and own.font != "cal" else {}
        inside = [x for x in (own.sub, own.sup) if x] if own else children(node)
        for part in inside:
            found |= self.visit(part, bound)
        return found


def _is_like(stray: Symbol, variable: Symbol) -> bool:
    """As a' is like a, A_t like a_t, and k like i."""
    if stray.sup or stray.sub != variable.sub or (stray.accent and stray.letter.isupper()):
        return False
    if variable.letter in COUNTS:
        return stray.letter in COUNTS
    return variable.letter in (stray.letter, stray.letter.lower()) and variable.letter.islower()


def _is_limit(variable: Symbol, head: Node) -> bool:
    return variable.letter in COUNTS and symbol_of(getattr(head, "sup", None)) == variable


def bound_by(head: Node) -> list[Symbol]:
    if not isinstance(head, Script) or not (is_big(head) or letter_of(head) == "E"):
        return []
    items = (x for x in items_of(head.sub) if is_big(head) or isinstance(x, Relation))
    names = (x.sides[0] if isinstance(x, Relation) else x for x in items)
    listed = (y for x in names for y in (x.items if isinstance(x, Group) else script_parts(x)))
    return [own for x in listed if (own := symbol_of(x))]


def _misplaced_bars(side: Node) -> Iterator[Slip]:
    """E[R + γ v(S' | S = s)], where the bracket of v should have closed before the bar."""
    for node in walk(side):
        factors = factors_of(node)
        for head, bracket in zip(factors, factors[1:], strict=False):
            is_value = letter_of(head) in ("v", "V", "q", "Q") and isinstance(bracket, Group)
            if is_value and any(isinstance(x, Relation) for x in getattr(bracket, "given", ())):
                yield Slip(
                    f"the condition stands inside the bracket of {printer.text(head)}", bracket
                )


def _lost_functions(side: Node) -> Iterator[Slip]:
    """R + γ(S'), and π(a | s)(s, a)."""
    for node in walk(side):
        terms = node.terms if isinstance(node, Sum) else (node,)
        is_paid = letter_of(factors_of(terms[0])[0]) in ("r", "R")
        for *before, last in map(factors_of, terms):
            if not before or not isinstance(last, Group) or last.bracket != "(" or last.given:
                continue
            is_weight = len(before) > 1 and letter_of(before[-2]) in ("pi", "p", "P")
            is_weight = is_weight and bool(getattr(before[-1], "given", ()))
            is_discount = is_paid and letter_of(before[-1]) == "gamma"
            if (is_weight or is_discount) and all(letter_of(x) in PLACES for x in last.items):
                yield Slip(f"the function is missing before {printer.text(last)}", last)


def _actions_as_states(first: Node, side: Node) -> Iterator[Slip]:
    """v(a) beside q(s, a), and S_t = a beside A_t = a."""
    states, actions = set(), set()
    for node in (*walk(first), *walk(side)):
        pairs = [node.sides[:2]] if isinstance(node, Relation) and node.signs == ("=",) else []
        for head, value in pairs or pairwise(factors_of(node)):
            items = value.items if isinstance(value, Group) else (value,) * len(pairs)
            if letter_of(head) in (("S",) if pairs else ("v", "V")):
                states |= {*items[:1]}
            elif (
                letter_of(head) in (("A",) if pairs else ("q", "Q"))
                and len(items) + len(pairs) == 2
            ):
                actions |= {*items[-1:]} if pairs or letter_of(items[0]) == "s" else set()
    for node in states & actions:
        if spelled(node) in ("a", "a'"):
            yield Slip(f"{printer.text(node)} is an action, and stands where a state belongs", node)


def _captured(first: Node, side: Node) -> Iterator[Slip]:
    """v(s, a) = Σ_a ..., where the right has no a but that of the sum."""
    head, *rest = factors_of(first)
    if not symbol_of(head) or is_big(head) or len(rest) != 1 or not isinstance(rest[0], Group):
        return
    arguments = {spelled(x) for x in rest[0].items if spelled(x) in ("s", "a")}
    unused = arguments - _Variables(side).free.keys()
    for operator in (x for x in walk(side) if letter_of(x) == "sum"):
        for key in unused & {x.key for x in bound_by(operator)}:
            what = f"{printer.text(operator)} takes up the {key} that the left side has fixed"
            yield Slip(what, operator)


def _of_variables(side: Node, given: Collection[str] | None) -> Iterator[Slip]:
    own = _Variables(side)
    for key, head in own.escaped.items():
        if key in own.free and given is not None and key not in given:
            what = f"the bracket closes {printer.text(head)} too soon, and leaves {key} free"
            yield Slip(what, head)
    for head, variable, stray in own.idle:
        if stray.key not in (given or ()) or _is_limit(stray, head):
            name, other = printer.text(variable.node), printer.text(stray.node)
            yield Slip(f"{printer.text(head)} runs over {name}, but its terms have {other}", head)


def slips_in(first: Node, side: Node, is_first: bool) -> Iterator[Slip]:
    """A variable that the chain's `first` side leaves free may stand anywhere in the others."""
    yield from _of_variables(side, _Variables(first).free)
    yield from _actions_as_states(first, side)
    for node in (side, first) if is_first else (side,):
        yield from _misplaced_bars(node)
        yield from _lost_functions(node)
    if is_first:
        yield from _of_variables(first, None)
        yield from _captured(first, side)


def free_variables(node: Node) -> list[Symbol]:
    return list(_Variables(node).free.values())
