"""Transition diagrams and backup diagrams."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from textwrap import wrap

from ..algebra.exact import Exact
from ..errors import BellmanError
from ..model.mdp import Choice
from ..notation.syntax import Name, Node, equation
from ..render.blocks import Block, Drawing, Figure, Inline
from ..render.drawings import room_for, scaled
from ..render.graphs import BLACK, WHITE, Edge, Vertex, laid_out
from .naming import Names

MOST_TRANSITIONS, HEIGHT, LEGIBLE, NAME_WIDTH = 80, 250, 0.7, 14
LEGEND = "The numbers on arrows are probabilities, and R is a reward that is not 0."
SHADED = (0.85, 0.85, 0.85)


class Graph:
    """States are ovals, and an action with several outcomes is a dot. A reward is shown once."""

    def __init__(self, names: Names, with_names: bool = True) -> None:
        self.names, self.write, self.with_names = names, names.mdp.write, with_names
        self.has_choice = any(len(row) > 1 for row in names.mdp.choices)
        self.vertices: list[Vertex] = []
        self.edges: list[Edge] = []

    def add(self, vertex: Vertex) -> int:
        self.vertices.append(vertex)
        return len(self.vertices) - 1

    def state(self, s: int, more: Sequence[Inline] = ()) -> int:
        mdp, short = self.names.mdp, self.names.short.get(s)
        is_named = not short or (self.with_names and not mdp.layout)
        name = wrap(mdp.states[s], NAME_WIDTH) * is_named
        lines = [*([short] if short else []), *name, *more]
        return self.add(Vertex(lines, WHITE if mdp.choices[s] else SHADED))

    def reward(self, value: Exact) -> list[Inline]:
        return [equation(Name("R"), self.write(value))] if value else []

    def shared_reward(self, choice: Choice) -> list[Inline]:
        return self.reward(choice.reward) if choice.has_one_reward else []

    def choice(self, start: int, choice: Choice, after: Callable[[int], int], dot: bool) -> None:
        lines = [*wrap(choice.action, NAME_WIDTH) * self.has_choice, *self.shared_reward(choice)]
        if dot:
            self.edges.append(Edge(start, start := self.add(Vertex((), BLACK)), lines, False))
        for s, p, r in choice.outcomes:
            own = [*lines * (self.has_choice and not dot), *[self.write(p)] * (p != 1)]
            own += [] if choice.has_one_reward else self.reward(r)
            self.edges.append(Edge(start, after(s), own))

    def drawing(self, ways: Sequence[bool]) -> tuple[float, Drawing]:
        """Downward or not, whichever needs less shrinking, and how much that is."""
        each = (laid_out(self.vertices, self.edges, downward) for downward in ways)
        best = max(each, key=lambda drawing: room_for(drawing, HEIGHT))
        return room_for(best, HEIGHT), best


def _transitions(names: Names, with_names: bool = True) -> tuple[float, Drawing]:
    graph = Graph(names, with_names)
    states = [
        graph.state(s, graph.shared_reward(row[0]) if row and not graph.has_choice else ())
        for s, row in enumerate(names.mdp.choices)
    ]
    for s, row in enumerate(names.mdp.choices):
        for choice in row:
            dot = graph.has_choice and len(choice.outcomes) > 1
            graph.choice(s, choice, states.__getitem__, dot)
    return graph.drawing((False, True))


def _figure(names: Names, drawing: Drawing) -> Figure:
    ends = " Terminal states are shaded." * bool(names.mdp.terminal)
    return Figure(f"{LEGEND}{ends}", drawing)


def diagram(names: Names) -> Figure:
    if len(names.mdp.rows()) > MOST_TRANSITIONS:
        raise BellmanError(f"a diagram is drawn for up to {MOST_TRANSITIONS} transitions")
    return _figure(names, _transitions(names)[1])


def if_legible(names: Names) -> list[Block]:
    """The diagram, unless it would have to shrink too much for a page."""
    if len(names.mdp.rows()) > MOST_TRANSITIONS:
        return []
    factor, drawing = _transitions(names)
    if factor < LEGIBLE and names.short:
        factor, drawing = _transitions(names, with_names=False)
    return [_figure(names, scaled(drawing, factor))] if factor >= LEGIBLE else []


def backup(names: Names, s: int) -> Figure:
    """One step ahead from a state."""
    row = names.mdp.choices[s]
    if not 0 < sum(len(choice.outcomes) for choice in row) <= MOST_TRANSITIONS:
        cause = f"a state that is not terminal, with up to {MOST_TRANSITIONS} transitions"
        raise BellmanError(f"a backup diagram needs {cause}")
    graph = Graph(names)
    root = graph.state(s)
    for choice in row:
        graph.choice(root, choice, graph.state, dot=True)
    factor, drawing = graph.drawing((True,))
    caption = f"One backup. Dots are actions. {LEGEND}"
    return Figure(caption, scaled(drawing, factor))


def general_backup(of_state: bool, read: Callable[[str], Node]) -> Figure:
    """From s through a to s', or from s, a through s' to a'. The last branch is labelled."""
    levels = ("s", "a", "s'") if of_state else ("s, a", "s'", "a'")
    vertices, edges = [Vertex([read("s")])], list[Edge]()

    def grow(start: int, depth: int, is_last: bool) -> None:
        is_action = "a" in levels[depth]
        for branch in range(2 if depth else 1):
            is_named = is_last and (branch == 1 or not depth)
            name = [read(levels[depth][-1] if not depth else levels[depth])] * is_named
            vertices.append(Vertex((), BLACK) if is_action else Vertex(name))
            lines = name if is_action else [read("r")] * is_named
            edges.append(Edge(start, len(vertices) - 1, lines, not is_action))
            if depth < 2:
                grow(len(vertices) - 1, depth + 1, is_named)

    grow(0, int(of_state), True)
    return Figure(
        "The backup: circles are states, and dots are actions.", laid_out(vertices, edges, True)
    )
