"""What would make a false step true: a policy that is greedy, say, or no discount."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from ..algebra.exact import ONE
from ..errors import UnreadableError
from ..logic.kernel.theory import Choice
from ..logic.terms import (
    ACTION,
    FUNCTION,
    OPTIMAL,
    POLICY,
    REWARD,
    STATE,
    Claim,
    Term,
    atom,
    mentions,
    num,
    parts,
    var,
)
from ..notation.syntax import walk
from ..read.scope import Alias, Deterministic, Value, hypotheses_from
from ..read.symbols import letter_of
from ..source import cues
from .deciding import Decider
from .judging import PROVED
from .obligations import Obligation

NO_DISCOUNT = "γ = 1"
_s, _a, _r = var("s", STATE), var("a", ACTION), var("r", REWARD)


class Condition(NamedTuple):
    text: str
    contents: tuple[object, ...]
    cues: tuple[re.Pattern[str], ...]  # words by which a text may have said it


def conditions_for(obligation: Obligation, decider: Decider) -> Iterator[Condition]:
    """Those under which the claim is proved."""
    for condition in _candidates(obligation):
        own = obligation.given(obligation.scope.plus(condition.contents, condition.text))
        try:
            is_trivial = own.claim.left == own.claim.right and not _is_short(obligation)
            if not is_trivial and decider.in_general(own, patient=False).verdict == PROVED:
                yield condition
        except UnreadableError:
            continue


def _is_short(obligation: Obligation) -> bool:
    return all(side.op in ("V", "Q", "apply", "iterate") for side in obligation.terms)


def _name(variable: Term) -> str:
    return variable.name.replace("pi", "π").replace("mu", "μ")


def _candidates(obligation: Obligation) -> Iterator[Condition]:
    claim = obligation.claim
    policies = sorted(
        (v for v in claim.free - {OPTIMAL} if v.sort == POLICY), key=lambda v: (len(v.name), v.name)
    )
    if len(policies) > 3:
        return
    for hypothesis in obligation.scope.hypotheses[-2:]:
        if any(v.sort == STATE for v in hypothesis.claim.free - hypothesis.general):
            text = f"{hypothesis.label} is meant for every state"
            yield Condition(text, (*hypotheses_from(hypothesis.claim, text),), (cues.EVERY,))
    if all(letter_of(x) != "gamma" for node in obligation.nodes for x in walk(node)):
        yield Condition(
            NO_DISCOUNT,
            (Value("gamma", ONE),),
            (cues.OTHER_SETTING, cues.UNDISCOUNTED, cues.EPISODIC),
        )
    for old, new in permutations(policies, 2):
        text = f"{_name(new)} is greedy for {_name(old)}"
        choice = Choice(atom("act", new, _s), _a, atom("Q", old, _s, _a), _s, text)
        yield Condition(text, (choice,), (cues.GREEDY,))
    for policy in policies if mentions(claim.gap, "pi") else ():
        yield Condition(
            f"{_name(policy)} is deterministic", (Deterministic(policy),), (cues.DETERMINISTIC,)
        )
    settled = (cues.GREEDY, cues.CONVERGED, cues.OPTIMAL)
    if policies and not (claim.sign != "=" and mentions(claim.gap, "abs")):
        are = f"{' and '.join(map(_name, policies))} {'are' if policies[1:] else 'is'} optimal"
        yield Condition(are, tuple(Alias(policy, OPTIMAL) for policy in policies), settled)
    arities = {x.args[0]: len(x.args) for x in parts(claim.gap) if x.op == "apply"}
    functions = {f: n for f, n in arities.items() if f.sort == FUNCTION and f in claim.free}
    for policy in (
        (OPTIMAL, *policies[:1])
        if functions and not (claim.sign != "=" and mentions(claim.gap, "abs"))
        else ()
    ):
        values = {2: atom("V", policy, _s), 3: atom("Q", policy, _s, _a)}
        aliases = (
            Alias(f, Term("lambda", [values[n]], bound=[_s, _a]))
            for f, n in functions.items()
            if n in values
        )
        whose = "optimal" if policy == OPTIMAL else f"{_name(policy)}'s"
        text = f"{', '.join(sorted(f.name for f in functions))} has converged to the {whose} values"
        yield Condition(text.replace("the π", "π"), tuple(aliases), settled)
    if claim.sign != "=" and mentions(claim.gap, "V", "Q", "G", "R", "reward"):
        text = "every reward lies between 0 and 1"
        bounds = Claim(num(0), "≤", _r), Claim(_r, "≤", num(1)), Claim(atom("abs", _r), "≤", num(1))
        yield Condition(text, tuple(x for c in bounds for x in hypotheses_from(c, text)), ())
