"""First links that bring something in: an update rule, a greedy policy, or a name."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from ..errors import TooLargeError, UnreadableError
from ..logic.kernel.theory import Choice
from ..logic.signature import is_arithmetic
from ..logic.terms import ACTION, NUMBER, OPAQUE, OPTIMAL, Term, constants_in, index, opaque_in
from ..notation import printer
from ..notation.rounding import numeral
from ..notation.syntax import (
    Mark,
    Node,
    Sum,
    children,
    factors_of,
    walk,
    with_children,
)
from ..read import definitions, places
from ..read.context import Context, Definition, Notes
from ..read.scope import Doubt, Entry, Ledger, Recurrence
from ..read.settings import greedy_choice
from ..read.sides import Side, Sides, is_action, read_side
from ..read.statements import Role, Statement
from ..read.symbols import VALUES, Symbol, is_policy, letter_of, symbol_of
from ..source import cues
from . import textbook
from .examples import is_quantity
from .judging import ASSUMED, DEFINED, QUESTIONED, Judgement
from .updates import is_update, kin_in

STANDARD = ("s", "S", "E", "P", "p", "Pr", "gamma")
BEYOND = ("Var", "Cov", "var", "cov", "log", "ln", "exp")  # they have meanings, but not to us


@dataclass
class Introduction:
    """`left sign right`, turned round if the sign is ≕."""

    statement: Statement
    sides: Sides
    ledger: Ledger
    seen: Collection[str]  # the symbols that earlier steps have used
    label: str
    is_given: bool  # by --assume

    def __post_init__(self) -> None:
        chain = self.statement.chain
        self.sign = chain.signs[0].kind
        order = (1, 0) if self.sign == "≕" else (0, 1)
        self.left, self.right = (
            None if isinstance(x, UnreadableError) else x for x in (chain.sides[n] for n in order)
        )
        self.meaning, self.other = (self.sides.terms[n] for n in order)
        self.head = definitions.head_of(self.left) if self.left else None
        self.cx = replace(self.sides.cx, notes=Notes())
        is_cued = self.statement.role in (Role.DEFINE, Role.ASSUME)
        self.is_insisted = self.is_given or is_cued or self.sign in "≐≕←"

    def taken(self) -> Judgement | None:
        """None, if it is a claim, at least until it proves false."""
        left, right = self.left, self.right
        if self.sign not in "=≐≕←" or left is None:
            return None
        if (
            right
            and is_action(right)
            and any(letter_of(x) in ("argmax", "argmin") for x in walk(right))
            and letter_of(factors_of(left)[0]) not in "VvQq"
        ):
            return self.best_choice(left, right)
        if self.sign == "←" and right is None:
            return None
        if self.sign == "←" or (right and is_update(left, right)):
            if self.head and self.is_new(self.head[0]) and not is_update(left, right):
                self.define()
            return self.defined("an update rule")
        is_phrase = self.head and self.head[0].font == "text" and self.statement.chain.formula.plain
        if not self.head or is_phrase or not self.is_new(self.head[0]):
            return None
        own = self.head[0]
        is_first = own.stem not in self.cx.definitions
        if not self.define():
            return None
        is_read = isinstance(self.other, Term) and not opaque_in(self.other)
        if (
            self.is_insisted
            or ((own.stem not in self.seen or self.is_recurrent) and right)
            or (is_first and (is_read or kin_in(own, right or left) and bool(right)))
            or self.is_rule
            or self.is_standard()
        ):
            return self.defined(f"defines {printer.text(left)}")
        return Judgement(ASSUMED, message=f"taken as the meaning of {printer.text(left)}")

    @property
    def is_recurrent(self) -> bool:
        """Whether it is the rule for a name of which only the start has been defined."""
        own = self.head[0] if self.head else None
        earlier = self.cx.definitions.get(own.stem, ()) if own else ()
        is_start = all(x.right and numeral(x.right) for x in earlier)
        return bool(own and earlier and is_start and self.right and kin_in(own, self.right))

    @property
    def is_rule(self) -> bool:
        """Whether it gives a value function at one count from the same at another."""
        own = self.head[0] if self.head else None
        return bool(own and self.right and own.letter in VALUES and kin_in(own, self.right))

    @property
    def was_defined(self) -> bool:
        return bool(self.head and self.head[0].stem in self.cx.definitions)

    def is_standard(self) -> bool:
        return bool(self.left and self.right and textbook.is_standard(self.left, self.right))

    def afresh(self, is_false: bool) -> Judgement | None:
        """For a line that is false as a claim: whether it gives an old name a new meaning."""
        left, right = self.left, self.right
        if not (self.head and left and right) or self.sign not in "=≐≕":
            return None
        own, _, bracket = self.head
        if (
            isinstance(self.meaning, Term)
            and self.meaning.op == "R"
            and letter_of(factors_of(right)[0]) in "rR"
            and len(factors_of(right)) == 2
        ):
            return Judgement(DEFINED, message=f"names the reward {printer.text(left)}")
        earlier = (
            self.cx.definitions.get(own.stem, ())
            if definitions.find(self.cx, own, bracket, False)
            else ()
        )
        if earlier:
            is_here = earlier[-1].place >= self.statement.part.section.start
            is_read = isinstance(self.other, Term) and not opaque_in(self.other)
            is_elsewhere = is_read and not is_here and not self.statement.follows
            is_elsewhere = is_elsewhere and not cues.SEQUEL.search(self.statement.link)
            is_afresh = self.is_insisted or self.is_standard() or is_elsewhere
        else:
            has_values = any(letter_of(x) in VALUES for x in walk(right))
            said = self.statement.link[-100:]
            is_cued = (
                self.sign in "≐≕"
                or cues.MODIFIED.search(said)
                or (cues.AFRESH.search(said[-40:]) and not any(map(is_policy, (own.sub, own.sup))))
                or (self.statement.role is Role.DEFINE and cues.DEFINE.search(said))
            )
            is_afresh = (
                bool(is_cued)
                and is_false
                and not (
                    self.head[1] or kin_in(own, right) or (own.letter in VALUES and has_values)
                )
            )
        is_fixed_point = self.head[1] and symbol_of(right)
        if not is_afresh or is_fixed_point or kin_in(own, right) == own.key:
            return None
        if not self.define(is_local=not earlier):
            return None
        return self.defined(f"defines {printer.text(left)} afresh")

    def defined(self, message: str) -> Judgement:
        repair = self.left and self.right and textbook.departure(self.left, self.sign, self.right)
        has_discount = self.statement.has_discount and not cues.OTHER_SETTING.search(
            self.statement.nearby
        )
        if repair and not self.is_given and (has_discount or "γ" not in repair.what):
            return Judgement(QUESTIONED, message=repair.what, suggestion=repair.step)
        return Judgement(DEFINED, message=message)

    def best_choice(self, left: Node, right: Node) -> Judgement | None:
        """What an argmax picks is defined by it. Only π* has a meaning already."""
        meaning, name = self.meaning, printer.text(factors_of(left)[0])
        if not self.head or (
            isinstance(meaning, Term) and meaning.op == "act" and meaning.args[0] == OPTIMAL
        ):
            return None
        letters = {letter_of(x) for x in walk(right)}
        is_greedy = cues.GREEDY.search(self.statement.link) and not letters.isdisjoint("Qq")
        if is_greedy and "argmin" in letters and not cues.LEAST.search(self.statement.before):
            return Judgement(QUESTIONED, message="a greedy policy takes the argmax of the values")
        if choices := self.greedy(left, right, f"{name} is greedy ({self.label})"):
            policy = choices[0].action.args[0]
            if (
                not self.is_insisted
                and self.statement.follows
                and any(
                    x.content == choices[0]
                    or (isinstance(x.content, Choice) and x.content.action.args[0] == policy)
                    for x in self.ledger.entries
                    if x.part in (None, self.statement.part)
                )
            ):
                return None
            for choice in choices if self.sign != "←" else ():
                self.add(choice, choice.label)
        elif letter_of(left) == "a" and is_action(right) and self.head[0].key != "a":
            self.define(ACTION)
        elif is_policy(factors_of(left)[0]) or not is_action(left):
            self.add(
                Doubt(frozenset([self.head[0].key])),
                f"{self.label} defines {name} in a way that is not read",
            )
        return Judgement(DEFINED, message=f"defines {printer.text(left)}")

    def greedy(self, left: Node, right: Node, label: str) -> list[Choice]:
        """A rule for π_{k+1} is one for π_k too. A bare Q that π is greedy for is not π's own."""
        found = []
        cx = self.cx
        for step in (0, -1) if any(isinstance(x, Sum) for x in walk(left)) else (0,):
            for own in (cx, replace(cx, about_functions=True)):
                action, best = (
                    read_side(own, _moved(cx, x, step), as_action=True) for x in (left, right)
                )
                if choice := greedy_choice(action, best, label):
                    found.append(choice)
                    break
        return found

    def is_new(self, own: Symbol) -> bool:
        """Whether the left is a name with no meaning yet or, if insisted, no standard one."""
        assert self.head
        (_, operand, bracket), meaning, right = self.head, self.meaning, self.right
        recurs = kin_in(own, right) if right else None
        if (own.letter in BEYOND and not self.is_insisted) or own.sup == Mark("⊤"):
            return False
        if own.key == "gamma" or (recurs == own.key and self.sign != "←") or self.is_datum():
            return False
        found = definitions.find(self.cx, own, bracket, customary=False)
        counted = any(
            (n := places.whole(self.cx, x)) and n.args for _, x in definitions.slots_of(own)
        )
        if (
            own.letter in "VvQq"
            and (is_policy(own.sub) or is_policy(own.sup))
            and own.is_plain
            and len(definitions.slots_of(own)) == 1
        ):
            return False
        if own.letter in "VvQq" and own.primes and any(map(is_policy, (own.sub, own.sup))):
            others = {x.stem for part in walk(right or own.node) if (x := symbol_of(part))}
            if not found and not {"pi'", own.stem} & {*self.seen, *others}:
                return True  # with no π' about, v'_π is not its value
        if operand and right and self.sign == "=" and _is_value_or_image(right):
            return False  # T u = u says something of u
        if counted and own.letter in definitions.OPERANDS and (recurs or self.is_insisted):
            return self.is_insisted or not found or not self.statement.follows
        if found and not found[0].is_sequence and not _is_opaque(found[0].body):
            return self.is_given
        if operand:
            is_operator = own.letter not in ("P", "p", "E", "I", "r", "R", "alpha", "pi")
            is_standard = own.letter in ("T", "L", "B") and (
                any(map(is_policy, (own.sub, own.sup))) or own.stem in self.seen
            )
            is_named = right is not None and symbol_of(right) is None
            if (
                is_standard
                and not self.is_given
                and isinstance(meaning, Term)
                and not opaque_in(meaning)
            ):
                return False
            return not found and is_named and (is_operator or isinstance(meaning, UnreadableError))
        if found:
            return self.is_insisted or bool(
                recurs and not self.statement.follows and own.stem not in self.seen
            )
        if isinstance(meaning, TooLargeError) or isinstance(self.other, TooLargeError):
            return False
        if not isinstance(meaning, Term) or _is_opaque(meaning):
            return (
                own.letter not in STANDARD
                or self.is_insisted
                or bool(own.sub and own.letter == "E")
            )
        if definitions.find(self.cx, own, bracket):
            return True  # it has only its customary meaning
        in_model = self.cx.model and {*constants_in(meaning)} & {
            *self.cx.model.names,
            *self.cx.model.fixed,
        }
        is_lone = meaning.op in ("apply", "var") or (meaning.op == "num" and is_quantity(meaning))
        is_value = own.key in (*self.cx.habits.value_letters, "Q", "q") or meaning.op == "var"
        if own.key in ("R", "G") and not bracket and self.is_insisted:
            return not (right and letter_of(right) == own.letter)
        if is_value:
            return meaning.op == "var" and self.statement.role is Role.DEFINE
        return is_lone and not in_model and (self.is_insisted or own.key not in self.seen)

    def is_datum(self) -> bool:
        """V_1(s) = 0.2 and x = 3 are facts about an example."""
        is_number = isinstance(self.other, Term) and is_arithmetic(self.other)
        if not is_number or not isinstance(self.meaning, Term) or not self.right:
            return False
        if self.meaning.op == "num":
            return bool(numeral(self.right))
        is_start = self.head and letter_of(self.head[0].node) == "E"
        return not is_start and not (
            self.is_insisted and isinstance(self.other, Term) and self.other.free
        )

    def define(self, sort: str = NUMBER, is_local: bool = False) -> bool:
        """A new meaning for a standard symbol lasts only for its section."""
        assert self.head and self.left
        own, right = self.head[0], self.right
        is_recurrence = (
            right
            and kin_in(own, right)
            and own.letter not in definitions.OPERANDS
            and self.head[1] is None
            and (own.sub or own.sup)
        )
        label, at = f"definition of {printer.text(own.node)}", self.statement.chain.at
        stated = Definition(
            self.left,
            None if is_recurrence else right,
            label,
            self.cx.definitions,
            at,
            sort,
            self.cx.about_functions,
        )
        options = (stated, replace(stated, right=None, meanings={}))[: 1 if sort == ACTION else 2]
        if not (definition := next((x for x in options if _has_meaning(self.cx, x)), None)):
            return False
        if is_local:
            self.add(definition, own.stem)
        else:
            self.ledger.define(own.stem, definition)
        if is_recurrence and right:
            known = {**self.cx.definitions, own.stem: (definition,)}
            name, body = (
                read_side(replace(self.cx, definitions=known), x) for x in (self.left, right)
            )
            name = (
                name.args[0] if isinstance(name, Term) and name.op == "sum" and name.args else name
            )
            if isinstance(name, Term) and isinstance(body, Term) and _is_opaque(name):
                self.add(Recurrence(name, body), label)
        return True

    def add(self, content: object, label: str) -> None:
        self.ledger.add(
            Entry(content, label, None if self.is_given else self.statement.part.section)
        )


def _is_value_or_image(node: Node) -> bool:
    """Whether it is just u, u(s) or T u."""
    head = definitions.head_of(node)
    return bool(head and (head[1] or head[0].letter in VALUES))


def _has_meaning(cx: Context, definition: Definition) -> bool:
    with suppress(UnreadableError):
        return bool(definitions.meaning_of(cx, definition))
    return False


def _is_opaque(term: Side) -> bool:
    while isinstance(term, Term) and term.op == "sum" and len(term.args) == 1:
        term = term.args[0]
    return isinstance(term, Term) and term.op == "apply" and term.args[0].sort == OPAQUE


def _moved(cx: Context, node: Node, step: int) -> Node:
    """With each time in a policy's subscript moved on."""
    own = symbol_of(node)
    if (
        step
        and own
        and own.letter in ("pi", *VALUES)
        and (n := places.whole(cx, own.sub))
        and n.args
    ):
        moved = own._replace(sub=places.written(index(n, step)))
        return moved.node
    return with_children(node, tuple(_moved(cx, x, step) for x in children(node))) if step else node
