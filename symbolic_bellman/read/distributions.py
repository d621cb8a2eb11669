"""Transition probabilities, policies and mean rewards, in all their spellings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..logic.terms import (
    ACTION,
    PATH,
    RETURN,
    REWARD,
    STATE,
    WHOLE,
    Term,
    atom,
    binder,
    index,
    mean_reward,
    mul,
    offset,
    total,
    under_policy,
    unused,
    var,
)
from ..notation import printer
from ..notation.syntax import Group, Node, call, spelled
from . import places
from .context import CHOICE, COLUMN, COLUMN_CHOICE, ROW, Context, IllTypedError, refuse
from .places import LETTERS, Event, without_offset
from .symbols import Symbol, is_hole, is_policy, letter_of, script_parts


class Parts(NamedTuple):
    """What the scripts and the bracket of p, P or r hold."""

    policy: Term | None
    outcomes: list[Node]
    given: list[Node]


def parts_of(cx: Context, symbol: Symbol, bracket: Group | None) -> Parts:
    """With no bar, as in T(s,a,s') and P_{ss'}^a, the first state and the action are given."""
    scripts = script_parts(symbol.sub) + script_parts(symbol.sup)
    items, given = (list(bracket.items), list(bracket.given)) if bracket else ([], [])
    policies = [
        node
        for node in (*scripts, *items, *given)
        if is_policy(node) and (letter_of(node) != "b" or places.sort_of(cx, node) != ACTION)
        if not (is_hole(node) and node not in scripts)
    ]
    scripts, items, given = (
        [n for n in nodes if n not in policies and not is_hole(n)]
        for nodes in (scripts, items, given)
    )
    if len(set(policies)) > 1:
        refuse(symbol.node, "names two policies")
    policy = places.policy(cx, policies[0]) if policies else None
    if given:
        sorts = [places.sort_of(cx, node) for node in given]
        if any(places.sort_of(cx, x) in (None, *sorts) and not cx.model for x in scripts):
            refuse(symbol.node, "is not defined")
        return Parts(policy, items, scripts + given)
    nodes = scripts + items
    sorts = [places.sort_of(cx, node) for node in nodes]
    if len(nodes) == 3 and not scripts:
        sorts[1] = sorts[1] or (None if ACTION in sorts else ACTION)
        if sorts[:2] == [STATE, STATE] and spelled(nodes[0]).count("'") > spelled(nodes[1]).count(
            "'"
        ):
            nodes[:2] = nodes[1], nodes[0]
    states = [n for n, sort in enumerate(sorts) if sort in (STATE, None)]
    if scripts and not items and symbol.sup and spelled(nodes[-1]) == spelled(symbol.sup):
        sorts[-1] = sorts[-1] or ACTION  # as in P_{ss'}^{left}
        states = [n for n in states if n < len(nodes) - 1]
    if len(nodes) == 2 and sorts[1] is None and letter_of(symbol.node) in "rR":
        sorts[1], states = ACTION, states[:1]
    is_given = [n in states[:1] or sort == ACTION for n, sort in enumerate(sorts)]
    given = sorted(
        (node for node, flag in zip(nodes, is_given, strict=True) if flag),
        key=lambda node: sorts[nodes.index(node)] == ACTION,
    )
    return Parts(
        policy, [node for node, flag in zip(nodes, is_given, strict=True) if not flag], given
    )


def events(cx: Context, nodes: Sequence[Node]) -> list[Event]:
    """A name of no known kind is a state if it comes first, and else an action."""
    return [places.event(cx, node, ACTION if n else STATE) for n, node in enumerate(nodes)]


def probability(cx: Context, symbol: Symbol, bracket: Group | None) -> Term:
    node = call(symbol.node, *bracket.items, given=bracket.given) if bracket else symbol.node
    if not symbol.is_plain:
        refuse(node, "is not defined")
    policy, outcome_nodes, given_nodes = parts_of(cx, symbol, bracket)
    if (
        bracket
        and not bracket.given
        and not (symbol.sub and not policy)
        and not any(map(is_hole, bracket.items))
        and all(e.stated for e in events(cx, bracket.items))
    ):
        outcome_nodes, given_nodes = list(bracket.items), []
    elif bracket and symbol.key in ("p", "Pr") and spelled(bracket) == "(s)":
        now = index(var("t", WHOLE))
        return _general(cx, cx.ambient, [places.event(cx, bracket)._replace(time=now)], [])
    elif not outcome_nodes:
        return _matrix(cx, node, policy, events(cx, given_nodes))
    outcomes = [places.event(cx, item, STATE) for item in outcome_nodes]
    given = events(cx, given_nodes)
    if not any(e.stated for e in outcomes + given) and _times_are_names(outcomes, given):
        outcomes, given = ([e._replace(time=None) for e in side] for side in (outcomes, given))
    if not given and not all(e.time for e in outcomes):
        refuse(node, "has no condition and no time")
    start, given = timed_conditions(given, outcomes)
    outcomes = _timed_outcomes(outcomes, given, start)
    return _one_step(cx, policy, outcomes, given) or _general(
        cx, policy or cx.ambient, outcomes, given
    )


def _times_are_names(outcomes: list[Event], given: list[Event]) -> bool:
    """In P(s_2|s_1), P(s_1|s_1) and P(s_j|s_i), the subscripts tell states apart."""
    states = [e.time for e in outcomes + given if e.sort == STATE]
    if len(states) != 2 or not any(e.sort == STATE for e in outcomes):
        return False
    return not any(t and any(v.name not in "ijNnkm" for v in t.args) for t in states) and not any(
        e.sort == RETURN for e in outcomes
    )


def _matrix(cx: Context, node: Node, policy: Term | None, given: list[Event]) -> Term:
    if [e.sort for e in given] == [ACTION]:
        return atom("P", ROW, given[0].value, COLUMN)
    if [e.sort for e in given] == [STATE, ACTION]:
        return atom("P", given[0].value, given[1].value, COLUMN)
    if given:
        refuse(node, "has no outcome")
    if cx.on_pairs:
        return mul(
            atom("P", ROW, CHOICE, COLUMN),
            *([atom("pi", policy, COLUMN, COLUMN_CHOICE)] if policy else []),
        )
    return atom("steps", policy or cx.ambient, index(1), ROW, COLUMN)


def timed_conditions(given: list[Event], later: Sequence[Event]) -> tuple[Term, list[Event]]:
    """Give each condition a time, so that s, a, r and s' are one step. Also the time of that s."""
    least = min((e.primes for e in given if e.sort == STATE and not e.time), default=0)
    timed = [e.time for e in given if e.time and e.sort in (STATE, ACTION)]
    known = [e for e in later if e.time]
    if timed:
        start, least = min(timed, key=offset), 0
    elif known:
        first = min(known, key=lambda e: offset(e.time or index(0)) - (e.sort == STATE))
        assert first.time
        start = without_offset(first.time)
        # E[G_{t+1} | s'] is one step on, but nothing is conditioned on after what it is about.
        latest = offset(first.time) - (first.sort == STATE and first.stated)
        start, least = index(start, min(0, latest - least)), 0
    else:
        start = index(0)
    steps = {e.primes - least for e in given if e.sort == STATE and not e.time}
    result: list[Event] = []
    for e in given:
        step = e.primes - least
        if e.sort != STATE and step not in steps:
            step = (
                min(steps, default=0)
                if e.sort == REWARD or len(steps) > 1
                else max(steps, default=0)
            )
        time = e.time or index(start, step)
        while not e.time and any((x.sort, x.time) == (e.sort, time) for x in result):
            time = index(time, 1)
        result.append(e._replace(time=time))
    return start, result


