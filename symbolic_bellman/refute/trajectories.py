"""Expectations, by running the process forward over every path."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from flint import fmpq

from ..algebra.exact import ONE, ZERO, Exact
from ..logic.terms import PATH, RANDOM, Term, parts
from .evaluator import SETTLED, Env, Evaluator
from .worlds import ImpossibleError, UndefinedError

Event = tuple[str, int]
Seen = tuple[tuple[Event, Any], ...]
LONGEST = 80


class PathEvaluator(Evaluator):
    def of_E(self, term: Term, env: Env) -> Exact:
        return Expectation(self, term, env).of(term.args[1], env)


class Expectation:
    def __init__(self, value: Evaluator, term: Term, env: Env) -> None:
        self.value, self.world, self.path = value, value.world, term.bound[0]
        self.policy_term, self.env = term.args[0], env
        self.given: dict[Event, Any] = {}
        for variable, known in (condition.args for condition in term.args[2].args):
            event = self.event(variable, env)
            if self.given.setdefault(event, value(known, env)) != value(known, env):
                raise ImpossibleError("conditions that contradict each other")

    def event(self, variable: Term, env: Env) -> Event:
        time = self.value(variable.args[1], env)
        if time < 0:
            raise UndefinedError("a time before the start")
        return variable.op, time

    def of(self, term: Term, env: Env) -> Exact:
        """Sums are taken apart only as far as it takes to mention finitely many times."""
        if term.op == "add":
            return sum((self.of(arg, env) for arg in term.args), ZERO)
        if term.op == "series":
            latest = max((t + 1 for _, t in self.given), default=0)
            is_sampled = any(v.sort == PATH and v != self.path for v in term.free)
            return self.value.summed(term, env, self.of, max(latest, SETTLED * is_sampled))
        if term.op == "sum" and sum(self.path in arg.free for arg in term.args) == 1:
            return self.value.sum_of_products(term, env, self.of_factor)
        return self.over_paths(term, env)

    def of_factor(self, term: Term, env: Env) -> Exact:
        return self.of(term, env) if self.path in term.free else ONE * self.value(term, env)

    def over_paths(self, term: Term, env: Env) -> Exact:
        variables = [
            part for part in parts(term) if part.op in RANDOM and part.args[0] == self.path
        ]
        if not all(variable.free <= term.free for variable in variables):
            raise UndefinedError("a series inside a product or an absolute value")
        wanted = {self.event(variable, env) for variable in variables}
        returns = [t for op, t in (*wanted, *self.given) if op == "G"]
        linear = term.op == "G" or (
            term.op == "sum"
            and [a.op for a in term.args].count("G") == sum(v.op == "G" for v in variables) == 1
        )
        whole = bool(returns) and not (linear and len(returns) == 1)
        if whole and not self.world.acyclic:
            raise UndefinedError("returns take infinitely many values")
        total, mass = ZERO, ZERO
        for seen, weight in self.paths(wanted, returns, whole, env):
            total += weight * self.value(term, {**env, self.path.key: seen})
            mass += weight
        if not mass:
            raise ImpossibleError("a condition that cannot happen")
        result: Exact = total / mass
        return result

    def paths(
        self, wanted: set[Event], returns: list[int], whole: bool, env: Env
    ) -> Iterator[tuple[dict[Event, Any], Any]]:
        """What each path shows of the events wanted, and its chance jointly with the conditions."""
        events = {*wanted, *self.given}
        if not events:
            yield {}, ONE
            return
        first = min(t for _, t in events)
        end = max(t + (op in "AR") for op, t in events) + whole * len(self.world.states)
        wanted = wanted | {("R", t) for t in range(min(returns, default=end), end)}
        if end - first > LONGEST:
            raise UndefinedError("times too far apart")
        if ("S", first) in self.given:
            frontier: dict[tuple[Seen, int], Any] = {((), self.given["S", first]): ONE}
        else:  # the process starts in the n-th state with a probability proportional to n + 1
            n, first = len(self.world.states), 0
            frontier = {((), s): fmpq(2 * (s + 1), n * (n + 1)) for s in self.world.states}
        for t in range(first, end):
            frontier = self.advanced(frontier, t, wanted)
        for (seen, s), weight in frontier.items():
            path = {**dict(seen), ("S", end): s}
            if returns:  # what comes after the end enters linearly, so its mean will do
                path["G", end] = (
                    ZERO if whole else self.world.values(self.value(self.policy_term, self.env))[s]
                )
                for t in reversed(range(min(returns), end)):
                    path["G", t] = path["R", t] + self.world.gamma * path["G", t + 1]
            if all(path.get(event, known) == known for event, known in self.given.items()):
                yield path, weight

    def advanced(
        self, frontier: dict[tuple[Seen, int], Any], t: int, wanted: set[Event]
    ) -> dict[tuple[Seen, int], Any]:
        given, result = self.given, dict[tuple[Seen, int], Any]()
        imposed = ("S", t) in given and ("A", t) in given
        policy = None if imposed else self.value(self.policy_term, self.env)
        for (seen, s), weight in frontier.items():
            if given.get(("S", t), s) != s:
                continue
            for a, chance in [(given["A", t], ONE)] if policy is None else enumerate(policy[s]):
                if not chance or given.get(("A", t), a) != a:
                    continue
                for after, p, r in self.world.choice(s, a).outcomes:
                    self.value.work -= 1
                    if given.get(("R", t), r) == r:
                        step = (("S", t), s), (("A", t), a), (("R", t), r)
                        key = seen + tuple(pair for pair in step if pair[0] in wanted), after
                        result[key] = result.get(key, ZERO) + weight * chance * p
        if self.value.work < 0:
            raise UndefinedError("it takes too long to evaluate")
        return result
