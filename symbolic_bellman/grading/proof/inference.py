"""What goes without saying once some lines are written: add them up, rename, take the maximum.

The lines and the goal are already known to be true. This only decides whether anything is left to
show, so it may try the constants at two points, and is no part of what `proved` rests on.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, count, islice, product

from flint import fmpq

from ...algebra import exact
from ...algebra.domain import ROUND_TRIES, Domain
from ...logic.kernel.facts import from_zero
from ...logic.kernel.normal import Poly, scaled
from ...logic.kernel.rewriting import Rewriter
from ...logic.kernel.signs import nonnegative
from ...logic.kernel.theorems import FAILURES
from ...logic.kernel.theory import Rule, Theory
from ...logic.terms import (
    ACTION,
    FUNCTION,
    GAMMA,
    POLICY,
    STATE,
    TABLE,
    WHOLE,
    ZERO,
    Claim,
    Term,
    add,
    atom,
    binder,
    closed_parts,
    index,
    mentions,
    minus,
    mul,
    negative,
    num,
    parts,
    rewritten,
    substitute,
    total,
    unused,
)
from ...read.context import FREE_PATH
from .linear import CONSTANT, Row, are_contradictory

PLAIN = frozenset({Rule.TOTAL, Rule.MEAN_REWARD, Rule.LINEARITY})
NAMING = PLAIN | {Rule.DEFINITION_OF_V, Rule.DEFINITION_OF_Q, Rule.OPERATOR}
DEFINING = NAMING | {Rule.DEFINITION_OF_G, Rule.SHIFT}
APPLYING = frozenset(
    {Rule.NEUMANN, Rule.SHIFT, Rule.LIMIT}
)  # for what is done to both sides of a line
MOST_INSTANCES, MOST_CASES = 24, 24
_ONE = Term("sum")
Rules = frozenset[Rule]


@lru_cache(maxsize=8192)
def normal(term: Term, theory: Theory, rules: Rules = PLAIN) -> Poly:
    with suppress(*FAILURES):
        return Rewriter(theory, {*Rule} - rules).by_terms(from_zero(theory, term))
    return {term: exact.ONE}


def gap_of(claim: Claim, theory: Theory, rules: Rules = PLAIN) -> Poly:
    """Side by side, since each side stands in two steps."""
    gap = dict(normal(claim.right, theory, rules))
    for key, c in normal(claim.left, theory, rules).items():
        if value := gap.pop(key, 0) - c:
            gap[key] = value
    return gap


def follows(
    goal: Claim,
    lines: Sequence[Claim],
    theory: Theory,
    is_stated: bool = False,
    may_swap: bool = True,
) -> bool:
    """From the lines, and not without them. A goal that is stated may also do one thing to both
    sides of a line: average it, take its maximum, expectation or limit, or undo I − γP.
    With `may_swap`, two functions may change places."""
    given = tuple(dict.fromkeys(lines))
    return bool(given) and any(
        not is_given(goal, theory, rules)
        and _follows(goal, given, theory, rules, applies, may_swap)
        for applies in (False, True)[: 1 + is_stated]
        for rules in ([NAMING | APPLYING] if applies else [PLAIN, NAMING, DEFINING])
    )


@lru_cache(maxsize=1024)
def is_given(goal: Claim, theory: Theory, rules: Rules = PLAIN) -> bool:
    """Whether the assumptions alone give it."""
    if goal.sign == "=" and not theory.hypotheses:
        return not gap_of(goal, theory, rules)
    return _follows(goal, (), theory, rules, False, True)


@lru_cache(maxsize=1024)
def _follows(
    goal: Claim,
    lines: tuple[Claim, ...],
    theory: Theory,
    rules: Rules,
    applies: bool,
    may_swap: bool,
) -> bool:
    opened = count()

    def holds(own: Claim, lines: Iterable[Claim], with_maxima: bool) -> bool:
        facts = [(gap_of(line, theory, rules), line.sign) for line in lines]
        gap = gap_of(own, theory, rules)
        facts += _bounds([gap, *(x for x, _ in facts)], own, theory, rules, with_maxima)
        return _is_implied(gap, own.sign, facts, theory.domain)

    def holds_opened(own: Claim, is_outermost: bool) -> bool:
        assumed = (_instances(h.claim, h.general, own) for h in theory.hypotheses)
        written = [
            x for line in lines for x in _instances(line, line.free - theory.fixed, own, may_swap)
        ]
        applied = (x for line in lines for x in _applied(line, own, theory) if applies)
        if holds(own, [*written, *applied, *chain(*assumed), *_mean_sizes(own)], is_outermost):
            return True
        cases = _opened(own, theory, rules) if next(opened) < MOST_CASES else []
        return bool(cases) and all(holds_opened(case, False) for case in cases)

    with suppress(*FAILURES):
        return holds(goal, lines, False) or holds_opened(goal, True)
    return False


def _is_implied(gap: Poly, sign: str, facts: list[tuple[Poly, str]], domain: Domain) -> bool:
    denials = [(scaled(gap, -exact.ONE), "≤" if sign == "<" else "<")]
    denials += [(gap, "<")] * (sign == "=")
    names = exact.symbols_of(*(c for poly in (gap, *(x for x, _ in facts)) for c in poly.values()))
    for point in _points(domain, names):
        rows = [
            Row({CONSTANT if x == _ONE else x: _at(c, point) for x, c in poly.items()}, own)
            for poly, own in (*facts, *denials)
        ]
        if not all(are_contradictory([*rows[: len(facts)], x]) for x in rows[len(facts) :]):
            return False
    return True


@lru_cache(maxsize=256)
def _points(domain: Domain, names: tuple[str, ...]) -> list[tuple[tuple[str, exact.Exact], ...]]:
    points = list(domain.samples(names, ROUND_TRIES + 20))
    return [tuple(point.items()) for point in points[-2 if names else -1 :]] or [()]


@lru_cache(maxsize=4096)
def _at(value: exact.Exact, point: tuple[tuple[str, exact.Exact], ...]) -> fmpq:
    number = exact.substitute(value, dict(point))
    if not isinstance(number, fmpq) or not number:
        raise ZeroDivisionError
    return number


def _top(product: Term) -> Term | None:
    """The absolute value, or maximum over states, that a product is."""
    top = product.args[0] if len(product.args) == 1 and not product.bound else product
    is_over_states = top.op == "max" and any(v.sort == STATE for v in top.bound)
    return top if top.op == "abs" or is_over_states else None


def _opened(goal: Claim, theory: Theory, rules: Rules) -> list[Claim]:
    """To bound a maximum is to bound each entry, |x| is x or −x, and a limit keeps a bound."""
    ends = (rewritten(x, lambda y: y.args[0] if y.op == "limit" else None) for x in goal[::2])
    if (before := Claim(next(ends), goal.sign, next(ends))) != goal:
        return [before]
    gap = gap_of(goal, theory, rules) if goal.sign != "=" else {}
    for key, c in gap.items():
        if (top := _top(key)) and theory.domain.nonnegative(-c):
            places: dict[Term, Term] = {}
            for v in top.bound:
                places[v] = unused(v.sort, goal.gap, *places.values())
            body = substitute(top.args[0], places)
            rest = minus(goal.gap, mul(num(c), key))
            if key in normal(rest, theory, rules):  # it would be opened again and again
                rest = add(*(mul(num(n), x) for x, n in gap.items() if x != key))
            bodies = [body] if places else [body, negative(body)]
            return [Claim(ZERO, goal.sign, add(rest, mul(num(c), x))) for x in bodies]
    return []


def _bounds(
    polys: list[Poly], goal: Claim, theory: Theory, rules: Rules, with_maxima: bool
) -> Iterator[tuple[Poly, str]]:
    """What is plainly not negative; |x| ≥ ±x; and a norm is at least each entry."""
    keys = list(dict.fromkeys(key for poly in polys for key in poly))
    for key in keys:
        if key.op == "sum" and key != _ONE and nonnegative(theory.domain, key):
            yield {key: exact.ONE}, "≤"
        if not (top := _top(key)) or (top.bound and not with_maxima):
            continue
        places = product(*(closed_parts(goal.gap, v.sort) for v in top.bound))
        bodies = [substitute(top.args[0], dict(zip(top.bound, x, strict=True))) for x in places]
        for body in bodies if top.bound else [*bodies, negative(*bodies)]:
            yield (bound := gap_of(Claim(body, "≤", key), theory, rules)), "≤"
            keys += [x for x in bound if top.bound and x not in keys]


def _mean_sizes(goal: Claim) -> Iterator[Claim]:
    """±E[X] ≤ E|X|."""
    for whole in (x for x in parts(goal.gap) if x.op == "E" and x.args[1].op == "abs"):
        policy, size, conditions = whole.args
        for body in (size.args[0], negative(size.args[0])):
            yield Claim(Term("E", (policy, body, conditions), bound=whole.bound), "≤", whole)


def _instances(
    line: Claim, general: Collection[Term], goal: Claim, may_swap: bool = True
) -> Iterator[Claim]:
    """With the goal's letters for its own."""
    variables = sorted(
        (v for v in general if v.sort in (STATE, ACTION, WHOLE, FUNCTION, TABLE)), key=repr
    )

    def options(v: Term) -> list[Term]:
        found = sorted((x for x in goal.free if x.sort == v.sort), key=lambda x: (x != v, x.key))
        found += closed_parts(goal.gap, v.sort) if v.sort == ACTION else []
        return list(dict.fromkeys([*found, v]))

    for values in islice(product(*map(options, variables)), MOST_INSTANCES):
        at = dict(zip(variables, values, strict=True))
        functions = [x.key for x in values if x.sort in (FUNCTION, TABLE) and x in goal.free]
        if may_swap or functions == sorted(functions):
            yield Claim(substitute(line.left, at), line.sign, substitute(line.right, at))


