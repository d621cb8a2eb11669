"""What a document says of a question after it has left it: "PS: 1a should be 20"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..questions import Question
from ..revisions import revises
from .labels import Path, path_of
from .sections import Section

_MENTION = re.compile(
    r"(?i)\b(?:(?:question|problem|exercise|part|q|answer to|answer for)\.? ?"
    r"\d{1,3}(?: ?\([a-z]\)|[a-z]\b)?"
    r"|(?<![\d.])\d{1,3}(?:\([a-z]\)|[a-z]\b))(?!\.?\d)"
    r"|(?<=\bin )\d\d?(?=[,:]| I | it )"
)
_AFTERTHOUGHT = re.compile(
    r"(?i)\W*(?:\\\w+\*?\{)?(?:p\.? ?s\b|n\.?b\b|note\b|edit|update|correct|errat|addend|revis)"
)
_OVERRULING = re.compile(r"(?i)\b(?:should|instead|really|change|replace|redid|forgot|wrong)\b")
_BORROWING = re.compile(r"(?i)\b(?:from|using|use|as in|see|by|like)(?: \w+){0,3} \(?$")


class Postscript(NamedTuple):
    """One that `is_apart` is no part of the answer that it follows."""

    question: Question
    start: int
    end: int
    is_apart: bool


def postscripts_in(
    text: str, sections: Sequence[Section], paths: Mapping[str, Path]
) -> Iterator[Postscript]:
    answered = [x for x in sections if x.question]
    for found in _MENTION.finditer(text, answered[0].end if answered else len(text)):
        if any(x.at <= found.start() < x.start for x in sections):
            continue
        start = text.rfind("\n", 0, found.start()) + 1
        end = min((x.at for x in sections if x.at > found.start()), default=len(text))
        line = text[start:end].partition("\n")[0]
        host = next((x.question for x in answered if x.at <= start < x.end), None)
        is_apart = bool(_AFTERTHOUGHT.match(line)) or host is None
        is_borrowed = _BORROWING.search(text[max(found.start() - 40, start) : found.start()])
        if not (revises(line) or (not is_borrowed and (is_apart or _OVERRULING.search(line)))):
            continue
        path = path_of(found[0])
        for section in answered:
            own = section.question
            is_meant = own and own is not host and paths[own.id][: len(path)] == path
            if own and is_meant and section.end <= start:
                yield Postscript(own, start, end, is_apart)
