"""PDFs, made here by TeX and by Typst. Their verdicts are those of their sources."""

import io
import random
import shutil
import subprocess
import zlib
from pathlib import Path

import pypdf
import pytest

import symbolic_bellman as sb
from symbolic_bellman import limits
from symbolic_bellman.cli.main import main
from symbolic_bellman.render.blocks import Heading
from symbolic_bellman.render.shown import Document

SOURCES = Path(__file__).parent / "printed"
HOMEWORK = (SOURCES / "homework.tex").read_text("utf-8")
QUIZ = "questions: [{id: q1, ask: formula, formula: 10/11}, {id: q2, ask: formula, formula: '3'}]"


def by_tex(source, folder, engine="pdflatex"):
    if not shutil.which(engine):
        pytest.skip(f"{engine} is not installed")
    (folder / "a.tex").write_text(source, "utf-8")
    command = [engine, "-interaction=batchmode", "-halt-on-error", "a.tex"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / "a.pdf").read_bytes()


def by_typst(source):
    return pytest.importorskip("typst").compile(source.encode())


def verdicts(document, **options):
    return [step.verdict for step in sb.check_derivation(document, **options).steps]


@pytest.fixture(scope="module")
def homework():
    return by_typst((SOURCES / "homework.typ").read_text("utf-8"))


@pytest.mark.parametrize(
    ("engine", "fonts"),
    [
        ("pdflatex", ""),
        ("pdflatex", r"\usepackage{mathptmx}\AtBeginDocument{\twocolumn}"),
        ("pdflatex", r"\usepackage{mathpazo}\linespread{1.6}"),
        ("pdflatex", r"\usepackage{txfonts}"),
        ("xelatex", r"\usepackage{unicode-math}"),
    ],
)
def test_a_homework_keeps_its_verdicts(tmp_path, engine, fonts):
    pdf = by_tex(HOMEWORK.replace("%FONTS", fonts), tmp_path, engine)
    assert verdicts(pdf) == verdicts(HOMEWORK, file="a.tex")


def test_typst_in_two_columns(homework):
    assert verdicts(homework) == ["proved"] * 8 + ["refuted"] + ["proved"] * 4 + ["unread"]


def test_every_theorem_reads_back_proved(tmp_path):
    derivations = list(map(sb.derive, sb.theorems()))
    whole = Document("", [x for own in derivations for x in (Heading(own.title), *own.blocks())])
    pytest.importorskip("typst")
    whole.save(tmp_path / "typst.pdf")
    count = len(sb.check_derivation(whole.to_latex()).steps)
    for pdf in ((tmp_path / "typst.pdf").read_bytes(), by_tex(whole.to_latex(True), tmp_path)):
        report = sb.check_derivation(pdf)
        assert report.status == 0 and len(report.steps) == count


def test_a_hypothesis_ends_with_its_section():
    claim = "Then it follows that $ |x| = x $\n"
    found = verdicts(by_typst(f"= One\nSuppose that $x >= 0$. {claim}= Two\n{claim}"))
    assert found[0] == "proved" and found[1] not in ("proved", "defined")


def test_words_and_tables_are_no_steps():
    words = "We used stride = 4, pad = 2 and in run 1 = 3 seeds. `x = x + 1`\n"
    assert verdicts(by_typst(words + "#table(columns: 3, [1], [= 2], [3], [4], [5], [6])")) == []


def test_each_step_has_its_page_and_its_reading():
    report = sb.check_derivation(by_typst("$ 1 + 1 = 2 $ #pagebreak() $ = 3 $"), file="a.pdf")
    steps = report.to_dict()["steps"]
    assert [(x["page"], x["verdict"]) for x in steps] == [(1, "proved"), (2, "refuted")]
    assert steps[1]["read_as"] == "2 = 3" and "a.pdf, page 2, line 1" in str(report)


