"""The questions that courses ask. Each key is worked out without the package."""

import pytest
import yaml

import symbolic_bellman as sb

# Selling pays 1. Buying the tenth item pays 100, and ends.
SHELF = [[n, "sell", max(n - 1, 0), 1, int(n > 0)] for n in range(10)]
SHELF += [[n, "buy", n + 1, 1, 100 * (n == 9)] for n in range(1, 10)]
# Draw 2, 3 or 4, and bust at 6; or stop and take the total.
CARDS = [[n, "stop", "done", 1, n] for n in (0, 2, 3, 4, 5)]
CARDS += [
    [n, "draw", n + card if n + card < 6 else "done", "1/3", 0]
    for n in (0, 2, 3, 4, 5)
    for card in (2, 3, 4)
]
PAYS = {-2: 10, 2: 50}
CHAIN = [
    [n, action, n + move, chance, PAYS.get(n + move, -5)]
    for n in (-1, 0, 1)
    for action, left in (("a1", "0.8"), ("a2", "0.7"))
    for move, chance in ((-1, left), (1, f"1 - {left}"))
]
BANDIT = [["s", "left", "t", "p", 1], ["s", "left", "t", "1-p", 3]]
BANDIT += [["s", "right", "t", "q", 0], ["s", "right", "t", "1-q", 10]]
MODELS = {
    "shelf": {"discount": 1, "terminal": [10], "transitions": SHELF},
    "cards": {"discount": 1, "terminal": ["done"], "transitions": CARDS},
    "chain": {"discount": 1, "terminal": [-2, 2], "transitions": CHAIN},
    "bandit": {"discount": 1, "terminal": ["t"], "transitions": BANDIT},
    "loops": "derivations/two_loops.yaml",
    "car": "derivations/racing_car.yaml",
    "wait": {"discount": 1, "terminal": ["T"], "transitions": [
        ["a", "left", "a", 1, 0], ["a", "right", "b", 1, 0], ["a", "out", "T", 1, 1],
        ["b", "left", "a", 1, 0], ["b", "right", "T", 1, 1],
    ]},
}  # fmt: skip
START = "{0: draw, 2: stop, 3: draw, 4: stop, 5: draw}"
LOOPS = "model: loops, state: top, at: {gamma: 0.5}"
V_FROM_Q = r"ask: equation, claim: 'v_*(s) = \max_a q_*(s,a)'"
Q_FROM_V = r"ask: equation, claim: 'q_*(s,a) = \sum_{s'',r} p(s'',r|s,a) [r + \gamma v_*(s'')]'"
FACTS = (
    r"ask: choice, options: ['$V^\pi(s) \le V^*(s)$', '$Q^\pi(s,a) \le V^\pi(s)$', '$Q^*(s,a) "
    r"\le V^*(s)$']"
)
NOISE = r"ask: counterexample, claim: '(p/2 + 1/4) r \le p r', assume: 0 <= p <= 1"
GREEDY = r"ask: counterexample, claim: 'V^\pi(s) = \max_a Q^\pi(s,a)'"
TABLE = (
    "| state | action | next state | probability | reward |\n|-|-|-|-|-|\n| s | x | s | 1 | 1 |\n"
)
REVIEW = None


