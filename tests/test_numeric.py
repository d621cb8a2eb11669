"""Numeric solvers, their error bounds, and the comparison with exact values."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

import symbolic_bellman as sb
from symbolic_bellman.numeric import sampling, solvers


def random_model(seed, discount):
    generator = np.random.default_rng(seed)
    P = generator.multinomial(7, np.ones(6) / 6, (3, 6)) / 7
    R = generator.integers(-9, 9, (6, 3)) * 10.0 ** (seed % 5)
    return sb.MDP.from_arrays(P, R, discount, layout="pymdptoolbox", policy="uniform")


def two_state():
    return sb.load("derivations/two_state.yaml").at(gamma=0.9)


@pytest.mark.parametrize("discount", [0, 0.5, 0.99])
@pytest.mark.parametrize("seed", range(5))
def test_error_bounds_hold_whether_or_not_a_solver_converged(seed, discount):
    mdp = random_model(seed, discount)
    followed, best = sb.evaluate(mdp).values, sb.optimize(mdp).only_region.values
    for exact, estimate in [
        (followed, solvers.direct(mdp)),
        (followed, solvers.policy_evaluation(mdp)),
        (followed, solvers.policy_evaluation(mdp, max_sweeps=3)),
        (best, solvers.value_iteration(mdp)),
        (best, solvers.value_iteration(mdp, max_sweeps=3)),
        (best, solvers.policy_iteration(mdp)),
    ]:
        assert np.abs(estimate.V - np.array(exact, float)).max() <= estimate.error_bound


def test_the_two_state_comparison():
    comparison = sb.compare(two_state())
    assert comparison.to_dict()["V"]["s0"] == "10/11"
    assert len(comparison.methods) == 4 and all(m.agrees for m in comparison.methods.values())


def test_an_iteration_that_has_not_converged_says_so():
    comparison = sb.compare(two_state(), max_sweeps=3, sample=False)
    assert not comparison and "NOT CONVERGED" in str(comparison)


@pytest.mark.parametrize(
    ("own", "agrees"),
    [
        ({"s0": "10/11"}, True),
        (np.array([[10 / 11], [0]]), True),
        (lambda mdp: SimpleNamespace(v=[10 / 11, 0]), True),
        (sb.evaluate, True),
        ([0.909], False),
        ([10 / 11, 1], False),
        ([np.nan], False),
    ],
)
def test_a_users_own_values(own, agrees):
    comparison = sb.compare(two_state(), own, sample=False)
    assert comparison.agrees == agrees
    json.dumps(comparison.to_dict(), allow_nan=False)


def test_a_tolerance_admits_rounded_values():
    assert sb.compare(two_state(), [0.909], tolerance=1e-3, sample=False)


@pytest.mark.parametrize("optimal", [False, True])
def test_discount_one(optimal):
    assert sb.compare(sb.load("derivations/small_grid.yaml"), optimal=optimal, sample=False)


@pytest.mark.parametrize("method", [sampling.monte_carlo, sampling.td])
def test_sampling_is_seeded_and_within_its_interval(method):
    mdp = random_model(0, 0.5)
    estimate = method(mdp, seed=1)
    assert (abs(estimate.V - solvers.direct(mdp).V) < estimate.interval).all()
    assert estimate.interval.max() < 1
    assert (method(mdp, seed=1).V == estimate.V).all() and (
        method(mdp, seed=2).V != estimate.V
    ).any()


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: sb.compare(sb.load("derivations/two_state.yaml")), "--at gamma"),
        (lambda: sb.compare(two_state(), [1, 2, 3]), "3 values for 2 states"),
        (lambda: sb.compare(two_state(), ["x"]), "must all be numbers"),
        (lambda: sb.compare(two_state(), tolerance=-1), "not negative"),
        (
            lambda: sb.compare(sb.MDP.from_rows([(0, 0, 0, 1, "1e400")], 0.5)),
            "too large for floats",
        ),
        (
            lambda: sb.compare(sb.MDP.from_rows([(0, 0, 0, 1, "1e308")], 0.9)),
            "too large for floats",
        ),
        (lambda: sb.compare(sb.MDP.from_rows([(0, 0, 0, 1, 1)], "1 - 1e-20")), "too close to 1"),
        (lambda: sb.compare(sb.MDP.from_rows([(0, 0, 0, 1, 1)], 1), optimal=True), "infinite"),
    ],
)
def test_what_cannot_be_compared(job, cause):
    with pytest.raises(sb.BellmanError, match=cause):
        job()
