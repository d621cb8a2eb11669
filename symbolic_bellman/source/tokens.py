"""A formula's tokens, even if it cannot be scanned."""

from __future__ import annotations

import re

from ..errors import UnreadableError
from ..notation import spellings
from ..notation.lexer import Token
from ..notation.scanner import scan
from .document import Formula
from .numerals import with_plain_numbers


def tokens_of(formula: Formula, declared: frozenset[str]) -> list[Token]:
    if formula.fault:
        return _only_signs(formula, formula.fault)
    text, is_plain = with_plain_numbers(formula.text), formula.plain and "\\" not in formula.text
    try:
        tokens = scan(text, formula.macros, declared, is_plain, formula.at, tolerant=True)
    except UnreadableError as error:
        return _only_signs(formula, error.cause)
    return _respelt(_with_rows(tokens, formula) if formula.plain else tokens)


def _respelt(tokens: list[Token]) -> list[Token]:
    """In <S, A> the angles are brackets, and to lie in an argmax is to be one."""
    kinds = [token.kind for token in tokens]
    if kinds[:1] == ["⦃"] and "⦄" not in kinds:  # a brace that only gathers the lines
        del tokens[0]
    opening = None
    for n, (before, token, after) in enumerate(zip([None, *tokens], tokens, [*tokens[1:], None])):  # noqa: B905
        if token.kind == "<" and (before is None or before.kind in spellings.RELATIONS):
            opening = n
        elif token.kind == ">" and opening is not None:
            tokens[opening], tokens[n] = (
                tokens[opening]._replace(kind="⟨"),
                token._replace(kind="⟩"),
            )
            opening = None
        elif token.kind == "∈" and after and after.text in ("arg", "argmax", "argmin"):
            tokens[n] = token._replace(kind="=")
    return tokens


def _with_rows(tokens: list[Token], formula: Formula) -> list[Token]:
    """In plain text a line break ends a row, and a wide space sets off a remark."""
    breaks = [
        (formula.at + m.start(), "row" if m[0] == "\n" else "gap")
        for m in re.finditer(r"\n|(?<=\S)(?: {3,}|\t+)", formula.text)
    ]
    result = []
    for token in tokens:
        while breaks and breaks[0][0] < token.at:
            at, kind = breaks.pop(0)
            result.append(Token(kind, "", at))
        result.append(token)
    return result


def _only_signs(formula: Formula, cause: str) -> list[Token]:
    """For a formula that cannot even be scanned: one unread step."""
    found = re.search(r"[=<>≤≥≈]|\\(?:[lg]e|approx|doteq)", formula.text)
    fault, at = Token("error", cause, formula.at), formula.at + (found.start() if found else 0)
    return [fault, Token("=", "=", at), fault] if found or formula.display else []


def unclosed_in(tokens: list[Token]) -> set[int]:
    """The places of the round and square brackets that nothing closes."""
    opened: list[int] = []
    for n, token in enumerate(tokens):
        if token.kind in ("(", "["):
            opened.append(n)
        elif token.kind in (")", "]"):
            del opened[-1:]
    return set(opened)
