"""What the cases of an optimum share: a policy's values, and its action against another."""

from __future__ import annotations

from typing import Any

from ..notation.syntax import Sum
from ..render.blocks import Block, Line, Table
from ..solve.regions import Region
from .problem import policy_in_words
from .solving import MOST_COLUMNS, Solving
from .worksheet import Worksheet


def evaluated(sheet: Worksheet, region: Region, with_values: bool = False) -> list[Block]:
    """The region's policy, under which the equations are linear, and their solution."""
    actions = {state: [action] for state, action in region.greedy.items()}
    policy = policy_in_words(sheet.names, "Policy iteration ends with the actions", actions)
    linear = "With these actions, the equation is linear. " * bool(sheet.choosing)
    solving = Solving(sheet, sheet.mdp.choosing(region.picks))
    blocks = [*policy, *solving.blocks(linear, MOST_COLUMNS + 2)]
    cells = [sheet.cell(sheet.values[s]) for s in sheet.acting[: MOST_COLUMNS + 1]]
    if with_values and not solving.has_shown_values and len(cells) <= MOST_COLUMNS and all(cells):
        blocks.append(Table([*map(sheet.name, sheet.acting)], [[*filter(None, cells)]]))
    return blocks


def advantage_line(sheet: Worksheet, region: Region, s: int, a: int, reason: str) -> list[Line]:
    """Q(s, a) − Q(s, the policy's action), each worked out from its own backup."""
    pair = a, region.picks[s]
    for action in pair:
        sheet.action_line(s, action)
    gap: Any = region.advantage(s, a)
    return sheet.checker.result(Sum("+-", tuple(sheet.name(s, x) for x in pair)), gap, reason)
