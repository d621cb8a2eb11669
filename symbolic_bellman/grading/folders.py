"""Submissions as files: one a student, with a heading or a label before each answer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .. import files, limits
from ..errors import BellmanError, listed
from ..model import structured
from ..model.sheets import heading
from ..notation.macros import group_at
from ..source.assembling import assembled
from ..source.document import PICTURE
from ..source.loading import read_document
from ..source.opening import TRANSCRIBED, opened
from .answers import as_text
from .questions import Question, numbers_of
from .students import Submission

ENDINGS = (".tex", ".md", ".ipynb", ".yaml", ".yml", ".json", ".txt", *TRANSCRIBED)
# How a heading opens, the words that it may hold after the question's name, and how it closes.
_HEADINGS = (
    (r"#++[ *]*+", r".*", ""),
    (r"\\(?:(?:sub)*section|paragraph|textbf)\*?\{", r"(?:[^{}\n]|\{[^{}\n]*\})*", r"\}:?"),
    (r"\\item ?\[\(?", r"[^\]\n]*", r"\]"),
    (r"\*\*", r"[^*\n]*", r"\*\*:?"),
)
_PREAMBLE = re.compile(r"(?m)^[ \t]*\\(?:(?:new|renew|provide)command|def|DeclareMathOperator)\b.*")
_NOT_WRITING = {
    ".tex": re.compile(
        r"(?<!\\)%.*|\\end\{document\}(?s:.*)|\\(?:newpage|clearpage|noindent|\w{3,5}skip)\b"
        r"|\\(?:begin|end)\{(?:enumerate|itemize|description|proof|solution|answer)\}"
    ),
    ".md": re.compile(r"(?s)<!--.*?(?:-->|\Z)|\n-{3,}(?=\n|\Z)"),
}
_POINTS = re.compile(r"(?i)^[\s:.)*]*(?:[(\[][\d.,]+ ?(?:points?|pts?|marks?)[)\]])?[\s:]*")
_ANSWER = re.compile(r"(?im)^[^\w\n]{0,9}(?:\\textbf\{)?(?:final )?answer[*}]*:[*}]*")


class HandedIn(NamedTuple):
    """A student's file, of which nothing is parsed yet."""

    student: str
    name: str
    data: bytes
    identifier: str = ""


def read_folder(folder: Path) -> Iterator[HandedIn | Submission]:
    """A file or a folder for each student. One that cannot be read goes to a person."""
    try:
        paths = _entries(folder)
    except OSError as error:
        raise BellmanError(f"cannot be read: {error.strerror}") from None
    return map(read_file, paths)


def _entries(folder: Path) -> list[Path]:
    hidden = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
    return sorted(path for path in folder.iterdir() if not path.name.startswith(hidden))


def read_file(path: Path) -> HandedIn | Submission:
    student = path.name if path.is_dir() else path.stem
    try:
        if path.is_dir() and not path.is_symlink():
            path = _only_file(path)
        if path.suffix.lower() not in ENDINGS or path.is_symlink() or not path.is_file():
            raise BellmanError(f"only plain files that end in {', '.join(ENDINGS)} are read")
        most = limits.FILE_BYTES if path.suffix.lower() in TRANSCRIBED else limits.SUBMISSION_BYTES
        return HandedIn(student, path.name, files.read_bytes(path, most))
    except (BellmanError, OSError) as error:
        return _unread(student, path.name, error)


def read_answers(file: HandedIn, questions: Sequence[Question]) -> Submission:
    try:
        if (ending := Path(file.name).suffix.lower()) in TRANSCRIBED:
            return _transcribed(file, questions)
        text = files.decode(file.data)
        if ending in (".yaml", ".yml", ".json"):
            return from_mapping(file.student, structured.parse(text), questions)
        return _sections(file.student, text, ending, questions)
    except Exception as error:  # whatever one file does, the others are still graded
        return _unread(file.student, file.name, error)


def _transcribed(file: HandedIn, questions: Sequence[Question]) -> Submission:
    """The answer may be in a picture, or on a page that was not read."""
    text = opened(file.data, file.name)
    submission = _sections(file.student, text.characters, text.ending, questions)
    causes = [f"{span}: {cause}" for span, cause in text.missing]
    causes += ["it has a picture, which is not read"] * (PICTURE in text.characters)
    answers = {q: answer.replace(PICTURE, "").strip() for q, answer in submission.answers.items()}
    return submission._replace(answers=answers, unseen=next(iter(causes), ""))


def _unread(student: str, name: str, error: Exception) -> Submission:
    cause, line = getattr(error, "cause", error), getattr(error, "line", None)
    return Submission(student, {}, problem=f"{name}{f':{line}' if line else ''}: {cause}")


