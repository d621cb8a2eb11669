"""Assignments and marks. Every expected value is worked by hand, from the equations beside it."""

import pytest

import symbolic_bellman as sb
from symbolic_bellman.grading.mistakes import MISTAKES

# V(a) = 5/2 + V(a)/4 + V(b)/4 and V(b) = 6 + V(a)/8, so V = (128/23, 154/23).
# V*(a) = 4 + V*(b)/2, so V* = (112/15, 104/15). The sweeps are (5/2, 6), then (37/8, 101/16).
MODEL = """
models:
  walk:
    terminal: [end]
    discount: gamma
    transitions:
      - [a, stay, a, 1, 1]
      - [a, go, b, 1, 4]
      - [b, go, a, 0.25, 0]
      - [b, go, end, 0.75, 8]
    policy: uniform
questions:
"""
HALF = "at: {gamma: 0.5}"
V_A, Q_GO = f"ask: V, state: a, {HALF}", f"ask: Q, state: a, action: go, {HALF}"
SWEEP = f"ask: sweep, k: 2, state: a, {HALF}"
RETURN = "ask: return, rewards: [2, 4, 8], discount: 0.5"
LEARN = "discount: 0.5, step_size: 0.5, state: s"


@pytest.fixture
def assignment(tmp_path):
    def load(*questions, top=""):
        path = tmp_path / "assignment.yaml"
        path.write_text(top + MODEL + "".join(f"  - {{{q}}}\n" for q in questions), "utf-8")
        return sb.load_assignment(path)

    return load


def marks(assignment, *answers):
    submission = {f"q{n}": answer for n, answer in enumerate(answers, 1)}
    return sb.grade(assignment, {"student": submission}).results[0].marks


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        (V_A, "128/23", "5.5"),
        (V_A, "(20 + 24γ)/(8 - 4γ - γ²) = 5.57", "(20 + 20γ)/(8 - 4γ - γ²)"),
        ("ask: V, state: a", "(20 + 24γ)/(8 - 4γ - γ²)", "128/23"),
        (f"ask: V, {HALF}", {"b": "154/23", "a": 5.57}, [6.70, 5.57]),
        (f"{V_A}, policy: {{a: stay}}", "2", "128/23"),
        (f"ask: V, {HALF}", "- V(a) = 5.57\n- V(b) = 6.70", "-5.57\n-6.70"),
        (f"{V_A}, decimals: 3", "5.565", "5.57"),
        (f"{V_A}, tolerance: 0.1", "5.5", "5.4"),
        (f"{V_A}, exact: true", "256/46", "5.565"),
        (Q_GO, "169/23", "7"),
        (f"ask: Q, state: a, {HALF}", "87/23, 169/23", "169/23, 87/23"),
        (f"ask: V*, state: a, {HALF}", "7.47", "7.4"),
        (f"ask: Q*, state: a, action: stay, {HALF}", "71/15", "112/15"),
        (f"ask: policy, state: a, {HALF}", "π(a) = go", "stay"),
        (f"ask: policy, {HALF}", {"a": "go", "b": "go"}, "a: go or stay"),
        # Staying is best when 1/(1 − γ) ≥ (4 + 6γ)/(1 − γ²/4), or 23γ² − 8γ − 12 ≥ 0.
        ("ask: threshold", "(4 + 2√73)/23", "0.5"),
        ("ask: threshold, state: a, action: stay", "γ > 0.917", "γ < 0.917"),
        (SWEEP, "4.625", "4.7"),
        (f"{SWEEP}, optimal: true", "7", "4.625"),
        (f"{SWEEP}, in_place: true", "301/64", "4.625"),
        (f"ask: sweep, k: 1, start: 4, state: a, {HALF}", "4.5", "2.5"),
        (RETURN, "2 + 4γ + 8γ² = 6", "7"),
        ("ask: return, rewards: [2], tail: [1]", "2 + γ/(1-γ)", "2 + 1/(1-γ)"),
        (f"ask: td, experience: [[s, 2, t]], start: {{t: 4}}, {LEARN}", "2", "1"),
        (
            f"ask: sarsa, experience: [[t, x, 8, u, x], [s, x, 2, t, y]], action: x, {LEARN}",
            "1",
            "2",
        ),
        (
            f"ask: q-learning, experience: [[t, x, 8, u], [s, x, 2, t]], action: x, {LEARN}",
            "2",
            "1",
        ),
        (
            "ask: monte-carlo, experience: [[[s, 2], [t, 4]], [[s, 8]]], discount: 0.5, state: s",
            "6",
            "4",
        ),
        ("ask: formula, formula: 1 - p, assume: 0 < p < 1, text: Find it.", "|p - 1|", "p"),
    ],
)
def test_every_kind_of_question(assignment, question, right, wrong):
    own = assignment(f"{question}, points: 3")
    (good,), (bad,) = marks(own, right), marks(own, wrong)
    assert (good.verdict, good.points, good.review) == ("correct", 3, False), good
    assert (bad.verdict, bad.points, bad.review) == ("incorrect", 0, False), bad
    assert "q1 (3 points)" in str(own.question_sheet())
    assert "Answer" not in str(own.question_sheet()) and "Answer" in str(own.answer_key())


