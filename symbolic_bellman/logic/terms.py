"""What a formula means, with every binder explicit.

    num, var, label, index       a constant, a variable, a named state or action, c + Σ c_i k_i
    add, sum                     x + y + ...;  Σ over `bound` of the product of `args`
    series(f, low, high)         Σ over a whole number; `high` may be INFINITY
    max, argmax, limit           binders with one body
    abs, inv, pow(x, n), is(x, y)   |x|, 1/x, x^n, and 1 if x = y or else 0
    pi(π, s, a), P(s, a, s'), rho(s, a, s', r)   the three distributions
    reward(s, a, s'), state_reward(s), act(π, s) mean rewards; a deterministic policy's action
    steps(π, n, s, s')           the n-step transition probability
    inverse(m, s, s')            an entry of the inverse of m, which binds its row and column
    V(π, s), Q(π, s, a), apply(f, ...)           values; an arbitrary function
    iterate(v, π, n, s)          (T^n v)(s), where v binds its state and π may be BEST
    S, A, R, G (ω, t)            along the trajectory ω. R(ω, t) is the reward for A(ω, t)
    E(π, x, conditions)          binds ω; each condition is given(random variable, value)

Normal forms also use:

    scaled(x), exp(k), from(k, low)   `value` times x; `value` to the power k; 1 if k ≥ low
    EV, EQ, law, start, mean     E[G | s], E[G | s, a], the law of G, that of S_0, an E left whole
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from flint import fmpq

from .. import limits
from ..algebra.exact import Exact, symbol, symbols_of
from ..errors import TooLargeError

STATE, ACTION, REWARD, RETURN = "state", "action", "reward", "return"
WHOLE, POLICY, FUNCTION, PATH, NUMBER = "whole", "policy", "function", "path", "number"
# Beside a FUNCTION of states: any function of other things, one that is not understood, and a set.
TABLE, OPAQUE, SUBSET = "table", "opaque", "subset"
FUNCTIONS = (FUNCTION, TABLE, OPAQUE, SUBSET)
RANDOM = {"S": STATE, "A": ACTION, "R": REWARD, "G": RETURN}
GAP = "□"
_NOTHING: frozenset[Term] = frozenset()
_serial = count()


class Term:
    """Immutable, and equal if their keys are. `bound` variables are in scope in all `args`."""

    __slots__ = ("args", "bound", "free", "key", "op", "value")
    free: frozenset[Term]
    key: str

    def __init__(
        self, op: str, args: Iterable[Term] = (), value: Any = None, bound: Iterable[Term] = ()
    ) -> None:
        self.op, self.args, self.value, self.bound = op, tuple(args), value, tuple(bound)
        if op == "var":
            self.key = f"{value[0]!r}{value[1][:3]}"
            self.free = frozenset((self,))
            return
        keys, free, binds = [], _NOTHING, ""
        for arg in self.args:
            keys.append(arg.key)
            free = free | arg.free if free else arg.free
        if self.bound:
            binds, free = f"[{','.join([v.key for v in self.bound])}]", free.difference(self.bound)
        self.key = f"{op}{'' if value is None else repr(value)}{binds}({','.join(keys)})"
        self.free = free
        if len(self.key) > limits.TERM_SIZE:
            raise TooLargeError("the formula is too large once its definitions are put in")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.key

    def __reduce__(self) -> tuple[object, ...]:
        return Term, (self.op, self.args, self.value, self.bound)

    @property
    def name(self) -> str:
        """Of a variable or a label."""
        return str(self.value[0])

    @property
    def sort(self) -> str:
        if self.op in ("var", "label"):
            return str(self.value[1])
        if self.op == "argmax":
            return self.bound[0].sort
        return RANDOM.get(self.op) or {"act": ACTION, "index": WHOLE}.get(self.op, NUMBER)


class Claim(NamedTuple):
    """For all values of its free variables. `sign` is one of = ≤ <, or ≈ before it is judged."""

    left: Term
    sign: str
    right: Term

    @property
    def gap(self) -> Term:
        return minus(self.right, self.left)

    @property
    def free(self) -> frozenset[Term]:
        return self.left.free | self.right.free


def atom(op: str, *args: Term) -> Term:
    return Term(op, args)


def var(name: str, sort: str) -> Term:
    return Term("var", value=(name, sort))


def fresh(sort: str) -> Term:
    """A variable that no other term has. No user's name starts with %."""
    return var(f"%{next(_serial)}", sort)


def num(value: Exact | int) -> Term:
    return Term("num", value=fmpq(value) if isinstance(value, int) else value)


def add(*terms: Term) -> Term:
    return terms[0] if len(terms) == 1 else Term("add", terms)


def mul(*factors: Term) -> Term:
    return factors[0] if len(factors) == 1 else Term("sum", factors)


def total(bound: Iterable[Term], *factors: Term) -> Term:
    return Term("sum", factors, bound=bound)


def negative(term: Term) -> Term:
    return mul(MINUS_ONE, term)


def minus(left: Term, right: Term) -> Term:
    return add(left, negative(right))


def binder(op: str, variable: Term, *args: Term) -> Term:
    return Term(op, args, bound=(variable,))


