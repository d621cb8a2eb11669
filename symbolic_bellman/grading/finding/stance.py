"""How the words round a value put it: as the answer, as an aside, or as what it is not."""

from __future__ import annotations

import re

from .statements import Mood, Said

FINAL, BOXED, NAMED, LIKELY, BARE = 8, 6, 4, 2, 0
_FINAL = re.compile(r"(?i)\b(?:answer|ans|final result)\b(?: is| to \w+)?\W*$")
_ANEW = re.compile(r"(?i)\b(?:so|thus|hence|therefore|finally|but)\b")
_THEN = re.compile(
    r"(?i)\b(?:so|thus|hence|therefore|finally|but|i\.e|that is|giv(?:es?|ing)|get|obtain|yields?"
    r"|converges?|sums?|adds? up|averag\w+|total|overall|leaves|comes|max\w*|then)\b|→|->"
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
    r"(?i)\b(?:without|would|were|check\b|although|though|whereas|compar(?:ed?|ison)|instead|unlike|note|"
    r"originally|initially|guess|expected?\b(?! (?:return|value|discounted|total|sum)))"
)
_CONDITION = re.compile(
    r"(?i)\b(?:where|when|if|for|with|since|as|because|using|used|from|at|by)\W*$"
)
_DENIAL = re.compile(
    r"(?i)(?:\bnot|n't|cannot|never|except|rather than|instead of)\b"
    r"(?:\W+(?:be|equal|to|the|is))*\W*$"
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
_REASON = re.compile(
    r"(?i)\b(?:since|because|where|using|given|than|versus|vs|beats?|bound|tolerance|possible)\b"
)
_WHAT_ELSE = re.compile(r"(?i)(?:rewards?|penalty|cost|hours?|minutes?|branch|term)\b")
_ALTERNATIVE = re.compile(r"(?i)\b(?:or|maybe|perhaps|possibly)\b(?:\W+\w+){0,3}\W*$")


def clause_of(said: Said) -> str:
    """Its sentence, from the last word that draws a conclusion."""
    return _ANEW.split(said.sentence)[-1]


def is_concluded(said: Said) -> bool:
    return bool(_THEN.search(said.lead))


def mood_of(said: Said) -> Mood:
    if "≠" in said.signs or _DENIAL.search(said.lead) or _DENIED_AFTER.match(said.tail):
        return Mood.DENIED
    is_changed = not said.label and _CHANGING.search(said.lead)
    if is_changed or _CHANGING_AFTER.match(said.tail) or _ALTERNATIVE.search(said.lead):
        return Mood.HEDGED
    return Mood.ASIDE if is_aside(said) else Mood.PLAIN


def is_aside(said: Said) -> bool:
    return bool(_ASIDE.search(clause_of(said)))


def own_words(said: Said) -> str:
    """Those before it, from the last that draws a conclusion."""
    return _THEN.split(said.lead)[-1]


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


def is_incidental(said: Said) -> bool:
    """Whether its words put it as a reason, a comparison, or a value of something else."""
    is_setting = said.signs and _CONDITION.search(said.lead)
    is_other = is_setting or _OTHER.search(_ANEW.split(said.lead)[-1])
    return bool(is_other or _REASON.search(clause_of(said)) or _WHAT_ELSE.match(said.tail))


def is_alternative(said: Said) -> bool:
    """One of several that are offered, as in "5? or maybe 2"."""
    return bool(_ALTERNATIVE.search(said.lead) or re.match(r"(?i)\s*\?|\W*or\b", said.tail))


def is_asserted(said: Said) -> bool:
    return bool(said.label or re.search(r"(?i)(?:\b(?:is|be|it's|answer)|^)\W*$", said.lead))
