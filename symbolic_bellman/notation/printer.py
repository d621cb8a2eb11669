"""Syntax trees as LaTeX or as terminal text. One walk serves both."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache, partial
from itertools import pairwise
from typing import assert_never

from . import spellings
from .syntax import (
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
    is_big,
    walk,
)

_TEX_SIGNS = {
    **{sign: f"\\{name}" for sign, name in zip(
        "≐≕≈≤≥≠←→⇒∈∼∞…⋮·×⊤∪⟨⟩",
        "doteq doteq approx le ge ne leftarrow to Rightarrow in sim infty cdots vdots cdot times "
        "top cup langle rangle".split(),
        strict=True,
    )},
    "∇": r"\nabla", "∂": r"\partial", "↑": r"\uparrow", "↓": r"\downarrow",
    "∫": r"\int", "∘": r"\circ",
    "▁": r"\underline{\qquad\qquad\qquad\qquad\qquad}", "■": r"\blacksquare",
    "%": r"\%", "{": r"\{", "}": r"\}",
}  # fmt: skip
_TEX_FONTS = {"bb": "mathbb", "cal": "mathcal", "bf": "boldsymbol"}
_TEX_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{c: f"\\{c}" for c in "#$%&_{}"},
}
_TEX_LETTERS = {
    "−": "-",
    "Σ": r"\Sigma",
    "Π": r"\Pi",
    "√": r"\surd",
    "‖": r"\Vert",
    "✓": r"\checkmark",
    "✗": r"\times",
    "⁇": "??",
    "⁻": "^-",
    "′": "'",
    **{c: f"^{n}" for n, c in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{c: f"_{n}" for n, c in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{c: f"\\{name}" for name, c in spellings.GREEK.items()},
}
# Web renderers do not read escapes inside \text, so there these stand between the pieces of text.
_WEB_ESCAPES = {
    **{c: f"\\{c}" for c in "#$%&_{}"},
    "\\": r"\backslash ",
    "~": r"{\sim}",
    "^": r"{\wedge}",
    "|": r"\vert ",
    "<": "{<}",
    ">": "{>}",
    "`": "{'}",
    "*": r"{\ast}",
    "[": r"\lbrack ",
    "]": r"\rbrack ",
}
_TEX_OPERATORS = {
    **{name: rf"\mathop{{\mathrm{{{name}}}}}" for name in ("argmax", "argmin")},
    **{name: rf"\mathrm{{{name}}}" for name in ("abs", "sqrt")},
}
_TEXT_NAMES = {**spellings.GREEK, "sum": "Σ", "prod": "Π"}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "underline": "\u0332"}
_TEX_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0307\u0323\u0326\u0332", "`'^~=.dcb", strict=True)
)
_RAISED = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩"}
_NUMBER, _THREE_LETTERS = Number("10"), re.compile("[A-Za-z]{3}")
LONG_SUM = 40  # terms
BREAK = "\x00"  # where a long formula may go on to another line


def escape(words: str) -> str:
    """Text that LaTeX prints as it stands."""
    return re.sub(
        r"(?s)[^A-Za-z0-9 ][\u0300-\u036f]?|.[\u0300-\u036f]",
        _accented,
        unicodedata.normalize("NFC", words),
    )


def _accented(found: re.Match[str]) -> str:
    """A letter beyond Latin-2 is built from its accent, if TeX has that."""
    letter, *accents = list(unicodedata.normalize("NFD", found[0]))
    if (found[0] > "ž" or found[0][1:]) and len(accents) == 1 and accents[0] in _TEX_ACCENTS:
        return rf"\{_TEX_ACCENTS[accents[0]]}{{{_escaped(letter)}}}"
    return "".join(map(_escaped, found[0]))


def _escaped(character: str) -> str:
    if not character.isprintable():
        return " "
    if character in _TEX_ESCAPES:
        return _TEX_ESCAPES[character]
    sign = not character.isascii() and (_TEX_SIGNS.get(character) or _TEX_LETTERS.get(character))
    return rf"\ensuremath{{{sign}}}" if sign else character


def latex(node: Node, web: bool = False) -> str:
    """For TeX itself or, with `web`, for MathJax, KaTeX and pandoc."""
    return breakable_latex(node, web).replace(BREAK, "")


def breakable_latex(node: Node, web: bool = False) -> str:
    return _LATEX[web].show(node)


def latex_words(words: str, web: bool = False) -> str:
    """Text inside a formula."""
    if not web:
        return rf"\text{{{escape(words)}}}"
    pieces = re.split(f"([{re.escape(''.join(_WEB_ESCAPES))}])", printable(words))
    return "".join(_WEB_ESCAPES.get(piece) or rf"\text{{{piece}}}" for piece in pieces if piece)


def printable(words: str) -> str:
    return "".join(c if c.isprintable() else " " for c in words)


def text(node: Node) -> str:
    return _TEXT.show(node).replace(BREAK, "")


def latex_sign(sign: str) -> str:
    return _TEX_SIGNS.get(sign, sign)


class _Text:
    """Brackets are part of the tree, so the only ones added are those a flat fraction needs."""

    minus, given = "−", " | "
    last_bottom: tuple[Node | None, str] = (None, "")  # a model's values mostly share one

    def show(self, node: Node) -> str:
        match node:
            case Number(digits):
                return digits
            case Name():
                return self.name(node)
            case Mark(sign):
                return self.sign(sign)
            case Script():
                return self.script(node)
            case Group(bracket, items, given):
                comma = f", {BREAK}" if bracket == "{" else ", "
                inside = self.given.join(
                    comma.join(map(self.show, part)) for part in (items, given) if part
                )
                is_sum = len(items) == 1 and isinstance(items[0], Sum)
                return self.bracketed(bracket or "(", inside, node) if bracket or is_sum else inside
            case Product(factors):
                return self.product(factors)
            case Sum(signs, terms):
                marks = [self.minus if sign == "-" else "+" for sign in signs]
                show = partial(self.term, {}) if len(terms) > LONG_SUM else self.show
                rest = (f" {BREAK}{m} {show(t)}" for m, t in zip(marks[1:], terms[1:], strict=True))
                return marks[0].strip("+") + self.show(terms[0]) + "".join(rest)
            case Fraction():
                return self.fraction(node)
            case Enclosed():
                return self.enclosed(node)
            case Matrix(columns, entries):
                cells = [self.show(entry).replace(BREAK, "") for entry in entries]
                return self.matrix([cells[i : i + columns] for i in range(0, len(cells), columns)])
            case Relation(signs, sides):
                rest = (
                    f" {BREAK}{self.sign(s)} {self.show(t)}"
                    for s, t in zip(signs, sides[1:], strict=True)
                )
                return self.show(sides[0]) + "".join(rest)
        assert_never(node)

    def term(self, known: dict[tuple[int, int], str], node: Node) -> str:
        """The terms of a long sum share their factors, so each pair is printed once."""
        if type(node) is not Product:
            return self.show(node)
        before, *rest = node.factors
        head, tail = (before.text, "") if type(before) is Number else ("", _alone(self, before))
        before = _NUMBER if head else before
        for factor in rest:
            if (key := (id(before), id(factor))) not in known:
                known[key] = _after(self, before, factor)
            tail, before = tail + known[key], factor
        return self.show(node) if self.may_be_a_word(tail) else head + tail

    def may_be_a_word(self, letters: str) -> bool:
        return bool(_THREE_LETTERS.search(letters))

    def sign(self, sign: str) -> str:
        return "_" * 16 if sign == "▁" else sign

    def name(self, node: Name) -> str:
        if node.font == "text":
            return printable(node.text)
        accents = "".join(_ACCENTS.get(font, "") for font in node.font.split())
        return _TEXT_NAMES.get(node.text, node.text) + accents

    def script(self, node: Script) -> str:
        result = self.operand(node.base) + "'" * node.primes
        for mark, part in (("_", node.sub), ("^", node.sup)):
            shown = "" if part is None else self.show(part).replace(BREAK, "").replace(" ", "")
            if mark == "^" and re.fullmatch(r"−?\d+|\*", shown):
                result += shown.translate(_RAISED)
            elif shown:
                short = isinstance(part, Name | Number | Mark) or re.fullmatch(r"\w'*", shown)
                result += f"{mark}{shown}" if short else f"{mark}{{{shown}}}"
        return result

    def bracketed(self, bracket: str, inside: str, node: Node) -> str:
        return bracket + inside + _CLOSERS[bracket]

    def product(self, factors: tuple[Node, ...]) -> str:
        shown = [self.operand(x) if isinstance(x, Fraction) else self.show(x) for x in factors]
        letters = (x if len(x) == 1 else " " for x in shown)
        if len(shown) > 2 and self.may_be_a_word("".join(letters)):
            return "·".join(shown)  # three letters in a row would read as one name
        gaps = (" " * _stand_apart(*pair) for pair in pairwise(zip(factors, shown, strict=True)))
        return shown[0] + "".join(gap + text for gap, text in zip(gaps, shown[1:], strict=True))

    def operand(self, node: Node) -> str:
        return (
            f"({self.show(node)})"
            if isinstance(node, Sum | Fraction | Product)
            else self.show(node)
        )

    def fraction(self, node: Fraction) -> str:
        top = self.show(node.top) if isinstance(node.top, Product) else self.operand(node.top)
        if (last := self.last_bottom)[0] is not node.bottom:
            last = self.last_bottom = node.bottom, self.operand(node.bottom)
        return f"{top}/{last[1]}"

    def enclosed(self, node: Enclosed) -> str:
        if node.sign == "√":
            return "√" + self.operand(node.body)
        return node.sign + self.show(node.body) + node.sign

    def matrix(self, rows: list[list[str]]) -> str:
        return "[" + "; ".join(", ".join(row) for row in rows) + "]"


class _Latex(_Text):
    """Sized brackets are \\bigl and its kin, which unlike \\left may span lines."""

    minus, given = "-", r" \mid "

    def __init__(self, web: bool) -> None:
        self.web = web

    def may_be_a_word(self, letters: str) -> bool:
        return False

    def whole(self, node: Node) -> str:
        return latex(node, self.web)

    def sign(self, sign: str) -> str:
        return latex_sign(sign)

    def name(self, node: Name) -> str:
        stem = node.text.rstrip("0123456789")
        if node.font == "text":
            return latex_words(node.text, self.web)
        if node.text == "1":
            return r"\mathbf{1}"
        if stem in spellings.GREEK or stem in spellings.OPERATORS:
            result = _TEX_OPERATORS.get(stem, f"\\{stem}")
        else:
            result = latex_sign(stem) if len(stem) == 1 else rf"\mathrm{{{escape(stem)}}}"
        for font in node.font.split():
            result = f"\\{_TEX_FONTS.get(font, font)}{{{result}}}"
        return result if stem == node.text else f"{result}_{{{node.text[len(stem) :]}}}"

    def script(self, node: Script) -> str:
        base = self.show(node.base)
        if isinstance(node.base, Script) or (
            isinstance(node.base, Name) and base.endswith("}") and "_{" in base
        ):
            base = f"{{{base}}}"
        elif isinstance(node.base, Fraction):
            base = self.bracketed("(", base, node.base)
        scripts = (("_", node.sub), ("^", node.sup))
        primes, shown = (
            "'" * node.primes,
            [f"{m}{{{self.whole(part)}}}" if part else "" for m, part in scripts],
        )
        return base + (shown[0] + primes if node.sup else primes + shown[0]) + shown[1]

    def bracketed(self, bracket: str, inside: str, node: Node) -> str:
        opening, closing = latex_sign(bracket), latex_sign(_CLOSERS[bracket])
        size = _size(node)
        if not size:
            inside = inside if "+" in inside and len(inside) > 30 else inside.replace(BREAK, "")
            return f"{opening}{' ' * opening[-1].isalpha()}{inside}{closing}"
        return rf"\{size}l{opening} {inside} \{size}r{closing}"

    def product(self, factors: tuple[Node, ...]) -> str:
        result = self.show(factors[0])
        for before, factor in zip(factors, factors[1:], strict=False):
            shown = self.show(factor)
            if isinstance(factor, Group) and shown[0] in "([":
                result += shown
            else:
                thin = (
                    isinstance(before, Group)
                    and not isinstance(factor, Mark)
                    and not is_big(factor)
                )
                thin |= any(isinstance(n, Name) and n.font == "text" for n in (before, factor))
                result += (r"\, " if thin else " ") + BREAK * is_big(factor) + shown
        return result

    def fraction(self, node: Fraction) -> str:
        return rf"\frac{{{self.whole(node.top)}}}{{{self.whole(node.bottom)}}}"

    def enclosed(self, node: Enclosed) -> str:
        if node.sign == "√":
            return rf"\sqrt{{{self.whole(node.body)}}}"
        bar, size = "vert" if node.sign == "|" else "Vert", _size(node)
        left, right = (rf"\{size}l", rf"\{size}r") if size else ("", "")
        return rf"{left}\l{bar} {self.show(node.body)} {right}\r{bar}"

    def matrix(self, rows: list[list[str]]) -> str:
        return r"\begin{pmatrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{pmatrix}"


_TEXT, _LATEX = _Text(), (_Latex(False), _Latex(True))


@lru_cache(maxsize=4096)
def _alone(printer: _Text, factor: Node) -> str:
    return printer.product((factor,))


@lru_cache(maxsize=20_000)
def _after(printer: _Text, before: Node, factor: Node) -> str:
    return printer.product((before, factor))[len(_alone(printer, before)) :]


def _stand_apart(left: tuple[Node, str], right: tuple[Node, str]) -> bool:
    """Whether two factors, each with its text, need a space between them."""
    (before, first), (after, _) = left, right
    if isinstance(before, Mark) or isinstance(after, Mark):
        return False
    if isinstance(after, Group):
        return is_big(before) and isinstance(before, Script)
    if is_big(before) or is_big(after) or isinstance(after, Number):
        return True
    is_word = any(isinstance(x, Name) and len(text) > 1 for x, text in (left, right))
    ends_in_script = isinstance(before, Script) and first[-1] not in "⁰¹²³⁴⁵⁶⁷⁸⁹"
    is_call = isinstance(before, Group) and not isinstance(before.items[0], Sum)
    return is_word or ends_in_script or is_call


def _size(node: Node) -> str:
    inside = list(walk(node))[1:]
    if any(isinstance(part, Fraction | Matrix) or is_big(part) for part in inside):
        return "Big"
    is_call = isinstance(node, Group) and node.bracket == "(" and not isinstance(node.items[0], Sum)
    return "big" if not is_call and any(isinstance(part, Group) for part in inside) else ""
