"""Optimal values and policies, in numbers, along one symbol, or under conditions on several."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from ..algebra.domain import Constraint, sign_at, solutions
from ..algebra.exact import ONE, substitute
from ..algebra.forms import interval_text, plain, root_text, surd
from ..algebra.intervals import Interval
from ..algebra.roots import Root, critical_points
from ..document.blocks import Block, Equations, Heading, Inline, Line, paragraph
from ..document.shown import Shown
from ..errors import BellmanError
from ..model.mdp import MDP
from ..notation.syntax import Node, Number
from ..notation.writing import write
from .conditions import conditions_for, every_policy
from .evaluation import evaluate
from .regions import Region, along, solve_numbers
from .tables import Lookup, by_action, by_state
from .verification import Check, verify


def optimize(mdp: MDP) -> Optimum:
    """V*, Q* and every optimal action."""
    return Optimum(mdp)


def optimality_conditions(mdp: MDP, policy: Any = None) -> Any:
    """When the policy is optimal: a SymPy set for one symbol, or else a SymPy condition."""
    values = evaluate(mdp, policy)
    conditions, mdp = conditions_for(values), values.mdp
    if len(mdp.names) != 1:
        return _all_of(mdp, conditions)
    pieces = [] if conditions is None else mdp.domain.pieces(mdp.names[0])
    return _as_set([part for piece in pieces for part in solutions(conditions or (), piece)])


def _as_set(intervals: Sequence[Interval]) -> Any:
    import sympy

    from ..algebra.bridge import interval_to_sympy

    return sympy.Union(*map(interval_to_sympy, intervals))


def _all_of(mdp: MDP, conditions: Sequence[Constraint] | None) -> Any:
    import sympy

    from ..algebra.bridge import to_sympy

    if conditions is None:
        return sympy.false
    return sympy.And(*(to_sympy(value, mdp.sympy_symbols) >= 0 for value, _ in conditions))


class Optimum(Shown):
    """`regions` hold the closed forms. `V` and `Q` join them as SymPy Piecewise."""

    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp
        self.symbol = mdp.parameters[0] if len(mdp.parameters) == 1 else None
        # With discount 1 the values can jump at single points, where a loop comes to pay nothing.
        self.jumps: dict[Root, Region] = {}
        if self.symbol:
            self.regions = self._along(self.symbol)
        else:
            self.regions = every_policy(mdp) if mdp.parameters else [_in_numbers(mdp)]

    def _along(self, name: str) -> list[Region]:
        found, pieces = along(self.mdp, name), self.mdp.domain.pieces(name)
        if not found:
            raise BellmanError(f"the assumptions fix {name}; give its value with --at instead")
        regions: list[Region] = []
        for region in found:
            span, last = _span(region), regions[-1] if regions else None
            ends = [
                end if end and any(end in piece for piece in pieces) else None
                for end in (span.low, span.high)
            ]
            smooth = [bool(end and self._holds_at(region, name, end)) for end in ends]
            region.interval = replace(
                span,
                low_closed=smooth[0] and not (last and _span(last).high == span.low),
                high_closed=smooth[1] and any(piece.high == span.high for piece in pieces),
            )
            if last and _span(last).high == span.low and last.values == region.values:
                last.interval = replace(
                    _span(last), high=span.high, high_closed=region.interval.high_closed
                )
            else:
                regions.append(region)
        return regions

    def _holds_at(self, region: Region, name: str, end: Root) -> bool:
        if self.mdp.discount != 1 or end.rational is None:
            return True
        with suppress(BellmanError, ZeroDivisionError):
            there = self.jumps.setdefault(
                end, _in_numbers(self.mdp.substituted({name: end.rational}))
            )
            at = {name: end.rational}
            return there.values == [
                v if isinstance(v, float) else substitute(v, at) for v in region.values
            ]
        return False

    @cached_property
    def cuts(self) -> list[Root]:
        """The breakpoints, as exact algebraic numbers."""
        pairs = pairwise(self.regions if self.symbol else ())
        return [end for before, _ in pairs if (end := _span(before).high)]

    @property
    def breakpoints(self) -> list[Any]:
        """The values of the one symbol at which the optimal policy changes, as SymPy numbers."""
        from ..algebra.bridge import root_to_sympy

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
        if self.symbol != plain(self.mdp.discount) or _span(self.regions[-1]).high != Root.of(ONE):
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

    def _piecewise(self, entry: Callable[[Region], Any]) -> Any:
        import sympy

        from ..algebra.bridge import root_to_sympy

        convert = self.regions[0].formulas.sympy
        if not self.symbol:
            return sympy.Piecewise(
                *((convert(entry(r)), _all_of(self.mdp, r.conditions)) for r in self.regions)
            )
        x = self.mdp.symbols[self.symbol]
        cases = []
        for before, after in pairwise(self.regions):
            if entry(before) != entry(after) and (end := _span(before).high):
                below = sympy.Le if isinstance(entry(after), float) else sympy.Lt
                cases.append((convert(entry(before)), below(x, root_to_sympy(end), evaluate=False)))
        cases.append((convert(entry(self.regions[-1])), True))
        for end, there in self.jumps.items():
            number, value = root_to_sympy(end), convert(entry(there))
            if (
                next(v for v, holds in cases if holds is True or holds.subs(x, number)).subs(
                    x, number
                )
                != value
            ):
                cases.insert(0, (value, sympy.Eq(x, number)))
        return cases[0][0] if len(cases) == 1 else sympy.Piecewise(*cases, evaluate=False)

    def intervals(self, state: object, action: object) -> list[Interval]:
        """Where, along the one symbol, the action is optimal in the state."""
        if not self.symbol:
            raise BellmanError("a range of values needs a model with exactly one symbol")
        s = self.mdp.index(state)
        a = self.mdp.action_index(s, action)
        cuts = [*self.cuts, *self.jumps]
        for region in self.regions:
            if not isinstance(advantage := region.advantage(s, a), float):
                cuts += critical_points(advantage, _span(region).low, _span(region).high)

        def is_optimal(x: Root) -> bool:
            around = [
                r for r in self.regions if x in replace(_span(r), low_closed=True, high_closed=True)
            ]
            advantages = [
                r.advantage(s, a) for r in ([self.jumps[x]] if x in self.jumps else around)
            ]
            return any(
                not isinstance(value, float) and sign_at(value, x) == 0 for value in advantages
            )

        return [
            part
            for piece in self.mdp.domain.pieces(self.symbol)
            for part in piece.where(cuts, is_optimal)
        ]

    def when(self, state: object, action: object) -> Any:
        """For which values the action is optimal: a SymPy set for one symbol, or else a condition."""
        if self.symbol:
            return _as_set(self.intervals(state, action))
        import sympy

        regions = self._regions_with(state, action)
        return sympy.Or(*(_all_of(self.mdp, region.conditions) for region in regions))

    def cases(self, state: object, action: object) -> Cases:
        """`when`, ready to print."""
        if self.symbol:
            spans = self.intervals(state, action)
            texts = [interval_text(self.symbol, span) for span in spans]
            trees = [[self.mdp.write.interval(self.symbol, span)] for span in spans]
        else:
            regions = self._regions_with(state, action)
            texts = [self._condition_text(region) for region in regions]
            trees = [[write.constraint(c) for c in region.conditions] for region in regions]
        return Cases(str(state), str(action), texts, trees)

    def _regions_with(self, state: object, action: object) -> list[Region]:
        self.mdp.action_index(self.mdp.index(state), action)
        return [region for region in self.regions if str(action) in region.policy[str(state)]]

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Optimum:
        return optimize(self.mdp.at(values, **named))

    def check(self, V: Any = None, Q: Any = None) -> Check:
        """Test this solution, or your own V* or Q*, against the optimality equation."""
        return verify(
            self.mdp, self.only_region.values if V is None and Q is None else V, Q, optimal=True
        )

    def _condition_text(self, region: Region) -> str:
        if self.symbol:
            return interval_text(self.symbol, _span(region))
        return " and ".join(f"{plain(value)} >= 0" for value, _ in region.conditions) or "always"

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        return {
            "breakpoints": [{"exact": root_text(cut), "approx": float(cut)} for cut in self.cuts],
            "regions": [
                {
                    "condition": self._condition_text(r),
                    **r.to_dict(q),
                    "policy": r.policy,
                    "greedy": r.greedy,
                }
                for r in self.regions
            ],
        }

    def case(self, region: Region) -> list[Block]:
        """What a region's values are conditional on."""
        if self.symbol:
            rounded = any(
                end and end.rational is None and not surd(end)
                for end in (_span(region).low, _span(region).high)
            )
            note: list[Inline] = [" (a root of a polynomial, rounded)"] * rounded
            return [
                paragraph("For ", self.mdp.write.interval(self.symbol, _span(region)), *note, ":")
            ]
        lines = [Line(write(value), "≥", Number("0")) for value, _ in region.conditions]
        return [paragraph("Where"), Equations(lines), paragraph("the values are")] if lines else []

    def blocks(self, q: bool = False) -> list[Block]:
        blocks: list[Block] = []
        for number, region in enumerate(self.regions, 1):
            blocks += [Heading(f"Case {number}")] * (len(self.regions) > 1)
            blocks += [*self.case(region), *region.blocks(q)]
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
        joined = ([part for c in case for part in (" and ", c)][1:] for case in self.cases)
        return [
            paragraph("or when " if n else f"{lead} optimal when ", *case)
            for n, case in enumerate(joined)
        ]


def _in_numbers(mdp: MDP) -> Region:
    solution = solve_numbers(mdp)
    return Region(mdp, solution.values, solution.picks)


def _span(region: Region) -> Interval:
    return region.interval or Interval()
