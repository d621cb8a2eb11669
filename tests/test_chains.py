"""Every chain under tests/chains holds, and every broken twin is refuted."""

import os

import pytest
from chain_cases import cases

import symbolic_bellman as sb


@pytest.mark.parametrize("case", list(cases()), ids=lambda case: case.name)
def test_chain(case):
    if case.slow and not os.environ.get("SLOW_CHAINS"):
        pytest.skip("set SLOW_CHAINS=1 to run it")
    report = sb.check_derivation(case.text, assume=case.assume)
    assert not report.unread_assumptions
    assert report.status == int(case.broken), str(report)
