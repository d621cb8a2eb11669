"""Which column of an export holds which question. Its place alone is never evidence enough."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from ...errors import BellmanError
from ...model.sheets import heading
from ...model.structured import Items, fault
from ..asking import question_text
from ..finding.labels import path_of
from ..finding.sections import paths_of
from ..judged import Judged
from ..questions import Question
from .cells import written_in

RESPONSES = "response answer antwort réponse respuesta risposta resposta antwoord".split()
QUESTIONS = "question q problem exercise task frage aufgabe pregunta domanda vraag".split()
SAMPLE = 24  # rows whose answers are tried
CANVAS_ITEM = re.compile(r"\d{3,}: ")
_LABEL = re.compile(
    r"(?i)(?:(?:answer|response)s? (?:to|for) )?(?P<word>[^\W\d]+)?[\s._#]*"
    r"(?P<number>\d{1,3}(?:\.\d\d?(?!\d)|[. ]?\(?[a-z]\b\)?)*)(?P<rest>(?:[:.)]|\s|$).*)",
    re.DOTALL,
)
_NO_ANSWER = re.compile(
    r"(?i)^(?:points|feedback|punkte|score) - |\[(?:score|feedback)\]$|^right answer"
    r"|^\S*(?: ?\d\S*)?\W+(?:(?:total|max|my|your)\W+)?(?:score|points|pts|marks?|grade|feedback"
    r"|weight|confidence|comments?|time|graded|correct|submitted)\b[^?]{0,12}$"
)
_COMMON = frozenset(
    "the a an of is in for to and with what which find give compute this that it at on by when "
    "take "
    "your as its are from how".split()
)


def words_of(text: str) -> set[str]:
    spelt = re.sub(r"(?i)\b([vq])\*", r"\1 optimal", text)
    spelt = re.sub(r"(?i)\bv(?=[_^(\s])|\bvalues\b", "value ", spelt)
    return {
        word[:5]
        for word in re.findall(r"[^\W_]+(?:\.\d+)?", spelt.casefold())
        if word not in _COMMON
    }


def is_for_answers(title: str) -> bool:
    return bool(title) and not _NO_ANSWER.search(title)


class Columns:
    """`items` are those that a platform's layout shows to hold answers, if it shows any."""

    def __init__(
        self,
        header: Items,
        rows: Sequence[Items],
        questions: Sequence[Question],
        others: set[int],
        platform: str,
    ) -> None:
        self.header, self.rows, self.questions, self.platform = header, rows, questions, platform
        items = [n for n, cell in enumerate(header) if CANVAS_ITEM.match(cell)]
        items = items or [
            n + 1 for n, cell in enumerate(header[:-1]) if heading(cell) == "itemtype"
        ]
        self.is_itemised = bool(items)
        own = items or [
            n for n, cell in enumerate(header) if n not in others and is_for_answers(cell)
        ]
        self.titles = {n: CANVAS_ITEM.sub("", header[n], 1) if items else header[n] for n in own}

    @cached_property
    def labels(self) -> dict[int, re.Match[str]]:
        """Of the columns headed "Response 2", or else "Question 2", or else "2. What is…"."""
        found = {n: x for n, title in self.titles.items() if (x := _LABEL.fullmatch(title))}
        responses = {
            n: x
            for n, x in found.items()
            if heading(x["word"] or "") in RESPONSES or heading(x["rest"]) in RESPONSES
        }
        return responses or {
            n: x for n, x in found.items() if heading(x["word"] or "q") in QUESTIONS
        }

    def by_name(self, question: Question) -> list[int]:
        """The columns that the surest kind of match gives it."""
        path, text = paths_of(self.questions)[question.id], heading(_text(question))
        opens = re.compile(rf"(?i)(?:answer to )?{re.escape(question.id)}(?:[:)]|\.?\s|$)")
        is_worded = any(heading(x["word"] or "") in RESPONSES for x in self.labels.values())
        ways = (
            [n for n, title in self.titles.items() if heading(title) == question.heading],
            [n for n, title in self.titles.items() if text and heading(title) == text],
            [
                n
                for n, x in self.labels.items()
                if path_of(x["number"]) == path and self.is_numbered_alike
            ],
            [n for n, title in self.titles.items() if opens.match(title) and not is_worded],
        )
        return next((way for way in ways if way), [])

    @cached_property
    def is_numbered_alike(self) -> bool:
        """Not if the columns count 1, 2, 3 where the questions are 1a, 1b, 2."""
        own, wanted = (
            {path_of(x["number"]) for x in self.labels.values()},
            {*paths_of(self.questions).values()},
        )
        is_counted = own == {(n + 1,) for n in range(len(own))}
        return not is_counted or own <= wanted or wanted <= own and len(own) > len(wanted)

    def right_answers(self, question: Question, column: int) -> int:
        cells = (
            row[column] for row in self.rows[:SAMPLE] if row[column:] and 0 < len(row[column]) < 200
        )
        texts = [written_in(cell, self.platform).text for cell in cells]
        return (
            0 if isinstance(question.task, Judged) else sum(bool(question.mark(x)) for x in texts)
        )

    def by_evidence(
        self, open_ones: list[Question], free: list[int]
    ) -> Iterator[tuple[Question, int]]:
        """The pairs that are each other's only best: by their words, and then by their answers."""
        words = {q.id: words_of(_text(q, whole=True)) for q in self.questions}
        shared = set.intersection(*words.values()) if self.questions[1:] else set()

        def likeness(question: Question, column: int) -> int:
            return len(words_of(self.titles[column]) & words[question.id] - shared)

        for score in (likeness, self.right_answers):
            scores = {(q.id, n): score(q, n) for q in open_ones for n in free}
            for question, column in [(q, n) for q in open_ones for n in free]:
                rivals = [x for (q, n), x in scores.items() if (q == question.id) != (n == column)]
                is_best = scores[question.id, column] > max(rivals, default=0)
                is_borne_out = (
                    score is not likeness
                    or self.is_itemised
                    or self.right_answers(question, column)
                )
                if is_best and is_borne_out and question in open_ones:
                    open_ones.remove(question)
                    free.remove(column)
                    yield question, column

    def matched(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for question in self.questions:
            own = self.by_name(question)
            if own[1:] or {*own} & {*found.values()}:
                raise fault(
                    f"it is not clear which column holds {question.id}; head just one with that id",
                    self.header,
                )
            found |= dict(zip([question.id], own, strict=False))
        open_ones = [q for q in self.questions if q.id not in found]
        pool = self.titles if self.is_itemised or not self.labels else self.labels
        free = [
            n
            for n in pool
            if n not in found.values() and any(row[n:] and row[n] for row in self.rows)
        ]
        found |= {question.id: column for question, column in self.by_evidence(open_ones, free)}
        return found | self.in_their_places(found)

    def in_their_places(self, found: dict[str, int]) -> dict[str, int]:
        """The rest, if there is a column for each question, and all that are known are in order."""
        pool = list(self.titles if self.is_itemised else self.labels)
        pool = (
            pool
            if len(pool) == len(self.questions)
            else [n for n in pool if any(row[n:] and row[n] for row in self.rows)]
        )
        places = dict(zip((q.id for q in self.questions), pool, strict=False))
        is_shown = 2 * len(found) >= len(self.questions) or len(self.questions) == 1
        return (
            places
            if len(pool) == len(self.questions) and is_shown and found.items() <= places.items()
            else {}
        )

    def suspects(self, found: dict[str, int]) -> list[str]:
        """The questions whose column has no right answer, while it has them to another."""

        def is_suspect(question: Question) -> bool:
            column = found[question.id]
            if isinstance(question.task, Judged) or self.right_answers(question, column):
                return False
            least = max(len(self.rows[:SAMPLE]) / 2, 2)
            return any(self.right_answers(other, column) >= least for other in self.questions)

        return [q.id for q in self.questions if q.id in found and is_suspect(q)]


def _text(question: Question, whole: bool = False) -> str:
    if "text" in question.fields and not whole:
        return str(question.fields["text"])
    with suppress(BellmanError):
        return question_text(question)
    return ""
