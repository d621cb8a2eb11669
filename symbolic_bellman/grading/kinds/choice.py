"""Choose one option, select all that apply, or say whether a claim is true."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase

from flint import fmpq

from ...check.checking import check_derivation
from ...check.judging import PROVED, REFUTED
from ...errors import BellmanError
from ...model.mdp import MDP
from ...render.blocks import Block, Inline, paragraph
from ...source.document import Text
from ..judged import Credit, Judged, for_a_person
from ..wording import formula, prose
from .mentions import DRESSING, TRUTH
from .options import picked_in

_SAME = {"t": "true", "yes": "true", "f": "false", "no": "false"}
_ALL = re.compile(r"(?i)\W*all(?: of them| of the above)?\W*")
_NONE = re.compile(r"(?i)\W*(?:none(?: of them| of the above)?|neither)\W*")


def truth_of(claim: str, assume: Sequence[str], model: MDP | None) -> bool | None:
    """None if it is no formula, or is neither proved nor refuted."""
    own = claim.strip().strip("$")
    if "$" in own or not re.search(r"[=<>≤≥]|\\[lg]e", own):
        return None
    verdicts = {x.verdict for x in check_derivation(f"$${own}$$", model, assume=assume).steps}
    return True if verdicts == {PROVED} else False if REFUTED in verdicts else None


def _key(text: str) -> str:
    own = re.sub(r"[\s.]+$|\s", "", DRESSING.sub("", text)).casefold()
    return _SAME.get(own, own)


@dataclass(frozen=True)
class ChoiceTask(Judged):
    """`computed` has the truth of each option, where that could be worked out."""

    options: tuple[str, ...]
    stated: tuple[str, ...] | None
    computed: tuple[bool | None, ...]
    wants_all: bool | None
    claim: str = ""
    state: str = ""  # in which the options are actions
    text: str = ""  # in which the teacher asks it

    @cached_property
    def right(self) -> frozenset[int]:
        if self.stated is None:
            if None in self.computed:
                unknown = self.options[self.computed.index(None)] if not self.claim else self.claim
                raise BellmanError(f'it is not known whether "{unknown}" holds; give the `answer`')
            return frozenset(n for n, holds in enumerate(self.computed) if holds)
        named = [self.option(item) for item in self.stated]
        if None in named:
            raise BellmanError(f'the answer "{self.stated[named.index(None)]}" is no option')
        for n, holds in enumerate(self.computed):
            if holds not in (None, n in named):
                cause = "holds, but is not in" if holds else "does not hold, but is in"
                raise BellmanError(f'"{self.options[n]}" {cause} the `answer`')
        return frozenset(n for n in named if n is not None)

    @property
    def is_multiple(self) -> bool:
        return len(self.right) != 1 if self.wants_all is None else self.wants_all

    def option(self, text: str) -> int | None:
        """By its own words, its letter, or both."""
        keys = list(map(_key, self.options))
        if _key(text) in keys:
            return keys.index(_key(text))
        found = re.fullmatch(r"(?is)\(?([a-z])(?:[).:]\s*(.*))?", DRESSING.sub("", text).strip())
        n = (
            ascii_uppercase.index(found[1].upper())
            if found and self.options != TRUTH
            else len(keys)
        )
        return n if found and n < len(keys) and _key(found[2] or "") in ("", keys[n]) else None

    def words(self) -> list[Inline]:
        if self.state:
            return [f"Which is optimal in {self.state}?"]
        return ["True or false?" if self.options == TRUTH else "Which of these holds?"]

    def data(self) -> list[Block]:
        claim: list[Block] = [paragraph(*formula(self.claim))] * bool(self.claim)
        if self.options == TRUTH:
            return [*claim, paragraph("Answer true or false.")]
        how = "Select all that apply, by their letters." if self.is_multiple else "Give one letter."
        rows = zip(ascii_uppercase, self.options, strict=False)
        return [*(paragraph(f"({letter}) ", *prose(x)) for letter, x in rows), paragraph(how)]

    def answer(self) -> list[Inline]:
        if not self.right and not self.is_multiple:
            raise BellmanError("no option holds")
        names = self.options if self.options == TRUTH else ascii_uppercase
        return [", ".join(names[n] for n in sorted(self.right)) or "none"]

    def reading(self, text: Text) -> str:
        names = self.options if self.options == TRUTH else ascii_uppercase
        picked = self.picked(text.characters.strip())
        return "" if picked is None else ", ".join(names[n] for n in sorted(picked)) or "none"

    def marked(self, text: Text) -> Credit:
        if (picked := self.picked(text.characters.strip())) is None:
            return for_a_person("it is not clear which option is chosen")
        if not self.is_multiple:
            is_right = bool(picked) and picked <= self.right
            return Credit(fmpq(is_right), "correct" if is_right else "this is not the right option")
        if picked == self.right:
            return Credit(fmpq(1), "correct")
        hits, misses = len(picked & self.right), len(picked - self.right)
        share = fmpq(max(hits - misses, 0), max(len(self.right), 1))
        return Credit(share, "an option does not apply" if misses else "an option is missing")

    def picked(self, text: str) -> Set[int] | None:
        if (whole := self.option(text)) is not None:
            return {whole}
        own = re.sub(r"(?i)^\W*(?:the )?answer(?: is|:)", "", DRESSING.sub("", text))
        if _ALL.fullmatch(own) or (_key(own) == "both" and len(self.options) == 2):
            return {*range(len(self.options))}
        if _NONE.fullmatch(own):
            return set()
        picked = picked_in(text, self.options, self.right, self.text)
        is_torn = picked and picked & self.right and not (picked <= self.right or self.is_multiple)
        return None if is_torn and re.search(r"[a-z]{4}|\n", text) else picked
