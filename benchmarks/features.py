"""Every feature through Python and the command line, at a small size, a usual one and ten times it.

Name features, or parts of their names, to time only those.
"""

import csv
import json
import multiprocessing
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import grading
import openpyxl
import yaml
from common import (
    compile_package,
    forget,
    grid_fields,
    header,
    homework,
    ms,
    random_rows,
    row,
    slips_in,
    timed,
)

import symbolic_bellman as sb
from symbolic_bellman.algebra.exact import substitute
from symbolic_bellman.model.scalars import from_float

PATIENCE = 15
COLUMNS = ["state", "action", "next state", "probability", "reward"]
STATES, ROWS = (4, 20, 200), (30, 1200, 12_000)


class Job(NamedTuple):
    """Only `run` is timed. It takes what `prepare` made, and `is_right` judges its result."""

    run: Callable
    is_right: Callable
    command: list | None = None
    prepare: Callable = lambda: None
    status: int = 0


def table(states):
    return [[*names, str(p), str(reward)] for *names, p, reward in random_rows(states, actions=2)]


def write_model(path, rows, discount="gamma"):
    fields = {"discount": discount, "transitions": rows, "policy": "uniform"}
    if path.suffix == ".yaml":
        path.write_text(yaml.safe_dump(fields, default_flow_style=None))
    elif path.suffix == ".json":
        path.write_text(json.dumps(fields))
    elif path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([COLUMNS, *rows])
    else:
        book = openpyxl.Workbook()
        for cells in [COLUMNS, *rows]:
            book.active.append(cells)
        book.save(path)
    return path


def model(folder, states, discount="gamma"):
    path = write_model(folder / "model.yaml", table(states), discount)
    return path, sb.load(path)


def satisfies_bellman(V, states, gamma=Fraction(9, 10), optimal=False, before=None):
    """Whether V is the backup of `before`, or of itself, worked out here from the rows."""
    V, before = ({s: Fraction(str(x)) for s, x in values.items()} for values in (V, before or V))
    Q = {s: {} for s in V}
    for s, a, after, p, reward in random_rows(states, actions=2):
        Q[s][a] = Q[s].get(a, 0) + p * (reward + gamma * before[after])
    return all(V[s] == (max(q.values()) if optimal else sum(q.values()) / 2) for s, q in Q.items())


def at_point(values):
    return values.at(gamma="0.9").to_dict()["V"]


