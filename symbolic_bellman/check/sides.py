"""The sides of a chain as terms, and its steps as claims."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..errors import UnreadableError
from ..logic.terms import (
    ACTION,
    FUNCTION,
    OPTIMAL,
    PATH,
    STATE,
    Claim,
    Term,
    atom,
    binder,
    closed_parts,
    substitute,
    var,
)
from ..notation.syntax import Enclosed, Group, Node, Product, factors_of, spelled, unwrapped, walk
from ..read import places, vectors
from ..read.context import CHOICE, COLUMN, ROW, Context, IllTypedError, Notes
from ..read.symbols import (
    ACTION_VALUES,
    OTHER_VALUES,
    STATE_VALUES,
    VECTORS,
    is_policy,
    letter_of,
    symbol_of,
)
from ..refute.cases import END

Side = Term | UnreadableError
_ENTRIES = {ROW: "s", CHOICE: "a", COLUMN: "s'"}


def is_action(node: Node) -> bool:
    first, *rest = factors_of(unwrapped(node))
    if is_policy(first) and letter_of(first) in ("pi", "mu"):
        return (
            len(rest) == 1
            and isinstance(rest[0], Group)
            and len(rest[0].items + rest[0].given) == 1
        )
    return letter_of(first) in ("argmax", "argmin") or (letter_of(first) == "a" and not rest)


def read_side(cx: Context, node: Node | UnreadableError, as_action: bool = False) -> Side:
    if isinstance(node, UnreadableError):
        return node
    try:
        return places.place(cx, node, ACTION) if as_action and is_action(node) else cx.read(node)
    except UnreadableError as error:
        return error
    except RecursionError:
        return UnreadableError("it is nested too deeply")


def read_chain(cx: Context, nodes: Sequence[Node | UnreadableError]) -> tuple[Context, list[Side]]:
    """The first side says which states and actions the chain is about."""
    parsed = [node for node in nodes if not isinstance(node, UnreadableError)]
    cx = replace(cx, on_pairs=_has_bare(parsed, ACTION_VALUES) and _has_bare(parsed, ("P",)))
    cx = replace(cx, sequences=_sequences(parsed))
    as_action = not isinstance(nodes[0], UnreadableError) and is_action(nodes[0])
    first = read_side(cx, nodes[0], as_action)
    if isinstance(first, Term):
        about = (
            closed_parts(first, STATE)
            + closed_parts(first, ACTION)
            + [v for v in first.free if v.sort == "reward"]
        )
        cx = replace(cx, fixed=frozenset(x for x in about if x not in _ENTRIES))
    return cx, [first, *(read_side(cx, node, as_action) for node in nodes[1:])]


def read_in_context(
    cx: Context, nodes: Sequence[Node | UnreadableError], ordered: bool
) -> tuple[Context, list[Side]]:
    """Where a chain compares functions, an undecorated V is one of them."""
    cx, sides = read_chain(cx, nodes)
    seen = [x for node in nodes if not isinstance(node, UnreadableError) for x in walk(node)]
    measured = any(isinstance(x, Enclosed) for x in seen)
    if "bare_value" not in cx.notes.choices and not any(letter_of(x) in VECTORS for x in seen):
        return cx, sides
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
        or episodic
        or vectorial
        or (cx.notes.operator and (measured or ordered))
        or (measured and named)
    ):
        return read_chain(
            replace(cx, about_functions=True, notes=Notes(), fixed=frozenset()), nodes
        )
    return cx, sides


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


def claim_of(cx: Context, left: Term, sign: str, right: Term) -> Claim:
    """Vectors are compared entry by entry. Actions are equal if one is as good as the other."""
    if ACTION in (left.sort, right.sort):
        return _about_actions(left, sign, right)
    if ROW in left.free | right.free:
        left, right = vectors.as_vector(cx, left), vectors.as_vector(cx, right)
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
    taken = left.free | right.free
    names = {
        v: var(name if var(name, v.sort) not in taken else f"{name}''", v.sort)
        for v, name in _ENTRIES.items()
    }
    left, right = substitute(left, names), substitute(right, names)
    if sign in "≥>":
        return Claim(right, "≤" if sign == "≥" else "<", left)
    return Claim(left, "=" if sign in "≐≕" else sign, right)


def _about_actions(left: Term, sign: str, right: Term) -> Claim:
    if left.sort != right.sort:
        if "max" not in (left.op, right.op):
            raise UnreadableError("an action is compared with a number")
        raise IllTypedError("max gives a value, where an action belongs; argmax gives the action")
    if sign in "=≐" and left.op == "act" and left.args[0] == OPTIMAL:
        s = left.args[1]
        return Claim(atom("V", OPTIMAL, s), "=", atom("Q", OPTIMAL, s, right))
    for best, other in ((left, right), (right, left)) if sign in "=≐" else ():
        if best.op == "argmax":
            (a,), (value,) = best.bound, best.args
            return Claim(binder("max", a, value), "=", substitute(value, {a: other}))
    if sign not in "=≐":
        raise UnreadableError("actions are not ordered")
    return Claim(atom("is", left, right), "=", atom("is", left, left))
