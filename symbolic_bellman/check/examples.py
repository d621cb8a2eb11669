"""Claims about one particular model: the one that is given, or one that the text has in mind."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from ..algebra.exact import Exact
from ..errors import BellmanError
from ..logic.kernel.definitions import constant_of
from ..logic.kernel.normal import Normalizer
from ..logic.kernel.theorems import FAILURES, System
from ..logic.kernel.theory import Theory
from ..logic.terms import (
    ACTION,
    OPTIMAL,
    RANDOM,
    STATE,
    Claim,
    Term,
    constants_in,
    index,
    multiple,
    num,
    parts,
    rewritten,
    var,
)
from ..model.mdp import MDP
from ..notation.syntax import Enclosed, Fraction, Mark, Node, Number, Script, Sum, children, is_big
from ..read.symbols import letter_of
from ..refute.cases import OWN_POLICY, Case
from ..refute.counterexamples import TROUBLE, Counterexample
from ..refute.worlds import ImpossibleError, World
from .rounding import numeral

REMEMBERED = 40
_ARITHMETIC = ("num", "add", "pow", "inv", "abs", "index", "series", "infinity")


def constant(term: Term, theory: Theory) -> Exact | None:
    """The value of a term that has no quantity of a model in it."""
    if term.op == "num":
        value: Exact = term.value
        return value
    if term.free or not is_arithmetic(term):
        return None
    with suppress(*FAILURES):
        return constant_of(Normalizer(theory)(term))
    return None


def is_arithmetic(term: Term) -> bool:
    return all(
        p.op in _ARITHMETIC
        or (p.op == "sum" and not p.bound)
        or p.sort in ("whole", "reward")
        and p.op == "var"
        for p in parts(term)
    )


def _in_view(node: Node) -> list[Node]:
    """The node and its parts, but for what stands in scripts."""
    found, pending = [], [node]
    while pending:
        found.append(node := pending.pop())
        pending += (node.base,) if isinstance(node, Script) else reversed(children(node))
    return found


def numbers_in(node: Node) -> list[Number]:
    return [x for x in _in_view(node) if isinstance(x, Number)]


def has_figures(node: Node) -> bool:
    """Whether it has numbers such as come from an example: 0.5, 1/4, 30%."""
    return any(
        (isinstance(x, Number) and not x.text.isdigit())
        or (isinstance(x, Mark) and x.text == "%")
        or (isinstance(x, Fraction) and isinstance(x.top, Number) and isinstance(x.bottom, Number))
        for x in _in_view(node)
    )


def is_particular(claim: Claim, nodes: Sequence[Node], in_general_chain: bool) -> bool:
    """Whether a claim that is false in general can only be meant for some one model."""
    sides = claim.left, claim.right
    everything = list(parts(claim.gap))
    seen = [x for node in nodes for x in _in_view(node)]
    bare = [side for side in sides if is_arithmetic(side)]
    if any(part.op == "label" for part in everything):
        return True
    if len(bare) == 2:
        return (
            sum(bool(constants_in(side) or side.free) for side in sides) == 1
            and not in_general_chain
        )
    ground = not any(
        is_big(x) or letter_of(x) == "E" or isinstance(x, Enclosed) and x.sign == "‖" for x in seen
    )
    if bare and set(constants_in(bare[0])) - {"gamma"} and claim.sign != "=":
        return False
    if bare:
        return not in_general_chain and (ground or bare[0] not in (num(0), num(1)))
    if any(map(has_figures, nodes)):
        return True
    random = [part for part in everything if part.op in RANDOM]
    if not ground or any(part.op != "S" or part.args[1].args for part in random):
        return False
    terms = (term for node in nodes for term in (node.terms if isinstance(node, Sum) else [node]))
    return (
        bool(random)
        or any(map(numeral, terms))
        or any(isinstance(x, Number) and x.text not in "01" for x in seen)
    )


class Equation(NamedTuple):
    claim: Claim
    label: str


class Example:
    """The equations that the text has stated about the model that it has in mind."""

    def __init__(self, theory: Theory) -> None:
        self.theory, self.equations = theory, list[Equation]()
        self._system: System | None = None

    @property
    def system(self) -> System:
        """Newer equations come first, so that an older one that contradicts them drops out."""
        if self._system is None:
            self._system = System(self.theory)
            self.equations = [e for e in reversed(self.equations[-REMEMBERED:]) if self._take(e)][
                ::-1
            ]
        return self._system

    def _take(self, equation: Equation) -> bool:
        assert self._system
        try:
            return self._system.add(equation.claim.left, equation.claim.right, equation.label)
        except FAILURES:
            return False

    def add(self, claim: Claim, label: str, replacing: frozenset[str] = frozenset()) -> None:
        self.equations = [e for e in self.equations if e.label not in replacing] + [
            Equation(claim, label)
        ]
        if self._system and (
            replacing or len(self.equations) > 2 * REMEMBERED or not self._take(self.equations[-1])
        ):
            self._system = None


def is_closed(claim: Claim) -> bool:
    """Whether a model settles it: nothing is left open but states, actions and the time t."""
    t = var("t", "whole")
    if any(v.sort not in (STATE, ACTION) and v not in (OWN_POLICY, OPTIMAL, t) for v in claim.free):
        return False

    def timeless(part: Term) -> Term | None:
        return index(0) if part.op in RANDOM and multiple(part.args[1], t) == 1 else None

    anchored = all(
        any(c.args[0].op == "S" for c in p.args[2].args)
        and all(multiple(x.args[1], t) == 1 for x in parts(p) if x.op in RANDOM)
        for p in parts(claim.gap)
        if p.op == "E" and t in p.free
    )
    return anchored and t not in rewritten(claim.gap, timeless).free


def on_model(claim: Claim, model: MDP, settings: Mapping[str, Exact]) -> Iterator[Counterexample]:
    """Both sides' exact values at each state and action, or UndefinedError if they have none."""
    key = "world", tuple(settings.items())
    if key not in model.derived:
        with suppress(BellmanError):
            model.derived[key] = World(
                model.at({n: x for n, x in settings.items() if n in model.names})
            )
    world = model.derived.get(key) or World(model)
    theory = Theory(world.mdp.domain)
    summed = [
        rewritten(
            side,
            lambda p: (
                num(x) if p.op == "series" and (x := constant(p, theory)) is not None else None
            ),
        )
        for side in (claim.left, claim.right)
    ]
    case = Case(world, theory, claim, 0, varied=False, symbolic=True)
    case.value.constants = {**settings, **case.value.constants}
    places = [v for v in claim.free if v.sort in (STATE, ACTION)]
    found = False
    for env in case.assignments(places):
        case.value.work = max(case.value.work, 100_000)
        with suppress(ImpossibleError):
            if len(places) != 1 or places[0].sort != STATE or world.mdp.choices[env[places[0].key]]:
                yield Counterexample(
                    case, claim, env, *case.sides(Claim(summed[0], claim.sign, summed[1]), env)
                )
                found = True
    if not found:
        raise ImpossibleError("it speaks of a transition or an action that the model does not have")


def known_values(model: MDP, settings: Mapping[str, Exact]) -> list[fmpq]:
    """The model's values that are numbers, which a line may use rounded."""
    s = var("s", STATE)
    for policy in (OWN_POLICY, OPTIMAL):
        with suppress(*TROUBLE):
            value = Term("V", [policy, s])
            rows = on_model(Claim(value, "=", value), model, settings)
            return [row.left for row in rows if isinstance(row.left, fmpq)]
    return []
