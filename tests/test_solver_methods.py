"""Each method that a model's shape selects, held to dense solutions at points."""

import random
from fractions import Fraction
from itertools import product

import pytest
from flint import fmpq, fmpq_mat, fmpz_poly

import symbolic_bellman as sb
from symbolic_bellman.algebra import bernstein, bivariate, linear, lumping, minors, reducing
from symbolic_bellman.algebra.exact import ONE, ZERO, Ratio, polynomial, ratio, substitute, symbol
from symbolic_bellman.algebra.intervals import Interval
from symbolic_bellman.algebra.roots import Root, roots
from symbolic_bellman.notation import printer, writing
from symbolic_bellman.solve import breakpoints, improvement, plane

gamma, p = symbol("gamma"), symbol("p")


def assert_solves(x, rows, b, z):
    at = {name: fmpq(n + 2, 37) for n, name in enumerate(["gamma", "p", *"abcdefghi"])}
    A = fmpq_mat(len(b), len(b))
    for i, j in product(range(len(b)), repeat=2):
        A[i, j] = int(i == j) - substitute(z * rows[i].get(j, ZERO), at)
    expected = A.solve(fmpq_mat(len(b), 1, [substitute(value, at) for value in b])).entries()
    assert [substitute(value, at) for value in x] == expected
    assert all(value.num.gcd(value.den).is_one() for value in x if isinstance(value, Ratio))


def copied_system(seed, weights):
    """Each unknown of a small system has copies, which lead to any copy of its successors."""
    luck, size, copies = random.Random(seed), 9, 4
    small = [luck.sample(range(max(i - seed % 7, 0), size + 2), len(weights)) for i in range(size)]
    paid = [fmpq(luck.randint(-1, 1)) for _ in small]
    rows = [
        {
            j + size * luck.randrange(copies): w
            for j, w in zip(row, weights, strict=True)
            if j < size
        }
        for row in small * copies
    ]
    b = paid * copies
    b[luck.randrange(len(b))] += seed % 2
    return rows, b


@pytest.mark.parametrize("seed", range(14))
@pytest.mark.parametrize(
    ("z", "weights"),
    [(gamma, [ONE / 2, ONE / 2]), (ONE, [p / 2, (1 - p) / 2]), (gamma, [p / 2, p / 2, 1 - p])],
)
def test_merging_and_splitting_keep_the_solution(seed, z, weights):
    rows, b = copied_system(seed, weights)
    assert_solves(linear.solve_discounted(rows, b, z), rows, b, z)


def test_a_ring_folds_on_its_mirror_line():
    rows = [{(i + 1) % 30: ONE / 2, (i - 1) % 30: ONE / 2} for i in range(30)]
    classes = lumping.lumped(rows, [ONE, *[ZERO] * 29], False).classes
    assert classes[1:] == classes[:0:-1] and len(set(classes)) == 16


@pytest.mark.parametrize("seed", range(4))
def test_interpolation_in_the_second_symbol(seed):
    rows, b = copied_system(seed, [p / 3, p * p / 2, (1 - p) / (2 + p)])
    b[0] = 1 / (3 - p)
    assert_solves(bivariate.resolvent_in_two(rows, b, "gamma", "p"), rows, b, gamma)


def test_minors_solve_a_system_of_symbols():
    rows = [dict(enumerate(map(symbol, names))) for names in ("abc", "dae", "fg")]
    block = [
        {j: int(i == j) - gamma * row.get(j, ZERO) for j in range(3)} for i, row in enumerate(rows)
    ]
    b = [symbol("h"), ZERO, 1 / symbol("i")]
    assert_solves(minors.by_minors(block, b), rows, b, gamma)


def test_reducing_together_agrees_with_reducing_each():
    x = fmpz_poly([0, 1])
    pieces = [x - 1, 2 * x + 3, x * x + 1, fmpz_poly([-6]), x + reducing.PRIME - 1]
    tops = [a * b for a, b in product(pieces, repeat=2)] + [fmpz_poly()]
    den = -4 * (x - 1) ** 2 * (2 * x + 3)
    assert reducing.in_lowest_terms(tops, den, ("x",)) == [ratio(("x",), t, den) for t in tops]


