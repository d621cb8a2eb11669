"""Optimal control, held to brute force over policies and to published figures."""

import math
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy
from sympy import Interval, Rational, oo

import symbolic_bellman as sb
from symbolic_bellman.numeric import solvers

p, r, c = sympy.symbols("p r c")


def random_model(seed, discount, rewards, chances=("1/2", "1/3"), **fields):
    generator = random.Random(seed)
    states = [f"s{i}" for i in range(generator.randint(1, 4))]
    rows = []
    for state, action in product(states, "ab"):
        first, second = generator.choices([*states, "end"], k=2)
        chance, reward = generator.choice(["1", "1", *chances]), generator.choice(rewards)
        rows += [(state, action, first, chance, reward)]
        rows += [(state, action, second, f"1 - {chance}", reward)]
    return sb.MDP.from_rows(rows, discount, terminal=["end"], **fields)


def policy_values(mdp, picks):
    """In floats. With discount 1, the sum of the first 2^24 mean rewards; a huge one is ∞."""
    P, R = mdp.to_arrays("pymdptoolbox")
    states = np.arange(len(mdp.states))
    step, total = float(mdp.discount) * P[picks, states], R[states, picks]
    for _ in range(24):
        total, step = total + step @ total, step @ step
    return np.where(np.abs(total) > 1e4, np.copysign(math.inf, total), total)


def brute_force(mdp):
    every = product(*(range(max(len(row), 1)) for row in mdp.choices))
    return np.max([policy_values(mdp, list(picks)) for picks in every], axis=0)


def reached_by(mdp, policy):
    return policy_values(mdp, ["ab".index(policy.get(state, "a")) for state in mdp.states])


def floats(table, at=()):
    return [float(value.subs(at)) for value in table.values()]


def close(values):
    return pytest.approx(values, abs=1e-6)


@pytest.mark.parametrize("rewards", [(0, 0, -1, -2), (0, 0, 0, 1, 2), (0, 0, 0, 3, -7, -11)])
def test_discount_one_against_brute_force(rewards):
    for seed in range(80):
        mdp = random_model(seed, 1, rewards)
        try:
            optimum = sb.optimize(mdp)
        except sb.BellmanError as error:
            assert "no limit" in str(error) and min(rewards) < 0 < max(rewards)
            continue
        best = brute_force(mdp)
        assert floats(optimum.V) == close(best), seed
        assert reached_by(mdp, optimum.greedy) == close(best), seed
        if np.isfinite(best).all():
            assert optimum.check()
            assert close(best) == solvers.policy_iteration(mdp).V, seed
            assert close(best) == solvers.value_iteration(mdp).V, seed
            for start in ("uniform", dict.fromkeys(optimum.greedy, "a")):
                check_rounds(mdp, start, best)


def check_rounds(mdp, start, best):
    try:
        sb.evaluate(mdp, start)
    except sb.BellmanError:
        return
    rounds = sb.policy_iteration(mdp, start)
    assert floats(rounds.V) == close(best)
    assert (np.diff([floats(values.V) for values in rounds.rounds], axis=0) >= 0).all()


LINES = {
    "gamma": ("gamma", (0, 1, 2, -1, 5), ["1/3"], []),
    "r": ("0.9", (0, 1, "r", "2 - r", "r^2"), ["1/3"], ["-3 <= r <= 3"]),
    "p": ("0.8", (0, 1, -2, 3), ["p", "p"], ["0 <= p <= 1"]),
    "c": (1, (0, -1, "-c", "-c", -2), ["1/2"], ["0 <= c <= 3"]),
    "q": (1, (0, -1, -2), ["q", "q"], ["0 <= q <= 1"]),
}


@pytest.mark.parametrize("name", LINES)
def test_regions_along_one_symbol(name):
    discount, rewards, chances, assume = LINES[name]
    for seed in range(20):
        mdp = random_model(seed, discount, rewards, chances, assume=assume)
        if not mdp.parameters:
            continue
        optimum, x = sb.optimize(mdp), sympy.Symbol(name)
        for region in optimum.regions:
            point = mdp.at({name: region.interval.sample().rational})
            best = brute_force(point)
            assert reached_by(point, region.greedy) == close(best), seed
            if np.isfinite(best).all():
                assert close(best) == solvers.policy_iteration(point).V
        chosen = optimum.when("s0", "a")
        rational = [cut for cut in optimum.breakpoints if cut.is_Rational]
        for value in (0, Rational(1, 7), Rational(9, 10), *rational, *[1] * (name != "gamma")):
            point = mdp.at({name: value})
            assert floats(optimum.V, {x: value}) == close(brute_force(point)), (seed, value)
            assert (value in chosen) == ("a" in sb.optimize(point).policy["s0"]), (seed, value)


@pytest.mark.parametrize("name", LINES)
def test_where_a_given_policy_is_optimal(name):
    discount, rewards, chances, assume = LINES[name]
    for seed in range(20):
        mdp = random_model(seed, discount, rewards, chances, assume=assume)
        policy = dict.fromkeys(mdp.states[:-1], "a")
        if not mdp.parameters or np.isinf(reached_by(mdp.at({name: "1/3"}), policy)).any():
            continue
        where = sb.optimality_conditions(mdp, policy)
        for value in (0, Rational(1, 7), Rational(9, 10), *[1] * (name != "gamma")):
            point = mdp.at({name: value})
            optimal = reached_by(point, policy) == close(brute_force(point))
            assert (value in where) == optimal, (seed, value)


