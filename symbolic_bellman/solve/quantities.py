"""Beyond a policy's values: occupancy, successors, variance and gradients."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..algebra.atoms import reduced
from ..algebra.exact import ONE, ZERO, Exact, derivative, dot, symbols_of
from ..algebra.graphs import reaching
from ..algebra.linear import Rows, solve_discounted, transposed
from ..errors import BellmanError, listed, unknown
from ..model.mdp import MDP, Choice, Outcome
from .average import Average
from .backup import chain_of, ending_chain, loops_of
from .edges import zeros_of
from .limiting import Limit
from .lookup import Lookup, by_state, by_two_states
from .tables import Formulas, Value, ValueTables

OF_POLICY = ("occupancy", "successor", "variance")
Residual = tuple[str, int, int | None, Exact]


class OfPolicy(ValueTables):
    """Each quantity is a sum Σ_k z^k P^k b, which `total` works out."""

    def total(self, rows: Rows, b: Sequence[Exact], z: Exact) -> list[Exact]:
        return [reduced(x, self.mdp.atoms) for x in solve_discounted(rows, b, z)]

    @cached_property
    def chain(self) -> list[Choice]:
        return chain_of(self.mdp)

    @cached_property
    def moves(self) -> Rows:
        """With discount 1, a loop that pays nothing counts as an end."""
        return [choice.moves for choice in ending_chain(self.mdp)]

    @cached_property
    def visits(self) -> list[Exact]:
        """Σ_k γ^k Pr(S_k = s), up to the step that enters an end."""
        start = [self.mdp.start_law.get(s, ZERO) for s in range(len(self.moves))]
        return self.total(transposed(self.moves), start, self.mdp.discount)

    @cached_property
    def occupancies(self) -> list[Exact]:
        if self.mdp.discount == 1:
            return Limit([choice.moves for choice in self.chain]).distribution(self.mdp.start_law)
        rest = 1 - self.mdp.discount
        return [x * rest if row else x for x, row in zip(self.visits, self.moves, strict=True)]

    @cached_property
    def occupancy(self) -> Lookup:
        """(1 − γ) Σ_k γ^k Pr(S_k = s) from the start, or its limit at γ = 1. An end absorbs."""
        if self.mdp.discount == 1 and self.mdp.horizon is None:
            _ = self.mdp.start_law
            return Average(self.mdp, False).stationary
        return self._by_state(lambda own: own.occupancies)

    def successors_to(self, t: int) -> Sequence[Value]:
        """A column of (I − γP)⁻¹."""
        columns = vars(self).setdefault("_columns", {})
        if not columns:
            idle = (c.moves for c, row in zip(self.chain, self.moves, strict=True) if not row)
            if zeros_of((p for row in idle for p in row.values()), self.mdp.domain):
                cause = "a probability in a loop that never ends may vanish"
                raise BellmanError(
                    f"with discount 1 the successors jump: {cause}; assume it is not 0"
                )
        if t not in columns:
            unit = [ONE if s == t else ZERO for s in range(len(self.moves))]
            if self.moves[t] or not self.chain[t].moves:
                columns[t] = self.total(self.moves, unit, self.mdp.discount)
            else:
                again = reaching([choice.moves for choice in self.chain], [t])
                columns[t] = [math.inf if s in again else ZERO for s in range(len(unit))]
        return list(columns[t])

    @cached_property
    def successor(self) -> Lookup:
        """`successor[s, t]` is the entry of (I − γP_π)⁻¹, in which an end has no moves."""
        return by_two_states(
            self.mdp, lambda s, t: self.expression(lambda own: own.successors_to(t)[s], [s])
        )

    def outcomes(self, s: int) -> Iterator[Outcome]:
        for weight, choice in zip(self.mdp.weights[s], self.mdp.choices[s], strict=True):
            yield from (Outcome(t, weight * p, r) for t, p, r in choice.outcomes if weight)

    def squares(self, V: Sequence[Any]) -> list[Exact]:
        """E[R² + 2γ R V(S')] from each state, which is what a step adds to E[G²]."""
        found = []
        for s in range(len(V)):
            square: Exact = ZERO
            paid: dict[int, Exact] = {}
            for t, p, r in (x for x in self.outcomes(s) if x.reward):
                square, paid[t] = square + p * r * r, paid.get(t, ZERO) + p * r
            found.append(square + 2 * self.mdp.discount * dot(paid, V))
        return found

    @cached_property
    def second_moments(self) -> list[Exact]:
        idle = loops_of(self.chain).idle if self.mdp.discount == 1 else []
        if noisy := [self.mdp.states[s] for s in idle if any(x.reward for x in self.outcomes(s))]:
            raise BellmanError(f"the return has no variance: rewards never end in {listed(noisy)}")
        return self.total(self.moves, self.squares(self.values), self.mdp.discount**2)

    @cached_property
    def variances(self) -> list[Exact]:
        pairs: Iterator[tuple[Exact, Any]] = zip(self.second_moments, self.values, strict=True)
        return [reduced(moment - value**2, self.mdp.atoms) for moment, value in pairs]

    @cached_property
    def variance(self) -> Lookup:
        """Of the return from each state."""
        return self._by_state(lambda own: own.variances)

    def _by_state(self, entries: Any) -> Lookup:
        every = range(len(self.values))
        return by_state(self.mdp, lambda s: self.expression(lambda own: entries(own)[s], every))

    def gradient(self, name: Any) -> Lookup:
        """∂V(s)/∂name."""
        slope = Slope(self.mdp, name)
        return by_state(self.mdp, lambda s: self.where_smooth(slope.sympy(slope(self.values[s]))))

    def entries(self, name: str) -> list[tuple[tuple[int, ...], Value]]:
        """Of one of OF_POLICY, or of the gradient in a symbol, each with its states."""
        states = range(len(self.values))
        if name == "successor":
            return [((s, t), self.successors_to(t)[s]) for s in states for t in states]
        if name in OF_POLICY:
            own = self.occupancies if name == "occupancy" else self.variances
        else:
            own = list(map(Slope(self.mdp, name), self.values))
        return [((s,), value) for s, value in enumerate(own)]

    def where_smooth(self, formula: Any) -> Any:
        return formula

    def identities(self) -> Iterator[Residual]:
        """The flow equation, and the policy gradient theorem in each symbol of the policy alone."""
        mdp, visits, start = self.mdp, self.visits, self.mdp.start_law
        for s, row in enumerate(transposed(self.moves)):
            inflow = start.get(s, ZERO) + mdp.discount * dot(row, visits)
            yield "the flow equation", s, None, visits[s] - inflow
        first, J = min(start), dot(start, list[Any](self.values))
        rewards = {s: choice.reward for s, choice in enumerate(self.chain)}
        yield "J as the sum of rewards over visits", first, None, J - dot(rewards, visits)
        model = replace(mdp, policy=None, assumptions=())
        for name in sorted({*mdp.free_names} - {*model.free_names}):
            slope = Slope(mdp, name)
            weighted = {
                s: dot(dict(enumerate(map(slope, weights))), list[Any](self.action_values(s)))
                for s, weights in enumerate(mdp.weights)
                if self.moves[s]
            }
            yield (
                f"the policy gradient theorem in {name}",
                first,
                None,
                slope(J) - dot(weighted, visits),
            )


class Slope:
    """The derivative in one symbol, through every atom that holds it."""

    def __init__(self, mdp: MDP, name: Any) -> None:
        read, text = mdp.scalars(), str(getattr(name, "name", name))
        own = (text,) if text in mdp.free_names else symbols_of(read(text, "the symbol"))
        if len(own) != 1 or own[0] not in mdp.free_names:
            raise BellmanError(unknown("symbol", name, mdp.free_names))
        self.name, self.atoms = own[0], mdp.atoms
        self.inner: dict[str, Exact] = {self.name: ONE}
        for atom, formula in mdp.atoms.items():
            for x in (x for x in formula.free_symbols if x.name == self.name):
                self.inner[atom] = read(formula.diff(x))
        self.formulas = Formulas(read.sympy_symbols)
        self.sympy = self.formulas.sympy

    def __call__(self, value: Any) -> Exact:
        total = sum((derivative(value, name) * x for name, x in self.inner.items()), ZERO)
        return reduced(total, self.atoms)
