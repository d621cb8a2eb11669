"""Why a person must see a proof, although its sound steps give the claim."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...check.judging import DEFINED, PROVED, TESTED
from ...check.steps import Step
from ...logic.kernel.theory import Theory
from ...logic.terms import ACTION, FUNCTION, PATH, STATE, TABLE, WHOLE, constants_in, opaque_in
from .argument import Argument
from .inference import follows
from .restating import has_advantage
from .standing import Standing, Weighed, claims_of, told


def doubts_about(argument: Argument, weighed: Sequence[Weighed], theory: Theory) -> Iterator[str]:
    yield from told(x for x in weighed if _is_loose(argument, weighed, x, theory))
    yield from _unfinished(argument, weighed, theory)
    yield from _backwards(argument, weighed)
    yield from _narrowed(argument, weighed)


def _is_loose(argument: Argument, weighed: Sequence[Weighed], own: Weighed, theory: Theory) -> bool:
    """Whether the student may be relying on a step that is not known to be sound."""
    (step, standing, _), prose = own, argument.prose
    if standing not in (Standing.OPEN, Standing.DOUBTFUL, Standing.SPECIAL):
        return False
    if step.verdict == TESTED or prose.is_indirect:
        return False
    if step.verdict == PROVED and standing is Standing.OPEN and prose.loses_no_generality:
        return False
    before = claims_of([x for x in weighed if x.step.at < prose.of(step).chain.at], Standing.SOUND)
    return not (prose.is_remark(step) and follows(argument.claim, before, theory))


def _unfinished(argument: Argument, weighed: Sequence[Weighed], theory: Theory) -> Iterator[str]:
    """What goes without saying must be something that the student has seen."""
    claim, prose = argument.claim, argument.prose
    lines = claims_of(weighed, Standing.SOUND)
    functions = sum(v.sort in (FUNCTION, TABLE) for v in claim.free)
    may_need_swap = functions > 1 and not prose.appeals_to_symmetry
    if prose.gives_up:
        yield "the words say that the proof is unfinished or unsure"
    elif has_advantage(argument.terms.goal) and not any(map(has_advantage, argument.steps)):
        yield "they never come to the advantage"
    elif may_need_swap and not follows(claim, lines, theory, may_swap=False):
        yield "only one of its two directions is written"


def _backwards(argument: Argument, weighed: Sequence[Weighed]) -> Iterator[str]:
    prose = argument.prose
    for n, (step, standing, _) in enumerate(weighed[:-1]):
        following = weighed[n + 1].step
        if standing is Standing.STATED and (
            prose.is_supposed(step) or (following.first and prose.is_started_from(step, following))
        ):
            yield f"{step.span.where} starts from what is to be proved"
            return


def _narrowed(argument: Argument, weighed: Sequence[Weighed]) -> Iterator[str]:
    """Steps that hold in general may still be offered for one case, or under another meaning."""
    prose, theory = argument.prose, argument.theory
    sound = [x.step for x in weighed if x.standing is Standing.SOUND]
    constants = {"gamma", *constants_in(argument.claim.gap)}
    is_special = theory.deterministic or theory.choices  # the words may only repeat the question's
    if not is_special and (kind := prose.special_kind(sound[-1])):
        yield f'the words confine it to a special case, "{kind}"'
    elif prose.special_value(constants, sound[0]):
        yield "it is worked for only one value of a constant"
    elif not prose.loses_no_generality:
        for step in [x for x in argument.steps if _supposes(argument, x)][:1]:
            yield f"{step.span.where} supposes or defines something that the question does not give"


def _supposes(argument: Argument, step: Step) -> bool:
    """Whether it takes something unproved of the question's own quantities, and names nothing."""
    if step.verdict != DEFINED or not step.claim or opaque_in(step.claim.gap):
        return False
    claim, own = argument.claim, step.claim
    names = {v for v in own.free - claim.free if v.sort not in (STATE, ACTION, WHOLE, PATH)}
    constants = {*constants_in(own.gap)} - {*constants_in(claim.gap), "gamma"}
    is_letter = any(x.op == "var" for x in step.terms)
    return not (names or constants or is_letter) and not argument.afresh(step, argument.theory)
