"""Picks the kind of derivation that suits a subject."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from .. import files
from ..errors import BellmanError, located, missing_extra, unknown
from ..model.building import load
from ..model.mdp import MDP
from ..render.pictures import can_draw
from ..solve.approximation import LinearTD
from ..solve.average import Average
from ..solve.evaluation import Values, evaluate
from ..solve.experience import Updates
from ..solve.extras import NEEDS_POLICY
from ..solve.optimal import Optimum, optimize
from ..solve.quantities import OfPolicy
from ..solve.rounds import Rounds
from ..solve.sweeps import Sweep
from . import optimal, quantities, traces, worked
from .derivation import DETAILS, Derivation, Style
from .notations import notation_named, relettered
from .theorems import own_theorems, theorem, theorems_in


def derivation_of(
    subject: Any, notation: files.PathLike | None, style: Style, policy: Any = None
) -> Derivation:
    if style.detail not in DETAILS:
        raise BellmanError(unknown("level of detail", style.detail, DETAILS))
    if style.figures and not can_draw():
        raise missing_extra("plot")
    is_file = isinstance(subject, os.PathLike) or (
        isinstance(subject, str) and Path(subject).suffix
    )
    entries = theorems_in(subject) if is_file else None
    if entries is not None or (isinstance(subject, str) and not is_file):
        style = style._replace(notation=notation_named(notation or "sutton-barto"))
        with located(str(subject) if is_file else None):
            found = theorem(subject, style) if entries is None else own_theorems(entries, style)
    else:
        style = style._replace(notation=notation_named(notation))
        subject = load(subject) if is_file else subject
        if policy is not None and not isinstance(subject, MDP):
            raise BellmanError("a policy goes with a model, and not with a result")
        found = _worked(subject if policy is None else subject.with_policy(policy), style)
    return Derivation(found.title, relettered(found.blocks(), style.notation))


def _worked(subject: Any, style: Style) -> Derivation:
    if isinstance(subject, MDP):
        subject = optimize(subject) if subject.policy is None else evaluate(subject)
    if style.extras and not isinstance(subject, OfPolicy):
        raise BellmanError(NEEDS_POLICY)
    match subject:
        case Average():
            return quantities.average(subject, style)
        case LinearTD():
            return quantities.linear_td(subject, style)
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
