"""How an exact value is written: textbook form, decimals, and the plain formula of JSON."""

from __future__ import annotations

from decimal import Decimal, InvalidOperation
from functools import lru_cache
from math import prod

from flint import fmpq, fmpz

from .. import limits
from ..errors import TooLargeError, UnreadableError
from . import polynomials as polys
from .exact import ONE, Exact, Ratio, factors, size, symbol
from .intervals import Interval
from .polynomials import ByValue, Names
from .roots import Root, roots

FACTORED_TERMS = 40  # longer formulas are not worth the time that factoring takes
Pieces = list[tuple[Ratio, int]]


def decimal(text: str) -> fmpq:
    """The exact value of a numeral such as 0.1 or 1e-3."""
    if len(text) < 20 and text.isascii() and text.isdigit():
        return fmpq(int(text))
    try:
        sign, digits, exponent = Decimal(text).as_tuple()
    except InvalidOperation:
        raise TooLargeError(f"{text[:20]} is too large a number") from None
    if not isinstance(exponent, int):
        raise UnreadableError(f"{text} is not a finite number")
    if len(digits) + abs(exponent) > limits.DIGITS:
        raise TooLargeError(f"a number may have at most {limits.DIGITS:,} digits")
    return fmpq(fmpz("".join(map(str, digits))) * (-1) ** sign) * fmpq(10) ** exponent


def rounded(number: fmpq, places: int) -> fmpq:
    """To a number of decimal places, with ties away from zero."""
    unit = fmpq(10) ** -places
    return (abs(number) / unit + fmpq(1, 2)).floor() * unit * (-1 if number < 0 else 1)


def decimal_text(number: fmpq, places: int | None = None) -> str | None:
    """Rounded to `places`; or, with none given, exact if twelve places are enough."""
    if places is None:
        places = next((n for n in range(13) if 10**n % number.q == 0), None)
        if places is None:
            return None
    number = rounded(number, places)
    digits = str(abs(number * 10**places).p).rjust(places + 1, "0")
    return "-" * (number < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def approximate_text(number: fmpq) -> str:
    """Four decimal places, or more where that would leave under four digits."""
    places = 4
    while number and abs(number) * 10**places < 1000 and places < 40:
        places += 1
    return decimal_text(number, places) or ""


def textbook(value: Ratio) -> tuple[fmpq, Pieces]:
    """A constant and polynomials with powers: top and bottom each factored if that is shorter."""
    scale, pieces = ONE, []
    for poly, side in ((value.num, 1), (value.den, -1)):
        if poly.is_constant():
            scale *= fmpq(poly.leading_coefficient()) ** side
            continue
        sign = -1 if polys.lowest_coefficient(poly) < 0 else 1
        whole = Ratio(value.names, poly * sign, polys.constant(1, value.names))
        unit, found = ONE, [(whole, 1)]
        if size(whole) <= FACTORED_TERMS:
            constant, split = factors(whole)
            if _length(constant, split) <= _length(unit, found):
                unit, found = constant, sorted(split, key=lambda piece: size(piece[0]))
        scale *= (unit * sign) ** side
        pieces += [(piece, power * side) for piece, power in found]
    top = [piece for piece in pieces if piece[1] > 0]
    if scale < 0 and len(top) == 1 and _has_both_signs(*top[0]):
        return -scale, [(-top[0][0], 1), *pieces[1:]]
    return scale, pieces


def _has_both_signs(piece: Ratio, power: int) -> bool:
    return power == 1 and any(c < 0 for c in piece.num.coeffs())


def _length(constant: fmpq, pieces: Pieces) -> int:
    """About how many characters a product takes in print."""
    total = len(str(constant)) * (constant != 1)
    for piece, power in pieces:
        for powers, c in polys.monomials(piece.num):
            total += 2 + len(str(abs(c))) * (abs(c) != 1) + sum(min(p, 2) for p in powers)
        total += (power > 1) + (len(polys.monomials(piece.num)) > 1 and constant != 1) - 1
    return total


def plain(value: Exact) -> str:
    """With *, / and **, and symbols by name."""
    if not isinstance(value, Ratio):
        return str(value)
    scale, pieces = textbook(value)
    top, bottom = [str(abs(scale.p))] * (abs(scale.p) != 1), [str(scale.q)] * (scale.q != 1)
    alone = len(pieces) == 1 and scale == 1 and pieces[0][1] == 1
    for piece, power in pieces:
        text = _polynomial_text(ByValue(piece.num), piece.names)
        if not alone and (" " in text or ("*" in text and (power < 0 or power > 1))):
            text = f"({text})"
        (top if power > 0 else bottom).append(text if abs(power) == 1 else f"{text}**{abs(power)}")
    above, below = "-" * (scale < 0) + ("*".join(top) or "1"), "*".join(bottom)
    return f"{above}/({below})" if len(bottom) > 1 else f"{above}/{below}" if below else above


@lru_cache(maxsize=8)
def _polynomial_text(key: ByValue, names: Names) -> str:
    """A solution's states mostly share one denominator."""
    terms = [f"{c}{_monomial_text(powers, names)}" for powers, c in polys.monomials(key.poly)]
    text = (" + " + " + ".join(terms)).replace(" 1*", " ").replace("-1*", "-")
    return text[3:].replace("+ -", "- ")


@lru_cache(maxsize=20_000)
def _monomial_text(powers: tuple[int, ...], names: Names) -> str:
    return "".join(
        f"*{name}" if p == 1 else f"*{name}**{p}"
        for name, p in zip(names, powers, strict=True)
        if p
    )


def surd(root: Root) -> tuple[fmpq, fmpq, int] | None:
    """(a, b, n) with root = a + b√n, for the root of a small quadratic."""
    if root.poly.degree() != 2 or root.poly.height_bits() > 40:
        return None
    c, b, a = root.poly.coeffs()
    discriminant = b * b - 4 * a * c
    square = prod(int(prime) ** (count // 2) for prime, count in discriminant.factor())
    middle = fmpq(-b, 2 * a)
    side = 1 if Root.of(middle) < root else -1
    return middle, fmpq(side * square, 2 * abs(a)), int(discriminant) // square**2


@lru_cache(maxsize=256)
def root_text(root: Root) -> str:
    """As SymPy spells it."""
    if root.rational is not None:
        return plain(root.rational)
    if found := surd(root):
        return plain(found[0] + found[1] * symbol("x")).replace("x", f"sqrt({found[2]})")
    poly = _polynomial_text(ByValue(root.poly), ("x",))
    return f"CRootOf({poly}, {roots(root.poly).index(root)})"


def interval_text(name: str, span: Interval) -> str:
    if span.low and span.is_point:
        return f"{name} = {root_text(span.low)}"
    if not span.low and not span.high:
        return f"-oo < {name} < oo"
    below = f"{root_text(span.low)} {'<=' if span.low_closed else '<'} " if span.low else ""
    above = f" {'<=' if span.high_closed else '<'} {root_text(span.high)}" if span.high else ""
    return below + name + above
