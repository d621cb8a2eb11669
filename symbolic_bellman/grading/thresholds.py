"""Answers that are sets of values of one symbol, such as γ > 1/2."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from functools import reduce
from operator import and_

from flint import fmpq

from ..algebra.intervals import Interval
from ..algebra.roots import Root
from ..errors import UnreadableError
from ..notation import printer
from ..notation.parser import read
from ..notation.syntax import Name, Node, Relation, spelled, unwrapped
from ..notation.writing import symbol_tree
from .keys import CORRECT, INCORRECT, RIGHT, Horizons, Outcome, Ranges, Scalar, Span
from .marking import Marker, infinity
from .quantities import PRECISION

_OR = re.compile(r"\\text\{\s*or\s*\}|\bor\b|∪|\\cup\b|\\lor\b|\\vee\b|\|")
_AND = re.compile(r"\\text\{\s*and\s*\}|\band\b|&|\\land\b|\\wedge\b|,\s")
_BRACKETED = re.compile(
    r"(?:(?P<name>.+?)(?:∈|\\in\b|\bin\b))?\s*(?P<open>[\[(\]])"
    r"(?P<low>[^;]+(?=;)|[^,;]+)[,;](?P<high>.+)(?P<close>[\])\[])"
)
_SET_BUILDER = re.compile(r"^\\?\{\s*\\?\w+\s*(?:[:|]|\\mid\b)(.+?)\\?\}$")
_MIRRORED = str.maketrans("<≤>≥", ">≥<≤")
_ONWARDS = r"\.\.+|…|\\[lc]?dots|[-–]|to|through|on(?:wards?)?|(?:or|and) (?:more|above|up|longer)"
_COUNTS = re.compile(rf"\d+(?:[\s,]|\d|and|{_ONWARDS})*+")
_NEVER = re.compile(r"(?i)never|none|no values?|∅|\\emptyset|\\varnothing|\\?\{\\?\}")
_ALWAYS = re.compile(r"(?i)always|(?:for )?(?:all|every|any)(?: values)?(?: of)?(?: \\?[^\W\d]+)?")


def is_range(text: str) -> bool:
    return bool(re.search(r"[<>≤≥∈]|\\(?:[lg]eq?|[lg]t|in)\b| in ", text))


def conditions(text: str, declared: frozenset[str]) -> list[list[Relation]]:
    """Cases joined by "or", each of relations joined by "and". An interval's symbol is `?`."""
    text = re.sub(
        r"\\(?:left|right|boxed)\b|(?i:^(?:for|when|if|iff) (?:all |any )?)", "", text
    ).strip()
    text = _SET_BUILDER.sub(r"\1", text)
    text = (
        text[1:-1]
        if re.fullmatch(r"\{.*\}", text) and "}" not in text[1:-1].split("{")[0]
        else text
    )
    return [list(_relations(case.strip(), declared)) for case in _OR.split(text)]


def _relations(text: str, declared: frozenset[str]) -> Iterator[Relation]:
    def formula(part: str) -> Node:
        return unwrapped(read(re.sub(r"(?<=\d),(?=\d)", ".", part), declared))

    if (span := _BRACKETED.fullmatch(text)) and not re.search("[<>≤≥]", text):
        signs = ("≤" if span["open"] == "[" else "<", "≤" if span["close"] == "]" else "<")
        yield Relation(
            signs,
            (
                formula(span["low"]),
                formula(span["name"]) if span["name"] else Name("?"),
                formula(span["high"]),
            ),
        )
        return
    for part in _AND.split(text):
        if not isinstance(node := formula(part), Relation) or not set(node.signs) <= set("<≤>≥=≈"):
            raise UnreadableError("the answer is a range of values, such as γ > 1/2")
        yield node


def bounds(relation: Relation, name: str) -> Iterator[tuple[str, Node]]:
    """Each pair as `symbol sign bound`."""
    found = [
        n
        for n, side in enumerate(relation.sides)
        if spelled(side).replace("_", "") in ("?", name.replace("_", ""))
    ]
    if len(found) != 1:
        raise UnreadableError(f"write the range with {name} alone on one side")
    for step in (-1, 1):
        for n in range(found[0] + step, len(relation.sides) if step > 0 else -1, step):
            sign = relation.signs[n - (step > 0)]
            if abs(n - found[0]) == 1:
                own = sign if step > 0 else sign.translate(_MIRRORED)
            elif sign not in "=≈":  # in γ > 1/3 ≈ 0.33, both are the bound
                raise UnreadableError(f"write the range with {name} between its ends")
            yield own, relation.sides[n]


