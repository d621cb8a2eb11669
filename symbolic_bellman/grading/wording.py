"""A teacher's own words and data, as parts of a sheet."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import UnreadableError
from ..notation.parser import read
from ..render.blocks import Inline


def prose(text: str) -> list[Inline]:
    """With mathematics between dollars."""
    parts: list[Inline] = []
    for n, piece in enumerate(text.split("$") if text.count("$") % 2 == 0 else [text]):
        try:
            parts.append(read(piece) if n % 2 else piece)
        except UnreadableError:
            parts.append(f"${piece}$")
    return parts


def formula(text: str) -> list[Inline]:
    return prose(f"${text.strip().strip('$')}$")


def plain(item: Any) -> str:
    if isinstance(item, Mapping):
        return "{" + ", ".join(f"{key}: {plain(value)}" for key, value in item.items()) + "}"
    return f"({', '.join(map(plain, item))})" if isinstance(item, list) else str(item)


def joined(parts: Iterable[Inline], between: str = ", ") -> list[Inline]:
    return [x for part in parts for x in (between, part)][1:]


def delimited(text: str) -> str:
    """LaTeX that was typed with no dollars, as a display."""
    is_bare = re.search(r"\\[A-Za-z]", text) and not re.search(r"\$|\\[\[(]|\\begin", text)
    has_words = re.search(
        r"(?<![\\{\w])[A-Za-z]{2,} [A-Za-z]{2,}", re.sub(r"\\text\w*\{[^}]*\}", "", text)
    )
    return (
        f"$${text}$$"
        if is_bare and not has_words and ("\n" not in text.strip() or "\\\\" in text)
        else text
    )
