"""What a glyph stands for, by its font, its name and its Unicode."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from playa.encodingdb import cid2unicode_from_encoding

from .boxes import BARS, CLOSERS, OPENERS, UNKNOWN, Kind

SLASH, STEM = "\u0338", "\ue000"  # the first halves of ≠ and ↦


def _table(entries: str) -> dict[str, str]:
    words = entries.split()
    return dict(zip(words[::2], words[1::2], strict=True))


# TeX's names that Adobe's list lacks, or takes for something else.
_NAMES = _table(
    f"prime ′ bardbl ‖ epsilon1 ε phi1 φ theta1 θ rho1 ρ Delta Δ Omega Ω negationslash {SLASH} "
    f"mapsto {STEM} latticetop ⊤ intercal ⊤ lscript ℓ star ⋆ defines ≜ vector \u20d7 triangle △ "
    "lessorequalslant ≤ greaterorequalslant ≥ angbracketleft ⟨ angbracketright ⟩ similarequal ≃ "
    "precedesequal ⪯ followsequal ⪰ lessmuch ≪ greatermuch ≫ circledot ⊙ floorleft ⌊ floorright ⌋ "
    "ceilingleft ⌈ ceilingright ⌉ square □ squaresolid ∎ check ✓ triangleright ▷ openbullet ∘ "
    "minute ′ angleleft ⟨ angleright ⟩ colonequal ≔ unionsq ⊔ doteq ≐ owner ∋ minusplus ∓ "
    "trianglerightsld ▶"
)
_TALL_NAMES = _table(
    r"parenleft ( parenright ) bracketleft [ bracketright ] braceleft \{ braceright \} braceex ⎪ "
    "vextendsingle | vextenddouble ‖ angbracketleft ⟨ angbracketright ⟩ floorleft ⌊ floorright ⌋ "
    "ceilingleft ⌈ ceilingright ⌉ radical √ slash / summation ∑ product ∏ integral ∫ union ⋃ "
    "intersection ⋂ barex | bardblex ‖"
)
_TALL = re.compile(f"({'|'.join(_TALL_NAMES)})(?:[bB]igg?|text|display|tp|bt|mid|ex)?A?")
_SAME = _table(
    r"⎛ ( ⎜ ( ⎝ ( ⎞ ) ⎟ ) ⎠ ) ⎡ [ ⎢ [ ⎣ [ ⎤ ] ⎥ ] ⎦ ] ⎧ \{ ⎨ \{ ⎩ \{ ⎫ \} ⎬ \} ⎭ \} { \{ } \} "
    "∣ | ⏐ | ∥ ‖ 〈 ⟨ 〉 ⟩ ∆ Δ ∶ : ⋅ · ∕ / ⁄ / ◦ ∘ ⊺ ⊤ ′ ' ″ '' ‴ ''' ⟹ ⇒ ⟺ ⇔ ⟶ → ⟵ ← ↦ → ⋯ … "
    r"% \% # \# & \& _ \_ $ \$ \ ∖ ~ ∼ ‐ - ‑ - \u00ad -"
)
ACCENTS = _table(
    "ˆ hat \u0302 hat ¯ bar ˉ bar \u0304 bar \u0305 bar ˜ tilde \u0303 tilde ˙ dot \u0307 dot "
    "\u20d7 vec ¨ ddot ´ acute ` grave ˇ check ˘ breve ¸ cedilla"
)
_LIGATURES = {
    27: "ff",
    28: "fi",
    29: "fl",
    30: "ffi",
    31: "ffl",
    16: "“",
    17: "”",
    21: "–",
    22: "—",
    136: "•",
}

_EXTENSION = re.compile(r"(?i)CMEX|MathExtension|[tp]xex|LMEX|MTEX|EUEX|Extension")
_MATH_ITALIC = re.compile(
    r"(?i)CMMI|MathItalic|[tp]xb?mi|MathB?MI|MTMI|Letters-Ital|EURM|Math-(?:Bold)?Italic"
)
_SYMBOLS = re.compile(r"(?i)CMB?SY|MathSymbols|[tp]xb?sy|MTSY")
_MATH = re.compile(r"(?i)Math|MS[AB]M|StandardSym|^Symbol|stmary|wasy|EUEX|EUFM")
_BLACKBOARD = re.compile(r"(?i)MSBM|BBM|bbold|dsrom|dsss|Blackboard|[tp]xsyb|_AMS")
_SCRIPT = re.compile(r"(?i)rsfs|EU[SF]M|Chancery|Calligraphic|Math-Cal|Caligraphic")
_BOLD = re.compile(r"(?i)CMB(?!R)|CMMIB|Bold|Medi|Demi|SF[BS]X|SFBI|CMSSBX|[tp]xb(?:mi|sy)|TB\b")
_ITALIC = re.compile(r"(?i)Ital|CM(?:BX)?(?:TI|SL)|SF[TB]I|SFSL|Obli|Slant|Libertine[TO]B?I|-It\b")
_CODE = re.compile(r"(?i)CM(?:SL|I)?TT|SF[TI]T|Mono|NimbusMon|Courier|Consol|Menlo|txtt|Cursor|zi4")


class Glyph(NamedTuple):
    text: str
    kind: Kind
    font: str = ""
    is_math: bool = False
    is_bold: bool = False
    is_italic: bool = False
    is_tall: bool = False
    is_raised: bool = False  # by its own design, as ² is


@lru_cache(maxsize=8192)
def glyph_for(font: str, name: str, text: str) -> Glyph | None:
    """None for a space."""
    stem, _, variant = name.partition(".")
    if wide_or_tall := _of_extension(stem):
        return wide_or_tall
    if bitmap := re.fullmatch(r"a(\d{1,3})", name):  # it has only its place in TeX's encoding
        code = int(bitmap[1])
        text = _LIGATURES.get(code) or (chr(code) if 32 < code < 127 or 191 < code < 256 else "")
    is_symbol = bool(_SYMBOLS.search(font))
    if (
        is_symbol or _MATH_ITALIC.search(font) or _EXTENSION.search(font)
    ):  # some programs give their glyphs a wrong Unicode
        text = cid2unicode_from_encoding({0: name}).get(0, text) if name else text
        text = (
            ""
            if re.fullmatch("[0-9a-z]" if is_symbol else "[:;=]" if "CMMI" in font else "", text)
            and stem not in _NAMES
            else text
        )
    text = re.sub("[\ufe00-\ufe0f\u2061-\u2064]", "", _NAMES.get(stem) or text or UNKNOWN)
    if not text.strip():
        return None

    is_math = is_symbol or bool(_MATH.search(font) or _MATH_ITALIC.search(font))
    style = Glyph("", Kind.SIGN, "", is_math, bool(_BOLD.search(font)), bool(_ITALIC.search(font)))
    is_raised = variant.startswith("sup") or unicodedata.decomposition(text[0]).startswith(
        "<super>"
    )
    style = style._replace(is_raised=is_raised)
    plain = _SAME.get(text) or unicodedata.normalize("NFKC", text)
    if _CODE.search(font):
        return Glyph(plain if plain.isalnum() else "…", Kind.CODE)
    if text in ACCENTS:
        return style._replace(text=text, kind=Kind.ACCENT)
    if not plain.isalnum():
        is_known = plain.isprintable() and "\\" not in text[1:] and len(text) < 4 or text == STEM
        plain = plain if is_known and (text in _SAME or not {*plain} & {*"\\{}$%^"}) else UNKNOWN
        kind = _kind_of(plain)
        is_tall = kind is Kind.FENCE and bool(variant) or kind is Kind.OPERATOR and bool(name)
        return style._replace(text=plain, kind=kind, is_tall=is_tall)
    return _letter(style._replace(text=plain), font, unicodedata.name(text[0], ""), is_symbol)


def _kind_of(sign: str) -> Kind:
    if sign in (*OPENERS, *CLOSERS, *BARS, "⎪"):
        return Kind.FENCE
    return Kind.OPERATOR if sign in "∑∏∫⋃⋂" else Kind.BRACE if sign in "⏟⏞⎵⎴" else Kind.SIGN


def _letter(glyph: Glyph, font: str, title: str, is_symbol: bool) -> Glyph:
    text, is_bold = glyph.text, glyph.is_bold or "BOLD" in title
    if "DOUBLE-STRUCK" in title or _BLACKBOARD.search(font):
        return glyph._replace(kind=Kind.LETTER, font=r"\mathbb", is_math=True)
    if text.isdigit():
        return glyph._replace(kind=Kind.NUMBER, is_bold=is_bold)
    is_capital = text.isascii() and text.isupper()
    if is_capital and ("SCRIPT" in title or is_symbol or _SCRIPT.search(font)):
        return glyph._replace(kind=Kind.LETTER, font=r"\mathcal", is_math=True)
    is_greek = "GREEK" in unicodedata.name(text[0], "")
    if is_greek or title.startswith(("MATHEMATICAL", "PLANCK")) or _MATH_ITALIC.search(font):
        return glyph._replace(kind=Kind.LETTER, font=r"\mathbf" * is_bold, is_math=True)
    return glyph._replace(kind=Kind.WORD)


def _of_extension(name: str) -> Glyph | None:
    """The tall and wide signs of TeX, whose Unicode means nothing."""
    if name.startswith(("bracehtip", "bracehext")):
        return Glyph(name, Kind.BRACE)
    if name.startswith(("hatwide", "tildewide")):
        return Glyph("ˆ" if name[0] == "h" else "˜", Kind.ACCENT)
    found = _TALL.fullmatch(name)
    if not found or (found[1] == name and not name.endswith(("ex", "single", "double"))):
        return None
    sign = _TALL_NAMES[found[1]]
    return Glyph(sign, Kind.OPERATOR if sign == "/" else _kind_of(sign), is_math=True, is_tall=True)
