"""Figures as image files, through Matplotlib."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any

from ..errors import missing_extra, no_glyph
from ..notation.printer import printable
from .blocks import Arrow, Drawing, Figure, Label, Outline
from .drawings import label_math

FONTS = ["STIXGeneral", "DejaVu Sans"]  # both come with Matplotlib
STYLE = {
    "font.family": FONTS,
    "font.size": 10,
    "mathtext.fontset": "cm",
    "text.parse_math": False,
    "svg.hashsalt": "",
}
PLOT_INCHES, MARGIN = (4.4, 2.1), 2
_MEDIA = {"png": "image/png", "svg": "image/svg+xml"}


def can_draw() -> bool:
    return find_spec("matplotlib") is not None


def embedded(figure: Figure, kind: str = "svg") -> str | None:
    """An address that holds the picture itself."""
    if not can_draw():
        return None
    return f"data:{_MEDIA[kind]};base64,{b64encode(picture(figure, kind)).decode()}"


def picture(figure: Figure, kind: str) -> bytes:
    """`kind` is png, svg or pdf."""
    if not can_draw():
        raise missing_extra("plot")
    import matplotlib
    import matplotlib.figure
    from matplotlib.text import Text

    output, content = io.BytesIO(), figure.content
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        if isinstance(content, Drawing):
            wide, tall = ((x + 2 * MARGIN) / 72 for x in content.extent)
            canvas = matplotlib.figure.Figure(figsize=(wide, tall))
            paint(content, canvas.add_axes((0, 0, 1, 1)))
        else:
            canvas = matplotlib.figure.Figure(figsize=PLOT_INCHES, layout="constrained")
            content(canvas.subplots())
        texts = canvas.findobj(Text)
        families = _fonts_for({c for text in texts for c in text.get_text() if not c.isascii()})
        for text in texts:
            text.set_fontfamily(families)
        canvas.savefig(output, format=kind, dpi=160)
    return output.getvalue()


def _fonts_for(characters: Iterable[str]) -> list[str]:
    """The usual ones, and any of this machine's that the rest of the characters need."""
    from matplotlib import font_manager

    fonts = font_manager.fontManager.ttflist
    usable = (x for x in fonts if x.style == "normal" and "Last Resort" not in x.name)
    candidates = sorted(usable, key=lambda font: (font.name not in FONTS, font.weight != 400))
    families = list(FONTS)
    for character in sorted(characters):
        having = (
            x for x in candidates if font_manager.get_font(x.fname).get_char_index(ord(character))
        )
        if (font := next(having, None)) is None:
            raise no_glyph(character)
        families += [font.name] * (font.name not in families)
    return families


def paint(drawing: Drawing, axes: Any) -> None:
    from matplotlib.patches import Ellipse, FancyArrowPatch, Rectangle
    from matplotlib.path import Path

    pen: dict[str, Any] = {"edgecolor": "black", "linewidth": 0.5}
    for shape in drawing.shapes:
        match shape:
            case Label((x, y), part, size):
                text = printable(part) if isinstance(part, str) else label_math(part)
                is_math = not isinstance(part, str)
                axes.text(x, y - size / 4, text, size=size, ha="center", parse_math=is_math)
            case Outline(centre, extent, True, fill):
                axes.add_patch(Ellipse(centre, *extent, facecolor=fill, **pen))
            case Outline((x, y), (wide, tall), False, fill):
                corner = x - wide / 2, y - tall / 2
                axes.add_patch(Rectangle(corner, wide, tall, facecolor=fill, **pen))
            case Arrow(points, tip, has_head):
                codes = [Path.MOVETO, *[Path.CURVE4] * (len(points) - 1), Path.LINETO]
                path, style = Path([*points, tip], codes), "-|>" if has_head else "-"
                axes.add_patch(
                    FancyArrowPatch(
                        path=path, arrowstyle=style, mutation_scale=7, fc="black", **pen
                    )
                )
    wide, tall = drawing.extent
    axes.set(xlim=(-MARGIN, wide + MARGIN), ylim=(-MARGIN, tall + MARGIN), aspect="equal")
    axes.axis("off")
