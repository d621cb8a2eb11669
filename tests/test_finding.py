"""Finding answers in what students hand in. The documents are model-written, the people made up."""

import csv
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import symbolic_bellman as sb

# Under the policy V = (15.5, 14.5) at γ = 0.9, from V(cool) = V(warm) + 1 and a mean of 15.
QUIZ = """
title: Week 1
models: {car: derivations/racing_car.yaml}
questions:
  - {id: 1a, ask: V, state: warm, at: {gamma: 0.9}}
  - {id: 1b, points: 2, ask: V, at: {gamma: 0.9}}
  - {id: 1c, ask: policy, state: cool, at: {gamma: 0.9}}
  - {id: '2', ask: return, rewards: [2, 4, 8], discount: 0.5}
"""
RIGHT = {"1a": "14.5", "1b": "15.5, 14.5", "1c": "fast", "2": "6"}
PLAIN = "".join(f"## {name}\n{text}\n" for name, text in RIGHT.items())
REVIEW = None


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    (path := tmp_path_factory.mktemp("quiz") / "quiz.yaml").write_text(QUIZ)
    return sb.load_assignment(path)


def saved(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def points(result):
    return [None if mark.review else mark.points for mark in result.marks]


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("question", "text", "earned"),
    [
        ("1a", r"First $V(\text{cool}) = 15.5$, so $V(\text{warm}) = 15.5 - 1 = 14.5$.", 1),
        ("1a", "It is worth 14.5. As a check, $\\gamma = 0$ gives 1.", 1),
        ("1a", r"So $V^\pi(\text{warm}) = \boxed{29/2}$, where $\gamma = 0.9$.", 1),
        ("1a", "- 14.5", 1),
        ("1a", "~~14.5~~ 13", 0),
        ("1a", "It is not $14.5$.", 0),
        ("1a", "V(cool) = 14.5", 0),
        ("1a", "Q(warm, fast) = 14.5", 0),
        ("1a", r"$-\boxed{14.5}$", 0),
        ("1a", "15", 0),
        ("1a", "Find $V(\\text{warm})$.\n\n*Your answer here*", 0),
        ("1a", "Either 14.5 or 15.5", REVIEW),
        ("1a", "V(warm) = 14.5. No, so the value is 13.", REVIEW),
        ("1a", "$V(warm) = 1 + 2 = 14.5$", REVIEW),
        ("1a", "![my working](photo.png)", REVIEW),
        ("1b", "In the order (warm, cool), $V = (14.5, 15.5)$.", 2),
        ("1b", "| s | V |\n|---|---|\n| warm | 14.5 |\n| cool | 16.5 |", 1),
        ("1b", "Cool is worth 15.5, and warm 14.5.", 2),
        ("1b", "{'cool': 15.5, 'warm': 14.5}", 2),
        ("1b", "V(warm) = 14.5", 1),
        ("1c", "It is better to go fast than slow, since slow pays 1.", 1),
        ("1c", "Fast is not optimal. The best action is slow.", 0),
        ("1c", "Fast pays 2.", REVIEW),
        ("2", "Working backwards, $G_2 = 8$, $G_1 = 8$ and $G_0 = 6$.", 1),
        ("2", r"$G_0 = \sum_k \gamma^k R_{k+1} = 2 + 2 + 2 = 6$. Without discounting it is 14.", 1),
    ],
)
def test_the_answer_among_working(quiz, tmp_path, question, text, earned):
    saved(tmp_path, {"a.md": f"## {question}\n{text}\n"})
    marks = dict(zip(RIGHT, points(sb.grade(quiz, tmp_path / "a.md").results[0]), strict=True))
    assert marks[question] == earned


# Value iteration from zero gives (2, 1) and then (3.35, 2.35). Fast is best in cool at every γ.
MORE = """
models:
  car: derivations/racing_car.yaml
  fork:
    discount: gamma
    terminal: [out]
    transitions: [[top, left, out, 1, 1], [top, right, mid, 1, 0], [mid, right, out, 1, 4]]
questions:
  - {id: one, model: car, ask: V, state: warm, at: {gamma: 0.7}}
  - {id: all, model: car, points: 2, ask: V, at: {gamma: 0.9}}
  - {id: table, model: car, points: 4, ask: sweep, k: 2, optimal: true, table: true,
     at: {gamma: 0.9}}
  - {id: policy, model: car, points: 2, ask: policy, at: {gamma: 0.9}}
  - {id: action, model: fork, ask: policy, state: top, at: {gamma: 0.5}}
  - {id: range, model: fork, ask: threshold, state: top, action: right}
  - {id: pick, ask: choice, options: [Dyna, TD learning, Planning], answer: B}
  - {id: some, points: 2, ask: choice, text: 'Which are tabular?',
     options: [Dyna, PPO, Sarsa, DQN], answer: [A, C]}
  - {id: truth, ask: choice, text: Every policy is greedy., answer: 'false'}
"""


