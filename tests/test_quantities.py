"""Occupancy, successors, variance, gradients, average reward and linear TD, by other routes."""

import itertools
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symbolic_bellman as sb

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
LAWS = [[1], [1], [Fraction(1, 2)] * 2, [Fraction(1, 4), Fraction(3, 4)]]


@st.composite
def rows(draw, ends=True):
    """Four states, often with several classes and with periods."""
    found = []
    for s in range(4):
        for a in range(draw(st.integers(1, 2))):
            law = draw(st.sampled_from(LAWS))
            afters = draw(st.permutations(range(4 + ends)))
            found += [
                (s, a, t, p, draw(st.integers(-2, 3))) for t, p in zip(afters, law, strict=False)
            ]
    return found


def model(own, discount, **keys):
    return sb.MDP.from_rows(own, discount, terminal=[4], start={0: "1/4", 2: "3/4"}, **keys)


START = np.array([0.25, 0, 0.75, 0, 0])


def outcomes(own, picks=None):
    """(s, t, probability, reward) under the uniform policy, or under these actions."""
    counts = {s: len({a for x, a, *_ in own if x == s}) for s in range(4)}
    return [
        (s, t, float(p) * (1 / counts[s] if picks is None else a == picks[s]), r)
        for s, a, t, p, r in own
    ]


def chain(own, picks=None):
    P, r = np.zeros((5, 5)), np.zeros(5)
    for s, t, p, reward in outcomes(own, picks):
        P[s, t] += p
        r[s] += p * reward
    return P, r


def absorbing(P):
    return P + np.diag(1 - P.sum(axis=1))


def long_run(P):
    """The lazy chain has the same limit, and no period."""
    return np.linalg.matrix_power((np.eye(5) + absorbing(P)) / 2, 2**14)


def at(lookup, gamma):
    return np.vectorize(lambda x: float(x.subs(sb.gamma, gamma)))(lookup.to_numpy(exact=True))


@quick
@given(rows())
def test_occupancy_and_successors_in_gamma(own):
    values, (P, r) = sb.evaluate(model(own, "gamma"), "uniform"), chain(own)
    occupancy = 0.3 * START @ np.linalg.inv(np.eye(5) - 0.7 * absorbing(P))
    assert at(values.occupancy, 0.7) == pytest.approx(occupancy)
    assert at(values.successor, 0.7) == pytest.approx(np.linalg.inv(np.eye(5) - 0.7 * P))
    assert float(values.J.subs(sb.gamma, 0.7)) == pytest.approx(occupancy @ r / 0.3)
    assert values.check() and "the flow equation" in values.check().equations


def returns(own, s, steps, gamma):
    """Every return of so many steps, with its probability."""
    ways = [x for x in outcomes(own) if x[0] == s and steps]
    later = (
        (p * q, r + gamma * g) for _, t, p, r in ways for q, g in returns(own, t, steps - 1, gamma)
    )
    return list(later) or [(1, 0)]


@quick
@given(rows())
def test_a_horizon_against_every_trajectory(own):
    values = sb.evaluate(model(own, "0.9", horizon=3), "uniform")
    for s in range(4):
        p, g = np.array(returns(own, s, 3, 0.9)).T
        assert float(values.V[s]) == pytest.approx(p @ g)
        assert float(values.variance[s]) == pytest.approx(p @ g**2 - (p @ g) ** 2, abs=1e-9)
    steps = [0.9**k * START @ np.linalg.matrix_power(absorbing(chain(own)[0]), k) for k in range(3)]
    assert values.occupancy.to_numpy() == pytest.approx(sum(steps) / 2.71)


@quick
@given(rows())
def test_variance_in_gamma_is_the_limit_of_long_horizons(own):
    mean, square = np.zeros(5), np.zeros(5)
    for _ in range(60):
        mean, square, before = np.zeros(5), np.zeros(5), (mean, square)
        for s, t, p, r in outcomes(own):
            mean[s] += p * (r + before[0][t] / 2)
            square[s] += p * (r * r + r * before[0][t] + before[1][t] / 4)
    variance = sb.evaluate(model(own, "gamma"), "uniform").variance
    assert at(variance, sympy.Rational(1, 2)) == pytest.approx(square - mean**2, abs=1e-9)


