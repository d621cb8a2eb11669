"""Reading and writing users' files."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from . import limits
from .errors import BellmanError

if TYPE_CHECKING:
    import zipfile

PathLike = str | os.PathLike[str]
GALLERY = Path(__file__).parent / "derivations"
_used = ContextVar[dict[tuple[int, int], str]]("used")


@contextmanager
def keeping_inputs() -> Iterator[None]:
    """Inside this block, no file that has been read or written is written over."""
    token = _used.set({})
    try:
        yield
    finally:
        _used.reset(token)


def _identity(file: PathLike | int) -> tuple[int, int]:
    status = os.stat(file)
    return status.st_dev, status.st_ino


def refuse_if_used(path: Path) -> None:
    if path.is_file() and (use := _used.get({}).get(_identity(path))):
        raise BellmanError(f"the output would overwrite {use}", str(path))


def read_bytes(path: PathLike, most: int = limits.FILE_BYTES) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return read_stream(file, str(path), most)
    except OSError as error:
        raise BellmanError(f"cannot be read: {error.strerror}", str(path)) from None


def read_stream(stream: BinaryIO, name: str, most: int = limits.FILE_BYTES) -> bytes:
    with suppress(io.UnsupportedOperation):
        _used.get({})[_identity(stream.fileno())] = "an input"
    data = stream.read(most + 1)
    if len(data) > most:
        raise BellmanError(f"is larger than the limit of {most:,} bytes", name)
    return data


def decode(data: bytes) -> str:
    """Text with plain line ends, from UTF-8, Windows-1252, or what a byte-order mark says."""
    import logging

    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").disabled = True  # it logs to standard error
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise BellmanError("is not text, or is UTF-16 with no byte-order mark; save it as UTF-8")
    return re.sub("\r\n?", "\n", text)


def unzipped(data: bytes) -> zipfile.ZipFile:
    import zipfile

    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
        raise BellmanError(f"is larger than {limits.UNPACKED_BYTES:,} bytes once unpacked")
    return archive


def read_text(path: PathLike, most: int = limits.FILE_BYTES) -> str:
    try:
        return decode(read_bytes(path, most))
    except BellmanError as error:
        raise BellmanError(error.cause, str(path)) from None


def write(path: PathLike, content: str | bytes | Iterable[str]) -> None:
    """Write the whole file or nothing."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        refuse_if_used(Path(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                pieces = [content] if isinstance(content, str | bytes) else content
                file.writelines(x.encode() if isinstance(x, str) else x for x in pieces)
            draft.replace(target)
            _used.get({})[_identity(target)] = "another output"
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BellmanError(f"cannot be written: {error.strerror}", str(path)) from None


def gallery() -> Path:
    """The folder of example models and assignments, in a wheel or in a checkout."""
    return GALLERY if GALLERY.is_dir() else GALLERY.parent.with_name(GALLERY.name)


def find(path: PathLike) -> Path:
    """The path itself or, for a missing `derivations/...`, that file of the gallery."""
    given = Path(path)
    if not given.exists() and given.parts[:1] == (GALLERY.name,):
        shipped = gallery().joinpath(*given.parts[1:])
        if shipped.exists():
            return shipped
    return given
