"""A web page as Markdown. Its formulas may be TeX, MathML, or images that carry their source."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString

from .. import limits, pandoc
from ..errors import BellmanError, TooLargeError
from ..notation.spellings import NOT_UNDERSTOOD
from .document import PICTURE, Piece, Span, Text

_BLOCKS = "p div section article blockquote table ul ol dl dt dd figure figcaption hr pre".split()
_SILENT = "head style script noscript template nav svg s strike del".split()
_CODE = re.compile(r"highlight|sourceCode|language-(?!math|latex|tex)|CodeMirror|MathJax_Preview")
_RENDERED = re.compile(r"katex|katex-display|mwe-math-element|MathJax\w*")
_DELIMITED = re.compile(r"(?s)\s*\\[(\[](.*)\\[)\]]\s*")
_TEX_IMAGE = re.compile(r"(?i)equation|latex|texrender|math|\btex\b|formula")
_TEX_ADDRESS = re.compile(
    r"(?:equation_images/|\.(?:latex|image)\?|[?&](?:latex|math|tex)=)([^&?]+)"
)
# Word and MathML keep aligned rows as a matrix with no brackets.
_ROWS = re.compile(r"(?s)\A\s*\\begin\{matrix\}(.*)\\end\{matrix\}(?=[\s.,]*\Z)")
_RAISED = re.compile(r"vertical-align: *(su[bp])")
_HIDDEN = re.compile(r"display: *none")


def transcript(source: str, file: str) -> Text:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns if the text looks like a file's name, or XML
        try:
            page = BeautifulSoup(source, "html.parser")
        except Exception as error:
            raise BellmanError(f"is not readable HTML ({type(error).__name__})") from None
    reader = _Reader(file, _mathml_as_tex(page))
    return Text.of(list(reader.pieces(page, 0)), file, reader.missing, ".md")


def _mathml_as_tex(page: Tag) -> dict[int, str]:
    """For each MathML element, by its id: the TeX that it carries, or else pandoc's."""
    found, bare = {}, []
    for math in page.find_all("math"):
        carried = math.find("annotation", encoding=re.compile("(?i)tex"))
        if tex := carried.get_text() if carried else str(math.get("alttext") or ""):
            found[id(math)] = tex
        elif not math.find(
            "mfrac", linethickness=re.compile(r"^0\D*$")
        ):  # a binomial is no fraction
            bare.append(math)
    if bare:
        listed = (
            "".join(f"<p>@@{math}</p>" for math in bare)
            .replace("\u2062", "⋅")
            .encode(errors="replace")
        )
        results = pandoc.converted(listed, "html", "latex", "--wrap=none").split("@@")[1:]
        for math, result in zip(bare, results if len(results) == len(bare) else (), strict=False):
            if tex_found := _DELIMITED.fullmatch(result):
                found[id(math)] = tex_found[1]
    return found