def _timed_outcomes(outcomes: list[Event], given: list[Event], start: Term) -> list[Event]:
    def last(sort: str) -> Term | None:
        return max((e.time for e in given if e.sort == sort and e.time), key=offset, default=None)

    now, acted = last(STATE) or start, last(ACTION)
    first = min((e.time for e in given if e.sort == STATE and e.time), key=offset, default=start)
    named = [e for e in given if e.sort == STATE and e.value.op == "var" and not e.stated]
    times = {
        STATE: index(now, 1),
        ACTION: index(now, int(acted == now)),
        REWARD: acted or first,
        RETURN: now,
    }
    result = []
    for e in sorted(outcomes, key=lambda e: e.primes):
        time = e.time or times[e.sort]
        if (
            not e.time
            and e.sort == ACTION
            and e.primes
            and time == now
            and any(x.sort == STATE for x in outcomes)
        ):
            time = index(time, 1)
        if not e.time and e.sort == RETURN and time == now and named:  # g' goes with s'
            time = index(time, max(e.primes - max(x.primes for x in named), 0))
        result.append(e._replace(time=time))
        times[e.sort] = index(time, 1)
    return result


def _one_step(
    cx: Context, policy: Term | None, outcomes: list[Event], given: list[Event]
) -> Term | None:
    """A probability within one transition, straight from π, P and ρ."""
    now = min((e.time for e in given if e.sort == STATE and e.time), key=offset, default=None)
    if now is None:
        return None
    roles = {(STATE, now): "s", (ACTION, now): "a", (STATE, index(now, 1)): "n", (REWARD, now): "r"}
    known, drawn = (
        "".join(sorted(roles.get((e.sort, e.time or now), "?") for e in side))
        for side in (given, outcomes)
    )
    if (
        "?" in drawn
        or known not in ("s", "as", "ans")
        or len(set(known + drawn)) < len(known + drawn)
    ):
        return None
    values = {roles[e.sort, e.time or now]: e.value for e in given + outcomes}
    s = values["s"]
    a = values.get("a") or unused(ACTION, *values.values())
    after = values.get("n") or unused(STATE, *values.values())
    factors = [atom("pi", policy or cx.ambient, s, a)] if "a" not in known else []
    factors += [atom("P", s, a, after)] * ("n" not in known and drawn != "a")
    factors += [atom("rho", s, a, after, values["r"])] if "r" in values else []
    return total(
        [a] * ("a" not in values) + [after] * ("n" not in values and drawn != "a"), *factors
    )


