"""V_k of policy evaluation for a symbol k, read off the generating function Σ V_k z^k."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ..algebra.exact import ZERO, Exact, denominator, symbol, symbols_of
from ..errors import BellmanError
from ..model.mdp import MDP
from ..notation.syntax import Enclosed, Group, Name, Node, Number, Script, call
from ..notation.writing import Writer, label, signed
from ..render.blocks import Block, Equations, Line, paragraph
from ..render.shown import Shown
from .backup import chain_of, solve_chain
from .edges import as_trees, joined, not_zero, zeros_of
from .lookup import Lookup, by_state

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
        z, dummy = symbol("z#"), sympy.Dummy("z")
        # V_{k+1} = α r + M V_k, so the series is (I − zM)⁻¹ (V_0 + α r z/(1 − z)).
        series = []
        for s, choice in enumerate(chain_of(mdp)):
            moves = {after: alpha * mdp.discount * p for after, p in choice.moves.items()}
            moves[s] = moves.get(s, ZERO) + (1 - alpha if mdp.choices[s] else 1)
            source = start[s] + alpha * choice.reward * z / (1 - z)
            series.append(choice._replace(reward=source, moves=moves))
        self.mdp = mdp
        self._atoms: dict[str, Any] = {}  # the SymPy for each symbol that `_exact` brings in
        counter = sympy.Symbol(str(k))
        self._parts = [
            [self._exact(part) for part in _coefficient(to_sympy(g, {"z#": dummy}), dummy, counter)]
            for g in solve_chain(series, z)
        ]
        named = {**mdp.sympy_symbols, str(k): self.k}
        own = {sympy.Symbol(name): x for name, x in named.items()}
        named.update({name: atom.xreplace(own) for name, atom in self._atoms.items()})
        self._named = named

    @cached_property
    def V(self) -> Lookup:
        from ..algebra.bridge import to_sympy

        return by_state(self.mdp, lambda s: sum(to_sympy(x, self._named) for x in self._parts[s]))

    def _exact(self, formula: Any) -> Exact:
        """With a symbol for each λ^k, δ and root, so that it takes the textbook form."""
        import sympy

        from ..algebra.bridge import from_sympy

        def stand_in(atom: Any) -> Any:
            known = (name for name, other in self._atoms.items() if other == atom)
            rank = int(bool(atom.free_symbols))  # a product prints in the order of the names
            name = next(known, f"~{rank}{len(self._atoms):03}")
            self._atoms[name] = atom
            return sympy.Symbol(name)

        atoms = [power for power in formula.atoms(sympy.Pow) if not power.exp.is_Integer]
        atoms += formula.atoms(sympy.KroneckerDelta, sympy.I)
        return from_sympy(
            formula.xreplace({atom: stand_in(atom) for atom in sorted(atoms, key=str)})
        )

    def _tree(self, atom: Any) -> Node:
        import sympy

        if atom == sympy.I:
            return Name("i")
        if not atom.is_Pow:
            return Script(Name("delta"), Name(f"{self.k},{min(atom.args, key=str)}", "text"))
        base = self._written(self._exact(atom.base))
        if atom.exp == sympy.S.Half:
            return Enclosed("√", base)
        enclosed = base if isinstance(base, Name | Number) else Group("(", (base,))
        return Script(enclosed, sup=self._written(self._exact(atom.exp)))

    def _written(self, value: Exact) -> Node:
        inside = [name for name in symbols_of(value) if name in self._atoms]
        trees = {name: self._tree(self._atoms[name]) for name in inside}
        return Writer(self.mdp.decimals, trees)(value)

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        return {"V": {state: str(formula) for state, formula in self.V.items()}, "k": str(self.k)}

    def blocks(self, q: bool = False) -> list[Block]:
        V_k = Script(Name("V"), Name(str(self.k)))
        lines = [
            Line(call(V_k, label(state)), "=", signed(self._written(x) for x in parts if x))
            for state, parts in zip(self.mdp.states, self._parts, strict=True)
        ]
        bottoms = (denominator(x) for parts in self._parts for x in parts)
        poles = [x for x in zeros_of(bottoms, self.mdp.domain) if {*x.names} <= {*self.mdp.names}]
        where = joined(as_trees([not_zero(x, self.mdp.domain) for x in poles]))
        return [Equations(lines), *[paragraph("This holds where ", *where, ".")] * bool(poles)]


def _coefficient(series: Any, z: Any, k: Any) -> tuple[Any, Any]:
    """Of z^k: for each pole 1/λ a polynomial in k times λ^k, and what only the first few k add."""
    import sympy

    top, bottom = (sympy.Poly(part, z) for part in sympy.fraction(sympy.together(series)))
    whole, top = top.to_field().div(bottom.to_field())
    total = sympy.S.Zero
    early = sympy.Add(*(c * sympy.KroneckerDelta(k, power) for (power,), c in whole.terms()))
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
            power = 1 if rate == 1 else sympy.Pow(rate, k, evaluate=False)
            total += sympy.Mul(
                sympy.expand(sympy.radsimp(sympy.factor(weight))) * growth, power, evaluate=False
            )
    return total, early
