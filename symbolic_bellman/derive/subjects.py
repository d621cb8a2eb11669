"""Picks the kind of derivation that suits a subject."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import BellmanError, unknown
from ..model.building import load
from ..model.mdp import MDP
from ..solve.evaluation import Values, evaluate
from ..solve.experience import Updates
from ..solve.optimal import Optimum, optimize
from ..solve.rounds import Rounds
from ..solve.sweeps import Sweep
from . import optimal, traces, worked
from .derivation import DETAILS, Derivation, Style
from .notations import notation_named
from .theorems import theorem


def derivation_of(
    subject: Any, notation: str | None, detail: str, at: Mapping[str, Any], figures: bool
) -> Derivation:
    if detail not in DETAILS:
        raise BellmanError(unknown("level of detail", detail, DETAILS))
    if isinstance(subject, os.PathLike) or (isinstance(subject, str) and Path(subject).suffix):
        subject = load(subject)
    if isinstance(subject, str):
        return theorem(subject, Style(notation_named(notation or "sutton-barto"), detail))
    style = Style(notation_named(notation), detail, at, figures)
    if isinstance(subject, MDP):
        subject = optimize(subject) if subject.policy is None else evaluate(subject)
    match subject:
        case Values():
            return worked.policy_values(subject, style)
        case Optimum():
            return optimal.optimal_values(subject, style)
        case Sweep():
            return traces.sweeps(subject, style)
        case Rounds():
            return traces.rounds(subject, style)
        case Updates():
            return traces.updates(subject)
    raise BellmanError(f"there is no derivation for a {type(subject).__name__}")
