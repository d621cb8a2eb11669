"""The text of a file of any kind."""

from __future__ import annotations

from pathlib import Path

from .. import files
from .assembling import assembled
from .document import Text

PAGES = (".html", ".htm", ".xhtml")
TRANSCRIBED = (".pdf", ".docx", *PAGES)


def opened(content: str | bytes | Text, file: str = "", folder: Path | None = None) -> Text:
    """The ending of `file` says how to read it. It may include files from `folder`."""
    ending = Path(file).suffix.lower()
    if isinstance(content, Text):
        return content
    if isinstance(content, bytes):
        if ending == ".pdf" or content.startswith(b"%PDF-"):
            from .pdf.transcript import transcript

            return transcript(content, file)
        if ending == ".docx":
            from .word import transcript as from_word

            return from_word(content, file)
        content = files.decode(content)
    if ending in PAGES:
        from .html import transcript as from_html

        return from_html(content, file)
    return assembled(content, file, folder)
