"""Each command: options in, exit status out. Imports wait until a command needs them."""

from __future__ import annotations

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import symbolic_bellman as sb

from .. import files
from ..errors import BellmanError, located
from ..model import structured
from ..notation.printer import printable
from ..render.shown import Document, check_target

MOST_NOTES = 5


def _general_model(path: str, options: Namespace) -> sb.MDP:
    keys = {"horizon": options.horizon, "objective": options.objective}
    keys["start"] = options.initial and _yaml(options.initial, "--initial")
    mdp = sb.load(path, **{key: value for key, value in keys.items() if value is not None})
    if options.output and options.command != "plot":
        check_target(options.output)  # now, and not after a long solve
    _tell_notes(path, [mdp])
    with located(path):
        return mdp.with_policy(options.policy and _yaml(options.policy, "--policy"))


def _values(options: Namespace) -> dict[str, str]:
    settings = [setting.partition("=") for setting in options.at]
    if not all(name.strip() and value.strip() for name, _, value in settings):
        raise BellmanError("--at takes NAME=VALUE, as in --at gamma=0.9")
    values = {name.strip(): value for name, _, value in settings}
    if len(values) < len(settings):
        raise BellmanError("--at gives one symbol two values")
    return values


def _model(path: str, options: Namespace) -> sb.MDP:
    values = _values(options)
    with located(path):
        return _general_model(path, options).at(values)


def _yaml(text: str, option: str) -> Any:
    try:
        return structured.parse(text)
    except BellmanError as error:
        raise BellmanError(f"{option}: {error.cause}") from None


class OutputError(Exception):
    """Standard output is closed or full."""


def _print(
    options: Namespace, fields: Callable[[], Any], lines: Callable[[], Iterable[str]]
) -> None:
    encoder = json.JSONEncoder(indent=2, ensure_ascii=False)
    pieces = (
        chain(encoder.iterencode(fields()), "\n") if options.json else (f"{x}\n" for x in lines())
    )
    try:
        if sys.stdout:
            sys.stdout.writelines(pieces)
            sys.stdout.flush()
    except OSError as error:
        raise OutputError(error.strerror) from error


