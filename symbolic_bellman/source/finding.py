"""Finds the formulas in LaTeX, Markdown, notebooks and plain text."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import BellmanError
from ..notation.macros import Macros, blank, take_macros

_DISPLAYS = (
    "equation align aligned alignat flalign gather gathered multline eqnarray displaymath split "
    "math IEEEeqnarray dmath"
)
_SKIPPED = re.compile(
    r"(?:%|<!--) *bellman: off.*?(?:bellman: on|\Z)|<!--.*?(?:-->|\Z)"
    r"|\\begin\{(?P<name>verbatim|lstlisting|minted|comment|tikzpicture|algorithmic)\*?\}"
    r".*?(?:\\end\{(?P=name)\*?\}|\Z)"
    r"|^ *(?P<fence>```+|~~~+)(?![`~]| *(?:math|\{math\}|latex|tex|text)? *$)"
    r".*?(?:^ *(?P=fence)|\Z)"
    r"|^ *(?P<kept>```+|~~~+).*?(?:^ *(?P=kept)|\Z)"
    r"|\\verb(?P<mark>\W)[^\n]{0,200}?(?P=mark)|\\end\{document\}.*",
    re.DOTALL | re.MULTILINE,
)
_COMMENT = re.compile(r"\\.|%.*")
_OPENER = re.compile(
    r"\\\\[\[(](?![-0-9.]+ ?[a-z]{2}\])|\\\\|\\\$|\$\$|\$`|\$|\\\[|\\\("
    r"|<math(?: [^<>\n]*)?>|:math:`"
    r"|^ *(?:```+|~~~+) *(?:math|\{math\}|latex|tex) *$|(?P<code>`[^`\n]+`)"
    r"|(?P<directive>^ *\.\. math::\s*)"
    rf"|\\begin\{{(?P<name>(?:{_DISPLAYS.replace(' ', '|')})\*?)\}}",
    re.MULTILINE,
)
_INLINE_PIECE = re.compile(r"\\.|[{}$]|\n[ \t]*\n", re.DOTALL)
_SECTION = re.compile(
    r"^#{1,6} |\\(?:sub)*section\b|\\end\{(?:proof|solution)\}|\\question\b", re.MULTILINE
)
_SIGN = re.compile(r"[=≤≥≈<>≐≝≜←]|\\(?:[lg]eq?|approx|doteq)\b")
_NEAR = 160
_CLOSERS = {
    "$$": "$$",
    "$`": "`$",
    r"\[": r"\]",
    r"\(": r"\)",
    r"\\[": r"\\]",
    r"\\(": r"\\)",
    "<math": "</math>",
    ":math:`": "`",
}
_INLINE = ("$", "$`", r"\(", r"\\(", "<math", ":math:`")
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n|\Z")
# Quotation marks, comments, and the options of a Sphinx directive.
_MARKUP = re.compile(r"(?m)^(?: *> )+|(?<!\S)%% .*|^ *% .*|^ *:(?:label|nowrap|name):.*")


class Formula(NamedTuple):
    """`cue` is the prose just before it, and `remark` the prose just after."""

    text: str
    at: int
    display: bool
    cue: str
    remark: str
    section: int
    plain: bool = False
    fault: str = ""


class Source:
    """A document's formulas and macros, and the line of any place in it."""

    def __init__(self, text: str, ending: str = "") -> None:
        self.cells: list[tuple[int, int]] = []  # in a notebook: each text line's cell and file line
        text = self._notebook(text) if ending == ".ipynb" else text
        self.text = text = re.sub("\r\n?", "\n", text)
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]
        text = _SKIPPED.sub(lambda found: found[0] if found["kept"] else blank(found[0]), text)
        is_tex = ending == ".tex" or (not ending and r"\begin{document}" in text)
        if is_tex:
            text = _without_comments(text)
        else:
            text = _MARKUP.sub(lambda found: blank(found[0]), text)
        self.macros: Macros
        self.macros, text = take_macros(text)
        if (body := text.find(r"\begin{document}")) >= 0:
            text = blank(text[:body]) + text[body:]
        self._sections = [found.start() for found in _SECTION.finditer(text)]
        self.formulas = list(self._found(text, is_tex))

    def line(self, at: int) -> int:
        line = bisect_right(self._starts, at)
        return self.cells[min(line, len(self.cells)) - 1][1] if self.cells else line

    def column(self, at: int) -> int:
        return at - self._starts[bisect_right(self._starts, at) - 1] + 1

    def _notebook(self, text: str) -> str:
        """Its Markdown cells. A line is reported where it stands in the file."""
        try:
            cells = [
                (cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]
            ]
        except json.JSONDecodeError as error:
            raise BellmanError(f"not a notebook: {error.msg}", line=error.lineno) from None
        except (KeyError, TypeError, RecursionError):
            raise BellmanError(
                "not a notebook: it has no list of cells with their sources"
            ) from None
        sources = [found.end() for found in re.finditer(r'(?<!\\)"source"\s*:\s*(?:\[\s*)?', text)]
        lines, position, file_line = [], 0, 1
        for number, (kind, source) in enumerate(cells):
            start = sources[number] if len(sources) == len(cells) else position
            file_line, position = file_line + text.count("\n", position, start), start
            one_a_line = text[max(start - 200, 0) : start].rstrip().endswith("[")
            if kind == "markdown" or source.startswith("%%latex"):
                for n, line in enumerate([*source.removeprefix("%%latex").split("\n"), ""]):
                    lines.append(line.replace("\r", ""))
                    self.cells.append(
                        (number + 1, file_line + n * (one_a_line and text[start - 1] in " \t\n"))
                    )
        return "\n".join(lines)

    def _found(self, text: str, is_tex: bool) -> Iterator[Formula]:
        spans = list(_delimited(text, is_tex))
        if not is_tex:
            spans = sorted(spans + list(_undelimited(text, spans)))
        previous = 0
        for n, (start, end, display, plain, fault) in enumerate(spans):
            following = spans[n + 1][0] if n + 1 < len(spans) else len(text)
            cue, remark = (
                text[max(previous, start - _NEAR) : start],
                text[end : min(following, end + _NEAR)],
            )
            body = (
                text[start:end]
                if plain or not display
                else _without_comments(text[start:end], spare_percentages=True)
            )
            yield Formula(
                body, start, display, cue, remark, bisect_right(self._sections, start), plain, fault
            )
            previous = end


