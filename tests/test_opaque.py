"""A piece that is not understood may stand in a proved step, and refutes nothing."""

import pytest
from checks import last

PIECES = [r"\phi(s)", r"\mathcal{H}(\pi(\cdot|s))", r"\log \pi(a|s)", r"\bonus(s)", "w_k"]


@pytest.mark.parametrize("piece", PIECES)
def test_a_step_that_leaves_the_piece_alone_is_proved(piece):
    step = rf"$$v_\pi(s) + {piece} = \sum_b \pi(b|s) q_\pi(s,b) + {piece}$$"
    assert last(step).verdict == "proved"
    assert last(step.replace(r"\pi(b|s)", "")).verdict not in ("proved", "defined")


@pytest.mark.parametrize(
    "claim",
    [
        r"\sum_a \pi(a|s) \bonus = \bonus",
        r"\sum_a \pi(a|s) \phi(s,a) = \phi(s,a)",
        r"\phi(s) + v_\pi(s) = \phi(s') + v_\pi(s)",
        r"\phi(u(s) + w(s)) = \phi(u(s)) + \phi(w(s))",
        r"\oddity(1 + \gamma) = \oddity + \oddity \gamma",
        r"\log(\gamma + 1) = \log \gamma + \log 1",
        r"\mathbb{E}_\pi[X R_{t+1} | S_t = s] = X \mathbb{E}_\pi[R_{t+1} | S_t = s]",
        r"\max_a \oddity q_\pi(s,a) = \oddity \max_a q_\pi(s,a)",
    ],
)
def test_nothing_is_assumed_of_the_piece(claim):
    assert last(f"It follows that $${claim}$$").verdict not in ("proved", "defined")


@pytest.mark.parametrize("piece", PIECES)
def test_a_value_for_the_piece_is_no_counterexample(piece):
    step = last(rf"It follows that $$v_\pi(s) + {piece} \le v_*(s)$$")
    assert step.verdict not in ("proved", "refuted")
