"""The values of a policy, in closed form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from ..algebra.domain import Constraint, Domain
from ..algebra.exact import ONE, ZERO, Exact, Ratio, denominator, substitute, symbol, symbols_of
from ..algebra.graphs import reaching
from ..model.mdp import MDP
from ..render.blocks import Block, paragraph
from .backup import ending_chain, policy_values, solve_chain
from .edges import (
    Conditions,
    as_sympy,
    as_text,
    as_trees,
    ending_edges,
    joined,
    not_zero,
    ways_out,
    zeros_of,
)
from .horizons import HorizonValues
from .quantities import OfPolicy
from .tables import Value, ValueTables
from .verification import Check, verify


def evaluate(mdp: MDP, policy: Any = None) -> Any:
    """V^π, under the model's policy or the one given: `Values` or `HorizonValues`."""
    mdp = mdp.with_policy(policy)
    return _solved(mdp) if mdp.horizon is None else HorizonValues(mdp)


def _solved(mdp: MDP) -> Values:
    return Values(mdp, policy_values(mdp))


class Values(OfPolicy):
    """V^π, Q^π and the advantages.

    With discount 1 a closed form fails where the policy comes never to end. `provisos` rule that
    out, and `edges` has the finite values there.
    """

    @cached_property
    def _traps(self) -> dict[Ratio, set[int]]:
        """Where a new loop arises, with the states that can reach it. The mean number of steps
        to the end has a pole there."""
        if not ways_out(self.mdp):
            return {}
        steps = [c._replace(reward=ONE if c.moves else ZERO) for c in ending_chain(self.mdp)]
        slow: dict[Ratio, list[int]] = {}
        for s, duration in enumerate(solve_chain(steps, ONE)):
            for pole in zeros_of([denominator(duration)], self.mdp.domain):
                slow.setdefault(pole, []).append(s)
        return {pole: reaching([c.moves for c in steps], own) for pole, own in slow.items()}

    @property
    def provisos(self) -> list[Constraint]:
        """Also that the discount is below 1, where the model's own ranges would let it reach 1."""
        mdp = self.mdp
        free = {*symbols_of(mdp.discount)} - {*symbols_of(*(c.value for c in mdp.assumptions))}
        is_usual = mdp.discount == 1 or any(mdp.discount == symbol(name) for name in free)
        if not is_usual and 0 in Domain(mdp.assumptions).signs(1 - mdp.discount):
            return [Constraint(1 - mdp.discount, strict=True)]
        return [not_zero(x, mdp.domain) for x in self._traps]

    @cached_property
    def edges(self) -> list[tuple[Conditions, Values]]:
        found: list[tuple[Conditions, Values]] = []
        for where, edge in ending_edges(self.mdp, ways_out(self.mdp) if self.provisos else []):
            there = evaluate(edge)
            found += [([*where, *inner], deeper) for inner, deeper in there.edges]
            found.append(([*where, *there.provisos], there))
        return [(where, there) for where, there in found if there.is_on(self._traps)]

    def is_on(self, zeros: Iterable[Exact]) -> bool:
        return any(not substitute(x, self.mdp.fixed) for x in zeros)

    def expression(self, entry: Callable[[Any], Value], states: Iterable[int]) -> Any:
        import sympy

        formula, mdp = super().expression(entry, states), self.mdp
        if not (poles := [x for x, own in self._traps.items() if not own.isdisjoint(states)]):
            return formula
        value: Any = entry(self)
        shown = [] if isinstance(value, float) else zeros_of([denominator(value)], mdp.domain)
        hidden = [not_zero(x, mdp.domain) for x in poles if x not in shown]
        edges = ((entry(there), where) for where, there in self.edges if there.is_on(poles))
        cases = [(self.formulas.sympy(x), as_sympy(mdp, where)) for x, where in edges]
        return sympy.Piecewise(*cases, (formula, as_sympy(mdp, hidden)))

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        result = super().to_dict(q)
        if self.provisos:
            result["condition"] = as_text(self.provisos)
            result["points"] = [
                {"condition": as_text(where), **ValueTables.to_dict(there, q)}
                for where, there in self.edges
            ]
        return result

    def blocks(self, q: bool = False) -> list[Block]:
        return [*super().blocks(q), *self.edge_blocks(q)]

    def edge_blocks(self, q: bool = False) -> list[Block]:
        if not self.provisos:
            return []
        blocks: list[Block] = [
            paragraph("This holds where ", *joined(as_trees(self.provisos)), ".")
        ]
        for where, there in self.edges:
            blocks += [paragraph("Where ", *joined(as_trees(where)), ":")]
            blocks += ValueTables.blocks(there, q)
        return blocks

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Values:
        """With some symbols set. Solving again stays right where a closed form has a gap."""
        return _solved(self.mdp.at(values, **named))

    def valid_at(self, point: Mapping[str, Exact]) -> Values:
        """A gap needs new loops: the discount becomes 1, or it is 1 and a probability vanishes."""
        if self.mdp.discount == 1:
            gap = not all(
                substitute(p, point) for choice in self.chain for p in choice.moves.values()
            )
        else:
            gap = substitute(self.mdp.discount, point) == 1
        return _solved(self.mdp.substituted(point)) if gap else self

    def check(self, V: Any = None, Q: Any = None) -> Check:
        """Test your own V or Q against the Bellman equations. With neither, test this solution and,
        if the model has a start, the flow equation and the policy gradient theorem."""
        if V is not None or Q is not None:
            return verify(self.mdp, V, Q)
        own = verify(
            self.mdp, self.values, [self.action_values(s) for s in range(len(self.values))]
        )
        return own.with_residuals(self.identities()) if self.mdp.start else own

    def where_smooth(self, formula: Any) -> Any:
        import sympy

        return (
            sympy.Piecewise((formula, as_sympy(self.mdp, self.provisos)))
            if self._traps
            else formula
        )

    @property
    def r_pi(self) -> Any:
        """The mean reward of each state, as a SymPy column in the order of `mdp.states`."""
        import sympy

        return sympy.ImmutableMatrix([self.formulas.sympy(choice.reward) for choice in self.chain])

    @property
    def P_pi(self) -> Any:
        """The policy's transition matrix. A terminal state's row is zero."""
        import sympy

        n = len(self.chain)
        return sympy.ImmutableMatrix(
            n, n, lambda s, after: self.formulas.sympy(self.chain[s].moves.get(int(after), ZERO))
        )

    @property
    def matrix_form(self) -> Any:
        """(I − γP_π)⁻¹ r_π, unevaluated; `.doit()` works it out.

        With discount 1 the rows of zero-reward loops count as terminal, so that the inverse exists.
        """
        import sympy

        kept = sympy.diag(*(int(bool(choice.moves)) for choice in ending_chain(self.mdp)))
        system = (
            sympy.eye(len(self.chain)) - self.formulas.sympy(self.mdp.discount) * kept * self.P_pi
        )
        return sympy.MatMul(sympy.Inverse(sympy.ImmutableMatrix(system)), self.r_pi)
