"""Keeps Python's search for reference cycles from slowing work that makes millions of objects."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_BETWEEN_SEARCHES = 200_000


@contextmanager
def seldom_collected() -> Iterator[None]:
    """By default the search takes half of loading a large model, and a quarter of a long check."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, OBJECTS_BETWEEN_SEARCHES), *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)
