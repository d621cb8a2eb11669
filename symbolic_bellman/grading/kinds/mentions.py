"""An answer to a choice, with one character for each mention of an option."""

from __future__ import annotations

import re
from collections.abc import Sequence
from string import ascii_uppercase

from ..names import ORDINALS

TRUTH = ("true", "false")
_TRUTH_WORDS = (
    r"(?i:true|holds?|correct|valid|yes)|T(?![(_^])",
    r"(?i:false|fails|incorrect|untrue|wrong|no(?! +\w))|F(?![(_^])",
)
DRESSING = re.compile(r"\\(?:text\w*|math\w+|boxed|fbox|emph|underline|item|quad)\b|[$*{}`]")
_SET_OFF = re.compile(
    r"\*\*([^*\n]+)\*\*|\\(?:textbf|mathbf|underline|boxed|fbox)\{((?:[^{}]|\{[^{}]*\})*)\}"
)
OPENS, CLOSES = "⟦", "⟧"  # round what is set off
_OPTION = "\ue000"  # and the characters after it stand for the options
ANY = "[\ue000-\ue0ff]"
_NOUN = re.compile(r" (?!(?:is|and|or|because|since|as|only|yes|no|true|false|does)\b)[A-Za-z]{2}")


def coded_of(text: str, options: Sequence[str]) -> str:
    """Empty if an option is one sign, which could be taken for another's letter."""
    text = _SET_OFF.sub(lambda x: f"{OPENS}{x[1] or x[2]}{CLOSES}", re.sub(ANY, "", text))
    text = re.sub(r"[ \t]+", " ", DRESSING.sub("", text)).replace("’", "'")
    text = re.sub(r"(?m)^ ?\||\| ?$", "", text).replace(" | ", ": ")
    if tuple(options) == TRUTH:
        text = re.sub(r"(?i)\btrue or false[?:]", "", text)
        for n, words in enumerate(_TRUTH_WORDS):
            text = re.sub(rf"\b(?:{words})\b", _code(n), text)
        return text
    for n, option in sorted(enumerate(options), key=lambda x: -len(x[1])):
        own = re.sub(r"[\s-]+(?=[^\W\d])|\s|\.$", "", DRESSING.sub("", option))
        spelt = "[ -]?".join(map(re.escape, own))
        if own[1:] or own.isdecimal():
            text = re.sub(rf"(?i)(?<![\w.]){spelt}(?!\w|\.\d)", _code(n), text)
        elif own.upper() != ascii_uppercase[n]:
            return ""
    text = re.sub(r"\b([A-Z])[-–]([A-Z])\b", _spanned, text)
    is_terse = not re.search(
        r"[a-z]{2}", re.sub(r"(?i)\b(?:and|answers?|options?|is|the)\b", "", text)
    )
    letters = (
        rf"(?i)(?<![\w'\\^_])[{ascii_uppercase[: len(options)]}]+(?![\w'(^_]|[.-]\w| ?[=<>]\D?\d)"
    )
    text = re.sub(letters, lambda found: _lettered(found, is_terse), text)
    for n, ordinal in enumerate(ORDINALS[: len(options)]):
        text = re.sub(rf"(?i)\bthe {ordinal} (?:one|option)\b", _code(n), text)
    return re.sub(rf"\(?({ANY})(?:[).:]| -)* ?\(?\1\)?", r"\1", text)  # (C) and its words


def _spanned(found: re.Match[str]) -> str:
    """A-C, but not A-T for "A is true"."""
    letters = map(chr, range(ord(found[1]), ord(found[2]) + 1))
    return ", ".join(letters) if found[1] < found[2] < "F" else f"{found[1]}: {found[2]}"


def _lettered(found: re.Match[str], is_terse: bool) -> str:
    """B, or AC; but not an article, or the argument of a formula."""
    own, before, after = found[0], found.string[: found.start()], found.string[found.end() :]
    is_article = own == "I" or (own == "A" and re.search(r"(?:^|[.!?:\n])\W*$", before[-9:]))
    is_argument = not is_terse and re.search(r"\w\([^()]*$", before[-20:])
    is_label = not own[1:] and (is_terse or after[:1] == ")" or (not before and after[:1] in ".,:"))
    is_run = own.isupper() and [*own] == sorted({*own})
    if (is_article and _NOUN.match(after)) or is_argument or not (is_label or is_run):
        return own
    return "".join(_code(ascii_uppercase.index(x)) for x in own.upper())


def _code(option: int) -> str:
    return chr(ord(_OPTION) + option)


def options_in(coded: str) -> frozenset[int]:
    return frozenset(ord(x) - ord(_OPTION) for x in re.findall(ANY, coded))
