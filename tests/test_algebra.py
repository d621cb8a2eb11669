"""The exact engine, held to SymPy and NumPy."""

import pickle
import random
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import fmpq, fmpz_poly
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic_bellman.algebra import resolvent
from symbolic_bellman.algebra.bridge import from_sympy, root_to_sympy, to_sympy
from symbolic_bellman.algebra.domain import Domain, sign
from symbolic_bellman.algebra.elimination import eliminate
from symbolic_bellman.algebra.exact import substitute, symbol
from symbolic_bellman.algebra.forms import plain, root_text
from symbolic_bellman.algebra.graphs import components, reaching
from symbolic_bellman.algebra.roots import roots
from symbolic_bellman.notation import printer
from symbolic_bellman.notation.arithmetic import Arithmetic
from symbolic_bellman.notation.writing import write

quick = settings(derandomize=True, deadline=None, max_examples=40, database=None)
x, y, z = sympy.symbols("x y z")
read = Arithmetic("xyz").formula
terms = st.tuples(st.integers(-4, 4), st.integers(0, 2), st.integers(0, 2), st.integers(0, 1))
polynomials = st.lists(terms, min_size=1, max_size=4).map(
    lambda found: sympy.Add(*(c * x**i * y**j * z**k for c, i, j, k in found))
)
fractions = st.builds(lambda top, bottom: top / bottom, polynomials, polynomials.filter(bool))


@quick
@given(fractions, fractions)
def test_arithmetic_agrees_with_sympy(f, g):
    a, b = from_sympy(f), from_sympy(g)
    assert a * b - a + b == from_sympy(sympy.cancel(f * g - f + g))


@quick
@given(fractions)
def test_every_written_form_reads_back(f):
    value = from_sympy(f)
    at = {x: sympy.Rational(17, 13), y: sympy.Rational(-29, 31), z: sympy.Rational(43, 7)}
    assert to_sympy(value).xreplace(at) == f.xreplace(at)
    assert read(plain(value)) == read(printer.text(write(value))) == value
    assert pickle.loads(pickle.dumps(value)) == value


@pytest.mark.parametrize(
    "long", [(1 - x) ** 50 + x, (x + 2 * y - z) ** 5 + x * y, (1 + x + y) ** 9 - 1]
)
def test_a_long_polynomial_is_the_tree_that_sympy_builds(long):
    built = to_sympy(from_sympy(long))
    assert built == sympy.sympify(str(built))
    assert built.expand() == long.expand()


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("-1/(γ - 1)", "1/(1 - gamma)"),
        ("0.5/(1 - 0.5γ)", "1/(2 - gamma)"),
        ("(γ - 4)/(2γ - 2)", "(4 - gamma)/(2*(1 - gamma))"),
        ("γ^2 + 3 + γ", "3 + gamma + gamma**2"),
        ("-1/(γ^3 - 3γ^2 + 3γ - 1)", "1/(1 - gamma)**3"),
    ],
)
def test_textbook_form(given, written):
    assert plain(read(given)) == written


@quick
@given(st.lists(st.integers(-9, 9), min_size=2, max_size=6).filter(lambda c: c[-1]))
def test_real_roots_agree_with_sympy(coefficients):
    expected = [float(r) for r in sympy.Poly(coefficients[::-1], x).sqf_part().real_roots()]
    found = roots(fmpz_poly(coefficients) ** 2)
    assert [float(root) for root in found] == pytest.approx(expected)
    assert [float(root_to_sympy(root)) for root in found] == pytest.approx(expected)
    assert [float(sympy.sympify(root_text(root))) for root in found] == pytest.approx(expected)


def domain_of(*assumptions):
    return Domain(c for text in assumptions for c in Arithmetic().constraints(text))


DOMAINS = [
    ("0 <= x <= 1", "0 < y < 1", "z >= 0"),
    ("0 < x < y", "-1 <= z <= 1"),
    ("x >= 0", "y >= 0", "x + y <= 1", "z < 0"),
    ("x^2 <= 2", "y >= 1", "x y >= z"),
]
GRID = [fmpq(n, 2) for n in (-3, -2, -1, 0, 1, 2, 5)]
POINTS = [{"x": a, "y": b, "z": c} for a in GRID for b in GRID for c in GRID]


@pytest.mark.parametrize("assumptions", DOMAINS)
@quick
@given(f=fractions)
def test_no_sign_is_missed(assumptions, f):
    domain, value = domain_of(*assumptions), from_sympy(f)
    signs = domain.signs(value)
    for point in POINTS if len(signs) < 3 else ():
        if not domain.violated(point) and substitute(from_sympy(sympy.denom(f)), point):
            assert sign(substitute(value, point)) in signs


@pytest.mark.parametrize(
    ("formula", "signs"),
    [("y", {1}), ("y - x z", {1}), ("2y - x", {1}), ("x(1 - z)", {0, 1}), ("y - 2x", {-1, 0, 1})],
)
def test_signs_that_follow_from_a_chain(formula, signs):
    assert domain_of("0 < x < y", "0 <= z <= 1").signs(read(formula)) == signs


def random_matrix(n, generator, entries):
    return [
        {j: generator.choice(entries) for j in generator.choices(range(n), k=3)} for _ in range(n)
    ]


@pytest.mark.parametrize("seed", range(25))
def test_elimination_solves_the_system(seed):
    generator, n = random.Random(seed), 1 + seed % 9
    rows = random_matrix(n, generator, [read(t) for t in ("x", "x y", "-x/3", "x/(1 + y)")])
    for i, row in enumerate(rows):
        row[i] = row.get(i, fmpq(0)) + 1
    b = [read(generator.choice(["0", "1", "z", "1/y"])) for _ in rows]
    solution = eliminate(rows, b)
    assert [sum(entry * solution[j] for j, entry in row.items()) for row in rows] == b


@pytest.mark.parametrize("seed", range(12))
def test_the_krylov_path_agrees_with_the_dense_one(seed, monkeypatch):
    generator, n = random.Random(seed), 1 + 7 * seed
    rows = random_matrix(n, generator, [fmpq(1, 3), fmpq(1, 7)])
    rows[0] = {}
    b = [fmpq(generator.randint(-1, 1) * (seed != 3), 2) for _ in rows]
    dense = resolvent.resolvent(rows, b, "z")
    monkeypatch.setattr(resolvent, "DENSE_STATES", 0)
    assert resolvent.resolvent(rows, b, "z") == dense
    P = np.array([[float(row.get(j, 0)) for j in range(n)] for row in rows])
    expected = np.linalg.solve(np.eye(n) - P / 2, np.array(b, float))
    assert [float(substitute(v, {"z": fmpq(1, 2)})) for v in dense] == pytest.approx(expected)


@quick
@given(st.lists(st.sets(st.integers(0, 5)), min_size=6, max_size=6))
def test_components_are_mutual_reachability(graph):
    sources = [reaching(graph, [node]) for node in range(6)]
    expected = {frozenset(j for j in sources[i] if i in sources[j]) for i in range(6)}
    assert set(map(frozenset, components(graph))) == expected


def test_a_pole_is_not_a_value():
    with pytest.raises(ZeroDivisionError):
        substitute(1 / (symbol("x") - symbol("y")), {"x": fmpq(1), "y": fmpq(1)})
    assert Fraction(str(read("1e-3"))) == Fraction(1, 1000)
