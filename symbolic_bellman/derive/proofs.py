"""Sentences and chains, checked as they will be printed."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ..check.checking import check_derivation
from ..check.steps import Step
from ..notation import printer
from ..notation.syntax import Node, Relation
from ..render import tex
from ..render.blocks import Line, Paragraph
from ..search.reasons import MAXIMA
from .notations import Notation

# Where a step has weightier reasons, these go without saying.
MINOR = ("algebra", "shifting the index", "expected reward", "probabilities add to 1", "linearity")
PLAIN_DEFINITIONS = ("definition of the value", "definition of the action value")
IN_WORDS = {
    MAXIMA: "difference of maxima",
    **dict(zip(("definition of V", "definition of Q"), PLAIN_DEFINITIONS, strict=True)),
}
MOST_REASONS = 3


class Link(NamedTuple):
    sign: str
    side: Node
    level: int = 0  # the least detail at which it shows
    reason: str = ""  # the author's own


class Chain(NamedTuple):
    first: Node
    links: Sequence[Link]

    @property
    def whole(self) -> Relation:
        sides = (link.side for link in self.links)
        return Relation(tuple(link.sign for link in self.links), (self.first, *sides))


def checked_steps(
    items: Sequence[Paragraph | Node], notation: Notation, forbid: Collection[str] = ()
) -> list[list[Step]]:
    """The steps of each item. The checker reads the very LaTeX that is printed."""
    texts = (
        tex.block_text(x, lambda _: None) if isinstance(x, Paragraph) else f"$${printer.latex(x)}$$"
        for x in items
    )
    report = check_derivation("\n".join(texts), reward_index=notation.reward_index, forbid=forbid)
    return [[step for step in report.steps if step.line == n + 1] for n in range(len(items))]


def reason(steps: Sequence[Step]) -> str:
    if any(step.verdict == "defined" for step in steps):
        return "definition" if steps[0].sign == "≐" else steps[0].message
    rules = (rule for step in steps for rule in step.rules)
    named = list(dict.fromkeys(map(_in_words, rules)))
    for minor in (MINOR + PLAIN_DEFINITIONS, MINOR, MINOR[:1], ()):
        if weighty := [rule for rule in named if rule not in minor]:
            return ", ".join(weighty[:MOST_REASONS])
    return ""


def _in_words(rule: str) -> str:
    """With no line numbers and no formulas."""
    if rule in IN_WORDS:
        return IN_WORDS[rule]
    rule = re.sub(r"^line \d+$", "shown above", re.sub(r" \(line \d+\)", "", rule))
    return re.sub(r"^\S+ is greedy$", "the policy is greedy", rule)


def joint_sign(signs: Collection[str]) -> str | None:
    """Of several steps taken as one, if they all go one way."""
    for sign, weaker in ("==", "<≤", "≤≤", ">≥", "≥≥"):
        if sign in signs and set(signs) <= {"=", sign, weaker}:
            return sign
    return None


def lines_of(chain: Chain, steps: Sequence[Step], level: int) -> Iterator[Line]:
    """A line that is hidden at this level of detail joins the next one, if both are proved."""
    links, start = chain.links, 0
    if len(steps) != len(links):
        for n, link in enumerate(links):
            yield Line(None if n else chain.first, link.sign, link.side, "", "unread")
        return
    for end, link in enumerate(links, 1):
        is_sound = all(step.verdict == "proved" for step in steps[start : end + 1])
        can_join = end < len(links) and joint_sign([x.sign for x in links[start : end + 1]])
        if link.level <= level or not (is_sound and can_join):
            sign = joint_sign([x.sign for x in links[start:end]]) or link.sign
            why = link.reason if link.reason and end == start + 1 else reason(steps[start:end])
            yield Line(None if start else chain.first, sign, link.side, why, steps[end - 1].verdict)
            start = end
