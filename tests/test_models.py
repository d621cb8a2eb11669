"""Every way to give a model leads to the same one."""

import json
import subprocess
import sys
from fractions import Fraction

import numpy as np
import openpyxl
import pytest
import sympy
from scipy import sparse

import symbolic_bellman as sb

HEADER = ["state", "action", "next state", "probability", "reward"]
ROWS = [["s0", "go", "goal", 0.5, 1], ["s0", "go", "s0", 0.5, 0]]
VALUE = 1 / (2 - sb.gamma)
YAML = "discount: gamma\nterminal: [goal]\ntransitions:\n"
YAML += "  - [s0, go, goal, 0.5, 1]\n  - [s0, go, s0, 0.5, 0]\n"
CSV = "state,action,next state,probability,reward\ns0,go,goal,0.5,1\ns0,go,s0,0.5,0\n"
FILES = {
    "plain.yaml": YAML.encode(),
    "windows.yaml": YAML.replace("\n", "\r\n").encode("utf-16"),
    "pasted.yaml": YAML.replace(": ", ":\N{NO-BREAK SPACE}").encode(),
    "wide.yaml": YAML.replace("gamma", "ｇａｍｍａ").replace("0.5", "０．５").encode(),
    "latex.yaml": YAML.replace("0.5", r"'\frac{1}{2}'").replace("gamma", "γ").encode(),
    "tabs.json": json.dumps(
        {"discount": "gamma", "terminal": ["goal"], "transitions": ROWS}, indent="\t"
    ).encode(),
    "plain.csv": CSV.encode("utf-8-sig"),
    "european.csv": ("Homework 1\n\n" + CSV.replace(",", ";").replace(".", ",")).encode(),
    "accents.csv": CSV.replace("go,", "gé,", 1).replace("go,", "ge\u0301,").encode(),
    "ended.csv": (CSV + "goal,,,,\n").encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_files(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    assert dict(sb.evaluate(sb.load(tmp_path / name)).V) == {"s0": VALUE, "goal": 0}


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Notes"], [], HEADER, *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "rules.xlsx")
    assert sb.evaluate(sb.load(tmp_path / "rules.xlsx")).V["s0"] == VALUE


@pytest.mark.parametrize(
    "transitions",
    [
        [dict(zip(HEADER, row, strict=True)) for row in ROWS],
        {"s0": {"go": [("goal", Fraction(1, 2), 1), ("s0", "1/2", 0)]}},
        {"s0": {"go": {"goal": (sympy.S.Half, 1), "s0": (np.float32(0.5), np.int64(0))}}},
    ],
)
def test_python_shapes(transitions):
    assert sb.evaluate(sb.MDP.from_rows(transitions, terminal="goal")).V["s0"] == VALUE


@pytest.mark.parametrize("rewards", [{"s0": 0.5}, {("s0", "go"): 0.5}, {"s0": {"go": {"goal": 1}}}])
def test_rewards_by_state_action_or_transition(rewards):
    mdp = sb.MDP.from_rows([row[:4] for row in ROWS], terminal="goal", rewards=rewards)
    assert sb.evaluate(mdp).V["s0"] == VALUE


def test_names_stay_text_and_decimals_are_exact(tmp_path):
    text = "discount: 0.1\ntransitions:\n- [on, no, 01, 1, 0.1]\n- [01, no, on, 1, 0.1]"
    (tmp_path / "m.yaml").write_text(text)
    ninth = sympy.Rational(1, 9)
    assert dict(sb.evaluate(sb.load(tmp_path / "m.yaml")).V) == {"on": ninth, "01": ninth}


def test_results_are_in_the_symbols_that_were_given():
    g, r = sympy.symbols("g r", positive=True)
    assert sb.evaluate(sb.MDP.from_rows([(0, 0, 0, 1, r)], g)).V[0] == r / (1 - g)


@pytest.mark.parametrize("path", sorted(sb.gallery().glob("*_*.yaml")), ids=lambda path: path.stem)
def test_to_dict_gives_the_model_again(path):
    mdp = sb.load(path)
    again = sb.MDP.from_dict(json.loads(json.dumps(mdp.to_dict())))
    assert again.rows() == mdp.rows() and again.domain == mdp.domain


def test_arrays_there_and_back():
    generator = np.random.default_rng(0)
    P, R = generator.dirichlet(np.ones(3), (2, 3)), generator.normal(size=(3, 2))
    mdp = sb.MDP.from_arrays([sparse.csr_array(p) for p in P], R, 0.9, layout="pymdptoolbox")
    back, rewards = mdp.to_arrays("quantecon")
    assert np.allclose(back, P.transpose(1, 0, 2)) and np.allclose(rewards, R)
    values = sb.evaluate(mdp, np.array([1, 1, 1])).V.values()
    assert list(map(float, values)) == pytest.approx(
        np.linalg.solve(np.eye(3) - 0.9 * P[1], R[:, 1])
    )


def test_a_missing_action_in_quantecon_arrays():
    P, R = [[[0.5, 0.5], [0, 1]], [[0, 1], [0.5, 0.5]]], [[5, 10], [-1, -np.inf]]
    mdp = sb.MDP.from_arrays(P, R, 0.95, layout="quantecon")
    assert mdp.actions(1) == ["0"]
    assert list(sb.optimize(mdp).V.values()) == [sympy.Rational(-60, 7), -20]


def test_a_generic_model():
    mdp = sb.MDP.generic(2, 2)
    assert len(mdp.names) == 11 and sb.evaluate(mdp).check()


def test_what_is_set_stays_set_in_policies_and_candidates():
    mdp = sb.load("derivations/short_corridor.yaml").at(p=0.5)
    policy = dict.fromkeys(["s1", "s2", "s3"], ("1 - p", "p"))
    assert sb.evaluate(mdp, policy).V["s1"] == -12
    assert sb.verify(sb.load("derivations/two_state.yaml").at(gamma=0.9), {"s0": "1/(2 - γ)"})


def test_solving_a_small_model_imports_neither_sympy_nor_numpy():
    command = ["-X", "importtime", "-m", "symbolic_bellman", "solve", "derivations/two_state.yaml"]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    assert "sympy" not in done.stderr and "numpy" not in done.stderr
