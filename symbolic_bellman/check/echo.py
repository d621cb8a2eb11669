"""A term as a syntax tree again, with every scope in brackets: how a formula was read."""

from __future__ import annotations

from ..logic.terms import BEST, FUNCTION, MINUS_ONE, PATH, Term, filled_in, index
from ..notation import printer
from ..notation.syntax import (
    INFINITY,
    Enclosed,
    Fraction,
    Group,
    Mark,
    Name,
    Node,
    Number,
    Relation,
    Script,
    Sum,
    call,
    equation,
    product,
)
from ..notation.writing import Writer, bracketed, signed, times
from ..read.places import written

_PLAIN = {"state": "x", "action": "b", "whole": "j", "reward": "y"}


def echo(term: Term, reward_index: int) -> Node:
    def show(part: Term) -> Node:
        return echo(part, reward_index)

    args, bound = term.args, Group("", tuple(map(show, term.bound)))
    match term.op:
        case "var" | "label":
            name = term.name.strip()
            name = _PLAIN.get(term.sort, "z") + name[1:] if name[0] in "_%" else name
            return (
                Mark("*")
                if name == "*"
                else Mark("·")
                if name in ("row", "column", "choice")
                else Name(name.replace("pi", "π"), "text")
            )
        case "num":
            return Writer(decimals=True)(term.value)
        case "index":
            return written(term)
        case "add":
            return signed(map(show, args))
        case "sum" if not term.bound and args[:1] == (MINUS_ONE,):
            return Sum("-", (times(*map(show, args[1:])),))
        case "sum":
            body = times(*map(show, args)) if args else Number("1")
            return product(Script(Name("sum"), bound), Group("[", (body,))) if term.bound else body
        case "series":
            limits = Script(Name("sum"), equation(bound, show(args[1])), show(args[2]))
            return product(limits, Group("[", (show(args[0]),)))
        case "max" | "argmax" | "limit":
            return product(
                Script(Name(term.op.replace("limit", "lim")), bound), Group("[", (show(args[0]),))
            )
        case "infinity":
            return INFINITY
        case "abs":
            return Enclosed("|", show(args[0]))
        case "inv":
            return Fraction(Number("1"), show(args[0]))
        case "pow":
            return Script(
                bracketed(show(args[0])) if args[0].op == "num" else Group("(", (show(args[0]),)),
                sup=show(args[1]),
            )
        case "is":
            return Group("[", (equation(*map(show, args)),))
        case "given":
            return Relation(("=",), tuple(map(show, args)))
        case "S" | "A" | "R" | "G":
            return Script(Name(term.op), show(index(args[1], reward_index * (term.op == "R"))))
        case "E":
            return product(
                Script(Name("E"), show(args[0])),
                Group("[", (show(args[1]),), tuple(map(show, args[2].args))),
            )
        case "V" | "Q":
            return call(Script(Name(term.op), sup=show(args[0])), *map(show, args[1:]))
        case "apply" if args[0].sort != FUNCTION:
            shown = [printer.text(show(x)) for x in args[1:] if x.sort != PATH]
            return Name(filled_in(args[0].name, shown), "text")
        case "pi" | "act" | "apply":
            head = Script(Name("pi"), sup=Mark("*")) if args[0].name == "*" else show(args[0])
            return (
                call(head, show(args[2]), given=(show(args[1]),))
                if term.op == "pi"
                else call(head, *map(show, args[1:]))
            )
        case "P" | "rho":
            return call(Name("P"), show(args[-1]), given=tuple(map(show, args[:-1])))
        case "steps":
            return call(
                Script(Name("P"), show(args[0]), show(args[1])),
                show(args[3]),
                given=(show(args[2]),),
            )
        case "iterate":
            operator = Script(
                Name("T"), Mark("*") if args[1] == BEST else show(args[1]), show(args[2])
            )
            return call(
                product(operator, Group("[", (Relation(("→",), (bound, show(args[0]))),))),
                show(args[3]),
            )
        case "inverse":
            matrix = Group("[", (Relation(("→",), (Group("(", bound.items), show(args[0]))),))
            return call(Script(matrix, sup=Sum("-", (Number("1"),))), *map(show, args[1:]))
    return call(Name("r"), *map(show, args))  # the mean rewards
