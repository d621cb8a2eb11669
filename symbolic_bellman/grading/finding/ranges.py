"""Which of the relations in a passage is the answer, where a range or a condition is asked for."""

from __future__ import annotations

import re

from ...source.document import FORMULA
from ..keys import INCORRECT, UNREAD
from ..questions import Question
from . import stance
from .statements import Mood, Passage, Said
from .values import Found

_SIGNS = {
    "≥": r"at least|no (?:less|smaller) than|(?:greater|larger|bigger) than or equal to|from",
    "≤": r"at most|up to|no (?:more|greater|larger) than|(?:less|smaller) than or equal to",
    ">": r"(?:greater|larger|bigger|more|higher) than|above|over|exceeds?",
    "<": r"(?:less|smaller|lower) than|below|under",
}
_WHOLE_RANGE = re.compile(r"0[<≤]\\gamma[<≤]1|\\gamma(?:∈|\\in)[\[(]0,1[\])]|\\gamma<1|1[<≤]H")
_NEGATION = re.compile(r"(?i)\b(?:not|never|worse|suboptimal|otherwise)\b|n't")


def _relations(question: Question, passage: Passage) -> list[tuple[Said, str]]:
    names = question.mdp.parameters if question.mdp else ()
    symbol = names[0] if len(names) == 1 else "H"
    raw = {x.at: x.text for x in passage.document.formulas if re.search(r"∈|\\in\b", x.text)}
    found: list[tuple[Said, str]] = []
    for said in (x for x in passage.statements() if x.sides):
        worded = (
            sign for sign, words in _SIGNS.items() if re.search(rf"(?i)\b(?:{words})$", said.lead)
        )
        sign = next(worded, None)
        text = raw.get(said.at) or (
            f"{symbol} {sign} {said.sides[0]}" if sign and not said.signs else said.whole
        )
        if found and said.lead.lower() in ("or", "and") and said.lead != said.sentence:
            first, before = found.pop()
            said, text = first._replace(tail=said.tail), f"{before} {said.lead.lower()} {text}"
        found.append((said, text))
    return [
        x for x in found if not _WHOLE_RANGE.fullmatch(re.sub(r"\s", "", x[1]).replace(r"\le", "≤"))
    ] or found


def range_in(question: Question, passage: Passage) -> Found:
    action = str(question.fields.get("action", ""))
    readable = []
    for said, text in _relations(question, passage):
        answer = question.mark(text)
        clause = f"{stance.clause_of(said).rpartition(FORMULA)[2]} {said.tail}"
        named = stance.names_in(re.sub(r"(?<=\w{3})ing\b", "", clause), question.asked.actions)
        is_of_another = _NEGATION.search(clause) or (action and named and named[0] != action)
        is_point = "=" in said.signs[:1] and not getattr(question.key, "is_equation", False)
        is_aside = bool(is_of_another or is_point or stance.mood_of(said) is Mood.ASIDE)
        if answer.verdict != UNREAD:
            readable.append((not is_aside, said.is_boxed, said.at, text, answer))
    if not readable:
        return Found(None, "no range or condition could be read in it")
    is_plain, is_boxed, _, text, answer = max(readable, key=lambda x: x[:3])
    rivals = [x[4] for x in readable if x[4] is not answer and (not answer or x[1] and is_boxed)]
    is_torn = any(x.verdict == INCORRECT if answer else x for x in rivals)
    return Found(text, "it is not clear which range is its answer" * (is_torn or not is_plain))


def has_the_range(question: Question, passage: Passage) -> bool:
    return any(question.mark(text) for _, text in _relations(question, passage))
