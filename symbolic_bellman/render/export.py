"""HTML, Word and PDF from Markdown, through pandoc and Typst. No TeX, no network."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..errors import BellmanError, missing_extra, no_glyph
from . import markdown
from .blocks import Block, Figure
from .pictures import can_draw, embedded, picture
from .tex import UNBROKEN_ROWS

SOURCE = "commonmark+tex_math_dollars+pipe_tables+implicit_figures"
PAGE_STYLE = (
    "<style>body{max-width:54em;font-family:Georgia,serif}"
    "math[display=block]{overflow-x:auto;padding:.4em 0}mtd{padding:.25em .15em;math-style:normal}"
    "table{width:auto;display:table;margin:1em auto}td,th{padding:.25em .8em}"
    "table:not(:has(thead)) td{border:1px solid;padding:.6em 1em}"
    "figure{text-align:center}img{zoom:1.15}figcaption{font-size:90%}</style>"
)
TYPST_STYLE = """#set page(paper: "us-letter", margin: 1in, numbering: "1")
#set text(size: 10pt, font: "New Computer Modern")
#set par(justify: true, spacing: 1em)
#show heading: set block(above: 1.4em, below: 0.9em)
#set table(stroke: none, inset: (x: 6pt, y: 4pt))
#set table.hline(stroke: 0.4pt)
#show table: it => if it.children.first().func() == table.header {
  block(stroke: (y: 0.4pt), it)
} else { it }
#show figure: set block(spacing: 1.2em)
#set figure(numbering: none)
#show figure.caption: set text(size: 9pt)
#show math.equation.where(block: true): set block(breakable: true, spacing: 1.2em)
#show math.equation.where(block: true): set par(leading: 0.85em)
#set math.mat(column-gap: 0.9em, row-gap: 0.3em)
#set math.vec(gap: 0.3em)
"""
GRID = "#table(stroke: 0.4pt, inset: 6pt,"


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
                return embedded(figure, "png" if ending == ".docx" else "svg")
            path = folder / f"{len(list(folder.iterdir()))}.svg"
            path.write_bytes(picture(figure, "svg"))
            return path.name

        # For Typst, pandoc would write a double bar of a fixed size as the word "parallel".
        source = markdown.render(title, blocks, image, on_github=False)
        source = re.sub(r"\\[bB]ig[lr](?=\\[lr]Vert)", "", source)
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
            ".pdf": ("typst", ["--wrap=none"]),
        }[ending]
        options.append("--columns=10000")  # so that a table is as wide as its cells
        pypandoc.convert_text(
            source, target, SOURCE, options, outputfile=output, verify_format=False
        )
        if ending != ".pdf":
            return output.read_bytes()
        output.write_text(TYPST_STYLE + _for_typst(output.read_text("utf-8")), "utf-8")
        try:  # unlike a plain PDF, PDF/A has no empty box for a missing glyph
            return bytes(typst.compile(str(output), pdf_standards="a-2b"))
        except RuntimeError as error:
            if lacking := re.search(r'"(.).*could not be displayed', str(error)):
                raise no_glyph(lacking[1]) from None
            raise


def _for_typst(source: str) -> str:
    """A grid is ruled, only a long table may be split, and a lead-in stays with what follows."""

    def table(found: re.Match[str]) -> str:
        text = found[0] if "table.header" in found[0] else found[0].replace("#table(", GRID, 1)
        is_long = text.count("\n") > UNBROKEN_ROWS + 8
        return f"#[#show figure: set block(breakable: true)\n{text}]" if is_long else text

    source = re.sub(r"(?ms)^#figure\(\n  align\(center\)\[#table\(.*?^  \)$", table, source)
    return re.sub(r"(?m)(?<=\n\n)([^\n#=$].*:)\n\n", r"#block(sticky: true)[\1]\n\n", source)
