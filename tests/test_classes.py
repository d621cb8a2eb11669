"""A whole class: exports and folders in, files out. All students are made up."""

import csv
import datetime
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import openpyxl
import pytest

import symbolic_bellman as sb
from symbolic_bellman import limits

QUIZ = """
questions:
  - {id: q1, ask: return, rewards: [1, 1], discount: 0.5, text: What is the return?}
  - {id: q2, ask: formula, formula: 10/11, points: 2, text: 'Find $V$ when $p = 1$.'}
"""


@pytest.fixture
def grade(tmp_path):
    def run(submissions, *arguments, quiz=QUIZ, **options):
        (tmp_path / "quiz.yaml").write_text(quiz)
        return sb.grade(tmp_path / "quiz.yaml", submissions, *arguments, **options)

    return run


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return save


def verdicts(book):
    return [[mark.verdict for mark in result.marks] for result in book.results]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


EXPORTS = {
    "plain": "student,q1,q2\nStudent É,1.5,0.91\nStudent B,2,\n",
    "canvas": "name,id,section,attempt,812: Sum it,1.0,813: Solve it,2.0,n correct,score\n"
    "Student É,71,A,1,<p>1.5</p>,0,<p>&asymp;&nbsp;0.91</p>,0,0,0\nStudent B,72,A,1,2,0,,0,0,0\n",
    "moodle": "Last name,First name,ID number,Question 1,Response 1,Question 2,Response 2\n"
    "É,Student,,Sum it,1.5,Solve it,0.91\nB,Student,,Sum it,2,Solve it,-\n",
    "forms": "Timestamp,Your name,Find V when p = 1.,What is the return?\n"
    "1/2/2027 9:00,Student É,0.91,1.5\n1/2/2027 9:05,Student B,,2\n",
    "excel": "Quiz 1;;\r\n;;\r\n NAME ;Q 2;Q 1\r\nStudent É;0,91;1,5\r\n;;\r\nStudent B;;2\r\n",
    "labelled": "Name,Q1: sum,Q1 [Score],Question 2: solve\nStudent É,1.5,0,0.91\nStudent B,2,0,\n",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("kind", EXPORTS)
def test_exports(grade, saved, kind, encoding):
    book = grade(saved("class.csv", EXPORTS[kind], encoding))
    assert [(r.student, r.total) for r in book.results] == [("Student É", 3), ("Student B", 0)]
    assert verdicts(book)[1] == ["incorrect", "blank"]


def test_a_workbook_and_what_a_spreadsheet_does_to_answers(grade, tmp_path):
    book = openpyxl.Workbook()
    rows = [["A", 1.5, 10 / 11], ["B", datetime.date(2027, 3, 2), "10-Nov"], ["C", "3/2", 0.8]]
    for row in [["Quiz"], [], ["Name", "q1", "q2"], *rows]:
        book.active.append(row)
    book.save(path := tmp_path / "class.xlsx")
    assert verdicts(grade(path)) == [["correct"] * 2, ["unread"] * 2, ["correct", "incorrect"]]
    # 0.80 is right for 0.801, and a workbook keeps it as 0.8.
    assert verdicts(grade(path, quiz=QUIZ.replace("10/11", "0.801")))[2][1] == "unread"


def test_duplicates_and_unmatched_columns_are_reported(grade, saved):
    book = grade(saved("class.csv", "name,id,q1,Score 2\nA,1,1.5,1\nA,2,1.5,1\nB,1,2,1\n"))
    unmatched, absent, twice = book.to_dict()["warnings"]
    assert unmatched.endswith("Score 2") and "q2" in absent and twice.endswith(": 1")
    assert [row[1] for row in verdicts(book)] == ["unread"] * 3


def test_rows_that_are_no_students_are_reported(grade, saved):
    book = grade(saved("class.csv", "name,q1,q2\n-,-,-\nTotal,3,1\nA,1.5,0.91\n"))
    assert verdicts(book) == [["correct", "correct"]]
    assert book.warnings[0].endswith("Total")


@pytest.mark.parametrize("row", ["B,1,5,0.91", "B,1,5,", "B,1.5"])
def test_a_row_whose_cells_may_have_slid_goes_to_a_person(grade, saved, row):
    book = grade(saved("class.csv", f"name,q1,q2\nA,1.5,0.91\n{row}\n"))
    assert verdicts(book) == [["correct"] * 2, ["unread"] * 2]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,q1,Q1\nA,1,2\n", "class.csv:1: it is not clear which column"),
        ("name,mark\nA,1\n", "no header row names a question"),
        ("name,q1,q2\n", "no submissions"),
        ("", "class.csv: no header row"),
    ],
)
def test_bad_exports(grade, saved, text, words):
    with pytest.raises(sb.BellmanError, match=words):
        grade(saved("class.csv", text))


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "q1: 1.5\nQuestion 2) 10/11"),
        ("a.txt", "Q1\r\n3/2\r\n\r\nQ2\r\nWith p = 1 it is easy.\r\nAnswer: 0,91\r\n"),
        ("a.md", "## Q1 (1 point)\nThe return is $1.5$.\n\n---\n## 2. Solve\n$$10/11$$<!-- 3 -->"),
        ("a.md", "## q1: 1.5\n**Problem 2.** So $\\boxed{0.91}$ by $p = 1$."),
        ("a.tex", "\\section*{q1 (1 point)} $1.5$ % or 2\n\\item[q2] $0.91$\n\\end{enumerate}"),
        ("a.ipynb", notebook(("markdown", "# q1\n$1.5$"), ("markdown", "# q2\n0.91"))),
        ("a.yaml", "Q1: 1.5\nq2: 0,91"),
        ("a.json", '{"q1": 1.5, "q2": "10/11"}'),
        ("a_12_assignsubmission_file/work.txt", "q1: 1.5\nq2: 0.91"),
    ],
)
def test_files_in_a_folder(grade, saved, tmp_path, name, text):
    saved(f"in/{name}", text)
    assert verdicts(grade(tmp_path / "in")) == [["correct"] * 2]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "## q1\nIt is 1.5 or 2"),
        ("a.md", "## q1\n$1.5$ less a bit"),
        ("a.txt", "q1: 1.5\nq1: 2"),
        ("a.txt", "no labels"),
        ("a.ipynb", notebook(("markdown", "# q1"), ("code", "1.5"))),
    ],
)
def test_an_unclear_file_goes_to_a_person(grade, saved, name, text):
    assert grade(saved(name, text)).results[0].marks[0].review


