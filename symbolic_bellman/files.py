"""Reading and writing users' files."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import BinaryIO

from . import limits
from .errors import BellmanError

PathLike = str | os.PathLike[str]
GALLERY = Path(__file__).parent / "derivations"


def read_bytes(path: PathLike, most: int = limits.FILE_BYTES) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return read_stream(file, str(path), most)
    except OSError as error:
        raise BellmanError(f"cannot be read: {error.strerror}", str(path)) from None


def read_stream(stream: BinaryIO, name: str, most: int = limits.FILE_BYTES) -> bytes:
    data = stream.read(most + 1)
    if len(data) > most:
        raise BellmanError(f"is larger than the limit of {most:,} bytes", name)
    return data


def decode(data: bytes) -> str:
    """Text with plain line ends, from UTF-8, Windows-1252, or what a byte-order mark says."""
    from bs4.dammit import UnicodeDammit

    data = data or b"\n"  # it would log a warning on an empty file
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise BellmanError("is not text, or is UTF-16 with no byte-order mark; save it as UTF-8")
    return re.sub("\r\n?", "\n", text)


def read_text(path: PathLike, most: int = limits.FILE_BYTES) -> str:
    try:
        return decode(read_bytes(path, most))
    except BellmanError as error:
        raise BellmanError(error.cause, str(path)) from None


def write(path: PathLike, content: str | bytes) -> None:
    """Write the whole file or nothing."""
    target = Path(path)
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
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
