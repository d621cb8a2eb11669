"""What is evidently not negative, and which sums over time converge."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from ...algebra.domain import Domain
from ...algebra.exact import Exact
from ..terms import WHOLE, Term, parts
from .normal import Poly

# For each distribution, where its outcome stands among its arguments.
OUTCOME = {"pi": 2, "P": 2, "rho": 3, "steps": 3, "start": 0, "law": 1}


def shrinks(domain: Domain, base: Exact) -> bool:
    """|base| < 1."""
    return domain.signs(1 - base) == domain.signs(1 + base) == {1}


def decays(domain: Domain, factors: Iterable[Term], k: Term) -> bool:
    """Whether the product is a shrinking power of k, times what grows no faster than a polynomial."""
    own = [factor for factor in factors if k in factor.free]
    powers = [factor for factor in own if factor.op == "exp"]
    others = (part for factor in own if factor.op != "exp" for part in parts(factor))
    unbounded = ("exp", "pow", "inv", "from", "series", "mean")
    tame = not any(part.op in unbounded and k in part.free for part in others)
    return tame and len(powers) == 1 and shrinks(domain, powers[0].value)


def nonnegative(domain: Domain, term: Term) -> bool:
    """For a term in normal form."""
    match term.op:
        case "add":
            return all(nonnegative(domain, arg) for arg in term.args)
        case "scaled":
            return domain.nonnegative(term.value) and nonnegative(domain, term.args[0])
        case "sum":
            for tail in (
                f for f in term.args if f.op == "from" and f.args[0].args[0] in term.bound
            ):
                if not decays(
                    domain, (f for f in term.args if f is not tail), tail.args[0].args[0]
                ):
                    return False
            return all(n % 2 == 0 or nonnegative(domain, f) for f, n in Counter(term.args).items())
        case "max" | "inv":
            return nonnegative(domain, term.args[0])
        case "exp":
            return domain.nonnegative(term.value)
        case "var":
            return term.sort == WHOLE and not term.name.startswith(("#", "%"))
    return term.op in OUTCOME or term.op in ("is", "from", "abs")


def all_nonnegative(domain: Domain, poly: Poly) -> bool:
    return all(
        domain.nonnegative(c) and nonnegative(domain, product) for product, c in poly.items()
    )
