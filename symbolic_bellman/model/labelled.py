"""A pandas Series or DataFrame as a mapping, to be read by label. Pandas is not imported."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

from ..errors import BellmanError


def is_labelled(item: object) -> bool:
    return hasattr(item, "iloc")


def by_label(item: Any, names: Container[str] | None = None) -> Any:
    """Labels that pandas made up, and that are not these names, only give the order.

    Missing entries are left out. Anything that is not of pandas is returned as it is.
    """
    if not is_labelled(item):
        return item
    if not item.index.is_unique:
        raise BellmanError(f'the label "{item.index[item.index.duplicated()][0]}" is repeated')
    is_frame = item.ndim > 1
    entries = [row for _, row in item.iterrows()] if is_frame else item.tolist()
    is_made_up = type(item.index).__name__ == "RangeIndex" and item.index.step == 1
    if is_made_up and names is not None and not all(str(n) in names for n in item.index):
        return entries
    is_missing = item.isna().all(axis=1) if is_frame else item.isna()
    rows = zip(item.index, entries, is_missing, strict=True)
    return {label: entry for label, entry, is_left_out in rows if not is_left_out}
