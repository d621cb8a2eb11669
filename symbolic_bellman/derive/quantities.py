"""Worked solutions beyond V and Q: occupancy, variance, gradients, average reward and linear TD.

`bellman check` is told to pass over these, as it has no rules for them. Each line is worked out
again from what is printed.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..algebra.exact import ONE, ZERO, Exact, dot, symbols_of
from ..algebra.linear import transposed
from ..model.mdp import MDP
from ..notation.syntax import Group, Name, Node, Number, Script, call
from ..notation.writing import signed, times
from ..render.blocks import Aside, Block, Heading, Line, Table, introduced, paragraph
from ..solve.approximation import LinearTD
from ..solve.average import Average
from ..solve.edges import as_trees, joined
from ..solve.extras import symbol_of, title_of
from ..solve.quantities import OF_POLICY, OfPolicy, Slope
from .checked import Checker
from .derivation import Derivation, Style
from .linear import Backups, Linear, Naming
from .naming import Names
from .numerals import is_printable
from .problem import policy_in_words, statement
from .worksheet import FEW_STATES, MOST_STATES


def _solved(
    mdp: MDP, name: Naming, equations: Mapping[int, Linear], values: Sequence[Any]
) -> list[Block]:
    """A linear system, as far as it suits a page, and its solution."""
    checker, backups = Checker.of(mdp), Backups(mdp)
    checker.learn({name(s): value for s, value in enumerate(values)})
    shown = list(equations)[:FEW_STATES]
    sides = {s: backups.collected(equations[s], name) for s in shown}
    lines = [
        x for s in shown if is_printable(sides[s]) for x in checker.chain(name(s), (sides[s], ""))
    ]
    results = [x for s in list(equations)[:MOST_STATES] for x in checker.result(name(s), values[s])]
    lead = "For this model:" if len(lines) == len(equations) else "For some of the states:"
    return [*introduced(lead, lines), *introduced("The solution is:", results)]


def _rule(style: Style, lead: str, formula: str) -> list[Block]:
    relation: Any = style.notation.read(formula)
    return introduced(lead, [Line(relation.sides[0], "=", relation.sides[1])])


def of_policy(values: OfPolicy, names: Names, extra: str) -> list[Block]:
    mdp, style, gamma = values.mdp, names.style, values.mdp.discount
    extra = extra if extra in OF_POLICY else Slope(mdp, extra).name
    states, acting = range(len(mdp.states)), [s for s, row in enumerate(values.moves) if row]
    onward = [{t: gamma * p for t, p in row.items() if gamma} for row in values.moves]
    found: list[Any] = [value for _, value in values.entries(extra)]

    def name(s: int) -> Node:
        return symbol_of(extra, [names.state(s)])

    if mdp.horizon is not None or extra == "successor" or (extra == "occupancy" and gamma == 1):
        blocks = _tabulated(values, names, extra)
    elif extra == "occupancy":
        inflow = transposed(
            [
                own if row else {s: gamma}
                for s, (own, row) in enumerate(zip(onward, values.moves, strict=True))
            ]
        )
        equations = {s: Linear((1 - gamma) * mdp.start_law.get(s, ZERO), inflow[s]) for s in states}
        lead = "A state is occupied at the start, or by the flow into it. An end keeps what it has:"
        rule = r"d(s') = (1 - \gamma) \mu(s') + \gamma \sum_s d(s) P(s' \mid s)"
        blocks = [*_rule(style, lead, rule), *_solved(mdp, name, equations, found)]
    elif extra == "variance":
        spread = {
            s: Linear(_td_variance(values, s), {t: gamma * p for t, p in onward[s].items()})
            for s in acting
        }
        lead = (
            "The variance is that of the first TD error, and the discounted variance of the rest:"
        )
        rule = (
            r"\text{Var}(s) = \E[(R_{t+1} + \gamma V(S_{t+1}) - V(s))^2 + "
            r"\gamma^2 \text{Var}(S_{t+1}) \mid S_t = s]"
        )
        blocks = [*_rule(style, lead, rule), *_solved(mdp, name, spread, found)]
    else:
        slope = Slope(mdp, extra)
        direct = {
            s: slope(values.chain[s].reward)
            + dot({t: slope(p) for t, p in onward[s].items()}, list[Any](values.values))
            for s in acting
        }
        lead = (
            "Differentiate the Bellman equation, and put in the values. The "
            "derivatives meet equations of the same form."
        )
        own = replace(mdp, sympy_symbols=slope.formulas.symbols, other_symbols=symbols_of(*found))
        blocks = [
            paragraph(lead),
            *_solved(own, name, {s: Linear(direct[s], onward[s]) for s in acting}, found),
        ]
    return [Heading(title_of(extra)), Aside(blocks)]


def _td_variance(values: OfPolicy, s: int) -> Exact:
    V, gamma = list[Any](values.values), values.mdp.discount
    return sum((p * (r + gamma * V[t] - V[s]) ** 2 for t, p, r in values.outcomes(s)), ZERO)


def _tabulated(values: OfPolicy, names: Names, extra: str) -> list[Block]:
    mdp = values.mdp
    checker = Checker.of(mdp)

    def cell(value: Any) -> Node:
        own = None if isinstance(value, float) else checker.written(value)
        return own.node if own else values.formulas.tree(value)

    states = range(min(len(mdp.states), FEW_STATES))
    if extra == "successor":
        lead = (
            "The entry in row s and column t is the expected "
            "discounted number of visits to t from s:"
        )
        rows = [
            [names.shown(s), *(cell(values.successors_to(t)[s]) for t in states)] for s in states
        ]
        return introduced(lead, Table(["", *map(names.shown, states)], rows))
    entries = values.entries(extra)[:MOST_STATES]
    lines = [values.formulas.line(symbol_of(extra, [names.state(s)]), x) for (s,), x in entries]
    return introduced(
        "Step by step, this comes to:" if mdp.horizon is not None else "In the long run:", lines
    )


def average(result: Average, style: Style) -> Derivation:
    mdp, chain = result.mdp, result.chain
    names = Names(mdp, style)
    acting = [s for s, choice in enumerate(chain) if choice.moves]

    def named(letter: str) -> Naming:
        return lambda s: call(Name(letter), names.state(s))

    task = f"Find the {'best ' * result.optimal}average {mdp.objective} per step, and the bias."
    blocks = statement(names, task, with_policy=not result.optimal, with_discount=False)
    if result.optimal:
        greedy = {state: [action] for state, action in result.greedy.items()}
        blocks += policy_in_words(names, "Policy iteration ends with the actions", greedy)
    working: list[Block] = []
    if "stationary" in result.columns():
        inflow = transposed([choice.moves or {s: ONE} for s, choice in enumerate(chain)])
        balance = {s: Linear(ZERO, row) for s, row in enumerate(inflow)}
        lead = "The long-run shares of time add to 1, and a step leaves them as they are:"
        working += _rule(style, lead, r"\mu(s') = \sum_s \mu(s) P(s' \mid s)")
        working += _solved(mdp, named("mu"), balance, result.shares)
    checker = Checker.of(mdp)
    checker.learn({named("g")(s): g for s, g in enumerate(result.gains)})
    means = []
    for home, shares in list(result.limit.shares.items())[:FEW_STATES]:
        terms = [
            times(mdp.write(p), mdp.write(chain[s].reward))
            for s, p in shares.items()
            if chain[s].reward
        ]
        through = [whole] if is_printable(whole := signed(terms)) else []
        means += checker.result(named("g")(home), result.gains[home], "", through)
    lead = f"Within a closed class, the gain is the mean {mdp.objective} under those shares:"
    working += introduced(lead, means)
    has_one_gain = len({*result.gains}) == 1
    if not has_one_gain:
        spread = {s: Linear(ZERO, dict(chain[s].moves)) for s in acting}
        working += [
            paragraph("Any state has the mean gain of the next."),
            *_solved(mdp, named("g"), spread, result.gains),
        ]
    lead = "The bias meets Poisson's equation, and has mean 0 in each closed class:"
    working += _rule(style, lead, r"h(s) = r(s) - g(s) + \sum_{s'} P(s' \mid s) h(s')")
    poisson = {s: Linear(chain[s].reward - result.gains[s], dict(chain[s].moves)) for s in acting}
    working += _solved(mdp, named("h"), poisson, result.biases)
    gains = [
        x
        for s in acting[: 1 if has_one_gain else MOST_STATES]
        for x in checker.result(named("g")(s), result.gains[s])
    ]
    answer = introduced(
        "The gain" + ", which is the same in every state," * has_one_gain + " is:",
        gains,
    )
    if result.optimal:
        answer += policy_in_words(names, "The optimal policy is", result.policy)
    where = joined(as_trees(result.provisos))
    answer += [paragraph("This holds where ", *where, ".")] * bool(where)
    return Derivation(
        f"Average {mdp.objective}",
        [*blocks, Heading("The equations"), Aside(working), Heading("Answer"), Aside(answer)],
    )


def linear_td(result: LinearTD, style: Style) -> Derivation:
    mdp = result.mdp
    names, checker = Names(mdp, style), Checker.of(mdp)
    backups = Backups(mdp)
    write = backups.write
    w = [Script(Name("w"), Number(str(n + 1))) for n in range(len(result.gram))]
    checker.learn(dict(zip(w, result.fixed_point, strict=True)))
    rows = [
        [names.shown(s), Group("(", tuple(map(write, row))), write(share)]
        for s, (row, share) in enumerate(zip(result.features, result.shares, strict=True))
        if mdp.choices[s]
    ]
    lead = "Each state has these features, and this share of the behaviour's time:"
    working = introduced(
        lead, Table(["State", "Features", "Share"], rows) if len(rows) <= MOST_STATES else None
    )
    lead = (
        "With the features in the rows of Φ, and the shares on the diagonal "
        "of D, the expected update is zero where:"
    )
    working += _rule(style, lead, r"\Phi^\top D (I - \gamma P) \Phi w = \Phi^\top D r")
    lines = []
    for row, (b,) in list(zip(result.A_rows, result.b_column, strict=True))[:FEW_STATES]:
        left = backups.collected(
            Linear(ZERO, {n: x for n, x in enumerate(row) if x}), w.__getitem__
        )
        lines += [Line(left, "=", write(b), "", checker.verdict(left, write(b)))] * is_printable(
            left
        )
    working += introduced("For this model:", lines)
    weights = [
        x
        for name, value in zip(w, result.fixed_point, strict=True)
        for x in checker.result(name, value)
    ]
    test = paragraph(
        "It is stable when each eigenvalue of that matrix that can matter has a positive real part."
    )
    answer = [*introduced("The fixed point is:", weights), paragraph(*result.stability())]
    problem = statement(
        names, "Find the fixed point of linear TD(0), and whether it is stable.", with_policy=True
    )
    return Derivation(
        "Linear TD(0)",
        [
            *problem,
            Heading("The fixed point"),
            Aside([*working, test]),
            Heading("Answer"),
            Aside(answer),
        ],
    )