def test_a_number_means_the_id_before_the_place(grade, saved):
    later = QUIZ.replace("q2", "q3").replace("q1", "q2")
    book = grade(saved("a.txt", "Question 2: 1.5\nQuestion 3: 0.91"), quiz=later)
    assert verdicts(book) == [["correct"] * 2]
    book = grade(saved("a.txt", "1.\n2\n2. 0.91"), quiz=QUIZ.replace("id: q", "id: "))
    assert verdicts(book) == [["incorrect", "correct"]]


def test_a_broken_submission_costs_only_itself(grade, saved, tmp_path):
    broken = {"b.yaml": "q1: [", "c.ipynb": "{", "d.pdf": "%PDF", "e.txt": "\0", "f/g.png": ""}
    broken["h.md"] = "x" * (limits.SUBMISSION_BYTES + 1)
    for name, text in {"a.txt": "q1: 9^9^9^9\nq2: 0.91", **broken}.items():
        saved(f"in/{name}", text)
    book = grade(tmp_path / "in", tmp_path / "out")
    assert verdicts(book) == [["unread", "correct"], *[["unread"] * 2] * 6]
    reviews = rows_of(tmp_path / "out/review.csv")
    assert len(reviews) == 1 + 13 and reviews[2][5].startswith("b.yaml:")


class Trap(str):
    """An answer that does what no real one is known to."""

    def strip(self, *_):
        if self == "crash":
            os._exit(1)
        return str(10**10**9)  # Python runs no signal handler, and no other thread, meanwhile


def many(count):
    """Every third student has q2 wrong."""
    return {f"s{n}": {"q1": "1.5", "q2": "0.91" if n % 3 else n} for n in range(count)}


def totals(count):
    return [3 if n % 3 else 1 for n in range(count)]


