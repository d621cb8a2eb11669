"""Which of the relations in a passage is the answer, where a range or a condition is asked for."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...source.document import FORMULA
from ..answers import Answer
from ..keys import INCORRECT, UNREAD
from ..questions import Question
from ..revisions import REVISED, revises
from . import stance
from .naming import names_in
from .statements import Mood, Passage, Said
from .values import Found
from .vocabulary import is_neutral

_SIGNS = {
    "≥": r"at least|no (?:less|smaller) than|(?:greater|larger|bigger) than or equal to|from",
    "≤": r"at most|up to|no (?:more|greater|larger) than|(?:less|smaller) than or equal to",
    ">": r"(?:greater|larger|bigger|more|higher) than|above|over|exceeds?",
    "<": r"(?:less|smaller|lower) than|below|under",
}
_WHOLE_RANGE = re.compile(r"0[<≤]\\gamma[<≤]1|\\gamma(?:∈|\\in)[\[(]0,1[\])]|\\gamma<1|1[<≤]H")
_SIGNS_AFTER = {
    "≥": r"(?:or|and) (?:more|above|greater|higher|larger|up)",
    "≤": r"(?:or|and) (?:less|below|lower|smaller)",
}
_NEGATION = re.compile(
    r"(?i)\b(?:not|never|worse|sub-?optimal|unless|except"
    r"|other than|apart from|outside|excluding|until|fails?)\b|n't"
)
_OTHERWISE = re.compile(r"(?i)\b(?:otherwise|else)\b")
_OPPOSITE = str.maketrans("<≤>≥", "≥>≤<")


class _Range(NamedTuple):
    is_plain: bool
    is_boxed: bool
    at: int
    said: Said
    text: str
    answer: Answer


def _symbol(question: Question) -> str:
    names = question.mdp.parameters if question.mdp else ()
    return names[0] if len(names) == 1 else "H"


def _worded(said: Said) -> str | None:
    """The sign that "at least" or "or more" stands for."""
    before = (x for x, words in _SIGNS.items() if re.search(rf"(?i)\b(?:{words})$", said.lead))
    after = (x for x, words in _SIGNS_AFTER.items() if re.match(rf"(?i){words}\b", said.tail))
    return next(before, None) or next(after, None)


def _relations(question: Question, passage: Passage) -> list[tuple[Said, str]]:
    symbol = _symbol(question)
    raw = {x.at: x.text for x in passage.document.formulas if re.search(r"∈|\\in\b", x.text)}
    found: list[tuple[Said, str]] = []
    for said in (x for x in passage.statements() if x.sides):
        sign = None if said.signs else _worded(said)
        text = raw.get(said.at) or (f"{symbol} {sign} {said.sides[0]}" if sign else said.whole)
        link = said.lead.lower() if found and said.lead != said.sentence else ""
        if link in ("and", "to") and re.search(r"(?i)\b(?:between|from)$", found[-1][0].lead):
            first = found.pop()[0]
            said, text = first._replace(tail=said.tail), f"{first.sides[0]} ≤ {symbol} ≤ {text}"
        elif link in ("or", "and"):
            first, before = found.pop()
            said, text = first._replace(tail=said.tail), f"{before} {link} {text}"
        found.append((said, text))
    return [
        x for x in found if not _WHOLE_RANGE.fullmatch(re.sub(r"\s", "", x[1]).replace(r"\le", "≤"))
    ] or found


def _turns(question: Question, said: Said) -> int:
    """How many words round a range make it the one where the action is not optimal."""
    action = str(question.fields.get("action", ""))
    before = stance.clause_of(said).rpartition(FORMULA)[2]
    clause = f"{before} {_OTHERWISE.split(said.tail)[0]}"
    named = names_in(re.sub(r"(?<=\w{3})ing\b", "", clause), question.asked.actions)
    is_of_another = bool(action and named and named[0] != action)
    return len(_NEGATION.findall(clause)) + is_of_another + bool(_OTHERWISE.search(before))


def _complement(question: Question, said: Said, passage: Passage) -> str | None:
    """Of a half-line, if the words say that the action is optimal everywhere else."""
    state = str(question.fields.get("state"))
    has_two = (
        question.mdp and state in question.mdp.states and len(question.mdp.actions(state)) == 2
    )
    is_exhaustive = re.search(
        r"(?i)\b(?:unless|except|only)\b", said.sentence
    ) or _OTHERWISE.search(passage.words)
    if has_two and is_exhaustive and said.signs in [*"<≤>≥"] and _turns(question, said) == 1:
        return said._replace(signs=said.signs.translate(_OPPOSITE)).whole
    return None


def range_in(question: Question, passage: Passage) -> Found:
    readable = []
    for said, text in _relations(question, passage):
        complement = _complement(question, said, passage)
        is_turned = complement and question.mark(complement)
        text = complement if complement and is_turned else text
        is_point = "=" in said.signs[:1] and not getattr(question.key, "is_equation", False)
        is_of_another = _turns(question, said) and not is_turned
        is_aside = bool(is_of_another or is_point or stance.mood_of(said) is Mood.ASIDE)
        if (answer := question.mark(text)).verdict != UNREAD:
            readable.append(_Range(not is_aside, said.is_boxed, said.at, said, text, answer))
    if not readable:
        return Found(None, "no range or condition could be read in it")
    best = max(readable, key=lambda x: x[:3])
    if revises(passage.words[best.said.end :], question.asked.actions):
        return Found(best.text, REVISED)
    is_torn = any(_is_rival(x, best) for x in readable if x is not best)
    is_clear = _is_understood(question, best.said) and not _is_offered(best.said)
    is_sure = best.is_plain and is_clear and not is_torn
    return Found(best.text, "it is not clear which range is its answer" * (not is_sure))


def _is_understood(question: Question, said: Said) -> bool:
    """Whether no unknown word round it could turn it round, as "loses" would."""
    before = re.split("[,:]", stance.own_words(said))[-1]
    near = f"{before} {re.split('[,:(]|since|because', said.tail)[0]}"
    asked = question.asked
    known = [str(question.fields.get("text", "")), *asked.states, *asked.actions, "no"]
    return is_neutral(_NEGATION.sub("", near), known, of_size=not said.signs)


def _is_offered(said: Said) -> bool:
    return stance.is_alternative(said) and not _worded(said)


def _is_rival(other: _Range, best: _Range) -> bool:
    if not best.answer:
        return bool(other.answer)
    is_level = (other.is_boxed and best.is_boxed) or _is_offered(other.said)
    is_level |= other.is_plain and not (best.is_boxed or stance.is_concluded(best.said))
    return is_level and other.answer.verdict == INCORRECT


def has_the_range(question: Question, passage: Passage) -> bool:
    return any(question.mark(text) for _, text in _relations(question, passage))
