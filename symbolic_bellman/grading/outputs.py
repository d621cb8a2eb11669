"""The folder that a grading writes: all of it or none, and with nothing of a person's lost."""

from __future__ import annotations

import json
import shutil
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from filelock import FileLock, Timeout

from .. import files
from ..errors import BellmanError, listed
from ..render.shown import Document
from . import gradebook
from .decisions import decisions_in, digest
from .gradebook import Gradebook, csv_text
from .students import Result

TABLES = ("gradebook.csv", "review.csv")
OWN = (*TABLES, "summary.md", "feedback", "gradescope")
HIDDEN = ".grading"
RECORD = f"{HIDDEN}/record.json"  # of the files and marks as they were written


class Writer:
    def __init__(self, output: Path, draft: Path, book: Gradebook, stack: ExitStack) -> None:
        def table(name: str) -> TextIO:  # with the mark that tells Excel it is UTF-8
            path = draft / name
            return stack.enter_context(
                path.open("w", encoding="utf-8-sig", errors="replace", newline="")
            )

        self.output, self.draft, self.book = output, draft, book
        earlier = _record_in(output)
        self.earlier: Mapping[str, str] = earlier.get("files", {})
        self.decisions = decisions_in(output, earlier.get("students", {}))
        self.files: dict[str, str] = {}
        self.students: dict[str, Any] = {}
        self.marks, self.reviews = map(table, TABLES)
        self.marks.write(csv_text([gradebook.gradebook_header(book.assignment)]))
        self.reviews.write(csv_text([gradebook.REVIEW_HEADER]))
        self.names: set[str] = set()
        self.entries = Counter[str]()

    def write(self, name: str, text: str) -> None:
        path, data = self.draft / name, text.encode(errors="replace")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        self.files[name] = digest(data)

    def add(self, result: Result) -> Result:
        """It comes back with what a person has decided."""
        self.entries[result.key] += 1
        who, marks = f"{result.key} {self.entries[result.key]}", []
        for mark in result.marks:
            decision = self.decisions.get((who, mark.question))
            marks.append(decision.on(mark) if decision else mark)
            if decision and decision.answer == digest(mark.answer):
                del self.decisions[who, mark.question]
        result = result._replace(marks=marks)
        name = gradebook.file_name(result.student)
        while name.casefold() in self.names:
            name += f"-{self.book.students + 1}"
        self.names.add(name.casefold())
        page = f"feedback/{name}.md"
        self.marks.write(csv_text([gradebook.gradebook_row(result, page)]))
        self.reviews.write(csv_text(gradebook.review_rows(result, page)))
        self.write(page, gradebook.feedback_page(self.book.title, result))
        self.write(f"gradescope/{name}/results.json", gradebook.gradescope_results(result))
        shown = {x.question: (float(f"{x.points:g}"), digest(x.answer)) for x in marks}
        self.students[page] = {"who": who, "student": result.student, "marks": shown}
        return result

    def finish(self) -> None:
        for table in (self.marks, self.reviews):
            table.close()
        self.files |= {name: digest((self.draft / name).read_bytes()) for name in TABLES}
        if self.book.students == 1:  # where Gradescope looks for it
            only = next(self.draft.glob("gradescope/*/results.json"))
            self.write("results.json", only.read_text("utf-8"))
        notes = [*self.book.summary_blocks(), *self.book.warning_blocks()]
        self.write("summary.md", Document(self.book.title, notes).to_markdown())
        self.keep_changed()
        self.write(RECORD, json.dumps({"files": self.files, "students": self.students}))

    def keep_changed(self) -> None:
        """Copy aside each file that is about to go, unless it is as we wrote it."""
        changed = []
        for name in sorted({*self.files, *self.earlier}):
            if (path := self.output / name).is_file():
                is_ours = digest(path.read_bytes()) in (
                    self.earlier.get(name),
                    self.files.get(name),
                )
                if not is_ours or (self.decisions and name in TABLES):
                    changed.append(name)
        if not changed:
            return
        kept = next(x for n in count(1) if not (x := self.output / "kept" / str(n)).exists())
        for name in changed:
            (kept / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self.output / name, kept / name)
        self.book.warnings.append(
            f"the earlier {listed(changed, 4)} may hold a person's work; see {kept}"
        )


def _record_in(output: Path) -> dict[str, Any]:
    """With none, every file that is about to go is kept."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        record: dict[str, Any] = json.loads((output / RECORD).read_bytes())
        if all(
            x.split("/")[0] in (*OWN, "results.json") and ".." not in x for x in record["files"]
        ):
            return record
    return {}


@contextmanager
def writing(output: Path, source: Path | None, book: Gradebook) -> Iterator[Writer]:
    """Everything is written aside, and moved into place only once all of it is there."""
    draft = output / HIDDEN / "draft"
    try:
        _check_place(output, source)
        draft.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(draft.with_name("lock"), timeout=0), ExitStack() as stack:
            shutil.rmtree(draft, ignore_errors=True)  # of a run that was killed
            draft.mkdir()
            stack.callback(shutil.rmtree, draft, ignore_errors=True)
            writer = Writer(output, draft, book, stack)
            yield writer
            writer.finish()
            _replace(output, draft, [*TABLES, *writer.earlier, *writer.files])
    except Timeout:
        raise BellmanError("another grading is writing here", str(output)) from None
    except OSError as error:
        raise BellmanError(f"cannot be written: {error.strerror}", str(output)) from None


def _check_place(output: Path, source: Path | None) -> None:
    if source:
        home, source = output.resolve(), source.resolve()
        places = (home / name for name in (*OWN, "results.json"))
        if home.is_relative_to(source) or any(map(source.is_relative_to, places)):
            raise BellmanError("the results would go among, or over, the submissions", str(output))
    for name in (*OWN, "results.json"):
        files.refuse_if_used(output / name)
    taken = [name for name in OWN if (output / name).exists()]
    is_ours = (output / RECORD).exists() or {"summary.md", "feedback", "gradescope"} <= set(taken)
    if taken and not is_ours:
        cause = f"has {taken[0]}, which is not from an earlier grading; choose another folder"
        raise BellmanError(cause, str(output))


def _replace(output: Path, draft: Path, names: Collection[str]) -> None:
    """If one move fails, as it does while Excel has the gradebook open, the rest are undone."""
    with ExitStack() as undo:
        for n, name in enumerate(dict.fromkeys(names)):
            for origin, target in (
                (output / name, draft / f"old-{n}"),
                (draft / name, output / name),
            ):
                if origin.is_file():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    origin.rename(target)
                    undo.callback(target.rename, origin)
        undo.pop_all()
    for folder in (output / "gradescope").iterdir():
        with suppress(OSError):
            folder.rmdir()  # only an empty one
