"""No relation sign is skipped, and no token is dropped."""

import re

from checks import tex
from document_generator import MARKDOWN_DISPLAYS, REST_DISPLAYS, TEX_DISPLAYS
from hypothesis import example, given, settings
from hypothesis import strategies as st

import symbolic_bellman as sb

SEEDED = settings(derandomize=True, database=None, deadline=None)
SIGNS = ["=", r"\le", r"\geq", "<", ">", r"\approx", r"\neq", ":=", r"\doteq", "≤"]
SIDES = [
    r"v_\pi(s)",
    r"2 + \gamma",
    r"\frac{1}{2} G_t",
    r"0.5 \times 4",
    r"\oddity(s)",
    r"\int f(x) dx",
    r"\text{the best value}",
]


def unaligned(name, options=""):
    def lines(head, links):
        rows = [rf"{head} {link} \\" for link in links]
        return [rf"\begin{{{name}}}{options}"], rows, [rf"\end{{{name}}}"]

    return lines


def in_cases(head, links):
    return [r"$$\begin{cases}"], [rf"{head} {link} \\" for link in links], [r"\end{cases}$$"]


DISPLAYS = {
    "a.tex": [
        *TEX_DISPLAYS,
        in_cases,
        *map(unaligned, ["gather", "eqnarray*", "flalign"]),
        unaligned("alignat", "{2}"),
        unaligned("numcases", "{}"),
        unaligned("empheq", r"[left=\empheqlbrace]{align}"),
    ],
    "a.md": [*MARKDOWN_DISPLAYS, in_cases, unaligned("gather")],
    "a.rst": REST_DISPLAYS,
}


@st.composite
def documents(draw):
    """A file's name, its text, and the lines that have a sign. None has two."""
    file = draw(st.sampled_from(list(DISPLAYS)))
    link = st.tuples(st.sampled_from(SIGNS), st.sampled_from(SIDES)).map(" ".join)
    lines, signed = [], []
    for _ in range(draw(st.integers(1, 3))):
        display = draw(st.sampled_from(DISPLAYS[file]))
        head = draw(st.sampled_from([r"q_\pi(s,a) + 1", r"\gamma G_{t+1}", r"\oddity + 1"]))
        before, rows, after = display(head, draw(st.lists(link, min_size=1, max_size=3)))
        lines += [draw(st.sampled_from(["", "We have", "Suppose that", "Donc"])), *before]
        signed += range(len(lines) + 1, len(lines) + len(rows) + 1)
        lines += [*rows, *after, ""]
    text = "\n".join(lines)
    return (file, tex(text), [n + 2 for n in signed]) if file == "a.tex" else (file, text, signed)


@settings(SEEDED, max_examples=60)
@given(documents())
@example(("a.md", r"$$\begin{cases} q_\pi(s,a) = v_\pi(s) \end{cases}$$", [1]))
@example(("a.md", "$$\n1 + 1 = 2\n> 3\n$$", [2, 3]))
@example(("a.md", r"$$G_t \text{ squared} = R_{t+1} + \gamma G_{t+1}$$", [1]))
def test_every_displayed_sign_is_a_step(document):
    file, text, signed = document
    assert [step.line for step in sb.check_derivation(text, file=file).steps] == signed


def test_an_open_bracket_does_not_swallow_the_next_row():
    text = "$$\nq_\\pi(s,a) = r(s,a) + (1\n= v_\\pi(s)\n$$"
    assert [step.line for step in sb.check_derivation(text).steps] == [2, 3]


# Each ¦ follows a factor that is not 0 or 1, so a token that is put there makes the step false.
STEPS = [
    r"G_t ¦ = R_{t+1} ¦ + \gamma ¦ G_{t+1} ¦",
    r"v_\pi(s) ¦ = \sum_a \pi(a|s) ¦ q_\pi(s,a) ¦",
    r"Q^*(s,a) ¦ = r(s,a) ¦ + \gamma ¦ \sum_{s'} P(s'|s,a) ¦ V^*(s') ¦",
    r"v_\pi(s) = \mathbb{E}_\pi[R_{t+1} ¦ + \gamma v_\pi(S_{t+1}) ¦ \mid S_t = s] ¦",
    r"V^*(s) ¦ = \max_a \left( Q^*(s,a) ¦ \right) ¦",
    r"0.4 + 0.5 \times (3 ¦ + 2) ¦ = 2.9 ¦",
]
TOKENS = [
    *(rf"\{font}{{7}}" for font in ("mathbf", "mathrm", "text", "textbf", "boldsymbol", "boxed")),
    *(rf"\cdot {x}" for x in ("2", r"\gamma", r"{\color{red} 3}", r"\underbrace{2}_{\text{two}}")),
    *(rf"{gap} + 1" for gap in ("", r"\,", r"\quad", r"\qquad", r"\nonumber", r"\label{x}")),
    *(r"\oddity", r"\oddity{2}", r"\alpha", "x", r"\hat{x}", "!", r"\%"),
    *("{}^2", "{}^{-1}", "{}_7", r"\quad (1 + \gamma)", r"\quad 2", "/ 2"),
]
# Marks that make another symbol of the one that they are put on.
MARKS = [r"\hat{@}", r"\tilde{@}", r"\overline{@}", "@'", "{@}^{2}", "{@}_{7}", r"\sqrt{@}", "-@"]


def is_proved(step):
    return sb.check_derivation(f"$${step.replace('¦', '')}$$").status == 0


def test_the_steps_are_proved_as_they_stand():
    assert all(map(is_proved, STEPS))


@st.composite
def with_a_token(draw):
    step = draw(st.sampled_from(STEPS))
    at = draw(st.sampled_from([n for n, c in enumerate(step) if c == "¦"]))
    return step[:at] + draw(st.sampled_from(TOKENS)) + step[at:]


@st.composite
def with_a_mark(draw):
    step = draw(st.sampled_from(STEPS[:-1]))
    found = draw(st.sampled_from(list(re.finditer(r"\\gamma|R_\{t\+1\}|\b[qQ](?=[_^])", step))))
    mark = draw(st.sampled_from(MARKS[:3] if len(found[0]) == 1 else MARKS))
    return step[: found.start()] + mark.replace("@", found[0]) + step[found.end() :]


@settings(SEEDED, max_examples=120)
@given(with_a_token() | with_a_mark())
@example(r"V^*(s) \quad (1 + \gamma) = \max_a Q^*(s,a)")
def test_a_token_that_changes_a_step_leaves_it_unproved(step):
    verdicts = {x.verdict for x in sb.check_derivation(f"$${step.replace('¦', '')}$$").steps}
    assert verdicts - {"proved"}
