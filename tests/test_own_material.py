"""A user's theorem file and notation file, slides, and exercises."""

import re

import pytest
from test_derive import compiled, needs_tex

import symbolic_bellman as sb

DOUBLED = r"""title: Doubled rewards
statement:
  - With every reward doubled, the value is
  - |
    W(s)
    := \E_\pi[\sum_{k=0}^\infty 2 \gamma^k R_{t+k+1} \mid S_t = s]
  - Then
  - |
    W(s)
    = 2 \V{\pi}(s)
proof:
  - Take the factor out.
  - |
    W(s)
    + = 2 \E_\pi[G_t \mid S_t = s]  % linearity
    = 2 \V{\pi}(s)
"""


def derived(tmp_path, text, **options):
    (tmp_path / "own.yaml").write_text(text, "utf-8")
    return sb.derive(tmp_path / "own.yaml", **options)


def test_a_theorem_is_stated_and_then_proved(tmp_path):
    derivation = derived(tmp_path, DOUBLED, detail="full")
    statement, proof = str(derivation).split("Proof")
    assert derivation.status == 0 and "W(s) = 2v_π(s)" in statement and "linearity" in proof
    assert sb.check_derivation(derivation.to_latex()).status == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2 \\V{\\pi}(s)\nproof", "3 \\V{\\pi}(s)\nproof"),
        ("+ = 2", "+ = 3"),
        ("Take the factor out.", "Clearly $2 \\cdot 3 = 7$, so take the factor out."),
    ],
    ids=["statement", "hidden line", "sentence"],
)
def test_a_slip_anywhere_shows(tmp_path, old, new):
    derivation = derived(tmp_path, DOUBLED.replace(old, new))
    assert derivation.status != 0 and re.search("REFUTED|QUESTIONED", str(derivation))


def test_what_a_proof_supposes_does_not_prove_the_statement(tmp_path):
    chain = "  - |\n    \\Q{\\pi}(s, a)\n    = \\r\n"
    derivation = derived(
        tmp_path, f"statement:\n{chain}proof:\n  - Suppose $\\gamma = 0$.\n{chain}"
    )
    assert [step.verdict == "proved" for step in derivation.steps] == [False, True]


def test_steps_that_go_opposite_ways_are_not_joined(tmp_path):
    text = "proof:\n  - |\n    2\n    + \\le 5\n    \\ge 1\n"
    assert "2 ≤ 1" not in str(derived(tmp_path, text))


def test_a_fault_in_the_file_has_its_line(tmp_path):
    with pytest.raises(sb.BellmanError, match=r"own.yaml:15: .*starts with a sign"):
        derived(tmp_path, DOUBLED.replace("+ = 2", "2"))


def test_a_reason_about_a_minimum_speaks_of_one():
    reasons = [step.reason for step in sb.derive("policy-improvement").steps]
    assert "an average lies above its minimum" in reasons


def test_a_notation_changes_macros_and_letters(tmp_path):
    notation = tmp_path / "notation.yaml"
    notation.write_text(
        "like: same-reward\nmacros: \\def\\V#1{V_{#1}}\nletters: {s: x, γ: beta}\n", "utf-8"
    )
    derivation = sb.derive("q-from-v", notation=notation)
    assert derivation.status == 0 and "β Σ_x' P(x' | x, a) V_π(x')" in str(derivation)
    notation.write_text("letters: {s: a}\n")
    with pytest.raises(sb.BellmanError, match="writes both"):
        sb.derive("q-from-v", notation=notation)
    notation.write_text("macros: |\n  " + r"\def\backup#1{\r + \sum_{s'} \P #1}")
    assert sb.derive("bellman-q", notation=notation).status != 0


def test_an_exercise_has_blanks_that_its_key_fills():
    derivation = sb.derive("return-recursion")
    exercise = derivation.exercise([3])
    hidden = derivation.to_dict()["steps"][2]["text"].split(" = ")[-1]
    assert hidden not in str(exercise) and "____" in str(exercise) and "✓" not in str(exercise)
    assert re.search(re.escape(hidden) + r" .*\[1\]", str(exercise.key))
    with pytest.raises(sb.BellmanError, match="from 1 to 4"):
        derivation.exercise([5])


@needs_tex
def test_slides_show_a_step_on_each_overlay(tmp_path):
    derivation = sb.derive("contraction-optimal")
    derivation.save(tmp_path / "out.tex", slides=True)
    text = (tmp_path / "out.tex").read_text("utf-8")
    assert compiled(tmp_path, text) == 1 + len(derivation.steps)
    assert sb.check_derivation(text).status == 0


def test_a_proof_must_reach_its_statement(tmp_path):
    derivation = derived(tmp_path, DOUBLED.removesuffix("    = 2 \\V{\\pi}(s)\n"))
    assert derivation.status == 3 and "Not yet reached" in str(derivation)
