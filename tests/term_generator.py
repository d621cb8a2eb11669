"""Seeded claims for holding the prover and the refuter to each other.

A claim is a true law over random well-sorted terms, or such a law with one slip in it, or a term
against its own normal form.
"""

import random
from collections import Counter
from contextlib import suppress

from flint import fmpq

from symbolic_bellman.algebra.exact import symbol
from symbolic_bellman.check.judging import QUICK_NODES, by_search
from symbolic_bellman.logic import terms
from symbolic_bellman.logic.kernel.normal import term_of
from symbolic_bellman.logic.kernel.rewriting import Rewriter
from symbolic_bellman.logic.kernel.theorems import FAILURES
from symbolic_bellman.logic.kernel.theory import Choice, Hypothesis, Rule, Theory
from symbolic_bellman.logic.terms import (
    ACTION,
    BEST,
    FUNCTION,
    GAMMA,
    INFINITY,
    ONE,
    OPTIMAL,
    PATH,
    POLICY,
    REWARD,
    STATE,
    WHOLE,
    Claim,
    Term,
    add,
    atom,
    binder,
    fixed_point,
    index,
    lookahead,
    minus,
    mul,
    negative,
    num,
    parts,
    substitute,
    total,
    under_policy,
    var,
)
from symbolic_bellman.read.scope import USUAL_DOMAIN
from symbolic_bellman.refute.counterexamples import EDGES, VARIED, Trial
from symbolic_bellman.search.equalities import prove_equal

# Few names, so that binders often shadow each other and the free variables.
STATES = [var(name, STATE) for name in ("s", "s'", "x")]
ACTIONS = [var(name, ACTION) for name in ("a", "b")]
PI, MU = var("pi", POLICY), var("mu", POLICY)
U, W = var("u", FUNCTION), var("w", FUNCTION)
T, N, K, J = (var(name, WHOLE) for name in "tnkj")
X, Y = var("y", STATE), var("z", STATE)
RUN = var("run", PATH)
NUMBERS = [GAMMA, GAMMA, num(2), num(-1), num(fmpq(1, 2)), num(1 - GAMMA.value), num(symbol("c"))]


def norm(body, state=X):
    return binder("max", state, atom("abs", body))


