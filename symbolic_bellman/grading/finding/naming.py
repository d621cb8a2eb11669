"""What the words round a value say that it is of: a state, an action, a sweep."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from ..names import ORDINALS, Asked, Named
from . import stance
from .statements import Passage, Said

Placed = tuple[Said, Named]  # a value, and what its words say that it is of
_LINKING = re.compile(
    r"(?i)[\s:]*(?:(?:is|equals|becomes|stays|remains|at|then|now|about|will|should|be|comes|out"
    r"|to|as|has|worth|the|optimal|value|of)\b[\s:]*|(?:→|->) *)*"
)
_VERB = re.compile(r"(?!and|or|we|so)\w+s(?: \w+){0,2}")  # as in "V(dry) ends up at 5"
_GOING_ON = re.compile(r"(?i)(?:→|->|\b(?:then|so|thus|hence|max|maximum|best)(?: is)?)\W*$")
_OWNER = re.compile(r"(?:(?:for|in|at|from|when) |\( ?(?=\w+ ?\)))(?:the )?(?:state )?(\w+)")
_CARDINALS = "one two three four five six".split()
_SWEEP = re.compile(
    rf"(?i)\b(?:sweep|iter|iteration|step) (\d+)|\b(\d+|{'|'.join(ORDINALS + _CARDINALS)})"
    rf"(?:st|nd|rd|th)? (?:sweep|iteration|pass)|\bafter the ({'|'.join(ORDINALS)})\b"
)
_SWEEP_HEADING = re.compile(rf"(?m)(?:{_SWEEP.pattern[4:]}) *(?::|$)", re.IGNORECASE)


def names_in(words: str, names: Sequence[str]) -> list[str]:
    """A name of one letter, or a number, counts only where it can be nothing else."""
    found = []
    for name in names[:500]:
        own = re.escape(name).replace("_", "[_ ]?")
        pattern = rf"(?i:(?<!\w){own}(?!\w))"
        if len(name) == 1 or not name[0].isalpha():
            pattern = (
                rf"(?:(?<=state )|(?<=\bof )(?!a \w)|(?<=\bin )(?!a \w)){own}(?![\w.]\w|\w)"
                rf"|(?<![\w.]){own}(?= is\b| *[:,)]| *$)"
            )
        if name.isupper() and len(name) == 1:
            pattern += rf"|(?<=[a-z] ){own}\b"
        found += [(x.start(), name) for x in re.finditer(pattern, words)]
    return [name for _, name in sorted(found)]


def with_names(statements: Sequence[Said], passage: Passage) -> Iterator[Placed]:
    """A name belongs to one value: the one after it or, as in "5 for dry", the one before."""
    asked, headings = passage.asked, list(_SWEEP_HEADING.finditer(passage.words))
    starts = [x.start() for x in headings]
    pending: Said | None = None  # a label that stands alone
    topic, queue, taken = Named(), list[str](), 0  # as in "dry: 0, then 4"
    for said in statements:
        is_first = said.lead == said.sentence
        topic, queue, taken = (Named(), [], 0) if is_first else (topic, queue, taken)
        if not said.sides:
            if not taken:
                pending = said
                topic = said.named if said.tail[:1] == ":" else Named(time=said.named.time)
            taken = 0
            continue
        lead = said.lead[taken:]
        if pending and not said.label and not is_first and _LINKING.fullmatch(lead):
            said = said._replace(label=pending.label, signs="=" + said.signs, named=pending.named)
        before = names_in(lead, asked.states)
        if pending and pending.named.state and not is_first and _VERB.fullmatch(lead):
            before = before or [pending.named.state]
        is_paired = before[1:] and re.search(rf"(?i)\bare\b|and {re.escape(before[-1])}\b", lead)
        queue = before if is_paired and said.tail in (",", "and") else queue
        state = queue.pop(0) if queue else before[-1] if before else None
        owner, taken = _owner(said, asked) if state is None and not said.named.state else (None, 0)
        action = next(reversed(names_in(lead, asked.actions)), None)
        if before or said.named.state:
            is_heading = state and re.search(rf"(?i){re.escape(state)} ?:", lead)
            is_own = said.label and lead[:1] == ":" and topic.state == said.named.state
            topic = topic if is_own else topic._replace(state=state if is_heading else None)
        elif owner is None and _GOING_ON.search(lead):
            state = topic.state
        heading = headings[: bisect_right(starts, said.at)][-1:]
        time = _count([*heading, *_SWEEP.finditer(said.sentence)])
        yield said, Named("", owner or state, action, time).filled_from(Named(time=topic.time))
        pending = None


def is_said_of(said: Said, state: str | None) -> bool:
    """Whether the state is named in the value's own clause, and not just somewhere before."""
    words = f"{stance.clause_of(said)} {said.tail} " if not said.label else ""
    return state is not None and (
        bool(said.label) or bool(names_in(words, [state])) or not words.strip()
    )


def _owner(said: Said, asked: Asked) -> tuple[str | None, int]:
    """The state that is named just after a value, and where its name ends."""
    found = _OWNER.match(said.tail)
    if found and (state := asked.state(found[1])) is not None:
        return state, found.end()
    if said.next_name is not None and re.fullmatch(r"(?:for|in|at|from)(?: state)?", said.tail):
        return said.next_name, len(said.tail)
    return None, 0


def _count(sweeps: list[re.Match[str]]) -> int | None:
    if not sweeps:
        return None
    own = sweeps[-1][sweeps[-1].lastindex or 0].lower()
    return int(own[:6]) if own.isdecimal() else (ORDINALS + _CARDINALS).index(own) % 6 + 1
