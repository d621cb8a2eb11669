"""Checking steps, documents and theorems. Every verdict must be the expected one."""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median, quantiles

from common import (
    bellman_time,
    cold,
    command_time,
    compile_package,
    header,
    homework,
    ms,
    outcome,
    row,
    slips_in,
    sympy_import_time,
)

import symbolic_bellman as sb
from symbolic_bellman.notation import printer
from symbolic_bellman.notation.syntax import Relation

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from chain_cases import cases  # noqa: E402

TARGETS = {"Equalities": 0.010, "Inequalities": 0.020}
PAGE, CHAPTER = 2, 10
EVERY_THEOREM = """
import symbolic_bellman as sb
assert not any(sb.derive(name).status for name in sb.theorems())
"""


def single_steps():
    """Each distinct step of the test chains as a document of its own, and the chains that fail."""
    found, wrong = {}, []
    for case in cases():
        steps = sb.check_derivation(case.text, assume=case.assume).steps
        verdicts = {step.verdict for step in steps}
        findings = {"refuted", "questioned"} if case.may_be_questioned else {"refuted"}
        if not (verdicts & findings if case.broken else verdicts <= {"proved", "defined"}):
            wrong.append(case.name)
            continue
        for step in steps:
            if step.verdict in ("proved", "refuted"):
                text = printer.latex(Relation((step.sign,), (step.left, step.right)))
                kind = "Inequalities" if step.sign in "<≤>≥" else "Equalities"
                found[f"$${text}$$", tuple(case.assume)] = kind, step.verdict
    return found, wrong


def step_times(steps):
    """From text to report, with the other readings and the search for a repair."""
    times = defaultdict(list)
    for (text, assume), (kind, verdict) in steps.items():
        seconds, report = cold(lambda t=text, a=assume: sb.check_derivation(t, assume=a), 2, 0.1)
        if [step.verdict for step in report.steps] == [verdict]:
            times[kind, verdict].append(seconds)
    header("Steps", "Count", "Median", "90th percentile", "Slowest", "Target")
    for (kind, verdict), own in sorted(times.items()):
        figures = median(own), quantiles(own, n=10)[-1], max(own)
        target = f"under {ms(TARGETS[kind])}: {outcome(median(own) < TARGETS[kind])}"
        row(f"{kind}, {verdict}", len(own), *map(ms, figures), target)
    left_out = len(steps) - sum(map(len, times.values()))
    print(f"\n{left_out} more steps get another verdict without their document, and are left out.")


def document_time(problems):
    text = homework(problems)
    seconds, report = cold(lambda: sb.check_derivation(text), 3, 15)
    slips = slips_in(problems)
    verdicts = Counter(step.verdict for step in report.steps)
    assert verdicts == {"proved": 10 * problems - slips, "refuted": slips}, verdicts
    return seconds


def report(job, seconds, beside, base, most):
    ratio = seconds / base
    target = f"at most {most}×: {outcome(ratio <= most)}"
    row(job, ms(seconds), beside, ms(base), f"{ratio:.2f}×", target)


def main():
    compile_package()
    steps, wrong = single_steps()
    step_times(steps)
    header("Job", "Time", "Beside", "Its time", "Ratio", "Target")
    short, long = document_time(CHAPTER), document_time(10 * CHAPTER)
    report(f"A document of {100 * CHAPTER:,} steps", long, f"{10 * CHAPTER} steps", short, 12)
    document_time(PAGE)
    with tempfile.TemporaryDirectory() as folder:
        (page := Path(folder, "page.tex")).write_text(homework(PAGE), "utf-8")
        seconds = bellman_time("check", page)
    sympy = sympy_import_time()
    report(f"`bellman check`, a page of {10 * PAGE} steps", seconds, "importing SymPy", sympy, 2)
    job = f"All {len(sb.theorems())} theorems, in a new process"
    report(job, command_time("-c", EVERY_THEOREM), "importing SymPy", sympy, 5)
    if wrong:
        sys.exit(f"\nThese chains got a wrong verdict, and were left out: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
