"""Slides, the kinds of Markdown, and formulas that are typed as plain text."""

import pytest
from checks import FALSE, FINDINGS, TRUE, placed, tex, verdicts

PAGES = {
    "MyST directive": ("a.md", "# Values\n\n```{math}\n:label: eq-v\n\n@\n```\n"),
    "MyST colons": ("a.md", ":::{math}\n@\n:::\n"),
    "MyST nested": ("a.md", "````{prf:theorem}\n:label: thm\n\n```{math}\n@\n```\n````\n"),
    "MyST role": ("a.md", "We have {math}`@`.\n"),
    "MyST label": ("a.md", "```{note}\n$$\n@\n$$ (eq-v)\n```\n"),
    "MyST code": ("a.md", "```{code-cell} python\nx = 1 + 1\n```\n\n$$@$$\n"),
    "Quarto label": ("a.qmd", "---\ntitle: a = b\n---\n\n$$\n@\n$$ {#eq-v}\n"),
    "Quarto callout": ("a.qmd", "```{r}\nx = 2\n```\n\n::: {.callout-note}\n$$@$$\n:::\n"),
    "reST directive": ("a.rst", "Values\n======\n\n.. math::\n   :label: v\n\n   @\n\nDone.\n"),
    "reST one line": ("a.rst", ".. code-block:: python\n\n   x = 2\n\n.. math:: @\n"),
    "Obsidian callout": ("a.md", "> [!note] Values\n> $$\n> @\n> $$\n\nSee [[Returns]].\n"),
    "Obsidian comment": ("a.md", "%% $1 = 2$ %%\n\n$$@$$\n"),
    "Obsidian long comment": ("a.md", "%%\n$$1 = 2$$\n%%\n\n$$@$$\n"),
    "Jekyll raw": ("a.md", "---\nlayout: post\n---\n{% raw %}\n$$@$$\n{% endraw %}\n"),
    "Jekyll code": ("a.md", "{% highlight python %}\nx = 2\n{% endhighlight %}\n\n\\\\[@\\\\]\n"),
}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_has_its_one_step_on_the_right_line(name):
    file, page = PAGES[name]
    line = page[: page.index("@")].count("\n") + 1
    assert placed(page.replace("@", TRUE), file=file) == [(line, "proved")]
    (verdict,) = verdicts(page.replace("@", FALSE), file=file)
    assert verdict in FINDINGS


def test_jekyll_escapes_are_undone():
    page = r"$$G\_{t} = R\_{t+1} + @ G\_{t+1}$$"
    assert verdicts(page.replace("@", r"\gamma"), file="a.md") == ["proved"]
    assert verdicts(page.replace("@", ""), file="a.md") == ["refuted"]


@pytest.mark.parametrize(
    "row",
    [
        r"\pause &= @",
        r"\onslide<2->{&= @}",
        r"\uncover<2->{&= @}",
        r"\visible<3>{&= @}",
        r"\only<2->{&= @}",
        r"&= \alert<2>{@}",
    ],
)
def test_a_row_in_an_overlay_is_judged(row):
    first = r"G_t &= R_{t+1} + \gamma G_{t+1} \\"
    frame = tex(rf"\begin{{frame}}\begin{{align*}}{first} {row}\end{{align*}}\end{{frame}}")
    side = r"R_{t+1} + \gamma R_{t+2} + \gamma^2 G_{t+2}"
    assert verdicts(frame.replace("@", side)) == ["proved", "proved"]
    assert verdicts(frame.replace("@", side.replace("^2", ""))) == ["proved", "refuted"]


def test_alternatives_on_different_slides_are_neither_signs_nor_factors():
    found = verdicts(tex(r"$$G_t = R_{t+1} + \only<1>{\gamma}\only<2>{\gamma} G_{t+1}$$"))
    assert found in (["proved"], ["unread"])


@pytest.mark.parametrize(
    ("page", "right", "wrong"),
    [
        ("The return is\n\nG_t = R_{t+1} + @G_{t+1}\n", "γ", "γ²"),
        ("So we get Q(s,a) = r(s,a) + γ Σ_s' P(s'|s,a) V(@) for each pair.", "s'", "s"),
        ("Working:\n\n- 2 + 0.5 × 6 = **@**\n", "5", "6"),
        ("Working:\n\n```\n2 + 0.5 * (4 + 2)\n  = @\n```\n", "5", "6"),
    ],
)
def test_a_formula_in_plain_text(page, right, wrong):
    assert verdicts(page.replace("@", right), file="a.md") == ["proved"]
    (verdict,) = verdicts(page.replace("@", wrong), file="a.md")
    assert verdict in FINDINGS


def test_links_and_tags_are_no_formulas():
    page = 'See [the plot](plot.html?a=1) and <img src="v.png" width=300>.\n\n'
    assert verdicts(f"{page}$${TRUE}$$", file="a.md") == ["proved"]
