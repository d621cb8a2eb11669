"""Answers that name actions: a set of them, or a policy."""

from __future__ import annotations

import re
from difflib import get_close_matches

from flint import fmpq

from ..errors import UnreadableError
from . import typed
from .keys import INCORRECT, RIGHT, Actions, Choices, Given, Outcome, by_entry
from .marking import Marker

_STATE = re.compile(
    r"(?:\\?pi|π|V(?=\())?[\^_{}*]*\(?\s*(?:\\text\{)?(\w[\w{} ]{0,80}?)\}?\s*\)?\s*"
    r"(?::|=|->|→|\\to\b)"
)
_LABEL = re.compile(
    r"(?:\\?pi|π|[aA]|(?i:action|policy))[\w^*{}\\]*(?:\([^()]*\))?\s*(?:=|∈|\\in\b)"
)
ENDLESS = "a policy that acts so goes round for ever, and does not earn the optimal value"
_EVERY = re.compile(r"(?i)(?:both|either|all|any)(?: (?:of them|actions?|one))?")
_NO_ACTION = "all any both either idk na neither no none same tie todo yes".split()
_COMPASS = ({"up", "north"}, {"down", "south"}, {"left", "west"}, {"right", "east"})


def compare_actions(marker: Marker, key: Actions, text: str) -> Outcome:
    label = _LABEL.match(text)
    named = typed.words_in(text[label.end() if label else 0 :])
    if key.known and _EVERY.fullmatch(text) and (len(key.known) == 2 or text[0] in "aA"):
        named = sorted(key.known)
    marker.read_as = "{" + ", ".join(named) + "}"
    given, right, known = (set(map(typed.loosely, x)) for x in (named, key.right, key.known))
    for name in named:
        loose = typed.loosely(name)
        if loose not in right and not (loose in known if known else _is_other(name, right)):
            raise UnreadableError(f'"{name}" is not the name of an action')
    if not given:
        raise UnreadableError("no action is named")
    if given - right - {*map(typed.loosely, key.idle)}:
        return Outcome(INCORRECT, "it names an action that is not right")
    if not given & right:
        return Outcome(INCORRECT, ENDLESS)
    if key.any_of or given >= right:
        return RIGHT
    return Outcome(INCORRECT, "a right action is missing", fmpq(len(given & right), len(right)))


def _is_other(name: str, right: set[str]) -> bool:
    """With no model to list the actions: one word, and no other way to write a right one."""
    loose = typed.loosely(name)
    return bool(re.fullmatch(r"[^\W\d]\w*", name)) and not (
        loose in _NO_ACTION
        or any(own.startswith(loose) or own in loose for own in right)
        or any(loose in pair and pair & right for pair in _COMPASS)
        or (loose.isalpha() and get_close_matches(loose, right, cutoff=0.75))
    )


def compare_policies(marker: Marker, key: Choices, given: Given) -> Outcome:
    states = list(key.by_state)
    pairs = (
        _by_state(key, given)
        if isinstance(given, str)
        else {states[n]: x for n, x in given.items()}
    )
    free = {state for state, own in key.by_state.items() if len(own.known) == 1}
    outcomes = {x: RIGHT if x in free else Outcome(INCORRECT, "no action is given") for x in states}
    shown, named = [], {}
    for state, words in pairs.items():
        outcomes[state] = compare_actions(marker, key.by_state[state], words)
        shown.append(f"{state}: {marker.read_as}")
        spelt = {*map(typed.loosely, marker.read_as.strip("{}").split(", "))}
        if outcomes[state] == RIGHT:
            named[state] = [x for x in key.by_state[state].known if typed.loosely(x) in spelt]
    marker.read_as = ", ".join(shown)
    for state in named.keys() - key.attained(named) if key.attained else ():
        outcomes[state] = outcomes[state] if state in free else Outcome(INCORRECT, ENDLESS)
    return by_entry(outcomes, free)


def _by_state(key: Choices, text: str) -> dict[str, str]:
    """`s0: left, s1: right`, `π(s0) = left, ...`, or just the actions in the states' order."""
    states = {typed.loosely(state): state for state in key.by_state}
    marks = list(_STATE.finditer(text))
    names = [typed.loosely(re.sub("[{}]", "", mark[1])) for mark in marks]
    if marks and len(set(names)) == len(names) and set(names) <= states.keys():
        ends = [mark.start() for mark in marks[1:]] + [len(text)]
        if not typed.words_in(text[: marks[0].start()]):
            parts = zip(names, marks, ends, strict=True)
            return {states[name]: text[mark.end() : end] for name, mark, end in parts}
    words = typed.words_in(text)
    if not marks and len(words) == len(states) and not re.search(r"\bor\b", text):
        return dict(zip(key.by_state, words, strict=True))
    raise UnreadableError("it is not clear which state each action is for; write `state: action`")
