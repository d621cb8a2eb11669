"""A letter with its decorations, and which letters stand for what."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from ..logic.terms import ACTION, POLICY, RETURN, REWARD, STATE, WHOLE
from ..notation.syntax import (
    ACCENTS,
    Group,
    Mark,
    Name,
    Node,
    Number,
    Product,
    Relation,
    Script,
    factors_of,
    items_of,
    spelled,
)


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {letter: meaning for meaning, letters in rows.items() for letter in letters.split()}


SORTS = _table(
    {
        STATE: "s S x X y z",
        ACTION: "a A b u",
        REWARD: "r R",
        RETURN: "g G",
        WHOLE: "t k n m l i j h H T N K tau",
        POLICY: "pi mu d",
    }
)
SETS = _table({STATE: "S X", ACTION: "A U", REWARD: "R", RETURN: "G", POLICY: "Pi"})
POLICIES = ("pi", "mu", "b", "beta", "nu", "d")
EXPECTATIONS = ("E",)
PROBABILITIES = ("p", "P", "Pr", "T")
OPERATORS = ("T", "B", "L", "F", "H", "Gamma")
STATE_VALUES, ACTION_VALUES = ("V", "v"), ("Q", "q")
OTHER_VALUES = ("U", "u", "W", "w", "J")  # arbitrary, unless a document has no V
VALUES = (*STATE_VALUES, *ACTION_VALUES, *OTHER_VALUES)
FUNCTIONS = ("f", "g", "h", "b", "F", "Phi", "phi", "psi", "Psi")
VECTORS = ("x", "y", "z")  # where norms or operators are about
SCALARS = ("gamma", "alpha", "beta", "lambda", "epsilon", "c", "C", "M", "L", "b", "eta", "omega")
PARAMETERS = ("theta", "w", "phi")
PREFIXES = ("∇", "∂", "d", "Delta", "log", "ln", "exp", "sqrt")  # each acts on the next factor
OPTIMAL_MARKS = ("*", "opt", "star")


class Symbol(NamedTuple):
    letter: str
    font: str = ""
    primes: int = 0
    sub: Node | None = None
    sup: Node | None = None

    @property
    def accent(self) -> str:
        return self.font and "".join(accent for accent in ACCENTS if accent in self.font)

    @property
    def stem(self) -> str:
        """The letter, accent and primes. Bold, script and blackboard letters are the plain ones."""
        if not (self.font or self.primes):
            return self.letter
        return f"{self.accent} {self.letter}".strip() + "'" * self.primes

    @property
    def key(self) -> str:
        sub = f"_{spelled(self.sub)}" if self.sub else ""
        return self.stem + sub + (f"^{spelled(self.sup)}" if self.sup else "")

    @property
    def is_plain(self) -> bool:
        return not (self.primes or self.accent)

    @property
    def node(self) -> Node:
        return Script(Name(self.letter, self.font), self.sub, self.sup, self.primes)


def symbol_of(node: Node | None) -> Symbol | None:
    """s0 is s with the subscript 0, and {V^π}_k is V with both scripts."""
    if isinstance(node, Name):
        return _named(node.text, node.font)
    if not isinstance(node, Script) or not (base := symbol_of(node.base)):
        return None
    if (base.sub and node.sub) or (base.sup and node.sup):
        return None
    primes = base.primes + node.primes
    return Symbol(base.letter, base.font, primes, base.sub or node.sub, base.sup or node.sup)


@lru_cache(maxsize=1024)
def _named(text: str, font: str) -> Symbol:
    if font == "text":
        return Symbol(text.strip(), font)
    letter = text.rstrip("0123456789") or text
    digits = text[len(letter) :]
    return Symbol(letter, font, 0, Number(digits) if digits else None)


def letter_of(node: Node | None) -> str:
    symbol = symbol_of(node)
    return symbol.letter if symbol and (symbol.font != "text" or symbol.letter == "Pr") else ""


def is_command(node: Node | None) -> bool:
    """Whether it is a macro whose definition we do not have."""
    symbol = symbol_of(node)
    return symbol is not None and symbol.letter.startswith("\\")


def is_star(node: Node | None) -> bool:
    return (
        node is not None
        and isinstance(node, Mark | Name | Product)
        and spelled(node).lower() in OPTIMAL_MARKS
    )


def is_policy(node: Node | None) -> bool:
    return is_star(node) or letter_of(node) in POLICIES


def is_hole(node: Node) -> bool:
    """The dot in p(·|s,a)."""
    return node in (Mark("·"), Mark("*"))


def script_parts(script: Node | None) -> list[Node]:
    """The things in a script: s and s' in P_{ss'}, s and π(s) in P_{sπ(s)}, t and h in G_{t:h}."""
    found: list[Node] = []
    for item in items_of(script):
        pieces = factors_of(item)
        if isinstance(item, Relation) and set(item.signs) == {":"}:
            found += item.sides
        elif isinstance(item, Group) and item.given and not item.bracket:
            found += item.given + item.items
        elif len(pieces) > 1 and all(
            letter_of(p) in ("s", "a", "x", "y", "i", "j", "pi") or isinstance(p, Group)
            for p in pieces
        ):
            for piece in pieces:
                found += (
                    [Product((found.pop(), piece))]
                    if isinstance(piece, Group) and found
                    else [piece]
                )
        else:
            found.append(item)
    return found
