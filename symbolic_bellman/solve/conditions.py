"""Under which conditions on any number of symbols a policy is optimal."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from .. import limits
from ..algebra.domain import Constraint, Domain, solutions
from ..algebra.exact import ONE, Exact, factors, symbols_of
from ..algebra.intervals import Interval
from ..algebra.roots import Root
from ..errors import BellmanError, TooLargeError
from ..model.mdp import MDP
from .backup import loops_of, policy_values
from .edges import Conditions, ending_edges, not_zero, ways_out, zeros_of
from .improvement import chain_for, gain, lingering
from .regions import structural_points
from .tables import ValueTables
from .undiscounted import Options, end_components, idling_options


def conditions_for(table: ValueTables, given: Sequence[Constraint] = ()) -> list[Constraint] | None:
    """When a policy's values are the optimal ones: no advantage is positive. None if never.

    With discount 1, idling for ever is one more option, worth 0, and so is any loop whose rewards
    cancel. The strict conditions leave out the edges on which such loops arise.
    """
    mdp = table.mdp
    slacks: list[Any] = [
        -table.advantage(s, a) for s, row in enumerate(mdp.choices) for a in range(len(row))
    ]
    if mdp.discount == 1:
        slacks += [table.values[s] for s in idling_options(mdp)]
    finite = [Constraint(slack) for slack in slacks if not isinstance(slack, float)]
    found = _needed([*given, *finite], mdp.domain)
    if found is None or mdp.discount != 1:
        return found
    narrowed, is_infinite = mdp.domain + found, any(isinstance(v, float) for v in table.values)
    exits = [not_zero(x, narrowed) for x in zeros_of(ways_out(mdp, is_infinite), narrowed)]
    found = _needed([*found, *_no_better_loop(table, narrowed)], mdp.domain)
    if found is None:
        return None
    found = list(dict.fromkeys([*found, *exits]))
    return [c for c in found if c.strict or Constraint(c.value, True) not in found]


def _needed(constraints: Sequence[Constraint], domain: Domain) -> list[Constraint] | None:
    """Those that do not always hold, each in its shortest form. None if they never all do."""
    if any(not domain.signs(c.value) & c.allowed for c in constraints):
        return None
    open_ones = (c for c in constraints if not domain.signs(c.value) <= c.allowed)
    found = list(dict.fromkeys(c._replace(value=essential(c.value, domain)) for c in open_ones))
    is_possible = all(map((domain + found).pieces, symbols_of(*(c.value for c in found))))
    return found if is_possible else None


def essential(value: Exact, domain: Domain) -> Exact:
    """A polynomial of the same sign, without the factors whose sign never changes."""
    scale, pieces = factors(value)
    result: Exact = ONE if scale > 0 else -ONE
    for factor, power in pieces:
        signs = domain.signs(factor) - ({0} if power < 0 else set())
        result *= (min(signs) * ONE if len(signs) == 1 else factor) ** abs(power)
    return result


def _no_better_loop(table: ValueTables, domain: Domain) -> Iterator[Constraint]:
    """Each loop of actions that may tie loses, or else staying on it is no better than V."""
    mdp, V = table.mdp, list[Any](table.values)

    def may_tie(s: int, a: int) -> bool:
        advantage = table.advantage(s, a)
        return not isinstance(advantage, float) and 0 in domain.signs(advantage)

    tied = {s: [a for a in range(len(row)) if may_tie(s, a)] for s, row in enumerate(mdp.choices)}
    for options in end_components(mdp, tied):
        is_lost = isinstance(V[min(options)], float)
        if all(V[s] > 0 if is_lost else domain.nonnegative(V[s]) for s in options):
            continue
        paid = (mdp.choices[s][a].reward for s, actions in options.items() for a in actions)
        rewards = list(dict.fromkeys(filter(None, paid)))
        if len(rewards) < 2 or all(domain.nonnegative(-reward) for reward in rewards):
            yield from (Constraint(-reward, strict=True) for reward in rewards)
            continue
        for loop in _loops_in(mdp, options):
            if (own := gain(mdp, loop)) or is_lost:
                yield Constraint(-own, strict=True)
            else:
                yield Constraint(-gain(lingering(mdp, V), loop))


def _loops_in(mdp: MDP, options: Options) -> Iterator[Mapping[int, int]]:
    if prod(map(len, options.values())) > limits.POLICIES:
        raise TooLargeError("with discount 1 there are too many loops whose rewards may cancel")
    seen = set()
    for actions in product(*options.values()):
        picks = dict(zip(options, actions, strict=True))
        for part in loops_of(chain_for(mdp, picks)).paying:
            if (loop := tuple(sorted((s, picks[s]) for s in part))) not in seen:
                seen.add(loop)
                yield dict(loop)


def cases_for(table: ValueTables) -> Iterator[Conditions]:
    """`conditions_for`, and the same on each edge that those leave out."""
    mdp, conditions = table.mdp, conditions_for(table)
    if conditions is not None:
        yield conditions
    left_out = zeros_of((c.value for c in conditions or () if c.strict), mdp.domain)
    for where, edge in ending_edges(mdp, list(dict.fromkeys([*ways_out(mdp), *left_out]))):
        yield from ([*where, *x] for x in cases_for(ValueTables(edge, policy_values(edge))))


def intervals_for(table: ValueTables) -> list[Interval]:
    """Where a policy is optimal, in a model with one symbol."""
    mdp, conditions = table.mdp, conditions_for(table)
    (name,) = mdp.names
    pieces = mdp.domain.pieces(name)
    found = [] if conditions is None else [x for p in pieces for x in solutions(conditions, p)]
    if mdp.discount != 1:
        return found
    ends = [end for interval in found for end in (interval.low, interval.high) if end]
    special = [x for x in (*structural_points(mdp), *ends) if x.rational is not None]

    def holds(x: Root) -> bool:
        if x not in special:
            return any(x in interval for interval in found)
        try:
            there = mdp.substituted({name: x.low})
            return conditions_for(ValueTables(there, policy_values(there))) is not None
        except (BellmanError, ZeroDivisionError):
            return False

    return [part for piece in pieces for part in piece.where([*ends, *special], holds)]
