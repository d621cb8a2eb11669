"""Lines that give a name in terms of itself: updates and recurrences."""

from __future__ import annotations

from ..notation.syntax import (
    Fraction,
    Node,
    Script,
    Sum,
    factors_of,
    walk,
)
from ..read.symbols import Symbol, letter_of, symbol_of

RATES = ("alpha", "eta", "beta")


def kin_in(own: Symbol, right: Node) -> str | None:
    """The name's key if it stands on the right just as it is, or else any of its kin there."""
    bases = {id(x.base) for x in walk(right) if isinstance(x, Script)}
    kin = [
        x.key
        for part in walk(right)
        if id(part) not in bases
        and (x := symbol_of(part))
        and (x.stem, x.font) == (own.stem, own.font)
        if bool(x.sub or x.sup) == bool(own.sub or own.sup)
    ]
    return own.key if own.key in kin else next(iter(kin), None)


def is_update(left: Node, right: Node | None) -> bool:
    """x = x + α(...), x = (1 − α) x + α(...), or Δx = α(...)."""
    if right and letter_of(factors_of(left)[0]) == "Delta" and factors_of(left)[1:]:
        return letter_of(factors_of(right)[0]) in RATES
    if not isinstance(right, Sum) or len(right.terms) != 2:
        return False
    own, first, second = factors_of(left), *map(factors_of, right.terms)
    has_rate = (
        any(letter_of(x) in RATES for x in walk(second[0]))
        or first == own != second[-len(own) :]
        and _is_step_size(second[0])
    )
    has_target = len(second) > 1 or own[0] in walk(second[0])
    return first[-len(own) :] == own and bool(has_rate) and has_target and bool(symbol_of(own[0]))


def _is_step_size(node: Node) -> bool:
    return isinstance(node, Fraction) and any(map(symbol_of, walk(node)))
