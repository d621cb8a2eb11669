"""Every way to write each sign. A new spelling is a new entry here."""

from __future__ import annotations


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {spelling: sign for sign, spellings in rows.items() for spelling in spellings.split()}


GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
        "phi chi psi omega Gamma Delta Theta Lambda Pi Phi Psi Omega".split(),
        "αβγδεζηθικλμνξπρστφχψωΓΔΘΛΠΦΨΩ",
        strict=True,
    )
)

# Words that are one name, with or without a backslash.
OPERATORS = "sum prod max min sup inf lim arg argmax argmin sqrt abs Pr exp log ln".split()
NAMES = {
    **{word: word for word in (*GREEK, *OPERATORS)},
    **{f"\\{word}": word for word in (*GREEK, *OPERATORS)},
    **{letter: word for word, letter in GREEK.items()},
    **_table(
        {
            "epsilon": r"\varepsilon ϵ eps varepsilon",
            "theta": r"\vartheta ϑ",
            "phi": r"\varphi ϕ",
            "rho": r"\varrho",
            "gamma": r"ɣ \upgamma",
            "mu": "µ",
            "sum": r"∑ Σ \Sigma Sum SUM",
            "prod": "∏",
            "∫": r"∫ \int \iint",
            "∘": r"∘ \circ",
            "∇": r"∇ ▽ \nabla \triangledown \bigtriangledown",
            "∂": r"∂ \partial",
            "↑": r"↑ \uparrow",
            "↓": r"↓ \downarrow",
            "max": "Max",
            "min": "Min",
            "Pr": "Prob",
            "l": r"\ell ℓ",
        }
    ),
}

SIGNS = _table(
    {
        "=": r"= == ＝ \eq",
        "≐": r"≐ ≝ ≜ ≔ := ≡ \doteq \triangleq \coloneqq \coloneq \equiv \defeq \eqdef \Doteq "
        r"\coloneqqq \Coloneqq \colonequals",
        "≕": r"=: ≕ \eqqcolon",
        "≈": r"≈ ≃ ≅ ~= \approx \simeq \cong \approxeq \thickapprox",
        "≤": r"≤ ⩽ ≦ <= \le \leq \leqslant \leqq \preceq",
        "≥": r"≥ ⩾ ≧ >= \ge \geq \geqslant \geqq \succeq",
        "<": r"< \lt &lt;",
        ">": r"> \gt &gt;",
        "≠": r"≠ != \ne \neq",
        "←": r"← ⟵ <- \leftarrow \gets \longleftarrow \larr",
        "→": r"→ ⟶ -> \to \rightarrow \longrightarrow \mapsto \rarr",
        "⇒": r"⇒ ⟹ ⇔ ⟺ ∴ => ==> <=> \Rightarrow \implies \Longrightarrow \iff \therefore "
        r"\Leftrightarrow \Longleftrightarrow \rArr \leadsto",
        "∈": r"∈ \in \isin",
        "∼": r"∼ \sim \thicksim",
        "∀": r"∀ \forall",
        "∵": r"∵ ▷ \because \triangleright \rhd \vartriangleright \triangleleft \lhd "
        r"⇐ \Leftarrow \Longleftarrow",
        "∧": r"∧ ∩ \wedge \land \cap",
        "∪": r"∪ \cup",
        "∞": r"∞ \infty \infin infty infinity oo",
        "…": r"… ⋯ ⋱ ... .. .... \dots \cdots \ldots \dotsb \dotsc \dotso \dotsm \ddots \hdots",
        "⋮": r"⋮ \vdots",
        "+": "+",
        "-": "- − – — ‐",
        "·": r"· ⋅ ∙ • \cdot \bullet \cdotp \sdot",
        "×": r"× \times",
        "*": r"* ∗ ⋆ ★ \ast \star \* \bigstar",
        "/": r"/ ÷ ⁄ ∕ \div",
        "%": r"\% %",
        "⊤": r"⊤ \top \intercal",
        "'": r"' ′ ’ ‘ ʹ \prime",
        "(": r"( （ \lparen",
        ")": r") ） \rparen",
        "[": r"[ 【 ⟦ \lbrack \llbracket",
        "]": r"] 】 ⟧ \rbrack \rrbracket",
        "⦃": r"\{ \lbrace",
        "⦄": r"\} \rbrace",
        "⟨": r"⟨ \langle",
        "⟩": r"⟩ \rangle",
        "|": r"| ∣ │ \vert \mid \lvert \rvert",
        "‖": r"‖ ∥ \| \Vert \lVert \rVert \parallel",
        ",": ", 、",
        ";": ";",
        ":": r": \colon",
        ".": ". 。",
        "&": "& &amp;",
        "gap": r"\quad \qquad \hfill \eqno \leqno",
        "row": r"\\ \newline \cr \atop",
    }
)
# Signs that are typed as several pieces, as patterns. A blank stands for mere spacing.
COMPOSITES = {
    "…": r"(?:\\cdot *){3,}(?![a-z])|[·⋅]{3,}|\. \. \.",
    "≐": r"\\dot *(?:=|\{ *= *\})|\\(?:vcentcolon|colon) *=",
    "[": r"\[(?:\\!)+\[",
    "]": r"\](?:\\!)+\]",
    " ": r"\\(?:m?kern|[hm]skip) *-?[0-9.]+ *[a-z]{2}",
}
RELATIONS = frozenset("= ≐ ≕ ≈ ≤ ≥ < > ≠ ←".split())
IN_BRACKETS = {"given": "|", "and": ",", "∧": ","}  # E[G given S = s and A = a]
BRACKETS = {"(": ")", "[": "]", "⦃": "⦄", "⟨": "⟩", "{": "}", "matrix": "end"}

