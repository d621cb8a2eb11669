"""The sum-product normal form: Σ coefficient × Σ_{bound} Π atoms, with like terms collected."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from ... import limits
from ...algebra.exact import ONE, Exact, bounded_product
from ..terms import MINUS_ONE, Term, fresh, substitute
from .canonical import canonical
from .theory import Choice, GiveUpError, Theory

Poly: TypeAlias = dict[Term, Exact]  # from canonical products to their coefficients


class Product(NamedTuple):
    """Σ over `bound`, which are fresh, of the product of `factors`."""

    bound: tuple[Term, ...]
    factors: tuple[Term, ...]

    @classmethod
    def opened(cls, term: Term) -> Product:
        names = {variable: fresh(variable.sort) for variable in term.bound}
        return cls(tuple(names.values()), tuple(substitute(arg, names) for arg in term.args))

    def uses(self, variable: Term) -> list[Term]:
        return [factor for factor in self.factors if variable in factor.free]

    def changed(
        self, variables: Collection[Term] = (), drop: Iterable[Term] = (), put: Iterable[Term] = ()
    ) -> Product:
        """Without some of its variables and factors, and with some more factors."""
        factors = list(self.factors)
        for factor in drop:
            factors.remove(factor)
        return Product(tuple(v for v in self.bound if v not in variables), (*factors, *put))

    @property
    def term(self) -> Term:
        return Term("sum", self.factors, bound=self.bound)


def term_of(poly: Poly) -> Term:
    return Term("add", [Term("scaled", [product], c) for product, c in poly.items()])


def alone(factor: Term) -> Poly:
    return {canonical(Term("sum", [factor])): ONE}


def scaled(poly: Poly, factor: Exact) -> Poly:
    return {product: c * factor for product, c in poly.items()}


def accumulate(poly: Poly, other: Poly, factor: Exact = ONE) -> Poly:
    """poly += factor × other."""
    for product, c in other.items():
        if value := poly.pop(product, 0) + bounded_product(c, factor):
            poly[product] = value
    return poly


class Normalizer(ABC):
    """Rewrites by every rule but those that are `off`, and records the ones that it uses.

    With `greedy`, a maximum that one of the theory's choices attains becomes the value there.
    With `written_out`, a return is its sum of rewards, and not the other way round.
    """

    def __init__(
        self,
        theory: Theory,
        off: Collection[str] = (),
        greedy: bool = False,
        written_out: bool = False,
    ) -> None:
        self.theory, self.off, self.greedy = theory, off, greedy
        self.written_out = written_out
        self.used: set[str] = set()
        self.trying: list[Choice] = []
        self.wanted: set[str] = set()  # rules that would have applied, but are off
        self.work = limits.PROOF_WORK
        self._known: dict[Term, Poly] = {}
        self._meanings: dict[Term, Term | Poly | None] = {}

    @abstractmethod
    def unfold(self, term: Term) -> Term | Poly | None:
        """A term to go on with, or a normal form, or None for an atom that stands as it is."""

    @abstractmethod
    def simplify(self, product: Product) -> Product | Term:
        """The product if nothing more applies, or else a term to normalise in its place."""

    def may(self, rule: str) -> bool:
        """Asked just before a rule is applied."""
        (self.wanted if rule in self.off else self.used).add(rule)
        return rule not in self.off

    def __call__(self, term: Term) -> Poly:
        """The result is shared: do not change it."""
        if term not in self._known:
            poly: Poly = {}
            for coefficient, product in self._distributed(term):
                accumulate(poly, self.settled(product), coefficient)
            self._known[term] = poly
        return self._known[term]

    def by_terms(self, whole: Term) -> Poly:
        """The same, as a sum over its terms. Neighbouring steps share most of those."""
        setting = type(self), self.theory, frozenset(self.off), self.greedy, self.written_out
        poly: Poly = {}
        for sign, term in _terms(whole, ONE):
            own, nf = _alone(term, *setting)
            self.used |= nf.used
            self.wanted |= nf.wanted
            self.spend(nf.spent)
            accumulate(poly, own, sign)
        return poly

    def settled(self, product: Product) -> Poly:
        self.spend(1 + sum(1 + len(factor.key) // 50 for factor in product.factors))
        result = self.simplify(product)
        return self(result) if isinstance(result, Term) else {canonical(result.term): ONE}

    def spend(self, amount: int) -> None:
        self.work -= amount
        if self.work < 0:
            raise GiveUpError

    def _distributed(self, term: Term) -> list[tuple[Exact, Product]]:
        match term.op:
            case "num":
                value = self.theory.at_values(term.value)
                return [(value, Product((), ()))] if value else []
            case "scaled":
                return [(c * term.value, product) for c, product in self._distributed(term.args[0])]
            case "add":
                return [part for arg in term.args for part in self._distributed(arg)]
            case "sum":
                bound, factors = Product.opened(term)
                result: list[tuple[Exact, Product]] = [(ONE, Product(bound, ()))]
                for factor in factors:
                    expanded = self._distributed(factor)
                    self.spend(len(result) * len(expanded))
                    result = [
                        (bounded_product(c, d), Product(x.bound + y.bound, x.factors + y.factors))
                        for c, x in result
                        for d, y in expanded
                    ]
                return result
        if term not in self._meanings:
            self.spend(len(term.key) // 50)
            self._meanings[term] = self.unfold(term)
        meaning = self._meanings[term]
        if meaning is None:
            return [(ONE, Product((), (term,)))]
        if isinstance(meaning, Term):
            self.spend(3)
            return self._distributed(meaning)
        return [(c, Product.opened(product)) for product, c in meaning.items()]


class _Account(NamedTuple):
    used: set[str]
    wanted: set[str]
    spent: int


def _terms(term: Term, sign: Exact) -> Iterator[tuple[Exact, Term]]:
    if term.op == "add":
        yield from (own for arg in term.args for own in _terms(arg, sign))
    elif term.op == "sum" and not term.bound and term.args[1:] and term.args[:-1] == (MINUS_ONE,):
        yield from _terms(term.args[1], -sign)
    else:
        yield sign, term


@lru_cache(maxsize=4096)
def _alone(
    term: Term, kind: type[Normalizer], theory: Theory, off: frozenset[str], *ways: bool
) -> tuple[Poly, _Account]:
    nf = kind(theory, off, *ways)
    return nf(term), _Account(nf.used, nf.wanted, limits.PROOF_WORK - nf.work)
