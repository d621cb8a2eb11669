"""Steps between numbers: equal exactly, or once decimals are taken as rounded."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import islice
from typing import Any

from flint import fmpq

from ..algebra.exact import Exact
from ..logic.kernel.definitions import constant_of
from ..logic.kernel.rewriting import Rewriter
from ..logic.kernel.theorems import FAILURES, System
from ..logic.kernel.theory import Theory
from ..logic.signature import is_arithmetic
from ..logic.terms import Claim, Term, mentions, num
from ..notation.rounding import Numeral, numeral, with_exact_values
from ..notation.syntax import Node, Number, Relation, Script, children, walk
from ..read.sides import read_side
from .judging import PROVED, Judgement
from .obligations import Obligation

ARITHMETIC, ROUNDING = "arithmetic", "rounding"
REMEMBERED = 30
Evaluate = Callable[[Claim], list[Any]]


def constant(term: Term, theory: Theory) -> Exact | None:
    """The value of a term that has no quantity of a model in it."""
    if term.op == "num":
        value: Exact = term.value
        return value
    if not term.free and is_arithmetic(term):
        with suppress(*FAILURES):
            return constant_of(Rewriter(theory)(term))
    return None


def agree(
    obligation: Obligation, evaluate: Evaluate, rounded: list[fmpq], known: Collection[fmpq] = ()
) -> Judgement | None:
    """`rounded` holds the exact values that the text has lately rounded, and gains this step's."""
    claim, nodes = obligation.claim, obligation.nodes
    left, right = evaluate(claim)
    sign = claim.sign.replace("≈", "=")
    if System(Theory()).proves(Claim(num(left), sign, num(right))):
        return Judgement(
            PROVED, ("geometric series" if mentions(claim.gap, "series") else ARITHMETIC,)
        )
    if sign != "=" or not (isinstance(left, fmpq) and isinstance(right, fmpq)):
        return None
    before, after = map(numeral, nodes)
    is_loose = claim.sign == "≈" or bool(before and after and after.has_point)
    shown, exact = (after, left) if after else (before, right)
    if _stands_for(shown, exact, is_loose) or (is_loose and _is_magnitude(nodes[1], left, right)):
        rounded[:] = [*rounded[-REMEMBERED:], exact]
        return Judgement(PROVED, (ROUNDING,))
    inner = _values_within(obligation, nodes[0])
    for restored in with_exact_values(Relation(("=",), nodes), [*rounded, *inner, *known]):
        x, y = (read_side(obligation.cx, node) for node in children(restored))
        if isinstance(x, Term) and isinstance(y, Term):
            a, b = evaluate(Claim(x, "=", y))
            if a == b or (isinstance(a, fmpq) and _stands_for(after, a, is_loose)):
                rounded[:] = [
                    *rounded[-REMEMBERED:],
                    *(x for x in inner if x.q > 1000 or 1000 % int(x.q)),
                ]
                return Judgement(PROVED, (ROUNDING,))
    return None


def _stands_for(shown: Numeral | None, exact: fmpq, is_loose: bool) -> bool:
    """After an equals sign, a rounding has a point and two significant digits."""
    if not shown or not (is_loose or (shown.has_point and shown.digits > 1)):
        return False
    return shown.rounds(exact) or shown.without_final_zeros().rounds(exact)


def _is_magnitude(node: Node, exact: fmpq, shown: fmpq) -> bool:
    """4^50 ≈ 10^30: it is the nearest power of ten."""
    is_power = isinstance(node, Script) and node.base == Number("10")
    return is_power and exact > 0 and fmpq(1, 10) < (exact / shown) ** 2 < 10


def _values_within(obligation: Obligation, node: Node) -> list[fmpq]:
    pieces = (read_side(obligation.cx, x) for x in islice(walk(node), 60) if children(x))
    return [
        x.value
        for x in pieces
        if isinstance(x, Term) and x.op == "num" and isinstance(x.value, fmpq)
    ]


def is_near(obligation: Obligation, left: fmpq, right: fmpq) -> bool:
    """Whether cutting digits off, or rounding on the way, would explain the gap."""
    shown = [x for node in obligation.nodes for part in walk(node) if (x := numeral(part))]
    last = numeral(obligation.nodes[1])
    if obligation.claim.sign == "≈" and 20 * abs(left - right) <= abs(right):
        return True
    if last and last.has_point and abs(left - right) < last.unit:
        return True
    if last and last.digits > 1 and last.rounds(left):
        return True
    is_rounded = any(x.has_point and x.digits > 2 for x in shown)
    return is_rounded and 300 * abs(left - right) <= abs(right)
