"""Worked sweeps, rounds of policy iteration, and updates from experience."""

from __future__ import annotations

from itertools import groupby
from operator import itemgetter
from typing import Any

from ..algebra.exact import ONE, Exact, Ratio, symbols_of
from ..notation.syntax import Name, Node, Sum, call
from ..notation.writing import Writer, bracketed, label, signed, times
from ..render.blocks import (
    Aside,
    Block,
    Equations,
    Heading,
    Inline,
    Line,
    Table,
    introduced,
    paragraph,
)
from ..solve.edges import as_trees, joined
from ..solve.experience import Updates
from ..solve.horizons import HorizonValues, Plan
from ..solve.rounds import Rounds
from ..solve.sweeps import Sweep
from ..solve.tables import ValueTables
from . import boards, figures, quantities
from .checked import Checker
from .derivation import Derivation, Style
from .linear import Backups
from .naming import Names
from .numerals import written
from .problem import policy_in_words, statement
from .worksheet import FEW_STATES, MOST_STATES, Worksheet

WORKED_SWEEPS = {"brief": 0, "normal": 2, "full": 6}
MOST_UPDATES = 40


def sweeps(sweep: Sweep, style: Style) -> Derivation:
    mdp, read, names = sweep.mdp, style.notation.read, Names(sweep.mdp, style)
    over_actions = rf"\{Backups(mdp).best}_a" if sweep.optimal else r"\sum_a \pi(a \mid s)"
    new, old = ("V", "V") if sweep.settings["in_place"] else (r"\Iterate{k+1}", r"\Iterate{k}")
    target = rf"{over_actions} \Backup{{{old}(s')}}"
    if sweep.settings["step_size"] != 1:
        target = rf"(1 - \alpha) {old}(s) + \alpha {target}"
    rule = Line(read(f"{new}(s)"), "←", read(target), "update rule", "defined")
    firsts = {*(x for x, row in zip(sweep.history[0], mdp.choices, strict=True) if row)}
    start: list[Inline] = (
        [" from ", mdp.write(firsts.pop()), " in every state"] if len(firsts) == 1 else []
    )
    task = (
        paragraph("Find the values with ", Name("k"), " steps to go.")
        if isinstance(sweep, Plan | HorizonValues)
        else paragraph(
            f"Find the values after {sweep.k:,} sweep{'s' * (sweep.k != 1)}", *start, "."
        )
    )
    blocks: list[Block] = [
        *statement(names, task, not sweep.optimal),
        Heading("The update"),
        Equations([rule]),
    ]
    if sweep.settings["in_place"]:
        blocks.append(
            paragraph("The states are swept in order, and each new value is used at once.")
        )
    if sweep.settings["step_size"] != 1:
        size = mdp.write(sweep.settings["step_size"])
        blocks.append(paragraph("The step size ", Name("alpha"), " is ", size, "."))
    if sweep.settings["decimals"] is not None:
        places = sweep.settings["decimals"]
        blocks.append(
            paragraph(f"Each new value is rounded to {places} decimal place{'s' * (places != 1)}.")
        )
    plain = (
        sweep.settings["step_size"] == 1
        and sweep.settings["decimals"] is None
        and not sweep.maxima.arms
    )
    count = min(sweep.k, WORKED_SWEEPS[style.detail]) if plain else 0
    lines = [line for k in range(1, count + 1) for line in _one_sweep(sweep, k, names)]
    blocks += [paragraph("The first sweeps begin:"), Aside([Equations(lines)])] * bool(lines)
    if isinstance(sweep, Plan | HorizonValues):
        return Derivation(
            "Backward induction" if sweep.optimal else "A policy's values over a horizon",
            [*blocks, *_to_go(sweep, names)],
        )
    title = "Value iteration" if sweep.optimal else "Iterative policy evaluation"
    return Derivation(title, [*blocks, Heading("Answer"), *_tabulated(sweep, names)])


def _to_go(result: Plan | HorizonValues, names: Names) -> list[Block]:
    mdp, style = result.mdp, names.style
    blocks: list[Block] = [Heading("Answer"), *_tabulated(result, names)]
    choosing = [s for s, row in enumerate(mdp.choices) if row[1:]][:FEW_STATES]
    if isinstance(result, Plan) and choosing:
        plans = (
            ([" or ".join(own[mdp.states[s]]) for s in choosing], n)
            for n, own in result.plan.items()
        )
        runs = [(row, [n for _, n in run]) for row, run in groupby(plans, key=itemgetter(0))]
        rows = [[f"{steps[0]}" + f" to {steps[-1]}" * bool(steps[1:]), *row] for row, steps in runs]
        lead = "These actions " + ("may be" if result.maxima.arms else "are") + " optimal:"
        blocks += introduced(
            lead, Table(["Steps to go", *map(names.shown, choosing)], rows[:MOST_STATES])
        )
    if mdp.start:
        blocks.append(
            Aside(introduced("From the start:", [result.formulas.line(Name("J"), result.mean)]))
        )
    if isinstance(result, HorizonValues):
        blocks += [x for extra in style.extras for x in quantities.of_policy(result, names, extra)]
    return blocks


