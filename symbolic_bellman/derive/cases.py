"""An optimum in several symbols: each policy, with the conditions under which it is best."""

from __future__ import annotations

from itertools import islice

from ..algebra.domain import Constraint
from ..algebra.exact import Exact
from ..check.given import SAMPLES
from ..render.blocks import Block, Equations, Heading, Inline, Line, Table, introduced, paragraph
from ..solve.conditions import essential
from ..solve.edges import as_trees
from ..solve.optimal import Optimum
from ..solve.regions import Region
from .comparing import with_numbers
from .comparisons import advantage_line
from .naming import Names
from .problem import policy_in_words
from .solving import Solving
from .worksheet import FEW_STATES, Worksheet

MOST_CASES = 12


def worked(optimum: Optimum, names: Names) -> list[Block]:
    regions = list(islice(filter(_is_met, optimum.regions), MOST_CASES)) or optimum.regions[:1]
    sheets = [Worksheet(region, names, "*") for region in regions]
    method = "A policy is optimal when, with its own values, no other action does better."
    if more := len(optimum.regions) - len(regions):
        method += f" The first of these cases is worked in full; {more:,} more are left out."
    else:
        method += " The first case is worked in full."
    blocks: list[Block] = [paragraph(method)]
    for n, (region, sheet) in enumerate(zip(regions, sheets, strict=True), 1):
        blocks += [Heading(f"Case {n}"), *_case(sheet, region, in_full=n == 1)]
    states = sheets[0].choosing[: 2 * FEW_STATES]
    header: list[Inline] = ["Case", *map(names.shown, states)]
    rows = [
        [str(n), *(" or ".join(region.policy[names.mdp.states[s]]) for s in states)]
        for n, region in enumerate(regions, 1)
    ]
    return [
        *blocks,
        *with_numbers(sheets[0], optimal=True),
        Heading("Answer"),
        paragraph("Under the conditions of each case, the optimal actions are:"),
        Table(header, rows),
    ]


def _is_met(region: Region) -> bool:
    """Whether some sampled numbers meet its conditions with room to spare."""
    domain = region.mdp.domain + [Constraint(x.value, strict=True) for x in region.conditions]
    return next(domain.samples(region.mdp.names, SAMPLES), None) is not None


def _case(sheet: Worksheet, region: Region, in_full: bool) -> list[Block]:
    choices, rivals = sheet.mdp.choices, _rivals(sheet, region)
    conditions = []
    for condition, tree in zip(region.conditions, as_trees(region.conditions), strict=True):
        reason = ""
        if condition.value in rivals:
            s, a = rivals[condition.value]
            reason = f"{choices[s][a].action} in {sheet.mdp.states[s]} is no better"
        conditions.append(Line(tree.sides[0], tree.signs[0], tree.sides[1], reason))
    actions = {state: [action] for state, action in region.greedy.items()}
    blocks = policy_in_words(sheet.names, "The policy is", actions)
    blocks += introduced("Suppose that", conditions)
    values = sheet.value_lines(sheet.acting[: 2 * FEW_STATES])
    if in_full:
        blocks += Solving(sheet, sheet.mdp.choosing(region.picks)).blocks(
            "The optimality equation is then linear. "
        )
    blocks += introduced("Then the values are:", values)
    used = [rivals[x.value] for x in region.conditions if x.value in rivals] if in_full else []
    if gaps := [line for s, a in used for line in advantage_line(sheet, region, s, a, "")]:
        lead = "The conditions fix the signs of these differences:"
        blocks += [paragraph(lead), Equations(gaps)]
    return blocks


def _rivals(sheet: Worksheet, region: Region) -> dict[Exact, tuple[int, int]]:
    """The state and the action behind each condition."""
    return {
        essential(-sheet.mdp.sense * gap, sheet.mdp.domain): (s, a)
        for s in sheet.choosing
        for a in range(len(sheet.mdp.choices[s]))
        if (gap := region.advantage(s, a)) and not isinstance(gap, float)
    }