def spans(
    cases: list[list[Relation]], name: str, value: Callable[[Node], Scalar]
) -> Iterator[list[Span]]:
    """For each case, the half-lines whose common part it is."""
    for relations in cases:
        found = []
        for sign, node in (pair for relation in relations for pair in bounds(relation, name)):
            x, closed = infinity(node) or value(node), sign not in "<>"
            found.append(
                Span(
                    -math.inf if sign in "<≤" else x,
                    math.inf if sign in ">≥" else x,
                    closed,
                    closed,
                )
            )
        yield found


def compare_ranges(marker: Marker, key: Ranges, text: str) -> Outcome:
    """An end that is the key's, exactly or rightly rounded, counts as that end."""
    quantities = marker.quantities
    ends = [x for span in key.spans for x in (span.low, span.high) if not isinstance(x, float)]

    def value(node: Node) -> Scalar:
        return next(
            (x for x in ends if marker.part(x, node).verdict == CORRECT), None
        ) or quantities.value(node)

    def point(x: Scalar) -> Root | None:
        number = (
            None
            if isinstance(x, float)
            else x.within(PRECISION)
            if isinstance(x, Root)
            else quantities.approximate(x)
        )
        if number is not None and not isinstance(number, fmpq):
            raise UnreadableError("the ends of a range must be numbers")
        return None if number is None else Root.of(number)

    def interval(span: Span) -> Interval:
        if span.low == math.inf or span.high == -math.inf:
            raise UnreadableError("a range cannot start at infinity")
        return Interval(point(span.low), point(span.high), span.low_closed, span.high_closed)

    if _NEVER.fullmatch(text) or _ALWAYS.fullmatch(text):
        marker.read_as, given = (
            ("never", []) if _NEVER.fullmatch(text) else ("always", [Interval()])
        )
    else:
        cases = conditions(text, quantities.declared)
        marker.read_as = " or ".join(
            " and ".join(map(printer.text, case)) for case in cases
        ).replace("?", printer.text(symbol_tree(key.name)))
        given = [reduce(and_, map(interval, case)) for case in spans(cases, key.name, value)]
    wanted = list(map(interval, key.spans))
    cuts = [end for part in (*given, *wanted) for end in (part.low, part.high) if end]
    cells = (cell for piece in quantities.domain.pieces(key.name) for cell in piece.cells(cuts))
    differing = [
        c
        for c in cells
        if any(c.sample() in x for x in given) != any(c.sample() in x for x in wanted)
    ]
    if not all(cell.is_point for cell in differing):
        return Outcome(INCORRECT, "this is not the range")
    if differing and not key.loose_ends:
        return Outcome(INCORRECT, "the ends are right, but not whether they are included")
    return RIGHT


def compare_horizons(marker: Marker, key: Horizons, text: str) -> Outcome:
    """A list such as 7, 8, 9; a run such as 7 to 12, or 7, 8, …; or a range of H."""
    every = range(1, key.last + 1)
    own = re.sub(r"(?i)^(?:[hn]\s*(?:=|∈|\\in\b)|from|horizons?)|\\?[{}]", "", text).strip()
    if _NEVER.fullmatch(text) or _ALWAYS.fullmatch(text):
        given = set() if _NEVER.fullmatch(text) else set(every)
    elif _COUNTS.fullmatch(own):
        given, is_running = set(), False
        for piece in re.findall(rf"\d+|{_ONWARDS}", own):
            if piece.isdecimal():
                given |= {
                    *every[max(given) if is_running and given else int(piece) - 1 : int(piece)]
                }
            is_running = not piece.isdecimal()
        given |= {*every[max(given) :]} if is_running and given else set()
    else:
        cases = conditions(text, marker.quantities.declared)
        letters = {
            spelled(x) for case in cases for own in case for x in own.sides if isinstance(x, Name)
        }
        parts = list(spans(cases, min(letters, default="?"), marker.quantities.value))
        given = {n for n in every if any(all(_has(span, n) for span in case) for case in parts)}
    marker.read_as = "{" + ", ".join(map(str, sorted(given))) + "}"
    return RIGHT if given == key.right else Outcome(INCORRECT, "these are not the horizons")


def _has(span: Span, n: int) -> bool:
    if not all(isinstance(end, float | fmpq) for end in span[:2]):
        raise UnreadableError("the ends of a range must be numbers")
    low, high = (float(end) for end in span[:2] if isinstance(end, float | fmpq))
    return (low < n or (span.low_closed and low == n)) and (
        n < high or (span.high_closed and high == n)
    )