def tell(message: str) -> None:
    """On standard error. If that is closed or full, the result and the exit status still stand."""
    try:
        if sys.stderr:
            print(f"bellman: {message}", file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Python would otherwise try to flush it again on exit, and change the status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _tell_notes(path: str, models: Iterable[sb.MDP]) -> None:
    for note in islice((note for mdp in models for note in mdp.notes), MOST_NOTES):
        tell(f"{path}: {printable(note)}")


def _show(
    options: Namespace,
    result: Any,
    fields: Callable[[], Any] | None = None,
    lines: Callable[[], Iterable[str]] | None = None,
) -> None:
    """A document: to the file asked for, as JSON, or to the terminal."""
    if options.output:
        result.save(options.output, options.fragment, vars(options).get("slides", False))
    elif not (lines or options.json) and sys.stdout and sys.stdout.isatty():
        lines = result.short("Send it to a file with -o, or to a pipe, for all of it.").lines
    shown = (lambda: [f"Wrote {options.output}."]) if options.output else lines or result.lines
    _print(options, fields or result.to_dict, shown)


def _check_sweeping(options: Namespace) -> None:
    given = (options.in_place, options.decimals, options.start, options.step_size)
    if options.sweeps is None and given != (False, None, "0", "1"):
        raise BellmanError("--in-place, --start, --step-size and --decimals go with --sweeps")
    if options.behaviour and not options.features:
        raise BellmanError("--behaviour goes with --features")
    if options.features and options.optimal:
        raise BellmanError("--features is for a policy's values, and not for optimal ones")


def _solved(mdp: sb.MDP, options: Namespace) -> Any:
    if options.sweeps is not None:
        k = int(options.sweeps) if options.sweeps.removeprefix("-").isdecimal() else options.sweeps
        settings = {name: getattr(options, name) for name in ("in_place", "step_size", "decimals")}
        return sb.sweep(mdp, k, options.optimal, start=_yaml(options.start, "--start"), **settings)
    if options.average:
        return sb.average_reward(mdp, optimal=options.optimal)
    if options.features:
        is_file = Path(options.features).suffix.lower() in (".yaml", ".yml", ".json")
        features = _yaml(
            files.read_text(options.features) if is_file else options.features, "--features"
        )
        return sb.linear_td(
            mdp, features, None, options.behaviour and _yaml(options.behaviour, "--behaviour")
        )
    if options.rounds:
        return sb.policy_iteration(mdp)
    return sb.optimize(mdp) if options.optimal else sb.evaluate(mdp)


def solve(options: Namespace) -> int:
    _check_sweeping(options)
    values, general = _values(options), _general_model(options.model, options)
    with located(options.model):
        mdp = general.at(values)
        if options.when:
            _show(options, sb.Optimum(mdp).cases(*options.when))
            return 0
        result = _solved(mdp, options)
        if options.extras:
            from ..solve.extras import WithExtras

            result = WithExtras(result, options.extras, general)
        blocks = [] if options.json and not options.output else result.blocks(options.q)
        _show(options, Document("", blocks), lambda: result.to_dict(options.q))
    return 0


def derive(options: Namespace) -> int:
    if options.list:
        _print(options, sb.theorems, sb.theorems)
        return 0
    from ..derive.theorems import theorems_in

    if not options.subject:
        raise BellmanError(
            "name a model file or a theorem; bellman derive --list names the theorems"
        )
    style = {"notation": options.notation, "detail": options.detail, "figures": options.figures}
    style["extras"] = options.extras or ()
    _check_sweeping(options)
    is_solved = options.sweeps is not None or options.rounds or options.optimal
    is_solved = is_solved or options.average or options.features
    if options.slides and not options.output:
        raise BellmanError("--slides needs a file to write, as in -o talk.tex")
    is_file = Path(options.subject).suffix or Path(options.subject).is_file()
    if is_file and theorems_in(options.subject) is None:
        values = _values(options)
        with located(options.subject):
            general = _general_model(options.subject, options)
            mdp = general.at(values)
            if is_solved:
                derivation = sb.derive(_solved(mdp, options), **style)
            else:
                derivation = sb.derive(general, at=mdp.fixed, **style)
    elif is_solved or options.at or options.policy or options.extras:
        raise BellmanError("--at, --policy, --optimal and the like go with a model file")
    else:
        derivation = sb.derive(options.subject, **style)
    if options.blank:
        _exercise(options, derivation)
    else:
        _show(
            options,
            derivation if options.blank is None else derivation.numbered(),
            derivation.to_dict,
        )
    return derivation.status


def _exercise(options: Namespace, derivation: sb.Derivation) -> None:
    if not options.output:
        raise BellmanError("--blank needs a file to write, as in -o exercise.tex")
    lines = [
        structured.whole_number(x.strip(), "a line to blank", 10**6)
        for x in options.blank.split(",")
    ]
    exercise, target = derivation.exercise(lines), Path(options.output)
    key = target.with_stem(f"{target.stem}-key")
    for path in (target, key):
        check_target(path)
    for document, path in ((exercise.key, key), (exercise, target)):
        document.save(path, options.fragment, options.slides)
    _print(options, derivation.to_dict, lambda: [f"Wrote {target} and {key}."])


def compare(options: Namespace) -> int:
    mdp, own = _model(options.model, options), None
    if options.values:
        with located(options.values):
            own = structured.parse(files.read_text(options.values))
    with located(options.model):
        result = sb.compare(
            mdp,
            own,
            optimal=options.optimal,
            tolerance=options.tolerance,
            max_sweeps=options.max_sweeps,
            seed=options.seed,
        )
    _show(options, result)
    return int(not result.agrees)


def check(options: Namespace) -> int:
    if not options.model and (options.at or options.policy):
        raise BellmanError("--at and --policy go with --model")
    model = _model(options.model, options) if options.model else None
    settings = model, options.reward_index, options.assume
    if options.file == "-":
        if not sys.stdin:
            raise BellmanError("standard input is closed")
        text = files.read_stream(sys.stdin.buffer, "<stdin>")
        report = sb.check_derivation(text, *settings, file="<stdin>", macros=options.macros)
    else:
        report = sb.check_file(options.file, *settings, macros=options.macros)
    for assumption in report.unread_assumptions:
        raise BellmanError(f'--assume "{assumption}" cannot be read, or no model meets it')
    if options.save_counterexample and any(step.counterexample for step in report.steps):
        report.save_counterexample(options.save_counterexample)
    _show(
        options,
        report,
        lambda: report.to_dict(options.show_reading),
        lambda: [report.text(options.show_reading)],
    )
    return report.status


def answer(options: Namespace) -> int:
    result = sb.check_answer(
        options.key,
        options.answer,
        options.assume,
        decimals=options.decimals,
        tolerance=options.tolerance,
        exact=options.exact,
    )
    _print(options, result.to_dict, lambda: [repr(result)])
    return {"correct": 0, "incorrect": 1, "unread": 3}[result.verdict]


def _assignment(options: Namespace) -> Any:
    assignment = sb.load_assignment(options.assignment)
    _tell_notes(options.assignment, assignment.models.values())
    return assignment


def grade(options: Namespace) -> int:
    from .. import processes

    processes.warm_up("symbolic_bellman.grading.workers")
    book = sb.grade(
        _assignment(options),
        options.submissions,
        options.output,
        jobs=options.jobs,
        keep=options.json or not options.output,
        roster=options.roster,
        student=options.student,
    )
    wrote = f"\n\nWrote the gradebook and feedback to {options.output}." if options.output else ""
    _print(options, book.to_dict, lambda: [f"{book}{wrote}"])
    return book.status


def sheet(options: Namespace) -> int:
    assignment = _assignment(options)
    if options.roster:
        if not options.output:
            raise BellmanError("--roster needs -o DIR")
        paths = sb.write_sheets(
            assignment, options.roster, options.output, options.format, options.key
        )
        done = f"Wrote {len(paths):,} sheets to {options.output}."
        _print(options, lambda: {"wrote": list(map(str, paths))}, lambda: [done])
        return 0
    assignment = assignment.for_student(options.student) if options.student else assignment
    document = assignment.answer_key() if options.key else assignment.question_sheet()
    _show(options, document, lambda: assignment.to_dict(options.key))
    return 0


def autograder(options: Namespace) -> int:
    sb.write_autograder(_assignment(options), options.output, options.visibility)
    _print(options, lambda: {"wrote": options.output}, lambda: [f"Wrote {options.output}."])
    return 0


def plot(options: Namespace) -> int:
    mdp = _model(options.model, options)
    with located(options.model):
        sb.plot(mdp, options.kind, options.optimal, options.state, options.sweeps).save(
            options.output
        )
    _print(options, lambda: {"wrote": options.output}, lambda: [f"Wrote {options.output}."])
    return 0
