"""Names that a document defines, and their later uses."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import cache

from ..errors import TooLargeError, UnreadableError
from ..logic.terms import (
    ACTION,
    FUNCTION,
    NUMBER,
    POLICY,
    STATE,
    WHOLE,
    Term,
    atom,
    binder,
    gap_between,
    index,
    multiple,
    offset,
    substitute,
    unused,
    var,
)
from ..notation import printer
from ..notation.parser import read
from ..notation.syntax import Group, Node, Relation, Sum, factors_of, spelled, unwrapped, walk
from . import places, vectors
from .context import CHOICE, FREE_PATH, ROW, Context, Definition, refuse
from .symbols import (
    ACTION_VALUES,
    FUNCTIONS,
    OTHER_VALUES,
    STATE_VALUES,
    VECTORS,
    Symbol,
    is_policy,
    is_star,
    letter_of,
    script_parts,
    symbol_of,
)

# What these names mean until a document says otherwise.
CUSTOMARY = {
    "delta": (
        r"\delta_t = R_{t+1} + \gamma V(S_{t+1}) - V(S_t)",
        r"\delta_t^\pi = R_{t+1} + \gamma V^\pi(S_{t+1}) - V^\pi(S_t)",
        r"\delta = r + \gamma V(s') - V(s)",
        r"\delta^\pi = r + \gamma V^\pi(s') - V^\pi(s)",
    ),
    "G": (
        r"G_{t:h} = \sum_{k=t}^{h-1} \gamma^{k-t} R_{k+1} + \gamma^{h-t} V(S_h)",
        r"G_t^{(n)} = \sum_{k=0}^{n-1} \gamma^k R_{t+k+1} + \gamma^n V(S_{t+n})",
    ),
}
OPERANDS = (*STATE_VALUES, *ACTION_VALUES, *OTHER_VALUES, *FUNCTIONS, *VECTORS)
Slots = list[tuple[str, Node]]


def slots_of(symbol: Symbol, bracket: Node | None = None) -> Slots:
    """A policy or a star may stand above or below."""
    found = [
        ("policy" if is_policy(x) else where, x)
        for where, script in (("sub", symbol.sub), ("sup", symbol.sup))
        for x in script_parts(script)
    ]
    found = [
        ("sup()" if where == "sup" and isinstance(x, Group) else where, unwrapped(x))
        for where, x in found
    ]
    found += (
        [("call", x) for x in (*bracket.items, *bracket.given)]
        if isinstance(bracket, Group)
        else []
    )
    return sorted(found, key=lambda slot: slot[0])


def _matched(cx: Context, definition: Definition, slots: Slots) -> dict[Term, Term] | None:
    if [where for where, _ in definition.slots] != [where for where, _ in slots]:
        return None
    values = {FREE_PATH: cx.path}
    for (_, expected), (_, node) in zip(definition.slots, slots, strict=True):
        if isinstance(expected, str):
            if expected != ("*" if is_star(node) else spelled(node)):
                return None
        elif expected.sort == WHOLE:
            if (n := places.whole(cx, node)) is None:
                return None
            values[expected] = n
        elif expected.sort == POLICY:
            if not is_policy(node) or (is_star(node) and definition.operand):
                return None
            values[expected] = places.policy(cx, node)
        else:
            values[expected] = places.place(cx, node, expected.sort)
    return values


def find(
    cx: Context, symbol: Symbol, bracket: Node | None = None, customary: bool = True
) -> tuple[Definition, dict[Term, Term], bool] | None:
    """The latest definition that fits, its parameters' values, and whether it takes the bracket."""
    known = cx.definitions.get(symbol.stem, [])
    if (
        customary
        and symbol.stem in CUSTOMARY
        and not (symbol.letter == "G" and len(slots_of(symbol)) < 2)
    ):
        shape = [where for where, _ in slots_of(symbol)]
        usual = replace(
            cx,
            reading=cx.reading._replace(reward_index=1, discount="gamma"),
            habits=cx.habits._replace(return_letter="G", value_letters=STATE_VALUES),
            definitions={},
            scope={},
            model=None,
        )
        heads = (
            formula.sides
            for formula in _customary(symbol.stem)
            if shape == [w for w, _ in slots_of(symbol_of(formula.sides[0]) or symbol)]
        )
        known = [
            define(usual, sides[0], sides[1], f"the usual meaning of {printer.text(sides[0])}")
            for sides in heads
        ] + known
    for definition in reversed(known):
        called = any(where == "call" for where, _ in definition.slots)
        if (
            values := _matched(cx, definition, slots_of(symbol, bracket if called else None))
        ) is not None:
            return definition, values, called
    return None


@cache
def _customary(stem: str) -> list[Relation]:
    return [formula for text in CUSTOMARY[stem] if isinstance(formula := read(text), Relation)]


def use(cx: Context, symbol: Symbol, following: list[Node], sort: str = NUMBER) -> Term | None:
    """What a defined name stands for. A bracket of its parameters is taken from `following`."""
    found = find(cx, symbol, following[0] if following else None)
    if (
        not found
        or (found[0].operand and not found[0].is_sequence)
        or (found[0].body.sort == ACTION) != (sort == ACTION)
    ):
        return None
    definition, values, called = found
    del following[:called]
    cx.notes.definitions[definition.label] = None
    if not definition.is_sequence:
        return substitute(definition.body, values)
    (n,) = (value for parameter, value in values.items() if parameter.sort == WHOLE)
    if definition.standard:
        return iterated(
            substitute(definition.standard, values),
            n,
            atom("apply", var(f"{symbol.stem}_0", FUNCTION), ROW),
        )
    if not n.args or offset(n) < 0:
        refuse(symbol.node, "is given only by a rule that is no Bellman operator on V")
    if offset(n) > 6:
        raise TooLargeError("a sequence is followed for at most six steps")
    term = atom(
        "apply",
        var(f"{symbol.stem}_{spelled(places.written(places.without_offset(n)))}", FUNCTION),
        *(v for v in (ROW, CHOICE) if v in definition.body.free),
    )
    for _ in range(offset(n)):
        term = applied(definition, values, term)
    return term


