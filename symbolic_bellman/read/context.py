"""What is in force while a formula is read."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, NoReturn

from ..errors import UnreadableError
from ..logic.terms import ACTION, NUMBER, OPTIMAL, PATH, POLICY, STATE, Term, var
from ..model.mdp import MDP
from ..notation import printer
from ..notation.syntax import Node, place

# A vector is a term in ROW, a matrix one in ROW and COLUMN, and a Q table one in ROW and CHOICE.
ROW, COLUMN, CHOICE = var("row", STATE), var("column", STATE), var("choice", ACTION)
COLUMN_CHOICE = var("column choice", ACTION)
INDICES = (ROW, CHOICE, COLUMN, COLUMN_CHOICE)
FREE_PATH = var("path", PATH)
PI = var("pi", POLICY)


class Reading(NamedTuple):
    """The choices that notation leaves open. Each is a guess, and a proof says which it used."""

    reward_index: int = 1  # the first reward of G_t is R_{t + this}
    bare_value: str = "policy"  # an undecorated V is the policy's, optimal, or arbitrary
    optimal_ambient: bool = False  # an E or P with no policy is under an optimal one
    reward_on: str = ""  # R(s) is r_π(s) or, for "state" and "next", all there is to the reward
    best_operator: bool = True  # an undecorated T is T*, not T^π
    discount: str = "gamma"
    own_policy: bool = False  # an E or P with no policy is under the one that its chain names
    iterates: bool = True  # V_k with no rule is the k-th iterate, and not just any function

    bare_reward: bool = False  # an r that nothing binds is short for r(s, a) or r(s, a, s')


class Habits(NamedTuple):
    """What a look over the whole document shows of its notation."""

    policy: Term = PI  # the one that goes without saying
    return_letter: str = "G"
    value_letters: tuple[str, ...] = ("V", "v")
    states: frozenset[str] = frozenset()  # capital letters that name states, as in V(A)
    td_error: str = "V"  # δ_t with no definition is the error of what its chain has, V or Q
    has_end: bool = False  # this chain tells S from S⁺
    abbreviations: frozenset[tuple[str, str]] = frozenset()  # short symbols, and their states


class Meaning(NamedTuple):
    """What a definition says. A slot is (its place, a parameter or fixed text)."""

    slots: tuple[tuple[str, Term | str], ...]
    body: Term
    label: str
    operand: Term | None = None  # the function that an operator, or a sequence's rule, acts on
    standard: Term | None = None  # the policy, or BEST, if that operator is a Bellman operator
    is_sequence: bool = False


@dataclass(frozen=True, eq=False)
class Definition:
    """As it is written, since its meaning depends on the reading. With no `right`, it is opaque."""

    left: Node
    right: Node | None
    label: str
    earlier: Mapping[str, tuple[Definition, ...]]  # the definitions that it may draw on
    place: int = 0
    sort: str = NUMBER
    about_functions: bool = False  # its undecorated V was an arbitrary function, and stays one
    meanings: dict[object, tuple[Meaning, Notes]] = field(default_factory=dict)


class IllTypedError(UnreadableError):
    """Understood, and wrong in kind: an action where a value belongs."""


@dataclass
class Notes:
    """What reading a formula drew on."""

    choices: set[str] = field(default_factory=set)  # fields of Reading
    definitions: dict[str, None] = field(default_factory=dict)
    operator: bool = False
    about_functions: bool = False
    guesses: set[str] = field(default_factory=set)  # meanings that the document did not give
    causes: dict[str, UnreadableError] = field(default_factory=dict)  # why each piece is opaque
    unshaped: set[Term] = field(default_factory=set)  # opaque pieces that may be matrices

    def update(self, other: Notes) -> None:
        self.choices |= other.choices
        self.definitions |= other.definitions
        self.operator |= other.operator
        self.about_functions |= other.about_functions
        self.guesses |= other.guesses
        self.causes |= other.causes
        self.unshaped |= other.unshaped


Later = list[tuple[str, Node]]  # the signed terms that follow, of which a binder may take some


class Grammar(NamedTuple):
    """The ways back into the reader, for the parts of it that meet a formula within a formula."""

    expression: Callable[[Context, Node], Term]
    product: Callable[[Context, Sequence[Node], Later], Term]
    action: Callable[[Context, Node], Term | None]  # an argmax, or a name that is defined as one


@dataclass(frozen=True)
class Context:
    grammar: Grammar
    reading: Reading
    habits: Habits
    definitions: Mapping[str, tuple[Definition, ...]]  # by stem, the latest last
    model: MDP | None = None
    notes: Notes = field(default_factory=Notes)
    scope: Mapping[str, Term] = field(default_factory=dict)  # bound variables, by spelling
    path: Term = FREE_PATH
    fixed: frozenset[Term] = frozenset()  # the states and actions that the chain is about
    named: Term | None = None  # the policy that the chain names, if it names just one
    apart: frozenset[Node] = frozenset()  # terms that no maximum reaches, as another side has them
    about_functions: bool = False  # an undecorated V is arbitrary here, whatever the reading
    since: int = (
        0  # where this section starts: a letter defined before that may mean something else
    )
    drawing: bool = False  # this is within an E that draws its variables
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
        if self.named not in (None, self.habits.policy) and self.choose("own_policy"):
            return self.named or PI
        return OPTIMAL if self.choose("optimal_ambient") else self.habits.policy

    @property
    def bound(self) -> set[str]:
        """The spellings that a sum or a maximum binds, unlike the parameters of a definition."""
        return {key for key, v in self.scope.items() if v not in self.fixed}

    def knows(self, term: Term) -> bool:
        return term in self.fixed or term in self.scope.values()

    def read(self, node: Node) -> Term:
        return self.grammar.expression(self, node)


def refuse(node: Node, cause: str = "is not understood") -> NoReturn:
    raise refusal(node, cause)


def refusal(node: Node, cause: str) -> UnreadableError:
    shown = printer.text(node)
    return UnreadableError(
        f"{shown if len(shown) < 50 else shown[:47] + '...'} {cause}", place(node)
    )
