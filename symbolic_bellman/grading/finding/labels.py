"""The labels in a document that may start an answer: "Question 1(a)", "(b)", an item of a list."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...source import cues

Path = tuple[int, ...]  # 1(b) and 1.2 are both (1, 2)
ROMAN = "i ii iii iv v vi vii viii ix x".split()
_LEVELS = "chapter section subsection subsubsection paragraph subparagraph".split()
_WORD = (
    "question|problem|exercise|task|answer|solution|part|prob|ans|ex|q|p"
    "|aufgabe|frage|exercice|ejercicio|pregunta|problema|quest[aã]o|esercizio|domanda|задача"
)
_PART = r"[a-z]|[ivx]{2,4}"
_NUMBERED = re.compile(
    rf"(?P<word>(?i:(?:(?:solution|answer)s? (?:to|of|for) )?(?:{_WORD})\.?[ ~]?(?:no\.? ?"
    rf"|\\?#)?))?"
    rf"(?P<major>\d{{1,3}})(?!\d)(?P<parts>(?:\.\d\d?(?!\d)|[.:-]?[ ~]?\((?:{_PART})\)"
    rf"|\.?[a-zA-Z]\b(?!')"
    rf"|[,.:]? (?i:part) \(?(?:{_PART})\b\)?|\.? [a-z]\))*)"
)
_LETTERED = re.compile(
    rf"(?P<word>(?i:part) )?(?P<open>\()?(?P<part>{_PART}|(?<=t )[A-Z\d])\b(?P<close>[).:])?"
)
_INLINE_PART = re.compile(
    r"(?<=[^\s&]\s|\s\s)(?<!and )(?<!or )(?<!part )(?<!in )(?<!from )"
    r"(?P<major>\d\d?)?\(?(?P<part>[b-h])\) +(?=\S)"
)
_POINTS = r"[(\[]?[\d.,/]+ ?(?i:points?|pts?|marks?|punkte)\b\.?[)\]]?"
_CLOSING = re.compile(rf"(?:[ \t]*+(?:{_POINTS}|[:.)\]}}](?!\d)|\*\*|__|[–—]|- (?=[^\W\d])))*+")
_LINE = re.compile(
    r"(?m)^(?P<indent>[ \t]*+)(?:> *|[-*•] (?=\*\*)|\\(?:noindent|\w{3,5}skip|par|newpage)\b *)*+"
    rf"(?:(?P<hashes>#{{1,6}}+) *+|\\(?P<command>{'|'.join(_LEVELS)})\*?\{{)?"
    r"(?P<bold>\*\*|__|\\(?:textbf|underline)\{|\{\\bf(?:series)? +)?"
)
_TEX = re.compile(
    r"\\(?P<side>begin|end)\{(?P<list>enumerate|itemize|description)\}(?:\[(?P<options>[^\]\n]*)\])?"
    r"|\\setcounter\{(?P<counter>enumi|enumii|question|problem)\}\{(?P<count>\d{1,3})\}"
    r"|(?:\\begin\{(?i:(?:homework)?(?:problem|exercise|question|task))\*?\}"
    r"|\\(?:titled)?(?:question|problem|exercise)\b)(?P<own>) *[\[{]?"
    r"|\\(?P<part>(?:sub)?part|subproblem)\b(?: *\[\d+\])?|\\item\b *(?P<item>\[?)"
)
_ANSWER_TABLE = re.compile(
    rf"(?im)^\|[ *]*(?:{_WORD}|no\.?|#)[ *]*\|"
    r"[ *]*(?:my |final )?(?:answer|solution|result)s?[ *]*\| *\n"
    r"(?P<rows>(?:\|.*\n?)+)"
)
_FIRST_CELL = re.compile(r"(?m)^\|[ *]*([^|\n*]*?\w\)?)[ *.]*\|")
_ARGUMENTS = re.compile(r"[\]}]?(?:\[[^\]\n]*\]|\{[^{}\n]*\})*")
_PLAIN_END = re.compile(rf"[:)]|\.(?![^\s*}}\]_])|[ \t]*(?:$|{_POINTS})", re.MULTILINE)


class Label(NamedTuple):
    """A part's `path` is relative. A weak label may just as well number a step of an answer."""

    at: int
    end: int
    path: Path
    is_part: bool = False
    is_weak: bool = False
    depth: int = 0  # of its list; of a part, how many parts lie above it
    level: int = 0  # of a heading
    title_end: int = 0


def path_of(text: str) -> Path:
    own = re.findall(r"\d+|[a-z]+", re.sub(r"^\D*|part", "", text.lower()))
    return tuple(_count(piece, n > 1) for n, piece in enumerate(own))


