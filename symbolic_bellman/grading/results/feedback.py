"""What a student is told. An answer under review is never shown as failed."""

from __future__ import annotations

import json

from ...render import markdown
from ...render.blocks import Block, Heading, paragraph
from ..keys import UNREAD
from ..marks import BY_HAND, Mark, Result


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip(".") + "." * (text[-1:] != "?")


def comment(mark: Mark) -> str:
    if mark.review:
        sentences = ["A person will mark this one."]
    else:
        is_said = mark.verdict in (mark.message, BY_HAND)
        sentences = [_sentence(mark.verdict if is_said else f"{mark.verdict}: {mark.message}")]
    sentences += [mark.comment] * bool(mark.comment)
    if mark.read_as and mark.verdict not in (UNREAD, BY_HAND) and not mark.review:
        sentences.append(f"Your answer was read as: {mark.read_as}")
    return " ".join(sentences)


def blocks_of(mark: Mark) -> list[Block]:
    score = f"{'?' if mark.review else f'{mark.points:g}'} / {mark.out_of:g}"
    return [Heading(f"{mark.question}: {score}"), paragraph(comment(mark))]


def total_of(result: Result) -> str:
    """Of what has been marked."""
    done = [mark for mark in result.marks if not mark.review]
    points, out_of = round(sum(x.points for x in done), 2), sum(x.out_of for x in done)
    waiting = sum(mark.out_of for mark in result.marks) - out_of
    return f"Total: {points:g} / {out_of:g}" + f", with {waiting:g} more still to be marked" * (
        not result.is_final
    )


def page(title: str, result: Result) -> str:
    def section(mark: Mark) -> str:
        is_shown = mark.details and not mark.review and mark.verdict != BY_HAND
        return markdown.render("", blocks_of(mark)) + f"\n{mark.details}" * bool(is_shown)

    head = markdown.render(f"{title}: {result.student}", [paragraph(total_of(result))])
    return "\n".join([head, *map(section, result.marks)])


def for_gradescope(result: Result, visibility: str) -> str:
    """A test with no score is shown as neither passed nor failed."""

    def scored(mark: Mark) -> dict[str, object]:
        status = "passed" if mark.points >= mark.out_of else "failed"
        return {"score": mark.points, "max_score": mark.out_of, "status": status}

    shown = {"output_format": "text", "visibility": visibility}
    tests = [
        {"name": x.question, **({} if x.review else scored(x)), "output": comment(x), **shown}
        for x in result.marks
    ]
    whole = {"score": result.total, "output": total_of(result), **shown, "tests": tests}
    return json.dumps({**whole, "stdout_visibility": "hidden"}, indent=1)
