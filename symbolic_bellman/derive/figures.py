"""Figures of solutions: a grid with arrows, values against a symbol, and numeric error."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from flint import fmpq

from .. import files
from ..algebra.exact import substitute
from ..algebra.intervals import Interval
from ..errors import BellmanError, unknown
from ..model.grids import MOVES
from ..model.mdp import MDP
from ..notation import printer
from ..notation.writing import symbol_tree
from ..render import tex
from ..render.blocks import Block, Figure
from ..render.pictures import picture
from ..solve.evaluation import Values, evaluate
from ..solve.optimal import Optimum, optimize
from ..solve.tables import ValueTables
from .diagrams import diagram, has_diagram

__all__ = ["diagram", "errors", "has_diagram", "of_solution", "plot"]

KINDS = ("diagram", "grid", "values", "errors")
MOST_CURVES, POINTS, MOST_SWEEPS = 8, 200, 200
Solution = Values | Optimum


class Picture:
    """One figure. It shows itself in Jupyter, and `draw(axes)` paints it on your own axes."""

    def __init__(self, figure: Figure) -> None:
        self.figure, self.draw = figure, figure.draw

    def _repr_png_(self) -> bytes:
        return picture(self.figure, "png")

    def save(self, path: files.PathLike) -> None:
        """As .png, .svg or .pdf; a diagram also as .tex."""
        ending, endings = (
            Path(path).suffix.lower(),
            [".png", ".svg", ".pdf", *[".tex"] * bool(self.figure.tikz)],
        )
        if ending not in endings:
            raise BellmanError(unknown("file ending", ending, endings), str(path))
        files.write(
            path,
            tex.render("", [self.figure], True)
            if ending == ".tex"
            else picture(self.figure, ending[1:]),
        )


def plot(mdp: MDP, kind: str = "diagram", optimal: bool = False) -> Picture:
    """`kind` is diagram, grid, values (against the one symbol) or errors (against sweeps)."""
    if kind not in KINDS:
        raise BellmanError(unknown("figure", kind, KINDS))
    optimal = optimal or mdp.policy is None
    if kind in ("diagram", "errors"):
        return Picture(diagram(mdp) if kind == "diagram" else errors(mdp, optimal))
    solution = optimize(mdp) if optimal else evaluate(mdp)
    return Picture(grid(solution) if kind == "grid" else curves(solution))


def _symbols(solution: Solution) -> tuple[str, ...]:
    return solution.mdp.parameters if isinstance(solution, Optimum) else solution.mdp.names_in_use


def of_solution(solution: Solution) -> list[Block]:
    """Whichever figure suits it."""
    if len(_symbols(solution)) == 1:
        return [curves(solution)]
    return [grid(solution)] if solution.mdp.layout and not _symbols(solution) else []


def grid(solution: Solution) -> Figure:
    mdp = solution.mdp
    if not mdp.layout or _symbols(solution):
        raise BellmanError("a grid figure needs a gridworld with numbers for all its symbols")
    table = solution.only_region if isinstance(solution, Optimum) else solution
    caption = "Each cell's value, with arrows for the policy's actions."
    return Figure(caption, partial(_draw_grid, solution, table))


def _draw_grid(solution: Solution, table: ValueTables, axes: Any) -> None:
    mdp = solution.mdp
    values: Any = table.values
    cells = [[float("nan" if s is None else values[s]) for s in row] for row in mdp.layout or ()]

    def actions(s: int) -> list[str]:
        if isinstance(solution, Optimum):
            return solution.policy.get(mdp.states[s], [])
        return [
            choice.action
            for choice, weight in zip(mdp.choices[s], mdp.weights[s], strict=True)
            if weight
        ]

    axes.set(facecolor="0.35", xticks=[], yticks=[])
    axes.imshow(cells, cmap="RdYlBu", alpha=0.55)
    for i, row in enumerate(mdp.layout or ()):
        for j, s in ((j, s) for j, s in enumerate(row) if s is not None):
            axes.add_patch(_square(j, i))
            axes.text(
                j,
                i,
                f"{cells[i][j]:.3g}",
                ha="center",
                va="center",
                fontsize=min(11, 50 / max(len(cells), len(row) / 1.5)),
            )
            for y, x in (MOVES[action] for action in actions(s) if action in MOVES):
                axes.annotate(
                    "",
                    (j + 0.48 * x, i + 0.48 * y),
                    (j + 0.26 * x, i + 0.2 * y),
                    arrowprops={"arrowstyle": "->"},
                )


def _square(x: int, y: int) -> Any:
    from matplotlib.patches import Rectangle

    return Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor="white", edgecolor="0.5", zorder=-1)


def curves(solution: Solution) -> Figure:
    if len(_symbols(solution)) != 1:
        raise BellmanError(
            "a plot of values needs exactly one symbol; give the others values with --at"
        )
    (name,) = _symbols(solution)
    cuts = [float(cut) for cut in solution.cuts] if isinstance(solution, Optimum) else []
    caption = f"The values against {printer.text(symbol_tree(name))}."
    caption += " The policy changes at the dotted lines." * bool(cuts)
    return Figure(caption, partial(_draw_curves, solution, name, cuts))


def _draw_curves(solution: Solution, name: str, cuts: list[float], axes: Any) -> None:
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
        [s for s, row in enumerate(mdp.choices) if row][:MOST_CURVES],
        sorted(xs + cuts),
    )
    lines = [axes.plot(points, [value(s, x) for x in points])[0] for s in acting]
    for cut in cuts:
        axes.axvline(cut, color="0.5", linestyle=":")
    axes.set(xlabel=shown, ylabel="V*" if isinstance(solution, Optimum) else "V", xlim=(low, high))
    axes.legend(lines, [f" {printer.printable(mdp.states[s])}" for s in acting], fontsize=8)


def errors(mdp: MDP, optimal: bool) -> Figure:
    import numpy as np

    from ..numeric.solvers import arrays, norm

    model = arrays(mdp, optimal)
    truth = np.array((optimize(mdp).only_region if optimal else evaluate(mdp)).values, float)
    V, found = np.zeros(len(truth)), [norm(truth)]
    while len(found) <= MOST_SWEEPS and found[-1] > 1e-13 * found[0]:
        V = model.Q(V).max(axis=0)
        found.append(norm(V - truth))

    caption = "The error of the sweeps from zero, under its bound."
    return Figure(caption, partial(_draw_errors, found, model.gamma))


def _draw_errors(found: list[float], gamma: float, axes: Any) -> None:
    axes.plot(found, label="largest error")
    axes.plot(
        [found[0] * gamma**k for k in range(len(found))],
        "--",
        label="bound: γᵏ × first error",
    )
    axes.set(xlabel="sweeps k", yscale="log" if found[0] else "linear")
    axes.yaxis.set(major_formatter="{x:.0e}", minor_formatter="")
    axes.legend()
