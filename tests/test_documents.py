"""Whole documents: finding their formulas, and what the prose and the options add."""

import json
from pathlib import Path

import pytest
from checks import FALSE, TRUE, placed, verdicts

import symbolic_bellman as sb
from symbolic_bellman.errors import BellmanError

TWO_STATE = Path(__file__).parents[1] / "derivations" / "two_state.yaml"


@pytest.mark.parametrize(
    "wrapper",
    [
        "$$@$$",
        "So $@$, as we said.",
        r"\[@\]",
        r"So \(@\).",
        r"\\[@\\]",
        r"\begin{equation}\label{eq:v}@\end{equation}",
        "```math\n@\n```",
        "```{math}\n:label: v\n@\n```",
        ".. math::\n\n   @\n\nMore text.",
        "So :math:`@`.",
        "So <math>@</math>.",
        "> $$\n> @\n> $$",
        "The fare is $5 or $6.\n\n$$@$$",
        "@",
    ],
)
def test_formulas_are_found(wrapper):
    assert verdicts(wrapper.replace("@", TRUE)) == ["proved"]
    assert verdicts(wrapper.replace("@", FALSE)) == ["refuted"]


@pytest.mark.parametrize(
    "wrapper",
    [
        "<!-- $$@$$ -->",
        "```python\n$$@$$\n```",
        r"\begin{verbatim}$$@$$\end{verbatim}",
        "<!-- bellman: off -->\n$$@$$\n<!-- bellman: on -->",
    ],
)
def test_code_and_comments_are_passed_over(wrapper):
    assert verdicts(wrapper.replace("@", FALSE) + f"\n\n$${TRUE}$$") == ["proved"]


def test_mentions_are_no_steps():
    assert verdicts(r"At $s_t = s$, with $0 \le \gamma < 1$ and $t = 0$.") == []


def test_tex_with_preamble_macros_and_comments():
    text = r"""\documentclass{article}
\DeclareMathOperator*{\Ex}{\mathbb{E}}
\newcommand{\val}[1]{v_\pi(#1)} % $1 = 2$
\begin{document}
\begin{align}
  \val{s} &= \Ex_\pi[G_t \mid S_t = s] \\ % = 0
  &= \Ex_\pi[R_{t+1} + G_{t+1} \mid S_t = s] \\
  &= \Ex_\pi[R_{t+1} + \val{S_{t+1}} \mid S_t = s]
\end{align}
\end{document}
$1 = 2$"""
    assert placed(text, file="hw.tex") == [(6, "proved"), (7, "refuted"), (8, "proved")]


