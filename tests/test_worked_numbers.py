"""The worked numbers of two introductory chapters on value functions."""

import pytest
from sympy import Rational

import symbolic_bellman as sb


def exactly(*decimals):
    return [Rational(text) for text in decimals]


def test_two_short_runs_and_their_average():
    runs = [[2, 4, 6], [2, 1, -3]]
    assert [sb.returns(run, 0.9)[0] for run in runs] == exactly("10.46", "0.47")
    lucky, unlucky = (list(zip("stu", run, strict=True)) for run in runs)
    assert sb.monte_carlo([lucky, unlucky], 0.9).V["s"] == Rational("5.465")
    assert sb.monte_carlo([lucky] * 3 + [unlucky] * 2, 0.9).V["s"] == Rational("6.464")


def test_a_die():
    rows = [("s", "roll", "end", "1/6", face) for face in range(1, 7)]
    assert sb.evaluate(sb.MDP.from_rows(rows, terminal="end")).V["s"] == Rational("3.5")


def test_a_state_value_is_the_mean_of_its_action_values():
    mdp = sb.MDP.from_rows(
        [("s", "right", "end", 1, 10), ("s", "left", "end", 1, 4)], terminal="end"
    )
    assert sb.evaluate(mdp, {"s": {"right": 0.7, "left": 0.3}}).V["s"] == Rational("8.2")


def test_a_fork_under_a_policy_and_at_its_best():
    rows = [("s", "right", "R", 1, 1), ("s", "left", "L", 1, 0)]
    mdp = sb.MDP.from_rows(rows, 1, terminal=["R", "L"], policy={"s": {"right": 0.4, "left": 0.6}})
    followed = sb.bellman_operator(mdp, {"R": 5, "L": 2})
    assert [*followed.Q.values(), followed.V["s"]] == exactly("6", "2", "3.6")
    best = sb.bellman_operator(mdp, {"R": 7, "L": 4}, optimal=True)
    assert [*best.Q.values(), best.V["s"]] == [8, 4, 8]


def test_the_corridor_fills_in_from_its_end():
    table = sb.sweep(sb.load("derivations/corridor.yaml"), 5)
    for k in range(6):
        assert list(table[k].V.values()) == [-min(k, distance) for distance in (4, 3, 2, 1, 0)]


def test_two_steps_from_the_goal():
    mdp = sb.MDP.from_rows(
        [("S", "right", "M", 1, -1), ("M", "right", "G", 1, -1)], 1, terminal="G"
    )
    assert list(sb.evaluate(mdp).V.values()) == [-2, -1, 0]


def test_the_slot_machine():
    mdp = sb.load("derivations/slot_machine.yaml")
    values, table = sb.evaluate(mdp), sb.sweep(mdp, 50)
    assert [values.r_pi[0], values.V["s"]] == exactly("0.2", "2")
    first = [table[k].V["s"] for k in range(1, 6)]
    assert first == exactly("0.2", "0.38", "0.542", "0.6878", "0.81902")
    assert f"{float(table.V['s']):.6f}" == "1.989692"  # in print as 1.998698


def test_td_updates_and_their_mean():
    V = {"s": 3, "s1": 5, "s2": 0}
    (good,), (bad,) = (
        sb.td([step], 0.1, 0.9, start=V).steps for step in [("s", 1, "s1"), ("s", -1, "s2")]
    )
    assert list(good[1:]) == exactly("5.5", "2.5", "3.25")
    assert list(bad[1:]) == exactly("-1", "-4", "2.6")
    rows = [("s", "go", "s1", 0.7, 1), ("s", "go", "s2", 0.3, -1)]
    (mean,) = sb.expected_td(sb.MDP.from_rows(rows, 0.9, terminal=["s1", "s2"]), V, 0.1).steps
    assert list(mean[1:]) == exactly("3.55", "0.55", "3.055")


def test_reaching_a_goal_surely_or_by_chance():
    assert sb.evaluate(sb.MDP.from_rows([("s0", "g", "goal", 1, 1)], terminal="goal")).V["s0"] == 1
    values = sb.evaluate(sb.load("derivations/two_state.yaml")).at(gamma=0.9)
    assert values.V["s0"] == Rational(10, 11)
    assert float(values.V["s0"]) == pytest.approx(0.909, abs=5e-4)
