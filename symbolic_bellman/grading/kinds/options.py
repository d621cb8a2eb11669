"""Which options an answer picks, among those that it only lists, discusses or rejects."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from ..revisions import revises
from .mentions import ANY, CLOSES, OPENS, coded_of, options_in

TICK = r"\[[xX✓]\]|[☒☑✓✔✅]|\\checkmark|\\boxtimes"
_POINTER = rf"{TICK}|<-|←|\\leftarrow"
_NO_TICK = r"\[ ?\]|[☐✗✘❌]|\\square"
_ONE = rf"(?:⟦\W?)?\(?{ANY}\)?(?:[.:]?⟧)?"
_RUN = re.compile(rf"{_ONE}(?:(?:[ ,&+/]|\b(?:and|or|nor)\b)*{_ONE})*")
_OFFERED = re.compile(rf"{ANY}\)?(?:,? or | ?/ ?)\(?{ANY}")
_JOINED = re.compile(rf"{ANY}\)?(?:, ?| and | & |)\(?{ANY}")
_CLAUSE = re.compile(
    r"(?i)[.;!](?=\s|$)|\n|\s[–—]\s|(?=\b(?:so|thus|hence|therefore|because|since|but|while"
    r"|whereas|although|unlike)\b)|, (?=as |which )| (?=as (?:it|they) )|(?=\(not )"
)
_REASON = re.compile(r"(?i)\W*(?:because|since|as|which|although|unlike|if)\b")
_FILLER = frozenset(
    """the my final i i'm i'll am we it it's its this that is are be must only just both and
    one ones option options choice choices statement claim inequality in general always
    does do of them a indeed think believe say would i'd apply applies all but by so
    thus hence therefore""".split()
)
_PICKING = frozenset("answer answers ans choose pick select going go with".split())
_AFFIRMING = frozenset("correct right true yes y t".split())
_DENYING = frozenset("not no false wrong incorrect neither nor except never n f".split())
_KNOWN = _FILLER | _PICKING | _AFFIRMING | _DENYING
_EXPLAINING = re.compile(
    r" ?(?:[:(-]|,(?! (?:if|when|for|only|unless|provided|assuming|in)\b)).*\w \w"
)
_HEDGE = re.compile(r"(?i)\b(?:maybe|perhaps|possibly|either|or else|depends)\b")
_QUALIFIED = re.compile(r"(?i)\W*(?:but|unless|only (?:if|when|for))\b")
_ADDING = re.compile(r"(?i)\b(?:also|too|as well|so (?:is|are|does|do)|instead|likewise|same)\b")
_ALL_BUT = re.compile(
    r"(?i)\b(?:all|every\w*|any\w*)(?: of them| of the above)?,? "
    r"(?:but|except|apart from|other than)\b"
)


class Put(Enum):
    CHOSEN, NAMED, DISCUSSED, REJECTED = range(4)


class Mention(NamedTuple):
    options: frozenset[int]
    put: Put
    clause: str
    is_subject: bool  # whether it opens its clause, which then only says something of it


@lru_cache(maxsize=64)
def picked_in(
    text: str, options: tuple[str, ...], right: frozenset[int], asked: str
) -> frozenset[int] | None:
    """None unless every option that it mentions is accounted for. `asked` is the question."""
    coded = _ALL_BUT.sub("except", coded_of(text, options))
    if revises(coded) or re.search(rf"{ANY}\W*\?", coded):
        return None
    mentions = list(_mentions(coded, _words(asked)))
    chosen, named, rejected = (
        {n for x in mentions if x.put is put for n in x.options}
        for put in (Put.CHOSEN, Put.NAMED, Put.REJECTED)
    )
    every, picked = {*range(len(options))}, chosen or named
    is_listed = all(len(x.options) == 1 for x in mentions) and "\n" in coded
    is_copied = named | picked | rejected == every or (is_listed and max(every) in named)
    is_copied &= chosen <= named or bool(re.search(rf"{_POINTER}|{OPENS}\W*{ANY}", coded))
    if not picked and rejected and (len(options) == 2 or _ALL_BUT.search(text)):
        picked = every - rejected
    if not picked or picked & rejected or (named - picked and not is_copied):
        return None
    if not chosen and named == every and not _JOINED.search(coded):
        return None
    return (
        None if any(_unsettles(x, picked, rejected, right) for x in mentions) else frozenset(picked)
    )


def _unsettles(
    mention: Mention, picked: set[int], rejected: set[int], right: Collection[int]
) -> bool:
    """Whether it hedges, or may choose an option in words that are not known."""
    left = mention.options - picked - rejected if mention.put is Put.DISCUSSED else frozenset()
    is_offered = len(mention.options & picked) > 1 and _OFFERED.search(mention.clause)
    if is_offered or _HEDGE.search(mention.clause):
        return True
    if _REASON.match(mention.clause):
        return bool(left & {*right}) and len(right) > 1
    return bool(
        left and (left & {*right} or not mention.is_subject or _ADDING.search(mention.clause))
    )


def _words(text: str) -> set[str]:
    own = re.findall(r"[^\W_]+(?:['-][^\W_]+)*", text.lower().replace("n't", " not"))
    return {x if x in _KNOWN else re.sub(r"(?:ed|s)$", "", x) for x in own}


def _mentions(coded: str, asked: set[str]) -> Iterator[Mention]:
    clauses = _CLAUSE.split(coded)
    for clause, following in zip(clauses, [*clauses[1:], ""], strict=True):
        is_qualified = _QUALIFIED.match(following) and not re.search(ANY, following)
        for run, (before, after) in zip(_RUN.finditer(clause), _sides(clause), strict=True):
            put = _put(before, after, asked)
            if _REASON.match(clause) or (is_qualified and put is not Put.REJECTED):
                put = Put.DISCUSSED
            own = options_in(run[0])
            marked = options_in("".join(re.findall(f"{OPENS}[^{CLOSES}]*", run[0])))
            is_subject = not _words(before) - _FILLER - {"even"} or (":" in before and len(own) > 1)
            if marked and put is Put.NAMED:
                yield Mention(marked, Put.CHOSEN, clause, is_subject)
                own -= marked
            yield from [Mention(own, put, clause, is_subject)] * bool(own)


def _sides(clause: str) -> Iterator[tuple[str, str]]:
    """The words before and after each run of options. Those between two are the first's, up to a
    comma or a word that rejects the second."""
    before, *gaps = _RUN.split(clause)
    is_ticked_first = re.search(f"{TICK}|{_NO_TICK}", before)
    for gap in gaps[:-1]:
        turn = re.search(r"(?i),[^,]*$|\b(?:not|rather than|instead of) *$|$", gap)
        at = 0 if is_ticked_first or not turn else turn.start()
        yield before, gap[:at]
        before = gap[at:]
    yield from ((before, gap) for gap in gaps[-1:])


def _put(before: str, after: str, asked: set[str]) -> Put:
    """From the words on each side of it, all of which must be known."""
    own = f"{before} {after}"
    if re.search(_NO_TICK, own):
        return Put.REJECTED
    if re.search(_POINTER, own):
        return Put.CHOSEN
    is_explained = _EXPLAINING.match(after) and _words(after) - _KNOWN - asked
    words = _words(before if is_explained else own) - _FILLER
    if re.search(r"(?i)\b(?:rather than|instead of) *$", before):
        return Put.REJECTED
    is_ambiguous = asked & _DENYING and words - _PICKING  # a verdict, where it asks "which is not"
    if words - _KNOWN - asked or is_ambiguous:
        return Put.DISCUSSED
    if denials := words & _DENYING:
        return Put.REJECTED if len(denials - {"nor"}) < 2 else Put.DISCUSSED
    is_concluded = re.search(r"(?i)\b(?:so|thus|hence|therefore|does|do)\b", own)
    return Put.CHOSEN if words or is_concluded else Put.NAMED
