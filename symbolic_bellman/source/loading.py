"""From a text to a `Document`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from ..notation.macros import BUILT_IN, Defined, Macros, definitions_in
from . import markup
from .configurations import in_header
from .delimited import SIGN, delimited
from .document import FORMULA, Document, Formula, Found, Table, Text
from .opening import opened
from .outline import Outline
from .tables import tables_in
from .typed import settings_in, typed, without_markup

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:|#).*?\n---$", re.DOTALL | re.MULTILINE)
_ROWS = re.compile(r"\\\\|&\s*(?:=|\\[lg]e)")


def read_document(
    source: str | bytes | Text,
    file: str = "",
    macros: Macros | None = None,
    folder: Path | None = None,
) -> Document:
    """The ending of `file` says how to read it. It may include files from `folder`."""
    whole = opened(source, file, folder)
    ending = whole.ending
    is_tex = markup.is_tex(whole.characters, ending)
    text = markup.cleaned(whole.characters, ending)
    defined = list(definitions_in(text))
    text = markup.without(text, ((x.start, x.end) for x in defined))
    header = _FRONT_MATTER.match(text)
    text = markup.without(
        text, [(0, max(text.find(r"\begin{document}"), header.end() if header else 0))]
    )

    # A macro that is used before it is defined has its first definition.
    first = {x.name: x.macro for x in reversed(defined)}
    known = {**BUILT_IN, **first, **in_header(whole.characters), **(macros or {})}
    found = delimited(text, is_tex, known)
    if not found and not ending.endswith("md") and _ROWS.search(text) and SIGN.search(text):
        found = [Found(0, len(text), True)]  # rows of LaTeX, pasted with no delimiters
    plain = _masked(text, found) if is_tex else without_markup(_masked(text, found))
    found = sorted([*found, *(settings_in(plain) if is_tex else typed(plain))])
    prose = _masked(text, found)

    outline, escapes = Outline(prose, is_tex), not is_tex and markup.has_escapes(text)
    formulas: list[Formula] = []
    for (start, end, display, is_plain, fault), known in _in_force(found, defined, known):  # noqa: B020
        body = plain[start:end] if is_plain else markup.unescaped(text[start:end], escapes)
        if not is_tex and whole.line_at(start)[0].startswith("| ") and not is_plain:
            body = body.replace(r"\|", " |")  # a table's cell has to escape its bars
        if display and not is_plain:
            body = markup.without_comments(body, spare_percentages=True)
        formulas.append(
            Formula(len(formulas), body, start, display, is_plain, fault, outline.at(start), known)
        )
    tables = (Table(at, outline.at(at), cells) for at, cells in tables_in(text))
    return Document(whole, prose, tuple(formulas), tuple(tables), known)


def _in_force(
    found: list[Found], defined: list[Defined], macros: Macros
) -> Iterator[tuple[Found, Macros]]:
    """Each formula, with the macros as they are defined up to its end."""
    pending = defined[::-1]
    for formula in found:
        changes = {}
        while pending and pending[-1].start < formula.end:
            new = pending.pop()
            if not new.is_fallback and macros[new.name] != new.macro or new.name in changes:
                changes[new.name] = new.macro
        macros = {**macros, **changes} if changes else macros
        yield formula, macros


def _masked(text: str, found: list[Found]) -> str:
    """With a mark in place of each formula."""
    kept, position = [], 0
    for start, end, *_ in found:
        kept += [text[position:start], FORMULA.ljust(end - start)[: end - start]]
        position = end
    return "".join([*kept, text[position:]])
