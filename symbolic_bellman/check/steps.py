"""One step of a document, with its verdict and the evidence for it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from ..errors import UnreadableError
from ..logic.kernel.theorems import Theorem
from ..logic.kernel.theory import Theory
from ..logic.terms import Claim, Term
from ..notation import printer
from ..notation.syntax import Name, Node, Relation, children, walk
from ..read.statements import Statement
from ..refute.counterexamples import Counterexample
from ..render.terminal import for_output
from ..search.reasons import OF_MINIMA
from ..source.document import Span
from .echo import echo
from .judging import ALGEBRA, PROVED, Judgement
from .obligations import Obligation


class Cited(str):
    """The label of something that the document itself says: "line 7", with its place."""

    span: Span

    @classmethod
    def at(cls, span: Span, main: str) -> Cited:
        label = cls(span.where + f" of {span.file}" * (span.file != main))
        label.span = span
        return label


@dataclass(frozen=True)
class Step:
    """`left sign right`. A side that could not be parsed is None."""

    span: Span  # of its sign
    at: int  # the same, in the whole document
    text: str  # the line of the source that has its sign
    sign: str
    left: Node | None
    right: Node | None
    first: bool  # whether it starts its chain
    verdict: str
    rules: tuple[str, ...]
    message: str
    hypotheses: tuple[str, ...]  # what it rests on
    guesses: tuple[str, ...]  # the meanings that it needed, and the document did not give
    cause: str  # of an unread step, without its place
    counterexample: Counterexample | None
    suggestion: Node | None  # the step as it would be true
    marked: tuple[str, int, int]  # the source line, and the columns of the part that is in question
    terms: tuple[Term, ...]  # the two sides, as they were understood
    claim: Claim | None  # what was decided of them
    theory: Theory | None  # and all that was assumed at its place
    theorem: Theorem | None
    reward_index: int

    def __str__(self) -> str:
        return for_output(f"line {self.line}: {self.verdict}: {self.message}")

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def read_as(self) -> str:
        sides = (printer.text(echo(term, self.reward_index)) for term in self.terms)
        return f" {self.sign} ".join(sides)

    def to_dict(self, reading: bool = False) -> dict[str, Any]:
        return {
            **self.span.to_dict(),
            "text": self.text,
            "verdict": self.verdict,
            "rules": list(map(str, self.rules)),
            "message": self.message,
            "hypotheses": list(map(str, self.hypotheses)),
            "guesses": list(self.guesses),
            "counterexample": self.counterexample and self.counterexample.to_dict(),
            "suggestion": self.suggestion and printer.latex(self.suggestion),
            **({"read_as": self.read_as} if reading or self.span.page else {}),
        }


def step_for(
    statement: Statement, n: int, obligation: Obligation | None, found: Judgement, reward_index: int
) -> Step:
    chain, text = statement.chain, statement.document.text
    at = chain.signs[n].at if chain.signs else chain.at
    left, right = (
        None if isinstance(x, UnreadableError) else x for x in (chain.sides[n], chain.sides[n + 1])
    )
    rules, hypotheses, message = found.rules, found.hypotheses, found.message
    if found.verdict == PROVED:
        named = _opened(obligation) if obligation else []
        premises = obligation.premises if obligation else []
        hypotheses = tuple(
            dict.fromkeys([*hypotheses, *(x for x in premises if not x.startswith("definition"))])
        )
        named += [x for x in premises if x not in hypotheses]
        if _is_about_minima(left, right):
            rules = tuple(OF_MINIMA.get(rule, rule) for rule in rules)
        own = [x for x in rules if x not in hypotheses and (x != ALGEBRA or not named)] + named
        rules = tuple(dict.fromkeys([*own, *hypotheses]))
        message = ", ".join(dict.fromkeys(own)) or ALGEBRA
        message += f"; rests on {', '.join(hypotheses)}" if hypotheses else ""
    elif error := found.obstacle:
        where = text.span(error.offset) if error.offset is not None else None
        message = error.cause + (f" ({where.where}, column {where.column})" if where else "")
    return Step(
        text.span(at),
        at,
        text.line_at(at)[0].strip(),
        chain.signs[n].kind if chain.signs else "",
        left,
        right,
        n == 0,
        found.verdict,
        rules,
        message,
        hypotheses,
        tuple(obligation.guesses) if obligation else (),
        found.obstacle.cause if found.obstacle else "",
        found.counterexample,
        found.suggestion,
        _marked(statement, at, found.marked or _changed(left, right, found.suggestion)),
        obligation.terms if obligation else (),
        obligation.claim if obligation else None,
        obligation.theory if obligation else None,
        found.theorem,
        reward_index,
    )


def _is_about_minima(*sides: Node | None) -> bool:
    """The kernel has only maxima: min f is −max(−f)."""
    parts = [part for side in sides if side for part in walk(side)]
    names = {x.text if isinstance(x, Name) else getattr(x, "sign", "") for x in parts}
    return bool(names & {"min", "inf"}) and not names & {"max", "sup", "‖"}


def _opened(obligation: Obligation) -> list[str]:
    """The definitions that one side uses and the other does not."""
    left, right = (notes.definitions for notes in obligation.notes)
    return [name for name in {**left, **right} if (name in left) != (name in right)]


def _changed(left: Node | None, right: Node | None, repaired: Relation | None) -> Node | None:
    """The smallest part that a repair changes or, with none, that the step itself does."""
    if not left or not right:
        return None
    own, other = (
        (left, repaired.sides[0])
        if repaired and repaired.sides[0] != left
        else (right, repaired.sides[1] if repaired else left)
    )
    while type(own) is type(other) and len(children(own)) == len(children(other)):
        pairs = [(a, b) for a, b in zip(children(own), children(other), strict=True) if a != b]
        if len(pairs) != 1 or not any(isinstance(x, Name) for x in walk(pairs[0][0])):
            break
        own, other = pairs[0]
    return None if own == other else own


def _marked(statement: Statement, sign: int, node: Node | None) -> tuple[str, int, int]:
    """From the node's first letter to its last, as far as its line goes; or else the sign."""
    names = [x for x in walk(node) if isinstance(x, Name) and x.at is not None] if node else []
    places = [x.at or 0 for x in names] or [sign]
    line, start = statement.document.text.line_at(min(places))
    end = min(start + max(places) - min(places), len(line) - 1)
    last = re.match(r"(?:\\?[A-Za-z]+|.)[')\]}]*", line[end:])
    return line, start, end + (last.end() if last else 1)
