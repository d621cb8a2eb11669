"""Tokens to a syntax tree, by recursive descent. All of a formula is read, or none."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NoReturn

from .. import limits
from ..errors import TooLargeError, UnreadableError
from . import spellings
from .lexer import Token
from .scanner import scan
from .syntax import (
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
    Product,
    Relation,
    Script,
    Sum,
    factors_of,
    is_big,
    items_of,
)

_LINKS = spellings.RELATIONS | {"∈", "∼", "→", ":"}
_STARTS = {"number", "name", "word", "frac", "√", "∞", "…", "⋮", "⊤", "error", *spellings.BRACKETS}
_JOINS = {"·", "×", "*", "/"}
_SHOWN = {"⦃": "{", "⦄": "}", "stop": "end of the formula", "row": "line break", "frac": "fraction"}


def read(text: str, declared: Collection[str] = ()) -> Node:
    """One formula, in plain text, Unicode or LaTeX."""
    return parse(scan(text, declared=declared))


def parse(tokens: Sequence[Token]) -> Node:
    parser = _Parser(tokens)
    node = parser.relation()
    parser.expect("stop")
    return node


def _without_layout(tokens: Sequence[Token]) -> list[Token]:
    """Alignment marks matter only in a matrix, and a line break in a script is a comma."""
    kept: list[Token] = []
    inside = [""]
    for token, after in zip(tokens, [*tokens[1:], None], strict=False):
        if (
            token.kind in ("←", "→")
            and kept
            and kept[-1].kind in "(,"
            and after
            and after.kind in "),|"
        ):
            token = token._replace(kind="word")  # the name of an action
        elif token.kind in spellings.BRACKETS:
            is_list = token.style == "rows" or (kept and kept[-1].kind in "^_")
            inside.append("script" if is_list else token.kind)
        elif token.kind in spellings.BRACKETS.values() and len(inside) > 1:
            inside.pop()
        elif token.kind == "row" and inside[-1] == "script":
            token = token._replace(kind=",")
        elif inside[-1] in ("(", "[", "⦃") and token.text.strip() in spellings.IN_BRACKETS:
            token = token._replace(kind=spellings.IN_BRACKETS[token.text.strip()])
        elif token.kind == "." and inside[-1] == "script":
            token = token._replace(kind=",")
        elif token.kind == "gap" or (token.kind in ("&", "row") and inside[-1] != "matrix"):
            continue
        kept.append(token)
    return kept


class _Parser:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = _without_layout(tokens)
        self.tokens += [Token("stop", "", tokens[-1].at if tokens else 0)] * 3
        self.index = self.depth = 0
        self.closing: Token | None = None  # the bar that opened the innermost |...|
        self.not_openers: set[tuple[int, int]] = set()

    @property
    def next(self) -> Token:
        return self.tokens[self.index]

    def accept(self, *kinds: str) -> Token | None:
        token = self.tokens[self.index]
        if token.kind not in kinds:
            return None
        self.index += 1
        return token

    def expect(self, kind: str) -> None:
        if not self.accept(kind):
            self.fail("" if kind == "stop" else f"; expected {_SHOWN.get(kind, kind)}")

    def fail(self, hint: str = "") -> NoReturn:
        kind, text, at, _ = self.next
        cause = text if kind == "error" else f"unexpected {_SHOWN.get(kind, text or kind)}{hint}"
        raise UnreadableError(cause, at)

    def relation(self) -> Node:
        sides, signs = [self.sum()], []
        while link := self.accept(*_LINKS):
            signs.append(link.kind)
            sides.append(self.sum())
        return Relation(tuple(signs), tuple(sides)) if signs else sides[0]

    def sum(self) -> Node:
        signs, terms = "", list[Node]()
        while not terms or self.next.kind in ("+", "-"):
            negative = False
            while sign := self.accept("+", "-"):
                negative ^= sign.kind == "-"
            signs += "+-"[negative]
            terms.append(self.product())
            if self.ends_in_dots(terms[-1]):
                *before, dots = factors_of(terms[-1])
                terms[-1:] = [Product(tuple(before)) if len(before) > 1 else before[0], dots]
                signs += signs[-1]
        return terms[0] if signs == "+" else Sum(signs, tuple(terms))

    @staticmethod
    def ends_in_dots(node: Node) -> bool:
        """`a + b ...` is short for `a + b + ...`."""
        return (
            isinstance(node, Product)
            and node.factors[-1] == Mark("…")
            and node.factors[-2] not in TIMES
        )

    def product(self) -> Node:
        if self.next.kind in ("*", "·") and self.tokens[self.index + 1].kind not in _STARTS:
            self.index += 1
            return Mark(self.tokens[self.index - 1].kind)
        factors = [self.factor()]
        while True:
            if join := self.accept(*_JOINS):
                if join.kind == "*" and self.next.kind == "}":  # as in v_{π*}
                    return Product((*factors, Mark("*")))
                factors += [OVER if join.kind == "/" else Mark(join.kind), self.signed_factor()]
            elif self.accept("%"):
                factors.append(Mark("%"))
            elif self.next.kind in _STARTS:
                if self.next.kind == "number" and isinstance(factors[-1], Number):
                    self.fail(" straight after another number")
                factors.append(self.factor())
            elif self.next.kind in ("|", "‖") and (bars := self.inner_bars(factors[-1])):
                factors.append(bars)
            elif self.next.kind == "-" and is_big(factors[-1]):
                factors.append(self.signed_factor())
            else:
                return factors[0] if len(factors) == 1 else Product(tuple(factors))

    def signed_factor(self) -> Node:
        self.accept("+")
        return Group("(", (Sum("-", (self.factor(),)),)) if self.accept("-") else self.factor()

    def inner_bars(self, before: Node) -> Node | None:
        """After an operand a bar may close, open, or begin a condition. Open if that works."""
        bar, start = self.next, self.index
        if bar.style in ("close", "middle") or (start, 0) in self.not_openers:
            return None
        opener = self.closing
        matches = opener and (bar.kind, bar.style) == (opener.kind, opener.style)
        if matches and bar.style != "open" and not is_big(before) and not self.opens_norm():
            return None
        state = self.depth, self.closing
        try:
            return self.factor()
        except TooLargeError:
            raise
        except UnreadableError:
            self.not_openers.add((start, 0))
            self.index, (self.depth, self.closing) = start, state
            return None

    def opens_norm(self) -> bool:
        """Whether an operand and a closing ‖_ come next, as inside ‖γ ‖v‖_∞‖_∞."""
        bar = ["|", "|"] if self.next.kind == "|" else ["‖"]
        kinds = [token.kind for token in self.tokens[self.index : self.index + 80]]
        inside = kinds[len(bar) :]
        if kinds[: len(bar)] != bar or inside[0] not in _STARTS or bar[0] not in inside:
            return False
        return inside[inside.index(bar[0]) :][: len(bar) + 1] == [*bar, "_"]

    def factor(self) -> Node:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise TooLargeError(f"nested more than {limits.NESTING} deep", self.next.at)
        node = self.scripts(self.atom())
        self.depth -= 1
        return node

    def scripts(self, base: Node) -> Node:
        sub: Node | None = None
        sup: Node | None = None
        primes = 0
        while True:
            if self.next.kind == "*" and sup is None and self.is_star(base):
                self.index += 1
                sup = Mark("*")
            elif self.accept("'"):
                if sub is not None and is_big(base):
                    sub = _primed(sub)
                else:
                    primes += 1
            elif mark := self.accept("^", "_"):
                self.expect("{")
                while mark.kind == "^" and self.accept("'"):
                    primes += 1
                self.accept(",")
                if self.accept("}"):
                    continue
                body = self.script_body()
                is_decorated = primes or sub is not None or sup == Mark("*")
                if mark.kind == "^" and sup is not None and is_decorated:
                    base, sub, sup, primes = Script(base, sub, sup, primes), None, None, 0
                if (sup if mark.kind == "^" else sub) is not None:
                    raise UnreadableError("two scripts in one place; add brackets", mark.at)
                sub, sup = (sub, body) if mark.kind == "^" else (body, sup)
            else:
                return Script(base, sub, sup, primes) if sub or sup or primes else base

    def script_body(self) -> Node:
        if self.next.kind in ("+", "-") and self.tokens[self.index + 1].kind == "}":  # S^+
            self.index += 2
            return Name(self.tokens[self.index - 2].kind, "text", self.next.at)
        body = self.group("", "}")
        return body.items[0] if len(body.items) == 1 and not body.given else body

    def is_star(self, base: Node) -> bool:
        """`V*(s)` in plain text: a star that touches the name of a value or policy."""
        star, before, after = self.next, *self.tokens[self.index - 1 : self.index + 2 : 2]
        if (
            before.kind != "name"
            or not isinstance(base, Name)
            or star.at - before.at > len(base.text)
        ):
            return False
        if after.kind not in _STARTS and after.kind not in "|‖-":
            return True
        valued = base.text in ("V", "Q", "v", "q", "pi") and after.kind in "([|‖-"
        argument = self.tokens[self.index + 2]
        is_call = after.kind in "|‖-" or (
            argument.kind in ("name", "word") and argument.text != "gamma"
        )
        return (valued and is_call) or (
            base.text in "TB" and after.text in ("V", "v", "U", "u", "Q")
        )

    def atom(self) -> Node:
        token = self.next
        if token.kind in ("|", "‖"):
            return self.bars()
        if token.kind not in _STARTS or token.kind == "error":
            self.fail()
        self.index += 1
        match token.kind:
            case "number" if token.style not in ("", "bf", "bb"):
                raise UnreadableError("a number with an accent is not read", token.at)
            case "number" if token.style and token.text == "1":
                return Name("1", "bf", token.at)
            case "number":
                return Number(token.text.replace("−", "-"))
            case "name" if token.text == "arg" and self.next.text in ("max", "min"):
                self.index += 1
                return Name("arg" + self.tokens[self.index - 1].text, "", token.at)
            case "name":
                return Name(token.text, token.style, token.at)
            case "word":
                return Name(token.text, "text", token.at)
            case "frac":
                return Fraction(self.braced(), self.braced())
            case "√":
                return Enclosed("√", self.braced())
            case "matrix":
                return self.matrix()
            case "(" | "[" | "⦃" | "⟨" | "{":
                shown = {"⦃": "{", "{": ""}.get(token.kind, token.kind)
                return self.group(shown, spellings.BRACKETS[token.kind])
        return Mark(token.kind)

    def braced(self) -> Node:
        self.expect("{")
        outer, self.closing = self.closing, None
        node = self.sum()
        self.closing = outer
        self.expect("}")
        return node

    def group(self, bracket: str, closer: str) -> Group:
        outer, self.closing = self.closing, None
        items = self.items()
        given = self.items() if self.accept("|") else ()
        self.closing = outer
        self.expect(closer)
        return Group(bracket, items, given)

    def items(self) -> tuple[Node, ...]:
        items = [self.relation()]
        while self.accept(",", ";"):
            if self.next.kind not in ("}", "⦄", ","):
                items.append(self.relation())
        return tuple(items)

    def bars(self) -> Node:
        opener, start, outer, depth = self.next, self.index, self.closing, self.depth
        following = self.tokens[start + 1]
        doubled = opener.kind == following.kind == "|" and opener.style == following.style
        for width in (2, 1) if doubled and (start, 2) not in self.not_openers else (1,):
            self.index, self.closing, self.depth = start + width, opener, depth
            try:
                body = self.sum()
                for _ in range(width):
                    self.expect(opener.kind)
                break
            except UnreadableError as error:
                if width == 1 or isinstance(error, TooLargeError):
                    raise
                self.not_openers.add((start, 2))
        self.closing = outer
        return Enclosed("‖" if width == 2 else opener.kind, body)

    def matrix(self) -> Node:
        rows: list[list[Node]] = []
        while not self.accept("end"):
            rows.append([self.sum()])
            while self.accept("&"):
                rows[-1].append(self.sum())
            if self.next.kind != "end":
                self.expect("row")
        if len({len(row) for row in rows}) != 1:
            raise UnreadableError("a matrix needs rows of one length", self.next.at)
        return Matrix(len(rows[0]), tuple(entry for row in rows for entry in row))


def _primed(script: Node) -> Node:
    """`\\sum_s'` puts its prime on the s."""
    *before, last = items_of(script)
    if isinstance(last, Script):
        last = Script(last.base, last.sub, last.sup, last.primes + 1)
    else:
        last = Script(last, primes=1)
    return Group("", (*before, last)) if before else last