def test_notebook_lines_are_those_of_the_file():
    cells = [
        {"cell_type": "code", "source": ["x = 1\n"]},
        {"cell_type": "markdown", "source": ["Text.\n", f"$${FALSE}$$"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    ((line, verdict),) = placed(text, file="hw.ipynb")
    assert verdict == "refuted"
    assert "sum_a" in text.split("\n")[line - 1]


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": [1]}', '{"cells": 3}'])
def test_a_broken_notebook_is_refused(text):
    with pytest.raises(BellmanError, match="not a notebook"):
        sb.check_derivation(text, file="hw.ipynb")


def test_plain_text_homework():
    text = """Question 1
V(s) = E[G_t | S_t = s]    (definition)
     = E[R_{t+1} + gamma*G_{t+1} | S_t = s]
     = E[R_{t+1} + V(S_{t+1}) | S_t = s]
"""
    assert placed(text) == [(2, "proved"), (3, "proved"), (4, "refuted")]


def test_an_unread_formula_has_a_place_and_stops_nothing():
    first, second = sb.check_derivation(f"$$v(s) = \\oddity$$\n\nAlso\n$${TRUE}$$").steps
    assert (first.verdict, second.verdict) == ("unread", "proved")
    assert r"\oddity is not defined (line 1, column 10)" in first.message


def test_a_hypothesis_in_prose_lasts_for_its_section():
    claim = r"$$T^\pi u \le T^\pi w$$"
    text = f"# First\n\nSuppose that $u \\le w$. Then\n{claim}\n\n# Next\n\nAlways\n{claim}"
    _, inside, outside = sb.check_derivation(text).steps
    assert (inside.verdict, outside.verdict) == ("proved", "questioned")
    assert inside.hypotheses


def test_a_greedy_policy_in_prose():
    claim = r"$$Q^\pi(s, \pi'(s)) \ge V^\pi(s)$$"
    assert verdicts(claim) == ["refuted"]
    assert verdicts(rf"Let $\pi'$ be greedy with respect to $Q^\pi$. Then {claim}") == ["proved"]


def test_a_range_of_rewards_in_prose():
    text = r"Assume $r(s,a) \in [0, 1]$. Then $$V^\pi(s) \le \frac{1}{1-\gamma}$$"
    assert verdicts(text) == ["proved"]


def test_nothing_is_refuted_under_an_unread_assumption():
    assert verdicts(f"$${FALSE}$$", assume=[r"\oddity(\pi) = 1"]) == ["unread"]


@pytest.mark.parametrize(("index", "verdict"), [("t", "proved"), ("t+1", "refuted")])
def test_reward_index(index, verdict):
    assert verdicts(r"$$G_t = R_t + \gamma G_{t+1}$$", reward_index=index) == [verdict]


SOLVING = r"""$$V(s_0) = 0.5 + 0.5\gamma V(s_0)$$
$$(1 - 0.5\gamma) V(s_0) = 0.5$$
$$V(s_0) = \frac{@}{2 - \gamma}$$"""


def test_solving_line_by_line_rests_on_the_first_line():
    assert verdicts(SOLVING.replace("@", "1")) == ["assumed", "proved", "proved"]
    assert verdicts(SOLVING.replace("@", "2")) == ["assumed", "proved", "refuted"]


def test_a_model_settles_facts_about_it():
    assert verdicts(SOLVING.replace("@", "1"), model=TWO_STATE) == ["proved"] * 3
    rounded = r"With $\gamma = 0.9$, $$V(s_0) \approx @$$"
    assert verdicts(rounded.replace("@", "0.909"), model=TWO_STATE) == ["proved"]
    assert verdicts(rounded.replace("@", "0.919"), model=TWO_STATE) == ["refuted"]


@pytest.mark.parametrize(
    "slip",
    [
        FALSE,
        r"G_t = R_{t+1} + G_{t+1}",
        r"q_\pi(s,a) = r(s,a) + \gamma \sum_{s'} p(s'|s,a) v_\pi(s)",
        r"V^*(s) \le V^\pi(s)",
    ],
)
def test_a_suggested_repair_is_true(slip):
    (step,) = sb.check_derivation(f"$${slip}$$").to_dict()["steps"]
    assert step["verdict"] == "refuted"
    assert verdicts(f"$${step['suggestion']}$$") == ["proved"]


@pytest.mark.parametrize(
    "text",
    [
        r"V^\pi(s) = \mathbb{E}_\pi[G_0 \mid S_t = s, S_{t-1}, \dots, S_0]",
        r"\mathbb{E}[G_t \mid S_t, \dots, S_{t+3}] = \mathbb{E}[G_t \mid S_t, S_{t+3}]",
        r"V^\pi_M(s) = V^\pi_{M'}(s)",
        r"\bar r(s,a) + 0 = r(s,a)",
        r"V^\pi(s) = \int_0^1 \pi(a|s) Q^\pi(s,a) da",
    ],
)
def test_a_synonym_is_not_taken_where_it_could_change_the_meaning(text):
    assert "proved" not in verdicts(f"$${text}$$")


@pytest.mark.parametrize(
    "text",
    [
        r"\def\a{\a\a} $$v(s) = \a$$",
        "$$v(s) = " + "(" * 3000 + "1" + ")" * 3000 + "$$",
        "$$v(s) = " + "{" * 3000 + "$$",
        "$$2^{9^{9^9}} = 1$$",
        "$$v(s) = 1e999999999$$",
        r"$$v(s) = \frac{1}{0}$$",
        "$$v(s) = " + r"\sum_a " * 500 + "1$$",
    ],
    ids=lambda text: text[:20],
)
def test_what_is_too_large_is_refused(text):
    assert set(verdicts(text)) == {"unread"}


@pytest.mark.parametrize("unit", ["= 1 + x - x\n", "Then $$v(s) = v(s) + 0$$\n\n"])
def test_a_long_document_is_checked_to_its_end(unit):
    assert verdicts("2 - 1 = 1\n" + unit * 200) == ["proved"] * 201


@pytest.mark.parametrize(
    ("lead", "value", "verdict"),
    [
        (r"For $1/2 < \gamma < 1$:", r"\frac{2\gamma}{1 - \gamma^2}", "proved"),
        (r"For $0 \le \gamma < 1/2$:", r"\frac{2\gamma}{1 - \gamma^2}", "refuted"),
        ("Always", r"\frac{2\gamma}{1 - \gamma^2}", "refuted"),
        (r"Take $\gamma = 0.9$.", r"\frac{180}{19}", "proved"),
        (r"Take $\gamma = 0.2$.", r"\frac{180}{19}", "refuted"),
    ],
)
def test_an_optimal_value_is_judged_where_the_text_puts_the_discount(lead, value, verdict):
    text = rf"{lead} $$V^*(\text{{top}}) = {value}$$"
    report = sb.check_derivation(text, model="derivations/two_loops.yaml")
    assert [step.verdict for step in report.steps] == [verdict]


def test_a_policy_that_is_greedy_in_a_bare_q_is_not_taken_as_optimal():
    text = r"Let $$\pi(s) = \arg\max_a Q(s, a).$$ Then $$V^\pi(s) = V^*(s)$$"
    assert sb.check_derivation(text).steps[-1].verdict == "questioned"


def test_a_step_about_costs_is_not_called_wrong():
    text = r"$$V^*(s) = \min_a [c(s, a) + \gamma \sum_{s'} P(s' | s, a) V^*(s')]$$"
    assert sb.check_derivation(text).steps[0].verdict == "unread"
    assert sb.check_derivation(text.replace("c(", "r(")).steps[0].verdict == "refuted"
