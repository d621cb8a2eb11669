"""The worked solution for the values of a policy."""

from __future__ import annotations

from ..notation.writing import signed
from ..render.blocks import Aside, Block, Equations, Heading, introduced, paragraph
from ..solve.evaluation import Values
from . import diagrams, figures, quantities
from .comparing import with_numbers
from .derivation import Derivation, Style
from .naming import Names
from .problem import statement
from .solving import Solving
from .worksheet import FEW_STATES, Worksheet


def policy_values(values: Values, style: Style) -> Derivation:
    names = Names(values.mdp, style)
    sheet = Worksheet(values, names)
    V = sheet.v
    formula = rf"\sum_a \pi(a \mid s) \Backup{{{V}(s')}}"
    if not sheet.choosing:
        formula = rf"\E[R_{{t+1}} + \gamma {V}(S_{{t+1}}) \mid S_t = s]"
    blocks: list[Block] = [
        *statement(names, "Find the value of each state.", with_policy=True),
        Heading("The Bellman equation"),
        paragraph(
            f"A state is worth its expected {values.mdp.objective}, and "
            f"the discounted value of what follows:"
        ),
        sheet.general(f"{V}(s) = {formula}"),
        *Solving(sheet, values.mdp).blocks(),
        *_action_values(sheet),
        *with_numbers(sheet, optimal=False),
        *figures.plotted(names, values),
        Heading("Answer"),
        *sheet.answer(),
        *sheet.mean(),
        *([Aside(edges)] if (edges := values.edge_blocks()) else []),
        *(x for extra in style.extras for x in quantities.of_policy(values, names, extra)),
    ]
    return Derivation(
        "The values of a policy" if sheet.choosing else "The values of the states", blocks
    )


def _action_values(sheet: Worksheet) -> list[Block]:
    most = {"brief": 0, "normal": FEW_STATES}.get(sheet.style.detail, len(sheet.choosing))
    if not 0 < len(sheet.choosing) <= most or not (table := sheet.action_table()):
        return []
    s = sheet.example(sheet.choosing)
    lines = sheet.action_lines(s)
    weights = enumerate(sheet.mdp.weights[s])
    mean = signed(sheet.backups.scaled(w, sheet.name(s, a)) for a, w in weights if w)
    is_drawn = sheet.style.figures and sheet.style.detail == "full"
    return [
        Heading("Action values"),
        *([diagrams.backup(sheet.names, s)] if is_drawn else []),
        paragraph(
            "Look one step ahead. The policy's mean of the action values is the state's value:"
        ),
        Equations(lines + sheet.checker.result(sheet.name(s), sheet.values[s], "", [mean])),
        *introduced("For all the states:", table if sheet.choosing[1:] else None),
    ]
