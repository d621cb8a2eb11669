"""The question's own words, which stand before an answer and are no part of it."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from ...render import markdown
from ...render.blocks import Paragraph
from ..asking import question_blocks
from ..judged import Judged
from ..kinds.options import TICK
from ..questions import Question

SOLUTION = "\\begin{solution}"
# What follows is the student's. The first kind leaves no doubt of what precedes it.
_OPENING = re.compile(
    r"\\begin\{(?:solution|answer|soln?)\w*\*?\}(?:\[[^\]\n]*\])?(?:\s*(?:Solution|Answer)\b[.:]?)?"
    r"|\\(?:solution|answer)\b|(?P<worded>\\begin\{proof\}(?:\s*Proof\b[.:]?)?"
    r"|^[ \t#>*_]*(?:\\\w+\*?[{ ]\s*)*(?i:(?:my |your )?(?:solution|proof"
    r"|answer(?=\W*$)))[*_}]*(?:[.:][*_}]*|[ \t]*$))",
    re.MULTILINE,
)
_CLOSING = re.compile(r"\\end\{(?:solution|answer|soln?)\w*\*?\}")
_STATEMENT_END = re.compile(r"\\end\{(?i:(?:homework)?(?:problem|exercise|question|task))\*?\}")
_SENTENCE = re.compile(
    r"(?:\$\$.*?\$\$|\$[^$]*\$|\\\[.*?\\\]|\\begin\{(\w+\*?)\}.*?\\end\{\1\}|[^.?!\n]|[.!](?=[^\s*_}])"
    r"|(?<=\b[a-z]\.[a-z])\.|\n(?![ \t]*\n)(?=[ \t]*[a-z$\\]))+[.?!]?[*_}]*|\n\s*\n",
    re.DOTALL,
)
_START = r"(?:^[\W\d]*(?:\\\w++\W*+)*+|, (?:and )?(?:then )?)"
_TO_PROVE = "(?:show|verify)(?= that| the| how| why| \\W)|prove|derive|hint\\b|you may"
_TO_FIND = (
    "find|give|compute|calculate|determine|evaluate|express|name|write (?:down|the|an?|out)|explain"
    "|apply|do|perform|list|select|state(?= (?:the|an?|and|wh\\w+|how|your)\\b)"
    "|describe|simplify|run|estimate|report|sum"
    "|answer (?:each|true|the)"
)
_ASKING = {
    is_argued: re.compile(
        rf"(?is){_START}(?:{_TO_PROVE if is_argued else f'{_TO_PROVE}|{_TO_FIND}'})\b"
        r"|[^\W\d]{2} .*\?[*_}]*$"
    )
    for is_argued in (False, True)
}
_FURTHER = re.compile(r"(?i)\W*(?:take|use|assume|recall|round|it must be)\b")
_WORKED = re.compile(
    r"=[^=$,|\[({]*=|=[^$\[|]*= *-?[\d.]+\W*$|\b(?:so|thus|hence|therefore|we get|gives)\b|\\boxed"
)
_COMMAND = re.compile(
    r"\\(?:begin|end)\{\w+\*?\}(?:\{[lcr|]+\}|\[[^\]\n]*\])?|\\item\[\d+\.\]|\\[A-Za-z]+|&#?\w+;|(?P<kept>[A-Za-z0-9])"
)
_TRAILING = re.compile(r"(?:[.:?)}\]|]|\\\]|\\\w+vert\b|\s*\\end\{\w+\*?\}|[ \t]*(?=\|))*+")
PARAGRAPHS = 3  # that a question may take to come to its point


def is_asking(text: str) -> bool:
    """Whether it ends by asking for something."""
    sentences = [x[0].strip() for x in _SENTENCE.finditer(text[-1000:]) if x[0].strip()]
    while sentences[1:] and _FURTHER.match(sentences[-1]):
        sentences.pop()
    return any(_ASKING[False].search(x) and not _WORKED.search(x) for x in sentences[-1:])


def answer_within(text: str, question: Question) -> tuple[int, int, int]:
    """Where the sure part of the question ends, and where the answer starts and ends."""
    opening, stated = _OPENING.search(text), _STATEMENT_END.search(text)
    closings = list(_CLOSING.finditer(text))
    end = closings[-1].start() if closings else len(text)
    if opening and not opening["worded"]:
        asked = _after_asking(text[: opening.start()], False) or opening.end()
        return asked, opening.end(), max(end, opening.end())
    if stated and re.search(r"\w", re.sub(r"\\\w+(?:\{\w*\})?", "", text[stated.end() :])):
        start = opening.end() if opening and opening.start() > stated.start() else stated.end()
        return start, start, len(text)
    sure = _after_own_words(text, question)
    if opening and opening.start() >= sure:
        return sure, opening.end(), len(text)
    is_argued = isinstance(question.task, Judged) and question.task.is_argued
    return (
        sure,
        sure + _after_asking(text[sure:], is_argued and question.ask != "manual"),
        len(text),
    )


def _after_asking(text: str, is_argued: bool) -> int:
    """After the last sentence of the opening paragraphs that asks, or gives a hint."""
    end, paragraphs = 0, 0
    for sentence in _SENTENCE.finditer(text[:4000]):
        own = sentence[0].strip()
        paragraphs += not own and bool(text[: sentence.start()].strip())
        is_worked = _WORKED.search(own) and not re.match(r"(?i)\W*hint", own)
        is_further = (
            end
            and not is_argued
            and not text[end : sentence.start()].strip(" ")
            and _FURTHER.match(own)
        )
        if (
            is_worked
            or paragraphs >= PARAGRAPHS
            or (end and paragraphs and own and not re.match(r"(?i)\W*(?:hint|you may)", own))
        ):
            break
        is_hedge = re.match(r"(?i)\W*or\b", text[sentence.end() :][:9])
        if (_ASKING[is_argued].search(own) and not is_hedge) or is_further:
            end, paragraphs = sentence.end(), 0
    return end


def _letters(text: str) -> Iterator[tuple[str, int]]:
    """Those that stay the same in LaTeX, Markdown and print, each with the place after it."""
    return ((x["kept"], x.end()) for x in _COMMAND.finditer(text) if x["kept"])


def _pieces(question: Question) -> Iterator[tuple[str, bool]]:
    """The letters of each sentence and block of the sheet, and whether more may share its line."""
    is_worded = "text" in question.fields or not isinstance(question.task, str)
    blocks = question_blocks(question, names_model=True) if is_worded else []
    for block in blocks:
        text = html.unescape(markdown.render("", [block]))
        is_prose = isinstance(block, Paragraph)
        for piece in [x[0] for x in _SENTENCE.finditer(text)] if is_prose else [text]:
            if letters := "".join(x for x, _ in _letters(piece)):
                yield letters, is_prose and len(letters) > 5


def _after_own_words(text: str, question: Question) -> int:
    """After as much of our own sheet as the text opens with."""
    end = 0
    for n, (wanted, is_prose) in enumerate(_pieces(question)):
        found = list(zip(wanted, _letters(text[end : end + 50 * len(wanted) + 200]), strict=False))
        if (
            len(found) < len(wanted)
            or any(a != b for a, (b, _) in found)
            or (n and not end and not is_prose)
        ):
            continue
        after = end + found[-1][1][1]
        for _ in range(2):  # to the end of its formula, and then of its sentence
            after = next(_TRAILING.finditer(text, after)).end()
            if text[:after].replace("$$", "$").count("$") % 2:
                closing = re.match(r"[^$\w]*(?:\\\w+[^$\w]*)*\$+", text[after:])
                after += closing.end() if closing else 0
        is_ended = re.match(r"[ \t]*(?:\n|$)", text[after:]) or (
            is_prose and text[after - 1] in ".:?"
        )
        is_marked = re.search(rf"{TICK}|\\(?:boxed|fbox|underline)", text[end:after])
        end = after if is_ended and not is_marked else end
    return end
