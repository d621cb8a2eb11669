"""Lines that set something: a range, a number for a symbol, or a kind of policy."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from flint import fmpq

from ..algebra.domain import Constraint, Domain
from ..algebra.exact import symbol, symbols_of
from ..errors import UnreadableError
from ..logic.kernel.theory import Choice
from ..logic.terms import (
    ACTION,
    OPTIMAL,
    REWARD,
    STATE,
    Claim,
    Term,
    atom,
    gap_between,
    lookahead,
    num,
    offset,
    rewritten,
    substitute,
    var,
)
from ..notation import printer
from ..notation.lexer import Token
from ..notation.syntax import (
    Group,
    Name,
    Node,
    Product,
    Relation,
    Script,
    call,
    factors_of,
    product,
)
from ..source import cues
from ..source.chains import Chain, Parsed
from ..source.document import FORMULA
from . import definitions, places, vectors
from .context import CHOICE, ROW, Context, Notes
from .scope import (
    USUAL_DOMAIN,
    Alias,
    AnyValues,
    Arbitrary,
    Deterministic,
    Doubt,
    Least,
    Range,
    Value,
    hypotheses_from,
)
from .sides import Side, is_action, read_side
from .statements import Statement
from .symbols import is_policy, letter_of, symbol_of

_T = TypeVar("_T")


def _read(cx: Context, node: Parsed, as_action: bool = False) -> Side:
    return read_side(replace(cx, notes=Notes()), node, as_action)


def range_in(cx: Context, nodes: Sequence[Parsed], signs: Sequence[str]) -> list[object] | None:
    """What 0 < α < 1 or n ≥ 4 says, if that is what the chain is."""
    if not signs or not set(signs) <= set("<≤>≥"):
        return None
    readable = [node for node in nodes if not isinstance(node, UnreadableError)]
    if len(readable) < len(nodes) or max(len(printer.text(x)) for x in readable) > (
        200 if cx.model else 40
    ):
        return None
    sides = [_read(cx, node) for node in readable]
    values = [side.value for side in sides if isinstance(side, Term) and side.op == "num"]
    if len(values) == len(sides):
        constraints = tuple(Constraint(b - a, strict) for a, b, strict in _rising(values, signs))
        names = symbols_of(*(c.value for c in constraints))
        is_possible = all(symbols_of(c.value) for c in constraints) and all(
            Domain(constraints).pieces(name) for name in names
        )
        news = (c for c in constraints if not USUAL_DOMAIN.signs(c.value) <= c.allowed)
        return [Range(constraints)] * any(news) if is_possible else None
    with suppress(UnreadableError):
        times = [t for node in readable if (t := places.whole(cx, node))]
        if len(times) == len(nodes) and any(t.args for t in times):
            gaps = ((gap_between(b, a), strict) for a, b, strict in _rising(times, signs))
            return [
                Least(gap.args[0], max(int(strict) - offset(gap), 0))
                for gap, strict in gaps
                if gap.value[1:] == (1,)
            ]
    return None


def _rising(sides: Sequence[_T], signs: Sequence[str]) -> Iterator[tuple[_T, _T, bool]]:
    """Each step's lesser side, its greater side, and whether it is strict."""
    for a, b, sign in zip(sides, sides[1:], signs, strict=False):
        yield (a, b, sign == "<") if sign in "<≤" else (b, a, sign == ">")


def as_bounds(chain: Chain) -> Chain | None:
    """r(s, a) ∈ [0, 1] and r : S × A → [0, 1] are 0 ≤ r(s, a) ≤ 1."""
    match chain.sides:
        case [Relation(("∈",), (value, Group("[", (low, high), ())))]:
            pass
        case [Relation((":", "→"), (value, _, Group("[", (low, high), ())))]:
            value = call(value, Name("s"), Name("a"))
        case _:
            return None
    if letter_of(factors_of(value)[0]) not in ("r", "R"):
        return None
    sign = Token("≤", "≤", chain.formula.at)
    return replace(chain, sides=(low, value, high), signs=(sign, sign))


def equation_in(cx: Context, left: Parsed, right: Parsed, binds: bool) -> list[object] | None:
    """What γ = 0.9, a = π(s), π = π* or π' = greedy(V) says. Only a number is taken in passing."""
    if (
        isinstance(left, UnreadableError)
        or isinstance(right, UnreadableError)
        or not symbol_of(left)
    ):
        return None
    with suppress(UnreadableError):
        match right:
            case Product((Name(word), Group(_, (table,), ()))) if is_policy(left):
                is_greedy = word.strip().lower() == "greedy" or word == "G"
                choice = is_greedy and _greedy_for(cx, left, table, "by name")
                return [choice] if choice else None
            case Name() | Script() if {letter_of(left), letter_of(right)} <= {"pi", "mu"}:
                old, new = sorted((places.policy(cx, x) for x in (left, right)), key=OPTIMAL.__eq__)
                return [Alias(old, new)] if binds and old != new else None
        if letter_of(left) == "a" and is_action(right) and is_policy(factors_of(right)[0]):
            a, action = (places.place(cx, x, ACTION) for x in (left, right))
            return [Alias(a, action)] if binds and a.op == "var" else None
    name, value = _read(cx, left), _read(cx, right)
    if isinstance(name, Term) and isinstance(value, Term) and name.op == value.op == "num":
        names = symbols_of(name.value)
        if isinstance(value.value, fmpq) and len(names) == 1 and name.value == symbol(names[0]):
            return [Value(names[0], value.value)]
    return None


