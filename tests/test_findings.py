"""Which false lines are errors, which are questions, and which are neither."""

import pytest
from checks import FINDINGS, last, verdicts

import symbolic_bellman as sb

Q_LEARNING = r"Q(s,a) ARROW Q(s,a) + \alpha [r + \gamma \max_{a'} Q(s',a') - Q(s,a)]"
TD = r"V(S_t) ARROW V(S_t) + \alpha [R_{t+1} + \gamma V(S_{t+1}) - V(S_t)]"


@pytest.mark.parametrize(
    ("claim", "condition"),
    [
        (r"v_\pi(s) = \max_a q_\pi(s,a)", "optimal"),
        (r"q_\pi(s,a) = q_*(s,a)", "optimal"),
        (r"G_t = R_{t+1} + G_{t+1}", "γ = 1"),
    ],
)
def test_a_line_that_is_only_false_in_general_is_questioned(claim, condition):
    report = sb.check_derivation(f"In the setting of this chapter we have\n$${claim}$$")
    (step,) = report.steps
    assert (step.verdict, report.status) == ("questioned", 3)
    assert condition in step.message.partition("holds if")[2]
    assert step.counterexample
    assert verdicts(f"$${claim}$$") == ["refuted"]


def test_a_slip_in_a_chain_is_refuted_among_prose():
    text = r"""Conditioning on the first step gives
$$q_\pi(s,a) = E_\pi[R_{t+1} + \gamma v_\pi(S_{t+1}) | S_t = s, A_t = a]
= r(s,a) + \gamma \sum_{s'} p(s'|s,a) v_\pi(s)$$"""
    assert verdicts(text) == ["proved", "refuted"]


def test_a_denied_claim_is_no_finding():
    text = r"It is not true that $$v_\pi(s) = \max_a q_\pi(s,a)$$ But $$v_\pi(s) \le v_*(s)$$"
    assert verdicts(text) == ["proved"]


@pytest.mark.parametrize("lead", ["The update is", "La mise à jour est", "Päivitys on", "更新为"])
@pytest.mark.parametrize("rule", [Q_LEARNING, TD], ids=["Q-learning", "TD"])
def test_an_update_with_an_equals_sign_is_no_error(lead, rule):
    assert verdicts(f"{lead}\n$${rule.replace('ARROW', '=')}$$") == ["defined"]


def test_a_definition_by_argmax_is_no_error():
    assert verdicts(r"The next policy is $$\pi'(s) = \arg\max_a q_\pi(s,a)$$") == ["defined"]


@pytest.mark.parametrize("arrow", [r"\leftarrow", "="])
@pytest.mark.parametrize(
    ("rule", "old", "new", "name"),
    [
        (Q_LEARNING, "- Q(s,a)", "+ Q(s,a)", "Q-learning"),
        (Q_LEARNING, "Q(s',a')", "Q(s,a')", "Q-learning"),
        (TD, "- V(S_t)", "+ V(S_t)", "TD(0)"),
    ],
    ids=["sign", "state", "TD sign"],
)
def test_an_update_one_edit_from_the_textbook_is_flagged(rule, old, new, name, arrow):
    text = f"The update is\n$${rule.replace('ARROW', arrow)}$$"
    assert verdicts(text) == ["defined"]
    step = last(text.replace(old, new))
    assert step.verdict in FINDINGS and name in step.message


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (
            r"q_\pi(s,a) = r(s,a) + \gamma \sum_{s'} p(s'|s,a) v_\pi(s')",
            r"q_\pi(s,a) = r(s,a) + \gamma p(s'|s,a) v_\pi(s')",
        ),
        (
            r"q_\pi(s,a) = \sum_{s'} p(s'|s,a) [r(s,a,s') + \gamma v_\pi(s')]",
            r"q_\pi(s,a) = [\sum_{s'} p(s'|s,a) r(s,a,s')] + \gamma v_\pi(s')",
        ),
        (
            r"q_*(s,a) = r(s,a) + \gamma \sum_{s'} p(s'|s,a) \max_{a'} q_*(s',a')",
            r"q_*(s,a) = r(s,a) + \gamma \sum_{s'} p(s'|s,a) \max_{a} q_*(s',a')",
        ),
    ],
    ids=["free index", "early bracket", "wrong bound variable"],
)
def test_a_variable_outside_its_operator_is_refuted_among_prose(right, wrong):
    assert verdicts(f"Looking one step ahead, we get\n$${right}$$") == ["proved"]
    step = last(f"Looking one step ahead, we get\n$${wrong}$$")
    assert step.verdict == "refuted"
    assert "s'" in step.message or "a'" in step.message


@pytest.mark.parametrize(
    "claim",
    [
        "E[XY] = E[X]E[Y]",
        r"0.3 + 0.5 \times 1.4 = \mathbf{6.5}",
        r"\frac{d}{d\gamma} \gamma^2 = \gamma",
    ],
)
@pytest.mark.parametrize("lead", ["", "It follows that "])
def test_what_is_false_outside_the_theory_is_not_accepted(lead, claim):
    (verdict,) = verdicts(f"{lead}$${claim}$$")
    assert verdict not in ("proved", "defined")


