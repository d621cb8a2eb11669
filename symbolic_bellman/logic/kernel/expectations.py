"""Conditional expectations over a trajectory, by the chain rule and the Markov property."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..terms import (
    ACTION,
    GAMMA,
    RANDOM,
    REWARD,
    STATE,
    Term,
    add,
    atom,
    binder,
    fresh,
    gap_between,
    index,
    mul,
    multiple,
    num,
    parts,
    rewritten,
    substitute,
)
from .normal import Normalizer, Poly, Product, alone, term_of
from .series import first_term, starting_at
from .theory import Rule

MOST_UNROLLED, MOST_PEELED = 40, 3
Known = dict[Term, Term]  # from random variables to the values that they are given


def expectation(nf: Normalizer, term: Term) -> Term | Poly | None:
    (path,), (policy, body, conditions) = Product.opened(term)
    given = [condition.args[0] for condition in conditions.args]
    if len(set(given)) < len(given) or any(x.op == "G" for x in given):
        return None
    # The process is the same at all times, so put the first given state at time 0.
    first = (
        x.args[1]
        for x in given
        if x.op == "S" and all(_not_before(y.args[1], x.args[1]) for y in given)
    )
    origin = next(first, index(0))
    body, conditions = (_later(x, path, index((-1, origin))) for x in (body, conditions))
    world = _Trajectory(nf, policy, path, {c.args[0]: c.args[1] for c in conditions.args}, origin)
    poly = nf(body)
    if not _is_all_random(poly, path) and not nf.may(Rule.LINEARITY):
        return alone(world.left_whole(term_of(poly), world.known, origin))
    return add(*(mul(num(c), world.mean(Product.opened(product))) for product, c in poly.items()))


def _is_all_random(poly: Poly, path: Term) -> bool:
    """Whether it is one product of random factors, so that linearity has nothing to take out."""
    if list(poly.values()) != [1]:
        return False
    (product,) = poly
    return bool(product.args) and not product.bound and all(path in f.free for f in product.args)


def _later(term: Term, path: Term, delay: Term) -> Term:
    return term if delay == index(0) else substitute(term, {path: atom("later", path, delay)})


def _not_before(later: Term, earlier: Term, tails: Iterable[Term] = ()) -> bool:
    """Whether later ≥ earlier for sure. Each tail's variable is at least its start; others, 0."""
    gap = gap_between(later, earlier)
    starts = {tail.args[0].args[0]: tail.args[1] for tail in tails}
    for _ in starts:
        gap = substitute(gap, {k: low for k, low in starts.items() if multiple(gap, k) > 0})
    return min(gap.value) >= 0 and gap.free.isdisjoint(starts)


def _done_at(x: Term) -> Term:
    """The time of the first state that comes no earlier than this random variable."""
    return index(x.args[1], int(x.op != "S"))


def _may_count_from_below_zero(term: Term) -> bool:
    """Whether a sum inside it has a variable that `_not_before` would misjudge."""
    starts = (part.args[1] for part in parts(term) if part.op in ("from", "series"))
    return any(min(start.value) < 0 for start in starts)


def _sees_whole(term: Term, path: Term) -> bool:
    """Whether it has a function of the trajectory itself, which may look at any time."""
    calls = (part.args[1:] for part in parts(term) if part.op == "apply")
    return any(path in x.free and (x == path or x.op == "later") for args in calls for x in args)


