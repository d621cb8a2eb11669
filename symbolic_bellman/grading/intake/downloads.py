"""A class's files, as Canvas, Moodle, Gradescope or nbgrader give them, or as a plain folder."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ... import files, limits
from ...errors import BellmanError
from ...model import structured
from ..submissions import CANVAS, MOODLE, Person

METADATA = "submission_metadata.yml"
_CLUTTER = (".", "~$", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "Icon\r")
_CANVAS = re.compile(
    r"(?:(?P<name>\w+?)_)??(?:LATE_)?(?:(?P<id>\d+)|(?P<anon>anon_\w+?))_(?:\d+_.+|text\.html|link\.html)"
)
_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext).*")


class HandedIn(NamedTuple):
    """A student's files and folders, of which nothing is read yet."""

    person: Person
    paths: tuple[Path, ...]
    is_alone: bool = False  # whether the folder that they are in is the student's own too


def entries_of(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith(_CLUTTER))
    except OSError as error:
        raise BellmanError(f"cannot be read: {error.strerror}") from None


def unpack(path: Path, folder: Path) -> Path:
    """Into the folder. The library keeps each name inside it, and makes no links."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if (
                sum(x.file_size for x in members) > limits.DOWNLOAD_BYTES
                or len(members) > limits.DOWNLOAD_FILES
            ):
                raise BellmanError("is too large once unpacked")
            archive.extractall(folder)
    except BellmanError:
        raise
    except Exception as error:  # zipfile has no one kind of error for a damaged file
        raise BellmanError(f"is not a readable zip file ({error})") from None
    return folder


def is_class(folder: Path) -> bool:
    """Whether it holds students, and is not one student's own."""
    entries = entries_of(folder)
    return any(_platforms(x.name) or x.name == METADATA for x in entries)


def students_in(folder: Path, is_unpacked: bool = False) -> Iterator[HandedIn]:
    entries = entries_of(folder)
    while len(entries) == 1 and entries[0].is_dir() and not _platforms(entries[0].name):
        if not (is_unpacked or is_class(entries[0])):
            break
        entries, is_unpacked = entries_of(entries[0]), False  # the folder that it was zipped in
    if metadata := next((x for x in entries if x.name == METADATA), None):
        yield from _of_gradescope(metadata, [x for x in entries if x is not metadata])
        return
    is_download = 2 * sum(bool(_platforms(x.name)) for x in entries) > len(entries)
    students: dict[str, tuple[Person, list[Path]]] = {}
    for path in entries:
        person = _platforms(path.name) if is_download or _MOODLE.fullmatch(path.name) else None
        person = person or Person(path.name if path.is_dir() else path.stem)
        students.setdefault(person.identifier or person.name, (person, []))[1].append(path)
    yield from (HandedIn(person, tuple(paths)) for person, paths in students.values())


def _platforms(name: str) -> Person | None:
    if found := _MOODLE.fullmatch(name):
        is_blind = found["name"] == "Participant"
        return Person(
            f"Participant {found['id']}" if is_blind else found["name"],
            found["id"],
            MOODLE,
            found["id"],
        )
    if (found := _CANVAS.fullmatch(name)) and (found["anon"] or found["name"]):
        if found["anon"]:
            return Person(found["anon"], found["anon"])
        return Person(found["name"], found["id"], CANVAS, found["id"])
    return None


def _of_gradescope(metadata: Path, entries: list[Path]) -> Iterator[HandedIn]:
    """Each member of a group gets its marks."""
    known = structured.mapping(structured.parse(files.read_text(metadata)), METADATA)
    for path in entries:
        own = known.get(path.name)
        members = own.get(":submitters") if isinstance(own, dict) else None
        people = [
            Person(str(x.get(":name") or path.stem), str(x.get(":sid") or x.get(":email") or ""))
            for x in members or ()
            if isinstance(x, dict)
        ]
        yield from (HandedIn(person, (path,)) for person in people or [Person(path.stem)])
