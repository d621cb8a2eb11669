"""Raw pieces to clean tokens: macros expanded, layout noise dropped, spellings made one."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import takewhile

from .. import limits
from ..errors import TooLargeError, UnreadableError
from . import spellings
from .lexer import Token, lex
from .macros import BUILT_IN, Macro, Macros

_NESTS = {"{": 1, "}": -1}
_VISIBLE = {**dict.fromkeys("([⦃", 1), **dict.fromkeys(")]⦄", -1)}
_WITH_ARGUMENT = "array subarray tabular IEEEeqnarray empheq numcases subnumcases".split()
_SPACING = re.compile(r"\\[ ,;:!]|~")
_BLANK = re.compile(r"\\(?:h?phantom|hspace|q?quad)")
_DEFINING = re.compile(r"(?i)\bdef\b|triangle$|Delta$|^\.$|\\cdot$")
_ESCAPED = {
    r"\textbackslash{}": "\\",
    r"\textasciitilde{}": "~",
    r"\textasciicircum{}": "^",
    r"\textless{}": "<",
    r"\textgreater{}": ">",
    r"\textbar{}": "|",
    **{f"\\{c}": c for c in "#$%&_{}"},
}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPED)))


def scan(
    text: str,
    macros: Macros = BUILT_IN,
    declared: Collection[str] = (),
    plain: bool | None = None,
    at: int = 0,
    tolerant: bool = False,
) -> list[Token]:
    """What cannot be read becomes an `error` token, so that the rest can still be used.

    If `tolerant`, an unknown command is a name, with the braces after it as its arguments.
    """
    plain = "\\" not in text if plain is None else plain
    return _Scanner(lex(text, at, declared, plain), macros, declared, plain, tolerant).run()


_EXPECTATION = re.compile(r"\\E(?:[a-zE]|xp(?:ect(?:ation)?)?)?")


class _Scanner:
    def __init__(
        self,
        raw: list[Token],
        macros: Macros,
        declared: Collection[str],
        plain: bool,
        tolerant: bool,
    ) -> None:
        self.tolerant = tolerant
        self.pending, self.macros, self.declared, self.plain = raw[::-1], macros, declared, plain
        self.out: list[Token] = []
        self.environments: list[str] = []
        self.size = ""
        self.budget = 4 * limits.FORMULA_TOKENS

    def run(self) -> list[Token]:
        while self.pending:
            token = self.pending.pop()
            try:
                self.take(token)
            except TooLargeError:
                raise
            except UnreadableError as error:
                self.out.append(Token("error", error.cause, token.at))
        if len(self.out) > limits.FORMULA_TOKENS:
            raise TooLargeError("the formula is too long", self.out[0].at)
        return self.out

    def take(self, token: Token) -> None:
        kind, text, at, style = token
        if (kind == "name" and style != "text") or (
            text in spellings.NAMES and text not in self.macros
        ):
            name = spellings.NAMES.get(text, text)
            if text == "\\sqrt":
                return self.construct("√", 1, at)
            self.out.append(Token("name", name, at, style))
        elif kind in ("<super>", "<sub>"):
            while self.pending and self.pending[-1].kind == kind:
                text += self.pending.pop().text
            self.push(
                [Token("^" if kind == "<super>" else "_", "", at), *_braced(lex(text), at, True)]
            )
        elif kind == "raw":
            self.command(token)
        elif kind != "space":
            self.out.append(token)
        return None

    def command(self, token: Token) -> None:
        text, at = token.text, token.at
        size, self.size = self.size, ""
        is_undefined = self.macros.get(text) in (None, BUILT_IN["\\E"])
        if is_undefined and _EXPECTATION.fullmatch(text) and self.skip("{"):
            self.expectation(token)
        elif text in self.macros:
            self.size = size
            self.expand(self.macros[text], token)
        elif text in spellings.SIGNS:
            self.sign(token, size)
        elif text in ("^", "_", "**"):
            self.script(token)
        elif text == "{":
            self.braces(self.group(), at)
        elif text == "~":
            self.out += [Token("∼", "∼", at)] * self.plain
        elif text in spellings.SIZES:
            self.size = spellings.SIZES[text]
        elif text in spellings.FONTS:
            self.font(spellings.FONTS[text])
        elif text in spellings.TEXT or text in spellings.UPRIGHT:
            self.words(token)
        elif text == "\\frac":
            self.construct("frac", 2, at)
        elif text in ("\\underbrace", "\\overbrace"):
            body = self.argument()
            if self.skip("_") or self.skip("^"):
                self.argument()
            self.braces(body, at)
        elif text in ("\\begin", "\\end"):
            self.environment(token)
        elif text not in spellings.NOISE:
            self.unknown(token)

    def expectation(self, token: Token) -> None:
        """\\E{X} and \\Exp{X}{\\pi}, as such macros are usually defined."""
        at, groups = token.at, [self.group()]
        groups += [self.group()] if self.skip("{") else []
        *policy, body = sorted(groups, key=lambda x: [t.text for t in x[:1]] != ["\\pi"])
        script = [x for own in policy for x in (_raw("_", at), _raw("{", at), *own, _raw("}", at))]
        self.push([*script, _raw("[", at), *body, _raw("]", at)] if body else script)
        self.expand(BUILT_IN["\\E"], token)

    def unknown(self, token: Token) -> None:
        text, at = token.text, token.at
        if text == "}" and self.tolerant and self.environments:
            return  # it closes an overlay that began before the environment
        if text == spellings.NOT_UNDERSTOOD:
            raise UnreadableError("a sign or a layout in it is not understood")
        if text == "}" or text in spellings.NOT_READ:
            raise UnreadableError("a } closes nothing" if text == "}" else f"{text} is not read")
        if not (self.tolerant and re.fullmatch(r"\\[A-Za-z]+", text)):
            what = "command" if text.startswith("\\") else "character"
            raise UnreadableError(f"unknown {what} {text}")
        self.out.append(Token("name", text, at, "text"))
        arguments: list[Token] = []
        while self.skip("{"):
            arguments += [_raw("(", at), *self.group(), _raw(")", at)]
        self.push(arguments)

    def sign(self, token: Token, size: str) -> None:
        sign = spellings.SIGNS[token.text]
        if sign == "row":
            self.skip("*")
            if re.match(r"\[-?[\d.]+ ?[a-z]{2}\]", "".join(t.text for t in self.pending[:-8:-1])):
                self.skip("[")
                self.group("[", "]")
        if sign == "∀" and self.out and self.out[-1].kind == "{":  # under a sum it adds nothing
            return
        if sign == "." and not size and self.is_between_factors():
            sign = "·"
        if not (size and sign == "."):
            side = spellings.BAR_SIDES.get(token.text, size) if sign in "|‖" else ""
            self.out.append(Token(sign, sign, token.at, side))

    def is_between_factors(self) -> bool:
        """Whether a full stop is a product, as in π(a|s).q(s,a)."""
        if not (self.out and self.pending) or self.out[-1].text not in (")", "]", "gamma"):
            return False
        after = self.pending[-1]
        return after.kind == "name" or after.text in ("(", "[", *spellings.NAMES)

    def script(self, token: Token) -> None:
        if self.out and self.out[-1].kind in spellings.RELATIONS:  # a label on a sign
            label = "".join(t.text for t in self.argument())
            if self.out[-1].kind == "=" and _DEFINING.search(label):
                self.out[-1] = self.out[-1]._replace(kind="≐", text="≐")
            elif "?" in label:
                self.out[-1] = self.out[-1]._replace(style="?")
            return
        if self.skip("("):
            body = [_raw("(", token.at), *self.group("(", ")"), _raw(")", token.at)]
        else:
            body = [_raw("-", token.at)] if token.text != "_" and self.skip("-") else []
            is_mark = body and not self.plain and self.pending and self.pending[-1].text == "("
            body += [] if is_mark else self.argument()
            if self.plain and token.text == "_" and len(body) == 1 and body[0].kind == "name":
                while self.pending and self.pending[-1].kind == "name" and body[0].text.islower():
                    if not self.pending[-1].text.islower() or not self.pending[-1].text.isascii():
                        break
                    body.append(self.pending.pop())
        self.push(
            [Token("_" if token.text == "_" else "^", "", token.at), *_braced(body, token.at)]
        )

    def construct(self, kind: str, count: int, at: int) -> None:
        if kind == "√" and self.skip("["):
            raise UnreadableError("only square roots are read")
        bodies = [
            self.group("(", ")") if self.skip("(") else self.argument(one_digit=kind == "frac")
            for _ in range(count)
        ]
        self.push([Token(kind, "", at), *(t for body in bodies for t in _braced(body, at))])

    def braces(self, body: list[Token], at: int) -> None:
        """Braces do not show, so they group only a whole sum or fraction."""
        depth, outer = 0, []
        for index, token in enumerate(body):
            sign = spellings.SIGNS.get(token.text, token.text)
            depth += _VISIBLE.get(sign, 0) + _NESTS.get(sign, 0)
            if sign == "\\over" and not depth:
                halves = _braced(body[:index], at) + _braced(body[index + 1 :], at)
                return self.push([Token("frac", "", at), *halves])
            if depth <= 0 and token.kind != "space":
                outer.append(sign if depth == 0 else "row")
        loose = depth or {*outer} & {*spellings.RELATIONS, "row", "&", "\\begin", ";"}
        is_sum = {*outer[1:-1]} & {"+", "-"} and outer[0] != "+" and outer[-1] not in "+-"
        conditioned = outer.count("|") % 2 or "," in outer
        if self.plain and not loose and body:
            return self.push([Token("⦃", "⦃", at), *body, Token("⦄", "⦄", at)])
        return self.push(_braced(body, at) if is_sum and not loose and not conditioned else body)

    def font(self, font: str) -> None:
        body = self.argument()
        if font == "underline" and body and _BLANK.fullmatch(body[0].text):
            raise UnreadableError("it has a blank to fill in")
        is_emphasis = font == "underline" and (body[1:] or body[:1] and body[0].kind == "number")
        for index, token in enumerate([] if is_emphasis else body):
            if token.kind in ("name", "number") or token.text in spellings.NAMES:
                body[index] = token._replace(style=" ".join(sorted({font, *token.style.split()})))
                if font != "bf":
                    break
        self.push(body)

    def words(self, token: Token) -> None:
        self.skip("*")
        body = self.argument()
        source = _SPACING.sub(" ", "".join(t.text for t in body))
        joined = source.replace(" ", "")
        if joined in spellings.NAMES or (len(source) == 1 and source.isalpha()):
            self.push([Token("name", joined, token.at, "bf" * (token.text == "\\textbf"))])
        elif token.text == "\\operatorname" and joined.isalpha():
            self.out.append(Token("name", joined, token.at, "text"))
        elif (
            token.text in spellings.UPRIGHT
            and not re.fullmatch(r"[A-Za-z ]{2,}|\(.*\)", source)
            or re.fullmatch(r"[a-z]([-+][a-z0-9])+|[|=+]|[-+−]?\d+([./]\d+)?(\\%)?", joined)
        ):
            self.push(body)
        elif joined in (",", ".", ";"):
            self.push([_raw(joined, token.at)])
        elif joined:
            self.out.append(Token("word", _ESCAPE.sub(lambda m: _ESCAPED[m[0]], source), token.at))

    def environment(self, token: Token) -> None:
        name = "".join(t.text for t in self.argument()).strip("* ")
        if token.text == "\\end":
            if self.environments and (closer := self.environments.pop()):
                self.out.append(Token(closer, "", token.at))
            return
        if re.match(r"\[(?:[tbc]\]|box|left)", "".join(t.text for t in self.pending[:-6:-1])):
            self.skip("[")
            self.group("[", "]")
        if name.startswith(("aligna", "aligneda")) or name in _WITH_ARGUMENT:
            self.argument()
        before = self.out[-1].kind if self.out else ""
        is_braced = before == "⦃" and self.ends_open()
        if name in spellings.CASES or is_braced:
            del self.out[len(self.out) - is_braced :]
            self.cases(token.at)
        elif name in spellings.MATRICES or (name == "array" and before in ("(", "[")):
            self.open("matrix", "end", token.at)
        elif name in ("vmatrix", "Vmatrix"):
            self.out.append(Token("error", f"{name} is not read", token.at))
            self.open("matrix", "end", token.at)
        else:
            self.environments.append("")

    def open(self, opener: str, closer: str, at: int) -> None:
        self.environments.append(closer)
        self.out.append(Token(opener, "", at))

    def ends_open(self) -> bool:
        """Whether the brace before this environment is closed by `\\right.`, and so not at all."""
        rest = "".join(t.text for t in self.pending[: -limits.FORMULA_TOKENS // 20 : -1])
        return bool(re.match(r"(?s)(?:(?!\\end).)*\\end *\{[^}]*\}\s*\\right *\.", rest))

    def cases(self, at: int) -> None:
        """A system of equations is just its rows. After max or min, the rows are a list."""
        cell = takewhile(lambda t: t.text not in ("\\\\", "\\end"), reversed(self.pending))
        row = "".join(spellings.SIGNS.get(t.text, t.text) for t in cell).strip()
        head = re.split(r"[=≐≤≥<>≈≠]", re.sub(r"\([^()]*\)", "", row))
        is_system = len(head) > 1 and not re.search(r"if|for|,|.&.", head[0].strip())
        if self.out and self.out[-1].text in ("max", "min"):
            self.open("⦃", "⦄", at)
            self.out[-1] = self.out[-1]._replace(style="rows")
        elif is_system or not self.out:
            self.environments.append("")
        else:
            self.out.append(Token("error", "a value by cases is not read", at))
            self.open("matrix", "end", at)

    def expand(self, macro: Macro, call: Token) -> None:
        arguments = []
        if macro.arguments:
            self.skip("*")
        if macro.default is not None:
            arguments.append(self.group("[", "]") if self.skip("[") else lex(macro.default))
        arguments += [self.argument() for _ in range(macro.arguments - len(arguments))]
        body: list[Token] = []
        for token in lex(macro.body, declared=self.declared):
            if token.text[0] == "#" and token.text[1:] and int(token.text[1:]) <= len(arguments):
                body += arguments[int(token.text[1:]) - 1]
            else:
                body.append(token._replace(at=call.at))
        self.budget -= 20
        self.push(body)

    def push(self, tokens: list[Token]) -> None:
        self.budget -= len(tokens)
        if self.budget < 0:
            at = tokens[0].at if tokens else None
            raise TooLargeError(
                "the formula is nested too deeply, or a macro expands without end", at
            )
        self.pending += reversed(tokens)

    def skip(self, text: str) -> bool:
        """Pass over the next piece if it is this one."""
        ahead = len(self.pending) - 1
        while ahead >= 0 and self.pending[ahead].kind == "space":
            ahead -= 1
        if ahead < 0 or self.pending[ahead][:2] != ("raw", text):
            return False
        del self.pending[ahead:]
        return True

    def argument(self, one_digit: bool = False) -> list[Token]:
        if self.skip("{"):
            return self.group()
        while self.pending and self.pending[-1].kind == "space":
            self.pending.pop()
        if not self.pending:
            raise UnreadableError("the formula ends too soon")
        token = self.pending.pop()
        if one_digit and token.kind == "number" and len(token.text) > 1:
            self.push(lex(token.text[1:], token.at + 1))
            return [token._replace(text=token.text[0])]
        takes_argument = token.text in (*spellings.FONTS, *spellings.TEXT, *spellings.UPRIGHT)
        if takes_argument and self.pending and self.pending[-1].text != token.text:
            return [token, _raw("{", token.at), *self.argument(), _raw("}", token.at)]
        return [token]

    def group(self, opening: str = "{", closing: str = "}") -> list[Token]:
        """Up to the partner of a bracket that has just been passed."""
        depth = 1
        for index in range(len(self.pending) - 1, -1, -1):
            kind, text, _, _ = self.pending[index]
            if kind == "raw":
                depth += (text == opening) - (text == closing)
            if not depth:
                body = self.pending[:index:-1]
                del self.pending[index:]
                return body
        self.budget -= len(self.pending)
        self.push([])
        raise UnreadableError(f"a {opening} is never closed")


def _raw(text: str, at: int) -> Token:
    return Token("raw", text, at)


def _braced(body: list[Token], at: int, move: bool = False) -> list[Token]:
    return [
        Token("{", "{", at),
        *(t._replace(at=at) if move else t for t in body),
        Token("}", "}", at),
    ]
