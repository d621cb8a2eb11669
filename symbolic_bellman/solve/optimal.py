"""Optimal values and policies, in numbers, along one symbol, or under conditions on several."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, cast

from flint import fmpq

from ..algebra.exact import ONE, Exact, substitute, symbol
from ..algebra.forms import interval_text, plain, root_text, surd
from ..algebra.intervals import Interval
from ..algebra.roots import Root
from ..errors import BellmanError
from ..model.mdp import MDP
from ..notation.syntax import Node
from ..render.blocks import Block, Equations, Heading, Inline, Line, paragraph
from ..render.shown import Shown
from .conditions import cases_for, intervals_for
from .edges import Conditions, as_sympy, as_text, as_trees, joined
from .evaluation import evaluate
from .horizons import Plan
from .listing import conditions_with, on_edges
from .lookup import Lookup, by_action, by_state, frame_of
from .partition import partition
from .regions import Region
from .tables import Value
from .verification import Check, verify

NO_VALUE = "no value is given: a loop may lose its way out, or its rewards may cancel."


def optimize(mdp: MDP) -> Any:
    """V*, Q* and every optimal action: an `Optimum` or, if the model has a horizon, a `Plan`."""
    return Optimum(mdp) if mdp.horizon is None else Plan(mdp)


def optimality_conditions(mdp: MDP, policy: Any = None) -> Any:
    """When the policy is optimal: a SymPy set for one symbol, or else a SymPy condition."""
    mdp.refuse_horizon("a condition for optimality")
    values = evaluate(mdp.maximised, policy)
    if len(values.mdp.names) == 1 and not values.mdp.atoms:
        return _as_set(intervals_for(values))
    return _any_of(values.mdp, cases_for(values))


def _as_set(intervals: Sequence[Interval]) -> Any:
    import sympy

    from ..algebra.bridge import interval_to_sympy

    return sympy.Union(*map(interval_to_sympy, intervals))


def _any_of(mdp: MDP, cases: Iterable[Conditions]) -> Any:
    import sympy

    return sympy.Or(*(as_sympy(mdp, case) for case in cases))


class Optimum(Shown):
    """`regions` hold the closed forms. `V` and `Q` join them as SymPy Piecewise.

    With discount 1 the values can jump at single points, where a loop comes to pay nothing.
    `jumps` has the solution at each, or None if it is irrational or the total has no limit.
    With several symbols, `edges` has the solutions in such places.
    """

    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp
        self.regions, self._map = partition(mdp)
        self.symbol = self._map.name if self._map else None
        self.jumps = self._map.jumps if self._map else {}

    @cached_property
    def edges(self) -> list[Region]:
        found = [] if self.symbol else list(on_edges(self.mdp.maximised, self.regions))
        for region in found if self.mdp.sense < 0 else ():
            region.negate(region.mdp.negated())
        return found

    @cached_property
    def cuts(self) -> list[Root]:
        """The breakpoints, as exact algebraic numbers."""
        pairs = pairwise(self.regions if self.symbol else ())
        return [end for before, _ in pairs if (end := before.span.high)]

    @property
    def breakpoints(self) -> list[Any]:
        """The values of the one symbol at which the optimal policy changes, as SymPy numbers."""
        from ..algebra.bridge import root_to_sympy

        if self.mdp.atoms and len(self.regions) > 1:
            raise BellmanError("with exp, log or a root in the model, ask `when` or see `regions`")
        return [root_to_sympy(cut) for cut in self.cuts]

    @property
    def only_region(self) -> Region:
        if len(self.regions) != 1:
            raise BellmanError(
                "the optimal policy depends on the symbols; see `regions`, or use `at`"
            )
        return self.regions[0]

    @property
    def policy(self) -> dict[str, list[str]]:
        """Every optimal action, by state."""
        return self.only_region.policy

    @property
    def greedy(self) -> dict[str, str]:
        """One policy that reaches V*, ready for `evaluate`."""
        return self.only_region.greedy

    @property
    def blackwell(self) -> dict[str, list[str]]:
        """The actions that are optimal for every discount close enough to 1."""
        if self.symbol != plain(self.mdp.discount) or self.regions[-1].span.high != Root.of(ONE):
            raise BellmanError(
                "Blackwell optimality needs the discount, ranging up to 1, as the only symbol"
            )
        return self.regions[-1].policy

    @cached_property
    def V(self) -> Lookup:
        return by_state(self.mdp, lambda s: self._piecewise(lambda region: region.values[s]))

    @cached_property
    def Q(self) -> Lookup:
        return by_action(self.mdp, lambda s, a: self._piecewise(lambda r: r.action_values(s)[a]))

    @property
    def J(self) -> Any:
        """The mean of V* over the start."""
        return self._piecewise(lambda region: region.mean)

    def to_pandas(self, exact: bool = False) -> Any:
        """A row for each state, with V* and then each action's Q*."""
        return frame_of(self.V, self.Q, exact)

    def function(self, state: object = None, action: object = None) -> Callable[..., Any]:
        """V*(state), Q*(state, action) or all of V*, as a NumPy function of the model's symbols."""
        from .functions import Function

        return Function(self.mdp, {}, partial(self._chosen, state, action), state is not None)

    def _chosen(self, state: object, action: object, point: Mapping[str, Exact]) -> Sequence[Value]:
        """From the region that has the point inside it, or else from a fresh solution."""

        def has(region: Region) -> bool:
            if self.symbol:
                x = Root.of(cast(fmpq, point[self.symbol]))
                return x in region.span and x not in (region.span.low, region.span.high)
            return all(cast(fmpq, substitute(c.value, point)) > 0 for c in region.conditions)

        if point and self.mdp.domain.violated(point):
            return self.at({x: point[x] for x in self.mdp.free_names}).only_region.chosen(
                state, action, {}
            )
        region = next(filter(has, self.regions), None) if point else self.regions[0]
        return (region or Optimum(self.mdp.substituted(point)).only_region).chosen(
            state, action, {}
        )

    def _piecewise(self, entry: Callable[[Region], Any]) -> Any:
        import sympy

        from ..algebra.bridge import root_to_sympy

        convert = self.regions[0].formulas.sympy
        if not self.symbol and len(self.regions) == 1 and not self.regions[0].conditions:
            return convert(entry(self.regions[0]))
        if not self.symbol:
            every = [*self.edges, *self.regions]
            return sympy.Piecewise(
                *((convert(entry(r)), as_sympy(self.mdp, r.conditions)) for r in every)
            )
        x = convert(symbol(self.symbol))
        cases = []
        for before, after in pairwise(self.regions):
            if entry(before) != entry(after) and (end := before.span.high):
                below = sympy.Le if isinstance(entry(after), float) else sympy.Lt
                cases.append((convert(entry(before)), below(x, root_to_sympy(end), evaluate=False)))
        cases.append((convert(entry(self.regions[-1])), True))
        for end, there in (self._map.points if self._map else {}).items():
            number = root_to_sympy(end)
            value = convert(entry(there)) if there else sympy.nan
            beside = next(v for v, holds in cases if holds is True or holds.subs(x, number))
            if beside.subs(x, number) != value:
                cases.insert(0, (value, sympy.Eq(x, number)))
        return cases[0][0] if len(cases) == 1 else sympy.Piecewise(*cases, evaluate=False)

    def intervals(self, state: object, action: object) -> list[Interval]:
        """Where, along the one symbol, the action is optimal in the state."""
        if not self._map:
            raise BellmanError("a range of values needs a model with exactly one symbol")
        s = self.mdp.index(state)
        return self._map.where_optimal(s, self.mdp.action_index(s, action))

    def conditions(self, state: object, action: object) -> list[Conditions]:
        s = self.mdp.index(state)
        a = self.mdp.action_index(s, action)
        if not self.mdp.in_numbers().parameters:
            return [] if self.only_region.advantage(s, a) else [[]]
        return conditions_with([*self.regions, *self.edges], s, a)

    def when(self, state: object, action: object) -> Any:
        """Where the action is optimal: a SymPy set for one symbol, or else a condition."""
        if self.symbol:
            own = _as_set(self.intervals(state, action))
            return own.contains(self.mdp.atoms[self.symbol]) if self.mdp.atoms else own
        return _any_of(self.mdp, self.conditions(state, action))

    def cases(self, state: object, action: object) -> Cases:
        """`when`, ready to print."""
        if self.symbol:
            spans = self.intervals(state, action)
            texts = [interval_text(self.symbol, span) for span in spans]
            trees = [[self.mdp.write.interval(self.symbol, span)] for span in spans]
        else:
            cases = self.conditions(state, action)
            texts = [as_text(case) for case in cases]
            trees = [list(as_trees(case)) for case in cases]
        return Cases(str(state), str(action), texts, trees)

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Optimum:
        return Optimum(self.mdp.at(values, **named))

    def check(self, V: Any = None, Q: Any = None) -> Check:
        """Test this solution, or your own V* or Q*, against the optimality equation."""
        if V is None and Q is None and any(isinstance(x, float) for x in self.only_region.values):
            raise BellmanError("some optimal values are infinite, so there is no equation to test")
        return verify(
            self.mdp, self.only_region.values if V is None and Q is None else V, Q, optimal=True
        )

    def _described(self, region: Region, q: bool) -> dict[str, Any]:
        name = self.symbol
        return {
            "condition": interval_text(name, region.span) if name else as_text(region.conditions),
            **region.to_dict(q),
            "policy": region.policy,
            "greedy": region.greedy,
        }

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        result = {
            "breakpoints": [{"exact": root_text(cut), "approx": float(cut)} for cut in self.cuts],
            "regions": [self._described(region, q) for region in self.regions],
        }
        for x, there in self.jumps.items():
            undefined = {"condition": f"{self.symbol} = {root_text(x)}", "V": None}
            result.setdefault("points", []).append(
                self._described(there, q) if there else undefined
            )
        if self.edges:
            result["points"] = [self._described(edge, q) for edge in self.edges]
        return result

    def case(self, region: Region) -> list[Block]:
        """What a region's values are conditional on."""
        if self.symbol:
            ends = (region.span.low, region.span.high)
            rounded = any(end and end.rational is None and not surd(end) for end in ends)
            note: list[Inline] = [" (a root of a polynomial, rounded)"] * rounded
            return [
                paragraph("For ", self.mdp.write.interval(self.symbol, region.span), *note, ":")
            ]
        lines = [Line(x.sides[0], x.signs[0], x.sides[1]) for x in as_trees(region.conditions)]
        return [paragraph("Where"), Equations(lines), paragraph("the values are")] if lines else []

    def blocks(self, q: bool = False) -> list[Block]:
        is_alone = len(self.regions) == 1 and not any(self.jumps.values()) and not self.edges
        blocks: list[Block] = []
        for number, region in enumerate(self.regions, 1):
            blocks += [Heading(f"Case {number}")] * (not is_alone)
            blocks += [*self.case(region), *region.blocks(q)]
        return blocks + self.special_blocks(q)

    def special_blocks(self, q: bool = False) -> list[Block]:
        """With discount 1, the places that the regions leave out."""
        blocks: list[Block] = []
        cases = [*filter(None, self.jumps.values()), *self.edges]
        for number, region in enumerate(cases, len(self.regions) + 1):
            blocks += [Heading(f"Case {number}"), *self.case(region), *region.blocks(q)]
        for x in (x for x, there in self.jumps.items() if not there):
            blocks.append(paragraph(f"At {self.symbol} = {root_text(x)} {NO_VALUE}"))
        if self.mdp.discount == 1 and self.regions[0].conditions:
            blocks.append(paragraph(f"Wherever no case holds, {NO_VALUE}"))
        return blocks


class Cases(Shown):
    """Where an action is optimal: any one of the cases, each a list of conditions."""

    def __init__(self, state: str, action: str, texts: list[str], cases: list[list[Node]]) -> None:
        self.state, self.action, self.texts, self.cases = state, action, texts, cases

    def to_dict(self) -> dict[str, Any]:
        return {"state": self.state, "action": self.action, "optimal_when": self.texts}

    def blocks(self) -> list[Block]:
        lead = f"In {self.state}, {self.action} is"
        if not self.cases or not all(self.cases):
            return [paragraph(f"{lead} {'always' if self.cases else 'never'} optimal.")]
        blocks: list[Block] = []
        for case in self.cases:
            blocks.append(
                paragraph("or when " if blocks else f"{lead} optimal when ", *joined(case))
            )
        return blocks
