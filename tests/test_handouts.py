"""Worked solutions as handouts: the method, the numbers, the cases, and the length."""

import re

import numpy as np
import pytest
import sympy
from test_derive import compiled, needs_export, needs_plot, needs_tex, odd_model

import symbolic_bellman as sb
from symbolic_bellman.algebra.exact import ONE
from symbolic_bellman.solve.evaluation import Values

STOPS = [
    "Central station",
    "Market square",
    "Old harbour",
    "University",
    "Airport road",
    "Town hall",
]
TRAM = [
    row
    for n, stop in enumerate(STOPS)
    for row in (
        (stop, "ride", STOPS[(n + 1) % 6], "0.7", n - 2),
        (stop, "ride", STOPS[(2 * n + 4) % 6] if n != 3 else "Depot", "0.3", n - 2),
    )
]
PUMP = [
    ("new", "use", "new", "0.85", 7),
    ("new", "use", "old", "0.15", 7),
    ("old", "use", "old", 1, 3),
    ("old", "renew", "new", 1, "-c"),
]


def tram():
    return sb.MDP.from_rows(TRAM, "0.93", terminal=["Depot"])


def pump():
    return sb.MDP.from_rows(PUMP, "0.91", assume=["0 < c < 60"])


def maze():
    return sb.MDP.from_grid(
        [". . . . +1", ". # . # -1", ". . . . .", ". # . . ."], "0.95", step="-0.1", slip="0.2"
    )


def robot():
    return sb.load("derivations/recycling_robot.yaml")


def verdicts(text, model):
    return {step.verdict for step in sb.check_derivation(text, model=model).steps}


@pytest.mark.parametrize(
    ("rows", "method"),
    [
        ([("a", "go", "b", 1, 1), ("b", "go", "c", 1, 2), ("c", "go", "end", 1, 3)], "backwards"),
        ([("a", "go", "b", 1, 1), ("b", "go", "a", 1, 2)], "one unknown at a time"),
        (
            [
                (x, "go", y, 1, n % 2)
                for n, (x, y) in enumerate(zip("abcdfg", "bcdfga", strict=True))
            ],
            "symmetry",
        ),
        (
            [(x, "go", y, 1, n) for n, (x, y) in enumerate(zip("abcdf", "bcdfa", strict=True))],
            "matrix form",
        ),
    ],
)
def test_the_method_suits_the_model(rows, method):
    mdp = sb.MDP.from_rows(rows, "0.5", terminal=["end"])
    derivation = sb.derive(mdp)
    assert method in str(derivation) and "Q(" not in str(derivation)
    assert derivation.status == 0 and verdicts(derivation.to_latex(), mdp) == {"proved"}


def test_long_names_get_symbols_and_long_fractions_are_rounded():
    P, R = np.zeros((7, 7)), np.zeros(7)
    for stop, _, after, p, r in TRAM:
        P[STOPS.index(stop), [*STOPS, "Depot"].index(after)] += float(p)
        R[STOPS.index(stop)] = r
    text = str(sb.derive(tram()))
    found = re.findall(r"V\(s_\d\) ≈ (\S+) .*✓ (.*)", text.replace("−", "-"))
    assert [name for _, name in found] == STOPS
    expected = np.linalg.solve(np.eye(7) - 0.93 * P, R)[:6]
    assert [float(x) for x, _ in found] == pytest.approx(expected, rel=5e-4)


@pytest.mark.parametrize("model", [tram, pump, maze, robot])
def test_it_reads_back_with_nothing_passed_over(model):
    mdp = model()
    derivation = sb.derive(mdp)
    assert derivation.status == 0 and not re.search(r"\d{7}", str(derivation))
    assert "bellman: off" not in derivation.to_latex()
    for text in (derivation.to_latex(standalone=True), derivation.to_markdown()):
        assert verdicts(text, mdp) <= {"proved", "defined"}


@pytest.mark.parametrize("model", [tram, pump])
def test_a_wrong_last_digit_does_not_read_back(model):
    text = sb.derive(model()).to_latex()
    *_, last = re.finditer(r"\\approx -?\d+\.\d*(\d)", text)
    wrong = text[: last.start(1)] + str((int(last[1]) + 2) % 10) + text[last.end(1) :]
    assert verdicts(wrong, model()) - {"proved", "defined"}


def test_a_wrong_value_shows_even_where_its_equation_is_not_printed():
    mdp = maze().with_policy("uniform")
    values = list(sb.evaluate(mdp).values)
    values[-2] += ONE / 10**9
    assert sb.derive(Values(mdp, values), detail="brief").status == 1


