"""What an argument earns, and whether a person must confirm it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from flint import fmpq

from ...check.steps import Step
from ...logic.kernel.theory import Theory
from ...logic.terms import Claim
from ..judged import Credit
from .argument import Argument
from .doubts import doubts_about
from .inference import NAMING, follows, gap_of, is_given
from .restating import STATEMENTS, weighty
from .standing import Standing, Weighed, claims_of, told

MOST_PARTIAL_CREDIT = fmpq(3, 4)
FEW_WORDS = 15  # more may hold an argument that only a person can follow
UNCERTAIN = (Standing.OPEN, Standing.DOUBTFUL)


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
    if is_complete:
        return _for_complete(argument, weighed, theory)
    return _for_incomplete(argument, weighed)


def _for_complete(argument: Argument, weighed: Sequence[Weighed], theory: Theory) -> Credit:
    if false := [x for x in weighed if x.standing is Standing.FALSE]:
        is_certain = any(
            _is_surely_wrong(argument, x) and _is_relied_on(argument, x.step, weighed, theory)
            for x in false
        )
        return Credit(_share(argument, weighed), "; ".join(told(false)), not is_certain)
    if doubts := list(doubts_about(argument, weighed, theory)):
        return Credit(fmpq(1), f"the steps give the claim, but {'; '.join(doubts)}", True)
    return Credit(fmpq(1), "the proof is complete")


def _for_incomplete(argument: Argument, weighed: Sequence[Weighed]) -> Credit:
    """It loses marks unseen only for a fault that is certain."""
    faults = [x for x in weighed if x.standing is not Standing.SOUND]
    standings = {x.standing for x in faults}
    is_bare = bool(faults) and _is_bare(argument, weighed)
    is_certain = any(_is_surely_wrong(argument, x) for x in faults) or (
        standings.isdisjoint((*UNCERTAIN, Standing.FALSE))
        and (is_bare or not standings.isdisjoint((Standing.FORBIDDEN, Standing.LEAP)))
    )
    problems = told(x for x in faults if x.standing is not Standing.STATED) or [
        "the claim is only stated, with no steps that lead to it"
        if is_bare
        else "we could not see how the steps give the claim"
        if weighed
        else "no steps were found"
    ]
    return Credit(_share(argument, weighed), "; ".join(problems), not is_certain)


def _is_surely_wrong(argument: Argument, own: Weighed) -> bool:
    is_false = own.standing is Standing.FALSE and not argument.prose.is_hedged(own.step)
    return is_false or own.standing is Standing.SPECIAL


def _is_relied_on(
    argument: Argument, step: Step, weighed: Sequence[Weighed], theory: Theory
) -> bool:
    """Unlike a first attempt or an afterthought, without whose chain the proof still stands."""
    prose = argument.prose
    others = [x for x in weighed if prose.of(x.step) is not prose.of(step)]
    return prose.is_reason(step) or not follows(
        argument.claim, claims_of(others, Standing.SOUND), theory
    )


def _is_bare(argument: Argument, weighed: Sequence[Weighed]) -> bool:
    """Whether the words hold no argument, and each sound step repeats an assumption or, if the
    claim is a named result, opens a definition or dresses the claim up."""
    prose, theory = argument.prose, argument.theory
    is_named = bool(argument.terms.result - STATEMENTS.keys())
    faulty = {prose.of(x.step).chain.at for x in weighed if x.standing is not Standing.SOUND}

    def is_idle(step: Step, claim: Claim) -> bool:
        if weighty(step) and not is_given(claim, theory, NAMING):
            return False
        if prose.of(step).chain.at in faulty or not is_named:
            return is_named or bool(step.hypotheses)
        return bool(step.hypotheses) or any(x.op in ("V", "Q", "G") for x in step.terms)

    sound = (x.step for x in weighed if x.standing is Standing.SOUND)
    is_brief = len(prose.words.split()) <= FEW_WORDS
    return (
        is_brief
        and not prose.gives_an_idea(argument.terms.result)
        and all(is_idle(x, x.claim) for x in sound if x.claim)
    )


def _share(argument: Argument, weighed: Sequence[Weighed]) -> fmpq:
    """Of sound steps, among those that bear on the claim. A gap or a leap counts as three."""
    unsound = [x for x in weighed if x.standing not in (Standing.SOUND, Standing.STATED)]
    taken = [x for x in weighed if x.standing is not Standing.STATED]
    is_whole = follows(argument.claim, claims_of(taken, *Standing), argument.theory)
    lost = sum(1 if x.standing in (Standing.FALSE, *UNCERTAIN) else 3 for x in unsound)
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
