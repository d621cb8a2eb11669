"""HTML, Word and PDF from Markdown, through pandoc and Typst. No TeX, no network."""

from __future__ import annotations

import io
import re
import tempfile
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from ..errors import BellmanError, missing_extra, no_glyph
from . import markdown
from .blocks import Block, Figure
from .breaking import width
from .pictures import can_draw, embedded, picture
from .tex import UNBROKEN_LINES, UNBROKEN_ROWS

SOURCE = "commonmark+tex_math_dollars+pipe_tables+implicit_figures"
PAGE_STYLE = (
    "<style>body{max-width:54em;font-family:Georgia,serif}"
    "math[display=block]{overflow-x:auto;padding:.4em 0}mtd{padding:.25em .15em;math-style:normal}"
    "math{break-inside:avoid}mtd[columnalign=right]{text-align:-webkit-right!important}"
    "table{width:auto;display:table;margin:1em auto}td,th{padding:.25em .8em}"
    "table:not(:has(thead)) td{border:1px solid;padding:.6em 1em}"
    "figure,p:has(>img){text-align:center}img{zoom:1.15}figcaption{font-size:90%}</style>"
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
#show math.equation.where(block: true): set block(spacing: 1.2em)
#show math.equation.where(block: true): set par(leading: 0.85em)
#show math.equation: it => { show regex("^\\\\(.{4,}\\\\)$"): set text(9pt); it }
#set math.mat(column-gap: 0.9em, row-gap: 0.3em)
#set math.vec(gap: 0.3em)
"""
_CENTRED = '<w:jc w:val="center"/>'
_RULES = "".join(
    f'<w:{side} w:val="single" w:sz="4"/>'
    for side in "top left bottom right insideH insideV".split()
)
WORD_STYLE = {
    "word/styles.xml": [
        (r'(<w:rPrDefault>.*?<w:sz w:val=")24', r"\g<1>20"),
        (r'(w:styleId="Compact"[^>]*>.*?<w:pPr>)', r"\1<w:keepNext/>"),
        (r'(w:styleId="Caption"[^>]*>.*?)(</w:pPr>)', rf"\1{_CENTRED}\2"),
    ],
    "word/document.xml": [
        (r"(</w:pPr>)(?=(?:(?!</w:p>).)*:</w:t></w:r></w:p>)", r"<w:keepNext/>\1"),
        (r"(<w:tblW [^>]*>)", rf"\1{_CENTRED}"),
        (r'(<w:tblLook w:firstRow="0")', rf"<w:tblBorders>{_RULES}</w:tblBorders>\1"),
        (r"(</w:pPr>\s*<w:r>\s*<w:drawing>)", rf"{_CENTRED}\1"),
    ],
}
NO_EMPTY_HEADER = """function Table(t)
  if pandoc.utils.stringify(t.head.rows[1].cells:map(function(c) return c.contents end)) == "" then
    t.head.rows = {}
  end
  return t
end"""
SPLIT = "#show selector(figure).or(math.equation): set block(breakable: true)\n"
WORD_LINE = 31  # in ems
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

        source = re.sub(
            r".*\\[bB]igl.*", _self_sizing, markdown.render(title, blocks, image, on_github=False)
        )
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
        (folder / "grids.lua").write_text(NO_EMPTY_HEADER)
        options.append(f"--lua-filter={folder / 'grids.lua'}")
        source = _plain_for_word(source) if ending == ".docx" else source
        pypandoc.convert_text(
            source, target, SOURCE, options, outputfile=output, verify_format=False
        )
        if ending != ".pdf":
            return _for_word(output) if ending == ".docx" else output.read_bytes()
        output.write_text(TYPST_STYLE + _for_typst(output.read_text("utf-8")), "utf-8")
        try:  # unlike a plain PDF, PDF/A has no empty box for a missing glyph
            return bytes(typst.compile(str(output), pdf_standards="a-2b"))
        except RuntimeError as error:
            if lacking := re.search(r'"(.).*could not be displayed', str(error)):
                raise no_glyph(lacking[1]) from None
            raise


def _self_sizing(row: re.Match[str]) -> str:
    """Brackets of a fixed size convert badly. Those that close on another row stay small."""
    depths = list(accumulate(1 if x == "l" else -1 for x in re.findall(r"\\[bB]ig([lr])", row[0])))
    sized = {"l": r"\left", "r": r"\right"} if min(depths) == depths[-1] == 0 else {}
    return re.sub(r"\\[bB]ig([lr])", lambda found: sized.get(found[1], ""), row[0])


def _plain_for_word(source: str) -> str:
    """LibreOffice knows no alignment marks, and wants an operand beside each sign."""

    def columns(found: re.Match[str]) -> str:
        split = (row.split("&", 1) for row in found[1].strip().split(" \\\\\n"))
        rows = [[left, *rest.partition("&&")[::2]] for left, rest in split]
        if sum(max(map(width, column)) for column in zip(*rows, strict=True)) > WORD_LINE:
            rows = [own for row in rows for own in _with_reason_below(*row)]
        body = " \\\\\n".join(" & ".join(rf"\text{{ }}{x}\text{{ }}" for x in row) for row in rows)
        return rf"\begin{{array}}{{rll}}{body}\end{{array}}"

    source = re.sub(r"(?s)\\begin\{aligned\}(.*?)\\end\{aligned\}", columns, source)
    source = re.sub(r"(?<!\\left)\(([^()$&]*)\)\^", r"\\left(\1\\right)^", source)
    source = re.sub(
        r"(?<!\\left)\\lVert([^$&]*?)(?<!\\right)\\rVert", r"\\left\\lVert\1\\right\\rVert", source
    )
    return source.replace("{*}", r"{\text{*}}")


def _with_reason_below(left: str, right: str, note: str) -> list[list[str]]:
    return [[left, right], ["", note]] if r"\text" in note else [[left, right + note]]


def _for_word(path: Path) -> bytes:
    """In the type size that lines were broken for, with tables and figures centred."""
    output = io.BytesIO()
    with ZipFile(path) as old, ZipFile(output, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            data = old.read(name)
            for pattern, replacement in WORD_STYLE.get(name, ()):
                data = re.sub(pattern.encode(), replacement.encode(), data, flags=re.S)
            new.writestr(name, data)
    return output.getvalue()


def _for_typst(source: str) -> str:
    """A grid is ruled, only a long table may be split, and a lead-in stays with what follows."""

    def table(found: re.Match[str]) -> str:
        text = found[0] if "table.header" in found[0] else found[0].replace("#table(", GRID, 1)
        is_long = text.count("\n") > UNBROKEN_ROWS + 8
        return f"#[{SPLIT}{text}]" if is_long else text

    source = re.sub(r"(?ms)^#figure\(\n  align\(center\)\[#table\(.*?^  \)$", table, source)
    source = re.sub(r"(?m)^#(box\(image\(.*\))$", r"#figure(\1)", source)
    source = re.sub(
        rf"(?m)^\$ (?:[^$\n]*\n){{{UNBROKEN_LINES},}}[^$\n]* \$$",
        lambda x: f"#[{SPLIT}{x[0]}]",
        source,
    )
    return re.sub(r"(?m)^([A-Z].*(?::|that))\n\n", r"#block(sticky: true)[\1]\n\n", source)
