"""Known mistakes. Each solves a task the wrong way, to see if that gives the student's answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..algebra.exact import ONE, ZERO, Exact
from ..errors import BellmanError
from ..model.mdp import MDP, Choice
from ..solve.backup import chain_of, solve_chain
from ..solve.sweeps import sweep
from .keys import Key
from .tasks import ExperienceTask, ValueTask

Variants = Iterable[Sequence[Any]]  # each a wrong value for every entry asked
MOST_SWEEPS, MOST_STATES = 30, 200
NO_DISCOUNT, DISCOUNTED_FIRST = "γ was left out", "γ was applied to the first reward too"
SIGN = "the sign is wrong"
MAXIMISED = "the max over actions was taken, where the policy's average belongs"
AVERAGED = "the actions were averaged, where their max belongs"
UNCONVERGED = "an iterate that has not converged was given for the limit"
MISTAKES: dict[str, Callable[[ValueTask], Variants]] = {}


def mistake(name: str) -> Callable[[Callable[[ValueTask], Variants]], None]:
    return lambda solve: MISTAKES.__setitem__(name, solve)


def _with_choices(task: ValueTask, change: Callable[[int, Choice], Choice]) -> Sequence[Any]:
    choices = tuple(tuple(change(s, c) for c in row) for s, row in enumerate(task.mdp.choices))
    return replace(task, mdp=replace(task.mdp, choices=choices)).values


@mistake(SIGN)
def _sign(task: ValueTask) -> Variants:
    yield [-value for value in task.values]


@mistake("V was given where Q was asked for")
def _v_for_q(task: ValueTask) -> Variants:
    yield [task.table.values[s] for s, _ in task.places]


@mistake("sweeps were done in place, where synchronous ones were asked for")
def _in_place(task: ValueTask) -> Variants:
    if task.k:
        yield replace(task, sweeping={**task.sweeping, "in_place": True}).values


@mistake("sweeps were synchronous, where sweeps in place were asked for")
def _synchronous(task: ValueTask) -> Variants:
    if task.k:
        yield replace(task, sweeping={**task.sweeping, "in_place": False}).values


@mistake("there is one sweep too few")
def _too_few(task: ValueTask) -> Variants:
    if task.k:
        yield replace(task, k=task.k - 1).values


@mistake("there is one sweep too many")
def _too_many(task: ValueTask) -> Variants:
    if task.k is not None:
        yield replace(task, k=task.k + 1).values


@mistake(NO_DISCOUNT)
def _no_discount(task: ValueTask) -> Variants:
    yield task.from_q(task.lookahead({}, gamma=ONE))
    yield replace(task, mdp=replace(task.mdp, discount=ONE)).values


@mistake(DISCOUNTED_FIRST)
def _discounted_first(task: ValueTask) -> Variants:
    yield [task.mdp.discount * value for value in task.values]
    yield task.from_q(
        [
            [q - (1 - task.mdp.discount) * c.reward for q, c in zip(*pair, strict=True)]
            for pair in zip(task.lookahead({}), task.mdp.choices, strict=True)
        ]
    )


@mistake("the immediate reward was dropped")
def _no_reward(task: ValueTask) -> Variants:
    rows = zip(task.lookahead({}), task.mdp.choices, strict=True)
    yield task.from_q([[q - c.reward for q, c in zip(*pair, strict=True)] for pair in rows])


@mistake(MAXIMISED)
def _max_for_average(task: ValueTask) -> Variants:
    if not task.optimal:
        yield task.from_q(task.lookahead({}), optimal=True)
        yield replace(task, optimal=True).values


@mistake(AVERAGED)
def _average_for_max(task: ValueTask) -> Variants:
    for mdp in (
        [task.mdp.with_policy("uniform"), *[task.mdp] * bool(task.mdp.policy)]
        if task.optimal
        else ()
    ):
        yield replace(task, mdp=mdp).from_q(task.lookahead({}), optimal=False)
        with suppress(BellmanError):
            yield replace(task, mdp=mdp, optimal=False).values


@mistake("the self-loop was ignored")
def _no_self_loop(task: ValueTask) -> Variants:
    def dropped(s: int, choice: Choice) -> Choice:
        return choice._replace(moves={after: p for after, p in choice.moves.items() if after != s})

    def unpaid(s: int, choice: Choice) -> Choice:
        return Choice.of(choice.action, (o for o in choice.outcomes if o.state != s))

    yield from (_with_choices(task, change) for change in (dropped, unpaid))


@mistake("a terminal state was given a value")
def _valued_end(task: ValueTask) -> Variants:
    """The reward for reaching it is counted once more, or for ever."""
    gamma, ends = task.mdp.discount, {s for s, row in enumerate(task.mdp.choices) if not row}
    for worth in [gamma] + ([gamma / (1 - gamma)] if gamma != 1 else []):

        def repaid(s: int, choice: Choice, worth: Exact = worth) -> Choice:
            extra = sum(
                (o.probability * o.reward for o in choice.outcomes if o.state in ends), ZERO
            )
            return choice._replace(reward=choice.reward + worth * extra)

        yield _with_choices(task, repaid)


@mistake("P was transposed")
def _transposed(task: ValueTask) -> Variants:
    if task.k is None and all(a is None for _, a in task.places):
        mdp: MDP = task.mdp.choosing(getattr(task.table, "picks", ())) if task.optimal else task.mdp
        chain = chain_of(mdp)
        flipped = [
            c._replace(
                moves={j: other.moves[s] for j, other in enumerate(chain) if s in other.moves}
            )
            for s, c in enumerate(chain)
        ]
        V = solve_chain(flipped, mdp.discount)
        yield [V[s] for s, _ in task.places]


@mistake(UNCONVERGED)
def _unconverged(task: ValueTask) -> Variants:
    if task.k is None:
        swept = sweep(task.mdp, MOST_SWEEPS // (3 if task.mdp.names else 1), task.optimal)
        yield from (task.picked(swept[k]) for k in range(1, swept.k + 1) if not swept.maxima.arms)


def mistaken_keys(task: object, key: Key) -> list[tuple[str, Key]]:
    """Each mistake's name with a key that it gives, the plainest mistakes first."""
    found: list[tuple[str, Key]] = []
    for name, keys in _ways(task, key):
        with suppress(BellmanError, ZeroDivisionError, TypeError):  # a mistake may have no solution
            for wrong in keys:
                if wrong != key and all(wrong != other for _, other in found):
                    found.append((name, wrong))
    return found


def hidden_mistakes(task: object, key: Key) -> Iterator[str]:
    """Those that give the right answer."""
    for name, keys in _ways(task, key):
        with suppress(BellmanError, ZeroDivisionError, TypeError):
            yield from [name] if key in keys else []


def _ways(task: object, key: Any) -> Iterator[tuple[str, Iterator[Key]]]:
    if isinstance(task, ValueTask) and len(task.mdp.states) <= MOST_STATES:
        for name, solve in MISTAKES.items():
            yield name, (task.key_of(x) for x in solve(task) if len(x) == len(task.named))
    elif isinstance(task, ExperienceTask):
        yield SIGN, iter([-key])
        yield NO_DISCOUNT, (replace(task, discount=one).key for one in [ONE])
        yield DISCOUNTED_FIRST, iter([task.discount * key] * (task.method == "return"))
