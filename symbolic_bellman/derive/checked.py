"""The lines of a worked solution. Each is worked out again, exactly, from what is printed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flint import fmpq

from ..algebra.atoms import Atoms, reduced
from ..algebra.domain import Domain
from ..algebra.exact import Exact, Ratio, symbol
from ..algebra.forms import decimal_text
from ..algebra.maxima import Maxima
from ..errors import UnreadableError
from ..model.mdp import MDP
from ..notation.arithmetic import Arithmetic
from ..notation.rounding import rounds_each_term
from ..notation.syntax import Fraction, Group, Name, Node, Number, Product, Relation, walk
from ..notation.writing import Writer, symbol_tree
from ..render.blocks import Line
from .numerals import Written, has_fraction, is_short, rounded, written

SENSES: dict[Node, int] = {Name("max"): 1, Name("min"): -1}


class Checker(Arithmetic):
    """Knows the values of V(s), Q(s, a) and the model's symbols, by how they are written."""

    def __init__(
        self, names: Sequence[str], domain: Domain, write: Writer, atoms: Atoms | None = None
    ) -> None:
        super().__init__(names)
        self.write, self.maxima, self.atoms = write, Maxima(domain), atoms or {}
        self.is_rounding = False
        self.known: dict[Node, Exact] = {symbol_tree(name): symbol(name) for name in names}

    @staticmethod
    def of(mdp: MDP, more: Sequence[str] = ()) -> Checker:
        return Checker((*mdp.names, *more), mdp.domain, mdp.write, mdp.atoms)

    def written(self, value: Exact) -> Written | None:
        return written(value, self.write.decimals, self.is_rounding)

    def learn(self, values: Mapping[Node, Exact]) -> None:
        self.known.update(values)

    def value(self, node: Node) -> Exact:
        if node in self.known:
            return self.known[node]
        if isinstance(node, Product) and len(node.factors) == 2 and node.factors[0] in SENSES:
            assert isinstance(node.factors[1], Group)
            sense = SENSES[node.factors[0]]
            return sense * self.maxima.max(sense * self.value(x) for x in node.factors[1].items)
        return super().value(node)

    def product(self, factors: tuple[Node, ...]) -> Exact:
        joined: list[Node] = []
        for factor in factors:
            pair = Product((joined[-1], factor)) if joined else factor
            is_call = joined and (pair in self.known or joined[-1] in SENSES)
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
        if not any(reduced(other - first, self.atoms) for other in others):
            return "proved"
        return (
            "unread" if any(self.maxima.outermost(other - first) for other in others) else "refuted"
        )

    def result(
        self, left: Node, value: Exact, reason: str = "", through: Sequence[Node] = ()
    ) -> list[Line]:
        """left = through = value, on one line. No line, if all that is too long to print."""
        own = self.written(value)
        forms = [*through, *([own.node] if own and own.sign == "=" else [])]
        if isinstance(value, Ratio) and self.write.decimals and not through and forms:
            monic = self.write.monic(value)
            forms[:0] = [monic] * (len(value.names) == 1 and _is_decimal(monic))
        forms = list(dict.fromkeys(forms))
        signs, verdict = ["="] * len(forms), self.verdict(left, *forms)
        if own and own.sign == "=" and isinstance(value, fmpq) and has_fraction(own.node):
            own = Written("≈", rounded(value)) if decimal_text(value) is None else None
        if own and own.sign == "≈":
            signs, forms = [*signs, "≈"], [*forms, own.node]
            is_right = rounds_each_term(own.node, self.value(own.node), self.value(left))
            verdict = verdict if is_right else "refuted"
        if not forms:
            return []
        right = Relation(tuple(signs[1:]), tuple(forms)) if len(forms) > 1 else forms[0]
        return [Line(left, signs[0], right, reason, verdict)]


def _is_decimal(node: Node) -> bool:
    """Whether it has decimals, all short, and no fraction inside its fraction."""
    nested = sum(isinstance(x, Fraction) for x in walk(node)) > 1
    has_point = any(isinstance(x, Number) and "." in x.text for x in walk(node))
    return has_point and not nested and is_short(node)
