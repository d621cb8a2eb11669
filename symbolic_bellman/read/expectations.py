"""E with a policy, with conditions, or with variables drawn in its subscript."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..logic.terms import (
    ACTION,
    PATH,
    RANDOM,
    REWARD,
    STATE,
    Term,
    atom,
    index,
    mentions,
    offset,
    parts,
    rewritten,
    substitute,
    total,
    unused,
    var,
)
from ..notation.syntax import (
    DOTS,
    Group,
    Name,
    Node,
    Relation,
    factors_of,
    items_of,
    spelled,
    walk,
)
from . import places
from .context import Context, refuse
from .distributions import conditional, events, parts_of, timed_conditions
from .places import LETTERS, Event
from .symbols import PROBABILITIES, Symbol, is_hole, is_policy, letter_of, symbol_of

SOURCES = (*PROBABILITIES, "R", "r", "E", "M", "rho", "env")


class Draw(NamedTuple):
    symbol: Symbol
    sort: str
    source: Node | None


class Subscript(NamedTuple):
    draws: list[Draw]
    policies: list[Term]
    conditions: list[Node]
    whole_path: bool


def expectation(cx: Context, symbol: Symbol, operand: Node) -> Term:
    given: tuple[Node, ...] = ()
    if isinstance(operand, Group):
        if len(operand.items) != 1:
            refuse(operand, "has a comma where one quantity belongs")
        given, operand = operand.given, operand.items[0]
    script = _subscript(cx, [*items_of(symbol.sub), *items_of(symbol.sup)], given)
    if script.draws and not script.whole_path and (local := _over_draws(cx, script, operand)):
        return local
    return _over_paths(cx, script, operand)


def _subscript(cx: Context, items: Sequence[Node], given: Sequence[Node]) -> Subscript:
    script = Subscript([], [], [], False)
    pending = [(item, False) for item in items] + [(item, True) for item in given]
    waiting: list[Draw] = []
    while pending:
        item, after_bar = pending.pop(0)
        source = None
        if isinstance(item, Group) and not after_bar:
            pending[:0] = [(x, False) for x in item.items] + [(x, True) for x in item.given]
            continue
        if isinstance(item, Relation) and item.signs in (("∼",), ("∈",)):
            source = item.sides[1] if item.signs == ("∼",) else None
            item = item.sides[0]
        elif is_policy(item):
            script.policies.append(places.policy(cx, item))
            continue
        elif spelled(item) in (*PROBABILITIES, "P_R", *["R"] * bool(script.draws)) and (
            own := symbol_of(item)
        ):
            if not own.is_plain:
                refuse(item, "is not the model's distribution")
            continue
        elif after_bar or isinstance(item, Relation):
            script.conditions.append(item)
            continue
        head = factors_of(source)[0] if source else None
        if head and (letter_of(head) == "d" or not (is_policy(head) or letter_of(head) in SOURCES)):
            refuse(source or item, "is not a distribution of the model or a policy")
        for node in item.items if isinstance(item, Group) else [item]:
            symbol, sort = symbol_of(node), places.sort_of(replace(cx, model=None), node)
            is_range = symbol and symbol.sub and ":" in getattr(symbol.sub, "signs", ())
            if node == DOTS or letter_of(node) == "tau" or is_range or after_bar:
                script = script._replace(whole_path=True)
                named = (head, getattr(head, "sub", None), getattr(head, "sup", None))
                if head and not any(map(is_policy, named)) and spelled(head) not in SOURCES:
                    refuse(head, "is a law of trajectories that is not read")
                script.policies.extend(
                    [places.policy(cx, x) for x in named if x and is_policy(x)][:1]
                )
            elif (
                symbol
                and sort == STATE
                and not source
                and not symbol.primes
                and not symbol.sub
                and cx.knows(places.place(cx, node, STATE))
            ):
                script.conditions.append(node)
            elif symbol and sort == STATE and letter_of(head) in ("rho", "mu", "nu", "beta"):
                refuse(source or item, "is a law of the state that is not read")
            elif symbol and sort in (STATE, ACTION, REWARD):
                waiting.append(Draw(symbol, sort, None))
            else:
                refuse(node, "is not a state, action, reward or policy")
        if source:
            script.draws.extend(
                draw._replace(source=source)
                if draw is waiting[-1] or (draw.sort == ACTION) == is_policy(head)
                else draw
                for draw in waiting
            )
            waiting = []
    script.draws.extend(waiting)
    return script


def _source_parts(cx: Context, draw: Draw) -> tuple[Term | None, list[Node]]:
    """The policy and the given state and action that a draw's distribution names."""
    head, *rest = factors_of(draw.source) if draw.source else [None]
    symbol = symbol_of(head)
    bracket = rest[0] if rest and isinstance(rest[0], Group) else None
    if not head or len(rest) > bool(bracket):
        return (None, []) if not head else refuse(draw.source or head)
    policy: Term | None
    if is_policy(head):
        policy, given = (
            places.policy(cx, head),
            list(bracket.given or bracket.items) if bracket else [],
        )
    elif symbol and symbol.is_plain:
        policy, _, given = parts_of(
            cx,
            symbol,
            bracket
            and Group("(", tuple(x for x in bracket.items if not is_hole(x)), bracket.given),
        )
    else:
        refuse(head, "is not defined")
    return policy, [
        x
        for x in given
        if not is_hole(x) and (bracket and bracket.given or spelled(x) != draw.symbol.key)
    ]