@settings(quick, max_examples=10)
@given(rows())
def test_a_softmax_gradient_is_a_difference_quotient(own):
    softmax = {0: "exp(2*theta)/(1 + exp(2*theta))", 1: "1/(1 + exp(2*theta))"}
    policy = {s: softmax for s, a, *_ in own if a} or {0: 0}
    values = sb.evaluate(model(own, "0.8", symbols=["theta"], assume=["theta < 9"]), policy)
    V, gradient = values.function(), values.gradient("theta")
    slopes = [float(x.subs("theta", 0.3)) for x in gradient.values()]
    assert slopes == pytest.approx((V(0.3 + 1e-6) - V(0.3 - 1e-6)) / 2e-6, abs=1e-6)
    assert values.check()


@quick
@given(rows())
def test_gain_bias_and_stationary_distribution(own):
    average, (P, r) = sb.average_reward(model(own, "gamma"), "uniform"), chain(own)
    limit = long_run(P)
    bias = np.linalg.solve(np.eye(5) - absorbing(P) + limit, r - limit @ r)
    assert average.gain.to_numpy() == pytest.approx(limit @ r, abs=1e-8)
    assert average.bias.to_numpy() == pytest.approx(bias, abs=1e-8)
    assert average.stationary.to_numpy() == pytest.approx(START @ limit, abs=1e-8)
    assert average.check()


def deterministic(own):
    return itertools.product(*({a for x, a, *_ in own if x == s} for s in range(4)))


@quick
@given(rows(), st.sampled_from(["reward", "cost"]))
def test_the_best_gain_is_that_of_the_best_policy(own, objective):
    best = sb.average_reward(model(own, 1, objective=objective), optimal=True)
    gains = {x: long_run(chain(own, x)[0]) @ chain(own, x)[1] for x in deterministic(own)}
    expected = (np.max if objective == "reward" else np.min)([*gains.values()], axis=0)
    assert best.gain.to_numpy() == pytest.approx(expected, abs=1e-8)
    for picks in itertools.product(*best.policy.values()):
        assert gains[tuple(map(int, picks))] == pytest.approx(expected, abs=1e-8)


@quick
@given(rows())
def test_costs_are_minimised_by_every_solver(own):
    mdp = model(own, "0.8", objective="cost")
    each = (chain(own, picks) for picks in deterministic(own))
    least = np.min([np.linalg.solve(np.eye(5) - 0.8 * P, r) for P, r in each], axis=0)
    in_gamma = sb.optimize(model(own, "gamma", objective="cost"))
    assert in_gamma.function()(0.8) == pytest.approx(least)
    for result in (
        sb.optimize(mdp),
        sb.policy_iteration(mdp),
        sb.evaluate(mdp, sb.optimize(mdp).policy),
    ):
        assert result.V.to_numpy() == pytest.approx(least)
    assert sb.optimize(
        model(own, "0.8", objective="cost", horizon=120)
    ).V.to_numpy() == pytest.approx(least, abs=1e-8)
    assert sb.optimize(mdp).check() and sb.compare(mdp, optimal=True, sample=False)


@quick
@given(rows(ends=False), st.lists(st.integers(-2, 3), min_size=8, max_size=8))
def test_linear_td_against_eigenvalues(own, numbers):
    Phi = np.array([*np.reshape(numbers, (4, 2)), [0, 0]])
    picks = [0, 0, 0, 0]
    td = sb.linear_td(model(own, "gamma"), Phi, dict(enumerate(picks)), "uniform")
    (P, r), D = chain(own, picks), np.diag(START @ long_run(chain(own)[0]))
    rank = np.linalg.matrix_rank(np.sqrt(np.round(D, 9)) @ Phi)
    for gamma in (0.31, 0.97):
        A, b = Phi.T @ D @ (np.eye(5) - gamma * P) @ Phi, Phi.T @ D @ r
        assert bool(td.stable.subs(sb.gamma, gamma)) == (
            sum(np.linalg.eigvals(A).real > 1e-9) == rank
        )
        w = np.array([float(x.subs(sb.gamma, gamma)) for x in td.weights])
        assert A @ w == pytest.approx(b, abs=1e-8)


