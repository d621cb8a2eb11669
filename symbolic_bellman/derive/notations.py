"""The notations that documents can be written in, each as a set of macros."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from .. import files
from ..errors import BellmanError, located, unknown
from ..model import structured
from ..notation import spellings
from ..notation.macros import BUILT_IN, Macros, definitions_in
from ..notation.parser import parse
from ..notation.scanner import scan
from ..notation.syntax import Name, Node, Number, Script, Sum, children, with_children
from ..render.blocks import Block, with_parts

# \backup{v} is the value of a in s, given the value v of s'. \Backup is the same as a factor.
COMMON = r"""
\def\V#1{V^{#1}} \def\Q#1{Q^{#1}} \def\Iterate#1{V_{#1}} \def\Shifted{\tilde{V}}
\def\Advantage{A^\pi} \def\T#1{\mathcal{T}^{#1}} \def\Reward#1{r_{#1}} \def\Moves#1{P_{#1}}
\def\Given#1{P(s' \mid s, #1)} \def\P{\Given{a}} \def\r{R(s, a)}
\def\backup#1{\r + \gamma \sum_{s'} \P #1} \def\Backup#1{[\backup{#1}]}
"""
LOWER_CASE = r"""
\def\V#1{v_{#1}} \def\Q#1{q_{#1}} \def\Iterate#1{v_{#1}} \def\Shifted{\tilde{v}}
\def\Advantage{A_\pi} \def\T#1{T_{#1}}
"""
BY_TRANSITION = r"""
\def\backup#1{\sum_{s'} \P [R(s, a, s') + \gamma #1]} \def\Backup#1{\backup{#1}}
"""
SUTTON_BARTO = r"""
\def\Given#1{p(s' \mid s, #1)} \def\r{r(s, a)}
\def\backup#1{\sum_{s', r} p(s', r \mid s, a) [r + \gamma #1]} \def\Backup#1{\backup{#1}}
"""
SILVER = r"""
\def\Given#1{\mathcal{P}_{ss'}^{#1}} \def\r{\mathcal{R}_s^a} \def\Backup#1{(\backup{#1})}
\def\Reward#1{\mathcal{R}^{#1}} \def\Moves#1{\mathcal{P}^{#1}}
"""
KEYS = ("like", "macros", "letters", "reward_index")  # of a notation file


class Notation(NamedTuple):
    definitions: str
    lower_case_variables: bool = False
    reward_index: str = "t+1"  # of the first reward in G_t
    letters: tuple[tuple[str, str], ...] = ()  # each gives way to the other, once all is checked

    def read(self, formula: str) -> Node:
        """A formula in the macros, written with S_t, A_t and R_{t+1}, as this notation has it."""
        return _read(self, formula)


NOTATIONS = {
    "sutton-barto": Notation(COMMON + LOWER_CASE + SUTTON_BARTO),
    "silver": Notation(COMMON + LOWER_CASE + SILVER),
    "next-reward": Notation(COMMON + BY_TRANSITION + r"\def\r{\mathcal{R}(s, a)}", True),
    "same-reward": Notation(COMMON + r"\def\T#1{T^{#1}}", True, "t"),
}
# Worked solutions are about one policy, so by default they do not name it.
PLAIN = Notation(COMMON + BY_TRANSITION)


def notation_named(name: files.PathLike | None) -> Notation:
    """One of NOTATIONS, or a user's own from a file."""
    if name is None or name in NOTATIONS:
        return NOTATIONS[str(name)] if name else PLAIN
    if not Path(name).suffix:
        raise BellmanError(unknown("notation", name, NOTATIONS))
    with located(str(name)):
        text = files.read_text(files.find(name))
        if Path(name).suffix.lower() in (".tex", ".sty"):
            return PLAIN._replace(definitions=f"{PLAIN.definitions}\n{text}")
        return _own(structured.fields(structured.parse(text), KEYS, "a notation"))


def _own(fields: Mapping[str, Any]) -> Notation:
    like = fields.get("like")
    if like is not None and str(like) not in NOTATIONS:
        raise structured.fault(unknown("notation", like, NOTATIONS), like)
    base = NOTATIONS[like] if like else PLAIN
    index = str(fields.get("reward_index", base.reward_index)).replace(" ", "")
    if index not in ("t", "t+1"):
        raise structured.fault("`reward_index` is t or t+1", fields["reward_index"])
    letters = structured.mapping(fields.get("letters", {}), "`letters`")
    macros = "\n".join(map(str, structured.sequence(fields.get("macros", []), "`macros`")))
    if macros.count("{") != macros.count("}"):
        cause = "a brace is not closed; write `macros: |` and the macros below it, or # ends a line"
        raise structured.fault(cause, fields["macros"])
    pairs = tuple((_letter(old), _letter(new)) for old, new in letters.items())
    return Notation(f"{base.definitions}\n{macros}", base.lower_case_variables, index, pairs)


def _letter(text: object) -> str:
    name = spellings.NAMES.get(str(text), str(text)).removeprefix("\\")
    if name not in spellings.GREEK and not (len(name) == 1 and name.isascii() and name.isalpha()):
        raise structured.fault(f'"{text}" is not a Latin or a Greek letter', text)
    return name


def relettered(blocks: Sequence[Block], notation: Notation) -> Sequence[Block]:
    """No two letters may become one, so that what was checked is what is printed."""
    letters, sources = dict(notation.letters), dict[Node, str]()

    def change(node: Node) -> Node:
        if not isinstance(node, Name) or node.font == "text":
            return with_children(node, tuple(map(change, children(node))))
        new = Name(letters.get(node.text, node.text), node.font)
        if (other := sources.setdefault(new, node.text)) != node.text:
            raise BellmanError(f"the notation writes both {other} and {node.text} as {new.text}")
        return new

    return [with_parts(block, change) for block in blocks] if letters else blocks


@cache
def _macros(definitions: str) -> Macros:
    return {**BUILT_IN, **{x.name: x.macro for x in definitions_in(definitions)}}


@cache
def _read(notation: Notation, formula: str) -> Node:
    return _adapted(parse(scan(formula, _macros(notation.definitions), plain=False)), notation)


def _adapted(node: Node, notation: Notation) -> Node:
    match node:
        case Script(Name("S" | "A" | "R" as letter, ""), time, None, 0) if time:
            if letter == "R" and notation.reward_index == "t":
                time = _one_earlier(time)
            return Script(Name(letter.lower() if notation.lower_case_variables else letter), time)
    return with_children(node, tuple(_adapted(child, notation) for child in children(node)))


def _one_earlier(time: Node) -> Node:
    assert isinstance(time, Sum) and isinstance(last := time.terms[-1], Number)
    if last.text != "1":
        return replace(time, terms=(*time.terms[:-1], Number(str(int(last.text) - 1))))
    return Sum(time.signs[:-1], time.terms[:-1]) if len(time.terms) > 2 else time.terms[0]
