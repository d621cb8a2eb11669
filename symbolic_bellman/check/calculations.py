"""The head of a worked calculation, as in V(B) = 0 + 0.9 × 10 = 9, says what is worked out."""

from __future__ import annotations

from ..errors import UnreadableError
from ..logic.signature import is_arithmetic
from ..logic.terms import GAMMA, Term, mentions, parts
from ..notation.rounding import numeral
from ..notation.syntax import Sum
from .deciding import EXAMPLE
from .examples import has_numbers
from .judging import ASSUMED, UNREAD
from .links import Decided, Links


def names_a_calculation(links: Links, found: Decided) -> bool:
    """For the first link of a chain."""
    (obligation, judgement), statement = found, links.readings.statement
    chain = statement.chain
    if not links.has_prose or len(chain.signs) < 2 or chain.signs[0].kind != "=":
        return False
    if judgement.verdict not in (ASSUMED, UNREAD) or judgement.hypotheses:
        return False
    terms = links.readings.sides(links.reading).terms
    is_number = [isinstance(x, Term) and is_arithmetic(x) and not x.free for x in terms]
    head, second = chain.sides[:2]
    if not is_number[-1] or isinstance(head, Sum):
        return False
    if isinstance(second, UnreadableError) or numeral(second):
        return False
    if is_number[1] or not isinstance(terms[1], Term):
        return is_number[1] and bool(obligation or not is_number[0])
    is_example = obligation is not None and links.decider.kind(obligation) == EXAMPLE
    discount = links.decider.example.values.get("gamma")
    is_undiscounted = not statement.has_discount if discount is None else discount == 1
    is_particular = is_example or mentions(terms[1], "label") or has_numbers(second)
    return is_particular and (is_undiscounted or _is_weighted(terms[1]))


def _is_weighted(right: Term) -> bool:
    """Whether each later value has a weight, as it must unless γ = 1."""
    terms = right.args if right.op == "add" else ()
    return GAMMA in parts(right) or all(x.op not in ("V", "Q", "G", "max") for x in terms)
