"""Which actions a passage chooses, among those that it only compares or rejects."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from ...notation import printer
from ...notation.syntax import spelled
from ...source.chains import chains_in
from ...source.tables import undecorated
from .. import typed
from ..keys import Choices
from ..names import Asked
from ..questions import Question
from ..revisions import REVISED, revises
from .naming import names_in
from .statements import Passage
from .tables import cells_of
from .values import Found
from .vocabulary import is_neutral

_SENTENCE = re.compile(r"(?<!\b[a-z])[.!;](?=\s|$)|(?<=\?)\s|\n")
_CLAUSE = re.compile(
    r"(?i)\b(?=(?:so|thus|hence|therefore|but|since|because|as(?! well)|while|whereas|although"
    r"|which|even though)\b)|(?=\()|(?<=,) (?=(?:and |or )?(?:otherwise|else)\b)"
)
_REASON = re.compile(r"(?i)\(|since|because|as\b|which|although|even though")
_CHOOSING = re.compile(
    r"(?i)\b(?:optimal|best|better|greedy|should|must|choo?se\w*|pick\w*|prefer\w*|answer|action|policy|take"
    r"|wins?|beats?|so|thus|hence|therefore)\b|☑"
)
_REJECTED_BEFORE = re.compile(
    r"(?i)(?:\b(?:not|never|(?<!worse )than|over|beats?|avoid|instead of|versus|vs\.?)|n't)"
    r"\W+(?:(?:to|the|action|go|going)\W+)*$"
)
_REJECTED_AFTER = re.compile(
    r"(?i)\W*(?:is|are|would be)(?: not|n't| never| worse| sub-?optimal| bad| dominated| wrong)"
)
_DOUBTFUL = re.compile(
    r"(?i)\b(?:if|unless|until|except|(?<!\bI )(?<!\bwe )would|depends?|maybe|perhaps|worst"
    r"|worse|least|not|never)\b|n't|\?"
)
_FILLER = re.compile(
    r"(?i)\b(?:in|at|for|the|state|or|and|both|either|always|to|go|move|is|it|we|i"
    r"|would|but|when|otherwise|else|every(?:where)?|all|states)\b|\W"
)
_ELSEWHERE = re.compile(
    r"(?i)\b(?:otherwise|else|always|everywhere|(?:both|all|every|each) states?)\b"
)
# "The right action" and "no time left" name no action.
_PLAIN_WORD = re.compile(
    r"(?i)(?<=\bthe )right(?= (?:action|choice|answer|move|one|thing|option|policy|way|decision))"
    r"|(?:(?<=\bthis )|(?<=\bthis is )|(?<=\bthat's ))right\b|(?<=\btime )left\b"
)
_CERTAIN = re.compile(
    r"(?:\\pi|π)[^()]{0,9}\(([^()|]+)(?:\||\\mid)([^()|]+)\) *= *([01])(?:\.0)?(?![\d./])"
)
_PHRASE_END = re.compile(r"(?i)[,:]|\b(?:to|and|with|by|for|when|if|in|at|giving|getting)\b")
UNCLEAR = "it is not clear which action is chosen"
REST = ""  # stands for every state that has no action of its own
_ARROWS = dict(zip("↑→↓←", ("up", "right", "down", "left"), strict=True))


def _flattened(passage: Passage) -> str:
    """Its words, with a name for each formula that only names an action or a state."""
    text, asked = list(passage.words), passage.asked
    chains = chains_in(passage.document, passage.declared)[0]
    for formula in passage.document.formulas:
        words = []
        for chain in (x for x in chains if x.formula is formula and x.nodes):
            named = typed.words_in(printer.latex(chain.nodes[-1]))
            first = re.sub(r"^[^(]*\(|,.*|\)$", "", spelled(chain.nodes[0]))
            if named and all(map(asked.action, named)):
                own = " or ".join(f"‹{asked.action(name)}›" for name in named)
                is_stated = chain.signs or "boxed" in formula.text or "final" in formula.text
                state = asked.state(first) if chain.signs else None
                words.append(
                    f"state {state}: " * (state is not None) + "☑ " * bool(is_stated) + own
                )
            elif not chain.signs and (state := asked.state(spelled(chain.nodes[0]))) is not None:
                words.append(f"state {state}")
        text[formula.at] = " " + (", ".join(words) or _certain(formula.text, asked) or "¤") + " "
    flat = _PLAIN_WORD.sub("…", "".join(text))
    flat = re.sub(r"(?<=\w)[ \t]*(?:→|->)[ \t]*(?=\w)", ": ", flat)
    return re.sub("[↑→↓←]", lambda arrow: f" {_ARROWS[arrow[0]]} ", flat)


def _certain(formula: str, asked: Asked) -> str:
    """π(a|s) = 1, in words."""
    words = []
    for *names, chance in _CERTAIN.findall(formula):
        action, state = asked.action(undecorated(names[0])), asked.state(undecorated(names[1]))
        if action and state is not None:
            words.append(f"state {state}: {'☑' if chance == '1' else 'not'} ‹{action}›;")
    return " ".join(words)


def _mentions(clause: str, actions: list[str]) -> Iterator[tuple[str, re.Match[str]]]:
    for action in actions:
        own = re.escape(action).replace("_", "[_ ]")
        stem = (
            rf"(?:{own}|{own.removesuffix('e')}{re.escape(action[-1])}?ing|{own}e?s)"
            if action[2:]
            else own
        )
        plain = rf"(?i:(?<![\w‹]){stem}(?!\w))" if action != "a" else r"(?<=action )a\b|\ba(?=\W*$)"
        yield from ((action, x) for x in re.finditer(rf"‹{re.escape(action)}›|{plain}", clause))


class _Choice(NamedTuple):
    state: str | None
    action: str
    is_sure: bool
    is_weighed: bool = False  # whether its clause has a number, and so may only say what it earns


def _choices(passage: Passage, asked_in: str = "") -> Iterator[_Choice]:
    """Each action that is named and not rejected. `asked_in` has the question's words."""
    asked = passage.asked
    for sentence in _SENTENCE.split(_flattened(passage)):
        state = None
        for clause in _CLAUSE.split(sentence):
            if not _REASON.match(clause):
                yield from _in_clause(clause, state, asked, asked_in)
            state = next(reversed(names_in(clause, asked.states)), state)
    for _, _, rows in passage.grids:
        for cell, named, _ in cells_of(rows, passage):
            actions = [asked.action(x) for x in typed.words_in(undecorated(cell))]
            yield from (
                _Choice(named.state, x, True) for x in actions if x and named.state and all(actions)
            )


