"""Average reward: gain g and bias h, with g = Pg, g + h = r + Ph and P*h = 0."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any

from ..algebra.atoms import reduced
from ..algebra.exact import ONE, ZERO, Exact, Ratio, denominator, dot, substitute
from ..algebra.maxima import Maxima
from ..errors import BellmanError, listed
from ..model.mdp import MDP, Choice
from ..notation.syntax import Name, call
from ..notation.writing import label
from ..progress import tracked
from ..render.blocks import Block, Equations, Table, paragraph
from ..render.shown import Shown
from .backup import chain_of
from .edges import Conditions, as_sympy, as_text, as_trees, edges_of, joined, not_zero, zeros_of
from .limiting import Limit
from .lookup import Lookup, by_state
from .tables import Formulas
from .verification import Check

SOME_DISCOUNT = ONE / 2  # in place of the model's, so that its symbols are gone


def average_reward(mdp: MDP, policy: Any = None, optimal: bool = False) -> Average:
    """Of a policy or, if `optimal`, of one with the best gain and then the best bias.

    The discount and the horizon are ignored, and a terminal state pays 0 for ever.
    """
    mdp = replace(mdp, discount=SOME_DISCOUNT, horizon=None).with_policy(policy)
    return Average(mdp.choosing(_best_picks(mdp)), True) if optimal else Average(mdp, False)


class Average(Shown):
    """`gain[s]`, `bias[s]` and `stationary[s]`. If it is optimal, `policy` and `greedy` too."""

    def __init__(self, mdp: MDP, optimal: bool) -> None:
        self.mdp, self.optimal, self.chain = mdp, optimal, chain_of(mdp)
        self.formulas = Formulas(mdp.sympy_symbols)
        self.limit = Limit([choice.moves for choice in self.chain])
        self.gains = self._plain(self.limit.mean([choice.reward for choice in self.chain]))
        excess = [choice.reward - g for choice, g in zip(self.chain, self.gains, strict=True)]
        self.biases = self._plain(self.limit.deviation(excess))

    def _plain(self, values: Sequence[Exact]) -> list[Exact]:
        return [reduced(value, self.mdp.atoms) for value in values]

    @cached_property
    def third_term(self) -> list[Exact]:
        """Of the series of V in 1 − γ. It ranks policies of equal gain by their bias."""
        return self._plain(self.limit.deviation([-h for h in self.biases]))

    @cached_property
    def shares(self) -> list[Exact]:
        if self.mdp.start is None and len(self.limit.classes) > 1:
            homes = listed(self.mdp.states[s] for s in self.limit.classes)
            raise BellmanError(f"the chain may settle round any of {homes}; give it a `start`")
        return self._plain(self.limit.distribution(self.mdp.start or {}))

    @cached_property
    def gain(self) -> Lookup:
        return by_state(self.mdp, lambda s: self.expression(lambda own: own.gains[s]))

    @cached_property
    def bias(self) -> Lookup:
        return by_state(self.mdp, lambda s: self.expression(lambda own: own.biases[s]))

    @cached_property
    def stationary(self) -> Lookup:
        """The long-run share of time in each state."""
        _ = self.shares
        return by_state(self.mdp, lambda s: self.expression(lambda own: own.shares[s]))

    @property
    def J(self) -> Any:
        """The mean gain over the start."""
        return self.expression(lambda own: dot(own.mdp.start_law, own.gains))

    @cached_property
    def splits(self) -> list[Ratio]:
        """Where the classes change as a probability vanishes: a home is then never reached."""
        if not any(isinstance(p, Ratio) for row in self.limit.rows for p in row.values()):
            return []
        steps = self.limit.until_home([ONE] * len(self.chain))
        return zeros_of(map(denominator, steps), self.mdp.domain)

    @cached_property
    def edges(self) -> list[tuple[Conditions, Average]]:
        found = edges_of(self.mdp, self.splits)
        return [(where, Average(edge, self.optimal)) for where, edge in found]

    def expression(self, entry: Callable[[Average], Exact]) -> Any:
        """Piecewise, if the formula fails where the classes change; `nan` if there is no value."""
        import sympy

        value, cases = entry(self), []
        formula = self.formulas.sympy(value)
        for where, there in self.edges:
            own = sympy.nan
            with suppress(BellmanError, ZeroDivisionError):
                own = there.expression(entry)
                bottom = substitute(denominator(value), there.mdp.fixed)
                is_plain = not zeros_of([bottom], there.mdp.domain)
                if is_plain and own == self.formulas.sympy(substitute(value, there.mdp.fixed)):
                    continue
            cases.append((own, as_sympy(self.mdp, where)))
        curved = [x for x in self.splits if all(x != where[0].value for where, _ in self.edges)]
        apart = as_sympy(self.mdp, [not_zero(x, self.mdp.domain) for x in curved])
        return sympy.Piecewise(*cases, (formula, apart)) if cases or curved else formula

    def margins(self, s: int, choice: Choice) -> tuple[Exact, Exact]:
        """By how much an action raises the gain, and then the bias."""
        g, h = self.gains, self.biases
        own = dot(choice.moves, g) - g[s], choice.reward + dot(choice.moves, h) - g[s] - h[s]
        first, second = self._plain(own)
        return first, second

    @cached_property
    def policy(self) -> dict[str, list[str]]:
        """Every action that attains both optimality equations. Any choice of them has this gain."""
        if not self.optimal:
            raise BellmanError("these are a given policy's values; ask for optimal ones")
        rows = enumerate(zip(self.mdp.states, self.mdp.choices, strict=True))
        return {
            state: [choice.action for choice in row if not any(self.margins(s, choice))]
            for s, (state, row) in rows
            if row
        }

    @property
    def greedy(self) -> dict[str, str]:
        """One policy that has this gain and this bias."""
        return {state: self.chain[self.mdp.index(state)].action for state in self.policy}

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Average:
        return average_reward(self.mdp.at(values, **named), optimal=self.optimal)

    def check(self) -> Check:
        """Against g = Pg, Poisson's equation, and a bias with mean 0 in each class."""
        found: list[tuple[str, int, int | None, Exact]] = []
        for s, choice in enumerate(self.chain):
            first, second = self.margins(s, choice) if choice.moves else (self.gains[s], ZERO)
            found += [("g = Pg", s, None, first), ("Poisson's equation", s, None, second)]
        found += [("P*h = 0", s, None, dot(x, self.biases)) for s, x in self.limit.shares.items()]
        return Check(self.mdp, Maxima(self.mdp.domain), found)

    def columns(self) -> dict[str, list[Exact]]:
        is_unique = self.mdp.start or len(self.limit.classes) == 1
        return {"gain": self.gains, "bias": self.biases} | (
            {"stationary": self.shares} if is_unique else {}
        )

    def to_pandas(self, exact: bool = False) -> Any:
        import pandas

        return pandas.DataFrame({x: getattr(self, x).to_pandas(exact) for x in self.columns()})

    def to_dict(self, q: bool = False) -> dict[str, Any]:
        result: dict[str, Any] = {
            name: dict(zip(self.mdp.states, map(self.formulas.text, own), strict=True))
            for name, own in self.columns().items()
        }
        result |= {"condition": as_text(self.provisos)} if self.splits else {}
        return result | ({"policy": self.policy} if self.optimal else {})

    @property
    def provisos(self) -> Conditions:
        return [not_zero(x, self.mdp.domain) for x in self.splits]

    def blocks(self, q: bool = False) -> list[Block]:
        blocks: list[Block] = []
        for (title, own), letter in zip(self.columns().items(), ("g", "h", "mu"), strict=False):
            names = [call(Name(letter), label(state)) for state in self.mdp.states]
            if letter == "g" and len({*own}) == 1:
                names = [Name(letter)]
            lines = list(map(self.formulas.line, names, own))
            blocks += [
                paragraph(f"The {title}{' distribution' * (letter == 'mu')}:"),
                Equations(lines),
            ]
        if self.optimal:
            rows = [[state, ", ".join(best)] for state, best in self.policy.items()]
            blocks.append(Table(["State", "Optimal actions"], rows))
        where = joined(as_trees(self.provisos))
        return blocks + [paragraph("This holds where ", *where, ".")] * bool(where)