def greedy_choice(left: Side, right: Side, label: str) -> Choice | None:
    """From π'(s) = argmax_a f(s, a)."""
    if not (isinstance(left, Term) and isinstance(right, Term)):
        return None
    if (left.op, right.op, right.sort) != ("act", "argmax", ACTION):
        return None
    policy, s = left.args
    if s.op == "S":  # π'(s_t)
        right, s = rewritten(right, {s: var("s", STATE)}.get), var("s", STATE)
    others = any(v.sort in (STATE, ACTION) for v in right.free - {s})
    if policy == OPTIMAL or policy in right.free or s.op != "var" or others:
        return None
    return Choice(atom("act", policy, s), right.bound[0], right.args[0], s, label)


def _greedy_for(cx: Context, policy: Node, table: Parsed, label: str) -> Choice | None:
    """A bare V or Q that a policy is greedy for is not that policy's own."""
    values = _read(replace(cx, about_functions=True), table)
    if isinstance(values, Term) and not vectors.indices(values):
        values = substitute(values, {var("s", STATE): ROW, var("a", ACTION): CHOICE})
    if not isinstance(values, Term) or vectors.indices(values) not in ([ROW], [ROW, CHOICE]):
        return None
    s, a = var("s", STATE), var("a", ACTION)
    is_table = CHOICE in values.free
    Q = substitute(values, {ROW: s, CHOICE: a}) if is_table else lookahead(s, a, ROW, values)
    return greedy_choice(
        atom("act", places.policy(cx, policy), s),
        Term("argmax", [Q], bound=[a]),
        f"{printer.text(policy)} is greedy ({label})",
    )


def declared(
    cx: Context, statement: Statement, following: Chain | None, label: str
) -> list[object] | None:
    """What a formula with no step in it says: a range, or that a policy is of some kind."""
    (node,) = statement.chain.sides
    match node:
        case Relation((":", "→"), (policy, source, target)) if is_policy(policy):
            is_sure = letter_of(source) in ("S", "X", "N") and letter_of(target) in ("A", "U")
            return [Deterministic(places.policy(cx, policy))] * is_sure
        case Relation(("∈",), (member, Group("(" | "[" as bracket, (low, high), ()))):
            return range_in(cx, [low, member, high], "≤≤" if bracket == "[" else "<<")
        case Relation(("∈",), (member, Product((Name("G", "cal"), *table)))) if is_policy(member):
            choice = _greedy_for(cx, member, product(*table), label)
            return [choice] if choice else None
        case Group("[", (low, high), ()) if cues.QUANTITIES["reward"].search(statement.lead):
            return _reward_bounds(cx, statement, low, high, label)
        case Name() | Script() if letter_of(node) in ("pi", "mu"):
            return _described(cx, statement, node, following, label)
        case Name("V" | "v" | "Q" | "q") if cues.NOT_EXACT.search(statement.tail[:48]):
            return [AnyValues()]
        case Name() | Script() if letter_of(node) in definitions.OPERANDS and (
            own := symbol_of(node)
        ):
            is_special = cues.CONVERGED.search(_beside(statement)) or cues.OPTIMAL.search(
                _beside(statement)
            )
            return [Doubt(frozenset([own.key]))] if is_special and own.key != own.letter else None
    return None


def _reward_bounds(
    cx: Context, statement: Statement, low: Node, high: Node, label: str
) -> list[object] | None:
    r, (least, most) = var("r", REWARD), (_read(cx, x) for x in (low, high))
    if not (isinstance(least, Term) and isinstance(most, Term) and least.op == most.op == "num"):
        return None
    is_other = cues.NOT.search(statement.lead) or cues.QUANTITIES["discount"].search(statement.link)
    if is_other or not USUAL_DOMAIN.nonnegative(most.value - least.value):
        return None
    bounds = [Claim(least, "≤", r), Claim(r, "≤", most)]
    if USUAL_DOMAIN.nonnegative(most.value + least.value):
        bounds.append(Claim(atom("abs", r), "≤", num(most.value)))
    return [x for claim in bounds for x in hypotheses_from(claim, label)]


def _beside(statement: Statement) -> str:
    """The few words on either side of a symbol."""
    before = re.split(r"[,，:]", statement.lead.rpartition(FORMULA)[2])[-1].split()[-4:]
    after = re.split(r"[,，:]|\b(?:and|but|while|then)\b", statement.tail.partition(FORMULA)[0])[0]
    return f"{' '.join(before)[-40:]} {FORMULA} {after[:48]}"


def _described(
    cx: Context, statement: Statement, node: Node, following: Chain | None, label: str
) -> list[object] | None:
    policy, said = places.policy(cx, node), _beside(statement)
    if policy == OPTIMAL or cues.NOT.search(said):
        return None
    is_any = cues.ANY_POLICY.search(said) and cues.SUPPOSE.search(statement.lead)
    found: list[object] = [Arbitrary(policy)] * bool(is_any)
    found += [Deterministic(policy)] * bool(cues.DETERMINISTIC.search(said))
    if cues.GREEDY.search(said) or cues.OPTIMAL.search(said):
        is_soft = re.search(
            r"(?:-|¤ -? ?|(?:eps\w*|[εϵ]|almost|nearly|soft) ?)(?:greed|glout|贪)",
            f"{said} {statement.tail[:30]}".replace("¤ greed", ""),
        )
        is_plainly = cues.GREEDY.search(said) and not is_soft
        is_for = re.search(
            r"(?:respect to|w\.r\.t\.?|wrt|for|in|on|rapport à|respecto a|bezüglich) ¤",
            statement.tail[:70],
        )
        table = following.sides[0] if following and not following.signs and is_for else None
        if named := re.search(r"(?:respect to|w\.r\.t\.?|wrt) ([vq])\b", statement.tail[:70]):
            table = Name(named[1].upper())
        choice = is_plainly and table and _greedy_for(cx, node, table, label)
        found.append(choice or Doubt(frozenset([policy.name])))
    return found or None
