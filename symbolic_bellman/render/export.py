"""HTML, Word and PDF from Markdown, through pandoc and Typst. No TeX, no network."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..errors import BellmanError, missing_extra
from . import markdown
from .blocks import Block, Figure
from .pictures import can_draw, embedded, picture

SOURCE = "commonmark+tex_math_dollars+pipe_tables+implicit_figures"
PAGE_STYLE = (
    "<style>body{max-width:54em}math[display=block]{overflow-x:auto;padding:.3em 0}"
    "mtd{padding:.25em .15em;math-style:normal}table{width:auto;display:table;margin:1em auto}"
    "td,th{padding:.25em .8em}figure{text-align:center}</style>"
)
TYPST_STYLE = """#set page(paper: "us-letter", margin: 1in, numbering: "1")
#set text(size: 10pt, font: "New Computer Modern")
#set table(stroke: none, inset: 5pt)
#show figure: set block(breakable: true)
#show math.equation: set block(breakable: true)
#set image(width: 65%)
"""


def export(title: str, blocks: Sequence[Block], ending: str) -> bytes:
    try:
        return _converted(title, blocks, ending)
    except (OSError, RuntimeError) as error:  # pandoc and Typst write files of their own
        cause = getattr(error, "strerror", None) or str(error).strip().split("\n")[0]
        raise BellmanError(f"the {ending} file cannot be made: {cause}") from None


def _converted(title: str, blocks: Sequence[Block], ending: str) -> bytes:
    try:
        import pypandoc
        import typst
    except ImportError:
        raise missing_extra("export") from None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def image(figure: Figure) -> str | None:
            if ending != ".pdf" or not can_draw():
                return embedded(figure)
            path = folder / f"{len(list(folder.iterdir()))}.svg"
            path.write_bytes(picture(figure, "svg"))
            return path.name

        # For Typst, pandoc would write a double bar of a fixed size as the word "parallel".
        source = re.sub(r"\\[bB]ig[lr](?=\\[lr]Vert)", "", markdown.render(title, blocks, image))
        output = folder / "document"
        target, options = {
            ".html": (
                "html5",
                [
                    "-s",
                    "--mathml",
                    "-M",
                    f"pagetitle={title or 'Derivation'}",
                    "-V",
                    f"header-includes={PAGE_STYLE}",
                ],
            ),
            ".docx": ("docx", []),
            ".pdf": ("typst", []),
        }[ending]
        pypandoc.convert_text(
            source, target, SOURCE, options, outputfile=output, verify_format=False
        )
        if ending != ".pdf":
            return output.read_bytes()
        output.write_text(TYPST_STYLE + output.read_text("utf-8"), "utf-8")
        return bytes(typst.compile(str(output)))