def _best_picks(mdp: MDP) -> list[int]:
    """Veinott's policy iteration at one point. It must then hold for all the symbols' values."""
    if not any(row[1:] for row in mdp.choices):
        return [0] * len(mdp.states)
    model = replace(mdp.maximised, policy=None)
    point = next(model.domain.samples(model.parameters), {}) if model.parameters else {}
    numeric, picks = model.substituted(point) if point else model, [0] * len(mdp.states)
    for _ in tracked(count(), "policy iteration"):
        present = Average(numeric.choosing(picks), False)
        better = _improved(present, picks, 2)
        if better == picks and (better := _improved(present, picks, 3)) == picks:
            break
        picks = better
    if point and not _is_always_best(Average(model.choosing(picks), False)):
        names = listed(model.free_names)
        raise BellmanError(f"the best policy may depend on {names}; give values with --at")
    return picks


def _ranks(present: Average, s: int, terms: int) -> list[tuple[Any, ...]]:
    def third(choice: Choice) -> Exact:
        w = present.third_term
        return dot(choice.moves, w) - present.biases[s] - w[s]

    row = present.mdp.choices[s]
    pairs = [present.margins(s, choice) for choice in row]
    is_wanted = terms > 2 and sum(not any(pair) for pair in pairs) > 1
    return [
        (*x, third(c) if is_wanted and not any(x) else ZERO)
        for x, c in zip(pairs, row, strict=True)
    ]


def _improved(present: Average, picks: list[int], terms: int) -> list[int]:
    better = list(picks)
    for s in (s for s, row in enumerate(present.mdp.choices) if row[1:]):
        ranks = _ranks(present, s, terms)
        best = max(range(len(ranks)), key=ranks.__getitem__)
        better[s] = best if ranks[best] > ranks[picks[s]] else picks[s]
    return better


def _is_always_best(present: Average) -> bool:
    domain = present.mdp.domain
    ranks = (x for s in range(len(present.chain)) for x in _ranks(present, s, 3))
    leading = (next(filter(None, rank), None) for rank in ranks)
    return not present.splits and all(x is None or domain.signs(x) == {-1} for x in leading)
