"""Short symbols that a document gives to the states of its model, as in s_1 = First lecture."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from ..model.mdp import MDP
from ..notation.syntax import Mark, Name, Product, spelled, walk
from ..source.chains import Chain

_SHORT = re.compile(r"[A-Z]{1,3}\d*|[A-Za-z]_\d+")
ROW_BY_ROW = "row by row"


def sequence_of(first: str, count: int) -> list[str]:
    """A, B, C, … or s_1, s_2, s_3, …"""
    if first == "A":
        return list(ascii_uppercase[:count])
    return [f"{first[0]}_{n + 1}" for n in range(count)] if first[1:] == "_1" else []


def abbreviation(chain: Chain, model: MDP) -> tuple[str, str] | None:
    if len(chain.nodes) != 2 or [sign.kind for sign in chain.signs] != ["="]:
        return None
    short, name = map(spelled, chain.nodes)
    is_words = all(isinstance(x, Name | Mark | Product) for x in walk(chain.nodes[1]))
    if not (is_words and _SHORT.fullmatch(short)) or short in model.states:
        return None
    found = (
        [name]
        if name in model.states
        else [x for x in model.states if _letters(x) == _letters(name)]
    )
    return (short, found[0]) if len(found) == 1 else None


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name)


def abbreviations(chains: Sequence[Chain], model: MDP, prose: str) -> dict[str, str]:
    """Each has one meaning in the whole document, or none."""
    pairs = {pair for chain in chains if (pair := abbreviation(chain, model))}
    if ROW_BY_ROW in prose:
        pairs |= set(_cells_between(pairs, model))
    shorts = [short for short, _ in pairs]
    return {short: state for short, state in pairs if shorts.count(short) == 1}


def _cells_between(ends: set[tuple[str, str]], model: MDP) -> Iterator[tuple[str, str]]:
    """Of a grid whose first and last cells are named."""
    cells = [model.states[s] for row in model.layout or () for s in row if s is not None]
    for first, _ in ends:
        every = list(zip(sequence_of(first, len(cells)), cells, strict=False))
        if len(every) == len(cells) > 0 and ends == {every[0], every[-1]}:
            yield from every
