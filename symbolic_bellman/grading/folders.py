"""Submissions as files: one a student, with a heading or a label before each answer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .. import files, limits
from ..errors import BellmanError, listed
from ..model import structured
from ..model.sheets import heading
from ..notation.finding import Source
from ..notation.macros import group_at
from .answers import as_text
from .questions import Question
from .students import Submission

ENDINGS = (".tex", ".md", ".ipynb", ".yaml", ".yml", ".json", ".txt")
_HEADING = r"#+|\\(?:sub)*section\*?\{|\\paragraph\*?\{|\\item\[|\\textbf\{|\*\*"
_PREAMBLE = re.compile(r"(?m)^\s*\\(?:(?:new|renew|provide)command|def|DeclareMathOperator)\b.*$")


def read_folder(
    folder: Path, questions: Sequence[Question], warnings: list[str]
) -> Iterator[Submission]:
    """A file that cannot be read is still a submission, for a person to look at."""
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    if others := [path.name for path in paths if not path.is_file()]:
        warnings.append(f"these are not plain files and were left out: {listed(others, 30)}")
    return (read_file(path, questions) for path in paths if path.is_file())


def read_file(path: Path, questions: Sequence[Question]) -> Submission:
    ending = path.suffix.lower()
    try:
        if ending not in ENDINGS or path.is_symlink():
            raise BellmanError(f"only plain files that end in {', '.join(ENDINGS)} are read")
        text = files.read_text(path, limits.SUBMISSION_BYTES)
        if ending in (".yaml", ".yml", ".json"):
            return Submission(
                path.stem,
                from_mapping(structured.mapping(structured.parse(text), "a submission"), questions),
            )
        return Submission(path.stem, _sections(text, ending, questions))
    except BellmanError as error:
        return Submission(
            path.stem,
            {},
            problem=f"{path.name}{f':{error.line}' if error.line else ''}: {error.cause}",
        )


def from_mapping(entries: Mapping[object, object], questions: Sequence[Question]) -> dict[str, str]:
    given = {heading(str(key)): value for key, value in entries.items()}
    return {q.id: as_text(given[heading(q.id)]) for q in questions if heading(q.id) in given}


def _sections(text: str, ending: str, questions: Sequence[Question]) -> dict[str, str]:
    if ending == ".ipynb":
        text = Source(text, ending).text
    if ending == ".tex":
        text = re.sub(r"(?<!\\)%.*|\\end\{document\}(?s:.*)", "", text)
    marks = []
    for number, question in enumerate(questions, 1):
        name = rf"(?:(?:question|problem|exercise|q)\.?\s*(?:{re.escape(question.id)}|{number})|{re.escape(question.id)})(?!\w|\.\d)"
        pattern = rf"(?im)^[ \t]*(?:(?:{_HEADING})\s*{name}(?:(?<=\S)[:.)]?(?:\}}|\]|\*\*):?|.*)|{name}[ \t]*(?:[:)]|\.(?=\s)|$))"
        marks += [(found.start(), found.end(), question) for found in re.finditer(pattern, text)]
    marks.sort(key=lambda mark: mark[0])
    if not marks and len(questions) == 1:
        marks = [(0, 0, questions[0])]
    macros = "\n".join(_PREAMBLE.findall(text[: marks[0][0]])) if marks else ""
    answers: dict[str, str] = {}
    for (_, start, question), end in zip(
        marks, [*(mark[0] for mark in marks[1:]), len(text)], strict=False
    ):
        body = text[start:end].strip()
        if question.id in answers:
            answers[question.id] = "this question is answered twice"
        elif (
            question.ask == "proof" and body
        ):  # the lines keep the numbers that they have in the file
            answers[question.id] = (
                macros.replace("\n", " ")
                + "\n" * text.count("\n", 0, start)
                + text[start:end].rstrip()
            )
        else:
            answers[question.id] = final_answer(body)
    return answers


def final_answer(body: str) -> str:
    """What is boxed, or follows "Answer:", or is the one formula; or else all of it."""
    if body.count(r"\boxed") == 1:
        return group_at(body, body.index(r"\boxed") + len(r"\boxed"))[0]
    body = re.split(r"(?im)^\W*(?:final )?answer\W*?:\**", body)[-1].strip()
    formulas = [formula for formula in Source(body).formulas if not formula.plain]
    negated = re.search(r"(?i)\b(?:not|or|never)\b", body)
    return formulas[0].text if len(formulas) == 1 and not negated else body
