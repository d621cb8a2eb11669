"""What an argument earns, and whether a person must confirm it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from flint import fmpq

from ...check.judging import TESTED
from ...logic.kernel.theory import Theory
from ...source import cues
from ..judged import Credit
from .argument import Argument, Standing, Weighed, claims_of
from .inference import NAMING, follows, gap_of, is_given

MOST_PARTIAL_CREDIT = fmpq(3, 4)
FEW_WORDS = 15  # more may hold an argument that only a person can follow


def credit(argument: Argument) -> Credit:
    """A proof that writes π(s) covers only deterministic policies."""
    general = _credit_in(argument, argument.theory)
    picking = {x for step in argument.steps if step.theory for x in step.theory.deterministic}
    if general.share == 1 or picking <= argument.theory.deterministic:
        return general
    own = _credit_in(
        argument, replace(argument.theory, deterministic=argument.theory.deterministic | picking)
    )
    if own.share == 1:
        return Credit(MOST_PARTIAL_CREDIT, "it covers only deterministic policies", own.review)
    return own


def _credit_in(argument: Argument, theory: Theory) -> Credit:
    weighed = argument.weighed(theory)
    is_complete = follows(argument.claim, claims_of(weighed, Standing.SOUND), theory)
    return _for_complete(argument, weighed) if is_complete else _for_incomplete(argument, weighed)


def _for_complete(argument: Argument, weighed: Sequence[Weighed]) -> Credit:
    if false := [x for x in weighed if x.standing is Standing.FALSE]:
        return Credit(_share(argument, weighed), "; ".join(map(str, false)), False)
    is_indirect = cues.DENY.search(argument.words)
    doubts = [
        x
        for x in weighed
        if x.standing is Standing.OPEN and x.step.verdict != TESTED and not is_indirect
    ]
    message = "; ".join(["the proof is complete", *map(str, doubts)])
    return Credit(fmpq(1), message, bool(doubts))


def _for_incomplete(argument: Argument, weighed: Sequence[Weighed]) -> Credit:
    """It loses marks unseen only for a fault that is certain."""
    faults = [x for x in weighed if x.standing is not Standing.SOUND]
    standings = {x.standing for x in faults}
    sound = (x.step for x in weighed if x.standing is Standing.SOUND)
    has_work = any(
        x.claim and argument.weighty(x) and not is_given(x.claim, argument.theory, NAMING)
        for x in sound
    )
    is_bare = not has_work and len(argument.words.split()) <= FEW_WORDS
    is_certain = not standings.isdisjoint((Standing.FALSE, Standing.SPECIAL)) or (
        Standing.OPEN not in standings
        and (
            not standings.isdisjoint((Standing.FORBIDDEN, Standing.LEAP))
            or (bool(standings) and is_bare)
        )
    )
    problems = [str(x) for x in faults if x.standing is not Standing.STATED]
    if not problems:
        is_only_stated = is_bare and standings
        problems = [
            "the claim is only stated, with no steps that lead to it"
            if is_only_stated
            else "we could not see how the steps give the claim"
            if weighed
            else "no steps were found"
        ]
    return Credit(_share(argument, weighed), "; ".join(dict.fromkeys(problems)), not is_certain)


def _share(argument: Argument, weighed: Sequence[Weighed]) -> fmpq:
    """Of sound steps, among those that bear on the claim. A gap or a leap counts as three."""
    unsound = [x for x in weighed if x.standing not in (Standing.SOUND, Standing.STATED)]
    taken = [x for x in weighed if x.standing is not Standing.STATED]
    is_whole = follows(argument.claim, claims_of(taken, *Standing), argument.theory)
    lost = sum(1 if x.standing in (Standing.FALSE, Standing.OPEN) else 3 for x in unsound)
    linked = {*gap_of(argument.claim, argument.theory)}
    gaps = [{*gap_of(x, argument.theory)} for x in claims_of(taken, *Standing)]
    for _ in gaps:
        linked = linked.union(*(gap for gap in gaps if gap & linked))
    sound = {
        claim
        for claim in claims_of(weighed, Standing.SOUND)
        if linked & {*gap_of(claim, argument.theory)} and not is_given(claim, argument.theory)
    }
    whole = len(sound) + lost + 3 * (not is_whole)
    return min(fmpq(len(sound), max(whole, 1)), MOST_PARTIAL_CREDIT)
