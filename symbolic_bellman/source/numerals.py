"""Numbers as people type them, with a decimal comma or with their thousands set apart."""

from __future__ import annotations

import re

_THOUSANDS = re.compile(r"(?<![\d.,_^])[1-9]\d{0,2}(?:(?:[ \u00a0\u202f]|\\[, ])\d{3})+(?![\d])")
_GROUPED = re.compile(r"(?<![\d.,_^(])[1-9]\d{0,2}(?:(?:,|\{,\})\d{3})+(?![\d,])")
_COMMA = re.compile(
    r"(?<![\d.,_^])\d+(,|\{,\})\d+(?![\d.]|,[\d.\\]| *[=<>])|(?<![\d.,_^])\d+(,|\{,\})\d+(?= *=)"
)
_BRACKET = re.compile(
    r"(?<![\\a-z])[A-Za-z]'*(?:[_^](?:\{[^{}]*\}|\\?\w+|\*)|\*)*\([^()]*\)|[(\[{][-\d, ]*[)\]}]"
)


def with_plain_numbers(formula: str) -> str:
    """Every place stays where it was. In a call such as V(1,2), a comma parts two numbers."""
    if not re.search(r"\d(?:[, \u00a0\u202f]|\{,\}|\\[, ])\d", formula):
        return formula
    listed = [found.span() for found in _BRACKET.finditer(formula) if found[0] != "{,}"]
    has_points = bool(re.search(r"\d\.\d", formula))

    def is_free(found: re.Match[str]) -> bool:
        return not any(start < found.start() < end for start, end in listed)

    def joined(found: re.Match[str]) -> str:
        return re.sub(r"\D", "", found[0]).ljust(len(found[0])) if is_free(found) else found[0]

    def pointed(found: re.Match[str]) -> str:
        is_decimal = "{" in found[0] or (is_free(found) and not has_points)
        return re.sub(r"\{,\}|,", ".", found[0]).ljust(len(found[0])) if is_decimal else found[0]

    formula = _THOUSANDS.sub(joined, formula)
    has_commas = re.search(r"(?<![\d.,])(?:0(?:,|\{,\})\d|\d+(?:,|\{,\})\d\d?(?![\d,]))", formula)
    return _COMMA.sub(pointed, formula if has_commas else _GROUPED.sub(joined, formula))
