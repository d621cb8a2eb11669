"""Which options an answer picks, among those that it only lists, discusses or rejects."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from string import ascii_uppercase
from typing import NamedTuple

from .revisions import revises

TRUTH = ("true", "false")
_TRUTH_WORDS = (
    r"(?i:true|holds?|correct|valid|yes)|T(?![(_^])",
    r"(?i:false|fails|incorrect|untrue|wrong|no(?! +\w))|F(?![(_^])",
)
_ORDINALS = "first second third fourth fifth sixth".split()
DRESSING = re.compile(r"\\(?:text\w*|math\w+|boxed|fbox|emph|underline|item|quad)\b|[$*{}`]")
_SET_OFF = re.compile(
    r"\*\*([^*\n]+)\*\*|\\(?:textbf|mathbf|underline|boxed|fbox)\{((?:[^{}]|\{[^{}]*\})*)\}"
)
TICK = r"\[[xX✓]\]|[☒☑✓✔✅]|\\checkmark|\\boxtimes"
_NO_TICK = r"\[ ?\]|[☐✗✘❌]|\\square"
_OPENS, _CLOSES = "⟦", "⟧"  # round what is set off
_OPTION = "\ue000"  # and the characters after it stand for the options
_ANY = "[\ue000-\ue0ff]"
_ONE = rf"(?:⟦\W?)?\(?{_ANY}\)?(?:[.:]?⟧)?"
_RUN = re.compile(rf"{_ONE}(?:(?:[ ,&+/]|\b(?:and|or|nor)\b)*{_ONE})*")
_OFFERED = re.compile(rf"{_ANY}\)?(?:,? or | ?/ ?)\(?{_ANY}")
_JOINED = re.compile(rf"{_ANY}\)?(?:, ?| and | & |)\(?{_ANY}")
_CLAUSE = re.compile(
    r"(?i)[.;!](?=\s|$)|\n|\s[–—]\s|(?=\b(?:so|thus|hence|therefore|because|since|but|while"
    r"|whereas|although|unlike)\b)|, (?=as |which )|(?=\(not )"
)
_REASON = re.compile(r"(?i)\W*(?:because|since|as|which|although|unlike)\b")
_FILLER = frozenset(
    """the my final i i'm am we it it's its this that is are be must only just both and one ones
    option options choice choices statement claim inequality in general always does do of them a
    think believe say would i'd apply applies all but by so thus hence therefore""".split()
)
_CHOOSING = frozenset(
    "answer answers ans choose pick select going go with correct right true yes y t".split()
)
_DENYING = frozenset("not no false wrong incorrect neither nor except never n f".split())
_KNOWN = _FILLER | _CHOOSING | _DENYING
_NOUN = re.compile(r" (?!(?:is|and|or|because|since|as|only|yes|no|true|false|does)\b)[A-Za-z]{2}")
_EXPLAINING = re.compile(
    r" ?(?:[:(-]|,(?! (?:if|when|for|only|unless|provided|assuming|in)\b)).*\w \w"
)
_HEDGE = re.compile(r"(?i)\b(?:maybe|perhaps|possibly|either|or else|depends)\b")
_QUALIFIED = re.compile(r"(?i)\W*(?:but|unless|only (?:if|when|for))\b")
_ADDING = re.compile(r"(?i)\b(?:also|too|as well|so (?:is|are|does|do)|instead|likewise|same)\b")
_ALL_BUT = re.compile(
    r"(?i)\b(?:all|every\w*|any\w*)(?: of them| of the above)?,? (?:but|except)\b"
)


class Put(Enum):
    CHOSEN, NAMED, DISCUSSED, REJECTED = range(4)


class Mention(NamedTuple):
    options: frozenset[int]
    put: Put
    clause: str
    is_subject: bool  # whether it opens its clause, which then only says something of it


def picked_in(
    text: str, options: Sequence[str], right: Collection[int], asked: str
) -> set[int] | None:
    """None unless every option that it mentions is accounted for. `asked` is the question."""
    coded = _ALL_BUT.sub("except", _coded(text, options))
    if revises(coded) or re.search(rf"{_ANY}\W*\?", coded):
        return None
    mentions = list(_mentions(coded, _words(asked)))
    chosen, named, rejected = (
        {n for x in mentions if x.put is put for n in x.options}
        for put in (Put.CHOSEN, Put.NAMED, Put.REJECTED)
    )
    every, picked = {*range(len(options))}, chosen or named
    is_listed = all(len(x.options) == 1 for x in mentions) and "\n" in coded
    is_copied = named | picked | rejected == every or (is_listed and max(every) in named)
    if not picked and rejected and (len(options) == 2 or _ALL_BUT.search(text)):
        picked = every - rejected
    if not picked or picked & rejected or (named - picked and not is_copied):
        return None
    if not chosen and named == every and not _JOINED.search(coded):
        return None
    return None if any(_unsettles(x, picked, rejected, right) for x in mentions) else picked


def _unsettles(
    mention: Mention, picked: set[int], rejected: set[int], right: Collection[int]
) -> bool:
    """Whether it hedges, or may choose an option in words that are not known."""
    left = mention.options - picked - rejected if mention.put is Put.DISCUSSED else frozenset()
    if _HEDGE.search(mention.clause) or (
        mention.put is not Put.REJECTED
        and mention.options <= picked
        and len(mention.options) > 1
        and _OFFERED.search(mention.clause)
    ):
        return True
    if _REASON.match(mention.clause):
        return bool(left & {*right}) and len(right) > 1
    return bool(
        left and (left & {*right} or not mention.is_subject or _ADDING.search(mention.clause))
    )