def loading(ending):
    """One sweep is the least that a command does with a model."""

    def job(folder, rows):
        path = write_model(folder / f"model{ending}", table(rows // 6))
        command = ["solve", path, "--policy", "uniform", "--sweeps", 1, "--json"]
        return Job(lambda _: sb.load(path), lambda mdp: len(mdp.rows()) == rows, command)

    return job


def loading_grid(folder, cells):
    fields = grid_fields(round(cells**0.5), walls=0, slip="0.2", policy="uniform")
    (path := folder / "grid.yaml").write_text(yaml.safe_dump(fields))
    command = ["solve", path, "--sweeps", 1, "--json"]
    return Job(lambda _: sb.load(path), lambda mdp: len(mdp.states) == cells, command)


def loading_arrays(folder, rows):
    P, R = sb.MDP.from_rows(table(rows // 6)).to_arrays("quantecon")
    return Job(
        lambda _: sb.MDP.from_arrays(P, R, layout="quantecon"), lambda mdp: len(mdp.rows()) == rows
    )


def solving(folder, states):
    path, mdp = model(folder, states)
    return Job(
        sb.evaluate,
        lambda values: satisfies_bellman(at_point(values), states),
        ["solve", path, "--json"],
        lambda: replace(mdp),
    )


def solving_numbers(folder, states):
    path, mdp = model(folder, states, "0.9")
    return Job(
        sb.evaluate,
        lambda values: satisfies_bellman(values.to_dict()["V"], states),
        ["solve", path, "--json"],
        lambda: replace(mdp),
    )


def after_solving(run, is_right, options=None):
    def job(folder, states):
        path, mdp = model(folder, states)
        command = None if options is None else ["solve", path, *options]
        return Job(run, lambda x: is_right(x, states), command, lambda: sb.evaluate(replace(mdp)))

    return job


def optimal_map(folder, states):
    path, mdp = model(folder, states)

    def is_right(optimum):
        region = optimum.regions[sum(float(cut) < 0.9 for cut in optimum.cuts)]
        at = {"gamma": from_float(0.9)}
        V = {s: substitute(v, at) for s, v in zip(mdp.states, region.values, strict=True)}
        return satisfies_bellman(V, states, optimal=True)

    return Job(sb.optimize, is_right, ["solve", path, "--optimal", "--json"], lambda: replace(mdp))


def trace(folder, states):
    path, mdp = model(folder, states, "0.9")
    before = sb.sweep(mdp, 9, optimal=True).to_dict()["V"]

    def run(own):
        sweeps = sb.sweep(own, 10, optimal=True)
        return sweeps, str(sweeps)

    return Job(
        run,
        lambda x: satisfies_bellman(x[0].to_dict()["V"], states, optimal=True, before=before),
        ["solve", path, "--optimal", "--sweeps", 10],
        lambda: replace(mdp),
    )


def checking(folder, steps):
    (path := folder / "homework.tex").write_text(homework(steps // 10))
    slips = slips_in(steps // 10)
    expected = ["proved"] * (steps - slips) + ["refuted"] * slips
    return Job(
        lambda _: sb.check_file(path),
        lambda report: sorted(step.verdict for step in report.steps) == expected,
        ["check", path],
        status=int(slips > 0),
    )


def document(ending):
    def job(folder, states):
        path, mdp = model(folder, states)
        output = folder / f"solution{ending}"

        def run(own):
            derivation = sb.derive(own)
            derivation.save(output)
            return derivation

        return Job(
            run,
            lambda derivation: derivation.status == 0 and output.stat().st_size > 0,
            ["derive", path, "-o", output],
            lambda: replace(mdp),
        )

    return job


def marking(folder, count):
    assignment, export, output = grading.write_assignment(folder), folder / "a.csv", folder / "out"
    rows = [{"name": name, **answers} for name, answers, _ in grading.students(count)]
    with export.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return Job(
        lambda _: sb.grade(assignment, export, output),
        lambda _: grading.marks_are_right(output, count),
        ["grade", assignment, export, "-o", output],
    )


FEATURES = {
    **{
        f"Load {name}": (loading(f".{name.lower()}"), ROWS, "rows")
        for name in ("YAML", "JSON", "CSV", "xlsx")
    },
    "Load a grid": (loading_grid, (9, 100, 1024), "cells"),
    "Load arrays": (loading_arrays, ROWS, "rows"),
    "Solve in γ": (solving, STATES, "states"),
    "Solve at γ = 0.9": (solving_numbers, STATES, "states"),
    "Q table": (
        after_solving(
            lambda values: values.to_dict(q=True),
            lambda fields, states: sum(map(len, fields["Q"].values())) == 2 * states,
            ["--q", "--json"],
        ),
        STATES,
        "states",
    ),
    "Convert V to SymPy": (
        after_solving(
            lambda values: dict(values.V),
            lambda V, states: len(V) == states and V["s0"].free_symbols == {sb.gamma},
        ),
        STATES,
        "states",
    ),
    "Print V": (
        after_solving(str, lambda text, states: text.count("=") >= states, []),
        STATES,
        "states",
    ),
    "Substitute γ": (
        after_solving(at_point, satisfies_bellman, ["--at", "gamma=0.9"]),
        STATES,
        "states",
    ),
    "Optimal map over γ": (optimal_map, (3, 8, 80), "states"),
    "Trace of ten sweeps": (trace, STATES, "states"),
    "Check a document": (checking, (10, 40, 400), "steps"),
    "Worked solution, LaTeX": (document(".tex"), (3, 5, 50), "states"),
    "Worked solution, HTML": (document(".html"), (3, 5, 50), "states"),
    "Grade a class": (marking, (3, 50, 500), "students"),
}


def python_time(name, size, folder, connection):
    """A run at the smallest size goes first, so that imports are not timed."""
    make, sizes, _ = FEATURES[name]
    (folder / "first").mkdir()
    first = make(folder / "first", sizes[0])
    first.run(first.prepare())
    job, times = make(folder, size), []
    connection.send((job.command, job.status))
    while len(times) < 3 and sum(times) < 0.5:
        forget()
        given = job.prepare()
        try:
            seconds, result = timed(lambda given=given: job.run(given), 1)
        except sb.BellmanError:
            connection.send("refused")
            return
        times.append(seconds)
    connection.send(ms(min(times)))
    assert job.is_right(result), f"{name} is wrong at size {size}"


def command_line_time(command, status):
    arguments = [sys.executable, "-m", "symbolic_bellman", *map(str, command)]
    try:
        seconds, done = timed(
            lambda: subprocess.run(arguments, capture_output=True, timeout=PATIENCE), 3, 0.5
        )
    except subprocess.TimeoutExpired:
        return f"over {PATIENCE} s"
    if done.returncode == 2:
        return "refused"
    assert done.returncode == status and b"Traceback" not in done.stderr, (command, done.stderr)
    return ms(seconds)


def cells(name, size):
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = multiprocessing.Pipe(duplex=False)
        worker = multiprocessing.Process(
            target=python_time, args=(name, size, Path(folder), theirs)
        )
        worker.start()
        theirs.close()
        command, status = ours.recv()
        if ours.poll(PATIENCE):
            python = ours.recv()
            worker.join()
            assert worker.exitcode == 0
        else:
            python = f"over {PATIENCE} s"
            worker.kill()
            worker.join()
        return python, command_line_time(command, status) if command else ""


def main():
    compile_package()
    words = [word.lower() for word in sys.argv[1:]] or [""]
    header("Feature", "Sizes", "Python: small", "usual", "10×", "Command: small", "usual", "10×")
    for name, (_, sizes, unit) in FEATURES.items():
        if any(word in name.lower() for word in words):
            python, command = zip(*(cells(name, size) for size in sizes), strict=True)
            row(name, f"{' / '.join(f'{size:,}' for size in sizes)} {unit}", *python, *command)


if __name__ == "__main__":
    main()
