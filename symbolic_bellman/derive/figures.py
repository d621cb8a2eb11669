"""Figures on their own, and plots of values against a symbol and of numeric error."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any, cast

from flint import fmpq

from .. import files
from ..algebra.exact import substitute
from ..algebra.intervals import Interval
from ..errors import BellmanError, unknown
from ..model.mdp import MDP
from ..notation import printer
from ..notation.syntax import Name, Number, equation
from ..notation.writing import symbol_tree
from ..render import tex
from ..render.blocks import Block, Drawing, Figure
from ..render.drawings import label_math
from ..render.pictures import paint, picture
from ..solve.evaluation import Values, evaluate
from ..solve.horizons import Plan
from ..solve.optimal import Optimum, optimize
from ..solve.sweeps import Sweep, sweep
from ..solve.tables import ValueTables
from . import boards, diagrams
from .derivation import Style
from .naming import Names
from .polytope import polytope

KINDS = ("diagram", "backup", "grid", "sweeps", "values", "errors", "polytope")
MOST_GRIDS = 9
MOST_CURVES, POINTS, MOST_SWEEPS = 10, 200, 200
Solution = Values | Optimum


class Picture:
    """One figure. It shows itself in Jupyter, and `draw(axes)` paints it on your own axes."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure

    def draw(self, axes: Any) -> None:
        content = self.figure.content
        paint(content, axes) if isinstance(content, Drawing) else content(axes)

    def _repr_png_(self) -> bytes:
        return picture(self.figure, "png")

    def save(self, path: files.PathLike) -> None:
        """As .png, .svg or .pdf; a diagram or a grid also as .tex."""
        ending, endings = (
            Path(path).suffix.lower(),
            [".png", ".svg", ".pdf", *[".tex"] * isinstance(self.figure.content, Drawing)],
        )
        if ending not in endings:
            raise BellmanError(unknown("file ending", ending, endings), str(path))
        files.write(
            path,
            tex.render("", [self.figure], True)
            if ending == ".tex"
            else picture(self.figure, ending[1:]),
        )


def plot(
    mdp: MDP,
    kind: str = "diagram",
    optimal: bool = False,
    state: object = None,
    sweeps: int = 5,
    policy: Any = None,
) -> Picture:
    """`kind` is diagram, backup (from `state`), grid, sweeps (of a grid), values (against the one
    symbol), errors (against sweeps) or polytope (the values of all policies)."""
    mdp = mdp.with_policy(policy).in_numbers()
    if kind not in KINDS:
        raise BellmanError(unknown("figure", kind, KINDS))
    optimal, names = optimal or mdp.policy is None, Names(mdp, Style(figures=True, is_bare=True))
    if kind in ("grid", "sweeps") and (
        not mdp.layout or (mdp.parameters if optimal else mdp.names_in_use)
    ):
        raise BellmanError("a grid figure needs a gridworld with numbers for all its symbols")
    match kind:
        case "diagram":
            return Picture(diagrams.diagram(names))
        case "backup":
            first = next(s for s, row in enumerate(mdp.choices) if row)
            return Picture(diagrams.backup(names, first if state is None else mdp.index(state)))
        case "sweeps":
            return Picture(sweep_sequence(names, sweep(mdp, sweeps, optimal)))
        case "polytope":
            return Picture(polytope(mdp))
        case "errors":
            return Picture(errors(mdp, optimal))
    if kind == "values":
        mdp.refuse_horizon("the plot of values")
    solution = optimize(mdp) if optimal else evaluate(mdp)
    return Picture(_grid(names, solution) if kind == "grid" else curves(names, solution))


def _symbols(solution: Solution) -> tuple[str, ...]:
    return solution.mdp.parameters if isinstance(solution, Optimum) else solution.mdp.names_in_use


def _grid(names: Names, solution: Solution) -> Figure:
    mdp = solution.mdp
    values: Any = (solution.only_region if isinstance(solution, Optimum) else solution).values
    if any(isinstance(value, float) for value in values):
        raise BellmanError("some values are infinite, so there is no grid to draw")
    actions = solution.policy if isinstance(solution, Optimum | Plan) else taken_actions(mdp)
    return cast(Figure, boards.solved(names, values, actions))


def taken_actions(mdp: MDP) -> dict[str, list[str]]:
    rows = zip(mdp.states, mdp.choices, mdp.weights, strict=True)
    return {s: [c.action for c, w in zip(row, own, strict=True) if w] for s, row, own in rows}


