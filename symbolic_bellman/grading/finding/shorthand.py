"""Shorthand, such as several values at once, written out in the forms that are read."""

from __future__ import annotations

import re
from functools import lru_cache

from ..names import Asked

NUMBER = r"[-−]?(?:\d*\.?\d+(?:/\d+)?|\\[dt]?frac\{\d+\}\{\d+\})"
_LABEL = (
    r"[VvQqU](?:[\^_]?(?:\{[^{}\n]{1,20}\}|\\pi|[*π\d]))*+(?:[(\[][^()\n=]{1,40}[)\]]|_\w+|\w\b)"
)
_AND = r"(?:, and |, ?| and )"
_PRINTED = r"-?\d+\.?\d*(?:e[-+]?\d+)?"
_PRINTED_ROW = re.compile(rf"\[ *({_PRINTED}(?: +{_PRINTED})+) *\]")
_ROWS = re.compile(r"\[(\[[^\[\]]*\](?:,?\s*\n\s*\[[^\[\]]*\])+)\]")
_COUNTED_LINE = re.compile(
    r"(?m)^ *(?:\$?[kn] ?= ?(\d+)\$?[:,]|(\d+)(?:st|nd|rd|th)?:|(\d+)(?= +\[[^\]\n]*\] *$))"
)


def written_out(text: str, asked: Asked) -> str:
    several, spaced = _patterns(tuple(asked.states[:200]), tuple(asked.actions[:200]))
    text = re.sub(r"(?<=[\w)]) ~ ?(?=-?\d)", " ≈ ", text)
    text = re.sub(r"(?i)\b(?:any|every|all)(?:thing)?(?: \S+)? but\b", "all except", text)
    text = several.sub(_paired, text)
    text = spaced.sub(lambda found: _parted(found, len(asked.entries) > 1), text)
    text = _PRINTED_ROW.sub(lambda x: f"[{', '.join(n.rstrip('.') for n in x[1].split())}]", text)
    if not any(x.time for x in asked.entries):
        return text
    text = _ROWS.sub(r"\1", text) if asked.entries[0].time != asked.entries[-1].time else text
    is_numbered = any(map(str.isdecimal, asked.states))
    return _COUNTED_LINE.sub(
        lambda x: x[0] if is_numbered and not x[1] else f"Sweep {x[x.lastindex or 0]}:", text
    )


@lru_cache(maxsize=64)
def _patterns(
    states: tuple[str, ...], actions: tuple[str, ...]
) -> tuple[re.Pattern[str], re.Pattern[str]]:
    name = "|".join([_LABEL, *(rf"{re.escape(x)}\b" for x in states if x[:1].isalpha())])
    value = "|".join([NUMBER, *map(re.escape, actions)])
    names, values = (rf"(?:\$(?:{x})\$|{x})" for x in (name, value))
    several = (
        r"(?m)(?:(?<=[^\w,+*-] )|(?<=[^\W\d] )|(?<=\$)|^)"
        rf"(?P<names>{names}(?:{_AND}{names}){{1,20}})(?P<link> ?[=≈:] ?| are )"
        rf"(?P<values>{values}(?:{_AND}{values}){{1,20}})(?![\w(]|\.\d| ?[-+*/=])"
    )
    spaced = rf"(?P<sign>[=≈:] ?)(?P<value>{value})(?P<gap>[ \t]+)(?=(?P<name>{name}) ?[=≈:])"
    return re.compile(several), re.compile(spaced)


def _paired(found: re.Match[str]) -> str:
    """V(a), V(b) = 1, 2."""
    names, values = (re.split(rf"{_AND}(?![^()]*\))", found[x]) for x in ("names", "values"))
    is_continued = re.search(r"[=≈] *$", found.string[: found.start()][-4:])
    if len(names) != len(values) or is_continued:
        return found[0]
    link = found["link"].replace("are", "is")
    return ", ".join(f"{name}{link}{value}" for name, value in zip(names, values, strict=True))


def _parted(found: re.Match[str], wants_several: bool) -> str:
    """V(a)=1 V(b)=2 is two entries, but V(a) = 0.8 V(b) = 4 is a product."""
    may_be_weight = re.fullmatch(r"0?\.\d+|.*(?:/|frac).*", found["value"])
    is_spaced_alike = found["sign"][1:] == found["gap"] and found["sign"][0] != ":"
    is_new = wants_several and found.string.count(found["name"]) == 1
    is_product = may_be_weight and is_spaced_alike and not is_new
    return found[0] if is_product else f"{found['sign']}{found['value']}, "
