"""How a step stands in an argument, and how that is told to the student."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from ...check.judging import REFUTED
from ...check.steps import Step
from ...logic.terms import Claim

MOST_TOLD, MOST_VALUES = 3, 6


class Standing(Enum):
    SOUND = "is sound"
    FALSE = "is false"
    STATED = "states what is to be proved"
    CIRCULAR = "uses what is to be proved"
    FORBIDDEN = "uses what is not allowed"
    LEAP = "is too large a leap"
    SPECIAL = "holds only in a special case"
    DOUBTFUL = "may skip what is to be shown"
    OPEN = "could not be checked"


class Weighed(NamedTuple):
    step: Step
    standing: Standing
    why: str = ""

    def __str__(self) -> str:
        return f"{self.step.span.where} {self.standing.value}{f': {self.why}' * bool(self.why)}"


def claims_of(weighed: Sequence[Weighed], *standings: Standing) -> list[Claim]:
    found = (x.step.claim for x in weighed if x.standing in standings)
    return [claim for claim in found if claim and claim.sign != "≈"]


def why_false(step: Step) -> str:
    """Without the checker's doubts about what was meant, and with only the first few values."""
    found = step.counterexample
    whole = found.describe() if found and step.verdict != REFUTED else step.message
    lead, mark, shown = whole.rpartition(", with ")
    *values, outcome = shown.split(", ")
    is_long = mark and len(values) > MOST_VALUES + 1
    return lead + mark + ", ".join([*values[:MOST_VALUES], "…", outcome]) if is_long else whole


def told(faults: Iterable[Weighed]) -> list[str]:
    """Each kind of fault once for a line, and only the first few."""
    first: dict[tuple[str, Standing], Weighed] = {}
    for fault in faults:
        first.setdefault((fault.step.span.where, fault.standing), fault)
    lines = list(map(str, first.values()))
    rest = len(lines) - MOST_TOLD
    return lines if rest < 2 else [*lines[:MOST_TOLD], f"and there are {rest} more such lines"]
