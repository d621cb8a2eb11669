"""The symbols by which a handout calls the states."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..model.mdp import MDP
from ..notation.syntax import Name, Node, Number, Script, equation
from ..notation.writing import label
from ..read.abbreviations import ROW_BY_ROW, sequence_of
from ..render.blocks import Inline, Word
from .derivation import Style

LONGEST_NAME, MOST_RENAMED, MOST_LETTERS = 8, 12, 15


class Names:
    """Long names give way to s_1, s_2, …, and a grid's cells are lettered."""

    def __init__(self, mdp: MDP, style: Style) -> None:
        self.mdp, self.style = mdp, style
        self.short: dict[int, Node] = {}
        if style.is_bare:
            return
        if grid := mdp.gridworld:
            cells = [s for row in mdp.layout or () for s in row if s is not None]
            has_letters = any(mark[0].isalpha() for row in grid.marks for mark in row)
            first = "s_1" if has_letters or len(cells) > MOST_LETTERS else "A"
            renamed = [] if grid.is_lettered else cells
        else:
            acting = (state for state, row in zip(mdp.states, mdp.choices, strict=True) if row)
            is_long = max(map(len, acting)) > LONGEST_NAME and len(mdp.states) <= MOST_RENAMED
            first = "x_1" if any(re.fullmatch(r"[sS]_?\d+", x) for x in mdp.states) else "s_1"
            renamed = list(range(len(mdp.states))) * is_long
        self.short = dict(zip(renamed, map(_symbol, sequence_of(first, len(renamed))), strict=True))

    def state(self, s: int) -> Node:
        return self.short.get(s) or self.label(self.mdp.states[s])

    def label(self, name: str) -> Node:
        """As text, if the notation would change its letter."""
        return Name(name, "text") if name in dict(self.style.notation.letters) else label(name)

    def shown(self, s: int) -> Inline:
        return self.short.get(s) or self._subscripted(s) or self.mdp.states[s]

    def word(self, s: int) -> Inline:
        """In a sentence."""
        return self.short.get(s) or self._subscripted(s) or Word(self.mdp.states[s])

    def _subscripted(self, s: int) -> Node | None:
        return self.state(s) if re.fullmatch(r"[A-Za-z]\d+", self.mdp.states[s], re.A) else None

    def legend(self) -> list[Inline]:
        each = [equation(x, Name(self.mdp.states[s], "text")) for s, x in self.short.items()]
        if not each:
            return []
        if self.mdp.layout:
            return [f"The cells are named {ROW_BY_ROW}, from ", each[0], " to ", each[-1], ". "]
        return ["Write ", *in_words(each), ". "]


def _symbol(text: str) -> Node:
    letter, _, index = text.partition("_")
    return Script(Name(letter), Number(index)) if index else Name(letter, "text")


def in_words(items: Sequence[Inline | list[Inline]]) -> list[Inline]:
    """a, b and c."""
    parts: list[Inline] = []
    for n, item in enumerate(items):
        parts += [" and " if n == len(items) - 1 else ", "] * bool(n)
        parts += item if isinstance(item, list) else [item]
    return parts