def _over_draws(cx: Context, script: Subscript, operand: Node) -> Term | None:
    """A sum over the variables drawn, if the operand looks no further than they do."""
    variables = {draw.symbol.key: var(draw.symbol.key, draw.sort) for draw in script.draws}
    inner = replace(cx.binding(variables), drawing=True)
    body = inner.read(operand)
    conditions = events(cx, script.conditions)
    random = {x for x in parts(body) if x.op in RANDOM and x.args[0] == cx.path} - {
        e.value for e in conditions
    }
    rewards = [x for x in random if x.op == "R"]
    if any(x.op == "G" or not x.free <= body.free for x in random) or len(rewards) > 1:
        return None
    if any(x.op == "apply" and cx.path in x.args for x in parts(body)):
        return None
    if any(e.stated for e in conditions) and (
        random or any(draw.symbol.sub for draw in script.draws)
    ):
        return None

    def about(symbol: Symbol, letters: str, back: int) -> Term | None:
        """The s or a that goes with a drawn variable: the same primes or time, less `back`."""
        t, sort = places.whole(cx, symbol.sub), STATE if "s" in letters else ACTION
        sub = places.written(index(t, -back)) if t else symbol.sub
        for letter in letters:
            term = places.place(
                inner, Symbol(letter, "", max(symbol.primes - back, 0), sub).node, sort
            )
            if inner.knows(term) or term in parts(body) or any(term == e.value for e in conditions):
                return term
        return None

    bound, weights = list(variables.values()), list[Term]()
    steps: list[tuple[Term, Term, Term]] = []
    ambient = script.policies[0] if script.policies else None

    def step_for(draw: Draw, back: int) -> tuple[Term, Term]:
        policy, given = _source_parts(inner, draw)
        named = {e.sort: e.value for e in events(inner, given)}
        s = named.get(STATE) or about(draw.symbol, "sSxi", back) or var("s", STATE)
        a = named.get(ACTION) or (None if named or policy else about(draw.symbol, "aAu", back))
        if a is None:
            a = next((action for state, action, _ in steps if state == s), None)
        if a is None:
            a = unused(ACTION, body, *weights)
            bound.append(a)
            weights.append(atom("pi", policy or ambient or cx.ambient, s, a))
        return s, a

    def pay(r: Term, s: Term, a: Term) -> None:
        after = next((x for state, action, x in steps if (state, action) == (s, a)), None)
        if after is None:
            after = unused(STATE, body, *weights)
            bound.append(after)
            weights.append(atom("P", s, a, after))
        weights.append(atom("rho", s, a, after, r))

    acted: list[tuple[Term, Term]] = []
    for draw in sorted(script.draws, key=lambda draw: draw.sort == REWARD):
        x = variables[draw.symbol.key]
        if draw.sort == ACTION:
            policy, given = _source_parts(inner, draw)
            usual, beside = about(draw.symbol, "sSxi", 0), _state_beside(x, body)
            if beside and beside.free <= body.free and usual not in set(parts(body)):
                usual = beside
            s = (
                places.place(inner, given[0], STATE)
                if given
                else usual or beside or var("s", STATE)
            )
            weights.append(atom("pi", policy or ambient or cx.ambient, s, x))
            acted.append((s, x))
        elif draw.sort == STATE:
            steps.append((*step_for(draw, 1), x))
            weights.append(atom("P", *steps[-1]))
        else:
            pay(
                x,
                *(
                    steps[0][:2]
                    if steps
                    else step_for(draw, cx.choose("reward_index") if draw.symbol.sub else 0)
                ),
            )
    # A reward that nothing binds is the one for the step that is drawn.
    loose = [v for v in body.free if v.sort == REWARD and not inner.knows(v) and "'" not in v.name]
    if pairs := [step[:2] for step in steps] or acted:
        times = [places.whole(cx, draw.symbol.sub) for draw in script.draws if draw.sort != REWARD]
        due = {
            index(t, -(draw.sort == STATE))
            for t, draw in zip(times, script.draws, strict=False)
            if t
        }
        for x in loose + [
            x for x in rewards if (x.args[1] in due if due else not offset(x.args[1]))
        ]:
            r = unused(REWARD, body, *weights)
            body = substitute(body, {x: r}) if x.op == "var" else rewritten(body, {x: r}.get)
            bound.append(r)
            pay(r, *pairs[0])
    return total(bound, *weights, body)


