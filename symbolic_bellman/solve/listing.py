"""The optimum in several symbols: each policy that may be optimal, with its conditions."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from .. import limits
from ..algebra.domain import Constraint
from ..algebra.exact import Exact, substitute
from ..algebra.graphs import reaching
from ..errors import BellmanError, TooLargeError, listed
from ..model.mdp import MDP
from ..progress import tracked
from .backup import STOP, Loops, chain_of, loops_of, solve_chain
from .conditions import conditions_for, essential
from .edges import Conditions, edges_of, zeros_of
from .improvement import gain
from .plane import Plane, is_plane
from .regions import Region, in_numbers, solve_numbers
from .tables import Value, ValueTables
from .undiscounted import idling_options, safe_options

TRIED_POINTS = 8
MOST_RIVALS = 8  # policies that each other one is compared with


def every_policy(mdp: MDP) -> list[Region]:
    if not mdp.parameters:
        return [in_numbers(mdp)]
    ranges = [range(max(len(row), 1)) for row in mdp.choices]
    total = math.prod(map(len, ranges))
    if region := _always_optimal(mdp):
        return [region]
    if is_plane(mdp):
        with suppress(BellmanError):
            if found := Plane(mdp, lambda picks: next(_regions(mdp, picks))).regions():
                return found
    names = listed(mdp.parameters)
    advice = f"give values to all symbols but one, as in --at {mdp.parameters[-1]}=0.5"
    if total > limits.POLICIES:
        raise TooLargeError(f"there are too many policies to list in {names}; {advice}")
    regions: list[Region] = []
    for picks in tracked(product(*ranges), "policies", total):
        for region in _regions(mdp, picks):
            if not any(_covers(other, region) for other in regions):
                regions.append(region)
    if not regions:
        raise BellmanError(f"with discount 1 the total reward in {names} has no limit; {advice}")
    rivals = regions[:MOST_RIVALS]
    return [region for region in regions if not any(_beats(rival, region) for rival in rivals)]


def _always_optimal(mdp: MDP) -> Region | None:
    """A few points mostly show, more cheaply than its conditions, that a policy is not."""
    for point in mdp.domain.samples(mdp.parameters, tries=2):
        with suppress(BellmanError):
            picks = solve_numbers(mdp.substituted(point)).picks
            others = mdp.domain.samples(mdp.parameters, tries=TRIED_POINTS * (mdp.discount != 1))
            if any(solve_numbers(mdp.substituted(x), picks).picks != picks for x in others):
                continue
            for region in _regions(mdp, picks):
                if not region.conditions:
                    return region
    return None


def on_edges(mdp: MDP, regions: Sequence[Region], others: Sequence[Exact] = ()) -> Iterator[Region]:
    """The optimum where the strict conditions of these regions just fail, or `others` are zero."""
    strict = (c.value for r in regions for c in r.conditions if getattr(c, "strict", False))
    zeros = zeros_of([*strict, *others], mdp.domain)
    for where, edge in edges_of(mdp, zeros):
        try:
            found, others = every_policy(edge), []
        except BellmanError:  # there may still be values where it meets another edge
            found, others = [], [substitute(zero, edge.fixed) for zero in zeros]
        for region in [*found, *on_edges(edge, found, others)]:
            region.conditions = [*where, *region.conditions]
            yield region


def conditions_with(regions: Sequence[Region], s: int, a: int) -> list[Conditions]:
    """The cases in which an action is optimal."""
    if len(regions) > 1 and is_plane(mdp := regions[0].mdp.maximised):
        # It may also tie on a curve or at a point, where no listed policy has it.
        swapped = dict.fromkeys((*r.picks[:s], a, *r.picks[s + 1 :]) for r in regions)
        return list(
            dict.fromkeys(tuple(r.conditions) for picks in swapped for r in _regions(mdp, picks))
        )
    cases = [region.conditions for region in regions if not region.advantage(s, a)]
    if cases or len(regions) > 1:
        return cases
    domain = regions[0].mdp.domain
    advantage = regions[0].advantage(s, a)
    if isinstance(advantage, float) or 0 not in domain.signs(advantage):
        return []
    return [
        [*regions[0].conditions, Constraint(essential(advantage * regions[0].mdp.sense, domain))]
    ]


def _covers(one: Region, other: Region) -> bool:
    """Equal finite values have equal conditions. An infinite one may come from another loop."""
    is_wider = math.inf not in one.values or {*one.conditions} <= {*other.conditions}
    return one.values == other.values and is_wider


def _beats(one: Region, other: Region) -> bool:
    """Whether a state is always worth more under one policy, so that the other is never optimal."""
    pairs: Iterator[tuple[Any, Any]] = zip(one.values, other.values, strict=True)
    finite = (x - y for x, y in pairs if not isinstance(x, float) and not isinstance(y, float))
    return any(one.mdp.domain.signs(gap) == {1} for gap in finite)


def _regions(mdp: MDP, picks: Sequence[int]) -> Iterator[Region]:
    """One at most, but with discount 1 each of the policy's paying loops may gain or lose."""
    chosen = mdp.choosing(picks)
    chain = chain_of(chosen)
    graph = [choice.moves for choice in chain]
    idle, paying = loops_of(chain) if mdp.discount == 1 else Loops([], [])
    gains = [gain(mdp, {s: picks[s] for s in part}) for part in paying]
    for signs in product(*(sorted(mdp.domain.signs(x) - {0}) for x in gains)):
        rich, doomed = (
            reaching(graph, (part[0] for part, x in zip(paying, signs, strict=True) if x == sign))
            for sign in (1, -1)
        )
        if paying and not _are_all(mdp, rich, doomed):
            continue
        stopped = {*idle, *rich, *doomed}
        V = solve_chain([STOP if s in stopped else c for s, c in enumerate(chain)], mdp.discount)
        values: list[Value] = [
            math.inf if s in rich else -math.inf if s in doomed else v for s, v in enumerate(V)
        ]
        given = [Constraint(sign * x, True) for sign, x in zip(signs, gains, strict=True)]
        conditions = conditions_for(ValueTables(replace(chosen, policy=None), values), given)
        if conditions is not None:
            yield Region(mdp, values, picks, conditions=conditions)


def _are_all(mdp: MDP, rich: set[int], doomed: set[int]) -> bool:
    """Whether no other state can reach the rich ones, and the doomed ones cannot be saved."""
    graph = [[after for choice in row for after in choice.moves] for row in mdp.choices]
    safe, _ = safe_options(mdp, {*idling_options(mdp), *rich})
    return reaching(graph, rich) == rich and doomed.isdisjoint({*safe, *rich})
