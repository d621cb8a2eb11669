"""Worked sweeps, rounds of policy iteration, and updates from experience."""

from __future__ import annotations

from typing import Any

from ..algebra.exact import ONE, symbols_of
from ..notation.syntax import Name, Node, Sum, call
from ..notation.writing import Writer, bracketed, label, signed, times
from ..render.blocks import Aside, Block, Equations, Heading, Line, paragraph
from ..solve.experience import Updates
from ..solve.rounds import Rounds
from ..solve.sweeps import Sweep
from .checked import Checker
from .derivation import Derivation, Style
from .optimal import best_of
from .solving import Solver
from .worked import MOST_STATES, Worksheet, the_model

WORKED_SWEEPS = {"brief": 0, "normal": 2, "full": 6}
MOST_UPDATES = 40


def sweeps(sweep: Sweep, style: Style) -> Derivation:
    mdp, read = sweep.mdp, style.notation.read
    over_actions = r"\max_a" if sweep.optimal else r"\sum_a \pi(a \mid s)"
    rule = Line(
        read(r"\Iterate{k+1}(s)"),
        "←",
        read(rf"{over_actions} \Backup{{\Iterate{{k}}(s')}}"),
        "update rule",
        "defined",
    )
    blocks: list[Block] = [
        *the_model(mdp, style, with_policy=not sweep.optimal),
        Heading("The update"),
        Equations([rule]),
    ]
    if sweep.settings["in_place"]:
        blocks.append(
            paragraph("The states are swept in order, and each new value is used at once.")
        )
    if sweep.settings["step_size"] != 1:
        blocks.append(
            paragraph(
                "Each value moves only the share ",
                mdp.write(sweep.settings["step_size"]),
                " of the way to its update.",
            )
        )
    if sweep.settings["decimals"] is not None:
        blocks.append(
            paragraph(f"Each new value is rounded to {sweep.settings['decimals']} decimal places.")
        )
    plain = (
        sweep.settings["step_size"] == 1
        and sweep.settings["decimals"] is None
        and not sweep.maxima.arms
    )
    if plain and sum(map(bool, mdp.choices)) <= MOST_STATES:
        for k in range(1, min(sweep.k, WORKED_SWEEPS[style.detail]) + 1):
            blocks += [Heading(f"Sweep {k}"), Aside([Equations(_one_sweep(sweep, k, style))])]
    title = "Value iteration" if sweep.optimal else "Iterative policy evaluation"
    return Derivation(title, [*blocks, Heading("Result"), Aside(sweep.blocks())])


def _one_sweep(sweep: Sweep, k: int, style: Style) -> list[Line]:
    mdp, old, new = sweep.mdp, sweep.history[k - 1], sweep.history[k]
    checker = Checker(symbols_of(*old, *new) + mdp.names, mdp.domain, mdp.write)
    names = [call(style.notation.read(rf"\Iterate{{{k}}}"), label(state)) for state in mdp.states]
    checker.learn(dict(zip(names, new, strict=True)))
    solver, lines = Solver(mdp, checker, names.__getitem__), []
    for s in (s for s, row in enumerate(mdp.choices) if row):
        seen = [
            mdp.write(x) for x in (new[:s] + old[s:] if sweep.settings["in_place"] else old)
        ].__getitem__
        written = (
            best_of([solver.backup(c, seen) for c in mdp.choices[s]])
            if sweep.optimal
            else solver.averaged(s, seen)
        )
        lines += checker.chain(
            names[s], (written, "put in the numbers"), (mdp.write(new[s]), "arithmetic")
        )
    return lines


def rounds(iteration: Rounds, style: Style) -> Derivation:
    blocks = the_model(iteration.rounds[0].mdp, style, with_policy=False)
    for number, (values, policy) in enumerate(
        zip(iteration.rounds, iteration.policies, strict=True)
    ):
        sheet = Worksheet(values, style, rf"\pi_{{{number}}}")
        own: list[Block] = [
            values.policy_table(policy, "Policy"),
            paragraph("Evaluate it:"),
            *sheet.results(),
        ]
        if sheet.is_small and style.detail != "brief":
            own += [
                paragraph("Compare the actions:"),
                Equations([x for s in sheet.acting for x in sheet.action_lines(s)]),
            ]
        blocks += [Heading(f"Round {number}"), Aside(own)]
    return Derivation(
        "Policy iteration",
        [*blocks, paragraph("No action improves on the last policy, so it is optimal.")],
    )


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
