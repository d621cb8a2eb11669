"""Values that are placed by their order: the entries of a list, and the sweeps of a table."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...errors import UnreadableError
from ...notation import printer
from ...notation.syntax import Group, unwrapped
from .. import typed
from ..keys import Entries, Key
from ..marking import cells
from ..names import Named
from .naming import Placed, names_in
from .shorthand import NUMBER
from .statements import Passage, Said

UNPLACED = ("?",)  # the sides of a list that fits no order
_STATED_ORDER = re.compile(r"(?i)\border|respectively|\(\w+, \w+")


def placed(values: Sequence[Placed], passage: Passage, key: Key) -> list[Placed]:
    entries = passage.asked.entries
    if not isinstance(key, Entries):
        return [x for said, hint in values for x in _of_every_state(said, hint, passage)]
    is_table = entries[0].time != entries[-1].time
    width = key.columns if is_table else len(entries)
    row = [x._replace(time=None) for x in entries[:width]]
    orders = [
        [x for n, x in enumerate(own) if is_full or n not in key.optional]
        for own in ([entries] * is_table + [row])
        for is_full in (True, False)
    ]
    found = [
        x
        for said, hint in _gathered(values, {*map(len, orders)})
        for x in _spread(said, hint, orders, passage)
    ]
    return _timed(found, len(entries) // width) if is_table else found


def _of_every_state(said: Said, hint: Named, passage: Passage) -> Iterator[Placed]:
    """The whole vector, where one state's value is asked for."""
    asked = passage.asked
    is_vector = said.named.letter == asked.entries[0].letter == "V" and said.named.state is None
    if is_vector and len(_items(said, passage, len(asked.states))) == len(asked.states) > 1:
        return _spread(said, hint, [[Named(state=x) for x in asked.states]], passage)
    return iter([(said, hint)])


def _gathered(values: Sequence[Placed], lengths: set[int]) -> Iterator[Placed]:
    """Numbers in a row, as in "4, 0 and 0", are a list if it is of the right length."""
    runs: list[list[Placed]] = []
    for said, hint in values:
        is_joined = said.lead in (",", "and", ", and") and not said.label
        if runs and is_joined and _is_loose(said, hint) and _is_loose(*runs[-1][-1]):
            runs[-1].append((said, hint))
        else:
            runs.append([(said, hint)])
    for run in runs:
        (first, hint), last = run[0], run[-1][0]
        if run[1:] and len(run) in lengths and not re.search(r"\b(?:of|between)$", first.lead):
            sides = (f"[{', '.join(x.sides[0] for x, _ in run)}]",)
            yield first._replace(sides=sides, end=last.end, tail=last.tail), hint
        else:
            yield from run


def _is_loose(said: Said, hint: Named) -> bool:
    is_named = (
        said.named.state or hint.state or hint.action or (said.label and not said.named.letter)
    )
    return not is_named and not said.sides[1:] and bool(re.fullmatch(NUMBER, said.sides[0]))


def _spread(
    said: Said, hint: Named, orders: list[list[Named]], passage: Passage
) -> Iterator[Placed]:
    """A list, as one statement for each entry."""
    asked, items = passage.asked, _items(said, passage, len(orders[0]))
    if len(items) < 2:
        yield said, hint
        return
    order = next((x for x in orders if len(x) == len(items)), [])
    near = said.sentence + passage.words[: said.at][-200:]
    listed = list(dict.fromkeys(names_in(near, asked.states)))
    if isinstance(said.label, Group):
        order = [asked.read(x) or Named() for x in said.label.items]
    elif headings := _headings(passage, len(items)):
        order = [Named(state=state) for state in headings]
    elif len(listed) == len(items) and _STATED_ORDER.search(passage.words[: said.end + 40]):
        order = [Named(state=state) for state in listed]
    if len(order) != len(items):
        yield said._replace(sides=UNPLACED, named=Named()), hint
        return
    label = said.label if said.named == Named() and not isinstance(said.label, Group) else None
    for named, item in zip(order, items, strict=True):
        own = said.named._replace(state=None).filled_from(named)
        yield (
            said._replace(sides=(item,), named=own, label=label),
            hint._replace(state=None, action=None),
        )


def _headings(passage: Passage, length: int) -> list[str]:
    """States that are named in a row, as many as a list has entries."""
    asked = passage.asked
    if any(x.action for x in asked.entries) or not all(x[:1].isalpha() for x in asked.states):
        return []
    name = rf"\b(?:{'|'.join(map(re.escape, asked.states[:200])) or '(?!)'})\b"
    rows = re.findall(rf"{name}(?:(?:[ ,/]|\band\b)+{name})+", passage.characters)
    orders = {own for row in rows if len(own := tuple(re.findall(name, row))) == length}
    return [*orders.pop()] if len(orders) == 1 else []


def _timed(values: list[Placed], sweeps: int) -> list[Placed]:
    """With no sweep numbered, a state's values are in turn, perhaps after the zero it starts at."""
    names = [said.named.filled_from(hint) for said, hint in values]
    if any(x.time is not None or x.state is None for x in names):
        return values
    found = []
    turns = {x: [own for own, y in zip(values, names, strict=True) if y == x] for x in {*names}}
    has_start = all(re.fullmatch(r"0\.?0*", own[0][0].sides[-1]) for own in turns.values())
    for own in turns.values():
        if len(own) != sweeps + has_start:
            return values
        found += [(x, hint._replace(time=n)) for n, (x, hint) in enumerate(own, not has_start)]
    return found


def _items(said: Said, passage: Passage, size: int) -> list[str]:
    text = said.sides[-1]
    if re.fullmatch(rf"{NUMBER}|-?\d+,\d+", text.strip()):
        return []
    with suppress(UnreadableError):
        forms = typed.list_readings(typed.cleaned(text), passage.declared)
        readings = [cells(unwrapped(x))[0] for x in forms]
        return list(map(printer.latex, next((x for x in readings if len(x) == size), readings[-1])))
    return []
