"""A PDF as LaTeX: its lines gathered into displays, paragraphs, tables, lists and headings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from ...errors import BellmanError
from .. import cues
from ..document import PICTURE, Piece, Span, Text
from .boxes import RELATIONS, UNARY, UNKNOWN, Box, Kind
from .lines import Line, free_words, has_relation, lines_in
from .pages import pages_in
from .prose import prose
from .spelling import Spelt, cut, ends_operand, is_link, is_word, segments, spelt

LONG = 7  # words in a line, from which on it shows how wide the text is
_LABEL = re.compile(r"\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]|(?P<bullet>[-•∙◦∘–▶‣∗*·\ufffd])")
_ENVIRONMENT = re.compile(
    r"(?i)theorem|lemma|proposition|corollary|claim|definition|assumption|example|remark|proof"
    r"|solution|answer"
)
_CAPTION = re.compile(r"(?:Figure|Fig\.|Table|Algorithm|Listing)\d")
_LEVELS = {1.6: "chapter", 1.3: "section", 1.08: "subsection", 0: "subsubsection"}


def transcript(data: bytes, file: str) -> Text:
    pages = pages_in(data)
    faults = {page.number: fault for page in pages if (fault := page.fault)}
    lines = lines_in([page if page.is_readable else replace(page, boxes=[]) for page in pages])
    is_typeset = any(x.is_math or x.text in RELATIONS for line in lines for x in line.boxes)
    if not lines or (len(faults) == len(pages) and not is_typeset):
        found = next(iter(faults.values()), "no text")
        raise BellmanError(
            f"has {found}, which cannot be read; give its source, or a PDF made by TeX or Typst"
        )
    missing = [
        (Span(file, 1, 1, n), f"the page has {x}, which is not checked") for n, x in faults.items()
    ]
    return Text.of(list(_pieces(_Writer(lines).written(), file)), file, missing, ".tex")


def _pieces(written: Iterator[Spelt], file: str) -> Iterator[Piece]:
    column = 1
    for text, box in written:
        if text:
            yield (
                text,
                Span(
                    file, box.line, column, box.page, (min(box.middle, box.left + box.size), box.y)
                ),
            )
            column = len(text) - text.rfind("\n") if "\n" in text else column + len(text)


class _Open(NamedTuple):
    """An environment. A list ends where the text goes back to the left of its labels."""

    name: str
    left: float | None = None


class _Writer:
    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        long = [line for line in lines if len(line.words) >= LONG]
        sizes = Counter(round(word.size, 1) for line in lines for word in line.words)
        self.body = sizes.most_common(1)[0][0] if sizes else 10
        self.width = median(line.width for line in long) if long else 30 * self.body
        self.margins = {round(line.first.left) for line in long}
        self.open: list[_Open] = []

    def written(self) -> Iterator[Spelt]:
        after_display = False
        for kind, lines in _with_rows_together(self.blocks()):
            first = lines[0].first
            if kind == "prose":
                yield from self.paragraph(lines, after_display)
            elif kind == "display":
                yield from _display(lines)
            elif kind == "table":
                yield from _table(lines)
            else:
                yield from self.closed(0, first)
                yield f"\n\n\\{kind}{{", first
                yield from prose(_without_number(lines[0].boxes))
                yield "}\n", first
            yield f"\n{PICTURE}\n" * any(line.has_picture for line in lines), first
            after_display = kind == "display"
        yield from self.closed(0, self.lines[-1].first)

    def blocks(self) -> Iterator[tuple[str, list[Line]]]:
        kind, block = "", list[Line]()
        for line in self.lines:
            own = self.kind_of(line, block[-1] if block else None, kind)
            if block and own != "wrapped" and not (own == kind and kind in ("display", "table")):
                yield kind, block
                block = []
            kind = kind if own == "wrapped" else own
            block.append(line)
        yield kind, block

    def kind_of(self, line: Line, last: Line | None, before: str) -> str:
        if line.is_in_table:
            return "table"
        is_labelled = bool(_label(line.boxes)) or bool(_environment(line.boxes))
        heading = self.heading(line)
        if (
            last
            and before == "prose"
            and not is_labelled
            and not heading
            and self.wraps(last, line)
        ):
            return "wrapped"
        if heading or is_labelled:
            return heading or "prose"
        return "display" if self.is_display(line, before == "display") else "prose"

    def wraps(self, last: Line, line: Line) -> bool:
        """Whether the line above is full, and this one carries it on."""
        em, indent = line.first.size, line.first.left - last.first.left
        is_next = line.page is last.page and last.first.y > line.first.y
        if last.width < 0.75 * self.width or abs(em - last.first.size) > 0.15 * em:
            return False
        if is_link(last.boxes[-1]):
            return True
        if not is_next:
            return bool(line.words) and line.text[0].islower()
        is_hanging = _label(last.boxes) and 0 < indent < 3 * em
        is_close = last.first.y - line.first.y < (2.1 if last.text[-1] not in ".:?" else 1.45) * em
        return is_close and (indent < 0.5 * em or bool(is_hanging))

    def heading(self, line: Line) -> str:
        share = line.first.size / self.body
        is_bold = all(word.is_bold for word in line.words)
        is_short = 0 < len(line.words) < 12 and line.first.kind in (Kind.WORD, Kind.NUMBER)
        is_plain = not _environment(line.boxes) or share > 1.08
        is_title = share > 1.08 or (line.width < 0.75 * self.width and not has_relation(line.boxes))
        if not (is_short and is_plain and is_title and (is_bold or share > 1.35)):
            return ""
        return next(name for least, name in _LEVELS.items() if share > least)

    def is_display(self, line: Line, after_display: bool) -> bool:
        if not any(box.is_math or is_link(box) for box in line.boxes):
            return False
        stated = next((part for part in segments(line.boxes) if has_relation(part)), None)
        is_running = is_link(line.boxes[-1]) and round(line.first.left) in self.margins
        if is_running and line.width > 0.9 * self.width:  # a paragraph that opens with a formula
            return False
        is_coded = line.first.kind is Kind.CODE or not any(
            x.is_math or x.kind is Kind.NUMBER for x in line.boxes
        )
        if is_coded or not line.words:
            return not is_coded and (
                any(x.is_math for x in line.boxes) or not any(map(is_word, line.boxes))
            )
        is_sentence = line.first.text == "−" and len(free_words(segments(line.boxes)[0])) > 1
        if _CAPTION.match(line.text) or is_sentence:
            return False
        if after_display and is_link(line.first):
            return True
        if stated is None or not any(x.is_math for x in stated):
            return False
        margin = max((x for x in self.margins if x < line.first.left + 2), default=None)
        indent = (
            line.first.left - margin
            if margin is not None
            else line.first.left - 0.12 * line.page.width
        )
        is_indented = indent > 4 * self.body and len(free_words(stated)) < LONG
        return is_indented or not free_words(stated)

    def paragraph(self, lines: list[Line], after_display: bool) -> Iterator[Spelt]:
        boxes = list(_unhyphenated(lines))
        first, label, name = boxes[0], _label(boxes), _environment(boxes)
        is_carried_on = after_display and not label and not name and not first.text[:1].isupper()
        yield "\n" if is_carried_on else "\n\n", first
        keep = next(
            (
                n
                for n, own in enumerate(self.open)
                if self.ends(own, lines[0], label, is_carried_on)
            ),
            len(self.open),
        )
        yield from self.closed(keep, first)
        if label:
            text = "".join(box.text for box in boxes[:label])
            if not any(
                own.left is not None and abs(own.left - boxes[label].left) < 4
                for own in self.open[-1:]
            ):
                self.open.append(_Open("enumerate" if text[:-1] else "itemize", boxes[label].left))
                yield f"\\begin{{{self.open[-1].name}}}\n", first
            yield f"\\item[{text}] " if text[:-1] else "\\item ", first
            boxes, name = boxes[label:], _environment(boxes[label:])
        if name:
            self.open.append(_Open(name))
            yield f"\\begin{{{name}}} ", first
        yield from prose(boxes)
        if boxes[-1].text in "□∎■" and self.open and self.open[-1].name == "proof":
            yield from self.closed(len(self.open) - 1, first)

    def ends(self, own: _Open, line: Line, label: int, is_carried_on: bool) -> bool:
        """Whether a paragraph that starts with this line lies outside the environment."""
        if own.left is not None:
            start = line.boxes[label].left
            is_same_column = abs(start - own.left) < 0.6 * self.width
            return start < own.left - 4 or not is_same_column and not label and not is_carried_on
        if _environment(line.boxes) or (
            line.first.is_bold and cues.EXERCISE.match(line.first.text.lower())
        ):
            return True
        is_long = own.name in ("proof", "solution", "answer", "example")
        return not (is_long or is_carried_on or label or all(word.is_italic for word in line.words))

    def closed(self, keep: int, box: Box) -> Iterator[Spelt]:
        while len(self.open) > keep:
            yield f"\n\\end{{{self.open.pop().name}}}\n", box


def _with_rows_together(blocks: Iterable[tuple[str, list[Line]]]) -> list[tuple[str, list[Line]]]:
    """A display goes on after the footnotes and floats that interrupt it."""
    done: list[tuple[str, list[Line]]] = []
    for kind, lines in blocks:
        earlier = next((own for name, own in done[:-9:-1] if name == "display"), None)
        if earlier and kind == "display" and is_link(lines[0].first) and lines[0].first.text != "−":
            since = [own for _, own in done[:-9:-1]]
            between = [line for own in since[: since.index(earlier)] for line in own]
            is_broken = (
                lines[0].page is not earlier[-1].page or lines[0].first.y > earlier[-1].first.y
            )
            if is_broken or any(_CAPTION.match(line.text) for line in between):
                earlier += lines
                continue
        done.append((kind, lines))
    return done


def _label(boxes: list[Box]) -> int:
    """How many boxes the label of a list's item takes."""
    for n in range(1, min(4, len(boxes))):
        found = _LABEL.fullmatch("".join(box.text + box.scripts for box in boxes[:n]))
        is_text = not any(box.kind is Kind.LETTER for box in boxes[:n])
        if (
            found
            and is_text
            and boxes[n - 1].gap_to(boxes[n]) > (0.4 if found["bullet"] else 0.3)
            and not (is_link(boxes[n]) and boxes[n].text != "−")
        ):
            return n
    return 0


