"""One way to fill in all that a claim leaves free, drawn so as to satisfy the hypotheses."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count, product
from typing import Any

from flint import fmpq

from ..algebra.exact import ONE, ZERO, Exact, Ratio
from ..logic.kernel.theory import Hypothesis, Theory
from ..logic.terms import (
    ACTION,
    END,
    FUNCTION,
    FUNCTIONS,
    OPTIMAL,
    PATH,
    POLICY,
    RETURN,
    REWARD,
    STATE,
    SUBSET,
    WHOLE,
    Claim,
    Term,
    add,
    constants_in,
    parts,
    var,
)
from ..solve.backup import backup
from .evaluator import SETTLED, Env
from .summation import infinite_sum
from .trajectories import PathEvaluator
from .worlds import ImpossibleError, Table, UndefinedError, World, distribution

OWN_POLICY = var("pi", POLICY)
CONSTANTS = tuple(map(fmpq, "1/2 1/3 3/4 1/10 1 2 5 -1/2 -2 0".split()))
LATE_TIMES = ("T", "H", "h", "N", "K")


class Function(dict[tuple[int, ...], Exact]):
    """An arbitrary function. Some are drawn near a true value function, where bounds are tight."""

    def __init__(self, case: Case, sort: str) -> None:
        self.case = case
        of_states = case.varied and sort == FUNCTION
        is_greedy = any(OWN_POLICY in choice.action.free for choice in case.theory.choices)
        own = OPTIMAL if is_greedy else OWN_POLICY  # a greedy policy may depend on this function
        self.near = case.random.choice([None, None, OPTIMAL, own]) if of_states else None
        self.noise = (0, 1) if sort == SUBSET else case.numbers
        if self.near:
            self.noise = case.random.choice([(0,), (1,), (-1,), (-1, 1), (0, 1)])

    def __missing__(self, place: tuple[int, ...]) -> Exact:
        world = self.case.world
        base: Exact = ZERO
        if self.near and 0 < len(place) < 3:
            V = world.values(self.case.meaning(self.near))
            s, *action = place
            base = backup(world.choice(s, action[0]), world.gamma, V) if action else V[s]
        self[place] = base + self.case.random.choice(self.noise)
        return self[place]


class Trajectory(dict[tuple[str, int], Any]):
    """A run of the model, drawn as far as it is looked at. From the time T on, nothing is paid."""

    def __init__(self, case: Case) -> None:
        self.case, self.length = case, 0
        self.is_longest = case.world.gamma == 1 and case.random.random() < 0.5  # of episodes
        self["S", 0] = 0 if self.is_longest else case.random.choice(case.world.states)
        self.looked_at: set[tuple[str, int]] = set()

    def __getitem__(self, event: tuple[str, int]) -> Any:
        self.looked_at.add(event)
        return self.at(*event)

    def at(self, op: str, t: int) -> Any:
        if t > 400:
            raise UndefinedError("a time too far ahead")
        while self.length <= t:
            self.extend()
        if (op, t) not in self:
            gamma = self.case.world.gamma
            later = (gamma**k * self.at("R", t + k) for k in count())
            self[op, t] = (
                infinite_sum(later, len(self.case.world.states))
                if t >= SETTLED
                else self.at("R", t) + gamma * self.at("G", t + 1)
            )
        return self.get((op, t))

    def extend(self) -> None:
        case, t = self.case, self.length
        pick: Any = case.random.choice if t < SETTLED else min
        s = self.get(("S", t), 0)
        a = pick(list(case.world.choices[s]))
        if OWN_POLICY in case.theory.deterministic:
            a = case.meaning(OWN_POLICY)[s].index(1)
        outcomes = case.world.choice(s, a).outcomes
        after, _, reward = outcomes[0 if self.is_longest else pick(range(len(outcomes)))]
        ended = END in case.wholes and t >= case.meaning(END)
        self["A", t], self["R", t], self["S", t + 1] = a, ZERO if ended else reward, after
        self.length += 1


@lru_cache(maxsize=64)
def _survey(term: Term) -> tuple[list[str], frozenset[Term]]:
    """The constants other than γ, and the variables that occur in divisors."""
    divisors = [part.free for part in parts(term) if part.op == "inv"]
    return [n for n in constants_in(term) if n != "gamma"], frozenset[Term]().union(*divisors)


class Case:
    """`varied` cases also try extreme and optimal choices; the others keep to plain numbers."""

    def __init__(
        self,
        world: World,
        theory: Theory,
        claim: Claim,
        seed: int,
        varied: bool = True,
        symbolic: bool = False,
    ) -> None:
        self.world, self.theory, self.varied, self.symbolic = world, theory, varied, symbolic
        self.random = random.Random(seed)
        self.numbers: Sequence[int] = (-3, -1, 0, 1, 2, 4) if varied else (0, 1, 2)
        self.drawn: dict[Term, Any] = {}
        claims = [claim, *(h.claim for h in theory.hypotheses)]
        whole = add(*(c.gap for c in claims), *(choice.value for choice in theory.choices))
        self.wholes = {v for v in whole.free if v.sort == WHOLE}
        names, self.divisors = _survey(whole)
        constants = {} if symbolic else self._constants(names)
        self.value = PathEvaluator(world, {**constants, **world.mdp.fixed}, self.meaning)
        self.value.last_of_ties = varied and self.random.random() < 0.5

    def _constants(self, names: Iterable[str]) -> dict[str, Exact]:
        """A bound in a hypothesis mostly starts at 0, to be raised just as far as it must be."""
        constants = {name: self._constant(name) for name in names}
        for name in (name for h in self.theory.hypotheses for name in constants_in(h.claim.right)):
            may_be_zero = name in constants and not self.theory.domain.violated({name: ZERO})
            if may_be_zero and self.random.random() < 0.8:
                constants[name] = ZERO
        return constants

    def _constant(self, name: str) -> Exact:
        options = list(CONSTANTS)
        if self.varied:
            self.random.shuffle(options)
        else:
            options.insert(0, self.random.choice([ONE, fmpq(1, 3), fmpq(2)]))
        fitting = (x for x in options if not self.theory.domain.violated({name: x}))
        return next(fitting, self.theory.domain.range(name).sample().low)

    def meaning(self, term: Term) -> Any:
        if term.op == "state_reward":
            return self.theory.reward_on
        if term not in self.drawn:
            self.drawn[term] = self._draw(term)
        return self.drawn[term]

    def _draw(self, term: Term) -> Any:
        world, pick = self.world, self.random.choice
        if term.sort == POLICY:
            return self._policy(term)
        if term.sort == WHOLE:
            least = dict(self.theory.least).get(term, 0)
            if term.name in LATE_TIMES:
                return least + pick((7, 8))
            return least + pick((1, 2) if term.name == "t" else (0, 1, 2, 2, 3))
        if term.sort in (*FUNCTIONS, PATH):
            return Trajectory(self) if term.sort == PATH else Function(self, term.sort)
        if term.sort == RETURN:
            return pick(world.returns)
        return pick({STATE: world.states, ACTION: world.actions, REWARD: world.rewards}[term.sort])

    def _policy(self, policy: Term) -> Table:
        world = self.world
        if policy == OPTIMAL:
            return world.optimal
        for choice in self.theory.choices:
            if choice.action.op == "act" and choice.action.args[0] == policy and choice.state:
                best = Term("argmax", [choice.value], bound=[choice.variable])
                return world.taking([self.value(best, {choice.state.key: s}) for s in world.states])
        sure = policy in self.theory.deterministic
        if policy == OWN_POLICY and self.symbolic:
            return world.policy
        if policy in self.divisors and not sure:  # as in importance sampling: it takes every action
            return self._mixed_policy()
        if policy == OWN_POLICY and (not sure or all(1 in row for row in world.policy)):
            return world.policy
        if self.varied and self.random.random() < 0.25:
            return world.optimal
        if sure or self.random.random() < 0.4:
            return world.taking([self.random.choice(list(row)) for row in world.choices])
        return self._mixed_policy()

    def _mixed_policy(self) -> Table:
        world = self.world
        if any(len(row) < len(world.actions) for row in world.choices):
            return world.uniform
        size = len(world.actions)
        return tuple(tuple(distribution(self.random, size, "generic")) for _ in world.states)

    def assignments(self, variables: Iterable[Term]) -> Iterator[Env]:
        """Every way to set these variables; for a whole number, the first few."""
        ordered = sorted(variables, key=lambda v: (v.sort != STATE, v.name))
        ranges = [range(6) if v.sort == WHOLE else self.value.domain(v) for v in ordered]
        for values in product(*ranges):
            yield {v.key: value for v, value in zip(ordered, values, strict=True)}

    def sides(self, claim: Claim, env: Env) -> tuple[Exact, Exact]:
        return ONE * self.value(claim.left, env), ONE * self.value(claim.right, env)

    def meets_hypotheses(self) -> bool:
        """After mending what a function's entry or a constant can mend."""
        for _ in range(8):
            broken = ((h.claim, env) for h in self.theory.hypotheses for env in self._violations(h))
            mended = [self._mend(claim, env) for claim, env in broken]
            if not mended or not all(mended):
                return not mended and not self.theory.domain.violated(self.value.constants)
        return False

    def _violations(self, hypothesis: Hypothesis) -> Iterator[Env]:
        for env in self.assignments(hypothesis.general):
            try:
                left, right = self.sides(hypothesis.claim, env)
            except ImpossibleError:
                continue
            if not holds(right - left, hypothesis.claim.sign):
                yield env

    def _mend(self, claim: Claim, env: Env) -> bool:
        left, right = self.sides(claim, env)
        margin = fmpq(1, 100) if claim.sign == "<" else ZERO
        for name in constants_in(claim.gap):
            if name not in ("gamma", *self.world.mdp.fixed) and name in self.value.constants:
                return self._solve_for(name, claim, env, margin)
        for side, target in ((claim.right, left + margin), (claim.left, right - margin)):
            if side.op == "apply":
                function, place = self.value.entry(side, env)
                function[place] = target
                self._redo_greedy()
                return True
        return False

    def _solve_for(self, name: str, claim: Claim, env: Env, margin: Exact) -> bool:
        """Make the claim just hold, taking it to be linear in the constant."""
        constants = self.value.constants
        before = self.value(claim.gap, env)
        constants[name] += 1
        self.value.forget()
        slope = self.value(claim.gap, env) - before
        constants[name] += (margin - before) / slope - 1 if slope else -1
        self.value.forget()
        self._redo_greedy()
        return bool(slope)

    def _redo_greedy(self) -> None:
        for choice in self.theory.choices:
            if choice.action.op == "act":
                self.drawn.pop(choice.action.args[0], None)


def holds(gap: Exact, sign: str) -> bool:
    """Whether 0 `sign` gap."""
    if sign == "=" or not gap:
        return not gap and sign != "<"
    if isinstance(gap, Ratio):
        raise UndefinedError("an inequality that depends on the symbols")
    return gap > 0
