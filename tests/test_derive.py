"""Generated derivations: every line checked, read back, and typeset within the margins."""

import re
import shutil
import subprocess
import zipfile
from importlib.util import find_spec

import pytest

import symbolic_bellman as sb
from symbolic_bellman.algebra.exact import ONE
from symbolic_bellman.derive.notations import NOTATIONS
from symbolic_bellman.render.tex import LAYOUT, PREAMBLE
from symbolic_bellman.solve.evaluation import Values

MODELS = sorted(p for p in sb.gallery().glob("*.*") if p.stem not in ("theorems", "README"))
ODD_NAMES = ["a_b", "50%", "<b>", r"\input{x}", "$x$ & #1", "[ü]*→", "~^`|"]
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
needs_export = pytest.mark.skipif(not find_spec("typst"), reason="the export extra is missing")
needs_plot = pytest.mark.skipif(not find_spec("matplotlib"), reason="the plot extra is missing")
needs_latexify = pytest.mark.skipif(not find_spec("latexify"), reason="latexify is missing")


def compiled(folder, source):
    """The number of pages, after checking that nothing ran off the page."""
    (folder / "out.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "out.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    assert not re.findall(r"Overfull .*", done.stdout)
    return int(re.findall(r"\((\d+) page", done.stdout)[-1])


def bundle(documents):
    body = "\n\\clearpage\n".join(document.to_latex() for document in documents)
    packages = "\\usepackage[T1]{fontenc}\\usepackage{tikz}\n"
    return f"{PREAMBLE}{packages}{LAYOUT}\\begin{{document}}\n{body}\\end{{document}}"


def odd_model():
    pairs = zip(ODD_NAMES, ODD_NAMES[1:], strict=False)
    rows = [(state, after, after, 1, 1) for state, after in pairs]
    return sb.MDP.from_rows(rows, terminal=ODD_NAMES[-1:])


def test_the_two_state_derivation_ends_in_the_closed_form():
    derivation = sb.derive(sb.load("derivations/two_state.yaml"))
    assert "V(s0) = 0.5/(1 − 0.5γ) = 1/(2 − γ)" in str(derivation).splitlines()[-1]
    assert "(1 − 0.5γ)V(s0) = 0.5" in str(derivation)
    assert {step["verdict"] for step in derivation.to_dict()["steps"]} == {"proved"}


def test_a_wrong_solution_is_not_printed_as_proved():
    mdp = sb.load("derivations/two_state.yaml")
    derivation = sb.derive(Values(mdp, [ONE, 0 * ONE]), detail="brief")
    assert derivation.status == 1
    assert "REFUTED" in str(derivation) and "REFUTED" in derivation.to_latex()


@pytest.mark.parametrize("notation", NOTATIONS)
@pytest.mark.parametrize("name", sb.theorems())
def test_a_theorem_is_proved_and_reads_back(name, notation):
    derivation = sb.derive(name, notation=notation)
    assert derivation.status == 0, derivation
    report = sb.check_derivation(derivation.to_latex(standalone=True))
    assert report.status == 0, report
    assert len(report.steps) == len(derivation.steps)


@pytest.mark.parametrize("detail", ["brief", "full"])
@pytest.mark.parametrize("name", sb.theorems())
def test_every_level_of_detail_reads_back_from_markdown(name, detail):
    report = sb.check_derivation(sb.derive(name, detail=detail).to_markdown())
    assert report.status == 0, report


def test_detail_adds_steps_and_no_theorem_cites_itself():
    brief, normal, full = (sb.derive("bellman-v", detail=d) for d in ("brief", "normal", "full"))
    assert len(brief.steps) < len(normal.steps) < len(full.steps)
    assert not any("Bellman equation" in step.reason for step in full.steps)


def test_notations_differ_in_their_reward_index():
    assert "r_t + γG_{t+1}" in str(sb.derive("return-recursion", notation="same-reward"))
    assert "r_{t+1} + γG_{t+1}" in str(sb.derive("return-recursion", notation="next-reward"))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_worked_solution_is_proved_and_reads_back(path):
    derivation = sb.derive(sb.load(path))
    assert derivation.status == 0, derivation
    report = sb.check_derivation(derivation.to_latex(standalone=True), model=path)
    assert report.status == 0, report


def traces():
    car = sb.load("derivations/racing_car.yaml")
    numeric = car.at(gamma=0.9)
    return [
        sb.sweep(numeric, 3, optimal=True),
        sb.sweep(car, 2, in_place=True),
        sb.policy_iteration(numeric, "uniform"),
        sb.optimize(numeric),
        sb.td([("s", 1, "t"), ("t", -2, "s")], 0.1, 0.9, start={"s": 3, "t": 5}),
        sb.MDP.generic(2),
    ]


def test_traces_are_worked_and_proved():
    for derivation in map(sb.derive, traces()):
        assert derivation.status == 0 and len(derivation.steps) > 2, derivation
    assert "V_2(cool) = max{" in str(sb.derive(traces()[0]))


@needs_tex
def test_every_theorem_compiles_within_the_margins(tmp_path):
    names = sb.theorems()
    full = [sb.derive(name, notation=n, detail="full") for name in names for n in NOTATIONS]
    compiled(tmp_path, bundle([*full, *(sb.derive(name, detail="brief") for name in names)]))


@needs_tex
@needs_plot
def test_every_worked_solution_compiles_within_the_margins(tmp_path):
    subjects = [*MODELS, *traces(), sb.MDP.generic(3)]
    compiled(tmp_path, bundle([sb.derive(subject, figures=True) for subject in subjects]))


@needs_tex
@needs_plot
def test_names_stay_text_in_latex(tmp_path):
    source = sb.derive(odd_model(), figures=True).to_latex(standalone=True)
    assert r"\input" not in source and r"50\%" in source
    compiled(tmp_path, source)


@needs_tex
def test_a_report_and_an_assignment_compile(tmp_path):
    report = sb.check_file("derivations/homework/submissions/hasty.tex")
    assignment = sb.load_assignment("derivations/homework/assignment.yaml")
    compiled(tmp_path, bundle([report, assignment.question_sheet(), assignment.answer_key()]))


@needs_export
def test_exports_have_typeset_maths_and_keep_names_as_text(tmp_path):
    derivation = sb.derive(odd_model())
    for ending in ("html", "docx", "pdf"):
        derivation.save(tmp_path / f"out.{ending}")
    html = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "<math" in html and 'class="math' not in html  # pandoc's mark for TeX it cannot read
    assert "<b>" not in html and "<mo>&lt;</mo>" in html and "<script" not in html
    assert "<m:oMath" in zipfile.ZipFile(tmp_path / "out.docx").read("word/document.xml").decode()
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")


@needs_latexify
def test_a_users_backup_is_typeset_with_its_max_and_brackets():
    def backup(s, V, P, R, gamma, A, S):
        return max(sum(P[s, a, x] * (R + gamma * V)[x] for x in S) for a in A)

    latex = sb.typeset(backup).to_latex()
    assert r"\max_{a \in A}" in latex and r"\sum_{x \in S}" in latex
    assert re.search(r"\\left\( R \+ \\gamma V \\right\)\}_\{x\}", latex)


@needs_latexify
def test_what_latexify_would_drop_is_refused():
    def with_keyword(Q):
        return Q.max(axis=1)

    def with_start(X):
        return sum((x for x in X), 5)

    for function in (with_keyword, with_start):
        with pytest.raises(sb.BellmanError, match="cannot be shown"):
            sb.typeset(function)


def test_results_typeset_themselves_in_jupyter():
    values = sb.evaluate(sb.load("derivations/two_state.yaml"))
    assert r"\frac{1}{2 - \gamma}" in values._repr_markdown_()
    assert r"\frac{1}{2 - \gamma}" in values._repr_latex_()
