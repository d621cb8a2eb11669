"""Proofs as arguments. The proofs and their fair marks are model-written."""

import pytest
from flint import fmpq

import symbolic_bellman as sb
from symbolic_bellman.grading.proof.linear import CONSTANT, Row, are_contradictory
from symbolic_bellman.grading.proof.task import ProofTask
from symbolic_bellman.source.opening import opened

CONTRACTION = ProofTask(r"\|T^\pi u - T^\pi w\|_\infty \le \gamma \|u - w\|_\infty")
MONOTONE = ProofTask(r"T^* u \le T^* w", (r"u(s) \le w(s)",))
UNIQUE = ProofTask("u = w", ("T^* u = u", "T^* w = w"))
MATRIX = ProofTask(r"V^\pi = (I - \gamma P_\pi)^{-1} r_\pi")
BACKUP = ProofTask(r"Q^\pi(s,a) = E_\pi[R_{t+1} + \gamma V^\pi(S_{t+1}) | S_t = s, A_t = a]")
SHIFT = ProofTask(
    r"E_\pi[\sum_{k=0}^\infty \gamma^k (R_{t+k+1} + c) | S_t = s] = V^\pi(s) + c/(1-\gamma)"
)
GIVEN = "| S_t = x, A_t = b]"
FULL, PARTIAL, REVIEW = "full", "partial", "review"


@pytest.mark.parametrize(
    ("task", "proof", "fair"),
    [
        (
            CONTRACTION,
            r"$$|T^\pi u(x) - T^\pi w(x)| = \gamma |\sum_y P_\pi(y|x) (u(y) - w(y))| "
            r"\le \gamma \|u - w\|_\infty$$ Now take the maximum.",
            FULL,
        ),
        (
            CONTRACTION,
            r"$$\|T^\pi u - T^\pi w\|_\infty = \gamma \|P_\pi (u - w)\|_\infty$$",
            REVIEW,
        ),
        (CONTRACTION, r"$$3\|T^\pi u - T^\pi w\|_\infty \le 3\gamma \|u - w\|_\infty$$", PARTIAL),
        (CONTRACTION, r"$$|T^\pi u(s) - T^\pi w(s)| \le \gamma \|u - w\|_\infty$$", PARTIAL),
        (MONOTONE, r"By monotonicity, $T^* w - T^* u \ge 0$.", PARTIAL),
        (
            UNIQUE,
            r"$$\|u - w\|_\infty = \|T^* u - T^* w\|_\infty \le \gamma \|u - w\|_\infty$$ So $u "
            r"= w$.",
            FULL,
        ),
        (UNIQUE, r"$$u = T^* u = T^* w = w$$", PARTIAL),
        (
            MATRIX,
            r"$$V^\pi - \gamma P_\pi V^\pi = r_\pi$$ $$V^\pi = (I - \gamma P_\pi)^{-1} r_\pi$$",
            FULL,
        ),
        (
            BACKUP,
            rf"$$Q^\pi(x,b) = E_\pi[G_t {GIVEN}$$ $$Q^\pi(x,b) = E_\pi[R_{{t+1}} + \gamma "
            rf"G_{{t+1}} {GIVEN}$$"
            rf" $$Q^\pi(x,b) = E_\pi[R_{{t+1}} + \gamma V^\pi(S_{{t+1}}) {GIVEN}$$",
            FULL,
        ),
        (
            SHIFT,
            r"Let $c = 0$. Then $$E_\pi[\sum_{k=0}^\infty \gamma^k (R_{t+k+1} + c) "
            r"| S_t = s] = V^\pi(s)$$",
            PARTIAL,
        ),
    ],
)
def test_fair_marks(task, proof, fair):
    share, message, review, _ = task.marked(opened(proof))
    assert (REVIEW if review else FULL if share == 1 else PARTIAL) == fair, message


RETURN = ProofTask(r"G_t = R_{t+1} + \gamma G_{t+1}")
PEELED = (
    r"$$G_t = R_{t+1} + \gamma \sum_{j=0}^\infty \gamma^j R_{t+2+j} = R_{t+1} + \gamma G_{t+1}$$"
)
SLIP = r"$G_t = \gamma R_{t+1} + \gamma G_{t+1}$"
HALF = (
    r"$$T^\pi w(x) - T^\pi u(x) = \gamma \sum_y P_\pi(y|x) (w(y) - u(y)) "
    r"\le \gamma \|u - w\|_\infty$$"
)
BACKED_UP = r"r(s,b) + \gamma \sum_y P(y|s,b)"
SCALED = ProofTask(r"\sum_{k=0}^\infty \gamma^k (c R_{t+k+1} + 1) = c G_t + 1/(1-\gamma)")
SERIES = ProofTask(r"\sum_{k=0}^\infty \gamma^k = 1/(1-\gamma)")
TOWARDS = ProofTask(r"\|T^\pi u - V^\pi\|_\infty \le \gamma \|u - V^\pi\|_\infty")
REPEATED = ProofTask(r"\|(T^*)^n u - V^*\|_\infty \le \gamma^n \|u - V^*\|_\infty")


