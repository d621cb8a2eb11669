"""Each student's own numbers, and the variants that are not fit to be set."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import product
from typing import Any

from flint import fmpq

from .. import limits
from ..algebra.exact import Exact, symbols_of
from ..model.scalars import Scalars
from ..model.structured import fault, mapping, sequence
from ..notation import printer
from ..notation.writing import Writer
from .judged import Judged
from .keys import Actions, Choices, Ranges
from .mistakes import AVERAGED, MAXIMISED, NO_DISCOUNT, SIGN, hidden_mistakes
from .questions import Question

Variant = tuple[tuple[str, Exact], ...]
TELLING = (SIGN, NO_DISCOUNT, AVERAGED, MAXIMISED)  # a variant must tell these from the key


def choices_in(vary: Any) -> dict[str, list[Exact]]:
    read, found = Scalars(), {}
    for name, items in mapping(vary, "`vary`").items():
        symbols = symbols_of(read(name, "the symbol"))
        values = [read(x, f"a value of {name}") for x in sequence(items, f"the values of {name}")]
        if len(symbols) != 1 or not values or not all(isinstance(x, fmpq) for x in values):
            raise fault("`vary` gives each symbol a list of numbers", name)
        found[symbols[0]] = list(dict.fromkeys(values))
    if math.prod(map(len, found.values())) > limits.VARIANTS:
        raise fault(f"there may be at most {limits.VARIANTS:,} variants", vary)
    return found


def every_variant(choices: Mapping[str, Sequence[Exact]]) -> Iterator[Variant]:
    return (tuple(zip(choices, values, strict=True)) for values in product(*choices.values()))


def variant_for(student: str, choices: Mapping[str, Sequence[Exact]]) -> Variant:
    """Fixed by the id alone, so that a late enrolment changes nobody's numbers."""

    def draw(name: str) -> int:
        return int(
            sha256(f"{name} {student.strip().casefold()}".encode(errors="replace")).hexdigest(), 16
        )

    return tuple((name, own[draw(name) % len(own)]) for name, own in choices.items())


def described(variant: Variant) -> str:
    return ", ".join(f"{name} = {printer.text(Writer(True)(value))}" for name, value in variant)


def flaws(question: Question) -> set[str]:
    """What would make it easier, or another question, if only some variants had it."""
    if isinstance(question.task, Judged):
        return set()
    key = question.key
    found = {
        f"the key is also what comes out if {x}"
        for x in hidden_mistakes(question.task, key)
        if x in TELLING
    }
    actions = key.by_state.values() if isinstance(key, Choices) else [key]
    if any(isinstance(x, Actions) and len(x.right) > 1 for x in actions):
        found.add("two actions tie")
    if any(isinstance(x, float) for x in getattr(key, "values", [key])):
        found.add("a value is infinite")
    if isinstance(key, Ranges) and not key.spans:
        found.add("the action is never optimal")
    return found