def sweep_sequence(names: Names, result: Sweep) -> Figure:
    """The first sweeps and the last."""
    shown = sorted({*range(min(result.k, MOST_GRIDS - 1)), result.k})
    titled = [(equation(Name("k"), Number(str(k))), result.history[k]) for k in shown]
    return Figure("The values after k sweeps.", boards.sequence(names, titled))


def plotted(names: Names, solution: Solution) -> list[Block]:
    """The values against their symbol, if figures are wanted and there is just one."""
    return (
        [curves(names, solution)]
        if names.style.figures and len(_symbols(solution)) == 1 and not solution.mdp.atoms
        else []
    )


def curves(names: Names, solution: Solution) -> Figure:
    if len(_symbols(solution)) != 1:
        raise BellmanError(
            "a plot of values needs exactly one symbol; give the others values with --at"
        )
    (name,) = _symbols(solution)
    cuts = [float(cut) for cut in solution.cuts] if isinstance(solution, Optimum) else []
    caption = f"The values against {printer.text(symbol_tree(name))}."
    caption += " A dotted line marks a change of policy." * bool(cuts)
    return Figure(caption, partial(_draw_curves, names, solution, name, cuts))


def _draw_curves(names: Names, solution: Solution, name: str, cuts: list[float], axes: Any) -> None:
    """Each point is evaluated exactly, since closed forms cancel badly in floats."""
    mdp = solution.mdp
    span, shown = mdp.domain.range(name), printer.text(symbol_tree(name))
    low = float(span.low) if span.low else min([*cuts, float(span.high) if span.high else 0]) - 5
    high = float(span.high) if span.high else max([*cuts, low]) + 5
    xs = [low + (high - low) * (0.04 + 0.92 * n / POINTS) for n in range(POINTS + 1)]
    pieces: list[tuple[Interval, ValueTables]] = (
        [(r.interval or span, r) for r in solution.regions]
        if isinstance(solution, Optimum)
        else [(span, solution)]
    )

    def value(s: int, x: float) -> float:
        table = next(
            (t for part, t in pieces if not part.high or x < float(part.high)), pieces[-1][1]
        )
        entry: Any = table.values[s]
        try:
            if not isinstance(entry, float):
                entry = substitute(entry, {name: fmpq(*x.as_integer_ratio())})
            return float(entry)
        except ZeroDivisionError:
            return float("nan")

    acting, points = (
        [s for s, row in enumerate(mdp.choices) if len(row) > bool(mdp.layout)][:MOST_CURVES],
        sorted(xs + cuts),
    )
    lines = [axes.plot(points, [value(s, x) for x in points])[0] for s in acting]
    for cut in cuts:
        axes.axvline(cut, color="0.5", linestyle=":")
    axes.set(xlabel=shown, ylabel="V*" if isinstance(solution, Optimum) else "V", xlim=(low, high))
    labels = [
        label_math(names.short[s]) if names.short else f" {printer.printable(mdp.states[s])}"
        for s in acting
    ]
    legend = axes.legend(
        lines, labels, fontsize=8, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(bool(names.short))


def errors(mdp: MDP, optimal: bool) -> Figure:
    import numpy as np

    from ..numeric.solvers import arrays, norm

    mdp.refuse_horizon("the plot of errors")
    mdp = mdp.maximised.in_numbers()
    model = arrays(mdp, optimal)
    truth = np.array((optimize(mdp).only_region if optimal else evaluate(mdp)).values, float)
    V, found = np.zeros(len(truth)), [norm(truth)]
    while len(found) <= MOST_SWEEPS and found[-1] > 1e-13 * found[0]:
        V = model.Q(V).max(axis=0)
        found.append(norm(V - truth))

    caption = "The error of each sweep from zero, under the first error times γ to the power k."
    return Figure(caption, partial(_draw_errors, found, model.gamma))


def _draw_errors(found: list[float], gamma: float, axes: Any) -> None:
    axes.plot(found, label="largest error")
    axes.plot(
        [found[0] * gamma**k for k in range(len(found))],
        "--",
        label="bound",
    )
    axes.set(xlabel="sweeps k", yscale="log" if found[0] else "linear")
    axes.yaxis.set(major_formatter="{x:.0e}", minor_formatter="")
    axes.legend()
