"""An answer as it is typed: its wrappers, labels, decimal commas and lists."""

from __future__ import annotations

import re
from collections.abc import Collection

from ..errors import UnreadableError
from ..notation.parser import read
from ..notation.spellings import FULL_WIDTH
from ..notation.syntax import Group, Name, Node, Product, Relation, Script, factors_of, spelled

LONGEST = 20_000
_LEAD = re.compile(
    r"(?i)^(?:(?:the |my )?(?:final )?(?:answer|ans|result|solution|value)(?: is|\s*[:=])"
    r"|(?:so|thus|hence|therefore|about|approx\.?|approximately|ca\.),? |\([a-f]\) (?=\d)"
    r"|[\s=≈~⇒∴]|\\(?:approx|therefore|implies|Rightarrow)\b)+"
)
_CROSSED_OUT = re.compile(r"\\(?:[xb]?cancel|sout|st)\b|~~")
_BULLET = re.compile(r"(?m)^ *[-*•] (?=\$?[^\W\d][^\n=:]*[=:])")
_REPEATING = re.compile(r"(?<![\d.])(\d{0,20})[.,](\d{0,20})\\(?:overline|bar)\{(\d{1,20})\}")
# Other ways to write what the notation has one way for.
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r'^["“](.*)["”]$', r"\1"),
        (r"^(?:np\.)?(?:array|float64)\((.*)\)$", r"\1"),
        (r"(?i)\s\(?(?:to )?\d ?(?:d\.?p|s\.?f|decimals?|decimal places)\.?\)?$", ""),
        (r"\s\(\s*((?:=|≈|\\approx)[^()]*)\)$", r" \1"),
        (r"(?<=[\d)]) ~ (?=[-\d])", " ≈ "),
        (r"(?<=\)) is (?=[-\d\\(])", " = "),
        (r"(?<=\d) ?per ?cent\b", "%"),
        (r"(?<=\d)\\,(?=\d{3}(?!\d))", ""),
    )
]
# What a writer may have meant, where the notation reads something else.
_SLIPS = [
    (re.compile(pattern), meant)
    for pattern, meant in (
        (r"^([^()]+)\s\(([^()]+)\)$", r"\1 = \2"),  # 10/11 (0.909)
        (r"(?<=\d) ?: ?(?=\d)", "/"),  # 10:11
        (r"(?<=\d)·(?=\d)", "."),  # 0·909
        (r"(?<![\d.])([1-9]\d{0,2})\.(\d{3})(?![\d.])", r"\1\2"),  # 1.250
        (r"/(\d+(?:[^\W\d]+|\\[a-z]+))", r"/(\1)"),  # 1/2γ
        (r"(?<!\d)(\d+),(\d+)", r"\1.\2"),  # 5,26,4,74
    )
]
_WRAPPER = re.compile(r"\$+|\\[()\[\]]|`|^\*\*|\*\*$")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_VALUE_LETTERS = ("V", "v", "Q", "q", "U", "G", "A", "J")


def cleaned(text: str) -> str:
    if len(text) > LONGEST:
        raise UnreadableError(f"an answer may have at most {LONGEST:,} characters")
    if _CROSSED_OUT.search(text):
        raise UnreadableError("a part of it is crossed out")
    text = text.translate(FULL_WIDTH).replace("\\\\[", "\\\\ [").replace("{,}", ",")
    if "\n" in text and all(_BULLET.match(line) for line in text.strip().split("\n")):
        text = _BULLET.sub("", text)
    text = _LEAD.sub("", _WRAPPER.sub(" ", text.strip())).strip()
    for pattern, plain in _SPELLINGS:
        text = pattern.sub(plain, text)
    text = _REPEATING.sub(_as_fraction, text)
    if not (text := re.sub(r"(?<![.\\])[.;,]$", "", text)):
        raise UnreadableError("there is no answer")
    return text


def _as_fraction(repeating: re.Match[str]) -> str:
    whole, start, period = repeating.groups()
    top = int(whole + start + period) - int(whole + start or "0")
    return rf"\frac{{{top}}}{{{'9' * len(period)}{'0' * len(start)}}}"


def other_readings(text: str) -> list[str]:
    text = cleaned(text)
    return [other for pattern, meant in _SLIPS if (other := pattern.sub(meant, text)) != text]


def may_stand_for(written: str, name: str) -> bool:
    """R for r, r_1 for r1, a for α, or y for γ."""
    return loosely(written) in (loosely(name), name[0]) or (written, name) == ("y", "gamma")


def is_no_parameter(name: str) -> bool:
    """V in V = 1 + γV, or gamma2."""
    return name.partition("_")[0] in _VALUE_LETTERS[:3] or bool(re.match(r"[^\W\d_]{2,}\d", name))


