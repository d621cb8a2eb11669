"""The worked solution for optimal values: a policy, its values, and why no action does better."""

from __future__ import annotations

from typing import Any

from ..algebra.exact import Ratio
from ..notation.writing import symbol_tree
from ..render.blocks import Aside, Block, Equations, Heading, introduced, paragraph
from ..solve.optimal import Optimum
from ..solve.regions import Region
from . import cases, figures, thresholds
from .comparing import with_numbers
from .comparisons import advantage_line, evaluated
from .derivation import Derivation, Style
from .naming import Names, in_words
from .problem import statement
from .worksheet import FEW_STATES, Worksheet

TITLE = "Optimal values"
MOST_OUTCOMES = 10  # in all, up to which each state's equation is written out


def optimal_values(optimum: Optimum, style: Style) -> Derivation:
    mdp, regions = optimum.mdp, optimum.regions
    names = Names(mdp, style)
    if any(isinstance(x, float) for region in regions for x in region.values):
        problem = statement(names, "Find the optimal values.", with_policy=False)
        return Derivation(TITLE, [*problem, Heading("Answer"), Aside(optimum.blocks())])
    sheet = Worksheet(regions[0], names, "*")
    task = paragraph("Find an optimal policy and its values.")
    if len(regions) > 1:
        symbols = in_words([symbol_tree(name) for name in mdp.parameters])
        task = paragraph("Find how the optimal policy depends on ", *symbols, ".")
    blocks: list[Block] = [
        *statement(names, task, with_policy=False),
        Heading("The optimality equation"),
        paragraph(
            f"A state {'is worth' if mdp.sense > 0 else 'costs'} as much as its best action:"
        ),
        _optimality_equation(sheet, len(regions) == 1),
    ]
    if len(regions) == 1 and not regions[0].conditions:
        blocks += _one_policy(sheet, optimum)
    else:
        blocks += (thresholds if optimum.symbol else cases).worked(optimum, names)
    if special := optimum.special_blocks():
        blocks.append(Aside(special))
    return Derivation(TITLE, blocks)


def _optimality_equation(sheet: Worksheet, is_one_case: bool) -> Block:
    """That for costs is the one for rewards, with every sign changed."""
    formula = r"\V{*}(s) = \%s_a \Backup{\V{*}(s')}"
    (line,) = sheet.general(formula % "max").lines
    own: Any = sheet.style.notation.read(formula % sheet.backups.best)
    shown = Equations([line._replace(right=own.sides[1])])
    return shown if sheet.mdp.sense > 0 or (is_one_case and not sheet.mdp.names) else Aside([shown])


def _one_policy(sheet: Worksheet, optimum: Optimum) -> list[Block]:
    (region,) = optimum.regions
    one_policy = {state: [action] for state, action in region.greedy.items()}
    return [
        *_written_out(sheet),
        Heading("A policy and its values"),
        *evaluated(sheet, region, with_values=bool(sheet.choosing)),
        *(_no_action_is_better(sheet, region) if sheet.choosing else []),
        *with_numbers(sheet, optimal=True),
        *figures.plotted(sheet.names, optimum),
        Heading("Answer"),
        *sheet.answer(one_policy if region.may_stall else region.policy),
        *sheet.mean(),
    ]


def _written_out(sheet: Worksheet) -> list[Block]:
    choices = sheet.mdp.choices
    if len(sheet.mdp.rows()) > MOST_OUTCOMES or sheet.mdp.parameters:
        return []
    lines = []
    for s in sheet.acting:
        options = [sheet.backups.of_choice(choice, sheet.name) for choice in choices[s]]
        lines += sheet.checker.chain(sheet.name(s), (sheet.backups.best_of(options), ""))
    return [paragraph("For this model:"), Equations(lines)]


def _no_action_is_better(sheet: Worksheet, region: Region) -> list[Block]:
    s = sheet.example(sheet.choosing)
    blocks: list[Block] = [
        Heading("No action does better"),
        paragraph("With the policy's values, look one step ahead from ", sheet.names.word(s), ":"),
        Equations(sheet.action_lines(s)),
    ]
    others = [
        (s, a)
        for s in sheet.choosing
        for a in range(len(sheet.mdp.choices[s]))
        if region.advantage(s, a)
    ]
    worse = "positive" if sheet.mdp.sense > 0 else "negative"
    if any(isinstance(x, Ratio) for x in sheet.values) and len(others) <= FEW_STATES:
        lines = [
            x for s, a in others for x in advantage_line(sheet, region, s, a, f"never {worse}")
        ]
        lead = "No other action beats the policy's, in the whole range:"
        blocks += introduced(lead, lines)
    elif len(sheet.choosing) > 1 and (table := sheet.action_table()):
        blocks += [paragraph("The same for every state that has a choice:"), table]
    never = ", and no policy that never ends does better" * (sheet.mdp.discount == 1)
    return [
        *blocks,
        paragraph(f"In each state the policy's action is a best one{never}, so it is optimal."),
    ]
