"""Lines that set something up: a new name, a greedy policy, a range, a number for a symbol."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from flint import fmpq

from ..algebra.domain import Constraint
from ..algebra.exact import Ratio, symbol, symbols_of
from ..errors import UnreadableError
from ..logic.kernel.theory import Choice, Theory
from ..logic.terms import (
    ACTION,
    BEST,
    OPTIMAL,
    POLICY,
    STATE,
    Claim,
    Term,
    atom,
    gap_between,
    index,
    lookahead,
    offset,
    parts,
    substitute,
    var,
)
from ..notation import printer
from ..notation.lexer import Token
from ..notation.syntax import Group, Name, Node, Product, Relation, Script, call, factors_of, walk
from ..read import definitions, places, vectors
from ..read.context import CHOICE, ROW, Context, Definition, Notes
from ..read.symbols import is_policy, letter_of, symbol_of
from ..refute.counterexamples import symbols_in
from ..search.equalities import prove_equal
from ..source.chains import Chain
from . import prose
from .setting import USUAL_DOMAIN, Setting
from .sides import Side, read_side

_T = TypeVar("_T")


def is_new(
    cx: Context, setting: Setting, left: Node, right: Node, meaning: Side, insisted: bool
) -> bool:
    """Whether `left` is a name that has no meaning yet or, if `insisted`, none that is standard."""
    head = definitions.head_of(cx, left)
    if not head:
        return False
    own, operand, bracket = head
    recurs = [
        x
        for part in walk(right)
        if (x := symbol_of(part)) and x.stem == own.stem and x.font == own.font
    ]
    if own.key == "gamma" or (
        own.key in (x.key for x in recurs)
        and not (own.key == own.letter and any(x.sub or x.sup for x in recurs))
    ):
        return False
    found = definitions.find(cx, own, bracket, customary=False)
    if found and not found[0].is_sequence:
        return insisted
    if operand:
        return (
            not found
            and symbol_of(right) is None
            and (
                isinstance(meaning, UnreadableError)
                or letter_of(own.node) not in ("P", "p", "E", "I", "r", "R", "gamma", "max", "sum")
                and own.letter != "alpha"
            )
        )
    if (
        any((n := places.whole(cx, x)) and n.args for where, x in definitions.slots_of(own))
        and own.letter in definitions.OPERANDS
        and recurs
    ):
        return insisted or not found
    if isinstance(meaning, UnreadableError):
        return "is not defined" in meaning.cause and own.letter not in (
            "s",
            "S",
            "E",
            "P",
            "p",
            "Pr",
        )
    if own.stem in definitions.CUSTOMARY and definitions.find(cx, own, bracket):
        return True
    lone = meaning.op == "apply" or (meaning.op == "num" and isinstance(meaning.value, Ratio))
    in_model = bool(cx.model and symbols_in(meaning) & {*cx.model.names, *cx.model.fixed})
    return (
        lone
        and not in_model
        and own.key not in (*cx.habits.value_letters, "Q", "q")
        and (insisted or not symbols_in(meaning) & setting.seen)
    )


def definition_of(cx: Context, left: Node, right: Node, sort: str = "number") -> Definition:
    head = definitions.head_of(cx, left)
    assert head
    definition = definitions.define(
        cx, left, right, f"definition of {printer.text(head[0].node)}", sort
    )
    return definition._replace(standard=_as_bellman_operator(definition))


def _as_bellman_operator(definition: Definition) -> Term | None:
    body, operand = definition.body, definition.operand
    if (
        operand is None
        or vectors.indices(body) != [ROW]
        or any(p.op == "apply" and p.args[0] == operand and len(p.args) > 2 for p in parts(body))
    ):
        return None
    theory = Theory(
        USUAL_DOMAIN, deterministic=frozenset(p.args[0] for p in parts(body) if p.op == "act")
    )
    for policy in [v for v in body.free if v.sort == POLICY] or [BEST]:
        standard = definitions.iterated(policy, index(1), atom("apply", operand, ROW))
        if prove_equal(Claim(body, "=", standard), theory, minimal=False):
            return policy
    return None


def is_standard_operator(cx: Context, left: Node) -> bool:
    """T^π and T* have a meaning, so a formula for them is a claim."""
    head = definitions.head_of(cx, left)
    return bool(
        head
        and head[1]
        and head[0].letter == "T"
        and any(map(is_policy, (head[0].sub, head[0].sup)))
    )


def greedy_choice(left: Side, right: Side, label: str) -> Choice | None:
    """From π'(s) = argmax_a f(s, a)."""
    if not (
        isinstance(left, Term)
        and isinstance(right, Term)
        and left.op == "act"
        and right.op == "argmax"
    ):
        return None
    policy, s = left.args
    if (
        policy == OPTIMAL
        or policy in right.free
        or s.op != "var"
        or any(v.sort in (STATE, ACTION) for v in right.free - {s})
    ):
        return None
    return Choice(left, right.bound[0], right.args[0], s, label)


