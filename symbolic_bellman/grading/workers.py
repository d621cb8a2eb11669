"""Marks submissions in batches that any executor can run, so that a bad one costs only itself."""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import suppress
from itertools import islice

from .. import limits, processes
from ..errors import BellmanError
from .assignments import Assignment
from .intake.documents import read_files
from .intake.downloads import HandedIn
from .marks import Result
from .students import result_of
from .submissions import Submission

BATCH, BATCHES_AHEAD = 16, 64
TOO_LONG = "it could not be checked within the limits of time and memory"
Batch = list[Submission | HandedIn]
_taken: dict[bytes, Assignment] = {}  # in a worker: the assignment in hand


def results_of(
    assignment: Assignment, submissions: Iterator[Submission | HandedIn], executor: Executor
) -> Iterator[Result]:
    """In order, with only so many batches under way at once."""
    packed = pickle.dumps((assignment.fields, assignment.models))
    running: deque[tuple[Batch, Future[list[Result | None]]]] = deque()

    def oldest() -> Iterator[Result]:
        batch, future = running.popleft()
        if error := future.exception():
            raise BellmanError(f"the workers have stopped: {error!r}")
        for one, result in zip(batch, future.result(), strict=True):
            failed = Submission(one.person, {}, TOO_LONG)
            yield result or result_of(assignment, failed)

    while batch := list(islice(submissions, BATCH)):
        try:
            running.append(
                (batch, executor.submit(_marked, packed, batch, limits.SUBMISSION_SECONDS))
            )
        except RuntimeError as error:
            raise BellmanError(f"the workers have stopped: {error!r}") from None
        if len(running) > BATCHES_AHEAD:
            yield from oldest()
    while running:
        yield from oldest()


def _marked(packed: bytes, batch: Batch, seconds: float) -> list[Result | None]:
    """Each is read and marked in a process that can be ended, whatever the executor is."""
    results: list[Result | None] = []
    while len(results) < len(batch):
        done = len(results)
        with suppress(processes.EndedError), processes.borrowed() as worker:
            worker.call(_take, packed)
            for one in batch[done:]:
                results.append(None)
                results[-1] = worker.call(_result, one, seconds=seconds)
        if len(results) == done:
            raise BellmanError("a process to mark in cannot be started")
    return results


def _take(packed: bytes) -> None:
    if packed not in _taken:
        _taken.clear()
        _taken[packed] = Assignment(*pickle.loads(packed))


def _result(one: Submission | HandedIn) -> Result:
    (assignment,) = _taken.values()
    submission = read_files(one, assignment.questions) if isinstance(one, HandedIn) else one
    return result_of(assignment, submission)