@lru_cache(maxsize=4096)
def index(*parts: Term | int | tuple[int, Term]) -> Term:
    """A sum of whole numbers, whole variables, indices, and (multiple, one of those)."""
    offset, weights = 0, dict[Term, int]()
    for part in parts:
        if isinstance(part, int):
            offset += part
            continue
        times, term = part if isinstance(part, tuple) else (1, part)
        constant, *multiples = (0, 1) if term.op == "var" else term.value
        offset += times * constant
        for variable, multiple in zip(term.args or (term,), multiples, strict=False):
            weights[variable] = weights.get(variable, 0) + times * multiple
    variables = sorted((v for v in weights if weights[v]), key=lambda v: v.key)
    return Term("index", variables, (offset, *(weights[v] for v in variables)))


def offset(time: Term) -> int:
    return int(time.value[0])


def multiple(time: Term, variable: Term) -> int:
    return int(time.value[1 + time.args.index(variable)]) if variable in time.args else 0


def gap_between(later: Term, earlier: Term) -> Term:
    return index(later, (-1, earlier))


def rebuilt(term: Term, args: list[Term], bound: Iterable[Term]) -> Term:
    """With new parts. Indices, applied functions and moved trajectories are worked out."""
    if term.op == "index":
        return index(offset(term), *zip(term.value[1:], args, strict=True))
    if term.op == "apply" and args[0].op == "lambda":
        return substitute(args[0].args[0], dict(zip(args[0].bound, args[1:], strict=False)))
    if term.op in RANDOM and args[0].op == "later":
        return atom(term.op, args[0].args[0], index(args[1], args[0].args[1]))
    if term.op == "later" and args[0].op == "later":
        path, delay = args[0].args[0], index(args[1], args[0].args[1])
        return path if delay == index(0) else atom("later", path, delay)
    return Term(term.op, args, term.value, bound)


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Put terms for free variables, renaming any binder that would capture one of them."""
    if term.free.isdisjoint(values):
        return term
    if term.op == "var":
        return values[term]
    bound = term.bound
    if bound:
        values = {v: value for v, value in values.items() if v in term.free}
        renamed: dict[Term, Term] = {}
        for v in bound:
            if any(v in value.free for value in values.values()):
                renamed[v] = unused(
                    v.sort, *term.args, *bound, *values, *values.values(), *renamed.values()
                )
        values, bound = {**values, **renamed}, tuple(renamed.get(v, v) for v in bound)
    return rebuilt(term, [substitute(arg, values) for arg in term.args], bound)


def rewritten(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """Replace the outermost parts that `change` has a term for. Binders are not renamed."""
    if (new := change(term)) is not None:
        return new
    args = [rewritten(arg, change) for arg in term.args]
    if all(a is b for a, b in zip(args, term.args, strict=True)):
        return term
    return rebuilt(term, args, term.bound)


def parts(term: Term) -> Iterator[Term]:
    """The term and everything in it."""
    pending = [term]
    while pending:
        yield (term := pending.pop())
        pending += term.args


def mentions(term: Term, *ops: str) -> bool:
    return any(part.op in ops for part in parts(term))


def closed_parts(term: Term, sort: str) -> list[Term]:
    """The parts of one sort that use no variable bound inside the term."""
    found = (part for part in parts(term) if part.sort == sort and part.free <= term.free)
    return list(dict.fromkeys(part for part in found if sort != WHOLE or part.op == "index"))


def filled_in(name: str, arguments: list[str]) -> str:
    """A function at its arguments. An opaque one's name is as it was written, with gaps."""
    if GAP in name:
        own = iter(arguments)
        return re.sub(GAP, lambda _: next(own, GAP), name)
    return f"{name}({', '.join(arguments)})" if arguments else name


def opaque_in(term: Term) -> list[str]:
    """The names of the pieces that are not understood."""
    return sorted(v.name for v in term.free if v.sort in (OPAQUE, SUBSET))


def constants_in(term: Term) -> tuple[str, ...]:
    """The names of the real constants, such as gamma."""
    return symbols_of(*(part.value for part in parts(term) if part.op == "num"))


def mean_reward(s: Term, a: Term) -> Term:
    """R(s,a) = Σ P(s'|s,a) r(s,a,s')."""
    after = unused(STATE, s, a)
    return total([after], atom("P", s, a, after), atom("reward", s, a, after))


def lookahead(s: Term, a: Term, state: Term, value: Term) -> Term:
    """R(s,a) + γ Σ P(s'|s,a) v(s'), where v is `value` as a function of `state`."""
    after = unused(STATE, s, a, value)
    return add(
        mean_reward(s, a),
        total([after], GAMMA, atom("P", s, a, after), substitute(value, {state: after})),
    )


def under_policy(policy: Term, s: Term, of_action: Callable[[Term], Term], *others: Term) -> Term:
    """Σ π(a|s) f(a) or, for BEST, max f(a). `others` are the terms that f draws on."""
    a = unused(ACTION, policy, s, *others)
    if policy == BEST:
        return binder("max", a, of_action(a))
    return total([a], atom("pi", policy, s, a), of_action(a))


def fixed_point(policy: Term, s: Term) -> Term:
    return atom("V", OPTIMAL if policy == BEST else policy, s)


def unused(sort: str, *terms: Term) -> Term:
    """A variable that is free in none of the terms. Unlike `fresh`, it is the same each time."""
    candidates = (var(f"_{n}", sort) for n in count())
    return next(v for v in candidates if all(v not in term.free for term in terms))


ONE, MINUS_ONE, ZERO, GAMMA = num(1), num(-1), num(0), num(symbol("gamma"))
INFINITY = Term("infinity")
OPTIMAL = var("*", POLICY)  # some optimal policy
END = var("T", WHOLE)  # the time at which an episode ends
BEST = Term("best")  # in place of a policy: take the maximum over actions
