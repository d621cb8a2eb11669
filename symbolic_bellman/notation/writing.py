"""Exact values and names as syntax trees, in the form a textbook has them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial

from flint import fmpq

from ..algebra import polynomials as polys
from ..algebra.domain import Constraint
from ..algebra.exact import ONE, Exact, Ratio, polynomial
from ..algebra.forms import FACTORED_TERMS, approximate_text, decimal_text, surd, textbook
from ..algebra.intervals import Interval
from ..algebra.roots import Root
from ..errors import UnreadableError
from . import spellings
from .parser import read
from .syntax import (
    Enclosed,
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
    call,
    factors_of,
    product,
)


def label(name: str) -> Node:
    """A state or an action. Any name but a letter with digits stays text."""
    if re.fullmatch(r"[A-Za-z]\d*", name, re.A):
        return Name(name)
    return Name(name, "text")


def symbol_tree(name: str) -> Node:
    if "\\" in name or "{" in name:  # a SymPy symbol that is named in LaTeX
        with suppress(UnreadableError):
            if isinstance(node := read(name), Name | Script):
                return node
    if name.startswith(("exp(", "log(", "sqrt(", "(")):
        with suppress(UnreadableError):
            node = read(name, frozenset(re.findall(r"[A-Za-z]\w*", name)) - {*spellings.NAMES})
            match node:
                case Product((Name("sqrt"), Group("(", (body,)))):
                    return Enclosed("√", body)
            return node
    match name.split("_"):
        case ["pi", action, state]:
            return call(Name("pi"), label(action), given=(label(state),))
        case ["P", state, action, after]:
            return call(Name("P"), label(after), given=(label(state), label(action)))
        case ["R", state, action]:
            return call(Name("R"), label(state), label(action))
        case [stem, index] if stem and index:
            return Script(_letter(stem), Number(index) if index.isdigit() else _letter(index))
    return _letter(name)


def _letter(name: str) -> Node:
    return Name(name) if name.rstrip("0123456789") in spellings.GREEK else label(name)


def signed(terms: Iterable[Node]) -> Node:
    """The sum of trees, some of which may be sums or start with a minus."""
    signs = ""
    flat: list[Node] = []
    for term in terms:
        signs += term.signs if isinstance(term, Sum) else "+"
        flat += term.terms if isinstance(term, Sum) else [term]
    return Number("0") if not flat else flat[0] if signs == "+" else Sum(signs, tuple(flat))


def bracketed(node: Node, bracket: str = "(") -> Node:
    return Group(bracket, (node,)) if isinstance(node, Sum) else node


def times(*factors: Node, bracket: str = "(") -> Node:
    """A product, with a dot wherever a number follows."""
    parts: list[Node] = []
    for factor in (bracketed(factor, bracket) for factor in factors):
        first = factors_of(factor)[0]
        if parts and isinstance(
            first.base if isinstance(first, Script) else first, Number | Fraction
        ):
            parts.append(Mark("·"))
        parts.append(factor)
    return product(*parts)


@dataclass(frozen=True)
class Writer:
    """With `decimals`, 1/2 is written 0.5. `special` gives the trees for some symbols."""

    decimals: bool = False
    special: Mapping[str, Node] = field(default_factory=dict)

    def __call__(self, value: Exact) -> Node:
        if not isinstance(value, Ratio):
            return self.term(value, [])
        if value.den.is_constant() and self._expanded_is_plain(value):
            return self.expanded(value)
        scale, pieces = textbook(value)
        top = [self.power(self.expanded(p), n) for p, n in pieces if n > 0]
        below = self.expanded if self.special else partial(_denominator, self.decimals)
        bottom = [self.power(below(p), -n) for p, n in pieces if n < 0]
        top[:0] = [Number(str(abs(scale.p)))] * (abs(scale.p) != 1 or not top)
        bottom[:0] = [Number(str(scale.q))] * (scale.q != 1)
        above = top[0] if len(top) == 1 and (bottom or scale > 0) else times(*top)
        whole = (
            Fraction(above, bottom[0] if len(bottom) == 1 else times(*bottom)) if bottom else above
        )
        return Sum("-", (whole,)) if scale < 0 else whole

    def _expanded_is_plain(self, value: Ratio) -> bool:
        den = fmpq(1, value.den.leading_coefficient())
        return self.decimals and den != 1 and decimal_text(den) is not None

    def expanded(self, value: Exact) -> Node:
        """A polynomial term by term, in rising powers."""
        if not isinstance(value, Ratio) or not value.den.is_constant():
            return self(value)
        den = value.den.leading_coefficient()
        bases = [self.special.get(name) or symbol_tree(name) for name in value.names]
        order = sorted(
            range(len(bases)),
            key=lambda i: (value.names[i] != "gamma", value.names[i] in self.special),
        )
        if den == 1 and len(value.num) > FACTORED_TERMS and not self.special:
            return _long_sum(value, order)
        return signed(
            self.term(fmpq(c, den), [self.power(bases[i], powers[i]) for i in order if powers[i]])
            for powers, c in polys.monomials(value.num)
        )

    def term(self, coefficient: fmpq, factors: list[Node]) -> Node:
        size = abs(coefficient)
        digits = str(size) if size.q == 1 else decimal_text(size) if self.decimals else None
        number = Number(digits) if digits else Fraction(Number(str(size.p)), Number(str(size.q)))
        node = times(*([number] * (size != 1 or not factors) + factors))
        return Sum("-", (node,)) if coefficient < 0 else node

    @staticmethod
    def power(base: Node, exponent: int) -> Node:
        if exponent == 1:
            return base
        if isinstance(base, Script) and base.sup is None:
            return Script(base.base, base.sub, Number(str(exponent)), base.primes)
        enclosed = base if isinstance(base, Name) else Group("(", (base,))
        return Script(enclosed, sup=Number(str(exponent)))

    def monic(self, value: Exact) -> Node:
        """With a denominator that starts with 1, as in 0.5/(1 − 0.5γ)."""
        if not isinstance(value, Ratio) or value.den.is_constant():
            return self(value)
        unit = ONE / polys.lowest_coefficient(value.den)
        top, bottom = (polynomial(value.names, poly) * unit for poly in (value.num, value.den))
        above = self.expanded(top)
        if isinstance(above, Sum) and set(above.signs) == {"-"}:
            return Sum("-", (Fraction(self.expanded(-top), self.expanded(bottom)),))
        return Fraction(above, self.expanded(bottom))

    def root(self, root: Root) -> Node:
        """Exact up to square roots; otherwise ten decimal places."""
        if root.rational is not None:
            return self(root.rational)
        if not (found := surd(root)):
            return numeral(decimal_text(root.within(60), 10) or "")
        middle, weight, n = found
        return signed(
            [write(middle)] * bool(middle) + [write.term(weight, [Enclosed("√", Number(str(n)))])]
        )

    def interval(self, name: str, interval: Interval) -> Node:
        variable, low, high = symbol_tree(name), interval.low, interval.high
        if low and interval.is_point:
            return Relation(("=",), (variable, self.root(low)))
        signs = ("≤" if interval.low_closed else "<", "≤" if interval.high_closed else "<")
        below = self.root(low) if low else Sum("-", (Mark("∞"),))
        if high and not low:
            return Relation(signs[1:], (variable, self.root(high)))
        if low and not high:
            return Relation(("≥" if interval.low_closed else ">",), (variable, below))
        return Relation(signs, (below, variable, self.root(high) if high else Mark("∞")))

    def constraint(self, constraint: Constraint) -> Node:
        return Relation((">" if constraint.strict else "≥",), (self(constraint.value), Number("0")))


def numeral(digits: str) -> Node:
    return Sum("-", (Number(digits[1:]),)) if digits.startswith("-") else Number(digits)


def approximately(number: fmpq) -> Node:
    return numeral(approximate_text(number))


write = Writer()


@lru_cache(maxsize=16)
def _denominator(decimals: bool, value: Exact) -> Node:
    """A model's values mostly share one."""
    return Writer(decimals).expanded(value)


def _long_sum(value: Ratio, order: Sequence[int]) -> Sum:
    """A polynomial with whole coefficients, whose terms share the trees of their powers."""
    signs, terms, names = [], [], value.names
    for powers, c in polys.monomials(value.num):
        letters = [x for i in order if powers[i] for x in _factor(names[i], powers[i])]
        digits = str(c)
        signs.append("-" if digits[0] == "-" else "+")
        if (digits := digits.lstrip("-")) != "1" or not letters:
            letters.insert(0, Number(digits))
        elif type(letters[0]) is Mark:
            del letters[0]
        terms.append(Product(tuple(letters)) if len(letters) > 1 else letters[0])
    return Sum("".join(signs), tuple(terms))


@lru_cache(maxsize=4096)
def _factor(name: str, power: int) -> tuple[Node, ...]:
    """As it stands after another factor."""
    return factors_of(times(Number("2"), write.power(symbol_tree(name), power)))[1:]