@pytest.mark.parametrize("seed", range(6))
def test_the_sieve_keeps_every_polynomial_with_a_root(seed):
    luck, polys = random.Random(seed), []
    for _ in range(60):
        noise = fmpz_poly([luck.getrandbits(300) for _ in range(luck.randint(1, 40))])
        line = fmpz_poly([-luck.randint(1, 999), 1000])
        polys.append(noise * line ** luck.choice([1, 2, 9]) + luck.randint(-1, 1))
    low, high = sorted(fmpq(n, 997) for n in luck.sample(range(998), 2))
    sieve = bernstein.Sieve([polynomial(("x",), poly) for poly in polys])
    kept = sieve.suspects(Interval(Root.of(low), Root.of(high)), (low + high) / 2)
    assert {i for i, poly in enumerate(polys) if roots(poly, low, high)} <= {*kept} < {*range(60)}


def random_model(seed, states, chances=("1/2", "3/10", "1/5"), rewards=range(-9, 10), **keys):
    luck, rows = random.Random(seed), []
    for s, a in product(range(states), "ab"):
        reward, afters = luck.choice(rewards), luck.sample(range(states), len(chances))
        rows += [(s, a, t, chance, reward) for t, chance in zip(afters, chances, strict=True)]
    return sb.MDP.from_rows(rows, **keys)


def test_breakpoints_are_the_same_with_the_sieve(monkeypatch):
    mdp = random_model(1, 25)
    plain = sb.optimize(mdp).cuts
    monkeypatch.setattr(breakpoints, "SIEVED_TERMS", 1)
    assert sb.optimize(mdp).cuts == plain and len(plain) > 2


@pytest.mark.parametrize("objective", ["reward", "cost"])
@pytest.mark.parametrize("unit", [1, Fraction(1, 10**330), 10**307, 10**330])
def test_floats_rule_out_no_tie_and_no_tiny_gain(monkeypatch, objective, unit):
    rewards = [unit, unit, unit * (1 + Fraction(1, 10**30)), 0]
    mdp = random_model(3, 12, (1,), rewards, discount="0.9", objective=objective)
    exact = sb.optimize(mdp)
    expected = exact.policy
    monkeypatch.setattr(improvement, "FLOAT_START", 1)
    found = sb.optimize(mdp)
    assert (found.policy, dict(found.V)) == (expected, dict(exact.V))


def holds(conditions, at):
    return all(substitute(c.value, at) >= 0 for c in conditions)


@pytest.mark.parametrize("seed", range(6))
def test_regions_in_two_symbols_fill_their_range(seed):
    mdp = [
        lambda: random_model(seed, 5, ("p", "1 - p"), assume=["0 <= p <= 1"]),
        lambda: random_model(seed, 5, rewards=[0, 1, "p", "2 - p"], objective="cost"),
        lambda: random_model(seed, 5, ("p", "1 - p"), assume=["0 <= p <= gamma"]),
    ][seed % 3]()
    assert plane.is_plane(mdp)
    optimum = sb.optimize(mdp)
    cases = optimum.conditions(0, "a")
    for g, n in product(range(6), range(-6, 13)):
        at = {"gamma": fmpq(g * 19, 100), "p": fmpq(n, 6)}
        if not mdp.domain.violated(at):
            there = sb.optimize(mdp.at({name: str(x) for name, x in at.items()})).only_region
            region = next(r for r in optimum.regions if holds(r.conditions, at))
            assert [substitute(value, at) for value in region.values] == there.values
            assert any(holds(case, at) for case in cases) == ("a" in there.policy["0"])


def test_the_forest_lists_only_its_threshold_policies():
    optimum = sb.optimize(sb.classics.forest(10, "p", assume=["0 < p < 1"]))
    cut = [[s for s, action in r.greedy.items() if action == "cut"] for r in optimum.regions]
    assert cut == [[str(s) for s in range(1, last)] for last in range(1, 10)]


@pytest.mark.parametrize("show", [printer.text, printer.latex])
def test_a_long_sum_prints_as_a_short_one_does(monkeypatch, show):
    value = (1 - gamma + 2 * p - symbol("r_1") * symbol("q") + symbol("x") * symbol("far")) ** 5
    value += p * symbol("q") * symbol("x")
    quick = show(writing.write.expanded(value))
    monkeypatch.setattr(printer, "LONG_SUM", 10**6)
    monkeypatch.setattr(writing, "FACTORED_TERMS", 10**6)
    assert show(writing.write.expanded(value)) == quick
