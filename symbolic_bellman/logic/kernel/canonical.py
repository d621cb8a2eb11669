"""One name for each bound variable and one order for each sum, so that like terms are equal."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, lru_cache

from ...algebra.exact import Ratio
from ..terms import Term, rebuilt, var

_UNORDERED = {"add", "sum", "is"}


@lru_cache(maxsize=4096)
def canonical(term: Term) -> Term:
    """The same value: only bound names, the order of operands, and the sign inside |·| change.

    Bound variables become #0, #1, ..., so none of those may be free in the term.
    """
    return _renamed(term, {}, 0)


def _renamed(term: Term, names: Mapping[Term, Term], depth: int) -> Term:
    if term.op == "var":
        return names.get(term, term)
    if not term.args and not term.bound:
        return term
    bound: list[Term] = []
    if term.bound:
        old = _ordered(term, names) if term.op in ("sum", "max") else list(term.bound)
        bound = _numbered(old, depth)
        names, depth = {**names, **dict(zip(old, bound, strict=True))}, depth + len(old)
    args = [_renamed(arg, names, depth) for arg in term.args]
    if term.op in _UNORDERED:
        args.sort(key=lambda arg: (arg.args[0] if arg.op == "scaled" else arg).key)
    if term.op == "abs" and _starts_negative(args[0]):
        args = [Term("add", [Term("scaled", arg.args, -arg.value) for arg in args[0].args])]
    return rebuilt(term, args, bound)


def _starts_negative(term: Term) -> bool:
    if term.op != "add" or {arg.op for arg in term.args} != {"scaled"}:
        return False
    first = term.args[0].value
    return bool((first.num.leading_coefficient() if isinstance(first, Ratio) else first) < 0)


def _sort(variable: Term) -> str:
    return variable.sort


def _numbered(variables: list[Term], depth: int) -> list[Term]:
    return [_bound_variable(depth + n, variable.sort) for n, variable in enumerate(variables)]


@cache
def _bound_variable(number: int, sort: str) -> Term:
    return var(f"#{number}", sort)


def _ordered(term: Term, names: Mapping[Term, Term]) -> list[Term]:
    """Tell the variables apart by where they occur. A tie can cost a proof, but never soundness."""
    left, order = list(term.bound), list[Term]()
    if len({variable.sort for variable in left}) == len(left):
        return sorted(left, key=_sort)
    labels = {**{old: new.key for old, new in names.items()}, **dict.fromkeys(left, "?")}
    while left:
        places = {
            v: (
                v.sort,
                sorted(_outline(arg, {**labels, v: "@"}) for arg in term.args if v in arg.free),
            )
            for v in left
        }
        left.sort(key=places.__getitem__)
        seen = list(places.values())
        for v in [v for v in left if seen.count(places[v]) == 1] or left[:1]:
            labels[v] = str(len(order))
            order.append(v)
            left.remove(v)
    return order


def _outline(term: Term, labels: dict[Term, str]) -> str:
    if not term.args:
        return labels.get(term, term.key)
    if term.bound:
        labels = {**labels, **dict.fromkeys(term.bound, "?")}
    inside = [_outline(arg, labels) for arg in term.args]
    return f"{term.op}({','.join(sorted(inside) if term.op in _UNORDERED else inside)})"
