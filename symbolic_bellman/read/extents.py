"""Where a piece that is not understood begins and ends."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import UnreadableError
from ..notation.syntax import (
    Fraction,
    Group,
    Mark,
    Matrix,
    Node,
    Number,
    Product,
    Relation,
    Script,
    Sum,
    factors_of,
    is_big,
)
from . import binders, places, quantities
from .context import (
    Context,
    Later,
)
from .symbols import (
    FUNCTIONS,
    PREFIXES,
    SCALARS,
    is_policy,
    letter_of,
    symbol_of,
)


def is_prefix(cx: Context, factors: Sequence[Node]) -> bool:
    """∇, log, d/dx and their kin."""
    head = factors[0]
    if len(factors) < 2 or isinstance(factors[1], Mark):
        return False
    if isinstance(head, Fraction):
        return letter_of(head.top) in ("d", "∂") and is_derivative(head)
    own = symbol_of(head)
    if not own or own.letter not in PREFIXES or own.stem in cx.definitions or own.key in cx.scope:
        return False
    return own.letter not in ("d", "Delta") or not (
        own.sub or own.sup or isinstance(factors[1], Group)
    )


def is_derivative(node: Fraction) -> bool:
    heads = (symbol_of(factors_of(x)[0]) for x in (node.top, node.bottom))
    return all(
        own and own.letter in ("d", "∂") and not (own.sub or is_policy(own.sup)) for own in heads
    )


def is_call(cx: Context, factors: Sequence[Node]) -> bool:
    """Whether a letter that would be a constant has an argument, as in f(x + y) and J(θ)."""
    own, bracket = symbol_of(factors[0]), _bracket(factors)
    if not own or not bracket or own.key in cx.scope or places.are_places(cx, bracket):
        return False
    if own.stem in cx.definitions or is_big(factors[0]):
        return False
    if own.letter in SCALARS:  # nobody brackets a lone letter to multiply by it
        is_argument = letter_of(bracket.items[0]) in ("t", "k", "n", "theta")
        return is_argument and bracket.bracket == "("
    is_numbered = isinstance(bracket.items[0], Number) and bracket.items[0].text.isdigit()
    is_scripted = own.letter in ("P", "p", "G") and (own.sub or own.sup)
    if is_numbered and (is_scripted or (own.letter in ("R", "r") and not cx.model)):
        return True
    if isinstance(bracket.items[0], Sum | Fraction) or bracket.bracket != "(":
        return own.letter in FUNCTIONS and own.letter != "h"
    try:
        return quantities.quantity(cx, factors[0], own, []).op == "num" and not cx.model
    except UnreadableError:
        return False


def _bracket(factors: Sequence[Node]) -> Group | None:
    """The one that follows the first factor, perhaps with a power on it."""
    node = factors[1] if factors[1:] else None
    node = node.base if isinstance(node, Script) else node
    return node if isinstance(node, Group) and node.bracket else None


def extent(cx: Context, factors: Sequence[Node], later: Later) -> int:
    """How many factors make one opaque piece; 0 if it is not even clear where that ends."""
    head, own, bracket = factors[0], symbol_of(factors[0]), _bracket(factors)
    if any(isinstance(x, Mark) and x.text in "…⋮" for x in factors):
        return 0
    if any(_is_transposed(x) for x in factors[: 1 + bool(bracket)]):
        return len(factors)  # the order of what follows matters
    if not own:
        return int(
            not isinstance(head, Group | Mark | Matrix | Relation | Sum | Product) and not bracket
        )
    if (
        is_big(head)
        or own.letter in ("∫", "limsup", "liminf")
        or (own.letter == "E" and not bracket)
    ):
        return 0 if binders.reaches(head, later) else len(factors)
    if bracket:
        is_factor = isinstance(bracket.items[0], Sum) and len(bracket.items + bracket.given) == 1
        is_scalar = own.letter.islower() and own.font != "text" and own.letter not in FUNCTIONS
        return 1 if is_factor and is_scalar and own.letter not in ("v", "q") else 2
    # A word or a macro beside other factors may be a bracket, an operator, or just a remark.
    return int(
        own.font != "text" or len(factors) == 1 or isinstance(factors[1:2] and factors[1], Mark)
    )


def _is_transposed(node: Node) -> bool:
    return isinstance(node, Script) and quantities.is_transpose(node.sup)
