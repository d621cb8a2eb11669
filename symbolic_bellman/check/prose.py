"""What the words around a formula say of it, and which inline formulas are only mentions."""

from __future__ import annotations

import re

from ..logic.terms import ACTION, STATE, WHOLE
from ..notation.syntax import Group, Name, Node, Number, Product, is_big, walk
from ..read.symbols import (
    SORTS,
    VALUES,
    letter_of,
    symbol_of,
)
from ..source.chains import Chain

_MARKUP = re.compile(r"\\(?:begin|end|label|ref|eqref)\{[^}]*\}|\\[A-Za-z]+|\\.|[$*_`{}~]")
_FILLER = (
    r"(?: (?:that|also|now|further|moreover|first|for (?:all|every|each|any)(?: \w+)?"
    r"|we have|it holds that))*[ ,:]*$"
)
_SUPPOSING = re.compile(
    r"\b(?:suppos(?:e|ing)|assum(?:e|ing|ption)|hypothesis|premise|let|if|iff|when|whenever|"
    r"once|until|provided|"
    rf"given|such that|s\.t\.|satisf(?:y|ies|ying)|with|solve|solving|setting)\b{_FILLER}"
)
_SUPPOSING_SENTENCE = re.compile(
    r"^ ?(?:now |first )?(?:suppose|assume)\b"
    r"(?!.*\b(?:then|so|hence|show|prove|get|gives?|thus|therefore)\b)"
)
_DEFINING = re.compile(r"\b(?:defin\w+|let|denote|write|set|where|put)\b(?! it follows)")
_BY_DEFINITION = re.compile(r"\b(?:by|from|using|use|with) (?:the |its )?definition")
_CONCLUDING = re.compile(
    r"\b(?:so|hence|thus|therefore|result is|gives?|get|obtain|yields?|implies"
    r"|i\.e\.|that is|solv\w+|rearrang\w+)[ ,:]*$"
)


def words(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", text).lower().split())


def sentence_before(chain: Chain) -> str:
    return re.split(r"(?<!\b[a-z])[.;!?](?: |$)", words(chain.cue))[-1]


def sentence_after(chain: Chain) -> str:
    return re.split(r"(?<!\b[a-z])[.;!?](?: |$)", words(chain.formula.remark))[0]


def supposes(chain: Chain, after_hypothesis: bool) -> bool:
    lead = sentence_before(chain)
    goes_on = after_hypothesis and bool(
        re.fullmatch(r"[ ,]*(?:for (?:all|every|each)[\w ]*)?[ ,]*and(?: that)?", words(chain.cue))
    )
    return goes_on or bool(_SUPPOSING.search(lead) or _SUPPOSING_SENTENCE.search(lead))


def is_local(chain: Chain) -> bool:
    """A case taken without loss of generality holds at one state, not at all."""
    return bool(re.search(r"without loss|w\.?l\.?o\.?g|\bcase\b", words(chain.cue)))


def defines(chain: Chain) -> bool:
    lead = sentence_before(chain)
    return chain.signs[0].kind in "≐≕" or bool(
        _DEFINING.search(lead) and not _BY_DEFINITION.search(lead)
    )


def follows(chain: Chain) -> bool:
    """Whether it is put as a consequence of the formula before it."""
    lead = words(chain.cue)
    return (
        chain.follows or not lead.strip(" ,.:") or bool(_CONCLUDING.search(lead) and len(lead) < 80)
    )


def is_mention(chain: Chain) -> bool:
    """s_t = s, γ = 0.9 and 0 ≤ γ < 1 in running text make no claim."""
    left, *others = chain.sides
    if chain.formula.display or isinstance(left, Exception):
        return False
    nodes = [side for side in chain.sides if not isinstance(side, Exception)]
    if len(nodes) == len(chain.sides) and not any(map(_is_substantial, nodes)):
        named = [node for node in nodes if symbol_of(node)]
        if len(named) == 1 and all(sign.kind in "<≤>≥" for sign in chain.signs):
            return letter_of(named[0]) != "R" or letter_of(left) not in ("R", "r")
    symbol = symbol_of(left)
    if not symbol or symbol.letter in VALUES or len(others) > 1:
        return False
    (right,) = others
    if isinstance(right, Exception) or (isinstance(right, Group) and len(right.items) > 1):
        return not symbol.sub or SORTS.get(symbol.letter) in (STATE, ACTION, WHOLE)
    if SORTS.get(symbol.letter) in (STATE, ACTION, WHOLE) and not (
        symbol.letter in "AT" and (symbol.sup or "pi" in symbol.key)
    ):
        return not any(map(is_big, walk(right)))
    if symbol_of(right):
        return letter_of(right) not in ("G", "R", "r", *VALUES)
    has_names = any(isinstance(x, Name) for x in walk(right))
    return not has_names and sum(isinstance(x, Number) for x in walk(right)) < 3


def _is_substantial(node: Node) -> bool:
    is_number = not any(isinstance(x, Name) for x in walk(node))
    return not is_number and any(
        isinstance(x, Product | Group) or letter_of(x) in VALUES for x in walk(node)
    )