def range_of(
    cx: Context, setting: Setting, nodes: Sequence[Node | UnreadableError], signs: Sequence[str]
) -> bool:
    """Take in 0 < α < 1 or n ≥ 4, if that is what the chain is."""
    if (
        any(isinstance(node, UnreadableError) for node in nodes)
        or not signs
        or not set(signs) <= set("<≤>≥")
    ):
        return False
    sides = [read_side(replace(cx, notes=Notes()), node) for node in nodes]
    values = [side.value for side in sides if isinstance(side, Term) and side.op == "num"]
    if len(values) == len(sides):
        constraints = [Constraint(b - a, strict) for a, b, strict in _rising(values, signs)]
        return all(symbols_of(c.value) for c in constraints) and setting.narrow(constraints)
    readable = (node for node in nodes if not isinstance(node, UnreadableError))
    times = [t for node in readable if (t := places.whole(cx, node))]
    if len(times) < len(nodes) or not any(t.args for t in times):
        return False
    for low, high, strict in _rising(times, signs):
        gap = gap_between(high, low)
        if gap.value[1:] == (1,):
            setting.least[gap.args[0]] = max(int(strict) - offset(gap), 0)
    return True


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
    return replace(chain, sides=[low, value, high], signs=[sign, sign])


def number_for(
    cx: Context, left: Node | UnreadableError, right: Node | UnreadableError
) -> tuple[str, fmpq] | None:
    """From γ = 0.9."""
    if isinstance(left, UnreadableError) or not symbol_of(left):
        return None
    name, value = (read_side(replace(cx, notes=Notes()), node) for node in (left, right))
    if (
        isinstance(name, Term)
        and isinstance(value, Term)
        and name.op == value.op == "num"
        and isinstance(value.value, fmpq)
    ):
        names = symbols_of(name.value)
        if len(names) == 1 and name.value == symbol(names[0]):
            return names[0], value.value
    return None


def aside(cx: Context, setting: Setting, chain: Chain, following: Chain | None, label: str) -> bool:
    """A formula with no step in it may still say that a policy is deterministic or greedy."""
    (node,) = chain.sides
    if isinstance(node, Relation) and node.signs == (":", "→") and is_policy(node.sides[0]):
        if letter_of(node.sides[1]) in ("S", "X") and letter_of(node.sides[2]) in ("A", "U"):
            setting.deterministic.add(places.policy(cx, node.sides[0]))
        return True
    if isinstance(node, Relation) and node.signs == ("∈",):
        left, right = (read_side(cx, side, as_action=True) for side in node.sides)
        if choice := greedy_choice(
            left, right, f"{printer.text(factors_of(node.sides[0])[0])} is greedy ({label})"
        ):
            setting.choose(choice)
        elif (
            isinstance(span := node.sides[1], Group)
            and len(span.items) == 2
            and span.bracket in "(["
        ):
            return range_of(
                cx,
                setting,
                [span.items[0], node.sides[0], span.items[1]],
                "≤≤" if span.bracket == "[" else "<<",
            )
        return bool(choice)
    if isinstance(node, UnreadableError) or letter_of(node) not in (
        "pi",
        "mu",
        *definitions.OPERANDS,
    ):
        return False
    before, after = prose.sentence_before(chain), prose.sentence_after(chain)
    said = " ".join(before.split()[-3:]) + " @ " + after
    if letter_of(node) in definitions.OPERANDS:
        if re.search(
            r"fixed points?(?: \w+)? @|@ (?:be|is|are) .{0,20}(?:fixed point|solution|limit)", said
        ) and (own := symbol_of(node)):
            setting.doubtful[own.key] = f"{label} describes {printer.text(node)} only in words"
        return False
    policy = places.policy(cx, node)
    if re.search(r"deterministic (?:\w+ )?polic\w+ @|@ (?:be|is) (?:a |any )?deterministic", said):
        setting.deterministic.add(policy)
    if policy != OPTIMAL and re.search(
        r"(?:greedy|optimal|improved) polic\w+ @|@ (?:be|is|acts?) .{0,24}(?:greed|optimal)", said
    ):
        table = (
            following
            and not following.signs
            and re.search(r"(?<!-)greed.*(?:respect to|w\.r\.t\.?|wrt|for|in|on)$", said)
        )
        if not (table and following and _greedy_for(cx, setting, node, following.sides[0], label)):
            setting.doubtful[policy.name] = f"{label} describes {printer.text(node)} only in words"
    return False


def greedy_by_name(cx: Context, setting: Setting, chain: Chain) -> bool:
    """Take in π' = greedy(V), if that is what the chain is."""
    match chain.sides:
        case [Name() | Script() as policy, Product((Name(word), Group(_, (table,), ())))]:
            if is_policy(policy) and word.strip().lower() == "greedy":
                is_new = places.policy(cx, policy) != OPTIMAL
                return is_new and _greedy_for(cx, setting, policy, table, "by name")
    return False


def _greedy_for(
    cx: Context, setting: Setting, policy: Node, table: Node | UnreadableError, label: str
) -> bool:
    values = read_side(cx, table)
    if not isinstance(values, Term) or vectors.indices(values) not in ([ROW], [ROW, CHOICE]):
        return False
    s, a = var("s", STATE), var("a", ACTION)
    Q = (
        substitute(values, {ROW: s, CHOICE: a})
        if CHOICE in values.free
        else lookahead(s, a, ROW, values)
    )
    choice = greedy_choice(
        atom("act", places.policy(cx, policy), s),
        Term("argmax", [Q], bound=[a]),
        f"{printer.text(policy)} is greedy ({label})",
    )
    if choice:
        setting.choose(choice)
    return bool(choice)
