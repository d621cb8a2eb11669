"""To and from SymPy. Importing this module imports SymPy, so callers import it late."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from math import prod
from operator import itemgetter
from typing import Any

import sympy
from flint import fmpq

from .. import limits
from ..errors import TooLargeError, UnreadableError
from . import polynomials as polys
from .exact import ONE, ZERO, Exact, Ratio, bounded_power, symbol
from .forms import decimal, textbook
from .intervals import Interval
from .roots import Root, roots

Expr = Any
Symbols = Mapping[str, Expr]
MOST_SPLIT = 12  # exp(12x) is a power of exp(x), and exp(13x) an atom of its own


def to_sympy(value: Exact, symbols: Symbols | None = None) -> Expr:
    """In textbook form. `symbols` may give the SymPy object for a name."""
    if not isinstance(value, Ratio):
        return sympy.Rational(int(value.p), int(value.q))
    scale, pieces = textbook(value)
    given = symbols or {}
    named = {name: given[name] if name in given else sympy.Symbol(name) for name in value.names}
    built = [_polynomial(piece, tuple(map(named.get, piece.names))) ** n for piece, n in pieces]
    return sympy.Mul(to_sympy(scale), *built)


@lru_cache(maxsize=8)  # a solution's states mostly share one denominator
def _polynomial(poly: Ratio, bases: tuple[Expr, ...]) -> Expr:
    # Sorted by coefficient, the terms are nearly in SymPy's order, which is slow to sort into.
    terms = [
        (sympy.Integer(int(c)), [_power(x, p) for x, p in zip(bases, powers, strict=True) if p])
        for powers, c in sorted(polys.monomials(poly.num), key=itemgetter(1))
    ]
    if len(terms) < 12 or not all(base.is_Symbol for base in bases):
        return sympy.Add(*(sympy.Mul(c, *powers) for c, powers in terms))
    # Distinct monomials need only SymPy's ordering, not its search for simplifications.
    constant = next((c for c, powers in terms if not powers), sympy.S.Zero)
    products = [_in_order(sympy.Mul, c, powers) for c, powers in terms if powers]
    return _in_order(sympy.Add, constant, products)


@lru_cache(maxsize=20_000)
def _power(base: Expr, exponent: int) -> Expr:
    return base**exponent


def _in_order(operation: Any, number: Expr, others: list[Expr]) -> Expr:
    if len(others) > 1:
        others.sort(key=sympy.core.basic._args_sortkey)
    return operation._from_args([number] * (number is not operation.identity) + others, True)


def from_sympy(expr: Expr, atoms: dict[str, Expr] | None = None) -> Exact:
    """With `atoms`, a symbol stands in for each exp, log, root and irrational, and is put there."""
    if expr.is_Rational:
        return fmpq(int(expr.p), int(expr.q))
    if expr.is_Float:
        return decimal(str(expr))
    if expr.is_Symbol:
        return symbol(expr.name)
    parts = (from_sympy(part, atoms) for part in expr.args)
    if expr.is_Add:
        return sum(parts, ZERO)
    if expr.is_Mul:
        return prod(parts, start=ONE)
    if expr.is_Pow and expr.exp.is_Integer:
        return bounded_power(next(parts), int(expr.exp))
    if atoms is None:
        raise UnreadableError(f"{expr} is not a ratio of polynomials in symbols")
    return _stand_in(
        expr.xreplace({x: sympy.Rational(str(x)) for x in expr.atoms(sympy.Float)}), atoms
    )


def _stand_in(expr: Expr, atoms: dict[str, Expr]) -> Exact:
    """exp(2x − y) is exp(x)²/exp(y), so that a softmax adds up to 1."""

    def atom(own: Expr, power: int = 1) -> Exact:
        text = "exp(1)" if own is sympy.E else str(own)
        name = (
            text
            if isinstance(own, sympy.Function) or text.startswith(("sqrt(", "exp("))
            else f"({text})"
        )
        atoms[name] = own
        return bounded_power(symbol(name), power)

    if expr.is_number and not (
        expr.is_real or expr.evalf(30).is_real and expr.is_finite is not False
    ):
        raise UnreadableError(f"{expr} is not a finite real number")
    if expr.is_number and abs(sympy.log(abs(expr.evalf(30)))) > limits.DIGITS:
        raise TooLargeError(f"{expr} is too large, or too small, a number")
    if isinstance(expr, sympy.exp):
        terms = (x.as_coeff_Mul() for x in sympy.Add.make_args(sympy.expand(expr.exp)))
        split = (
            (sympy.Rational(1, c.q) if abs(c.p) <= MOST_SPLIT else abs(c), c, x) for c, x in terms
        )
        return prod((atom(sympy.exp(unit * x), int(c / unit)) for unit, c, x in split), start=ONE)
    if isinstance(expr, sympy.log) and (own := sympy.expand_log(expr, factor=True)) != expr:
        return from_sympy(own, atoms)
    if expr.is_Pow and expr.exp.is_Rational and abs(expr.exp.p) <= MOST_SPLIT:
        return atom(expr.base ** sympy.Rational(1, expr.exp.q), int(expr.exp.p))
    if expr.is_number or expr.is_Pow or isinstance(expr, sympy.log):
        return atom(expr)
    raise UnreadableError(f"{expr} has more than sums, products, powers, exp and log")


def root_to_sympy(root: Root) -> Expr:
    if root.rational is not None:
        return to_sympy(root.rational)
    poly = sympy.Poly([int(c) for c in reversed(root.poly.coeffs())], sympy.Symbol("x"))
    return sympy.rootof(poly, roots(root.poly).index(root), radicals=poly.degree() == 2)


def interval_to_sympy(interval: Interval) -> Expr:
    low = root_to_sympy(interval.low) if interval.low else -sympy.oo
    high = root_to_sympy(interval.high) if interval.high else sympy.oo
    return sympy.Interval(low, high, not interval.low_closed, not interval.high_closed)