def _only_file(folder: Path) -> Path:
    found = [path for path in _entries(folder) if path.suffix.lower() in ENDINGS]
    found = [path for path in found if path.suffix.lower() not in TRANSCRIBED] or found  # a source
    if len(found) != 1:
        names = listed(path.name for path in found)
        raise BellmanError(f"a student's folder needs just one file of answers, and has: {names}")
    return found[0]


def from_mapping(student: str, entries: object, questions: Sequence[Question]) -> Submission:
    if not isinstance(entries, Mapping):
        return Submission(student, {}, problem="it is not a mapping of `question: answer` entries")
    found = [
        (question.id, as_text(value))
        for key, value in entries.items()
        for question in questions
        if heading(str(key)) == question.heading
    ]
    return _submission(student, found)


def _submission(student: str, found: list[tuple[str, str]]) -> Submission:
    answers: dict[str, str] = {}
    doubts = {}
    for question, answer in found:
        if answers.get(question) and answer not in ("", answers[question]):
            doubts[question] = "this question is answered twice"
            answer = f"{answers[question]}\n{answer}"[: limits.SUBMISSION_BYTES]
        answers[question] = answer or answers.get(question, "")
    return Submission(student, answers, doubts=doubts)


def _labels(question: Question, number: int | None) -> Iterator[str]:
    """Patterns for where an answer starts. Their one group is the rest of the heading."""
    own = re.escape(question.id)
    worded = rf"(?:question|problem|exercise|q)\.? ?(?:{own}|{number or own})"
    name = rf"(?:{worded}|{own}{f'|{number}' if number else ''})(?!\w|[.,]\d)"
    for opening, words, closing in _HEADINGS:
        yield rf"{opening} *+{name}({words}){closing}"
    yield rf"(?:{worded}|\(?{own})[ \t]*(?:[:)]|\.(?=\s))()"
    yield rf"(?:{worded}{f'|{own}' if len(own) > 1 and not own.isdigit() else ''})[ \t]*$()"


def _sections(student: str, text: str, ending: str, questions: Sequence[Question]) -> Submission:
    if ending == ".ipynb":
        text = assembled(text, f"notebook{ending}").characters
    if ending in _NOT_WRITING:  # the lines keep the numbers that they have in the file
        text = _NOT_WRITING[ending].sub(lambda found: "\n" * found[0].count("\n"), text)
    marks = [
        (mark.start(), mark.end(), mark[mark.lastindex or 0], question)
        for question, number in zip(questions, numbers_of(questions), strict=True)
        for mark in re.finditer(rf"(?im)^[ \t]*+(?:{'|'.join(_labels(question, number))})", text)
    ]
    marks.sort(key=lambda mark: mark[0])
    if len(marks) > 5 * len(questions) + 20:
        raise BellmanError("it has many more headings than there are questions")
    if not marks and len(questions) == 1:
        marks = [(0, 0, "", questions[0])]
    macros = " ".join(_PREAMBLE.findall(text[: marks[0][0]])) if marks else ""
    found, titled = [], {}
    ends = [*(mark[0] for mark in marks[1:]), len(text)]
    for (_, start, title, question), end in zip(marks, ends, strict=False):
        body = text[start:end].rstrip()
        if question.ask == "proof" and body:
            found.append((question.id, macros + "\n" * text.count("\n", 0, start) + body))
        elif body:
            found.append((question.id, final_answer(body.strip())))
        else:
            found.append((question.id, ""))
            titled[question.id] = _POINTS.sub("", title).strip()
    submission = _submission(student, found)
    # An answer may stand in its heading, or in a notebook's code, which is not run.
    answers = {q: own or titled.get(q, "") for q, own in submission.answers.items()}
    in_code = (q for q, own in answers.items() if not own and ending == ".ipynb")
    doubts = dict.fromkeys(in_code, "no answer is in the text; code cells are not run or read")
    return submission._replace(answers=answers, doubts={**doubts, **submission.doubts})


def final_answer(body: str) -> str:
    """What is boxed, or follows "Answer:", or is the one formula among words; or else all of it."""
    if body.count(r"\boxed") == 1:
        return group_at(body, body.index(r"\boxed") + len(r"\boxed"))[0] or body
    body = _ANSWER.split(body)[-1].strip() or body
    formulas = [formula.text for formula in read_document(body).formulas if not formula.plain]
    if len(formulas) != 1:
        return body
    before, _, after = body.partition(formulas[0])
    is_last = not re.search(r"\w", re.sub(r"\\end\{\w+\*?\}", "", after))
    is_hedged = re.search(r"(?i)\b(?:not|or|never|minus|times|twice|half)\b|[\d+=]|-\W*$", before)
    return formulas[0] if is_last and not is_hedged else body
