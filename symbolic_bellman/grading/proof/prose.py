"""How a student's words put each formula: as a claim, a supposition, a remark or a mistake."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cached_property

from ...check.report import Report
from ...check.steps import Step
from ...logic.kernel.theory import Rule
from ...notation.rounding import numeral
from ...read.statements import Role, Statement
from ...read.symbols import symbol_of
from ...search.equalities import BELLMAN
from ...source import cues
from ...source.document import FORMULA


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b")


_CASES = _any(r"cases?|otherwise|symmetr\w+|similarly|likewise|induct\w+|conversely")
_INDIRECT = re.compile("contradi|absurd|impossible|widerspruch|противореч|矛盾|모순")
_UNRESTRICTED = _any(r"w\.?l\.?o\.?g|without (?:any )?loss")
_SYMMETRY = _any(
    r"symmetr\w+|similar\w*|likewise|analog\w+|same|swap\w*|switch\w*|\w+chang\w+|revers\w+|roles?"
    r"|vice versa|both|arbitrary"
)
_NAMING = _any(r"let|choose|pick|denot\w+|write|attain\w+|achiev\w+|maximi\w+|where")
_REVERSIBLE = re.compile(r"iff\b|eftrightarrow|[⇔⟺]|<=>|equivalen|only if|revers|suffic|enough")
_GIVING_UP = _any(
    r"stuck|g[ai]ve up|out of time|no (?:more )?time|unfinished|incomplete|todo|no idea|not sure"
    r"|unsure|(?:i|we) (?:\w+ )?(?:(?:do|did|could|can|was|am|have) ?(?:not|n['’]?t)|can['’]t"
    r"|unable|failed) (?:\w+ ){0,2}(?:know|see|how|finish|continue|complete|show|prove|handle|get"
    r"|do|go|manage|figure|work|justify)\w*"
)
_RESTRICTING = _any(
    r"assum\w+|suppos\w+|consider|restrict\w*|simpl\w+|only|take|let|case|say|imagine|pretend"
    r"|treat|if|when|there (?:is|are)|for an?"
)
_KIND = _any(
    r"deterministic\w*|uniform(?:ly)? (?:random|polic\w+)|equiprobable|greedy polic\w+|undiscounted"
    r"|(?:one|two|three|single|\d)[ -](?:state|action)s?|constant rewards?"
    r"|(?:polic\w+|rewards?) (?:¤ )?(?:is|are|be) (?:all )?"
    r"(?:uniform|greedy|optimal|constant|zero|equal)"
)
_WIDENING = _any(r"not|no|general\w*|any|stochastic|or")
_TRIED = _any(
    r"first (?:try|attempt)|at first|(?:initially|originally|first) (?:thought|wrote|tried)"
    r"|(?:is|was|it['’]s) not(?: true)?(?: that)?(?=\W*$)|(?:not mean|not imply|not say)\w*"
    r"|(?:unlike|rather than|instead of)(?=\W*$)"
)
_TAKEN_BACK = _any(
    r"oops|scratch that|ignore (?:this|that|the above)|disregard|start (?:again|over)|try again"
    r"|(?:this|that|which|above)(?: is| was|['’]s) (?:wrong|incorrect|a mistake|not right)"
)
_HEDGE = _any(
    r"not|but|if|would|were|might|may|maybe|perhaps|wait|actually|instead|correction|try|tried"
    r"|case|example|e\.g|intuit\w+|sorry|mean|compare"
)
_REASON = _any(
    r"since|because|as|us(?:e[ds]?|ing)|by|from|follows|steps?|lines?|here|where|need\w*"
)
_ANNOUNCING = _any(r"claim|theorem|lemma|proposition|statement|wts|need|aim|question")
_IDEAS = _any(
    r"fixed|contract\w+|monoton\w+|bellman|average\w*|mean|expectation|linear\w*|tower|markov"
    r"|triangle|geometric|telescop\w+|jensen\w*|weights?|probabilit\w+|non-?negative|invertible"
)
_SENTENCE = re.compile(r"[.;!?\n]")
_CAPITAL = re.compile(r"[.!?¤}][\s$\\\]*_(]*+(?=[A-Z][a-z])")  # a display may lack its full stop


class Prose:
    def __init__(self, report: Report) -> None:
        self.statements, self.words = report.statements, report.words
        self._at = {sign.at: x for x in self.statements for sign in x.chain.signs}

    def of(self, step: Step) -> Statement:
        return self._at[step.at]

    @cached_property
    def is_split(self) -> bool:
        """Into cases, or by way of a contradiction."""
        return bool(_CASES.search(self.words) or cues.DENY.search(self.words))

    @property
    def is_indirect(self) -> bool:
        return bool(_INDIRECT.search(self.words))

    @property
    def is_naming(self) -> bool:
        return bool(_NAMING.search(self.words))

    @property
    def loses_no_generality(self) -> bool:
        return bool(_UNRESTRICTED.search(self.words))

    @property
    def appeals_to_symmetry(self) -> bool:
        return self.loses_no_generality or bool(_SYMMETRY.search(self.words))

    @property
    def gives_up(self) -> bool:
        return bool(_GIVING_UP.search(self.words))

    def gives_an_idea(self, result: Collection[str]) -> bool:
        """Other than the name of what is to be proved."""
        names = " ".join([*result, BELLMAN * (Rule.LOOKAHEAD in result)]).lower()
        return any(idea[:6] not in names for idea in _IDEAS.findall(self.words))

    def special_kind(self, last: Step) -> str:
        """The kind of model or policy to which a sentence confines the work up to this step."""
        document = self.of(last).document
        end = _CAPITAL.search(document.prose, self.of(last).chain.formula.at)
        for sentence in _SENTENCE.split(
            document.words(0, end.end() if end else len(document.prose))
        ):
            is_confined = _RESTRICTING.search(sentence) and not _WIDENING.search(sentence)
            if is_confined and (kind := _KIND.search(sentence)):
                return kind[0]
        return ""

    def special_value(self, constants: Collection[str], before: Step) -> str:
        """One of the constants, if it is given a number ahead of the step."""
        for chain in (x.chain for x in self.statements if x.chain.at < before.at):
            own = symbol_of(chain.nodes[0]) if len(chain.nodes) == 2 else None
            is_set = own and chain.signs[0].kind in "=≐" and numeral(chain.nodes[1])
            if own and is_set and own.key in constants:
                return own.key
        return ""

    def is_supposed(self, step: Step) -> bool:
        return self.of(step).role is Role.ASSUME

    def is_started_from(self, step: Step, following: Step) -> bool:
        """Whether the next chain is drawn from it, and nothing says that this can be reversed."""
        own, drawn = self.of(step), self.of(following)
        is_drawn = drawn.chain.is_implied or (drawn.follows and drawn.link)
        is_announced = (
            own.role is Role.GOAL
            or _ANNOUNCING.search(own.lead)
            or cues.GOAL.search(f"{own.tail} {drawn.link}")
            or cues.SEQUEL.search(drawn.link)
        )
        is_reversible = _REVERSIBLE.search(own.document.text.characters)
        return bool(is_drawn and not is_announced and not is_reversible)

    def _after(self, step: Step) -> str:
        own = self.of(step)
        return own.document.after(own.chain.formula).partition(FORMULA)[0]

    def is_withdrawn(self, step: Step) -> bool:
        own = self.of(step)
        is_tried = _TRIED.search(own.lead.rpartition(FORMULA)[2])
        return bool(is_tried or _TAKEN_BACK.search(self._after(step)))

    def is_hedged(self, step: Step) -> bool:
        """Whether the words next to a lone relation leave it in doubt that it is asserted."""
        own = self.of(step)
        return len(own.chain.signs) == 1 and bool(
            _HEDGE.search(f"{own.lead} {self._after(step)[:60]}")
        )

    def is_reason(self, step: Step) -> bool:
        """Whether it is cited, or the next chain goes straight on from it."""
        own = self.of(step)
        after = next((x for x in self.statements if x.chain.at > own.chain.at), None)
        return bool(_REASON.search(own.link[-20:]) or (after and after.follows))

    def is_remark(self, step: Step) -> bool:
        """In a sentence of its own, which neither gives a reason nor draws a conclusion."""
        own = self.of(step)
        starts = [x.end() for x in _CAPITAL.finditer(own.document.prose, 0, step.at)]
        lead = own.document.words(starts[-1], own.chain.formula.at) if starts else ""
        is_argued = _REASON.search(f"{lead} {own.tail}") or cues.THEN.match(lead)
        return bool(lead) and not is_argued and not self.is_supposed(step)
