"""V_k of policy evaluation for a symbol k, read off the generating function Σ V_k z^k."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..algebra.exact import ZERO, Exact, symbol
from ..document.blocks import Block, Equations, Line
from ..document.shown import Shown
from ..errors import BellmanError
from ..model.mdp import MDP
from ..notation.parser import read
from ..notation.syntax import Name, Script, call
from ..notation.writing import label
from .backup import chain_of, solve_chain
from .tables import by_state

MOST_STATES = 12


class ClosedSweep(Shown):
    """`V[state]` is a SymPy formula in `k`, right for every whole k from 0 on."""

    def __init__(self, mdp: MDP, k: Any, start: Sequence[Exact], alpha: Exact) -> None:
        import sympy

        from ..algebra.bridge import to_sympy

        if not str(k).isidentifier() or str(k) in mdp.names:
            raise BellmanError(
                f'the number of sweeps must be a whole number or a new symbol, not "{k}"'
            )
        if len(mdp.states) > MOST_STATES:
            raise BellmanError(
                f"a closed form in {k} is only sought for up to {MOST_STATES} states"
            )
        self.k = k if isinstance(k, sympy.Symbol) else sympy.Symbol(k)
        self.names = (*mdp.names, str(k))
        z, dummy = symbol("z#"), sympy.Dummy("z")
        # V_{k+1} = α r + M V_k, so the series is (I − zM)⁻¹ (V_0 + α r z/(1 − z)).
        series = []
        for s, choice in enumerate(chain_of(mdp)):
            moves = {after: alpha * mdp.discount * p for after, p in choice.moves.items()}
            moves[s] = moves.get(s, ZERO) + (1 - alpha if mdp.choices[s] else 1)
            series.append(
                choice._replace(reward=start[s] + alpha * choice.reward * z / (1 - z), moves=moves)
            )
        solved = [to_sympy(g, {**mdp.sympy_symbols, "z#": dummy}) for g in solve_chain(series, z)]
        self.V = by_state(mdp, lambda s: _coefficient(solved[s], dummy, self.k))

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        return {"V": {state: str(formula) for state, formula in self.V.items()}, "k": str(self.k)}

    def blocks(self, q: bool = False) -> list[Block]:
        function = Script(Name("V"), Name(str(self.k)))
        trees = {
            state: read(str(formula).replace("KroneckerDelta", "delta"), self.names)
            for state, formula in self.V.items()
        }
        return [
            Equations(
                [Line(call(function, label(state)), "=", tree) for state, tree in trees.items()]
            )
        ]


def _coefficient(series: Any, z: Any, k: Any) -> Any:
    """Of z^k: the polynomial part, and for each pole 1/λ a polynomial in k times λ^k."""
    import sympy

    top, bottom = (sympy.Poly(part, z) for part in sympy.fraction(sympy.together(series)))
    whole, top = top.to_field().div(bottom.to_field())
    total = sum(c * sympy.KroneckerDelta(k, power) for (power,), c in whole.terms())
    rates = sympy.roots(sympy.Poly(bottom.all_coeffs()[::-1], z), cubics=False, quartics=False)
    if sum(rates.values()) < bottom.degree():
        raise BellmanError("V_k has no closed form here in rationals and square roots")
    for rate, order in rates.items():
        others = sympy.prod((1 - other * z) ** n for other, n in rates.items() if other != rate)
        regular = top.as_expr() / (bottom.eval(0) * others)
        for j in range(order):
            weight = sympy.diff(regular, z, j).subs(z, 1 / rate) / (
                (-rate) ** j * sympy.factorial(j)
            )
            growth = sympy.expand_func(sympy.binomial(k + order - j - 1, order - j - 1))
            total += sympy.factor(sympy.radsimp(weight)) * growth * rate**k
    return total
