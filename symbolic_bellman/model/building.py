"""An MDP from a file."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .. import files
from ..errors import listed, located
from ..memory import seldom_collected
from . import sheets, structured
from .mdp import MDP
from .validation import KEYS


@seldom_collected()
def load(path: files.PathLike, **keys: Any) -> MDP:
    """A model file: YAML, JSON, or a rule table in CSV or xlsx. `keys` overrule its own."""
    source = files.find(path)
    with located(str(path)):
        if source.suffix.lower() in sheets.ENDINGS:
            from .rule_table import read_rule_table

            fields, unnamed = read_rule_table(source)
            mdp = MDP.from_dict({"discount": "gamma", **fields, **keys})
            note = f"these states have no rows, and are taken as terminal: {listed(unnamed, 100)}"
            return replace(mdp, notes=(*mdp.notes, note)) if unnamed else mdp
        own = structured.parse(files.read_text(source))
        return MDP.from_dict({**structured.fields(own, KEYS, "a model"), **keys} if keys else own)
