"""The exact value of a formula in numbers and symbols."""

from __future__ import annotations

import re
from collections.abc import Iterable

from flint import fmpq

from ..algebra.domain import Constraint
from ..algebra.exact import ONE, ZERO, Exact, bounded, bounded_power, bounded_product, symbol
from ..algebra.forms import decimal
from ..errors import UnreadableError
from . import printer, spellings
from .parser import read
from .spellings import FULL_WIDTH
from .syntax import (
    OVER,
    TIMES,
    Fraction,
    Group,
    Mark,
    Name,
    Node,
    Number,
    Product,
    Relation,
    Script,
    Sum,
    place,
    spelled,
)

_NUMERAL = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_DECLARED = re.compile(r"(?<![\\\w])[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*")


def names_in(texts: Iterable[str]) -> set[str]:
    """The names that assumptions such as `0 < r_wait < 20` declare."""
    return {name for text in texts for name in _DECLARED.findall(text)} - {*spellings.SIGNS}


class Arithmetic:
    """Reads formulas over one set of symbols, in which r1, r_1 and r_{1} are the same."""

    def __init__(self, declared: Iterable[str] = ()) -> None:
        self.declared = frozenset(declared)
        self.names = {_key(name): spellings.NAMES.get(name, name) for name in sorted(self.declared)}
        self._read: dict[str, Exact] = {}

    def tree(self, text: str) -> Node:
        return read(text.translate(FULL_WIDTH), self.declared)

    def formula(self, text: str) -> Exact:
        if text not in self._read:
            plain = _NUMERAL.fullmatch(text)
            self._read[text] = decimal(text) if plain else self.value(self.tree(text))
        return self._read[text]

    def constraints(self, text: str) -> list[Constraint]:
        """From a chain such as `0 < p <= 1`, or from `p in (0, 1]`."""
        member = re.fullmatch(r"(.+?)(?:∈|\\in\b| in )\s*([\[(])(.+),(.+)([\])])\s*", text)
        if member:
            name, opening, low, high, closing = member.groups()
            above, below = "<" if opening == "(" else "≤", "<" if closing == ")" else "≤"
            text = f"{low} {above} {name} {below} {high}"
        node = self.tree(text)
        if not isinstance(node, Relation) or not set(node.signs) <= set("<≤>≥"):
            raise UnreadableError("an assumption is an inequality, such as 0 < p < 1")
        return [
            Constraint((self.value(b) - self.value(a)) * (1 if sign in "<≤" else -1), sign in "<>")
            for sign, a, b in zip(node.signs, node.sides, node.sides[1:], strict=False)
            if not any(printer.text(side).lstrip("−") in ("∞", "inf") for side in (a, b))
        ]

    def value(self, node: Node) -> Exact:
        match node:
            case Number(text):
                return decimal(text)
            case Name() | Script(Name(), _, None):
                return self.symbol(node)
            case Script(base, sub, sup, primes) if sup is not None:
                return self.power(Script(base, sub, None, primes) if sub or primes else base, sup)
            case Group(_, (inside,), ()):
                return self.value(inside)
            case Sum(signs, terms):
                total: Exact = ZERO
                for sign, term in zip(signs, terms, strict=True):
                    value = -self.value(term) if sign == "-" else self.value(term)
                    total = bounded(total + value) if total else value
                return total
            case Product(factors):
                return self.product(factors)
            case Fraction(top, bottom):
                return bounded_product(self.value(top), self.inverse(self.value(bottom)))
        raise UnreadableError(f"{printer.text(node)[:60]} is not a number or a symbol", place(node))

    def symbol(self, node: Node) -> Exact:
        name = spelled(node).replace("'", "_prime")
        if name.partition("_")[0] in spellings.OPERATORS or not re.fullmatch(
            r"[A-Za-z]\w*", name, re.A
        ):
            cause = "only +, -, *, / and whole powers are read here"
            raise UnreadableError(
                f"{printer.text(node)[:60]} is not a symbol; {cause}", place(node)
            )
        return symbol(self.names.setdefault(_key(name), name))

    def power(self, base: Node, exponent: Node) -> Exact:
        n = self.value(exponent)
        if not isinstance(n, fmpq) or n.q != 1:
            raise UnreadableError("a power must be a whole number", place(exponent))
        return bounded_power(
            self.inverse(self.value(base)) if n < 0 else self.value(base), abs(n.p)
        )

    def product(self, factors: tuple[Node, ...]) -> Exact:
        total: Exact = ONE
        for before, factor in zip((None, *factors), factors, strict=False):
            is_mark = isinstance(factor, Mark)
            if is_mark and factor == Mark("%"):
                total /= 100
            elif not is_mark or (factor != OVER and factor not in TIMES):
                self.check_neighbours(before, factor)
                value = self.value(factor)
                value = self.inverse(value) if before == OVER else value
                total = value if total is ONE else bounded_product(total, value)
        return total

    @staticmethod
    def check_neighbours(before: Node | None, factor: Node) -> None:
        if isinstance(before, Name) and before.font == "text" and not isinstance(factor, Mark):
            raise UnreadableError(f'"{before.text}" is not a known function or symbol', before.at)
        match before, factor:
            case Number(whole), Fraction(Number(), Number()) if whole.isdigit():
                raise UnreadableError("a whole number beside a fraction may be a sum or a product")

    @staticmethod
    def inverse(value: Exact) -> Exact:
        if not value:
            raise UnreadableError("division by zero")
        return ONE / value


def _key(name: str) -> str:
    return spellings.NAMES.get(name, name).replace("_", "")
