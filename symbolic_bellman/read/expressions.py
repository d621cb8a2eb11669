"""Sums, products and brackets: the walk over a syntax tree that gives its term."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from .. import limits
from ..algebra.forms import decimal
from ..errors import TooLargeError, UnreadableError
from ..logic.terms import (
    ACTION,
    GAP,
    INFINITY,
    MINUS_ONE,
    ONE,
    STATE,
    Term,
    add,
    atom,
    mul,
    num,
    offset,
    parts,
    substitute,
    total,
    var,
)
from ..notation import printer
from ..notation.syntax import (
    DOTS,
    OVER,
    TIMES,
    Enclosed,
    Fraction,
    Group,
    Mark,
    Matrix,
    Name,
    Node,
    Number,
    Relation,
    Script,
    Sum,
    factors_of,
    is_big,
    product,
    spelled,
    unwrapped,
)
from . import binders, definitions, opaque, operators, places, quantities, vectors
from .context import (
    CHOICE,
    COLUMN,
    FREE_PATH,
    ROW,
    Context,
    Grammar,
    IllTypedError,
    Later,
    refusal,
    refuse,
)
from .ellipses import filled
from .expectations import expectation
from .extents import extent, is_call, is_derivative, is_prefix
from .grids import general_matrix
from .symbols import (
    EXPECTATIONS,
    SETS,
    is_command,
    letter_of,
    script_parts,
    symbol_of,
)

EPISODE_END = "T as the end of the episode"


def expression(cx: Context, node: Node) -> Term:
    later: Later = (
        list(zip(node.signs, node.terms, strict=True)) if isinstance(node, Sum) else [("+", node)]
    )
    groups: list[list[Term]] = [[]]
    while later:
        sign, term = later.pop(0)
        if term == DOTS:
            groups.append([])
        else:
            value = multiplied(cx, factors_of(term), later if sign == "+" else [])
            groups[-1].append(value if sign == "+" else vectors.times(cx, MINUS_ONE, value))
    terms, *others = groups
    for after in others:
        if any(ROW in term.free for term in terms):
            terms = [vectors.as_vector(cx, term) for term in terms]
        terms = [_whole_episode(cx, term) for term in filled(terms, after)]
    return vectors.summed(terms)


def multiplied(cx: Context, factors: Sequence[Node], later: Later) -> Term:
    result, following, dividing = ONE, list(factors), False
    if len(factors) > limits.FACTORS:
        raise TooLargeError("the product has too many factors")
    while following:
        if following[0] in TIMES or following[0] in (OVER, Mark("%")):
            mark = following.pop(0)
            dividing = mark == OVER
            result = (
                vectors.times(cx, result, num(ONE.value / 100)) if mark == Mark("%") else result
            )
            continue
        start = following[0]
        match following[:2]:
            case [Number(whole), Fraction(Number(), Number())] if whole.isdigit():
                refuse(product(*following[:2]), "may be a sum or a product")
        if COLUMN in result.free:
            term = _factor(cx, following, later)
            if ROW in vectors.as_vector(cx, term).free:  # P V(s) is (P V)(s)
                result = _called(cx, vectors.times(cx, result, term), following, start)
                continue
            term = _called(cx, term, following, start)
        else:
            if len(following) == 1 < len(factors) and is_command(start):
                refuse(start, "is not defined")  # it may close a bracket
            term = _operand(cx, following, later)
        result = vectors.times(cx, result, vectors.reciprocal(term) if dividing else term)
        dividing = False
    return result


def _operand(cx: Context, following: list[Node], later: Later) -> Term:
    """The next factor at its arguments. If it is not understood, it is opaque."""
    before, terms = following[:], later[:]
    if is_prefix(cx, before):
        name, cause = f"{printer.text(following.pop(0))}({GAP})", refusal(before[0], "is not read")
        return opaque.applied(cx, name, _prefixed(cx, before[0], following, later), cause)
    try:
        if is_call(cx, before):
            refuse(product(*before[:2]), "is not defined")
        return _called(cx, _factor(cx, following, later), following, before[0])
    except (IllTypedError, TooLargeError):
        raise
    except UnreadableError as cause:
        if not (length := extent(cx, before, terms)):
            raise
        following[:], later[:] = before[length:], terms
        is_macro = is_command(before[0])
        term = opaque.opaque(
            cx, before[:length], refusal(before[0], "is not defined") if is_macro else cause
        )
        own = symbol_of(before[0])
        if not own or (length == 1 and (own.letter.istitle() or is_macro or "bf" in own.font)):
            cx.notes.unshaped.add(term.args[0])
        return term


def _prefixed(cx: Context, prefix: Node, following: list[Node], later: Later) -> list[Term]:
    """What it acts on, and the variables in its own scripts."""
    is_bracketed = isinstance(following[0], Group)
    operand = _operand(cx, following, later)
    if vectors.indices(operand):
        refuse(prefix, "of a vector is not read")
    is_ambiguous = operand.op == "num" and not is_bracketed and letter_of(prefix) != "Delta"
    if is_ambiguous and following and following[0] != OVER:
        refuse(prefix, "may act on one factor or on several")
    own = opaque.opaque(cx, [prefix], refusal(prefix, "is not read")).args[1:]
    return [operand, *(x for x in own if x != cx.path)]


def action(cx: Context, node: Node) -> Term | None:
    first, *rest = factors_of(node.terms[0] if isinstance(node, Sum) else node)
    if letter_of(first) in ("argmax", "argmin"):
        whole = (
            replace(node, terms=(product(*rest), *node.terms[1:]))
            if isinstance(node, Sum) and rest
            else None
        )
        return binders.big(cx, first, [Group("(", (whole,))] if whole else rest, [])
    defined = (head := symbol_of(first)) and definitions.use(cx, head, rest, ACTION)
    return None if rest else defined or None


def _called(cx: Context, term: Term, following: list[Node], start: Node) -> Term:
    """A vector or matrix at the arguments that follow it, if any do."""
    if not following or not vectors.indices(term):
        return term
    node = following[0]
    bracket, sup = (
        (node.base, node.sup)
        if isinstance(node, Script) and not node.sub and not node.primes
        else (node, None)
    )
    if not isinstance(bracket, Group) or bracket.bracket not in ("(", "["):
        return term
    if COLUMN in term.free and not places.are_places(cx, bracket):
        return term
    if (
        isinstance(bracket.items[0], Sum)
        and len(bracket.items) == 1
        and not (spelled(bracket.items[0])[1:].isdigit() or bracket.given)
    ):
        return term
    del following[0]
    term = vectors.entry(cx, term, (*bracket.given, *bracket.items), product(start, bracket))
    return quantities.raised(cx, term, sup, node) if sup else term


def _factor(cx: Context, following: list[Node], later: Later) -> Term:
    """The next factor, with whatever it acts on."""
    node = following.pop(0)
    symbol = symbol_of(node)
    if symbol and is_big(node):
        return _big(cx, node, following, later)
    is_defined = (
        symbol and symbol.stem == "E" and following and definitions.find(cx, symbol, following[0])
    )
    if (
        symbol
        and letter_of(node) in EXPECTATIONS
        and following
        and not (symbol.accent or is_defined)
    ):
        bracketed = isinstance(following[0], Group) or len(following) == 1
        operand = following[0] if bracketed else product(*following)
        if isinstance(operand, Script) and isinstance(operand.base, Group) and operand.sup:
            del following[0]
            return quantities.raised(
                cx, expectation(cx, symbol, operand.base), operand.sup, operand
            )
        del following[: 1 if bracketed else None]
        return expectation(cx, symbol, operand)
    if act := operators.operator(cx, node, following):
        return _applied(cx, node, act, following)
    if symbol:
        if letter_of(node) == "abs" and following:
            return atom("abs", expression(cx, following.pop(0)))
        match following[:1]:
            case [Script(Group() as bracket, None, power) as last] if (
                power
                and letter_of(node) in ("r", "R", "p", "P", "pi")
                and places.are_places(cx, bracket)
            ):
                del following[0]
                base = quantities.quantity(cx, node, symbol, [bracket])
                return quantities.raised(cx, base, power, last)
        return quantities.quantity(cx, node, symbol, following)
    return _compound(cx, node)


def _applied(cx: Context, node: Node, act: Callable[[Term], Term], following: list[Node]) -> Term:
    cx.notes.operator = True
    operand = vectors.as_vector(cx, _factor(cx, following, []))
    if COLUMN in operand.free:
        refuse(node, "acts on a matrix")
    if ROW not in operand.free and operand.op != "num":
        # In T(V(s)) the state belongs outside.
        states = [v for v in operand.free if v.sort == STATE]
        if len(states) != 1 or operand.op not in ("V", "apply") or len(operand.args) != 2:
            refuse(node, "acts on something that is no function of the state")
        return substitute(act(Term(operand.op, [operand.args[0], ROW])), {ROW: operand.args[1]})
    return act(operand)


def _big(cx: Context, node: Node, following: list[Node], later: Later) -> Term:
    letter = letter_of(node)
    if (
        isinstance(node, Name)
        and following
        and isinstance(values := following[0], Group)
        and len(values.items) > 1
        and letter in ("max", "min")
    ):
        del following[0]
        if values.given:
            refuse(values)
        return binders.largest([expression(cx, item) for item in values.items], letter == "min")
    while following and following[0] in TIMES:
        del following[0]
    term = binders.big(cx, node, following[:], later)
    following.clear()
    if term.op == "argmax":
        kind = "an action" if term.sort == ACTION else f"a {term.sort}"
        raise IllTypedError(
            f"{printer.text(node)} gives {kind}, where a value belongs; max gives the value"
        )
    return _whole_episode(cx, term)


def _whole_episode(cx: Context, term: Term) -> Term:
    """Inside an E, the rewards up to the episode's last, at T, are all the rewards."""
    if term.op != "series" or term.args[2] == INFINITY or cx.path == FREE_PATH:
        return term
    body, low, high = term.args
    times = {
        p.args[1] for p in parts(substitute(body, {term.bound[0]: high})) if p.op in ("R", "A")
    }
    if (
        len(times) == 1
        and any(p.op in ("R", "reward") for p in parts(body))
        and [v.name for t in times for v in t.args] == ["T"]
        and offset(times.pop()) >= -1
    ):
        cx.notes.definitions[EPISODE_END] = None
        return Term("series", [body, low, INFINITY], bound=term.bound)
    return term


