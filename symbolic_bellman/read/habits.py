"""A first look over a document: its habits of notation, and the readings that it leaves open."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from ..logic.terms import POLICY, var
from ..model.mdp import MDP
from ..notation.syntax import Group, Name, Node, Product, walk
from ..read.context import PI, Habits, Reading
from ..read.symbols import (
    ACTION_VALUES,
    STATE_VALUES,
    Symbol,
    is_policy,
    is_star,
    letter_of,
    script_parts,
    symbol_of,
)

V_AND_Q = (*STATE_VALUES, *ACTION_VALUES)
NOTES: dict[str, dict[Any, str]] = {
    "reward_index": {0: "the first reward of G_t is R_t", 1: "the first reward of G_t is R_{t+1}"},
    "bare_value": {
        "policy": "an undecorated V or Q is the policy's",
        "optimal": "an undecorated V or Q is the optimal one",
        "arbitrary": "an undecorated V or Q is an arbitrary function",
    },
    "optimal_ambient": {True: "the policy that goes unnamed is an optimal one"},
    "reward_on": {
        "state": "the reward depends on the state alone",
        "next": "the reward depends on the next state alone",
    },
    "best_operator": {
        True: "an undecorated T, and the step from V_k to V_{k+1}, are optimal",
        False: "an undecorated T, and the step from V_k to V_{k+1}, are the policy's",
    },
    "discount": {name: f"{name} is the discount" for name in ("beta", "lambda", "alpha", "delta")},
    "own_policy": {True: "the policy that goes unnamed is the one named beside it"},
    "iterates": {False: "V_k is any sequence of functions"},
    "bare_reward": {True: "a bare r is the mean reward of its step"},
}


class Survey:
    def __init__(
        self, nodes: Sequence[Node], model: MDP | None, reward_index: int | None, has_prose: bool
    ) -> None:
        self.symbols: list[tuple[Symbol, int]] = [
            found for node in nodes for found in _symbols(node)
        ]
        letters = {symbol.letter for symbol, _ in self.symbols}
        timed = {
            s.letter
            for s, arity in self.symbols
            if not arity and s.sub and re.match(r"\w+_[tk0]\b", s.key.replace("+", " "))
        }
        policies = {
            s.key
            for s, _ in self.symbols
            if s.letter in ("pi", "mu") and not is_star(s.sub) and not is_star(s.sup)
        }
        self.habits = Habits(
            var(policies.copy().pop(), POLICY) if len(policies) == 1 and not model else PI,
            _return_letter(timed),
            STATE_VALUES if letters & {*STATE_VALUES} or {"u", "w"} & letters else ("U", "J"),
            frozenset() if model else _named_states(nodes),
        )
        starred = any(
            s.letter in V_AND_Q and (is_star(s.sub) or is_star(s.sup)) for s, _ in self.symbols
        )
        optimising = bool(letters & {"max", "argmax", "T", "B"}) or bool(
            model and model.policy is None
        )
        rewards = {
            arity + len(script_parts(s.sub) + script_parts(s.sup)) * (not s.key.endswith("_t"))
            for s, arity in self.symbols
            if s.letter in "rR" and arity
        }
        # In π(s) = argmax Q(s, a) beside V^π, to read Q as Q^π would make π optimal.
        defines_policy = len(policies) == 1 and any(map(_is_greedy_in_bare_value, nodes))
        is_apart = defines_policy and any(
            s.letter in V_AND_Q and (is_policy(s.sub) or is_policy(s.sup))
            for s, _ in self.symbols
            if not is_star(s.sub) and not is_star(s.sup)
        )
        self.options: dict[str, list[Any]] = {
            "reward_index": [1, 0] if reward_index is None else [reward_index],
            "bare_value": ["arbitrary"]
            if is_apart and not has_prose
            else [
                "policy",
                *["optimal"] * (optimising and (has_prose or not starred)),
                "arbitrary",
            ],
            "optimal_ambient": [
                False,
                *[True] * ((has_prose or not policies) and (starred or optimising)),
            ],
            "reward_on": [
                "",
                *(
                    ["state", "next"]
                    if (rewards == {1} or has_prose and 1 in rewards) and not model
                    else []
                ),
            ],
            "best_operator": [True, False],
            "discount": [
                "gamma",
                *(x for x in NOTES["discount"] if x in letters and "gamma" not in letters),
            ],
            "own_policy": [False, True],
            "iterates": [True, False],
            "bare_reward": [False, *[True] * has_prose],
        }
        self.first = Reading(**{name: options[0] for name, options in self.options.items()})
        if reward_index is None and any(
            s.letter in "rR" and s.key in ("r_t", "R_t") and not arity for s, arity in self.symbols
        ):
            self.first = self.first._replace(reward_index=0)


def _is_greedy_in_bare_value(node: Node) -> bool:
    symbols = [symbol for symbol, _ in _symbols(node)]
    is_bare = any(s.letter in V_AND_Q and s.key == s.letter for s in symbols)
    return is_bare and any(s.letter == "argmax" for s in symbols)


def _named_states(nodes: Sequence[Node]) -> frozenset[str]:
    """The capital letters in V(A), Q(B, a) and r(C, a). Alone, S and X are random."""
    products = (x.factors for node in nodes for x in walk(node) if isinstance(x, Product))
    firsts = (
        bracket.items[0]
        for factors in products
        for head, bracket in pairwise(factors)
        if letter_of(head) in (*V_AND_Q, "r", "R") and isinstance(bracket, Group)
        if bracket.bracket == "(" and not bracket.given
    )
    letters = {x.text for x in firsts if isinstance(x, Name) and not x.font and x.text.isupper()}
    letters = {x for x in letters if len(x) == 1} - {"S", "X", "V", "Q", "R", "T"}
    return frozenset(letters if len(letters) > 1 else ())


def _return_letter(timed: set[str]) -> str:
    """From the letters that carry a time: G_t, else U_t beside rewards, else R_t beside r_t."""
    if "G" not in timed and "U" in timed and timed & {"r", "R"}:
        return "U"
    return "R" if "G" not in timed and {"r", "R"} <= timed else "G"


def _symbols(node: Node) -> Iterator[tuple[Symbol, int]]:
    """Each symbol, with the number of items in a bracket that follows it."""
    inner: set[int] = set()
    arity: dict[int, int] = {}
    for part in walk(node):
        if isinstance(part, Product):
            pairs = zip(part.factors, part.factors[1:], strict=False)
            arity |= {
                id(a): len(b.items + b.given)
                for a, b in pairs
                if isinstance(b, Group) and letter_of(b.items[0])
            }
        if letter_of(part) and id(part) not in inner and (symbol := symbol_of(part)):
            yield symbol, arity.get(id(part), 0)
        if hasattr(part, "base") and symbol_of(part):
            inner.add(id(part.base))
