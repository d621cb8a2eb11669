"""Web pages, and Word files that pandoc makes here."""

import sys

import pytest
from checks import FALSE, TRUE, placed, verdicts

import symbolic_bellman as sb

NOTE = '<annotation encoding="application/x-tex">TEX</annotation>'
MATHML = f"<math><semantics><mi>x</mi>{NOTE}</semantics></math>"
FORMS = {
    "delimiters": r"<p>\[TEX\]</p>",
    "script": '<span class="MathJax_Preview">1 = 2</span>'
    '<script type="math/tex; mode=display">TEX</script>',
    "KaTeX": f'<span class="katex">{MATHML}<span class="katex-html">1 = 2</span></span>',
    "Canvas": '<img class="equation_image" data-equation-content="TEX" alt="LaTeX: TEX">',
    "Moodle": '<img class="texrender" alt="TEX" src="/filter/tex/pix.php/1.png">',
}


@pytest.mark.parametrize("form", FORMS)
def test_a_formula_in_any_form_is_read_on_its_line(form):
    true, false = (FORMS[form].replace("TEX", tex) for tex in (TRUE, FALSE))
    page = f"<html><head><title>1 = 2</title></head>\n<body><div>{true}</div>\n<div>{false}</div>"
    assert placed(page, file="a.html") == [(2, "proved"), (3, "refuted")]


def test_what_is_not_shown_as_writing_is_not_checked():
    page = """<p>γ<sup>2</sup> &middot; γ = γ<sup>3</sup></p><!-- 1 = 2 --><del>1 + 1 = 3</del>
    <div class="highlight"><pre>x = x + 1</pre></div><p style="display: none">2 + 2 = 5</p>"""
    assert verdicts(page, file="a.html") == ["proved"]


def test_a_formula_that_is_only_drawn_bars_success():
    page = rf"<p>\[{TRUE}\]</p><mjx-container><svg></svg></mjx-container>"
    assert sb.check_derivation(page, file="a.html").status == 3


TEXT = r"""# One
$$\sum_{k=0}^\infty \gamma^k = \frac{1}{1 - \gamma}$$

# Two
$$\begin{aligned} 0.4 + 0.5 \times 1.2 &= 0.4 + \frac{3}{5} \\ &= 7.5 \end{aligned}$$

γ^2^ × γ = γ^3^
"""


@pytest.mark.parametrize(("ending", "options"), [("docx", []), ("html", ["--mathml"])])
def test_native_equations(tmp_path, ending, options):
    path = tmp_path / f"a.{ending}"
    pytest.importorskip("pypandoc").convert_text(TEXT, ending, "md", options, outputfile=path)
    if ending == "html":
        path.write_text(path.read_text("utf-8").replace("x-tex", "other"), "utf-8")
    found = [step.verdict for step in sb.check_file(path).steps]
    assert found == ["proved", "proved", "refuted", "proved"]


def test_word_files_that_cannot_be_read(tmp_path, monkeypatch):
    path = tmp_path / "a.docx"
    for data, cause in ((b"\xd0\xcf\x11\xe0", "encrypted"), (b"words", "not a readable Word")):
        path.write_bytes(data)
        with pytest.raises(sb.BellmanError, match=cause):
            sb.check_file(path)
    path.write_bytes(b"PK\5\6" + bytes(18))
    monkeypatch.setitem(sys.modules, "pypandoc", None)
    with pytest.raises(sb.BellmanError, match='"export" extra'):
        sb.check_file(path)
