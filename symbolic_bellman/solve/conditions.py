"""Under which conditions on any number of symbols a policy is optimal."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

from .. import limits
from ..algebra.domain import Constraint, Domain
from ..algebra.exact import ONE, Exact, factors, symbols_of
from ..errors import TooLargeError, listed
from ..model.mdp import MDP
from ..progress import tracked
from .backup import chain_of, loops_of
from .evaluation import evaluate
from .regions import Region, solve_numbers
from .tables import ValueTables
from .undiscounted import idling_options


def conditions_for(table: ValueTables) -> list[Constraint] | None:
    """When a policy's values are the optimal ones: no advantage is positive. None if never.

    With discount 1, idling for ever is one more option, worth 0.
    """
    mdp, domain = table.mdp, table.mdp.domain
    slacks: list[Any] = [
        -table.advantage(s, a) for s, row in enumerate(mdp.choices) for a in range(len(row))
    ]
    slacks += [table.values[s] for s in (idling_options(mdp) if mdp.discount == 1 else ())]
    if any(domain.signs(slack) == {-1} for slack in slacks):
        return None
    found = dict.fromkeys(
        Constraint(_essential(x, domain)) for x in slacks if not domain.nonnegative(x)
    )
    narrowed = domain + found
    for constraint in found:
        names = symbols_of(constraint.value)
        if len(names) == 1 and not narrowed.pieces(names[0]):
            return None
    return list(found)


def _essential(value: Exact, domain: Domain) -> Exact:
    """A polynomial of the same sign, without the factors whose sign never changes."""
    scale, pieces = factors(value)
    result: Exact = ONE if scale > 0 else -ONE
    for factor, power in pieces:
        signs = domain.signs(factor) - ({0} if power < 0 else set())
        result *= (min(signs) * ONE if len(signs) == 1 else factor) ** abs(power)
    return result


def every_policy(mdp: MDP) -> list[Region]:
    """Each deterministic policy that may be optimal, with the conditions under which it is."""
    ranges = [range(max(len(row), 1)) for row in mdp.choices]
    total = prod(map(len, ranges))
    for point in mdp.domain.samples(mdp.parameters, tries=2):
        region = _region(mdp, solve_numbers(mdp.substituted(point)).picks)
        if region and not region.conditions:
            return [region]
    if total > limits.POLICIES:
        raise TooLargeError(
            f"there are too many policies to list in {listed(mdp.parameters)}; give values to all "
            f"symbols but one, as in --at {mdp.parameters[-1]}=0.5"
        )
    regions: list[Region] = []
    for picks in tracked(product(*ranges), "policies", total):
        region = _region(mdp, picks)
        if region and all(region.values != other.values for other in regions):
            regions.append(region)
    return regions


def _region(mdp: MDP, picks: Sequence[int]) -> Region | None:
    chosen = mdp.choosing(picks)
    if mdp.discount == 1 and loops_of(chain_of(chosen)).paying:
        return None
    values = evaluate(chosen)
    conditions = conditions_for(values)
    return None if conditions is None else Region(mdp, values.values, picks, conditions=conditions)
