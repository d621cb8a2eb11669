"""Proofs that rest on a usual reading which the text rules out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from ..logic.terms import END, FUNCTION, WHOLE, mentions, parts
from ..notation.syntax import Enclosed, Group, Name, Node, factors_of, spelled, walk
from ..read.context import PI
from ..read.expressions import EPISODE_END
from ..read.statements import Statement
from ..source import cues
from ..source.document import FORMULA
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
    is_acting = any(x.op == "act" and x.args[0] == PI for x in parts(gap))
    if is_acting and cues.STOCHASTIC.search(words) and not cues.DETERMINISTIC.search(words):
        return "π(s) is one action, and the text says that π is stochastic"
    heads = (x for node in obligation.nodes for part in walk(node) for x in factors_of(part)[:-1])
    is_unnamed = any(isinstance(x, Name) and x.text == "E" for x in heads)
    if is_unnamed and cues.BEHAVIOUR.search(words):
        return "the expectation may be under the behaviour policy"
    if (name := _varying(obligation, statement)) and mentions(gap, "E", "P", "pi"):
        return f"{name} is read as a constant, and the text says that it varies"
    means = (x for x in parts(gap) if x.op == "E" and not mentions(x, "series"))
    if any(x.op == "pow" and END in x.free for mean in means for x in parts(mean)):
        return "T may be random"
    return None


def _varying(obligation: Obligation, statement: Statement) -> str | None:
    """The N of "let N be the random number of visits", just before the formula."""
    earlier = reversed(statement.document.formulas[: statement.chain.formula.number][-2:])
    pairs = zip(earlier, reversed(statement.before.split(FORMULA)[1:]), strict=False)
    named = (x.text.strip().lstrip("\\") for x, words in pairs if cues.VARYING.search(words[:60]))
    if not (name := next(named, None)):
        return None

    wholes = {v.name for v in obligation.claim.free if v.sort == WHOLE}
    bare = {v.name for v in obligation.claim.free if v.sort == FUNCTION} & {
        spelled(x) for node in obligation.nodes for x in _uncalled(node)
    }

    return name if name in (obligation.constants | wholes | bare) - {"gamma", "t"} else None


def _uncalled(node: Node) -> Iterator[Node]:
    pairs = (pair for x in walk(node) for pair in pairwise(factors_of(x)))
    return (x for x, following in pairs if not isinstance(following, Group))
