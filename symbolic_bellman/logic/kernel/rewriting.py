"""The normaliser, with all of the kernel's rules."""

from __future__ import annotations

from ..terms import Term
from . import definitions, products
from .normal import Normalizer, Poly, Product


class Rewriter(Normalizer):
    def unfold(self, term: Term) -> Term | Poly | None:
        return definitions.unfold(self, term)

    def simplify(self, product: Product) -> Product | Term:
        return products.simplify(self, product)
