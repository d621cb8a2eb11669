"""Reads the chains under tests/chains."""

import re
from pathlib import Path
from typing import NamedTuple

TWIN = re.compile(r"\[\[(?!\[)((?:[^|()]|\([^()]*\))*?)\|(.*?)\]\]")


class Case(NamedTuple):
    name: str
    text: str
    assume: list
    broken: bool
    may_be_questioned: bool = False


def cases():
    for path in sorted((Path(__file__).parent / "chains").glob("*.txt")):
        line = 1
        for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
            lines = block.split("\n")
            assume = [x.removeprefix("assume:").strip() for x in lines if x.startswith("assume:")]
            text = "\n".join(x for x in lines if not x.startswith(("assume:", "questioned:")))
            text = text.removeprefix("document:") if text.startswith("document:") else f"$${text}$$"
            name, line = f"{path.stem}:{line}", line + len(lines) + 1
            yield Case(name, TWIN.sub(lambda found: found[1], text), assume, False)
            if TWIN.search(text):
                yield Case(
                    f"{name} broken",
                    TWIN.sub(lambda found: found[2], text),
                    assume,
                    True,
                    "questioned:" in lines,
                )
