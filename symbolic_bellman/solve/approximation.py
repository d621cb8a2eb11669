"""Linear TD(0): w ← w + α(b − Aw), with A = ΦᵀD(I − γP)Φ and b = ΦᵀDr."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from typing import Any

from ..algebra.atoms import reduced
from ..algebra.domain import Constraint, solutions
from ..algebra.elimination import determinant
from ..algebra.exact import (
    ONE,
    ZERO,
    Exact,
    coefficients,
    dot,
    factors,
    substitute,
    symbol,
    symbols_of,
)
from ..algebra.forms import interval_text, plain
from ..algebra.linear import solve_discounted
from ..algebra.matrices import Matrix, inverse_times, product_of, row_basis
from ..errors import BellmanError, listed
from ..model.mdp import MDP
from ..model.structured import sequence
from ..notation.syntax import Name, Node, Number, Script
from ..render.blocks import Block, Equations, Inline, paragraph
from ..render.shown import Shown
from .backup import chain_of
from .candidates import state_entries
from .conditions import essential
from .edges import as_sympy, as_text, as_trees, joined
from .limiting import Limit
from .lookup import Lookup, by_state
from .tables import Formulas

Z, RATE = "z#", "rate#"


def linear_td(mdp: MDP, features: Any, policy: Any = None, behaviour: Any = None) -> LinearTD:
    """For `features` by state. The states are weighted as the `behaviour` visits them, which by
    default is the policy. An episode that ends begins again at the start."""
    mdp.refuse_horizon("the TD fixed point")
    mdp = mdp.with_policy(policy).knowing(features)
    rows = state_entries(
        mdp, features.toarray() if hasattr(features, "toarray") else features, complete=True
    )
    read = mdp.scalars(functions=True)
    own = {
        s: [
            substitute(read(x, "the feature"), mdp.fixed)
            for x in sequence(_listed(row), "the features")
        ]
        for s, row in rows.items()
    }
    if len(sizes := {*map(len, own.values())}) != 1 or 0 in sizes:
        raise BellmanError("every state needs the same number of features, at least one")
    if ends := [mdp.states[s] for s, row in own.items() if any(row) and not mdp.choices[s]]:
        raise BellmanError(f"a terminal state is worth 0, so its features are 0: {listed(ends)}")
    zero = [ZERO] * sizes.pop()
    weighting = replace(mdp, sympy_symbols=read.sympy_symbols).with_policy(behaviour)
    mdp = replace(
        weighting,
        policy=mdp.policy,
        other_symbols=symbols_of(*sum(own.values(), [])) + weighting.names,
    )
    return LinearTD(mdp, [own.get(s, zero) for s in range(len(mdp.states))], weighting)


def _listed(row: Any) -> Any:
    return row.tolist() if hasattr(row, "tolist") else row


def _visited(mdp: MDP) -> list[Exact]:
    rows = [choice.moves for choice in chain_of(mdp)]
    limit = Limit(rows)
    if any(not rows[home] for home in limit.classes):
        limit = Limit([row or mdp.start_law for row in rows])
    if len(limit.classes) > 1 and mdp.start is None:
        raise BellmanError("the behaviour has several stationary distributions; give a `start`")
    shares = [
        x if row else ZERO for x, row in zip(limit.distribution(mdp.start or {}), rows, strict=True)
    ]
    whole = sum(shares, ZERO)
    if not whole:
        raise BellmanError("the behaviour starts in a terminal state, and visits no other")
    return [x / whole for x in shares]


class LinearTD(Shown):
    """`weights` solve Aw = b. With dependent features they are the shortest solution, which is
    where TD goes from zero, and `stable` ignores the directions that the update never moves."""

    def __init__(self, mdp: MDP, features: Matrix, weighting: MDP) -> None:
        self.mdp, self.features, self.weighting = mdp, features, weighting
        self.formulas, self.shares = Formulas(mdp.sympy_symbols), _visited(weighting)
        chain, columns = chain_of(mdp), list(zip(*features, strict=True))
        weighted = [[x * d for x, d in zip(column, self.shares, strict=True)] for column in columns]
        following = [[dot(choice.moves, column) for column in columns] for choice in chain]
        # A = gram − γ onward.
        self.gram, self.onward = (product_of(weighted, x) for x in (features, following))
        self.b_column = product_of(weighted, [[choice.reward] for choice in chain])
        self.basis = row_basis([row for row, d in zip(features, self.shares, strict=True) if d])
        self.is_on_policy = weighting.policy == mdp.policy

    @property
    def A_rows(self) -> Matrix:
        pairs = zip(self.gram, self.onward, strict=True)
        return [[x - self.mdp.discount * y for x, y in zip(*pair, strict=True)] for pair in pairs]

    def _within_basis(self, matrix: Matrix) -> Matrix:
        if len(self.basis) == len(matrix):
            return matrix
        return product_of(product_of(self.basis, matrix), list(zip(*self.basis, strict=True)))

    @cached_property
    def fixed_point(self) -> list[Exact]:
        """y = G⁻¹b + γG⁻¹Hy has the form of a Bellman equation."""
        is_whole, gamma = len(self.basis) == len(self.gram), self.mdp.discount
        b = self.b_column if is_whole else product_of(self.basis, self.b_column)
        both = [[*row, *x] for row, x in zip(self._within_basis(self.onward), b, strict=True)]
        solved = inverse_times(self._within_basis(self.gram), both)
        rows = [{j: x for j, x in enumerate(row[:-1]) if x} for row in solved]
        is_formal = bool(symbols_of(*(x for row in solved for x in row))) and not symbols_of(gamma)
        try:  # a formal discount keeps the pivots from vanishing
            y = solve_discounted(
                rows, [row[-1] for row in solved], symbol(Z) if is_formal else gamma
            )
            y = [reduced(substitute(x, {Z: gamma}), self.mdp.atoms) for x in y]
        except ZeroDivisionError:
            raise BellmanError("A is singular here, so TD has no one fixed point") from None
        return (
            y
            if is_whole
            else list(product_of([y], self.basis)[0])
            if y
            else [ZERO] * len(self.gram)
        )

    @property
    def weights(self) -> list[Any]:
        return list(map(self.formulas.sympy, self.fixed_point))

    @cached_property
    def V(self) -> Lookup:
        """The values that the weights give."""
        return by_state(
            self.mdp,
            lambda s: self.formulas.sympy(dot(dict(enumerate(self.features[s])), self.fixed_point)),
        )

    @property
    def A(self) -> Any:
        import sympy

        return sympy.ImmutableMatrix([list(map(self.formulas.sympy, row)) for row in self.A_rows])

    @property
    def b(self) -> Any:
        import sympy

        return sympy.ImmutableMatrix([self.formulas.sympy(x) for (x,) in self.b_column])

    @cached_property
    def conditions(self) -> list[Constraint] | None:
        """Under which every eigenvalue of A has a positive real part. None, if that is never."""
        if not self.basis or (self.is_on_policy and self.mdp.discount != 1):
            return []  # by the theorem of Tsitsiklis and Van Roy
        size, domain = len(self.gram), self.mdp.domain
        shifted = [
            {j: x + symbol(RATE) * (i == j) for j, x in enumerate(row) if x or i == j}
            for i, row in enumerate(self.A_rows)
        ]
        moving = determinant(shifted) / symbol(RATE) ** (size - len(self.basis))
        found = []
        for factor in (x for x, _ in factors(moving)[1] if RATE in x.names):
            for minor in _hurwitz((coefficients(factor, RATE) or [])[::-1]):
                if 1 not in (signs := domain.signs(reduced(minor, self.mdp.atoms))):
                    return None
                found += [Constraint(essential(minor, domain), strict=True)] * (signs != {1})
        return list(dict.fromkeys(found))

    @cached_property
    def ranges(self) -> tuple[str, list[Any]] | None:
        """The same as intervals, where the conditions have one symbol."""
        names = symbols_of(*(c.value for c in self.conditions or ()))
        if len(names) != 1:
            return None
        pieces = self.mdp.domain.pieces(names[0])
        return names[0], [x for piece in pieces for x in solutions(self.conditions or (), piece)]

    @property
    def stable(self) -> Any:
        """When the expected update converges for a small enough step size, as a SymPy Boolean."""
        import sympy

        from ..algebra.bridge import interval_to_sympy

        if self.conditions is None:
            return sympy.false
        if not self.ranges:
            return as_sympy(self.mdp, self.conditions)
        x = self.formulas.sympy(symbol(self.ranges[0]))
        return sympy.Or(*(interval_to_sympy(span).as_relational(x) for span in self.ranges[1]))

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> LinearTD:
        mdp = self.mdp.at(values, **named)
        put = mdp.putting(mdp.fixed, read := mdp.scalars(functions=True))
        try:
            features = [list(map(put, row)) for row in self.features]
        except ZeroDivisionError:
            raise BellmanError("those values make a feature divide by zero") from None
        mdp = replace(mdp, sympy_symbols=read.sympy_symbols)
        others = symbols_of(*(x for row in features for x in row))
        weighting = replace(self.weighting, sympy_symbols=mdp.sympy_symbols).substituted(mdp.fixed)
        return LinearTD(replace(mdp, other_symbols=others + weighting.names), features, weighting)

    def stability(self) -> list[Inline]:
        """In words."""
        if self.conditions is None or (self.ranges and not self.ranges[1]):
            return ["The expected update is not stable."]
        if not self.conditions:
            return ["The expected update is stable."]
        where = joined(as_trees(self.conditions))
        if self.ranges:
            spans = (self.mdp.write.interval(self.ranges[0], x) for x in self.ranges[1])
            where = [part for span in spans for part in (" or ", span)][1:]
        return ["The expected update is stable just where ", *where, "."]

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        stable = "never" if self.conditions is None else as_text(self.conditions)
        if self.ranges:
            stable = (
                " or ".join(interval_text(self.ranges[0], x) for x in self.ranges[1]) or "never"
            )
        return {"weights": list(map(plain, self.fixed_point)), "stable": stable}

    def blocks(self, q: bool = False) -> list[Block]:
        names: list[Node] = [Script(Name("w"), Number(str(n + 1))) for n in range(len(self.gram))]
        return [
            Equations(list(map(self.formulas.line, names, self.fixed_point))),
            paragraph(*self.stability()),
        ]


def _hurwitz(falling: Sequence[Exact]) -> Iterator[Exact]:
    """Hurwitz's minors, by Routh's table: all positive just if every root lies to the left."""
    above, row = ([x / falling[0] for x in falling[n::2]] for n in (0, 1))
    minor: Exact = ONE
    for _ in falling[1:]:
        yield (minor := minor * row[0])
        pairs = zip_longest(above[1:], row[1:], fillvalue=ZERO)
        above, row = row, [x - above[0] / row[0] * y for x, y in pairs] or [ZERO]