def _inverse_on_pairs(cx: Context, node: Node, step: Node) -> Term:
    """(I − c P Π)^{-1} = I + c P (I − c Π P)^{-1} Π, where Π P runs over states alone."""
    *scalars, matrix = factors_of(step)
    weights = [x for x in parts(expression(cx, matrix)) if x.op == "pi"]
    c = multiplied(cx, scalars, [])
    if letter_of(matrix) != "P" or len(weights) != 1 or c.op != "num":
        refuse(node, "is an inverse that is not read")
    on_states = expression(replace(cx, on_pairs=False), node)
    later = vectors.times(cx, atom("P", ROW, CHOICE, COLUMN), on_states)
    return add(vectors.PAIR_IDENTITY, mul(c, later, weights[0]))


def _compound(cx: Context, node: Node) -> Term:
    match node:
        case Number(text):
            return num(decimal(text))
        case Group(bracket, (inside,), ()) if bracket != "⟨" and not isinstance(inside, Relation):
            return expression(cx, inside)
        case Group("⟨", (left, right), ()):
            row = expression(cx, left)
            return vectors.times(
                cx, row if COLUMN in row.free else vectors.transposed(row), expression(cx, right)
            )
        case Fraction() if is_derivative(node) and factors_of(node.bottom)[1:]:
            refuse(node, "is a derivative, which is not read")
        case Fraction(top, bottom):
            return vectors.times(
                cx, expression(cx, top), vectors.reciprocal(expression(cx, bottom))
            )
        case Enclosed("|", body) if letter_of(head := factors_of(body)[0]) in ("S", "A") and (
            body == head and isinstance(head, Name) or "cal" in getattr(head, "font", "")
        ):
            if body != head or not isinstance(head, Name):
                refuse(node, "may differ from state to state")
            return total([var("_", SETS[letter_of(head)])])
        case Enclosed("|", Name(_, "cal")):
            refuse(node, "is the size of a set that is not known")
        case Group("[", (Relation(("=",)) as event,), ()):
            return quantities.indicator(cx, event)
        case Enclosed("|", body):
            term = expression(cx, body)
            return atom("abs", vectors.as_vector(cx, term) if ROW in term.free else term)
        case Enclosed("‖", body):
            return vectors.norm(cx, expression(cx, body))
        case Script(Enclosed(_, body), sub, sup, 0) if sub and spelled(sub) in (
            "∞",
            "inf",
            "max",
            "sup",
        ):
            size = vectors.norm(cx, expression(cx, body))
            return quantities.raised(cx, size, sup, node) if sup else size
        case Script(Group() as base, sub, None, 0) if sub:
            own = list(sub.items) if isinstance(sub, Group) else script_parts(sub)
            states = [
                x
                if places.sort_of(cx, x) == STATE
                and (spelled(x) not in "ij" or spelled(x) in cx.scope)
                else Script(Name("s"), x)
                for x in own
            ]
            return vectors.entry(cx, expression(cx, base), states, node)
        case Script(Group(_, (Sum("+-", (unit, step)),), ()), None, sup, 0) if (
            cx.on_pairs and spelled(unit) in ("I", "1") and sup and spelled(sup) == "-1"
        ):
            return _inverse_on_pairs(cx, node, step)
        case Script(base, None, sup, 0) if sup:
            return quantities.raised(cx, expression(cx, base), sup, node)
        case Matrix():
            return general_matrix(cx, node)
    if isinstance(node, Sum):
        return expression(cx, node)
    return refuse(unwrapped(node))


GRAMMAR = Grammar(expression, multiplied, action)
