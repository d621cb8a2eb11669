"""A Word file as text, by way of HTML."""

from __future__ import annotations

from dataclasses import replace

from .. import files, pandoc
from ..errors import BellmanError
from . import html
from .document import Span, Text

_OLE = b"\xd0\xcf\x11\xe0"  # the container of old Word files, and of encrypted ones


def transcript(data: bytes, file: str) -> Text:
    """Lines count paragraphs, and the rows of equations. Tracked changes are accepted."""
    if data.startswith(_OLE):
        raise BellmanError(
            "is encrypted, or in Word's old format; save it as .docx with no password"
        )
    try:
        with files.unzipped(data) as archive:
            has_objects = any(name.startswith("word/embeddings/") for name in archive.namelist())
    except BellmanError:
        raise
    except Exception:  # zipfile has no one kind of error for a damaged file
        raise BellmanError("is not a readable Word file") from None
    text = html.transcript(pandoc.converted(data, "docx", "html", "--mathjax", "--wrap=none"), file)
    note = Span(file, 1, 1), "embedded objects, such as MathType's equations, are not checked"
    return replace(text, missing=(*text.missing, note)) if has_objects else text
