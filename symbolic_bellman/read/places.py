"""States, actions, times and policies."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from flint import fmpq

from .. import limits
from ..errors import TooLargeError
from ..logic.terms import (
    ACTION,
    OPTIMAL,
    POLICY,
    RANDOM,
    RETURN,
    REWARD,
    STATE,
    WHOLE,
    Term,
    atom,
    index,
    offset,
    var,
)
from ..notation.syntax import (
    TIMES,
    Group,
    Mark,
    Name,
    Node,
    Number,
    Product,
    Relation,
    Script,
    Sum,
    factors_of,
    spelled,
    unwrapped,
    walk,
)
from ..notation.writing import signed, write
from .context import Context, refuse
from .symbols import POLICIES, SORTS, Symbol, is_command, is_policy, is_star, letter_of, symbol_of

LETTERS = {sort: op for op, sort in RANDOM.items()}


def whole(cx: Context, node: Node | None) -> Term | None:
    """A time or a count, such as t + k + 1, if the node is one."""
    match node:
        case Number(text) if text.isdigit():
            if len(text) > 9 or int(text) > limits.EXPONENT:
                raise TooLargeError(f"a power or an index may be at most {limits.EXPONENT:,}")
            return index(int(text))
        case Group(_, (inside,), ()):
            return whole(cx, inside)
        case Sum(signs, terms):
            found = [
                (-1 if sign == "-" else 1, whole(cx, term))
                for sign, term in zip(signs, terms, strict=True)
            ]
            return (
                index(*((sign, x) for sign, x in found if x)) if all(x for _, x in found) else None
            )
        case Product((Number(text) as number, *rest)) if whole(cx, number):
            rest = [factor for factor in rest if factor not in TIMES]
            inner = whole(cx, rest[0]) if len(rest) == 1 else None
            return inner and index((int(text), inner))
    symbol = symbol_of(node)
    if symbol and symbol.key in cx.scope:
        return index(cx.scope[symbol.key]) if cx.scope[symbol.key].sort == WHOLE else None
    if symbol and SORTS.get(symbol.letter) == WHOLE and not symbol.font and not symbol.sup:
        if symbol.sub and any((x := symbol_of(y)) and x.key in cx.scope for y in walk(symbol.sub)):
            return None  # t_i moves with i
        return index(var(symbol.key, WHOLE))
    return None


def moves(cx: Context, symbol: Symbol) -> bool:
    """Whether a script holds a variable that is bound, so that the name is no one thing."""
    inner = (symbol_of(x) for script in (symbol.sub, symbol.sup) if script for x in walk(script))
    return any(x and x.key in cx.scope for x in inner)


def policy(cx: Context, node: Node) -> Term:
    symbol = symbol_of(node)
    scripts = [x for x in (symbol.sub, symbol.sup) if x and spelled(x) != "D"] if symbol else []
    if is_star(node) or (symbol and symbol.is_plain and scripts and all(map(is_star, scripts))):
        return OPTIMAL
    if not symbol or symbol.letter not in POLICIES:
        refuse(node, "is not a policy")
    scripted = (symbol_of(x) for part in (symbol.sub, symbol.sup) if part for x in walk(part))
    if symbol.key not in cx.scope and any(x and x.key in cx.bound for x in scripted):
        refuse(node, "is a policy that changes within the formula")
    return cx.scope.get(symbol.key) or var(symbol.key, POLICY)


def time_of(cx: Context, symbol: Symbol) -> Term | None:
    """The time of S_t, A_t, R_{t+1} or G_t, with a reward counted at the time of its action."""
    t = whole(cx, symbol.sub) if symbol.is_plain and not symbol.sup else None
    if t and sort_of_letter(cx, symbol) == REWARD:
        return index(t, -cx.choose("reward_index"))
    return t


def sort_of_letter(cx: Context, symbol: Symbol) -> str | None:
    if symbol.font == "text":
        return None
    if symbol.key in cx.habits.states:
        return STATE
    return RETURN if symbol.letter == cx.habits.return_letter else SORTS.get(symbol.letter)


def name_in_model(cx: Context, node: Node, sort: str) -> Term | None:
    """`s_0` may name the state s0, and `\\text{Goal}` the state goal."""
    if not cx.model or isinstance(node, Relation):
        return None
    if sort not in cx.model.derived:
        actions = (choice.action for row in cx.model.choices for choice in row)
        names = list(dict.fromkeys(cx.model.states if sort == STATE else actions))
        loose = [_loosely(name) for name in names]
        unique = {
            key: name
            for key, name in zip(loose, names, strict=True)
            if key and len(names) < 5000 and loose.count(key) == 1
        }
        cx.model.derived[sort] = {name: name for name in names}, unique
    exact, unique = cx.model.derived[sort]
    text = spelled(node)
    if sort == STATE and (state := dict(cx.habits.abbreviations).get(text)):
        return Term("label", value=(state, sort))
    lone_letter = len(text) == 1 and text.lower() in "sax"
    for spelling in (text, text.removeprefix(sort[0] + "_")):
        if name := exact.get(spelling) or (
            not lone_letter and "'" not in text and unique.get(_loosely(spelling))
        ):
            return Term("label", value=(name, sort))
    return None


def _loosely(name: str) -> str:
    return re.sub(r"[\s_()]", "", normalize("NFKC", name)).casefold()


def sort_of(cx: Context, node: Node) -> str | None:
    """Whether the node is a state, an action, a reward or a return, going by its name."""
    node = unwrapped(node)
    if isinstance(node, Relation) and node.signs == ("=",):
        return sort_of(cx, node.sides[0]) or sort_of(cx, node.sides[1])
    first, *rest = factors_of(node)
    if letter_of(first) in ("argmax", "argmin") or (
        is_policy(first) and len(rest) == 1 and isinstance(rest[0], Group)
    ):
        return ACTION
    symbol = symbol_of(node)
    if symbol and symbol.key in cx.scope:
        return cx.scope[symbol.key].sort
    named = [sort for sort in (STATE, ACTION) if name_in_model(cx, node, sort)]
    if named:
        return named[0] if len(named) == 1 else None
    sort = symbol and sort_of_letter(cx, symbol)
    return sort if sort in LETTERS else STATE if letter_of(node) in ("i", "j") else None


def place(cx: Context, node: Node, sort: str) -> Term:
    """The state, action, reward or return that the node stands for."""
    node = unwrapped(node)
    if isinstance(node, Relation) and node.signs == ("=",):
        return event(cx, node, sort).value
    symbol = symbol_of(node)
    if symbol and symbol.key in cx.scope and cx.scope[symbol.key].sort == sort:
        return cx.scope[symbol.key]
    if sort in (STATE, ACTION) and (named := name_in_model(cx, node, sort)):
        return named
    first, *rest = factors_of(node)
    if (chosen := cx.grammar.action(cx, node)) and chosen.sort == sort:
        return chosen
    if (
        sort == ACTION
        and is_policy(first)
        and len(rest) == 1
        and isinstance(rest[0], Group)
        and not rest[0].given
    ):
        return atom("act", policy(cx, first), place(cx, rest[0], STATE))
    if sort in (REWARD, RETURN) and not symbol:
        return cx.read(node)
    is_named = symbol and symbol.key in cx.habits.states
    own = symbol and not is_named and symbol.key not in cx.scope and sort_of_letter(cx, symbol)
    if symbol and (own == sort or (sort == STATE and own == WHOLE and symbol.letter in "ij")):
        if t := time_of(cx, symbol):
            if not (
                cx.model and not t.args and symbol.letter.islower() and sort in (STATE, ACTION)
            ):
                return atom(LETTERS[sort], cx.path, t)
        elif not symbol.sub or whole(cx, symbol.sub):
            if (symbol.sup and not whole(cx, symbol.sup)) or moves(cx, symbol):
                refuse(node, "is not defined")
            return var(symbol.key, sort)
    is_name = isinstance(node, Name | Number | Script | Group | Mark) or all(
        isinstance(f, Name) for f in factors_of(node)
    )
    is_name = (is_name or spelled(node).lstrip("-").isdigit()) and not any(
        (x := symbol_of(part)) and (x.key in cx.scope or is_command(part)) for part in walk(node)
    )
    if (
        cx.model
        or sort not in (STATE, ACTION)
        or not is_name
        or (
            own in (STATE, ACTION)
            and own != sort
            and (spelled(node).islower() or "_" in spelled(node))
        )
    ):
        refuse(
            node,
            f"is not {'an' if sort == ACTION else 'a'} {sort}" + " of the model" * bool(cx.model),
        )
    return Term("label", value=(spelled(node), sort))


def arguments(cx: Context, nodes: Sequence[Node], sorts: Sequence[str]) -> list[Term]:
    """In the order of `sorts`. Q(a, s) is Q(s, a): names decide, and failing that position."""
    found = [sort_of(cx, node) for node in nodes]
    if (
        len(nodes) == 2
        and tuple(found) == (ACTION, STATE) == tuple(sorts[::-1])
        and (letter_of(nodes[1]).islower() or getattr(nodes[1], "sub", None))
    ):
        nodes = nodes[::-1]
    return [place(cx, node, sort) for node, sort in zip(nodes, sorts, strict=True)]


def are_places(cx: Context, node: Node | None) -> bool:
    """Whether a bracket holds arguments, as in r(s, a), and not a factor, as in r(1 + γ)."""
    if not isinstance(node, Group) or node.bracket not in "([{" or not node.bracket:
        return False
    if node.given or len(node.items) > 1:
        return True
    (item,) = node.items
    is_word = isinstance(item, Name) and item.font == "text"
    return is_word or isinstance(item, Relation) or sort_of(cx, item) in (STATE, ACTION)


class Event(NamedTuple):
    """That a random variable takes a value. With no time, its primes count the steps."""

    sort: str
    value: Term
    time: Term | None
    primes: int = 0
    stated: bool = False  # written as an equation, S_t = s


def event(cx: Context, node: Node, default: str | None = None) -> Event:
    variable = value = unwrapped(node)
    if isinstance(variable, Relation):
        if variable.signs != ("=",):
            refuse(node, "is not an event of the form S_t = s")
        variable, value = variable.sides
        if (
            letter_of(value).isupper()
            and letter_of(variable).islower()
            and getattr(value, "sub", None)
            and not getattr(variable, "sub", None)
        ):
            variable, value = value, variable
    symbol = symbol_of(variable)
    by_letter = symbol and variable is not value and sort_of_letter(cx, symbol)
    sort = by_letter if by_letter in LETTERS else sort_of(cx, variable) or default
    if sort not in LETTERS:
        refuse(node, "is not a state, action, reward or return")
    term = place(cx, value, str(sort))
    timed = (
        symbol
        and (variable is not value or term.op != "label")
        and sort_of_letter(cx, symbol) == sort
    )
    inner = (
        symbol
        if isinstance(variable, Name | Script)
        else symbol_of(unwrapped(factors_of(variable)[-1]))
    )
    time = time_of(cx, symbol) if symbol and timed else None
    if not symbol and inner and sort == ACTION and sort_of_letter(cx, inner) == STATE:
        time = time_of(cx, inner)  # π(s_t) is taken at time t
    return Event(str(sort), term, time, inner.primes if inner else 0, variable is not value)


def without_offset(time: Term) -> Term:
    return index(time, -offset(time))


def written(time: Term) -> Node:
    """A time as a syntax tree: t + 1."""
    weights = sorted(
        zip(time.value[1:], time.args, strict=True),
        key=lambda pair: (pair[0] < 0, pair[1].name != "t"),
    )
    terms = [write.term(fmpq(c), [Name(k.name)]) for c, k in weights]
    return signed(terms + [write(fmpq(offset(time)))] * bool(offset(time)))
