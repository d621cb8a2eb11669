"""The folder that a grading writes: all of it or none, and never over the submissions."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from ..errors import BellmanError
from ..render.shown import Document
from . import gradebook
from .gradebook import Gradebook, csv_text
from .students import Result

OWN = ("gradebook.csv", "review.csv", "summary.md", "feedback", "gradescope")
WRITTEN = (*OWN, "results.json")


class Writer:
    def __init__(self, folder: Path, book: Gradebook, stack: ExitStack) -> None:
        def table(name: str) -> TextIO:  # with the mark that tells Excel it is UTF-8
            path = folder / name
            return stack.enter_context(
                path.open("w", encoding="utf-8-sig", errors="replace", newline="")
            )

        self.folder, self.book = folder, book
        self.marks, self.reviews = table("gradebook.csv"), table("review.csv")
        self.marks.write(csv_text([gradebook.gradebook_header(book.assignment)]))
        self.reviews.write(csv_text([gradebook.REVIEW_HEADER]))
        self.names: set[str] = set()

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8", "replace")

    def add(self, result: Result) -> None:
        name = gradebook.file_name(result.student)
        while name.casefold() in self.names:
            name += f"-{self.book.students}"
        self.names.add(name.casefold())
        page = f"feedback/{name}.md"
        self.marks.write(csv_text([gradebook.gradebook_row(result, page)]))
        self.reviews.write(csv_text(gradebook.review_rows(result)))
        self.write(page, gradebook.feedback_page(self.book.title, result))
        self.write(f"gradescope/{name}/results.json", gradebook.gradescope_results(result))

    def finish(self) -> None:
        notes = [*self.book.summary_blocks(), *self.book.warning_blocks()]
        self.write("summary.md", Document(self.book.title, notes).to_markdown())
        if self.book.students == 1:  # where Gradescope looks for it
            shutil.copy(next(self.folder.glob("gradescope/*/results.json")), self.folder)


@contextmanager
def writing(output: Path, source: Path | None, book: Gradebook) -> Iterator[Writer]:
    """Everything is written aside, and moved into place only once all of it is there."""
    try:
        _check_place(output, source)
        output.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=output, prefix=".grading-") as name:
            draft = Path(name)
            with ExitStack() as stack:
                writer = Writer(draft, book, stack)
                yield writer
                writer.finish()
            _replace(output, draft)
    except OSError as error:
        raise BellmanError(f"cannot be written: {error.strerror}", str(output)) from None


def _check_place(output: Path, source: Path | None) -> None:
    if source:
        home, source = output.resolve(), source.resolve()
        if home.is_relative_to(source) or any(source.is_relative_to(home / x) for x in WRITTEN):
            raise BellmanError("the results would go among, or over, the submissions", str(output))
    taken = [name for name in OWN if (output / name).exists()]
    if taken and not {"summary.md", "feedback", "gradescope"} <= set(taken):
        cause = f"has {taken[0]}, which is not from an earlier grading; choose another folder"
        raise BellmanError(cause, str(output))


def _replace(output: Path, draft: Path) -> None:
    """If one move fails, as it does while Excel has the gradebook open, the rest are undone."""
    moves = [(output / name, draft / f"old-{name}") for name in WRITTEN]
    moves += [(draft / name, output / name) for name in WRITTEN]
    with ExitStack() as undo:
        for origin, target in moves:
            if origin.exists():
                origin.rename(target)
                undo.callback(target.rename, origin)
        undo.pop_all()
