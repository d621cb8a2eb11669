"""Follows a name that is defined by itself, such as m_k = m_{k−1} + (x_k − m_{k−1})/k."""

from __future__ import annotations

from ..logic.terms import Claim, Term, gap_between, index, offset, parts, rewritten, substitute
from .scope import Recurrence

MOST_STEPS = 6


def unrolled(claim: Claim, recurrence: Recurrence) -> Claim:
    """Each use of the name is opened until it is level with the uses that it leads to."""
    name, body = recurrence
    for _ in range(MOST_STEPS):
        uses = [x for x in _uses(claim.gap, name) if x.free <= claim.free]
        opened = ((x, substitute(body, at)) for x in uses if (at := _match(name, x)) is not None)
        found = next(((x, y) for x, y in opened if _leads_on(x, _uses(y, name), uses)), None)
        if found is None:
            break
        left, right = (rewritten(side, dict([found]).get) for side in (claim.left, claim.right))
        claim = Claim(left, claim.sign, right)
    return claim


def _uses(term: Term, name: Term) -> list[Term]:
    found = (x for x in parts(term) if x.op == "apply" and x.args[0] == name.args[0])
    return [x for x in dict.fromkeys(found) if len(x.args) == len(name.args)]


def _match(pattern: Term, use: Term) -> dict[Term, Term] | None:
    at: dict[Term, Term] = {}
    for expected, actual in zip(pattern.args[1:], use.args[1:], strict=True):
        if expected.op == "var" and expected.sort == actual.sort:
            at.setdefault(expected, actual)
        elif expected.op == actual.op == "index":
            for k in [k for k in expected.args if k not in at][:1]:
                at[k] = gap_between(actual, substitute(gap_between(expected, index(k)), at))
    return at if substitute(pattern, at) == use else None


def _shift(start: Term, end: Term) -> int | None:
    """How far the times move, if they move by a constant."""
    pairs = zip(start.args, end.args, strict=True)
    gaps = [gap_between(b, a) for a, b in pairs if a.op == b.op == "index"]
    return None if any(gap.args for gap in gaps) else sum(map(offset, gaps))


def _leads_on(use: Term, following: list[Term], uses: list[Term]) -> bool:
    steps = (_shift(use, x) or 0 for x in following)
    return any(step * (_shift(use, other) or 0) > 0 for step in steps for other in uses)
