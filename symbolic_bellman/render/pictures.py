"""Figures as image files, through Matplotlib."""

from __future__ import annotations

import io
import warnings
from base64 import b64encode
from importlib.util import find_spec

from ..errors import missing_extra
from .blocks import Figure


def can_draw() -> bool:
    return find_spec("matplotlib") is not None


def embedded(figure: Figure) -> str | None:
    """An address that holds the picture itself."""
    return (
        f"data:image/png;base64,{b64encode(picture(figure, 'png')).decode()}"
        if can_draw()
        else None
    )


def picture(figure: Figure, kind: str) -> bytes:
    """`kind` is png, svg or pdf."""
    if not can_draw():
        raise missing_extra("plot")
    import matplotlib
    import matplotlib.figure

    output = io.BytesIO()
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = matplotlib.figure.Figure(figsize=(6, 4), layout="constrained")
        figure.draw(canvas.subplots())
        canvas.savefig(output, format=kind, dpi=130, bbox_inches="tight")
    return output.getvalue()