@pytest.mark.parametrize(
    ("task", "proof", "fair"),
    [
        (RETURN, PEELED, FULL),
        (RETURN, f"I first thought {SLIP}. Properly: {PEELED}", FULL),
        (RETURN, f"{PEELED} My neighbour has {SLIP}.", REVIEW),
        (RETURN, f"Since {SLIP}, {PEELED}", PARTIAL),
        (RETURN, rf"{PEELED} Without discounting, $G_t = R_{{t+1}} + G_{{t+1}}$.", FULL),
        (RETURN, f"{PEELED} I can't justify the first step.", REVIEW),
        (RETURN, rf"Let $\gamma = 0.8$. {PEELED}", REVIEW),
        (RETURN, f"I only consider deterministic rewards. {PEELED}", REVIEW),
        (RETURN, f"Assume ${RETURN.claim}$. {PEELED}", REVIEW),
        (RETURN, r"$$G_{t+1} = R_{t+2} + \gamma G_{t+2}$$", PARTIAL),
        (
            ProofTask(r"V^\pi(s) \le 0", (r"R_t \le 0",)),
            r"$$V^\pi(s) = r_\pi(s) + \gamma \sum_y P_\pi(y|s) V^\pi(y) \le r_\pi(s) \le 0$$",
            REVIEW,
        ),
        (CONTRACTION, HALF, REVIEW),
        (CONTRACTION, f"{HALF} The other sign is similar.", FULL),
        (
            CONTRACTION,
            r"Put $M = \|u - w\|_\infty$. As $w \le u + M$, $T^\pi w \le T^\pi (u + M) = T^\pi u "
            r"+ \gamma M$. Now swap them.",
            FULL,
        ),
        (
            MONOTONE,
            rf"$${BACKED_UP} u(y) \le {BACKED_UP} w(y)$$ Hence $T^* u(s) \le T^* w(s)$.",
            FULL,
        ),
        (
            SCALED,
            r"$$\sum_{k=0}^\infty \gamma^k (c R_{t+k+1} + 1) = c \sum_{k=0}^\infty \gamma^k "
            r"R_{t+k+1} + \sum_{k=0}^\infty \gamma^k = c G_t + 1/(1-\gamma)$$",
            FULL,
        ),
        (SCALED, f"$${SCALED.claim}$$", PARTIAL),
        (
            SERIES,
            r"Let $X = \sum_{k=0}^\infty \gamma^k$. Then $X = 1 + \gamma X$. Solve.",
            FULL,
        ),
        (
            TOWARDS,
            r"$$\|T^\pi u - V^\pi\|_\infty = \|T^\pi u - T^\pi V^\pi\|_\infty \le \gamma "
            r"\|u - V^\pi\|_\infty$$",
            FULL,
        ),
        (TOWARDS, f"It is a fixed point of a contraction, so ${TOWARDS.claim}$.", REVIEW),
        (
            REPEATED,
            r"$$\|(T^*)^n u - V^*\|_\infty \le \gamma \|(T^*)^{n-1} u - V^*\|_\infty$$ And so on.",
            REVIEW,
        ),
    ],
)
def test_the_words_and_the_shape_of_the_argument_count(task, proof, fair):
    test_fair_marks(task, proof, fair)


def test_feedback_tells_each_fault_once_and_briefly():
    wrong = r"\sum_{k=0}^\infty \gamma^k c R_{t+k+1} + 1"
    proof = SCALED.claim.replace(" = ", f" = {wrong} = ")
    message = SCALED.marked(opened(f"$${proof}$$")).message
    assert message.count("is false") == 1 and message.count("at time") <= 6


def test_elimination_tells_strict_from_weak():
    def bounds(sign):  # x ≥ 1, y ≥ x, and y below or at 1
        rows = [
            ({"x": 1, CONSTANT: -1}, "≤"),
            ({"y": 1, "x": -1}, "≤"),
            ({"y": -1, CONSTANT: 1}, sign),
        ]
        return [Row({key: fmpq(c) for key, c in terms.items()}, own) for terms, own in rows]

    assert are_contradictory(bounds("<")) and not are_contradictory(bounds("≤"))


def test_a_counterexample_has_the_sides_as_they_are_written():
    found = sb.check_derivation(r"$$V^\pi(s) \ge V^\pi(s) + 1$$").steps[0].counterexample.to_dict()
    assert int(found["right"]) == int(found["left"]) + 1


def test_an_assumption_about_an_operator_does_not_redefine_it():
    claim = r"$$\|V^* - V^\pi\|_\infty \le 2 \|T^* u - u\|_\infty / (1 - \gamma)$$"
    assert sb.check_derivation(claim, assume=[r"T^\pi u = T^* u"]).status == 0