def _count(piece: str, is_deep: bool) -> int:
    is_roman = piece in ROMAN and (is_deep or len(piece) > 1)
    return (
        int(piece[:6])
        if piece.isdecimal()
        else ROMAN.index(piece) + 1
        if is_roman
        else ord(piece[0]) - 96
    )


class Labels:
    """`paths` has the path of each question, by its id."""

    def __init__(self, text: str, paths: Mapping[str, Path]) -> None:
        self.text, self.paths = text, {name.casefold(): path for name, path in paths.items()}
        self.known = {path[:n] for path in paths.values() for n in range(1, len(path) + 1)}
        names = sorted(
            (x for x in paths if not re.fullmatch(r"[\d.]+|.", x)), key=len, reverse=True
        )
        self.ids = re.compile(
            rf"(?i)(?:(?:{_WORD}) )?({'|'.join(map(re.escape, names)) or '(?!)'})(?![\w(]|\.\d)"
        )
        dotted = re.findall(r"(?m)^(\d\d?)\.(\d)[.:)]? +[^\s=+*/-]", text)
        parts = {path for path in paths.values() if len(path) == 2}
        self.dots_parts = len(parts) > 1 and parts <= {(int(a), int(b)) for a, b in dotted}
        self.has_dotted = self.dots_parts or any(re.search(r"\d\.\d", name) for name in paths)

    def __iter__(self) -> Iterator[Label]:
        labels = sorted([*self.on_lines(), *self.in_tex(), *self.in_tables()])
        for label, following in zip(labels, [*labels[1:], None], strict=False):
            yield label
            rest = self.text[label.end : label.end + 20]
            start = label.end + len(rest) - len(rest.lstrip(" \t"))
            part = self.part_at(start, False) if label.path and not label.level else None
            yield from [part] if part else []
            is_parted = following and (following.is_part or following.path[1:] > (1,))
            inline = list(self.parts_after(part or label))
            if inline and not (
                following and is_parted and following.path[-1] == inline[0].path[-1]
            ):
                yield from inline

    def parts_after(self, label: Label) -> Iterator[Label]:
        """The next letters on its line, as in "a) 1 b) 2"."""
        if not label.is_part and len(label.path) != 2:
            return
        line = self.text[label.end : label.end + 1000].partition("\n")[0]
        count = label.path[-1]
        for found in _INLINE_PART.finditer(line):
            before = line[: found.start()]
            is_outside = before.strip() and before.count("(") <= before.count(")")
            if is_outside and ord(found["part"]) - 96 == count + 1:
                count += 1
                at, end = (label.end + x for x in found.span())
                major = (int(found["major"]),) if found["major"] else ()
                yield Label(at, end, (*major, count), not major, not major)

    def on_lines(self) -> Iterator[Label]:
        for line in _LINE.finditer(self.text):
            level = (
                _LEVELS.index(line["command"]) + 1 if line["command"] else len(line["hashes"] or "")
            )
            is_set_off = bool(level or line["bold"])
            label = self.at(line.end(), is_set_off, bool(level)) or self.part_at(
                line.end(), is_set_off
            )
            end = self.title_end(line, label.end if label else line.end())
            if label:
                depth = label.depth or int(
                    label.is_weak and not label.is_part and len(line["indent"]) > 1
                )
                yield label._replace(at=line.start(), level=level, depth=depth, title_end=end)
            elif level and not cues.SEQUEL.match(self.text[line.end() : end].lower()):
                yield Label(line.start(), line.end(), (), level=level, title_end=end)

    def in_tables(self) -> Iterator[Label]:
        """The first cell of each row, under the headings Question and Answer."""
        for table in _ANSWER_TABLE.finditer(self.text):
            for row in _FIRST_CELL.finditer(self.text, table.start("rows"), table.end()):
                if path := self.paths.get(row[1].casefold()) or path_of(row[1]):
                    yield Label(row.start(), row.end(), path)

    def title_end(self, line: re.Match[str], start: int) -> int:
        """Of the heading or the bold words that a label opens."""
        bold = line["bold"] or ""
        closer = "}" if line["command"] or bold[:1] in ("\\", "{") else bold
        is_open = line["hashes"] or (closer and closer not in self.text[line.end() : start])
        rest = r"(?:[^{}\n]|\{[^{}\n]*\})*\}" if closer == "}" else f".*?{re.escape(closer)}"
        found = re.match(".*" if line["hashes"] else rest, self.text[start : start + 500])
        return start + (found.end() if is_open and found else 0)

    def closed(self, at: int) -> int:
        return next(_CLOSING.finditer(self.text, at, at + 200)).end()

    def at(self, start: int, is_set_off: bool, is_heading: bool) -> Label | None:
        named, found = self.ids.match(self.text, start), _NUMBERED.match(self.text, start)
        if named and not (found and found.end() > named.end()):
            found, path, is_worded = named, self.paths[named[1].casefold()], True
            is_clear = (
                is_set_off
                or found[1][-1].isdigit()
                or found[1][0].isdigit()
                or self.text.startswith(":", found.end())
            )
        elif found:
            path, is_worded = path_of(found["major"] + found["parts"]), bool(found["word"])
            is_number = re.fullmatch(r"(\.\d+)+", found["parts"]) and not self.has_dotted
            is_clear = is_worded or is_heading or (path in self.known and not is_number)
            is_clear &= not re.match(r"(?i)part|p\d", found[0]) or is_heading
        if not found or not is_clear:
            return None
        rest = self.text[found.end() : found.end() + 30]
        is_ended = (
            _PLAIN_END.match(rest)
            if is_worded or path[1:]
            else re.match(r"[:).](?!\d|[^\s*}\]_])|\]", rest)
        )
        is_ended = is_ended or (re.match(r" +[^\s=+*/-]", rest) if self.dots_parts else None)
        goes_on = (is_worded or path[1:]) and re.match(
            r"[}*\]_]| +(?:[A-Z\d$\\(\[]|-\S)| *= (?<=\d = )" + "| " * is_set_off, rest
        )
        if not (is_heading or is_ended or goes_on) or (path[1:] and re.match(r" *[=+]", rest)):
            return None
        is_weak = not (is_worded or is_set_off or (path[1:] and not found[0][-1].isdigit()))
        return Label(start, self.closed(found.end()), path, is_weak=is_weak)

    def part_at(self, start: int, is_set_off: bool) -> Label | None:
        found = _LETTERED.match(self.text, start)
        if not found or not (
            found["word"] or found["close"] == ")" or (found["close"] and not found["open"])
        ):
            return None
        after = self.text[found.end() : found.end() + 3]
        if not found["word"] and (
            re.match(r"[^\s*}\]_:.$]| ?=", after) or found["close"] == ":" and not is_set_off
        ):
            return None
        piece = found["part"].lower()
        depth = int(piece in ROMAN[:4])
        path = (_count(piece, bool(depth)),)
        return Label(
            start, self.closed(found.end()), path, True, not (is_set_off or found["word"]), depth
        )

    def in_tex(self) -> Iterator[Label]:
        lists: list[int | None] = []  # the count of each open list that is numbered
        question, parts = 0, [0, 0]
        for found in _TEX.finditer(self.text):
            start, end = found.span()
            if found["side"] == "begin":
                first = re.search(r"start *= *(\d{1,3})", found["options"] or "")
                is_resumed = "resume" in (found["options"] or "") and not lists
                count = int(first[1]) - 1 if first else question * is_resumed
                lists.append(count if found["list"] == "enumerate" else None)
            elif found["side"]:
                del lists[-1:]
            elif found["counter"]:
                question, lists[-1:] = int(found["count"]), [int(found["count"])] * bool(lists)
            elif found["own"] is not None:
                is_points = found[0].startswith(r"\question") or re.match(
                    _POINTS, self.text[end : end + 20]
                )
                own = None if is_points or found[0][-1] not in "[{" else self.at(end, True, True)
                question, parts = own.path[0] if own else question + 1, [0, 0]
                opening = end - (found[0][-1] in "[{")
                end = next(_ARGUMENTS.finditer(self.text, opening, opening + 300)).end()
                yield Label(start, end, own.path if own else (question,))
            elif found["part"]:
                depth = int(found["part"] == "subpart")
                parts[depth:] = [parts[depth] + 1, 0][: 2 - depth]
                yield Label(start, end, (parts[depth],), True, depth=depth)
            elif label := self.item(found, lists):
                question = (
                    label.path[0]
                    if label.is_weak and not (label.depth or label.is_part)
                    else question
                )
                yield label._replace(at=start)

    def item(self, found: re.Match[str], lists: list[int | None]) -> Label | None:
        start = (
            next(
                re.finditer(r"(?:\\textbf\{|\{\\bf )?", self.text[found.end() : found.end() + 9])
            ).end()
            + found.end()
        )
        own = self.at(start, False, False) or self.part_at(start, False)
        depth = max(sum(count is not None for count in lists) - 1, 0)
        if found["item"]:
            return own and (own if own.is_part else own._replace(depth=depth * own.is_weak))
        if lists and (count := lists[-1]) is not None:
            lists[-1] = count + 1
            counted = Label(start, found.end(), (count + 1,), is_weak=True, depth=depth)
            return own if own and not own.is_weak else counted
        return own
