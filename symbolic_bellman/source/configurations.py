"""Macros that are kept outside a document's formulas: in a preamble, or for MathJax or KaTeX."""

from __future__ import annotations

import re
from pathlib import Path

from .. import files
from ..notation.macros import Macro, Macros, definitions_in
from .assembling import assembled
from .markup import without_comments

# The same pair in JavaScript, JSON and YAML: a name, and its body, perhaps in a list with a count.
_ENTRY = re.compile(
    r"""["']?\\{0,2}(?P<name>[A-Za-z]+)["']?\s*:\s*(?:\[\s*|-\s+)?(?P<raw>r|String\.raw)?"""
    r"""(?:(?P<quote>["'`])(?P<body>(?:\\.|(?!(?P=quote))[^\\\n])*)(?P=quote)|(?P<bare>\\.*))"""
)
_TABLE_OF_MACROS = re.compile(r"""(?i)\b(?:macros|math)["']?\s*[:=]""")


def configured(text: str) -> Macros:
    start = _TABLE_OF_MACROS.search(text)
    macros = {}
    for entry in _ENTRY.finditer(text, start.end() if start else 0):
        body = entry["bare"] or entry["body"]
        if not entry["raw"] and re.search(r"\\\\[A-Za-z]", body):
            body = body.replace("\\\\", "\\")
        count = max(map(int, re.findall(r"#([1-9])", body)), default=0)
        if start or "\\" in body:
            macros["\\" + entry["name"]] = Macro(count, body)
    return macros


def in_header(text: str) -> Macros:
    """Those in a page's front matter or in its scripts."""
    blocks = re.findall(r"(?s)\A---\n.*?\n---|<script\b.*?(?:</script>|\Z)", text)
    tables = (configured(block) for block in blocks if _TABLE_OF_MACROS.search(block))
    return {name: macro for table in tables for name, macro in table.items()}


def macros_of(path: files.PathLike) -> Macros:
    """Of a LaTeX file, only the preamble counts."""
    text = files.read_text(path).partition(r"\begin{document}")[0]
    text = assembled(text, str(path), Path(path).parent).characters
    found = definitions_in(without_comments(text))
    return {x.name: x.macro for x in found} or configured(text)
