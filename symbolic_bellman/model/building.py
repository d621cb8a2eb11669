"""An MDP from a file."""

from __future__ import annotations

from dataclasses import replace

from .. import files
from ..errors import listed, located
from ..memory import seldom_collected
from . import sheets, structured
from .mdp import MDP


@seldom_collected()
def load(path: files.PathLike) -> MDP:
    """A model file: YAML, JSON, or a rule table in CSV or xlsx."""
    source = files.find(path)
    with located(str(path)):
        if source.suffix.lower() in sheets.ENDINGS:
            from .rule_table import read_rule_table

            fields, unnamed = read_rule_table(source)
            mdp = MDP.from_dict({"discount": "gamma", **fields})
            note = f"these states have no rows, and are taken as terminal: {listed(unnamed, 100)}"
            return replace(mdp, notes=(*mdp.notes, note)) if unnamed else mdp
        return MDP.from_dict(structured.parse(files.read_text(source)))