def test_any_optimal_action_passes(tmp_path):
    (tmp_path / "tie.yaml").write_text(
        "models: {m: {discount: 0.5, transitions: [[s,x,s,1,1], [s,y,s,1,1], [s,z,s,1,0]]}}\n"
        "questions: [{ask: policy}]"
    )
    own = sb.load_assignment(tmp_path / "tie.yaml")
    verdicts = [marks(own, answer)[0].verdict for answer in ("x", "y", "x or y", "z", "w")]
    assert verdicts == ["correct"] * 3 + ["incorrect", "unread"]


SLIPS = [
    (V_A, "-128/23", "the sign"),
    (V_A, "44/3", "γ was left out"),  # V(a) = 5/2 + V(a)/2 + (6 + V(a)/4)/2
    (V_A, "397/46", "γ was left out"),  # 5/2 + (128/23 + 154/23)/2
    (V_A, "64/23", "first reward"),
    (V_A, "141/46", "reward was dropped"),
    (V_A, "7.467", "the max over actions"),
    (V_A, "128/31", "self-loop"),  # V(a) = 5/2 + V(b)/4
    (V_A, "152/23", "terminal state"),  # V(b) = 6 + 3 + V(a)/8
    (V_A, "104/23", "transposed"),  # V(a) = 5/2 + V(a)/4 + V(b)/8, V(b) = 6 + V(a)/4
    (V_A, "4.625", "not converged"),
    (Q_GO, "128/23", "V was given"),
    (f"ask: V*, state: a, {HALF}", "128/23", "averaged"),
    (SWEEP, "301/64", "done in place"),  # 5/2 + (5/2 + 101/16)/4
    (f"{SWEEP}, in_place: true", "4.625", "were synchronous"),
    (SWEEP, "2.5", "too few"),
    (SWEEP, "335/64", "too many"),  # 5/2 + (37/8 + 101/16)/4
    (RETURN, "14", "γ was left out"),
    (RETURN, "3", "first reward"),
    ("ask: V, state: a", "γ(20 + 24γ)/(8 - 4γ - γ²)", "first reward"),
]


@pytest.mark.parametrize(("question", "answer", "words"), SLIPS)
def test_a_known_mistake_is_named(assignment, question, answer, words):
    (mark,) = marks(assignment(question), answer)
    assert mark.points == 0 and words in mark.mistake and mark.mistake in mark.message


def test_every_known_mistake_has_a_case():
    assert all(any(words in name for *_, words in SLIPS) for name in MISTAKES)


@pytest.mark.parametrize("answer", ["17", "0.123", "1/(1-γ)"])
def test_no_mistake_is_named_when_none_fits(assignment, answer):
    (mark,) = marks(assignment(V_A), answer)
    assert (mark.verdict, mark.mistake) == ("incorrect", "")


@pytest.mark.parametrize(
    ("questions", "slip", "follows", "does_not"),
    [
        (["ask: V, state: a", V_A], "9/(1-γ)", "18", "9"),
        ([f"ask: V, state: b, {HALF}", Q_GO], "10", "9", "10"),  # 4 + 10/2
        ([f"ask: sweep, k: 1, {HALF}", SWEEP], "[5, 5]", "5", "6"),  # 5/2 + (5 + 5)/4
        ([f"ask: V*, {HALF}", f"ask: policy, state: a, {HALF}"], "[20, 2]", "stay", "stay, go"),
    ],
)
def test_a_slip_costs_once(assignment, questions, slip, follows, does_not):
    own = assignment(*questions)
    first, second = marks(own, slip, follows)
    assert (first.points, second.points, second.verdict) == (0, 1, "follow-through")
    assert "q1" in second.message
    assert marks(own, slip, does_not)[1].points == 0
    assert marks(own, "", follows)[1].points == 0
    assert marks(assignment(*questions, top="follow_through: no"), slip, follows)[1].points == 0


def test_a_wrong_answer_given_twice_is_no_follow_through(assignment):
    assert [mark.points for mark in marks(assignment(V_A, V_A), "17", "17")] == [0, 0]


def test_the_key_is_withheld_unless_asked_for(assignment, tmp_path):
    for top, shown in (("", False), ("show_key: true", True)):
        sb.grade(assignment(V_A, top=top), {"s": {"q1": "17"}}, tmp_path / "out")
        written = "".join(path.read_text("utf-8") for path in tmp_path.glob("out/**/?*.*"))
        assert ("128/23" in written) == shown and (shown or "5.56" not in written)


def test_blank_costs_its_points_but_unread_or_missing_goes_to_a_person(assignment):
    found = marks(assignment(V_A, V_A, V_A), " ", "see my notes")
    assert [(m.verdict, m.review) for m in found] == [("blank", False), *[("unread", True)] * 2]