def _in_clause(clause: str, state: str | None, asked: Asked, asked_in: str) -> Iterator[_Choice]:
    """`state` is the last that its sentence has named."""
    found = sorted(_mentions(clause, list(asked.actions)), key=lambda x: x[1].start())
    kept = [
        (action, x)
        for action, x in found
        if not _REJECTED_BEFORE.search(clause[: x.start()])
        and not _REJECTED_AFTER.match(clause, x.end())
    ]
    states, rest = names_in(clause, asked.states), clause
    for word in (*(x[0] for _, x in found), *states):
        rest = re.sub(rf"(?i)(?<!\w){re.escape(word)}(?!\w)", " ", rest)
    is_weighed = bool(re.search(r"[\d¤]", rest))
    rest = re.sub(r"(?i)\bif\b", "", rest) if states and not is_weighed else rest
    is_bare = not _FILLER.sub("", rest)
    is_paired = len(states) >= len(kept) and len(rest.split()) < 12
    is_choice = _CHOOSING.search(clause) or is_bare or is_paired or kept != found
    is_doubtful = kept == found and _DOUBTFUL.search(rest)
    names_follow = kept and not names_in(clause[: kept[0][1].start()], asked.states)
    known = [asked_in, *asked.states, *(x[0] for _, x in found), "not never avoid versus vs worse"]
    for action, mention in kept:
        lead, tail = clause[: mention.start()], clause[mention.end() :]
        before, after = names_in(lead, asked.states), names_in(tail, asked.states)
        state = after[0] if names_follow and after else before[-1] if before else state
        near = f"{re.split('[,:]', lead)[-1]} ¤ {_PHRASE_END.split(tail)[0]}"
        is_sure = bool(is_choice and not is_doubtful and is_neutral(near, known))
        is_general = _ELSEWHERE.search(clause) and (state is None or "always" not in clause.lower())
        own: Sequence[str | None] = states if len(found) == 1 and is_bare else []
        for x in [REST] if is_general and not states else own or [state]:
            yield _Choice(x, action, is_sure, is_weighed)


def _settled(choices: Sequence[_Choice]) -> list[str] | None:
    """Those that are surely chosen; None if another is then named in words that are not known."""
    sure = [*dict.fromkeys(x.action for x in choices if x.is_sure)]
    later = dropwhile(lambda x: not x.is_sure, choices)
    return None if any(x.action not in sure and not x.is_weighed for x in later) else sure


def actions_in(question: Question, passage: Passage) -> Found:
    states = [entry.state for entry in question.asked.entries]
    chosen: dict[str | None, list[_Choice]] = {}
    for x in _choices(passage, str(question.fields.get("text", ""))):
        chosen.setdefault(states[0] if x.state is None and not states[1:] else x.state, []).append(
            x
        )
    flat = _flattened(passage)
    is_joined = re.search(r"(?i)\b(?:both|either|tie[ds]?|equally)\b|›? (?:or|and) ", flat)
    given, doubt = {}, "it is not clear which state an action is for" * (None in chosen)
    for n, state in enumerate(states):
        own = chosen.get(state, [])
        own = own if any(x.is_sure for x in own) else chosen.get(REST, []) + own
        if sure := _settled(own):
            given[n] = ", ".join(sure)
        if (sure and sure[1:] and not is_joined) or (own and not sure):
            doubt = UNCLEAR
    if not given or "the other one" in flat:
        return Found(None, UNCLEAR)
    doubt = REVISED if revises(passage.words, question.asked.actions) else doubt
    if isinstance(key := question.key, Choices):
        rows = enumerate(key.by_state.items())
        missing = [x for n, (x, own) in rows if n not in given and len(own.known) > 1]
        is_mentioned = bool(names_in(passage.words, missing))
        return Found(given, doubt or "no action could be read for a state" * is_mentioned)
    if "," in given[0] and not question.mark(given[0]):
        doubt = "it names several actions"
    return Found(given[0], doubt)


def names_an_action(passage: Passage) -> bool:
    return any(_choices(passage))
