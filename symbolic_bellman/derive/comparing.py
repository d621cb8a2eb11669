"""Numbers put into a solution, beside the numeric solvers and the code that they run."""

from __future__ import annotations

from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from flint import fmpq

from ..algebra.exact import Exact
from ..algebra.forms import rounded
from ..errors import BellmanError
from ..model.mdp import MDP
from ..notation.syntax import Product, equation
from ..notation.writing import Writer, symbol_tree
from ..render.blocks import Block, Heading, Inline, Table, paragraph
from . import figures
from .naming import in_words
from .numerals import Rounder
from .worksheet import Worksheet

USUAL_DISCOUNT, MOST_COLUMNS = fmpq(9, 10), 8
ROUND = (fmpq(1, 2), fmpq(1, 5), fmpq(1, 10), fmpq(2), fmpq(-1, 2), fmpq(-2), fmpq(10))


def example_point(mdp: MDP) -> dict[str, Exact]:
    """Round numbers within the symbols' ranges."""
    if mdp.atoms:
        tries = (dict.fromkeys(mdp.free_names, x) | {"gamma": USUAL_DISCOUNT} for x in ROUND)
        for own in tries:
            point: dict[str, Exact] = {x: own[x] for x in mdp.free_names}
            with suppress(BellmanError):
                mdp.at(point)
                return point
        raise BellmanError("no round numbers meet the assumptions; give some with --at")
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


def with_numbers(sheet: Worksheet, optimal: bool) -> list[Block]:
    """A sentence and a small table or, in full detail, each solver with its code."""
    from ..numeric.comparison import compare

    mdp, style = sheet.mdp, sheet.style
    if style.is_bare or (style.detail == "brief" and not style.at):
        return []
    partly = mdp.at(style.at)
    try:
        numeric = partly.at(example_point(partly))
        comparison = compare(numeric, optimal=optimal, sample=style.detail == "full")
    except BellmanError:
        return []
    method = "Value iteration" if optimal else "Iterative policy evaluation"
    worst = max(x.error for x in comparison.methods.values() if x.estimate.interval is None)
    outcome = "gives the same values" if comparison else f"is off by up to {worst:.1e}"
    sentence = f"{method} in floating point {outcome}"
    blocks: list[Block] = [Heading("A numeric check")]
    if mdp.free_names:
        settings = [_setting(name, numeric.fixed[name]) for name in mdp.free_names]
        values: Any = comparison.exact.values
        shown = sheet.acting[:MOST_COLUMNS]
        header: list[Inline] = [sheet.name(s) for s in shown]
        blocks.append(paragraph("Take ", *in_words(settings), f". {sentence} as the formulas:"))
        blocks.append(Table(header, [[Rounder()(values[s]) for s in shown]]))
    else:
        blocks = [*blocks * (style.detail == "full"), paragraph(f"{sentence}.")]
    if style.detail == "full":
        blocks += [*comparison.blocks(), *_code(optimal), figures.errors(numeric, optimal)]
    return blocks


def _setting(name: str, value: Exact) -> list[Inline]:
    """π(a | s) = 0.5 would be a claim about the model."""
    symbol, number = symbol_tree(name), Writer(decimals=True)(value)
    return [number, " for ", symbol] if isinstance(symbol, Product) else [equation(symbol, number)]


def _code(optimal: bool) -> list[Block]:
    if not find_spec("latexify"):
        return []
    from ..numeric import sampling, solvers
    from ..solve import floating
    from .typesetting import algorithm

    over = "the largest entry of this backup over the actions" if optimal else "this backup"
    return [
        paragraph(f"The sweeps apply {over}, in the loop below. Both are the code that ran."),
        algorithm(floating.backup),
        algorithm(solvers.iterate),
        paragraph("TD(0) updates each state from one sampled step:"),
        algorithm(sampling.td_update),
    ]
