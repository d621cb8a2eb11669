"""Σ, max, min, argmax and lim: what they bind, and how far they reach."""

from __future__ import annotations

from collections.abc import Sequence

from ..logic import terms
from ..logic.terms import (
    ACTION,
    POLICY,
    REWARD,
    STATE,
    WHOLE,
    Term,
    add,
    atom,
    binder,
    index,
    minus,
    mul,
    negative,
    num,
    total,
    var,
)
from ..notation.syntax import (
    INFINITY,
    Enclosed,
    Group,
    Node,
    Relation,
    Sum,
    children,
    factors_of,
    is_big,
    items_of,
    product,
    spelled,
    walk,
)
from . import places
from .context import CHOICE, COLUMN, ROW, Context, refuse
from .symbols import SETS, Symbol, letter_of, script_parts, symbol_of

Later = list[tuple[str, Node]]  # the signed terms that follow, of which a binder may take some
Range = tuple[Term, Term] | None


def big(cx: Context, head: Node, factors: Sequence[Node], later: Later) -> Term:
    symbol = symbol_of(head)
    if not symbol or not factors or symbol.letter == "prod":
        refuse(head, "has nothing to act on" if not factors else "is not read")
    if symbol.letter == "lim":
        if not (
            isinstance(symbol.sub, Relation)
            and symbol.sub.signs == ("→",)
            and spelled(symbol.sub.sides[1]) == "∞"
        ):
            refuse(head, "is read only as k → ∞")
        k = var(spelled(symbol.sub.sides[0]), WHOLE)
        return binder("limit", k, _body(cx, {k.name: k}, factors, later))
    variables, limits = _variables(cx, symbol, factors)
    body = _body(cx, variables, factors, later)
    bound = list(dict.fromkeys(variables.values())) or _implied(cx, head, symbol, body)
    if symbol.letter == "sum":
        return binder("series", bound[0], body, *limits) if limits else total(bound, body)
    if limits:
        refuse(head, "over whole numbers is not read")
    lowest = symbol.letter in ("min", "inf", "argmin")
    top = Term(
        "argmax" if symbol.letter.startswith("arg") else "max",
        [negative(body) if lowest else body],
        bound=bound,
    )
    if top.op == "argmax" and len(bound) > 1:
        refuse(head, "over several variables is not read")
    return negative(top) if lowest and top.op == "max" else top


def best_choice(cx: Context, head: Node, factors: Sequence[Node]) -> Term:
    return big(cx, head, factors, [])


def largest(values: Sequence[Term], lowest: bool) -> Term:
    """max(x, y) = (x + y + |x − y|)/2."""
    best = values[0]
    for value in values[1:]:
        spread = atom("abs", minus(best, value))
        best = mul(
            num(terms.ONE.value / 2), add(best, value, negative(spread) if lowest else spread)
        )
    return best


def _variables(
    cx: Context, symbol: Symbol, factors: Sequence[Node]
) -> tuple[dict[str, Term], Range]:
    items = list(items_of(symbol.sub))
    if len(items) == 1 and (limits := _limits(cx, items[0], symbol.sup, factors)):
        k = var(limits[0], WHOLE)
        return {k.name: k}, limits[1]
    variables: dict[str, Term] = {}
    for item in items:
        named = None
        if isinstance(item, Relation) and item.signs == ("∈",):
            item, space = item.sides
            head, *rest = factors_of(space)
            if letter_of(head) not in SETS or (
                rest and not isinstance(rest[0], Group) and not isinstance(item, Group)
            ):
                refuse(space, "is not a set of states, actions or rewards")
            named = None if isinstance(item, Group) else SETS[letter_of(head)]
        elif _counts_states(item, symbol.sup, factors):
            item = item.sides[0] if isinstance(item, Relation) else item
        elif symbol.sup:
            refuse(symbol.node, "has limits that are not understood")
        for node in item.items if isinstance(item, Group) else script_parts(item):
            own = symbol_of(node)
            sort = own and (
                named or (STATE if own.letter in "ij" else places.sort_of_letter(cx, own))
            )
            if (
                not own
                or not sort
                or sort == WHOLE
                or (sort == POLICY and symbol.letter == "sum")
                or "cal" in own.font
            ):
                refuse(node, "is not a variable to sum or maximise over")
            variables[own.key] = var(own.key, sort)
            if own.key in "ij":
                if _mentions(factors, f"a_{own.key}") and not _mentions(factors, f"s_{own.key}"):
                    variables[own.key] = variables[f"a_{own.key}"] = var(f"a_{own.key}", ACTION)
                else:
                    variables[f"s_{own.key}"] = variables[own.key]
    return variables, None


