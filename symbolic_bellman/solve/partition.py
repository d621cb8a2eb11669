"""The range of a model's symbols, split into regions by the optimal policy."""

from __future__ import annotations

from typing import NamedTuple

from ..errors import BellmanError
from ..model.mdp import MDP
from .backup import policy_values
from .breakpoints import Map
from .listing import every_policy
from .regions import Region, in_numbers


class Partition(NamedTuple):
    regions: list[Region]
    map: Map | None = None  # if there is exactly one symbol


def partition(mdp: MDP) -> Partition:
    mdp.refuse_horizon("a split into regions")
    own = mdp.maximised
    if own.parameters and not own.in_numbers().parameters:
        found = Partition([_in_irrationals(own)])
    elif len(own.parameters) == 1:
        along = Map(own, own.parameters[0])
        found = Partition(along.regions, along)
    else:
        found = Partition(every_policy(own))
    if own is not mdp:
        points = found.map.points.values() if found.map else ()
        for region in (*found.regions, *filter(None, points)):
            region.negate(mdp if region.mdp is own else region.mdp.negated())
    return found


def _in_irrationals(mdp: MDP) -> Region:
    """The policy that is best to sixty digits, if exact values bear it out."""
    close = in_numbers(mdp.in_numbers())
    if any(isinstance(value, float) for value in close.values):
        raise BellmanError("with irrational numbers in it, the model must have finite values")
    region = Region(mdp, policy_values(mdp.choosing(close.picks)), close.picks)
    gaps = (region.advantage(s, a) for s, row in enumerate(mdp.choices) for a in range(len(row)))
    if not all(
        gap == 0 or mdp.domain.signs(gap) == {-1} for gap in gaps if not isinstance(gap, float)
    ):
        raise BellmanError("two actions agree to fifty digits, and could not be told apart")
    return region
