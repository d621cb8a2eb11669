"""YAML and JSON as text, lists and mappings that remember their lines."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import yaml

from .. import limits
from ..errors import BellmanError, TooLargeError, unknown
from .labelled import by_label

_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[][{}]|[^][{}\s,:"]+')


class Text(str):
    line: int | None = None


class Items(list[Any]):
    line: int | None = None


class Entries(dict[str, Any]):
    line: int | None = None


def line_of(item: object) -> int | None:
    line = getattr(item, "line", None)
    return line if isinstance(line, int) else None


def items_at(place: object, items: Iterable[Any]) -> Items:
    """A list with the line of `place`."""
    result = Items(items)
    result.line = line_of(place)
    return result


def fault(cause: str, item: object) -> BellmanError:
    return BellmanError(cause, line=line_of(item))


def tidied(text: str) -> str:
    """With one spelling for what looks the same: accented letters, and spaces."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def parse(text: str) -> Any:
    """Every scalar stays text: `no` is not False, and 0.1 is not a float."""
    text = tidied(text)
    if re.match(r"\s*[{\[]", text):
        text = text.replace("\t", " ")
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    events = _json_events(text) if _is_json(text) else yaml.parse(text, loader)
    try:
        documents = [
            _Builder(events).node(next(events), 0)
            for e in events
            if isinstance(e, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "flow" in (error.context or "") else error.problem_mark
        line = mark.line + 1 if mark else 1
        written = text.split("\n")[line - 1] if line <= text.count("\n") + 1 else ""
        raise BellmanError(f"not valid YAML: {error.problem}{_hint(written)}", line=line) from None
    except yaml.YAMLError:
        raise BellmanError("not valid YAML: it holds a control character") from None
    documents = [document for document in documents if document != ""]
    if len(documents) != 1:
        raise BellmanError("holds several YAML documents" if documents else "is empty")
    return documents[0]


def _is_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=len, parse_float=len, object_pairs_hook=len)
    except (ValueError, RecursionError):
        return False
    return True


def _json_events(text: str) -> Iterator[Any]:
    """As the YAML parser would give them. That refuses some JSON, and `json` keeps no lines."""
    yield yaml.DocumentStartEvent()
    for number, line in enumerate(text.split("\n")):
        mark = yaml.Mark("", 0, number, 0, None, 0)
        for token in _JSON_TOKEN.findall(line):
            if token in "]}":
                yield yaml.CollectionEndEvent()
            elif token in "[{":
                kind = yaml.MappingStartEvent if token == "{" else yaml.SequenceStartEvent
                yield kind(None, None, True, mark)
            else:
                value = json.loads(token) if "\\" in token else token.strip('"')
                yield yaml.ScalarEvent(None, None, (True, True), value, mark)


def _hint(line: str) -> str:
    if "\t" in line:
        return "; indent with spaces, not tabs"
    if line.startswith("```"):
        return "; remove the ``` lines round the model"
    if "\\" in line or "_{" in line:
        return "; put a formula with braces or brackets in 'single quotes'"
    return ""


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = 0

    def node(self, event: Any, depth: int) -> Any:
        line, before = event.start_mark.line + 1, self.size
        self.size += 1
        if depth > limits.NESTING or self.size > 6 * limits.TRANSITIONS:
            raise TooLargeError("the file is too large or nested too deeply")
        result: Text | Items | Entries
        if type(event) is yaml.ScalarEvent:
            value = event.value.strip()
            result = Text(value if value.isascii() else tidied(value))
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise BellmanError(f"*{event.anchor} refers to nothing", line=line)
            shared, size = self.anchors[event.anchor]
            self.size += size
            return shared
        else:
            result = Items()
            while not isinstance(child := next(self.events), yaml.CollectionEndEvent):
                result.append(self.node(child, depth + 1))
            if isinstance(event, yaml.MappingStartEvent):
                result = _entries(result)
        result.line = line
        if event.anchor:
            self.anchors[event.anchor] = result, self.size - before
        return result


def _entries(flat: list[Any]) -> Entries:
    entries = Entries()
    for key, value in zip(flat[::2], flat[1::2], strict=True):
        if not isinstance(key, str):
            raise fault("a key must be plain text", key)
        if key in entries:
            raise fault(f'the key "{key}" is repeated', key)
        entries[key] = value
    return entries


def fields(item: object, allowed: Iterable[str], what: str) -> dict[str, Any]:
    """A mapping whose keys, in any letter case, must be among those allowed."""
    allowed = list(allowed)
    found: dict[str, Any] = {}
    for key, value in mapping(item, what).items():
        name = str(key).lower().replace(" ", "_").replace("-", "_")
        if name not in allowed:
            raise fault(unknown("key", key, allowed), key)
        if name in found:
            raise fault(f'the key "{key}" is repeated', key)
        found[name] = value
    return {name: value for name, value in found.items() if not is_blank(value)}


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value)


def is_array(value: object) -> bool:
    """Of NumPy or SymPy, without importing either."""
    return len(getattr(value, "shape", ())) > 0


def mapping(item: object, what: str) -> Mapping[Any, Any]:
    if not isinstance(item := by_label(item), Mapping):
        raise fault(f"{what} must be a mapping of `key: value` entries", item)
    return item


def sequence(item: object, what: str) -> list[Any]:
    """A list, for which one item alone may stand."""
    if isinstance(item, Mapping) or hasattr(item, "columns"):  # a DataFrame would give its header
        raise fault(f"{what} must be a list", item)
    return list(item) if isinstance(item, Iterable) and not isinstance(item, str) else [item]


def name_of(item: object, what: str) -> str:
    if isinstance(item, list | Mapping) or is_blank(item):
        raise fault(f"{what} needs a name", item)
    return str(item)


def whole_number(item: object, what: str, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,12}", str(item)) or int(str(item)) > most:
        raise fault(f"{what} must be a whole number from 0 to {most:,}, not {str(item)[:40]}", item)
    return int(str(item))
