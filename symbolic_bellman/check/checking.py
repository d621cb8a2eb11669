"""Checks a document: from its text, through its statements, to a report on every step."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import files
from ..errors import BellmanError, located
from ..memory import seldom_collected
from ..model.building import load
from ..model.mdp import MDP
from ..notation.syntax import walk
from ..progress import tracked
from ..read.abbreviations import abbreviations
from ..read.habits import Survey
from ..read.scope import Doubt, Entry
from ..read.statements import Role, Statement, statements_in
from ..read.symbols import is_command
from ..read.synonyms import respelt
from ..source.chains import Chain, chains_in
from ..source.configurations import macros_of
from ..source.document import FORMULA, Document, Text
from ..source.loading import read_document
from .judging import ASSUMED, DEFINED, PROVED
from .report import Report
from .running import Run


@seldom_collected()
def check_derivation(
    text: str | bytes | Text,
    model: MDP | files.PathLike | None = None,
    reward_index: str | None = None,
    assume: Iterable[str] = (),
    *,
    forbid: Collection[str] = (),
    file: str = "",
    macros: Iterable[files.PathLike] = (),
    folder: files.PathLike | None = None,
) -> Report:
    """Judge each step against the one before it, in a text or in the bytes of a file.

    `reward_index` is "t" or "t+1": the first reward of G_t. `assume` holds hypotheses and
    definitions as LaTeX. `forbid` names rules that no proof may use. `file` is the name to report
    under, and its ending says how to read the text. `macros` are files of macro definitions. The
    text may include files from `folder`, and from nowhere else.
    """
    if reward_index is not None and reward_index.replace(" ", "") not in ("t", "t+1"):
        raise BellmanError(f'the reward index is t or t+1, not "{reward_index}"')
    mdp = model if model is None or isinstance(model, MDP) else load(model)
    declared = frozenset(_names_in(mdp) if mdp else ())
    paths = [macros] if isinstance(macros, str | Path) else macros
    known = {name: macro for path in paths for name, macro in macros_of(path).items()}
    with located(file or None):
        document = read_document(text, file, known, None if folder is None else Path(folder))
    texts = [assume] if isinstance(assume, str) else list(assume)
    documents = [*(_assumption(item, document) for item in texts), document]
    cut = [chains_in(x, declared) for x in documents]
    every = respelt([x for chains, _ in cut for x in chains])
    first = None if reward_index is None else int(reward_index != "t")
    survey = Survey([x for chain in every for x in chain.nodes], mdp, first, document.has_prose)
    if mdp:
        short = abbreviations(every, mdp, document.prose)
        survey.habits = survey.habits._replace(abbreviations=frozenset(short.items()))
    run, unread = Run(document, survey, mdp, frozenset(forbid)), []
    for item, own, (chains, _) in zip(texts, documents, cut, strict=False):
        chains, every = every[: len(chains)], every[len(chains) :]
        if not _is_assumed(run, item, own, chains):
            unread.append(item)
    following = dict(zip(map(id, every), every[1:], strict=False))
    statements = statements_in(document, every)
    steps = [
        step
        for statement in tracked(statements, "checking", len(statements))
        for step in run.steps_of(statement, following.get(id(statement.chain)))
    ]
    steps.sort(key=lambda step: step.at)
    notes = [f"it was read that {note}" for note in run.notes]
    notes += [f'the assumption "{item}" could not be used' for item in unread]
    missing = [f"{span}: {cause}" for span, cause in document.text.missing]
    mentions = sorted({*cut[-1][1]} - {step.at for step in steps})
    pdf = text if isinstance(text, bytes) and document.text.origins[-1].page else None
    return Report(
        steps,
        notes,
        unread,
        missing,
        list(map(document.text.span, mentions)),
        pdf,
        document.words(0, len(document.prose)).replace(FORMULA, " "),
        statements,
    )


def check_file(path: files.PathLike, *arguments: Any, **options: Any) -> Report:
    """`check_derivation` on a file, and on those that it includes from its folder and below."""
    found = files.find(path)
    options = {"file": str(path), "folder": found.parent, **options}
    return check_derivation(files.read_bytes(found), *arguments, **options)


def _names_in(mdp: MDP) -> list[str]:
    """Those that would otherwise be taken apart into letters."""
    names = {
        *mdp.names,
        *mdp.fixed,
        *mdp.states[:2000],
        *(c.action for row in mdp.choices for c in row),
    }
    return [name for name in names if name.isascii() and name.isalnum() and len(name) > 2]


def _assumption(text: str, document: Document) -> Document:
    is_delimited = any(mark in text for mark in ("$", r"\(", r"\["))
    return read_document(text if is_delimited else f"$${text}$$", macros=document.macros)


def _is_assumed(run: Run, text: str, document: Document, chains: Sequence[Chain]) -> bool:
    is_understood = bool(chains)
    for chain, following in zip(chains, [*chains[1:], None], strict=False):
        statement = replace(Statement(chain, document), role=Role.ASSUME)
        steps = run.steps_of(statement, following, f"assumed: {text}")
        is_understood &= all(step.verdict in (PROVED, DEFINED, ASSUMED) for step in steps)
        is_understood &= bool(steps) or "determin" in text or "greedy" in text
    is_understood &= not any(
        is_command(x) for chain in chains for node in chain.nodes for x in walk(node)
    )
    if not is_understood:
        run.ledger.add(
            Entry(Doubt(frozenset()), f'the assumption "{text}" could not be used', None)
        )
    return is_understood
