"""Checking answers and grading a class, beside Math-Verify. Every mark must be the expected one."""

import csv
import multiprocessing
import random
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from pathlib import Path
from statistics import median

import yaml
from common import forget, header, ms, outcome, row, timed

import symbolic_bellman as sb

CLASS, QUESTIONS, WRONG = 1000, 10, 0.25
CLAIM = r"v_\pi(s) = \sum_a \pi(a|s) \sum_{s',r} p(s',r|s,a) [r + \gamma v_\pi(s')]"
PROOF = [  # the ways to write each line; None leaves it out
    [r"\E[G_t \mid S_t = s]"],
    [None, r"\E[\sum_{k=0}^\infty \gamma^k R_{t+k+1} \mid S_t = s]"],
    [
        r"\E[R_{t+1} + ? G_{t+1} \mid S_t = s]",
        r"\E[? G_{t+1} + R_{t+1} \mid S_t = s]",
        r"\E[R_{t+1} \mid S_t = s] + ? \E[G_{t+1} \mid S_t = s]",
    ],
    [
        r"\E[R_{t+1} + ? v_\pi(S_{t+1}) \mid S_t = s]",
        r"\E[R_{t+1} \mid S_t = s] + ? \E[v_\pi(S_{t+1}) \mid S_t = s]",
        r"\sum_a \pi(a|s) \E[R_{t+1} + ? G_{t+1} \mid S_t = s, A_t = a]",
    ],
    [
        None,
        r"\sum_a \pi(a|s) \sum_{s'} \sum_r p(s',r|s,a) [r + ? \E[G_{t+1} \mid S_{t+1} = s']]",
        r"\sum_a \sum_{s',r} \pi(a|s) p(s',r|s,a) (r + ? v_\pi(s'))",
    ],
    [r"\sum_a \pi(a|s) \sum_{s',r} p(s',r|s,a) [r + ? v_\pi(s')]"],
]


def question(q, k=2, slip=0):
    """A key in LaTeX, and an answer that k makes unlike any other. It is right if `slip` is 0."""
    a, b = q + 2, 2 * q + 5
    top = a * k + slip
    share = Fraction(a, b) + Fraction(slip, 4)
    return [
        (rf"\frac{{{a}}}{{{b} - \gamma}}", rf"\frac{{{top}}}{{{b * k} - {k}\gamma}}"),
        (rf"\frac{{{a}}}{{{b}}}", rf"\frac{{{share.numerator * k}}}{{{share.denominator * k}}}"),
        (rf"{a} + {b}\gamma", rf"{k}(1 + \gamma) + {a + slip - k} + ({b} - {k})\gamma"),
        (f"{a}.5", f"{a + slip + k}.75 - {k}.25"),
        (
            rf"\frac{{{a}\gamma}}{{1 - \gamma^2}}",
            rf"\frac{{{top}\gamma}}{{{k}(1 - \gamma)(1 + \gamma)}}",
        ),
    ][q % 5]


def proof(generator, right, own):
    """Each line but the last has a number of the student's own, so that no step is judged twice."""
    *lines, last = [line for ways in PROOF if (line := generator.choice(ways))]
    lines = [*(f"{line} + {own} - {own}" for line in lines), last]
    text = r"v_\pi(s) &= " + " \\\\\n&= ".join(lines)
    text = text.replace("?", r"\gamma" if right else "")
    text = text.replace(r"\E", generator.choice([r"\mathbb{E}_\pi", r"E_\pi", r"\mathbb{E}_{\pi}"]))
    text = text.replace(r"\mid", generator.choice([r"\mid", "|"]))
    return f"\\begin{{align*}}\n{text}\n\\end{{align*}}"


def students(count):
    """Each one's name, answers, and which of them are right."""
    generator = random.Random(0)
    for n in range(count):
        right = [generator.random() > WRONG for _ in range(QUESTIONS + 1)]
        answers = [question(q, n + 2, int(not right[q]))[1] for q in range(QUESTIONS)]
        answers.append(proof(generator, right[-1], n + 2))
        yield f"student {n}", {f"q{q + 1}": text for q, text in enumerate(answers)}, right


