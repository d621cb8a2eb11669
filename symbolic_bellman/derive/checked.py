"""The lines of a worked solution. Each is worked out again, exactly, from what is printed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flint import fmpq

from ..algebra.domain import Domain
from ..algebra.exact import Exact, Ratio, symbol
from ..algebra.forms import decimal_text
from ..algebra.maxima import Maxima
from ..errors import UnreadableError
from ..notation.arithmetic import Arithmetic
from ..notation.syntax import Fraction, Group, Name, Node, Number, Product, equation, walk
from ..notation.writing import Writer, approximately, symbol_tree
from ..render.blocks import Line


class Checker(Arithmetic):
    """Knows the values of V(s), Q(s, a) and the model's symbols, by how they are written."""

    def __init__(self, names: Sequence[str], domain: Domain, write: Writer) -> None:
        super().__init__(names)
        self.write, self.maxima = write, Maxima(domain)
        self.known: dict[Node, Exact] = {symbol_tree(name): symbol(name) for name in names}

    def learn(self, values: Mapping[Node, Exact]) -> None:
        self.known.update(values)

    def value(self, node: Node) -> Exact:
        if node in self.known:
            return self.known[node]
        if isinstance(node, Product) and len(node.factors) == 2 and node.factors[0] == Name("max"):
            assert isinstance(node.factors[1], Group)
            return self.maxima.max(map(self.value, node.factors[1].items))
        return super().value(node)

    def product(self, factors: tuple[Node, ...]) -> Exact:
        joined: list[Node] = []
        for factor in factors:
            pair = Product((joined[-1], factor)) if joined else factor
            is_call = joined and (pair in self.known or joined[-1] == Name("max"))
            joined[len(joined) - bool(is_call) :] = [pair if is_call else factor]
        return super().product(tuple(joined))

    def chain(self, left: Node, *rights: tuple[Node, str]) -> list[Line]:
        """left = first = second ..., leaving out any that repeats the one before."""
        lines: list[Line] = []
        before = left
        for right, reason in rights:
            if right != before:
                lines.append(
                    Line(None if lines else left, "=", right, reason, self.verdict(before, right))
                )
                before = right
        return lines

    def verdict(self, *sides: Node) -> str:
        try:
            first, *others = map(self.value, sides)
        except UnreadableError:
            return "unread"
        if all(other == first for other in others):
            return "proved"
        return (
            "unread" if any(self.maxima.outermost(other - first) for other in others) else "refuted"
        )

    def result(self, left: Node, value: Exact, reason: str = "") -> Line:
        """In the model's own number style and reduced, or as a fraction and a decimal."""
        forms = [Writer()(value)]
        if (
            isinstance(value, Ratio)
            and self.write.decimals
            and _is_decimal(own := self.write.monic(value))
        ):
            forms.insert(0, own)
        elif isinstance(value, fmpq) and decimal_text(value) and self.write.decimals:
            forms = [self.write(value)]
        forms = list(dict.fromkeys(forms))
        right = equation(*forms) if len(forms) > 1 else forms[0]
        if isinstance(value, fmpq) and decimal_text(value) is None:
            right = equation(right, approximately(value), sign="≈")
        return Line(left, "=", right, reason, self.verdict(left, *forms))


def _is_decimal(node: Node) -> bool:
    """Whether it has decimals, all short, and no fraction inside its fraction."""
    numbers = [x.text for x in walk(node) if isinstance(x, Number)]
    nested = sum(isinstance(x, Fraction) for x in walk(node)) > 1
    return not nested and any("." in text for text in numbers) and max(map(len, numbers)) < 8
