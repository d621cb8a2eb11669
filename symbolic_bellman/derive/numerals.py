"""Values as a handout has them: exact while that is short, and then in decimals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import count
from typing import NamedTuple

from flint import fmpq

from ..algebra.exact import Exact, Ratio, size
from ..algebra.forms import decimal_text, surd
from ..algebra.roots import Root
from ..notation import printer
from ..notation.collecting import Collector
from ..notation.syntax import Fraction, Mark, Node, Number, Script, Sum, product, walk
from ..notation.writing import Writer, numeral, times
from ..render.breaking import PAGE, width

SIGNIFICANT, MOST_TERMS = 4, 60
SHORT_FRACTION, SHORT_DECIMAL, LONGEST = 3, 5, 6  # in digits


class Written(NamedTuple):
    sign: str  # = or ≈
    node: Node


class Rounder(Writer):
    """Writes each coefficient that is not a short decimal to four digits."""

    def term(self, coefficient: fmpq, factors: list[Node]) -> Node:
        text = decimal_text(abs(coefficient))
        if text and (
            digits(Number(text)) <= SIGNIFICANT or coefficient.q == 1 and len(text) <= LONGEST
        ):
            return Writer(decimals=True).term(coefficient, factors)
        node = times(rounded(abs(coefficient), is_alone=not factors), *factors)
        return Sum("-", (node,)) if coefficient < 0 else node


def rounded(number: fmpq, significant: int = SIGNIFICANT, is_alone: bool = True) -> Node:
    """Very large and very small numbers have a power of ten, unless they are coefficients."""
    context = Context(significant, ROUND_HALF_UP)
    value = context.divide(Decimal(int(number.p)), Decimal(int(number.q)))
    power = value.adjusted()
    if -3 <= power < LONGEST or not is_alone:
        return numeral(decimal_text(number, max(significant - 1 - power, 0)) or "")
    tens = Script(Number("10"), sup=numeral(str(power)))
    node = product(Number(f"{abs(value).scaleb(-power):.{significant - 1}f}"), Mark("×"), tens)
    return Sum("-", (node,)) if number < 0 else node


def digits(node: Node) -> int:
    """Of its longest number."""
    numbers = (
        x.text.removeprefix("0").replace(".", "") for x in walk(node) if isinstance(x, Number)
    )
    return max(map(len, numbers), default=0)


def is_short(node: Node) -> bool:
    """Whether a person would work with its numbers as they stand."""
    fractions = (x for x in walk(node) if isinstance(x, Fraction))
    in_fractions = (
        len(x.text)
        for f in fractions
        for x in walk(f)
        if isinstance(x, Number) and "." not in x.text
    )
    return digits(node) <= SHORT_DECIMAL and max(in_fractions, default=0) <= SHORT_FRACTION


def written(value: Exact, decimals: bool, is_rounding: bool = False) -> Written | None:
    """None if no form fits a page. Rounding could move a pole, so only polynomials are rounded.

    Among values that are rounded, `is_rounding` keeps a short fraction from standing out.
    """
    if size(value) > MOST_TERMS:
        return None
    if not isinstance(value, Ratio) or value.den.is_constant():
        for exact in (Collector(decimals)(value), Writer(True).expanded(value)):
            stands_out = is_rounding and (has_fraction(exact) or digits(exact) > SIGNIFICANT)
            if is_short(exact) and not stands_out:
                return Written("=", exact)
        node = Rounder().expanded(value)
        sign = "=" if node == Writer(True).expanded(value) else "≈"
        return Written(sign, node) if is_printable(node) else None
    forms = [Collector(decimals)(value), Collector(True).monic(value)]
    is_nested = sum(isinstance(x, Fraction) for x in walk(forms[1])) > 1
    exact = forms[0] if is_nested or digits(forms[0]) <= SIGNIFICANT else min(forms, key=digits)
    return Written("=", exact) if is_printable(exact) else None


def is_printable(node: Node) -> bool:
    return digits(node) <= LONGEST and width(printer.latex(node)) < 1.5 * PAGE


def has_fraction(node: Node) -> bool:
    return any(isinstance(x, Fraction) for x in walk(node))


def any_is_rounded(values: Iterable[Exact], decimals: bool) -> bool:
    return any((own := written(value, decimals)) and own.sign == "≈" for value in values)


def exact_point(root: Root) -> Node | None:
    """A short fraction or square root."""
    is_plain = root.rational is not None or surd(root)
    return node if is_plain and is_short(node := Writer().root(root)) else None


@dataclass(frozen=True)
class Ends(Writer):
    """Writes the ends of ranges: short fractions as they are, and all else rounded."""

    significant: int = SIGNIFICANT

    @staticmethod
    def apart(decimals: bool, ends: Sequence[Root]) -> Ends:
        """With enough digits to tell these apart."""
        near = {end.within(80) for end in ends}
        enough = (n for n in count(SIGNIFICANT) if len({rounded(x, n) for x in near}) == len(near))
        return Ends(decimals, significant=next(enough))

    def root(self, root: Root) -> Node:
        if root.rational is not None and is_short(exact := self(root.rational)):
            return exact
        return rounded(root.within(80), self.significant)
