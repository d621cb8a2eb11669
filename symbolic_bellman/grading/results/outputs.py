"""The folder that a grading writes: all of it or none, and with nothing of a person's lost."""

from __future__ import annotations

import json
import shutil
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from filelock import FileLock, Timeout

from ... import files
from ...errors import BellmanError, listed
from ...render.shown import Document
from ..marks import Result
from . import feedback, gradebook, uploads
from .decisions import Decisions, digest, keys_of
from .gradebook import Gradebook, csv_text
from .review import HEADER, Review

TABLES = ("gradebook.csv", "review.csv")
OWN = (*TABLES, "summary.md", "feedback", "gradescope", *uploads.FILES.values())
HIDDEN = ".grading"
RECORD = f"{HIDDEN}/record.json"  # of the files and marks as they were written


class Writer:
    def __init__(self, output: Path, draft: Path, book: Gradebook, stack: ExitStack) -> None:
        self.output, self.draft, self.book, self.stack = output, draft, book, stack
        earlier = _record_in(output)
        self.earlier: Mapping[str, str] = earlier.get("files", {})
        self.decisions = Decisions(output, earlier)
        self.extras = list(dict.fromkeys(x for own in self.decisions.extras.values() for x in own))
        self.review = Review([question.id for question in book.assignment.questions])
        self.files: dict[str, str] = {}
        self.students: dict[str, Any] = {}
        self.tables: dict[str, TextIO] = {}
        self.names, self.entries = gradebook.FileNames(), Counter[str]()
        self.withheld: list[str] = []

    def write(self, name: str, text: str) -> None:
        path, data = self.draft / name, text.encode(errors="replace")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        self.files[name] = digest(data)

    def append(self, name: str, header: Sequence[str], *rows: Sequence[object]) -> None:
        """Our own tables have the mark that tells Excel that they are UTF-8."""
        if name not in self.tables:
            encoding = "utf-8-sig" if name in TABLES else "utf-8"
            file = (self.draft / name).open("w", encoding=encoding, errors="replace", newline="")
            self.tables[name], rows = self.stack.enter_context(file), (header, *rows)
        self.tables[name].write(csv_text(rows))

    def add(self, result: Result) -> Result:
        """It comes back with what a person has decided."""
        self.entries[result.person.key] += 1
        who, name = (
            f"{result.person.key} {self.entries[result.person.key]}",
            self.names.new(result.student),
        )
        page, marks, shown = f"feedback/{name}.md", [], {}
        for own in result.marks:
            mark, key = self.decisions.on(own, keys := keys_of(own, result, who), who)
            marks.append(mark)
            shown[mark.question] = float(f"{mark.points:g}"), *keys
            if mark.review or key in self.decisions.by_key:
                self.review.add(key, mark, result, page)
        result, assignment = result._replace(marks=marks), self.book.assignment
        extras = [self.decisions.extras.get(who, {}).get(x, "") for x in self.extras]
        header = [*gradebook.gradebook_header(assignment), *self.extras]
        self.append("gradebook.csv", header, [*gradebook.gradebook_row(result, page), *extras])
        self.write(page, feedback.page(assignment.title, result))
        self.write(
            f"gradescope/{name}/results.json",
            feedback.for_gradescope(result, assignment.visibility),
        )
        self.students[page] = {"who": who, "student": result.student, "marks": shown}
        if upload := result.person.account and uploads.FILES.get(result.person.platform):
            row = uploads.upload_row(assignment.title, result)
            self.append(upload, list(row), *[list(row.values())] * result.is_final)
            self.withheld += [result.student] * (not result.is_final)
        return result

    def finish(self) -> None:
        rows = list(self.review.rows(self.decisions.by_key))
        self.append("review.csv", HEADER, *([row.get(x, "") for x in HEADER] for row in rows))
        for name, table in self.tables.items():
            table.close()
            self.files[name] = digest((self.draft / name).read_bytes())
        if self.book.students == 1:  # where Gradescope looks for it
            only = next(self.draft.glob("gradescope/*/results.json"))
            self.write("results.json", only.read_text("utf-8"))
        if self.withheld:
            names = listed(self.withheld, 30)
            self.book.warnings.append(
                f"the upload leaves these out until they are reviewed: {names}"
            )
        notes = [*self.book.summary_blocks(), *self.book.warning_blocks()]
        self.write("summary.md", Document(self.book.title, notes).to_markdown())
        self.keep_changed()
        by_key = self.decisions.by_key
        decided = {
            row["key"]: (*by_key[str(row["key"])][:2], row) for row in rows if row["key"] in by_key
        }
        record = {
            "files": self.files,
            "students": self.students,
            "decisions": decided,
            "extras": self.decisions.extras,
        }
        self.write(RECORD, json.dumps(record))

    def keep_changed(self) -> None:
        """Copy aside each file that is about to go, unless it is as we wrote it."""
        changed = []
        for name in sorted({*self.files, *self.earlier}):
            if (path := self.output / name).is_file():
                is_ours = digest(path.read_bytes()) in (
                    self.earlier.get(name),
                    self.files.get(name),
                )
                if not is_ours:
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
