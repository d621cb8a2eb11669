"""The formulas of a model, which may hold exp, log and roots."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from flint import fmpq

from .. import limits
from ..algebra.exact import Exact, bits, bounded_power, size
from ..errors import TooLargeError, UnreadableError
from ..notation.arithmetic import Arithmetic
from ..notation.syntax import Enclosed, Group, Name, Node, Script

FUNCTIONS = {"exp": "exp", "log": "log", "ln": "log", "sqrt": "sqrt", "power": "Pow"}  # in SymPy


class WithFunctions(Arithmetic):
    """Also exp, log and roots, each of which becomes one of the `atoms`."""

    def __init__(self, declared: Iterable[str], atoms: dict[str, Any]) -> None:
        super().__init__(declared)
        self.atoms = atoms
        self._applied: dict[Node, Exact] = {}

    def applied(self, function: str, *arguments: Exact) -> Exact:
        import sympy

        from ..algebra.bridge import from_sympy, to_sympy

        if any(
            size(x) > limits.FUNCTION_TERMS or bits(x) > limits.FUNCTION_BITS for x in arguments
        ):
            raise TooLargeError(f"the argument of {function} is too large")
        own = (to_sympy(x, self.atoms) for x in arguments)
        return from_sympy(getattr(sympy, FUNCTIONS[function])(*own), self.atoms)

    def value(self, node: Node) -> Exact:
        match node:
            case Enclosed("√", body):
                return self.applied("sqrt", self.value(body))
            case Script(Name("e"), None, sup, 0) if sup and "e" not in self.declared:
                is_symbol = isinstance(n := self.value(sup), fmpq) and n.q == 1 and n > 0
                return super().value(node) if is_symbol else self.applied("exp", n)
        return super().value(node)

    def power(self, base: Node, exponent: Node) -> Exact:
        if isinstance(n := self.value(exponent), fmpq) and n.q == 1:
            return super().power(base, exponent)
        return self.applied("power", self.value(base), n)

    def product(self, factors: tuple[Node, ...]) -> Exact:
        """A function and its bracket, which may have a power, are one factor."""
        for n, (head, after) in enumerate(pairwise(factors)):
            bracket = after.base if isinstance(after, Script) else after
            if isinstance(head, Name) and head.text in FUNCTIONS and isinstance(bracket, Group):
                own = self.applied(head.text, self.value(bracket))
                if isinstance(after, Script) and after.sup:
                    own = bounded_power(own, _whole_power(self.value(after.sup)))
                self._applied[name := Name(f"#{len(self._applied)}")] = own
                return self.product((*factors[:n], name, *factors[n + 2 :]))
        return super().product(factors)

    def symbol(self, node: Node) -> Exact:
        return self._applied[node] if node in self._applied else super().symbol(node)


def _whole_power(exponent: Exact) -> int:
    if not isinstance(exponent, fmpq) or exponent.q != 1:
        raise UnreadableError("the power of a function must be a whole number")
    return int(exponent.p)
