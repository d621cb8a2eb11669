"""Do a V and a Q satisfy the Bellman equations and the relations between them?"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..algebra.atoms import reduced
from ..algebra.exact import ZERO, Exact, symbols_of
from ..algebra.maxima import Maxima
from ..errors import BellmanError
from ..model.mdp import MDP
from ..render.blocks import Block, Inline, Table, paragraph
from ..render.shown import Shown
from . import candidates
from .backup import average, backup, chain_of, loops_of
from .sweeps import sweep
from .tables import Formulas


class Failure(NamedTuple):
    equation: str
    state: str
    action: str | None
    residual: Any  # left − right, as SymPy
    refuted: bool  # False if it is only not proved zero


class Check(Shown):
    """True if every equation holds exactly. `failures` has the residuals of those that do not."""

    def __init__(
        self, mdp: MDP, maxima: Maxima, residuals: list[tuple[str, int, int | None, Exact]]
    ) -> None:
        self.equations: list[str] = []
        self._mdp, self._maxima, self._formulas = mdp, maxima, Formulas(mdp.sympy_symbols, maxima)
        self._failures: list[Failure] = []
        self.with_residuals(residuals)

    def with_residuals(self, residuals: Iterable[tuple[str, int, int | None, Exact]]) -> Check:
        mdp, maxima = self._mdp, self._maxima
        for equation, s, a, residual in residuals:
            self.equations += [equation] * (equation not in self.equations)
            if residual := reduced(residual, mdp.atoms):
                action = None if a is None else mdp.choices[s][a].action
                refuted = _nonzero(residual, maxima) and not (mdp.atoms and symbols_of(residual))
                self._failures.append(Failure(equation, mdp.states[s], action, residual, refuted))
        self.holds = not self._failures
        return self

    def __bool__(self) -> bool:
        return self.holds

    @property
    def failures(self) -> list[Failure]:
        return [f._replace(residual=self._formulas.sympy(f.residual)) for f in self._failures]

    def to_dict(self) -> dict[str, Any]:
        failures = [f._replace(residual=self._formulas.text(f.residual)) for f in self._failures]
        return {
            "holds": self.holds,
            "equations": self.equations,
            "failures": [f._asdict() for f in failures],
        }

    def blocks(self) -> list[Block]:
        if self.holds:
            return [paragraph(f"These hold exactly, in every state: {'; '.join(self.equations)}.")]
        rows: list[list[Inline]] = [
            [
                equation,
                f"{state}, {action}" if action else state,
                self._formulas.tree(residual),
                "fails" if refuted else "undecided",
            ]
            for equation, state, action, residual, refuted in self._failures
        ]
        return [Table(["Equation", "At", "Left − right", ""], rows)]


def _nonzero(residual: Exact, maxima: Maxima) -> bool:
    if not maxima.outermost(residual):
        return True
    arms = (arm for arms in maxima.arms.values() for arm in arms)
    for point in maxima.domain.samples(set(symbols_of(residual, *arms)) - set(maxima.arms)):
        try:
            if maxima.at(residual, point):
                return True
        except ZeroDivisionError:
            continue
    return False


def verify(
    mdp: MDP, V: Any = None, Q: Any = None, optimal: bool = False, policy: Any = None
) -> Check:
    """Test a candidate V, Q or both against the policy's equations, or the optimality ones."""
    if V is None and Q is None:
        raise BellmanError("give a V or a Q to verify")
    mdp = mdp.with_policy(policy).knowing(V, Q)
    maxima = Maxima(mdp.domain, mdp.sense)
    v = None if V is None else candidates.state_values(mdp, V)
    q = None if Q is None else candidates.action_values(mdp, Q)
    if mdp.horizon is None:
        return Check(mdp, maxima, list(_residuals(mdp, v, q, maxima, optimal)))
    last = sweep(mdp, mdp.horizon, optimal)
    found: list[tuple[str, int, int | None, Any]] = []
    for s, row in enumerate(mdp.choices):
        found += [("backward induction for V", s, None, v[s] - last.values[s])] if v else []
        for a in range(len(row)) if q else ():
            found.append(
                ("backward induction for Q", s, a, (q or [])[s][a] - last.action_values(s)[a])
            )
    return Check(mdp, last.maxima, found)


def _residuals(
    mdp: MDP, V: list[Exact] | None, Q: list[list[Exact]] | None, maxima: Maxima, optimal: bool
) -> Iterator[tuple[str, int, int | None, Exact]]:
    def v_from(table: Sequence[Sequence[Exact]]) -> list[Exact]:
        if optimal:
            return [maxima.optimum(row or [ZERO]) for row in table]
        return [average(weights, row) for weights, row in zip(mdp.weights, table, strict=True)]

    def q_from(values: Sequence[Exact]) -> list[list[Exact]]:
        return [
            [reduced(backup(choice, mdp.discount, values), mdp.atoms) for choice in row]
            for row in mdp.choices
        ]

    def of_states(
        equation: str, left: Sequence[Exact], right: Sequence[Exact]
    ) -> Iterator[tuple[str, int, None, Exact]]:
        return (
            (equation, s, None, ZERO if x == y else x - y)
            for s, (x, y) in enumerate(zip(left, right, strict=True))
        )

    def of_actions(
        equation: str, left: list[list[Exact]], right: list[list[Exact]]
    ) -> Iterator[tuple[str, int, int, Exact]]:
        return (
            (equation, s, a, r)
            for s in range(len(left))
            for _, a, _, r in of_states("", left[s], right[s])
        )

    kind = "optimality" if optimal else "Bellman"
    lookahead, summary = V and q_from(V), Q and v_from(Q)
    if V and lookahead:
        yield from of_states(f"the {kind} equation for V", V, v_from(lookahead))
    if Q and summary:
        yield from of_actions(
            f"the {kind} equation for Q",
            Q,
            lookahead if lookahead and summary == V else q_from(summary),
        )
    if V and Q and lookahead and summary:
        yield from of_states(
            f"V = {'max' if mdp.sense > 0 else 'min'} Q" if optimal else "V = Σ π Q", V, summary
        )
        yield from of_actions("Q = R + γ Σ P V", Q, lookahead)
    if mdp.discount == 1:
        # Round a loop that pays nothing, the equations have other solutions than the values.
        claimed = V or summary or []
        if not optimal:
            yield from (
                ("V = 0 on a loop that pays nothing", s, None, claimed[s])
                for s in loops_of(chain_of(mdp)).idle
            )
            return
        from .partition import partition  # here, so that evaluating a policy loads no optimizer

        for region in partition(mdp).regions:
            for s, best in enumerate(region.values):
                if isinstance(best, float):
                    raise BellmanError(f"the optimal value of {mdp.states[s]} is not finite")
                yield "V is the best total reward", s, None, claimed[s] - best
