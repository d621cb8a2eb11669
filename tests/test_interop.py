"""With pandas, NumPy, SciPy, SymPy and pickle."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import sparse

import symbolic_bellman as sb

# At γ = 1/2, staying is worth 2 in a and 6 in b. Moving from a to b, and staying there, is worth 3.
ROWS = [
    ("a", "stay", "a", 1, 1),
    ("a", "move", "b", 1, 0),
    ("b", "stay", "b", 1, 3),
    ("b", "quit", "end", 1, 0),
]
MDP, BEST = sb.MDP.from_rows(ROWS, 0.5, terminal=["end"]), {"a": 3, "b": 6, "end": 0}
COIN = sb.MDP.from_rows([("s", "go", "t", "p", 1), ("s", "go", "s", "1 - p", 0)], terminal=["t"])
x = sympy.Symbol("x", positive=True)


@pytest.mark.parametrize(
    "policy",
    [
        pd.Series({"b": "stay", "a": "move"}),
        pd.Series(["move", "stay"]),
        pd.DataFrame({"move": [0, 0, 1], "stay": [0, 1, 0]}, index=["end", "b", "a"]),
        pd.DataFrame({"b": {"stay": 1}, "a": {"move": 1}}).T,
        {"a": pd.Series({"move": 1, "stay": 0}), "b": "stay"},
    ],
)
def test_a_policy_is_read_by_label(policy):
    assert sb.evaluate(MDP, policy).V == BEST


def test_values_are_read_by_label():
    V = pd.Series({"b": 6, "a": 3})
    Q = pd.DataFrame({"b": {"quit": 0, "stay": 6}, "a": {"move": 3, "stay": 2.5}}).T
    assert sb.verify(MDP, V, Q, optimal=True) and sb.verify(MDP, Q=Q.stack(), optimal=True)
    assert sb.compare(MDP, V, sample=False).agrees
    assert sb.bellman_operator(MDP, V, optimal=True).V == BEST
    assert sb.td([("a", 0, "b")], 1, 0.5, start=V).V["a"] == 3
    assert sb.check_answer({"a": 3, "b": 6}, V) and not sb.check_answer({"a": 6, "b": 3}, V)
    with pytest.raises(sb.BellmanError, match="repeated"):
        sb.verify(MDP, pd.Series([3, 6], index=["a", "a"]), optimal=True)


def test_results_become_arrays_and_frames():
    def V():
        return sb.optimize(MDP).V

    assert np.array(V(), float).tolist() == [3, 6, 0]
    frame = pd.DataFrame({"own": pd.Series({"end": 0, "b": 6, "a": 3}), "V": V()})
    assert frame["V"].to_dict() == pd.Series(V()).to_dict() == BEST
    assert V().copy() == {} | V() == {**V()} == BEST and V().get("b") == 6


STAY, SWAP = np.eye(2), np.eye(2)[::-1]
PAID = np.array([[1, 0], [3, 0]])
BY_MOVE = np.array([np.diag([1.0, 3.0]), np.zeros((2, 2))])


@pytest.mark.parametrize(
    ("P", "R"),
    [
        ([STAY, sparse.coo_array(SWAP)], PAID),
        ([sparse.csc_matrix(STAY), SWAP.tolist()], list(map(sparse.csr_matrix, BY_MOVE))),
        ([STAY, SWAP], np.where([STAY, SWAP], BY_MOVE, -np.inf)),
    ],
)
def test_arrays_of_any_kind(P, R):
    assert sb.optimize(sb.MDP.from_arrays(P, R, 0.5, layout="pymdptoolbox")).V == {"0": 3, "1": 6}


@pytest.mark.parametrize("rest", [[0, 0], [1, 0]])
def test_a_terminal_state_keeps_its_place_in_an_array(rest):
    mdp = sb.MDP.from_arrays([[rest, [0.5, 0.5]]], [0, 1], 1, layout="pymdptoolbox", terminal=[0])
    assert np.array(sb.evaluate(mdp).V).tolist() == [0, 2]
    assert sb.MDP.from_dict(mdp.to_dict()) == mdp


def test_labels_that_disagree_are_not_read_by_position():
    P = pd.DataFrame(STAY, index=["a", "b"], columns=["b", "a"])
    with pytest.raises(sb.BellmanError, match="order"):
        sb.MDP.from_arrays([P], [1, 2], layout="pymdptoolbox")


@pytest.mark.parametrize(
    "result",
    [
        lambda: sb.evaluate(COIN).at(p=x).V["s"],
        lambda: sb.optimize(COIN).at(p=x, gamma=0.5).V["s"],
        lambda: sb.sweep(COIN, 2, start={"s": x}).V["s"],
        lambda: sb.sweep(COIN, "k", start=np.array([x, 0])).V["s"],
        lambda: sb.sweep(COIN, 1, step_size=x).V["s"],
        lambda: sb.expected_td(COIN, [x]).V["s"],
        lambda: sb.verify(COIN, {"s": x}).failures[0].residual,
    ],
)
def test_ones_own_symbol_comes_back(result):
    assert {own for own in result().free_symbols if own.name == "x"} == {x}


def test_symbols_with_one_name_never_merge():
    one, other = sympy.Dummy("r"), sympy.Dummy("r")
    mdp = sb.MDP.from_rows([("s", "go", "t", "p", one), ("s", "go", "t", "1 - p", 0)], terminal="t")
    assert sb.evaluate(mdp).at({one: 4, "p": 0.5}).V["s"] == 2
    with pytest.raises(sb.BellmanError, match="two different"):
        mdp.at(p=other)


def test_an_assumption_that_a_symbol_carries_is_used():
    rows = [("s", "take", "t", 1, x), ("s", "leave", "t", 1, 0)]
    assert (
        sb.optimize(sb.MDP.from_rows(rows, 0.5, terminal="t", assume=[x > 0])).greedy["s"] == "take"
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda: sb.evaluate(COIN.at(gamma=1)),
        lambda: sb.optimize(sb.MDP.from_rows(ROWS, terminal=["end"])),
        lambda: sb.optimize(COIN),
        lambda: sb.policy_iteration(MDP),
        lambda: sb.sweep(COIN, 2, optimal=True),
        lambda: sb.sweep(COIN, "k"),
        lambda: sb.td([("a", 1, "b")], "alpha"),
        lambda: sb.verify(COIN, [1]),
        lambda: sb.compare(MDP, sample=False),
        lambda: sb.derive(COIN, figures=True),
        lambda: sb.check_derivation(r"$$G_t = R_{t+1} + \gamma G_{t+1} = G_{t+1}$$"),
        lambda: sb.grade(sb.gallery() / "homework/assignment.yaml", {"A": {"q1": "1"}}),
    ],
)
def test_results_pickle_once_they_have_been_used(make):
    result = make()
    shown, V = str(result), dict(getattr(result, "V", {}))
    again = pickle.loads(pickle.dumps(result))
    assert (str(again), getattr(again, "V", {})) == (shown, V)


def test_functions_pickle_and_models_hash():
    assert pickle.loads(pickle.dumps(sb.evaluate(COIN).function("s")))(gamma=0, p=0.5) == 0.5
    assert len({MDP, COIN, sb.MDP.from_dict(MDP.to_dict())}) == 2


SWAP = np.array([np.eye(2), np.eye(2)[::-1]])


def test_labelled_arrays_are_read_by_label():
    pd = pytest.importorskip("pandas")
    R = pd.DataFrame([[0, 5], [0, 1]], index=[1, 0], columns=[1, 0])
    mdp = sb.MDP.from_arrays(SWAP, R, 0.9, layout="pymdptoolbox")
    assert sb.optimize(mdp).V == {"0": 45, "1": 50}


@pytest.mark.parametrize("terminal", [[-1], [7], np.array([False, True])])
def test_arrays_gain_no_state(terminal):
    with pytest.raises(sb.BellmanError, match="terminal"):
        sb.MDP.from_arrays(SWAP, np.ones(2), 0.9, layout="pymdptoolbox", terminal=terminal)


def test_an_array_follows_the_columns_of_to_arrays():
    rows = [("A", 1, "A", 1, 1), ("A", 0, "B", 1, 0), ("B", 1, "B", 1, 2), ("B", 0, "A", 1, 0)]
    P, R = (mdp := sb.MDP.from_rows(rows, 0.9)).to_arrays("quantecon")
    assert sb.optimize(mdp).check(Q=R + 0.9 * P @ [18, 20])
    assert sb.evaluate(mdp, np.array([[0, 1], [0, 1]])).V == {"A": 10, "B": 20}


def test_a_symbol_may_be_greek():
    alpha = sympy.Symbol("α")
    assert sb.evaluate(sb.MDP.from_rows([("s", "a", "s", 1, alpha)])).V["s"] == alpha / (
        1 - sb.gamma
    )


def test_a_discount_that_may_reach_one_is_said_not_to():
    rows = [("s", "go", "t", "p", 1), ("s", "go", "s", "1 - p", 0)]
    assert (
        sb.evaluate(sb.MDP.from_rows(rows, "1 - p", terminal=["t"])).to_dict()["condition"]
        == "p > 0"
    )


@pytest.mark.parametrize(
    "cells", ["s,1,($1200)", "s,1,(5%)", "s,1,01-02-26", "s,1,02/Jan/2026", "#REF!,1,1"]
)
def test_what_a_spreadsheet_made_of_a_cell_is_refused(tmp_path, cells):
    (path := tmp_path / "m.csv").write_text(f"state,action,next,p,r\ns,a,{cells}")
    with pytest.raises(sb.BellmanError, match="m.csv:2"):
        sb.load(path)
