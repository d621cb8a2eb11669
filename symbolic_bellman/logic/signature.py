"""Each operator's sorts. A term that the reader makes must fit them before it is judged."""

from __future__ import annotations

from ..errors import UnreadableError
from .terms import (
    ACTION,
    BEST,
    FUNCTIONS,
    INFINITY,
    NUMBER,
    PATH,
    POLICY,
    RANDOM,
    RETURN,
    REWARD,
    STATE,
    WHOLE,
    Term,
    parts,
)

ANY = "any"
NUMBERS = (NUMBER, REWARD, RETURN, WHOLE)
# For each operator, the sorts of its arguments. A lone sort is that of any number of arguments.
SIGNATURE: dict[str, tuple[str, ...] | str] = {
    **dict.fromkeys(("num", "var", "label", "infinity", "best"), ()),
    **dict.fromkeys(("add", "sum"), NUMBER),
    **dict.fromkeys(("max", "argmax", "limit", "abs", "inv"), (NUMBER,)),
    **dict.fromkeys(RANDOM, (PATH, WHOLE)),
    "index": WHOLE,
    "series": (NUMBER, WHOLE, WHOLE),
    "pow": (NUMBER, WHOLE),
    "is": (ANY, ANY),
    "given": (ANY, ANY),
    "apply": ANY,
    "pi": (POLICY, STATE, ACTION),
    "act": (POLICY, STATE),
    "P": (STATE, ACTION, STATE),
    "rho": (STATE, ACTION, STATE, NUMBER),
    "reward": (STATE, ACTION, STATE),
    "state_reward": (STATE,),
    "steps": (POLICY, WHOLE, STATE, STATE),
    "inverse": (NUMBER, STATE, STATE),
    "V": (POLICY, STATE),
    "Q": (POLICY, STATE, ACTION),
    "iterate": (NUMBER, POLICY, WHOLE, STATE),
    "E": (POLICY, NUMBER, NUMBER),
}
BINDERS = ("sum", "series", "max", "argmax", "limit", "inverse", "iterate", "E")
_ARITHMETIC = ("num", "add", "pow", "inv", "abs", "index", "series", "infinity")


def check(term: Term) -> None:
    for part in parts(term):
        sorts = SIGNATURE.get(part.op)
        sorts = (sorts,) * len(part.args) if isinstance(sorts, str) else sorts
        fits = sorts is not None and len(sorts) == len(part.args)
        fits = fits and all(map(_fits, part.args, sorts or ()))
        if not fits or (part.bound and part.op not in BINDERS):
            raise UnreadableError(
                "a state, an action or a policy stands where another kind belongs"
            )
        if part.op == "apply" and part.args[0].sort not in FUNCTIONS:
            raise UnreadableError("something that is no function has arguments")


def _fits(term: Term, sort: str) -> bool:
    if sort == NUMBER:
        return term.sort in NUMBERS
    return sort in (ANY, term.sort) or (term, sort) in ((BEST, POLICY), (INFINITY, WHOLE))


def is_arithmetic(term: Term) -> bool:
    """Whether it has no quantity of a model in it."""
    return all(
        part.op in _ARITHMETIC
        or (part.op == "sum" and not part.bound)
        or (part.op == "var" and part.sort in (WHOLE, REWARD))
        for part in parts(term)
    )