V, G = r"v_\pi(s)", r"E_\pi[G_t | S_t = s]"
SPLIT = r"E_\pi[R_{t+1} + \gamma G_{t+1} | S_t = s]"
TOWER = r"E_\pi[R_{t+1} + \gamma v_\pi(S_{t+1}) | S_t = s]"
SUMS = r"\sum_a \pi(a|s) \sum_{s',r} p(s',r|s,a) [r + \gamma v_\pi(s')]"
NO_GAMMA = SPLIT.replace(r"\gamma", "")


def proof(options=""):
    claim = f"{V} = {SUMS}".replace("'", "''")
    return f"ask: proof, points: 4, claim: '{claim}', {options}"


def chain(*sides):
    return "$$" + "\n= ".join(sides) + "$$\n"


WHOLE = chain(V, G, SPLIT, TOWER, SUMS)


@pytest.mark.parametrize(
    ("options", "text", "points", "review", "words"),
    [
        ("", WHOLE, 4, False, "complete"),
        ("", chain(SUMS, TOWER, SPLIT, G, V), 4, False, "complete"),
        ("", f"We show {chain(V, SUMS)} as follows. {WHOLE}", 4, False, "complete"),
        ("", chain(V, SUMS), 0, False, "only stated"),
        ("", chain(V, G, SUMS), 1, False, "line 3 uses what is to be proved"),  # 1 of 1 + 3
        ("may_use: [Bellman equation]", chain(V, G, SUMS), 4, False, "complete"),
        ("leap: 2", WHOLE, 2, False, "line 4 is too large a leap"),  # 3 of 3 + 3
        ("forbid: return recursion", WHOLE, 2, False, "line 3 uses"),
        ("", chain(V, G, SPLIT), 1.6, True, "could not see"),  # 2 of 2 + 3
        ("", chain(V, G, NO_GAMMA, TOWER, SUMS), 2, False, "line 3 is false"),  # 2 of 4
        ("", chain(V, G, r"\oint x", TOWER, SUMS), 1.14, True, "line 3 could not be checked"),
        ("", chain("1 + 1", "2"), 0, True, "could not see"),
        ("", "It is obvious.", 0, True, "no steps"),
    ],
)
def test_proofs(assignment, options, text, points, review, words):
    (mark,) = marks(assignment(proof(options)), text)
    assert (mark.points, mark.review) == (points, review) and words in mark.message, mark


def test_feedback_on_a_faulty_proof_shows_its_steps(assignment):
    (mark,) = marks(assignment(proof()), chain(V, G, NO_GAMMA))
    assert "REFUTED" in mark.details


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("ask: W", "unknown `ask`"),
        ("ask: V, sate: a", 'did you mean "state"'),
        ("ask: V, state: z", "unknown state"),
        ("ask: V, model: run", "unknown model"),
        ("ask: V, points: -1", "points"),
        ("ask: V, id: Q1", "two questions"),
        ("ask: V, id: '?'", "an id needs"),
        ("ask: V, at: {delta: 1}", "delta"),
        ("ask: V, decimals: 2, exact: true", "only one of"),
        ("ask: V, exact: maybe", "true or false"),
        ("ask: V*", "depends on the symbols"),
        ("ask: Q, state: end", "terminal"),
        ("ask: sweep", "needs `k`"),
        (f"ask: threshold, {HALF}", "with a symbol"),
        ("ask: return, rewards: [1], discount: 2", "from 0 to 1"),
        ("ask: td, experience: [[s, 1, t]], state: z", "says nothing"),
        ("ask: formula, formula: 1/(", ""),
        ("ask: proof, claim: 1 = 2", "the claim is refuted"),
        ("ask: proof, claim: 1 = 1, forbid: magic", "unknown rule"),
        ("ask: [V", "not valid YAML"),
    ],
)
def test_a_bad_question_gives_its_file_and_line(assignment, question, words):
    with pytest.raises(sb.BellmanError) as caught:
        assignment(V_A, question)
    assert f"assignment.yaml:{MODEL.count(chr(10)) + 2}: " in str(caught.value)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("title: None\n", "bad.yaml: the assignment has no questions"),
        ("title: x\nmodels: {m: gone.yaml}\n", "bad.yaml:2: there is no model file"),
        ("title: x\nmodels: {m: {discount: 2}}\n", "bad.yaml:2: "),
        ("title: x\nquestion: []\n", "bad.yaml:2: unknown key"),
    ],
)
def test_a_bad_assignment(tmp_path, text, words):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(sb.BellmanError, match=words):
        sb.load_assignment(tmp_path / "bad.yaml")


@pytest.mark.parametrize(
    ("submissions", "totals"), [("submissions", [18, 6.21, 11]), ("class.csv", [18, 9, 10, 1.5])]
)
def test_the_sample_homework(submissions, totals):
    folder = sb.gallery() / "homework"
    book = sb.grade(folder / "assignment.yaml", folder / submissions)
    assert [result.total for result in book.results] == totals