def test_a_gain_that_jumps_where_a_probability_vanishes():
    own = [("s", "go", "t", "p", 0), ("s", "go", "s", "1 - p", 0), ("t", "go", "t", 1, 5)]
    gain = sb.average_reward(sb.MDP.from_rows(own)).gain["s"]
    assert [gain.subs("p", x) for x in (0, 0.001)] == [0, 5]


def test_irrational_numbers_tie_exactly():
    own = [("s", "a", "end", 1, "c^2"), ("s", "b", "end", 1, 2)]
    best = sb.optimize(sb.MDP.from_rows(own, "0.5", terminal=["end"])).at(c=sympy.sqrt(2))
    assert best.policy == {"s": ["a", "b"]} and best.V["s"] == 2


def test_exp_in_a_probability():
    own = [("s", "go", "end", "exp(-x)", 1), ("s", "go", "s", "1 - e^{-x}", 0)]
    values = sb.evaluate(sb.MDP.from_rows(own, "0.5", terminal=["end"]))
    assert sympy.simplify(values.at(x=1).V["s"] - 2 / (sympy.E + 1)) == 0
    assert sb.compare(values.mdp.at(x=1), sample=False)
    with pytest.raises(sb.BellmanError, match="out of range"):
        values.at(x=-1)


@pytest.mark.parametrize("ending", ["yaml", "json"])
@pytest.mark.parametrize("name", ["recycling_robot", "four_by_three", "machine_replacement"])
def test_a_saved_model_loads_equal(tmp_path, name, ending):
    for mdp in (own := sb.load(f"derivations/{name}.yaml", horizon=3), own.with_policy("symbolic")):
        mdp.save(tmp_path / f"m.{ending}")
        assert sb.load(tmp_path / f"m.{ending}") == mdp != sb.load(f"derivations/{name}.yaml")


def test_frames_and_pairs_give_the_same_model():
    import pandas as pd
    from scipy import sparse

    own = [(0, 0, 0, 0.5, 5), (0, 0, 1, 0.5, 5), (0, 1, 1, 1, 10), (1, 0, 1, 1, -1)]
    frame = pd.DataFrame(own, columns=["State", "Action", "Next state", "p", "Reward"]).iloc[
        :, ::-1
    ]
    Q = sparse.csr_array([[0.5, 0.5], [0, 1], [0, 1]])
    pairs = sb.MDP.from_arrays(
        Q, [5, 10, -1], 0.95, layout="quantecon", s_indices=[0, 0, 1], a_indices=[0, 1, 0]
    )
    assert sb.MDP.from_rows(frame, 0.95) == pairs == sb.MDP.from_rows(own, 0.95)
    table = sb.optimize(pairs).to_pandas()
    assert (
        table.loc["1", "V"] == -20
        and table.loc["0", "Q 1"] == -9
        and np.isnan(table.loc["1", "Q 1"])
    )


def test_results_pickle():
    mdp = sb.load("derivations/machine_replacement.yaml")
    for result in (sb.average_reward(mdp, optimal=True), sb.linear_td(**sb.classics.baird())):
        assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_published_figures():
    classics = sb.classics
    bold = sb.optimize(classics.gambler(16)).V
    assert [float(bold[s]) for s in (4, 8, 12)] == [0.16, 0.4, 0.64]
    for forest in (classics.forest(discount="0.9"), sb.load("derivations/forest.yaml")):
        assert sb.optimize(forest).V.to_numpy() == pytest.approx([26.244, 29.484, 33.484])
    for river in (classics.river_swim(), sb.load("derivations/river_swim.yaml")):
        assert float(sb.optimize(river).breakpoints[-1]) == pytest.approx(0.657390, abs=1e-6)
    part = sb.average_reward(classics.machine_replacement(), optimal=True)
    assert float(part.gain[0]) == pytest.approx(0.145871, abs=1e-6) and part.policy["17"] == [
        "renew"
    ]
    stable = sb.linear_td(**classics.baird()).stable
    assert stable.as_set().sup == sympy.Rational(15, 17)


