"""Bellman operators, those that a document defines, and their powers."""

from __future__ import annotations

from collections.abc import Callable

from ..logic.terms import (
    BEST,
    STATE,
    Term,
    index,
    lookahead,
    offset,
    substitute,
    under_policy,
    unused,
)
from ..notation.syntax import Group, Mark, Node, Script, spelled, unwrapped
from . import definitions, places
from .context import CHOICE, ROW, Context, refuse
from .symbols import (
    ACTION_VALUES,
    OPERATORS,
    Symbol,
    is_policy,
    is_star,
    letter_of,
    symbol_of,
)

MOST_APPLICATIONS = 6


def operator(cx: Context, node: Node, following: list[Node]) -> Callable[[Term], Term] | None:
    """If the node is an operator with something to act on: what it does to a vector."""
    count, symbol = index(1), symbol_of(node)
    if (
        isinstance(node, Script)
        and not symbol
        and not node.sub
        and (n := places.whole(cx, node.sup))
    ):
        count, symbol = n, symbol_of(unwrapped(node.base))
    elif symbol is None and isinstance(node, Group):
        symbol = symbol_of(unwrapped(node))
    if not symbol or not following or symbol.key in cx.scope or isinstance(following[0], Mark):
        return None
    if (
        places.are_places(cx, following[0])
        and letter_of(unwrapped(following[0])) not in definitions.OPERANDS
    ):
        return None
    found = definitions.find(cx, symbol, customary=False)
    if not found and symbol.sup and (n := places.whole(cx, symbol.sup)) and count == index(1):
        count, symbol = n, symbol._replace(sup=None)
        found = definitions.find(cx, symbol, customary=False)
    if found:
        definition, values, _ = found
        if not definition.operand or definition.is_sequence:
            return None
        cx.notes.definitions[definition.label] = None
        if definition.standard:
            return _bellman(substitute(definition.standard, values), count, node)
        return _repeated(
            lambda operand: definitions.applied(definition, values, operand), count, node
        )
    slots = [x for _, x in definitions.slots_of(symbol)]
    slots = [x for x in slots if spelled(x) not in ACTION_VALUES]  # T_Q acts on tables
    if (
        symbol.letter not in OPERATORS
        or symbol.font == "text"
        or symbol.accent
        or len(slots) > 1
        or not all(map(is_policy, slots))
    ):
        return None
    if not slots:
        if symbol.primes or (
            symbol.letter not in "TB"
            and "cal" not in symbol.font
            and not _is_bare_L(symbol, following)
        ):
            return None
        return _bellman(BEST if cx.choose("best_operator") else cx.ambient, count, node)
    own = symbol_of(slots[0])
    if is_star(slots[0]) or not own:
        return _bellman(BEST, count, node)
    return _bellman(
        places.policy(cx, own._replace(primes=own.primes + symbol.primes).node), count, node
    )


def _is_bare_L(symbol: Symbol, following: list[Node]) -> bool:
    """Puterman's L, which before anything but a value function is a constant."""
    return symbol.key == "L" and letter_of(unwrapped(following[0])) in ("v", "u", "V")


def _bellman(policy: Term, count: Term, node: Node) -> Callable[[Term], Term]:
    if not count.args and offset(count) < 0:
        refuse(node, "is an inverse, which is not read")
    return lambda operand: backed_up(policy, count, operand, node)


def backed_up(policy: Term, count: Term, operand: Term, node: Node) -> Term:
    """T^n of a vector or a Q table. On a table, T^n Q = r + γ P T^{n−1} V_Q, for n ≥ 1."""
    if CHOICE not in operand.free:
        return definitions.iterated(policy, count, operand)

    def backup(Q: Term, before: Term | None = None) -> Term:
        x = unused(STATE, Q, policy)
        V = under_policy(policy, x, lambda a: substitute(Q, {ROW: x, CHOICE: a}), Q)
        if before:
            V = substitute(definitions.iterated(policy, before, substitute(V, {x: ROW})), {ROW: x})
        return lookahead(ROW, CHOICE, x, V)

    return (
        backup(operand, index(count, -1)) if count.args else _repeated(backup, count, node)(operand)
    )


def _repeated(once: Callable[[Term], Term], count: Term, node: Node) -> Callable[[Term], Term]:
    def apply(operand: Term) -> Term:
        for _ in range(offset(count)):
            operand = once(operand)
        return operand

    if count.args or not 0 <= offset(count) <= MOST_APPLICATIONS:
        refuse(node, "is a power that is read only for the Bellman operators")
    return apply
