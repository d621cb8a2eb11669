"""Finds the formulas that stand between delimiters, in LaTeX and in Markdown and its kin."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..notation.macros import Macros, group_at
from .document import Found

_DISPLAYS = (
    "equation align aligned alignat alignedat xalignat xxalignat flalign gather gathered multline "
    "eqnarray displaymath split math IEEEeqnarray dmath dgroup empheq numcases subnumcases cases"
).replace(" ", "|")
_OPENER = (
    r"\\\\[\[(](?![-0-9.]+ ?[a-z]{2}\])|\\\\|\\\$|\$\$|\$`|\$|\\\[|\\\("
    r"|<math(?: [^<>\n]*)?>|:math:`|\{math\}`|<script type=.math/tex[^<>\n]*>"
    r"|^ *(?:```+|~~~+|:::+) *(?:math|\{math\}|latex|tex) *$(?!\s*(?:\$|\\\[))"
    r"|(?P<code>`[^`\n]+`)|^(?P<directive> *)\.\. math::|(?P<group>\\ensuremath)"
)
_OPENS_DISPLAY = re.compile(rf"\\begin\{{(?:{_DISPLAYS})\*?\}}|\\\[|\$\$")
_CLOSES_DISPLAY = re.compile(rf"\\end\{{(?:{_DISPLAYS})\*?\}}|\\\]|\$\$")
_INLINE_PIECE = re.compile(r"\\.|[{}$]|\n[ \t]*\n", re.DOTALL)
SIGN = re.compile(r"[=≤≥≈<>≐≝≜←≠]|\\(?:[lg]eq?|approx|doteq)\b")
_CLOSERS = {
    "$$": "$$",
    "$`": "`$",
    r"\[": r"\]",
    r"\(": r"\)",
    r"\\[": r"\\]",
    r"\\(": r"\\)",
    "<math": "</math>",
    "<script": "</script>",
    ":math:`": "`",
    "{math}`": "`",
}
_INLINE = ("$", "$`", r"\(", r"\\(", "<math", "<script", ":math:`", "{math}`")
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n|\Z")
_ONLY_A_SIGN = re.compile(r"(?:\$|\\\)) *(?:[=+≤≥≈<>-]|[<>]=) *(?:\$|\\\()")


def delimited(text: str, is_tex: bool, macros: Macros) -> list[Found]:
    """`$a$ = $b$` is one formula."""
    joined: list[Found] = []
    for found in _Finder(text, is_tex, macros).formulas():
        if joined and _is_carried_on(text, joined[-1], found):
            found = joined.pop()._replace(end=found.end)
        joined.append(found)
    return joined


class _Finder:
    """An author's macro or environment that opens a display is a delimiter too."""

    def __init__(self, text: str, is_tex: bool, macros: Macros) -> None:
        self.text, self.is_tex, self.macros = text, is_tex, macros
        self.absent: set[str] = set()  # closers that the rest of the text does not have
        opening = [name for name, macro in macros.items() if _OPENS_DISPLAY.search(macro.body)]
        closing = [name for name, macro in macros.items() if _CLOSES_DISPLAY.search(macro.body)]
        names = "".join(f"|{re.escape(name)}" for name in opening if name[0] != "\\")
        commands = "|".join(re.escape(name) for name in opening if name[0] == "\\") or "(?!)"
        self.closers = "".join(f"|{re.escape(name)}\\b" for name in closing if name[0] == "\\")
        self.opener = re.compile(
            rf"{_OPENER}|\\begin\{{(?P<name>(?:{_DISPLAYS}{names})\*?)\}}|(?P<macro>{commands})\b",
            re.MULTILINE,
        )

    def formulas(self) -> Iterator[Found]:
        position = 0
        while found := self.opener.search(self.text, position):
            opener = found[0].split()[0].removesuffix(">")
            is_line_break = opener == "\\\\" or (self.is_tex and opener.startswith("\\\\"))
            if is_line_break or opener == r"\$" or found["code"]:
                position = found.start() + 1 if found["code"] and self.is_tex else found.end()
                continue
            start, end, position = self.extent(found, opener)
            if opener == "$" and not self.is_tex and _is_currency(self.text, start, end):
                position = start
            elif end < 0:
                position = _paragraph_end(self.text, start)
                yield Found(start, position, True, fault=f"the {opener} is never closed")
            else:
                is_inline = opener in _INLINE or found["group"]
                display = not is_inline or r"\begin" in self.text[start:end]
                yield Found(start, end, display or _is_alone(self.text, found.start(), position))

    def extent(self, found: re.Match[str], opener: str) -> tuple[int, int, int]:
        """The formula's start, its end or -1, and the end of its closing delimiter."""
        text, start = self.text, found.end()
        if found["directive"] is not None:
            unindented = re.compile(rf"\n(?! {{{len(found['directive']) + 1}}}|\s*\n)|\Z")
            end = next(unindented.finditer(text, start)).start()
            return start, end, end
        if found["group"]:
            end = group_at(text, start)[1]
            return start, end, end
        if opener == "$":
            return start, (end := _inline_end(text, start)), end + 1
        if found["macro"] and (count := self.macros[opener].arguments):
            for _ in range(count):
                start = group_at(text, start)[1]
            return found.start(), start, start
        if found["macro"]:
            closer = _CLOSES_DISPLAY.pattern + self.closers
        elif found["name"]:
            closer = re.escape(rf"\end{{{found['name']}}}") + self.closers
        else:
            closer = re.escape(_CLOSERS.get(opener, opener[:3]))
        if closer in self.absent or not (closing := re.compile(closer).search(text, start)):
            self.absent.add(closer)
            return start, -1, start
        if found["name"]:
            return found.start(), closing.end(), closing.end()
        return start, closing.start(), closing.end()


def _is_carried_on(text: str, first: Found, second: Found) -> bool:
    between = text[first.end : second.start]
    is_open = text[first.start : first.end].rstrip().endswith("=") and between == "$ $"
    return is_open or bool(_ONLY_A_SIGN.fullmatch(between))


def _paragraph_end(text: str, start: int) -> int:
    return next(_PARAGRAPH_END.finditer(text, start)).start()


def _is_currency(text: str, start: int, end: int) -> bool:
    if end < 0:
        rest = text[start : start + 160].split("\n")[0]
        return rest[:1].isdigit() or not SIGN.search(rest)
    return text[start].isdigit() and text[end + 1 : end + 2].isdigit()


def _is_alone(text: str, start: int, end: int) -> bool:
    """Whether a formula has its line to itself, but for a bullet."""
    _, newline, indent = text[max(start - 12, 0) : start].rpartition("\n")
    after = text[end : end + 6].split("\n")[0]
    return (bool(newline) or start < 12) and not indent.strip(" \t*-") and not after.strip(" .,\\")


def _inline_end(text: str, start: int) -> int:
    """The closing dollar, or -1. One inside braces, as in \\text{for $s$}, does not close."""
    depth, first = 0, None
    for piece in _INLINE_PIECE.finditer(text, start):
        if piece[0] == "$" and depth <= 0:
            return piece.start()
        if piece[0][0] == "\n" or (first and piece.start() > first + 2000):
            break
        first = first or (piece.start() if piece[0] == "$" else None)
        depth += {"{": 1, "}": -1}.get(piece[0], 0)
    return first or -1
