"""The sets that a sum or a maximum runs over: all states, all actions, or only some."""

from __future__ import annotations

import re

from ..errors import UnreadableError
from ..logic.terms import ACTION, POLICY, STATE, SUBSET, Term
from ..notation import printer
from ..notation.syntax import Group, Node, factors_of, place, spelled
from . import opaque, places
from .context import Context, refuse
from .symbols import SETS, is_command, letter_of, script_parts, symbol_of

_NAMED = {
    STATE: re.compile(r"(?i)\\?(?:[a-z]*states?\w*|(?:cal|m?c|s)?[sx](?:cal|set|space|p)?)"),
    ACTION: re.compile(r"(?i)\\?(?:[a-z]*actions?\w*|(?:cal|m?c|s)?[au](?:cal|set|space|p)?)"),
}
NOT_TERMINAL = "N"
_POLICIES = re.compile(r"(?i)[HMS]?[DRS]?|det\w*|stat\w*|markov\w*")  # each has an optimal one


def sort_of_members(space: Node) -> str | None:
    head = factors_of(space)[0]
    if is_command(head):
        return next((sort for sort, name in _NAMED.items() if name.fullmatch(spelled(head))), None)
    return STATE if letter_of(head) == NOT_TERMINAL else SETS.get(letter_of(head))


def membership(cx: Context, x: Term, space: Node, body: Term) -> Term | None:
    """1 if x is in the set and else 0; or None, if the set leaves out nothing that counts."""
    head, *rest = factors_of(space)
    symbol = symbol_of(head)
    if not symbol or len(rest) > 1 or (rest and not isinstance(rest[0], Group)):
        refuse(space, "is not a set of states, actions or rewards")
    if symbol.letter == NOT_TERMINAL:
        is_whole = _vanishes_at_the_end(body, x)
    else:
        of_state = x.sort == ACTION and symbol.sub and places.sort_of(cx, symbol.sub) == STATE
        is_plain = (
            symbol.is_plain and (of_state or not symbol.sub) and not (rest and x.sort == STATE)
        )
        has_end = symbol.sup is not None and spelled(symbol.sup) == "+"
        is_known = sort_of_members(space) == x.sort or x.sort not in (STATE, ACTION)
        is_whole = is_known and is_plain and (has_end or not symbol.sup)
        if x.sort == STATE and cx.habits.has_end and not has_end:  # then S is S⁺ less its end
            is_whole = is_whole and _vanishes_at_the_end(body, x)
    scripts = [y for script in (symbol.sub, symbol.sup) for y in script_parts(script)]
    if is_whole or (x.sort == POLICY and _POLICIES.fullmatch("".join(map(spelled, scripts)))):
        return None
    if x.sort not in (STATE, ACTION):
        refuse(space, "may hold only some of the values")
    shown = printer.text(space)
    cause = UnreadableError(f"nothing says which {x.sort}s are in {shown}", place(space))
    named = opaque.opaque(cx, [space], cause).args[1:] if rest else ()
    return opaque.applied(
        cx, f"[in {shown}]", [x, *(y for y in named if y != cx.path)], cause, SUBSET
    )


def _vanishes_at_the_end(term: Term, s: Term) -> bool:
    """Whether it is 0 at a terminal state, where every value and every reward is."""
    if term.op in ("V", "Q", "apply", "iterate"):
        return s in term.args[1:]
    if term.op in ("reward", "state_reward", "P"):
        return term.args[0] == s
    if term.op in ("add", "abs", "max"):
        return all(_vanishes_at_the_end(x, s) for x in term.args)
    return term.op == "sum" and any(_vanishes_at_the_end(x, s) for x in term.args)
