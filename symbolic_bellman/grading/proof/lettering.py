"""Makes a student's text readable: formulas typed with no dollars, and names of their own."""

from __future__ import annotations

import re
from dataclasses import replace

from ...check.steps import Step
from ...notation.syntax import factors_of
from ...read.symbols import symbol_of
from ...source.document import Text
from ...source.markup import TEX_ENDINGS

TAKEN = "SXAdbgyzmN"  # as a state, an action, a policy, a return or a count
SPARE = {False: "CML", True: "fhw"}  # for a number, and for a function


def as_typed(text: Text) -> Text:
    """An answer with no delimiters is plain text, even in a LaTeX file."""
    is_delimited = re.search(r"[$%]|\\[\[(]|\\begin", text.characters)
    return replace(text, ending="") if text.ending in TEX_ENDINGS and not is_delimited else text


def relettered(text: Text, first: list[Step], question: str) -> Text:
    """With a spare letter for each name that a `first` step brings in, and that the reader would
    take for a standard one. The question's own letters stay."""
    own = text.characters
    for step in first:
        head, *arguments = factors_of(step.left) if step.left else (None,)
        name = symbol_of(head)
        if not name or step.sign not in "=≐" or name.key not in [*TAKEN]:
            continue
        spare = (x for x in SPARE[bool(arguments)] if not _alone(x).search(f"{own} {question}"))
        if not _alone(name.key).search(question) and (new := next(spare, None)):
            own = _alone(name.key).sub(new, own)
    return replace(text, characters=own)


def _alone(letter: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z\\]){letter}(?![A-Za-z_^])")
