"""The shape of a formula as it is written. What it means is for its users to say."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Number:
    text: str


@dataclass(frozen=True, slots=True)
class Name:
    """A letter, an operator such as `sum`, or a word, whose font is `text`."""

    text: str
    font: str = ""
    at: int | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Mark:
    """A sign that stands among factors or alone: · × * / % … ⋮ ∞ ⊤ : →."""

    text: str


@dataclass(frozen=True, slots=True)
class Script:
    base: Node
    sub: Node | None = None
    sup: Node | None = None
    primes: int = 0


@dataclass(frozen=True, slots=True)
class Group:
    """Items in brackets, and what is `given` after a bar. With no bracket: a list in a script."""

    bracket: str
    items: tuple[Node, ...]
    given: tuple[Node, ...] = ()


@dataclass(frozen=True, slots=True)
class Product:
    """Things side by side: factors, and also a function or operator beside what it acts on."""

    factors: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Sum:
    signs: str  # a + or a - for each term
    terms: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Fraction:
    top: Node
    bottom: Node


@dataclass(frozen=True, slots=True)
class Enclosed:
    """An absolute value |, a norm ‖ or a square root √."""

    sign: str
    body: Node


@dataclass(frozen=True, slots=True)
class Matrix:
    columns: int
    entries: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Relation:
    signs: tuple[str, ...]
    sides: tuple[Node, ...]


Node: TypeAlias = (
    Number | Name | Mark | Script | Group | Product | Sum | Fraction | Enclosed | Matrix | Relation
)
TIMES = (Mark("·"), Mark("×"), Mark("*"))
OVER, DOTS, INFINITY = Mark("/"), Mark("…"), Mark("∞")
ACCENTS = ("hat", "bar", "tilde", "underline")
BIG = frozenset("sum prod max min sup inf lim argmax argmin".split())


def is_big(node: Node) -> bool:
    """Whether it is an operator that acts on all that follows it."""
    base = node.base if isinstance(node, Script) else node
    return isinstance(base, Name) and base.text in BIG and not base.font


def product(*factors: Node) -> Node:
    flat = [f for factor in factors for f in factors_of(factor)]
    return flat[0] if len(flat) == 1 else Product(tuple(flat))


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, Product) else (node,)


def items_of(node: Node | None) -> tuple[Node, ...]:
    """The comma-separated parts of a script."""
    if isinstance(node, Group) and not node.bracket and not node.given:
        return node.items
    return () if node is None else (node,)


def unwrapped(node: Node) -> Node:
    while isinstance(node, Group) and len(node.items) == 1 and not node.given:
        node = node.items[0]
    return node


def equation(*sides: Node, sign: str = "=") -> Relation:
    return Relation((sign,) * (len(sides) - 1), sides)


def call(function: Node, *arguments: Node, given: tuple[Node, ...] = ()) -> Node:
    return product(function, Group("(", arguments, given))


def children(node: Node) -> tuple[Node, ...]:
    if type(node) is Name:  # half of all nodes, and matching is slow
        return ()
    match node:
        case Script(base, sub, sup):
            return tuple([part for part in (base, sub, sup) if part is not None])
        case Group(_, items, given):
            return items + given
        case Product(parts) | Sum(_, parts) | Matrix(_, parts) | Relation(_, parts):
            return parts
        case Fraction(top, bottom):
            return top, bottom
        case Enclosed(_, body):
            return (body,)
    return ()


def with_children(node: Node, parts: tuple[Node, ...]) -> Node:
    match node:
        case Script(_, sub, sup, primes):
            return Script(parts[0], sub and parts[1], sup and parts[-1], primes)
        case Group(bracket, items):
            return Group(bracket, parts[: len(items)], parts[len(items) :])
        case Product():
            return product(*parts)
        case Sum():
            return replace(node, terms=parts)
        case Matrix():
            return replace(node, entries=parts)
        case Relation():
            return replace(node, sides=parts)
        case Fraction():
            return Fraction(*parts)
        case Enclosed(sign):
            return Enclosed(sign, parts[0])
    return node


def walk(node: Node) -> Iterator[Node]:
    """The node and all inside it, in reading order."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(children(node))


def spelled(node: Node) -> str:
    """The letters and signs alone, for use as a name: `r_{search}` is spelled r_search."""
    match node:
        case Name(text, font) if font:
            return "".join(f"{x}_" for x in ACCENTS if x in font) + text.strip()
        case Number(text) | Name(text) | Mark(text):
            return text.strip()
        case Script(base, sub, sup, primes):
            scripts = (f"{mark}{spelled(part)}" for mark, part in (("_", sub), ("^", sup)) if part)
            return spelled(base) + "'" * primes + "".join(scripts)
        case Sum(signs, terms):
            return "".join(s + spelled(t) for s, t in zip(signs, terms, strict=True)).lstrip("+")
        case Group(bracket, items, given):
            inside = (
                ",".join(map(spelled, items)) + "|" * bool(given) + ",".join(map(spelled, given))
            )
            return f"({inside})" if bracket else inside
        case Product(factors):
            return "".join(map(spelled, factors))
        case Relation((":",), sides):
            return ":".join(map(spelled, sides))
    return f"<{type(node).__name__} {' '.join(map(spelled, children(node)))}>"


def place(node: Node) -> int | None:
    return next((part.at for part in walk(node) if isinstance(part, Name)), None)