def _coded(text: str, options: Sequence[str]) -> str:
    """With one character for each mention of an option."""
    text = _SET_OFF.sub(lambda x: f"{_OPENS}{x[1] or x[2]}{_CLOSES}", re.sub(_ANY, "", text))
    text = re.sub(r"[ \t]+", " ", DRESSING.sub("", text)).replace("’", "'")
    text = re.sub(r"(?m)^ ?\||\| ?$", "", text).replace(" | ", ": ")
    if tuple(options) == TRUTH:
        text = re.sub(r"(?i)\btrue or false[?:]", "", text)
        for n, words in enumerate(_TRUTH_WORDS):
            text = re.sub(rf"\b(?:{words})\b", _code(n), text)
        return text
    for n, option in sorted(enumerate(options), key=lambda x: -len(x[1])):
        own = re.sub(r"[\s-]+(?=[^\W\d])|\s|\.$", "", DRESSING.sub("", option))
        spelt = "[ -]?".join(map(re.escape, own))
        text = (
            re.sub(rf"(?i)(?<![\w.]){spelt}(?!\w|\.\d)", _code(n), text)
            if own[1:] or own.isdecimal()
            else text
        )
    text = re.sub(r"\b([A-Z])[-–]([A-Z])\b", _spanned, text)
    is_terse = not re.search(
        r"[a-z]{2}", re.sub(r"(?i)\b(?:and|answers?|options?|is|the)\b", "", text)
    )
    letters = (
        rf"(?i)(?<![\w'\\^_])[{ascii_uppercase[: len(options)]}]+(?![\w'(^_]|[.-]\w| ?[=<>]\D?\d)"
    )
    text = re.sub(letters, lambda found: _lettered(found, is_terse), text)
    for n, ordinal in enumerate(_ORDINALS[: len(options)]):
        text = re.sub(rf"(?i)\bthe {ordinal} (?:one|option)\b", _code(n), text)
    return re.sub(rf"\(?({_ANY})(?:[).:]| -)* ?\(?\1\)?", r"\1", text)  # (C) and its words


def _spanned(found: re.Match[str]) -> str:
    """A-C, but not A-T for "A is true"."""
    letters = map(chr, range(ord(found[1]), ord(found[2]) + 1))
    return ", ".join(letters) if found[1] < found[2] < "F" else f"{found[1]}: {found[2]}"


def _lettered(found: re.Match[str], is_terse: bool) -> str:
    """B, or AC; but not an article, or the argument of a formula."""
    own, before, after = found[0], found.string[: found.start()], found.string[found.end() :]
    is_article = own == "I" or (own == "A" and re.search(r"(?:^|[.!?:\n])\W*$", before[-9:]))
    is_argument = not is_terse and re.search(r"\w\([^()]*$", before[-20:])
    is_label = not own[1:] and (is_terse or after[:1] == ")" or (not before and after[:1] in ".,:"))
    is_run = own.isupper() and [*own] == sorted({*own})
    if (is_article and _NOUN.match(after)) or is_argument or not (is_label or is_run):
        return own
    return "".join(_code(ascii_uppercase.index(x)) for x in own.upper())


def _code(option: int) -> str:
    return chr(ord(_OPTION) + option)


def _words(text: str) -> set[str]:
    own = re.findall(r"[^\W_]+(?:['-][^\W_]+)*", text.lower().replace("n't", " not"))
    return {x if x in _KNOWN else re.sub(r"(?:ed|s)$", "", x) for x in own}


def _mentions(coded: str, asked: set[str]) -> Iterator[Mention]:
    clauses = _CLAUSE.split(coded)
    for clause, following in zip(clauses, [*clauses[1:], ""], strict=True):
        is_qualified = _QUALIFIED.match(following) and not re.search(_ANY, following)
        for run, (before, after) in zip(_RUN.finditer(clause), _sides(clause), strict=True):
            put = _put(before, after, asked)
            if _REASON.match(clause) or (is_qualified and put is not Put.REJECTED):
                put = Put.DISCUSSED
            marked = (
                "".join(re.findall(f"{_OPENS}[^{_CLOSES}]*", run[0])) if put is Put.NAMED else ""
            )
            own = frozenset(ord(x) - ord(_OPTION) for x in re.findall(_ANY, marked or run[0]))
            yield Mention(
                own, Put.CHOSEN if marked else put, clause, not _words(before) - _FILLER - {"even"}
            )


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
    if re.search(f"{TICK}|<-|←|\\\\leftarrow", own):
        return Put.CHOSEN
    is_explained = _EXPLAINING.match(after) and _words(after) - _KNOWN - asked
    words = _words(before if is_explained else own) - _FILLER
    if re.search(r"(?i)\b(?:rather than|instead of) *$", before):
        return Put.REJECTED
    echoed = words & asked - _CHOOSING - _DENYING
    if words - _KNOWN - asked or (asked & _DENYING and (echoed or words - {"answer"})):
        return Put.DISCUSSED
    if denials := words & _DENYING:
        return Put.REJECTED if len(denials - {"nor"}) < 2 else Put.DISCUSSED
    is_concluded = re.search(r"(?i)\b(?:so|thus|hence|therefore|does|do)\b", own)
    return Put.CHOSEN if words or is_concluded else Put.NAMED
