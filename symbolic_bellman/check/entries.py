"""Steps between lists or matrices that are written out."""

from __future__ import annotations

from ..errors import UnreadableError
from ..notation.syntax import place
from ..read import grids
from ..read.context import Notes
from ..read.symbols import symbol_of
from .judging import ASSUMED, DEFINED, PROVED, QUESTIONED, REFUTED, TESTED, UNREAD, Judgement
from .links import Decided, Links
from .obligations import Link, Obligation

SEVERITY = (PROVED, DEFINED, TESTED, ASSUMED, UNREAD, QUESTIONED, REFUTED)


def by_entries(links: Links, link: Link) -> Decided:
    """The step has the worst verdict of its entries."""
    try:
        results = _of_entries(links, link)
    except UnreadableError as error:
        return Decided(None, Judgement(UNREAD, obstacle=error))
    worst = max(results, key=lambda result: SEVERITY.index(result.verdict))
    if worst.verdict != PROVED and len(results) > 1:
        worst = worst._replace(message=f"entry {results.index(worst) + 1}: {worst.message}")
    return Decided(None, worst._replace(theorem=None))


def _of_entries(links: Links, link: Link) -> list[Judgement]:
    cx, chain = links.readings.cx, links.readings.statement.chain
    left, right = chain.sides[link.low], chain.sides[link.high]
    if isinstance(left, UnreadableError):
        raise left
    if isinstance(right, UnreadableError):
        raise right
    own = symbol_of(left)
    if not link.low and own and (not cx.model or own.letter not in "VvrRP"):
        verdict = ASSUMED if own.letter in "VvQqrRP" else DEFINED
        return [Judgement(verdict, message="gives the entries of one particular model")]
    size = max(map(grids.size_of, chain.nodes))
    (lefts, _), (rights, cells) = (grids.flat(cx, node, size) for node in (left, right))
    if len(lefts) != len(rights) or link.sign in "≠←":
        raise UnreadableError("the two sides differ in size", place(right))
    results = []
    for a, b, cell in zip(lefts, rights, cells, strict=True):
        notes = (cx.notes, Notes())
        own_entry = Obligation(
            cx,
            links.readings.scope,
            (left, cell or right),
            link.sign,
            (a, b),
            notes,
            (),
            not link.low,
        )
        found = links.decider.judged(own_entry)
        is_false = found.verdict == REFUTED
        results.append(links.weighed(link, Decided(own_entry, found), []) if is_false else found)
    return results
