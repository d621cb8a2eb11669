"""exp, log, roots and irrational numbers. Each is carried as one more symbol.

An identity in such symbols holds for their true values. Only an algebraic number's own equation is
used, so a formula may keep a term that cancels, such as log(pq) − log p − log q.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import prod
from typing import Any

from flint import fmpq, fmpq_poly

from .domain import Constraint
from .exact import ZERO, Exact, Ratio, coefficients, polynomial, symbol

Atoms = Mapping[str, Any]  # the SymPy expression for each name
DIGITS, MOST_DEGREE = 60, 32


def near(number: Any) -> fmpq:
    import sympy

    close = sympy.Rational(number.evalf(DIGITS))
    return fmpq(int(close.p), int(close.q))


def ranges_of(atoms: Atoms) -> Iterator[Constraint]:
    for name, own in atoms.items():
        if own.is_number:
            slack = abs(middle := near(own)) / 10 ** (DIGITS - 10)
            yield Constraint(symbol(name) - middle + slack)
            yield Constraint(middle + slack - symbol(name))
        elif name.startswith(("exp(", "sqrt(")):
            yield Constraint(symbol(name), strict=name.startswith("exp("))


def reduced(value: Exact, atoms: Atoms) -> Exact:
    """By the equation of each algebraic number in it: 1/(2 − √2) is 1 + √2/2."""
    for name in getattr(value, "names", ()) if atoms else ():
        if isinstance(value, Ratio) and name in atoms and (equation := _equation(atoms[name])):
            top, bottom = (
                _remainder(polynomial(value.names, x), name, equation)
                for x in (value.num, value.den)
            )
            if isinstance(bottom, Ratio) and bottom.names == (name,):
                _, inverse, _ = fmpq_poly(bottom.num).xgcd(equation)
                scale = _as_exact(inverse * bottom.den.leading_coefficient(), name)
                top, bottom = _remainder(top * scale, name, equation), fmpq(1)
            value = top / bottom
    return value


@lru_cache(maxsize=256)
def _equation(number: Any) -> fmpq_poly | None:
    import sympy

    degree = prod(x.exp.q for x in number.atoms(sympy.Pow) if x.exp.is_Rational)
    if not (number.is_number and number.is_algebraic) or degree > MOST_DEGREE:
        return None
    found = sympy.minimal_polynomial(number, polys=True).all_coeffs()
    return fmpq_poly([int(c) for c in reversed(found)])


def _remainder(value: Exact, name: str, equation: fmpq_poly) -> Exact:
    powers = enumerate(coefficients(value, name) or ())
    return sum((c * _as_exact(fmpq_poly([0] * k + [1]) % equation, name) for k, c in powers), ZERO)


def _as_exact(poly: fmpq_poly, name: str) -> Exact:
    return polynomial((name,), poly.numer()) / fmpq(poly.denom())
