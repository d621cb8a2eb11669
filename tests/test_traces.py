"""Sweeps and updates from experience, against textbook tables and plain loops."""

import pytest
import sympy
from sympy import Rational

import symbolic_bellman as sb
from symbolic_bellman import gamma

alpha, k = sympy.symbols("alpha k")


def model(name):
    return sb.load(f"derivations/{name}.yaml")


def test_value_iteration_on_the_racing_car():
    table = sb.sweep(model("racing_car").at(gamma=1), 2, optimal=True)
    assert [list(map(float, table[j].V.values())) for j in (1, 2)] == [[2, 1, 0], [3.5, 2.5, 0]]
    assert table.Q["cool", "slow"] == 3
    assert table.policy == {"cool": ["fast"], "warm": ["slow"]}


def test_sweeps_of_the_small_grid():
    mdp = model("small_grid")
    assert sb.sweep(mdp, 2).V["r0c1"] == Rational(-7, 4)
    assert float(sb.sweep(mdp, 10).V["r0c3"]) == pytest.approx(-9.0, abs=0.05)
    assert sb.sweep(mdp, 1, in_place=True).V["r0c2"] == Rational(-5, 4)
    assert sb.sweep(mdp, 2, decimals=1).V["r0c1"] == Rational(-18, 10)


@pytest.mark.parametrize("in_place", [False, True])
def test_undecided_maxima_agree_with_numbers(in_place):
    mdp = model("recycling_robot")
    table = sb.sweep(mdp, 3, optimal=True, in_place=in_place)
    assert table[1].V["low"].has(sympy.Max)
    for beta in ("1/10", "9/10"):
        point = {"alpha": "1/3", "beta": beta, "gamma": "4/5", "r_search": "4", "r_wait": "1/2"}
        at = {sympy.Symbol(name): Rational(x) for name, x in point.items()}
        expected = table.at(point).V["low"]
        assert table.V["low"].subs(at) == expected
        assert table.function("low")(*at.values()) == pytest.approx(float(expected))


def test_ranges_decide_a_max():
    assert sb.sweep(model("recycling_robot"), 1, True).V["high"] == sympy.Symbol("r_search")
    assert not sb.sweep(model("racing_car"), 5, True).V["cool"].has(sympy.Max)


def test_symbols_in_the_start_and_the_step_size():
    table = sb.sweep(model("two_state"), 1, start={"s0": "γ v"}, step_size="alpha")
    assert table.at(gamma=0.5, v=4, alpha=0.5).V["s0"] == Rational(3, 2)
    assert table.function("s0")(alpha=0.5, gamma=0.5, v=4) == 1.5


def test_a_finite_horizon_changes_the_policy():
    table = sb.finite_horizon(model("two_loops").at(gamma=0.9), 2)
    assert [table[n].policy["top"] for n in (1, 2)] == [["left"], ["right"]]


def test_policy_iteration_keeps_a_tied_action():
    mdp = model("two_loops").at(gamma=0.5)
    assert len(sb.policy_iteration(mdp, {"top": "right"}).rounds) == 1


CHAINS = {
    "surds": [(0, 0, 0, 0.5, 1), (0, 0, 1, 0.5, 0), (1, 0, 0, 0.5, 0), (1, 0, 2, 0.5, 0)],
    "rotation": [(0, 0, 1, 1, 1), (1, 0, 3, 1, 0), (3, 0, 0, 1, 0)],
    "repeated": [(0, 0, 0, 0.5, 1), (0, 0, 1, 0.5, 0), (1, 0, 1, 0.5, 3), (1, 0, 2, 0.5, 0)],
    "growing": [(0, 0, 1, 1, 5), (1, 0, 1, 1, 2)],
}


