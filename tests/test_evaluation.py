"""The values of policies, held to SymPy, NumPy and published figures."""

import random
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symbolic_bellman as sb
from symbolic_bellman import gamma

p, r = sympy.symbols("p r")
quick = settings(derandomize=True, deadline=None, max_examples=20, database=None)


def values_of(name, **at):
    return list(sb.evaluate(sb.load(f"derivations/{name}").at(at)).V.values())


def test_the_gallery():
    assert values_of("two_state.yaml") == [1 / (2 - gamma), 0]
    assert values_of("corridor.yaml") == [-4, -3, -2, -1, 0]
    assert values_of("slot_machine.yaml") == [2]
    assert values_of("random_walk.csv", gamma=1)[:5] == [Fraction(n, 6) for n in range(1, 6)]
    assert sympy.cancel(values_of("short_corridor.yaml")[0] - 2 * (p - 2) / (p * (1 - p))) == 0


def test_the_textbook_grids():
    assert values_of("small_grid.yaml")[:8] == [0, -14, -20, -22, -14, -18, -20, -20]
    top = [float(value) for value in values_of("jump_grid.yaml")[:5]]
    assert top == pytest.approx([3.3, 8.8, 4.4, 5.3, 1.5], abs=0.05)
    best = sb.optimize(sb.load("derivations/four_by_three.yaml").at(r=-0.04)).V
    top = [float(best[f"r0c{j}"]) for j in range(4)]
    assert top == pytest.approx([0.812, 0.868, 0.918, 1], abs=5e-4)


@quick
@given(st.integers(0, 10**6), st.integers(1, 3))
def test_symbolic_values_agree_with_sympy(seed, n):
    generator, rows = random.Random(seed), []
    P, R = sympy.zeros(n), sympy.zeros(n, 1)
    for s in range(n):
        for action in "ab":
            chance = generator.choice([p, sympy.Rational(1, 3), sympy.S.One])
            for share in (chance, 1 - chance):
                after, reward = generator.randrange(n), generator.choice([0, 1, -2, r])
                rows.append((s, action, after, share, reward))
                P[s, after] += share / 2
                R[s] += share * reward / 2
    values = sb.evaluate(sb.MDP.from_rows(rows), "uniform")
    assert (values.P_pi - P).expand().is_zero_matrix and (values.r_pi - R).expand().is_zero_matrix
    at = {gamma: sympy.Rational(5, 7), p: sympy.Rational(2, 11), r: 13}
    expected = (sympy.eye(n) - gamma * P).subs(at).solve(R.subs(at))
    assert [value.subs(at) for value in values.V.values()] == list(expected)
    assert (values.A[0, "a"] + values.A[0, "b"]).subs(at) == 0
    assert values.check()


@quick
@given(st.integers(0, 10**6), st.integers(1, 25))
def test_closed_forms_agree_with_numpy(seed, n):
    generator = np.random.default_rng(seed)
    P, R = generator.multinomial(4, np.ones(n) / n, (1, n)) / 4, generator.integers(-5, 5, n)
    function = sb.evaluate(sb.MDP.from_arrays(P, R, layout="pymdptoolbox")).function()
    assert function(0.9) == pytest.approx(np.linalg.solve(np.eye(n) - 0.9 * P[0], R))


@pytest.mark.parametrize("name", ["FrozenLake", "CliffWalking", "Taxi"])
def test_gymnasium_agrees_with_a_numeric_solve(name):
    gymnasium = pytest.importorskip("gymnasium")
    env = gymnasium.make(max(key for key in gymnasium.registry if key.startswith(f"{name}-")))
    n, actions = env.observation_space.n, env.action_space.n
    P, R = np.zeros((actions, n, n)), np.zeros((actions, n))
    for a, s in np.ndindex(actions, n):
        for chance, after, reward, terminated in env.unwrapped.P[s][a]:
            P[a, s, after] += chance * (not terminated)
            R[a, s] += chance * reward
    mdp = sb.MDP.from_gymnasium(env, 0.9)
    uniform = np.linalg.solve(np.eye(n) - 0.9 * P.mean(0), R.mean(0))
    assert np.array(sb.evaluate(mdp, "uniform").values[:n], float) == pytest.approx(uniform)
    best = np.zeros(n)
    for _ in range(200):
        best = (R + 0.9 * P @ best).max(0)
    assert np.array(list(sb.optimize(mdp).V.values())[:n], float) == pytest.approx(best, abs=1e-7)


def test_functions_stay_accurate_at_high_degree():
    mdp = sb.MDP.from_grid(["." * 11] * 10 + ["...#......T"], terminal="T", step=-1)
    values = sb.evaluate(mdp, "uniform")
    exact = float(values.at(gamma="0.999").V["r0c0"])
    assert values.function("r0c0")(gamma=[0, 0.999]) == pytest.approx([-1, exact], rel=1e-12)


def test_a_function_of_several_symbols():
    values = sb.evaluate(sb.MDP.from_rows([(0, "a", 0, 1, r)]))
    assert values.function(0, "a")([[0.5], [0.75]], [1, 2]).tolist() == [[2, 4], [4, 8]]
    assert np.isnan(values.function(0)(gamma=1, r=1))


def test_the_matrix_form():
    values = sb.evaluate(sb.load("derivations/two_state.yaml"))
    assert sympy.cancel(values.matrix_form.doit()[0] - values.V["s0"]) == 0


def test_a_wrong_candidate_shows_its_residual():
    check = sb.evaluate(sb.load("derivations/two_state.yaml")).check({"s0": 1})
    assert not check and check.failures[0].residual.expand() == (1 - gamma) / 2


def test_discount_one():
    idle = sb.MDP.from_rows([("a", "go", "b", 1, 3), ("b", "go", "b", 1, 0)], 1)
    assert dict(sb.evaluate(idle).V) == {"a": 3, "b": 0}
    assert not sb.verify(idle, {"a": 4, "b": 1})
    with pytest.raises(sb.BellmanError, match="from a, b"):
        sb.evaluate(sb.MDP.from_rows([("a", "go", "b", 1, 0), ("b", "go", "b", 1, 1)], 1))


def test_setting_a_symbol_where_the_closed_form_has_a_gap():
    rows = [("s", "go", "end", "p", 1), ("s", "go", "s", "1 - p", 0)]
    values = sb.evaluate(sb.MDP.from_rows(rows, 1, terminal="end"))
    assert (values.V["s"].subs("p", 0), values.at(p=0).V["s"]) == (0, 0)
    assert values.function("s")([0, 0.5]).tolist() == [0, 1]