@pytest.fixture(scope="module")
def more(tmp_path_factory):
    (path := tmp_path_factory.mktemp("more") / "more.yaml").write_text(MORE)
    return sb.load_assignment(path)


def mark_of(assignment, question, text):
    (result,) = sb.grade(assignment, {"a": {question: text}}).results
    return next(x for x in result.marks if x.question == question)


@pytest.mark.parametrize(
    ("question", "text", "earned"),
    [
        ("one", "V(warm), V(cool) = 4.5, 5.5", 1),
        ("one", "V(warm), V(cool) = 5.5, 4.5", 0),
        ("one", "V(W) = 5.5, V(C) = 4.5", 0),
        ("one", "Put y = V(warm), z = V(cool). We find y = 4.5, z = 5.5.", 1),
        ("one", "4.5 from warm, 5.5 from cool", 1),
        ("one", "V = (5.5, 4.5, 0)", 1),
        ("one", "V(warm) = 4.5. Each slow step pays 1.", 1),
        ("one", "V(warm) = 4.5. Having slept on it, 7.", REVIEW),
        ("one", "V(warm) = 4.5. Oops, ignore that.", REVIEW),
        ("one", "V(warm) = 4.5 (but I now make it 7)", REVIEW),
        ("table", "V(cool) takes 2, 3.35 and V(warm) takes 1, 2.35", REVIEW),
        ("one", "Mine is 7, Jo has 4.5", REVIEW),
        ("one", "7? or perhaps 4.5", REVIEW),
        ("one", "4.499", REVIEW),
        ("all", "V(warm)=14.5 V(cool)=15.5", 2),
        ("all", "14.5 in cool and 15.5 in warm", 0),
        ("all", "warm cool\n14.5 15.5", 2),
        ("all", "The rewards are 2 and 1. Solving, we get 15.5 and 14.5.", 2),
        ("table", "Sweep 1: 2, 1, 0\nSweep 2: 3.35, 2.35, 0", 4),
        ("table", "0 [0. 0. 0.]\n1 [2. 1. 0.]\n2 [3.35 2.35 0.]", 4),
        ("table", "cool: 0 -> 2 -> 3.35\nwarm: 0 -> 1 -> 2.35", 4),
        ("table", "k=1: cool=2, warm=1\nk=2: cool=3.35, warm=7", 3),
        ("policy", "Slow if warm, otherwise fast.", 2),
        ("policy", "Always go slow.", 1),
        ("policy", r"$\pi(fast|cool) = 1$, $\pi(slow|warm) = 1$", 2),
        ("action", "Take right rather than left.", 1),
        ("action", "Left is the right move.", 0),
        ("action", "We should give up going right.", REVIEW),
        ("action", "Right has a smaller value than left.", REVIEW),
        ("range", "Between 0.25 and 1.", 1),
        ("range", "Go right unless γ < 0.25.", 1),
        ("range", "Go right unless γ > 0.25.", REVIEW),
        ("range", "Right suffers when γ > 0.25.", REVIEW),
        ("pick", "(A) Dyna\n**(B) TD learning**\n(C) Planning", 1),
        ("pick", "B, since A and C use a model.", 1),
        ("pick", "B. Let me change to A.", REVIEW),
        ("pick", "A or B", REVIEW),
        ("some", "AC", 2),
        ("some", "A: no, B: yes, C: no, D: yes", 0),
        ("some", "Dyna is tabular. PPO is not. Sarsa is tabular.", 2),
        ("some", "All except PPO and DQN", 2),
        ("some", "Answer: A\nC\nD", REVIEW),
        ("some", "A because of its table, C by design", REVIEW),
        ("truth", "It does not hold.", 1),
        ("truth", "**True** / False", 0),
    ],
)
def test_all_of_an_answer_is_accounted_for(more, question, text, earned):
    mark = mark_of(more, question, text)
    assert (REVIEW if mark.review else mark.points) == earned, mark


def test_feedback_says_which_options_were_read(more):
    assert mark_of(more, "some", "PPO and Dyna").read_as == "A, B"


