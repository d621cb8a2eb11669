"""Macros, wherever an author keeps them."""

import pytest
from checks import TRUE, tex, verdicts, written

import symbolic_bellman as sb
from symbolic_bellman.cli.main import main

STEP = r"$$G_t = R_{t+1} + \disc G_{t+1}$$"


@pytest.mark.parametrize(("body", "status"), [(r"\gamma", 0), (r"\gamma^2", 1)])
def test_a_local_package_is_read(tmp_path, body, status):
    files = {
        "main.tex": tex(STEP, r"\usepackage{amsmath,course}"),
        "course.sty": r"\ProvidesPackage{course}\RequirePackage{letters}",
        "letters.sty": rf"\newcommand{{\disc}}{{{body}}}",
    }
    assert sb.check_file(written(tmp_path, files)).status == status


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("preamble.tex", r"\newcommand{\disc}{\gamma} % \def\disc{1}"),
        ("course.sty", r"\def\disc{\gamma}"),
        ("mathjax.js", r'window.MathJax = {tex: {macros: {disc: "\\gamma"}}};'),
        ("katex.json", r'{"\\disc": "\\gamma"}'),
        ("_config.yml", "mathjax3_config:\n  tex:\n    macros:\n      disc: '\\gamma'\n"),
    ],
)
def test_macros_are_taken_from_a_file_that_is_given(tmp_path, name, text):
    assert verdicts(STEP) == ["unread"]
    assert verdicts(STEP, macros=[written(tmp_path, {name: text})]) == ["proved"]


def test_the_option_may_be_repeated(tmp_path, monkeypatch):
    files = {
        "notes.md": STEP.replace("G_{", r"\ret_{"),
        "one.sty": r"\def\disc{\gamma}",
        "two.sty": r"\def\ret{G}",
    }
    monkeypatch.chdir(written(tmp_path, files).parent)
    assert main(["check", "notes.md", "--macros", "one.sty"]) == 3
    assert main(["check", "notes.md", "--macros", "one.sty", "--macros", "two.sty"]) == 0
    assert main(["check", "notes.md", "--macros", "absent.sty"]) == 2


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (r"\gamma", r"\gamma^2", ["proved", "refuted"]),
        (r"\gamma^2", r"\gamma", ["refuted", "proved"]),
    ],
)
def test_a_macro_has_the_meaning_that_is_in_force(first, second, expected):
    body = f"{STEP}\n\\renewcommand{{\\disc}}{{{second}}}\n{STEP}"
    assert verdicts(tex(body, rf"\newcommand{{\disc}}{{{first}}}")) == expected


def test_providecommand_does_not_replace_a_macro():
    assert verdicts(tex(STEP, r"\def\disc{\gamma}\providecommand{\disc}{2}")) == ["proved"]


def test_an_optional_argument():
    preamble = r"\newcommand{\val}[2][\pi]{v_{#1}(#2)}"
    body = r"$$\val{s} \le \val[*]{s}$$ $$\val[*]{s} \le \val{s}$$"
    assert verdicts(tex(body, preamble)) == ["proved", "refuted"]


def test_a_macro_may_open_a_display():
    preamble = r"\def\be{\begin{equation}}\def\ee{\end{equation}}"
    assert verdicts(tex(rf"\be {TRUE} \ee", preamble)) == ["proved"]
