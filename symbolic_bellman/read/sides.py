"""The sides of a chain as terms, and its steps as claims."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..errors import UnreadableError
from ..logic.terms import (
    ACTION,
    END,
    FUNCTION,
    OPTIMAL,
    PATH,
    POLICY,
    STATE,
    ZERO,
    Claim,
    Term,
    atom,
    binder,
    closed_parts,
    minus,
    substitute,
    unused,
    var,
)
from ..notation.syntax import (
    Enclosed,
    Group,
    Node,
    Product,
    Script,
    Sum,
    children,
    factors_of,
    spelled,
    unwrapped,
    walk,
)
from ..read import places, vectors
from ..read.context import CHOICE, COLUMN, ROW, Context, IllTypedError, Notes
from ..read.symbols import (
    ACTION_VALUES,
    OTHER_VALUES,
    STATE_VALUES,
    VECTORS,
    is_policy,
    is_star,
    letter_of,
    symbol_of,
)

Side = Term | UnreadableError
_ENTRIES = {ROW: "s", CHOICE: "a", COLUMN: "s'"}


def is_action(node: Node) -> bool:
    node = unwrapped(node)
    first, *rest = factors_of(node.terms[0] if isinstance(node, Sum) else node)
    if letter_of(first) in ("argmax", "argmin"):
        return not isinstance(node, Sum) or node.signs[0] == "+"
    if (
        letter_of(first) in ("pi", "mu", "d")
        and not is_policy(getattr(first, "sup", None) if letter_of(first) == "d" else None)
        and not isinstance(node, Sum)
    ):
        return len(rest) == 1 and isinstance(rest[0], Group) and len(children(rest[0])) == 1
    return letter_of(node) == "a"


def read_side(cx: Context, node: Node | UnreadableError, as_action: bool = False) -> Side:
    if isinstance(node, UnreadableError):
        return node
    try:
        return places.place(cx, node, ACTION) if as_action and is_action(node) else cx.read(node)
    except UnreadableError as error:
        return error
    except RecursionError:
        return UnreadableError("it is nested too deeply")


class Sides(NamedTuple):
    """A chain under one reading: its sides, and what reading each of them drew on."""

    cx: Context
    terms: list[Side]
    notes: list[Notes]


def _read_chain(cx: Context, nodes: Sequence[Node | UnreadableError]) -> Sides:
    """The first side says which states and actions the chain is about."""
    start = None if isinstance(nodes[0], UnreadableError) else nodes[0]
    is_value = start is not None and letter_of(factors_of(start)[0]) in (
        *STATE_VALUES,
        *ACTION_VALUES,
    )
    as_action = not is_value and any(
        is_action(x) and (x is start or not symbol_of(x) and not is_policy(factors_of(x)[0]))
        for x in nodes
        if not isinstance(x, UnreadableError)
    )
    notes = [Notes() for _ in nodes]
    first = read_side(replace(cx, notes=notes[0]), nodes[0], as_action)
    if isinstance(first, Term):
        about = (
            closed_parts(first, STATE)
            + closed_parts(first, ACTION)
            + [v for v in first.free if v.sort == "reward"]
        )
        cx = replace(cx, fixed=frozenset(x for x in about if x not in _ENTRIES))
    others = zip(notes[1:], nodes[1:], strict=True)
    terms = [first, *(read_side(replace(cx, notes=own), x, as_action) for own, x in others)]
    cx = replace(cx, notes=Notes())
    for own in notes:
        cx.notes.update(own)
    return Sides(cx, terms, notes)


def _for_chain(cx: Context, nodes: Sequence[Node], seen: Sequence[Node]) -> Context:
    """With what the chain as a whole shows of its notation."""
    policies = {
        own.key
        for x in seen
        if (own := symbol_of(x))
        and own.letter == "pi"
        and not (is_star(own.sub) or is_star(own.sup))
    }
    policies -= {"pi"} if len(policies) == 2 and not _has_plain_policy(seen) else set()
    later = Counter(x for node in nodes if isinstance(node, Sum) for x in set(node.terms[1:]))
    letters = {letter_of(x) for x in seen}
    has_end = any(letter_of(x) == "S" and spelled(x).endswith("^+") for x in seen)
    return replace(
        cx,
        habits=cx.habits._replace(
            has_end=has_end,
            td_error="Q"
            if letters & {*ACTION_VALUES} and letters.isdisjoint(STATE_VALUES)
            else "V",
        ),
        on_pairs=_has_bare(nodes, ACTION_VALUES) and _has_bare(nodes, ("P",)),
        sequences=_sequences(nodes),
        named=var(policies.pop(), POLICY) if len(policies) == 1 else None,
        apart=frozenset(
            x
            for x, count in later.items()
            if count > 1 and any(x in getattr(y, "terms", ()) and not _has_max(y) for y in nodes)
        ),
    )


def _has_plain_policy(seen: Sequence[Node]) -> bool:
    """Whether π stands anywhere but as the base of π' or π_k."""
    bases = sum(isinstance(x, Script) and spelled(x.base) == "pi" for x in seen)
    return sum(spelled(x) == "pi" for x in seen if symbol_of(x)) > bases


