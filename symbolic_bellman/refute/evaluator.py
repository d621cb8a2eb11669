"""The exact value of a term, straight from what each operation means."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count, islice, product
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mat

from ..algebra.exact import ONE, ZERO, Exact, Ratio, bounded_power, substitute
from ..algebra.maxima import Maxima
from ..logic.terms import (
    ACTION,
    BEST,
    GAMMA,
    INFINITY,
    PATH,
    POLICY,
    RANDOM,
    RETURN,
    REWARD,
    STATE,
    Term,
    binder,
    fixed_point,
    mentions,
    multiple,
    num,
    parts,
    rewritten,
    total,
)
from ..solve.backup import backup
from .summation import infinite_sum
from .worlds import DivergentError, ImpossibleError, Table, UnavailableError, UndefinedError, World

Env: TypeAlias = dict[str, Any]  # by the keys of variables
Valuation: TypeAlias = Callable[[Term, Env], Exact]
WORK, BRIEF_WORK = 400_000, 4_000
SETTLED = 16  # from this time on, a sampled trajectory only repeats itself


def _breaks_recurrence(term: Term, k: Term) -> bool:
    """Whether, as k goes on, it may change its behaviour later than any model would."""
    if term.op == "apply":
        return any(k in arg.free and arg.sort not in (STATE, ACTION) for arg in term.args)
    if term.op not in ("abs", "max", "argmax", "is", "iterate"):
        return False
    timeless = rewritten(term, lambda part: num(0) if part.op in RANDOM else None)
    return k in timeless.free or mentions(term, "E", "series")


@lru_cache(maxsize=4096)
def _divides(term: Term) -> bool:
    return term.op == "pow" or mentions(term, "inv")


class Evaluator:
    """`meaning` gives each free variable its value: a policy's table, a function, a trajectory."""

    def __init__(
        self, world: World, constants: Mapping[str, Exact], meaning: Callable[[Term], Any]
    ) -> None:
        self.world, self.meaning = world, meaning
        self.constants = {**constants, "gamma": world.gamma}
        self.last_of_ties = False
        self.work = WORK
        self._numbers: dict[str, Exact] = {}

    def forget(self) -> None:
        self._numbers.clear()

    def __call__(self, term: Term, env: Env) -> Any:
        if term.op == "var":
            return env[term.key] if term.key in env else self.meaning(term)
        self.work -= 1
        if self.work < 0:
            raise UndefinedError("it takes too long to evaluate")
        return getattr(self, "of_" + term.op, self.unknown)(term, env)

    def unknown(self, term: Term, env: Env) -> Exact:
        raise UndefinedError(f"a {term.op} cannot be tried on examples")

    def arguments(self, term: Term, env: Env) -> list[Any]:
        return [self(arg, env) for arg in term.args]

    def domain(self, variable: Term) -> Iterable[Any]:
        world = self.world
        if variable.sort == POLICY and len(world.actions) ** len(world.states) <= 300:
            return map(world.taking, product(*world.choices))
        if variable.sort == RETURN:
            return world.returns
        if variable.sort not in (STATE, ACTION, REWARD):
            raise UndefinedError(f"{variable.name} ranges over too much")
        return {STATE: world.states, ACTION: world.actions, REWARD: world.rewards}[variable.sort]

    def each(
        self, term: Term, env: Env, value: Callable[[Env], Exact]
    ) -> Iterator[tuple[Any, Exact]]:
        """The value for each way to set the bound variables, but for actions that do not exist."""
        inner, keys = dict(env), [variable.key for variable in term.bound]
        has_action = any(variable.sort == ACTION for variable in term.bound)
        for values in product(*map(self.domain, term.bound)):
            inner.update(zip(keys, values, strict=True))
            try:
                yield values[0], value(inner)
            except UnavailableError:
                if not has_action:
                    raise

    def times(self, factors: Iterable[Term], env: Env, value: Valuation) -> Exact:
        result: Exact = ONE
        impossible = None
        for factor in factors:
            try:  # zero times anything is zero, unless that is a division by zero
                result *= value(factor, env) if result or _divides(factor) else ZERO
            except ImpossibleError as error:
                impossible = error
        if impossible and result:
            raise impossible
        return result

    def largest(self, values: list[Exact]) -> Exact:
        if not values:
            raise UnavailableError("no such action")
        best, *rivals = Maxima(self.world.mdp.domain).best(values)
        if rivals:
            raise UndefinedError("a maximum depends on the symbols; give them values")
        return best

    def of_num(self, term: Term, env: Env) -> Exact:
        if isinstance(term.value, Ratio) and term.key not in self._numbers:
            self._numbers[term.key] = substitute(term.value, self.constants)
        return self._numbers.get(term.key, term.value)

    def of_label(self, term: Term, env: Env) -> int:
        names = self.world.mdp.states if term.sort == STATE else self.world.action_names
        return names.index(term.name) if term.name in names else int(self.meaning(term))

    def of_index(self, term: Term, env: Env) -> int:
        return int(
            term.value[0]
            + sum(c * k for c, k in zip(term.value[1:], self.arguments(term, env), strict=True))
        )

    def of_add(self, term: Term, env: Env) -> Exact:
        return sum(self.arguments(term, env), ZERO)

    def of_sum(self, term: Term, env: Env) -> Exact:
        start = next((f for f in term.args if f.op == "from" and f.free & {*term.bound}), None)
        if start:  # a tail in a normal form
            (k,), low = start.args[0].args, start.args[1]
            rest = total([v for v in term.bound if v != k], *(f for f in term.args if f != start))
            if not low.free.isdisjoint(term.bound):
                raise UndefinedError("a tail inside a tail")
            try:
                return self.of_series(binder("series", k, rest, low, INFINITY), env)
            except DivergentError:
                raise UndefinedError("one end of a finite sum") from None
        return self.sum_of_products(term, env, self)

    def sum_of_products(self, term: Term, env: Env, value: Valuation) -> Exact:
        if not term.bound:
            return self.times(term.args, env, value)
        products = self.each(term, env, lambda inner: self.times(term.args, inner, value))
        return sum((x for _, x in products), ZERO)

    def of_series(self, term: Term, env: Env) -> Exact:
        return self.summed(term, env, self)

    def summed(self, term: Term, env: Env, value: Valuation, latest: int = 0) -> Exact:
        """A series. Its terms obey a recurrence only after the `latest` time that is fixed."""
        (k,), (body, low, high) = term.bound, term.args
        first = self(low, env)
        terms = (value(body, {**env, k.key: n}) for n in count(first))
        if high != INFINITY:
            length = self(high, env) - first + 1
            if not 0 <= length <= 5000:
                raise UndefinedError("a sum runs backwards, or is too long")
            return sum(islice(terms, length), ZERO)
        if any(_breaks_recurrence(part, k) for part in parts(body) if k in part.free):
            raise UndefinedError("a series whose terms may obey no recurrence")
        times = [p.args[1] for p in parts(body) if p.op in RANDOM and p.args[1].free <= body.free]
        latest = max([latest, *(self(t, env) + 1 for t in times if k not in t.free)])
        if any(v.sort == PATH for v in body.free) and value is self:
            latest = max(latest, SETTLED)
        moving = [self(t, {**env, k.key: first}) for t in times if k in t.free]
        head = sum(islice(terms, max(0, latest - min(moving, default=latest))), ZERO)
        return head + infinite_sum(terms, len(self.world.states))

    def of_max(self, term: Term, env: Env) -> Exact:
        body = term.args[0]
        best = self.largest([x for _, x in self.each(term, env, lambda inner: self(body, inner))])
        if [v.sort for v in term.bound] == [POLICY]:  # only deterministic ones were tried
            mixed = self(body, {**env, term.bound[0].key: self.world.uniform})
            if self.largest([best, ONE * mixed]) != best:
                raise UndefinedError("a maximum that no deterministic policy attains")
        return best

    def of_argmax(self, term: Term, env: Env) -> Any:
        options = list(self.each(term, env, lambda inner: self(term.args[0], inner)))
        best = self.largest([x for _, x in options])
        return [place for place, x in options if x == best][-self.last_of_ties]

    def of_limit(self, term: Term, env: Env) -> Exact:
        """Where k is only a power of γ or of an operator, or the end of a sum."""
        (k,), (body,) = term.bound, term.args

        def settled(part: Term) -> Term | None:
            is_repeated = part.op == "iterate" and multiple(part.args[2], k) > 0
            if is_repeated and k not in part.args[0].free:
                return fixed_point(part.args[1], part.args[3])
            if part.op == "series" and part.args[2] != INFINITY and multiple(part.args[2], k) > 0:
                return binder("series", part.bound[0], *part.args[:2], INFINITY)
            if part.op == "pow" and multiple(part.args[1], k) > 0 and part.args[0] == GAMMA:
                return num(int(self.world.gamma == 1))
            return None if part.op in ("add", "sum", "max", "abs") else part

        if k in (final := rewritten(body, settled)).free:
            raise UndefinedError("a limit cannot be tried on examples")
        try:
            result: Exact = self(final, env)
        except DivergentError:  # two sums may diverge, and their difference converge
            raise UndefinedError("a limit of sums that diverge") from None
        return result

    def of_scaled(self, term: Term, env: Env) -> Exact:
        result: Exact = substitute(term.value, self.constants) * self(term.args[0], env)
        return result

    def of_exp(self, term: Term, env: Env) -> Exact:
        return bounded_power(substitute(term.value, self.constants), self(term.args[0], env))

    def of_abs(self, term: Term, env: Env) -> Exact:
        x = ONE * self(term.args[0], env)
        return self.largest([x, -x]) if isinstance(x, Ratio) else abs(x)

    def of_inv(self, term: Term, env: Env) -> Exact:
        result: Exact = ONE / self(term.args[0], env)
        return result

    def of_pow(self, term: Term, env: Env) -> Exact:
        return bounded_power(ONE * self(term.args[0], env), self(term.args[1], env))

    def of_is(self, term: Term, env: Env) -> Exact:
        return ONE if self(term.args[0], env) == self(term.args[1], env) else ZERO

    def of_pi(self, term: Term, env: Env) -> Any:
        policy, s, a = self.arguments(term, env)
        return policy[s][a]

    def of_act(self, term: Term, env: Env) -> int:
        policy, s = self.arguments(term, env)
        if 1 not in policy[s]:
            raise UndefinedError("the policy is not deterministic")
        return int(policy[s].index(1))

    def of_P(self, term: Term, env: Env) -> Exact:
        s, a, after = self.arguments(term, env)
        return self.world.choice(s, a).moves.get(after, ZERO)

    def _given_next(self, s: int, a: int, after: int, of_reward: Callable[[Exact], Any]) -> Exact:
        choice = self.world.choice(s, a)
        if after not in choice.moves:
            raise ImpossibleError("a transition that cannot happen")
        outcomes = (o for o in choice.outcomes if o.state == after)
        weighted: Exact = sum((o.probability * of_reward(o.reward) for o in outcomes), ZERO)
        return weighted / choice.moves[after]

    def of_rho(self, term: Term, env: Env) -> Exact:
        s, a, after, r = self.arguments(term, env)
        return self._given_next(s, a, after, lambda reward: int(reward == r))

    def of_reward(self, term: Term, env: Env) -> Exact:
        s, a, after = self.arguments(term, env)
        return self._given_next(s, a, after, lambda reward: reward)

    def of_state_reward(self, term: Term, env: Env) -> Exact:
        s, of_next = self(term.args[0], env), self.meaning(term) == "next"
        outcomes = (
            (x, o)
            for x, row in enumerate(self.world.choices)
            for c in row.values()
            for o in c.outcomes
        )
        rewards = {o.reward for x, o in outcomes if (o.state if of_next else x) == s}
        if len(rewards) != 1:
            raise ImpossibleError("the reward does not depend on the state alone")
        return rewards.pop()

    def of_steps(self, term: Term, env: Env) -> Exact:
        policy, n, s, end = self.arguments(term, env)
        reach: Sequence[Exact] = [ONE if x == end else ZERO for x in self.world.states]
        for _ in self.counted(n):
            reach = self.backed_up(
                policy,
                reach,
                lambda choice, v: sum((p * v[x] for x, p in choice.moves.items()), ZERO),
            )
        return reach[int(s)]

    def counted(self, n: int) -> range:
        self.work -= 5 * n * len(self.world.states)
        if n < 0 or self.work < 0:
            raise UndefinedError("a negative or huge power")
        return range(n)

    def backed_up(
        self, policy: Table | None, v: Sequence[Exact], q: Callable[[Any, Sequence[Exact]], Exact]
    ) -> list[Exact]:
        if policy is None:
            return [
                self.largest([q(choice, v) for choice in row.values()])
                for row in self.world.choices
            ]
        rows = zip(policy, self.world.choices, strict=True)
        return [
            sum((weights[a] * q(choice, v) for a, choice in row.items() if weights[a]), ZERO)
            for weights, row in rows
        ]

    def of_iterate(self, term: Term, env: Env) -> Exact:
        body, policy, n, s = term.args
        v = [x for _, x in self.each(term, env, lambda inner: self(body, inner))]
        table = None if policy == BEST else self(policy, env)
        for _ in self.counted(self(n, env)):
            v = self.backed_up(
                table, v, lambda choice, values: backup(choice, self.world.gamma, values)
            )
        result: Exact = ONE * v[self(s, env)]
        return result

    def of_inverse(self, term: Term, env: Env) -> Exact:
        entries: list[Any] = [
            x for _, x in self.each(term, env, lambda inner: self(term.args[0], inner))
        ]
        n = len(self.world.states)
        if any(isinstance(entry, Ratio) for entry in entries):
            raise UndefinedError("an inverse with symbols")
        matrix = fmpq_mat(n, n, entries)
        if not matrix.det():
            raise DivergentError("its matrix has no inverse")
        return fmpq(matrix.inv()[self(term.args[1], env), self(term.args[2], env)])

    def of_V(self, term: Term, env: Env) -> Exact:
        policy, s = self.arguments(term, env)
        result: Exact = self.world.values(policy)[s]
        return result

    def of_Q(self, term: Term, env: Env) -> Exact:
        policy, s, a = self.arguments(term, env)
        return backup(self.world.choice(s, a), self.world.gamma, self.world.values(policy))

    of_EV, of_EQ = of_V, of_Q

    def of_apply(self, term: Term, env: Env) -> Any:
        function, place = self.entry(term, env)
        return function[place]

    def entry(self, term: Term, env: Env) -> tuple[Any, tuple[Any, ...]]:
        """A function, and the place at which it is applied."""
        if any(x.sort == PATH and x.key in env for x in term.args):
            raise UndefinedError(f"{term.args[0].name} may be random, and its law is not known")
        function, *places = (self(x, env) for x in term.args if x.sort != PATH)
        return function, tuple(id(x) if isinstance(x, dict) else x for x in places)

    def of_S(self, term: Term, env: Env) -> Any:
        path, t = self.arguments(term, env)
        if t < 0:
            raise UndefinedError("a time before the start")
        return path[term.op, t]

    of_A = of_R = of_G = of_S