def _general(cx: Context, policy: Term, outcomes: list[Event], given: list[Event]) -> Term:
    """Pr(B | C) = E[1_B | C]."""
    path = unused(PATH, *(e.value for e in outcomes + given))
    happens = (
        atom("is", atom(LETTERS[e.sort], path, e.time or index(0)), e.value) for e in outcomes
    )
    return conditional(path, policy, mul(*happens), given)


def conditional(path: Term, policy: Term, body: Term, given: Sequence[Event]) -> Term:
    conditions = (
        atom("given", atom(LETTERS[e.sort], path, e.time or index(0)), e.value) for e in given
    )
    return binder("E", path, policy, body, Term("sum", dict.fromkeys(conditions)))


def policy_weight(cx: Context, symbol: Symbol, bracket: Group) -> Term:
    """π(a|s), π(s,a) or π(a,s)."""
    nodes = [*bracket.items, *bracket.given]
    whole = call(symbol.node, *bracket.items, given=bracket.given)
    if len(nodes) != 2:
        refuse(whole, "is an action or a distribution, where a number belongs")
    if bracket.given:
        if [letter_of(node) for node in nodes] == ["s", "a"] and not cx.model:
            raise IllTypedError(
                f"{printer.text(whole)} has its state and action the wrong way round"
            )
        nodes.reverse()
    return atom("pi", places.policy(cx, symbol.node), *places.arguments(cx, nodes, (STATE, ACTION)))


def reward(cx: Context, symbol: Symbol, bracket: Group | None) -> Term:
    """The mean reward given whichever of s, a and s' it names. With no state, a vector."""
    if bracket and bracket.given:
        bracket = Group("(", bracket.given + bracket.items)
    policy, later, earlier = parts_of(cx, symbol, bracket)
    given, after = events(cx, earlier), [places.place(cx, node, STATE) for node in later]
    sorts = [e.sort for e in given]
    if (
        not symbol.is_plain
        or (policy and ACTION in sorts and STATE in sorts and policy.name == "*")
        or len(after) > 1
        or sorts not in ([], [STATE], [ACTION], [STATE, ACTION])
    ):
        refuse(call(symbol.node, *bracket.items) if bracket else symbol.node, "is not defined")
    s = given[0].value if STATE in sorts else ROW
    a = (
        given[-1].value
        if ACTION in sorts
        else CHOICE
        if cx.on_pairs and not sorts and not policy
        else None
    )
    if a:
        return atom("reward", s, a, after[0]) if after else mean_reward(s, a)
    if after:
        path = unused(PATH, s, *after)
        ends = [Event(STATE, x, index(t)) for t, x in enumerate((s, *after))]
        return conditional(path, policy or cx.ambient, atom("R", path, index(0)), ends)
    if not policy and cx.choose("reward_on"):
        return atom("state_reward", s)
    return under_policy(policy or cx.ambient, s, lambda action: mean_reward(s, action))
