"""In generated documents nothing false is accepted, and nothing true is refuted."""

import pytest
from document_generator import BOUNDS, FAMILIES, HYPOTHESES, read_back
from exact_worlds import is_true, parse


def test_the_evaluator_confirms_the_laws():
    for first, *rest in FAMILIES:
        assert all(is_true(parse(first), "=", parse(x)) for x in rest)
    for low, high in BOUNDS:
        assert is_true(parse(low[0]), "≤", parse(high[0]))
        assert not is_true(parse(low[0]), "≥", parse(high[0]))


@pytest.mark.parametrize("name", HYPOTHESES)
def test_the_evaluator_needs_a_hypothesis_for_its_consequences(name):
    for left, sign, right in HYPOTHESES[name].consequences:
        assert is_true(parse(left[0]), sign, parse(right[0]), frozenset([name]))
        assert not is_true(parse(left[0]), sign, parse(right[0]))


def test_generated_documents_get_no_wrong_verdict():
    counts, wrong = read_back(range(24))
    assert wrong == []
    true, false = (sum(n for (x, _), n in counts.items() if x is truth) for truth in (True, False))
    assert min(true, false) > 40
    assert counts[True, "proved"] > 0.8 * true
    assert counts[False, "refuted"] > 0.3 * false
    assert counts[False, "refuted"] + counts[False, "questioned"] > 0.8 * false
