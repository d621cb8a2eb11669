"""A notebook as Markdown, with what its code has printed. The code is not run."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...errors import BellmanError
from ...model.sheets import heading
from ...source.document import PICTURE, Span, Text
from ..questions import Question
from .labels import Labels
from .prompts import SOLUTION, is_asking
from .sections import paths_of

UNRUN = "\\unrun{}"  # stands for code whose result is not known
LONGEST_OUTPUT = 5_000
_ASSIGNMENT = re.compile(r"\s*\w+\s*=\s*(?P<value>[-+*/()\[\]\w\s.,'\"]+?)\s*")
_CALL = re.compile(r"[^\W\d]\s*\(|[^\W\d]\.\w")
_NO_WORK = re.compile(
    r"(?m)#.*|^\s*(?:raise NotImplementedError.*|(?:\w+ *= *)?(?:\.\.\.|None)\s*$|pass$"
    r"|grader\..*|(?:import|from) .*)"
)


def transcript(data: str, file: str, questions: Sequence[Question]) -> Text:
    """Lines count within their cells."""
    try:
        cells = list(_cells(json.loads(data)["cells"], questions))
    except json.JSONDecodeError as error:
        raise BellmanError(f"not a notebook: {error.msg}", line=error.lineno) from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise BellmanError("not a notebook: it has no list of cells with their sources") from None
    lines = (line for cell in cells for line in enumerate(cell.splitlines(keepends=True), 1))
    return Text.of([(x, Span(file, n, 1)) for n, x in lines], file, (), ".md")


def _cells(cells: list[Any], questions: Sequence[Question]) -> Iterator[str]:
    ids = {question.heading: question.id for question in questions}
    is_awaited, has_opened = False, False
    for cell in cells:
        source, graded = "".join(cell["source"]), cell.get("metadata", {}).get("nbgrader", {})
        is_written = cell["cell_type"] != "code" or source.startswith("%%latex")
        text = (
            source.removeprefix("%%latex").replace("\r", "")
            if is_written
            else _result(cell, source)
        )
        is_headed = is_written and bool(re.match(r"\s*(?:<!--.*?-->\s*)*(?:#|\*\*)", text))
        is_prompt = (
            is_written
            and not graded.get("solution")
            and is_asking(text.rpartition("-->")[2] or text)
        )
        if graded.get("solution") and (own := ids.get(heading(str(graded.get("grade_id"))))):
            yield f"\n# Question {own}\n{SOLUTION}\n"
        elif graded.get("solution") or (is_awaited and not is_prompt and not has_opened):
            yield f"\n{SOLUTION}\n"
            has_opened = True
        if is_headed:
            is_labelled = any(x.path for x in Labels(text, paths_of(questions)))
            is_awaited, has_opened = is_prompt and is_labelled, False
        is_test = not is_written and graded.get("grade") and not graded.get("solution")
        is_given = graded.get("locked") and not graded.get("solution")
        if not is_test:
            yield "\n".join(re.findall(r"(?m)^(?:#|\*\*).*", text)) if is_given else text
        yield "\n\n"


def _result(cell: Any, source: str) -> str:
    """What it printed or, if it only gives a name a formula, that formula."""
    printed = "".join(_output(output) for output in cell.get("outputs", ())).strip()
    if printed:
        return printed if len(printed) < LONGEST_OUTPUT else UNRUN
    work = _NO_WORK.sub("", source).strip()
    found = _ASSIGNMENT.fullmatch(work)
    if (
        found
        and "\n" not in work
        and not _CALL.search(work)
        and re.search(r"['\"\d]", found["value"])
    ):
        return work.replace("**", "^").replace("'", "").replace('"', "")
    return UNRUN * bool(work)


def _output(output: Any) -> str:
    data = output.get("data", {})
    if output.get("output_type") == "error":
        return UNRUN
    if any(kind.startswith("image/") for kind in data):
        return f"{PICTURE}\n"
    text = output.get("text", "") if output.get("name") != "stderr" else ""
    own = "".join(
        data.get("text/latex") or data.get("text/markdown") or data.get("text/plain") or text
    )
    return (
        re.sub(r"(?m)^(['\"])(.*)\1$", r"\2", own).replace(
            "**", "^" if "text/markdown" not in data else "**"
        )
        + "\n"
    )
