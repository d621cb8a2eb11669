"""Large results, cut down to what a screen can show."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..notation.syntax import DOTS, Node, Number, Sum, children, with_children
from .blocks import Aside, Block, Equations, Table, paragraph, with_parts

MOST_BLOCKS, MOST_ROWS, MOST_TERMS, MOST_DIGITS, KEPT = 80, 40, 24, 60, 3


def shortened(blocks: Sequence[Block], advice: str) -> Sequence[Block]:
    """With `advice` on how to get all of it, if anything is left out."""
    is_cut = False

    def first(items: Any, most: int) -> Any:
        nonlocal is_cut
        is_cut |= len(items) > most
        return items[:most]

    def formula(node: Node) -> Node:
        if isinstance(node, Number) and first(node.text, MOST_DIGITS) != node.text:
            return Number(f"{node.text[:9]}...{node.text[-9:]}")
        if isinstance(node, Sum) and len(first(node.terms, MOST_TERMS)) < len(node.terms):
            kept = (*node.terms[:KEPT], DOTS, node.terms[-1])
            node = Sum(f"{node.signs[:KEPT]}+{node.signs[-1]}", kept)
        return with_children(node, tuple(map(formula, children(node))))

    def block(whole: Block) -> Block:
        match whole:
            case Aside(inner):
                return Aside(list(map(block, first(inner, MOST_BLOCKS))))
            case Equations(lines):
                whole = Equations(first(lines, MOST_ROWS))
            case Table(header, rows):
                whole = Table(
                    header[:MOST_ROWS], [first(x, MOST_ROWS) for x in first(rows, MOST_ROWS)]
                )
        return with_parts(whole, formula)

    shown = list(map(block, first(blocks, MOST_BLOCKS)))
    return [*shown, paragraph(f"This is cut short. {advice}")] if is_cut else shown
