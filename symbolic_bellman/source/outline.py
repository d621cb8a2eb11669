"""The tree of a document's parts, from its headings, environments and numbered items."""

from __future__ import annotations

import re
from bisect import bisect_right

from .. import limits
from . import cues
from .document import ENVIRONMENT, ITEM, SECTION, Part

_LEVELS = "chapter section subsection subsubsection paragraph".split()
_EXERCISE = 20  # "Exercise 2." lies below every heading, and "(b)" below that
_TEX = re.compile(
    rf"\\(?P<command>{'|'.join(_LEVELS)})\b\*?(?:\{{(?P<title>[^\n]*))?"
    r"|\\begin\{(?P<begin>\w+)\*?\}|\\end\{(?P<end>\w+)\*?\}"
    r"|\\(?P<item>item|question|part|subpart|problem)\b"
)
_EXERCISES = rf"^[ *_]*(?:\\\w+ *\{{?)*(?P<exercise>(?i:{cues.EXERCISE.pattern})) *\d"
_MARKDOWN = re.compile(
    r"^ {0,3}(?P<hashes>#{1,6}) (?P<title>.*)"
    r"|^(?=\S.*\n(?P<rule>[=~^\"'-])(?P=rule){3,} *$)(?P<underlined>[^¤\n]+)$"
    r"|^ *(?P<fence>(?:```+|:::+) *\{?)(?:[.#]|prf:)?(?!(?:math|latex|tex)\b)(?P<begin>[A-Za-z]+)"
    r"|^ *(?P<closing>```+|:::+) *$"
    r"|^(?P<indent> *)(?:\*\*)?(?:(?P<item>\d{1,2})[.)]|\(?(?P<letter>[a-h])[.)])[ *]"
    r"|(?<=\n\n)(?P<paragraph>)(?=[^\s¤])",
    re.MULTILINE,
)
_LAYOUT = (
    "document center minipage figure table tabular columns column frame block alertblock "
    "exampleblock itemize description small footnotesize flushleft quote subequations"
).split()
_SEQUELS = ("proof", "solution", "answer", "sol", "soln")


class Outline:
    def __init__(self, prose: str, is_tex: bool) -> None:
        self.open = Part(SECTION)
        self.last: Part | None = None  # the environment that has just closed
        self.lists: list[str] = []  # the environments that are open, scopes or not
        self.starts, self.parts = [0], [self.open]
        self.rules: dict[str, int] = {}
        patterns = (_TEX if is_tex else _MARKDOWN, re.compile(_EXERCISES, re.MULTILINE))
        for found in sorted((x for p in patterns for x in p.finditer(prose)), key=re.Match.start):
            self.take({k: v for k, v in found.groupdict().items() if v is not None}, found.start())
            self.starts.append(found.start())
            self.parts.append(self.open)

    def at(self, place: int) -> Part:
        return self.parts[bisect_right(self.starts, place) - 1]

    def take(self, mark: dict[str, str], at: int) -> None:
        if level := self.level_of(mark):
            self.section(mark.get("title") or mark.get("underlined", ""), level, at)
        elif "begin" in mark:
            self.lists.append(name := mark["begin"].lower())
            if name not in _LAYOUT:
                self.enter(ENVIRONMENT, name, at, 0, self.last if name in _SEQUELS else None)
        elif "end" in mark or "closing" in mark:
            self.leave(self.lists.pop() if self.lists else "")
        elif "paragraph" in mark:
            self.close_items(0)
        elif self.lists[-1:] not in (["itemize"], ["description"]):
            level = len(mark.get("indent", "")) + (mark["item"] in ("part", "subpart"))
            self.close_items(level)
            self.enter(ITEM, "", at, level)

    def level_of(self, mark: dict[str, str]) -> int:
        if "command" in mark:
            return 1 + _LEVELS.index(mark["command"])
        if "rule" in mark:
            return self.rules.setdefault(mark["rule"], len(self.rules) + 1)
        if "letter" in mark:
            return _EXERCISE + 1
        return _EXERCISE if "exercise" in mark else len(mark.get("hashes", ""))

    def section(self, title: str, level: int, at: int) -> None:
        """Inside an environment, a heading closes only what was opened there."""
        while self.open.parent and self.open.kind != ENVIRONMENT:
            if self.open.kind == SECTION and self.open.level < level:
                break
            self.last, self.open = self.open, self.open.parent
        is_sequel = cues.SEQUEL.match(title.lower().strip("*_ "))
        self.enter(SECTION, title.lower(), at, level, self.last if is_sequel else None)

    def enter(
        self, kind: str, name: str, at: int, level: int, continues: Part | None = None
    ) -> None:
        if sum(1 for _ in self.open.outward()) < limits.NESTING:
            self.open, self.last = Part(kind, name, at, self.open, level, continues), None

    def leave(self, name: str) -> None:
        own = (x for x in self.open.outward() if (x.kind, x.name) == (ENVIRONMENT, name))
        if (part := next(own, None)) and part.parent:
            self.last, self.open = part, part.parent

    def close_items(self, level: int) -> None:
        while self.open.kind == ITEM and self.open.level >= level and self.open.parent:
            self.open = self.open.parent
