"""Pandoc, from the export extra."""

from __future__ import annotations

import subprocess

from . import limits
from .errors import BellmanError, missing_extra


def converted(data: bytes, source: str, target: str, *options: str) -> str:
    """A user's document in another format. Pandoc opens no file and no address for it."""
    try:
        import pypandoc
    except ImportError:
        raise missing_extra("export") from None
    command = [pypandoc.get_pandoc_path(), "--sandbox", "-f", source, "-t", target, *options]
    try:
        done = subprocess.run(
            command, input=data, capture_output=True, timeout=limits.SUBMISSION_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise BellmanError("takes too long to convert") from None
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split())[:120]
        raise BellmanError(f"cannot be read as {source}: {cause}")
    return done.stdout.decode(errors="replace")
