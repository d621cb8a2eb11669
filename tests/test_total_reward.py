"""Discount 1, against brute force: the best of all policies at a discount just below 1."""

import math
import random
from fractions import Fraction
from itertools import product

import pytest
import sympy

import symbolic_bellman as sb

NEARLY_ONE, HUGE = 1 - Fraction(1, 10**15), 10**7
p, x = sympy.symbols("p x")


def solved(matrix, right):
    """Gauss-Jordan elimination; the matrix is diagonally dominant."""
    rows = [[*row, b] for row, b in zip(matrix, right, strict=True)]
    for i, _ in enumerate(rows):
        rows[i] = pivot = [entry / rows[i][i] for entry in rows[i]]
        for j, row in enumerate(rows):
            if j != i:
                rows[j] = [a - row[i] * b for a, b in zip(row, pivot, strict=True)]
    return [row[-1] for row in rows]


def brute_force(rows, point, policies=None):
    """For each state, the limit of the best discounted value."""

    def number(entry):
        return Fraction(str(sympy.sympify(entry).subs(point)))

    rows = [(s, a, t, number(chance), number(reward)) for s, a, t, chance, reward in rows]
    states = sorted({row[0] for row in rows})
    best = dict.fromkeys(states, -math.inf)
    actions = [sorted({row[1] for row in rows if row[0] == s}) for s in states]
    for policy in policies or product(*actions):
        matrix = [[Fraction(s == t) for t in states] for s in states]
        right = [0] * len(states)
        for s, a, t, chance, reward in rows:
            if policy[i := states.index(s)] == a:
                right[i] += chance * reward
                if t != "T":
                    matrix[i][states.index(t)] -= NEARLY_ONE * chance
        best = {s: max(best[s], v) for s, v in zip(states, solved(matrix, right), strict=True)}
    return {s: float(v) if abs(v) < HUGE else math.copysign(math.inf, v) for s, v in best.items()}


def drawn(seed, chances, rewards, most_actions=2):
    """Small whole rewards often cancel round a loop."""
    pick = random.Random(seed)
    states = "abc"[: pick.choice([2, 2, 3])]
    rows = []
    for s in states:
        for a in range(pick.randint(1, most_actions)):
            first, second = pick.sample([*states, "T"], 2)
            chance, reward = sympy.sympify(pick.choice(chances)), pick.choice(rewards)
            rows += [(s, a, first, chance, reward), (s, a, second, 1 - chance, reward)]
    return rows


def model(rows):
    return sb.MDP.from_rows(rows, 1, terminal=["T"], assume=["0 <= p <= 1"] * ("p" in str(rows)))


def points(mdp):
    ranges = {p: [0, sympy.Rational(1, 2), 1], x: [-2, -1, 0, 1, 3]}
    own = [symbol for symbol in ranges if symbol.name in mdp.names]
    return [dict(zip(own, at, strict=True)) for at in product(*map(ranges.get, own))]


def agreements(V, truth, point):
    """How many values are given. Those that are must be right."""
    given = {s: V[s].subs(point) for s in truth}
    given = {s: float(v) for s, v in given.items() if v not in (sympy.nan, sympy.zoo)}
    assert given == pytest.approx({s: truth[s] for s in given}, abs=1e-6), point
    return len(given)


def is_refused(mdp, point):
    try:
        sb.optimize(mdp.at(point))
    except sb.BellmanError:
        return True
    return False


KINDS = {
    "numbers": (["1", "1", "1/2"], [-2, -1, -1, 0, 1, 1, 2], 400),
    "a chance": (["1", "1/2", p], [-2, -1, -1, 0, 1], 50),
    "a reward": (["1", "1", "1/2"], [-1, -1, 0, 1, x, -x], 50),
    "both": (["1", "1", p], [-1, -1, 0, 1, x], 120),
}


@pytest.mark.parametrize("kind", KINDS)
def test_optimal_values(kind, seeds=None):
    chances, rewards, count = KINDS[kind]
    refused = 0
    for seed in seeds or range(count):
        mdp = model(rows := drawn(seed, chances, rewards))
        try:
            best = sb.optimize(mdp)
        except sb.BellmanError:
            refused += 1
            continue
        for point in points(mdp):
            truth = brute_force(rows, point)
            assert agreements(best.V, truth, point) == len(truth) or is_refused(mdp, point), seed
    assert refused < len(seeds or range(count)) / 4


@pytest.mark.parametrize("kind", ["a chance", "both"])
def test_a_policys_values_and_when_it_is_optimal(kind, seeds=range(80)):
    given = 0
    for seed in seeds:
        mdp = model(rows := drawn(seed, *KINDS[kind][:2]))
        policy = {s: 0 for s, *_ in rows}
        try:
            values, when = sb.evaluate(mdp, policy), sb.optimality_conditions(mdp, policy)
        except sb.BellmanError:
            continue
        for point in points(mdp):
            own = brute_force(rows, point, [list(policy.values())])
            given += agreements(values.V, own, point)
            is_set = isinstance(when, sympy.Set)
            holds = bool(when.contains(*point.values()) if is_set else when.subs(point))
            is_best = own == pytest.approx(brute_force(rows, point), abs=1e-6)
            is_finite = all(map(math.isfinite, own.values())) and not is_refused(mdp, point)
            assert holds == is_best or not (holds or is_finite), (seed, point)
    assert given > 3 * len(seeds)


def gamble(exit_reward, win=2):
    plays = [(s, "play", t, "1/2", r) for s, r in (("s", win), ("u", -2)) for t in "su"]
    return sb.MDP.from_rows([*plays, ("s", "quit", "T", 1, exit_reward)], 1, terminal=["T"])


def test_a_loop_whose_rewards_cancel_counts_only_if_it_is_better():
    assert sb.optimize(gamble(3)).V == {"s": 3, "u": -1, "T": 0}
    for solve in (sb.optimize, lambda mdp: sb.policy_iteration(mdp, {"s": "quit"})):
        with pytest.raises(sb.BellmanError, match="cancel"):
            solve(gamble(1))


@pytest.mark.parametrize("win", ["x^2", "2 - (x^2 - 2)^2", "2 + (x^2 - 2)^2"])
def test_no_value_is_claimed_at_an_irrational_jump(win):
    best = sb.optimize(gamble(-5, win))
    assert best.V["s"].subs(x, sympy.sqrt(2)) is sympy.nan
    assert "x = sqrt(2)" in [point["condition"] for point in best.to_dict()["points"]]


def test_a_closed_form_says_where_it_holds():
    values = sb.evaluate(model([("s", "go", "T", "p", 1), ("s", "go", "s", "1 - p", 0)]))
    assert values.V["s"] == sympy.Piecewise((0, sympy.Eq(p, 0)), (1, p > 0))
    assert values.to_dict()["points"] == [{"condition": "p = 0", "V": {"s": "0", "T": "0"}}]
    assert "p > 0" in str(values) and "p > 0" in str(sb.derive(values))
