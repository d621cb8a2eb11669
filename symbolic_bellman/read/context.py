"""What is in force while a formula is read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, NoReturn

from ..errors import UnreadableError
from ..logic.terms import ACTION, OPTIMAL, PATH, POLICY, STATE, Term, var
from ..model.mdp import MDP
from ..notation import printer
from ..notation.syntax import Node, place

# A vector is a term in ROW, a matrix one in ROW and COLUMN, and a Q table one in ROW and CHOICE.
ROW, COLUMN, CHOICE = var("row", STATE), var("column", STATE), var("choice", ACTION)
COLUMN_CHOICE = var("column choice", ACTION)
FREE_PATH = var("path", PATH)
PI = var("pi", POLICY)


class Reading(NamedTuple):
    """The choices that notation leaves open. One reading holds for a whole document."""

    reward_index: int = 1  # the first reward of G_t is R_{t + this}
    bare_value: str = "policy"  # an undecorated V is the policy's, optimal, or arbitrary
    optimal_ambient: bool = False  # an E or P with no policy is under an optimal one
    reward_on: str = ""  # R(s) is r_π(s) or, for "state" and "next", all there is to the reward
    best_operator: bool = True  # an undecorated T is T*, not T^π
    discount: str = "gamma"


class Habits(NamedTuple):
    """What a look over the whole document shows of its notation."""

    policy: Term = PI  # the one that goes without saying
    return_letter: str = "G"
    value_letters: tuple[str, ...] = ("V", "v")


class Definition(NamedTuple):
    """A name that the document defines. A slot is (its place, a parameter or fixed text)."""

    stem: str
    slots: tuple[tuple[str, Term | str], ...]
    body: Term
    label: str
    operand: Term | None = None  # the function that an operator, or a sequence's rule, acts on
    standard: Term | None = None  # the policy, or BEST, if that operator is a Bellman operator
    is_sequence: bool = False


class IllTypedError(UnreadableError):
    """Understood, and wrong in kind: an action where a value belongs."""


@dataclass
class Notes:
    """What reading a formula drew on."""

    choices: set[str] = field(default_factory=set)  # fields of Reading
    definitions: dict[str, None] = field(default_factory=dict)
    operator: bool = False


@dataclass(frozen=True)
class Context:
    reading: Reading
    habits: Habits
    definitions: Mapping[str, list[Definition]]
    model: MDP | None = None
    notes: Notes = field(default_factory=Notes)
    scope: Mapping[str, Term] = field(default_factory=dict)  # bound variables, by spelling
    path: Term = FREE_PATH
    fixed: frozenset[Term] = frozenset()  # the states and actions that the chain is about
    about_functions: bool = False  # an undecorated V is arbitrary here, whatever the reading
    on_pairs: bool = False  # vectors and matrices run over states and actions
    sequences: frozenset[str] = frozenset()  # V, where V_1 is the iterate after V_0
    previous: tuple[str, Term, Term] | None = None  # in a sequence's rule: its stem, k, and V_k

    def choose(self, name: str) -> Any:
        self.notes.choices.add(name)
        return getattr(self.reading, name)

    def binding(self, variables: Mapping[str, Term]) -> Context:
        return replace(self, scope={**self.scope, **variables})

    @property
    def ambient(self) -> Term:
        bound = [v for v in self.scope.values() if v.sort == POLICY]
        if bound:
            return bound[-1]
        return OPTIMAL if self.choose("optimal_ambient") else self.habits.policy

    def knows(self, term: Term) -> bool:
        return term in self.fixed or term in self.scope.values()

    def read(self, node: Node) -> Term:
        from .expressions import expression

        return expression(self, node)


def refuse(node: Node, cause: str = "is not understood") -> NoReturn:
    shown = printer.text(node)
    raise UnreadableError(
        f"{shown if len(shown) < 50 else shown[:47] + '...'} {cause}", place(node)
    )
