"""The key as it would be, were a student's earlier wrong answers right: a slip costs once."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ..algebra.exact import Exact, substitute, symbols_of
from ..errors import BellmanError
from .answers import Answer
from .keys import Key
from .policies import PolicyTask
from .questions import Question
from .tasks import Place, ValueTask

Slips = list[tuple[Question, Answer]]


def keys_after_slips(question: Question, slips: Slips) -> Iterator[tuple[str, Key]]:
    """The key as it would be, were the student's earlier wrong answers right."""
    task = question.task.values if isinstance(question.task, PolicyTask) else question.task
    if not isinstance(task, ValueTask) or task.is_whole:
        return
    same: dict[Place, Exact] = {}
    feeding: dict[Place, Exact] = {}
    sources = []
    for earlier, answer in slips:
        own = earlier.task
        if not isinstance(own, ValueTask) or own.is_whole:
            continue
        if earlier.id not in question.builds_on:
            question.builds_on[earlier.id] = _is_instance(task, own)
        if not question.builds_on[earlier.id]:
            continue
        with suppress(ZeroDivisionError):
            beliefs = {
                own.places[n]: substitute(x, task.mdp.fixed)
                for n, x in answer.values.items()
                if "#" not in "".join(symbols_of(x))
            }
            same |= beliefs if own.k == task.k and own.mdp.fixed != task.mdp.fixed else {}
            feeding |= beliefs if own.k == (task.k and task.k - 1) else {}
            sources.append(earlier.id)
    source = " and ".join(sources)
    if isinstance(question.task, ValueTask) and same.keys() & set(task.places):
        pairs = zip(task.places, task.values, strict=True)
        yield source, task.key_of([same.get(place, value) for place, value in pairs])
    if task.k is None and question.task is task:  # an entry is no follow-through of itself
        feeding = {place: x for place, x in feeding.items() if place not in task.places}
    plain = (
        not task.sweeping.get("in_place")
        and task.sweeping.get("decimals") is None
        and "step_size" not in task.sweeping
    )
    if feeding and plain:
        with suppress(BellmanError, TypeError):
            Q = task.lookahead(feeding)
            yield (
                source,
                question.task.key_of(Q)
                if isinstance(question.task, PolicyTask)
                else task.key_of(task.from_q(Q)),
            )


def _is_instance(task: ValueTask, earlier: ValueTask) -> bool:
    """Whether the task's model is the earlier one's, perhaps with more numbers put in."""
    if (earlier.optimal, earlier.sweeping) != (task.optimal, task.sweeping):
        return False
    try:
        return earlier.mdp.substituted(task.mdp.fixed) == task.mdp
    except ZeroDivisionError:
        return False
