"""Grades a class, in batches that any executor can run."""

from __future__ import annotations

import os
import pickle
import shutil
import signal
import tempfile
import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from .. import files, limits
from ..document.shown import Document
from ..errors import BellmanError, listed, located
from ..model import sheets
from ..progress import tracked
from . import gradebook
from .assignments import Assignment, load_assignment
from .exports import read_export
from .folders import from_mapping, read_file, read_folder
from .gradebook import Gradebook, csv_text
from .students import Result, Submission, result_of

BATCH, BATCHES_AHEAD = 16, 64
WRITTEN = ("gradebook.csv", "review.csv", "summary.md", "feedback", "gradescope", "results.json")


def grade(
    assignment: Assignment | files.PathLike,
    submissions: Any,
    output: files.PathLike | None = None,
    *,
    executor: Executor | None = None,
    jobs: int | None = 1,
    keep: bool = True,
) -> Gradebook:
    """`submissions` is a CSV or xlsx export, a folder, one file, or {student: {question: answer}}.

    The work goes to `executor`, or else to `jobs` processes (None: one for each core). With
    `keep=False` the marks go only to the files under `output`, and memory stays flat.
    """
    assignment = assignment if isinstance(assignment, Assignment) else load_assignment(assignment)
    if jobs is not None and jobs < 1:
        raise BellmanError("the number of jobs must be at least 1")
    book = Gradebook(assignment, [])
    pending = iter(_submissions(submissions, assignment, book.warnings))
    first = list(islice(pending, 2 * BATCH))
    if not first:
        raise BellmanError(
            "there are no submissions",
            str(submissions) if isinstance(submissions, str | os.PathLike) else None,
        )
    with ExitStack() as stack:
        if executor is None and jobs != 1 and len(first) == 2 * BATCH:
            executor = stack.enter_context(ProcessPoolExecutor(jobs))
        writer = stack.enter_context(_writing(Path(output), submissions, book)) if output else None
        seen = Counter[str]()
        for result in tracked(_results(assignment, chain(first, pending), executor), "students"):
            seen[(result.identifier or result.student).casefold()] += 1
            book.count(result)
            book.results += [result] * (keep or len(first) == 1)
            if writer:
                writer.add(result)
        if twice := [name for name, count in seen.items() if count > 1]:
            book.warnings.append(
                f"these students appear more than once, and each entry was graded: {listed(twice, 30)}"
            )
    return book


def _submissions(source: Any, assignment: Assignment, warnings: list[str]) -> Iterable[Submission]:
    questions = assignment.questions
    if not isinstance(source, str | os.PathLike):
        pairs = source.items() if isinstance(source, Mapping) else source
        return (Submission(str(name), from_mapping(answers, questions)) for name, answers in pairs)
    path = files.find(source)
    with located(str(source)):
        if path.is_dir():
            return read_folder(path, questions, warnings)
        if not path.is_file():
            raise BellmanError("there is no such file or folder")
        return (
            read_export(path, questions, warnings)
            if path.suffix.lower() in sheets.ENDINGS
            else [read_file(path, questions)]
        )


def _results(
    assignment: Assignment, submissions: Iterator[Submission], executor: Executor | None
) -> Iterator[Result]:
    """In order, with only so many batches under way at once."""
    if executor is None:
        yield from (_in_time(assignment, submission) for submission in submissions)
        return
    packed = pickle.dumps((assignment.fields, assignment.models))
    running: deque[Future[list[Result]]] = deque()
    while batch := list(islice(submissions, BATCH)):
        running.append(executor.submit(_batch, packed, batch))
        if len(running) > BATCHES_AHEAD:
            yield from running.popleft().result()
    while running:
        yield from running.popleft().result()


@lru_cache(maxsize=4)
def _unpacked(packed: bytes) -> Assignment:
    return Assignment.of(*pickle.loads(packed))


def _batch(packed: bytes, submissions: list[Submission]) -> list[Result]:
    return [_in_time(_unpacked(packed), submission) for submission in submissions]


def _in_time(assignment: Assignment, submission: Submission) -> Result:
    """Limits on size and work bound every answer. Where it can, a timer stands behind them."""
    if threading.current_thread() is not threading.main_thread() or not hasattr(
        signal, "setitimer"
    ):
        return result_of(assignment, submission)

    def stop(*_: object) -> None:
        raise TimeoutError("it takes too long")

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, limits.SUBMISSION_SECONDS, limits.SUBMISSION_SECONDS)
    try:
        return result_of(assignment, submission)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


class _Writer:
    def __init__(self, folder: Path, book: Gradebook, stack: ExitStack) -> None:
        self.folder, self.book = folder, book
        self.marks, self.reviews = (
            stack.enter_context((folder / name).open("w", encoding="utf-8-sig", newline=""))
            for name in WRITTEN[:2]
        )
        self.marks.write(csv_text([gradebook.gradebook_header(book.assignment)]))
        self.reviews.write(csv_text([gradebook.REVIEW_HEADER]))
        self.names: set[str] = set()
        (folder / "feedback").mkdir()

    def add(self, result: Result) -> None:
        name = gradebook.file_name(result.student)
        while name.casefold() in self.names:
            name += f"-{self.book.students}"
        self.names.add(name.casefold())
        self.marks.write(csv_text([gradebook.gradebook_row(result, f"feedback/{name}.md")]))
        self.reviews.write(csv_text(gradebook.review_rows(result)))
        (self.folder / "feedback" / f"{name}.md").write_text(
            gradebook.feedback_page(self.book.title, result), "utf-8"
        )
        (own := self.folder / "gradescope" / name).mkdir(parents=True)
        (own / "results.json").write_text(gradebook.gradescope_results(result), "utf-8")


@contextmanager
def _writing(output: Path, submissions: Any, book: Gradebook) -> Iterator[_Writer]:
    """Everything is written aside, and moved into place only once all of it is there."""
    if isinstance(submissions, str | os.PathLike):
        source, home = files.find(submissions).resolve(), output.resolve()
        if home.is_relative_to(source) or any(
            source.is_relative_to(home / name) for name in WRITTEN
        ):
            raise BellmanError("the results would go among, or over, the submissions", str(output))
    if not (output / "summary.md").exists() and (
        taken := [name for name in WRITTEN[:-1] if (output / name).exists()]
    ):
        raise BellmanError(
            f"has {taken[0]}, which is not from an earlier grading; choose another folder",
            str(output),
        )
    try:
        output.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=output, prefix=".grading-") as name:
            draft = Path(name)
            with ExitStack() as stack:
                yield _Writer(draft, book, stack)
            notes = [*book.summary_blocks(), *book.warning_blocks()]
            (draft / "summary.md").write_text(Document(book.title, notes).to_markdown(), "utf-8")
            if book.students == 1:  # where Gradescope looks for it
                shutil.copy(next(draft.glob("gradescope/*/results.json")), draft)
            for entry in WRITTEN:
                if (output / entry).exists():
                    (output / entry).rename(draft / f"old-{entry}")
                if (draft / entry).exists():
                    (draft / entry).rename(output / entry)
    except OSError as error:
        raise BellmanError(f"cannot be written: {error.strerror}", str(output)) from None