@pytest.mark.parametrize("discount", [1, "gamma"])
@pytest.mark.parametrize("name", CHAINS)
def test_a_closed_form_in_k_agrees_with_sweeping(name, discount):
    mdp = sb.MDP.from_rows(CHAINS[name], discount, terminal=[2])
    closed, table = sb.sweep(mdp, "k", start=1), sb.sweep(mdp, 4, start=1)
    assert "V_k(0) = " in str(closed)
    for j in range(5):
        difference = (closed.V[0].subs(k, j) - table[j].V[0]).subs(gamma, Rational(2, 3))
        assert difference.expand() == 0


def test_a_closed_form_in_k_prints_as_a_textbook_has_it():
    assert "2(1 − 0.9^k)" in str(sb.sweep(model("slot_machine"), "k"))
    assert "(1 − γ^k)/(1 − γ)" in str(sb.sweep(sb.MDP.from_rows([(0, 0, 0, 1, 1)]), k))


def test_returns():
    assert sb.returns([-1, 2, 6, 3, 2], 0.5) == [2, 6, 8, 4, 2, 0]
    assert sb.returns([2], 0.9, tail=[7]) == [65, 70]
    assert sympy.cancel(sb.returns([], tail=[0, 2])[0] - 2 * gamma / (1 - gamma**2)) == 0


def test_monte_carlo_visits():
    episodes = [[("s", 1)] * 10]
    assert sb.monte_carlo(episodes, 1).V["s"] == 10
    assert sb.monte_carlo(episodes, 1, first_visit=False).V["s"] == Rational(11, 2)
    assert sb.monte_carlo([[("s", "a", 1)], [("s", "a", 2)]]).Q["s", "a"] == Rational(3, 2)


def test_td_in_symbols():
    V = sb.td([("a", 1, "b"), ("b", 0, "a")]).V
    assert (V["a"], V["b"]) == (alpha, alpha**2 * gamma)


def test_states_may_be_tuples():
    updates = sb.td([((0, 0, 1), 4, "end"), ((0, 0, 2), 2, "end")], 0.5)
    assert updates.to_dict()["V"] == {"(0, 0, 1)": "2", "(0, 0, 2)": "1"}


def test_sarsa_follows_the_action_and_q_learning_the_best():
    start = {"t": {"x": -2, "y": -6}}
    assert sb.sarsa([("s", "x", 1, "t", "y")], 0.5, 0.5, start=start).Q["s", "x"] == -1
    assert sb.q_learning([("s", "x", 2, "t")], 0.5, 0.5, start=start).Q["s", "x"] == Rational(1, 2)
    unseen = sb.q_learning([("s", "x", 2, "t")], 0.5, 0.5, start=start, actions=["x", "y", "z"])
    assert unseen.Q["s", "x"] == 1


def test_an_assumption_decides_the_max_of_q_learning():
    steps, start = [("s", "x", 0, "t")], {"t": {"x": "c", "y": 0}}
    assert sb.q_learning(steps, 1, 1, start=start).Q["s", "x"].has(sympy.Max)
    assert sb.q_learning(steps, 1, 1, start=start, assume=["c < 0"]).Q["s", "x"] == 0


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: sb.sweep(model("two_state"), -1), "number of sweeps"),
        (lambda: sb.sweep(model("two_state"), 2.5), "whole number"),
        (lambda: sb.sweep(model("two_state"), 2, decimals=2), "model of numbers"),
        (lambda: sb.sweep(model("four_by_three"), 40, True), "--at"),
        (lambda: sb.td([("s", 1, "t")], 10), "step size must be from 0 to 1"),
        (lambda: sb.td([("s", 1)]), "each step"),
        (lambda: sb.sarsa([], start={"s": 1}), "a state and an action"),
        (lambda: sb.monte_carlo([[("s", 1), ("s", "a", 1)]]), "every step"),
        (lambda: sb.returns([], 1, tail=[1]), "no finite return"),
    ],
)
def test_bad_requests(job, cause):
    with pytest.raises(sb.BellmanError, match=cause):
        job()
