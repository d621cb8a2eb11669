"""Each value that a passage states, with what it is said of and how it is put."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from ...notation import printer
from ...notation.macros import blank
from ...notation.syntax import Group, Node, spelled
from ...source import markup
from ...source.chains import Chain, chains_in
from ...source.document import FORMULA, Document, Formula, Text
from ...source.loading import read_document
from ...source.tables import grids_in
from ...source.typed import symbols_in
from .. import typed
from ..names import Asked, Named
from .shorthand import written_out

_CANCELLED = re.compile(r"\\[xb]?cancel\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}")
_PROGRAM = re.compile(
    r"\b(?:np\.)?(?:array|tensor|float\d*)(?=\()|dtype[:=] ?\w+|['\"](?=[\w ]+['\"]:)|['\"](?=:)"
    r"|(?m:^\{(?=['\"])|(?<=[\d)'])\}$)"
)
_MARKUP = re.compile(
    r"\\(?:begin|end|ref|eqref|cite)\{[^{}]*\}|\\(?:text\w*|emph|underline|[fm]box|boxed|bf|newline|par)\b"
    r"|\\[\[\]()\\]|(?<!\w)\*\*?(?=\S)|(?<=\S)\*\*?(?![\w(])|[$`~]|(?m:^ *(?:[-*+•]|#+"
    r"|\d+[.)]) (?=\S))"
)
_BOX = re.compile(r"\\(?:boxed|fbox|framebox|Aboxed)\b")
_BOLD = re.compile(r"(?:\*\*|\\(?:textbf|mathbf|underline)\{)[$\s]*$")
_END = re.compile(r"(?<!\b[a-z])(?<!approx)[.!?;](?=\s|$)|\n\s*\n|\n(?=[ \t]*(?:[A-Z]|\w+ ?:))")
_COUNTED = re.compile(
    r"(?i)[- ]*(?:sweeps?|steps?|iterations?|decimals?|digits?|s\.?f\b|d\.?p\b|states|actions"
    r"|equations"
    r"|episodes?|updates?|rounds?|points?\W*\)|st\b|nd\b|rd\b|th\b)"
)
_NUMBERING = re.compile(
    r"(?i)\b(?:sweep|step|iteration|equation|eq\.?|question|part|line|problem|lecture|slide|page"
    r"|time|state|homework)[ (]*$"
)
_REMARK = re.compile(r"(?<!\S)\(((?=[^()\n]*[a-z]{2} [a-z]{2})[^()\n]*)\)")
_CITED = re.compile(r"(?i)\b(?:equation|eq\.?|section|chapter|figure|exercise|example) \(?$")


class Mood(Enum):
    PLAIN = "it is stated"
    ASIDE = "it may be only an aside"
    HEDGED = "the words round it may change it"
    DENIED = "it is denied"


class Said(NamedTuple):
    """`sides` are its formulas, less any label. `lead` has the words since the one before it."""

    at: int
    end: int
    sides: tuple[str, ...]
    signs: str = ""
    label: Node | None = None
    is_boxed: bool = False
    is_bold: bool = False
    named: Named = Named()
    lead: str = ""
    sentence: str = ""  # all that stands before it in its sentence
    tail: str = ""
    next_name: str | None = None  # of a state that stands alone just after the tail

    @property
    def whole(self) -> str:
        """As a relation."""
        sides = [printer.latex(self.label), *self.sides] if self.label else self.sides
        pairs = zip(self.signs, sides[1:], strict=False)
        return sides[0] + "".join(f" {sign} {side}" for sign, side in pairs)


class Passage:
    def __init__(self, text: Text, asked: Asked, symbols: frozenset[str]) -> None:
        self.asked = asked
        own = _PROGRAM.sub(
            lambda x: blank(x[0]), _CANCELLED.sub(lambda x: blank(x[0]), text.characters)
        )
        own = written_out(own, asked)
        self.grids = list(grids_in(markup.cleaned(own, text.ending)))
        own = markup.without(own, (grid[:2] for grid in self.grids))
        self.characters = own
        self.document: Document = read_document(
            replace(
                text,
                characters=own,
                ending=".md"
                if "$" not in own and "\\[" not in own and "\\begin" not in own
                else text.ending,
            )
        )
        self.words = _MARKUP.sub(lambda found: blank(found[0]), self.document.prose)
        names = (
            x for x in (*asked.states, *asked.actions) if x.isalnum() and x.isascii() and x[1:]
        )
        self.declared = symbols | {x for x in names if not x[0].isdigit()}

    def statements(self) -> list[Said]:
        found = sorted([*self.in_formulas(), *self.in_words()], key=lambda said: said.at)
        starts = [0, *(x.end() for x in _END.finditer(self.words))]
        done = []
        for before, said, after in zip([None, *found], found, [*found[1:], None], strict=False):
            start = max(x for x in starts if x <= said.at)
            end = next((x for x in starts if x > said.end), len(self.words))
            lead = self.words[max(start, before.end if before else 0) : said.at]
            tail = self.words[said.end : min(end, after.at if after else end)]
            sentence = self.words[start : said.at]
            if after and not after.sides and not after.named.letter and after.at < end:
                said = said._replace(next_name=after.named.state)
            done.append(said._replace(lead=_tidy(lead), sentence=_tidy(sentence), tail=_tidy(tail)))
        return list(self.aliased(done))

    def in_formulas(self) -> Iterator[Said]:
        chains = chains_in(self.document, self.declared)[0]
        for formula in self.document.formulas:
            own = [chain for chain in chains if chain.formula is formula]
            names = (
                x
                for x, macro in formula.macros.items()
                if x in formula.text and _BOX.search(macro.body)
            )
            boxes = re.compile("|".join([_BOX.pattern, *map(re.escape, names)]))
            places = [formula.at + x.start() for x in boxes.finditer(formula.text)]
            is_framed = bool(
                re.search(
                    rf"(?:{_BOX.pattern})\{{[$\s]*$",
                    self.characters[max(formula.at - 20, 0) : formula.at],
                )
            )
            boxed = {_holder(own, place, self.characters) for place in places}
            for n, chain in enumerate(own):
                said = self.of_chain(chain, formula, len(own) == 1)
                yield said._replace(
                    is_boxed=is_framed or n in boxed, is_bold=self.is_bold(formula.at)
                )

    def of_chain(self, chain: Chain, formula: Formula, is_alone: bool) -> Said:
        at = chain.at if chain.place else formula.at
        signs = "".join(sign.kind for sign in chain.signs)
        sides = [printer.latex(x) if not isinstance(x, Exception) else "?" for x in chain.sides]
        if is_alone and (
            sides[-1] == "?" or re.search(r"\\(?:overline|bar)\{\d|∈|\\in\b", formula.text)
        ):
            sides[-1] = (
                re.split(r"=|≈|\\approx", formula.text)[-1] if {*signs} <= {*"=≈"} else sides[-1]
            )
        if compared := re.match(r"[=≈]+(?=[<>≤≥])", signs):  # Q(a) = 1 < Q(b)
            signs, sides = compared[0], sides[: compared.end() + 1]
        first, last = (
            None if isinstance(x, Exception) else x for x in (chain.sides[0], chain.sides[-1])
        )
        label = first if signs and first and self.is_label(first) else None
        if signs in ("=", "≈") and not (label or compared) and last and self.asked.read(last):
            label, sides = last, sides[::-1]
        label = first if not signs and first and self.asked.read(first) else label
        named = self.asked.read(label) if label else None
        end = formula.end if is_alone else at + 1
        remarks = f" {chain.remarks} {chain.cue} "
        sides[-1] += r" \text{?}" * bool(re.search(r" (?:or|not|wrong) ", remarks))
        return Said(at, end, tuple(sides[bool(label) :]), signs, label, named=named or Named())

    def aliased(self, statements: list[Said]) -> Iterator[Said]:
        """After x = V(dry), x names that value."""
        aliases: dict[Node, Named] = {}
        for said in statements:
            if said.label and said.named == Named() and said.signs == "=":
                meant = self.of_run(said.sides[0], 0, 0).named
                if meant.letter and meant.state is not None:
                    aliases[said.label] = meant
                    continue
            yield said._replace(named=aliases[said.label]) if said.label in aliases else said

    def is_label(self, node: Node) -> bool:
        is_list = (
            isinstance(node, Group) and node.items[1:] and all(map(self.asked.read, node.items))
        )
        is_choice = spelled(node).startswith("argmax")
        return bool(self.asked.read(node) or is_list or is_choice or typed.is_label(node, ()))

    def is_bold(self, at: int) -> bool:
        return bool(_BOLD.search(self.characters[max(at - 12, 0) : at]))

    def in_words(self) -> Iterator[Said]:
        """Numbers and formulas that have no relation sign and no delimiters."""
        text = (
            re.sub(r"(?<=\s)[{}]|[{}](?=\s|[.,]|$)|^\{", " ", self.words)
            if "\\" in self.characters
            else self.words
        )
        text = _REMARK.sub(r" \1 ", text)
        for start, end in symbols_in(text):
            own = text[start:end]
            if (first := re.match(r"(\S+) +(?=[-−]?\d)", own)) and self.is_word(first[1]):
                start, own = start + first.end(), own[first.end() :]
            before, after = text[max(start - 14, 0) : start], text[end : end + 14]
            is_count = own.isdecimal() and (_COUNTED.match(after) or _NUMBERING.search(before))
            if (
                own in ("sum", "max")
                or is_count
                or _CITED.search(before)
                or re.fullmatch(r"TD\(\w\)|[^\w∞]*", own)
            ):
                continue
            is_boxed = bool(
                re.search(
                    rf"(?:{_BOX.pattern})\{{\s*$", self.characters[max(start - 12, 0) : start]
                )
            )
            yield self.of_run(own, start, end)._replace(
                is_boxed=is_boxed, is_bold=self.is_bold(start)
            )

    def is_word(self, text: str) -> bool:
        """And so no part of the number after it."""
        is_wordy = re.fullmatch(r"(?!sqrt|log|ln|exp)[A-Za-z]{2,}", text)
        is_name = self.asked.state(text) or self.asked.action(text)
        return bool(is_name or (is_wordy and text not in self.declared))

    def of_run(self, text: str, start: int, end: int) -> Said:
        document = read_document(f"${text}$") if re.match(r"[^\W\d]", text) else None
        nodes = (
            [x for chain in chains_in(document, self.declared)[0] for x in chain.nodes]
            if document
            else []
        )
        if len(nodes) == 1 and (named := self.asked.read(nodes[0])):
            return Said(start, end, (), label=nodes[0], named=named)
        return Said(start, end, (text,))


def _holder(chains: list[Chain], box: int, text: str) -> int:
    """The chain that a box stands in, or round."""
    opening = text.find("{", box)
    inside = re.match(r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}", text[opening:])
    end = opening + (inside.end() if inside else 0)
    return max((n for n, chain in enumerate(chains) if chain.at <= end), default=0)


def _tidy(words: str) -> str:
    return " ".join(words.replace(FORMULA, f" {FORMULA} ").split())
