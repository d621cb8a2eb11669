"""The terms that dots stand for, from the pattern of those around them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from ..algebra.exact import ONE, Exact, Ratio, factors, size
from ..errors import UnreadableError
from ..logic.terms import (
    GAMMA,
    INFINITY,
    STATE,
    WHOLE,
    Term,
    atom,
    binder,
    gap_between,
    index,
    mul,
    num,
    offset,
    parts,
    rewritten,
    substitute,
    total,
    unused,
)


class Shape(NamedTuple):
    """coefficient × Π base^power × rest, where no power has a constant part."""

    coefficient: Exact
    powers: dict[Exact, Term]
    rest: Term

    @classmethod
    def of(cls, term: Term) -> Shape:
        coefficient: Exact = ONE
        powers, rest, bound, pending = dict[Exact, Term](), list[Term](), list[Term](), [term]
        while pending:
            part = pending.pop()
            if part.op == "sum" and not (
                part.bound and (bound or rest or any(p.free & set(part.bound) for p in pending))
            ):
                pending += part.args
                bound += part.bound
            elif part.op == "num":
                coefficient *= part.value
            elif part.op == "pow" and part.args[0].op == "num" and part.args[0].value:
                base, n = part.args[0].value, part.args[1]
                coefficient *= base ** offset(n)
                powers[base] = index(powers.get(base, 0), n, -offset(n))
            else:
                rest.append(part)
        return cls(coefficient, powers, total(bound, *reversed(rest)))

    def exponent(self, base: Ratio) -> Term:
        """Of one symbol, such as γ."""
        symbolic = ((dict(factors(whole)[1]).get(base, 0), n) for whole, n in self.powers.items())
        return index(dict(factors(self.coefficient)[1]).get(base, 0), *symbolic)


class Pattern(NamedTuple):
    """Term j is `first` times ratio^j, with its indices moved on j times by `strides`."""

    first: Shape
    ratio: Exact
    strides: list[int]

    def rest_at(self, j: Term) -> Term:
        strides = iter(self.strides)
        return rewritten(
            self.first.rest,
            lambda part: index(part, (next(strides), j)) if part.op == "index" else None,
        )

    def at(self, j: Term) -> Term:
        powers = (atom("pow", num(base), n) for base, n in self.first.powers.items())
        return mul(
            num(self.first.coefficient), *powers, atom("pow", num(self.ratio), j), self.rest_at(j)
        )

    def from_term(self, j: int) -> Pattern:
        coefficient = self.first.coefficient * self.ratio**j
        return self._replace(
            first=self.first._replace(coefficient=coefficient, rest=self.rest_at(index(j)))
        )

    def fits(self, shape: Shape, j: int) -> bool:
        same = shape.powers == self.first.powers and shape.rest == self.rest_at(index(j))
        return same and shape.coefficient == self.first.coefficient * self.ratio**j

    def position(self, shape: Shape, by_power: bool) -> Term | None:
        """The j of a closing term: by its indices or, if it is of another kind, its power."""
        gaps = _index_gaps(self.first.rest, shape.rest)
        if gaps and any(self.strides):
            found = {
                index((stride, gap))
                for stride, gap in zip(self.strides, gaps, strict=True)
                if abs(stride) == 1
            }
            if len(found) == 1 and all(
                stride or gap == index(0) for stride, gap in zip(self.strides, gaps, strict=True)
            ):
                return found.pop()
        if not by_power and any(self.strides):
            return None
        for base, times in factors(self.ratio)[1]:
            if abs(times) == 1:
                return index((times, gap_between(shape.exponent(base), self.first.exponent(base))))
        if self.ratio in shape.powers:
            moved = gap_between(
                shape.powers[self.ratio], self.first.powers.get(self.ratio, index(0))
            )
            steps = (
                n
                for n in range(-9, 10)
                if self.first.coefficient * self.ratio**n == shape.coefficient
            )
            return next((index(moved, n) for n in steps), None)
        return None


def _index_gaps(a: Term, b: Term) -> list[Term] | None:
    """How far each index moves from a to b, if they are otherwise the same."""
    if a.op == b.op == "index":
        return [gap_between(b, a)]
    if (a.op, a.value, a.bound, len(a.args)) != (b.op, b.value, b.bound, len(b.args)):
        return None
    gaps = [_index_gaps(x, y) for x, y in zip(a.args, b.args, strict=True)]
    return None if any(gap is None for gap in gaps) else [n for gap in gaps for n in gap or ()]


def _from_pair(a: Shape, b: Shape) -> Pattern | None:
    gaps = _index_gaps(a.rest, b.rest)
    if gaps is None or a.powers != b.powers or any(gap.args for gap in gaps):
        return None
    return Pattern(a, b.coefficient / a.coefficient, [offset(gap) for gap in gaps])


def _from_one(a: Shape, last: Shape | None) -> Pattern | None:
    """One term and the last show what moves. A lone reward starts a discounted sum."""
    if last and (gaps := _index_gaps(a.rest, last.rest)) is not None:
        rising = last.exponent(GAMMA.value) != a.exponent(GAMMA.value)
        if rising or any(gap != index(0) for gap in gaps):
            return Pattern(
                a, GAMMA.value if rising else ONE, [int(gap != index(0)) for gap in gaps]
            )
    return Pattern(a, GAMMA.value, [1]) if [f.op for f in a.rest.args] == ["R"] else None


def filled(before: Sequence[Term], after: Sequence[Term]) -> list[Term]:
    """The terms of `before + ... + after`, with a series for the dots and the terms that fit it."""
    is_zero = [not Shape.of(term).coefficient for term in before]
    if is_zero[-2:] == [True, True] or (is_zero[-1:] == [True] and sum(is_zero) == 1):
        return [*before, *after]  # unlike in 1 + 0 + γ² + 0 + ..., the rest are zeros
    before = [term for term in before if Shape.of(term).coefficient]
    shapes, last = [Shape.of(term) for term in before], Shape.of(after[0]) if after else None
    if shapes and last and (over_states := _over_states(before, after[0])):
        return [over_states, *after[1:]]
    end = len(shapes) - 1
    pairs = [
        (n, _from_pair(shapes[n], shapes[n + 1])) for n in range(end - 1, max(end - 4, -1), -1)
    ]
    found = [(n, p) for n, p in pairs[: 3 if last else 1] if p]
    if shapes and not (pairs and pairs[0][1]) and (single := _from_one(shapes[-1], last)):
        found.insert(0, (end, single))
    for by_power in (False, True):
        for n, pattern in found:
            stop = pattern.position(last, by_power) if last else INFINITY
            if stop is not None and _is_convincing(pattern, shapes[:n]):
                return _series(pattern, before, shapes, n, stop, after)
    raise UnreadableError("the terms around the dots show no pattern that can be continued")


def _is_convincing(pattern: Pattern, earlier: list[Shape]) -> bool:
    """Two numbers always have a ratio, so a third must bear it out, unlike in 1 + 2 + 3."""
    scale = factors(pattern.ratio)[0]
    if not earlier and isinstance(pattern.ratio, fmpq) and pattern.ratio.q > 10:
        return (1 - pattern.ratio).p == 1 or pattern.first.coefficient == 1  # like a discount

    if (
        abs(scale) == 1
        and size(pattern.ratio) < 6
        or not earlier
        or earlier[-1].rest != pattern.rest_at(index(-1))
    ):
        return True
    return pattern.fits(earlier[-1], -1)


def _series(
    pattern: Pattern,
    before: list[Term],
    shapes: list[Shape],
    n: int,
    stop: Term,
    after: Sequence[Term],
) -> list[Term]:
    start = len(shapes)  # the written terms from here on fit, so the series takes them in
    while start and pattern.fits(shapes[start - 1], start - 1 - n):
        start -= 1
    if stop != INFINITY and not stop.args and offset(stop) < len(shapes) - n:
        raise UnreadableError("the term after the dots comes before those ahead of them")
    j = unused(WHOLE, *before, *after)
    closes = bool(after) and _same(Shape.of(pattern.at(stop)), Shape.of(after[0]))
    high = stop if stop == INFINITY else index(stop, n - start - 1 + closes)
    return [
        *before[:start],
        binder("series", j, pattern.from_term(start - n).at(index(j)), index(0), high),
        *after[closes:],
    ]


def _same(a: Shape, b: Shape) -> bool:
    powers = [
        {base: n for base, n in shape.powers.items() if base != 1 and n.args} for shape in (a, b)
    ]
    return (a.coefficient, a.rest, powers[0]) == (b.coefficient, b.rest, powers[1])


def _over_states(before: Sequence[Term], last: Term) -> Term | None:
    """f(s_1) + f(s_2) + ... + f(s_N) is a sum over all states."""
    states = {
        p
        for p in parts(last)
        if p.op == "S"
        and [v.name for v in p.args[1].args] in (["N"], ["n"])
        and not offset(p.args[1])
    }
    if len(states) != 1 or not any(part.op == "P" for part in parts(last)):
        return None
    (final,), x = states, unused(STATE, last, unused(STATE, last))
    general = rewritten(last, {final: x}.get)
    written = (
        substitute(general, {x: atom("S", final.args[0], index(n))})
        for n in range(1, len(before) + 1)
    )
    return total([x], general) if list(written) == list(before) else None