def _one_sweep(sweep: Sweep, k: int, names: Names) -> list[Line]:
    """For one state or, in full detail, for all of a small model's."""
    mdp, old, new = sweep.mdp, sweep.history[k - 1], sweep.history[k]
    checker = Checker.of(mdp, symbols_of(*old, *new))
    acting = [s for s, row in enumerate(mdp.choices) if row]
    if len(acting) > FEW_STATES or not (names.style.detail == "full" or names.style.is_bare):
        moving = [s for s in acting if sweep.history[min(2, sweep.k)][s] != sweep.history[1][s]]
        acting = [
            max(
                moving or acting,
                key=lambda s: (len(mdp.choices[s]) > 1, _rank(sweep.history[min(2, sweep.k)][s])),
            )
        ]
    backups, lines = Backups(mdp), []
    for s in acting:
        before = new[:s] + old[s:] if sweep.settings["in_place"] else old
        seen = {j: written(before[j], mdp.decimals) for c in mdp.choices[s] for j in c.moves}
        exact = {j: own.node for j, own in seen.items() if own and own.sign == "="}
        if len(exact) == len(seen):
            left = call(names.style.notation.read(rf"\Iterate{{{k}}}"), names.state(s))
            checker.learn({left: new[s]})
            whole = (
                backups.best_of([backups.of_choice(c, exact.__getitem__) for c in mdp.choices[s]])
                if sweep.optimal
                else backups.averaged(s, mdp.weights[s], exact.__getitem__)
            )
            lines += checker.result(left, new[s], "", [whole])
    return lines


def _rank(value: Exact) -> Exact | int:
    return 0 if isinstance(value, Ratio) else value


def _tabulated(sweep: Sweep, names: Names) -> list[Block]:
    mdp = sweep.mdp
    acting = [s for s, row in enumerate(mdp.choices) if row]
    is_plan = isinstance(sweep, Plan | HorizonValues)
    is_numeric = not symbols_of(*(x for values in sweep.history[-2:] for x in values))
    if not is_numeric or (len(acting) > MOST_STATES and not mdp.layout):
        return [Aside(ValueTables.v_blocks(sweep) if is_plan else sweep.blocks())]
    shown = sorted({*range(min(sweep.k, figures.MOST_GRIDS - 1)), sweep.k})
    tables: list[Block] = []
    if mdp.layout:
        for k in shown[1:] or shown:
            grid = boards.as_table(names, boards.value_cells(names, sweep.history[k]), {})
            tables += [paragraph(f"With {k:,} to go:" if is_plan else f"After sweep {k:,}:"), grid]
        if names.style.figures:
            tables = [figures.sweep_sequence(names, sweep)._replace(instead=tables)]
    else:
        cells = ((written(sweep.history[k][s], True) for s in acting) for k in shown)
        rows: list[list[Inline]] = [
            [str(k), *(own.node if own else "" for own in row)]
            for k, row in zip(shown, cells, strict=True)
        ]
        tables = [Table([Name("k"), *map(names.shown, acting)], rows)]
    return (
        tables
        if is_plan
        else tables
        + policy_in_words(
            names, "The actions that are greedy for the last values are", sweep.greedy
        )
    )


def rounds(iteration: Rounds, style: Style) -> Derivation:
    names = Names(iteration.rounds[0].mdp, style)
    read = style.notation.read
    task = paragraph("Call this policy ", read(r"\pi_0"), ", and run policy iteration from it.")
    last = Worksheet(iteration.rounds[-1], names)
    blocks = [
        *statement(names, task, with_policy=True),
        Heading("The method"),
        paragraph(
            "Solve a policy's Bellman equation, and then take the best action in each state:"
        ),
        last.general(rf"{last.v}(s) = \sum_a \pi(a \mid s) \Backup{{{last.v}(s')}}"),
    ]
    for number, (values, policy) in enumerate(
        zip(iteration.rounds, iteration.policies, strict=True)
    ):
        sheet = Worksheet(values, names, rf"\pi_{{{number}}}")
        lead = "The improved policy is" if number else "The policy is"
        own = policy_in_words(names, lead, policy) if number or style.is_bare else []
        own += sheet.answer(lead="The policy's values are:")
        is_wanted = style.detail != "brief" and 0 < len(sheet.choosing) <= FEW_STATES
        if is_wanted and not number:
            lines = sheet.action_lines(sheet.example(sheet.choosing))
            own += [paragraph("Look one step ahead:"), Equations(lines)]
        if is_wanted and (table := sheet.action_table()):
            own += [paragraph("The action values are:"), table]
        blocks += [Heading(f"Round {number}"), Aside(own)]
    where = [", where ", *joined(as_trees(iteration.conditions))] if iteration.conditions else []
    end = paragraph("No action improves on the last policy", *where, ".")
    optimal = policy_in_words(names, "So the optimal policy is", iteration.policies[-1])
    return Derivation("Policy iteration", [*blocks, Heading("Answer"), end, *optimal])


def updates(trace: Updates) -> Derivation:
    """new = old + α (target − old), for each step."""
    numbers: list[Any] = [x for _, *values in trace.exact for x in values] + [
        trace.alpha or trace.gamma
    ]
    write, lines, visits = Writer(decimals=True), list[Line](), dict[Any, int]()
    checker = Checker(symbols_of(*numbers), trace.maxima.domain, write)
    for key, target, error, new in trace.exact[:MOST_UPDATES] if not trace.maxima.arms else ():
        visits[key] = visits.get(key, 0) + 1
        entry = (
            call(Name("V"), label(key))
            if isinstance(key, str)
            else call(Name("Q"), *map(label, key))
        )
        old = write(target - error)
        rate: Node = write(trace.alpha) if trace.alpha is not None else Writer()(ONE / visits[key])
        moved = signed([old, times(rate, Sum("+-", (bracketed(write(target)), bracketed(old))))])
        lines += [
            Line(entry, "←", moved, "move toward the target", "defined"),
            Line(None, "=", write(new), "arithmetic", checker.verdict(moved, write(new))),
        ]
    return Derivation(
        "Updates from experience", [*[Equations(lines)] * bool(lines), *trace.blocks()]
    )
