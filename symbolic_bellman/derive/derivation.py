"""A document whose steps each have a reason and a verdict."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from ..notation import printer
from ..notation.syntax import Relation
from ..render.blocks import Aside, Block, Equations, Line
from ..render.shown import Document
from .notations import Notation

DETAILS = ("brief", "normal", "full")


class Style(NamedTuple):
    notation: Notation
    detail: str = "normal"
    at: Mapping[str, Any] = MappingProxyType({})
    figures: bool = False


class Derivation(Document):
    """Print it, show it in Jupyter, or `save` it as .tex, .md, .html, .pdf or .docx."""

    @property
    def steps(self) -> list[Line]:
        return list(_lines(self.blocks()))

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
            steps.append({**formula, "reason": line.reason, "verdict": line.verdict})
            left = line.right
        return {"title": self.title, "steps": steps}


def _lines(blocks: Sequence[Block]) -> Iterator[Line]:
    for block in blocks:
        if isinstance(block, Aside):
            yield from _lines(block.blocks)
        elif isinstance(block, Equations):
            yield from (line for line in block.lines if line.verdict)
