"""Gridworlds on the page: the map, values with arrows, and strips of several grids."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..algebra.exact import Exact
from ..model.grids import BLANK, MOVES, WALL
from ..notation import printer
from ..notation.syntax import Node
from ..render.blocks import Arrow, Block, Drawing, Figure, Inline, Label, Outline, Shape, Table
from ..render.drawings import label_width, room_for, scaled, side_by_side
from ..solve.tables import ARROWS
from .naming import Names
from .numerals import any_is_rounded, written

Actions = Mapping[str, Sequence[str]]
Cells = Mapping[int, Sequence[Inline]]  # the lines of text in each state's cell
GREY, WARM, COOL = (0.55, 0.55, 0.55), (1.0, 0.8, 0.7), (0.7, 0.85, 1.0)
HIGHEST = 420  # points


def board(
    names: Names, cells: Cells, actions: Actions, size: float = 8, values: Sequence[Any] = ()
) -> Drawing:
    """Arrows stand round a cell's text, or fill a cell that has none. `values` tint the cells."""
    mdp = names.mdp
    layout = mdp.layout or ()
    parts = [part for own in cells.values() for part in own]
    is_shared = any(
        set(actions.get(mdp.states[s], ())) & {*MOVES} for s in cells if s >= 0 and cells[s]
    )
    rim = size * (2.3 if is_shared else 0.8)
    tall = max(1.15 * size * max(map(len, cells.values()), default=1) + rim, 2.2 * size)
    wide = max([tall, *(label_width(part, size) + 1.2 * rim for part in parts)])
    largest = max((abs(float(x)) for x in values), default=0)
    shapes: list[Shape] = []
    for i, row in enumerate(layout):
        for j, s in enumerate(row):
            x, y = (j + 0.5) * wide, (len(layout) - i - 0.5) * tall
            share = float(values[s]) / largest if largest and s is not None else 0
            shapes.append(Outline((x, y), (wide, tall), False, GREY if s is None else _tint(share)))
            if s is None:
                continue
            lines = cells.get(s, ())
            for n, part in enumerate(lines):
                shapes.append(Label((x, y + 1.15 * size * ((len(lines) - 1) / 2 - n)), part, size))
            ways = [MOVES[action] for action in actions.get(mdp.states[s], ()) if action in MOVES]
            for down, right in ways:
                reach = (wide if right else tall) / 2 - size / 5
                start = reach - size * 0.85 if lines else -reach * 0.9 * (len(ways) == 1)
                tail, tip = ((x + right * d, y - down * d) for d in (start, reach))
                shapes.append(Arrow([tail], tip))
    drawing = Drawing((wide * len(layout[0]), tall * len(layout)), shapes)
    return scaled(drawing, room_for(drawing, HIGHEST))


def _tint(share: float) -> tuple[float, float, float]:
    red, green, blue = (1 - abs(share) * (1 - x) for x in (COOL if share > 0 else WARM))
    return red, green, blue


def as_table(names: Names, cells: Cells, actions: Actions) -> Table:
    def cell(s: int) -> Inline:
        arrows = "".join(ARROWS.get(x, "") for x in actions.get(names.mdp.states[s], ()))
        parts = [*cells.get(s, ()), *[arrows] * bool(arrows)]
        texts = (x if isinstance(x, str) else printer.text(x).replace("_", "") for x in parts)
        return parts[0] if len(parts) == 1 else " ".join(texts)

    return Table(
        [], [[WALL if s is None else cell(s) for s in row] for row in names.mdp.layout or ()]
    )


def marks(names: Names) -> dict[int, list[Inline]]:
    """Those of the drawing that are not the cells' names."""
    mdp = names.mdp
    rows = zip(mdp.layout or (), mdp.gridworld.marks if mdp.gridworld else (), strict=True)
    return {
        s: [mark.replace("-", "−")] * (mark not in (*BLANK, mdp.states[s]))
        for states, own in rows
        for s, mark in zip(states, own, strict=True)
        if s is not None
    }


def _shown(
    names: Names, caption: str, cells: Cells, actions: Actions, values: Sequence[Any] = ()
) -> Block:
    table = as_table(names, cells, actions)
    if not names.style.figures:
        return table
    return Figure(caption, board(names, cells, actions, 9, values), [table])


def the_map(names: Names) -> Block:
    cells = {s: [names.shown(s), *own] for s, own in marks(names).items()}
    return _shown(names, "", cells, {})


def value_cells(names: Names, values: Sequence[Exact]) -> dict[int, list[Inline]]:
    is_rounding = any_is_rounded(values, True)
    forms = {s: written(values[s], True, is_rounding) for s in marks(names)}
    return {s: [own.node if own else "…"] for s, own in forms.items()}


def solved(names: Names, values: Sequence[Exact] | None, actions: Actions) -> Block:
    """With numbers for the values, or with none."""
    if values is None:
        return _shown(names, "", _idle_marks(names, actions), actions)
    caption = "Each cell's value" + ", with arrows for the actions" * bool(actions) + "."
    return _shown(names, caption, value_cells(names, values), actions, values)


def _idle_marks(names: Names, actions: Actions) -> Cells:
    moves = {state for state, own in actions.items() if set(own) & {*MOVES}}
    idle = {s: own for s, own in marks(names).items() if names.mdp.states[s] not in moves}
    return {s: own or [names.shown(s)] for s, own in idle.items()}


def policies(names: Names, titled: Sequence[tuple[Node, Actions]]) -> Drawing:
    return side_by_side([(x, board(names, _idle_marks(names, own), own)) for x, own in titled])


def sequence(names: Names, titled: Sequence[tuple[Node, Sequence[Exact]]]) -> Drawing:
    """Of values, all in cells of one size."""
    each = [value_cells(names, values) for _, values in titled]
    widest = max((x for cells in each for (x,) in cells.values()), key=lambda x: label_width(x, 7))
    return side_by_side(
        [
            (title, board(names, {-1: [widest], **cells}, {}, 7, values))
            for (title, values), cells in zip(titled, each, strict=True)
        ]
    )
