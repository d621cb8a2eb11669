"""The boxes of each page, in the order in which they are drawn."""

from __future__ import annotations

import logging
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import playa

from ... import limits
from ...errors import BellmanError
from ...progress import tracked
from .alphabet import glyph_for
from .boxes import AXIS, UNKNOWN, Box, Kind
from .ink import Inks

Rectangle = tuple[float, float, float, float]
THIN = 1.6  # points, for a rule
WRITTEN_STROKES = 1500  # pieces of curve on one page, from which on they are taken for handwriting
OUR_MARKS = "bellman"
# The fonts of programs that draw the parts of a formula in no order, or leave its brackets unnamed.
_FOREIGN = re.compile(r"Cambria.?Math|KaTeX|MJX|MathJax|OpenSymbol|MT.?Extra")
_STREAM = re.compile(rb"(?<!end)stream\r?\n")


@dataclass
class Page:
    number: int
    width: float
    height: float
    boxes: list[Box] = field(default_factory=list)
    uprights: list[Rectangle] = field(default_factory=list)  # vertical rules
    drawings: list[Rectangle] = field(default_factory=list)  # stroked curves
    pictures: list[Rectangle] = field(default_factory=list)
    pictured: float = 0  # the area under images
    strokes: int = 0
    is_annotated: bool = False
    is_foreign: bool = False

    @property
    def is_readable(self) -> bool:
        return not self.is_foreign and not _is_garbled([x for x in self.boxes if x.size])

    @property
    def fault(self) -> str:
        """Why not all that it shows is read."""
        glyphs = [box for box in self.boxes if box.kind is not Kind.RULE]
        if self.is_foreign:
            return "formulas that a browser or an office program has printed"
        if self.pictured > 0.5 * self.width * self.height or (self.pictured and len(glyphs) < 5):
            return "a scan or a picture"
        if self.is_annotated or self.strokes > (WRITTEN_STROKES if glyphs[5:] else 20):
            return "handwriting or a drawing"
        return "a garbled text layer" if _is_garbled(glyphs) else ""


def _is_garbled(glyphs: list[Box]) -> bool:
    """Its glyphs have no known meaning, or its words have too few vowels for any language."""
    letters = "".join(x.text for x in glyphs if x.kind is Kind.WORD and x.text.isascii()).lower()
    is_unknown = sum(box.text == UNKNOWN for box in glyphs) > max(0.25 * len(glyphs), 3)
    is_latin = len(letters) > max(150, 0.5 * len(glyphs))
    return is_unknown or (is_latin and sum(map(letters.count, "aeiouy")) < 0.27 * len(letters))


def pages_in(data: bytes) -> list[Page]:
    logging.getLogger("playa").setLevel(logging.CRITICAL)
    _check_size(data)
    try:
        with playa.parse(data, space="page") as document:
            if document.encryption:
                raise playa.exceptions.PDFEncryptionError
            if len(document.pages) > limits.PDF_PAGES:
                raise BellmanError(f"has more than the limit of {limits.PDF_PAGES:,} pages")
            inks, pages = Inks(), tracked(document.pages, "reading", len(document.pages))
            return [_read(page, inks) for page in pages]
    except BellmanError:
        raise
    except Exception as error:  # a damaged file may raise anything
        if isinstance(error, playa.exceptions.PDFEncryptionError) or b"/Encrypt" in data:
            raise BellmanError("is encrypted; save it with no password") from None
        raise BellmanError(f"is not a readable PDF ({type(error).__name__})") from None


def _check_size(data: bytes) -> None:
    """Before the library, which has no limit, unpacks anything. It never unpacks an image."""
    room, view = limits.UNPACKED_BYTES, memoryview(data)
    for start in (found.end() for found in _STREAM.finditer(data)):
        if b"/Image" in data[max(start - 400, 0) : start].rpartition(b"obj")[2].replace(
            b"/ImageB", b""
        ):
            continue
        packed: Any = view[start : data.find(b"endstream", start)]
        with suppress(zlib.error):
            while packed:
                packed = zlib.decompressobj().decompress(packed, limits.FILE_BYTES + 1)
                if len(packed) > limits.FILE_BYTES or (room := room - len(packed)) < 0:
                    raise BellmanError("is too large once unpacked")


