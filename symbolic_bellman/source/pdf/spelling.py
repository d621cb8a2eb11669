"""Boxes that stand side by side in a formula, as LaTeX."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .boxes import BARS, CLOSERS, LINKS, OPENERS, UNARY, UNKNOWN, Box, Kind, neighbours

Spelt = tuple[str, Box]  # LaTeX, and the box at which it starts
SPACE, QUAD = (
    0.2,
    0.85,
)  # ems: the least gap between two words, and the least that sets things apart
OPERATORS = frozenset(
    "max min sup inf lim arg argmax argmin log ln exp Pr sin cos tan tanh det dim".split()
)
_NAMED = {"Δ": r"\Delta", "△": r"\triangle", "−": "-", "…": r"\dots", "··": "· ·", "mod": r"\bmod"}
_NAMED |= {own: _NAMED.get(sign, sign) for sign, own in UNARY.items()}


def bare(box: Box) -> str:
    """Without its scripts."""
    text = _NAMED.get(box.text, box.text)
    if box.text in OPERATORS:
        return f"\\{text}"
    if box.kind is Kind.CODE or (box.kind is Kind.WORD and len(text) > 1 and not is_link(box)):
        return rf"\text{{{text}}}"
    if box.is_tall and text in BARS:
        return rf"\big{text}"
    font = box.font or r"\mathbf" * (box.is_bold and box.kind in (Kind.WORD, Kind.NUMBER))
    return f"{font}{{{text}}}" if font else text


def is_link(box: Box) -> bool:
    return box.text in LINKS


def is_word(box: Box) -> bool:
    return box.kind in (Kind.WORD, Kind.CODE) and not (
        box.scripts or box.text in OPERATORS or is_link(box)
    )


def ends_operand(box: Box) -> bool:
    if box.kind is Kind.SIGN:
        return box.text in ("'", "''", "!", r"\%", "∞", "…", "⋮", ".")
    return box.kind is not Kind.OPERATOR and box.text not in (*OPERATORS, *OPENERS)


def starts_operand(box: Box) -> bool:
    return not (is_link(box) or box.text in (*CLOSERS, *",;:.!'"))


def spelt(boxes: Sequence[Box]) -> Iterator[Spelt]:
    phrases = list(_phrases(boxes))
    for n, phrase in enumerate(phrases):
        box, before = phrase[0], phrases[n - 1][-1] if n else None
        after = phrases[n + 1][0] if n + 1 < len(phrases) else None
        left, right = before.gap_to(box) if before else 0, phrase[-1].gap_to(after) if after else 0
        is_spaced_left = bool(before and ends_operand(before) and left > SPACE)
        is_spaced_right = bool(after and starts_operand(after) and right > SPACE)
        if is_word(box) and (phrase[1:] or box.text[1:]):
            words = " " * is_spaced_left + "".join(_with_spaces(phrase)) + " " * is_spaced_right
            text = rf"\text{{{words}}}"
        elif box.text == "|" and is_spaced_left and is_spaced_right and not box.scripts:
            text = r"\mid"
        else:
            text = bare(box) + box.scripts
        is_remark = is_spaced_left and left > 0.3 and box.text == "(" and after and is_word(after)
        yield (_between(before, box, QUAD + 1 if is_remark else left) if before else "") + text, box


def latex(boxes: Sequence[Box]) -> str:
    return "".join(text for text, _ in spelt(boxes))


def _between(before: Box, box: Box, gap: float) -> str:
    if gap > QUAD and not (is_link(before) or (is_link(box) and box.text not in "⇒⇔←")):
        return r" \quad "
    if gap > 2 * QUAD and box.text in UNARY and ends_operand(before):  # a term, or a note?
        return f" {UNKNOWN} "
    if before.kind is box.kind is Kind.NUMBER and not before.scripts:
        return f" {UNKNOWN} "
    first = bare(before) + before.scripts
    if first.isalpha() and box.text.isalpha() and (first + box.text).isascii():
        return "" if gap < 0.12 or first + box.text == "Pr" else " "  # they may spell a name
    is_close = before.text in OPENERS or box.text in (*OPENERS, *CLOSERS, *",'")
    return "" if is_close and gap < 0.25 and not is_link(before) else " "


def _phrases(boxes: Sequence[Box]) -> Iterator[list[Box]]:
    """Words in a row are one phrase, with the punctuation between them."""
    phrase: list[Box] = []
    for _, box, after in neighbours(boxes):
        is_within = box.text in ",.-'’" and after and is_word(after) and not box.is_math
        is_near = phrase and is_word(phrase[0]) and phrase[-1].gap_to(box) < QUAD
        is_long = is_near and (phrase[1:] or phrase[0].text[1:] or box.text[1:])
        if not (is_long and (is_word(box) or is_within)):
            yield from [phrase] if phrase else []
            phrase = []
        phrase.append(box)
    yield from [phrase] if phrase else []


def _with_spaces(boxes: Sequence[Box]) -> Iterator[str]:
    for before, box, _ in neighbours(boxes):
        yield " " * bool(before and before.gap_to(box) > 0.12) + box.text


def cut(boxes: Sequence[Box], gap: float, spares_links: bool = False) -> list[list[Box]]:
    """At each gap that is wider than this one."""
    parts: list[list[Box]] = []
    for before, box, _ in neighbours(boxes):
        is_spared = spares_links and before and (is_link(before) or is_link(box))
        parts += [[]] if not before or (before.gap_to(box) > gap and not is_spared) else []
        parts[-1].append(box)
    return parts


def segments(boxes: Sequence[Box]) -> list[list[Box]]:
    return cut(boxes, QUAD, spares_links=True)
