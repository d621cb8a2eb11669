"""Rarer notations, rewritten into the common ones before a document is read."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from ..errors import UnreadableError
from ..logic.terms import ACTION, REWARD, STATE
from ..notation.syntax import (
    Enclosed,
    Group,
    Mark,
    Name,
    Node,
    Number,
    Product,
    Relation,
    Script,
    Sum,
    children,
    factors_of,
    items_of,
    product,
    spelled,
    walk,
    with_children,
)
from ..source.chains import Chain
from .calls import CALL_RULES, Factors, distance, node_of, on_calls, sort_by_letter
from .histories import events_in, history
from .symbols import (
    ACTION_VALUES,
    OPERATORS,
    PROBABILITIES,
    SETS,
    VALUES,
    Symbol,
    is_policy,
    letter_of,
    script_parts,
    symbol_of,
)

WORDS = {"Actions": "A", "States": "S", "Id": "I", "id": "I"}


def respelt(chains: Sequence[Chain]) -> list[Chain]:
    """A name that the document gives a meaning of its own keeps it."""
    parsed = [chain.nodes for chain in chains]
    defined = {
        own.stem: sides[1]
        for sides in reversed(parsed)
        if len(sides) > 1 and (own := symbol_of(factors_of(sides[0])[0]))
    }
    calls = {call for sides in parsed for side in sides for call in _calls(side)}
    rules: list[Callable[[Factors], Factors]] = [
        _integral,
        _composition,
        _lost_script,
        _discounted_kernel,
        _indicator,
        _best_mixture,
        on_calls(CALL_RULES),
    ]
    if "d" not in defined or any(_is_supremum(x) for x in walk(defined["d"])):
        rules.append(on_calls([distance]))

    def mean_reward(own: Symbol, bracket: Group) -> Node | None:
        """r̄(s, a) is r(s, a), unless the document has both."""
        is_spare = own.stem not in defined and (own.letter, len(bracket.items)) not in calls
        if own.stem in ("bar r", "bar R") and is_spare:
            return product(node_of(own._replace(font="")), bracket)
        return None

    rules.append(on_calls([mean_reward]))
    symbols = {
        own for sides in parsed for side in sides for x in walk(side) if (own := symbol_of(x))
    }
    letters = {own.letter for own in symbols}
    labels = {"gamma"} if "gamma" in letters else {"lambda", "beta"}
    if any(own.letter in OPERATORS and is_policy(own.sup) and not own.sub for own in symbols):
        labels -= {"lambda"}  # then T_λ is another operator
    rules.insert(0, lambda factors: [_unlabelled(x, labels) for x in factors])
    if {own.key for own in symbols if own.letter == "pi"} <= {"pi", "pi_theta"}:
        rules.append(_without_parameter)  # one policy, with and without its parameter
    return [
        replace(
            chain,
            sides=tuple(
                x if isinstance(x, UnreadableError) else _respelt(x, own) for x in chain.sides
            ),
        )
        for chain in chains
        for own in [rules + _timed_scripts(chain)]
    ]


def _timed_scripts(chain: Chain) -> list[Callable[[Factors], Factors]]:
    """Beside s_t, a_t and s_{t+1}, the P_{ss'}^a of a diagram is about those."""
    text = chain.formula.text
    if "'" not in text or "_" not in text:
        return []
    symbols = {own.key: own for x in chain.nodes for y in walk(x) if (own := symbol_of(y))}
    called = (
        x
        for node in chain.nodes
        for g in walk(node)
        if isinstance(g, Group) and g.bracket
        for x in g.items + g.given
    )
    if any(spelled(x) in ("s", "x", "s'", "x'") for x in called):
        return []
    for s, a, t in (("x", "u", "k"), ("s", "a", "t")):
        names = {s: f"{s}_{t}", f"{s}'": f"{s}_{t}+1", a: f"{a}_{t}"}
        timed = {old: symbols[new].node for old, new in names.items() if new in symbols}

        def placed(factor: Node, timed: dict[str, Node] = timed) -> Node:
            own = symbol_of(factor)
            if not own or own.letter not in ("P", "p", "R") or not own.sub:
                return factor
            sub, sup = (
                [timed.get(spelled(x), x) for x in script_parts(y)] for y in (own.sub, own.sup)
            )
            is_changed = sub != script_parts(own.sub)
            return (
                product(Name(own.letter), Group("(", (sub[0], *sup, *sub[1:])))
                if is_changed
                else factor
            )

        if s in timed:
            return [lambda factors: [y for x in factors for y in factors_of(placed(x))]]
    return []


def _unlabelled(node: Node, discounts: Collection[str]) -> Node:
    """Without a script that only names the discount, the set of states, or the size of I."""
    own = symbol_of(node)
    if not own or not isinstance(node, Script) or own.font == "text":
        return node

    label = spelled(own.sub) if own.sub else ""
    is_set = isinstance(own.sub, Name) and own.sub.font == "cal" and label in "SX"
    is_entry = "bf" in own.font and own.letter == "P" and label in ("xx'", "ss'")
    if (
        (label in discounts and own.letter in (*VALUES, *OPERATORS) and is_policy(own.sup))
        or (is_set and own.letter in (*VALUES, "r", "R"))
        or (own.letter == "I" and re.fullmatch(r"[mnNS]|\d+", label))
        or is_entry
    ):
        own = own._replace(sub=None)
    if own.letter == "E" and letter_of(own.sub) == "theta":
        own = own._replace(sub=Script(Name("pi"), own.sub))
    return node_of(own) if own != symbol_of(node) else node


def _calls(node: Node) -> list[tuple[str, int]]:
    return [
        (own.stem, len(bracket.items))
        for part in walk(node)
        if isinstance(part, Product)
        for head, bracket in zip(part.factors, part.factors[1:], strict=False)
        if isinstance(bracket, Group) and (own := symbol_of(head))
    ]


def _is_supremum(node: Node) -> bool:
    return letter_of(node) in ("max", "sup") or (isinstance(node, Script) and _is_norm(node))


def _is_norm(node: Script) -> bool:
    return isinstance(node.base, Enclosed) and spelled(node.sub or node) == "∞"


def _respelt(node: Node, rules: Sequence[Callable[[Factors], Factors]]) -> Node:
    if not (parts := children(node)) and getattr(node, "font", "") != "text":
        return node
    changed = tuple([_respelt(part, rules) for part in parts])
    if any(new is not old for new, old in zip(changed, parts, strict=True)):
        node = with_children(node, changed)
    match node:
        case Name(text, "text") if text.strip() in WORDS:
            return Name(WORDS[text.strip()], "", node.at)
        case Sum("+-", (Name("E"), other)):  # the unit matrix, in German texts
            return Sum("+-", (Name("I"), other))
        case Script():
            node = _scripts(node)
        case Group(given=given) if given:
            events = tuple(event for x in given for event in events_in(x))
            return history(node if events == given else Group(node.bracket, node.items, events))
    if not isinstance(node, Product | Script):
        return node
    factors = list(factors_of(node))
    for rule in rules:
        factors = rule(factors)
    return node if tuple(factors) == factors_of(node) else product(*factors)


def _without_parameter(factors: Factors) -> Factors:
    def plain(node: Node) -> Node:
        if spelled(node) == "pi_theta":
            return Name("pi")
        return (
            replace(node, sub=Name("pi"))
            if isinstance(node, Script) and node.sub and spelled(node.sub) == "pi_theta"
            else node
        )

    return [plain(x) for x in factors]


def _discounted_kernel(factors: Factors) -> Factors:
    """Straight after γ, τ_π is the matrix of transitions."""
    result = list(factors)
    for n, (before, factor) in enumerate(pairwise(factors), 1):
        own = symbol_of(factor)
        if (
            own
            and own.letter == "tau"
            and is_policy(own.sub or own.sup)
            and letter_of(before) == "gamma"
        ):
            result[n] = own._replace(letter="P").node
    return result


def _indicator(factors: Factors) -> Factors:
    """1(S_t = s)."""
    is_event = [isinstance(x, Group) and isinstance(x.items[0], Relation) for x in factors[1:]]
    pairs = zip(factors, [*is_event, False], strict=False)
    return [Name("1", "bf") if x == Number("1") and is_called else x for x, is_called in pairs]


def _lost_script(factors: Factors) -> Factors:
    """Vπ(s) and Eπ[...], as text copied from a page has them."""
    result: Factors = []
    for factor in factors:
        match result[-2:], factor:
            case [Name("V" | "v" | "Q" | "q") as name, Name("pi") as policy], Group("(", _, ()):
                result[-2:] = [Script(name, policy)]
            case [Name("E") as name, Name("pi") as policy], Group("["):
                result[-2:] = [Script(name, policy)]
        result.append(factor)
    return result


def _scripts(node: Script) -> Node:
    own = symbol_of(node)
    if not own:
        return node
    match own.sub:
        case Relation(("→",), states) if own.letter in (*PROBABILITIES, "r", "R"):
            return own._replace(sub=Group("", states)).node
        case Product((variable, Name("epsilon"), space)) if letter_of(space) in SETS:
            return own._replace(sub=Relation(("∈",), (variable, space))).node
        case Product((Name("pi") as policy, Mark("*") as star)):
            return own._replace(sub=Script(policy, star)).node
        case Name("M", "" | "cal") if own.letter in VALUES and is_policy(own.sup):
            return own._replace(sub=None).node  # the name of the MDP
    scripts = sorted(script_parts(own.sub) + script_parts(own.sup), key=letter_of)
    if own.letter == "pi" and [letter_of(x) for x in scripts] == ["a", "s"]:
        weight = Group("(", (scripts[0],), (scripts[1],))
        return product(node_of(own._replace(sub=None, sup=None)), weight)
    return node


def _composition(factors: Factors) -> Factors:
    """T ∘ T is T T, and (P V)(s, a) is P_{s,a} V."""
    result: Factors = []
    for factor in factors:
        match result[-1:], factor:
            case [before], Name("∘") if letter_of(before) in OPERATORS:
                pass
            case [Group(_, (Product((Name("P") as P, *vector)),), ())], Group("(", (s, a), ()) if (
                letter_of(vector[0]) not in ("P", *ACTION_VALUES) and sort_by_letter(a) == ACTION
            ):
                result[-1] = Group("(", (product(Script(P, Group("", (s, a))), *vector),))
            case _:
                result.append(factor)
    return result


def _integral(factors: Factors) -> Factors:
    """In a finite MDP an integral is a sum. The innermost takes the first differential."""
    if len(factors) < 2:
        return factors
    result: Factors = []
    unmatched: list[int] = []
    last = None
    for factor in factors:
        is_variable = sort_by_letter(factor) in (STATE, ACTION, REWARD)
        if is_variable and result[-1:] == [Name("d")] and (unmatched or last is not None):
            result.pop()
            if unmatched:
                last = unmatched.pop()
                result[last] = Script(Name("sum"), factor)
            elif last is not None and (own := symbol_of(result[last])):
                result[last] = Script(Name("sum"), Group("", (*items_of(own.sub), factor)))
            continue
        if letter_of(factor) == "∫":
            unmatched.append(len(result))
        result.append(factor)
    for n in unmatched:
        if (own := symbol_of(result[n])) and not own.sup:
            is_named = own.sub and letter_of(own.sub) not in SETS
            result[n] = Script(Name("sum"), own.sub) if is_named else Name("sum")
    has_limits = any(letter_of(x) == "∫" and getattr(x, "sup", None) for x in factors)
    return factors if has_limits else result


def _best_mixture(factors: Factors) -> Factors:
    """A max over π(·|s) is one over π, if no value that follows is that of π."""
    result = list(factors)
    for n, factor in enumerate(factors):
        own = symbol_of(factor)
        if not own or own.letter != "max" or not own.sub:
            continue
        policy, *place = factors_of(own.sub.sides[0] if isinstance(own.sub, Relation) else own.sub)
        if policy == Name("pi") and len(place) == 1 and isinstance(place[0], Group):
            later = [symbol_of(x) for rest in factors[n + 1 :] for x in walk(rest)]
            if not any(x and (x.letter == "E" or policy in (x.sub, x.sup)) for x in later):
                result[n] = own._replace(sub=policy).node
    return result
