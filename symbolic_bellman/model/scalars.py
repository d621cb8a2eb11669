"""Whatever users give as a number or formula, as an exact value."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq

from ..algebra.domain import Constraint
from ..algebra.exact import Exact, Ratio, symbol
from ..algebra.forms import decimal
from ..errors import BellmanError, UnreadableError
from ..notation.arithmetic import Arithmetic
from .functions import WithFunctions
from .labelled import by_label
from .structured import fault

_DATE = re.compile(r"(?:19|20)\d\d-\d\d-\d\d")
_OPERATION = re.compile(r"[^{}()\[\]]*[\w)] *[-+*/] *[\w(].*")
NO_VALUE = {"nan", ".nan", "n/a", "na", "null", "none", "true", "false", "infinity", "-infinity"}


@lru_cache(maxsize=4096)
def from_float(number: float) -> fmpq:
    """The short decimal or simple fraction that a float stands for: 0.1 is 1/10, 1/3 is 1/3."""
    if not math.isfinite(number):
        raise UnreadableError(f"{number} is not a finite number")
    if float(f"{number:.12g}") != number:
        simple = Fraction(number).limit_denominator(10**6)
        if abs(simple - Fraction(number)) <= 1e-14 * abs(number):
            return fmpq(simple.numerator, simple.denominator)
    return decimal(repr(number))


@lru_cache(maxsize=4096)
def _whole(number: int) -> fmpq:
    return fmpq(number)


def is_float(item: object) -> bool:
    if isinstance(item, str | int | fmpq):
        return False
    return isinstance(item, numbers.Real) and not isinstance(item, numbers.Rational)


class Scalars:
    """Reads the scalars of one model, and keeps any SymPy symbols that they came in."""

    def __init__(
        self,
        declared: Iterable[str] = (),
        known: Mapping[str, Any] | None = None,
        functions: bool = False,
    ) -> None:
        self.sympy_symbols = dict(known or {})
        self.functions = functions  # whether exp, log and roots are read
        self.arithmetic = (
            WithFunctions(declared, self.sympy_symbols) if functions else Arithmetic(declared)
        )

    @property
    def atoms(self) -> dict[str, Any]:
        return {name: x for name, x in self.sympy_symbols.items() if not x.is_Symbol}

    def remember(self, item: Any) -> None:
        """Its SymPy symbols. Symbols go by name here, so two with one name would become one."""
        item = by_label(item)
        for own in getattr(item, "free_symbols", ()):
            if _OPERATION.fullmatch(own.name):
                raise BellmanError(f'the name of the SymPy symbol "{own.name}" reads as a formula')
            if self.sympy_symbols.setdefault(own.name, own) != own:
                raise BellmanError(f'two different SymPy symbols are named "{own.name}"')
        if isinstance(item, Mapping | list | tuple) or getattr(item, "dtype", None) == "object":
            for inner in item.values() if isinstance(item, Mapping) else item:
                self.remember(inner)

    def carried(self) -> list[Constraint]:
        """The signs that the SymPy symbols were made with."""
        return [
            Constraint(sign * symbol(name), bool(own.is_nonzero))
            for name, own in self.sympy_symbols.items()
            for sign, holds in ((1, own.is_nonnegative), (-1, own.is_nonpositive))
            if holds and own.is_Symbol
        ]

    def __call__(self, item: Any, what: str = "the value", place: object = None) -> Exact:
        try:
            return self._exact(item)
        except UnreadableError as error:
            shown = str(item) if len(str(item)) < 60 else f"{str(item)[:57]}..."
            raise fault(f'cannot read {what} "{shown}": {error.cause}', place or item) from None

    def share(self, item: Any, what: str) -> Exact:
        """A formula, or a number from 0 to 1."""
        value = self(item, what)
        if isinstance(value, fmpq) and not 0 <= value <= 1:
            raise fault(f"{what} must be from 0 to 1, not {item}", item)
        return value

    def _exact(self, item: Any) -> Exact:
        if isinstance(item, str):
            if item.lower() in NO_VALUE and item not in self.arithmetic.declared:
                raise UnreadableError("it stands for a missing value")
            if _DATE.fullmatch(item):
                raise UnreadableError("it is a date")
            return self.arithmetic.formula(item)
        if isinstance(item, fmpq | Ratio):
            return item
        if isinstance(item, float):
            return from_float(float(item))
        if isinstance(item, int):
            return _whole(item)
        if hasattr(item, "free_symbols"):
            from ..algebra.bridge import from_sympy

            self.remember(item)
            return (
                from_float(float(item))
                if item.is_Float
                else from_sympy(item, self.sympy_symbols if self.functions else None)
            )
        if isinstance(item, numbers.Rational):
            return fmpq(int(item.numerator), int(item.denominator))
        if isinstance(item, Decimal):
            return decimal(str(item))
        if is_float(item):
            return from_float(float(str(item)))
        raise UnreadableError("it is neither a number nor a formula")

    def constraints(self, item: Any) -> list[Constraint]:
        if str(item) in ("True", "False"):  # as SymPy makes x > 0 of a positive x
            return [Constraint(fmpq(int(str(item) == "True")), strict=True)]
        if getattr(item, "rel_op", "") in ("<", "<=", ">", ">="):
            return [Constraint(self(item.gts - item.lts), "=" not in item.rel_op)]
        try:
            return self.arithmetic.constraints(str(item))
        except UnreadableError as error:
            raise fault(
                f'cannot read the assumption "{str(item)[:60]}": {error.cause}', item
            ) from None