def iterated(policy: Term, n: Term, vector: Term) -> Term:
    x = unused(STATE, vector, policy)
    return binder("iterate", x, substitute(vector, {ROW: x}), policy, n, ROW)


def applied(definition: Definition, values: dict[Term, Term], operand: Term) -> Term:
    assert definition.operand
    function = Term("lambda", [operand], bound=[ROW, CHOICE])
    return substitute(definition.body, {**values, definition.operand: function})


def head_of(cx: Context, node: Node) -> tuple[Symbol, Symbol | None, Group | None] | None:
    """A name, the function that it acts on if it is an operator, and its arguments."""
    factors = list(factors_of(node))
    if isinstance(factors[0], Group) and len(factors) == 2 and len(factors[0].items) == 1:
        factors[:1] = factors_of(factors[0].items[0])
    symbol, operand = symbol_of(factors.pop(0)), None
    if (
        factors
        and letter_of(inner := unwrapped(factors[0])) in OPERANDS
        and not (isinstance(factors[0], Group) and letter_of(inner) in VECTORS)
    ):
        operand = symbol_of(inner)
        del factors[0]
        if operand and (operand.sub or operand.sup or operand.primes):
            return None
    bracket = factors[0] if factors and isinstance(factors[0], Group) else None
    if not symbol or len(factors) > bool(bracket):
        return None
    if bracket and not all(symbol_of(x) for x in (*bracket.items, *bracket.given)):
        return None
    return symbol, operand, bracket


def _new_variable(n: Term, known: Collection[Term]) -> Term | None:
    """The one variable of an index that is not yet a parameter, if it stands there just once."""
    new = [v for v in n.args if v not in known]
    return new[0] if len(new) == 1 and multiple(n, new[0]) == 1 else None


def define(cx: Context, left: Node, right: Node, label: str, sort: str = NUMBER) -> Definition:
    """`left` must have a head. Its bare variables become parameters."""
    head = head_of(cx, left)
    assert head
    symbol, operand_symbol, bracket = head
    scope: dict[str, Term] = {}
    slots: list[tuple[str, Term | str]] = []
    solved: dict[Term, Term] = {}
    operand = previous = None
    for where, node in slots_of(symbol, bracket):
        own, n = symbol_of(node), places.whole(cx, node) if where != "call" else None
        kind = own and (
            POLICY
            if is_policy(node)
            else WHOLE
            if n
            else places.sort_of(replace(cx, model=None), node)
        )
        counted = n and len(n.args) == 1 and symbol.letter in OPERANDS and where != "policy"
        if (
            counted
            and n
            and any(symbol.stem == x.stem for part in walk(right) if (x := symbol_of(part)))
        ):
            operand = var("operand", FUNCTION)
            previous = (symbol.stem, index(n, -1), operand)
            slots.append((where, n.args[0]))
        elif (
            own
            and kind
            and (where == "call" or own.key == own.letter or kind == POLICY and own.key == "pi'")
            and not is_star(own.sub)
            and not is_star(own.sup)
        ):
            scope[own.key] = var(own.key, kind)
            slots.append((where, scope[own.key]))
        elif n and len(n.args) == 2 and (step := _new_variable(n, scope.values())):
            # G_{t:t+n} is G_{t:h}, with h − t for n.
            end, scope[step.name] = var("%end", WHOLE), step
            solved[step] = gap_between(end, gap_between(n, index(step)))
            slots.append((where, end))
        elif isinstance(node, Sum):
            raise UnreadableError(
                f"{spelled(left)} cannot be defined with {spelled(node)} as its index"
            )
        else:
            slots.append((where, "*" if is_star(node) else spelled(node)))
    if operand_symbol:
        operand = scope[operand_symbol.key] = var("operand", FUNCTION)
    # Parameters are not bound variables to the reader: an E with no policy keeps the usual one.
    inner = replace(
        cx,
        scope={k: v for k, v in scope.items() if v.sort != POLICY},
        path=FREE_PATH,
        previous=previous,
        fixed=frozenset(scope.values()),
    )
    body = places.place(inner, right, ACTION) if sort == ACTION else inner.read(right)
    body = substitute(body, solved)
    if ROW in body.free:
        body = vectors.as_vector(inner, body)
    called = [slot for where, slot in slots if where == "call"]
    if sort != ACTION and [getattr(slot, "sort", "") for slot in called] in (
        [STATE],
        [STATE, ACTION],
    ):
        if ROW in body.free:
            refuse(right, "is a vector, where a number belongs")
        at = {
            slot: v
            for slot, v in zip(called, (ROW, CHOICE), strict=False)
            if isinstance(slot, Term)
        }
        body = Term(
            "sum",
            [
                substitute(body, at),
                *(atom("is", v, v) for slot, v in at.items() if slot not in body.free),
            ],
        )
        slots = [slot for slot in slots if slot[0] != "call"]
    return Definition(symbol.stem, tuple(slots), body, label, operand, None, previous is not None)
