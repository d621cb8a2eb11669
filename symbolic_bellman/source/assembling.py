"""One text from a file: a notebook's Markdown cells, or a source and the files that it includes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path

from .. import files, limits
from ..errors import BellmanError
from .document import Piece, Span, Text
from .markup import cleaned

_INCLUSION = re.compile(
    r"\\(?:input|include|subfile)(?:\s*\{(?P<tex>[^{}#\\]+)\}| +(?P<bare>[\w./-]+))"
    r"|\\(?:sub)?import\*?\{(?P<folder>[^{}]*)\}\{(?P<imported>[^{}]+)\}"
    r"|\\(?:usepackage|RequirePackage)\s*(?:\[[^\]]*\])?\s*\{(?P<sty>[^{}]+)\}"
    r"|\\documentclass\s*(?:\[[^\]]*\])?\s*\{(?P<cls>[^{}]+)\}"
    r"|\{\{< *include +(?P<quarto>\S+) *>\}\}|^ *\.\. include:: *(?P<rest>[^\s<]+)"
    r"|^ *(?:```+|:::+)\{include\} *(?P<myst>\S+)|\{% *include_relative +(?P<jekyll>\S+) *%\}",
    re.MULTILINE,
)
_STYLES = ("sty", "cls")  # which TeX finds elsewhere if the folder does not have them


def assembled(text: str, file: str = "", folder: Path | None = None) -> Text:
    """Files are included only from `folder` and below."""
    text, missing = re.sub("\r\n?", "\n", text), list[tuple[Span, str]]()
    if file.lower().endswith(".ipynb"):
        pieces = list(_cells(text, file))
    else:
        pieces = list(_Includer(folder, missing).pieces(text, file, (Path(file).resolve(),)))
    return Text.of(pieces, file, missing, Path(file).suffix.lower())


class _Includer:
    def __init__(self, folder: Path | None, missing: list[tuple[Span, str]]) -> None:
        self.folder, self.missing = folder, missing
        self.room, self.count = limits.FILE_BYTES, 0
        self.styles: set[Path] = set()

    def pieces(self, text: str, file: str, within: tuple[Path, ...]) -> Iterator[Piece]:
        position, origin = 0, Span(file, 1, 1)
        visible = cleaned(text, Path(file).suffix.lower()) if _INCLUSION.search(text) else ""
        for found in _INCLUSION.finditer(visible):
            for piece, origin in _lines(text[position : found.end()], origin):  # noqa: B020
                yield piece, origin
            position = found.end()
            origin = origin._replace(column=origin.column + len(piece))
            for name in _names(found):
                yield from self.included(name, found.lastgroup in _STYLES, origin, within)
        yield from _lines(text[position:], origin)

    def included(
        self, name: str, is_style: bool, origin: Span, within: tuple[Path, ...]
    ) -> Iterator[Piece]:
        try:
            path = self.located(name, Path(origin.file).parent)
            if is_style and path.resolve() in self.styles:
                return
            self.styles.add(path.resolve())
            if path.resolve() in within or len(within) > limits.INCLUSION_DEPTH:
                raise BellmanError("it includes itself, or lies too deep")
            self.count += 1
            if self.count > limits.INCLUDED_FILES:
                raise BellmanError(f"at most {limits.INCLUDED_FILES:,} files are included")
            text = files.read_text(path, self.room)
        except BellmanError as error:
            if not is_style:
                self.missing.append((origin, f"{name} is not checked: {error.cause}"))
            return
        self.room -= len(text)
        if body := re.search(r"(?s)\\begin\{document\}.*?(?=\\end\{document\})", text):
            text = text[: body.end()].replace(r"\begin{document}", " " * 16)  # a subfile
        yield "\n", origin
        yield from self.pieces(text + "\n", str(path), (*within, path.resolve()))

    def located(self, name: str, beside: Path) -> Path:
        if self.folder is None:
            raise BellmanError("only a document that is read from a file can include another")
        for path in (base / x for base in (self.folder, beside) for x in (f"{name}.tex", name)):
            try:
                if path.resolve().is_relative_to(self.folder.resolve()) and path.is_file():
                    return path
            except (OSError, ValueError, RuntimeError):  # no name that a file can have
                break
        raise BellmanError("it is not in the document's folder or below")


def _names(found: re.Match[str]) -> list[str]:
    kind = found.lastgroup or ""
    if kind in _STYLES:
        return [f"{name.strip()}.{kind}" for name in found[kind].split(",")]
    return [str(Path(found["folder"] or "", found[kind].strip()))]


def _lines(text: str, origin: Span) -> Iterator[Piece]:
    for n, line in enumerate(re.findall(r".*\n|.+", text)):
        yield line, Span(origin.file, origin.line + n, 1) if n else origin


def _cells(text: str, file: str) -> Iterator[Piece]:
    """A notebook's Markdown cells. A line is reported where it stands in the file."""
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except json.JSONDecodeError as error:
        raise BellmanError(f"not a notebook: {error.msg}", line=error.lineno) from None
    except (KeyError, TypeError, RecursionError):
        raise BellmanError("not a notebook: it has no list of cells with their sources") from None
    sources = [found.end() for found in re.finditer(r'(?<!\\)"source"\s*:\s*(?:\[\s*)?', text)]
    position, first = 0, 1
    for number, (kind, source) in enumerate(cells):
        start = sources[number] if len(sources) == len(cells) else position
        first, position = first + text.count("\n", position, start), start
        one_a_line = bool(re.search(r"\[\s+$", text[max(start - 200, 0) : start]))
        if kind == "markdown" or source.startswith("%%latex"):
            lines = [*source.removeprefix("%%latex").replace("\r", "").split("\n"), ""]
            for n, line in enumerate(lines):
                yield line + "\n", Span(file, first + n * one_a_line, 1)
