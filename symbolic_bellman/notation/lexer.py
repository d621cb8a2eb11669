"""Text to raw pieces: commands, numbers, names and single characters."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from .. import limits
from ..errors import TooLargeError
from . import spellings


class Token(NamedTuple):
    """`kind` is number, name, word, or a sign. `style` is a name's font or a bar's side."""

    kind: str
    text: str
    at: int
    style: str = ""


_COMPOSITES = {f"composite{n}": sign for n, sign in enumerate(spellings.COMPOSITES)}
_RAW = re.compile(
    "".join(f"(?P<{name}>{spellings.COMPOSITES[sign]})|" for name, sign in _COMPOSITES.items())
    + r"(?P<foreign>[\u0400-\u04ff\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]+)|"
    r"(?P<space>\s+|\\\s|&nbsp;)|(?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    r"|(?P<times>(?<=[0-9])x(?=[0-9])|(?<=[0-9] )x(?= [0-9]))"
    r"|(?P<run>[A-Za-z]+(?:[0-9]+(?![0-9]*\.[0-9]))?)"
    r"|(?P<raw>\\[A-Za-z]+|\\.|#[1-9]|\.{2,4}|\*\*|<=>|==>|<-(?=\s)|->|=>|[<>=!:~]=|=:"
    r"|&(?:lt|gt|amp);|.)",
    re.DOTALL,
)
_WORDS = frozenset(word for word in spellings.NAMES if word.isascii() and word.isalpha())


def lex(text: str, at: int = 0, declared: Collection[str] = (), plain: bool = False) -> list[Token]:
    """In plain text, a run of letters that is no product of known names is a word."""
    if len(text) > 20 * limits.FORMULA_TOKENS:
        raise TooLargeError("the formula is too long", at)
    known = frozenset(declared)
    compound = sorted((name for name in known if "_" in name and name in text), key=len)
    tokens: list[Token] = []
    position = 0
    while match := _RAW.match(text, position):
        kind, piece, place = match.lastgroup or "raw", match[0], at + position
        if kind == "run":
            whole = [name for name in compound if text.startswith(name, position)]
            piece = whole[-1] if whole else piece
            for part_kind, part in _split(piece, known, plain):
                tokens.append(Token(part_kind, part, place))
                place += len(part)
        elif sign := _COMPOSITES.get(kind):
            tokens.append(Token("space" if sign == " " else "raw", sign, place))
        elif kind == "foreign":  # Cyrillic, Japanese, Chinese and Korean
            tokens.append(Token("word", piece, place))
        elif kind == "raw" and not piece.isascii():
            tokens += _unicode(piece, place)
        else:
            tokens.append(
                Token("raw", "×", place) if kind == "times" else Token(kind, piece, place)
            )
        position += len(piece)
    return tokens


@lru_cache(maxsize=4096)
def _split(run: str, declared: frozenset[str], plain: bool) -> tuple[tuple[str, str], ...]:
    if run in declared:
        return (("name", run),)
    if run in spellings.SIGNS:
        return (("raw", run),)
    letters = run.rstrip("0123456789")
    if len(letters) > 60 or (plain and letters.lower() in spellings.PROSE - declared):
        return (("word", run),)
    parts = list(_longest_first(run, declared))
    stray = [part for part in parts if part not in declared and part not in _WORDS]
    spelt = len(letters) > 2 and (len(stray) > 2 or any(part in _WORDS for part in parts[1:-1]))
    spelt |= len(stray) == 2 and len(parts) > 2
    if spelt and (plain or (len(letters) > 3 and letters[1:].islower())):
        return (("word", run),)
    return tuple(("name", part) for part in parts)


def _longest_first(run: str, declared: frozenset[str]) -> Iterator[str]:
    while run:
        lengths = range(len(run), 1, -1)
        n = next((n for n in lengths if run[:n] in declared or run[:n] in _WORDS), 1)
        n = len(run) if run[n:].isdigit() else n
        yield run[:n]
        run = run[n:]


def _unicode(character: str, at: int) -> list[Token]:
    return [Token(kind, text, at, style) for kind, text, style in _character(character)]


@cache
def _character(character: str) -> tuple[tuple[str, str, str], ...]:
    """A raised or lowered character is marked so, and a styled letter keeps its font."""
    if character in spellings.SIGNS or character in spellings.MACROS or len(character) > 1:
        return (("raw", character, ""),)
    base = unicodedata.normalize("NFKC", character)
    level = unicodedata.decomposition(character).partition(" ")[0]
    if level in ("<super>", "<sub>"):
        return ((level, base, ""),)
    title = unicodedata.name(character, "")
    font = next((font for key, font in spellings.UNICODE_FONTS.items() if key in title), "")
    if base in spellings.NAMES or (base.isascii() and base.isalpha()):
        return (("name", base, font),)
    return (("number" if base.isascii() and base.isdigit() else "raw", base, font),)