def _mentions(factors: Sequence[Node], key: str) -> bool:
    return any(_uses(factor, key) for factor in factors)


def _counts_states(item: Node, upper: Node | None, factors: Sequence[Node]) -> bool:
    """Σ_{j=1}^N, where j numbers the states."""
    if not (
        isinstance(item, Relation)
        and item.signs == ("=",)
        and spelled(item.sides[1]) == "1"
        and upper
    ):
        return False
    name, inside = (
        spelled(item.sides[0]),
        [spelled(x) for factor in factors for x in walk(factor) if not children(x) or symbol_of(x)],
    )
    as_state = name in ("i", "j") and any(x in ("P", "p", "T") for x in inside)
    return (
        isinstance(upper, Enclosed)
        and letter_of(upper.body) in ("S", "A")
        or (as_state and spelled(upper) in "Nn")
    )


def _limits(
    cx: Context, item: Node, upper: Node | None, factors: Sequence[Node]
) -> tuple[str, tuple[Term, Term]] | None:
    """From k = a with an upper limit, from k ≥ a, or from a bare k, which runs from 0 for ever."""
    name, low = item, index(0)
    if isinstance(item, Relation):
        if item.signs not in (("=",), ("≥",), (">",)) or _counts_states(item, upper, factors):
            return None
        start = places.whole(cx, item.sides[1])
        if start is None:
            refuse(item, "is not a whole number to start from")
        name, low = item.sides[0], index(start, int(item.signs == (">",)))
    elif letter_of(item) not in ("t", "k", "l", "n"):
        return None
    high = (
        terms.INFINITY
        if upper is None or spelled(upper) in (INFINITY.text, "inf")
        else places.whole(cx, upper)
    )
    own = symbol_of(name)
    if high is None or own is None:
        refuse(upper or item, "is not a whole number")
    return own.key, (low, high)


def _body(cx: Context, variables: dict[str, Term], factors: Sequence[Node], later: Later) -> Term:
    """The product that follows, and later terms that use a variable with no other meaning."""
    own = [key for key, v in variables.items() if key not in cx.scope and v not in cx.fixed]
    reach = max(
        (n + 1 for n, (_, node) in enumerate(later) if any(_uses(node, key) for key in own)),
        default=0,
    )
    signs, nodes = zip(("+", product(*factors)), *later[:reach], strict=True)
    inner = cx.binding(variables)
    if reach:
        del later[:reach]
        return inner.read(Sum("".join(signs), nodes))
    from .expressions import multiplied

    return multiplied(inner, factors, later)


def _uses(node: Node, key: str) -> bool:
    """Whether the variable occurs in the node, other than where it is bound again."""
    for factor in factors_of(node):
        symbol = symbol_of(factor)
        if symbol and (is_big(factor) or symbol.letter == "E"):
            heads = (
                item.sides[0] if isinstance(item, Relation) else item
                for item in items_of(symbol.sub)
            )
            if any(key == own.key for head in heads for x in walk(head) if (own := symbol_of(x))):
                return False
        if symbol:
            scripts = (part for part in (symbol.sub, symbol.sup) if part)
            if symbol.key == key or any(_uses(part, key) for part in scripts):
                return True
        elif any(_uses(child, key) for child in children(factor)):
            return True
    return False


def _implied(cx: Context, head: Node, symbol: Symbol, body: Term) -> list[Term]:
    """With no subscript, it binds the variables that nothing else accounts for."""
    sorts = (STATE, ACTION, REWARD) if symbol.letter == "sum" else (ACTION,)
    loose = [
        v
        for v in body.free - {ROW, COLUMN, CHOICE}
        if v.sort in sorts and not cx.knows(v) and v.name != "s"
    ]
    if not loose:
        refuse(head, "does not say what it runs over")
    return sorted(loose, key=repr)
