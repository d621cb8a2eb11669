"""Under which conditions on any number of symbols a policy is optimal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from .. import limits
from ..algebra.domain import Constraint, Domain, solutions
from ..algebra.exact import ONE, Exact, factors, symbols_of
from ..algebra.intervals import Interval
from ..algebra.roots import Root
from ..errors import BellmanError, TooLargeError, listed
from ..model.mdp import MDP
from ..progress import tracked
from .backup import chain_of, loops_of, policy_values
from .regions import Region, solve_numbers, structural_points
from .tables import ValueTables
from .undiscounted import idling_options, staying

MOST_RIVALS = 8  # policies that each other one is compared with


def conditions_for(table: ValueTables) -> list[Constraint] | None:
    """When a policy's values are the optimal ones: no advantage is positive. None if never.

    With discount 1, idling for ever is one more option, worth 0, and the conditions leave out
    the edges on which a loop comes to pay nothing or loses its way out.
    """
    mdp, domain = table.mdp, table.mdp.domain
    slacks: list[Any] = [
        -table.advantage(s, a) for s, row in enumerate(mdp.choices) for a in range(len(row))
    ]
    if mdp.discount == 1:
        slacks += [table.values[s] for s in idling_options(mdp)]
    if any(domain.signs(slack) == {-1} for slack in slacks):
        return None
    found = [Constraint(_essential(x, domain)) for x in slacks if not domain.nonnegative(x)]
    narrowed = domain + found
    if not all(map(narrowed.pieces, symbols_of(*(c.value for c in found)))):
        return None
    if mdp.discount == 1:
        found += [_not_zero(x, narrowed) for x in loop_keepers(mdp) if 0 in narrowed.signs(x)]
    return [c for c in dict.fromkeys(found) if c.strict or Constraint(c.value, True) not in found]


def _essential(value: Exact, domain: Domain) -> Exact:
    """A polynomial of the same sign, without the factors whose sign never changes."""
    scale, pieces = factors(value)
    result: Exact = ONE if scale > 0 else -ONE
    for factor, power in pieces:
        signs = domain.signs(factor) - ({0} if power < 0 else set())
        result *= (min(signs) * ONE if len(signs) == 1 else factor) ** abs(power)
    return result


def _not_zero(value: Exact, domain: Domain) -> Constraint:
    positive = next((x for x in (value, -value) if domain.nonnegative(x)), value**2)
    return Constraint(positive, strict=True)


def loop_keepers(mdp: MDP) -> Iterator[Exact]:
    """The probabilities and rewards at whose zeros new loops, or new idle loops, may arise."""

    def may_vanish(value: Exact) -> bool:
        return 0 in mdp.domain.signs(value)

    sure_moves = tuple(
        tuple(
            c._replace(moves={j: p for j, p in c.moves.items() if not may_vanish(p)}) for c in row
        )
        for row in mdp.choices
    )
    loose, acting = replace(mdp, choices=sure_moves), [s for s, row in enumerate(sure_moves) if row]
    for s, actions in staying(loose, acting).items():
        yield from (weight for weight in (mdp.policy[s] if mdp.policy else ()) if weight)
        yield from (p for a in actions for p in mdp.choices[s][a].moves.values())
    for s, actions in staying(
        loose, acting, lambda s, a: may_vanish(sure_moves[s][a].reward)
    ).items():
        yield from (reward for a in actions if (reward := mdp.choices[s][a].reward))


def intervals_for(table: ValueTables) -> list[Interval]:
    """Where a policy is optimal, in a model with one symbol."""
    mdp, conditions = table.mdp, conditions_for(table)
    (name,) = mdp.names
    pieces = mdp.domain.pieces(name)
    found = [] if conditions is None else [x for p in pieces for x in solutions(conditions, p)]
    if mdp.discount != 1:
        return found
    special = [x for x in structural_points(mdp) if x.rational is not None]

    def holds(x: Root) -> bool:
        if x not in special:
            return any(x in interval for interval in found)
        try:
            there = mdp.substituted({name: x.low})
            return conditions_for(ValueTables(there, policy_values(there))) is not None
        except (BellmanError, ZeroDivisionError):
            return False

    ends = [end for interval in found for end in (interval.low, interval.high) if end]
    return [part for piece in pieces for part in piece.where([*ends, *special], holds)]


def conditions_with(regions: Sequence[Region], s: int, a: int) -> list[list[Constraint]]:
    """The cases in which an action is optimal, given the regions of `every_policy`."""
    cases = [list(region.conditions) for region in regions if not region.advantage(s, a)]
    if cases or len(regions) > 1:
        return cases
    domain = regions[0].mdp.domain
    advantage: Any = regions[0].advantage(s, a)
    if 0 not in domain.signs(advantage):
        return []
    return [[*regions[0].conditions, Constraint(_essential(advantage, domain))]]


def every_policy(mdp: MDP) -> list[Region]:
    """Each deterministic policy that may be optimal, with the conditions under which it is."""
    ranges = [range(max(len(row), 1)) for row in mdp.choices]
    total = prod(map(len, ranges))
    for point in mdp.domain.samples(mdp.parameters, tries=2):
        region = _region(mdp, solve_numbers(mdp.substituted(point)).picks)
        if region and not region.conditions:
            return [region]
    names = listed(mdp.parameters)
    advice = f"give values to all symbols but one, as in --at {mdp.parameters[-1]}=0.5"
    if total > limits.POLICIES:
        raise TooLargeError(f"there are too many policies to list in {names}; {advice}")
    regions: list[Region] = []
    for picks in tracked(product(*ranges), "policies", total):
        region = _region(mdp, picks)
        if region and all(region.values != other.values for other in regions):
            regions.append(region)
    if not regions:
        raise BellmanError(
            f"with discount 1 the optimal values in {names} are not finite; {advice}"
        )
    rivals = regions[:MOST_RIVALS]
    return [region for region in regions if not any(_beats(rival, region) for rival in rivals)]


def _beats(one: Region, other: Region) -> bool:
    """Whether a state is always worth more under one policy, so that the other is never optimal."""
    pairs: Iterator[tuple[Any, Any]] = zip(one.values, other.values, strict=True)
    return any(one.mdp.domain.signs(x - y) == {1} for x, y in pairs)


def _region(mdp: MDP, picks: Sequence[int]) -> Region | None:
    chosen = mdp.choosing(picks)
    if mdp.discount == 1 and loops_of(chain_of(chosen)).paying:
        return None
    values = policy_values(chosen)
    conditions = conditions_for(ValueTables(chosen, values))
    return None if conditions is None else Region(mdp, values, picks, conditions=conditions)
