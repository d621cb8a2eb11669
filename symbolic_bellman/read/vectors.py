"""Vectors and matrices, written out in their entries."""

from __future__ import annotations

from collections.abc import Sequence

from ..algebra.exact import bounded, bounded_power, bounded_product
from ..errors import UnreadableError
from ..logic.terms import (
    ACTION,
    ONE,
    REWARD,
    STATE,
    ZERO,
    Term,
    add,
    atom,
    constants_in,
    index,
    mul,
    num,
    offset,
    substitute,
    total,
    unused,
)
from ..notation.syntax import Node
from . import places
from .context import CHOICE, COLUMN, COLUMN_CHOICE, INDICES, ROW, Context, refuse
from .distributions import reward
from .symbols import Symbol

IDENTITY, ALL_ONES = atom("is", ROW, COLUMN), atom("is", ROW, ROW)
PAIR_IDENTITY = mul(IDENTITY, atom("is", CHOICE, COLUMN_CHOICE))


def indices(term: Term) -> list[Term]:
    return [v for v in INDICES if v in term.free]


def as_vector(cx: Context, term: Term) -> Term:
    """Among vectors, a bare r or R is the vector of mean rewards."""
    bare = [
        v
        for v in term.free
        if v.sort == REWARD and v.name in ("r", "R") and v not in cx.scope.values()
    ]
    return substitute(term, dict.fromkeys(bare, reward(cx, Symbol("r"), None))) if bare else term


def entry(cx: Context, term: Term, nodes: Sequence[Node], whole: Node) -> Term:
    term = as_vector(cx, term)
    own = indices(term)
    if len(own) != len(nodes):
        refuse(whole, f"has {len(nodes)} arguments, where {len(own)} belong")
    return substitute(
        term, dict(zip(own, places.arguments(cx, nodes, [v.sort for v in own]), strict=True))
    )


def summed(terms: Sequence[Term]) -> Term:
    """A number beside a matrix is a multiple of the identity; beside a vector, of all ones."""
    if all(term.op == "num" for term in terms):
        return num(bounded(sum((term.value for term in terms), ZERO.value)))
    if any(COLUMN in term.free and ROW in term.free for term in terms):
        if any(
            indices(term) and COLUMN not in term.free or any(v.sort == REWARD for v in term.free)
            for term in terms
        ):
            raise UnreadableError("a matrix and a vector are added; is an argument missing?")
        unit = PAIR_IDENTITY if any(COLUMN_CHOICE in term.free for term in terms) else IDENTITY
        terms = [term if COLUMN in term.free else mul(term, unit) for term in terms]
    return add(*terms)


def times(cx: Context, left: Term, right: Term) -> Term:
    if left == ONE:
        return right
    shapes = [x.free & cx.notes.unshaped or x.free.intersection(INDICES) for x in (left, right)]
    if all(shapes) and (shapes[0] | shapes[1]) & cx.notes.unshaped:
        piece = min(v.name for v in (shapes[0] | shapes[1]) & cx.notes.unshaped)
        raise cx.notes.causes[piece]  # it may be a matrix, so the order of factors may matter
    if left.op == right.op == "num":
        return num(bounded_product(left.value, right.value))
    if COLUMN in left.free and ROW in (right := as_vector(cx, right)).free:
        x, b = unused(STATE, left, right), unused(ACTION, left, right)
        if (COLUMN_CHOICE in left.free) != (CHOICE in right.free):
            raise UnreadableError("a matrix and a vector of different sizes are multiplied")
        pieces = (
            substitute(left, {COLUMN: x, COLUMN_CHOICE: b}),
            substitute(right, {ROW: x, CHOICE: b}),
        )
        return total([x, b] if CHOICE in right.free else [x], *pieces)
    if indices(left) and indices(right):
        raise UnreadableError("two vectors are multiplied; is an argument missing?")
    return mul(*(left.args if left.op == "sum" and not left.bound else [left]), right)


def reciprocal(term: Term) -> Term:
    if indices(term):
        raise UnreadableError("division by a vector or a matrix")
    if term.op == "num" and not term.value:
        raise UnreadableError("division by zero")
    return num(1 / term.value) if term.op == "num" else atom("inv", term)


def transposed(term: Term) -> Term:
    return substitute(term, {ROW: COLUMN, COLUMN: ROW})


def power(cx: Context, term: Term, n: Term, node: Node) -> Term:
    own = indices(term)
    if term.op == "num" and not n.args:
        return num(
            bounded_power((reciprocal(term) if offset(n) < 0 else term).value, abs(offset(n)))
        )
    if not own:
        return atom("pow", term, n)
    if own == [ROW, COLUMN]:
        if n == index(-1):
            x, y = unused(STATE, term), unused(STATE, term, unused(STATE, term))
            return Term(
                "inverse", [substitute(term, {ROW: x, COLUMN: y}), ROW, COLUMN], bound=[x, y]
            )
        *scalars, last = term.args if term.op == "sum" and not term.bound else [term]
        if (
            last.op == "steps"
            and last.args[1:] == (index(1), ROW, COLUMN)
            and not indices(mul(ONE, *scalars))
            and (n.args or offset(n) >= 0)
        ):
            return mul(
                *(power(cx, x, n, node) for x in scalars),
                atom("steps", last.args[0], n, ROW, COLUMN),
            )
        if not n.args and 0 < offset(n) < 8:
            return term if offset(n) == 1 else times(cx, term, power(cx, term, index(n, -1), node))
    return refuse(node, "is a power that is not read")


def norm(cx: Context, term: Term) -> Term:
    """The sup norm. In ‖V(s) − U(s)‖ it binds s. For a matrix it is the largest row sum."""
    term = (
        as_vector(cx, term)
        if ROW in term.free or not any(v.sort == STATE for v in term.free)
        else term
    )
    size = atom("abs", term)
    own = indices(term)
    if COLUMN in own:
        size = total([v for v in own if v in (COLUMN, COLUMN_CHOICE)], size)
    bound = [v for v in own if v in (ROW, CHOICE)]
    if not own:
        bound = sorted((v for v in term.free if v.sort in (STATE, ACTION)), key=repr)
        bound = [v for v in bound if v not in cx.scope.values()] or bound
    if not bound and not own and (term.op != "num" or constants_in(term)):
        raise UnreadableError("a norm is taken of something that is no function of the state")
    names = {v: unused(v.sort, term) if v in INDICES else v for v in bound}
    return Term("max", [substitute(size, names)], bound=names.values()) if bound else size
