"""What stands on a page: a glyph, a rule, or something made of several. Distances are in points."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from ...notation import spellings

AXIS = 0.25  # ems above the baseline, where fractions, operators and delimiters are centred
SMALLER = 0.88  # a script is at most this share of the size of its base
UNKNOWN = spellings.NOT_UNDERSTOOD
OPENERS, CLOSERS, BARS = ("(", "[", r"\{", "⟨", "⌊", "⌈"), (")", "]", r"\}", "⟩", "⌋", "⌉"), "|‖"
RELATIONS = frozenset("=≐≝≜≔≕≡≈≃≅≤⩽≦≥⩾≧<>≠←⪯⪰")
UNARY = {"−": "➖", "+": "➕"}  # stand for signs with no operand on their left
LINKS = (
    {"mod"} | RELATIONS | frozenset("+−×·⋅∗/÷±∓∈∉∼→⇒⇔⊂⊆∝∘⊗⊙∪∩∧∨≪≫")
)  # each has an operand on either side


class Kind(Enum):
    LETTER = auto()  # of mathematics
    NUMBER = auto()
    SIGN = auto()
    WORD = auto()  # upright, or in the italics of text
    CODE = auto()
    FENCE = auto()  # a delimiter, which may be tall
    OPERATOR = auto()  # a sum, a product or an integral
    BUILT = auto()  # a fraction or a matrix
    ACCENT = auto()
    BRACE = auto()  # over or under
    RULE = auto()


@dataclass(eq=False, slots=True)
class Box:
    """`y` is its baseline, upwards. `text` is what it spells, with no scripts and no font."""

    text: str
    kind: Kind
    left: float
    right: float
    y: float
    size: float
    font: str = ""  # a command such as \mathbb
    is_math: bool = False  # whether it is from a font that only formulas use
    is_bold: bool = False
    is_italic: bool = False
    is_tall: bool = False
    height: float = 0  # of a tall sign, if it is known
    scripts: str = ""
    may_have_note: bool = (
        False  # whether its superscript is the mark of one of the page's footnotes
    )
    page: int = 0
    line: int = 0

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def floats(self) -> bool:
        """Whether it is centred on the axis, so that its baseline is only roughly known."""
        is_sized = self.kind is Kind.FENCE and (self.is_math or self.is_tall)
        return is_sized or self.kind in (Kind.OPERATOR, Kind.BUILT)

    def gap_to(self, following: Box) -> float:
        """In ems."""
        return (following.left - self.right) / max(self.size, following.size)


def neighbours(boxes: Sequence[Box]) -> Iterator[tuple[Box | None, Box, Box | None]]:
    return zip([None, *boxes], boxes, [*boxes[1:], None], strict=False)


def extent(boxes: Sequence[Box]) -> tuple[float, float]:
    return min(box.left for box in boxes), max(box.right for box in boxes)


def middle(boxes: Sequence[Box]) -> float:
    return sum(extent(boxes)) / 2


def built(text: str, parts: Sequence[Box], y: float, size: float, kind: Kind = Kind.BUILT) -> Box:
    return Box(text, kind, *extent(parts), y, size, is_math=True)


def baseline(boxes: Sequence[Box]) -> Box:
    """The first of the largest boxes, and if possible one that does not float."""
    size = max(box.size for box in boxes)
    largest = [box for box in boxes if box.size > SMALLER * size]
    return min([box for box in largest if not box.floats] or largest, key=lambda box: box.left)


def is_level(box: Box, base: Box) -> bool:
    """Whether it stands on the same baseline, and is no script."""
    off, share = abs(box.y - base.y) / base.size, box.size / base.size
    if box.floats or base.floats:
        return share > 0.8 and off < (0.2 if box.kind is Kind.BUILT else 0.35)
    return (share > SMALLER and off < (0.2 if share > 0.97 and box.font else 0.07)) or (
        share > 0.72 and off < 0.01
    )
