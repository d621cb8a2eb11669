"""The answer in what is written for one question: all of it, or the value that it ends in."""

from __future__ import annotations

import re

from ...source.document import Text
from ...source.opening import opened
from ..answers import Answer
from ..judged import Judged
from ..keys import UNREAD, Actions, Choices, Condition, Entries, Horizons, Ranges
from ..questions import Question
from ..submissions import Written
from ..wording import delimited
from .actions import actions_in, names_an_action
from .ranges import has_the_range, range_in
from .shorthand import NUMBER
from .statements import Passage
from .values import Found, Values

UNCLEAR = "it is not clear which value is for which state"
MOST_SIGNS = 3  # that text may have and still not be taken for an argument
_HAS_WORKING = re.compile(r"[=≈\n]|\\approx|(?<![\\A-Za-z])[A-Za-z]{2,} ")


def source_of(written: Written) -> Text:
    return written.source or opened(delimited(written.text), "")


def _passage(question: Question, text: Text) -> Passage:
    return Passage(text, question.asked, question.declared)


def answer_in(question: Question, written: Written) -> Found:
    whole = question.mark(written.text)
    if whole or (whole.verdict != UNREAD and _is_bare(question, written.text, whole)):
        is_bullet = written.source and re.search(r"(?m)^ *- +\d", written.source.characters)
        is_signed = is_bullet and not whole and question.mark(f"-{written.text}")
        return Found(written.text, "its bullet may be a minus sign" * bool(is_signed), whole)
    passage = _passage(question, source_of(written))
    if isinstance(question.key, Actions | Choices):
        found = actions_in(question, passage)
    elif isinstance(question.key, Ranges | Condition | Horizons):
        found = range_in(question, passage)
    else:
        found = Values(question, passage).found()
    is_lost = found.given is None and whole.verdict != UNREAD
    is_doubtful = is_lost and _has_a_right_number(question, written.text)
    return (
        Found(written.text, "", whole)
        if is_lost and not is_doubtful
        else found._replace(doubt=found.doubt or UNCLEAR * is_doubtful)
    )


def _is_bare(question: Question, text: str, whole: Answer) -> bool:
    """Whether it is only an answer. A list of the wrong length may be laid out otherwise."""
    is_placed = len(whole.values) > 1 or not _has_a_right_number(question, text)
    return not _HAS_WORKING.search(text) and is_placed


def _has_a_right_number(question: Question, text: str) -> bool:
    key = question.key
    if not (isinstance(key, Entries) and key.names):
        return False
    places = [n for n in range(len(key.values)) if n not in key.optional][:20]
    numbers = [*dict.fromkeys(re.findall(rf"(?<![\w.]){NUMBER}(?!\.?\d)", text))][:50]
    return any(question.mark_entry(n, x) for x in numbers for n in places)


def may_hold_answer(question: Question, aside: Text) -> bool:
    """If the right answer stands nowhere in it, then it cannot earn a mark, whatever it is."""
    if isinstance(question.task, Judged):
        text = aside.characters
        if question.task.is_argued and question.ask != "manual":
            return len(re.findall(r"[=≤≥<>]|\\[lg]eq?\b", text)) > MOST_SIGNS
        return len(text.split()) > 3 * MOST_SIGNS
    passage = _passage(question, aside)
    if isinstance(question.key, Actions | Choices):
        return names_an_action(passage)
    if isinstance(question.key, Ranges | Condition | Horizons):
        return has_the_range(question, passage)
    return Values(question, passage).has_a_right_value()


def has_a_right_value(question: Question, aside: Text) -> bool:
    """A question may well name its actions, but seldom its value."""
    return not isinstance(question.key, Actions | Choices) and may_hold_answer(question, aside)
