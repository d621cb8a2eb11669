"""Small edits that might make a false step true, the commonest slips first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..notation import printer
from ..notation.syntax import (
    Enclosed,
    Fraction,
    Group,
    Mark,
    Name,
    Node,
    Number,
    Product,
    Relation,
    Script,
    Sum,
    call,
    children,
    factors_of,
    is_big,
    items_of,
    product,
    spelled,
    walk,
    with_children,
)
from ..read.symbols import Symbol, is_policy, letter_of, symbol_of
from .slips import bound_by, free_variables

Edit = tuple[str, Node]  # what to do, and the node that results
Editor = Callable[[Node], Iterator[Edit]]
GAMMA = Name("gamma")
_OPPOSITES = {"min": "max", "argmin": "argmax"}
FUTURE = ("V", "v", "Q", "q", "G", "U")


def edits(side: Node, other: Node) -> Iterator[Edit]:
    """`other` is the side across the sign, whose variables and policies this one may have meant."""
    free = {x.key for x in free_variables(other)}
    loose = [x for x in free_variables(side) if x.key not in free and x.letter in ("s", "a", "r")]
    policies = dict.fromkeys(x for node in (other, side) for x in _policies(node))
    for editor in (
        _missing_discount,
        _missing_weight,
        partial(_other_binder, loose=loose),
        partial(_missing_sum, loose=loose),
        _other_variable,
        _max_and_sum,
        _other_power,
        _other_time,
        _other_sign,
        _other_limit,
        partial(_other_policy, policies=policies),
        _moved_bracket,
        _other_letter,
    ):
        yield from _anywhere(side, editor)
    yield from _other_variables(side)


def is_name(node: Node) -> bool:
    head, *rest = factors_of(node)
    return bool(symbol_of(head)) and len(rest) < 2 and not is_big(head)


def _anywhere(node: Node, editor: Editor) -> Iterator[Edit]:
    """Later parts first, since a slip is most often in the part about the future."""
    inside = children(node)
    for n in reversed(range(len(inside))) if not is_big(node) else ():
        for what, part in _anywhere(inside[n], editor):
            yield what, with_children(node, (*inside[:n], part, *inside[n + 1 :]))
    yield from editor(node)


def _brief(node: Node) -> str:
    text = printer.text(node)
    return text if len(text) < 40 else f"{text[:36]} ..."


def _missing_discount(node: Node) -> Iterator[Edit]:
    for n, term in enumerate(node.terms) if isinstance(node, Sum) else ():
        assert isinstance(node, Sum)
        if any(letter_of(part) in (*FUTURE, "P") for part in walk(term)) and all(
            letter_of(x) != "gamma" for x in factors_of(term)
        ):
            own = factors_of(term)
            at = int(isinstance(own[0], Number))
            discounted = product(*own[:at], GAMMA, *own[at:])
            yield (
                f"the discount γ on {_brief(term)} is missing",
                replace(node, terms=(*node.terms[:n], discounted, *node.terms[n + 1 :])),
            )


def _bound_by(head: Node, letter: str) -> Symbol | None:
    names = (
        factors_of(getattr(item, "sides", [item])[0])[0]
        for item in items_of(getattr(head, "sub", None))
    )
    return next((own for name in names if (own := symbol_of(name)) and own.letter == letter), None)


def _weight(action: Symbol) -> Node:
    return call(Name("pi"), action.node, given=(action._replace(letter="s").node,))


def _missing_weight(node: Node) -> Iterator[Edit]:
    own = factors_of(node) if isinstance(node, Product) else ()
    for n, head in enumerate(own):
        if letter_of(head) == "sum":
            weights = [_weight(a) for a in [_bound_by(head, "a")] if a]
            weights += [call(Name("pi"), Name("a"), given=(Script(Name("s"), primes=1),))] * bool(
                weights
            )
            if s := _bound_by(head, "s"):
                weights.append(call(Name("P"), s.node, given=(Name("s"), Name("a"))))
            for weight in weights:
                yield (
                    f"the weight {_brief(weight)} is missing",
                    product(*own[: n + 1], weight, *own[n + 1 :]),
                )


def _other_variable(node: Node) -> Iterator[Edit]:
    for n, item in enumerate(children(node)) if isinstance(node, Group) else ():
        if (own := symbol_of(item)) and own.letter in ("s", "a") and not own.sub:
            other = own._replace(primes=1 - min(own.primes, 1))
            parts = (
                *children(node)[:n],
                other.node if other.primes else Name(own.letter),
                *children(node)[n + 1 :],
            )
            yield f"{own.key} should be {other.key} in {_brief(node)}", with_children(node, parts)


def _max_and_sum(node: Node) -> Iterator[Edit]:
    own = factors_of(node) if isinstance(node, Product) else ()
    for n, head in enumerate(own):
        symbol, a = symbol_of(head), _bound_by(head, "a")
        if not symbol or not a or not is_big(head):
            continue
        before, after, maximum = own[:n], own[n + 1 :], symbol._replace(letter="max").node
        if symbol.letter == "max":
            yield (
                "the max should be an average over the policy",
                product(*before, symbol._replace(letter="sum").node, _weight(a), *after),
            )
            if after[1:]:
                for _, moved in _anywhere(product(*after), partial(_before_value, head=head)):
                    yield "the max and the sum are swapped", product(*before, moved)
            if sums := [k for k, x in enumerate(before) if letter_of(x) == "sum"]:
                yield (
                    "the max and the sum are swapped",
                    product(*before[: sums[0]], head, *before[sums[0] :], *after),
                )
        else:
            weighted = bool(after) and is_policy(after[0])
            yield (
                f"{_brief(head)} should be a max over actions",
                product(*before, maximum, *after[2 * weighted :]),
            )


def _before_value(node: Node, head: Node) -> Iterator[Edit]:
    own = factors_of(node) if isinstance(node, Product) else ()
    yield from (
        ("", product(*own[:n], head, *own[n:]))
        for n, x in enumerate(own)
        if letter_of(x) in ("Q", "q")
    )


def _other_power(node: Node) -> Iterator[Edit]:
    own = factors_of(node) if isinstance(node, Product) else ()
    for n, factor in enumerate(own):
        if (symbol := symbol_of(factor)) and symbol.letter == "gamma" and not symbol.sub:
            options = [_moved(symbol.sup or Number("1"), step) for step in (-1, 1)]
            for power in filter(None, options):
                new = {"0": [], "1": [GAMMA]}.get(spelled(power), [Script(GAMMA, sup=power)])
                what = (
                    f"{_brief(factor)} should be {_brief(new[0])}"
                    if new
                    else f"there is a γ too many before {_brief(product(*own[n + 1 :] or own))}"
                )
                yield what, product(*own[:n], *new, *own[n + 1 :])
    if isinstance(node, Fraction) and isinstance(node.bottom, Sum) and node.bottom.signs == "++":
        yield (
            f"{_brief(node.bottom)} should have a minus",
            Fraction(node.top, replace(node.bottom, signs="+-")),
        )


def _moved(time: Node, step: int) -> Node | None:
    """t + 1 for t, and so on."""
    signs, terms = (time.signs, time.terms) if isinstance(time, Sum) else ("+", (time,))
    if isinstance(last := terms[-1], Number) and last.text.isdigit():
        step, signs, terms = step + int(signs[-1] + last.text), signs[:-1], terms[:-1]
    if not terms:
        return Number(str(step)) if step >= 0 else None
    signs, terms = (
        signs + ("+-"[step < 0] if step else ""),
        terms + (Number(str(abs(step))),) * bool(step),
    )
    return terms[0] if signs == "+" else Sum(signs, terms)


def _other_time(node: Node) -> Iterator[Edit]:
    timed = ("S", "s", "A", "a", "R", "r", "G", "delta")
    if not (isinstance(node, Script) and node.sub and letter_of(node) in timed):
        return
    if any(letter_of(part) in ("t", "k") for part in walk(node.sub)):
        for time in filter(None, (_moved(node.sub, step) for step in (1, -1))):
            moved = replace(node, sub=time)
            yield f"{_brief(node)} should be {_brief(moved)}", moved


def _other_sign(node: Node) -> Iterator[Edit]:
    for n, term in enumerate(node.terms) if isinstance(node, Sum) else ():
        assert isinstance(node, Sum)
        if not isinstance(term, Number | Enclosed) and letter_of(term) not in ("t", "k"):
            signs = node.signs[:n] + "+-"[node.signs[n] == "+"] + node.signs[n + 1 :]
            yield f"the sign of {_brief(term)} is wrong", replace(node, signs=signs)


def _other_binder(node: Node, loose: Sequence[Symbol]) -> Iterator[Edit]:
    """A sum or a maximum over a, where its terms have a'."""
    own = factors_of(node) if isinstance(node, Product) else ()
    for n, head in enumerate(own):
        bound = bound_by(head) if is_big(head) and isinstance(head, Script) else []
        for variable in loose if bound else ():
            kept = [x.node for x in bound if x.letter != variable.letter]
            changed = Script(children(head)[0], Group("", (*kept, variable.node)))
            what = f"{_brief(head)} should run over {_brief(variable.node)}" + " too" * (
                len(kept) == len(bound)
            )
            yield what, product(*own[:n], changed, *own[n + 1 :])


