"""The exact Bellman backup, and the Markov chain of a policy."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..algebra.exact import ZERO, Exact, dot, symbols_of
from ..algebra.graphs import closed_classes, components, reaching
from ..algebra.linear import Parts, solve_discounted
from ..errors import BellmanError, TooLargeError, listed
from ..model.mdp import MDP, Choice

AVERAGE = "the average reward (--average, or average_reward)"
STOP = Choice("", (), ZERO, {})  # stands for a terminal state, or for idling at no reward for ever


def backup(choice: Choice, gamma: Exact, V: Sequence[Exact]) -> Exact:
    """Q(s,a) = R(s,a) + γ Σ P(s'|s,a) V(s')."""
    return choice.reward + gamma * dot(choice.moves, V)


def average(weights: Iterable[Exact], values: Sequence[Exact]) -> Exact:
    """Σ π(a|s) Q(s,a)."""
    return dot({a: weight for a, weight in enumerate(weights) if weight}, values)


def mixed(weights: Sequence[Exact], choices: Sequence[Choice]) -> Choice:
    """r_π(s) and P_π(.|s), as the one choice that following the policy amounts to."""
    taken = [(w, choice) for w, choice in zip(weights, choices, strict=True) if w]
    if len(taken) < 2:
        return taken[0][1] if taken else STOP
    moves: dict[int, Exact] = {}
    for weight, choice in taken:
        for after, probability in choice.moves.items():
            moves[after] = moves.get(after, ZERO) + weight * probability
    return Choice("", (), sum((weight * choice.reward for weight, choice in taken), ZERO), moves)


def chain_of(mdp: MDP) -> list[Choice]:
    pairs = zip(mdp.weights, mdp.choices, strict=True)
    return [row[0] if len(row) == 1 else mixed(weights, row) for weights, row in pairs]


class Loops(NamedTuple):
    """The classes of states that a chain never leaves: idle ones pay nothing, paying ones do."""

    idle: list[int]
    paying: list[list[int]]


def loops_of(chain: Sequence[Choice], parts: Parts = ()) -> Loops:
    loops = Loops([], [])
    for part in closed_classes([choice.moves for choice in chain], parts):
        if any(chain[s].reward for s in part):
            loops.paying.append(part)
        elif chain[part[0]].moves:
            loops.idle.extend(part)
    return loops


def ending_chain(mdp: MDP) -> list[Choice]:
    """The policy's chain. With discount 1 its idle loops are stopped, to leave one solution."""
    return _ended(mdp, chain_of(mdp))


def _ended(mdp: MDP, chain: list[Choice], parts: Parts = ()) -> list[Choice]:
    if mdp.discount == 1:
        loops = loops_of(chain, parts)
        if loops.paying:
            stuck = reaching([c.moves for c in chain], (s for part in loops.paying for s in part))
            raise BellmanError(
                "with discount 1 there is no finite value, because the policy may never end, and "
                f"rewards keep coming, from {listed(mdp.states[s] for s in sorted(stuck))}; "
                f"ask for {AVERAGE}"
            )
        for s in loops.idle:
            chain[s] = STOP
    return chain


def solve_chain(chain: Sequence[Choice], gamma: Exact, parts: Parts = ()) -> list[Exact]:
    """V = (I − γP)⁻¹ r."""
    try:
        return solve_discounted([c.moves for c in chain], [c.reward for c in chain], gamma, parts)
    except TooLargeError as error:
        names = symbols_of(gamma, *(x for c in chain for x in (c.reward, *c.moves.values())))
        if names:
            fix = next((name for name in names if name != "gamma"), names[0])
            error.cause += f" in {listed(names)}; give some of them values, as in --at {fix}=0.5"
        raise


def policy_values(mdp: MDP) -> list[Exact]:
    """V^π, under the model's policy."""
    mdp.refuse_horizon("this")
    chain = chain_of(mdp)
    parts = components([choice.moves for choice in chain])
    return solve_chain(_ended(mdp, chain, parts), mdp.discount, parts)
