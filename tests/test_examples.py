"""An example's numbers are carried into its substitutions."""

import pytest
from checks import FINDINGS, last, steps, verdicts

DATA = {
    "formulas": "We are given\n$$\\gamma = 0.5$$\n$$V(A) = 4$$\n$$V(B) = 10$$",
    "inline": r"Take $\gamma = 0.5$, with $V(A) = 4$ and $V(B) = 10$.",
    "words": "The discount factor is 0.5. We have $V(A) = 4$ and $V(B) = 10$.",
    "table": "Let $\\gamma = 0.5$.\n\n| $s$ | $V(s)$ |\n| --- | --- |\n| A | 4 |\n| B | 10 |",
}


@pytest.mark.parametrize("source", DATA)
def test_the_data_are_substituted(source):
    text = DATA[source] + "\n\nThe error is\n$$1 + \\gamma V(B) - V(A) = 1 + 0.5 \\times @$$"
    found = verdicts(text.replace("@", "10 - 4 = 2"), file="a.md")
    assert found[-2:] == ["proved", "proved"] and not set(found) & set(FINDINGS)
    substitution, arithmetic = steps(text.replace("@", "8 - 4 = 1"), file="a.md")[-2:]
    assert substitution.verdict not in ("proved", "defined") and arithmetic.verdict == "proved"
    assert "10" in substitution.message


@pytest.mark.parametrize("state", ["3", r"\text{low battery}", "s_2"])
def test_a_state_may_be_a_number_or_a_phrase(state):
    text = rf"Let $\gamma = 0.5$ and $V({state}) = 6$. Then $$1 + \gamma V({state}) = @$$"
    assert last(text.replace("@", "4")).verdict == "proved"
    assert last(text.replace("@", "5")).verdict in FINDINGS


def test_each_example_has_its_own_numbers():
    example = (
        "## Example {0}\n\nLet $\\gamma = 0.5$ and $V(A) = {0}$. Then $$\\gamma V(A) = {1}$$\n\n"
    )
    assert verdicts(example.format(2, 1) + example.format(4, 2)) == ["defined", "proved"] * 2
    assert last(example.format(2, 1) + example.format(4, 1)).verdict in FINDINGS


def test_numbers_do_not_outlive_their_example():
    first = "## Example 1\n\nLet $V(A) = 2$ and $V(B) = 3$.\n\n"
    claim = "Then $$V(A) + V(B) = 5$$"
    assert last(first + claim).verdict == "proved"
    assert last(f"{first}## Example 2\n\n{claim}").verdict != "proved"


@pytest.mark.parametrize(
    ("result", "verdict"),
    [("= 0.75", "proved"), (r"= \mathbf{0.75}", "proved"), (r"= \boxed{0.95}", "refuted")],
)
def test_arithmetic_is_asserted_among_prose(result, verdict):
    assert verdicts(rf"The target is $$0.25 + 0.5 \times 1 {result}$$") == [verdict]
