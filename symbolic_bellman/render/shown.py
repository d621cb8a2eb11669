"""What every result can do: print itself, typeset itself in Jupyter, and be saved."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from .. import files
from ..errors import BellmanError, unknown
from . import markdown, terminal, tex
from .blocks import Block, Equations, Figure
from .pictures import can_draw, embedded, picture

ENDINGS = (".txt", ".tex", ".md", ".html", ".pdf", ".docx")


def check_target(path: files.PathLike) -> None:
    files.refuse_if_used(Path(path))
    if (ending := Path(path).suffix.lower()) not in ENDINGS:
        raise BellmanError(unknown("file ending", ending, ENDINGS), str(path))


class Shown(ABC):
    title = ""

    @abstractmethod
    def blocks(self) -> Sequence[Block]: ...

    def __str__(self) -> str:
        return terminal.for_output("\n".join(self.lines()))

    def lines(self) -> Iterable[str]:
        return terminal.lines(self.title, self.blocks())

    def __repr__(self) -> str:
        return str(self)

    def __getstate__(self) -> dict[str, Any]:
        """Without what can be worked out again."""
        kind = type(self)
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(kind, name, None), cached_property)
        }

    def to_latex(self, standalone: bool = False) -> str:
        """A fragment to \\input or, with `standalone`, a whole document."""
        return tex.render(self.title, self.blocks(), standalone)

    def to_markdown(self) -> str:
        return markdown.render(self.title, self.blocks())

    def _repr_markdown_(self) -> str:
        return markdown.render(self.title, self.blocks(), embedded)

    def _repr_latex_(self) -> str | None:
        """For viewers with no Markdown: the equations alone."""
        found = [block.lines for block in self.blocks() if isinstance(block, Equations)]
        return "\n".join(f"$${markdown.equations(lines)}$$" for lines in found) or None

    def save(self, path: files.PathLike, fragment: bool = False) -> None:
        """The ending picks the format. Figures for LaTeX and Markdown go beside the file."""
        target = Path(path)
        ending = target.suffix.lower()
        content: str | bytes | Iterable[str]
        drawn: list[Figure] = []

        def image(figure: Figure, kind: str) -> str | None:
            if not can_draw():
                return None
            drawn.append(figure)
            name = re.sub(r"[^A-Za-z0-9-]", "-", f"{target.stem}-{len(drawn)}") + f".{kind}"
            files.write(target.with_name(name), picture(figure, kind))
            return name

        check_target(path)
        if ending == ".tex":
            content = tex.render(self.title, self.blocks(), not fragment, lambda f: image(f, "pdf"))
        elif ending == ".txt":
            content = (f"{line}\n" for line in self.lines())
        elif ending == ".md":
            content = markdown.render(self.title, self.blocks(), lambda f: image(f, "png"))
        else:
            from .export import export

            content = export(self.title, self.blocks(), ending)
        files.write(target, content)


class Document(Shown):
    def __init__(self, title: str, blocks: Sequence[Block]) -> None:
        self.title, self._blocks = title, blocks

    def blocks(self) -> Sequence[Block]:
        return self._blocks
