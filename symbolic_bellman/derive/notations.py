"""The notations that documents can be written in, each as a set of macros."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ..errors import BellmanError, unknown
from ..notation.macros import BUILT_IN, Macros, definitions_in
from ..notation.parser import parse
from ..notation.scanner import scan
from ..notation.syntax import Name, Node, Number, Script, Sum, children, with_children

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


class Notation(NamedTuple):
    definitions: str
    lower_case_variables: bool = False
    reward_index: str = "t+1"  # of the first reward in G_t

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


def notation_named(name: str | None) -> Notation:
    if name is not None and name not in NOTATIONS:
        raise BellmanError(unknown("notation", name, NOTATIONS))
    return NOTATIONS[name] if name else PLAIN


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