@pytest.mark.parametrize("trap", ["endless", "crash"])
@pytest.mark.parametrize("threads", [0, 2])
def test_a_submission_that_hangs_or_dies_costs_only_itself(grade, monkeypatch, trap, threads):
    monkeypatch.setattr(limits, "SUBMISSION_SECONDS", 1.5)
    with ThreadPoolExecutor(threads) if threads else nullcontext() as executor:
        book = grade(many(20) | {"s1": {"q1": Trap(trap)}}, executor=executor)
    assert [result.total for result in book.results] == [1, 0, *totals(20)[2:]]
    assert verdicts(book)[1] == ["unread"] * 2 and book.status == 3


def test_an_executor_that_has_stopped_gives_no_marks(grade):
    with ThreadPoolExecutor(1) as executor:
        pass
    with pytest.raises(sb.BellmanError, match="stopped"):
        grade(many(2), executor=executor)


def test_any_executor_gives_the_same_marks(grade):
    with ThreadPoolExecutor(2) as threads:
        for options in ({}, {"jobs": 2}, {"executor": threads}):
            assert [result.total for result in grade(many(50), **options).results] == totals(50)


def test_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    files = [sb.gallery() / "homework" / name for name in ("assignment.yaml", "class.csv")]
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=1, **options) as cluster,
        cluster.get_client() as client,
    ):
        book = sb.grade(*files, executor=client.get_executor())
    assert book.to_dict() == sb.grade(*files).to_dict()


def test_the_files_of_a_class(grade, tmp_path):
    out = tmp_path / "out"
    book = grade({"A": {"q1": "2", "q2": "0.91"}, "a": {"q1": "2", "q2": "?"}}, out, keep=False)
    assert book.results == [] and book.status == 3
    assert rows_of(out / "gradebook.csv") == [
        ["student", "id", "q1", "q2", "total", "needs review", "feedback"],
        ["A", "", "0", "2", "2", "", "feedback/A.md"],
        ["a", "", "0", "0", "0", "q2", "feedback/a-2.md"],
    ]
    assert "Total: 2 / 3" in (out / "feedback/A.md").read_text("utf-8")
    assert "γ was left out (2)" in (out / "summary.md").read_text("utf-8")


def test_gradescope_results(grade, tmp_path):
    grade({"A": {"q1": "2", "q2": "0.91"}}, tmp_path / "out")
    tests = json.loads((tmp_path / "out/results.json").read_text())["tests"]
    found = [(test["name"], test["score"], test["max_score"], test["status"]) for test in tests]
    assert found == [("q1", 0, 1, "failed"), ("q2", 2, 2, "passed")]
    assert "γ was left out" in tests[0]["output"] and tests[0]["output_format"] == "text"


def test_student_text_stays_text(grade, tmp_path):
    texts = [
        "=SUM(A1)",
        " +A1?",
        "-A1?",
        "@x",
        "a;=B1",
        "../../up",
        "CON",
        "<b>x</b> [y](z)",
        "\ud800",
    ]
    grade({text: {"q1": text, "q2": text} for text in texts}, out := tmp_path / "deep/out")
    for row in rows_of(out / "gradebook.csv") + rows_of(out / "review.csv"):
        pieces = (piece.strip() for cell in row for piece in cell.split(";"))
        assert not any(piece.startswith(tuple("=+-@")) for piece in pieces)
    pages = sorted(tmp_path.glob("**/feedback/*"))
    assert len(pages) == len(texts) and {page.parent for page in pages} == {out / "feedback"}
    assert all(page.stem.replace("-", "").isalnum() and page.stem != "CON" for page in pages)
    assert not any(mark in page.read_text("utf-8") for page in pages for mark in ("<b>", "]("))


def test_nothing_of_the_users_is_overwritten(grade, saved, tmp_path):
    export = saved("one/gradebook.csv", EXPORTS["plain"])
    folder = saved("two/feedback/a.txt", "q1: 1.5").parent
    notes = saved("three/summary.md", "My own notes").parent
    grade(export)
    before = contents(tmp_path)
    places = [(export, export.parent), (folder, folder), (folder, folder / "out")]
    for source, output in [*places, (folder, folder.parent), (export, notes), (export, export)]:
        with pytest.raises(sb.BellmanError):
            grade(source, output)
    assert contents(tmp_path) == before