@pytest.mark.parametrize(
    "text",
    [
        r"A policy is soft where it has $$\pi(a|s) > 0$$",
        r"The controller minimises its loss, so $$V^*(s) = \min_a Q^*(s,a)$$",
        r"In the undiscounted case $\gamma$ drops out: $$G_t = R_{t+1} + G_{t+1}$$",
        r"Each step pays 1, so $$G_t = R_{t+1} + \gamma G_{t+1} = 1 + \gamma G_{t+1}$$",
        r"With two actions, $$V^*(s) = \max_a Q^*(s,a) = \max\{Q^*(s,a_1), Q^*(s,a_2)\}$$",
        r"The episode then ends: $$4 + 0.9 \cdot 2 + 0 + \dots = 5.8$$",
        r"The plan is scored by $$J = \min_{u_k} \sum_{i=0}^\infty \gamma^i c(u_{k+i})$$",
        r"The states pay $R(0) = 0.2, R(1) = -0.1, R(2) = 0$ on entry.",
        r"Is it so? $$G_t \stackrel{?}{=} R_{t+1} + G_{t+1}$$",
        r"Fill in: $$G_t = R_{t+1} + \underline{\phantom{\gamma}} G_{t+1}$$",
        r"The area is $$2 + 2 = 2 \text{ squared}$$",
        r"There are $3^{40} \approx 10^{19}$ policies.",
        r"Thus $$J(\mu) = E_{s_t \sim d_t}[\sum_{t=0}^\infty \gamma^t r(s_t)]$$",
        r"The loss is $$L = \sum_{(s,a) \in B} \rho \hat{A}$$",
        "| Sum | Result |\n| --- | --- |\n| $0.5 + 0.5 = 2 - 1$ | $+1$ |",
        r"Write $$G^\pi(s) = G_0 \quad \Big| \quad S_0 = s$$ So $$v_\pi(s) = E[G^\pi(s)]$$",
        "The mean mark is (40 + 80 + 90) / 3 = 70 / 100",
        "Which is right?\n\na) V*(s) = Σ_a Q*(s,a)\nb) V*(s) = max_a Q*(s,a)\nc) Neither\n",
    ],
)
def test_a_line_that_is_right_in_its_context_is_not_refuted(text):
    steps = sb.check_derivation(text, file="notes.md").steps
    assert steps and "refuted" not in {step.verdict for step in steps}


@pytest.mark.parametrize(
    "text",
    [
        r"When $\gamma < 1$, we have $$V^*(s) = \min_a Q^*(s,a)$$",
        r"Under the Markov assumption, $$V^\pi(s) = \sum_a Q^\pi(s,a)$$",
        r"当前状态的价值为 $$V^\pi(s) = \sum_a Q^\pi(s,a)$$",
        r"Without assuming $\pi = \pi^*$, we have $$V^\pi(s) = \max_a Q^\pi(s,a)$$",
        r"Let us compute the value: $$V^\pi(s) = \sum_a \pi(a|s) r(s,a)$$",
        r"Let $V$ be an arbitrary function. Then $$V(s) = \sum_a \pi(a|s) Q^\pi(s,a)$$",
        r"Let $\pi$ be a stochastic policy. Then $$V^\pi(s) = Q^\pi(s, \pi(s))$$",
        r"Assume $x \ge 0$. Now assume $x \le 0$. Then $$|x| = x$$",
        r"Let $\alpha > 1$. Then $$\alpha^2 \le \alpha$$",
        r"Let $\gamma = 0.99$. Then $$\frac{1}{1-\gamma} = \frac{1}{1-0.999}$$",
        r"Suppose $v_\pi(s) = v_*(s)$ for some state. Then $$v_\pi = v_*$$",
        r"Define $G_{h:h} = V(S_h)$. Then $$G_{t:t+n} = V(S_{t+n})$$",
        r"$$\sum_{i=1}^n V(s'_i) = n V(s'_i)$$",
        r"$$E[X_1 X_2] = E[X_1] E[X_2]$$",
        r"$$\max_{\pi \in \Pi_\theta} V^\pi(s) = V^*(s)$$",
        r"$$\phi(s) \phi(s)^\top = \phi(s)^\top \phi(s)$$",
        r"$$1 + 0.9 + 0 + 0 + \dots = 10$$",
        r"$$0.4 = 0$$",
        r"$$2 + 3 = 5 \text{ squared}$$",
        r"$$3^{40} \approx 10^{20}$$",
        r"Here $w$ depends on $a$: $$\sum_a \pi(a|s) w Q(s,a) = w \sum_a \pi(a|s) Q(s,a)$$",
        r"$$G_t = R_{t+1} + \gamma G_{t+1} \quad \text{and therefore} \quad G_t = G_{t+1}$$",
    ],
)
def test_a_false_line_is_not_accepted(text):
    report = sb.check_derivation(text, file="notes.md")
    assert report.steps[-1].verdict not in ("proved", "defined")


def test_a_lost_discount_is_refuted_whatever_special_case_is_named():
    text = r"""Until a terminal state,
    $$v_\pi(s) = E_\pi[R_{t+1} + \gamma v_\pi(S_{t+1}) | S_t = s]
    = \sum_a \pi(a|s) \sum_{s',r} p(s',r|s,a) [r + v_\pi(s')]$$"""
    assert verdicts(text) == ["proved", "refuted"]
