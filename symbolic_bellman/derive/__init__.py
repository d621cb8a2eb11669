"""Builds derivations: worked solutions and theorems."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..files import PathLike
    from .derivation import Derivation


def derive(
    subject: Any,
    *,
    notation: PathLike | None = None,
    detail: str = "normal",
    at: Mapping[str, Any] | None = None,
    figures: bool = False,
    policy: Any = None,
    extras: Sequence[str] = (),
) -> Derivation:
    """A theorem, by name or from a file, or the worked solution of a model. Every line is checked.

    `subject` may also be a result of evaluate, optimize, sweep, policy_iteration, average_reward,
    linear_td, td, sarsa or q_learning. `at` gives the numbers for the numeric check. `extras` may
    have "occupancy", "successor", "variance", and symbols in which to take the gradient.
    """
    from .derivation import Style
    from .subjects import derivation_of

    return derivation_of(
        subject,
        notation,
        Style(
            detail=detail,
            at=at or {},
            figures=figures,
            extras=[extras] if isinstance(extras, str) else extras,
        ),
        policy,
    )
