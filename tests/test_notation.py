"""The formula reader: spellings, round trips, and input that makes no sense."""

from contextlib import suppress

import pytest
from chain_cases import cases
from hypothesis import given, settings
from hypothesis import strategies as st

import symbolic_bellman as sb
from symbolic_bellman.errors import UnreadableError
from symbolic_bellman.notation import printer, spellings
from symbolic_bellman.notation.parser import read
from symbolic_bellman.notation.syntax import (
    Enclosed,
    Fraction,
    Group,
    Name,
    Number,
    Script,
    Sum,
    product,
)

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)


@pytest.mark.parametrize(
    "ways",
    [
        (r"\gamma V(s')", "γV(s′)", "gamma V(s')", r"\gamma\,V\left(s^{\prime}\right)"),
        (r"R_{t+1}", "Rₜ₊₁", r"R\_{t+1}", r"{\rm R}_{ t + 1 }", r"\color[rgb]{1,0,0}{R_{t+1}}"),
        (r"V^*(s)", "V*(s)", r"V^{\star}(s)", r"V^\ast (s)", "V^*（s）"),
        (r"\frac{1}{2}", r"\tfrac12", "½", r"{1 \over 2}"),
        (r"\|v\|", "‖v‖", "||v||", r"\left\lVert v \right\rVert", r"\norm{v}"),
        (r"\max_a x", r"\underset{a}{\max} x", r"\operatorname*{max}\limits_{a}\kern2pt x"),
        (r"x \doteq y", "x := y", r"x \dot{=} y", r"x \vcentcolon= y"),
        (r"x = y", r"x \overset{(a)}{=} y", r"x \underset{(a)}{=} y", r"x \xlongequal{a} y"),
        (r"1 + \dots", "1 + ...", "1 + . . .", r"1 + \cdot\cdot\cdot"),
    ],
    ids=lambda ways: ways[0],
)
def test_spellings_agree(ways):
    assert len({read(way) for way in ways}) == 1


@pytest.mark.parametrize("text", ["", "1 +", "(1", "1)", "x^", r"\oddity", "x_1_2", "1 2", "|x"])
def test_a_formula_is_read_whole_or_not_at_all(text):
    with pytest.raises(UnreadableError):
        read(text)


NAMES = st.sampled_from(["x", "s", "V", "gamma", "pi"]).map(Name)
LEAVES = NAMES | st.sampled_from(["0", "2", "0.5"]).map(Number)


def _larger(trees):
    bracketed = trees.map(lambda tree: Group("(", (tree,)))
    factors = st.one_of(
        NAMES,
        bracketed,
        st.builds(Fraction, trees, trees),
        st.builds(
            Enclosed, st.sampled_from("|‖√"), trees.filter(lambda x: type(x) is not Enclosed)
        ),
        st.builds(Script, NAMES, trees, st.none() | trees, st.integers(0, 2)),
        st.builds(lambda x, y: Group("[", (x,), (y,)), trees, NAMES),
    )
    terms = factors | st.builds(product, factors, factors)
    signs = st.sampled_from(["++", "+-", "-+"])
    return terms | st.builds(Sum, signs, st.tuples(terms, terms))


@SEEDED
@given(st.recursive(LEAVES, _larger, max_leaves=8))
def test_what_is_printed_reads_back(tree):
    assert read(printer.latex(tree)) == tree


PIECES = st.sampled_from(
    [*spellings.SIGNS, *spellings.NAMES, *spellings.MACROS, *spellings.FONTS, *"{}^_$\n 019sVEP"]
)


@SEEDED
@given(st.lists(PIECES, max_size=12).map(" ".join) | st.text(max_size=30))
def test_nonsense_raises_nothing_else(text):
    with suppress(UnreadableError):
        read(text)
    str(sb.check_derivation(text))
    str(sb.check_derivation(f"$$V(s) = {text}$$"))


SHORT_CHAINS = [case.text for case in cases() if len(case.text) < 120 and not case.broken]


@SEEDED
@given(st.sampled_from(SHORT_CHAINS), st.integers(2, 118), st.integers(0, 6), PIECES)
def test_a_damaged_chain_still_gets_a_report(text, at, lost, piece):
    str(sb.check_derivation(f"{text[:at]}{piece} {text[at + lost :]}"))
