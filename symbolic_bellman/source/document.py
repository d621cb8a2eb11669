"""A document: a tree of parts, the formulas in them, and the words around those."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..notation.macros import Macros
from . import cues

SECTION, ENVIRONMENT, ITEM = "section", "environment", "item"
FORMULA = "¤"  # stands in the prose where a formula is
PICTURE = r"\includegraphics{}"  # stands in a transcript where a picture is
NEAR = 700  # characters of prose that may bear on a formula
_MARKUP = re.compile(
    r"\\(?:begin|end|label|ref|eqref|cite\w*|documentclass|usepackage|includegraphics|[hv]space)"
    r"\*?(?:\[[^\]\n]*\])?\{[^}]*\}|\\[A-Za-z]+|\\.|</?\w[^<>\n]*>|\]\([^)\n]{0,999}+\)|&\w+;"
    r"|^[ :]*(?:```+|~~~+|:::+|\.\. math::).*|:math:|[$*_`{}~#>\[\]]",
    re.MULTILINE,
)
_NEW_SENTENCE = re.compile(r"¤(?=[^\w\n¤]*+\n[\s$]*+(?:\\\]\s*)?[A-ZА-ЯÉÀ][a-zа-яé])")
_BLANK_LINES = re.compile(r"\n\s*\n")


class Span(NamedTuple):
    """In a PDF the line is counted on its page, and `point` is where it is, from the lower left."""

    file: str
    line: int
    column: int
    page: int | None = None
    point: tuple[float, float] | None = None

    @property
    def where(self) -> str:
        return f"line {self.line}" + f" of page {self.page}" * bool(self.page)

    def __str__(self) -> str:
        if self.page:
            return f"{self.file}, " * bool(self.file) + f"page {self.page}, line {self.line}"
        return f"{self.file}:{self.line}" if self.file else self.where

    def to_dict(self) -> dict[str, object]:
        fields = {"file": self.file, "line": self.line, "column": self.column}
        return {**fields, "page": self.page} if self.page else fields


Piece = tuple[str, Span]


@dataclass(frozen=True, eq=False)
class Part:
    """A section, an environment or a numbered item. A proof `continues` its theorem."""

    kind: str
    name: str = ""
    start: int = 0
    parent: Part | None = None
    level: int = 0
    continues: Part | None = None

    def outward(self) -> Iterator[Part]:
        part: Part | None = self
        while part:
            yield part
            part = part.parent

    @property
    def section(self) -> Part:
        return next(part for part in self.outward() if part.kind == SECTION)


class Found(NamedTuple):
    """Where a formula is. `plain` ones are typed with no delimiters."""

    start: int
    end: int
    display: bool
    plain: bool = False
    fault: str = ""


@dataclass(frozen=True, eq=False)
class Formula:
    number: int  # among the document's formulas
    text: str
    at: int
    display: bool
    plain: bool
    fault: str
    part: Part
    macros: Macros

    @property
    def end(self) -> int:
        return self.at + len(self.text)


class Table(NamedTuple):
    """The numbers in a table, by the headings of their row and their column."""

    at: int
    part: Part
    cells: Mapping[tuple[str, str], str]


@dataclass(frozen=True)
class Text:
    """A document's characters, with its included files in their places."""

    characters: str
    starts: tuple[int, ...]  # of the pieces: each is a line of a file, or part of one
    origins: tuple[Span, ...]
    missing: tuple[tuple[Span, str], ...]  # what could not be included or read, and why
    ending: str  # of the kind of file that the characters are written as

    @classmethod
    def of(
        cls, pieces: Sequence[Piece], file: str, missing: Iterable[tuple[Span, str]], ending: str
    ) -> Text:
        texts = [characters for characters, _ in pieces]
        starts = (0, *accumulate(map(len, texts), initial=0))[:-1]
        origins = (Span(file, 1, 1), *(origin for _, origin in pieces))
        return cls("".join(texts), starts, origins, tuple(missing), ending)

    def span(self, at: int) -> Span:
        piece = bisect_right(self.starts, at) - 1
        origin = self.origins[piece]
        return origin._replace(column=origin.column + at - self.starts[piece])

    def cut(self, extents: Iterable[tuple[int, int]]) -> Text:
        """These stretches of it alone, each from a new line, and all still at their places."""
        pieces: list[Piece] = []
        for start, end in extents:
            inner = self.starts[bisect_right(self.starts, start) : bisect_left(self.starts, end)]
            cuts = pairwise((start, *inner, end))
            pieces += [(self.characters[a:b], self.span(a)) for a, b in cuts]
            pieces.append(("\n", self.span(end)))
        return Text.of(pieces, self.origins[0].file, (), self.ending)

    def line_at(self, at: int) -> tuple[str, int]:
        """The line that has this place, and the place within it."""
        start = self.characters.rfind("\n", 0, at) + 1
        end = self.characters.find("\n", at)
        return self.characters[start : end if end >= 0 else None], at - start


@dataclass(frozen=True)
class Document:
    text: Text
    prose: str  # place for place with the text, less its formulas, code and comments
    formulas: tuple[Formula, ...]
    tables: tuple[Table, ...]
    macros: Macros  # as they stand at its end

    def words(self, start: int, end: int) -> str:
        """The prose between two places, in lower case, with a line break between paragraphs."""
        paragraphs = _BLANK_LINES.split(
            _NEW_SENTENCE.sub(r"\g<0>. ", self.prose[max(start, 0) : end])
        )
        return "\n".join(" ".join(_MARKUP.sub(" ", x).split()) for x in paragraphs).lower()

    def before(self, formula: Formula) -> str:
        return self.words(max(formula.part.start, formula.at - NEAR), formula.at)

    def after(self, formula: Formula) -> str:
        return self.words(formula.end, formula.end + NEAR // 3)

    @cached_property
    def is_about_costs(self) -> bool:
        prose = self.prose.lower()
        return len(cues.LEAST.findall(prose)) > len(cues.QUANTITIES["reward"].findall(prose))

    @cached_property
    def has_prose(self) -> bool:
        return bool(re.search(r"[^\W\d]{2}", self.words(0, len(self.prose))))