def test_the_thresholds_of_the_four_by_three_world():
    found = [float(cut) for cut in sb.optimize(sb.load("derivations/four_by_three.yaml")).cuts]
    assert len(found) == 8
    assert (found[0], found[3]) == pytest.approx((-1.649707, -0.452624), abs=1e-6)


def test_two_loops():
    optimum = sb.optimize(sb.load("derivations/two_loops.yaml"))
    assert optimum.breakpoints == [Rational(1, 2)]
    assert optimum.when("top", "left") == Interval(0, Rational(1, 2))
    assert optimum.blackwell["top"] == ["right"]
    assert optimum.at(gamma=0.5).policy["top"] == ["left", "right"]


def test_an_irrational_breakpoint():
    rows = [(0, "now", "end", 1, 1), (0, "later", 1, 1, 0), (1, "go", 2, 1, 0)]
    mdp = sb.MDP.from_rows([*rows, (2, "go", "end", 1, 2)], terminal="end")
    assert sb.optimize(mdp).breakpoints == [sympy.sqrt(2) / 2]


def test_the_recycling_robot_case_by_case():
    mdp = sb.load("derivations/recycling_robot.yaml")
    optimum, generator = sb.optimize(mdp), random.Random(0)
    for _ in range(12):
        point = {name: Fraction(generator.randint(1, 19), 20) for name in mdp.names}
        point["r_search"] = point["r_wait"] + Fraction(generator.randint(1, 40), 8)
        at = {sympy.Symbol(name): Rational(x) for name, x in point.items()}
        assert floats(optimum.V, at) == close(brute_force(mdp.at(point)))
        best = sb.optimize(mdp.at(point)).policy["low"]
        assert bool(optimum.when("low", "recharge").subs(at)) == ("recharge" in best)


def test_an_action_that_ties_only_on_an_edge():
    rows = [("s", "a", "end", 1, "r + c"), ("s", "b", "end", 1, "r")]
    mdp = sb.MDP.from_rows(rows, 1, terminal="end", assume=["c >= 0"])
    condition = sb.optimize(mdp).when("s", "b")
    assert condition.subs(c, 0) and not condition.subs(c, 1)


def stay_or_leave(stay, leave, **fields):
    rows = [("s", "stay", "s", 1, stay), ("s", "leave", "end", 1, leave)]
    return sb.MDP.from_rows(rows, 1, terminal="end", **fields)


def test_a_value_that_jumps_at_one_point_is_reported():
    optimum = sb.optimize(stay_or_leave("r", -1))
    assert [optimum.V["s"].subs(r, x) for x in (-1, 0, 1)] == [-1, 0, oo]
    (point,) = optimum.to_dict()["points"]
    assert (point["condition"], point["V"]["s"]) == ("r = 0", "0")
    assert "r = 0" in str(optimum)


def test_no_value_is_guessed_at_an_irrational_jump():
    V = sb.optimize(stay_or_leave("r^2 - 2", -1)).V["s"]
    assert [V.subs(r, x) for x in (1, sympy.sqrt(2), 2)] == [-1, sympy.nan, oo]


def test_conditions_leave_out_the_points_where_a_loop_becomes_free():
    V = sb.optimize(stay_or_leave("-c", "r", assume=["c >= 0"])).V["s"]
    assert V.subs({c: 1, r: -2}) == -2
    assert V.subs({c: 0, r: -2}) != -2


def test_each_side_of_an_infinite_value_has_its_own_policy():
    mdp = sb.MDP.from_rows([("s", "a", "s", 1, "r"), ("s", "b", "s", 1, "-r")], 1)
    assert [region.greedy["s"] for region in sb.optimize(mdp).regions] == ["b", "a"]


def test_rewards_that_cancel_round_a_loop_have_no_total():
    mdp = sb.MDP.from_rows([("s", "go", "t", 1, "r"), ("t", "go", "s", 1, -1)], 1)
    assert [sb.optimize(mdp).V["s"].subs(r, x) for x in (0, 1, 2)] == [-oo, sympy.nan, oo]
    with pytest.raises(sb.BellmanError, match="no limit"):
        sb.optimize(mdp.at(r=1))


def test_several_symbols_and_no_finite_value():
    V = sb.optimize(sb.MDP.from_rows([("s", "a", "s", 1, "r + c")], 1)).V["s"]
    assert [V.subs({"r": 1, "c": c}) for c in (-2, -1, 0)] == [-sympy.oo, 0, sympy.oo]


def test_policy_iteration_does_not_guess_whether_idling_is_better():
    with pytest.raises(sb.BellmanError, match="depends on the symbols"):
        sb.policy_iteration(stay_or_leave(0, "r"), {"s": "leave"})


def test_a_candidate_is_held_to_the_optimality_equation():
    mdp = sb.load("derivations/racing_car.yaml").at(gamma=0.5)
    assert sb.verify(mdp, {"cool": 3.5, "warm": 2.5}, optimal=True)
    assert not sb.verify(mdp, {"cool": 2, "warm": 2}, optimal=True)
    assert not sb.verify(stay_or_leave(0, 1), {"s": 5}, optimal=True)
    assert sb.improve(mdp, {"cool": "slow", "warm": "slow"}) == {"cool": "fast", "warm": "slow"}


def test_too_many_policies_are_refused_with_a_way_out():
    with pytest.raises(sb.BellmanError, match="--at"):
        sb.optimize(sb.MDP.from_grid("....\n....\n...1", step="r", slip="p"))