def images(line: Claim, goal: Claim, theory: Theory) -> Iterator[Claim]:
    """A bound in every state, with each of the goal's Bellman operators applied to both sides."""
    states = [v for v in line.free - theory.fixed if v.sort == STATE]
    policies = dict.fromkeys(x.args[1] for x in parts(goal.gap) if x.op == "iterate")
    for policy in policies if line.sign != "=" and len(states) == 1 else ():
        y = unused(STATE, line.gap)
        left, right = (
            binder("iterate", y, substitute(x, {states[0]: y}), policy, index(1), states[0])
            for x in line[::2]
        )
        yield Claim(left, "≤", right)


def _applied(line: Claim, goal: Claim, theory: Theory) -> Iterator[Claim]:
    """What comes of doing one thing to both sides."""
    free = sorted(line.free - theory.fixed, key=repr)
    own = {sort: [v for v in free if v.sort == sort] for sort in (STATE, ACTION, WHOLE)}
    policies = [v for v in goal.free | line.free if v.sort == POLICY]
    is_size = line.left.op == "abs" and line.sign != "="
    gaps = [
        line.gap,
        *(minus(line.right, f(line.left.args[0])) for f in (add, negative) if is_size),
    ]
    done = [binder("limit", n, gap) for gap in gaps for n in own[WHOLE] if FREE_PATH not in free]
    for v in [*own[STATE], *own[ACTION]] if mentions(goal.gap, "max", "iterate") else ():
        low, high = (binder("max", v, x) if v in x.free else x for x in line[::2])
        done.append(minus(high, low))
    for gap, policy, s in product(gaps, policies, closed_parts(goal.gap, STATE)[:2]):
        for t in own[WHOLE] if FREE_PATH in free else ():
            start = atom("given", atom("S", FREE_PATH, index(t)), s)
            done.append(binder("E", FREE_PATH, policy, gap, total((), start)))
        for x in own[STATE][:1] if line.sign == "=" else ():
            done += _averages(gap, x, own[ACTION][:1], policy, s, goal)
    return (Claim(ZERO, line.sign.replace("<", "≤"), x) for x in done)


def _averages(
    gap: Term, x: Term, actions: list[Term], policy: Term, s: Term, goal: Claim
) -> Iterator[Term]:
    """Of an equation in the state x: over the action at s, or over the states that follow s."""
    y = unused(STATE, gap, goal.gap)
    there = substitute(gap, {x: y})
    for a in actions:
        yield total([a], atom("pi", policy, s, a), substitute(gap, {x: s}))
    for a in closed_parts(goal.gap, ACTION)[:1] if not actions else ():
        yield total([y], atom("P", s, a, y), there)
    step = atom("steps", policy, index(1), s, y)
    yield from [total([y], step, there)] * (not actions)
    u, v = unused(STATE, s, y), unused(STATE, s, y, unused(STATE, s, y))
    system = minus(atom("is", u, v), mul(GAMMA, atom("steps", policy, index(1), u, v)))
    yield from [total([y], Term("inverse", [system, s, y], bound=[u, v]), there)] * (not actions)
