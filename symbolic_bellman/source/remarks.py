"""Tells the words, labels and quantifiers in a row of a formula from its mathematics."""

from __future__ import annotations

import re
from itertools import accumulate, takewhile

from ..notation import spellings
from ..notation.lexer import Token
from . import cues

Row = list[tuple[Token, int]]  # each token with its depth in brackets
LAYOUT = {"&", "gap"}
FUNCTION_WORDS = ("Var", "Cov", "var", "std", "sign", "sgn", "clip", "mean", "tr", "diag")
_KEYWORD = re.compile(
    r"(for|by|since|because|from|using|as|all|def|otherwise|where|with|and|so|if|when)\b", re.I
)
_LABEL = re.compile(r"…*[(\[](?:[A-Z]?[0-9.]+(?:-[0-9]+)?[a-z']?|[a-h]|[ivx]+|\*+)[)\]][.,]?")


def words_at(tokens: list[Token]) -> list[Token]:
    return list(takewhile(lambda token: token.kind == "word", tokens))


def leads(row: Row) -> bool:
    """Whether the row starts with an arrow or with prose, as in "So V(s) = ..."."""
    ahead = [token for token, _ in row[:40] if token.kind not in LAYOUT]
    if not ahead or (row[0][0].kind in LAYOUT and ahead[0].kind not in ("word", "⇒", "→")):
        return False
    if ahead[0].kind in ("⇒", "→", ":", ",", "."):
        return True
    if ahead[0].kind != "word" or len(ahead) == 1:
        return False
    word = ahead[0].text
    if word.strip() in FUNCTION_WORDS:
        return False

    if ahead[1].kind in ("word", ":", ",") or not word.isascii():
        return ahead[1].kind not in spellings.RELATIONS and ahead[1].kind != "("
    is_prose = _is_spaced(word) or word.lower() in spellings.PROSE or word.endswith(":")
    is_prose |= any(
        cue.fullmatch(word.lower()) for cue in (cues.THEN, cues.IF, cues.WHERE, cues.BECAUSE)
    )
    return is_prose and ahead[1].kind not in spellings.RELATIONS


def unquantified(row: Row) -> Row:
    """Without a leading "∀ s ∈ S,". One that sets a bound goes to the end, as a proviso."""
    start = next((n for n, (token, _) in enumerate(row) if token.kind not in LAYOUT), 0)
    if not row or row[start][0].kind != "∀":
        return row
    outer = [(n, token.kind) for n, (token, depth) in enumerate(row) if n > start and not depth]
    signs = [n for n, kind in outer if kind in spellings.RELATIONS]
    bounds = bool(signs) and signs[0] == start + 2
    if len(signs) <= bounds:
        return row
    breaks = [n for n, kind in outer if kind in (",", ":", ".", "gap") and n < signs[bounds]]
    if not breaks:
        is_membership = [kind for _, kind in outer[:4]] == ["name", "∈", "name", "name"]
        return row[start + 4 :] if is_membership else row
    head = list(takewhile(lambda pair: pair[0].kind not in (",", ":", "gap"), row[start:]))
    return row[breaks[-1] + 1 :] + (head if bounds else [])


def is_remark(tokens: list[Token], set_off: bool, plain: bool) -> bool:
    """Whether what follows a complete side is no part of it: "(by linearity)", "for all s"."""
    first, *rest = tokens
    if first.kind in ("∀", "∵"):
        return True
    if set_off and len(tokens) < 12 and _LABEL.fullmatch("".join(t.text for t in tokens)):
        return True
    if first.kind in ("(", "[") and rest:
        return _is_bracketed_remark(rest, set_off, plain)
    if first.kind != "word" or cues.OPERATION.match(first.text.strip().lower()):
        return False
    is_call = bool(rest) and rest[0].kind in ("(", "_", "^")
    reads_as_prose = _is_spaced(first.text) or first.text[:1] in "([" or _KEYWORD.match(first.text)
    return (
        bool(reads_as_prose)
        or not (first.text.isascii() or is_call)
        or ((set_off or plain) and not is_call)
    )


def remark_end(row: Row, start: int) -> int:
    """Where the mathematics goes on: at a sign straight after a remark, or at an aligned one."""
    n = start + 1
    while n < len(row) and (row[n][1] or row[n][0].kind in (*LAYOUT, "word", ")", "]")):
        n += 1
    if (
        n < len(row)
        and row[start][0].kind != "∀"
        and row[n][0].kind in (*spellings.RELATIONS, *"+-")
    ):
        is_closed = row[start][0].kind in "([" or row[n - 1][0].text.strip()[-1:] in (")", "]")
        if is_closed or row[n - 1][0].kind in LAYOUT:
            return n
    if claim := _next_claim(row, start):
        return claim
    aligned = (k for k in range(n, len(row)) if row[k - 1][0].kind == "&" and not row[k][1])
    return next((k for k in aligned if row[k][0].kind in spellings.RELATIONS), len(row))


def _next_claim(row: Row, start: int) -> int | None:
    """The gap after "∀ s," if a formula follows that is too long to be a condition."""
    gap = None
    for n, (token, depth) in enumerate(row[start:], start):
        text = token.text.strip().lower()
        if token.kind == "word" and any(x.search(text) for x in (cues.IF, cues.BECAUSE)):
            return None
        if not depth and token.kind in ("gap", "word"):
            gap = n if token.kind == "gap" else None
        elif not depth and token.kind in spellings.RELATIONS and gap:
            kinds = [t.kind for t, _ in row[gap:n]]
            return gap if "(" in kinds and len(kinds) > 5 and "∈" not in kinds else None
    return None


def _is_bracketed_remark(inside: list[Token], set_off: bool, plain: bool) -> bool:
    first, *rest = inside
    if first.kind == "∵" or (set_off and first.kind in ("word", "∀")):
        return True
    if first.kind == "word":
        runs_on = plain and bool(rest) and rest[0].kind not in (",", ")", "]")
        return runs_on or " " in first.text

    if plain and [t.kind for t in inside] == ["number", "%", ")"]:
        return True  # 0.2 (20%)
    if [t.text for t in inside[:2]] == ["1", "-"]:
        return False  # (1 − done)
    depths = accumulate((t.kind in ("(", "[")) - (t.kind in (")", "]")) for t in inside)
    own = [t for t, _ in takewhile(lambda x: x[1] >= 0, zip(inside, depths, strict=True))]
    says_something = any(t.kind == "word" or t.kind in spellings.RELATIONS for t in own)
    return set_off and says_something and inside[-1].kind in (")", "]", ".")


def _is_spaced(word: str) -> bool:
    return word != word.strip()
