"""A hypothesis is used, listed, and ends with its part of the document."""

import pytest
from checks import FINDINGS, last, steps, tex, verdicts

import symbolic_bellman as sb

HYPOTHESES = {
    "order": (r"Suppose that $u \le w$.", r"T^\pi u \le T^\pi w"),
    "no future": (r"Suppose $\gamma = 0$.", r"q_\pi(s,a) = r(s,a)"),
    "no discount": (r"Suppose $\gamma = 1$.", r"G_t = R_{t+1} + G_{t+1}"),
    "deterministic": (r"Let $\pi$ be deterministic.", r"\sum_a \pi(a|s)^2 = 1"),
    "range": (r"Assume $r(s,a) \in [0, 1]$.", r"v_\pi(s) \le \frac{1}{1 - \gamma}"),
}
# IN is the hypothesis and its consequence. OUT is the consequence alone.
PARTS = {
    "section": tex("\\section{One}\nIN\n\\section{Two}\nOUT"),
    "lemma": tex("\\begin{lemma}\nIN\n\\end{lemma}\nOUT"),
    "item": tex("\\begin{enumerate}\n\\item IN\n\\item OUT\n\\end{enumerate}"),
    "heading": "## One\n\nIN\n\n## Two\n\nOUT",
    "heading after a fence": "## One\n\n```{math}\n1 + 1 = 2\n```\n\nIN\n\n## Two\n\nOUT",
    "exercise": "**Exercise 1.** IN\n\n**Exercise 2.** OUT",
    "MyST lemma": ":::{prf:lemma}\nIN\n:::\n\nOUT",
    "MyST lemma with a fence": "::::{prf:lemma}\nIN\n```math\n1 + 1 = 2\n```\n::::\n\nOUT",
    "Quarto lemma": "::: {#lem-one}\nIN\n:::\n\nOUT",
}


def assert_it_ends(part, hypothesis):
    sentence, claim = HYPOTHESES[hypothesis]
    text = PARTS[part].replace("IN", f"{sentence} Then\n$${claim}$$")
    found = steps(text.replace("OUT", f"We have\n$${claim}$$"))
    inside, outside = (step for step in found if claim in step.text)
    assert inside.verdict == "proved" and inside.hypotheses
    assert outside.verdict in FINDINGS


@pytest.mark.parametrize("hypothesis", HYPOTHESES)
def test_each_kind_of_hypothesis_ends_with_its_section(hypothesis):
    assert_it_ends("heading", hypothesis)


@pytest.mark.parametrize("part", PARTS)
def test_each_kind_of_part_ends_a_hypothesis(part):
    assert_it_ends(part, "no future")


def test_a_value_does_not_reach_the_section_round_its_lemma():
    claim = r"$$v_\pi(s) = E_\pi[R_{t+1} + 0.5 G_{t+1} | S_t = s]$$"
    lemma = r"\begin{lemma} Suppose $\gamma = 0.5$. @ \end{lemma}"
    assert last(tex(lemma.replace("@", f"Then {claim}"))).verdict == "proved"
    assert last(tex(f"{lemma.replace('@', '')} We have {claim}")).verdict != "proved"


def test_a_discount_in_the_words_of_a_tex_file_is_not_contradicted():
    claim = r"E_\pi[R_{t+1} + \gamma v_\pi(S_{t+1}) | S_t = s, A_t = a] = q_*(s,a)"
    assert last(tex(f"Suppose γ = 0. Then $${claim}$$")).verdict != "refuted"


def test_a_subsection_inherits():
    sentence, claim = HYPOTHESES["no future"]
    assert last(f"# One\n\n{sentence}\n\n## Below\n\nThen $${claim}$$").verdict == "proved"


def test_a_lemma_and_its_proof_succeed_and_name_the_hypothesis():
    sentence, claim = HYPOTHESES["order"]
    proof = r"$$T^\pi w - T^\pi u = \gamma P^\pi (w - u) \ge 0$$"
    body = f"\\begin{{lemma}}\n{sentence}\nThen $${claim}$$\n\\end{{lemma}}\n"
    report = sb.check_derivation(tex(f"{body}\\begin{{proof}}\n{proof}\n\\end{{proof}}"))
    assert report.status == 0
    assert report.steps[-1].hypotheses == ("line 4",)


def test_a_displayed_hypothesis_is_defined():
    text = "Suppose that\n$$u \\le w.$$\nThen\n$$T^\\pi u \\le T^\\pi w.$$"
    assert verdicts(text) == ["defined", "proved"]
    assert last(text).hypotheses == ("line 2",)


def test_a_goal_is_no_hypothesis():
    claim = r"$$v_*(s) \le v_\pi(s)$$"
    found = verdicts(f"Show that {claim}\n\nWe have {claim}")
    assert len(found) == 2 and not {"proved", "defined"} & set(found)


@pytest.mark.parametrize(
    ("value", "claim"), [(0, r"G_t = R_{t+1} + G_{t+1}"), (1, r"G_t = R_{t+1}")]
)
def test_a_stated_discount_does_not_excuse_what_is_false_of_it(value, claim):
    assert last(rf"Suppose $\gamma = {value}$. Then $${claim}$$").verdict in FINDINGS


@pytest.mark.parametrize(
    "claim",
    [
        r"\sum_{k=0}^\infty \gamma^k = \frac{1}{1 - \gamma}",
        r"\lim_{n \to \infty} \gamma^n = 0",
        r"\gamma^2 < \gamma + 1 - \gamma",
    ],
)
def test_what_needs_a_discount_is_not_proved_without_one(claim):
    assert last(f"Then $${claim}$$").verdict == "proved"
    assert last(rf"Suppose $\gamma = 1$. Then $${claim}$$").verdict != "proved"


def test_a_name_may_be_defined_afresh():
    first = "## Prediction\n\nDefine $$\\delta_t = R_{t+1} + \\gamma V(S_{t+1}) - V(S_t)$$\n\n"
    second = r"Define $$\delta_t = R_{t+1} + \gamma Q(S_{t+1}, A_{t+1}) - Q(S_t, A_t)$$"
    use = r"Then $$\delta_t + Q(S_t, A_t) = R_{t+1} + \gamma Q(S_{t+1}, A_{t+1})$$"
    assert verdicts(f"{first}## Control\n\n{second}\n{use}") == ["defined", "defined", "proved"]


def test_a_stated_definition_is_not_outvoted():
    usual = "Then $$G_t = R_{t+1} + \\gamma G_{t+1}$$\n" * 3
    found = verdicts(r"Define $$G_t := \sum_{k=0}^\infty \gamma^k R_{t+k}$$" + f"\n{usual}")
    assert len(found) == 4 and "proved" not in found[1:]