def closed_up(text: str) -> str:
    """One number that is written with spaces: 12 500, or 2.5 e3."""
    is_one = re.fullmatch(
        r"[-−]?[1-9]\d{0,2}(?:[ \u2009\u202f]\d{3})+(?:[.,]\d+)?|[-−]?[\d.]+ ?[eE] ?[-+]?\d+", text
    )
    return "".join(text.split()) if is_one else text


def comma_readings(text: str) -> list[str]:
    """For one number: 0,91 has a decimal comma, and 1,250 may have that or a thousands mark."""
    if "," not in text or (re.search(r"(?i)max|min", text) and ";" not in text):
        return [text]
    as_decimal = _DECIMAL_COMMA.sub(".", text)
    if not _THOUSANDS.search(text):
        return [as_decimal]
    return [as_decimal, _THOUSANDS.sub(lambda found: found[0].replace(",", ""), text)]


def is_label(node: Node, symbols: Collection[str]) -> bool:
    """V(s_0), v_π, x: a name for the answer, and not a part of it."""
    head, *rest = factors_of(node)
    while isinstance(head, Script):
        if head.sup and spelled(head.sup).lstrip("-(").rstrip(")").isdigit():
            return False
        head = head.base
    if (
        not isinstance(head, Name)
        or len(rest) > 1
        or head.text in ("max", "min", "abs", "sqrt", "sum")
    ):
        return False
    if rest:
        is_call = isinstance(rest[0], Group) and (
            head.text.rstrip("0123456789") in (*_VALUE_LETTERS, "E", "pi") or head.font == "text"
        )
        return is_call and (head.text not in symbols or head.text in "VQ")
    return spelled(node).replace("_", "") not in {name.replace("_", "") for name in symbols}


def parts_of(node: Node, symbols: Collection[str]) -> list[Node]:
    """The sides of `V(s) = 0.5/0.55 = 0.909` that must each be the answer."""
    if not isinstance(node, Relation):
        return [node]
    if not set(node.signs) <= set("=≈≐←:"):
        raise UnreadableError("an inequality, where a value belongs")
    sides = list(node.sides)
    while len(sides) > 1 and is_label(sides[0], symbols):
        del sides[0]
    return (
        sides[:-1]
        if len(sides) > 1 and isinstance(sides[-1], Product) and is_label(sides[-1], symbols)
        else sides
    )


def list_readings(text: str, declared: Collection[str]) -> list[Node]:
    """A list, with or without brackets; rows on lines; semicolons beside decimal commas."""
    text = re.sub(r",? and ", ", ", re.sub(r"(?<=\d)\.(?=[\s,\]])", "", text))
    label, _, rest = text.rpartition("=") if text.count("=") == 1 else ("", "", text)
    spaced = re.fullmatch(r"[\s\d.,;/+\-−#\[\]()]+", rest) and not re.search(
        r"[,+\-−/]\s|\s[/,]", rest.replace("],", "]")
    )
    forms = []
    if spaced:
        rows = [row.split() for row in re.split(r"[\n;\]]", re.sub(r"[\[()#]|(?<=\]),", " ", rest))]
        forms.append(
            ",".join(
                f"[{','.join(_DECIMAL_COMMA.sub('.', x) for x in row)}]" for row in rows if row
            )
        )
        forms[0] = f"{label} = [{forms[0]}]" if label else forms[0]
    if ";" in text or re.search(r"\d,\d.*, ", text):
        forms.append(_DECIMAL_COMMA.sub(".", text))
    forms.append(text if "\\\\" in text else re.sub(r"\s*,?\s*\n\s*", ", ", text))
    found, failure = [], None
    for form in dict.fromkeys(forms):
        try:
            found.append(read(f"[{form}]", declared))
        except UnreadableError as error:
            failure = error
    if failure and not found:
        raise failure
    return found


def words_in(text: str) -> list[str]:
    """The names in a set of actions, such as `{left, \\text{up}}` or `left or up`."""
    text = re.sub(
        r"\\(?:text\w*|math\w+|boxed|left(?=\\?[{\[(])|right(?=\\?[}\])]))|\\[ ,;]", " ", text
    )
    text = re.sub(r"\\(\w+)arrow", r"\1", text)
    for arrow, name in zip("↑→↓←", ("up", "right", "down", "left"), strict=True):
        text = text.replace(arrow, f",{name},")
    pieces = re.split(r"[,;/|&\n]|\bor\b|\band\b", re.sub(r"[\\{}\[\]()\"']", "", text))
    return [" ".join(piece.split()) for piece in pieces if piece.strip()]


def loosely(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()
