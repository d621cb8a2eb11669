"""The range of a model's symbols, split into regions by the optimal policy."""

from __future__ import annotations

from typing import NamedTuple

from ..model.mdp import MDP
from .breakpoints import Map
from .listing import every_policy
from .regions import Region


class Partition(NamedTuple):
    regions: list[Region]
    map: Map | None = None  # if there is exactly one symbol


def partition(mdp: MDP) -> Partition:
    if len(mdp.parameters) == 1:
        along = Map(mdp, mdp.parameters[0])
        return Partition(along.regions, along)
    return Partition(every_policy(mdp))
