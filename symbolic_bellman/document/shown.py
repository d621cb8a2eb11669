"""What every result can do: print itself, typeset itself in Jupyter, and be saved."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from .. import files
from ..errors import BellmanError, unknown
from . import markdown, terminal, tex
from .blocks import Block, Equations, Figure
from .pictures import can_draw, picture

ENDINGS = (".txt", ".tex", ".md", ".html", ".pdf", ".docx")


class Shown(ABC):
    title = ""

    @abstractmethod
    def blocks(self) -> Sequence[Block]: ...

    def __str__(self) -> str:
        return terminal.render(self.title, self.blocks())

    def __repr__(self) -> str:
        return str(self)

    def to_latex(self, standalone: bool = False) -> str:
        """A fragment to \\input or, with `standalone`, a whole document."""
        return tex.render(self.title, self.blocks(), standalone)

    def to_markdown(self) -> str:
        return markdown.render(self.title, self.blocks())

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def _repr_latex_(self) -> str | None:
        """For viewers with no Markdown: the equations alone."""
        found = [block.lines for block in self.blocks() if isinstance(block, Equations)]
        return "\n".join(f"$${markdown.equations(lines)}$$" for lines in found) or None

    def save(self, path: files.PathLike, fragment: bool = False) -> None:
        """The ending picks the format. Markdown's figures go beside it as PNG files."""
        target = Path(path)
        ending = target.suffix.lower()
        content: str | bytes
        if ending not in ENDINGS:
            raise BellmanError(unknown("file ending", ending, ENDINGS), str(path))
        if ending == ".tex":
            content = self.to_latex(standalone=not fragment)
        elif ending == ".txt":
            content = f"{self}\n"
        elif ending == ".md":
            drawn: list[Figure] = []

            def image(figure: Figure) -> str:
                drawn.append(figure)
                beside = target.with_name(f"{target.stem}-{len(drawn)}.png")
                files.write(beside, picture(figure, "png"))
                return quote(beside.name)

            content = markdown.render(
                self.title, self.blocks(), image if can_draw() else lambda _: None
            )
        else:
            from .export import export

            content = export(self.title, self.blocks(), ending)
        files.write(target, content)


class Document(Shown):
    def __init__(self, title: str, blocks: Sequence[Block]) -> None:
        self.title, self._blocks = title, blocks

    def blocks(self) -> Sequence[Block]:
        return self._blocks
