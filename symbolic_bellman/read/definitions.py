"""Names that a document defines, and their later uses."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache

from ..errors import TooLargeError, UnreadableError
from ..logic.kernel.rewriting import Rewriter
from ..logic.kernel.theorems import by_normal_form
from ..logic.kernel.theory import Rule, Theory
from ..logic.terms import (
    ACTION,
    BEST,
    FUNCTION,
    NUMBER,
    POLICY,
    STATE,
    WHOLE,
    Claim,
    Term,
    atom,
    binder,
    fresh,
    gap_between,
    index,
    multiple,
    offset,
    parts,
    substitute,
    unused,
    var,
)
from ..notation import printer
from ..notation.parser import read
from ..notation.syntax import (
    Group,
    Node,
    Sum,
    children,
    factors_of,
    is_big,
    spelled,
    unwrapped,
    walk,
)
from . import opaque, places, vectors
from .context import (
    CHOICE,
    FREE_PATH,
    INDICES,
    ROW,
    Context,
    Definition,
    Habits,
    Meaning,
    Notes,
    refusal,
    refuse,
)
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

# What these names mean until a document says otherwise, for each reading of the TD error.
_RETURNS = (
    r"G_{t:h} = \sum_{k=t}^{h-1} \gamma^{k-t} R_{k+1} + \gamma^{h-t} V(S_h)",
    r"G_t^{(n)} = \sum_{k=0}^{n-1} \gamma^k R_{t+k+1} + \gamma^n V(S_{t+n})",
)
_ERRORS = (
    r"\delta_t = R_{t+1} + \gamma V(S_{t+1}) - V(S_t)",
    r"\delta_t^\pi = R_{t+1} + \gamma V^\pi(S_{t+1}) - V^\pi(S_t)",
    r"\delta = r + \gamma V(s') - V(s)",
    r"\delta^\pi = r + \gamma V^\pi(s') - V^\pi(s)",
)
CUSTOMARY = {
    ("delta", "V"): _ERRORS,
    ("delta", "Q"): (r"\delta_t = R_{t+1} + \gamma Q(S_{t+1}, A_{t+1}) - Q(S_t, A_t)",),
    ("G", "V"): _RETURNS,
    ("G", "Q"): tuple(re.sub(r"V\(S(.*)\)", r"Q(S\1, A\1)", text) for text in _RETURNS),
}
OPERANDS = (*STATE_VALUES, *ACTION_VALUES, *OTHER_VALUES, *FUNCTIONS, *VECTORS)
STANDARD_CALLS = ("R", "r", "P", "p", "pi")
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


def _matched(cx: Context, definition: Meaning, slots: Slots) -> dict[Term, Term] | None:
    if [where for where, _ in definition.slots] != [where for where, _ in slots]:
        return None
    values = {FREE_PATH: cx.path}
    for (_, expected), (_, node) in zip(definition.slots, slots, strict=True):
        if isinstance(expected, str):
            if expected != ("*" if is_star(node) else spelled(node)):
                return None
        elif expected.sort == WHOLE:
            if (n := places.whole(cx, node)) is None or values.setdefault(expected, n) != n:
                return None
        elif expected.sort == POLICY:
            if not is_policy(node) or (is_star(node) and definition.operand):
                return None
            values[expected] = places.policy(cx, node)
        elif expected.sort in (STATE, ACTION) and places.sort_of(cx, node) not in (
            None,
            expected.sort,
        ):
            return None
        else:
            place = places.place(cx, node, expected.sort)
            if values.setdefault(expected, place) != place:
                return None
    return values


def find(
    cx: Context, symbol: Symbol, bracket: Node | None = None, customary: bool = True
) -> tuple[Meaning, dict[Term, Term], bool] | None:
    """The latest definition that fits, its parameters' values, and whether it takes the bracket."""
    shape = [where for where, _ in slots_of(symbol)]
    for definition, own in _candidates(cx, symbol, customary):
        head = head_of(definition.left)
        if not head or shape != [where for where, _ in slots_of(head[0])]:
            continue
        meaning, notes = meaning_of(own, definition)
        called = any(where == "call" for where, _ in meaning.slots)
        values = _matched(cx, meaning, slots_of(symbol, bracket if called else None))
        if values is not None:
            cx.notes.update(notes)
            cx.notes.guesses |= (
                {definition.label}
                if own is not cx
                or (
                    definition.place < cx.since
                    and symbol.key == symbol.stem
                    and not meaning.operand
                )
                else set()
            )
            return meaning, values, called
    return None


