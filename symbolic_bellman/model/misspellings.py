"""Whether a name is likely to be another one, misspelt."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from os.path import commonprefix

LONGEST = 100  # letters of a name in which a slip is sought
_NUMBER = re.compile(r"(?:(?<!\w)[-+])?\d+(?:\.\d+)?")
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|['′*+]")
_LIKE_DIGITS = re.compile(r"(?<=^[a-z])[OlI]$|(?<=\d)[OolI]\b")


def misspelt(names: Iterable[str], known: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each with its twin: wram for warm, and s_1 for s1; but not s6 for s5, or roomB for roomA."""
    near = defaultdict(list)
    for twin in known:
        numbers, words = _parts(twin)
        for key in _shortened(words):
            near[numbers, key].append((twin, words))
    for name in names:
        numbers, words = _parts(name)
        twins = (twin for key in _shortened(words) for twin in near.get((numbers, key), ()))
        yield from ((name, twin) for twin, own in twins if _are_alike(words, own))


def _shortened(words: list[str]) -> Iterable[str]:
    """Whole, and less each letter. Names that are one slip apart share one of these."""
    text = "".join(words)
    return dict.fromkeys([text, *(text[:i] + text[i + 1 :] for i in range(len(text[:LONGEST])))])


def _parts(name: str) -> tuple[tuple[str, ...], list[str]]:
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    bare = _LIKE_DIGITS.sub(lambda found: "0" if found[0] in "Oo" else "1", bare)
    numbers = (re.sub(r"^0+(?=\d)|\.0+$", "", number) for number in _NUMBER.findall(bare))
    return tuple(numbers), [word.casefold() for word in _WORD.findall(bare)]


def _are_alike(words: list[str], others: list[str]) -> bool:
    """A word of one or two letters, such as HHT, is a code in which every letter counts."""
    if "".join(words) == "".join(others):
        return True
    pairs = [(a, b) for a, b in zip(words, others, strict=False) if a != b]
    if len(words) != len(others) or len(pairs) != 1:
        return False
    ((word, other),) = pairs
    return len({*max(word, other, key=len)}) > 2 and _is_one_slip(word, other)


def _is_one_slip(word: str, other: str) -> bool:
    """Two letters swapped; or one added, lost or changed, but not the first: hold is not sold."""
    same = len(commonprefix([word, other]))
    a, b = word[same:], other[same:]
    return (a[:2] == b[1::-1] and a[2:] == b[2:]) or (
        same > 0 and (a[1:] in (b, b[1:]) or a == b[1:])
    )
