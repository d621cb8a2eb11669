"""Blanks what a reader of the document never sees. Every place stays where it was."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..notation.macros import blank

TEX_ENDINGS = (".tex", ".sty", ".cls", ".ltx")
_HIDDEN = re.compile(
    r"(?:%|<!--) *bellman: off.*?(?:bellman: on(?: *-->)?|\Z)|<!--.*?(?:-->|\Z)"
    r"|\\begin\{(?P<name>[vV]erbatim|lstlisting|minted|comment|tikzpicture)\*?\}"
    r".*?(?:\\end\{(?P=name)\*?\}|\Z)"
    r"|<(?P<tag>script|style)\b(?![^>]*math/tex).*?(?:</(?P=tag)>|\Z)"
    r"|\{% *(?P<liquid>highlight|comment)\b.*?(?:\{% *end(?P=liquid) *%\}|\Z)"
    r"|\\verb(?P<mark>\W)[^\n]{0,200}?(?P=mark)|\\end\{document\}.*",
    re.DOTALL,
)
_FALSE_BRANCH = re.compile(r"\\iffalse\b.*?(?:\\(?:fi|else)\b|\Z)", re.DOTALL)
_COMMENT = re.compile(r"\\.|%.*")
_FENCE = re.compile(r"^[ >]*(?P<fence>```+|~~~+) *(?P<info>[^`\n]*)$", re.MULTILINE)
# A fence holds writing if it names no language, or is a directive other than one for code.
_WRITING = re.compile(
    r"(?:math|latex|tex|text|txt|plain(?:text)?|ad-\w+)?\s*$|\{=(?:la)?tex\}"
    r"|\{(?!code|mermaid|raw|literalinclude|graphviz|tikz|toctree|\.|"
    r"(?:r|python|julia|ojs|dot|bash|sql|css|js)\b)[\w:-]+.*\}"
)
_REST_CODE = re.compile(
    r"^( *)\.\. (?:code|code-block|sourcecode|ipython|plot)::.*(?:\n(?:\1[ \t].*|[ \t]*$))*", re.M
)
# Comments, and the options of a directive.
_MARKDOWN = re.compile(
    r"(?m)(?<!\S)%%(?:(?s:.{0,5000}?)%%(?!\S)|.*)|^ *% .*|^ *:(?!math:)[\w-]+:(?: .*|$)"
    r"|(?<=[ $])(?<!:: )\{#[^{}\n]*\}|\(\\#eq:[^()\n]*\)"
)
# A line that starts with > is a quotation, unless it carries on a formula.
_DISPLAY = r"(?:(?!\n *\n|(?<!\\)\\\[)[\s\S]){0,5000}?"
_QUOTATION = re.compile(
    rf"(?m)(?P<quoted>(?:^ *>(?= |$).*\n?)+)|\$\${_DISPLAY}\$\$|\\\[{_DISPLAY}\\\]"
    rf"|\\begin\b{_DISPLAY}\\end\b|```\{{?math{_DISPLAY}```"
)
_QUOTATION_MARKS = re.compile(r"(?m)^(?: *>(?= |$))+")
_OVERLAY = re.compile(
    r"\\(?:onslide|uncover|visible|alert|action)\b[+*]?(?: *<[^<>\n]*>)?|\\only *<[^<>\n]*->"
    r"|\\pause\b|(?:(?<=\\item|\\only)|(?<=\\alt)|(?<=\\temporal))<[^<>\n]*>"
)
# Jekyll and Hugo pass formulas through Markdown, so their authors double what it would eat.
_ESCAPING = re.compile(r"[\w}]\\_\{|\\\\;")
_ESCAPED = re.compile(r"\\\\\\\\|\\\\\\(?=\s)|\\\\(?=[;,!:|{}])|\\(?=[_*|\[\]])|(?<=\\_)\\(?=\{)")


def is_tex(text: str, ending: str) -> bool:
    return ending in TEX_ENDINGS or (not ending and r"\begin{document}" in text)


def cleaned(text: str, ending: str) -> str:
    tex = is_tex(text, ending)
    text = _blanked(_HIDDEN, text if tex else _without_code(text))
    if tex:
        return _blanked(_OVERLAY, _blanked(_FALSE_BRANCH, without_comments(text)))
    if _QUOTATION_MARKS.search(text):
        text = _QUOTATION.sub(
            lambda x: _blanked(_QUOTATION_MARKS, x[0]) if x["quoted"] else x[0], text
        )
    return _blanked(_MARKDOWN, _blanked(_REST_CODE, text))


def unescaped(formula: str, document_escapes: bool) -> str:
    """`v\\_t` as `v _t`, and so on."""

    def single(found: re.Match[str]) -> str:
        return {1: " ", 2: " \\"}.get(len(found[0])) or "\\\\".ljust(len(found[0]))

    return _ESCAPED.sub(single, formula) if document_escapes else formula


def has_escapes(text: str) -> bool:
    return bool(_ESCAPING.search(text))


def without_comments(text: str, spare_percentages: bool = False) -> str:
    def dropped(found: re.Match[str]) -> str:
        before = text[max(found.start() - 2, 0) : found.start()].strip()
        is_percentage = spare_percentages and before[-1:].isdigit()
        return blank(found[0]) if found[0][0] == "%" and not is_percentage else found[0]

    return _COMMENT.sub(dropped, text) if "%" in text else text


def without(text: str, extents: Iterable[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in extents:
        kept += [text[position:start], blank(text[start:end])]
        position = end
    return "".join([*kept, text[position:]])


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: blank(found[0]), text)


def _without_code(text: str) -> str:
    """Fenced code goes. The fences round writing stay, and may hold other fences."""
    kept, position, code = [], 0, None
    writing: list[str] = []
    for found in _FENCE.finditer(text):
        fence, info = found["fence"], found["info"].strip()
        if code:
            if not info and fence.startswith(code["fence"]):
                kept += [text[position : code.start()], blank(text[code.start() : found.end()])]
                position, code = found.end(), None
        elif writing and not info and fence.startswith(writing[-1]):
            writing.pop()
        elif _WRITING.match(info):
            writing.append(fence)
        else:
            code = found
    end = code.start() if code else len(text)
    return "".join([*kept, text[position:end], blank(text[end:])])
