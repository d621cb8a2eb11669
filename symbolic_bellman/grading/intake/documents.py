"""One student's files, read into one submission."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ... import files, limits
from ...errors import BellmanError
from ...model import structured
from ...model.sheets import heading
from ...source.document import Text
from ...source.opening import TRANSCRIBED, opened
from ..answers import as_text
from ..finding import notebooks
from ..finding.labels import path_of
from ..finding.passages import Passages
from ..finding.sections import paths_of
from ..questions import Question
from ..submissions import Person, Submission, Written
from .downloads import HandedIn, entries_of, unpack

MAPPINGS = (".yaml", ".yml", ".json")
MARKDOWN = (".md", ".markdown", ".qmd", ".rmd")
ENDINGS = (".tex", *MARKDOWN, ".ipynb", *MAPPINGS, ".txt", ".rst", *TRANSCRIBED)
_BY_PRODUCTS = (
    ".sty .cls .bib .bbl .blg .aux .log .out .toc .gz .fls .fdb_latexmk .pyc .css .js".split()
)
MOST_FILES, DEEPEST = 200, 6
Answers = Mapping[str, Sequence[Written]]


def from_mapping(person: Person, entries: object, questions: Sequence[Question]) -> Submission:
    if not isinstance(entries, Mapping):
        return Submission(person, {}, "it is not a mapping of `question: answer` entries")
    answers: dict[str, list[Written]] = {}
    by_path = {path: name for name, path in paths_of(questions).items()}
    by_heading = {question.heading: question.id for question in questions}
    for key, value in entries.items():
        is_numbered = re.fullmatch(r"(?i)(?:q|question|problem|exercise)?\W*\d.{0,5}", str(key))
        if own := by_heading.get(heading(str(key))) or (
            is_numbered and by_path.get(path_of(str(key)))
        ):
            answers.setdefault(own, []).append(Written(as_text(value)))
    return Submission(person, answers)


def read_files(handed: HandedIn, questions: Sequence[Question]) -> Submission:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            found = [
                x for path in handed.paths for x in _files(path, path.parent, Path(scratch), 0)
            ]
            if len(found) > MOST_FILES:
                raise BellmanError(f"there are more than {MOST_FILES} files")
        except (BellmanError, OSError) as error:
            return Submission(handed.person, {}, _fault(handed.paths[0], error))
        shared = {path.parent for path in handed.paths if not handed.is_alone}
        return _merged(
            handed.person, [(x, None if root in shared else root) for x, root in found], questions
        )


def _files(path: Path, root: Path, scratch: Path, depth: int) -> Iterator[tuple[Path, Path]]:
    """Each, with the folder from which it may include others."""
    if path.is_symlink() or depth > DEEPEST:
        raise BellmanError("links, and folders nested so deeply, are not read")
    if path.suffix.lower() == ".zip" and path.is_file() and not path.is_relative_to(scratch):
        path = unpack(path, Path(tempfile.mkdtemp(dir=scratch)))
    if path.is_dir():
        yield from (x for own in entries_of(path) for x in _files(own, path, scratch, depth + 1))
    elif path.suffix.lower() not in _BY_PRODUCTS and path.name != "timestamp.txt":
        yield path, root


def _merged(
    person: Person, found: list[tuple[Path, Path | None]], questions: Sequence[Question]
) -> Submission:
    """A source comes before what was made from it, and a main file before its inputs."""
    answers: dict[str, list[Written]] = {}
    faults: list[str] = []
    passed: list[str] = []
    done: set[Path] = set()
    for path, folder in sorted(found, key=lambda own: _turn(own[0])):
        is_complete = all(any(x.text for x in answers.get(q.id, ())) for q in questions)
        is_copy = (
            path.suffix.lower() in TRANSCRIBED
            and answers
            and (is_complete or path.with_suffix("") in done)
        )
        if path.resolve() in done or is_copy:
            continue
        try:
            own, text = _read(path, folder, person, questions)
        except Exception as error:  # whatever one file does, the others are still read
            is_short = (
                path.is_file()
                and path.suffix.lower() in ENDINGS
                and path.stat().st_size < 200
                and "label" in str(error)
            )
            (
                passed
                if is_short and not re.search(rb"\d\.\d|\d/\d|=", path.read_bytes())
                else faults
            ).append(_fault(path, error))
            continue
        done |= {
            path.with_suffix(""),
            *(Path(x.file).resolve() for x in (text.origins if text else ())),
        }
        faults += [
            f"{path.name}, {span.where}: {cause}" for span, cause in (text.missing if text else ())
        ]
        for question, written in own.items():
            answers.setdefault(question, []).extend(written)
    if not answers:
        return Submission(person, {}, next(iter([*faults, *passed]), "no file was handed in"))
    kept = {q: [x for x in own if x.text or x.doubt] or own for q, own in answers.items()}
    return Submission(person, kept, unseen=next(iter(faults), ""))


def _turn(path: Path) -> tuple[bool, bool]:
    is_part = path.suffix.lower() == ".tex" and rb"\begin{document}" not in files.read_bytes(path)
    return path.suffix.lower() in TRANSCRIBED, is_part


def _read(
    path: Path, folder: Path | None, person: Person, questions: Sequence[Question]
) -> tuple[Answers, Text | None]:
    ending = path.suffix.lower()
    if ending not in ENDINGS or not path.is_file():
        raise BellmanError(f"only plain files that end in {', '.join(ENDINGS)} are read")
    is_large = ending in (*TRANSCRIBED, ".ipynb")
    data = files.read_bytes(path, limits.FILE_BYTES if is_large else limits.SUBMISSION_BYTES)
    if ending in MAPPINGS:
        own = from_mapping(person, structured.parse(files.decode(data)), questions)
        if own.problem or not own.answers:
            raise BellmanError(own.problem or "no question's label was found in it")
        return own.answers, None
    if ending == ".ipynb":
        text = notebooks.transcript(files.decode(data), path.name, questions)
    else:
        text = opened(data, str(path.with_suffix(".md") if ending in MARKDOWN else path), folder)
    named = [
        q for q in questions if heading(path.stem).endswith(q.heading) and not q.heading.isdigit()
    ]
    passages = Passages(_by_name(text), questions, named[0] if len(named) == 1 else None)
    return passages.answers(), text


def _by_name(text: Text) -> Text:
    """With no folder in the names that a student will see."""
    origins = (x._replace(file=Path(x.file).name) for x in text.origins)
    return Text(text.characters, text.starts, tuple(origins), text.missing, text.ending)


def _fault(path: Path, error: Exception) -> str:
    cause, line = getattr(error, "cause", error), getattr(error, "line", None)
    return f"{path.name}{f':{line}' if line else ''}: {cause}"
