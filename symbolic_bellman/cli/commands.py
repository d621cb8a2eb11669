"""Each command: options in, exit status out. Imports wait until a command needs them."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import symbolic_bellman as sb

from .. import files, limits
from ..document.shown import Document
from ..errors import BellmanError, located
from ..model import structured


def _model(path: str, options: Namespace) -> sb.MDP:
    mdp = sb.load(path)
    settings = [setting.partition("=") for setting in options.at]
    if not all(name.strip() and value.strip() for name, _, value in settings):
        raise BellmanError("--at takes NAME=VALUE, as in --at gamma=0.9")
    values = {name.strip(): value for name, _, value in settings}
    if len(values) < len(settings):
        raise BellmanError("--at gives one symbol two values")
    with located(path):
        return mdp.with_policy(options.policy and _yaml(options.policy, "--policy")).at(values)


def _yaml(text: str, option: str) -> Any:
    try:
        return structured.parse(text)
    except BellmanError as error:
        raise BellmanError(f"{option}: {error.cause}") from None


def _show(
    options: Namespace,
    result: Any,
    fields: Callable[[], Any],
    source: str | None = None,
    text: Callable[[], str] | None = None,
) -> None:
    """To the file asked for, as JSON, or to the terminal."""
    if output := getattr(options, "fragment", None) is not None and options.output:
        if source and Path(output).resolve() == Path(source).resolve():
            raise BellmanError("the output would overwrite the input", output)
        result.save(output, options.fragment)
    if options.json:
        print(json.dumps(fields(), indent=2, ensure_ascii=False))
    else:
        print(f"Wrote {output}." if output else text() if text else result)


def _solved(mdp: sb.MDP, options: Namespace) -> Any:
    if options.sweeps is not None:
        k = int(options.sweeps) if options.sweeps.lstrip("-").isdecimal() else options.sweeps
        settings = {name: getattr(options, name) for name in ("in_place", "step_size", "decimals")}
        return sb.sweep(mdp, k, options.optimal, start=_yaml(options.start, "--start"), **settings)
    if (
        options.in_place
        or options.decimals is not None
        or (options.start, options.step_size) != ("0", "1")
    ):
        raise BellmanError("--in-place, --start, --step-size and --decimals go with --sweeps")
    return (
        sb.policy_iteration(mdp)
        if options.rounds
        else sb.optimize(mdp)
        if options.optimal
        else sb.evaluate(mdp)
    )


def solve(options: Namespace) -> int:
    mdp = _model(options.model, options)
    with located(options.model):
        if options.when:
            found = sb.optimize(mdp).cases(*options.when)
            _show(options, found, found.to_dict, options.model)
            return 0
        result = _solved(mdp, options)
        blocks = [] if options.json and not options.output else result.blocks(options.q)
        _show(options, Document("", blocks), lambda: result.to_dict(options.q), options.model)
    return 0


def derive(options: Namespace) -> int:
    if options.list:
        names = sb.theorems()
        print(json.dumps(names, indent=2) if options.json else "\n".join(names))
        return 0
    if not options.subject:
        raise BellmanError(
            "name a model file or a theorem; bellman derive --list names the theorems"
        )
    style = {"notation": options.notation, "detail": options.detail, "figures": options.figures}
    if Path(options.subject).suffix or Path(options.subject).is_file():
        at, options.at = options.at, []
        general = _model(options.subject, options)
        options.at = at
        mdp = _model(options.subject, options)
        with located(options.subject):
            if options.sweeps is not None or options.rounds or options.optimal:
                derivation = sb.derive(_solved(mdp, options), **style)
            else:
                derivation = sb.derive(general, at=mdp.fixed, **style)
    else:
        derivation = sb.derive(options.subject, **style)
    _show(options, derivation, derivation.to_dict, options.subject)
    return derivation.status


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
    _show(options, result, result.to_dict, options.model)
    return int(not result.agrees)


def check(options: Namespace) -> int:
    if not options.model and (options.at or options.policy):
        raise BellmanError("--at and --policy go with --model")
    model = _model(options.model, options) if options.model else None
    if options.file == "-":
        data = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
        report = sb.check_derivation(
            files.decode(data), model, options.reward_index, options.assume, file="<stdin>"
        )
    else:
        report = sb.check_file(options.file, model, options.reward_index, options.assume)
    for assumption in report.unread_assumptions:
        raise BellmanError(f'--assume "{assumption}" cannot be read, or no model meets it')
    if options.save_counterexample and any(step.counterexample for step in report.steps):
        report.save_counterexample(options.save_counterexample)
    _show(
        options,
        report,
        lambda: report.to_dict(options.show_reading),
        options.file,
        lambda: report.text(options.show_reading),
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
    _show(options, result, result.to_dict)
    return {"correct": 0, "incorrect": 1, "unread": 3}[result.verdict]


def grade(options: Namespace) -> int:
    book = sb.grade(
        options.assignment,
        options.submissions,
        options.output,
        jobs=options.jobs,
        keep=options.json or not options.output,
    )
    _show(options, book, book.to_dict)
    return book.status


def sheet(options: Namespace) -> int:
    assignment = sb.load_assignment(options.assignment)
    document = assignment.answer_key() if options.key else assignment.question_sheet()
    _show(options, document, lambda: assignment.to_dict(options.key), options.assignment)
    return 0


def plot(options: Namespace) -> int:
    mdp = _model(options.model, options)
    with located(options.model):
        sb.plot(mdp, options.kind, optimal=options.optimal).save(options.output)
    print(json.dumps({"wrote": options.output}) if options.json else f"Wrote {options.output}.")
    return 0
