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
from . import slides as beamer
from .blocks import Block, Equations, Figure
from .pictures import can_draw, embedded, picture
from .shortening import shortened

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

    def short(self, advice: str = "print() and save() give all of it.") -> Document:
        return Document(self.title, shortened(self.blocks(), advice))

    def __repr__(self) -> str:
        return str(self.short())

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
        return markdown.render(self.title, self.short().blocks(), lambda x: embedded(x, "png"))

    def _repr_latex_(self) -> str | None:
        """For viewers with no Markdown: the equations alone."""
        found = [block for block in self.short().blocks() if isinstance(block, Equations)]
        return markdown.render("", found).strip() or None

    def save(self, path: files.PathLike, fragment: bool = False, slides: bool = False) -> None:
        """The ending picks the format. Figures for LaTeX and Markdown go beside the file."""
        target = Path(path)
        ending = target.suffix.lower()
        content: str | bytes | Iterable[str]
        beside: dict[str, bytes] = {}

        def image(figure: Figure, kind: str) -> str | None:
            if not can_draw():
                return None
            name = re.sub(r"[^A-Za-z0-9-]", "-", f"{target.stem}-{len(beside) + 1}") + f".{kind}"
            beside[name] = picture(figure, kind)
            return name

        check_target(path)
        if slides and ending != ".tex":
            raise BellmanError("slides are written as .tex", str(path))
        if ending == ".tex":
            render = beamer.render if slides else tex.render
            content = render(self.title, self.blocks(), not fragment, lambda f: image(f, "pdf"))
        elif ending == ".txt":
            content = (f"{line}\n" for line in self.lines())
        elif ending == ".md":
            content = markdown.render(self.title, self.blocks(), lambda f: image(f, "svg"))
        else:
            from .export import export

            content = export(self.title, self.blocks(), ending)
        for name, data in beside.items():
            files.write(target.with_name(name), data)
        files.write(target, content)


class Document(Shown):
    def __init__(self, title: str, blocks: Sequence[Block]) -> None:
        self.title, self._blocks = title, blocks

    def blocks(self) -> Sequence[Block]:
        return self._blocks