@pytest.fixture
def assignment(tmp_path):
    def load(question, **top):
        entry = yaml.safe_load(f"{{{question}}}")
        models = {name: MODELS[name] for name in [entry.get("model")] if name}
        (path := tmp_path / "a.yaml").write_text(
            yaml.safe_dump({"models": models, "questions": [entry], **top}, sort_keys=False)
        )
        return sb.load_assignment(path)

    return load


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        # V_H(3) is 1, 2, 3, 3, 4, 4, 100, 100, 101, 101, 102, 102.
        ("ask: V*, model: shelf, state: 3, horizon: 9", {"101": 1, "100": 0}),
        ("ask: policy, model: shelf, state: 3, horizon: 7", {"buy": 1, "sell": 0}),
        ("ask: policy, model: shelf, state: 3, horizon: 3", {"buy": 0, "sell": 1}),
        (
            "ask: threshold, model: shelf, state: 3, reaches: 10, horizon: 12",
            {
                "H >= 7": 1,
                "H > 6": 1,
                "7 to 12": 1,
                "7, 8, ...": 1,
                "H > 7": 0,
                "7, 8": 0,
                "It takes seven purchases, so $H \\ge 7$.": 1,
            },
        ),
        # V = 2, 2, 0, 4, 0, and the improved policy draws only at 0.
        (
            f"ask: improve, model: cards, policy: {START}",
            {"draw, stop, stop, stop, stop": 1, START: 0.6},
        ),
        # V_1 = 7, −5, 11.5, and V_2 = 6, 3.35, 8.
        ("ask: policy, model: chain, k: 2", {"a1, a2, a2": 1, "a1, a1, a2": 2 / 3}),
        ("ask: sweep, model: chain, k: 2, state: 0, action: a1", {"2.9": 1, "3.35": 0}),
        ("ask: sweep, model: chain, k: 2, state: 0, of: Q", {"2.9, 3.35": 1, "2.9, 3": 0.5}),
        (
            "ask: sweep, model: chain, k: 2, table: true",
            {
                "7, -5, 11.5\n6, 3.35, 8": 1,
                "V_1 = (7, -5, 11.5) and V_2 = (6, 3, 8)": 5 / 6,
                "| k | -1 | 0 | 1 |\n|-|-|-|-|\n| 1 | 7 | -5 | 11.5 |\n| 2 | 6 | 3.35 | 8 |": 1,
            },
        ),
        (
            V_FROM_Q,
            {
                r"v_*(x) = \max_b q_*(x,b)": 1,
                r"\max_a Q^*(s,a)": 1,
                "v_*(s) = v_*(s)": 0,
                r"Let $v_*(s) = \min_a q_*(s,a)$.": 0,
                r"$v_*(s) = \min_a q_*(s,a)$, or $v_*(s) = \max_a q_*(s,a)$": REVIEW,
                r"$v_*(s) = \max_a q_*(s,a)$. It is not $v_*(s) = \min_a q_*(s,a)$.": 1,
                r"v_*(s) = \sum_a q_*(s,a)": 0,
                r"v_*(s) = \max_a E[R_{t+1} + \gamma v_*(S_{t+1}) | S_t = s, A_t = a]": REVIEW,
            },
        ),
        (
            Q_FROM_V,
            {
                r"Q^*(s,a) = r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^*(s')": 1,
                r"q_*(s,a) = \sum_{s',r} p(s',r|s,a) [r + v_*(s')]": 0,
                r"Let $\gamma = 0$. Then $q_*(s,a) = "
                r"\sum_{s',r} p(s',r|s,a) [r + 2\gamma v_*(s')]$": REVIEW,
            },
        ),
        (
            "ask: equation, model: car, of: Q*, state: cool",
            {
                "Q(cool, slow) = 1 + gamma max_a Q(cool, a)\n"
                "Q(cool, fast) = 2 + gamma/2 (max_a Q(cool, a) "
                "+ max(Q(warm, slow), Q(warm, fast)))": 1,
                "Q(cool, slow) = 1 + gamma max_a Q(cool, a)\n"
                "Q(cool, fast) = 2 + gamma Q(cool, fast)": 0.5,
            },
        ),
        (
            "ask: equation, model: car, of: V, state: warm",
            {
                "V(warm) = 1 + γ(V(cool) + V(warm))/2": 1,
                "2 V(warm) - γ V(cool) - γ V(warm) = 2": 1,
                r"$v_{warm} = 1 + \gamma (v_{cool} + v_{warm})/2$": 1,
                "V(warm) = 1 + γ V(cool) or V(warm) = 1 + γ(V(cool) + V(warm))/2": REVIEW,
            },
        ),
        # Left is worth 3 − 2p, and right 10 − 10q.
        (
            "ask: threshold, model: bandit",
            {
                "7 + 2p = 10q": 1,
                "q = 0.7 + p/5": 1,
                "They tie when $3 - 2p = 10(1 - q)$.": 1,
                "p = q": 0,
            },
        ),
        (
            "ask: threshold, model: bandit, state: s, action: left",
            {"10q >= 7 + 2p": 1, "q > 0.7 + 0.2p": 1, "10q < 7 + 2p": 0},
        ),
        (
            "ask: formula, formula: 7+2p=10q, text: When",
            {"7+2p=10q": 1, "5q - p = 3.5": 1, "7 = 10q": 0},
        ),
        (f"ask: policy, {LOOPS}, all: true", {"both": 1, "left and right": 1, "left": 0.5}),
        (f"ask: choice, {LOOPS}", {"A, B": 1, "both": 1, "left": 0.5}),
        (
            FACTS,
            {"A, C": 1, "(a) and (c)": 1, "A": 0.5, "A, B, C": 0.5, "B": 0, "the first": REVIEW},
        ),
        (
            "ask: choice, options: [on-policy, off-policy], answer: B, text: Classify it",
            {"b": 1, "Off-policy, because of the max.": 1, "(A) on-policy": 0, "A or B": REVIEW},
        ),
        (r"ask: choice, claim: 'V^\pi(s) \le V^*(s)'", {"True": 1, "No. Take a bad policy.": 0}),
        # With p = 0.1 and r = 10, noise raises the value from 1 to 3.
        (
            NOISE,
            {
                "p = 0.1, r = 10": 1,
                "Take $p = 1$ and $r = 10$.": 0,
                "p = -1, r = 1": 0,
                "p = 0": REVIEW,
                "p = r = 0.25": 1,
                "(r, p) = (10, 0.1)": 1,
                "Let r be 2 and p be 1.": 0,
            },
        ),
        (
            GREEDY,
            {
                f"With $\\gamma = 0.5$:\n\n{TABLE}| s | y | s | 1 | 0 |": 1,
                f"The policy always plays x.\n\n{TABLE}| s | y | s | 1 | 0 |": 0,
                f"The agent prefers x.\n\n{TABLE}| s | y | s | 1 | 0 |": REVIEW,
                "I cannot think of one": REVIEW,
                "discount: 0.5\ntransitions: [[s, x, s, 1, 1], [s, y, s, 1, 0]]\npolicy: {s: y}": 1,
                "discount: 0.5\ntransitions: [[s, x, s, 1, 1]]": 0,
            },
        ),
        (
            r"ask: counterexample, claim: 'Q^\pi(s,a) \ge 0'",
            {
                "s = -1, a = -1": REVIEW,
                "discount: 0.5\ntransitions: [[s, a, s, 1, 9], [s, b, s, 1, -20]]\n"
                "policy: {s: a}": 1,
            },
        ),
        (
            r"ask: counterexample, claim: 'V^*(s) \le 1', assume: ['R_t \le 1', '\gamma \le 0.8']",
            {
                f"The discount is 0.75.\n\n{TABLE}": 1,
                f"The discount is 0.9.\n\n{TABLE}": REVIEW,
                "discount: 0.5\ntransitions: [[s, x, s, 1, 3]]": REVIEW,
            },
        ),
        ("ask: manual, text: Explain.", {"Because.": REVIEW, "": 0}),
        # Each of a: right and b: left is optimal, but together they go to and fro for ever.
        (
            "ask: policy, model: wait",
            {
                "a: right, b: right": 1,
                "a: out, b: left": 1,
                "a: right, b: left": 0,
                "a: left, b: right": 0.5,
            },
        ),
    ],
)
def test_it_is_asked_keyed_and_marked(assignment, question, answers):
    own = assignment(f"{question}, points: 30")
    assert (
        "Answer:" in own.answer_key().to_latex()
        and "Answer:" not in own.question_sheet().to_latex()
    )
    book = sb.grade(own, {text or "blank": {"q1": text} for text in answers})
    found = {
        text: None if (x := r.marks[0]).review else x.points
        for text, r in zip(answers, book.results, strict=True)
    }
    assert found == {text: share and pytest.approx(30 * share) for text, share in answers.items()}


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (f"{FACTS}, answer: [A, B]", "does not hold"),
        ("ask: choice, options: [this, that]", "give the `answer`"),
        (r"ask: equation, claim: 'v_*(s) = \sum_a q_*(s,a)'", "the claim is refuted"),
        (r"ask: counterexample, claim: 'V^\pi(s) \le V^*(s)'", "no counterexample"),
        ("ask: manual", "needs `text`"),
    ],
)
def test_a_question_with_no_right_key_is_refused(assignment, question, words):
    with pytest.raises(sb.BellmanError, match=words):
        assignment(question)