def _missing_sum(node: Node, loose: Sequence[Symbol]) -> Iterator[Edit]:
    """Before a probability whose outcome nothing binds."""
    own = factors_of(node) if isinstance(node, Product) else ()
    for n, (head, bracket) in enumerate(zip(own, own[1:], strict=False)):
        if letter_of(head) in ("p", "P", "pi") and isinstance(bracket, Group) and bracket.given:
            drawn = [x.node for x in loose if x.key in map(spelled, bracket.items)]
            if drawn:
                total = Script(Name("sum"), Group("", tuple(drawn)))
                yield f"the sum {_brief(total)} is missing", product(*own[:n], total, *own[n:])


def _other_variables(side: Node) -> Iterator[Edit]:
    """All of one sum or maximum, at s' in place of s."""
    for _, edited in _anywhere(side, _one_step_on):
        yield "the last sum or maximum should be at s', not s", edited


def _one_step_on(node: Node) -> Iterator[Edit]:
    def primed(part: Node) -> Node:
        if part == Name("s"):
            return Script(part, primes=1)
        return (
            part
            if isinstance(part, Script)
            else with_children(part, tuple(map(primed, children(part))))
        )

    own = factors_of(node) if isinstance(node, Product) else ()
    for n in [n for n, head in enumerate(own) if is_big(head) and n][-1:]:
        yield "", product(*own[:n], *map(primed, own[n:]))


