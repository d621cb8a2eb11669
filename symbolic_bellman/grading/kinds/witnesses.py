"""The numbers, or the model and its policy, that a student offers as a counterexample."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from flint import fmpq

from ...algebra.exact import Exact
from ...algebra.forms import plain
from ...errors import BellmanError, UnreadableError
from ...model import structured
from ...model.mdp import MDP
from ...model.rule_table import ROLES, rules_in
from ...model.sheets import heading
from ...notation.syntax import Group, Node
from ...source import cues
from ...source.chains import chains_in
from ...source.document import Text
from ...source.loading import read_document
from ...source.tables import grids_in, undecorated
from ..answers import setting
from ..proof.lettering import as_typed
from ..quantities import Quantities

_MODEL_FILE = re.compile(
    r"(?m)^ *(?:discount|transitions|terminal|policy|grid|rewards):.*(?:\n[ -].*)*"
)
_ROW = re.compile(r"(?m)^.*(?:\|.*\|.*\||&.*&|\t.*\t).*$")
_IN_WORDS = (
    r"\$?(?: (?:be|is|of|equals)(?: equal to)?| to|:) \$?(-?\d+(?:\.\d+)?(?:/\d+)?)\$?"
    r"(?=[,;)]|\.(?!\d)| and\b| *$)"
)
_UNIFORM = re.compile(r"uniform|equiprobable|equal(?:ly likely| probab)|random policy")
_FIXED = re.compile(r"\balways\b|deterministic(?:ally| polic)|policy is deterministic")
_OTHERWISE = re.compile(r"\b(?:not|non|never|except|but|unless|if|greedy|optimal)\b|n['’]t")
_ABOUT_POLICY = re.compile(
    rf"{cues.POLICY.pattern}|{cues.OPTIMAL.pattern}|{cues.GREEDY.pattern}"
    r"|\b(?:agent|acts?|acting|behav\w+|always (?:take|choose|pick|play|go|select)\w*)\b"
    r"|(?<![_^{])(?:π|\\pi|\bpi) *[(=]"
)


def values_in(text: Text, names: Sequence[str]) -> dict[str, set[Exact]]:
    """Every number that each name is given: by a = b = 1, by (a, b) = (1, 2), or in words."""
    quantities = Quantities(names, setting(())[1])
    found: dict[str, set[Exact]] = {}
    for name, number in (*_equated(text, quantities), *_worded(text, quantities, names)):
        with suppress(UnreadableError):
            if isinstance(value := quantities.value(number), fmpq):
                found.setdefault(plain(quantities.value(name)), set()).add(value)
    return found


def _equated(text: Text, quantities: Quantities) -> Iterator[tuple[Node, Node]]:
    for chain in chains_in(read_document(as_typed(text)), quantities.declared)[0]:
        if {x.kind for x in chain.signs} == {"="} and len(chain.nodes) == len(chain.sides):
            *sides, last = (x.items if isinstance(x, Group) else (x,) for x in chain.nodes)
            for side in (x for x in sides if len(x) == len(last)):
                yield from zip(side, last, strict=True)


def _worded(
    text: Text, quantities: Quantities, names: Sequence[str]
) -> Iterator[tuple[Node, Node]]:
    for name in names:
        own = r"gamma|γ|[Dd]iscount(?: factor| rate)?" if name == "gamma" else re.escape(name)
        for number in re.findall(rf"(?m)(?<!\w)(?:{own}){_IN_WORDS}", text.characters):
            yield quantities.tree(name), quantities.tree(number)


def model_in(text: Text) -> MDP:
    fields: dict[str, Any] = {}
    if lines := _MODEL_FILE.findall(text.characters):
        fields |= structured.parse("\n".join(lines))
    for _, _, (header, *rows) in grids_in(text.characters):
        names = [undecorated(cell) for cell in header]
        if len({ROLES.get(heading(name)) for name in names} - {None}) == 5:
            body = [structured.Items(map(undecorated, row)) for row in rows]
            fields |= rules_in(structured.Items(names), body)[0]
    if not fields:
        raise BellmanError("no model was found in it")
    discount, *others = values_in(text, ["gamma"]).get("gamma", {"gamma"})
    if others:
        raise BellmanError("it gives more than one discount")
    return MDP.from_dict({"discount": discount, **fields})


def policy_in(text: Text, mdp: MDP) -> str | dict[str, str]:
    """Uniform, unless the words speak of another. Of those, only "always this action" is read."""
    words = _ROW.sub("", _MODEL_FILE.sub("", text.characters))
    sentences = re.split(r"[.;](?!\d)|\n\n", words.lower())

    def actions_in(part: str) -> list[str]:
        part = re.sub(r"\ba (?!in\b|at\b|and\b)\w|\([^()]*\)", "", part)
        named = (x for x in mdp.all_actions if not x.isdecimal() or _ABOUT_POLICY.search(part))
        return [x for x in named if re.search(rf"(?<![\w\\]){re.escape(x.lower())}\b", part)]

    said = " . ".join(x for x in sentences if _ABOUT_POLICY.search(x))
    choosing = [state for state in mdp.states if len(mdp.actions(state)) > 1]
    if choosing and len(list(grids_in(text.characters))) > 1:
        raise BellmanError("it has a second table, which may be its policy")
    if not choosing or not (said or _UNIFORM.search(words.lower()) or actions_in(words.lower())):
        return "uniform"
    if not _OTHERWISE.search(said):
        if _UNIFORM.search(words.lower()) and not _FIXED.search(said):
            return "uniform"
        action, *others = actions_in(said) or [""]
        is_everywhere = not others and all(action in mdp.actions(x) for x in choosing)
        if is_everywhere and _FIXED.search(said) and not _UNIFORM.search(said):
            return dict.fromkeys(choosing, action)
    raise BellmanError("its policy is given in words that were not understood")