def write_assignment(folder):
    questions = [
        {"id": f"q{q + 1}", "ask": "formula", "text": "Simplify.", "formula": question(q)[0]}
        for q in range(QUESTIONS)
    ]
    questions.append({"id": f"q{QUESTIONS + 1}", "ask": "proof", "claim": CLAIM})
    path = Path(folder, "assignment.yaml")
    path.write_text(yaml.safe_dump({"title": "Benchmark", "questions": questions}), "utf-8")
    return path


def marks_are_right(output, count):
    """Whether just the right answers have full marks."""
    with Path(output, "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return all(
            [float(x) == 1 for column, x in marks.items() if re.match(r"q\d", column)] == right
            for marks, (_, _, right) in zip(csv.DictReader(file), students(count), strict=True)
        )


def peak_megabytes():
    """Of this process and the worker that it keeps: getrusage would count its parent's peak."""
    children = (x.read_text().split() for x in Path("/proc/self/task").glob("*/children"))
    processes = ["self", *(child for own in children for child in own)]
    statuses = (Path("/proc", process, "status").read_text() for process in processes)
    return sum(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) for status in statuses) / 1024


def grade_class(count, jobs=1):
    with tempfile.TemporaryDirectory() as folder:
        assignment, output = write_assignment(folder), Path(folder, "marks")
        submissions = ((name, answers) for name, answers, _ in students(count))
        seconds, _ = timed(
            lambda: sb.grade(assignment, submissions, output, keep=False, jobs=jobs), 1
        )
        peak = peak_megabytes()
        assert marks_are_right(output, count)
    return seconds, peak


def in_new_process(job, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def answer_times(check):
    """The time for each of 1,000 different answers, and how many verdicts are wrong."""
    check("1 + x", "x + 1")  # imports are not timed
    forget()
    times, wrong = [], 0
    for _, answers, right in students(1000 // QUESTIONS):
        for q in range(QUESTIONS):
            key, answer = question(q)[0], answers[f"q{q + 1}"]
            start = time.perf_counter()
            verdict = bool(check(key, answer))
            times.append(time.perf_counter() - start)
            wrong += verdict != right[q]
    return times, wrong


def math_verify_check():
    """It too reads each key only once."""
    from math_verify import parse, verify

    keys = {}

    def check(key, answer):
        if key not in keys:
            keys[key] = parse(f"${key}$")
        return verify(keys[key], parse(f"${answer}$"))

    return check


def main():
    ours, wrong = answer_times(sb.check_answer)
    assert not wrong
    theirs, their_wrong = answer_times(math_verify_check())
    header("1,000 answers", "Median", "All", "Wrong verdicts")
    row("`check_answer`", ms(median(ours)), ms(sum(ours)), wrong)
    row("Math-Verify", ms(median(theirs)), ms(sum(theirs)), their_wrong)
    ratio = median(theirs) / median(ours)
    print(f"\nThe median is {ratio:.0f}× faster. Target, at least 50×: {outcome(ratio >= 50)}.")

    header("Students", "Different proofs", "Time", "Peak memory")
    results = []
    for count in (CLASS, 3 * CLASS):
        seconds, peak = in_new_process(grade_class, count)
        proofs = {answers[f"q{QUESTIONS + 1}"] for _, answers, _ in students(count)}
        row(f"{count:,}", len(proofs), ms(seconds), f"{peak:.0f} MB")
        results.append((seconds, peak))
    (small, low), (large, high) = results
    print()
    for cores, seconds in (
        ("one core", small),
        ("all cores", in_new_process(grade_class, CLASS, None)[0]),
    ):
        share = seconds / (sum(theirs) * CLASS * QUESTIONS / len(theirs))
        print(f"{CLASS:,} students on {cores}: {ms(seconds)}, {share:.2f}× Math-Verify's time.")
        print(f"Target, under 0.25×: {outcome(share < 0.25)}.")
    print(
        f"Three times the class takes {large / small:.1f}× the time and {high / low:.2f}× the "
        f"memory."
    )


if __name__ == "__main__":
    main()
