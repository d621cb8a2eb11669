"""An optimum along one symbol: each threshold is where another action's Q catches up."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from ..algebra.exact import Ratio
from ..algebra.roots import Root, vanishes_at
from ..notation import printer
from ..notation.syntax import Node
from ..notation.writing import symbol_tree
from ..render.blocks import (
    Block,
    Equations,
    Figure,
    Heading,
    Inline,
    Table,
    Word,
    introduced,
    paragraph,
)
from ..solve.optimal import Optimum
from ..solve.regions import Region
from ..solve.tables import ARROWS
from . import boards, figures
from .comparing import with_numbers
from .comparisons import advantage_line, evaluated
from .naming import Names
from .numerals import Ends, exact_point, rounded
from .worksheet import FEW_STATES, Worksheet

MOST_CASES, MOST_VALUES, MOST_LINES = 16, 40, 12


class Case(NamedTuple):
    region: Region
    sheet: Worksheet
    span: Node


class Switch(NamedTuple):
    """In the state s, the action a takes over at the point."""

    s: int
    a: int
    point: Root


def worked(optimum: Optimum, names: Names) -> list[Block]:
    name, regions = optimum.symbol or "", optimum.regions[:MOST_CASES]
    ends = Ends.apart(optimum.mdp.decimals, optimum.cuts[:MOST_CASES])
    cases = [Case(x, Worksheet(x, names, "*"), ends.interval(name, x.span)) for x in regions]
    for case in cases:
        case.sheet.checker.is_rounding = any(x.sheet.checker.is_rounding for x in cases)
    switches = [_switch(*pair) for pair in pairwise(optimum.regions[: MOST_CASES + 1])]
    first, symbol = cases[0], symbol_tree(name)
    blocks: list[Block] = [
        Heading("The first policy"),
        paragraph(
            "Start with the lowest ",
            symbol,
            ". Suppose that ",
            first.span,
            "; the upper end is derived below.",
        ),
        *evaluated(first.sheet, first.region),
    ]
    if switches[0]:
        blocks += _in_full(first, switches[0], symbol)
    lines = [
        line._replace(where=case.span)
        for case, switch in zip(cases[1:], switches[1:], strict=False)
        if switch
        for line in advantage_line(
            case.sheet,
            case.region,
            switch.s,
            switch.a,
            f"0 at {printer.text(ends.root(switch.point))}",
        )
    ]
    if lines:
        lead = (
            "Change that action, solve again, and go on. In each range, this is the action that "
            "catches up first, less the one that it replaces:"
        )
        blocks += [Heading("The other thresholds"), paragraph(lead), Equations(lines)]
    more = len(optimum.regions) - len(cases)
    return [
        *blocks,
        *with_numbers(first.sheet, optimal=True),
        *figures.plotted(names, optimum),
        Heading("Answer"),
        *_values(cases),
        *_policies(cases, names, symbol),
        *[paragraph(f"The other {more:,} ranges are left out.")] * bool(more),
    ]


def _switch(before: Region, after: Region) -> Switch | None:
    """None where the policy changes by a jump, and not by a tie."""
    point = before.span.high
    for s, a in enumerate(after.picks) if point else ():
        gap = before.advantage(s, a) if before.mdp.choices[s] else None
        if point and isinstance(gap, Ratio) and vanishes_at(gap, point):
            return Switch(s, a, point)
    return None


def _in_full(case: Case, switch: Switch, symbol: Node) -> list[Block]:
    (region, sheet, _), (s, a, point) = case, switch
    old, new = (sheet.mdp.choices[s][x] for x in (region.picks[s], a))
    needed = sorted(j for j in {*old.moves, *new.moves} if sheet.mdp.choices[j])
    values = sheet.value_lines(needed[:FEW_STATES])
    lines = [
        *sheet.action_line(s, region.picks[s]),
        *sheet.action_line(s, a),
        *advantage_line(sheet, region, s, a, ""),
    ]
    exact, near = exact_point(point), rounded(point.within(60))
    place: list[Inline] = [exact] if exact else ["about ", near]
    if exact and point.rational is None:
        place += [", or about ", near]
    return [
        *introduced("The values that are needed next are:", values),
        paragraph(
            "The policy is optimal while no other action has a better action value. As ",
            symbol,
            " grows, the first to catch up is ",
            Word(new.action),
            ", against ",
            Word(old.action),
            " in ",
            sheet.names.word(s),
            ":",
        ),
        Equations(lines),
        paragraph("The two are equal where ", symbol, " is ", *place, ". That is the threshold."),
    ]


def _values(cases: list[Case]) -> list[Block]:
    """As lines if they are few, and else as a table."""
    first = cases[0].sheet
    states = first.choosing if first.mdp.layout else first.acting
    if len(states) * len(cases) > MOST_VALUES and first.style.detail != "full":
        return []
    rows = [[case.sheet.cell(case.sheet.values[s]) for case in cases] for s in states]
    if len(states) * len(cases) > MOST_LINES:
        if not all(map(all, rows)):
            return []
        body = [[first.name(s), *filter(None, row)] for s, row in zip(states, rows, strict=True)]
        return [paragraph("The optimal values are:"), Table(["", *(x.span for x in cases)], body)]
    fixed = [s for s in states if all(x.sheet.values[s] == first.values[s] for x in cases)]
    others = [s for s in states if s not in fixed]
    lines = [x._replace(where=c.span) for c in cases for x in c.sheet.value_lines(others)]
    is_whole = len(lines) == len(others) * len(cases)
    return introduced("The optimal values are:", [*first.value_lines(fixed), *lines] * is_whole)


def _policies(cases: list[Case], names: Names, symbol: Node) -> list[Block]:
    mdp, policies = names.mdp, [case.region.policy for case in cases]
    states = [mdp.states[s] for s in cases[0].sheet.choosing]
    changing = [x for x in states if any(own[x] != policies[0][x] for own in policies)]
    shown = states if len(states) <= 2 * FEW_STATES else changing[: 2 * FEW_STATES]

    def cell(actions: list[str]) -> str:
        return "".join(ARROWS[x] for x in actions) if mdp.layout else " or ".join(actions)

    header: list[Inline] = ["Range", *(names.shown(mdp.index(state)) for state in shown)]
    rows: list[list[Inline]] = [
        [case.span, *(cell(own[state]) for state in shown)]
        for case, own in zip(cases, policies, strict=True)
    ]
    table: Block = Table(header, rows)
    if mdp.layout and names.style.figures:
        strip = boards.policies(names, [(case.span, case.region.policy) for case in cases])
        table = Figure("", strip, [table])
    where = ", in states where they change" * (
        len(shown) < len(states) and isinstance(table, Table)
    )
    return [
        paragraph(f"The optimal actions{where} are these; at a threshold, either side's will do:"),
        table,
    ]
