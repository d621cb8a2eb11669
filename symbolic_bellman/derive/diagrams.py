"""The transition diagram, for Matplotlib and as TikZ."""

from __future__ import annotations

from functools import partial
from math import atan2, cos, degrees, pi, sin
from typing import Any

from ..errors import BellmanError
from ..model.mdp import MDP
from ..notation import printer
from ..notation.syntax import Node
from ..render.blocks import Figure

MOST_STATES, MOST_TRANSITIONS = 10, 30
CAPTION = "The transitions, each with its action, probability and reward."
Label = tuple[str, Node, Node]
Point = tuple[float, float]


def has_diagram(mdp: MDP) -> bool:
    return len(mdp.states) <= MOST_STATES and len(mdp.rows()) <= MOST_TRANSITIONS


def diagram(mdp: MDP) -> Figure:
    """States stand on a circle, and a loop points away from its middle."""
    if not has_diagram(mdp):
        raise BellmanError(
            f"a diagram is drawn for up to {MOST_STATES} states and {MOST_TRANSITIONS} transitions"
        )
    n = len(mdp.states)
    radius = 0.0 if n == 1 else 2.3 / sin(pi / n) * (1 if n < 5 else 0.8)
    places = [
        (radius * cos(pi - 2 * pi * s / n), radius * sin(pi - 2 * pi * s / n)) for s in range(n)
    ]
    edges: dict[tuple[int, int], list[Label]] = {}
    for state, action, after, p, r in mdp.rows():
        edges.setdefault((mdp.index(state), mdp.index(after)), []).append(
            (action, mdp.write(p), mdp.write(r))
        )
    return Figure(
        CAPTION, partial(_draw, mdp=mdp, places=places, edges=edges), _tikz(mdp, places, edges)
    )


def _outward(point: Point) -> float:
    return atan2(point[1], point[0]) if any(point) else pi / 2


def _tikz(mdp: MDP, places: list[Point], edges: dict[tuple[int, int], list[Label]]) -> str:
    lines = [
        r"\begin{tikzpicture}[>=stealth, state/.style={circle, draw, minimum size=1cm},",
        r"    note/.style={font=\footnotesize, align=center, fill=white, inner sep=2pt}]",
    ]
    for s, (x, y) in enumerate(places):
        ring = "" if mdp.choices[s] else ", double"
        lines.append(
            rf"\node[state{ring}] (n{s}) at ({x:.2f}, {y:.2f}) {{{printer.escape(mdp.states[s])}}};"
        )
    for (s, after), labels in edges.items():
        note = r" \\ ".join(
            f"{{}}{printer.escape(a)}: ${printer.latex(p)}$, ${printer.latex(r)}$"
            for a, p, r in labels
        )
        angle = degrees(_outward(places[s]))
        way, anchor = ("bend left=22" if (after, s) in edges else "", "")
        if s == after:
            way, anchor = (
                f"out={angle + 25:.0f}, in={angle - 25:.0f}, looseness=7",
                f", anchor={angle + 180:.0f}",
            )
        lines.append(rf"\draw[->] (n{s}) to[{way}] node[note{anchor}] {{{note}}} (n{after});")
    return "\n".join([*lines, r"\end{tikzpicture}"])


def _draw(
    axes: Any, mdp: MDP, places: list[Point], edges: dict[tuple[int, int], list[Label]]
) -> None:
    centred = {"ha": "center", "va": "center"}
    circles = [
        axes.text(
            x,
            y,
            printer.printable(state),
            **centred,
            fontsize=9,
            zorder=3,
            bbox={"boxstyle": "circle,pad=0.5", "fc": "white" if row else "0.85"},
        )
        for (x, y), state, row in zip(places, mdp.states, mdp.choices, strict=True)
    ]
    for (s, after), labels in edges.items():
        note = "\n".join(
            f"{printer.printable(a)}: {printer.text(p)}, {printer.text(r)}" for a, p, r in labels
        )
        (x, y), (u, v), bend = places[s], places[after], 0.25 * ((after, s) in edges)
        spot = ((x + u) / 2 - bend * (v - y) / 2, (y + v) / 2 + bend * (u - x) / 2)
        alignment = centred
        if s == after:
            angle = _outward(places[s])
            ring = [
                (
                    x + 0.8 * cos(angle) - 0.55 * cos(angle + t * pi / 20),
                    y + 0.8 * sin(angle) - 0.55 * sin(angle + t * pi / 20),
                )
                for t in range(41)
            ]
            axes.plot(*zip(*ring, strict=True), color="black", linewidth=1)
            axes.annotate(
                "", ring[21], ring[19], arrowprops={"arrowstyle": "-|>", "color": "black"}
            )
            spot = (x + 1.5 * cos(angle), y + 1.5 * sin(angle))
            alignment = {
                "ha": "right" if cos(angle) < -0.3 else "left" if cos(angle) > 0.3 else "center",
                "va": "bottom" if sin(angle) > 0.5 else "top" if sin(angle) < -0.5 else "center",
            }
        else:
            ends = {
                "patchA": circles[s].get_bbox_patch(),
                "patchB": circles[after].get_bbox_patch(),
            }
            arrow = {
                "arrowstyle": "-|>",
                "color": "black",
                "connectionstyle": f"arc3,rad={-bend}",
                **ends,
            }
            axes.annotate("", (u, v), (x, y), arrowprops=arrow, zorder=4)
        axes.text(
            *spot,
            note,
            **alignment,
            fontsize=8,
            zorder=5,
            bbox={"fc": "white", "ec": "none", "pad": 1},
        )
    xs, ys = zip(*places, strict=True)
    axes.set(
        xlim=(min(xs) - 3.5, max(xs) + 3.5), ylim=(min(ys) - 2.2, max(ys) + 2.2), aspect="equal"
    )
    axes.axis("off")