# Sizing commands, with the side of a pair of bars that each marks.
SIZES = {
    "\\left": "open",
    "\\right": "close",
    "\\middle": "middle",
    **{
        f"\\{size}{letter}": side or size
        for size in ("big", "Big", "bigg", "Bigg")
        for letter, side in {"": "", "l": "open", "r": "close", "m": "middle"}.items()
    },
}
BAR_SIDES = _table({"open": r"\lvert \lVert", "close": r"\rvert \rVert", "mid": r"\mid"})

FONTS = _table(
    {
        "bb": r"\mathbb \Bbb \mathds \mathbbm",
        "cal": r"\mathcal \mathscr \mathfrak",
        "bf": r"\mathbf \boldsymbol \bm \vec \pmb \bold \overrightarrow",
        "hat": r"\hat \widehat",
        "bar": r"\bar \overline",
        "tilde": r"\tilde \widetilde",
        "underline": r"\underline",
    }
)
UNICODE_FONTS = {"DOUBLE-STRUCK": "bb", "SCRIPT": "cal", "BOLD": "bf"}
TEXT = r"\text \textrm \textit \textbf \textsf \texttt \textnormal \mbox \hbox \emph".split()
UPRIGHT = r"\mathrm \operatorname \operatornamewithlimits \mathit \mathsf \mathtt".split()
MATRICES = "matrix pmatrix bmatrix Bmatrix smallmatrix".split()

CASES = "cases dcases rcases numcases subnumcases".split()
# These are no operands, so a formula with one cannot be read even in part.
NOT_READ = frozenset(
    r"\pm \mp \otimes \oplus \ominus \odot \setminus \backslash \subset \subseteq \supset "
    r"\supseteq "
    r"\notin \ni \not \neg \vee \lor \propto \ll \gg \prec \succ \lesssim \gtrsim \perp \exists "
    r"\lfloor \rfloor \lceil \rceil \bigcup \bigcap \emptyset \varnothing \mod \bmod \pmod \choose "
    r"\xrightarrow \leftrightarrow \dot \ddot \check \dagger \Uparrow".split()
)

NOISE = frozenset(
    r"\, \; \: \! \> \/ $ \( \) \[ \] \displaystyle \textstyle \scriptstyle \limits \nolimits "
    r"\nonumber \notag \large \Large \LARGE \small \footnotesize \normalsize \tiny \huge \Huge "
    r"\scriptsize \rm \bf \it \sf \cal \thinspace \enspace \space \qed \qedhere \square \Box "
    r"\span \noindent \centering \negthinspace \medspace \thickspace \enskip "
    r"\scriptscriptstyle \boldmath \protect "
    r"\blacksquare \checkmark \allowbreak \displaybreak \hline \strut \mathstrut \relax \xspace "
    "\u200b \u2061 \u2062 \ufeff ∎ □ ✓".split()
)

# Built-in macros: how many arguments each takes, and what it stands for, and the default of
# its first argument if that is optional.
MACROS: dict[str, tuple[int, str] | tuple[int, str, str]] = {
    **dict.fromkeys(
        r"\boxed \fbox \mathop \mathrel \mathbin \mathord \ensuremath \mathclap "
        r"\mathllap \mathrlap \smash \substack \green \red \blue \orange \purple \pink \gray "
        r"\shoveleft \shoveright \lefteqn \mathnormal \cancel \hl \eqalign \eqalignno "
        r"\displaylines \Aboxed \mathpunct \mathinner \cramped \uline".split(),
        (1, "#1"),
    ),
    **dict.fromkeys(
        r"\label \tag \require \mspace \phantom \vphantom \hphantom \vspace \eqref \ref \intertext "
        r"\shortintertext \footnote".split(),
        (1, ""),
    ),
    **dict.fromkeys(r"\colorbox \class \style \href".split(), (2, "#2")),
    **dict.fromkeys(r"\overset \stackrel".split(), (2, "#2^{#1}")),
    **{
        f"\\{name}": (0, rf"\operatorname{{{name}}}")
        for name in "sin cos tan tanh det dim limsup liminf".split()
    },
    "\\binom": (2, r"\operatorname{binom}(#1, #2)"),
    **dict.fromkeys(r"\bbox \smashoperator".split(), (2, "#2", "")),
    "\\color": (2, "", ""),
    "\\textcolor": (3, "#3", ""),
    "\\xlongequal": (2, "=", ""),
    "\\xRightarrow": (2, "⇒", ""),
    "\\_": (0, "_"),
    **dict.fromkeys(r"\dfrac \tfrac \cfrac \nicefrac \sfrac".split(), (0, r"\frac")),
    "\\hspace": (1, r"\quad"),
    "\\underset": (2, "#2_{#1}"),
    "\\norm": (1, r"\lVert #1\rVert"),
    "\\abs": (1, r"\lvert #1\rvert"),
    "\\E": (0, r"\mathbb{E}"),
    "\\R": (0, r"\mathbb{R}"),
    "\\given": (0, r"\mid"),
    "√": (0, r"\sqrt"),
    "″": (0, "''"),
    **{
        glyph: (0, rf"\frac{top}{bottom}")
        for glyph, top, bottom in zip("½⅓⅔¼¾⅕⅛", "1121311", "2334458", strict=True)
    },
}

NOT_UNDERSTOOD = "\ufffd"  # stands for a glyph or a layout that could not be made out

# Short English words, which plain text would otherwise read as products of letters.
PROSE = frozenset(
    "so if by of for all and the def let is we to as in or on it at get use now any has but "
    "are our its be by an eq via see".split()
)
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # to ASCII, for str.translate
