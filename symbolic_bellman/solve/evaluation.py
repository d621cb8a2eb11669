"""The values of a policy, in closed form."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ..algebra.exact import ZERO, Exact, substitute
from ..model.mdp import MDP, Choice
from .backup import chain_of, ending_chain, policy_values
from .tables import ValueTables
from .verification import Check, verify


def evaluate(mdp: MDP, policy: Any = None) -> Values:
    """V^π for every state, under the model's policy or the one given."""
    mdp = mdp.with_policy(policy)
    return Values(mdp, policy_values(mdp))


class Values(ValueTables):
    """V^π, Q^π and the advantages."""

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Values:
        """With some symbols set. Solving again stays right where a closed form has a gap."""
        return evaluate(self.mdp.at(values, **named))

    def valid_at(self, point: Mapping[str, Exact]) -> Values:
        """A gap needs new loops: the discount becomes 1, or it is 1 and a probability vanishes."""
        if self.mdp.discount == 1:
            gap = not all(
                substitute(p, point) for choice in self.chain for p in choice.moves.values()
            )
        else:
            gap = substitute(self.mdp.discount, point) == 1
        return evaluate(self.mdp.substituted(point)) if gap else self

    def check(self, V: Any = None, Q: Any = None) -> Check:
        """Test this solution, or your own V or Q, against the Bellman equations."""
        if V is None and Q is None:
            V, Q = self.values, [self.action_values(s) for s in range(len(self.values))]
        return verify(self.mdp, V, Q)

    @cached_property
    def chain(self) -> list[Choice]:
        return chain_of(self.mdp)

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
