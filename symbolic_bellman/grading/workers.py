"""Marks submissions in batches that any executor can run, so that a bad one costs only itself."""

from __future__ import annotations

import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import lru_cache
from itertools import islice

from .. import limits
from ..errors import BellmanError
from .assignments import Assignment
from .students import Result, Submission, result_of

BATCH, BATCHES_AHEAD = 16, 64
Batch = list[Submission]


class Workers:
    """`start` gives the executor, and another if a process of that one dies."""

    def __init__(self, assignment: Assignment, start: Callable[[], Executor]) -> None:
        self.assignment, self.start, self.executor = assignment, start, start()
        self.packed = pickle.dumps((assignment.fields, assignment.models))

    def results(self, submissions: Iterator[Submission]) -> Iterator[Result]:
        """In order, with only so many batches under way at once."""
        running: deque[tuple[Batch, Future[list[Result]]]] = deque()
        while batch := list(islice(submissions, BATCH)):
            running.append((batch, self.submit(batch)))
            if len(running) > BATCHES_AHEAD:
                yield from self.collected(*running.popleft())
        while running:
            yield from self.collected(*running.popleft())

    def submit(self, batch: Batch) -> Future[list[Result]]:
        try:
            return self.executor.submit(_marked, self.packed, batch)
        except BrokenExecutor as error:
            broken, self.executor = self.executor, self.start()
            if self.executor is broken:
                raise BellmanError(f"the executor has stopped: {error}") from None
            return self.executor.submit(_marked, self.packed, batch)

    def collected(self, batch: Batch, future: Future[list[Result]]) -> list[Result]:
        return list(map(self.alone, batch)) if future.exception() else future.result()

    def alone(self, submission: Submission) -> Result:
        future = self.submit([submission])
        if error := future.exception():
            problem = f"it could not be checked: its worker failed with {type(error).__name__}"
            return result_of(self.assignment, submission._replace(problem=problem))
        return future.result()[0]


@lru_cache(maxsize=64)
def _unpacked(packed: bytes, thread: int) -> Assignment:
    """One for each thread, since marking fills the models' caches."""
    return Assignment.of(*pickle.loads(packed))


def _marked(packed: bytes, batch: Batch) -> list[Result]:
    assignment = _unpacked(packed, threading.get_ident())
    return [in_time(assignment, submission) for submission in batch]


def in_time(assignment: Assignment, submission: Submission) -> Result:
    """Limits on size and work bound every answer. Where it can, a timer stands behind them."""
    is_main = threading.current_thread() is threading.main_thread()
    if not (is_main and hasattr(signal, "setitimer")):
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
