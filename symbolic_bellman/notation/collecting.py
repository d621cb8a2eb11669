"""Formulas in several symbols, collected so that they can be read."""

from __future__ import annotations

from functools import lru_cache

from ..algebra import polynomials as polys
from ..algebra.domain import Constraint
from ..algebra.exact import Exact, Ratio, coefficients, size
from . import printer
from .syntax import Node, Number, Relation, Sum
from .writing import Writer, signed, symbol_tree, times, write

MOST_SYMBOLS, MOST_TERMS, WORTHWHILE = 6, 60, 0.92


class Collector(Writer):
    """Writes each polynomial in the shortest of its collected forms."""

    def expanded(self, value: Exact) -> Node:
        is_polynomial = isinstance(value, Ratio) and value.den.is_constant()
        return _collected(value, self.decimals) if is_polynomial else self(value)


@lru_cache(maxsize=512)
def _collected(value: Exact, decimals: bool) -> Node:
    """c·x + the rest, for a symbol x that occurs linearly, with c factored."""
    plain = Writer(decimals)
    forms = [plain.expanded(value)]
    names = value.names if isinstance(value, Ratio) else ()
    if 1 < len(names) <= MOST_SYMBOLS and 2 < size(value) <= MOST_TERMS:
        for name in reversed(names):
            match coefficients(value, name):
                case [rest, factor] if rest:
                    others = min(_collected(rest, decimals), _times(plain, rest), key=_length)
                    forms.append(signed([_times(plain, factor, symbol_tree(name)), others]))
    best = min(forms, key=_length)
    return best if _length(best) < WORTHWHILE * _length(forms[0]) else forms[0]


def _times(plain: Writer, value: Exact, *more: Node) -> Node:
    """With its sign in front."""
    if (polys.lowest_coefficient(value.num) if isinstance(value, Ratio) else value) < 0:
        return Sum("-", (times(_times(plain, -value, *more)),))
    return times(*[plain(value)] * (value != 1), *more) if more else plain(value)


def _length(node: Node) -> int:
    return len(printer.text(node))


def inequality(constraint: Constraint) -> Relation:
    """With the terms that are subtracted on the right."""
    sign, whole = ">" if constraint.strict else "≥", Collector()(constraint.value)
    if not isinstance(whole, Sum):
        return Relation((sign,), (write(constraint.value), Number("0")))
    terms = list(zip(whole.signs, whole.terms, strict=True))
    return Relation((sign,), tuple(signed(x for s, x in terms if s == side) for side in "+-"))
