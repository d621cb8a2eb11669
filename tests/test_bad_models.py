"""Bad input gets one error, with its place and cause."""

import subprocess
import sys

import numpy as np
import pytest

import symbolic_bellman as sb

GOOD = """discount: gamma
assume: [0 < p < 1]
terminal: [goal]
transitions:
  - [s0, go, goal, p, 1]
  - [s0, go, s0, 1 - p, 0]
  - [s0, wait, s0, 1, 0]
policy:
  s0: go
"""
FAULTS = [
    ("s0, 1, 0", "s0, 0.9, 0", 7, "add to 9/10, not 1"),
    ("1 - p", "1 - p/2", 5, "add to"),
    ("s0, 1, 0", "s0, -1, 0", 7, "negative"),
    ("0 < p < 1", "0 < p < 2", 6, "negative"),
    ("0 < p < 1", "1 < p < 0", 2, "no possible value"),
    ("0 < p < 1", "p < q < p", 2, "no possible value"),
    ("0 < p < 1", "p", 2, "inequality"),
    ("go, goal", "go, gaol", 5, '"gaol" has no rows'),
    ("s0: go", "s0: og", 9, 'unknown action "og"'),
    ("s0: go", "s9: go", 9, 'unknown state "s9"'),
    ("s0: go", "s0: {go: 0.5, wait: 0.4}", 9, "add to 9/10"),
    ("s0: go", "s0: go\n  s0: wait", 10, "repeated"),
    ("terminal:", "terminl:", 3, 'did you mean "terminal"'),
    ("[goal]", "[goal, s0]", 3, "is terminal"),
    ("gamma", "1.1", 1, "from 0 to 1"),
    ("gamma", "-0.1", 1, "from 0 to 1"),
    ("p, 1]", "p, 1 +]", 5, "cannot read the reward"),
    ("p, 1]", "p, 1/0]", 5, "division by zero"),
    ("p, 1]", "p, NaN]", 5, "missing value"),
    ("p, 1]", "p, n/a]", 5, "missing value"),
    ("p, 1]", "p, sin(p)]", 5, "cannot read"),
    ("p, 1]", "p, 9^9^9]", 5, "cannot read"),
    ("p, 1]", "p, 1e999999999]", 5, "cannot read"),
    ("p, 1]", "p, (a+b+c+d)^900]", 5, "too large"),
    ("p, 1]", "p]", 5, "a transition is a list"),
    ("p, 1]", "0,5, 1]", 5, "decimals with a point"),
    ("p, 1]", "p, 1", 5, "not valid YAML"),
]


def error_in(path, text):
    path.write_text(text, encoding="utf-8")
    with pytest.raises(sb.BellmanError) as caught:
        sb.load(path)
    return str(caught.value)


@pytest.mark.parametrize(("old", "new", "line", "cause"), FAULTS)
def test_a_fault_in_a_model_file(old, new, line, cause, tmp_path):
    message = error_in(tmp_path / "m.yaml", GOOD.replace(old, new))
    assert message.startswith(f"{tmp_path / 'm.yaml'}:{line}: ") and cause in message


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b,go,A,1,0", 'did you mean "a"'),
        ("b,go,a,1,", "reward is missing"),
        ('b,go,a,1,"1,000"', "thousands or decimals"),
        ("b,go,a,0,5,1", "more cells"),
        ("see the notes", "no action"),
    ],
)
def test_a_fault_in_a_rule_table(row, cause, tmp_path):
    message = error_in(tmp_path / "m.csv", f"s,a,next,p,r\na,go,a,1,0\n{row}\n")
    assert "m.csv:3: " in message and cause in message


def test_the_command_exits_with_2_and_one_line(tmp_path):
    error_in(tmp_path / "m.yaml", GOOD.replace("1 - p", "p"))
    command = [sys.executable, "-m", "symbolic_bellman", "solve", tmp_path / "m.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def robot():
    return sb.load("derivations/recycling_robot.yaml")


def arrays(P, R):
    return sb.MDP.from_arrays(P, R, layout="quantecon")


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: robot().at(gama=0.9), 'did you mean "gamma"'),
        (lambda: robot().at(gamma=1.5), "out of range"),
        (lambda: robot().at(alpha=1), "out of range"),
        (lambda: robot().at(r_search=-1), "no value for r_wait"),
        (lambda: robot().at(gamma=float("nan")), "not a finite number"),
        (lambda: sb.evaluate(robot()), "no policy"),
        (lambda: sb.evaluate(robot(), {"high": "wait"}), "nothing for low"),
        (lambda: sb.verify(robot(), Q=[[0, 0, 0], [0, 0, 0]], optimal=True), "needs 2 values"),
        (lambda: sb.load("derivations/absent.yaml"), "cannot be read"),
        (lambda: arrays(np.ones((2, 1, 3)), np.ones(2)), "does not fit"),
        (lambda: arrays([[[1], [1, 0]]], [0]), "equal length"),
        (lambda: arrays(np.zeros((2, 1, 2)), np.ones(2)), "add to 0"),
        (lambda: arrays([[[1]]], [np.nan]), "not a finite number"),
        (lambda: sb.MDP.from_gymnasium(object()), "no transition table"),
        (lambda: sb.MDP.from_grid(". .\n. . ."), "equally long"),
        (lambda: sb.MDP.from_grid(". X"), 'cell "X"'),
        (lambda: sb.MDP.from_grid(". 1", slip=1.5), "from 0 to 1"),
        (lambda: sb.MDP.from_grid(". G", terminal="G", exits={"G": 1}), "only one of"),
        (lambda: sb.MDP.from_rows([(0, 0, 0, 1)], rewards={1: 5}), "matches no transition"),
        (lambda: sb.MDP.generic(100), "at most"),
        (lambda: sb.evaluate(sb.MDP.generic(9)), "--at"),
    ],
)
def test_a_fault_in_a_call(job, cause):
    with pytest.raises(sb.BellmanError, match=cause):
        job()