@pytest.mark.parametrize(
    ("question", "data"),
    [
        ("ask: return, rewards: [2, 47], tail: 63, discount: 0.8", ["47", "63", "0.8"]),
        ("ask: V, model: car, policy: {cool: slow, warm: fast}", ["cool: slow"]),
        ("ask: sweep, model: car, k: 3, start: 55, in_place: true", ["3 sweeps", "55", "in place"]),
        (
            "ask: q-learning, experience: [[s, a, 1, t]], start: {t: {a: -4}}, actions: [a, b], "
            "step_size: 0.15, discount: 0.9, state: s, action: a",
            ["-4", "0.15", "0.9", "(a, b)"],
        ),
    ],
)
def test_a_sheet_has_the_data_that_the_teachers_words_leave_out(assignment, question, data):
    sheet = " ".join(str(assignment(f"{question}, text: Find it.").question_sheet()).split())
    assert all(item in sheet for item in data)


def test_each_student_has_their_own_numbers(assignment, tmp_path):
    own = assignment("ask: return, rewards: [1, r], discount: 0.5", vary={"r": [10, 20, 30]})
    (roster := tmp_path / "roster.csv").write_text(
        "name,id\n" + "".join(f"S{n},{n}\n" for n in range(9))
    )
    sheets = [x.read_text("utf-8") for x in sb.write_sheets(own, roster, tmp_path / "out", "txt")]
    rewards = [next(r for r in (10, 20, 30) if f"1, {r}" in sheet) for sheet in sheets]
    assert {*rewards} == {10, 20, 30}
    answers = {f"S{n}": {"q1": 1 + r / 2} for n, r in enumerate(rewards)}
    assert [x.total for x in sb.grade(own, answers, roster=roster).results] == [1] * 9
    copied = sb.grade(own, {"0": {"q1": 1 + (rewards[0] % 30 + 10) / 2}}).results[0].marks[0]
    assert copied.review and "another student" in copied.message


