"""Which of many long polynomials may vanish on an interval, by floats with a bound on the error."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from .exact import Ratio
from .intervals import Interval
from .roots import outward

KEPT_BITS = 120


class Sieve:
    """A polynomial has no root where all its Bernstein coefficients have one sign."""

    def __init__(self, formulas: Sequence[Ratio]) -> None:
        polys = [formula.num for formula in formulas]
        self.has_no_pole = np.array([formula.den.is_constant() for formula in formulas])
        self.degree = max(poly.degree() for poly in polys)
        self.coefficients = np.zeros((len(polys), self.degree + 1))
        for row, poly in zip(self.coefficients, polys, strict=True):
            short = poly // fmpz(2) ** max(poly.height_bits() - KEPT_BITS, 0)  # each off by under 1
            row[: len(short)] = list(map(int, short.coeffs()))

    def suspects(self, window: Interval, around: fmpq) -> list[int]:
        """Those that may have a zero or a pole there. The nearest to `around` tend to be first."""
        c, n, ends = self.coefficients, self.degree, (window.low, window.high)
        if not (ends[0] and ends[1] and ends[0].low >= 0 and ends[1].high <= 1):
            return list(range(len(c)))
        low, high = float(outward(ends[0].low, -1)), float(outward(ends[1].high, 1))
        weights = _weights(n, low, high)
        b, error = c @ weights, (n + 1) * (2.0**-44 * (abs(c) @ weights) + 2)
        is_clear = self.has_no_pole & ((b > error).all(axis=1) | (b < -error).all(axis=1))
        places = np.linspace(low, high, 4 * n)
        signs = c @ np.vander([float(around), *places], n + 1, increasing=True).T > 0
        gaps = np.where(signs[:, 1:] != signs[:, :1], abs(places - float(around)), 2).min(axis=1)
        return [int(i) for i in gaps.argsort() if not is_clear[i]]


def _weights(n: int, low: float, high: float) -> Any:
    """Row k has the Bernstein coefficients of x^k. They are sums of positive terms."""
    i, k = np.arange(n + 1), np.arange(n)[:, None]
    steps = np.maximum(i - k, 0) / (n - k) * high
    from_zero = np.vstack([np.ones(n + 1), steps.cumprod(axis=0)])
    split = np.eye(n + 1)
    for j in reversed(range(n)):  # de Casteljau's rule, for the part of [0, high] above low
        split[j, :-1] = (high - low) / high * split[j + 1, 1:]
        split[j] += low / high * split[j + 1]
    return from_zero @ split.T
