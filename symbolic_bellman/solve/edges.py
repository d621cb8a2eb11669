"""With discount 1, the edges of the symbols' ranges on which loops arise, and values may jump."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from ..algebra.domain import Constraint, Domain
from ..algebra.exact import Exact, Ratio, coefficients, factors, symbols_of
from ..algebra.forms import plain
from ..algebra.graphs import components
from ..model.mdp import MDP
from ..notation.collecting import inequality
from ..notation.syntax import Node, Number, Relation
from ..notation.writing import write
from ..render.blocks import Inline
from .backup import chain_of, loops_of
from .undiscounted import staying

MOST_EDGES = 6  # each may double the number of cases


class Zero(NamedTuple):
    value: Exact


Conditions: TypeAlias = Sequence[Constraint | Zero]


def _sign(condition: Constraint | Zero) -> str:
    return "=" if isinstance(condition, Zero) else ">" if condition.strict else "≥"


def as_sympy(mdp: MDP, conditions: Conditions) -> Any:
    import sympy

    from ..algebra.bridge import to_sympy

    relations = {"=": sympy.Eq, ">": sympy.Gt, "≥": sympy.Ge}
    return sympy.And(
        *(relations[_sign(c)](to_sympy(c.value, mdp.sympy_symbols), 0) for c in conditions)
    )


def as_text(conditions: Conditions) -> str:
    texts = (f"{plain(c.value)} {_sign(c).replace('≥', '>=')} 0" for c in conditions)
    return " and ".join(texts) or "always"


def as_trees(conditions: Conditions) -> list[Relation]:
    return [
        inequality(c)
        if isinstance(c, Constraint) and len(symbols_of(c.value)) > 1
        else Relation((_sign(c),), (write(c.value), Number("0")))
        for c in conditions
    ]


def joined(conditions: Sequence[Node]) -> list[Inline]:
    return [part for condition in conditions for part in (" and ", condition)][1:]


def zeros_of(values: Iterable[Exact], domain: Domain) -> list[Ratio]:
    """Their irreducible factors that may vanish."""
    found = (x for value in dict.fromkeys(values) for x, power in factors(value)[1] if power > 0)
    return [x for x in dict.fromkeys(found) if 0 in domain.signs(x)]


def not_zero(value: Exact, domain: Domain) -> Constraint:
    positive = next((x for x in (value, -value) if domain.nonnegative(x)), value**2)
    return Constraint(positive, strict=True)


def ways_out(mdp: MDP, everywhere: bool = False) -> list[Ratio]:
    """Where a probability vanishes that leads out of a would-be loop, or else anywhere at all."""
    if mdp.discount != 1 or not mdp.names_in_use:
        return []
    graph = [[after for choice in row for after in choice.moves] for row in mdp.choices]
    home = {s: part[0] for part in components(graph) for s in part}
    sure = tuple(
        tuple(
            c._replace(moves={j: p for j, p in c.moves.items() if 0 not in mdp.domain.signs(p)})
            for c in row
        )
        for row in mdp.choices
    )

    def may_return(s: int, a: int) -> bool:
        return any(home[after] == home[s] for after in mdp.choices[s][a].moves)

    acting = {s: range(len(row)) for s, row in enumerate(sure) if row}
    options = acting if everywhere else staying(replace(mdp, choices=sure), acting, may_return)
    found: list[Exact] = [w for s in options for w in (mdp.policy[s] if mdp.policy else ())]
    for s, actions in options.items():
        found += [p for a in actions for j, p in mdp.choices[s][a].moves.items() if j != s]
    return zeros_of(found, mdp.domain)


def edges_of(mdp: MDP, zeros: Sequence[Ratio]) -> Iterator[tuple[Conditions, MDP]]:
    """The model on each zero that is a plane, apart from the planes before it."""
    apart: list[Constraint] = []
    for zero in zeros if len(zeros) <= MOST_EDGES else ():
        lines = ((name, coefficients(zero, name) or []) for name in zero.names)
        planes = [(x, c) for x, c in lines if len(c) == 2 and not isinstance(c[1], Ratio)]
        for name, (constant, slope) in planes[-1:]:
            rest, at = (
                replace(mdp, assumptions=(*mdp.assumptions, *apart)),
                {name: -constant / slope},
            )
            try:
                edge = rest.substituted(at)
            except ZeroDivisionError:
                continue
            if not rest.domain.violated(at) and all(map(edge.domain.pieces, edge.names)):
                yield [Zero(zero), *apart], edge
            apart.append(not_zero(zero, mdp.domain))


def ending_edges(mdp: MDP, zeros: Sequence[Ratio]) -> Iterator[tuple[Conditions, MDP]]:
    """The parts of those edges on which no loop of the policy pays."""
    for where, edge in edges_of(mdp, zeros):
        chain = chain_of(edge)
        paid = [chain[s].reward for part in loops_of(chain).paying for s in part if chain[s].reward]
        parts = ending_edges(edge, zeros_of(paid[:1], edge.domain)) if paid else [((), edge)]
        yield from (([*where, *inner], part) for inner, part in parts)
