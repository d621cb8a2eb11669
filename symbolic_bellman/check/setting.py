"""What a document has set up so far: its definitions, hypotheses and results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..algebra.domain import Constraint, Domain
from ..algebra.exact import Exact, symbol, symbols_of
from ..logic.kernel.facts import Fact
from ..logic.kernel.theorems import Theorem, as_fact
from ..logic.kernel.theory import Choice, Hypothesis, Theory
from ..logic.terms import (
    ACTION,
    REWARD,
    STATE,
    WHOLE,
    ZERO,
    Claim,
    Term,
    atom,
    constants_in,
    index,
    multiple,
    num,
    offset,
    parts,
    rewritten,
    var,
)
from ..read.context import FREE_PATH, Definition
from ..refute.cases import END
from ..refute.counterexamples import satisfiable, symbols_in

R_MAX, ARGMAX, EPISODE = (
    "R_max bounds every reward",
    "definition of argmax",
    "the episode ends at T",
)
REMEMBERED_RESULTS = 6
_gamma, _lambda, _alpha, _epsilon = map(symbol, ("gamma", "lambda", "alpha", "epsilon"))
USUAL_RANGES = (
    *(Constraint(x) for x in (_gamma, _lambda, _alpha, 1 - _alpha, _epsilon, symbol("R_max"))),
    *(Constraint(1 - x, strict=True) for x in (_gamma, _lambda)),
)
USUAL_DOMAIN = Domain(USUAL_RANGES)


@dataclass
class Setting:
    reward_on: str = ""
    domain: Domain = USUAL_DOMAIN
    definitions: dict[str, list[Definition]] = field(default_factory=dict)
    hypotheses: list[Hypothesis] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    deterministic: set[Term] = field(default_factory=set)
    least: dict[Term, int] = field(default_factory=dict)
    values: dict[str, Exact] = field(default_factory=dict)  # from "γ = 0.9"
    results: list[tuple[Theorem, Theory, str]] = field(default_factory=list)
    seen: set[object] = field(default_factory=set)  # arbitrary symbols that claims have used
    doubtful: dict[object, str] = field(
        default_factory=dict
    )  # symbols set up in a way not understood

    def define(self, definition: Definition) -> None:
        others = self.definitions.get(definition.stem, [])
        self.definitions[definition.stem] = [d for d in others if d.slots != definition.slots] + [
            definition
        ]

    def choose(self, choice: Choice) -> None:
        policy = choice.action.args[0]
        self.choices = [c for c in self.choices if c.action.args[0] != policy] + [choice]
        self.deterministic.add(policy)

    def narrow(self, constraints: Sequence[Constraint]) -> bool:
        """A range that contradicts an earlier one replaces it."""
        names = symbols_of(*(c.value for c in constraints))
        for domain in (self.domain + constraints, USUAL_DOMAIN + constraints):
            if all(domain.pieces(name) for name in names):
                self.domain = domain
                return True
        return False

    def suppose(self, claim: Claim, label: str, for_all: bool = True) -> bool:
        """Only if some model meets it: contradictory hypotheses would prove anything."""
        new = list(_hypotheses(claim, label, for_all))
        for hypotheses in ([*self.hypotheses, *new], new):
            if satisfiable(replace(self.theory_for([claim.gap]), hypotheses=tuple(hypotheses))):
                self.hypotheses = hypotheses
                return True
        return False

    def remember(self, theorem: Theorem, theory: Theory, label: str) -> None:
        self.results = [*self.results[1 - REMEMBERED_RESULTS :], (theorem, theory, label)]

    def facts_for(self, theory: Theory) -> list[Fact]:
        """Earlier results that assumed no more than this theory does."""
        labels = {*(h.label for h in theory.hypotheses), *(c.label for c in theory.choices)}
        return [
            as_fact(theory, theorem, label, theorem.reasons & labels)
            for theorem, earlier, label in self.results
            if set(earlier.hypotheses) <= set(theory.hypotheses)
            and {c for c in earlier.choices if c.label != ARGMAX} <= set(theory.choices)
            and earlier.deterministic <= theory.deterministic
            and all(
                dict(theory.least).get(k, 0) >= n
                for k, n in earlier.least
                if k in theorem.claim.free
            )
            and set(earlier.domain.constraints) <= set(theory.domain.constraints)
        ]

    def theory_for(self, terms: Iterable[Term], chain: Iterable[Term] = ()) -> Theory:
        """With what notation implies: π(s) is deterministic, T is the end, R_max is a bound."""
        whole = Term("add", terms)
        own = list(parts(whole))
        related = [
            p for term in (*chain, *(h.claim.gap for h in self.hypotheses)) for p in parts(term)
        ]
        hypotheses = [
            *self.hypotheses,
            *(_episode_ends(own) if {END, FREE_PATH} <= whole.free else ()),
        ]
        if "R_max" in constants_in(whole) and not any(
            "R_max" in constants_in(h.claim.gap) for h in hypotheses
        ):
            paid = atom("abs", atom("R", FREE_PATH, index(var("t", WHOLE))))
            hypotheses += _hypotheses(Claim(paid, "≤", num(symbol("R_max"))), R_MAX)
        choices = [
            *self.choices,
            *(_attained(part) for part in dict.fromkeys(own) if part.op == "argmax"),
        ]
        deterministic = self.deterministic | {p.args[0] for p in own + related if p.op == "act"}
        return Theory(
            self.domain,
            tuple(hypotheses),
            tuple(choices),
            frozenset(deterministic),
            self._least(whole, own),
            self.reward_on,
        )

    def _least(self, whole: Term, own: list[Term]) -> tuple[tuple[Term, int], ...]:
        """n counts from 1, and any k from where T^{k−1} or P^{k−1} makes sense."""
        least = {k: self.least.get(k, int(k.name == "n")) for k in whole.free if k.sort == WHOLE}
        counts = (
            p.args[2 if p.op == "iterate" else 1] for p in own if p.op in ("iterate", "steps")
        )
        for n in counts:
            if len(n.args) == 1 and n.args[0] in least and multiple(n, n.args[0]) == 1:
                least[n.args[0]] = max(least[n.args[0]], -offset(n))
        return tuple(sorted(((k, n) for k, n in least.items() if n), key=repr))

    def doubt_about(self, claim: Claim) -> str | None:
        symbols = symbols_in(claim.gap) | claim.free
        names = {None, *(x.name if isinstance(x, Term) else x for x in symbols)}
        return next((why for name, why in self.doubtful.items() if name in names), None)


def _attained(argmax: Term) -> Choice:
    states = [v for v in argmax.free if v.sort == STATE]
    return Choice(
        argmax, argmax.bound[0], argmax.args[0], states[0] if len(states) == 1 else None, ARGMAX
    )


def _hypotheses(claim: Claim, label: str, for_all: bool = True) -> Iterator[Hypothesis]:
    """A bound on R_t is a bound on every reward, and so on every mean of rewards."""
    rewards = {
        p
        for p in parts(claim.gap)
        if p.op == "R"
        and END not in p.free
        or p.op == "var"
        and p.sort == REWARD
        and p in claim.free
    }
    sides = {
        side.args[0] if side.op == "abs" and side is claim.left else side
        for side in (claim.left, claim.right)
    }
    if (
        claim.sign != "="
        and len(rewards) == 1
        and rewards <= sides
        and any(side.op == "num" for side in sides)
    ):
        r = var("_r", REWARD)
        places = var("_s", STATE), var("_a", ACTION), var("_n", STATE)
        for reward in (r, atom("reward", *places)):
            left, right = (
                rewritten(side, dict.fromkeys(rewards, reward).get)
                for side in (claim.left, claim.right)
            )
            yield Hypothesis(Claim(left, claim.sign, right), reward.free, label)
        return
    yield Hypothesis(
        claim, frozenset(v for v in claim.free if v.sort in (STATE, ACTION) and for_all), label
    )


def _episode_ends(own: list[Term]) -> Iterator[Hypothesis]:
    """From T on nothing is paid, and every value at S_T is 0."""
    S, A, R, G = (atom(op, FREE_PATH, index(END)) for op in "SARG")
    values = (p for p in own if p.op in ("V", "Q", "apply") and p.args[1].op == "S")
    last = dict.fromkeys(Term(p.op, (p.args[0], S, A)[: len(p.args)]) for p in values)
    for term in (G, R, *last):
        yield Hypothesis(Claim(term, "=", ZERO), frozenset(), EPISODE)
