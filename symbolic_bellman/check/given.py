"""Claims about the model that is given, checked against its exact solution."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, cast

from flint import fmpq

from ..algebra.domain import Constraint
from ..algebra.exact import ZERO, Exact, Ratio, substitute, symbol, symbols_of
from ..algebra.forms import decimal_text
from ..errors import BellmanError
from ..logic.kernel.theorems import System
from ..logic.kernel.theory import Theory
from ..logic.signature import is_arithmetic
from ..logic.terms import (
    ACTION,
    OPTIMAL,
    RANDOM,
    STATE,
    WHOLE,
    Claim,
    Term,
    index,
    multiple,
    num,
    parts,
    rewritten,
    var,
)
from ..model.mdp import MDP
from ..notation.rounding import numeral, rounds_each_term
from ..notation.writing import numeral as written_number
from ..read.scope import USUAL_DOMAIN
from ..refute.cases import OWN_POLICY, Case
from ..refute.counterexamples import TROUBLE, Counterexample
from ..refute.worlds import ImpossibleError, UndefinedError, World
from ..solve.optimal import Optimum
from .examples import Example
from .judging import PROVED, REFUTED, UNREAD, Judgement, judge
from .numbers import ROUNDING, agree, constant
from .obligations import Obligation

EXACT_SOLUTION, IN_RANGE = "the model's exact solution", "the range that the text gives"
SAMPLES = 500  # tried for a point that meets conditions on several symbols


def about_model(
    obligation: Obligation,
    model: MDP,
    values: Mapping[str, Exact],
    rounded: list[fmpq],
    forbidden: Collection[str],
) -> Judgement:
    """Exactly, in the model's symbols; failing that, with the numbers that the text has set."""
    claim, failure = obligation.claim, None
    for settings in ({}, values) if values else ({},):
        own = model if settings else in_range(model, obligation)
        try:
            rows = list(on_model(claim, own, settings))
        except UndefinedError:
            if not settings and _holds_in_each_case(obligation, own):
                return Judgement(
                    PROVED, (EXACT_SOLUTION,), hypotheses=(IN_RANGE,) * (own is not model)
                )
            if settings or not values:
                raise
            continue
        kernel, sign = System(Theory(rows[0].case.world.mdp.domain)), claim.sign.replace("≈", "=")
        failing = [
            row
            for row in rows
            if not kernel.proves(Claim(num(row.left or ZERO), sign, num(row.right or ZERO)))
        ]
        used = [f"{name} = {value}" for name, value in settings.items()]
        used += [IN_RANGE] * (own is not model)
        if not failing:
            return Judgement(PROVED, (EXACT_SOLUTION,), hypotheses=tuple(used))

        def evaluate(c: Claim, mdp: MDP = own, at: Mapping[str, Exact] = settings) -> list[Any]:
            (row,) = islice(on_model(c, mdp, at), 1)
            return [row.left, row.right]

        if len(rows) == 1 and agree(obligation, evaluate, rounded, _known_values(own, settings)):
            return Judgement(PROVED, (EXACT_SOLUTION, ROUNDING), hypotheses=tuple(used))
        if claim.sign == "≈" and len(rows) == 1 and _is_rounded(obligation, rows[0]):
            return Judgement(PROVED, (EXACT_SOLUTION, ROUNDING), hypotheses=tuple(used))
        is_numeric = claim.sign == "≈" or any(map(numeral, obligation.nodes))
        if failure is None or (is_numeric and not _is_symbolic(failing[0])):
            failure = failing[0]
    assert failure
    if _is_symbolic(failure) and (claim.sign != "=" or not _differs_somewhere(failure)):
        return on_samples(obligation, Theory(model.domain), model, values, forbidden)
    return Judgement(REFUTED, counterexample=failure)


def beyond_rules(obligation: Obligation, model: MDP, example: Example) -> Judgement | None:
    """The rules are for rewards with no horizon. Only the model itself settles other claims."""
    claim = obligation.claim
    if is_arithmetic(claim.gap) or (
        model.horizon is None and (model.sense > 0 or OPTIMAL not in claim.free)
    ):
        return None
    with suppress(*TROUBLE):
        if model.horizon is None and is_closed(claim):
            return about_model(obligation, model, example.values, example.rounded, ())
    kind = "costs" if model.horizon is None else "a horizon"
    return Judgement(UNREAD, message=f"this could not be worked out for a model with {kind}")


def _holds_in_each_case(obligation: Obligation, model: MDP) -> bool:
    """Whether an equation about V* holds under each policy that is optimal somewhere."""
    claim = obligation.claim
    if claim.sign not in "=≈" or OPTIMAL not in claim.free or model.discount == 1:
        return False
    with suppress(*TROUBLE, BellmanError):
        worlds = (World(model, picks=region.picks) for region in Optimum(model).regions)
        rows = [row for world in worlds for row in _in_world(claim, world, {})]
        is_loose = claim.sign == "≈"
        return all(x.left == x.right or (is_loose and _is_rounded(obligation, x)) for x in rows)
    return False


def _differs_somewhere(row: Counterexample) -> bool:
    """Two formulas may agree on all that the stated ranges leave, as c and −c do at 0."""
    mdp, gap = row.case.world.mdp, (row.left or ZERO) - (row.right or ZERO)
    if mdp.atoms:
        return False
    for point in mdp.domain.samples({*mdp.names, *symbols_of(gap)}, SAMPLES):
        with suppress(ZeroDivisionError):
            if substitute(gap, point):
                return True
    return False