class _Trajectory:
    def __init__(
        self, nf: Normalizer, policy: Term, path: Term, known: Known, origin: Term
    ) -> None:
        self.nf, self.policy, self.path, self.known, self.origin = nf, policy, path, known, origin

    def random_in(self, factors: Iterable[Term]) -> list[Term]:
        return [
            x
            for f in factors
            if self.path in f.free
            for x in parts(f)
            if x.op in RANDOM and x.args[0] == self.path
        ]

    def at(self, op: str, time: Term) -> Term:
        return atom(op, self.path, time)

    def mean(self, product: Product, unrolled: int = 0) -> Term:
        factors = (
            rewritten(f, self.known.get) if self.path in f.free else f for f in product.factors
        )
        product = Product(product.bound, tuple(factors))
        random = product.uses(self.path)
        operands = self.random_in(random)
        if not random:
            return product.term
        tails = [f for f in product.factors if f.op == "from"]
        body = mul(*random)
        if _may_count_from_below_zero(body) or _sees_whole(body, self.path):
            whole = self.left_whole(body, self.known, self.origin)
            return product.changed(drop=random, put=[whole]).term
        if unrolled < MOST_UNROLLED and all(x.free <= body.free for x in operands):
            if any(x.op == "G" for x in operands):
                result = self.without_return(product, operands, tails, unrolled)
            else:
                result = self.expanded(product, operands, tails)
            if result is not None:
                return result
            if tails and unrolled < MOST_PEELED and Rule.EXPANSION not in self.nf.off:
                return self.peeled(product, tails[0], unrolled + 1)
        known, anchor = self.relevant(operands, tails)
        whole = self.left_whole(body, known, self.origin if anchor is None else index((-1, anchor)))
        return product.changed(drop=random, put=[whole]).term

    def peeled(self, product: Product, tail: Term, unrolled: int) -> Term:
        """A tail's first term may coincide with a condition, so that term is taken apart."""
        low = tail.args[1]
        first = self.nf(first_term(product, tail, low))
        terms = (mul(num(c), self.mean(Product.opened(p), unrolled)) for p, c in first.items())
        return add(*terms, self.mean(starting_at(product, tail, index(low, 1)), unrolled))

    def left_whole(self, body: Term, known: Known, delay: Term) -> Term:
        conditions = Term("sum", [atom("given", x, value) for x, value in known.items()])
        return binder(
            "mean",
            self.path,
            self.policy,
            *(_later(x, self.path, delay) for x in (body, conditions)),
        )

    def without_return(
        self, product: Product, operands: list[Term], tails: list[Term], unrolled: int
    ) -> Term | None:
        """Given all before it, G_u has the mean V(S_u), or Q(S_u, A_u) if A_u is involved."""
        G, *more = (x for x in operands if x.op == "G")
        factor = next(f for f in product.factors if G in parts(f))
        is_event = factor.op == "is" and G in factor.args
        if more or (factor != G and not is_event):
            return None
        u = G.args[1]
        others = [x for x in (*operands, *self.known) if x != G]
        given = [self.at("S", u), *(x for x in others if x == self.at("A", u))][:2]
        if not all(x in given or _not_before(u, _done_at(x), tails) for x in others):
            comparable = all(
                _not_before(index(u, MOST_UNROLLED), _done_at(x), tails) for x in others
            )
            if is_event or not comparable or not self.nf.may(Rule.RECURSION):
                return None
            now, then = (
                product.changed(drop=[G], put=[x])
                for x in (self.at("R", u), self.at("G", index(u, 1)))
            )
            return add(self.mean(now, unrolled + 1), mul(GAMMA, self.mean(then, unrolled + 1)))
        if all(x in self.known for x in given):
            rules = [Rule.MARKOV] if len(self.known) > len(given) else []
        else:
            rules = [Rule.EXPANSION] if is_event else [Rule.TOWER, Rule.MARKOV]
        if not all(map(self.nf.may, rules)):
            return None
        if is_event:
            value = atom("law", self.policy, factor.args[factor.args[0] == G], *given)
        else:
            value = atom("EV" if len(given) == 1 else "EQ", self.policy, *given)
        return self.mean(product.changed(drop=[factor], put=[value]), unrolled)

    def relevant(self, operands: list[Term], tails: list[Term]) -> tuple[Known, Term | None]:
        """The conditions that no given state cuts off from the operands, and when they begin."""
        known, anchor = self.known, None
        for time in (x.args[1] for x in self.known if x.op == "S"):
            kept = known
            if all(_not_before(x.args[1], time, tails) for x in operands):
                kept = {
                    x: v
                    for x, v in known.items()
                    if x.args[1] == time or not _not_before(time, index(x.args[1], 1))
                }
            elif all(x.op != "G" and _not_before(time, _done_at(x), tails) for x in operands):
                kept = {
                    x: v
                    for x, v in known.items()
                    if x == self.at("S", time) or not _not_before(x.args[1], time)
                }
            if len(kept) < len(known) and self.nf.may(Rule.MARKOV):
                known = kept
        for time in (x.args[1] for x in known if x.op == "S"):
            if all(_not_before(x.args[1], time, tails) for x in (*operands, *known)):
                anchor = time
        return known, anchor

    def expanded(self, product: Product, operands: list[Term], tails: list[Term]) -> Term | None:
        """E[X | C] = Σ X Pr(path) / Pr(C), over the paths that agree with C."""
        known, anchor = self.relevant(operands, tails)
        if anchor is None and self.origin != index(0):
            return None
        above = self.paths([*operands, *known], known, anchor, tails)
        below = self.paths(list(known), known, anchor, tails)
        if above is None or below is None or not self.nf.may(Rule.EXPANSION):
            return None
        (bound, weights), values = above
        factors = [rewritten(f, values.get) for f in product.factors]
        if below[0].factors:
            factors.append(atom("inv", below[0].term))
        return Product(product.bound + bound, (*weights, *factors)).term

    def paths(
        self, wanted: Collection[Term], known: Known, anchor: Term | None, tails: list[Term]
    ) -> tuple[Product, Known] | None:
        """The chain rule, up to the last variable wanted. Also, what stands for each variable."""
        bound, weights, values = list[Term](), list[Term](), dict(known)

        def draw(op: str, time: Term, sort: str) -> Term:
            if self.at(op, time) not in values:
                bound.append(fresh(sort))
                values[self.at(op, time)] = bound[-1]
            return values[self.at(op, time)]

        now = anchor or index(0)
        s = draw("S", now, STATE) if wanted else now
        if wanted and anchor is None:
            weights.append(atom("start", s))
        while pending := [
            x for x in wanted if x not in values or (x in known and _is_after(x, now, tails))
        ]:
            times = [x.args[1] for x in pending]
            soonest = next((t for t in times if all(_not_before(u, t, tails) for u in times)), None)
            if soonest is None or not _not_before(soonest, now, tails):
                return None
            if len(weights) > 3 * MOST_UNROLLED:
                return None
            if (gap := gap_between(soonest, now)).args:
                now, s, before = soonest, draw("S", soonest, STATE), s
                weights.append(atom("steps", self.policy, gap, before, s))
                continue
            a = draw("A", now, ACTION)
            # An action that is given along with its state is imposed, even if π never takes it.
            if self.at("A", now) not in known or self.at("S", now) not in known:
                weights.append(atom("pi", self.policy, s, a))
            if all(x == self.at("A", now) for x in pending):
                break
            after = draw("S", index(now, 1), STATE)
            weights.append(atom("P", s, a, after))
            if self.at("R", now) in pending:
                weights.append(atom("rho", s, a, after, draw("R", now, REWARD)))
            now, s = index(now, 1), after
        return Product(tuple(bound), tuple(weights)), values


def _is_after(x: Term, now: Term, tails: list[Term]) -> bool:
    """Whether the chain, standing at the state at `now`, may still have to pass this variable."""
    return not _not_before(now, _done_at(x), tails)
