"""What the tests of whole documents share."""

import symbolic_bellman as sb

TRUE = r"v_\pi(s) = \sum_a \pi(a|s) q_\pi(s,a)"
FALSE = r"v_\pi(s) = \sum_a q_\pi(s,a)"
FINDINGS = ("refuted", "questioned")


def steps(text, **options):
    return sb.check_derivation(text, **options).steps


def verdicts(text, **options):
    return [step.verdict for step in steps(text, **options)]


def placed(text, **options):
    return [(step.line, step.verdict) for step in steps(text, **options)]


def last(text, **options):
    return steps(text, **options)[-1]


def tex(body, preamble=""):
    """The body starts on line 3."""
    return f"\\documentclass{{article}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def written(folder, files):
    """The path of the first."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder / next(iter(files))
