"""A document whose steps each have a reason and a verdict."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from types import MappingProxyType
from typing import Any, NamedTuple

from ..errors import BellmanError
from ..notation import printer
from ..notation.syntax import Mark, Node, Relation
from ..render.blocks import Aside, Block, Equations, Line, paragraph, unwrapped_blocks
from ..render.shown import Document
from .notations import PLAIN, Notation

DETAILS = ("brief", "normal", "full")
BLANK = Mark("▁")


class Style(NamedTuple):
    notation: Notation = PLAIN
    detail: str = "normal"
    at: Mapping[str, Any] = MappingProxyType({})
    figures: bool = False
    extras: Sequence[str] = ()  # further quantities of a policy, and symbols for gradients
    is_bare: bool = False  # only the working, in the model's own names, as for an answer key


class Derivation(Document):
    """Print it, show it in Jupyter, or `save` it as .tex, .md, .html, .pdf or .docx."""

    @property
    def steps(self) -> list[Line]:
        return [
            line
            for block in unwrapped_blocks(self.blocks())
            if isinstance(block, Equations)
            for line in block.lines
            if line.verdict
        ]

    @property
    def status(self) -> int:
        """The exit status: 0 if all is proved, 1 if a step is refuted, and else 3."""
        verdicts = {step.verdict for step in self.steps}
        return 1 if "refuted" in verdicts else 0 if verdicts <= {"proved", "defined"} else 3

    def to_dict(self) -> dict[str, Any]:
        steps, left = [], None
        for line in self.steps:
            whole = Relation((line.sign,), (line.left or left or line.right, line.right))
            formula = {"text": printer.text(whole), "latex": printer.latex(whole)}
            formula |= {"where": printer.text(line.where)} if line.where else {}
            steps.append({**formula, "reason": line.reason, "verdict": line.verdict})
            left = line.right
        return {"title": self.title, "steps": steps}

    def exercise(self, lines: Iterable[int]) -> Exercise:
        """With these steps left blank, counted from 1. Its `key` has them filled in."""
        chosen = sorted(set(lines))
        if not chosen or not 1 <= chosen[0] <= chosen[-1] <= len(self.steps):
            raise BellmanError(f"the lines to blank are numbers from 1 to {len(self.steps)}")
        parts = {line: n for n, line in enumerate(chosen, 1)}
        results = {_result(self.steps[line - 1]): n for line, n in parts.items()}
        for n, step in enumerate(self.steps, 1):  # or a later line would give the answer away
            if step.left and n > chosen[0] and _result(step) in results:
                parts.setdefault(n, results[_result(step)])

        def blanked(n: int, line: Line) -> Line:
            own = line._replace(right=BLANK) if n in parts else line
            return filled(n, own)._replace(verdict="") if own.note == own.reason else own

        def filled(n: int, line: Line) -> Line:
            return line._replace(reason=f"[{parts[n]}] {line.reason}") if n in parts else line

        key = Derivation(f"{self.title}: key", self._with_steps(filled))
        task = paragraph(f"Fill in the blank{'s' * (len(parts) > 1)}.")
        return Exercise(self.title, [task, *self._with_steps(blanked)], key)

    def numbered(self) -> Document:
        """With the number that `exercise` has for each step."""
        steps = self._with_steps(lambda n, line: line._replace(reason=f"[{n}] {line.reason}"))
        return Document(self.title, steps)

    def _with_steps(self, change: Callable[[int, Line], Line]) -> list[Block]:
        numbers = count(1)

        def changed(block: Block) -> Block:
            if isinstance(block, Equations):
                return Equations(
                    [change(next(numbers), x) if x.verdict else x for x in block.lines]
                )
            return Aside(list(map(changed, block.blocks))) if isinstance(block, Aside) else block

        return list(map(changed, self.blocks()))


def _result(line: Line) -> tuple[Node | None, Node]:
    return line.left, line.right.sides[-1] if isinstance(line.right, Relation) else line.right


class Exercise(Document):
    def __init__(self, title: str, blocks: Sequence[Block], key: Derivation) -> None:
        super().__init__(title, blocks)
        self.key = key
