"""Theorems, of the gallery or of a user's file: a statement, and then its proof."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, reduce
from pathlib import Path
from typing import Any

from .. import files
from ..check.steps import Step
from ..errors import BellmanError, located, unknown
from ..logic.kernel.theorems import chained
from ..model import structured
from ..model.structured import fault, line_of
from ..notation.syntax import Node, Relation
from ..render.blocks import Block, Equations, Heading, Line, Paragraph, introduced, paragraph
from ..render.terminal import inline
from . import diagrams
from .derivation import DETAILS, Derivation, Style
from .notations import Notation
from .proofs import Chain, Link, checked_steps, joint_sign, lines_of

Item = Paragraph | Chain
KEYS = ("title", "statement", "forbid", "proof", "backup")
SETTING = r"The MDP is finite, and its discount has $0 \le \gamma < 1$. "
_SIGNS = {
    **{sign: sign for sign in "=<>≤≥≐"},
    r"\doteq": "≐",
    ":=": "≐",
    r"\le": "≤",
    r"\leq": "≤",
    r"\ge": "≥",
    r"\geq": "≥",
    "<=": "≤",
    ">=": "≥",
}
_LINE = re.compile(r"(?:([!+]) +)?&? *(\\[a-z]+|[:<>]=|\W) *(.+?)(?: +% *(.*))?")
_LEVELS = {"!": 0, None: 1, "+": 2}


@cache
def _gallery() -> dict[str, Any]:
    return dict(structured.parse((files.gallery() / "theorems.yaml").read_text("utf-8")))


def theorems() -> list[str]:
    """The names that `derive` takes."""
    return list(map(str, _gallery()))


def theorem(name: str, style: Style) -> Derivation:
    if name not in _gallery():
        raise BellmanError(
            unknown("theorem", name, _gallery()) + " (bellman derive --list names all)"
        )
    try:
        return _written(name, _gallery()[name], style)
    except BellmanError as error:  # its line is the gallery's, and the fault the notation's
        raise BellmanError(f"{name}: {error.cause}") from None


def theorems_in(path: files.PathLike) -> Mapping[str, Any] | None:
    """By name, if it is a theorem file. One theorem alone needs no name."""
    source = files.find(path)
    is_text = source.suffix.lower() in (".yaml", ".yml", ".json")
    if not is_text or not re.search(r"(?i)proof\W?\s*:", text := files.read_text(source)):
        return None
    with located(str(path)):
        entries = structured.mapping(structured.parse(text), "the file")
    keys = {str(key).lower() for key in entries}
    if keys & {"transitions", "grid"}:
        return None
    return {Path(path).stem: entries} if "proof" in keys else entries


def own_theorems(entries: Mapping[str, Any], style: Style) -> Derivation:
    each = [_written(str(name), entry, style) for name, entry in entries.items()]
    if len(each) == 1:
        return each[0]
    blocks: list[Block] = []
    for one in each:
        lower = (x._replace(level=2) if isinstance(x, Heading) else x for x in one.blocks())
        blocks += [Heading(one.title), *lower]
    return Derivation("", blocks)


def _written(name: str, entry: object, style: Style) -> Derivation:
    fields, notation = structured.fields(entry, KEYS, f'the theorem "{name}"'), style.notation
    statement, proof = (
        [_item(text, notation) for text in structured.sequence(fields.get(key, []), f"`{key}`")]
        for key in ("statement", "proof")
    )
    chains = [item for item in proof if isinstance(item, Chain)]
    if not chains:
        raise fault(f'the proof of "{name}" has no chain: write one side on each line', entry)
    *given, claim = statement or _ends(chains)
    if not isinstance(claim, Chain):
        raise fault(
            "a statement ends in its claim, with one side on each line", fields["statement"]
        )
    lead = given.pop(0) if given and isinstance(given[0], Paragraph) else paragraph()
    given.insert(0, paragraph(*_sentence(SETTING, notation).parts, *getattr(lead, "parts", ())))
    forbid = list(map(str, structured.sequence(fields.get("forbid", []), "`forbid`")))
    steps = _checked([*given, *proof], notation, forbid)
    own = _checked([*given, claim], notation)[-1]
    level = DETAILS.index(style.detail)
    shown = [
        _blocks(item, found, level) for item, found in zip([*given, *proof], steps, strict=True)
    ]
    own = [replace(x, verdict="proved") if _is_shown(x, steps) else x for x in own]
    lines = [line._replace(reason="") for line in lines_of(claim, own, len(DETAILS))]
    stated = [*(x for blocks in shown[: len(given)] for x in blocks), Equations(lines)]
    if style.figures and "backup" in fields:
        stated.append(diagrams.general_backup(str(fields["backup"]).lower() == "v", notation.read))
    argued = [x for blocks in shown[len(given) :] for x in blocks]
    argued += introduced("Not yet reached:", list(_unreached(claim, own, chains, steps)))
    if style.is_bare:
        stated = [x for blocks in shown[: len(given)] for x in blocks] * bool(given[1:])
        return Derivation(str(fields.get("title", name)), [*stated, *argued])
    blocks = [Heading("Theorem"), *stated, Heading("Proof"), *argued]
    return Derivation(str(fields.get("title", name)), blocks)


def _item(text: object, notation: Notation) -> Item:
    """A block of lines is a chain, and one line a sentence."""
    if not isinstance(text, str):
        raise fault(
            "each item is a sentence or a chain; put a sentence with a colon in quotes", text
        )
    first, *others = [
        line.strip().removesuffix("\\\\").strip() for line in text.strip().split("\n")
    ]
    if not others:
        with _at(text, 0):
            return _sentence(first, notation)
    links = []
    for n, line in enumerate(others, 2):
        found = _LINE.fullmatch(line)
        with _at(text, n):
            if line and not (found and found[2] in _SIGNS):
                raise BellmanError(
                    "each line of a chain after the first starts with a sign, as = or \\le"
                )
            if found:
                side = _side(found[3], notation)
                reason = "".join(map(inline, _sentence(found[4] or "", notation).parts))
                links.append(Link(_SIGNS[found[2]], side, _LEVELS[found[1]], reason))
    with _at(text, 1):
        return Chain(_side(first, notation), links)


@contextmanager
def _at(text: object, offset: int) -> Iterator[None]:
    try:
        yield
    except BellmanError as error:
        line = line_of(text)
        raise BellmanError(error.cause, line=line and line + offset) from None


def _side(text: str, notation: Notation) -> Node:
    if isinstance(side := notation.read(text), Relation):
        raise BellmanError("a chain has one side on each line")
    return side


def _sentence(text: str, notation: Notation) -> Paragraph:
    pieces = text.split("$")
    if len(pieces) % 2 == 0:
        raise BellmanError("a $ is not closed")
    return paragraph(*(notation.read(x) if n % 2 else x for n, x in enumerate(pieces)))


def _ends(chains: Sequence[Chain]) -> list[Item]:
    """With no statement: the proof's definitions, and its last chain from end to end."""
    *earlier, last = chains
    sign = joint_sign([link.sign for link in last.links])
    claim = Chain(last.first, [Link(sign, last.links[-1].side)]) if sign else last
    definitions = [Chain(x.first, x.links[:1]) for x in earlier if x.links[0].sign == "≐"]
    return [*definitions, *[paragraph("Then")] * bool(definitions), claim]