def _environment(boxes: list[Box]) -> str:
    """Its name, if the line starts with "Lemma 2." or "Proof." in bold or in italics."""
    head, *rest = boxes[:2]
    is_marked = head.is_bold or (head.is_italic and rest[:1] and rest[0].text in ".:")
    return head.text.lower() if is_marked and _ENVIRONMENT.fullmatch(head.text) else ""


def _without_number(title: list[Box]) -> list[Box]:
    is_numbered = title[1:] and title[0].kind is Kind.NUMBER
    return title[1:] if is_numbered and cues.EXERCISE.match(title[1].text.lower()) else title


def _unhyphenated(lines: list[Line]) -> Iterator[Box]:
    start = 0
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        boxes, start = line.boxes[start:], 0
        if (
            following
            and boxes[1:]
            and boxes[-1].text == "-"
            and is_word(boxes[-2])
            and is_word(following.first)
        ):
            boxes, start = (
                [*boxes[:-2], replace(boxes[-2], text=boxes[-2].text + following.first.text)],
                1,
            )
        yield from boxes


def _display(lines: list[Line]) -> Iterator[Spelt]:
    """A row that starts to the right of the first sign carries on the row above."""
    sign = None
    yield "\n\\[ ", lines[0].first
    for n, line in enumerate(lines):
        is_indented = sign is not None and line.first.left > sign.left
        is_stated = (
            has_relation(line.boxes)
            or is_link(line.first)
            or not ends_operand(lines[n - 1].boxes[-1])
        )
        if n:
            yield (
                " \\\\\n" + r"\quad " * is_indented
                if is_stated or is_indented or not sign
                else " \\]\n\\[ ",
                line.first,
            )
        parts = segments(line.boxes)
        is_note = parts[1:] and max(x.size for x in parts[-1]) < 0.92 * max(
            x.size for x in parts[0]
        )
        note = parts.pop() if is_note else []  # a reason, in small print at the margin

        for k, part in enumerate(parts):
            if k:
                yield _between(parts[k - 1], part, line), part[0]
            yield from spelt(part)
        words = " ".join(box.text for box in note if box.kind is Kind.WORD)
        yield rf" \quad (\text{{by {words}}})" * bool(note), line.boxes[-1]
        sign = next((box for box in line.boxes if box.text in RELATIONS), sign)
    yield " \\]", lines[-1].first


def _between(before: list[Box], part: list[Box], line: Line) -> str:
    """A wide gap sets off a remark or another formula. It never stands for a product."""
    is_lead = is_word(before[-1]) or not ends_operand(before[-1]) or before[0].text == "∀"
    is_label = before[0] is line.first and not has_relation(before) and not is_link(line.first)
    is_negative = part[0].text in UNARY.values()
    if not is_lead and (is_negative or (is_label and has_relation(part) and not is_word(part[0]))):
        return r" \] \[ "
    is_statement = any(box.text in (*RELATIONS, *"∈∼") for box in part)
    is_remark = is_word(part[0]) or part[0].text in "∀∃∵▷([□∎✓,."
    return r" \quad " if is_lead or is_statement or is_remark else f" {UNKNOWN} "


def _table(lines: list[Line]) -> Iterator[Spelt]:
    yield "\n\n\\begin{tabular}{l}\n", lines[0].first
    for line in lines:
        for n, cell in enumerate(cut(line.boxes, 0.7)):
            yield " & " * bool(n), cell[0]
            yield from prose(cell)
        yield " \\\\\n", line.first
    yield "\\end{tabular}\n", lines[-1].first
