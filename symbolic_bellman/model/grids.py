"""Gridworlds drawn as text. With no letter, the cell in row 2, column 0 is the state r2c0."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from .. import limits
from ..algebra.exact import ONE, Exact
from ..notation.writing import Writer
from ..render.blocks import Inline
from .process import Gridworld, Layout
from .scalars import Scalars
from .structured import Items, fault, items_at, mapping, sequence

KEYS = ("grid", "step", "bump", "slip", "exits", "enter", "jumps")
MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
WALL, BLANK, END = "#", (".", "_"), "end"
Cell = tuple[int, int]


class Grid:
    def __init__(self, fields: dict[str, Any], read: Scalars) -> None:
        self.drawing = fields["grid"]
        self.rows = _cells(self.drawing)
        self.cells = {
            (i, j): c for i, row in enumerate(self.rows) for j, c in enumerate(row) if c != WALL
        }
        self.step = read(fields.get("step", 0), "`step`")
        self.slip = read.share(fields.get("slip", 0), "`slip`")
        self.ways = {action: _ways(way, self.slip) for action, way in MOVES.items()}
        if len(self.cells) * len(MOVES) * (3 if self.slip else 1) > limits.TRANSITIONS:
            raise fault(
                f"a model may have at most {limits.TRANSITIONS:,} transitions", self.drawing
            )
        self.bump = read(fields["bump"], "`bump`") if "bump" in fields else None
        self.exits, self.enter = (
            {
                self.mark(mark): read(reward, "the reward")
                for mark, reward in mapping(fields.get(key, {}), f"`{key}`").items()
            }
            for key in ("exits", "enter")
        )
        self.ends = {self.mark(mark) for mark in sequence(fields.get("terminal", []), "`terminal`")}
        self.jumps: dict[str, tuple[Cell, Exact]] = {}
        for mark, jump in mapping(fields.get("jumps", {}), "`jumps`").items():
            parts = sequence(jump, "a jump")
            targets = [cell for cell, c in self.cells.items() if parts and c == str(parts[0])]
            if len(parts) != 2 or len(targets) != 1:
                raise fault("a jump is [target, reward], and its target marks one cell", mark)
            self.jumps[self.mark(mark)] = targets[0], read(parts[1], "the reward")
        named = {*BLANK, "S", *self.exits, *self.enter, *self.ends, *self.jumps}
        named |= {self.cells[target] for target, _ in self.jumps.values()}
        counts = Counter(self.cells.values())
        self.numbers = [x for x in counts if x not in named and re.fullmatch(r"[-+−]?\d[\d./]*", x)]
        self.exits |= {mark: read(mark, "the reward", self.drawing) for mark in self.numbers}
        unexplained = [mark for mark in counts if mark not in named and mark not in self.exits]
        letters = {m for m, count in counts.items() if count == 1 and m[0].isalpha() and m != END}
        self.is_lettered = len(unexplained) > 1 and counts.keys().isdisjoint(BLANK)
        for mark in unexplained:
            if not (self.is_lettered and mark in letters):
                cause = "give it a meaning under `terminal`, `exits`, `enter` or `jumps`"
                other = "or give every open cell a letter of its own"
                raise fault(f'the grid has a cell "{mark}": {cause}, {other}', self.drawing)
        self.names = {
            (i, j): mark if self.is_lettered and mark in letters else f"r{i}c{j}"
            for (i, j), mark in self.cells.items()
        }
        self.slip_place = fields.get("slip")
        if twice := {*self.exits} & {*self.ends, *self.jumps} | self.ends & {*self.jumps}:
            cause = "may be under only one of `terminal`, `exits` and `jumps`"
            raise fault(f'the mark "{min(twice)}" {cause}', self.drawing)

    def mark(self, mark: object) -> str:
        if str(mark) not in self.cells.values():
            raise fault(f'no cell of the grid is marked "{mark}"', mark)
        return str(mark)

    @property
    def terminal(self) -> list[str]:
        ends = [self.names[cell] for cell, mark in self.cells.items() if mark in self.ends]
        return [*ends, END] if self.exits else ends

    @property
    def start(self) -> str | None:
        """The one cell that is marked S."""
        own = [self.names[cell] for cell, mark in self.cells.items() if mark == "S"]
        return own[0] if len(own) == 1 and not self.is_lettered else None

    def layout(self, index: dict[str, int]) -> Layout:
        return tuple(
            tuple(index.get(self.names.get((i, j), "")) for j in range(len(row)))
            for i, row in enumerate(self.rows)
        )

    def described(self, write: Writer, objective: str) -> Gridworld:
        rules: list[Inline] = [
            "The actions are up, right, down and left. A move into ",
            "a wall or " * any(WALL in row for row in self.rows),
            "an edge goes nowhere. Each move pays ",
            write(self.step),
            ". ",
        ]
        if self.bump is not None:
            rules += ["One that goes nowhere pays ", write(self.bump), " instead. "]
        for mark, reward in self.enter.items():
            rules += [f"One into {mark} pays ", write(reward), " instead. "]
        if self.slip:
            rules += ["A move slips to each side with probability ", write(self.slip / 2), ". "]
        if self.numbers:
            rules.append(
                "In a cell with a number the one action is to exit, which pays that much. "
            )
        for mark, reward in self.exits.items():
            own: list[Inline] = [
                f"In {mark} the one action is to exit, which pays ",
                write(reward),
                ". ",
            ]
            rules += own * (mark not in self.numbers)
        for mark, (target, reward) in self.jumps.items():
            where = self.cells[target]
            rules += [f"Any action in {mark} leads to {where} and pays ", write(reward), ". "]
        rules += [f"The episode ends in {mark}. " for mark in sorted(self.ends)]
        if objective == "cost":
            rules = [re.sub(r"\bpays\b", "costs", x) if isinstance(x, str) else x for x in rules]
        return Gridworld(self.rows, rules, self.is_lettered)

    def transitions(self) -> Iterator[Items]:
        for cell, mark in self.cells.items():
            for outcome in self.outcomes(cell, mark):
                yield items_at(self.slip_place, [self.names[cell], *outcome])

    def outcomes(self, cell: Cell, mark: str) -> Iterator[tuple[str, str, Exact, Exact]]:
        if mark in self.exits:
            yield "exit", END, ONE, self.exits[mark]
        elif mark in self.jumps:
            target, reward = self.jumps[mark]
            yield from ((action, self.names[target], ONE, reward) for action in MOVES)
        elif mark not in self.ends:
            landings = {way: self.landing(cell, way) for way in MOVES.values()}
            for action, ways in self.ways.items():
                merged: dict[str, tuple[Exact, Exact]] = {}
                for way, p in ways:
                    after, reward = landings[way]
                    merged[after] = (merged[after][0] + p if after in merged else p), reward
                yield from ((action, after, *rest) for after, rest in merged.items())

    def landing(self, cell: Cell, way: Cell) -> tuple[str, Exact]:
        target = cell[0] + way[0], cell[1] + way[1]
        if target not in self.cells:
            return self.names[cell], self.step if self.bump is None else self.bump
        return self.names[target], self.enter.get(self.cells[target], self.step)


def _ways(intended: Cell, slip: Exact) -> list[tuple[Cell, Exact]]:
    """Where a move goes, with what probability: ahead, or else to either side."""
    i, j = intended
    ways = [(intended, 1 - slip), ((j, i), slip / 2), ((-j, -i), slip / 2)]
    return [(way, p) for way, p in ways if p]


def _cells(drawing: Any) -> list[list[str]]:
    """Cells stand between spaces or, where no row has a space, one to a character."""
    lines = drawing.splitlines() if isinstance(drawing, str) else sequence(drawing, "the grid")
    rows = [
        line.split() if isinstance(line, str) else list(map(str, sequence(line, "a row")))
        for line in lines
    ]
    rows = [row for row in rows if row]
    if all(len(row) == 1 for row in rows) and len({len(row[0]) for row in rows}) == 1:
        rows = [list(row[0]) for row in rows]
    if len({len(row) for row in rows}) != 1:
        lengths = ", ".join(str(len(row)) for row in rows[:12])
        raise fault(
            f"the rows of the grid must be equally long, not {lengths or 'absent'}", drawing
        )
    return rows