def _read(source: Any, inks: Inks) -> Page:
    page = Page(source.page_idx + 1, source.width, source.height)
    if sum(len(stream.buffer) for stream in source.streams) > 30 * limits.PAGE_OBJECTS:
        page.strokes = limits.PAGE_OBJECTS
        return page
    for count, item in enumerate(_objects(source, page, 0)):
        if count + len(page.boxes) > limits.PAGE_OBJECTS:
            raise BellmanError(
                f"page {page.number} has over {limits.PAGE_OBJECTS:,} glyphs and lines"
            )
        if item.object_type == "text":
            page.boxes += _glyphs(item, inks)
            page.is_foreign |= bool(item.gstate.font and _FOREIGN.search(item.fontbase))
        elif item.object_type == "path":
            _add_path(page, item)
        elif item.object_type == "image" or (
            item.object_type == "xobject" and not _is_page(item, page)
        ):
            left, low, right, high = item.bbox
            page.pictured += (right - left) * (high - low) * (item.object_type == "image")
            page.pictures += [item.bbox] * (high - low > 6)
    page.is_annotated = any(
        note.type in ("Ink", "FreeText", "Stamp") and note.props.get("T") != OUR_MARKS.encode()
        for note in source.annotations
    )
    for left, low, right, high in _figures(page.drawings):  # their labels are no formulas
        page.boxes = [x for x in page.boxes if not (left < x.left < right and low < x.y < high - 4)]
    return page


def _objects(items: Iterable[Any], page: Page, depth: int) -> Iterator[Any]:
    for item in items:
        yield item
        if item.object_type == "xobject" and _is_page(item, page) and depth < 4:
            yield from _objects(item, page, depth + 1)


def _is_page(form: Any, page: Page) -> bool:
    """Whether it is a page of another PDF, and not a figure."""
    left, low, right, high = form.bbox
    return bool((right - left) * (high - low) > 0.6 * page.width * page.height)


def _glyphs(text: Any, inks: Inks) -> Iterator[Box]:
    """Those that are upright, and can be seen."""
    state, size = text.gstate, text.size
    across, slope, _, up, _, _ = text.matrix
    is_white = tuple(state.ncolor.values) in ((1,), (1, 1, 1), (0, 0, 0, 0))
    is_hidden = state.render_mode in (3, 7) or (is_white and state.ncs.name.startswith("Device"))
    if state.font is None or is_hidden or abs(slope) > 1e-3 or min(across, up) <= 0 or size < 1:
        return
    names, font = getattr(state.font, "encoding", None) or {}, text.fontbase
    # A tall sign that is made of pieces says so.
    actual = next((x.props["ActualText"] for x in text.mcstack if "ActualText" in x.props), None)
    said = playa.utils.decode_text(actual) if isinstance(actual, bytes) else ""
    for own in text:
        character = said if len(said) == 1 and not said.isalnum() else own.text or ""
        if glyph := glyph_for(font, name := names.get(own.cid) or "", character):
            x, y = own.origin
            box = Box(glyph.text, glyph.kind, x, x + own.displacement[0], y, size, *glyph[2:-1])
            if glyph.is_raised:
                box.y, box.size = y + 0.35 * size, 0.7 * size
            if glyph.is_tall and (ink := inks.of(state.font, name)):
                box.y, box.height = y + (sum(ink) / 2 - AXIS) * size, (ink[1] - ink[0]) * size
            yield box


def _add_path(page: Page, path: Any) -> None:
    left, low, right, high = box = path.bbox
    if high - low < THIN < right - left:
        page.boxes.append(Box("", Kind.RULE, left, right, (low + high) / 2, 0))
    elif right - left < THIN < high - low:
        page.uprights.append(box)
    elif right - left < 0.55 * page.width:
        operators = [segment.operator for segment in path.raw_segments]
        page.strokes += operators.count("c") + (len(operators) > 12) * operators.count("l")
        page.pictures += [box] * ("c" in operators and high - low > 6 or len(operators) > 12)
        if path.stroke and "c" in operators:
            page.drawings.append(box)


def _figures(drawings: list[Rectangle], reach: float = 12) -> list[Rectangle]:
    """Round each run of three or more that touch, as the circles and arrows of a diagram do."""
    runs: list[tuple[int, Rectangle]] = []
    for left, low, right, high in drawings:
        count, own = 1, (left - reach, low - reach, right + reach, high + reach)
        while runs and (last := runs[-1][1])[1] < own[3] + reach and own[1] - reach < last[3]:
            count += runs.pop()[0]
            own = (
                min(own[0], last[0]),
                min(own[1], last[1]),
                max(own[2], last[2]),
                max(own[3], last[3]),
            )
        runs.append((count, own))
    return [box for count, box in runs if count > 2 and box[3] - box[1] > 2 * reach + 14]
