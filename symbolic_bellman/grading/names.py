"""What a label such as V₂(dry) names, and whether that is what a question asks for."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..notation.syntax import Group, Node, factors_of, items_of, spelled, unwrapped
from ..read.symbols import symbol_of
from .keys import Scalar

ORDINALS = "first second third fourth fifth sixth".split()
_LETTERS = {**dict.fromkeys("vuj", "V"), "value": "V", "q": "Q", "g": "G", "return": "G"}
_COUNT = re.compile(r"\(?(?:[kth]=)?(\d{1,6})\)?")


class Named(NamedTuple):
    """Any part may be unsaid. `time` is the number of sweeps, or the time of a return."""

    letter: str = ""
    state: str | None = None
    action: str | None = None
    time: int | None = None

    def filled_from(self, other: Named) -> Named:
        return Named(
            self.letter or other.letter,
            other.state if self.state is None else self.state,
            other.action if self.action is None else self.action,
            other.time if self.time is None else self.time,
        )

    def __str__(self) -> str:
        place = ", ".join(x for x in (self.state, self.action) if x is not None)
        count = f"_{self.time}" * (self.time is not None)
        return f"{self.letter or 'V'}{count}" + f"({place})" * bool(place)


def loose(name: str) -> str:
    return re.sub(r"[\s_(){}\[\]]", "", name).casefold()


def _shortened(word: str, names: Sequence[str]) -> str | None:
    """H for high, if no other name starts so. A small s or a is any state or action."""
    is_short = word.isalpha() and word not in ("s", "a", "k", "t", "n", "pi")
    fitting = [x for x in names if is_short and x.casefold().startswith(word.casefold())]
    return fitting[0] if len(fitting) == 1 else None


@dataclass(frozen=True)
class Asked:
    """`entries` are in the order of the key. `value_of` gives the true value of anything named."""

    entries: Sequence[Named] = (Named(),)
    states: Sequence[str] = ()
    actions: Sequence[str] = ()
    value_of: Callable[[Named], Scalar | None] = lambda _: None
    rivals: Callable[[int], Iterable[Scalar]] = lambda _: ()  # what an entry may be mistaken for
    letters: Mapping[str, str] | None = None  # those of another quantity than V, Q or G

    @cached_property
    def _known(self) -> list[dict[str, str]]:
        return [
            {loose(x): x for x in names} | {x: x for x in names}
            for names in (self.states, self.actions)
        ]

    def state(self, text: str) -> str | None:
        return self._known[0].get(text) or self._known[0].get(loose(text))

    def action(self, text: str) -> str | None:
        return self._known[1].get(text) or self._known[1].get(loose(text))

    def read(self, node: Node) -> Named | None:
        """None, unless it is a state or a value's letter, with its scripts and arguments."""
        head, *rest = factors_of(node)
        own, state = symbol_of(head), self.state(spelled(node))
        letter = _LETTERS.get(own.letter.lower(), "") if own else ""
        if own and self.letters is not None:
            letter = self.letters.get(own.letter, "")
        if state is not None and not (letter and rest):
            return Named(state=state)
        if not (own and letter) or rest[1:] or (rest and not isinstance(rest[0], Group)):
            return None
        scripts = [spelled(unwrapped(x)) for x in (*items_of(own.sub), *items_of(own.sup))]
        words = [spelled(x) for x in rest[0].items] if rest and isinstance(rest[0], Group) else []
        is_counted = words or any(x.time is not None for x in self.entries) or letter == "G"
        counts = [found for x in scripts if is_counted and (found := _COUNT.fullmatch(x))]
        words = words or [x for x in scripts if not (counts and x == counts[0][0])]
        state, action = self._place(words)
        return Named(letter, state, action, int(counts[0][1]) if counts else None)

    def _place(self, words: list[str]) -> tuple[str | None, str | None]:
        for n in range(len(words), 0, -1):
            if (state := self.state(",".join(words[:n]))) is not None:
                return state, next(filter(None, map(self.action, words[n:])), None)
        state = next(filter(None, map(self.state, words)), None)
        if state is None and words and (state := _shortened(words[0], self.states)):
            own = (self.action(x) or _shortened(x, self.actions) for x in words[1:])
            return state, next(filter(None, own), None)
        return state, None

    def fits(self, named: Named, position: int) -> bool:
        """V and G may stand for each other; a Q with its action stands for nothing else."""
        own = self.entries[position]
        is_of_action = named.letter == "Q" and named.action is not None
        if (
            (own.letter, is_of_action) == ("V", True)
            or (own.letter, named.letter) == ("Q", "V")
            and named.state
        ):
            return False
        pairs = zip(own[1:], named[1:], strict=True)
        return all(a is None or b is None or a == b for a, b in pairs)

    def is_exactly(self, named: Named, position: int) -> bool:
        """Whether it says enough to tell this entry from the others."""
        varying = self._varying or [1]
        return self.fits(named, position) and all(named[n] is not None for n in varying)

    @cached_property
    def _varying(self) -> list[int]:
        return [n for n in (1, 2, 3) if len({entry[n] for entry in self.entries}) > 1]
