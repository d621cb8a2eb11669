"""Rarer ways to call a known function, rewritten into the common ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..logic.terms import ACTION, REWARD, STATE
from ..notation.syntax import (
    Enclosed,
    Group,
    Name,
    Node,
    Product,
    Relation,
    Script,
    Sum,
    factors_of,
    product,
    walk,
)
from .symbols import (
    PARAMETERS,
    PROBABILITIES,
    SORTS,
    VALUES,
    Symbol,
    is_policy,
    letter_of,
    symbol_of,
)

Factors = list[Node]
CALLED_WORDS = {"Reward": "R", "reward": "R"}


def node_of(symbol: Symbol) -> Node:
    is_bare = not (symbol.sub or symbol.sup or symbol.primes)
    return Name(symbol.letter, symbol.font) if is_bare else symbol.node


def sort_by_letter(node: Node) -> str | None:
    return SORTS.get(letter_of(node))


def on_calls(
    rules: Sequence[Callable[[Symbol, Group], Node | None]],
) -> Callable[[Factors], Factors]:
    """Applies the first rule that fits to each symbol with a bracket after it."""

    def apply(factors: Factors) -> Factors:
        result: Factors = []
        for factor in factors:
            own = symbol_of(result[-1]) if result else None
            found = None
            if own and isinstance(factor, Group):
                found = next((x for rule in rules if (x := rule(own, factor))), None)
            if found:
                result[-1:] = factors_of(found)
            else:
                result.append(factor)
        return result

    return apply


def _called_word(own: Symbol, bracket: Group) -> Node | None:
    letter = CALLED_WORDS.get(own.letter)
    return product(node_of(own._replace(letter=letter, font="")), bracket) if letter else None


def _policy_argument(own: Symbol, bracket: Group) -> Node | None:
    """V(s; π) is V^π(s)."""
    *places, last = bracket.items + bracket.given
    if own.key in VALUES and places and letter_of(last) in ("pi", "mu"):
        return product(own._replace(sup=last).node, Group("(", tuple(places)))
    return None


def _parameter(own: Symbol, bracket: Group) -> Node | None:
    """V(s; w) is V_w(s), and π(a | s, θ) is π_θ(a | s)."""
    *places, last = bracket.given or bracket.items
    if (
        not places
        or letter_of(last) not in PARAMETERS
        or own.sub
        or own.letter not in (*VALUES, "pi")
    ):
        return None
    rest = Group("(", bracket.items, tuple(places)) if bracket.given else Group("(", tuple(places))
    return product(own._replace(sub=last).node, rest)


def _kind_of_kernel(own: Symbol, bracket: Group) -> Node | None:
    """P_R(s, a, r, s') is the kernel with rewards, and R_T(s, a, s') the reward of a transition."""
    sorts = [sort_by_letter(x) for x in bracket.items]
    is_named = (own.key.split("^")[0], sorts.count(REWARD)) in (("P_R", 1), ("R_T", 0))
    is_named &= sorts.count(STATE) == 2
    return product(node_of(own._replace(sub=None)), bracket) if is_named else None


def _arrow(own: Symbol, bracket: Group) -> Node | None:
    """P(s → s' | a) is P(s' | s, a)."""
    move, *others = bracket.items + bracket.given
    if own.letter not in PROBABILITIES or not isinstance(move, Relation) or move.signs != ("→",):
        return None
    if not all(sort_by_letter(x) == ACTION or is_policy(x) for x in others):
        return None
    return product(node_of(own), Group("(", move.sides[1:], (move.sides[0], *others)))


def _measure(own: Symbol, bracket: Group) -> Node | None:
    """P(ds' | s, a) is P(s' | s, a)."""
    match bracket.items:
        case (Product((Name("d"), outcome)),) if own.letter in (*PROBABILITIES, "pi"):
            return product(node_of(own), Group("(", (outcome,), bracket.given))
    return None


def _law_of_policy(own: Symbol, bracket: Group) -> Node | None:
    """p_θ is the law under π_θ, except in p_θ(s' | s, a), which is a model that is learnt."""
    if own.letter not in PROBABILITIES or letter_of(own.sub) != "theta" or bracket.given[1:]:
        return None
    return product(own._replace(sub=Script(Name("pi"), own.sub)).node, bracket)


CALL_RULES = (
    _law_of_policy,
    _called_word,
    _parameter,
    _kind_of_kernel,
    _policy_argument,
    _arrow,
    _measure,
)


def distance(own: Symbol, bracket: Group) -> Node | None:
    """d(u, v) is ‖u − v‖."""
    if own.key not in ("d", "d_∞") or len(bracket.items) != 2 or bracket.given:
        return None
    if not all(any(letter_of(x) in VALUES for x in walk(item)) for item in bracket.items):
        return None
    left, right = bracket.items
    return Enclosed("‖", Sum("+-", (left, Group("(", (right,)))))