def test_jacks_car_rental_has_the_published_value():
    from symbolic_bellman.numeric.solvers import policy_iteration

    assert policy_iteration(sb.classics.jacks_car_rental()).V[0] == pytest.approx(421.414, abs=1e-3)


CHAIN = "[[A, go, A, 1/2, 1], [A, go, B, 1/2, 1], [B, go, A, 1/4, 0], [B, go, B, 3/4, 0]]"


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("ask: gain", {"1/3": 2, "g = 0.333": 2, "The gain is 1/2.": 0}),
        ("ask: bias", {"h(A) = 8/9, h(B) = -4/9": 2, "h(B) = 8/9, h(A) = -4/9": 0, "8/9, 0": 1}),
        ("ask: occupancy", {"(5/7, 2/7)": 2, "d(B) = 2/7, d(A) = 5/7": 2}),
        ("ask: J", {"J = 10/7": 2, "2/7": 0}),
        ("ask: successor, state: B", {"2/7, 12/7": 2}),
        ("ask: weights, features: {A: [1], B: [2]}", {"w = 4/19": 2, "1/2": 0}),
        ("ask: V, state: A, horizon: 2", {"1.25": 2, "10/7": 0}),
    ],
)
def test_each_is_asked_and_marked(tmp_path, question, answers):
    text = f"models: {{m: {{discount: 1/2, start: A, transitions: {CHAIN}}}}}\n"
    (tmp_path / "a.yaml").write_text(f"{text}questions: [{{{question}, points: 2}}]\n")
    assignment = sb.load_assignment(tmp_path / "a.yaml")
    assert "Answer:" in str(assignment.answer_key())
    book = sb.grade(assignment, {answer: {"q1": answer} for answer in answers})
    assert [None if x.marks[0].review else x.marks[0].points for x in book.results] == [
        *answers.values()
    ]


def test_each_is_derived_and_proved():
    part = sb.load("derivations/machine_replacement.yaml")
    policy = {"used": {"keep": "exp(t)/(1 + exp(t))", "renew": "1/(1 + exp(t))"}, "old": "renew"}
    derivations = [
        sb.derive(part, policy=policy, extras=["occupancy", "successor", "variance", "t"]),
        sb.derive(sb.average_reward(part, optimal=True)),
        sb.derive(sb.linear_td(**sb.classics.baird())),
        sb.derive(sb.load("derivations/machine_replacement.yaml", horizon=3)),
    ]
    assert all(x.status == 0 and x.steps[2:] for x in derivations)


def test_a_claim_about_rewards_is_not_proved_of_costs_or_a_horizon():
    part = sb.load("derivations/machine_replacement.yaml")
    for word, verdict in (("max", "refuted"), ("min", "proved")):
        (step,) = sb.check_derivation(rf"$$V^*(s) = \{word}_a Q^*(s, a)$$", model=part).steps
        assert step.verdict == verdict
    short = sb.load("derivations/two_state.yaml", horizon=2)
    (step,) = sb.check_derivation(r"$$V(s_0) = 0.5 + 0.5 \gamma V(s_0)$$", model=short).steps
    assert step.verdict == "unread"


def test_the_long_run_where_a_chain_falls_apart():
    own = [("a", "go", "b", "p", 0), ("a", "go", "a", "1 - p", 0)]
    own += [("b", "go", "a", "q", 0), ("b", "go", "b", "1 - q", 0)]
    share = sb.evaluate(sb.MDP.from_rows(own, 1, start="a")).occupancy["a"]
    assert [share.subs({"q": q, "p": p}) for p, q in ((0, 0), (1, 0), (1, 1))] == [
        1,
        0,
        sympy.S.Half,
    ]


def test_a_softmax_at_any_float():
    own = [("s", "a", "end", 1, 1), ("s", "b", "end", 1, 0)]
    policy = {"s": {"a": "exp(t)/(1 + exp(t))", "b": "1/(1 + exp(t))"}}
    values = sb.evaluate(sb.MDP.from_rows(own, 1, terminal=["end"]), policy)
    assert float(values.at(t=-0.1234567).V["s"]) == pytest.approx(1 / (1 + np.exp(0.1234567)))
