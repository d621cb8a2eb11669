"""The theorems of the gallery, written out in a notation and checked as they are written."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, reduce
from typing import Any, NamedTuple

from .. import files
from ..check.checking import check_derivation
from ..check.steps import Step
from ..errors import BellmanError, unknown
from ..logic.kernel.theorems import chained
from ..model import structured
from ..notation import printer
from ..notation.syntax import Node, Relation
from ..render.blocks import Block, Equations, Line, paragraph
from .derivation import DETAILS, Derivation, Style
from .notations import Notation

_LINE = re.compile(r"(?:(?P<mark>[!+]) )?(?P<sign>=|\\doteq|\\le|\\ge) (?P<side>.*)")
_SIGNS = {"=": "=", r"\doteq": "≐", r"\le": "≤", r"\ge": "≥"}
_LEVELS = {"!": 0, None: 1, "+": 2}
# Where a step has weightier reasons, these go without saying.
MINOR = ("algebra", "shifting the index", "expected reward", "probabilities add to 1", "linearity")
MOST_REASONS = 3


class Link(NamedTuple):
    sign: str
    side: Node
    level: int  # the least detail at which it shows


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
    entry, notation = _gallery()[name], style.notation
    chains = {text: _chain(text, notation) for text in entry["proof"] if "\n" in text}
    checked = iter(
        checked_steps(
            [_whole(*chain) for chain in chains.values()], notation, entry.get("forbid", ())
        )
    )
    blocks: list[Block] = []
    for text in entry["proof"]:
        if text in chains:
            first, links = chains[text]
            steps = [next(checked) for _ in links]
            blocks.append(Equations(list(_lines(first, links, steps, DETAILS.index(style.detail)))))
        else:
            pieces = text.split("$")
            blocks.append(
                paragraph(*(notation.read(x) if n % 2 else x for n, x in enumerate(pieces)))
            )
    if len(links) > 1:
        blocks += [paragraph("In short:"), Equations([_end_to_end(first, links, steps)])]
    return Derivation(str(entry["title"]), blocks)


def _chain(text: str, notation: Notation) -> tuple[Node, list[Link]]:
    first, *others = text.split("\n")
    found = (match for line in others if (match := _LINE.fullmatch(line)))
    links = [Link(_SIGNS[m["sign"]], notation.read(m["side"]), _LEVELS[m["mark"]]) for m in found]
    return notation.read(first), links


def _whole(first: Node, links: list[Link]) -> Relation:
    return Relation(tuple(link.sign for link in links), (first, *(link.side for link in links)))


def checked_steps(
    chains: Sequence[Node], notation: Notation, forbid: Collection[str] = ()
) -> list[Step]:
    """The checker reads the very LaTeX that is printed."""
    text = "\n\nThen\n".join(f"$${printer.latex(chain)}$$" for chain in chains)
    return check_derivation(text, reward_index=notation.reward_index, forbid=forbid).steps


def reason(steps: Sequence[Step]) -> str:
    if any(step.verdict == "defined" for step in steps):
        return "definition"
    rules = (re.sub(r"^line \d+$", "the chain above", r) for step in steps for r in step.rules)
    named = list(dict.fromkeys(re.sub(r" \(line \d+\)", "", rule) for rule in rules))
    weighty = (
        [rule for rule in named if rule not in MINOR]
        or [r for r in named if r != "algebra"]
        or named
    )
    return ", ".join(weighty[:MOST_REASONS])


def _joined(links: Sequence[Link], steps: Sequence[Step]) -> tuple[str, str]:
    """The sign and the verdict of several steps taken as one."""
    sign = next((link.sign for link in links if link.sign != "="), "=")
    return sign, next((step.verdict for step in steps if step.verdict != "proved"), "proved")


def _lines(first: Node, links: list[Link], steps: list[Step], level: int) -> Iterator[Line]:
    start = 0
    for end, link in enumerate(links, 1):
        if link.level <= level or end == len(links):
            sign, verdict = _joined(links[start:end], steps[start:end])
            yield Line(None if start else first, sign, link.side, reason(steps[start:end]), verdict)
            start = end


def _end_to_end(first: Node, links: list[Link], steps: list[Step]) -> Line:
    sign, verdict = _joined(links, steps)
    whole = reduce(lambda a, b: a and b and chained(a, b), (step.theorem for step in steps))
    if verdict == "proved" and whole is None:
        verdict = "unread"
    return Line(first, sign, links[-1].side, "from end to end", verdict)
