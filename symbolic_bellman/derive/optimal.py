"""The worked solution for optimal values, case by case."""

from __future__ import annotations

from collections.abc import Sequence

from ..notation.syntax import Group, Name, Node, product
from ..render.blocks import Aside, Block, Equations, Heading, Line, paragraph
from ..solve.backup import ending_chain
from ..solve.optimal import Optimum
from ..solve.regions import Region
from ..solve.verification import verify
from . import figures, numbers
from .derivation import Derivation, Style
from .worked import Worksheet, is_short, the_model

MOST_CASES = 12


def best_of(options: Sequence[Node]) -> Node:
    return options[0] if len(options) == 1 else product(Name("max"), Group("{", tuple(options)))


def optimal_values(optimum: Optimum, style: Style) -> Derivation:
    mdp, regions = optimum.mdp, optimum.regions
    sheet = Worksheet(regions[0], style, "*")
    blocks: list[Block] = [
        *the_model(mdp, style, with_policy=False),
        Heading("The optimality equation"),
        sheet.general(r"\V{*}(s) = \max_a \Backup{\V{*}(s')}"),
    ]
    if len(regions) == 1:
        blocks += _one_policy(sheet, regions[0])
    else:
        blocks.append(
            paragraph(
                f"Which actions attain the maxima depends on the symbols. There are {len(regions)} "
                "cases. In each, the values are those of the policy shown, and no other action "
                "does better."
            )
        )
    for number, region in enumerate(regions[:MOST_CASES] if len(regions) > 1 else (), 1):
        blocks += [Heading(f"Case {number}"), *_case(optimum, region, style)]
    if len(regions) > MOST_CASES:
        blocks.append(paragraph("The other cases are left out; bellman solve --optimal lists all."))
    if style.figures:
        blocks += figures.of_solution(optimum)
    if style.detail != "brief":
        blocks += numbers.with_numbers(mdp, style, sheet.name, optimal=True)
    return Derivation("Optimal values", blocks)


def _one_policy(sheet: Worksheet, region: Region) -> list[Block]:
    policy = region.policy_table(region.policy, "Optimal actions")
    if any(isinstance(value, float) for value in region.values):
        return [paragraph("Some total rewards are infinite."), Aside(region.blocks())]
    if not sheet.is_small:
        holds = "satisfy" if verify(region.mdp, region.values, optimal=True) else "DO NOT satisfy"
        lead = (
            f"Exact policy iteration finds this policy. Its values {holds} "
            "the optimality equation in every state."
        )
        return [paragraph(lead), policy, Heading("Result"), *sheet.results()]
    solver, checker = sheet.solver, sheet.checker
    options = {
        s: [solver.backup(choice, sheet.name) for choice in sheet.mdp.choices[s]]
        for s in sheet.acting
    }
    written = [
        x
        for s in sheet.acting
        for x in checker.chain(sheet.name(s), (best_of(options[s]), "put in the numbers"))
    ]
    equations = solver.equations(ending_chain(sheet.mdp.choosing(region.picks)))
    linear = [
        x
        for s in equations
        for x in checker.chain(sheet.name(s), (solver.tree(equations[s]), "the best action"))
    ]
    check: list[Line] = []
    for s in sheet.acting:
        names = [sheet.name(s, a) for a in range(len(options[s]))]
        check += sheet.action_lines(s) + checker.chain(
            sheet.name(s), (best_of(names), "no action does better")
        )
    checked: list[Block] = [Heading("Action values, and a check"), Equations(check)]
    linear_block: list[Block] = [Equations(linear)] if linear else []
    return [
        paragraph("For each state:"),
        Equations(written),
        Heading("Solving"),
        paragraph("Policy iteration finds these actions. With them the equations are linear."),
        policy,
        *linear_block,
        *solver.solved(equations, sheet.values),
        *checked * (sheet.style.detail != "brief"),
        Heading("Result"),
        *sheet.results(),
    ]


def _case(optimum: Optimum, region: Region, style: Style) -> list[Block]:
    """The values are checked against the equations of the case's own policy."""
    policy = region.policy_table(region.policy, "Optimal actions")
    if any(isinstance(value, float) for value in region.values):
        return [Aside([*optimum.case(region), *region.blocks()])]
    sheet = Worksheet(region, style, "*")
    lines = []
    for s in sheet.acting[:20]:
        if is_short(region.values[s]):
            choice = sheet.mdp.choices[s][region.picks[s]]
            name, value = sheet.name(s), sheet.values[s]
            backup = sheet.solver.backup(choice, sheet.name)
            verdict = sheet.checker.verdict(name, backup, sheet.mdp.write(value))
            line = sheet.checker.result(name, value, f"taking {choice.action}")
            lines.append(line if verdict == "proved" else line._replace(verdict=verdict))
    blocks = [*optimum.case(region), *[Equations(lines)] * bool(lines), policy]
    # The checker reads a case's conditions only where they are a range with rational ends.
    ends = (region.interval.low, region.interval.high) if region.interval else ()
    is_range = ends and all(end is None or end.rational is not None for end in ends)
    return blocks if is_range else [Aside(blocks)]
