"""Update rules and definitions that are one edit away from the textbook's, and equal to none."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice

from ..errors import UnreadableError
from ..logic.kernel.rewriting import Rewriter
from ..logic.kernel.theorems import FAILURES
from ..logic.kernel.theory import Theory
from ..logic.terms import ACTION, STATE, Term, var
from ..notation.parser import read
from ..notation.syntax import (
    Group,
    Name,
    Node,
    Product,
    Relation,
    Script,
    children,
    factors_of,
    product,
    spelled,
    walk,
    with_children,
)
from ..read.context import Context, Habits, Reading
from ..read.expressions import GRAMMAR
from ..read.scope import USUAL_DOMAIN
from ..read.symbols import letter_of, symbol_of
from . import repairs
from .suggesting import MOST_EDITS, Repair

_TARGETS = {
    "V(s)": {"TD(0)": r"r + \gamma V(s')", "Monte Carlo": "g"},
    "Q(s, a)": {
        "Sarsa": r"r + \gamma Q(s', a')",
        "Q-learning": r"r + \gamma \max_{a'} Q(s', a')",
        "Expected Sarsa": r"r + \gamma \sum_{a'} \pi(a' | s') Q(s', a')",
        "Monte Carlo": "g",
    },
}
_BACKUP = r"\sum_{s'} P(s' | s, a) (r(s, a, s') + \gamma @)"
# For each letter on the left: the name of each standard rule, and its right side.
STANDARD = {
    **{
        left[0]: [
            (f"the {name} update", rf"{left} + \alpha ({x} - {left})") for name, x in own.items()
        ]
        for left, own in _TARGETS.items()
    },
    "delta": [
        ("the TD error", f"{x} - {left}")
        for left, own in _TARGETS.items()
        for x in own.values()
        if x != "g"
    ],
}
STANDARD["a"] = [("the advantage", "Q(s, a) - V(s)")]
STANDARD["V"] += [
    ("value iteration", r"\max_a " + _BACKUP.replace("@", "V(s')")),
    ("policy evaluation", r"\sum_a \pi(a | s) " + _BACKUP.replace("@", "V(s')")),
]
STANDARD["Q"] += [
    ("value iteration", _BACKUP.replace("@", r"\max_{a'} Q(s', a')")),
    ("policy evaluation", _BACKUP.replace("@", r"\sum_{a'} \pi(a' | s') Q(s', a')")),
    ("the lookahead", _BACKUP.replace("@", "V(s')")),
]
_LETTERS = {"v": "V", "U": "V", "q": "Q", "S": "s", "A": "a", "R": "r", "G": "g", "eta": "alpha"}
_KNOWN = {*"VQsargPpT", "alpha", "gamma", "max", "sum", "pi", "E"}


def is_standard(left: Node, right: Node) -> bool:
    letter = letter_of(factors_of(left)[0])
    return (letter := _LETTERS.get(letter, letter)) in STANDARD and _form(right) in _forms(letter)


def departure(left: Node, sign: str, right: Node) -> Repair | None:
    letter = letter_of(factors_of(left)[0])
    if (letter := _LETTERS.get(letter, letter)) not in STANDARD:
        return None
    forms = _forms(letter)
    own = _form(right)
    if own is None or own in forms:
        return None
    for what, node in islice(repairs.edits(right, left), MOST_EDITS):
        if name := forms.get(_form(node)):
            return Repair(f"it differs from {name}: {what}", Relation((sign,), (left, node)))
    return None


@cache
def _forms(letter: str) -> dict[object, str]:
    return {form: name for name, text in STANDARD[letter] if (form := _form(read(text)))}


def _form(node: Node) -> object:
    """The same for formulas that differ only in notation, or by algebra."""
    plain = _plain(
        node, any(letter_of(x) in ("sum", "E") and "s" in spelled(x)[3:] for x in walk(node))
    )
    if any((own := symbol_of(x)) and own.letter not in _KNOWN for x in walk(plain)):
        return None
    cx = Context(GRAMMAR, Reading(), Habits(), {}, about_functions=True)
    with suppress(UnreadableError, *FAILURES):
        term: Term = replace(cx, fixed=frozenset(map(_variable, "sa"))).read(plain)
        return frozenset(Rewriter(Theory(USUAL_DOMAIN))(term).items())
    return None


def _variable(letter: str) -> Term:
    return var(letter, STATE if letter == "s" else ACTION)


def _plain(node: Node, has_model: bool) -> Node:
    """With s, a, r, s' and a' for one transition, and no marks on V, Q and α."""
    own = symbol_of(node)
    letter = _LETTERS.get(own.letter, own.letter) if own and own.font != "cal" else ""
    time = spelled(own.sub) if own and own.sub else ""
    if own and letter in ("s", "a") and time[1:] in ("", "+1") and time[:1] in "tkn":
        primes = own.primes + time.endswith("+1")
        return Script(Name(letter), primes=primes) if primes else Name(letter)
    if letter in ("V", "Q", "alpha", "g") or (letter == "r" and time[:1] in "tkn"):
        return Name(letter)
    if isinstance(node, Relation) and node.signs == ("∈",):
        return _plain(node.sides[0], has_model)
    if isinstance(node, Product) and not has_model:  # r(s, a) is the reward that was seen
        pairs = zip((None, *node.factors), node.factors, strict=False)
        node = product(
            *(
                x
                for before, x in pairs
                if not (letter_of(before) in ("r", "R") and isinstance(x, Group))
            )
        )
        node = node if isinstance(node, Product) else Group("(", (node,))
    return with_children(node, tuple(_plain(x, has_model) for x in children(node)))
