"""The one kind of error that bad input raises."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class BellmanError(ValueError):
    """Bad input, with the file and line where they are known."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        if self.file and self.line:
            return f"{self.file}:{self.line}: {self.cause}"
        place = self.file or (f"line {self.line}" if self.line else "")
        return f"{place}: {self.cause}" if place else self.cause


class UnreadableError(BellmanError):
    """A formula that is not understood. `offset` counts characters into its text."""

    def __init__(self, cause: str, offset: int | None = None) -> None:
        super().__init__(cause)
        self.offset = offset


class TooLargeError(UnreadableError):
    """Input past one of the limits in `limits`."""


@contextmanager
def located(file: str | None = None, line: int | None = None) -> Iterator[None]:
    """Give a place to any error inside that has none yet."""
    try:
        yield
    except BellmanError as error:
        if error.file is None:
            error.file, error.line = file, error.line or line
        raise


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest if texts else "none"


def unknown(kind: str, name: object, known: Iterable[object]) -> str:
    """The message for a name that is not among those known."""
    choices = [str(choice) for choice in known]
    close = get_close_matches(str(name), choices, n=1)
    hint = f'did you mean "{close[0]}"?' if close else f"the choices are: {listed(choices)}"
    return f'unknown {kind} "{name}"; {hint}'


def missing_extra(extra: str) -> BellmanError:
    return BellmanError(
        f'this needs the "{extra}" extra; in the project folder, run: pip install ".[{extra}]"'
    )


def no_glyph(
    character: str, advice: str = "install one that does", fonts: str = "no installed font"
) -> BellmanError:
    return BellmanError(f'{fonts} has "{character}" (U+{ord(character):04X}); {advice}')
