"""The exact value of what a student types: roots, maxima, symbolic powers and series too.

Whatever is not a ratio of polynomials stands in as one more symbol, whose meaning is kept here.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from math import comb, prod

from flint import fmpq, fmpz, fmpz_poly

from ..algebra import polynomials
from ..algebra.domain import Domain
from ..algebra.exact import (
    ONE,
    ZERO,
    Exact,
    Ratio,
    bounded,
    bounded_power,
    coefficients,
    denominator,
    factors,
    size,
    substitute,
    symbol,
    symbols_of,
)
from ..algebra.maxima import Maxima
from ..algebra.roots import Root, roots
from ..errors import TooLargeError, UnreadableError
from ..notation.arithmetic import Arithmetic
from ..notation.syntax import (
    DOTS,
    Enclosed,
    Group,
    Name,
    Node,
    Relation,
    Script,
    Sum,
    spelled,
)

PRECISION = 400  # bits, of the rationals that stand for irrational numbers
MOST_TERMS, MOST_BITS = 2000, 80
_INDEX = "index#"


class Quantities(Arithmetic):
    def __init__(
        self, declared: Iterable[str], domain: Domain, given: Mapping[str, Exact] | None = None
    ) -> None:
        super().__init__(declared)
        self.given = given  # symbols that have values
        self.domain, self.maxima = domain, Maxima(domain)
        self.roots: dict[str, Root] = {}
        self.powers: dict[str, tuple[Exact, str]] = {}  # base and exponent
        self.bound: dict[str, Exact] = {}  # summation indices
        self.work = 20 * MOST_TERMS

    def value(self, node: Node) -> Exact:
        self.work -= 1
        if self.work < 0:
            raise TooLargeError("it takes too long to work out")
        match node:
            case Name(text) if text in self.bound:
                return self.bound[text]
            case Enclosed("|", body):
                return self.absolute(self.value(body))
            case Enclosed("√", body):
                return self.radical(self.value(body), 2)
            case Sum(_, terms) if DOTS in terms:
                return self.continued(node)
        value = super().value(node)
        return substitute(value, self.given) if self.given else value

    def product(self, factors: tuple[Node, ...]) -> Exact:
        rest: tuple[Node, ...]
        for n, head in enumerate(factors[:-1]):
            name = spelled(head.base if isinstance(head, Script) else head)
            if name == "sum" and isinstance(head, Script):
                own, rest = self.series(head, factors[n + 1 :]), ()
            elif (
                name in ("max", "min", "abs", "Abs", "sqrt")
                and isinstance(head, Name)
                and isinstance(bracket := factors[n + 1], Group)
            ):
                own, rest = (
                    self.called(name.lower(), [self.value(x) for x in bracket.items]),
                    factors[n + 2 :],
                )
            else:
                continue
            key = f"value#{len(self.bound)}"
            self.bound[key] = own
            return self.product((*factors[:n], Name(key), *rest))
        return super().product(factors)

    def called(self, name: str, values: list[Exact]) -> Exact:
        if name in ("max", "min"):
            sign = 1 if name == "max" else -1
            return sign * self.largest([sign * value for value in values])
        if len(values) != 1:
            raise UnreadableError(f"{name} takes one argument")
        return self.absolute(values[0]) if name == "abs" else self.radical(values[0], 2)

    def largest(self, values: list[Exact]) -> Exact:
        numbers = [self.approximate(value) for value in values]
        if all(isinstance(number, fmpq) for number in numbers):
            return values[numbers.index(self.maxima.max(numbers))]
        if len(self.maxima.arms) > 20 or max(map(size, values)) > 200:
            raise TooLargeError("it has too many cases")
        best = self.maxima.best(values)
        if len(best) != 2:
            return self.maxima.max(best)
        # max(a, b) = (a + b + |a − b|)/2, with one spelling of the |·| for all its multiples.
        gap = best[0] - best[1]
        scale = factors(gap)[0]
        return (best[0] + best[1] + abs(scale) * self.maxima.max([gap / scale, -gap / scale])) / 2

    def absolute(self, value: Exact) -> Exact:
        return self.largest([value, -value])

    def algebraic(self, root: Root) -> Exact:
        if root.rational is not None:
            return root.rational
        name = next(
            (name for name, known in self.roots.items() if known == root), f"root#{len(self.roots)}"
        )
        self.roots[name] = root
        return symbol(name)

    def radical(self, value: Exact, degree: int) -> Exact:
        """Roots of numbers are built from roots of primes, so that equal ones look equal."""
        scale, pieces = factors(value)
        if (
            degree > 12
            or scale < 0
            or any(power % degree for _, power in pieces)
            or (pieces and degree != 2)
        ):
            raise UnreadableError("this root is not read")
        whole = prod((self.absolute(piece) ** (power // 2) for piece, power in pieces), start=ONE)
        for prime, power in _primes(scale):
            radical = self.algebraic(roots(fmpz_poly([-prime, *[0] * (degree - 1), 1]))[-1])
            whole *= fmpq(prime) ** (power // degree) * radical ** (power % degree)
        return whole if scale else ZERO

    def power(self, base: Node, exponent: Node) -> Exact:
        """b^(2k + 1) is b · (b^k)², with a symbol for each irreducible factor of b to the k."""
        n, value = self.value(exponent), self.value(base)
        constant = substitute(n, dict.fromkeys(symbols_of(n), ZERO)) if denominator(n) == 1 else n
        if not isinstance(constant, fmpq):
            raise UnreadableError("this power is not read")
        root = value if constant.q == 1 else self.radical(value, int(constant.q))
        result = bounded_power(self.inverse(root) if constant < 0 else root, abs(constant.p))
        for name in symbols_of(n):
            line = coefficients(n, name)
            if (
                not line
                or len(line) != 2
                or not isinstance(times := line[1], fmpq)
                or not value
                or "#" in "".join(symbols_of(value))
            ):
                raise UnreadableError("this power is not read")
            scale, pieces = factors(value)
            primes = [(fmpq(p), count) for p, count in _primes(abs(scale))]
            bases: list[tuple[Exact, int]] = [*pieces, *primes, *[(-ONE, 1)] * (scale < 0)]
            for piece, count in bases:
                key = f"power#{piece!r}#{name}".replace(" ", "")
                self.powers[key] = piece, name
                result *= bounded_power(symbol(key), int(times.p) * count)
        return bounded(result)

    def series(self, head: Script, body: tuple[Node, ...]) -> Exact:
        """Term by term if it is short, and else as a sum of k^m ρ^k."""
        if not (isinstance(head.sub, Relation) and head.sub.signs in (("=",), ("≥",))):
            raise UnreadableError("a sum needs its limits, as in k = 0")
        index, low = spelled(head.sub.sides[0]), self.value(head.sub.sides[1])
        endless = head.sup is None or spelled(head.sup) in ("∞", "inf")
        high = None if endless or head.sup is None else self.value(head.sup)
        outer = dict(self.bound)
        result: Exact

        def term(k: Exact) -> Exact:
            self.bound[index] = k
            return self.product(body)

        if any(isinstance(end, fmpq) and end.q != 1 for end in (low, high)) or (
            head.sup is None and head.sub.signs == ("=",)
        ):
            raise UnreadableError("a sum needs whole numbers for both of its limits")
        if isinstance(low, fmpq) and isinstance(high, fmpq):
            if high - low > MOST_TERMS:
                raise TooLargeError(f"a sum may have at most {MOST_TERMS:,} terms")
            result = ZERO
            for k in range(int(low.p), int(high.p) + 1):
                result = bounded(result + term(fmpq(k)))
        else:
            name = f"{_INDEX}{len(outer)}"
            parts = list(self.geometric_parts(term(symbol(name)), name))
            if endless and not all(
                self.domain.signs(1 - r) == self.domain.signs(1 + r) == {1} for _, _, r in parts
            ):
                raise UnreadableError(
                    "this series does not converge for every value of the symbols"
                )
            ends = [
                (1, head.sub.sides[1], 0),
                *([] if endless or head.sup is None else [(-1, head.sup, 1)]),
            ]
            result = sum(
                (
                    sign * c * self.tail(m, r, start, step)
                    for c, m, r in parts
                    for sign, start, step in ends
                ),
                ZERO,
            )
        self.bound = outer
        return result

    def geometric_parts(self, term: Exact, k: str) -> Iterator[tuple[Exact, int, Exact]]:
        """(c, m, ρ) with term = Σ c k^m ρ^k."""
        varying = [n for n in symbols_of(term) if n == k or self.powers.get(n, (0, ""))[1] == k]
        if not isinstance(term, Ratio):
            yield term, 0, ONE
            return
        if any(name in self.maxima.arms for name in term.names):
            raise UnreadableError("this series is not read")
        for powers, c in polynomials.monomials(term.num):
            part = prod(
                (symbol(n) ** p for n, p in zip(term.names, powers, strict=True)), start=fmpq(c)
            ) / denominator(term)
            own = {
                piece.names[0]: count
                for piece, count in factors(part)[1]
                if set(piece.names) & set(varying) and piece == symbol(piece.names[0])
            }
            rest = part / prod((symbol(n) ** count for n, count in own.items()), start=ONE)
            if set(symbols_of(rest)) & set(varying) or not 0 <= own.get(k, 0) < 6:
                raise UnreadableError("this series is not geometric")
            yield (
                rest,
                own.get(k, 0),
                prod((self.powers[n][0] ** count for n, count in own.items() if n != k), start=ONE),
            )

    def tail(self, m: int, ratio: Exact, start: Node, step: int) -> Exact:
        """Σ k^m ρ^k over k from start + step on."""
        first = self.value(start) + step
        if ratio == 1:
            if m:
                raise UnreadableError("this series is not geometric")
            return -first
        self.bound["ratio#"] = ratio
        lower = sum((comb(m, j) * self.tail(j, ratio, start, step) for j in range(m)), ZERO)
        return (first**m * self.power(Name("ratio#"), start) * ratio**step + ratio * lower) / (
            1 - ratio
        )

    def continued(self, node: Sum) -> Exact:
        """1 + γ + γ² + ..., for ever or up to a last term."""
        at = node.terms.index(DOTS)
        values = [
            self.value(t) * (-1 if s == "-" else 1)
            for s, t in zip(node.signs, node.terms, strict=True)
            if t != DOTS
        ]
        before, after = [x for x in values[:at] if x], values[at:]
        ratios = [b / a for a, b in zip(before[-3:], before[-3:][1:], strict=False)]
        borne_out = len(ratios) == 2 and ratios[0] == ratios[1]
        if (
            not ratios
            or node.terms.count(DOTS) > 1
            or not (
                borne_out
                or factors(ratios[-1])[0] in (1, -1)
                or len(before) == 2
                and isinstance(ratios[0], Ratio)
            )
            or ratios[-1] == 1
        ):
            raise UnreadableError("the terms before the dots show no geometric pattern")
        ratio, term, total = ratios[-1], before[-1], sum(values, ZERO)
        if not after:
            if not self.domain.signs(1 - ratio) == self.domain.signs(1 + ratio) == {1}:
                raise UnreadableError(
                    "this series does not converge for every value of the symbols"
                )
            return total + term * ratio / (1 - ratio)
        for _ in range(MOST_TERMS // 4):
            if (term := bounded(term * ratio)) == after[0]:
                return total
            total += term
        raise UnreadableError("the term after the dots does not continue the pattern")

    def approximate(self, value: Exact) -> Exact:
        """With close rationals for its irrational numbers."""
        names = self.roots.keys() & set(symbols_of(value))
        return substitute(value, {name: self.roots[name].within(PRECISION) for name in names})

    def is_zero(self, value: Exact) -> bool | None:
        """None if there is neither a proof nor a point at which it is not."""
        names = symbols_of(value)
        if not any("#" in name for name in names):
            return not value
        reduced = value * denominator(value)
        for name in self.roots.keys() & set(names):
            modulus = sum(
                (fmpq(c) * symbol(name) ** n for n, c in enumerate(self.roots[name].poly.coeffs())),
                ZERO,
            )
            reduced = _remainder(reduced, modulus, name)
        if not reduced or (self.maxima.nonnegative(value) and self.maxima.nonnegative(-value)):
            return True
        for point in self.points(names):
            with suppress(ZeroDivisionError):
                found = self.maxima.at(value, point)
                if isinstance(found, fmpq) and abs(found) > (
                    fmpq(1, 2 ** (PRECISION // 2)) if self.roots else 0
                ):
                    return False
        return None

    def points(self, names: Iterable[str]) -> Iterator[Mapping[str, Exact]]:
        inner = symbols_of(
            *(x for arms in self.maxima.arms.values() for x in arms),
            *(base for base, _ in self.powers.values()),
        )
        for n, point in enumerate(
            self.domain.samples(name for name in (*names, *inner) if "#" not in name)
        ):
            counts = {
                k: 1 + (n + 3 * i) % 7
                for i, k in enumerate(sorted({k for _, k in self.powers.values()}))
            }
            point |= {k: fmpq(count) for k, count in counts.items()}
            point |= {
                name: substitute(base, point) ** counts[k]
                for name, (base, k) in self.powers.items()
            }
            if not self.domain.violated(point):
                yield point | {name: root.within(PRECISION) for name, root in self.roots.items()}


def _primes(number: fmpq) -> list[tuple[int, int]]:
    if number.height_bits() > MOST_BITS:
        raise TooLargeError("too large a number under a root or a symbolic power")
    parts = ((fmpz(number.p), 1), (fmpz(number.q), -1))
    return [
        (int(prime), side * int(power))
        for part, side in parts
        if part
        for prime, power in part.factor()
    ]


def _remainder(value: Exact, modulus: Exact, name: str) -> Exact:
    top, bottom = coefficients(value, name) or [], coefficients(modulus, name) or []
    while len(top) >= len(bottom):
        lead = top[-1] / bottom[-1]
        top = [
            c - lead * m
            for c, m in zip(top, [ZERO] * (len(top) - len(bottom)) + bottom, strict=True)
        ][:-1]
    return sum((c * symbol(name) ** n for n, c in enumerate(top)), ZERO)
