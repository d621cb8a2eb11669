"""Cuts formulas into chains: sides, and the relation signs between them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .. import limits
from ..errors import UnreadableError
from ..notation import spellings
from ..notation.lexer import Token
from ..notation.parser import parse
from ..notation.scanner import scan
from ..notation.syntax import Node
from .finding import Formula, Source
from .remarks import LAYOUT, Row, is_remark, leads, unquantified, words_at

_OPERATORS = {"+", "-", "·", "×", "*", "/"}
_STOPS = {",", ";", ".", "⇒", ":"}
_LINKING = re.compile(
    r"[\s,;(]*(where|with|and|so|hence|thus|therefore|then|implies"
    r"|i\.?e\.?|that is|or|gives|which gives)[\s,:]*",
    re.I,
)
_PLAIN_NOISE = re.compile(
    r"(?m)^ *(?:[-*•] (?=.*=)(?<!\n)|\(?\d{1,2}[.)] +(?=[^\W\d]|=)|\([a-h]\) )"
    r"|`|(?<= )(?:#|//|--) .*"
)
_PROVISO = re.compile(r"[\s,;(]*(if|when|whenever|provided|for|unless|only|assuming|given)\b", re.I)


@dataclass
class Chain:
    """`sides[i] signs[i] sides[i + 1]` is a step. A side that could not be parsed is its error."""

    formula: Formula
    cue: str  # the words that lead into it
    sides: list[Node | UnreadableError] = field(default_factory=list)
    signs: list[Token] = field(default_factory=list)
    provisos: list[Node | UnreadableError] = field(default_factory=list)  # "for n ≥ 1"
    follows: bool = False  # whether it is written as a consequence of the chain before it


@dataclass
class _Draft:
    formula: Formula
    cue: str
    follows: bool
    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Token] = field(default_factory=list)
    provisos: list[list[Token]] = field(default_factory=list)

    def finished(self) -> Chain:
        ends = [*self.signs, self.signs[-1]] if self.signs else [Token("", "", self.formula.at)]
        sides = [_parsed(side, end.at) for side, end in zip(self.sides, ends, strict=True)]
        return Chain(
            self.formula,
            self.cue,
            sides,
            self.signs,
            [_parsed(p, p[0].at) for p in self.provisos],
            self.follows,
        )


def _parsed(tokens: list[Token], at: int) -> Node | UnreadableError:
    while tokens and (tokens[-1].kind in _STOPS | LAYOUT):
        tokens.pop()
    try:
        return parse(tokens) if tokens else UnreadableError("this side is empty", at)
    except UnreadableError as error:
        return error


def chains_in(source: Source, declared: frozenset[str] = frozenset()) -> list[Chain]:
    drafts: list[_Draft] = []
    for formula in source.formulas:
        try:
            text = _plain_rows(formula.text) if formula.plain else formula.text
            tokens = scan(
                text,
                source.macros,
                declared,
                formula.plain and "\\" not in formula.text,
                formula.at,
            )
        except UnreadableError as error:
            tokens = _only_signs(formula, error.cause)
        if formula.plain:
            tokens = _with_rows(tokens, formula)
        _Cutter(
            formula, _only_signs(formula, formula.fault) if formula.fault else tokens, drafts
        ).run()
    return [draft.finished() for draft in drafts if draft.sides[0] or draft.signs]


def _plain_rows(text: str) -> str:
    """Without list marks, numbering, backticks and comments, keeping every place where it was."""

    def blanked(found: re.Match[str]) -> str:
        is_minus = found[0].strip() == "-" and found.start() > 0
        return found[0] if is_minus else " " * len(found[0])

    return _PLAIN_NOISE.sub(blanked, text)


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


class _Cutter:
    def __init__(self, formula: Formula, tokens: list[Token], drafts: list[_Draft]) -> None:
        self.formula, self.tokens, self.drafts = formula, tokens, drafts
        self.first = len(drafts)

    def start(self, cue: str = "") -> None:
        opening = len(self.drafts) == self.first
        self.drafts.append(
            _Draft(self.formula, (self.formula.cue if opening else "") + cue, not opening)
        )

    def run(self) -> None:
        for row in self.rows():
            content = [token for token, _ in row if token.kind not in LAYOUT]
            only_dots = all(token.kind in ("⋮", "…", ".") for token in content)
            if content and (self.is_open or not only_dots):
                self.take(row)

    @property
    def is_open(self) -> bool:
        """Whether the last side still waits for an operand."""
        if len(self.drafts) == self.first:
            return False
        side = self.drafts[-1].sides[-1]
        return not side or side[-1].kind in _OPERATORS or _depth(side) > 0

    def rows(self) -> Iterator[Row]:
        """Each token with its depth in brackets. A row that starts with a sign is at depth 0."""
        row: Row = []
        closers: list[str] = []
        for n, token in enumerate(self.tokens):
            if token.kind in closers:
                del closers[len(closers) - 1 - closers[::-1].index(token.kind) :]
            hidden = "}" in closers or "end" in closers
            if token.kind == "row" and not hidden:
                ahead = [t.kind for t in self.tokens[n + 1 : n + 4] if t.kind not in LAYOUT]
                if not closers or (ahead and ahead[0] in spellings.RELATIONS):
                    yield row
                    row, closers = [], []
                    continue
            elif (
                token.kind in spellings.RELATIONS
                and n
                and self.tokens[n - 1].kind == "&"
                and not hidden
            ):
                closers = []
            row.append((token, len(closers)))
            if token.kind in spellings.BRACKETS and len(closers) <= limits.NESTING:
                closers.append(spellings.BRACKETS[token.kind])
        yield row

    def take(self, row: Row) -> None:
        lead, indented = "", row[0][0].kind in LAYOUT
        while leads(row):
            token, _ = row.pop(0)
            lead += "" if token.kind in LAYOUT else f" {token.text}"
        row = unquantified(row)
        first = next((token.kind for token, _ in row if token.kind not in LAYOUT), None)
        if first is None or first == "∵":
            return
        begun = len(self.drafts) > self.first
        has_sign = any(token.kind in spellings.RELATIONS and not depth for token, depth in row)
        if begun and indented and any(map(str.isalpha, lead)) and not (has_sign or self.is_open):
            return  # a row of comment between two steps
        if not begun and self.resumes(first):
            self.first = len(self.drafts) - 1
        elif not (begun and self.goes_on(row, first, lead, has_sign)):
            self.start(lead)
        draft = self.drafts[-1]
        if draft.signs and not draft.sides[-1] and draft.signs[-1].kind == first:
            del draft.signs[-1], draft.sides[-1]  # the sign is repeated across the line break
        self.fill(row)

    def resumes(self, first: str) -> bool:
        """Whether a formula that opens with this sign carries on the one before it."""
        if not self.drafts:
            return False
        if first in spellings.RELATIONS:
            same_section = self.drafts[-1].formula.section == self.formula.section
            return same_section and len(self.formula.cue) < 150
        return first == "+" and not self.formula.cue.strip("$ \n")

    def goes_on(self, row: Row, first: str, lead: str, has_sign: bool) -> bool:
        """Whether a row belongs to the chain of the row above."""
        if first in spellings.RELATIONS:
            return True
        side = self.drafts[-1].sides[-1]
        if lead or (side and side[-1].kind in _STOPS):
            return False
        if self.is_open or first in _OPERATORS - {"-"}:
            return True
        if has_sign:
            indented = not self.formula.plain and any(t.kind == "gap" for t, _ in row[:2])
            return first == "-" and indented
        return first == "-" or not self.signs_next(row)

    def signs_next(self, row: Row) -> bool:
        """An unindented row with no sign starts a chain if the next row starts with one."""
        ahead = [
            t.kind
            for t in self.tokens[self.tokens.index(row[-1][0]) + 1 :][:6]
            if t.kind not in (*LAYOUT, "row")
        ]
        indented = any(token.kind == "gap" for token, _ in row[:2]) or row[0][0].kind == "&"
        return (
            bool(self.drafts[-1].signs)
            and not indented
            and bool(ahead)
            and ahead[0] in spellings.RELATIONS
        )

    def fill(self, row: Row) -> None:
        n = 0
        while n < len(row):
            token, depth = row[n]
            draft = self.drafts[-1]
            side = draft.sides[-1]
            complete = bool(side) and side[-1].kind not in _OPERATORS | {"^", "_"} and not depth
            if token.kind in spellings.RELATIONS and not depth:
                draft.signs.append(token)
                draft.sides.append([])
            elif complete and (resume := self.aside(row, n)) is not None:
                n = resume
                continue
            elif token.kind not in LAYOUT or depth:
                side.append(token)
            n += 1

    def aside(self, row: Row, n: int) -> int | None:
        """If a remark or another formula begins here, deal with it and say where to go on."""
        start = n
        while n < len(row) and row[n][0].kind in LAYOUT | _STOPS:
            n += 1
        marks = {token.kind for token, _ in row[start:n]}
        rest = [token for token, _ in row[n:]]
        if not rest:
            self.drafts[-1].sides[-1] += [token for token, _ in row[start:] if token.kind in _STOPS]
            return n
        points_back = marks and rest[0].kind == "←" and words_at(rest[1:])
        if rest[0].kind in spellings.RELATIONS and not points_back:
            return n if marks else None
        signs = [
            k for k in range(n, len(row)) if row[k][0].kind in spellings.RELATIONS and not row[k][1]
        ]
        words = " ".join(token.text.strip() for token in words_at(rest))
        if words and _LINKING.fullmatch(words) and signs:
            self.start(f" {words} ")
            return n + len(words_at(rest))
        if points_back or is_remark(rest, bool(marks), self.formula.plain):
            aligned = next((k for k in signs if row[k - 1][0].kind == "&"), len(row))
            inside = [
                token
                for token, _ in row[n:aligned]
                if token.kind != "word" and token.kind not in LAYOUT
            ]
            if (_PROVISO.match(words) or rest[0].kind == "∀") and any(
                t.kind in spellings.RELATIONS for t in inside
            ):
                self.drafts[-1].provisos.append([t for t in inside if t.kind != "∀"])
            elif re.match(r"\W*(if|when|unless|otherwise)\b", words):
                self.drafts[-1].provisos.append(rest[:1])
            return aligned
        separate = marks & _STOPS or (
            marks
            and self.drafts[-1].signs
            and rest[0].kind not in _OPERATORS
            and signs
            and row[signs[0] - 1][0].kind != "gap"
        )
        if separate and signs and self.drafts[-1].signs:
            if (
                marks.isdisjoint("⇒")
                and signs[0] - n == 1
                and rest[0].text in "tknm"
                and rest[0].kind == "name"
            ):
                self.drafts[-1].provisos.append(rest)
                return len(row)
            self.start(" so " * ("⇒" in marks))
            self.drafts[-1].follows = "⇒" in marks
            return n
        if marks - {"&"} and any(
            token.kind == "∈" and not depth for token, depth in row[n : n + 6]
        ):
            return len(row)  # ", s ∈ S"
        return None


def _depth(tokens: list[Token]) -> int:
    return sum(
        (t.kind in spellings.BRACKETS) - (t.kind in spellings.BRACKETS.values()) for t in tokens
    )