Span = tuple[int, int, bool, bool, str]  # start, end, display, plain, fault


def _without_comments(text: str, spare_percentages: bool = False) -> str:
    def dropped(found: re.Match[str]) -> str:
        percentage = (
            spare_percentages
            and text[max(found.start() - 2, 0) : found.start()].strip()[-1:].isdigit()
        )
        return blank(found[0]) if found[0][0] == "%" and not percentage else found[0]

    return _COMMENT.sub(dropped, text) if "%" in text else text


def _delimited(text: str, is_tex: bool) -> Iterator[Span]:
    position, absent = 0, set()
    while found := _OPENER.search(text, position):
        opener, start = found[0].split()[0].removesuffix(">"), found.end()
        position = found.start() + 1 if found["code"] and is_tex else start
        is_line_break = opener == "\\\\" or (is_tex and opener.startswith("\\\\"))
        if is_line_break or opener == r"\$" or found["code"]:
            continue
        closer = rf"\end{{{found['name']}}}" if found["name"] else _CLOSERS.get(opener, opener[:3])
        if found["directive"]:
            closer, end = "", _paragraph_end(text, start)
        elif opener == "$":
            end = _inline_end(text, start)
            if not is_tex and _is_currency(text, start, end):
                continue
        else:
            end = -1 if closer in absent else text.find(closer, start)
        if end < 0:
            absent.add(closer)
            position = _paragraph_end(text, start)
            yield start, position, True, False, f"the {opener} is never closed"
            continue
        position = end + len(closer)
        display = opener not in _INLINE or r"\begin" in text[start:end]
        if found["name"]:
            start, end = found.start(), position
        yield start, end, display or _is_alone(text, found.start(), position), False, ""


def _paragraph_end(text: str, start: int) -> int:
    found = _PARAGRAPH_END.search(text, start)
    return found.start() if found else len(text)


def _is_currency(text: str, start: int, end: int) -> bool:
    if end < 0:
        rest = text[start : start + _NEAR].split("\n")[0]
        return rest[:1].isdigit() or not _SIGN.search(rest)
    return text[start].isdigit() and text[end + 1 : end + 2].isdigit()


def _is_alone(text: str, start: int, end: int) -> bool:
    """Whether a formula has its line to itself."""
    _, newline, indent = text[max(start - 9, 0) : start].rpartition("\n")
    after = text[end : end + 3].split("\n")[0]
    return (bool(newline) or start < 9) and not indent.strip() and not after.strip(" .,")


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


def _undelimited(text: str, spans: list[Span]) -> Iterator[Span]:
    """Mathematics with no delimiters: lines with a relation sign, and those that go on."""
    if not spans and re.search(r"\\\\|&\s*(?:=|\\[lg]e)", text) and _SIGN.search(text):
        yield 0, len(text), True, False, ""
        return
    starts, block = [span[0] for span in spans], None
    for line in re.finditer(r"[^\n]*\n?", text):
        at = bisect_right(starts, line.end() - 1)
        words = line[0].strip()
        touched = (
            (at and spans[at - 1][1] >= line.start())
            or re.match(r"#|<\w|\||```|~~~|\\[a-z]+[{\[]|https?:", words)
            and not _is_formula(words)
        )
        has_sign = _SIGN.search(
            re.sub(r"`[^`]*`|<[^<>]*>|[-=]+>|^[=>\s-]+$|\w+://\S+", "", words)
            if not words.startswith("`")
            else words
        )
        continues = (
            block
            and words
            and (
                has_sign
                or words[0] in "+-−*·(⋮"
                or text[block[0] : block[1]].rstrip()[-1] in "+-−*·=([,"
            )
        )
        if block and continues and not touched:
            block = (block[0], line.end())
            continue
        if block:
            yield block[0], block[1], True, True, ""
        # Among delimited formulas, a bare line counts only if it plainly is one.
        block = (
            (line.start(), line.end())
            if has_sign and not touched and (not spans or _is_formula(words))
            else None
        )
    if block:
        yield block[0], block[1], True, True, ""


def _is_formula(line: str) -> bool:
    return (
        bool(
            re.match(
                r"(?:\|*[VvQqG]\S{0,12}[(_]\S.{0,20}?|\\math\w+.{1,60}?)?\s*[=≤≥≈](?![=>])", line
            )
        )
        and "$" not in line
    )
