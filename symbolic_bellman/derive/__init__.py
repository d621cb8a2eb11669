"""Builds derivations: worked solutions and theorems."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .derivation import Derivation


def derive(
    subject: Any,
    *,
    notation: str | None = None,
    detail: str = "normal",
    at: Mapping[str, Any] | None = None,
    figures: bool = False,
) -> Derivation:
    """A theorem by name, or the worked solution of a model, with every line checked.

    `subject` may also be a result of evaluate, optimize, sweep, policy_iteration, td, sarsa or
    q_learning. `at` gives the numbers that are put into the closed form at the end.
    """
    from .subjects import derivation_of

    return derivation_of(subject, notation, detail, at or {}, figures)