def test_working_from_rounded_values_is_right(tmp_path):
    text = QUIZ.replace("state: warm, at: {gamma: 0.9}", "state: warm, at: {gamma: 0.3}")
    own = sb.load_assignment(saved(tmp_path, {"q.yaml": text}) / "q.yaml")  # V = (37/14, 23/14)
    assert mark_of(own, "1a", "V(warm) = 1 + 0.15(2.6 + 1.6) = 1.63").points == 1


@pytest.mark.parametrize("later", ["PS: 1a should be 13.", "## Correction to 1a\n13"])
def test_a_later_correction_goes_to_a_person_with_the_answer(quiz, tmp_path, later):
    (result,) = sb.grade(quiz, saved(tmp_path, {"a.md": f"{PLAIN}\n{later}"}) / "a.md").results
    assert points(result) == [REVIEW, 2, 1, 1]
    assert "14.5" in result.marks[0].answer and "13" in result.marks[0].answer


def cell(text, output=None, **graded):
    own = {"cell_type": "markdown", "source": text, "metadata": {"nbgrader": graded}}
    shown = [{"output_type": "stream", "name": "stdout", "text": output}]
    return {**own, "cell_type": "code", "outputs": shown} if output else own


LISTS = r"""\begin{enumerate} \item \begin{enumerate} \item $14.5$ \item $15.5, 14.5$ \item fast
\end{enumerate} \item Steps: \begin{enumerate} \item Halve. \item We get $6$. \end{enumerate}
\end{enumerate}"""
EXAM = r"""\begin{questions} \question \begin{parts} \part[1] Is it $3$? \begin{solution} $14.5$
\end{solution} \part \begin{solution} \input{more} \end{solution} \part \begin{solution} Fast.
\end{solution} \end{parts} \question[1] Add $2, 4, 8$. \begin{solution} $6$ \end{solution}"""
CELLS = [
    cell("## Question 1(a)\nFind it, with $\\gamma = 0.9$."),
    cell("print(V[1])", "14.5\n"),
    cell("15.5, 14.5", solution=True, grade_id="1b"),
    cell("**Problem 1c.** Which is better, slow or fast?"),
    cell("Fast"),
    cell("## Question 2\nWhat is the return?"),
    cell("G = 6"),
]


@pytest.mark.parametrize(
    "contents",
    [
        {"a.txt": "1.\n(a) 14.5\nb) 15.5, 14.5\n(c) fast\n\n2. It is 6"},
        {
            "a.md": "# Problem 2\n1. Halve\n2. So 6\n"
            "# Problem 1\n**(a)** 14.5\n**(c)** fast\n**(b)** 15.5, 14.5"
        },
        {"a.txt": "1. a) 14.5 b) 15.5, 14.5 c) fast\n2. 6"},
        {"a.txt": "1.1 14.5\n1.2 15.5, 14.5\n1.3 fast\n2 6"},
        {"a.md": "# Q1\n(i) 14.5\n(ii) 15.5, 14.5\n(iii) fast\n# Q2\n6"},
        {"a.md": "| Q | Answer |\n|-|-|\n" + "".join(f"| {q} | {x} |\n" for q, x in RIGHT.items())},
        {
            "a.tex": "\\section{Car}\n\\subsection{Warm}\n14.5\n\\subsection{Both}\n15.5, 14.5\n"
            "\\subsection{Best}\nfast\n\\section{Sum}\n6"
        },
        {"a.tex": LISTS},
        {"main.tex": rf"\begin{{document}}{EXAM}", "more.tex": "$15.5, 14.5$", "main.pdf": "%PDF"},
        {"a.ipynb": json.dumps({"cells": CELLS})},
        {"a.html": "".join(f"<p><b>{name}:</b> {text}</p>" for name, text in RIGHT.items())},
        {
            f"q{name}.txt" if name == "2" else f"{name}.txt": f"{name}: {x}"
            for name, x in RIGHT.items()
        },
    ],
)
def test_layouts(quiz, tmp_path, contents):
    assert points(sb.grade(quiz, saved(tmp_path, contents), student="a").results[0]) == [1, 2, 1, 1]


@pytest.mark.parametrize("ending", ["md", "tex"])
def test_our_own_sheet_earns_nothing_until_it_is_filled_in(quiz, tmp_path, ending):
    quiz.question_sheet().save(path := tmp_path / f"a.{ending}")
    assert points(sb.grade(quiz, path).results[0]) == [0] * 4
    path.write_text(
        path.read_text("utf-8").replace("discount $0.5$.", "discount $0.5$. 6"), "utf-8"
    )
    assert points(sb.grade(quiz, path).results[0]) == [0, 0, 0, 1]


