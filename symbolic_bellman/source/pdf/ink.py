"""How high a glyph's outline reaches. Each font puts the origin of a tall sign somewhere else."""

from __future__ import annotations

import io
import re
from collections.abc import Mapping
from typing import Any

from playa.pdftypes import stream_value

_EEXEC_KEY, _CHARSTRING_KEY = 55665, 4330  # of Adobe's Type 1 format
_CHARSTRING = re.compile(rb"(?:/([\w.]+)|dup (\d+)) (\d+) (?:RD|-\|) ")


class Inks:
    """For the fonts of one document."""

    def __init__(self) -> None:
        self.outlines: dict[Any, Mapping[str, Any]] = {}
        self.known: dict[tuple[Any, str], tuple[float, float] | None] = {}

    def of(self, font: Any, name: str) -> tuple[float, float] | None:
        """Its lowest and highest points, in ems over the origin."""
        if (font, name) not in self.known:
            try:
                self.known[font, name] = self._measured(font, name)
            except Exception:  # the font is missing or damaged
                self.known[font, name] = None
        return self.known[font, name]

    def _measured(self, font: Any, name: str) -> tuple[float, float]:
        from fontTools.pens.boundsPen import ControlBoundsPen

        if font not in self.outlines:
            self.outlines[font] = {}
            kind, read = (
                ("FontFile", _type1) if "FontFile" in font.descriptor else ("FontFile3", _cff)
            )
            self.outlines[font] = read(stream_value(font.descriptor[kind]).buffer)
        self.outlines[font][name].draw(pen := ControlBoundsPen(None))
        return pen.bounds[1] / 1000, pen.bounds[3] / 1000


def _cff(data: bytes) -> Any:
    from fontTools.cffLib import CFFFontSet

    (fonts := CFFFontSet()).decompile(io.BytesIO(data), None)
    return fonts[0].CharStrings


def _type1(data: bytes) -> dict[str, Any]:
    """The library's own reader would run the font's PostScript."""
    from fontTools.misc.eexec import decrypt
    from fontTools.misc.psCharStrings import T1CharString

    private = decrypt(data.partition(b"eexec")[2].lstrip(), _EEXEC_KEY)[0]
    padding = int(found[1]) if (found := re.search(rb"/lenIV (\d)", private)) else 4
    glyphs, routines = {}, dict[int, Any]()
    for found in _CHARSTRING.finditer(private):
        code = decrypt(private[found.end() : found.end() + int(found[3])], _CHARSTRING_KEY)[0]
        outline = T1CharString(code[padding:], subrs=routines)
        if found[1]:
            glyphs[found[1].decode()] = outline
        else:
            routines[int(found[2])] = outline
    return glyphs