def _checked(
    items: Sequence[Item], notation: Notation, forbid: Sequence[str] = ()
) -> list[list[Step]]:
    return checked_steps([x.whole if isinstance(x, Chain) else x for x in items], notation, forbid)


def _blocks(item: Item, steps: Sequence[Step], level: int) -> list[Block]:
    """A claim within a sentence is repeated below it, with its verdict, unless it holds."""
    if isinstance(item, Chain):
        return [Equations(list(lines_of(item, steps, level)))]
    doubts = [
        Line(x.left, x.sign, x.right, "in the sentence above", x.verdict)
        for x in steps
        if x.verdict not in ("proved", "defined") and x.right
    ]
    return [item, *[Equations(doubts)] * bool(doubts)]


def _unreached(
    claim: Chain, own: Sequence[Step], chains: Sequence[Chain], steps: Sequence[Sequence[Step]]
) -> Iterator[Line]:
    """The steps of the statement whose two sides are not both in one chain of the proof."""
    written = [{*chain.whole.sides} for chain in chains]
    meant = [{term for step in found for term in step.terms} for found in steps]
    for n, (left, link) in enumerate(zip(claim.whole.sides, claim.links, strict=False)):
        terms = {*own[n].terms} if own[n:] else set()
        is_meant = terms and any(terms <= x for x in meant)
        if not is_meant and not any({left, link.side} <= x for x in written):
            yield Line(
                left, link.sign, link.side, "no chain leads from one side to the other", "unread"
            )


def _is_shown(claim: Step, chains: Sequence[Sequence[Step]]) -> bool:
    """Whether a chain proves it from end to end, with no more than the statement assumes."""
    for steps in filter(None, chains):
        whole = reduce(lambda a, b: a and b and chained(a, b), (step.theorem for step in steps))
        if whole and claim.theory and whole.claim == claim.claim:
            return claim.theory.entails(whole.theory, whole.claim.free)
    return False
