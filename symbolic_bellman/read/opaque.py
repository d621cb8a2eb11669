"""What is not understood, as a function of everything that it may depend on.

Two such pieces are equal only if they are written alike, so a step that changes nothing but what
is round them can still be proved.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from ..errors import UnreadableError
from ..logic.terms import ACTION, GAP, OPAQUE, PATH, REWARD, STATE, Term, atom, var
from ..notation import printer
from ..notation.syntax import (
    Group,
    Name,
    Node,
    Relation,
    Script,
    children,
    factors_of,
    is_big,
    items_of,
    product,
    walk,
    with_children,
)
from . import places
from .context import INDICES, Context
from .symbols import is_command, letter_of, symbol_of

_GAP = Name(GAP, "text")


def opaque(cx: Context, nodes: Sequence[Node], cause: UnreadableError, sort: str = OPAQUE) -> Term:
    """With no state or action to fix it, it may be random, and so depends on the trajectory."""
    whole, arguments = product(*nodes), list[Term]()
    head, *rest = factors_of(whole)
    is_call = symbol_of(head) and not is_big(head) and letter_of(head) != "E"
    own = _bound_in(whole)
    shape = product(*(_gapped(cx, x, own, arguments, bool(is_call)) for x in (head, *rest)))
    is_placed = is_call and rest and any(x.sort in (STATE, ACTION) for x in arguments)
    if any(map(is_command, walk(whole))):
        arguments += [v for v in dict.fromkeys(cx.scope.values()) if v.sort != PATH]
    elif is_placed and letter_of(head).islower():
        return applied(cx, printer.text(shape), arguments, cause, sort)
    return applied(cx, printer.text(shape), [*arguments, cx.path], cause, sort)


def applied(
    cx: Context, name: str, arguments: Sequence[Term], cause: UnreadableError, sort: str = OPAQUE
) -> Term:
    cx.notes.causes.setdefault(name, cause)
    return atom("apply", var(name, sort), *arguments)


def _bound_in(node: Node) -> set[str]:
    """The variables of its own sums, maxima and draws."""
    heads = (x for x in walk(node) if isinstance(x, Script) and (is_big(x) or letter_of(x) == "E"))
    named = (
        item.sides[0] if isinstance(item, Relation) else item
        for head in heads
        for item in items_of(head.sub)
        if is_big(head) or isinstance(item, Relation)
    )
    return {own.key for item in named for x in items_of(item) if (own := symbol_of(x))}


def _gapped(
    cx: Context, node: Node, own: set[str], arguments: list[Term], is_call: bool, inside: str = ""
) -> Node:
    """With a gap for each time, state, action or policy, and for each argument of a call."""
    is_free = not any((x := symbol_of(part)) and x.key in own for part in walk(node))
    if is_free and (term := _argument(cx, node, inside)) is not None:
        arguments.append(term)
        return _GAP
    parts = children(node)
    if isinstance(node, Script):
        where = ["base", *["script"] * (len(parts) - 1)]
    elif isinstance(node, Group) and node.bracket:
        where = ["call" if is_call and not node.given else "bracket"] * len(parts)
    else:
        where = [inside and ("script" if inside == "script" else "bracket")] * len(parts)
    gapped = (
        x
        if at == "base" and isinstance(x, Name) and x.text not in cx.scope
        else _gapped(cx, x, own, arguments, False, at * (at != "base"))
        for x, at in zip(parts, where, strict=True)
    )
    return with_children(node, tuple(gapped))


def _argument(cx: Context, node: Node, inside: str) -> Term | None:
    symbol = symbol_of(node)
    if symbol and symbol.key in cx.scope:
        return places.whole(cx, node) or cx.scope[symbol.key]
    if isinstance(node, Relation) or not inside:
        return None
    with suppress(UnreadableError):
        if inside == "script" and (n := places.whole(cx, node)):
            return n
        if letter_of(node) in ("pi", "mu"):
            return places.policy(cx, node)
        sort = places.sort_of(cx, node)
        if sort in (STATE, ACTION) and not (symbol and "cal" in symbol.font):
            return places.place(cx, node, sort)
        if inside == "call" or (sort == REWARD and inside != "script"):
            term = cx.read(node)
            return None if term.free.intersection(INDICES) else term
    return None
