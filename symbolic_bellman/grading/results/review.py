"""The list of what awaits a person, or a person has decided: one row for all equal answers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ..marks import Mark, Result
from .decisions import Decision

HEADER = "student,id,question,points so far,answer,why,points,comment,feedback,count,key".split(",")
MOST_NAMED = 30
LONGEST_ANSWER = 32_000  # a spreadsheet's cell holds little more
CUT = " [… the rest is in the submission]"


@dataclass
class _Group:
    mark: Mark
    members: list[tuple[str, str, str]] = field(default_factory=list)
    count: int = 0


class Review:
    def __init__(self, questions: Sequence[str]) -> None:
        self.places = {question: n for n, question in enumerate(questions)}
        self.groups: dict[str, _Group] = {}

    def add(self, key: str, mark: Mark, result: Result, page: str) -> None:
        answer = mark.answer.strip()
        answer = answer[:LONGEST_ANSWER] + CUT * (len(answer) > LONGEST_ANSWER)
        short = mark._replace(answer=answer, details="")
        group = self.groups.setdefault(key, _Group(short))
        group.count += 1
        group.members += [(result.student, result.identifier, page)] * (group.count <= MOST_NAMED)

    def rows(self, decisions: Mapping[str, Decision]) -> Iterator[dict[str, object]]:
        """By question, the commonest first; and last, decisions on answers that are gone."""

        def turn(key: str) -> tuple[int, int]:
            return self.places[self.groups[key].mark.question], -self.groups[key].count

        for key in dict.fromkeys([*sorted(self.groups, key=turn), *decisions]):
            points, comment, row = decisions.get(key, Decision(None, "", {}))
            decided = {"points": "" if points is None else points, "comment": comment, "key": key}
            yield {**row, "count": 0, **self.listed(key), **decided}

    def listed(self, key: str) -> dict[str, object]:
        if not (group := self.groups.get(key)):
            return {}
        mark, more = group.mark, "; …" * (group.count > MOST_NAMED)
        names, ids, pages = ("; ".join(filter(None, x)) for x in zip(*group.members, strict=True))
        return {
            "student": names + more,
            "id": ids,
            "question": mark.question,
            "points so far": mark.points,
            "answer": mark.answer,
            "why": mark.message,
            "feedback": pages,
            "count": group.count,
        }