class _Reader:
    def __init__(self, file: str, mathml: dict[int, str]) -> None:
        self.file, self.mathml = file, mathml
        self.line, self.column = 1, 1
        self.missing: list[tuple[Span, str]] = []

    def piece(self, text: str) -> Piece:
        return text, Span(self.file, self.line, self.column)

    def written(self, text: str) -> Iterator[Piece]:
        for n, line in enumerate(text.replace("\xa0", " ").split("\n")):
            if n:
                yield self.piece("\n")
                self.line, self.column = self.line + 1, 1
            yield self.piece(line)
            self.column += len(line)

    def pieces(self, parent: Tag, depth: int) -> Iterator[Piece]:
        if depth > 5 * limits.NESTING:
            raise TooLargeError("the page is nested too deeply")
        for node in parent.children:
            if isinstance(node, Tag):
                self.line, self.column = node.sourceline or self.line, (node.sourcepos or 0) + 1
                yield from self.element(node, depth + 1)
            elif type(node) is NavigableString:
                is_flowed = parent.name in ("tr", "td", "th") or node.isspace()
                yield from self.written(re.sub(r"\s+", " ", node) if is_flowed else str(node))

    def element(self, tag: Tag, depth: int) -> Iterator[Piece]:
        classes = tag.get_attribute_list("class")
        if (formula := self.formula(tag)) is not None:
            formula = _ROWS.sub(r"\\begin{aligned}\1\\end{aligned}", formula)
            is_display = "display" in f"{classes}{tag.get('type')}" or tag.get("display") in (
                "block",
                "true",
            )
            fence = (
                "$$"
                if is_display or formula.lstrip().startswith(r"\displaystyle") and tag.name == "img"
                else "$"
            )
            if formula:
                yield self.piece(fence)
                yield from self.written(formula.strip())
                yield self.piece(fence)
            return
        if (
            tag.name in _SILENT
            or any(_CODE.match(x or "") for x in classes)
            or _HIDDEN.search(str(tag.get("style")))
        ):
            return
        if _is_note_mark(tag) or (tag.name == "code" and tag.parent and tag.parent.name == "pre"):
            return
        before, after = _marks(tag)
        yield self.piece(before)
        yield from self.pieces(tag, depth)
        yield self.piece(after)

    def formula(self, tag: Tag) -> str | None:
        """Its TeX, if it is one. Nothing, if another element has the same formula."""
        if tag.name == "math":
            return self.mathml.get(id(tag), f"{NOT_UNDERSTOOD} = {NOT_UNDERSTOOD}")
        if tag.name == "script":
            return tag.get_text() if "math/tex" in str(tag.get("type")) else None
        if tag.name == "img":
            return _in_image(tag)
        if {"math", "inline"} <= (kinds := {*tag.get_attribute_list("class")}) or {
            "math",
            "display",
        } <= kinds:
            text = "".join(piece for piece, _ in self.pieces(tag, 4 * limits.NESTING))
            text = re.sub(r"(?<=\d),\s(?=000)", ",", text.strip("$"))
            return own[1] if (own := _DELIMITED.fullmatch(text)) else text
        if tag.name != "mjx-container" and not any(
            _RENDERED.fullmatch(x or "") for x in tag.get_attribute_list("class")
        ):
            return None
        following = tag.find_next_sibling()
        if following and following.name == "script" and "math/tex" in str(following.get("type")):
            return ""
        if inner := tag.find("math") or tag.find("img"):
            return self.formula(inner)
        self.missing.append((self.piece("")[1], "a formula that is only drawn is not checked"))
        return ""


def _in_image(image: Tag) -> str | None:
    """As Canvas, Moodle, Wikipedia, WordPress and CodeCogs keep it."""
    own: Any = image.attrs
    if carried := own.get("data-equation-content") or own.get("data-latex"):
        return str(carried)
    address, words = own.get("src", "")[:5000], own.get("alt") or own.get("title") or ""
    is_equation = _TEX_IMAGE.search(" ".join(own.get("class", ()))) or "/filter/tex/" in address
    if words and (is_equation or words.startswith("LaTeX:")):
        return str(words.removeprefix("LaTeX:"))
    found = _TEX_ADDRESS.search(address)
    return unquote(unquote(found[1])) if found else None


def _is_note_mark(tag: Tag) -> bool:
    is_link = tag.name == "sup" and (tag.find("a") or (tag.parent and tag.parent.name == "a"))
    return bool(is_link) or any(
        x in str(tag.get("class")) for x in ("footnote-ref", "footnote-back")
    )


def _marks(tag: Tag) -> tuple[str, str]:
    """What stands before and after an element's text."""
    if re.fullmatch("h[1-6]", tag.name):
        return f"\n\n{'#' * int(tag.name[1])} ", "\n\n"
    if tag.name == "li" and tag.parent and tag.parent.name == "ol":
        first = str(tag.parent.get("start", ""))
        number = len(tag.find_previous_siblings("li", limit=98)) + (
            int(first) if first.isdecimal() and len(first) < 3 else 1
        )
        is_lettered = tag.parent.get("type") == "a" and number < 27
        indent = "   " * (len(tag.find_parents("ol", limit=5)) - 1)
        return (
            f"\n\n{indent}({chr(96 + number)}) " if is_lettered else f"\n\n{indent}{number}. ",
            "\n",
        )
    if tag.name in _BLOCKS:
        is_inside = (
            tag.parent and tag.parent.name in ("li", "td", "th") and not tag.find_previous_sibling()
        )
        return ("", "") if is_inside else ("\n\n", "\n\n")
    return {
        "li": ("\n\n• ", "\n"),
        "br": ("\n" * (not str(tag.next_sibling or "").startswith("\n")), ""),
        "tr": ("|", "\n"),
        "td": (" ", " |"),
        "th": (" ", " |"),
        "sup": ("^{", "}"),
        "sub": ("_{", "}"),
        "img": (PICTURE, ""),
    }.get(raised[1] if (raised := _RAISED.search(str(tag.get("style")))) else tag.name, ("", ""))
