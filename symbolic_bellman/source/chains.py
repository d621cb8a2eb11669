"""Cuts formulas into chains: sides, and the relation signs between them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .. import limits
from ..errors import UnreadableError
from ..notation import spellings
from ..notation.lexer import Token
from ..notation.parser import parse
from ..notation.syntax import Node
from . import cues
from .document import Document, Formula
from .remarks import LAYOUT, Row, is_remark, leads, remark_end, unquantified, words_at
from .tokens import tokens_of, unclosed_in

Parsed = Node | UnreadableError
_OPERATORS = {"+", "-", "·", "×", "*", "/"}
_STOPS = {",", ";", ".", "⇒", ":"}
_LINKING = re.compile(
    rf"[\s,;(]*(?:and )?(?:with|and|or|which gives|et|und|y|и"
    rf"|{cues.THEN.pattern}|{cues.WHERE.pattern})[\s,:]*"
)


@dataclass(frozen=True)
class Chain:
    """`sides[i] signs[i] sides[i + 1]` is a step. A side that could not be parsed is its error."""

    formula: Formula
    cue: str  # the words inside the formula that lead into it
    sides: tuple[Parsed, ...]
    signs: tuple[Token, ...]
    provisos: tuple[Parsed, ...] = ()  # "for n ≥ 1"
    remarks: str = ""  # the words that follow its sides
    place: int = 0  # among the chains of its formula
    is_implied: bool = False  # an arrow leads to it from the chain before
    unbalanced: frozenset[int] = frozenset()  # the sides with a bracket that has no partner

    @property
    def nodes(self) -> list[Node]:
        return [side for side in self.sides if not isinstance(side, UnreadableError)]

    @property
    def at(self) -> int:
        return self.signs[0].at if self.signs else self.formula.at


@dataclass
class _Draft:
    formula: Formula
    cue: str
    place: int
    is_implied: bool = False
    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Token] = field(default_factory=list)
    provisos: list[list[Token]] = field(default_factory=list)
    remarks: str = ""
    end: int = 0  # of the last formula that it runs through

    def finished(self) -> Chain:
        for n in reversed(range(1, len(self.signs))):  # a reason may stand between two signs
            is_reason = [t.kind for t in self.sides[n] if t.kind not in LAYOUT][1:-1] == ["word"]
            if is_reason and self.signs[n - 1].kind == self.signs[n].kind:
                del self.sides[n], self.signs[n - 1]
        ends = [*self.signs, self.signs[-1]] if self.signs else [Token("", "", self.formula.at)]
        sides = tuple(_parsed(side, end.at) for side, end in zip(self.sides, ends, strict=True))
        return Chain(
            self.formula,
            self.cue.lower(),
            sides,
            tuple(self.signs),
            tuple(_parsed(tokens, tokens[0].at) for tokens in self.provisos),
            self.remarks.lower(),
            self.place,
            self.is_implied,
            frozenset(self.unbalanced(sides)),
        )

    def unbalanced(self, parsed: Sequence[Parsed]) -> Iterator[int]:
        """Not where we may have cut the formula short, or the writer has hidden a bracket."""
        if self.formula.plain or re.search(r"(?:left|right)\.", self.formula.text):
            return

        for n, side in enumerate(self.sides):
            count = Counter(token.kind for token in side)

            is_off = count["("] != count[")"] or count["["] != count["]"]
            is_unclear = count["⦃"] != count["⦄"] or count["error"]
            if (
                _depth(side) or (is_off and isinstance(parsed[n], UnreadableError))
            ) and not is_unclear:
                yield n


def _parsed(tokens: list[Token], at: int) -> Parsed:
    while tokens and (tokens[-1].kind in _STOPS | LAYOUT | {"→"}):
        tokens.pop()
    try:
        return parse(tokens) if tokens else UnreadableError("this side is empty", at)
    except UnreadableError as error:
        return error


def chains_in(
    document: Document, declared: frozenset[str] = frozenset()
) -> tuple[list[Chain], list[int]]:
    """The chains, and the place of every relation sign outside brackets, in a chain or not."""
    drafts: list[_Draft] = []
    signs: list[int] = []
    for formula in document.formulas:
        cutter = _Cutter(document, formula, tokens_of(formula, declared), drafts)
        for row in cutter.rows():
            signs += [t.at for t, depth in row if t.kind in spellings.RELATIONS and not depth]
            cutter.take(row)
    return [draft.finished() for draft in drafts if draft.sides[0] or draft.signs], signs


class _Cutter:
    def __init__(
        self, document: Document, formula: Formula, tokens: list[Token], drafts: list[_Draft]
    ) -> None:
        self.document, self.formula, self.tokens, self.drafts = document, formula, tokens, drafts
        self.own: list[_Draft] = []  # the chains that this formula starts or carries on

    def start(self, cue: str = "", is_implied: bool = False) -> None:
        self.own.append(_Draft(self.formula, cue, len(self.own), is_implied, end=self.formula.end))
        self.drafts.append(self.own[-1])

    @property
    def is_open(self) -> bool:
        """Whether the last side still waits for an operand."""
        if not self.own:
            return False
        side = self.own[-1].sides[-1]
        return not side or side[-1].kind in _OPERATORS or _depth(side) > 0

    def rows(self) -> Iterator[Row]:
        """Each token with its depth in brackets. A row that starts with a sign is at depth 0."""
        row: Row = []
        closers: list[str] = []
        unclosed = unclosed_in(self.tokens)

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
            if (
                token.kind in spellings.BRACKETS
                and len(closers) <= limits.NESTING
                and n not in unclosed
            ):
                closers.append(spellings.BRACKETS[token.kind])
        yield row

    def take(self, row: Row) -> None:
        content = [token for token, _ in row if token.kind not in LAYOUT]
        if not content or (all(t.kind in ("⋮", "…", ".") for t in content) and not self.is_open):
            return
        lead, indented = "", row[0][0].kind in LAYOUT
        while leads(row):
            token, _ = row.pop(0)
            lead += "" if token.kind in LAYOUT else f" {token.text}"
        row = unquantified(row)
        first = next((token.kind for token, _ in row if token.kind not in LAYOUT), None)
        if first is None or first == "∵":
            return
        has_sign = any(token.kind in spellings.RELATIONS and not depth for token, depth in row)
        is_comment = indented and any(map(str.isalpha, lead)) and first not in _OPERATORS
        if self.own and is_comment and not (has_sign or self.is_open):
            self.own[-1].remarks += lead
            return
        if not self.own and (resumed := self.resumed(first)):
            self.own.append(resumed)
        elif not (self.own and self.goes_on(row, first, lead, has_sign)):
            self.start(lead, "⇒" in lead)
        draft = self.own[-1]
        draft.end = self.formula.end
        if draft.signs and not draft.sides[-1] and draft.signs[-1].kind == first:
            del draft.signs[-1], draft.sides[-1]  # the sign is repeated across the line break
        self.fill(row)

    def resumed(self, first: str) -> _Draft | None:
        """The chain that a formula carries on, if it opens with this sign. Asides do not count."""
        if first != "+" and first not in spellings.RELATIONS:
            return None
        recent = self.drafts[-8:]
        shown = [draft for draft in recent if draft.formula.display] * self.formula.display
        for draft in (shown or recent)[-1:]:
            between = self.document.words(draft.end, self.formula.at).strip()
            is_near = len(between) <= (0 if first == "+" else 150 if self.formula.display else 12)
            is_near &= "|" not in between  # the next cell of a table
            if is_near and draft.formula.part.section is self.formula.part.section:
                return draft
        return None

    def goes_on(self, row: Row, first: str, lead: str, has_sign: bool) -> bool:
        """Whether a row belongs to the chain of the row above."""
        if first in spellings.RELATIONS:
            return True
        side = self.own[-1].sides[-1]
        if (lead and (has_sign or first not in _OPERATORS)) or (side and side[-1].kind in _STOPS):
            return False
        if self.is_open or first in _OPERATORS - {"-"}:
            return True
        if has_sign:
            indented = not self.formula.plain and any(t.kind == "gap" for t, _ in row[:2])
            return first == "-" and indented
        return first == "-" or not self.signs_next(row)

    def signs_next(self, row: Row) -> bool:
        """A row with no sign, unindented or after a proviso, starts a chain if a sign follows."""
        ahead = [
            t.kind
            for t in self.tokens[self.tokens.index(row[-1][0]) + 1 :][:6]
            if t.kind not in (*LAYOUT, "row")
        ]
        indented = any(token.kind == "gap" for token, _ in row[:2]) or row[0][0].kind == "&"
        return (
            bool(self.own[-1].signs)
            and (
                not indented
                or (bool(self.own[-1].provisos) and any(x.kind == "name" for x, _ in row[:2]))
            )
            and bool(ahead)
            and ahead[0] in spellings.RELATIONS
        )

    def fill(self, row: Row) -> None:
        n = 0
        while n < len(row):
            token, depth = row[n]
            draft = self.own[-1]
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
        if row[n][0].kind in ("name", "number", *_OPERATORS) and len(row) - n > 3:
            return None
        while n < len(row) and row[n][0].kind in LAYOUT | _STOPS:
            n += 1
        marks = {token.kind for token, _ in row[start:n]}
        if (
            len(row) - n == 3
            and row[n - 1][0].kind == "]"
            and _has_bar_or_sum(self.own[-1].sides[-1])
        ):
            marks.add("gap")  # a number in brackets after such a formula can only be its label
        rest = [token for token, _ in row[n:]]
        if not rest:
            self.own[-1].sides[-1] += [token for token, _ in row[start:] if token.kind in _STOPS]
            return n
        points_back = marks and rest[0].kind == "←" and words_at(rest[1:])
        if rest[0].kind in spellings.RELATIONS and not points_back:
            return n if marks else None
        signs = [
            k for k in range(n, len(row)) if row[k][0].kind in spellings.RELATIONS and not row[k][1]
        ]
        words = " ".join(token.text.strip() for token in words_at(rest))
        if words and _LINKING.fullmatch(words.lower()) and signs:
            self.start(f" {words} ")
            return n + len(words_at(rest))
        after = rest[len(words_at(rest)) :]
        if words and not self.own[-1].signs and after and after[0].kind in spellings.RELATIONS:
            return n if marks else None  # the words are part of the left side
        is_argument = (
            rest[0].kind == "("
            and not marks
            and row[n - 1][0].kind in ("name", "}")
            and not self.formula.plain
        )
        if points_back or (not is_argument and is_remark(rest, bool(marks), self.formula.plain)):
            end = remark_end(row, n)
            self.remark(row[n:end], words.lower(), bool(points_back) or rest[0].kind in "([∵")
            return end
        separate = marks & _STOPS or (
            marks
            and self.own[-1].signs
            and signs
            and (
                rest[0].kind not in _OPERATORS
                or ("&" in marks and row[signs[0] - 1][0].kind == "&")
            )
            and row[signs[0] - 1][0].kind != "gap"
        )
        is_given = rest[0].kind == "|" and sum(token.kind == "|" for token in rest) % 2
        if separate and signs and not is_given and (self.own[-1].signs or "⇒" in marks):
            if (
                marks.isdisjoint("⇒")
                and signs[0] - n == 1
                and rest[0].text in "tknm"
                and rest[0].kind == "name"
            ):
                self.own[-1].provisos.append(rest)
                return len(row)
            self.start(is_implied="⇒" in marks)
            return n
        if marks - {"&"} and any(
            token.kind == "∈" and not depth for token, depth in row[n : n + 6]
        ):
            return len(row)  # ", s ∈ S"
        return None

    def remark(self, row: Row, words: str, is_reason: bool) -> None:
        """The relations in a remark are conditions on the chain, unless it gives a reason."""
        draft = self.own[-1]
        said = " ".join(token.text.strip() for token, _ in row if token.kind == "word")
        is_condition = cues.IF.match(said.lower().lstrip("([ "))
        if not is_condition and (is_reason or cues.BECAUSE.match(words.lstrip("([,; "))):
            return
        draft.remarks += f" {said}"
        clauses: list[list[Token]] = [[]]
        for token, depth in row:
            if not depth and token.kind in ("word", "∀", ",", "gap"):
                clauses.append([])
            elif token.kind not in LAYOUT:
                clauses[-1].append(token)
        draft.provisos += [x for x in clauses if any(t.kind in spellings.RELATIONS for t in x)]


def _has_bar_or_sum(tokens: list[Token]) -> bool:
    return any(token.kind == "|" or token.text == "sum" for token in tokens)


def _depth(tokens: list[Token]) -> int:
    return sum(
        (t.kind in spellings.BRACKETS) - (t.kind in spellings.BRACKETS.values()) for t in tokens
    )
