"""A few cases on which to try the goals of a proof search, so that false ones are dropped early."""

from __future__ import annotations

from collections.abc import Mapping

from ...algebra.exact import ZERO, Exact, Ratio
from ..kernel.theory import Theory
from ..terms import Claim, Term, num
from .cases import Case
from .counterexamples import TROUBLE, WORLDS_OF_A_SIZE, relevant
from .evaluator import WORK
from .worlds import Size, random_world

SIZES: list[Size] = [
    ("edge", 1, 2),
    ("generic", 2, 2),
    ("edge", 1, 1),
    ("edge", 2, 2),
    ("edge", 2, 1),
    ("edge", 3, 2),
]
WANTED, MOST_TRIES = 24, 60


class Probes:
    def __init__(self, claim: Claim, theory: Theory) -> None:
        self.theory = relevant(theory, claim)
        self.cases: list[tuple[Case, dict[Term, Exact | None]]] = []
        for seed in range(MOST_TRIES):
            case = Case(
                random_world(SIZES[seed % len(SIZES)], seed % WORLDS_OF_A_SIZE, theory.reward_on),
                self.theory,
                claim,
                seed,
            )
            try:
                self.cases += [(case, {})] * (
                    len(self.cases) < WANTED and bool(case.world.gamma) and case.meets_hypotheses()
                )
            except TROUBLE:
                continue

    def is_negative(self, poly: Mapping[Term, Exact]) -> bool:
        """Whether a normal form is below zero in some case."""
        coefficients = [num(c) for c in poly.values()]
        for n, (case, known) in enumerate(self.cases):
            values = [self._value(case, known, term) for term in (*poly, *coefficients)]
            if None not in values:
                total: Exact = sum(
                    (a * b for a, b in zip(values, values[len(poly) :], strict=False)), ZERO
                )  # type: ignore[operator]
                if not isinstance(total, Ratio) and total < 0:
                    self.cases.insert(0, self.cases.pop(n))
                    return True
        return False

    def _value(self, case: Case, known: dict[Term, Exact | None], term: Term) -> Exact | None:
        if term not in known:
            case.value.work = WORK // 100
            try:  # in a normal form, whole variables count from their least values
                known[term] = case.value(
                    term, {k.key: case.meaning(k) - least for k, least in self.theory.least}
                )
            except TROUBLE:
                known[term] = None
        return known[term]
