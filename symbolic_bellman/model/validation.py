"""The one door to an MDP: the fields of a model file in, a validated model out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import chain
from typing import Any

from flint import fmpq

from .. import limits
from ..algebra.domain import Constraint, Domain
from ..algebra.exact import Exact, symbols_of
from ..algebra.forms import plain
from ..errors import BellmanError, unknown
from ..memory import seldom_collected
from ..notation.arithmetic import names_in
from ..notation.writing import Writer
from . import grids
from .distributions import Distributions
from .labelled import by_label, is_labelled
from .policies import with_policy
from .process import AnyProcess, Choice, Outcome, discount_range
from .scalars import Scalars, is_float
from .structured import fault, fields, is_array, name_of, sequence, whole_number
from .transitions import Table, grouped, rows_of

_KEYS = "discount assume symbols states terminal transitions rewards policy start objective horizon"
KEYS = (*_KEYS.split(), *grids.KEYS)
OBJECTIVES = {"reward": "reward", "rewards": "reward", "cost": "cost", "costs": "cost"}


@seldom_collected()
def validated(kind: type[AnyProcess], model: Any) -> AnyProcess:
    given = fields(model, KEYS, "a model")
    if is_labelled(given.get("transitions")):
        from .rule_table import fields_of_frame

        given = {**fields_of_frame(given.pop("transitions")), **given}
    if (objective := OBJECTIVES.get(str(given.get("objective", "reward")).lower())) is None:
        raise fault(
            unknown("objective", given["objective"], ("reward", "cost")), given["objective"]
        )
    if "discount" not in given:
        raise fault("`discount` is missing; write `discount: gamma` or a number from 0 to 1", model)
    assume = sequence(given.get("assume", []), "`assume`")
    declared = [
        name_of(item, "a symbol") for item in sequence(given.get("symbols", []), "`symbols`")
    ]
    read = Scalars(names_in(map(str, [*assume, *declared])), functions=True)
    discount = read(given["discount"], "the discount")
    assumptions = _assumptions(assume, read)
    domain = _with_discount(assumptions, discount, given["discount"])

    grid = grids.Grid(given, read) if "grid" in given else None
    for key in ("transitions", "rewards") if grid else grids.KEYS:
        if key in given:
            raise fault(f"`{key}` {'does not go with' if grid else 'needs'} a `grid`", given[key])
    terminal = grid.terminal if grid else sequence(given.get("terminal", []), "`terminal`")
    rows = (
        grid.transitions() if grid else rows_of(given.get("transitions", []), given.get("rewards"))
    )
    table = grouped(rows)
    if not table:
        raise fault("the model has no transitions", model)
    for state in terminal:
        if name_of(state, "a terminal state") in table:
            raise fault(f'"{state}" is terminal, so it can have no rows', state)
    drawn = grid.names.values() if grid else ()
    order = [name_of(x, "a state") for x in sequence(given.get("states", []), "`states`")]
    states = tuple(dict.fromkeys([*order, *drawn, *table, *map(str, terminal)]))
    for state in set(order).difference(table, map(str, terminal)):
        raise fault(f'"{state}" has no rows, and is not listed under `terminal`', given["states"])
    index = {state: s for s, state in enumerate(states)}

    distributions = Distributions(domain, read)
    choices = tuple(
        tuple(_choice(rows, index, read, distributions) for rows in table.get(state, {}).values())
        for state in states
    )
    start = given.get("start", grid and grid.start)
    law = None if start is None else _start(start, index, read, distributions)
    assumptions += read.carried() if "True" in map(str, assume) else []
    decimals = _uses_decimals(given, {} if grid else table)
    mdp = kind(
        states,
        choices,
        discount,
        assumptions=tuple(dict.fromkeys([*assumptions, *distributions.constraints()])),
        start=law,
        objective=objective,
        horizon=whole_number(given["horizon"], "`horizon`", limits.SWEEPS)
        if "horizon" in given
        else None,
        layout=grid.layout(index) if grid else None,
        gridworld=grid.described(Writer(decimals), objective) if grid else None,
        decimals=decimals,
        sympy_symbols=read.sympy_symbols,
        notes=tuple(_alike_but_for_case(states)),
    )
    if "policy" in given or all(len(row) < 2 for row in choices):
        return with_policy(mdp, given.get("policy", {}), read)
    return mdp


def _start(
    given: Any, index: dict[str, int], read: Scalars, check: Distributions
) -> dict[int, Exact]:
    """From one state, a probability for some states, or a list of them for all."""
    own = by_label(given, index)
    if isinstance(own, list) or is_array(own):
        if len(own) != len(index):
            raise fault(f"`start` has {len(own)} probabilities for {len(index)} states", given)
        own = dict(zip(index, own, strict=True))
    own = own if isinstance(own, Mapping) else {own: 1}
    for state in (x for x in own if str(x) not in index):
        raise fault(f"`start`: {unknown('state', state, index)}", state)
    values = [read(x, "the probability") for x in own.values()]
    values = check.checked(values, list(own.values()), "`start`", [*own] or [given])
    return dict(sorted((index[str(s)], p) for s, p in zip(own, values, strict=True) if p))


def _alike_but_for_case(states: Iterable[str]) -> Iterator[str]:
    first: dict[str, str] = {}
    for state in states:
        if (twin := first.setdefault(state.casefold(), state)) != state:
            yield f'"{twin}" and "{state}" are taken as two states'


def _uses_decimals(given: dict[str, Any], table: Table) -> bool:
    cells = (
        x
        for actions in table.values()
        for rows in actions.values()
        for row in rows
        for x in row[3:]
    )
    written = chain(map(given.get, ("discount", "step", "slip")), cells)
    return any("." in x if isinstance(x, str) else is_float(x) for x in written if x is not None)


def _assumptions(items: list[Any], read: Scalars) -> list[Constraint]:
    found: list[Constraint] = []
    for item in items:
        for constraint in read.constraints(item):
            if not Domain(found).signs(constraint.value) & constraint.allowed:
                raise fault(f'the assumption "{item}" leaves no possible value', item)
            if symbols_of(constraint.value):
                found.append(constraint)
    return found


def _with_discount(assumptions: list[Constraint], discount: Exact, place: object) -> Domain:
    domain = Domain([*assumptions, *discount_range(discount)])
    if isinstance(discount, fmpq) and not 0 <= discount <= 1:
        raise fault(f"the discount must be from 0 to 1, not {place}", place)
    if not all(domain.pieces(name) for name in symbols_of(discount)):
        raise fault(f"the discount {plain(discount)} is never from 0 to 1, given `assume`", place)
    return domain


def _choice(rows: list[Any], index: dict[str, int], read: Scalars, check: Distributions) -> Choice:
    """From the rows of one state and action."""
    afters, written, probabilities, rewards = [], [], [], []
    for row in rows:
        state, action, after, probability, reward = row
        if str(after) not in index:
            raise _without_rows(str(after), index, row)
        afters.append(index[str(after)])
        written.append(probability)
        probabilities.append(read(probability, "the probability", row))
        rewards.append(read(reward, "the reward", row))
    whose = f'state "{state}", action "{action}"'
    probabilities = check.checked(probabilities, written, whose, rows)
    return Choice.of(str(action), map(Outcome, afters, probabilities, rewards))


def _without_rows(state: str, known: Iterable[str], place: object) -> BellmanError:
    close = get_close_matches(state, known, n=1)
    hint = f', or did you mean "{close[0]}"?' if close else ""
    advice = f"list it under `terminal` if it ends the episode{hint}"
    return fault(f'next state "{state}" has no rows; {advice}', place)