def test_an_answer_under_a_label_that_is_not_known_is_not_lost(quiz, tmp_path):
    saved(tmp_path, {"a.txt": "1a: 14.5\nand for the last one I got 6"})
    assert points(sb.grade(quiz, tmp_path / "a.txt").results[0])[2:] == [0, REVIEW]


def test_a_canvas_zip_to_its_upload(quiz, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "submissions.zip", "w") as archive:
        archive.writestr("exampleada_LATE_11_901_hw.md", PLAIN)
        archive.writestr("exampleada_LATE_11_902_plot.png", "")
        for name in ("samplebo_12_903_hw.md", "madeupcy_13_904_hw.md"):
            archive.writestr(name, PLAIN.replace("\n6", "\nsix"))
    roster = saved(
        tmp_path, {"r.csv": 'Student,ID,SIS User ID\n"Example, Ada",11,S1\nDi Test,14,S4'}
    )
    book = sb.grade(quiz, path, out := tmp_path / "out", roster=roster / "r.csv")
    assert (book.results[0].student, book.results[0].identifier) == ("Example, Ada", "S1")
    assert "Di Test" in " ".join(book.warnings)
    assert [(x["ID"], x["Week 1"]) for x in table(out / "canvas.csv")] == [("11", "5")]
    waiting = json.loads((out / "gradescope/samplebo/results.json").read_text())["tests"][3]
    assert not {"score", "status"} & waiting.keys()

    (row,) = table(out / "review.csv")
    with (out / "review.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([row, {**row, "points": "0.5"}.values()])
    sb.grade(quiz, {"someone else": RIGHT}, out)
    sb.grade(quiz, path, out)
    assert [x["Week 1"] for x in table(out / "canvas.csv")] == ["5", "4.5", "4.5"]


def test_moodle_folders_to_their_worksheet(quiz, tmp_path):
    contents = {
        "in/Ada Example_41_assignsubmission_file/hw/a.md": PLAIN,
        "in/Ada Example_41_assignsubmission_onlinetext/onlinetext.html": "<p>It is attached.</p>",
    }
    sb.grade(quiz, saved(tmp_path, contents) / "in", tmp_path / "out")
    (row,) = table(tmp_path / "out/moodle.csv")
    assert (row["Identifier"], row["Grade"]) == ("Participant 41", "5")


def test_each_member_of_a_gradescope_group_is_a_student(quiz, tmp_path):
    members = (
        "submission_1:\n  :submitters:\n  - {':name': A, ':sid': 7}\n  - {':name': B, ':sid': 8}"
    )
    saved(tmp_path, {"submission_metadata.yml": members, "submission_1/a.md": PLAIN})
    found = [(x.student, x.identifier, x.total) for x in sb.grade(quiz, tmp_path).results]
    assert found == [("A", "7", 5), ("B", "8", 5)]


def test_columns_go_by_evidence_and_the_latest_attempt_stands(quiz, tmp_path):
    export = (
        "name,id,attempt,701: The return?,1.0,702: Read this.,0.0,703: V(warm)?,1.0\n"
        "A,5,2,6,0,,0,[LaTeX: \\frac{29}{2}] (https://example.invalid/equation_images/x),0\n"
        "A,5,1,7,0,,0,1,0\n"
    )
    (result,) = sb.grade(quiz, saved(tmp_path, {"a.csv": export}) / "a.csv").results
    assert points(result) == [1, REVIEW, REVIEW, 1]


@pytest.mark.skipif(sys.platform == "win32", reason="it runs under bash")
def test_the_autograder_runs_from_its_zip(quiz, tmp_path):
    sb.write_autograder(quiz, tmp_path / "a.zip", "after_due_date")
    zipfile.ZipFile(tmp_path / "a.zip").extractall(source := tmp_path / "source")
    metadata = json.dumps({"users": [{"name": "A", "email": "a@example.invalid"}]})
    contents = {
        "submission/a.md": PLAIN,
        "submission_metadata.json": metadata,
        "results/results.json": "",
    }
    (source / "venv").symlink_to(Path(sys.prefix))
    subprocess.run(["bash", source / "run_autograder", saved(tmp_path, contents)], check=True)
    results = json.loads((tmp_path / "results/results.json").read_text())
    assert (results["score"], results["visibility"]) == (5, "after_due_date")
    assert "python-flint" in (source / "requirements.txt").read_text()
