"""The exact sum of an infinite series whose terms obey a linear recurrence."""

from __future__ import annotations

from collections.abc import Iterator

from ..algebra.exact import ONE, ZERO, Exact, Ratio
from .worlds import DivergentError, UndefinedError

CONFIRMATIONS, MOST_TERMS = 7, 40


def infinite_sum(terms: Iterator[Exact], states: int) -> Exact:
    """Berlekamp and Massey's algorithm finds C with C(z) Σ a_k z^k a polynomial; put z = 1.

    A model can hold back a change in the terms for as many steps as it has `states`, so C has to
    be confirmed for longer than that.
    """
    seen: list[Exact] = []
    C: list[Exact] = [ONE]
    previous: list[Exact] = [ONE]  # an earlier C over its discrepancy, shifted up to now
    order = 0
    while len(seen) < 2 * order + max(CONFIRMATIONS, 2 * states):
        if 2 * order > MOST_TERMS:
            raise UndefinedError("a series that could not be summed")
        seen.append(next(terms))
        previous = [ZERO, *previous]
        if discrepancy := sum((c * a for c, a in zip(C, reversed(seen), strict=False)), ZERO):
            padded = C + [ZERO] * (len(previous) - len(C))
            corrected = [
                c - discrepancy * p for c, p in zip(padded, previous, strict=False)
            ] + padded[len(previous) :]
            if 2 * order < len(seen):
                order, previous = len(seen) - order, [c / discrepancy for c in C]
            C = corrected
    if not _is_stable(C):
        raise DivergentError("its series does not converge")
    top = sum((c * a for i, c in enumerate(C) for a in seen[: max(order - i, 0)]), ZERO)
    return top / sum(C, ZERO)


def _is_stable(C: list[Exact]) -> bool:
    """Schur and Cohn's test that the terms die away."""
    while len(C) > 1:
        ratio = C[-1] / C[0]
        if isinstance(ratio, Ratio):
            raise UndefinedError("a series whose convergence depends on the symbols")
        if abs(ratio) >= 1:
            return False
        C = [c - ratio * d for c, d in zip(C[:-1], reversed(C), strict=False)]
    return True