def test_a_threshold_is_derived_from_action_values():
    c, g = sympy.Symbol("c"), sympy.Rational(91, 100)
    old = 3 / (1 - g)
    new = (7 + g * sympy.Rational(15, 100) * old) / (1 - g * sympy.Rational(85, 100))
    (threshold,) = sympy.solve(-c + g * new - old)
    text = str(sb.derive(pump()))
    assert "Q*(old, use) − Q*(old, renew)" in text
    assert f"0 < c < {float(threshold):.4g}" in text.split("Answer")[-1]


def test_the_four_by_three_world_has_the_published_thresholds():
    """Russell and Norvig, figure 17.2."""
    answer = str(sb.derive("derivations/four_by_three.yaml")).split("Answer")[-1]
    assert "−0.4526 < r < −0.08499" in answer and "−0.02215 < r < 0" in answer


def test_a_rounded_end_of_a_range_stands_for_the_breakpoint():
    rows = [("s", "a", "end", 1, "3*c"), ("s", "b", "end", 1, 2)]
    mdp = sb.MDP.from_rows(rows, "0.9", terminal=["end"], assume=["0 < c < 1"])
    for end, is_proved in (("0.667", True), ("0.67", False), ("0.669", False)):
        found = verdicts(rf"For $c < {end}$: $$V^*(\text{{s}}) = 2$$", mdp)
        assert (found == {"proved"}) == is_proved


def test_conditions_in_several_symbols_are_collected():
    assert "β(1 − γα)r_search ≥ 3(1 − β)(1 + γ − γα)" in str(sb.derive(robot()))


def test_a_symbol_for_two_states_names_neither():
    legend = r"Write $s_1 = \text{Old harbour}$%s. $$V(s_1) \approx %.3f$$"
    value = float(sb.evaluate(tram()).V["Old harbour"])
    assert verdicts(legend % ("", value), tram()) == {"proved"}
    assert "proved" not in verdicts(legend % (r" and $s_1 = \text{University}$", value), tram())


def test_lettered_cells_name_the_states():
    mdp = sb.MDP.from_grid(["A B C", "D # E"], "0.5", exits={"C": 8})
    assert sb.optimize(mdp).V["A"] == 2 and "V*(B)" in str(sb.derive(mdp))
    for unclear in (["A B ."], ["A A B"], ["S G"]):
        with pytest.raises(sb.BellmanError, match="give it a meaning"):
            sb.MDP.from_grid(unclear, "0.5")


def test_code_comes_only_with_full_detail():
    normal, full = (str(sb.derive(tram(), detail=x)) for x in ("normal", "full"))
    assert "Error bound" in full and "Error bound" not in normal and "def " not in normal


@needs_tex
@needs_plot
@pytest.mark.parametrize(("model", "pages"), [(tram, 2), (maze, 2), (pump, 3), (robot, 3)])
def test_it_fits_its_pages_with_figures(tmp_path, model, pages):
    sb.derive(model(), figures=True).save(tmp_path / "out.tex")
    assert compiled(tmp_path, (tmp_path / "out.tex").read_text("utf-8")) <= pages


def test_markdown_has_nothing_that_github_would_change():
    documents = [odd_model(), robot(), maze(), "policy-improvement", "contraction-optimal"]
    for text in (sb.derive(x).to_markdown() for x in documents):
        for display, inline in re.findall(r"(?s)\$\$(.*?)\$\$|\$(.*?)\$", text):
            assert not re.search(r"\\[^A-Za-z\\\n]|\\\\.|\\operatorname|\*", display + inline)
            assert not re.search(r"\}_", inline)


def test_a_glyph_that_no_font_has_is_an_error(tmp_path):
    derivation = sb.derive(sb.MDP.from_rows([("\U00013000", "go", "end", 1, 1)], terminal=["end"]))
    with pytest.raises(sb.BellmanError, match=r"U\+13000"):
        derivation.save(tmp_path / "out.tex")
    assert not list(tmp_path.iterdir()) and "\U00013000" in derivation.to_latex()


@needs_export
@needs_plot
def test_so_it_is_in_a_pdf_and_a_picture(tmp_path):
    mdp = sb.MDP.from_rows([("\U00016a40", "go", "end", 1, 1)], terminal=["end"])
    for document, name in ((sb.derive(mdp), "out.pdf"), (sb.plot(mdp), "out.png")):
        with pytest.raises(sb.BellmanError, match=r"U\+16A40"):
            document.save(tmp_path / name)


def test_a_large_result_is_cut_short_only_on_a_screen():
    rows = [(n, "go", (n + step) % 60, "0.5", n % 7) for n in range(60) for step in (1, 5)]
    values = sb.evaluate(sb.MDP.from_rows(rows))
    for shown in (repr(values), values._repr_markdown_()):
        assert len(shown) < len(str(values)) / 4 and "cut short" in shown
    assert "V(59)" in str(values) and "cut short" not in str(values) + values.to_markdown()
