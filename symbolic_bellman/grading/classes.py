"""Grades a class: submissions in, a gradebook out."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

from .. import files, processes
from ..errors import BellmanError, listed, located
from ..model import sheets
from ..progress import tracked
from .assignments import Assignment, load_assignment
from .exports import read_export
from .folders import HandedIn, from_mapping, read_file, read_folder
from .gradebook import Gradebook
from .outputs import writing
from .students import Submission
from .workers import results_of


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
    source = files.find(submissions) if isinstance(submissions, str | os.PathLike) else None
    with located(str(submissions) if source else None):
        pending = iter(_read(source, book) if source else _given(submissions, assignment))
        if not (first := list(islice(pending, 2))):
            raise BellmanError("there are no submissions")
    with ExitStack() as stack:
        writer = stack.enter_context(writing(Path(output), source, book)) if output else None
        if not executor:
            stack.callback(processes.end_all_but_one)
            executor = ThreadPoolExecutor(jobs or os.cpu_count())
            stack.callback(executor.shutdown, wait=False, cancel_futures=True)
        seen = Counter[str]()
        for marked in tracked(results_of(assignment, chain(first, pending), executor), "students"):
            result = writer.add(marked) if writer else marked
            seen[result.key] += 1
            book.count(result)
            if keep or len(first) == 1:
                book.results.append(result)
        if twice := [name for name, count in seen.items() if count > 1]:
            names = listed(twice, 30)
            book.warnings.append(f"these appear more than once, and each entry was graded: {names}")
    return book


def _given(source: Any, assignment: Assignment) -> Iterable[Submission]:
    pairs = source.items() if isinstance(source, Mapping) else source
    return (from_mapping(str(name), answers, assignment.questions) for name, answers in pairs)


def _read(path: Path, book: Gradebook) -> Iterable[Submission | HandedIn]:
    if path.is_dir():
        return read_folder(path)
    if not path.is_file():
        raise BellmanError("there is no such file or folder")
    if path.suffix.lower() in sheets.ENDINGS:
        return read_export(path, book.assignment.questions, book.warnings)
    return [read_file(path)]
