"""Every chain under tests/chains holds, and every broken twin is refuted."""

import pytest
from chain_cases import cases

import symbolic_bellman as sb


@pytest.mark.parametrize("case", list(cases()), ids=lambda case: case.name)
def test_chain(case):
    report = sb.check_derivation(case.text, assume=case.assume)
    assert not report.unread_assumptions
    if case.may_be_questioned:
        assert {"refuted", "questioned"} & {step.verdict for step in report.steps}, str(report)
    else:
        assert report.status == int(case.broken), str(report)
