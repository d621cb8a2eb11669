"""Conditions that are written as a tuple, or as a whole history."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..logic.terms import STATE, WHOLE
from ..notation.syntax import (
    DOTS,
    Group,
    Name,
    Node,
    Number,
    Relation,
    Script,
    Sum,
    spelled,
    walk,
)
from .symbols import (
    SORTS,
    Symbol,
    is_policy,
    symbol_of,
)

HISTORIES = ("H", "h", "F")
_TIME = re.compile(r"([a-z])([-+][0-9]+)?")


def events_in(condition: Node) -> Sequence[Node]:
    """Conditions that are written as a tuple."""
    match condition:
        case Relation(("=",), (Group(_, names, ()), Group(_, values, ()))) if len(names) == len(
            values
        ):
            return [Relation(("=",), pair) for pair in zip(names, values, strict=True)]
        case Group("(", items, ()) if all(isinstance(x, Relation) for x in items):
            return items
    return [condition]


def _timed(node: Node) -> Symbol | None:
    """The S_t of a condition S_t = s."""
    own = symbol_of(node.sides[0] if isinstance(node, Relation) else node)
    return own if own and own.sub else None


def _offset(symbol: Symbol, clock: str) -> int | None:
    found = _TIME.fullmatch(spelled(symbol.sub)) if symbol.sub else None
    return int(found[2] or 0) if found and found[1] == clock else None


def history(group: Group) -> Node:
    """Given a whole history, what lies ahead is read as given the last state but one as well."""
    timed = {x: own for x in group.given if (own := _timed(x))}
    vague = [x for x in group.given if x == DOTS or (x in timed and timed[x].letter in HISTORIES)]
    states = [
        (n, own, clock)
        for own in timed.values()
        for clock in "tnk"
        if SORTS.get(own.letter) == STATE and (n := _offset(own, clock)) is not None
    ]
    if not vague or not states:
        return group
    now, state, clock = max(states, key=lambda found: found[0])
    early = [x for x, own in timed.items() if isinstance(own.sub, Number)]
    times = [_offset(own, clock) for x, own in timed.items() if x not in early]
    if any(n is None or n > now for n in times) or not _lies_ahead(group.items, clock, now):
        return group
    kept = [x for x in group.given if x not in vague + early]
    if all(n != now - 1 for n, _, _ in states):
        before = Sum("+-" if now < 1 else "++", (Name(clock), Number(str(abs(now - 1)))))
        kept.append(Script(Name(state.letter), before if now != 1 else Name(clock)))
    return Group(group.bracket, group.items, tuple(kept))


def _lies_ahead(nodes: Sequence[Node], clock: str, now: int) -> bool:
    for own in (symbol_of(x) for node in nodes for x in walk(node)):
        if own and own.sub and not is_policy(own.sub) and SORTS.get(own.letter) != WHOLE:
            n = _offset(own, clock)
            if n is None or n < now + (own.letter == "R" or own.letter == "r"):
                return False
    return True
