"""The pages of a PDF as they were, with a mark and a note at each step."""

from __future__ import annotations

import io
import logging
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pypdf import PdfWriter, Transformation
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    FloatObject,
    NameObject,
    NumberObject,
    TextStringObject,
)

from ..errors import BellmanError
from ..notation import printer
from ..render.terminal import in_encoding
from ..source.pdf.pages import OUR_MARKS
from .judging import DEFINED, PROVED, QUESTIONED, REFUTED
from .steps import Step

SIDE, ABOVE = 6, 6.5  # points: a mark's size, and its height over the baseline
NOTE_WIDTH, NOTE_SIZE, NOTE_LINES = 66, 5.5, 9
_GREEN, _RED, _ORANGE, _GREY = (0, 0.5, 0.1), (0.85, 0, 0), (0.85, 0.45, 0), (0.35, 0.4, 0.6)
_QUERY = "1.5 4.3 m 1.5 6 4.5 6 4.5 4.3 c 4.5 3.2 3 3.4 3 2 c 3 0.9 m 3 0.3 l"
_MARKS = {  # a colour, and strokes
    PROVED: (_GREEN, "0.5 3 m 2.2 0.8 l 5.5 5.4 l"),
    DEFINED: (_GREEN, "1 1.5 m 5 1.5 l 3 4.6 m 3 3.6 l"),
    REFUTED: (_RED, "0.7 0.7 m 5.3 5.3 l 0.7 5.3 m 5.3 0.7 l"),
    QUESTIONED: (_ORANGE, _QUERY),
}


def marked(pdf: bytes, steps: Sequence[Step]) -> bytes:
    """Each mark is an annotation over the step's sign. A finding is also written in the margin."""
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        writer = PdfWriter(clone_from=io.BytesIO(pdf))
        free: dict[int, float] = {}  # by page, the height below which the margin is still empty
        taken = Counter[object]()  # the steps of one matrix or system share a point
        for step in steps:
            if (page := step.span.page) and (point := step.span.point):
                place = point[0] - (SIDE + 1) * taken[page, point], point[1]
                _mark(writer, page - 1, step, place, free)
                taken[page, point] += 1
        writer.write(output := io.BytesIO())
    except Exception as error:  # a damaged file may raise anything
        raise BellmanError(
            f"the PDF is too damaged to be marked ({type(error).__name__})"
        ) from None
    return output.getvalue()


def _mark(
    writer: PdfWriter, n: int, step: Step, point: tuple[float, float], free: dict[int, float]
) -> None:
    (x, y), (colour, strokes) = point, _MARKS.get(step.verdict, (_GREY, _QUERY))
    ink = " ".join(map(str, colour))
    repair = [f"true instead: {printer.text(step.suggestion)}"] if step.suggestion else []
    note = "\n".join(
        [f"{step.verdict}: {step.message}", *repair, f"read as: {step.read_as or step.text}"]
    )
    place = (x - SIDE / 2, y + ABOVE, SIDE, SIDE)
    _annotate(writer, n, place, f"{ink} RG 0.9 w 1 J {strokes} S", note)
    if step.verdict in (REFUTED, QUESTIONED):
        words = in_encoding(f"{step.verdict}: {step.message.split('; in the model')[0]}", "ascii")
        lines = textwrap.wrap(words, int(2.1 * NOTE_WIDTH / NOTE_SIZE), max_lines=NOTE_LINES)
        height, box = (NOTE_SIZE + 1) * len(lines) + 1, writer.pages[n].mediabox
        top = (
            min(y + ABOVE, free[n])
            if free.get(n, 0) - 12 * height < y < free.get(n, 0) + 3 * height
            else y + ABOVE
        )
        free[n] = top - height - 2
        shown = " ".join(f"<{line.encode().hex()}> '" for line in lines)
        text = f"{ink} rg BT /F {NOTE_SIZE} Tf {NOTE_SIZE + 1} TL 0 {height + 1} Td {shown} ET"
        width = box.height if writer.pages[n].rotation % 180 else box.width
        _annotate(writer, n, (width - NOTE_WIDTH - 3, top - height, NOTE_WIDTH, height), text, note)


def _annotate(writer: PdfWriter, n: int, place: Sequence[float], drawing: str, note: str) -> None:
    """`place` is x, y, width and height, on the page as it is shown."""
    (x, y, width, height), page = place, writer.pages[n]
    box, turns = page.mediabox, page.rotation // 90 % 4
    corner = [box.lower_left, box.lower_right, box.upper_right, box.upper_left][turns]
    to_page = Transformation().rotate(90 * turns).translate(*corner)
    xs, ys = zip(*(to_page.apply_on(p) for p in ((x, y), (x + width, y + height))), strict=True)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    look = DecodedStreamObject()
    look.set_data(drawing.encode())
    form = {"/Subtype": "/Form", "/BBox": [0, 0, width, height], "/Matrix": list(to_page.ctm)}
    look.update(_object({**form, "/Resources": {"/Font": {"/F": font}}}))
    fields = {
        "/Type": "/Annot",
        "/Subtype": "/Stamp",
        "/Rect": [min(xs), min(ys), max(xs), max(ys)],
        "/F": NumberObject(4),  # it is printed
        "/T": TextStringObject(OUR_MARKS),
        "/Contents": TextStringObject(note),
        "/AP": {"/N": writer._add_object(look)},
    }
    writer.add_annotation(n, _object(fields))


def _object(value: Any) -> Any:
    if type(value) is dict:
        return DictionaryObject({NameObject(key): _object(x) for key, x in value.items()})
    if type(value) is list:
        return ArrayObject(map(FloatObject, value))
    return NameObject(value) if type(value) is str else value