@pytest.mark.parametrize("turn", [0, 90])
def test_the_marked_pages_are_the_students_own(tmp_path, capsys, turn):
    source = "#set page(width: 200pt, height: 100pt)\n$ 1 + 1 = 2 = 3 $"
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(by_typst(source)))
    page = writer.pages[0]
    if turn:  # it looks the same
        page.rotate(-turn).transfer_rotation_to_content()
        page.rotate(turn)
    writer.write(path := tmp_path / "a.pdf")
    assert main(["check", str(path), "-o", str(output := tmp_path / "marked.pdf")]) == 1
    (marked,) = pypdf.PdfReader(output).pages
    notes = [note.get_object() for note in marked["/Annots"]]
    assert [note["/Contents"].split(":")[0] for note in notes] == ["proved", "refuted", "refuted"]
    assert marked.get_contents().get_data() == page.get_contents().get_data()
    along = [note["/Rect"][turn // 90] for note in notes]
    assert 85 < along[0] < along[1] < 125 and sb.check_file(output).missing == []


def encrypted():
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(by_typst("$ 1 = 2 $")))
    writer.encrypt("secret", algorithm="RC4-128")
    writer.write(output := io.BytesIO())
    return output.getvalue()


PICTURE = '#image(bytes((0, 99)), format: (encoding: "luma8", width: 1, height: 2), width: WIDTH)'
SCRIBBLE = "#curve(curve.cubic((0pt, 9pt), (5pt, -9pt), (9pt, 9pt)))" * 30
UNREADABLE = {
    "scan": lambda: by_typst(PICTURE.replace("WIDTH", "70%")),
    "handwriting": lambda: by_typst(SCRIBBLE),
    "garbled": lambda: by_typst("Wkh ydoxh ri wkh vwdwh lv wkh phdq uhwxuq. " * 9),
    "encrypted": encrypted,
    "not a readable PDF": lambda: b"%PDF-1.4 and no more",
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_what_cannot_be_read_gets_a_message_and_goes_to_a_person(tmp_path, cause):
    (path := tmp_path / "a.pdf").write_bytes(UNREADABLE[cause]())
    with pytest.raises(sb.BellmanError, match=cause):
        sb.check_file(path)
    (quiz := tmp_path / "quiz.yaml").write_text(QUIZ)
    assert all(x.review and cause in x.message for x in sb.grade(quiz, path).results[0].marks)


def test_one_scanned_page_bars_success():
    report = sb.check_derivation(by_typst("$ 1 + 1 = 2 $ #pagebreak()" + SCRIBBLE))
    assert report.status == 3 and "page 2" in report.missing[0]


@pytest.mark.parametrize(
    ("second", "mark"),
    [("$3$", (1, False)), ("$4$", (0, False)), (PICTURE.replace("WIDTH", "2cm"), (0, True))],
)
def test_a_pdf_is_graded_but_a_picture_costs_no_marks(tmp_path, second, mark):
    (path := tmp_path / "a.pdf").write_bytes(by_typst(f"= q1\n$ 10/11 $\n= q2\n{second}"))
    (quiz := tmp_path / "quiz.yaml").write_text(QUIZ)
    assert [(x.points, x.review) for x in sb.grade(quiz, path).results[0].marks] == [
        (1, False),
        mark,
    ]


def test_limits(homework, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10**6)
    packed = zlib.compress(zlib.compress(bytes(2 * 10**6)))
    with pytest.raises(sb.BellmanError, match="unpacked"):
        sb.check_derivation(homework + b"9 0 obj<<>>stream\n" + packed + b"\nendstream")
    monkeypatch.setattr(limits, "PDF_PAGES", 1)
    with pytest.raises(sb.BellmanError, match="pages"):
        sb.check_derivation(by_typst("a #pagebreak() b"))


def test_a_damaged_file_is_read_or_refused():
    source = "$ (sum_k^n x_k)/(1 - hat(y)) + sqrt(2) mat(1, 2; 3, 4) underbrace(a, b) $"
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(by_typst(source)))
    writer.pages[0].replace_contents(writer.pages[0].get_contents())  # unpacked
    writer.write(whole := io.BytesIO())
    pick, outcomes = random.Random(0), set()
    for _ in range(60):
        data = bytearray(whole.getvalue())
        for place in pick.sample(range(9, len(data)), 25):
            data[place] = pick.choice(b"0123456789 .-/")
        try:
            outcomes.add(sb.check_derivation(bytes(data)).status)
        except sb.BellmanError:
            outcomes.add("refused")
    assert outcomes == {3, "refused"}


def test_marks_bullets_and_notes_are_no_part_of_a_formula(tmp_path):
    item = r"\begin{itemize}\item $-1 + 2 = 1$"
    body = (
        r"We have that $0.5 \cdot 4 = 2$\footnote{$x$ is free.} and also that $1e-3 = 0.001$."
        + item * 4
        + r"\end{itemize}" * 4
        + r"\begin{align*} 3 + 3 &= 6 && -1 \\ 2 + 2 &= 4 && +1 \end{align*}"
    )
    preamble = r"\documentclass{article}\usepackage{amsmath}"
    source = rf"{preamble}\begin{{document}}{body}\end{{document}}"
    found = verdicts(by_tex(source, tmp_path))
    assert found.count("proved") == 5 and set(found) == {"proved", "unread"}
