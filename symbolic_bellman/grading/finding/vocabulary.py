"""The words that may stand round a chosen action or a range, and leave it chosen."""

from __future__ import annotations

import re
from collections.abc import Iterable

_NEUTRAL = """
a an the this that these it its is are be been being was am i we you one our my me us there here in
at on of for from to into with by as and or but both either each every all any some also just so
thus hence therefore then now finally clearly still again always exactly strictly weakly if iff
when whenever where while once long provided whose which what otherwise else everywhere should
would must will can ought need want have has do does get got give go goes take took choose chose
pick select prefer preferred preferable play use keep remain become move act make follow find found
see conclude think say require hold happen mean turn out start solve rearrange simplify divide
optimal optimally best better good greedy greedily higher highest larger largest greater bigger
more most max maximum maximise maximize argmax win beat dominate than over rather instead tie tied
equal equally same unique new improved improvement updated correct final first well action policy
choice option answer decision strategy plan state value return reward q v pi step discount factor
gamma range interval condition inequality threshold horizon exceed large enough sufficiently about
they them their approximately e s case true indeed only
"""
_AGENT = re.compile(r"(?i)\bthe \w+ (?=should|must|will|is\b|ought|\w+s\b)")
_OF_SIZE = "between above below up under less least smaller lower"


def _stem(word: str) -> str:
    return re.sub(r"(?:ing|e?d|e?s|e)$", "", word.lower()) if word[3:] else word.lower()


_STEMS = frozenset(map(_stem, _NEUTRAL.split())) | {"go", "do", "be", "giv", "tak", "us"}


def is_neutral(words: str, also: Iterable[str] = (), *, of_size: bool = False) -> bool:
    """`also` has the question's own words. "Less" is neutral only where it may be `of_size`."""
    texts = [*also, _OF_SIZE * of_size]
    own = {_stem(x) for text in texts for x in re.findall(r"[^\W\d_]+", text)}
    found = re.findall(r"[A-Za-z]{2,}", _AGENT.sub("", words))
    return all(x in _STEMS or x in own for x in map(_stem, found))
