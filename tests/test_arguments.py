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
