"""Numbers put into a solution, beside the numeric solvers and the code that they run."""

from __future__ import annotations

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from flint import fmpq

from ..algebra.exact import Exact, bits
from ..algebra.forms import rounded
from ..errors import BellmanError
from ..model.mdp import MDP
from ..notation.syntax import Node, equation
from ..notation.writing import Writer, symbol_tree
from ..render.blocks import Block, Equations, Heading, Inline, paragraph
from . import figures
from .checked import Checker
from .derivation import Style

USUAL_DISCOUNT, MOST_LINES, MOST_BITS = fmpq(9, 10), 8, 60
ROUND = (fmpq(1, 2), fmpq(1, 5), fmpq(1, 10), fmpq(2), fmpq(-1, 2), fmpq(-2), fmpq(10))


def example_point(mdp: MDP) -> dict[str, Exact]:
    """Round numbers within the symbols' ranges."""
    usual: dict[str, Exact] = {}
    for name in mdp.names:
        span = mdp.domain.range(name)
        options = [USUAL_DISCOUNT] * (name == "gamma") + [*ROUND, rounded(span.sample().low, 2)]
        fitting = (x for x in options if not mdp.domain.violated({**usual, name: x}))
        usual[name] = next(fitting, options[-1])
    for point in (usual, *mdp.domain.samples(mdp.names)):
        rounder = {name: rounded(x, 1) for name, x in point.items() if isinstance(x, fmpq)}
        for candidate in (rounder, point):
            if not mdp.domain.violated(candidate):
                return {name: candidate[name] for name in mdp.names}
    raise BellmanError("no numbers were found that meet the assumptions; give some with --at")


def with_numbers(mdp: MDP, style: Style, name: Callable[[int], Node], optimal: bool) -> list[Block]:
    from ..numeric import solvers
    from ..numeric.comparison import compare
    from ..solve import floating

    partly = mdp.at(style.at)
    try:
        numeric = partly.at(example_point(partly))
        comparison = compare(numeric, optimal=optimal, sample=style.detail == "full")
    except BellmanError as error:
        return [paragraph(f"There is no numeric comparison: {error.cause}.")]
    blocks: list[Block] = [Heading("With numbers" if mdp.names else "Beside numeric solvers")]
    values: Any = comparison.exact.values
    if settings := [
        equation(symbol_tree(n), Writer(decimals=True)(numeric.fixed[n])) for n in mdp.names
    ]:
        listing: list[Inline] = [part for setting in settings for part in (", ", setting)]
        checker = Checker((), numeric.domain, numeric.write)
        checker.learn({name(s): value for s, value in enumerate(values)})
        acting = [s for s, row in enumerate(mdp.choices) if row and bits(values[s]) < MOST_BITS]
        blocks.append(paragraph("Take ", *listing[1:], "."))
        if 0 < len(acting) <= MOST_LINES:
            blocks.append(Equations([checker.result(name(s), values[s]) for s in acting]))
    blocks += comparison.blocks()
    if find_spec("latexify"):
        from .typesetting import algorithm

        over = "the largest entry of this backup over the actions" if optimal else "this backup"
        blocks += [
            paragraph(
                f"The sweeps apply {over}, in the loop below. "
                "Both are typeset from the code that ran."
            ),
            algorithm(floating.backup),
            algorithm(solvers.iterate),
        ]
        if style.detail == "full":
            from ..numeric.sampling import td_update

            blocks += [
                paragraph("TD(0) updates each state from one sampled step:"),
                algorithm(td_update),
            ]
    return blocks + [figures.errors(numeric, optimal)] if style.figures else blocks