def _has_both(seen: Sequence[Node]) -> bool:
    """Whether a letter stands both bare and with a policy, as V does in V ≤ V*."""
    bases = {id(x.base) for x in seen if isinstance(x, Script)}
    values = [
        own for x in seen if id(x) not in bases and (own := symbol_of(x)) and own.letter in "VvQq"
    ]
    bare = {own.letter for own in values if own.key == own.letter}
    return any(own.letter in bare for own in values if is_policy(own.sub) or is_policy(own.sup))


def _has_max(node: Node) -> bool:
    return any(letter_of(x) in ("max", "min") for x in walk(node))


def read_chain(cx: Context, nodes: Sequence[Node | UnreadableError], ordered: bool) -> Sides:
    """Where a chain compares functions, an undecorated V is one of them."""
    parsed = [node for node in nodes if not isinstance(node, UnreadableError)]
    seen = [x for node in parsed for x in walk(node)]
    read = _read_chain(_for_chain(cx, parsed, seen), nodes)
    cx, sides, _ = read
    measured = any(isinstance(x, Enclosed) for x in seen)
    if "bare_value" not in cx.notes.choices and not any(letter_of(x) in VECTORS for x in seen):
        return read
    terms = Term("add", [side for side in sides if isinstance(side, Term)])
    others = any(
        v.sort == FUNCTION
        and v.name[0] in (*STATE_VALUES, *ACTION_VALUES, *OTHER_VALUES)
        and not v.name.endswith("_0")
        for v in terms.free
    )
    named = any(
        (own := symbol_of(x))
        and own.letter in (*STATE_VALUES, *ACTION_VALUES)
        and (is_policy(own.sub) or is_policy(own.sup))
        for x in seen
    )
    episodic = END in terms.free and any(v.sort == PATH for v in terms.free)
    vectorial = (
        measured
        and any(letter_of(x) in VECTORS for x in seen)
        and any(isinstance(x, Enclosed) and x.sign == "‖" for x in seen)
    )
    if (
        others
        or cx.notes.about_functions
        or episodic
        or vectorial
        or (cx.notes.operator and (measured or ordered))
        or (named and (measured or ((ordered or cx.notes.operator) and _has_both(seen))))
    ):
        return _read_chain(replace(cx, about_functions=True, fixed=frozenset()), nodes)
    return read


def _sequences(nodes: Sequence[Node]) -> frozenset[str]:
    """The names that occur both as V_0 and as V_k. Elsewhere V_1 and V_2 are any two functions."""
    starts, runs = set(), set()
    for own in (symbol_of(x) for node in nodes for x in walk(node)):
        if own and own.letter in (*STATE_VALUES, *ACTION_VALUES):
            for script in (spelled(unwrapped(x)) for x in (own.sub, own.sup) if x):
                if script == "0":
                    starts.add(own.stem)
                elif script[:1] in ("k", "n", "t"):
                    runs.add(own.stem)
    return frozenset(starts & runs)


