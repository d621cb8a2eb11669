"""A few cases on which to try the goals of a proof search, to drop false ones early."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress

from ..algebra.exact import ZERO, Exact, Ratio
from ..logic.kernel.theory import Theory
from ..logic.terms import Claim, Term, num
from .cases import Case
from .counterexamples import TROUBLE, relevant
from .evaluator import BRIEF_WORK
from .worlds import Size, world_for

SIZES: list[Size] = [
    ("edge", 1, 2),
    ("generic", 2, 2),
    ("edge", 1, 1),
    ("edge", 2, 2),
    ("edge", 2, 1),
    ("edge", 3, 2),
]
WANTED, MOST_TRIES = 24, 60
STEPS_A_UNIT = 4  # of the evaluator, which take as long as one unit of rewriting


class Probes:
    def __init__(self, claim: Claim, theory: Theory, spend: Callable[[int], None]) -> None:
        """`spend` is told of the work done, and may end the search."""
        self.spend = spend
        self.theory = relevant(theory, claim)
        self.cases: list[tuple[Case, dict[str, Exact | None]]] = []
        for seed in range(MOST_TRIES):
            size = SIZES[seed % len(SIZES)]
            world = world_for(theory, size, seed)
            case = Case(world, self.theory, claim, seed)
            case.value.work = BRIEF_WORK
            with suppress(*TROUBLE):
                if world.gamma and case.meets_hypotheses():
                    self.cases.append((case, {}))
            spend((BRIEF_WORK - case.value.work) // STEPS_A_UNIT)
            if len(self.cases) == WANTED or (seed > 2 * len(SIZES) and not self.cases):
                break

    def is_negative(self, poly: Mapping[Term, Exact]) -> bool:
        """Whether a normal form is below zero in some case."""
        pairs = [(product, num(c)) for product, c in poly.items()]
        for n, (case, known) in enumerate(self.cases):
            total: Exact = ZERO
            for pair in pairs:
                x, c = (self._value(case, known, term) for term in pair)
                if x is None or c is None:
                    break
                total += c * x
            else:
                if not isinstance(total, Ratio) and total < 0:
                    self.cases.insert(0, self.cases.pop(n))
                    return True
        return False

    def _value(self, case: Case, known: dict[str, Exact | None], term: Term) -> Exact | None:
        if term.key not in known:
            case.value.work, known[term.key] = BRIEF_WORK, None
            with suppress(*TROUBLE):  # in a normal form, whole variables count from 0
                env = {k.key: case.meaning(k) - least for k, least in self.theory.least}
                known[term.key] = case.value(term, env)
            self.spend((BRIEF_WORK - case.value.work) // STEPS_A_UNIT)
        return known[term.key]
