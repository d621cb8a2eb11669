"""How the words round a value put it: as the answer, as an aside, or as what it is not."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..names import Asked, Named
from .statements import Mood, Said

FINAL, BOXED, NAMED, LIKELY, BARE = 8, 6, 4, 2, 0
_FINAL = re.compile(r"(?i)\b(?:answer|ans|final result)\b(?: is| to \w+)?\W*$")
_ANEW = re.compile(r"(?i)\b(?:so|thus|hence|therefore|finally|but)\b")
_THEN = re.compile(
    r"(?i)\b(?:so|thus|hence|therefore|finally|but|i\.e|that is|gives?|get|obtain)\b"
)
_STATING = re.compile(
    r"(?i)\b(?:value|return|estimate|result|sum|total|worth|threshold|valeur|valor|wert)\b"
    r"(?:(?!\b(?:error|target|reward|next|old|best|tail)\b)[^,:])*"
    r"(?:is|are|of|equals|becomes|be|to|at|est|es|ist|:)\W*(?:about|approximately|roughly|then|now|just)?\W*$"
    r"|\bworth(?: about| only)?\W*$"
)
_OTHER = re.compile(
    r"(?i)\b(?:error|target|rewards?|next|old|tail|probability|discount|difference|initial\w*|previous\w*|pays?|costs?)\b"
    r"(?:(?!\b(?:value|return|estimate|worth)\b).)*$"
)
_ASIDE = re.compile(
    r"(?i)\b(?:without|would|were|check|although|though|whereas|compared?|instead|unlike|note|"
    r"originally|initially|guess|expected?\b(?! (?:return|value)))"
)
_CONDITION = re.compile(
    r"(?i)\b(?:where|when|if|for|with|since|as|because|using|used|from|at|by)\W*$"
)
_DENIAL = re.compile(
    r"(?i)(?:\bnot|n't|cannot|never|rather than|instead of)\b(?:\W+(?:be|equal|to|the|is))*\W*$"
)
_DENIED_AFTER = re.compile(r"(?i)\W*(?:is|was|which is|would be) (?:not|wrong|incorrect|a mistake)")
_CHANGING = re.compile(
    r"(?i)\b(?:than|least|most|below|above|under|over|twice|half|minus|negative|plus|times"
    r"|between|up to)\W*$"
)
_CHANGING_AFTER = re.compile(
    r"(?i)\W*(?:less|plus|minus|times|squared|cubed|divided|over \d|thousand|million|per ?cent"
    r"|or)\b|\s*\?"
)
_LINKING = re.compile(
    r"(?i)[\s:]*(?:(?:is|equals|becomes|stays|remains|at|then|now|about|will|be|comes|out|to|as|→|->)\b[\s:]*)*"
)
_ORDINALS = "first second third fourth fifth sixth".split()
_CARDINALS = "one two three four five six".split()
_SWEEP = re.compile(
    rf"(?i)\b(?:sweep|iteration|step) (\d+)|\b(\d+|{'|'.join(_ORDINALS + _CARDINALS)})(?:st|nd|rd"
    rf"|th)? (?:sweep|iteration)"
)


def clause_of(said: Said) -> str:
    """Its sentence, from the last word that draws a conclusion."""
    return _ANEW.split(said.sentence)[-1]


def is_concluded(said: Said) -> bool:
    return bool(_THEN.search(said.lead))


def mood_of(said: Said) -> Mood:
    if "≠" in said.signs or _DENIAL.search(said.lead) or _DENIED_AFTER.match(said.tail):
        return Mood.DENIED
    is_changed = not said.label and _CHANGING.search(said.lead)
    if is_changed or _CHANGING_AFTER.match(said.tail) or re.search(r"(?i)\bor\W*$", said.lead):
        return Mood.HEDGED
    return Mood.ASIDE if _ASIDE.search(clause_of(said)) else Mood.PLAIN


def rank_of(said: Said, is_named: bool) -> int:
    """How surely it is put as the answer."""
    if _FINAL.search(said.lead):
        return FINAL
    is_stated = _STATING.search(said.lead) and not _OTHER.search(said.lead)
    rank = (
        BOXED
        if said.is_boxed
        else NAMED
        if is_named or is_stated
        else LIKELY * bool(said.named.letter)
    )
    is_other = not is_named and (_OTHER.search(said.lead) or _CONDITION.search(said.lead))
    return rank + said.is_bold - 2 * bool(is_other) - 5 * (mood_of(said) is Mood.ASIDE)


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
        found += [(x.start(), name) for x in re.finditer(pattern, words)]
    return [name for _, name in sorted(found)]


def with_names(statements: Sequence[Said], asked: Asked) -> list[tuple[Said, Named]]:
    """Each value, with what its words say it is of. A label alone names the value after it."""
    found: list[tuple[Said, Named]] = []
    pending: Said | None = None
    heading, queue = Named(), list[str]()
    for said in statements:
        if said.lead == said.sentence:
            heading, queue = Named(), []
        if not said.sides:
            pending, heading = said, Named(time=said.named.time).filled_from(heading)
            continue
        if (
            pending
            and not said.label
            and said.lead != said.sentence
            and _LINKING.fullmatch(said.lead)
        ):
            said = said._replace(label=pending.label, signs="=" + said.signs, named=pending.named)
        before = names_in(said.lead, asked.states)
        after = re.match(r"(?:for|in|at|\() ?(?:state |the )?(\w+)", said.tail)
        queue = before[1:] if before[1:] and re.search(r"\bare\b", said.lead) else queue
        state = (
            before[0]
            if queue and before
            else queue.pop(0)
            if queue
            else before[-1]
            if before
            else None
        )
        state = (after and not before and asked.state(after[1])) or state
        action = next(reversed(names_in(said.lead, asked.actions)), None)
        found.append((said, Named("", state, action, _sweep(said.sentence)).filled_from(heading)))
        pending = None
    return found


def _sweep(words: str) -> int | None:
    for found in list(_SWEEP.finditer(words))[-1:]:
        own = (found[1] or found[2]).lower()
        return int(own[:6]) if own.isdecimal() else (_ORDINALS + _CARDINALS).index(own) % 6 + 1
    return None