def _candidates(
    cx: Context, symbol: Symbol, customary: bool
) -> Iterator[tuple[Definition, Context]]:
    yield from ((definition, cx) for definition in reversed(cx.definitions.get(symbol.stem, ())))
    is_return = symbol.letter == "G" and len(slots_of(symbol)) < 2
    if customary and (symbol.stem, "V") in CUSTOMARY and not is_return:
        usual = replace(
            cx,
            reading=cx.reading._replace(reward_index=1, discount="gamma"),
            habits=Habits(cx.habits.policy),
            model=None,
        )
        yield from ((x, usual) for x in _customary(symbol.stem, cx.habits.td_error))


@cache
def _customary(stem: str, error: str) -> list[Definition]:
    sides = (children(read(text)) for text in CUSTOMARY[stem, error])
    return [Definition(x, y, f"the usual meaning of {printer.text(x)}", {}) for x, y in sides]


def meaning_of(cx: Context, definition: Definition) -> tuple[Meaning, Notes]:
    key = cx.reading, cx.habits, cx.about_functions
    if key not in definition.meanings:
        own = Context(
            cx.grammar,
            cx.reading,
            cx.habits,
            definition.earlier,
            cx.model,
            about_functions=cx.about_functions or definition.about_functions,
        )
        meaning = _defined(own, definition)
        own.notes.definitions.clear()
        own.notes.about_functions = definition.about_functions and not meaning.operand
        definition.meanings[key] = meaning._replace(standard=_as_bellman(meaning)), own.notes
    return definition.meanings[key]


def _as_bellman(meaning: Meaning) -> Term | None:
    """The policy, or BEST, if it is that Bellman operator."""
    body, operand = meaning.body, meaning.operand
    on_tables = any(p.op == "apply" and p.args[0] == operand and p.args[2:] for p in parts(body))
    if operand is None or vectors.indices(body) != [ROW] or on_tables:
        return None
    theory = Theory(deterministic=frozenset(p.args[0] for p in parts(body) if p.op == "act"))
    for policy in [v for v in body.free if v.sort == POLICY] or [BEST]:
        standard = iterated(policy, index(1), atom("apply", operand, ROW))
        if by_normal_form(Rewriter(theory, [Rule.AVERAGE]), Claim(body, "=", standard)):
            return policy
    return None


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
    has_arguments = not called and following and places.are_places(cx, following[0])
    if has_arguments and symbol.letter in STANDARD_CALLS and not vectors.indices(definition.body):
        return None  # a bare R has been given a meaning, and R(s, a) keeps its own
    del following[:called]
    cx.notes.definitions[definition.label] = None
    if not definition.is_sequence:
        return substitute(definition.body, values)
    counts = [value for parameter, value in values.items() if parameter.sort == WHOLE]
    if len(counts) != 1:
        refuse(symbol.node, "is a sequence that has not just one index")
    (n,) = counts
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


def applied(definition: Meaning, values: dict[Term, Term], operand: Term) -> Term:
    assert definition.operand
    function = Term("lambda", [operand], bound=[ROW, CHOICE])
    return substitute(definition.body, {**values, definition.operand: function})


def head_of(node: Node) -> tuple[Symbol, Symbol | None, Group | None] | None:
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
    if is_big(symbol.node) or (symbol.letter in ("E", "Pr") and not symbol.sub):
        return None
    return symbol, operand, bracket


def _new_variable(n: Term, known: Collection[Term]) -> Term | None:
    """The one variable of an index that is not yet a parameter, if it stands there just once."""
    new = [v for v in n.args if v not in known]
    return new[0] if len(new) == 1 and multiple(n, new[0]) == 1 else None


def _defined(cx: Context, definition: Definition) -> Meaning:
    """Its left side must have a head, whose bare variables become parameters."""
    left, right, sort = definition.left, definition.right, definition.sort
    head = head_of(left)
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
            and right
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
        elif n and isinstance(node, Sum) and (step := _new_variable(n, scope.values())):
            # G_{t:t+n} is G_{t:h}, with h − t for n.
            end, scope[step.name] = fresh(WHOLE), step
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
    if right is None:
        body = opaque.opaque(inner, [left], refusal(left, "has a definition that is not read"))
    else:
        body = places.place(inner, right, ACTION) if sort == ACTION else inner.read(right)
    body = substitute(body, solved)
    if ROW in body.free:
        body = vectors.as_vector(inner, body)
    called = [slot for where, slot in slots if where == "call"]
    if called and any(v.sort in (STATE, ACTION) for v in body.free - {*scope.values(), *INDICES}):
        refuse(left, "is defined with a variable that is none of its arguments")
    if (
        sort != ACTION
        and (right or symbol.letter in OPERANDS)
        and [getattr(slot, "sort", "") for slot in called]
        in (
            [STATE],
            [STATE, ACTION],
        )
    ):
        if ROW in body.free:
            refuse(right or left, "is a vector, where a number belongs")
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
    return Meaning(tuple(slots), body, definition.label, operand, None, previous is not None)
