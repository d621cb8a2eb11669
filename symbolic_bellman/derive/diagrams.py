"""Transition diagrams and backup diagrams."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from textwrap import wrap

from ..algebra.exact import Exact
from ..errors import BellmanError
from ..model.mdp import Choice
from ..notation.syntax import Name, Node, equation
from ..render.blocks import Drawing, Figure, Inline
from ..render.drawings import room_for, scaled, side_by_side
from ..render.graphs import BLACK, WHITE, Edge, Vertex, laid_out
from .naming import Names

MOST_TRANSITIONS, HEIGHT, LEGIBLE, NAME_WIDTH = 80, 240, 0.68, 14
LEGEND = "The numbers on arrows are probabilities, and R is a {} that is not 0."
MOST_ACTIONS = 4
SHADED = (0.85, 0.85, 0.85)


class Graph:
    """States are ovals, and an action with several outcomes is a dot. A reward is shown once."""

    def __init__(self, names: Names, with_names: bool = True) -> None:
        self.names, self.write, self.with_names = names, names.mdp.write, with_names
        self.has_choice = any(len(row) > 1 for row in names.mdp.choices)
        self.names_actions = self.has_choice
        self.vertices: list[Vertex] = []
        self.edges: list[Edge] = []

    def add(self, vertex: Vertex) -> int:
        self.vertices.append(vertex)
        return len(self.vertices) - 1

    def state(self, s: int, more: Sequence[Inline] = ()) -> int:
        mdp, shown = self.names.mdp, self.names.shown(s)
        short = None if isinstance(shown, str) else shown
        is_named = not short or (self.with_names and s in self.names.short and not mdp.layout)
        name = wrap(mdp.states[s], NAME_WIDTH) * is_named
        lines = [*([short] if short else []), *name, *more]
        return self.add(Vertex(lines, WHITE if mdp.choices[s] else SHADED))

    def reward(self, value: Exact) -> list[Inline]:
        return [equation(Name("R"), self.write(value))] if value else []

    def shared_reward(self, choice: Choice) -> list[Inline]:
        return self.reward(choice.reward) if choice.has_one_reward else []

    def choice(self, start: int, choice: Choice, after: Callable[[int], int], dot: bool) -> None:
        lines = [*wrap(choice.action, NAME_WIDTH) * self.names_actions, *self.shared_reward(choice)]
        if dot:
            self.edges.append(Edge(start, start := self.add(Vertex((), BLACK)), lines, False))
        for s, p, r in choice.merged.outcomes:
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
            dot = graph.has_choice and len(choice.merged.outcomes) > 1
            graph.choice(s, choice, states.__getitem__, dot)
    return graph.drawing((False, True))


def _figure(names: Names, drawing: Drawing) -> Figure:
    ends = " Terminal states are shaded." * bool(names.mdp.terminal)
    return Figure(LEGEND.format(names.mdp.objective) + ends, drawing)


def diagram(names: Names) -> Figure:
    if len(names.mdp.rows()) > MOST_TRANSITIONS:
        raise BellmanError(f"a diagram is drawn for up to {MOST_TRANSITIONS} transitions")
    return _figure(names, _transitions(names)[1])


def _by_action(names: Names) -> tuple[float, Drawing]:
    """A diagram for each action, which needs no dots."""
    each: list[tuple[Inline, Drawing]] = []
    for action in names.mdp.all_actions:
        graph = Graph(names, with_names=False)
        graph.names_actions = False
        states = [graph.state(s) for s in range(len(names.mdp.states))]
        for s, row in enumerate(names.mdp.choices):
            for choice in (x for x in row if x.action == action):
                graph.choice(s, choice, states.__getitem__, dot=False)
        each.append((f"Action: {action}", graph.drawing((False,))[1]))
    drawing = side_by_side(each)
    return room_for(drawing, HEIGHT), drawing


def if_legible(names: Names) -> Figure | None:
    """The diagram, in the first form that need not shrink too much for a page."""
    forms: list[Callable[[Names], tuple[float, Drawing]]] = [
        _transitions,
        partial(_transitions, with_names=False),
        _by_action,
    ]
    is_few = len(names.mdp.all_actions) <= MOST_ACTIONS
    for form in forms[: 2 + is_few] if len(names.mdp.rows()) <= MOST_TRANSITIONS else ():
        factor, drawing = form(names)
        if factor >= LEGIBLE:
            return _figure(names, scaled(drawing, factor))
    return None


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
    caption = f"One backup. Dots are actions. {LEGEND.format(names.mdp.objective)}"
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