def expected(policy, path, body, given):
    conditions = Term("sum", [atom("given", x, value) for x, value in given])
    return binder("E", path, policy, body, conditions)


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.greedy = self.random.random() < 0.2

    def one_of(self, *makers):
        return self.pick(makers)()

    def state(self):
        return self.pick([STATES[0], *STATES])

    def action(self):
        if self.greedy and self.random.random() < 0.3:
            return atom("act", MU, self.state())
        return self.pick(ACTIONS)

    def policy(self):
        return self.pick([PI, PI, PI, MU, OPTIMAL])

    def count(self):
        return self.pick([index(0), index(1), index(2), index(N), index(N, 1)])

    def leaf(self):
        s, after, a, policy = self.state(), self.state(), self.action(), self.policy()
        return self.one_of(
            lambda: self.pick(NUMBERS),
            lambda: atom("V", policy, s),
            lambda: atom("Q", policy, s, a),
            lambda: atom("apply", self.pick([U, W]), s),
            lambda: terms.mean_reward(s, a),
            lambda: atom("pi", policy, s, a),
            lambda: atom("P", s, a, after),
            lambda: atom("is", s, after),
            lambda: atom("steps", policy, self.count(), s, after),
            lambda: atom("pow", GAMMA, self.count()),
        )

    def term(self, depth=2):
        if depth == 0:
            return self.leaf()
        body, s, x, a = self.term(depth - 1), self.state(), self.state(), self.pick(ACTIONS)
        policy = self.policy()
        return self.one_of(
            lambda: body,
            lambda: add(body, self.term(depth - 1)),
            lambda: minus(body, self.term(depth - 1)),
            lambda: mul(body, self.leaf()),
            lambda: atom("abs", body),
            lambda: binder("max", self.pick([x, a]), body),
            lambda: total([self.pick([x, a])], body),
            lambda: total([a], atom("pi", policy, s, a), body),
            lambda: total([x], atom("P", s, self.action(), x), body),
            lambda: self.applied(substitute(body, {x: X}), self.operator(), self.count(), s),
            lambda: self.expectation(),
            lambda: self.along(RUN, 2),
            lambda: self.series(mul(atom("steps", policy, index(K), s, x), body)),
        )

    def operator(self):
        return self.pick([BEST, PI])

    def applied(self, body, policy, n, s):
        """(T^n v)(s), where `body` is v at X."""
        return binder("iterate", Y, substitute(body, {X: Y}), policy, n, s)

    def function(self):
        """A term in X."""
        plain = [atom("apply", U, X), atom("apply", W, X), atom("V", self.policy(), X)]
        return self.pick([*plain, substitute(self.term(1), {STATES[0]: X})])

    def time(self, base=T):
        return index(base, self.pick([0, 0, 1, 1, 2]))

    def series(self, body, k=K):
        low = self.pick([index(0), index(0), index(1), index(N)])
        high = self.pick([INFINITY, INFINITY, index(low, 2), index(low, N), index(low, T, -1)])
        bases = [GAMMA, GAMMA, num(GAMMA.value / 2), *([] if high == INFINITY else [ONE, num(2)])]
        return binder("series", k, mul(atom("pow", self.pick(bases), index(k)), body), low, high)

    def along(self, path, depth, base=None):
        """A term in the random variables of a trajectory."""
        t = self.time(base or self.pick([T, T, T, 0, index(T, N)]))
        S, A = atom("S", path, t), atom("A", path, t)
        if depth == 0:
            return self.one_of(
                lambda: atom("R", path, t),
                lambda: atom("R", path, t),
                lambda: atom("G", path, t),
                lambda: atom("V", self.policy(), S),
                lambda: atom("Q", self.policy(), S, A),
                lambda: atom("apply", U, S),
                lambda: atom("is", S, self.state()),
            )
        body, k = self.along(path, depth - 1, base), J if depth > 1 else K
        return self.one_of(
            lambda: body,
            lambda: add(body, mul(GAMMA, self.along(path, depth - 1, base))),
            lambda: mul(body, self.along(path, 0, base)),
            lambda: atom("abs", body),
            lambda: self.series(self.along(path, depth - 1, index(k, self.pick([0, T]))), k),
        )

    def conditions(self, path):
        t = self.pick([index(T), index(T), index(T, 1), index(0)])
        given = {atom("S", path, t): STATES[0]}
        for _ in range(self.pick([0, 0, 1, 1, 2])):
            op = self.pick("SSAAR")
            value = {"S": self.state(), "A": self.pick(ACTIONS), "R": var("r", REWARD)}[op]
            given[atom(op, path, self.pick([t, self.time(), index(0)]))] = value
        return list(given.items())[self.random.random() < 0.1 :]

    def expectation(self):
        path = var("w1", PATH)
        return expected(PI, path, self.along(path, self.pick([0, 1, 2])), self.conditions(path))

    def normal_form(self):
        term = self.one_of(lambda: self.term(3), self.term, self.expectation)
        off = [rule for rule in Rule if self.random.random() < 0.15]
        nf = Rewriter(self.theory(), off, True, written_out=self.random.random() < 0.2)
        return Claim(term, "=", term_of(nf(term)))

    def conditioning(self):
        """Pairs that are equal only if the times are in the right order."""
        path, inner = var("w1", PATH), var("w2", PATH)
        body, given = self.along(path, self.pick([0, 1, 2])), self.conditions(path)
        whole, t = expected(PI, path, body, given), self.time()
        if self.random.random() < 0.4:
            return Claim(whole, "=", expected(PI, path, body, given[:-1] or given))
        if self.random.random() < 0.5:
            return Claim(whole, "=", substitute(whole, {T: index(T, 1)}))
        now = [(atom(op, inner, t), atom(op, path, t)) for op in self.pick(["S", "SA"])]
        nested = expected(PI, inner, substitute(body, {path: inner}), now)
        return Claim(whole, "=", expected(PI, path, nested, given))

    def equation(self):
        s, a, policy, T_ = STATES[0], ACTIONS[0], self.policy(), self.operator()
        f, g, c, u = self.term(1), self.term(1), self.leaf(), self.function()
        n, paid = self.count(), self.along(RUN, self.pick([0, 1]), index(K, T))
        summed = self.series(paid)
        body, low, high = summed.args
        shifted = [substitute(body, {K: index(K, 1)}), index(low, -1)]
        backup = under_policy(policy, s, lambda b: lookahead(s, b, X, atom("V", policy, X)))
        left, right = self.pick(
            [
                (atom("V", policy, s), backup),
                (binder("max", a, atom("Q", policy, s, a)), atom("V", policy, s)),
                (binder("max", a, add(f, g)), add(binder("max", a, f), g)),
                (binder("max", a, mul(c, f)), mul(c, binder("max", a, f))),
                (atom("abs", mul(c, f)), mul(c, atom("abs", f))),
                (total([a], atom("pi", policy, s, a), f), f),
                (
                    summed,
                    add(substitute(body, {K: low}), binder("series", K, body, index(low, 1), high)),
                ),
                (
                    summed,
                    binder("series", K, *shifted, high if high == INFINITY else index(high, -1)),
                ),
                (
                    self.applied(add(u, c), T_, n, s),
                    add(self.applied(u, T_, n, s), mul(atom("pow", GAMMA, n), c)),
                ),
                (binder("limit", N, self.applied(u, T_, n, s)), fixed_point(T_, s)),
                (binder("max", PI, f), substitute(f, {PI: OPTIMAL})),
            ]
        )
        return Claim(left, "=", right)

    def inequality(self):
        s, a, policy, T_ = STATES[0], ACTIONS[0], self.policy(), self.operator()
        f, g, u, v, n = self.term(1), self.term(1), self.function(), self.function(), self.count()
        Tu, Tv, fixed = self.applied(u, T_, n, X), self.applied(v, T_, n, X), fixed_point(T_, X)
        residual = norm(minus(u, self.applied(u, T_, index(1), X)))
        summed = self.series(self.along(RUN, 0, index(K, T)))
        sizes = binder("series", K, atom("abs", summed.args[0]), *summed.args[1:])
        horizon = num(1 / (1 - GAMMA.value))
        left, right = self.pick(
            [
                (atom("abs", add(f, g)), add(atom("abs", f), atom("abs", g))),
                (total([a], atom("pi", policy, s, a), f), binder("max", a, f)),
                (minus(binder("max", a, f), binder("max", a, g)), norm(minus(f, g), a)),
                (norm(minus(Tu, Tv)), mul(atom("pow", GAMMA, n), norm(minus(u, v)))),
                (norm(minus(u, fixed)), mul(horizon, residual)),
                (atom("V", policy, s), atom("V", self.policy(), s)),
                (atom("abs", atom("V", policy, s)), mul(horizon, num(symbol("M")))),
                (substitute(u, {X: s}), substitute(fixed, {X: s})),
                (substitute(Tu, {X: s}), substitute(Tv, {X: s})),
                (atom("abs", summed), sizes),
                (num(0), self.term()),
                (f, g),
            ]
        )
        return Claim(left, "≤", right)

    def theory(self):
        s, a = STATES[0], ACTIONS[0]
        u, w = atom("apply", U, s), atom("apply", W, s)
        options = [
            Claim(u, self.pick("≤<"), w),
            Claim(mul(GAMMA, u), "≤", mul(GAMMA, w)),
            Claim(u, "≤", self.applied(atom("apply", U, X), self.operator(), index(1), s)),
            Claim(atom("abs", terms.mean_reward(s, a)), "≤", num(symbol("M"))),
        ]
        chosen = [claim for claim in options if self.random.random() < 0.12]
        general = self.pick([{s, a}, {s, a}, {a}])
        hypotheses = tuple(Hypothesis(claim, claim.free & general, "given") for claim in chosen)
        if not self.greedy:
            return Theory(USUAL_DOMAIN, hypotheses)
        choice = Choice(atom("act", MU, s), a, atom("Q", PI, s, a), s, "greedy")
        return Theory(USUAL_DOMAIN, hypotheses, (choice,), frozenset([MU]))

    def slipped(self, term):
        """With one part changed, everywhere that it occurs."""
        old = self.pick([part for part in parts(term) if part.op not in ("given", "infinity")])
        if old.op == "index":
            new = index(old, self.pick([1, -1]))
        elif old.op == "var":
            new = {STATE: self.state(), ACTION: self.pick(ACTIONS)}.get(old.sort, old)
        elif old.op == "abs":
            new = old.args[0]
        elif old.op == "max" and old.bound[0].sort != POLICY:
            new = total(old.bound, *old.args)
        elif old.op in ("num", "V", "Q", "apply", "add", "pow"):
            new = self.pick([mul(GAMMA, old), negative(old), mul(num(2), old), ONE])
        else:
            new = old
        if old.op == "var":
            return substitute(term, {old: new})
        return terms.rewritten(term, {old: new}.get)

    def claim(self):
        if self.random.random() < 0.3:
            return self.normal_form()
        left, sign, right = self.one_of(self.conditioning, self.equation, self.inequality)
        return self.one_of(
            lambda: Claim(left, sign, right),
            lambda: Claim(left, sign, right),
            lambda: Claim(self.slipped(left), sign, right),
            lambda: Claim(left, sign, self.slipped(right)),
            lambda: self.pick([Claim(right, "≤", left), Claim(left, self.pick("=<"), right)]),
        )


def cross_check(seeds):
    """How many claims met each fate, and the seeds of those that were proved and false.

    The prover is given every claim, whatever the refuter makes of it.
    """
    counts, unsound = Counter(), []
    for seed in seeds:
        generator = Generator(seed)
        with suppress(*FAILURES):
            claim, theory = generator.claim(), generator.theory()
            theorem = prove_equal(claim, theory, minimal=False)
            theorem = theorem or by_search(claim, theory, (), (), QUICK_NODES // 3)
            trial = Trial(claim, theory)
            refuted = bool(trial.on(VARIED + EDGES))
            counts.update(
                {
                    "generated": 1,
                    "proved": bool(theorem),
                    "proved and evaluated": bool(theorem and trial.passed),
                    "refuted": refuted,
                }
            )
            if theorem and refuted:
                unsound.append(seed)
    return counts, unsound
