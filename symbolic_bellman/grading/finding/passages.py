"""A document, cut into what it says for each question."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ...errors import BellmanError
from ...notation.macros import blank, definitions_in
from ...source import markup
from ...source.document import Text
from ..questions import Question
from ..submissions import Written
from .notebooks import UNRUN
from .postscripts import postscripts_in
from .prompts import answer_within
from .sections import Section, paths_of, sections_in

Extent = tuple[int, int]
_NOT_WRITING = re.compile(
    r"\\(?:begin|end)\{(?:enumerate|itemize|description|proof|solution\w*|answer|center|questions?|"
    r"(?:sub)?parts|problem|exercise|document|minipage|table)\*?\}(?:\[[^\]\n]*\])?"
    r"|\\(?:newpage|clearpage|pagebreak|noindent|\w{3,5}skip|[hv]fill|qed|maketitle|centering|item)\b"
    r"|\\(?:[hv]space\*?|label|input|include|subfile|title|author|date"
    r"|setcounter\{\w+\})\{[^{}]*\}|^[ \t]*(?:[-_*=]{3,}|\.\.\.)[ \t]*$"
    r"|[*_(\[<]*(?i:(?:(?:type|write|put|enter|insert) )?your (?:answer|solution|proof"
    r"|code) (?:goes )?here"
    r"(?:, replacing this text)?)[.!*_)\]>]*|\bTODO\b\.?"
    r"|~~[^~\n]*~~|\\(?:sout|st|xout)\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}",
    re.MULTILINE,
)
_PICTURE = re.compile(
    r"\\includegraphics\*?(?:\[[^\]]*\])?\{[^}]*\}|!\[[^\]\n]*\]\([^)\n]*\)|<img\b[^>]*>"
)
_HIDDEN_WORK = re.compile(r"```|~~~|\\begin\{(?:verbatim|lstlisting|minted|tikzpicture)")
_BULLET = re.compile(r"(?m)^ *[-*+•] (?=\S)")


class Passages:
    def __init__(
        self, text: Text, questions: Sequence[Question], only: Question | None = None
    ) -> None:
        """With no labels, all of it answers the `only` question, which its file is named for."""
        self.text, self.questions = text, questions
        visible = markup.cleaned(text.characters, text.ending)
        self.definitions = [(x.start, x.end) for x in definitions_in(visible)]
        start = max(visible.find(r"\begin{document}"), 0)
        self.visible = markup.without(
            visible, [(0, start), *(x for x in self.definitions if x[0] >= start)]
        )
        self.sections = sections_in(self.visible, questions)
        self.postscripts = list(postscripts_in(self.visible, self.sections, paths_of(questions)))
        only = questions[0] if len(questions) == 1 else only
        if only and not any(x.question for x in self.sections):
            self.sections = [Section(only, start, start, start, len(visible))]

    def answers(self) -> dict[str, list[Written]]:
        """A question with no label is taken to be left blank, with all the text as its aside."""
        if not any(x.question for x in self.sections) and len("".join(self.visible.split())) > 4:
            raise BellmanError("no question's label was found in it")
        found: dict[str, list[Written]] = {question.id: [] for question in self.questions}
        for section in self.sections:
            if section.question:
                found[section.question.id].append(self.written(section, section.question))
        is_missing = not all(found.values())
        strays = [x for x in self.sections if not x.question and self.clean(x.body, x.end).strip()]
        unseen = "its labels do not all fit the questions" * bool(is_missing and strays)
        for question in self.questions:
            own = [x for x in found[question.id] if x.text or x.doubt] or found[question.id][-1:]
            own = own or [self.missing()]
            found[question.id] = [x._replace(unseen=x.unseen or unseen) for x in own]
        return found

    def clean(self, start: int, end: int) -> str:
        return _blanked(self.visible[start:end])

    def cut(self, extents: list[Extent]) -> Text:
        own = self.text.cut([*self.definitions, *extents])
        return replace(own, characters=_blanked(own.characters))

    def written(self, section: Section, question: Question) -> Written:
        apart = (
            x.start
            for x in self.postscripts
            if x.is_apart and self.clean(section.body, x.start).strip()
        )
        own = self.within(section._replace(end=min([section.end, *apart])), question)
        later = [
            self.clean(x.start, x.end).strip() for x in self.postscripts if x.question is question
        ]
        shown = "\n[…]\n".join([own.shown or own.text, *dict.fromkeys(later)])
        return (
            own._replace(shown=shown, doubt="the document comes back to it later") if later else own
        )

    def within(self, section: Section, question: Question) -> Written:
        row = self.visible[section.at : section.end].partition("\n")[0].rstrip()
        if row.startswith("|"):
            section = section._replace(end=section.at + len(row.removesuffix("|")))
        start = section.body if self.clean(section.body, section.end).strip() else section.start
        sure, start, end = (
            start + x for x in answer_within(self.visible[start : section.end], question)
        )
        raw, text = self.text.characters[start:end], self.clean(start, end)
        text = _trimmed(_BULLET.sub("", text) if self.text.ending == ".md" else text)
        unseen = "it has a picture, which is not read" * bool(_PICTURE.search(raw))
        unseen = unseen or "another item has its number too" * section.is_doubtful
        if not text:
            is_code = UNRUN in raw or _HIDDEN_WORK.search(raw)
            unseen = unseen or "its code or drawing is not run" * bool(is_code)
            is_model = question.ask == "counterexample" and is_code
            aside = self.cut([(section.start, section.body), (sure, start), *self.unclaimed()])
            return Written(
                raw.strip() if is_model else "", self.cut([(start, end)]), aside, unseen=unseen
            )
        if not self.clean(sure, start).strip():
            return Written(text, self.cut([(start, end)]), unseen=unseen)
        shown = self.clean(sure, end).strip()  # with what was only taken for the question's words
        aside = self.cut([(sure, start)])
        return Written(text, self.cut([(start, end)]), aside, unseen=unseen, shown=shown)

    def unclaimed(self) -> list[Extent]:
        """From the first label on, what belongs to no question."""
        ends = [*(x.at for x in self.sections[1:]), len(self.visible)]
        return [
            (x.end if x.question else x.body, end)
            for x, end in zip(self.sections, ends, strict=False)
        ]

    def missing(self) -> Written:
        first = self.sections[0].at if self.sections else len(self.visible)
        texts = ((x, self.clean(x.body, x.end).strip()) for x in self.sections if x.question)
        others = [(x.body, x.end) for x, text in texts if re.search(r"[\s:;,]", text)]
        aside = self.cut(
            [(len(self.visible) - len(self.visible.lstrip()), first), *others, *self.unclaimed()]
        )
        has_more = _PICTURE.search(self.text.characters) or UNRUN in self.visible
        return Written(
            "", None, aside, unseen="it has a picture or code, which is not read" * bool(has_more)
        )


def _blanked(text: str) -> str:
    text = _PICTURE.sub(lambda found: blank(found[0]), text.replace(UNRUN, " " * len(UNRUN)))
    return _NOT_WRITING.sub(lambda found: blank(found[0]), text)


def _trimmed(text: str) -> str:
    """Without the brackets of what stood round it, and nothing if that is all."""
    own = text.strip()
    while own.count("}") > own.count("{") and "}" in (own[0], own[-1]):
        own = (own[1:] if own[0] == "}" else own[:-1]).strip()
    while own.count("{") > own.count("}") and own[-1] == "{":
        own = own[:-1].strip()
    return own if re.search(r"[^\s{}$*_|:.\\-]", own) else ""
