"""An MDP from a file."""

from __future__ import annotations

from .. import files
from ..errors import located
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

            return MDP.from_dict({"discount": "gamma", **read_rule_table(source)})
        return MDP.from_dict(structured.parse(files.read_text(source)))