def _other_limit(node: Node) -> Iterator[Edit]:
    own = factors_of(node) if isinstance(node, Product) else ()
    for n, head in enumerate(own):
        if (
            letter_of(head) != "sum"
            or not isinstance(head, Script)
            or not isinstance(head.sub, Relation)
        ):
            continue
        k, low = head.sub.sides[0], head.sub.sides[-1]
        ends = [head.sup] if head.sup and not isinstance(head.sup, Mark) else []
        for step in (1, -1) if head.sub.signs == ("=",) else ():
            moved = [replace(head, sub=Relation(("=",), (k, x))) for x in [_moved(low, step)] if x]
            moved += [replace(head, sup=x) for end in ends if (x := _moved(end, step))]
            for new in moved:
                yield (
                    f"{_brief(head)} should be {_brief(new)}",
                    product(*own[:n], new, *own[n + 1 :]),
                )


def _policies(node: Node) -> Iterator[Node]:
    symbols = (own for x in walk(node) if (own := symbol_of(x)) and own.letter in "VvQq")
    return (
        script for own in symbols for script in (own.sub, own.sup) if script and is_policy(script)
    )


def _other_policy(node: Node, policies: Iterable[Node]) -> Iterator[Edit]:
    if not isinstance(node, Script) or letter_of(node) not in (*"VvQq",):
        return
    for policy in policies:
        for new in [replace(node, sub=policy)] * is_policy(node.sub) + [
            replace(node, sup=policy)
        ] * is_policy(node.sup):
            if new != node:
                yield f"{_brief(node)} has the wrong policy, and should be {_brief(new)}", new


def _moved_bracket(node: Node) -> Iterator[Edit]:
    """A bracket that closes one term too soon, or one too late."""
    for n, term in enumerate(node.terms) if isinstance(node, Sum) else ():
        assert isinstance(node, Sum)
        *before, last = factors_of(term)
        if not (
            before and isinstance(last, Group) and len(last.items) == 1 and node.signs[n] == "+"
        ):
            continue
        inner = last.items[0] if isinstance(last.items[0], Sum) else Sum("+", last.items)
        if node.terms[n + 1 :] and (isinstance(last.items[0], Sum) or is_big(before[-1])):
            wider = Sum(inner.signs + node.signs[n + 1], (*inner.terms, node.terms[n + 1]))
            terms = (
                *node.terms[:n],
                product(*before, replace(last, items=(wider,))),
                *node.terms[n + 2 :],
            )
            yield (
                f"a bracket closes too soon, before {_brief(node.terms[n + 1])}",
                Sum(node.signs[: n + 1] + node.signs[n + 2 :], terms),
            )
        if inner.terms[1:]:
            narrower = product(
                *before, replace(last, items=(Sum(inner.signs[:-1], inner.terms[:-1]),))
            )
            terms = (*node.terms[:n], narrower, inner.terms[-1], *node.terms[n + 1 :])
            yield (
                f"a bracket closes too late, after {_brief(inner.terms[-1])}",
                Sum(node.signs[: n + 1] + inner.signs[-1] + node.signs[n + 1 :], terms),
            )


def _other_letter(node: Node) -> Iterator[Edit]:
    """V for Q, Q for V, an argument too many, and max for argmax."""
    own = factors_of(node) if isinstance(node, Product) else ()
    for n, (head, bracket) in enumerate(zip(own, own[1:], strict=False)):
        symbol = symbol_of(head)
        if (
            symbol
            and symbol.letter in ("V", "v")
            and isinstance(bracket, Group)
            and bracket.items[1:]
        ):
            fewer = product(head, replace(bracket, items=bracket.items[:1]))
            yield (
                f"{_brief(product(head, bracket))} should be {_brief(fewer)}",
                product(*own[:n], fewer, *own[n + 2 :]),
            )
        if symbol and symbol.letter in _OPPOSITES:
            other = symbol._replace(letter=_OPPOSITES[symbol.letter]).node
            yield (
                f"{symbol.letter} should be {_OPPOSITES[symbol.letter]}",
                product(*own[:n], other, *own[n + 1 :]),
            )
