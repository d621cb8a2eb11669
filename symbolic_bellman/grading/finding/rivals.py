"""Whether the other values in a passage leave a right answer standing."""

from __future__ import annotations

from flint import fmpq

from ...algebra.exact import symbols_of
from ...notation.syntax import spelled
from ..keys import INCORRECT
from ..names import Named
from . import stance
from .naming import is_said_of
from .stated import EQUALS, UNKNOWN, Stated
from .statements import Mood, Said


def has_rival(stated: Stated, position: int, best: Said, rank: int) -> bool:
    """Every value that would earn another mark must be explained by its name or its words."""
    return any(
        said is not best
        and not _is_of_something_else(stated, position, said, hint)
        and _competes(stated, position, said, best, rank)
        for said, hint in stated.statements
    )


def _is_of_something_else(stated: Stated, position: int, said: Said, hint: Named) -> bool:
    asked = stated.asked
    named = said.named.filled_from(
        hint if is_said_of(said, hint.state) else hint._replace(state=None)
    )
    is_of_action = named.action is not None and asked.entries[position].letter == "V"
    if not asked.fits(named, position) or stated.is_of_another(said) or is_of_action:
        return True
    if not {*said.signs} <= {*EQUALS} or stance.mood_of(said) is Mood.DENIED:
        return True
    value = stated.mark(position, said.sides[-1]).values.get(0)
    has_unknown = value is not None and {*symbols_of(value)} & stated.labels
    is_equation = said.signs and not said.label and UNKNOWN.search(said.sides[0])
    if is_equation or has_unknown or stated.is_working(position, said):
        return True
    places = [position] if named.state is not None else range(min(stated.size, 20))
    return any(stated.mark(n, said.sides[-1]).verdict != INCORRECT for n in places)


def _competes(stated: Stated, position: int, said: Said, best: Said, rank: int) -> bool:
    own = stance.rank_of(said, stated.asked.is_exactly(said.named, position))
    if own == rank >= stance.BOXED or stance.is_alternative(said):
        return True
    if stance.is_incidental(said) or stance.is_aside(said):
        return False
    is_other_label = bool(said.label and best.label and said.label != best.label)
    if said.at < best.at:  # it is working, if the answer is named or drawn from it
        is_drawn = (
            best.signs or stance.is_concluded(best) or said.signs or _is_given(stated, said, [])
        )
        is_alike = is_other_label and own == rank
        return rank < stance.NAMED and (is_alike or not (is_drawn or rank > own))
    if said.label and said.label != best.label and said.named == Named():
        return len(spelled(said.label)) > 1
    if stance.is_asserted(said):
        return True
    is_last = all(x.at <= said.at for x, _ in stated.statements)
    is_sealed = rank >= stance.BOXED and not (is_last or stance.is_concluded(said))
    return not (is_sealed or _is_given(stated, said, stated.state_values))


def _is_given(stated: Stated, said: Said, known: list[fmpq]) -> bool:
    """A number of the model, or a known value, that a sentence only mentions."""
    mdp, text = stated.question.mdp, said.sides[-1]
    if said.signs or len(f"{said.lead} {said.tail}".split()) < 3:
        return False
    rows = mdp.choices if mdp else ()
    data = {
        y for row in rows for own in row for x in own.outcomes for y in (x.probability, x.reward)
    }
    value = stated.mark(0, text).values.get(0)
    is_datum = value in {fmpq(0), *stated.question.given.values(), *data}
    return is_datum or any(stated.rounds_to(x, text) for x in known)
