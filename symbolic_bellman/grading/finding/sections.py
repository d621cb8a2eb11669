"""Which stretch of a document belongs to which question."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...errors import BellmanError
from ..questions import Question
from .labels import Label, Labels, Path, path_of

_AFTERWORD = re.compile(
    r"(?i)\W*(?:submi|reference|bibliograph|acknowledg|collaborat|appendix|feedback|sources|honou?r)"
)


class Section(NamedTuple):
    """With no `question`, its label names none. The title runs from `start` to `body`."""

    question: Question | None
    at: int
    start: int
    body: int
    end: int
    is_doubtful: bool = False  # whether another label has its number too


def paths_of(questions: Sequence[Question]) -> dict[str, Path]:
    """By the numbers in their ids or, where those will not do, by their places."""
    paths = {question.id: path_of(question.id) for question in questions}
    own = list(paths.values())
    if not any(own) or len({*filter(None, own)}) < len([*filter(None, own)]):
        return {name: (n,) for n, name in enumerate(paths, 1)}
    return {name: path or (-n,) for n, (name, path) in enumerate(paths.items(), 1)}


class _Walk:
    """Takes the labels in order, and says where each one leads, if anywhere."""

    def __init__(self, labels: list[Label], paths: dict[str, Path]) -> None:
        self.parents = {path[:n] for path in paths.values() for n in range(1, len(path))}
        self.stated = {x.path for x in labels if x.path and not (x.is_weak or x.is_part)}
        self.is_lettered = all(len(name) == 1 and name.isalpha() for name in paths)
        self.is_roman = all(x.depth for x in labels if x.is_part) and not any(
            x[1:] for x in self.stated
        )
        self.place: Path = ()
        self.has_numbered_parts = False
        self.passed: Path = ()  # the last number that was taken for a step of an answer
        self.doubtful: set[Path] = set()

    def path(self, label: Label) -> Path | None:
        is_nested = label.depth or (self.has_numbered_parts and self.place[:1] in self.parents)
        if label.is_part or (label.is_weak and is_nested):
            found = self.part(label)
            self.has_numbered_parts &= not label.is_part
        else:
            found = label.path if not label.is_weak else self.number(label.path)
            self.has_numbered_parts = not label.is_weak and len(label.path) == 1
        if found:
            self.place, self.passed = found, ()
        return found

    def part(self, label: Label) -> Path | None:
        depth = label.depth - (not label.is_part and not self.has_numbered_parts)
        above = self.place[:2] if depth > 0 and self.place[1:] else self.place[:1]
        above = self.place[:1] if label.is_part and label.depth and self.is_roman else above
        above = () if self.is_lettered else above
        path = above + label.path
        is_wanted = (above in self.parents or self.is_lettered) and not (
            label.is_weak and path in self.stated
        )
        return path if is_wanted and (path > self.place or not label.is_weak) else None

    def number(self, path: Path) -> Path | None:
        is_stated = any(own[: len(path)] == path for own in self.stated)
        if path > self.place and not is_stated and self.passed != (*path[:-1], path[-1] - 1):
            return path
        self.passed = path
        self.doubtful |= set() if is_stated else {path}
        return None


def sections_in(text: str, questions: Sequence[Question]) -> list[Section]:
    paths = paths_of(questions)
    labels = list(Labels(text, paths))
    if len(labels) > 200 * len(questions):
        raise BellmanError("it has many more headings than there are questions")
    labels = _as_printed(text, labels, paths)
    walk = _Walk(labels, paths)
    taken = list(_taken(text, labels, walk))
    by_path = {paths[question.id]: question for question in questions}
    sections: list[Section] = []
    for (label, path), end in zip(taken, [*(x.at for x, _ in taken[1:]), len(text)], strict=False):
        question = next((by_path[path[:n]] for n in (3, 2, 1) if path[:n] in by_path), None)
        if question and sections and sections[-1].question is question and path not in by_path:
            sections[-1] = sections[-1]._replace(end=end)  # a part that the student has made
        elif path:
            body = min(max(label.title_end, label.end), end)
            is_doubtful = label.is_weak and path in walk.doubtful
            sections.append(Section(question, label.at, label.end, body, end, is_doubtful))
    return sections


def _as_printed(text: str, labels: list[Label], paths: dict[str, Path]) -> list[Label]:
    """Sections with only titles, if there are as many as questions, have the numbers TeX prints."""
    titles = [x for x in labels if text.startswith("\\section{", x.at)]
    is_bare = not any(x.path and not x.is_weak and not x.is_part for x in labels)
    if not is_bare or len(titles) != len({path[0] for path in paths.values()}):
        return labels
    numbers: dict[int, Path] = {x.at: (n,) for n, x in enumerate(titles, 1)}
    ends = [*(x.at for x in titles[1:]), len(text)]
    for n, (title, end) in enumerate(zip(titles, ends, strict=True), 1):
        own = [
            x for x in labels if title.at < x.at < end and text.startswith("\\subsection{", x.at)
        ]
        if len(own) == sum(path[0] == n and len(path) == 2 for path in paths.values()):
            numbers |= {x.at: (n, k) for k, x in enumerate(own, 1)}
    return [x if x.path else x._replace(path=numbers.get(x.at, ())) for x in labels]


def _taken(text: str, labels: list[Label], walk: _Walk) -> Iterator[tuple[Label, Path]]:
    """A heading with no label has no path, and only ends the section before it."""
    level, end = 0, -1
    for label in (x for x in labels if x.at >= 0):
        if not label.path:
            is_last = _AFTERWORD.match(text, label.end)
            yield from [(label, ())] * bool(label.level <= level or is_last)
        elif label.at >= end and (path := walk.path(label)):
            level, end = label.level or (level if path[1:] else 0), label.end
            yield label, path
