"""What is evidently not negative, and which sums over time converge."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from ...algebra.domain import Domain
from ...algebra.exact import Exact, denominator
from ..terms import ACTION, STATE, SUBSET, WHOLE, Term, parts
from .normal import Poly

# For each distribution, where its outcome stands among its arguments.
OUTCOME = {"pi": 2, "P": 2, "rho": 3, "steps": 3, "start": 0, "law": 1}
_UNBOUNDED = ("exp", "pow", "inv", "inverse", "from", "series", "limit", "mean", "E")


def shrinks(domain: Domain, base: Exact) -> bool:
    """|base| < 1."""
    return domain.signs(1 - base) == domain.signs(1 + base) == {1}


def has_pole(domain: Domain, value: Exact) -> bool:
    return 0 in domain.signs(denominator(value))


def decays(domain: Domain, factors: Iterable[Term], k: Term) -> bool:
    """Whether the product is a shrinking power of k, times what grows at most polynomially."""
    own = [factor for factor in factors if k in factor.free]
    powers = [factor for factor in own if factor.op == "exp"]
    others = (part for factor in own if factor.op != "exp" for part in parts(factor))
    if len(powers) != 1 or any(_may_explode(part, k) for part in others):
        return False
    return shrinks(domain, powers[0].value)


def _may_explode(term: Term, k: Term) -> bool:
    if term.op == "apply":  # an arbitrary sequence, unlike a function of finitely many states
        return any(k in arg.free and arg.sort not in (STATE, ACTION) for arg in term.args)
    return k in term.free and term.op in _UNBOUNDED


def converges(domain: Domain, product: Term) -> bool:
    """Whether each of the product's tails is a true sum, and not just an antidifference."""
    return all(
        decays(domain, (f for f in product.args if f is not start), start.args[0].args[0])
        for start in product.args
        if start.op == "from"
    )


def nonnegative(domain: Domain, term: Term) -> bool:
    """For a term in normal form."""
    match term.op:
        case "add":
            return all(nonnegative(domain, arg) for arg in term.args)
        case "scaled":
            return domain.nonnegative(term.value) and nonnegative(domain, term.args[0])
        case "sum":
            unpaired = (factor for factor, n in Counter(term.args).items() if n % 2)
            return all(nonnegative(domain, f) for f in unpaired) and converges(domain, term)
        case "max" | "inv":
            return nonnegative(domain, term.args[0])
        case "exp":
            return domain.nonnegative(term.value)
        case "apply":
            return term.args[0].sort == SUBSET
        case "var":  # a summation variable may start below 0
            return term.sort == WHOLE and not term.name.startswith(("#", "%"))
    return term.op in OUTCOME or term.op in ("is", "from", "abs")


def all_nonnegative(domain: Domain, poly: Poly) -> bool:
    return all(
        domain.nonnegative(c) and nonnegative(domain, product) for product, c in poly.items()
    )
