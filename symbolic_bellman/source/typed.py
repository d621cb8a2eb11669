"""Finds formulas that are typed as plain text: runs of symbols round a relation sign."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..notation import spellings
from ..notation.macros import blank
from .delimited import SIGN
from .document import FORMULA, Found

_MARKUP = re.compile(
    r"^ *(?:#{1,6} |[-*•](?= .*=)|\(?\d{1,2}[.)] +(?=[^\W\d]|[=*])|\(?[a-h]\) )|`+|&nbsp;"
    r"|(?<![\w)])\*\*\*?(?=\S)|(?<=\S)\*\*(?![\w(]|-\d)|(?<= )(?:#|//|--) .*|^[=~>\s-]+$",
    re.MULTILINE,
)
_NOT_WRITING = re.compile(
    r"</?[A-Za-z]\w*(?: +[\w-]+ *=[^<>\n]*)? */?>"
    r"|\b\w++://\S+|\]\((?=[^)\n]{0,999}+\))[^)./#\n]*+[./#][^)\n]*\)"
    r"|\{[^{}\n]*\w=[\"\d][^{}\n]*[\"%mnx]\}|\{%.{0,300}?%\}|\{\{.{0,300}?\}\}"
)
_TABLE_ROW = re.compile(r"^ *\| .* \| *$", re.MULTILINE)
_SETTING = re.compile(r"[γαλε] *= *\d*\.?\d+")
_NEXT_LINE_GOES_ON = re.compile(r"\n *= ")
_ARROW = re.compile(r"[-=]+>")
_PIECE = re.compile(r"[^\s¤\u2e80-\ud7af，；：。、（）—«»“”\"]+|\S")
_RUN = re.compile(r"(?<![\\_^\w])[^\W\d_]{2,}")
_LINKS = "+-−–*·×/÷^=≤≥≈<>≐≝≜←≠,"
_ARTICLES = "aeiouyAI"


class _Chunk(NamedTuple):
    start: int
    end: int
    text: str
    kind: str  # symbols, word or stop


def without_markup(prose: str) -> str:
    """With list marks and emphasis blanked, and a stop between the cells of a table."""
    prose = _NOT_WRITING.sub(lambda found: FORMULA.ljust(len(found[0])), prose)
    prose = _TABLE_ROW.sub(lambda row: re.sub(r"(?<!\S)\|(?!\S)", FORMULA, row[0]), prose)
    return _MARKUP.sub(lambda found: blank(found[0]), prose)


def typed(text: str) -> Iterator[Found]:
    """In text `without_markup`. A formula goes on over lines that begin or end with a sign."""
    last: Found | None = None
    for line in re.finditer(r".+", text):
        between = text[last.end : line.start()] if last else ""
        is_adjacent = between.count("\n") < 2 or SIGN.match(line[0].lstrip())
        goes_on = last and not between.strip() and is_adjacent
        is_head = _NEXT_LINE_GOES_ON.match(text, line.end())
        if not (goes_on or is_head or SIGN.search(line[0])):
            continue
        indent = line.end() - len(line[0].lstrip())
        for start, end in _runs(list(_chunks(line))):
            is_linked = last and (text[start] in _LINKS + "⋮(" or text[last.end - 1] in _LINKS)
            if last and goes_on and start == indent and is_linked:
                last = last._replace(end=end)
            elif SIGN.search(_ARROW.sub("", text[start:end])) or (is_head and end == line.end()):
                yield from [last] if last else []
                is_alone = start == indent and not re.match(r" ?\w", text[end : line.end()])
                last = Found(start, end, is_alone, plain=True)
    yield from [last] if last else []


def symbols_in(text: str) -> Iterator[tuple[int, int]]:
    """Where there are symbols in a row, though they may have no relation sign."""
    return (run for line in re.finditer(r".+", text) for run in _runs(list(_chunks(line))))


def settings_in(text: str) -> Iterator[Found]:
    """In the words of a LaTeX file, only the likes of γ = 0.9 are formulas."""
    return (Found(*x.span(), False, plain=True) for x in _SETTING.finditer(text))


def _chunks(line: re.Match[str]) -> Iterator[_Chunk]:
    """Pieces between spaces. What a bracket holds stays together."""
    pieces = list(_PIECE.finditer(line.string, line.start(), line.end()))
    n = 0
    while n < len(pieces):
        depth, last = 0, n
        for k in range(n, min(n + 200, len(pieces))):
            depth += sum(map(pieces[k][0].count, "([{")) - sum(map(pieces[k][0].count, ")]}"))
            if depth <= 0:
                last = k
                break
        start, end = pieces[n].start(), pieces[last].end()
        text = line.string[start:end]
        if text[0] in "([" and _has_word(text.split()[0].strip("()[],.")) and SIGN.search(text):
            text, last = pieces[n][0], n  # a remark in brackets has formulas of its own
        body = text if text.endswith("..") else text.rstrip(".,;:!?") or text
        if body.count(")") > body.count("(") and body.endswith(")"):
            body = body[:-1]
        if body:
            yield _Chunk(start, start + len(body), body, _kind(body))
        if body != text:
            yield _Chunk(start + len(body), end, "", "stop")
        n = last + 1


def _kind(text: str) -> str:
    if not re.search(r"[\w\\([{|‖∑…⋮∞" + re.escape(_LINKS[:-1]) + r"]|\.\.", text):
        return "stop"
    if _ARROW.fullmatch(text) or (len(text) == 1 and "\u2e80" <= text <= "\ud7af"):
        return "stop"
    if text[0] in "([":
        return (
            "stop"
            if _has_word(text) and not re.search(r"[+*·×\\]|\w\(|^\(1 *[-−]", text)
            else "symbols"
        )
    is_wordy = re.fullmatch(r"[\w'’.()/-]+", text) and not re.search(r"\w[(_]\w", text)
    return "word" if is_wordy and _has_word(text) else "symbols"


def _has_word(text: str) -> bool:
    """Letters in a row are a word, unless they are known names, or a pair such as γV or Tu."""
    if len(text) == 1:
        return text.isalpha() and not text.isascii() and text not in spellings.NAMES
    for run in _RUN.findall(text):
        latin = "".join(c for c in run if c not in spellings.NAMES and c.isalpha() and c < "ʰ")
        is_name = run in spellings.NAMES or run in spellings.SIGNS or latin in spellings.NAMES
        is_pair = re.fullmatch(r".?|[TPBr][uvVUQ]", latin) and not re.search("[\u0400-\u06ff]", run)
        if not is_name and not is_pair:
            return True
    return False


def _runs(chunks: list[_Chunk]) -> Iterator[tuple[int, int]]:
    """Symbols in a row, with any word that a sign ties to them."""
    run: list[_Chunk] = []
    before: _Chunk | None = None
    for chunk, after in zip(chunks, [*chunks[1:], None], strict=False):
        is_tied = (run and run[-1].text[-1] in _LINKS) or (after and after.text[:1] in [*_LINKS])
        is_article = chunk.text in [*_ARTICLES] and any(
            x and x.kind == "word" for x in (before, after)
        )
        is_word = chunk.kind == "word" or is_article
        if run and (chunk.kind == "stop" or (is_word and run[-1].text[-1] not in _LINKS)):
            yield run[0].start, run[-1].end
            run = []
        if chunk.kind != "stop" and (is_tied or not is_word):
            run.append(chunk)
        before = chunk
    if run:
        yield run[0].start, run[-1].end