def _is_rounded(obligation: Obligation, row: Counterexample) -> bool:
    """Whether the right is a polynomial that has the left's coefficients, rounded."""
    written = obligation.claim.right
    is_formula = written.op == "num" and isinstance(written.value, Ratio)
    return is_formula and rounds_each_term(obligation.nodes[1], written.value, row.left or ZERO)


def _is_symbolic(row: Counterexample) -> bool:
    return any(isinstance(x, Ratio) for x in (row.left, row.right))


def on_samples(
    obligation: Obligation,
    theory: Theory,
    model: MDP,
    values: Mapping[str, Exact],
    forbidden: Collection[str],
) -> Judgement:
    if model.atoms or (model.sense < 0 and OPTIMAL in obligation.claim.free):
        return Judgement(UNREAD, message="this could not be worked out for such a model")
    if obligation.claim.sign == "≈":
        cause = "an approximate value needs numbers for the model's symbols; give them with --at"
        return Judgement(UNREAD, message=cause)
    values = {name: x for name, x in values.items() if name in model.names}
    is_set = values and not model.domain.violated(values)
    own = model.substituted(values) if is_set else in_range(model, obligation)
    return judge(obligation.claim, theory, (), forbidden, own)


def in_range(model: MDP, obligation: Obligation) -> MDP:
    """The model, with the ranges that the text has given its symbols."""
    stated = tuple(
        c
        for c in obligation.scope.domain.constraints
        if c not in USUAL_DOMAIN.constraints and set(symbols_of(c.value)) <= set(model.names)
    )
    key = stated, OPTIMAL in obligation.claim.free
    if stated and key not in model.derived:
        own = replace(model, assumptions=model.assumptions + stated)
        is_possible = next(own.domain.samples(own.names, SAMPLES), None) is not None
        ends = _exact_ends(own) if is_possible and key[1] and len(own.parameters) == 1 else ()
        own = replace(own, assumptions=(*own.assumptions, *ends))
        model.derived[key] = own if is_possible else model
    return cast(MDP, model.derived[key]) if stated else model


def _exact_ends(model: MDP) -> Iterator[Constraint]:
    """A range that ends at a rounded breakpoint ends at that point. 0.5 counts as 0.5000."""
    (name,) = model.parameters
    span = model.domain.range(name)
    for end, side in ((span.low, 1), (span.high, -1)):
        digits = decimal_text(end.low) if end and end.rational is not None else None
        if digits and (shown := numeral(written_number(digits))):
            shown = shown if shown.digits > 2 else shown.to_digits(4)
            with suppress(BellmanError):
                for cut in Optimum(model).cuts:
                    cut.within(60)
                    if shown.rounds(inside := cut.high if side == 1 else cut.low):
                        yield Constraint(side * (symbol(name) - inside), strict=True)


def is_closed(claim: Claim) -> bool:
    """Whether a model settles it: nothing is left open but states, actions and the time t."""
    t = var("t", WHOLE)
    if any(v.sort not in (STATE, ACTION) and v not in (OWN_POLICY, OPTIMAL, t) for v in claim.free):
        return False

    def timeless(part: Term) -> Term | None:
        return index(0) if part.op in RANDOM and multiple(part.args[1], t) == 1 else None

    anchored = all(
        any(c.args[0].op == "S" for c in p.args[2].args)
        and all(multiple(x.args[1], t) == 1 for x in parts(p) if x.op in RANDOM)
        for p in parts(claim.gap)
        if p.op == "E" and t in p.free
    )
    return anchored and t not in rewritten(claim.gap, timeless).free


def on_model(claim: Claim, model: MDP, settings: Mapping[str, Exact]) -> Iterator[Counterexample]:
    """Both sides' exact values at each state and action, or UndefinedError if they have none."""
    key = "world", tuple(settings.items())
    if key not in model.derived:
        with suppress(BellmanError):
            model.derived[key] = World(
                model.at({n: x for n, x in settings.items() if n in model.names})
            )
    return _in_world(claim, model.derived.get(key) or World(model), settings)


def _in_world(
    claim: Claim, world: World, settings: Mapping[str, Exact]
) -> Iterator[Counterexample]:
    theory = Theory(world.mdp.domain)
    summed = [
        rewritten(
            side,
            lambda p: (
                num(x) if p.op == "series" and (x := constant(p, theory)) is not None else None
            ),
        )
        for side in (claim.left, claim.right)
    ]
    case = Case(world, theory, claim, 0, varied=False, symbolic=True)
    case.value.constants = {**settings, **case.value.constants}
    places = [v for v in claim.free if v.sort in (STATE, ACTION)]
    found = False
    for env in case.assignments(places):
        case.value.work = max(case.value.work, 100_000)
        with suppress(ImpossibleError):
            if len(places) != 1 or places[0].sort != STATE or world.mdp.choices[env[places[0].key]]:
                yield Counterexample(
                    case, claim, env, *case.sides(Claim(summed[0], claim.sign, summed[1]), env)
                )
                found = True
    if not found:
        raise ImpossibleError("it speaks of a transition or an action that the model does not have")


def _known_values(model: MDP, settings: Mapping[str, Exact]) -> list[fmpq]:
    """The model's values that are numbers, which a line may use rounded."""
    s = var("s", STATE)
    for policy in (OWN_POLICY, OPTIMAL):
        with suppress(*TROUBLE):
            value = Term("V", [policy, s])
            rows = on_model(Claim(value, "=", value), model, settings)
            return [row.left for row in rows if isinstance(row.left, fmpq)]
    return []
