"""Words by which a student takes back what they have written."""

from __future__ import annotations

import re
from collections.abc import Collection

REVISED = "it may take back its answer"
_REVISING = re.compile(
    r"(?im)(?:^|[.,;:!?(…]|\b(?:but|no|oh|hmm+))\W*(?:actually|rather(?! than)"
    r"|wait(?= *[,.!:…-]| no\b| I\b)"
    r"|(?:edit|update)(?= *[:,-]))\b|[.!?…,] +no,"
    r"|\b(?:correct(?:ion|ed)|erratum|oops|I meant?|mistake|typo|(?:scratch|ignore|disregard) "
    r"(?:that|this|the above|my)|second thoughts?|changed? (?:my|it|that|this) |never ?mind"
    r"|swap(?:ped)?|other way a?round|(?:that|this|above)(?:'s| is| was) (?:wrong|incorrect))"
)


def revises(words: str, names: Collection[str] = ()) -> bool:
    """One of the `names`, such as an action called wait, does not."""
    return any(
        x[0].split()[-1].strip(".,;:(").lower() not in names for x in _REVISING.finditer(words)
    )
