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
    Script,
    Sum,
    children,
    factors_of,
    is_big,
    items_of,
    product,
    spelled,
    walk,
)
from . import places, spaces
from .context import CHOICE, COLUMN, ROW, Context, Later, refuse
from .symbols import SETS, Symbol, letter_of, script_parts, symbol_of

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
    if symbol.letter == "sum" and not symbol.sub and (power := _exponent(cx, factors)):
        symbol = symbol._replace(sub=power)
    variables, limits, ranges = _variables(cx, symbol, factors)
    if symbol.letter != "sum" and any(node in cx.apart for _, node in later):
        later = []
    body = _body(cx, variables, factors, later)
    weights = [x for v, item in ranges if (x := _weight(cx, v, item, body))]
    if weights and symbol.letter != "sum":
        refuse(head, "runs over only some of its values")
    body = mul(*weights, body)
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


def reaches(head: Node, later: Later) -> bool:
    """Whether a later term uses a variable of this operator."""
    items = (
        x.sides[0] if isinstance(x, Relation) else x for x in items_of(getattr(head, "sub", None))
    )
    keys = [own.key for item in items if (own := symbol_of(item))]
    return any(uses(node, key) for _, node in later for key in keys)


def largest(values: Sequence[Term], lowest: bool) -> Term:
    """max(x, y) = (x + y + |x − y|)/2."""
    best = values[0]
    for value in values[1:]:
        spread = atom("abs", minus(best, value))
        best = mul(
            num(terms.ONE.value / 2), add(best, value, negative(spread) if lowest else spread)
        )
    return best


def _exponent(cx: Context, factors: Sequence[Node]) -> Node | None:
    """The k of a bare Σ γ^k."""
    power = (
        factors[0].sup
        if isinstance(factors[0], Script) and letter_of(factors[0]) == "gamma"
        else None
    )
    return power if letter_of(power) in ("k", "t") and letter_of(power) not in cx.scope else None


def _weight(cx: Context, v: Term, item: Relation, body: Term) -> Term | None:
    """What keeps a variable in the range that its subscript gives it, if anything needs to."""
    if item.signs == ("≠",):
        return minus(terms.ONE, atom("is", v, places.place(cx, item.sides[1], v.sort)))
    return spaces.membership(cx, v, item.sides[1], body)


def _variables(
    cx: Context, symbol: Symbol, factors: Sequence[Node]
) -> tuple[dict[str, Term], Range, list[tuple[Term, Relation]]]:
    """The variables by their spellings, the limits of a series, and any ranges."""
    items = list(items_of(symbol.sub))
    if len(items) == 1 and (limits := _limits(cx, items[0], symbol.sup, factors)):
        k = var(limits[0], WHOLE)
        return {k.name: k}, limits[1], []
    variables: dict[str, Term] = {}
    ranges: list[tuple[Term, Relation]] = []
    for item in items:
        named = within = None
        if isinstance(item, Relation) and item.signs in (("∈",), ("≠",)) and not symbol.sup:
            within, item = item, item.sides[0]
            if isinstance(item, Group):
                if any(letter_of(x) not in SETS for x in walk(within.sides[1]) if symbol_of(x)):
                    refuse(within.sides[1], "is not a set of states, actions or rewards")
                within = None
            elif within.signs == ("∈",):
                named = spaces.sort_of_members(within.sides[1])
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
            ranges += [(variables[own.key], within)] if within else []
            if own.key in "ij":
                if _mentions(factors, f"a_{own.key}") and not _mentions(factors, f"s_{own.key}"):
                    variables[own.key] = variables[f"a_{own.key}"] = var(f"a_{own.key}", ACTION)
                else:
                    variables[f"s_{own.key}"] = variables[own.key]
    return variables, None, ranges


def _mentions(factors: Sequence[Node], key: str) -> bool:
    return any(uses(factor, key) for factor in factors)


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
        if isinstance(upper, Relation) and upper.sides[:-1] == item.sides[:1]:  # up to t = ∞
            upper = upper.sides[1]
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
    if len(factors) == 1 and isinstance(factors[0], Group):  # a bracket says where it ends
        own = []
    reach = max(
        (n + 1 for n, (_, node) in enumerate(later) if any(uses(node, key) for key in own)),
        default=0,
    )
    signs, nodes = zip(("+", product(*factors)), *later[:reach], strict=True)
    inner = cx.binding(variables)
    if reach:
        del later[:reach]
        return inner.read(Sum("".join(signs), nodes))
    return cx.grammar.product(inner, factors, later)


def uses(node: Node, key: str) -> bool:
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
            if symbol.key == key or any(uses(part, key) for part in scripts):
                return True
        elif any(uses(child, key) for child in children(factor)):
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
