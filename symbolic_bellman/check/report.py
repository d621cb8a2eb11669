"""The verdicts on a document's steps, as a compiler's report or typeset."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from .. import files
from ..errors import BellmanError, listed
from ..notation import printer
from ..notation.syntax import Name, Relation
from ..read.statements import Statement
from ..render.blocks import MARKS, Block, Equations, Line, paragraph
from ..render.shown import Shown
from ..render.terminal import render
from ..source.document import Span
from .judging import DEFINED, PROVED, QUESTIONED, REFUTED
from .steps import Step

LONGEST_ECHO = 160
FINDINGS = (REFUTED, QUESTIONED)


class Report(Shown):
    """`notes` say how ambiguous notation was read. `mentions` are the signs that make no claim."""

    def __init__(
        self,
        steps: list[Step],
        notes: list[str],
        unread_assumptions: list[str],
        missing: Sequence[str] = (),
        mentions: Sequence[Span] = (),
        pdf: bytes | None = None,
        words: str = "",
        statements: Sequence[Statement] = (),
    ) -> None:
        self.steps, self.notes, self.unread_assumptions = steps, notes, unread_assumptions
        self.missing, self.mentions = list(missing), list(mentions)
        self.pdf = pdf  # the file, if it is one
        self.words = words  # all but its formulas
        self.statements = statements

    @property
    def status(self) -> int:
        """The exit status: 0 if all is proved, 1 if a step is refuted, and else 3."""
        verdicts = {step.verdict for step in self.steps}
        is_whole = verdicts and verdicts <= {PROVED, DEFINED} and not self.missing
        return 1 if REFUTED in verdicts else 0 if is_whole else 3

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
            "missing": self.missing,
            "mentions": [span.to_dict() for span in self.mentions],
            "summary": self.summary,
        }

    def save(self, path: files.PathLike, fragment: bool = False, slides: bool = False) -> None:
        """The report on a PDF, saved as a PDF, is its own pages with marks."""
        if self.pdf is None or not str(path).lower().endswith(".pdf"):
            return super().save(path, fragment, slides)
        from .marked import marked

        return files.write(path, marked(self.pdf, self.steps))

    def save_counterexample(self, path: files.PathLike) -> None:
        """The first one, as a model file."""
        step = next((step for step in self.steps if step.counterexample), None)
        if step is None or step.counterexample is None:
            raise BellmanError("no step has a counterexample")
        note = f"# A counterexample to {step.span.where}: {printer.printable(step.message)}\n"
        fields = step.counterexample.model.to_dict()
        files.write(
            path,
            note
            + yaml.safe_dump(fields, default_flow_style=None, sort_keys=False, allow_unicode=True),
        )

    def text(self, reading: bool = False) -> str:
        """Findings first, then what blocks several steps, and then the rest in order."""
        reading |= self.pdf is not None
        findings = sorted(
            (x for x in self.steps if x.verdict in FINDINGS), key=lambda x: x.verdict != REFUTED
        )
        causes = self.shared_causes()
        others = (
            x
            for x in self.steps
            if x.verdict not in FINDINGS and (reading or x.cause not in causes)
        )
        sections = [
            [line for step in findings for line in _lines(step, reading)],
            [*self.missing, *causes.values()],
            [line for step in others for line in _lines(step, reading)],
            [*(f"note: {note}" for note in self.notes), self.summary],
        ]
        return "\n\n".join("\n".join(map(printer.printable, lines)) for lines in sections if lines)

    def shared_causes(self) -> dict[str, str]:
        """A line for each cause that leaves several steps unread, or that a macro would mend."""
        blocked: dict[str, list[Step]] = {}
        for step in self.steps:
            blocked.setdefault(step.cause, []).append(step)
        found = {}
        for cause, steps in sorted(blocked.items(), key=lambda pair: -len(pair[1])):
            is_macro = cause.startswith("\\") and cause.endswith("is not defined")
            if cause and (steps[1:] or is_macro):
                lines = list(dict.fromkeys(step.span.page or step.line for step in steps))
                where = f", on {'pages' if self.pdf else 'lines'} {listed(lines)}" * (
                    len(lines) > 1
                )
                count = f"{len(steps)} steps{where}" if steps[1:] else "1 step"
                advice = "; give its definition with --macros" * is_macro
                found[cause] = f"{steps[0].span}: ? unread: {cause}; it blocks {count}{advice}"
        return found

    def lines(self) -> list[str]:
        return [self.text()]

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        lines: list[Line] = []
        for step, following in zip(self.steps, [*self.steps[1:], None], strict=False):
            is_fine = step.verdict in (PROVED, DEFINED)
            left, right = (side or Name("?", "text") for side in (step.left, step.right))
            reason = ", ".join(step.rules[:2]) if is_fine else step.span.where
            lines.append(Line(left if step.first else None, step.sign, right, reason, step.verdict))
            if not is_fine or following is None or following.first:
                blocks.append(Equations(lines))
                lines = []
            if not is_fine:
                repair = [" It would be true as ", step.suggestion, "."] if step.suggestion else []
                blocks += [
                    paragraph(
                        f"{step.span.where.capitalize()}, {step.verdict}: {step.message}.", *repair
                    ),
                    *_model_table(step),
                ]
        return [
            *blocks,
            *(paragraph(f"{line}.") for line in self.missing),
            *(paragraph(f"Note: {note}.") for note in self.notes),
            paragraph(self.summary),
        ]


def _lines(step: Step, reading: bool) -> Iterator[str]:
    yield f"{step.span}: {MARKS[step.verdict]} {step.verdict}: {step.message}"
    if step.verdict in FINDINGS:
        line, start, end = step.marked
        skip = max(start - LONGEST_ECHO // 2, len(line) - len(line.lstrip()))
        yield f"      {line[skip : skip + LONGEST_ECHO]}"
        yield f"      {' ' * (start - skip)}{'^' * (min(end, skip + LONGEST_ECHO) - start)}"
    elif step.left and step.right and reading:
        yield f"      {printer.text(Relation((step.sign,), (step.left, step.right)))}"
    if reading and step.terms:
        yield f"      read as: {step.read_as}"
    if step.suggestion:
        yield f"      true instead: {printer.text(step.suggestion)}"
    if table := _model_table(step):
        yield from (f"    {row}" for row in render("", table).split("\n"))


def _model_table(step: Step) -> list[Block]:
    found = step.counterexample
    return found.model.blocks()[1:] if found and found.needs_model else []
