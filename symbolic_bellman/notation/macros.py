"""An author's own macros, from the definitions in a document."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from . import spellings


class Macro(NamedTuple):
    arguments: int
    body: str
    default: str | None = None  # of an optional first argument


class Defined(NamedTuple):
    start: int
    end: int
    name: str
    macro: Macro
    is_fallback: bool  # it gives way to an earlier definition


Macros = dict[str, Macro]
BUILT_IN: Macros = {name: Macro(*row) for name, row in spellings.MACROS.items()}

_DEFINITION = re.compile(
    r"\\(?P<how>(?:new|renew|provide)command|(?:re)?newenvironment"
    r"|Declare(?:MathOperator|RobustCommand|PairedDelimiter)"
    r"|[gex]?def|let)\*?\s*(?:\{\s*(?P<braced>\\?[A-Za-z]+)\s*\}|(?P<bare>\\[A-Za-z]+))\s*"
    r"(?:\[(?P<count>\d)\]\s*(?:\[(?P<default>[^\]]{0,200})\]\s*)?|(?P<slots>(?:#\d)+)\s*|=\s*)?"
)
LONGEST_BODY = 4_000
_BODY_START = re.compile(r"\s*(\{|\\[A-Za-z]+|\\?.)", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


def blank(text: str) -> str:
    """Spaces in place of the text, so that later places stay where they were."""
    return re.sub(r"[^\n]", " ", text)


def definitions_in(text: str) -> Iterator[Defined]:
    """An environment is a macro whose name has no backslash."""
    position = 0
    while found := _DEFINITION.search(text, position):
        name, how = found["braced"] or found["bare"], found["how"]
        body, position = group_at(text, found.end(), LONGEST_BODY)
        count = int(found["count"] or len(found["slots"] or "") // 2)
        if how.endswith(("PairedDelimiter", "environment")):
            closing, position = group_at(text, position, LONGEST_BODY)
            if how == "DeclarePairedDelimiter":
                count, body = 1, rf"\left{body} #1\right{closing} "
        elif how == "DeclareMathOperator":
            body = rf"\operatorname{{{body}}}"
        macro = Macro(count, body, found["default"])
        yield Defined(found.start(), position, name, macro, how == "providecommand")


def group_at(text: str, position: int, most: int | None = None) -> tuple[str, int]:
    """The brace group or single token that starts here, and where it ends."""
    start = _BODY_START.match(text, position)
    if start is None:
        return "", len(text)
    if start[1] != "{":
        return start[1], start.end()
    depth = 1
    for brace in _BRACE.finditer(text, start.end(), start.end() + (most or len(text))):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return text[start.end() : brace.start()], brace.end()
    return "", text.find("\n", position) % (len(text) + 1)
