"""What each chain is for, going by where it stands and by the words round it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

from ..errors import UnreadableError
from ..logic.terms import ACTION, STATE, WHOLE
from ..notation.syntax import (
    Group,
    Mark,
    Name,
    Node,
    Number,
    Product,
    Relation,
    Script,
    is_big,
    spelled,
    walk,
)
from ..source import cues
from ..source.chains import Chain
from ..source.delimited import SIGN
from ..source.document import ENVIRONMENT, FORMULA, Document, Part
from .symbols import SORTS, VALUES, letter_of, symbol_of

_SENTENCE_END = re.compile(r"(?<!\b[a-z])(?<!\.\.)[.;!?](?= |$)|[。！？；]|(?<![:：,，¤])\n(?!$|¤)")
_END_IN_TEXT = re.compile(r"(?<!\b[a-z])[.!?](?=\s)|[。！？]|\n\s*\n(?=[A-Z#\\])|\Z")
_FILLER = re.compile(
    r"\b(?:that|also|now|further|moreover|first|we have|it holds|que|dass|что|the|an?|some"
    rf"|(?:for|in|at|pour|para|für|для) (?:{cues.EVERY.pattern})(?: \w+)?(?: ¤)?)\b|[ ,:：，\n]"
)
_CONCLUDES = re.compile(r", *(?:we|one) (?:also )?(?:have|has)")
_NOT_SUPPOSED = re.compile(
    rf"(?:\bnot|n.t|without|never|不) ?(?:\w+ ){{0,2}}(?:{cues.SUPPOSE.pattern})"
)
_AND = re.compile(r"(?:and|et|und|y|e|и|且|和|并且|かつ|、)?")
_OPTIONS = re.compile(r"[?？][*\s]*(?:^[-* (]*(?:[a-eA-E][).]|\[[ x]\]) .*\n\s*){3,}", re.MULTILINE)
THEOREMS = ("theorem", "thm", "lem", "prop", "prp", "cor", "claim")


class Role(Enum):
    ASSERT = "a claim"
    DEFINE = "put as a definition"
    ASSUME = "put as a hypothesis"
    GOAL = "a claim that is still to be shown"
    DENY = "said to be false"
    MENTION = "no claim"


@dataclass(frozen=True)
class Statement:
    chain: Chain
    document: Document
    role: Role = Role.ASSERT
    is_doubtful: bool = False  # a hypothesis only by a word such as "satisfies"
    is_passing: bool = False  # a hypothesis after "if", which does not last like one after "let"

    @property
    def part(self) -> Part:
        return self.chain.formula.part

    @cached_property
    def before(self) -> str:
        return self.document.before(self.chain.formula) + " ¤ " * bool(self.chain.place)

    @cached_property
    def lead(self) -> str:
        """Its sentence, as far as the chain."""
        return (_SENTENCE_END.split(self.before + self.chain.cue)[-1]).strip()

    @cached_property
    def tail(self) -> str:
        """The rest of its sentence."""
        if re.search(r"\.\s*(?:\\end\{\w+\*?\}\s*)*$", self.chain.formula.text):
            return ""
        after = self.document.after(self.chain.formula)
        return _SENTENCE_END.split(re.sub(r"\n.*", "", after, flags=re.DOTALL))[0].strip()

    @property
    def link(self) -> str:
        """The words since the formula before it."""
        return (self.before + self.chain.cue).rpartition(FORMULA)[2].strip(" \n,.:，。：")

    @property
    def follows(self) -> bool:
        """Whether it is put as a consequence of the formula before it."""
        is_drawn = cues.THEN.search(self.link) and len(self.link) < 80
        formula = self.chain.formula
        previous = self.document.formulas[formula.number - 1]
        is_after_step = self.chain.place or (
            formula.number and (previous.display or SIGN.search(previous.text))
        )
        return FORMULA in self.before and bool(is_after_step) and (not self.link or bool(is_drawn))

    @property
    def sentence_end(self) -> int:
        formula = self.chain.formula
        if formula.text.rstrip().endswith("."):
            return formula.end
        return next(_END_IN_TEXT.finditer(self.document.prose, formula.end)).start()

    @cached_property
    def nearby(self) -> str:
        """The last few sentences, the titles above, and the rest of its own sentence."""
        titles = " ".join(part.name for part in self.part.outward())
        return f"{titles}\n{self.before[-350:]} {self.chain.cue} {self.chain.remarks} {self.tail}"

    @property
    def has_discount(self) -> bool:
        """Whether γ is in this chain, or in the formulas round it."""
        at, text = self.chain.formula.end, self.document.text.characters
        near = text[max(at - 1500, 0) : at + 300]
        return "gamma" in near or "γ" in near

    @property
    def is_option(self) -> bool:
        """Whether it is one of the lettered answers to a question of multiple choice."""
        text, at = self.document.text.characters, self.chain.at
        start = max(at - 1000, 0)
        return any(x.start() < at < x.end() for x in _OPTIONS.finditer(text, start, at + 1000))

    def is_within(self, *names: str) -> bool:
        return any(x.kind == ENVIRONMENT and x.name.startswith(names) for x in self.part.outward())


def statements_in(document: Document, chains: Sequence[Chain]) -> list[Statement]:
    """In the order in which they are needed: `..., where δ = ...` before what it explains."""
    found: list[Statement] = []
    last: Statement | None = None
    for chain, following in zip(chains, [*chains[1:], None], strict=False):
        statement = _with_role(Statement(chain, document), last, following)
        is_attached = last and last.part is statement.part and _explains(statement, following)
        found.insert(len(found) - bool(is_attached), statement)
        last = statement
    return found


def _explains(statement: Statement, following: Chain | None) -> bool:
    link = statement.link
    if len(statement.chain.signs) > 2 or FORMULA not in statement.before:
        return False
    if cues.WHERE.fullmatch(link) or link == "with":
        return len(statement.chain.signs) == 1
    is_in_sentence = FORMULA in statement.lead and not statement.tail.strip(" ,.")
    return is_in_sentence and bool(cues.IF.fullmatch(link) or cues.TAKE.fullmatch(link))


def _with_role(statement: Statement, last: Statement | None, following: Chain | None) -> Statement:
    chain, lead = statement.chain, statement.lead
    clause = _after_last(cues.THEN, lead)
    is_long = chain.formula.display and len(chain.signs) > 1 and chain.signs[0].kind in "=≐"
    if statement.tail.startswith(("中的", "の中")):  # the formula is only named
        return statement
    if last and last.role is Role.ASSUME and not is_long and _is_listed_with(last, statement):
        return replace(statement, role=Role.ASSUME, is_passing=last.is_passing)
    if statement.is_within("assum", "hypoth") or _supposes(clause):
        if _NOT_SUPPOSED.search(clause):
            return replace(statement, role=Role.MENTION)
        is_indirect = (
            chain.formula.display and _supposes(clause) and not _is_after(cues.SUPPOSE, clause)
        )
        role = Role.DEFINE if is_long else Role.ASSUME
        return replace(statement, role=role, is_doubtful=is_indirect)
    is_condition = (
        _is_after(cues.IF, clause)
        or cues.IF_AFTER.match(statement.tail)
        or _is_antecedent(statement, following)
    )
    is_perhaps = _is_after(cues.PERHAPS_IF, clause) and clause == lead
    if not is_long and (is_condition or is_perhaps):
        is_lasting = statement.is_within(*THEOREMS) or cues.GOAL.search(lead)
        return replace(
            statement, role=Role.ASSUME, is_passing=not is_lasting, is_doubtful=not is_condition
        )
    if cues.DENY.search(f"{re.split('[,，]', clause)[-1][-80:]} {statement.tail[:80]}"):
        return replace(statement, role=Role.DENY)
    is_asked = any(sign.style == "?" for sign in chain.signs)
    around = f"{statement.link[-100:]} {statement.tail[:80]}"
    if is_asked or cues.DENY.search(lead[-80:]) or cues.PERHAPS_DENY.search(around):
        return replace(statement, role=Role.DENY, is_doubtful=True)
    is_defined = cues.DEFINE.search(clause[-100:]) and not cues.BY_DEFINITION.search(lead)
    if is_defined or statement.is_within("def") or cues.WHERE.fullmatch(statement.link):
        return replace(statement, role=Role.DEFINE)
    if any(sign.kind in "≐≕" for sign in chain.signs[:1]):
        return replace(statement, role=Role.DEFINE)
    return replace(statement, role=Role.GOAL) if cues.GOAL.search(lead) else statement


def _is_listed_with(last: Statement, statement: Statement) -> bool:
    """The B of "suppose A and B" and of "if A, B, then C", but not of "if A, B."."""
    chain, link = statement.chain, statement.link
    joint = _FILLER.sub("", link)
    if FORMULA not in statement.lead or not _AND.fullmatch(joint) or chain.is_implied:
        return False
    if joint or chain.place:
        return True
    goes_on = cues.THEN.search(statement.tail) or statement.tail.lstrip(" ,").startswith(
        (FORMULA, "and")
    )
    return not chain.formula.display and not link and (bool(goes_on) or not last.is_passing)


def _after_last(cue: re.Pattern[str], words: str) -> str:
    return words[max((found.end() for found in cue.finditer(words)), default=0) :]


def _supposes(clause: str) -> bool:
    """ "Suppose" reaches to the end of its clause. "Let" does so only as far as a verb or two."""
    if not cues.SUPPOSE.search(clause):
        return False
    rest = _after_last(cues.SUPPOSE, clause)
    is_spent = FORMULA in rest and not _FILLER.sub("", rest.rpartition(FORMULA)[2])
    is_spent |= rest.strip() in (",", "，") or bool(_CONCLUDES.search(rest))
    if is_spent or cues.GOAL.search(rest) or re.match(r"'s\b|’s\b| us\b| me\b", rest):
        return False
    return not _FILLER.sub("", rest) or (len(rest) < 90 and not re.search(r"[,，]\s*[^ ¤]", rest))


def _is_after(cue: re.Pattern[str], clause: str) -> bool:
    """Whether the cue leads straight to the formula, but for a few characters of Chinese."""
    rest = _FILLER.sub("", _after_last(cue, clause))
    is_brief = not rest.isascii() and len(rest) < 9 and not re.search("[¤时時]", rest)
    return bool(cue.search(clause)) and (not rest or is_brief)


def _is_antecedent(statement: Statement, following: Chain | None) -> bool:
    """The A of "A ⇒ B" in one line of running text."""
    chain = statement.chain
    is_alone = following and following.formula is chain.formula and not chain.place
    is_bound = len(chain.signs) == 1 and chain.signs[0].kind in "<≤>≥"
    return bool(following and is_alone and following.is_implied and is_bound)


def _is_empty(side: object) -> bool:
    return isinstance(side, UnreadableError) and "empty" in side.cause


def is_mention(chain: Chain) -> bool:
    """s_t = s, γ = 0.9 and 0 ≤ γ < 1 in running text make no claim."""
    left, *others = chain.sides
    if any(isinstance(x, Relation) and "→" in x.signs for x in chain.nodes):
        return True
    if (
        [x.kind for x in chain.signs[-1:]] == ["←"]
        and not chain.formula.display
        and _is_empty(others[-1])
    ):
        return True  # an arrow in a table of actions
    if chain.formula.plain and not any(map(_is_mathematics, chain.nodes)):
        return True
    if chain.formula.plain and len(chain.nodes) == 2 and all(map(symbol_of, chain.nodes)):
        return not all(isinstance(x, Script) and letter_of(x) in VALUES for x in chain.nodes)
    if (
        len(chain.nodes) == 2
        and isinstance(left, Name)
        and left.text in "tkn"
        and len(spelled(chain.nodes[1])) < 4
    ):
        return True  # the label of a case
    if chain.formula.display or (
        chain.signs[0].kind == "≐" and any(map(_is_substantial, chain.nodes))
    ):
        return False
    if isinstance(left, UnreadableError):
        return _is_empty(left)
    nodes = chain.nodes
    if len(nodes) == len(chain.sides) and not any(map(_is_substantial, nodes)):
        named = [node for node in nodes if symbol_of(node)]
        if len(named) == 1 and all(sign.kind in "<≤>≥" for sign in chain.signs):
            return letter_of(named[0]) != "R" or letter_of(left) not in ("R", "r")
    symbol = symbol_of(left)
    if symbol and symbol.key in ("u", "w") and len(others) == 1:
        return len(nodes) == 2 and bool(symbol_of(nodes[1])) and chain.signs[0].kind == "="
    if not symbol or symbol.letter in VALUES or len(others) > 1:
        return False
    (right,) = others
    if isinstance(right, UnreadableError) or (isinstance(right, Group) and len(right.items) > 1):
        return not symbol.sub or SORTS.get(symbol.letter) in (STATE, ACTION, WHOLE)
    if SORTS.get(symbol.letter) in (STATE, ACTION, WHOLE) and not (
        symbol.letter in "AT" and (symbol.sup or "pi" in symbol.key)
    ):
        has_values = any(is_big(x) or letter_of(x) in ("V", "Q", "v", "q") for x in walk(right))
        return not has_values and sum(map(_is_number, walk(right))) < 2
    if symbol_of(right):
        return letter_of(right) not in ("G", "R", "r", *VALUES)
    has_names = any(isinstance(x, Name) for x in walk(right))
    return not has_names and sum(map(_is_number, walk(right))) < 3


def _is_number(node: Node) -> bool:
    return isinstance(node, Number)


def _is_mathematics(node: Node) -> bool:
    """Unlike the sides of "state = position" and "reward = 5"."""
    parts: Iterator[Node] = walk(node)
    is_word = any(isinstance(x, Name) and x.font == "text" for x in walk(node))
    if is_word:
        return any(isinstance(x, Group | Script | Mark) for x in parts)
    return sum(1 for _ in parts) > 2 or bool(symbol_of(node))


def _is_substantial(node: Node) -> bool:
    is_number = not any(isinstance(x, Name) for x in walk(node))
    return not is_number and any(
        isinstance(x, Product | Group) or letter_of(x) in VALUES for x in walk(node)
    )