def _has_bare(nodes: Sequence[Node], letters: Sequence[str]) -> bool:
    """Whether one of the letters stands with no arguments."""
    for node in nodes:
        inside = list(walk(node))
        called = {
            id(a)
            for x in inside
            if isinstance(x, Product)
            for a, b in zip(x.factors, x.factors[1:], strict=False)
            if isinstance(b, Group) and (b.given or len(b.items) > 1)
        }
        bases = {id(x.base) for x in inside if hasattr(x, "base")}
        for x in inside:
            own = symbol_of(x)
            if (
                own
                and own.letter in letters
                and id(x) not in called | bases
                and (own.sub is None or is_policy(own.sub) or own.letter != "P")
            ):
                return True
    return False


def claim_of(
    cx: Context, left: Term, sign: str, right: Term, fixed: Collection[Term] = ()
) -> Claim:
    """Vectors are compared entry by entry. Actions are equal if one is as good as the other.

    The entry is none of those that a hypothesis has `fixed`.
    """
    if ACTION in (left.sort, right.sort):
        return _about_actions(left, sign, right)
    if ROW in left.free | right.free:
        left, right = vectors.as_vector(cx, left), vectors.as_vector(cx, right)
    left, right = _at_place_of(left, right), _at_place_of(right, left)
    for vector, other in ((left, right), (right, left)):
        missing = {v.sort for v in vectors.indices(vector)} - {
            v.sort for v in vectors.indices(other)
        }
        if any(closed_parts(other, sort) for sort in missing) or (
            COLUMN in vector.free and vectors.indices(other) and COLUMN not in other.free
        ):
            raise UnreadableError(
                "one side is a vector or a matrix and the other is not; is an argument missing?"
            )
    taken = left.free.union(right.free, fixed)
    names = {
        v: var(name if var(name, v.sort) not in taken else f"{name}''", v.sort)
        for v, name in _ENTRIES.items()
    }
    left, right = substitute(left, names), substitute(right, names)
    if sign in "≥>":
        return Claim(right, "≤" if sign == "≥" else "<", left)
    return Claim(left, "=" if sign in "≐≕" else sign, right)


def _at_place_of(value: Term, other: Term) -> Term:
    """In v_π ≤ max q(s, a), a lone value function is meant at s."""
    states = [v for v in other.free if v.sort == STATE]
    is_lone = value.op == "V" and value.args[1] == ROW and not vectors.indices(other)
    return substitute(value, {ROW: states[0]}) if is_lone and len(states) == 1 else value


def _about_actions(left: Term, sign: str, right: Term) -> Claim:
    if left.sort != right.sort:
        if {left.op, right.op} & {"V", "Q"} and "act" in (left.op, right.op) and sign in "<≤>≥":
            raise IllTypedError("a policy gives an action, where a value belongs")
        if "max" not in (left.op, right.op):
            raise UnreadableError("an action is compared with a number")
        raise IllTypedError("max gives a value, where an action belongs; argmax gives the action")
    if sign in "=≐" and left.op == "act" and left.args[0] == OPTIMAL:
        s = left.args[1]
        return Claim(atom("V", OPTIMAL, s), "=", atom("Q", OPTIMAL, s, right))
    if sign in "=≐" and left.op == right.op == "argmax":  # the same actions, so the same gaps
        (a,), (b,) = left.bound, right.bound
        x = unused(ACTION, left, right)
        shortfalls = (
            minus(binder("max", v, best.args[0]), substitute(best.args[0], {v: x}))
            for v, best in ((a, left), (b, right))
        )
        first, second = (atom("is", gap, ZERO) for gap in shortfalls)
        return Claim(first, "=", second)
    for best, other in ((left, right), (right, left)) if sign in "=≐" else ():
        if best.op == "argmax":
            (a,), (value,) = best.bound, best.args
            return Claim(binder("max", a, value), "=", substitute(value, {a: other}))
    if sign not in "=≐":
        raise UnreadableError("actions are not ordered")
    return Claim(atom("is", left, right), "=", atom("is", left, left))