def test_nothing_is_half_written(grade, tmp_path, monkeypatch):
    grade(many(3), out := tmp_path / "out")
    grade(many(2), out)
    before = contents(out)
    assert sorted(page.name for page in out.glob("feedback/*")) == ["s0.md", "s1.md"]

    def interrupted():
        yield from many(5).items()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grade(interrupted(), out)
    rename = Path.rename

    def locked(path, target):
        if path == out / "review.csv":
            raise PermissionError(13, "it is open elsewhere")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", locked)
    with pytest.raises(sb.BellmanError, match="open elsewhere"):
        grade(many(5), out)
    assert contents(out) == before


def test_an_open_quotation_does_not_swallow_later_students(tmp_path):
    (export := tmp_path / "class.csv").write_text('name,q1\nfirst,1\nsecond,"2\nthird,3\n')
    with pytest.raises(sb.BellmanError, match="class.csv:3: a quotation mark"):
        sb.grade("derivations/homework/assignment.yaml", export)


def edit(path, student, **changes):
    """As a German spreadsheet would save it."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    next(row for row in rows if row["student"] == student).update(changes)
    with path.open("w", encoding="cp1252", errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys([*rows[0], *changes])), delimiter=";")
        writer.writeheader()
        writer.writerows(reversed(rows))


CLASS = {"A": {"q1": "2", "q2": "0.91"}, "B": {"q1": "1.5", "q2": "see my drawing"}}


def test_what_a_person_decides_holds_in_every_later_grading(grade, tmp_path):
    grade(CLASS, out := tmp_path / "out")
    edit(out / "gradebook.csv", "A", q1="0,25", late="yes")
    edit(out / "review.csv", "B", points="1,5", comment="Nearly right")
    for _ in range(3):
        book = grade(CLASS, out)
        assert [result.total for result in book.results] == [2.25, 2.5] and book.status == 0
    assert "Nearly right" in (out / "feedback/B.md").read_text("utf-8")
    assert [path.name for path in out.glob("kept/*")] == ["1"]
    assert [row[-1] for row in rows_of(out / "gradebook.csv")] == ["late", "yes", ""]
    edit(out / "review.csv", "A", points="")
    edit(out / "gradebook.csv", "B", q2="2")
    assert [result.total for result in grade(CLASS, out).results] == [2, 3]


def test_a_decision_on_an_answer_that_has_changed_goes_back_to_a_person(grade, tmp_path):
    grade(CLASS, out := tmp_path / "out")
    edit(out / "review.csv", "B", points="1.75")
    grade(CLASS, out)
    mark = grade(CLASS | {"B": {"q1": "1.5", "q2": "7"}}, out).results[1].marks[1]
    assert (mark.points, mark.review) == (0, True) and "1.75" in mark.message
    assert "1.75" in (out / "review.csv").read_text("utf-8")


@pytest.mark.parametrize(("points", "words"), [("half", "not a number"), ("1", "both")])
def test_an_unclear_decision_stops_the_grading(grade, tmp_path, points, words):
    grade(CLASS, out := tmp_path / "out")
    edit(out / "review.csv", "B", points=points)
    edit(out / "gradebook.csv", "B", q2="2")
    before = contents(out)
    with pytest.raises(sb.BellmanError, match=words):
        grade(CLASS, out)
    assert contents(out) == before


@pytest.mark.parametrize("has_record", [True, False])
def test_grading_again_loses_no_file_of_a_persons(grade, saved, tmp_path, has_record):
    grade(CLASS, out := tmp_path / "out")
    names = ["feedback/B.md", "feedback/notes.txt", "results.json", "gradescope/A/scan.txt"]
    for name in names:
        saved(f"out/{name}", f"my {name}")
    if not has_record:
        (out / ".grading/record.json").unlink()
    grade({"C": CLASS["A"]}, out)
    assert {f"my {name}".encode() for name in names} <= {*contents(out).values()}
    assert (out / "feedback/A.md").exists() != has_record
