"""Proofs that rest on a usual reading which the text rules out."""

from __future__ import annotations

from ..logic.terms import END, mentions, parts
from ..notation.syntax import Enclosed, walk
from ..read.expressions import EPISODE_END
from ..read.statements import Statement
from ..source import cues
from .obligations import Obligation


def misreading(obligation: Obligation, statement: Statement) -> str | None:
    words, gap = statement.before[-160:], obligation.claim.gap
    norms = (x for node in obligation.nodes for x in walk(node) if isinstance(x, Enclosed))
    if cues.OTHER_NORM.search(statement.lead) and any(x.sign == "‖" for x in norms):
        return "the text speaks of a norm other than the largest entry"
    capitals = {name for name in obligation.constants if name.isupper()}
    if len(capitals) > 1 and cues.MATRIX.search(words):
        return f"{' and '.join(sorted(capitals))} may be matrices"
    if cues.ENDLESS.search(words) and any(EPISODE_END in x.definitions for x in obligation.notes):
        return "T is read as the end of the episode, and the text speaks of none"
    means = (x for x in parts(gap) if x.op == "E" and not mentions(x, "series"))
    if any(x.op == "pow" and END in x.free for mean in means for x in parts(mean)):
        return "T may be random"
    return None