def _state_beside(action: Term, body: Term) -> Term | None:
    """The s of a Q(s, a) in the body."""
    calls = (p.args for p in parts(body) if p.op in ("Q", "apply"))
    return next((args[-2] for args in calls if args[-1] == action and args[-2].sort == STATE), None)


def _over_paths(cx: Context, script: Subscript, operand: Node) -> Term:
    path = var(cx.path.name + "'", PATH)
    policies, conditions = list(script.policies), list(script.conditions)
    for draw in script.draws:
        policy, named = _source_parts(cx, draw)
        policies += [policy] if policy else []
        drawn = [other.symbol.key for other in script.draws]
        conditions += [
            x
            for x in named
            if not script.conditions and not script.whole_path and spelled(x) not in drawn
        ]
    if len(set(policies)) > 1:
        refuse(operand, "is averaged under two policies at once")
    redrawn = {draw.symbol.key for draw in script.draws}
    scope = {key: v for key, v in cx.scope.items() if key not in redrawn}
    # What the conditions leave out is averaged over, even if the chain began with it.
    fixed = (v for v in cx.fixed if v.op != "var" or not (script.conditions or v.name in redrawn))
    inner = replace(cx, path=path, scope=scope, fixed=frozenset(fixed))
    body = inner.read(operand)
    given = events(cx, conditions)
    loose = [
        v
        for v in sorted(body.free, key=repr)
        if v.sort in LETTERS
        and v.name.rstrip("'") in "sSaArRgG"
        and not inner.knows(v)
        and all(v not in e.value.free for e in given)
    ]
    loose = [v for v in loose if v.name != "s"]
    if not given:
        given = _implied_conditions(inner, cx.path, operand, body, bool(loose))
    if not given and not loose and path not in body.free and mentions(body, "V", "Q", "apply"):
        refuse(operand, "is averaged over something that is not named")
    random = [x for x in parts(body) if x.op in RANDOM and x.args[0] == path]
    times = [
        substitute(x.args[1], dict.fromkeys(x.args[1].free - body.free, index(0))) for x in random
    ]
    first = min((e.primes for e in given if e.sort == STATE and not e.time), default=0)
    start, given = timed_conditions(
        given, [Event(x.sort, x, t) for x, t in zip(random, times, strict=True)]
    )
    steps = {v: max(v.name.count("'") - first, 0) for v in loose}
    body = substitute(body, {v: atom(LETTERS[v.sort], path, index(start, steps[v])) for v in loose})
    return conditional(path, policies[0] if policies else cx.ambient, body, given)


def _implied_conditions(
    cx: Context, outer: Term, operand: Node, body: Term, one_step: bool
) -> list[Event]:
    """In V(s) = E[r + γV(s')] the s goes without saying, and so does s_t in lower-case notation."""
    if one_step:
        now = [
            x
            for x in (var("s", STATE), var("a", ACTION))
            if cx.knows(x) or (x.sort == STATE and x in body.free)
        ]
        if now:
            return [Event(x.sort, x, None) for x in now]
    timed = (own for x in walk(operand) if (own := symbol_of(x)) and places.whole(cx, own.sub))
    if Name("G") in walk(operand) or any(own.letter in ("S", "R") for own in timed):
        return []
    about = [x for x in sorted(cx.fixed, key=repr) if x.op in ("S", "A") and x.args[0] == outer]
    return [Event(x.sort, x, x.args[1]) for x in about]
