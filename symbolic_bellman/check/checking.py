"""Checks a document: finds its chains, settles on a reading, and reports on every step."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import islice, product
from pathlib import Path
from typing import Any

from .. import files
from ..errors import BellmanError, UnreadableError, located
from ..memory import seldom_collected
from ..model.building import load
from ..model.mdp import MDP
from ..read.synonyms import respell
from ..source.chains import Chain, chains_in
from ..source.finding import Source
from .habits import NOTES, Survey
from .judging import PROVED, REFUTED, TESTED, UNREAD
from .report import Report
from .walking import Job, Walk

MOST_READINGS = 12


@seldom_collected()
def check_derivation(
    text: str,
    model: MDP | files.PathLike | None = None,
    reward_index: str | None = None,
    assume: Iterable[str] = (),
    *,
    forbid: Collection[str] = (),
    file: str = "",
) -> Report:
    """Judge each step of LaTeX, Markdown or plain text against the one before it.

    `reward_index` is "t" or "t+1": the first reward of G_t. `assume` holds hypotheses and
    definitions as LaTeX. `forbid` names rules that no proof may use. `file` is the name to report
    under, and its ending says how to read the text.
    """
    if reward_index is not None and reward_index.replace(" ", "") not in ("t", "t+1"):
        raise BellmanError(f'the reward index is t or t+1, not "{reward_index}"')
    mdp = model if model is None or isinstance(model, MDP) else load(model)
    declared = frozenset(_names_in(mdp) if mdp else ())
    with located(file or None):
        source = Source(text, Path(file).suffix.lower())
    chains = chains_in(source, declared)
    assumptions = [
        (item, _chains_of(item, source, declared))
        for item in ([assume] if isinstance(assume, str) else assume)
    ]
    every = [*chains, *(chain for _, own in assumptions for chain in own)]
    respell(every)
    nodes = [
        side for chain in every for side in chain.sides if not isinstance(side, UnreadableError)
    ]
    survey = Survey(nodes, mdp, None if reward_index is None else int(reward_index != "t"))
    walk = _best_walk(
        Job(source, chains, assumptions, survey.habits, mdp, frozenset(forbid)), survey
    )
    for repair in walk.repairs:
        repair()
    open_choices = {
        name for step in walk.steps for name in step.choices if len(survey.options[name]) > 1
    }
    said = [
        note
        for name, value in walk.reading._asdict().items()
        if name in open_choices and (note := NOTES[name].get(value))
    ]
    said += [f'the assumption "{item}" could not be used' for item in walk.unread_assumptions]
    return Report(walk.steps, said, walk.unread_assumptions, file)


def check_file(path: files.PathLike, *arguments: Any, **options: Any) -> Report:
    """`check_derivation` on a .tex, .md, .ipynb or plain text file."""
    return check_derivation(
        files.read_text(files.find(path)), *arguments, file=str(path), **options
    )


def _names_in(mdp: MDP) -> list[str]:
    """Those that would otherwise be taken apart into letters."""
    names = {
        *mdp.names,
        *mdp.fixed,
        *mdp.states[:2000],
        *(c.action for row in mdp.choices for c in row),
    }
    return [name for name in names if name.isascii() and name.isalnum() and len(name) > 2]


def _chains_of(assumption: str, document: Source, declared: frozenset[str]) -> list[Chain]:
    delimited = any(mark in assumption for mark in ("$", r"\(", r"\["))
    source = Source(assumption if delimited else f"$${assumption}$$")
    source.macros = {**source.macros, **document.macros}
    return chains_in(source, declared)


def _best_walk(job: Job, survey: Survey) -> Walk:
    """The reading under which most steps hold. Only what a failing step depends on is varied."""
    best, tried = Walk(job, survey.first), {survey.first}
    while len(tried) < 2 * MOST_READINGS:
        doubtful = {
            name
            for step in best.steps
            if step.verdict in (REFUTED, UNREAD)
            for name in step.choices
        }
        names = [name for name in survey.options if name in doubtful]
        readings = [
            best.reading._replace(**dict(zip(names, values, strict=True)))
            for values in product(*(survey.options[name] for name in names))
        ]
        readings.sort(
            key=lambda reading: sum(a != b for a, b in zip(reading, best.reading, strict=True))
        )
        for reading in islice((r for r in readings if r not in tried), MOST_READINGS):
            tried.add(reading)
            if _merit(walk := Walk(job, reading)) > _merit(best):
                best = walk
                break
        else:
            break
    return best


def _merit(walk: Walk) -> tuple[int, int]:
    """How many steps hold and, between equals, how long it is until one does not."""
    holds = [step.verdict in (PROVED, TESTED) for step in walk.steps]
    refuted = [n for n, step in enumerate(walk.steps) if step.verdict == REFUTED]
    return sum(holds), sum(holds[: refuted[0]] if refuted else holds)
