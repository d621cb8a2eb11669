"""Progress bars for long work. They are off unless the caller turns them on."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import chain
from typing import TypeVar

T = TypeVar("T")
QUIET_SECONDS = 1.0
_shown = ContextVar("progress", default=False)


@contextmanager
def show_progress() -> Iterator[None]:
    """Inside this block, work that lasts over a second draws a bar on a terminal's stderr."""
    token = _shown.set(True)
    try:
        yield
    finally:
        _shown.reset(token)


def tracked(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    return _with_late_bar(iter(items), label, total) if _shown.get() else items


@contextmanager
def announced(label: str, is_long: bool) -> Iterator[None]:
    """For one call into a library, during which no bar could appear."""
    with ExitStack() as stack:
        if is_long and _shown.get():
            from tqdm import tqdm

            stack.enter_context(tqdm(desc=label, bar_format="{desc}", leave=False, disable=None))
        yield


def _with_late_bar(items: Iterator[T], label: str, total: int | None) -> Iterator[T]:
    start = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - start > QUIET_SECONDS:
            from tqdm import tqdm

            rest = chain([item], items)
            yield from tqdm(rest, label, total, leave=False, initial=done, disable=None)
            return
        yield item
