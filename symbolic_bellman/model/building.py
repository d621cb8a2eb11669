"""The one door to an MDP: the fields of a model file in, a validated model out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from flint import fmpq

from .. import files, limits
from ..algebra.domain import Constraint, Domain
from ..algebra.exact import Exact, symbols_of
from ..algebra.forms import plain
from ..errors import TooLargeError, located, unknown
from ..notation.arithmetic import names_in
from . import grids, sheets, structured
from .distributions import Distributions
from .mdp import MDP, Choice, Outcome, discount_range
from .policies import with_policy
from .scalars import Scalars, is_float
from .structured import fault, fields, is_blank, mapping, name_of, sequence

KEYS = (
    "discount",
    "assume",
    "symbols",
    "terminal",
    "transitions",
    "rewards",
    "policy",
    *grids.KEYS,
)
COLUMNS = ("state", "action", "next_state", "probability", "reward")


def load(path: files.PathLike) -> MDP:
    """A model file: YAML, JSON, or a rule table in CSV or xlsx."""
    source = files.find(path)
    with located(str(path)):
        if source.suffix.lower() in sheets.ENDINGS:
            from .rule_table import read_rule_table

            return build({"discount": "gamma", **read_rule_table(source)})
        return build(structured.parse(files.read_text(source)))


def build(model: Any) -> MDP:
    given = fields(model, KEYS, "a model")
    if "discount" not in given:
        raise fault("`discount` is missing; write `discount: gamma` or a number from 0 to 1", model)
    assume = sequence(given.get("assume", []), "`assume`")
    declared = [
        name_of(item, "a symbol") for item in sequence(given.get("symbols", []), "`symbols`")
    ]
    read = Scalars(names_in(map(str, [*assume, *declared])))
    discount = read(given["discount"], "the discount")
    assumptions = _assumptions(assume, read)
    domain = _with_discount(assumptions, discount, given["discount"])

    grid = grids.Grid(given, read) if "grid" in given else None
    for key in ("transitions", "rewards") if grid else grids.KEYS:
        if key in given:
            raise fault(f"`{key}` {'does not go with' if grid else 'needs'} a `grid`", given[key])
    terminal = grid.terminal if grid else sequence(given.get("terminal", []), "`terminal`")
    table = _grouped(
        grid.transitions() if grid else _rows(given.get("transitions", []), given.get("rewards"))
    )
    if not table:
        raise fault("the model has no transitions", model)
    for state in terminal:
        if name_of(state, "a terminal state") in table:
            raise fault(f'"{state}" is terminal, so it can have no rows', state)
    drawn = [grids.name(cell) for cell in grid.cells] if grid else []
    index = {
        state: s for s, state in enumerate(dict.fromkeys([*drawn, *table, *map(str, terminal)]))
    }

    distributions = Distributions(domain)
    choices = tuple(
        tuple(
            _choice(state, action, rows, index, read, distributions)
            for action, rows in table.get(state, {}).items()
        )
        for state in index
    )
    written = (
        x
        for actions in table.values()
        for rows in actions.values()
        for row in rows
        for x in row[1:3]
    )
    mdp = MDP(
        tuple(index),
        choices,
        discount,
        assumptions=(*assumptions, *distributions.constraints()),
        layout=grid
        and tuple(
            tuple(index.get(grids.name((i, j))) for j in range(len(row)))
            for i, row in enumerate(grid.rows)
        ),
        decimals=any(
            is_float(x) or (isinstance(x, str) and "." in x)
            for x in (given["discount"], *(given.get(key) for key in ("step", "slip")), *written)
        ),
        sympy_symbols=read.sympy_symbols,
    )
    if "policy" in given or all(len(row) < 2 for row in choices):
        return with_policy(mdp, given.get("policy", {}), read)
    return mdp


def _assumptions(items: list[Any], read: Scalars) -> list[Constraint]:
    found: list[Constraint] = []
    for item in items:
        for constraint in read.constraints(item):
            names = symbols_of(constraint.value)
            found += [constraint] * bool(names)
            if Domain([constraint]).violated({}) or (
                len(names) == 1 and not Domain(found).pieces(names[0])
            ):
                raise fault(f'the assumption "{item}" leaves no possible value', item)
    return found


def _with_discount(assumptions: list[Constraint], discount: Exact, place: object) -> Domain:
    domain = Domain([*assumptions, *discount_range(discount)])
    if isinstance(discount, fmpq) and not 0 <= discount <= 1:
        raise fault(f"the discount must be from 0 to 1, not {place}", place)
    if not all(domain.pieces(name) for name in symbols_of(discount)):
        raise fault(f"the discount {plain(discount)} is never from 0 to 1, given `assume`", place)
    return domain


def _rows(transitions: Any, rewards: Any) -> Iterator[Any]:
    """Rows of five, from rows or from {state: {action: outcomes}}, and from `rewards`."""
    if isinstance(transitions, Mapping):
        transitions = [
            _like(action, [state, action, *sequence(outcome, "an outcome")])
            for state, actions in transitions.items()
            for action, outcomes in mapping(actions, f'state "{state}"').items()
            for outcome in (
                ([after, *sequence(rest, "an outcome")] for after, rest in outcomes.items())
                if isinstance(outcomes, Mapping)
                else sequence(outcomes, "the outcomes")
            )
        ]
    unused = dict(_reward_entries(mapping(rewards or {}, "`rewards`")))
    table = dict(unused)
    for row in sequence(transitions, "`transitions`"):
        if isinstance(row, Mapping):
            named = fields(row, COLUMNS, "a transition")
            row = _like(row, [named.get(column) for column in COLUMNS[: 4 + ("reward" in named)]])
        if not isinstance(row, list | tuple) or len(row) != (5 if rewards is None else 4):
            wanted = "state, action, next state, probability" + ", reward" * (rewards is None)
            hint = "; write decimals with a point" * (isinstance(row, list) and len(row) > 5)
            raise fault(f"a transition is a list of {wanted}{hint}", row)
        if rewards is not None:
            keys = [key for n in (1, 2, 3) if (key := tuple(map(str, row[:n]))) in table]
            row = _like(row, [*row, table[keys[0]] if keys else 0])
            unused.pop(keys[0] if keys else (), None)
        yield row
    for key, reward in unused.items():
        raise fault(f"`rewards` names {', '.join(key)}, which matches no transition", reward)


def _reward_entries(
    rewards: Any, key: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Any]]:
    """R(s), R(s,a) or R(s,a,s'), by how deep the mapping goes."""
    if isinstance(rewards, Mapping):
        for name, inner in rewards.items():
            yield from _reward_entries(
                inner, (*key, *map(str, name if isinstance(name, tuple) else [name]))
            )
    else:
        yield key, rewards


def _like(source: object, items: list[Any]) -> structured.Items:
    row = structured.Items(items)
    row.line = structured.line_of(source)
    return row


def _grouped(rows: Iterator[Any]) -> dict[str, dict[str, list[tuple[Any, ...]]]]:
    table: dict[str, dict[str, list[tuple[Any, ...]]]] = {}
    for count, row in enumerate(rows):
        if count > limits.TRANSITIONS:
            raise TooLargeError(f"a model may have at most {limits.TRANSITIONS:,} transitions")
        for column, cell in zip(COLUMNS, row, strict=True):
            if is_blank(cell) or isinstance(cell, list | dict):
                raise fault(
                    f"the {column.replace('_', ' ')} is {'missing' if is_blank(cell) else 'not plain text'}",
                    row,
                )
        state, action, after, probability, reward = row
        table.setdefault(str(state), {}).setdefault(str(action), []).append(
            (str(after), probability, reward, row)
        )
    return table


def _choice(
    state: str,
    action: str,
    rows: list[tuple[Any, ...]],
    index: dict[str, int],
    read: Scalars,
    check: Distributions,
) -> Choice:
    afters, probabilities, rewards, places = zip(*rows, strict=True)
    for after, place in zip(afters, places, strict=True):
        if after not in index:
            close = unknown("state", after, index).partition("; ")[2]
            hint = f", or {close}" if close.startswith("did") else ""
            raise fault(
                f'next state "{after}" has no rows; list it under `terminal` if it ends the episode{hint}',
                place,
            )
    values = [
        read(p, "the probability", place) for p, place in zip(probabilities, places, strict=True)
    ]
    values = check.checked(values, probabilities, f'state "{state}", action "{action}"', places)
    return Choice.of(
        action,
        (
            Outcome(index[after], p, read(reward, "the reward", place))
            for after, p, reward, place in zip(afters, values, rewards, places, strict=True)
        ),
    )
