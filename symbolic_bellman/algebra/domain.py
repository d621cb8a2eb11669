"""The ranges of symbols, and what they tell of a value's sign."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from flint import fmpq

from . import polynomials as polys
from .exact import ONE, Exact, Ratio, coefficients, factors, size, substitute, symbol, symbols_of
from .intervals import Interval
from .roots import Root, critical_points, roots, vanishes_at

Signs = frozenset[int]
ANY: Signs = frozenset({-1, 0, 1})
MOST_CORNERS = 6  # symbols in one factor for which the whole box is examined
MOST_TERMS = 400
SLACK = symbol("slack#")
ROUND_TRIES = 3


class Constraint(NamedTuple):
    """value > 0 if strict, else value >= 0."""

    value: Exact
    strict: bool = False

    @property
    def allowed(self) -> Signs:
        return frozenset({1} if self.strict else {0, 1})


def sign(number: fmpq) -> int:
    return (number > 0) - (number < 0)


def sign_at(value: Exact, x: Root) -> int | None:
    """The sign of a function of one symbol at a point; None at a pole."""
    if not isinstance(value, Ratio):
        return sign(value)
    if vanishes_at(value, x):
        return 0
    if vanishes_at(ONE / value, x):
        return None
    while roots(value.num * value.den, x.low, x.high):
        x.refine()
    middle = (x.low + x.high) / 2
    return sign(value.num(middle)) * sign(value.den(middle))


def solutions(constraints: Iterable[Constraint], within: Interval) -> list[Interval]:
    """Where constraints on one symbol all hold."""
    constraints = list(constraints)
    cuts = [x for c in constraints for x in critical_points(c.value, within.low, within.high)]
    return within.where(cuts, lambda x: all(sign_at(c.value, x) in c.allowed for c in constraints))


class Domain:
    """The values that symbols may take."""

    def __init__(self, constraints: Iterable[Constraint] = ()) -> None:
        self.constraints = tuple(dict.fromkeys(constraints))
        self._signs: dict[Ratio, Signs] = {}
        self._ranges: dict[str, list[Interval]] = {}
        self._probes: dict[polys.Names, list[dict[str, Exact]]] = {}
        self._boxes: dict[bool, Domain] = {}

    def __add__(self, more: Iterable[Constraint]) -> Domain:
        return Domain([*self.constraints, *more])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Domain) and self.constraints == other.constraints

    def __hash__(self) -> int:
        return hash(self.constraints)

    def __reduce__(self) -> tuple[object, ...]:
        return Domain, (self.constraints,)

    def pieces(self, name: str) -> list[Interval]:
        """What the constraints on this symbol alone allow."""
        if name not in self._ranges:
            own = [c for c in self.constraints if symbols_of(c.value) == (name,)]
            self._ranges[name] = solutions(own, Interval())
        return self._ranges[name]

    def range(self, name: str) -> Interval:
        """The smallest interval round the symbol's values."""
        first, last = self.pieces(name)[0], self.pieces(name)[-1]
        return Interval(first.low, last.high, first.low_closed, last.high_closed)

    def violated(self, at: Mapping[str, Exact]) -> Constraint | None:
        for constraint in self.constraints:
            try:
                value = substitute(constraint.value, at)
            except ZeroDivisionError:
                return constraint
            if isinstance(value, fmpq) and sign(value) not in constraint.allowed:
                return constraint
        return None

    def samples(self, names: Iterable[str], tries: int = 60) -> Iterator[dict[str, Exact]]:
        """Seeded rational points of the domain, round ones first, some near its edges."""
        generator = random.Random(0)
        every = {*names, *symbols_of(*(c.value for c in self.constraints))}
        if not all(map(self.pieces, every)):
            return
        boxes = {name: self._box(name) for name in sorted(every)}
        for attempt in range(tries):
            at: dict[str, Exact] = {}
            for name, (low, high) in boxes.items():
                share = fmpq(generator.randint(1, 96), 97) ** generator.choice((1, 1, 1, 6))
                share = generator.choice((share, 1 - share))
                if attempt < ROUND_TRIES:
                    share = fmpq(generator.randint(1, 9), 10)
                reach = 4 ** (attempt % 8)
                start = low if low is not None else (reach if high is None else high) - 2 * reach
                at[name] = start + share * (2 * reach if high is None else high - start)
            if not self.violated(at):
                yield at

    def signs(self, value: Exact) -> Signs:
        """The signs it may have wherever it is defined: none is missing, some may be extra."""
        if not isinstance(value, Ratio):
            return frozenset({sign(value)})
        if value not in self._signs:
            if len(value.names) == 1:
                self._signs[value] = self._on_line(value) & self._of_factor(value, by_box=False)
            else:
                self._signs[value] = ANY if self._changes_sign(value) else self._by_factors(value)
        return self._signs[value]

    def nonnegative(self, value: Exact) -> bool:
        return -1 not in self.signs(value)

    def _changes_sign(self, value: Ratio) -> bool:
        """A few points often show that no proof of one sign is worth seeking."""
        if len(value.names) > MOST_CORNERS:
            return False
        if value.names not in self._probes:
            self._probes[value.names] = list(self.samples(value.names, tries=16))
        seen: set[int] = set()
        for point in self._probes[value.names]:
            with suppress(ZeroDivisionError):
                seen |= self.signs(substitute(value, point))
            if seen >= {-1, 1}:
                return True
        return False

    def _on_line(self, value: Ratio) -> Signs:
        found = {
            sign_at(value, cell.sample())
            for piece in self.pieces(value.names[0])
            for cell in piece.cells(critical_points(value, piece.low, piece.high))
        }
        return frozenset(s for s in found if s is not None)

    def _by_factors(self, value: Ratio) -> Signs:
        scale, pieces = factors(value)
        result = {sign(scale)}
        for factor, power in pieces:
            own = self.signs(factor) if len(factor.names) == 1 else self._of_factor(factor)
            result = {a * b ** abs(power) for a in result for b in own if b or power > 0}
        return frozenset(result) & self._of_factor(value, by_box=False)

    def _of_factor(self, factor: Ratio, by_box: bool = True) -> Signs:
        """From the box of the ranges, and from each constraint that ties several symbols."""
        result = self.signs_in_box(factor) if by_box else ANY
        for constraint in self.constraints:
            tied = symbols_of(constraint.value)
            if len(tied) > 1 and set(tied) & set(factor.names) and len(result) > 1:
                result &= self._given(factor, constraint)
        return result

    def _given(self, value: Ratio, tie: Constraint) -> Signs:
        """What one constraint on several symbols adds to the box."""
        result, tied = ANY, symbols_of(tie.value)
        for side in (1, -1) if set(tied) <= set(value.names) else ():
            multiple = side * value / tie.value
            if isinstance(multiple, fmpq) and multiple > 0:
                return frozenset(side * s for s in tie.allowed)
            if -1 not in self.signs_in_box(side * value - tie.value):
                result &= {side * s for s in tie.allowed}
        # Solved for one symbol, the tie leaves a box with its slack in that symbol's place.
        for name in (
            sorted(set(tied) & set(value.names)) if len(value.names) <= MOST_CORNERS else ()
        ):
            line = coefficients(tie.value, name) or []
            if len(line) == 2 and isinstance(line[1], fmpq) and size(value) <= MOST_TERMS:
                with suppress(ZeroDivisionError):
                    moved = substitute(value, {name: (SLACK - line[0]) / line[1]})
                    result &= self._with_slack(tie.strict).signs(moved)
        return result

    def _with_slack(self, strict: bool) -> Domain:
        if strict not in self._boxes:
            own = [c for c in self.constraints if len(symbols_of(c.value)) == 1]
            self._boxes[strict] = Domain([*own, Constraint(SLACK, strict)])
        return self._boxes[strict]

    def _box(self, name: str) -> tuple[fmpq | None, fmpq | None]:
        span = self.range(name)
        return span.low.low if span.low else None, span.high.high if span.high else None

    def signs_in_box(self, value: Exact) -> Signs:
        """Map the box onto the positive orthant, where terms of one sign settle the matter."""
        if not isinstance(value, Ratio) or len(value.names) == 1:
            return self.signs(value)
        if len(value.names) > MOST_CORNERS or size(value) > MOST_TERMS:
            return ANY
        onto: dict[str, Exact] = {}
        for name in value.names:
            (low, high), y = self._box(name), symbol(name)
            if low is not None:
                onto[name] = low + y if high is None else (low + high * y) / (1 + y)
            elif high is not None:
                onto[name] = high - y
            else:
                return ANY
        try:
            mapped = substitute(value, onto)
        except ZeroDivisionError:
            return ANY
        if not isinstance(mapped, Ratio):
            return self.signs(mapped)
        terms = [{sign(fmpq(c)) for _, c in polys.monomials(p)} for p in (mapped.num, mapped.den)]
        inside = {a * b for a, b in product(*terms)}
        if len(inside) > 1:
            return ANY
        return frozenset(inside | {0} if self._may_vanish_on_edge(value) else inside)

    def _may_vanish_on_edge(self, value: Ratio) -> bool:
        """For a value of one sign on the open box, a zero on a face reaches a closed corner."""
        faces: list[list[dict[str, Exact]]] = []
        for name in value.names:
            span = self.range(name)
            ends = [end.low for end in (span.low, span.high) if end and end in span]
            sides: list[dict[str, Exact]] = [{name: end} for end in ends]
            faces.append([{}, *sides])
        try:
            return any(
                not substitute(value, {k: v for side in face for k, v in side.items()})
                for face in product(*faces)
            )
        except ZeroDivisionError:
            return True
