"""The verdicts on a document's steps, as a compiler's report or typeset."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import yaml

from .. import files
from ..errors import BellmanError
from ..logic.kernel.theorems import Theorem
from ..logic.terms import Term
from ..notation import printer
from ..notation.syntax import Name, Node, Relation
from ..refute.counterexamples import Counterexample
from ..render.blocks import MARKS, Block, Equations, Line, paragraph
from ..render.shown import Shown
from ..render.terminal import render
from .echo import echo
from .judging import DEFINED, PROVED, REFUTED

LONGEST_ECHO = 160


@dataclass
class Step:
    """`left sign right`. A side that could not be parsed is None."""

    line: int
    sign: str
    left: Node | None
    right: Node | None
    first: bool  # whether it starts its chain
    verdict: str = ""
    rules: tuple[str, ...] = ()
    message: str = ""
    hypotheses: tuple[str, ...] = ()  # what it rests on
    counterexample: Counterexample | None = None
    suggestion: Node | None = None  # the step as it would be true
    terms: tuple[Term, ...] = ()  # the two sides, as they were understood
    theorem: Theorem | None = None
    reward_index: int = 1
    choices: set[str] = field(default_factory=set)  # the readings that it depends on

    @property
    def read_as(self) -> str:
        return f" {self.sign} ".join(
            printer.text(echo(term, self.reward_index)) for term in self.terms
        )

    def to_dict(self, reading: bool = False) -> dict[str, Any]:
        return {
            "line": self.line,
            "verdict": self.verdict,
            "rules": list(self.rules),
            "message": self.message,
            "hypotheses": list(self.hypotheses),
            "counterexample": self.counterexample and self.counterexample.to_dict(),
            "suggestion": self.suggestion and printer.latex(self.suggestion),
            **({"read_as": self.read_as} if reading else {}),
        }

    def as_line(self, reason: str) -> Line:
        left, right = (side or Name("?", "text") for side in (self.left, self.right))
        return Line(left if self.first else None, self.sign, right, reason, self.verdict)


class Report(Shown):
    """`notes` say how ambiguous notation was read."""

    def __init__(
        self, steps: list[Step], notes: list[str], unread_assumptions: list[str], file: str = ""
    ) -> None:
        self.steps, self.notes, self.unread_assumptions, self.file = (
            steps,
            notes,
            unread_assumptions,
            file,
        )

    @property
    def status(self) -> int:
        """The exit status: 0 if all is proved, 1 if a step is refuted, and else 3."""
        verdicts = {step.verdict for step in self.steps}
        return 1 if REFUTED in verdicts else 0 if verdicts and verdicts <= {PROVED, DEFINED} else 3

    def __bool__(self) -> bool:
        return self.status == 0

    @property
    def summary(self) -> str:
        counts = Counter(step.verdict for step in self.steps)
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in MARKS if counts[verdict])
        return (
            f"{len(self.steps)} step{'s' * (len(self.steps) > 1)}: {tally}."
            if self.steps
            else "No steps were found."
        )

    def to_dict(self, reading: bool = False) -> dict[str, Any]:
        return {
            "steps": [step.to_dict(reading) for step in self.steps],
            "notes": self.notes,
            "summary": self.summary,
        }

    def save_counterexample(self, path: files.PathLike) -> None:
        """The first one, as a model file."""
        step = next((step for step in self.steps if step.counterexample), None)
        if step is None or step.counterexample is None:
            raise BellmanError("no step has a counterexample")
        note = f"# A counterexample to line {step.line}: {printer.printable(step.message)}\n"
        fields = step.counterexample.model.to_dict()
        files.write(
            path,
            note
            + yaml.safe_dump(fields, default_flow_style=None, sort_keys=False, allow_unicode=True),
        )

    def text(self, reading: bool = False) -> str:
        lines = []
        for step in self.steps:
            place = f"{self.file}:{step.line}" if self.file else f"line {step.line}"
            lines.append(
                f"{place}: {MARKS[step.verdict]} {step.verdict}: {printer.printable(step.message)}"
            )
            if step.left and step.right and (step.verdict != PROVED or reading):
                shown = printer.text(Relation((step.sign,), (step.left, step.right)))
                lines.append(
                    f"      {shown if len(shown) < LONGEST_ECHO else shown[:LONGEST_ECHO] + ' ...'}"
                )
            if reading and step.terms:
                lines.append(f"      read as: {step.read_as}")
            if step.suggestion:
                lines.append(f"      true instead: {printer.text(step.suggestion)}")
            if table := _model_table(step):
                lines += [f"    {row}" for row in render("", table).split("\n")]
        return "\n".join([*lines, *(f"note: {note}" for note in self.notes), self.summary])

    def __str__(self) -> str:
        return self.text()

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        lines: list[Line] = []
        for step, following in zip(self.steps, [*self.steps[1:], None], strict=False):
            is_fine = step.verdict in (PROVED, DEFINED)
            lines.append(
                step.as_line(", ".join(step.rules[:2]) if is_fine else f"line {step.line}")
            )
            if not is_fine or following is None or following.first:
                blocks.append(Equations(lines))
                lines = []
            if not is_fine:
                repair = [" It would be true as ", step.suggestion, "."] if step.suggestion else []
                blocks += [
                    paragraph(f"Line {step.line}, {step.verdict}: {step.message}.", *repair),
                    *_model_table(step),
                ]
        return [
            *blocks,
            *(paragraph(f"Note: {note}.") for note in self.notes),
            paragraph(self.summary),
        ]


def _model_table(step: Step) -> list[Block]:
    found = step.counterexample
    return found.model.blocks()[1:] if found and found.needs_model else []
