"""Grades a class: submissions in, a gradebook out."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .. import files, processes
from ..errors import BellmanError, listed, located
from ..model import sheets
from ..progress import tracked
from .assignments import Assignment, load_assignment
from .intake.documents import from_mapping
from .intake.downloads import HandedIn, students_in, unpack
from .intake.exports import read_export
from .results.gradebook import Gradebook
from .results.outputs import writing
from .rosters import Roster
from .submissions import Person, Submission
from .workers import results_of


def grade(
    assignment: Assignment | files.PathLike,
    submissions: Any,
    output: files.PathLike | None = None,
    *,
    executor: Executor | None = None,
    jobs: int | None = 1,
    keep: bool = True,
    roster: files.PathLike | None = None,
    student: str | None = None,
) -> Gradebook:
    """`submissions` is an export, a zip, a folder, one file, or {student: {question: answer}}.

    With `student`, all of it is that one student's. A `roster` gives the real names and ids.
    The work goes to `executor`, or else to `jobs` processes (None: one for each core). With
    `keep=False` the marks go only to the files under `output`, and memory stays flat.
    """
    assignment = assignment if isinstance(assignment, Assignment) else load_assignment(assignment)
    if jobs is not None and jobs < 1:
        raise BellmanError("the number of jobs must be at least 1")
    book, known = Gradebook(assignment, []), Roster(roster) if roster else None
    source = files.find(submissions) if isinstance(submissions, str | os.PathLike) else None
    with ExitStack() as stack:
        with located(str(submissions) if source else None):
            found = (
                _read(source, book, student, stack) if source else _given(submissions, assignment)
            )
            pending = (x._replace(person=known.match(x.person)) if known else x for x in found)
            if not (first := list(islice(pending, 2))):
                raise BellmanError("there are no submissions")
        writer = stack.enter_context(writing(Path(output), source, book)) if output else None
        if not executor:
            stack.callback(processes.end_all_but_one)
            executor = ThreadPoolExecutor(jobs or os.cpu_count())
            stack.callback(executor.shutdown, wait=False, cancel_futures=True)
        seen = Counter[str]()
        for marked in tracked(results_of(assignment, chain(first, pending), executor), "students"):
            result = writer.add(marked) if writer else marked
            seen[result.person.key] += 1
            book.count(result)
            if keep or len(first) == 1:
                book.results.append(result)
        if twice := [name for name, count in seen.items() if count > 1]:
            names = listed(twice, 30)
            book.warnings.append(f"these appear more than once, and each entry was graded: {names}")
        book.warnings += known.warnings() if known else ()
    return book


def _given(source: Any, assignment: Assignment) -> Iterable[Submission]:
    pairs = source.items() if isinstance(source, Mapping) else source
    return (from_mapping(Person(str(name)), own, assignment.questions) for name, own in pairs)


def _read(
    path: Path, book: Gradebook, student: str | None, stack: ExitStack
) -> Iterable[Submission | HandedIn]:
    if not path.exists():
        raise BellmanError("there is no such file or folder")
    ending = "" if path.is_dir() else path.suffix.lower()
    if student is None and ending in sheets.ENDINGS:
        return read_export(path, book.assignment.questions, book.warnings)
    if student is None and ending == ".zip":
        return students_in(unpack(path, Path(stack.enter_context(TemporaryDirectory()))), True)
    if student is None and path.is_dir():
        return students_in(path.resolve())  # a worker may have another working folder
    return [HandedIn(Person(student or path.stem), (path.resolve(),), is_alone=True)]