@pytest.mark.parametrize(
    ("question", "vary", "words"),
    [
        ("ask: policy, model: loops, state: top", {"gamma": [0.25, 0.5]}, "two actions tie"),
        ("ask: return, rewards: [1, r], discount: 0.5", {"r": [0, 4]}, "γ was left out"),
        ("ask: V*, model: bandit, state: s", {"p": [0.5, 2], "q": [0.5]}, "out of range"),
        ("ask: return, rewards: [1], discount: 0.5", {"r": [1, 2]}, "no question depends"),
    ],
)
def test_a_degenerate_variant_is_refused(assignment, question, vary, words):
    with pytest.raises(sb.BellmanError, match=words):
        assignment(question, vary=vary)


def test_a_roster_saved_with_ids_as_floats_gives_the_same_sheets(assignment, tmp_path):
    own = assignment("ask: return, rewards: [1, r], discount: 0.5", vary={"r": [10, 20, 30]})
    sheets = []
    for rows in ("Ada,101\nBo,102\n", "Ada,101.0\nBo,102.0\n---,---\n"):
        (roster := tmp_path / "roster.csv").write_text("name,id\n" + rows)
        written = sb.write_sheets(own, roster, tmp_path / str(len(sheets)), "txt")
        sheets.append([path.read_text("utf-8") for path in written])
    assert sheets[0] == sheets[1] and "(101)" in sheets[0][0]
