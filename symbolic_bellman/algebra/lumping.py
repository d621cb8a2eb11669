"""The system x = b + zPx, with one unknown for each class of unknowns that must be equal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .exact import ONE, ZERO, Exact, Ratio
from .graphs import components

Rows = Sequence[Mapping[int, Exact]]
Coded = dict[int, int]  # the code of the weight on each class
NOTHING = -1  # the class of the unknowns that are 0


class Quotient(NamedTuple):
    """Each of the `parts` is a component, and comes after those that it leads to."""

    classes: list[int]
    rows: list[dict[int, Exact]]
    b: list[Exact]
    parts: list[list[int]]


class Codes:
    """A number for each value, so that equal sums are worked out and compared only once."""

    def __init__(self) -> None:
        self.values: list[Exact] = [ZERO, ONE]
        self.known: dict[object, int] = {(0, 1): 0, (1, 1): 1}
        self.sums: dict[tuple[int, int], int] = {}

    def of(self, value: Exact) -> int:
        key = value if isinstance(value, Ratio) else (int(value.p), int(value.q))  # quick to hash
        code = self.known.setdefault(key, len(self.values))
        if code == len(self.values):
            self.values.append(value)
        return code

    def plus(self, one: int, other: int) -> int:
        if (one, other) not in self.sums:
            self.sums[one, other] = self.of(self.values[one] + self.values[other])
        return self.sums[one, other]


def lumped(
    rows: Rows, b: Sequence[Exact], is_undiscounted: bool, parts: Sequence[list[int]] = ()
) -> Quotient:
    """Components are taken from the last to the first, so one pass finds those that are alike."""
    codes, classes = Codes(), [NOTHING] * len(rows)
    objects = {id(x): x for row in rows for x in row.values()} | {id(x): x for x in b}
    code = {key: codes.of(x) for key, x in objects.items()}
    equations: list[tuple[int, Coded]] = []
    found: list[list[int]] = []
    seen: dict[object, list[int]] = {}
    for part in parts or components(rows):
        if len(part) == 1 and is_undiscounted and len(row := rows[part[0]]) == 1:
            ((j, weight),) = row.items()
            if code[id(weight)] == 1 and not code[id(b[part[0]])]:
                classes[part[0]] = classes[j]
                continue
        for k, i in enumerate(part):
            classes[i] = -2 - k  # its place in the component
        own = []
        for i in part:
            coded: Coded = {}
            for j, weight in rows[i].items():
                if (k := classes[j]) != NOTHING:
                    coded[k] = (
                        codes.plus(coded[k], code[id(weight)]) if k in coded else code[id(weight)]
                    )
            own.append((code[id(b[i])], coded))
        key = tuple([(constant, frozenset(coded.items())) for constant, coded in own])
        if key not in seen:
            seen[key] = _added(own, codes, equations, found)
        for i, k in zip(part, seen[key], strict=True):
            classes[i] = k
    values = codes.values
    small = [{k: values[weight] for k, weight in coded.items() if weight} for _, coded in equations]
    return Quotient(classes, small, [values[constant] for constant, _ in equations], found)


def _added(
    own: list[tuple[int, Coded]],
    codes: Codes,
    equations: list[tuple[int, Coded]],
    parts: list[list[int]],
) -> list[int]:
    """The classes of a component that is new, whose equations join the others."""
    if not any(constant or max(coded, default=NOTHING) > NOTHING for constant, coded in own):
        return [NOTHING] * len(own)
    first = len(equations)
    classes = [first + k for k in _refined(own, codes, first)] if own[1:] else [first]
    members = dict(zip(classes, own, strict=True))
    parts.append(sorted(members))
    equations += [(members[k][0], _by_class(members[k][1], classes, codes)) for k in parts[-1]]
    return classes


def _by_class(coded: Coded, classes: Sequence[int], codes: Codes) -> Coded:
    merged: Coded = {}
    for k, weight in coded.items():
        k = k if k >= 0 else classes[-2 - k]
        merged[k] = codes.plus(merged[k], weight) if k in merged else weight
    return merged


def _refined(own: list[tuple[int, Coded]], codes: Codes, first: int) -> list[int]:
    """The coarsest classes, counted from 0. An unknown is redone only if a successor moved."""
    classes, sizes = [first] * len(own), {first: len(own)}
    before: list[list[int]] = [[] for _ in own]
    for i, (_, coded) in enumerate(own):
        for k in coded:
            if k < 0:
                before[-2 - k].append(i)
    pending = set(range(len(own)))
    while pending:
        groups: dict[int, dict[object, list[int]]] = {}
        for i in pending:
            if sizes[classes[i]] > 1:
                signature = own[i][0], frozenset(_by_class(own[i][1], classes, codes).items())
                groups.setdefault(classes[i], {}).setdefault(signature, []).append(i)
        pending = set()
        for k, by_signature in groups.items():
            split = sorted(by_signature.values(), key=len)
            for members in split[:-1] if sum(map(len, split)) == sizes[k] else split:
                new = first + len(sizes)
                sizes[k], sizes[new] = sizes[k] - len(members), len(members)
                for i in members:
                    classes[i] = new
                    pending.update(before[i])
    return [k - first for k in classes]
