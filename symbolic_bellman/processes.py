"""Calls in another process, which ends when a call takes too long or this process is gone.

The pools of `multiprocessing` will not do: they cannot start within a daemon, such as a Dask
worker, and on some platforms they run the user's script again.
"""

from __future__ import annotations

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")
_idle: list[Worker] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


class EndedError(Exception):
    """The process ran out of time, or died."""


class Worker:
    def __init__(self, *modules: str) -> None:
        """It imports these modules while it waits for the first call."""
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def call(self, function: Callable[..., T], *arguments: Any, seconds: float = 0) -> T:
        request = pickle.dumps((function, arguments))
        try:
            pickle.dump((request, seconds), self.process.stdin)
            self.process.stdin.flush()
            result: T = pickle.load(self.process.stdout)
        except Exception as error:  # a dying library may write anything into the pipe
            raise EndedError from error
        return result

    def end(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


def warm_up(*modules: str) -> None:
    if not _idle:
        _idle.append(Worker(*modules))


@contextmanager
def borrowed() -> Iterator[Worker]:
    try:
        worker = _idle.pop()
    except IndexError:
        worker = Worker()
    if worker.process.poll() is not None:
        worker = Worker()
    try:
        yield worker
    except BaseException:
        worker.end()
        raise
    _idle.append(worker)


def end_all_but_one() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop(1).end()


def _serve() -> NoReturn:
    requests = SimpleQueue[tuple[bytes, float]]()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.set_int_max_str_digits(0)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    for module in sys.argv[1:]:
        import_module(module)
    threading.Thread(target=listen, daemon=True).start()
    while True:
        request, seconds = requests.get()
        if seconds:  # this timer runs even while a library holds the interpreter
            faulthandler.dump_traceback_later(seconds, exit=True)
        function, arguments = pickle.loads(request)
        result = function(*arguments)
        faulthandler.cancel_dump_traceback_later()
        answers.write(pickle.dumps(result))
        answers.flush()


if __name__ == "__main__":
    try:
        _serve()
    finally:
        os._exit(1)
