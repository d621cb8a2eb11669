"""Compares a typed answer with a key that is a number, a formula or a list of them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence

from flint import fmpq

from ..algebra.exact import ONE, Exact, substitute, symbol, symbols_of
from ..algebra.roots import Root
from ..errors import UnreadableError
from ..notation import printer
from ..notation.parser import read
from ..notation.rounding import Numeral, numeral
from ..notation.syntax import (
    Fraction,
    Group,
    Mark,
    Matrix,
    Name,
    Node,
    Product,
    Relation,
    Script,
    Sum,
    factors_of,
    is_big,
    product,
    spelled,
    unwrapped,
    walk,
)
from ..notation.writing import symbol_tree
from . import typed
from .keys import (
    CORRECT,
    INCORRECT,
    RIGHT,
    UNREAD,
    Entries,
    Outcome,
    Scalar,
    Standard,
    by_entry,
    worst,
)
from .names import Asked
from .quantities import PRECISION, Quantities

FLOAT_DIGITS, FLOAT_NOISE = range(15, 20), fmpq(1, 10**12)  # of a float that a program printed
SHORT_DIGITS = 2
NEAR = fmpq(1, 200)  # how far rounding on the way may move a value
NOT_A_FORMULA = "it is not a formula in the symbols of this question"
WRONG = Outcome(INCORRECT, "this is not the value")
FEW_DIGITS = Outcome(
    INCORRECT, "too few digits: give at least two significant digits, or the exact value"
)
FORMULA = Outcome(INCORRECT, "the answer is a number, not a formula")
ROUNDED_EARLY = Outcome(
    INCORRECT, "close, but not the value to the digits shown: was something rounded early?"
)


class Marker:
    """After a comparison, `read_as` is how the answer was read, and `values` are its values."""

    def __init__(
        self, quantities: Quantities, standard: Standard, asked: Asked | None = None
    ) -> None:
        self.quantities, self.standard, self.asked = quantities, standard, asked
        self.read_as = ""
        self.values: dict[int, Exact] = {}  # by position in the key
        self.is_near = False  # whether a wrong value may be a right one, cut short or rounded early

    def exact(self, key: Exact | Root) -> Exact:
        return self.quantities.algebraic(key) if isinstance(key, Root) else key

    def scalar(self, key: Scalar, text: str, position: int = 0) -> Outcome:
        outcomes = []
        for reading in (readings := typed.comma_readings(typed.closed_up(text))):
            try:
                node = read(reading, self.quantities.declared)
                self.read_as = printer.text(node)
                outcomes.append(self.chain(key, node, position))
            except UnreadableError:
                if not outcomes and reading == readings[-1]:
                    raise
                continue
            if outcomes[-1].verdict == CORRECT:
                if len(readings) > 1 and reading == readings[0] and re.search(r",000\b", text):
                    return Outcome(UNREAD, "the comma may mark thousands or decimals")
                break
        return outcomes[-1]

    def chain(self, key: Scalar, node: Node, position: int = 0) -> Outcome:
        own = () if isinstance(key, float | Root) else symbols_of(key)
        parts = typed.parts_of(node, own)
        if isinstance(node, Relation) and (other := self.mislabelled(key, node.sides[0], position)):
            return other
        outcomes = [self.part(key, part, position) for part in parts]
        if len(parts) > 1 and isinstance(key, fmpq) and worst(outcomes).verdict == INCORRECT:
            values = [self.quantities.value(part) for part in parts]
            if _is_rounded_working(key, parts, values, outcomes[-1]):
                return RIGHT
        if (
            len(parts) > 1
            and outcomes[-1].verdict == CORRECT
            and (bad := worst(outcomes)).verdict == INCORRECT
        ):
            culprit = printer.text(parts[outcomes.index(bad)])
            if bad == FORMULA:
                return Outcome(UNREAD, f"no values are given for the symbols in {culprit}")
            return Outcome(
                INCORRECT,
                f"every part of a chain must hold, and {culprit} does not ({bad.message})",
            )
        return worst(outcomes[::-1])

    def mislabelled(self, key: Scalar, label: Node, position: int) -> Outcome | None:
        asked = self.asked
        if not asked or not (named := asked.read(label)) or asked.fits(named, position):
            return None
        verdict = UNREAD if asked.value_of(named) in (key, None) else INCORRECT
        return Outcome(
            verdict, f"this is said of {named}, but {asked.entries[position]} is asked for"
        )

    def part(self, key: Scalar, node: Node, position: int = 0) -> Outcome:
        infinite = infinity(node)
        if isinstance(key, float) or infinite:
            if not infinite and self.strangers(self.quantities.value(node)):
                raise UnreadableError(NOT_A_FORMULA)
            return RIGHT if isinstance(key, float) and infinite == key else WRONG
        inside = list(walk(node))
        subscripts = {y for x in inside if isinstance(x, Script) and x.sub for y in walk(x.sub)}
        for x in [x for x in inside if x not in subscripts] if subscripts else inside:
            if isinstance(x, Name) and x.font == "text" and x.text not in self.quantities.declared:
                raise UnreadableError(
                    f'"{x.text.strip()}" is not a number or a symbol of this question'
                )
            if (
                isinstance(x, Product)
                and isinstance(x.factors[1], Group)
                and typed.is_label(Product(x.factors[:2]), self.quantities.declared)
            ):
                raise UnreadableError(
                    f"{printer.text(Product(x.factors[:2]))} stands where its value belongs"
                )
        if "d" not in self.quantities.declared and sum(x == Name("d") for x in inside) > 1:
            raise UnreadableError("derivatives are not read; work it out")
        value = self.values[position] = self.quantities.value(node)
        outcome = self.compared(self.exact(key), value, written := numeral(node), node)
        is_rounded = outcome == RIGHT and value != key and self.standard == Standard()
        return is_rounded and written and self.ambiguous(key, written, position) or outcome

    def ambiguous(self, key: Scalar, written: Numeral, position: int) -> Outcome | None:
        """A rounding so short that it also fits another state's value, or a known mistake."""
        is_short = written.digits <= SHORT_DIGITS + (not written.has_point)
        is_placed = self.asked and self.asked.entries[1:] and written.has_point  # in a vector
        rivals = self.asked.rivals(position) if self.asked and is_short and not is_placed else ()
        if not any(isinstance(x, fmpq) and x != key and written.rounds(x) for x in rivals):
            return None
        verdict = UNREAD if written.has_point else INCORRECT
        return Outcome(verdict, "too few digits to tell it from another value")

    def compared(self, key: Exact, value: Exact, written: Numeral | None, node: Node) -> Outcome:
        quantities = self.quantities
        equal = value == key or quantities.is_zero(value - key)
        if equal or self.is_same_root(key, value):
            return RIGHT
        wanted, given = quantities.approximate(key), quantities.approximate(value)
        if (
            isinstance(wanted, fmpq)
            and isinstance(given, fmpq)
            and abs(wanted - given) > fmpq(int(bool(quantities.roots)), 2 ** (PRECISION // 2))
        ):
            return self.rounded(wanted, given, written)
        if equal is None:
            return Outcome(
                UNREAD, "it could be neither proved equal to the key nor shown to differ"
            )
        return self.with_other_symbols(key, value, node)

    def is_same_root(self, key: Exact, value: Exact) -> bool:
        """Whether the value is the key's own root of the key's polynomial."""
        quantities = self.quantities
        root = next((r for name, r in quantities.roots.items() if key == symbol(name)), None)
        if (
            root is None
            or not isinstance(given := quantities.approximate(value), fmpq)
            or abs(given - root.within(PRECISION)) > fmpq(1, 2 ** (PRECISION // 2))
        ):
            return False
        return bool(
            quantities.is_zero(
                sum(fmpq(c) * value**n for n, c in enumerate(root.poly.coeffs())) * ONE
            )
        )

    def rounded(self, key: fmpq, value: fmpq, written: Numeral | None) -> Outcome:
        decimals, tolerance, exact = self.standard
        if written and written.digits in FLOAT_DIGITS and written.has_point:
            written = written._replace(unit=max(written.unit, (abs(key) or ONE) * FLOAT_NOISE))
        fits = written is not None and written.rounds(key)
        if exact:
            return (
                Outcome(INCORRECT, "the question asks for an exact form, not a rounded one")
                if fits
                else WRONG
            )
        if tolerance is not None:
            return (
                RIGHT
                if abs(value - key) <= tolerance
                else Outcome(INCORRECT, "not within the tolerance")
            )
        if written and decimals is not None:
            unit = min(written.unit, fmpq(10) ** -decimals)  # trailing zeros may be left out
            if written._replace(unit=unit).rounds(key):
                return RIGHT
            if fits:
                return Outcome(INCORRECT, f"too few digits: give {decimals} decimal places")
        elif written and fits:
            return RIGHT if written.digits > 1 else FEW_DIGITS
        if written and written.has_point and written.digits + (100 * written.unit <= 1) > 2:
            self.is_near |= abs(value - key) < max(written.unit, abs(key) * NEAR)
        near = (
            written
            and written.has_point
            and abs(value - key) <= max(abs(key) / 50, min(written.unit, abs(key) / 20))
        )
        return ROUNDED_EARLY if near else WRONG

    def strangers(self, value: Exact) -> list[str]:
        known = self.quantities.declared
        return sorted(name for name in symbols_of(value) if "#" not in name and name not in known)

    def with_other_symbols(self, key: Exact, value: Exact, node: Node) -> Outcome:
        """Only a letter that cannot be a name, a unit or a slip of the pen makes it wrong."""
        wanted = symbols_of(self.quantities.approximate(key))
        strangers = [name for name in self.strangers(value) if name not in wanted]
        if not strangers:
            if wanted and not symbols_of(self.quantities.approximate(value)):
                return Outcome(INCORRECT, "the answer is a formula, not a number")
            return (
                Outcome(INCORRECT, "this formula is not equal to the answer") if wanted else FORMULA
            )
        shown = ", ".join(printer.text(symbol_tree(name)) for name in strangers)
        meant = {x: own for x in strangers for own in wanted if typed.may_stand_for(x, own)}
        if meant and substitute(value, {x: symbol(own) for x, own in meant.items()}) == key:
            if all(x.replace("_", "") == own.replace("_", "") for x, own in meant.items()):
                return RIGHT
            own = ", ".join(printer.text(symbol_tree(name)) for name in meant.values())
            return Outcome(UNREAD, f"it would be right if {shown} stood for {own}")
        is_word = len(strangers) > 1 and not re.search(r"[\d+/-]", spelled(node))
        if is_word or not wanted or any(map(typed.is_no_parameter, strangers)):
            return Outcome(UNREAD, NOT_A_FORMULA)
        return Outcome(INCORRECT, f"the answer does not depend on {shown}")

    def entries(self, key: Entries, text: str) -> Outcome:
        readings = typed.list_readings(
            text, {*self.quantities.declared, *(n for n in key.names if n.isalnum() and len(n) > 2)}
        )
        sizes = (len(key.values), len(key.values) - len(key.optional))
        node = next(
            (x for x in readings if len(cells(typed.parts_of(unwrapped(x), ())[-1])[0]) in sizes),
            readings[-1],
        )
        self.read_as = printer.text(inner := unwrapped(node))
        if isinstance(inner, Group) and all(isinstance(item, Relation) for item in inner.items):
            return self.named_entries(key, inner.items)
        if isinstance(inner, Group) and isinstance(
            first := inner.items[0], Relation
        ):  # V = 1, 2, 3
            inner = Group("[", (typed.parts_of(first, ())[-1], *inner.items[1:]))
        return worst([self.listed_entries(key, part) for part in typed.parts_of(inner, ())][::-1])

    def listed_entries(self, key: Entries, node: Node) -> Outcome:
        items, columns = cells(node)
        positions = [
            n
            for n in range(len(key.values))
            if len(items) == len(key.values) or n not in key.optional
        ]
        if len(items) != len(positions):
            if len(items) == 1:
                self.part(key.values[0], items[0])
            return Outcome(
                INCORRECT, f"there should be {len(key.values)} entries, not {len(items)}"
            )
        if 1 < columns < len(items) and key.columns not in (1, columns):
            return Outcome(INCORRECT, f"each row should have {key.columns} entries")
        return self.entry_by_entry(key, dict(zip(positions, items, strict=True)))

    def named_entries(self, key: Entries, items: Sequence[Node]) -> Outcome:
        """V(a) = 1, V(b) = 2. With no names in the key, they must come in their natural order."""
        for item in items:
            if isinstance(item, Relation) and not _is_name(item.sides[0], key):
                raise UnreadableError(f"{printer.text(item.sides[0])} is not the name of an entry")
        names = [typed.loosely(_name_in(item)) for item in items]
        known = [typed.loosely(name) for name in key.names] or sorted(names)
        if (
            len(set(names)) < len(names)
            or not set(names) <= set(known)
            or (not key.names and names != known)
        ):
            raise UnreadableError("it is not clear which entry each name stands for")
        if len(names) > len(key.values):
            return Outcome(
                INCORRECT, f"there should be {len(key.values)} entries, not {len(names)}"
            )
        values = (
            Relation(item.signs, (Name("x"), *item.sides[1:]))
            for item in items
            if isinstance(item, Relation)
        )
        return self.entry_by_entry(key, dict(zip(map(known.index, names), values, strict=True)))

    def entry_by_entry(self, key: Entries, items: Mapping[int, Node | str]) -> Outcome:
        def outcome(n: int) -> Outcome:
            if (item := items.get(n)) is None:
                return RIGHT if n in key.optional else Outcome(INCORRECT, "it is missing")
            if isinstance(item, str):
                return self.scalar(key.values[n], typed.cleaned(item), n)
            return self.chain(key.values[n], item, n)

        outcomes = {_entry_name(key, n): outcome(n) for n in range(len(key.values))}
        return by_entry(outcomes, {_entry_name(key, n) for n in key.optional})


def _is_rounded_working(key: fmpq, parts: list[Node], values: list[Exact], last: Outcome) -> bool:
    """10/11 ≈ 0.9, and 0.5 + 0.45·0.909 = 0.909: the answer stands, and all agree to its digits."""
    numerals = list(map(numeral, parts))
    final = numerals[-1] if last == RIGHT else None
    is_exact = any(
        x == key and (own is None or not own.has_point)
        for x, own in zip(values, numerals, strict=True)
    )

    def holds(part: Node, value: Exact, own: Numeral | None) -> bool:
        if value == key or (own and own.has_point and own.rounds(key)):
            return True
        has_rounded = any((x := numeral(y)) and x.has_point and x.digits > 1 for y in walk(part))
        return bool(
            final and not own and has_rounded and isinstance(value, fmpq) and final.rounds(value)
        )

    return (is_exact or last == RIGHT) and all(map(holds, parts, values, numerals))


def infinity(node: Node) -> float:
    """±inf for ±∞, and 0 for anything else."""
    if isinstance(node, Product | Fraction) or (isinstance(node, Sum) and len(node.terms) > 1):
        return 0
    return {"∞": math.inf, "inf": math.inf, "-∞": -math.inf, "-inf": -math.inf}.get(
        spelled(node), 0
    )


def cells(node: Node) -> tuple[list[Node], int]:
    """The entries of a vector or grid, row by row, and the length of a row."""
    node = unwrapped(node)
    match node:
        case Script(base, None, sup, primes) if (
            spelled(sup) in ("T", "⊤") if sup else primes
        ) and len(cells(base)[0]) > 1:
            items, columns = cells(base)
            return [x for j in range(columns) for x in items[j::columns]], len(items) // columns
        case Matrix(columns, entries):
            return list(entries), columns
        case Group(_, items, ()):
            rows = [cells(item)[0] for item in items]
            if len(set(map(len, rows))) > 1:
                raise UnreadableError("the rows are not all of one length")
            return [x for row in rows for x in row], len(rows[0])
        case Product((*scale, last)) if len(cells(last)[0]) > 1 and not is_big(scale[-1]):
            inside, columns = cells(last)
            return [product(*scale, Group("(", (x,))) for x in inside], columns
        case Product((top, Mark("/") as slash, bottom)) if len(cells(top)[0]) > 1:
            inside, columns = cells(top)
            return [Product((Group("(", (x,)), slash, bottom)) for x in inside], columns
        case Sum("-", (inner,)) if len(cells(inner)[0]) > 1:
            inside, columns = cells(inner)
            return [Sum("-", (Group("(", (x,)),)) for x in inside], columns
    return [node], 1


def _is_name(node: Node, key: Entries) -> bool:
    """V(a), or a alone; but not 2V(a), −V(a) or V(a)²."""
    if typed.loosely(spelled(node)) in map(typed.loosely, key.names):
        return True
    head, *rest = factors_of(node)
    is_called = len(rest) == 1 and isinstance(rest[0], Group)
    of_actions = key.letter.upper() == "Q" if key.letter else "," in "".join(key.names)
    if is_called and key.names and (spelled(head)[0] in "Qq") > of_actions:
        return False
    return typed.is_label(head if is_called else node, ())


def _name_in(item: Node) -> str:
    label = item.sides[0] if isinstance(item, Relation) else item
    last = factors_of(label)[-1]
    return spelled(Group("", last.items)) if isinstance(last, Group) else spelled(label)


def _entry_name(key: Entries, position: int) -> str:
    return key.names[position] if key.names else f"entry {position + 1}"
