"""The checks that probabilities must pass."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from flint import fmpq

from ..algebra.atoms import ranges_of, reduced
from ..algebra.domain import Constraint, Domain
from ..algebra.exact import ZERO, Exact, Ratio, symbols_of
from ..algebra.forms import plain
from .scalars import Scalars, from_float, is_float
from .structured import fault


class Distributions:
    """Checks each distribution, and gathers what its symbols must satisfy."""

    def __init__(self, domain: Domain, read: Scalars) -> None:
        self.domain, self.read = domain, read
        self.atoms: dict[str, Any] = {}
        self.implied: dict[Constraint, object] = {}
        self.seen: set[Ratio] = set()

    def checked(
        self, values: list[Exact], written: Sequence[Any], whose: str, places: Sequence[object]
    ) -> list[Exact]:
        """Floats cannot add up exactly, so the largest takes up their rounding error."""
        if self.read.sympy_symbols and (atoms := self.read.atoms):
            self.domain += ranges_of({x: own for x, own in atoms.items() if x not in self.atoms})
            self.atoms, values = atoms, [reduced(value, atoms) for value in values]
        for value, place in zip(values, places, strict=False):
            if isinstance(value, Ratio):
                self._symbolic(value, whose, place)
            elif value < 0:
                raise fault(f"{whose}: the probability {plain(value)} is negative", place)
        total = sum(values, ZERO)
        if total != 1 and not _is_one(total, self.atoms):
            written = [float(x) if _is_printed_float(x) else x for x in written]
            pairs = zip(written, values, strict=True)
            values = [from_float(float(x)) if isinstance(x, float) else value for x, value in pairs]
            total = sum(values, ZERO)
            slack = max((_rounding(item) for item in written if is_float(item)), default=ZERO)
            if isinstance(total, Ratio) or abs(total - 1) > slack:
                raise fault(f"{whose}: probabilities add to {plain(total)}, not 1", places[0])
            largest = values.index(max(value for value in values if isinstance(value, fmpq)))
            values[largest] += 1 - total
        return values

    def _symbolic(self, value: Ratio, whose: str, place: object) -> None:
        if value in self.seen:
            return
        self.seen.add(value)
        signs = self.domain.signs(value) if len(value.names) < 5 else {-1, 1}
        span = self.domain.range(value.names[0])
        if -1 in signs and (1 not in signs or (len(value.names) == 1 and span.low and span.high)):
            cause = "is negative for values that the symbols may take; check it against `assume`"
            raise fault(f"{whose}: the probability {plain(value)} {cause}", place)
        if -1 in signs:
            self.implied[Constraint(value)] = place

    def constraints(self) -> tuple[Constraint, ...]:
        whole = self.domain + self.implied
        for constraint, place in self.implied.items():
            names = symbols_of(constraint.value)
            if len(names) == 1 and not whole.pieces(names[0]):
                raise fault(
                    f"no value of {names[0]} makes all the probabilities non-negative", place
                )
        for constraint, place in self.implied.items():
            value = constraint.value
            if 1 < len(symbols_of(value)) < 5 and whole.signs_in_box(value) == {-1}:
                raise fault(f"the probability {plain(value)} is negative", place)
        return tuple(self.implied)


def _is_one(total: Exact, atoms: dict[str, Any]) -> bool:
    """Atoms that are not independent, such as exp(x/2) and exp(x), may add up to 1."""
    if not atoms or not isinstance(total, Ratio):
        return False
    from ..algebra.bridge import to_sympy

    return bool(to_sympy(total - 1, atoms).as_numer_denom()[0].expand() == 0)


def _is_printed_float(item: Any) -> bool:
    """Such as 0.3333333333333333, which a program or a spreadsheet writes for 1/3."""
    return isinstance(item, str) and bool(re.fullmatch(r"\d\.\d{15,20}(?:[eE][-+]\d\d?)?", item))


def _rounding(number: Any) -> fmpq:
    return fmpq(1, 10**12 if getattr(number, "itemsize", 8) >= 8 else 10**5)
