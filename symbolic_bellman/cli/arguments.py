"""The commands and their options."""

from __future__ import annotations

import re
from argparse import ArgumentParser
from typing import NoReturn

from ..errors import BellmanError

# argparse takes -0.5 for a value, but not -1/2 or -gamma, and has no public setting for it.
_NOT_AN_OPTION = re.compile(r"-(?![-oh])")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BellmanError(f"{message} (see {self.prog} --help)")


def parser() -> ArgumentParser:
    root = _Parser("bellman", description="Exact, checked Bellman equations of finite MDPs.")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, job: str, model: bool = False, output: bool = True) -> ArgumentParser:
        own = commands.add_parser(name, help=job, description=job, allow_abbrev=False)
        own._negative_number_matcher = _NOT_AN_OPTION
        own.add_argument("--json", action="store_true", help="print the result as JSON")
        if output:
            own.add_argument(
                "-o", "--output", metavar="FILE", help="write .tex, .md, .html, .pdf, .docx or .txt"
            )
            own.add_argument("--fragment", action="store_true", help="write LaTeX with no preamble")
        if model:
            own.add_argument(
                "--at", action="append", default=[], metavar="NAME=VALUE", help="set a symbol"
            )
            own.add_argument(
                "--policy", metavar="POLICY", help="uniform, symbolic, or YAML such as '{s0: go}'"
            )
            own.add_argument("--initial", metavar="START", help="the start: a state, or YAML")
            own.add_argument("--horizon", metavar="H", help="the number of steps")
            own.add_argument("--objective", metavar="KIND", help="reward or cost")
        return own

    def algorithms(own: ArgumentParser, when: bool = False) -> None:
        own.add_argument("--optimal", action="store_true", help="optimal values and policies")
        method = own.add_mutually_exclusive_group()
        method.add_argument("--sweeps", metavar="K", help="the values after K sweeps")
        method.add_argument(
            "--rounds", action="store_true", help="policy iteration, round by round"
        )
        method.add_argument(
            "--average", action="store_true", help="gain and bias, with no discount"
        )
        job = "linear TD(0) with these features: a file, or YAML such as '{a: [1], b: [2]}'"
        method.add_argument("--features", metavar="FEATURES", help=job)
        own.add_argument("--behaviour", metavar="POLICY", help="the policy that weights the states")
        for name, job in (
            ("occupancy", "the discounted share of time in each state"),
            ("successor", "the successor representation"),
            ("variance", "the variance of the return"),
        ):
            own.add_argument(
                f"--{name}", dest="extras", action="append_const", const=name, help=job
            )
        job = "the derivative of the values in a symbol"
        own.add_argument("--gradient", dest="extras", action="append", metavar="SYMBOL", help=job)
        if when:
            job = "for which values the action is optimal"
            method.add_argument("--when", nargs=2, metavar=("STATE", "ACTION"), help=job)
        own.add_argument("--in-place", action="store_true", help="use each new value at once")
        own.add_argument(
            "--start", default="0", metavar="VALUES", help="where sweeps begin: a value, or YAML"
        )
        own.add_argument(
            "--step-size", default="1", metavar="ALPHA", help="how far each sweep moves"
        )
        own.add_argument("--decimals", type=int, metavar="N", help="round each value of each sweep")

    solve = command("solve", "exact values", model=True)
    solve.add_argument("model", metavar="MODEL")
    solve.add_argument("--q", action="store_true", help="action values too")
    algorithms(solve, when=True)

    derive = command(
        "derive", "a checked derivation of a theorem, or of a model's values", model=True
    )
    derive.add_argument("subject", nargs="?", metavar="MODEL-or-THEOREM")
    derive.add_argument("--list", action="store_true", help="name the theorems")
    derive.add_argument(
        "--notation", help="sutton-barto, silver, next-reward, same-reward, or a file"
    )
    derive.add_argument("--detail", default="normal", help="brief, normal or full")
    derive.add_argument("--figures", action="store_true", help="add diagrams and plots")
    derive.add_argument("--slides", action="store_true", help="write .tex as beamer frames")
    job = "make an exercise and its key with these lines blank, as in 2,5; alone, number the lines"
    derive.add_argument("--blank", nargs="?", const="", metavar="LINES", help=job)
    algorithms(derive)

    compare = command("compare", "the exact values beside numeric solvers", model=True)
    compare.add_argument("model", metavar="MODEL")
    compare.add_argument(
        "--optimal", action="store_true", default=None, help="compare optimal values"
    )
    compare.add_argument(
        "--values", metavar="FILE", help="your own values, as a YAML or JSON list or mapping"
    )
    compare.add_argument(
        "--tolerance", type=float, help="where sweeps stop, and how far off your values may be"
    )
    compare.add_argument("--max-sweeps", type=int, default=100_000, metavar="K")
    compare.add_argument("--seed", type=int, default=0, help="for Monte Carlo and TD(0)")

    check = command("check", "a verdict on each step of a document", model=True)
    check.add_argument(
        "file",
        nargs="?",
        default="-",
        metavar="FILE",
        help=".tex, .md, .ipynb, .pdf, .docx, .html, text, or - for standard input",
    )
    check.add_argument("--model", metavar="MODEL", help="the model that the document is about")
    check.add_argument("--reward-index", choices=["t", "t+1"], help="the first reward of G_t")
    check.add_argument(
        "--assume", action="append", default=[], metavar="LATEX", help="a hypothesis or definition"
    )
    check.add_argument(
        "--macros",
        action="append",
        default=[],
        metavar="FILE",
        help="a preamble, a .sty file, or a MathJax or KaTeX configuration",
    )
    check.add_argument("--show-reading", action="store_true", help="show how each step was read")
    check.add_argument(
        "--save-counterexample", metavar="FILE", help="write the first one as a model file"
    )

    answer = command("answer", "is this answer the key?", output=False)
    answer.add_argument("key", metavar="KEY")
    answer.add_argument("answer", metavar="ANSWER")
    answer.add_argument(
        "--assume", action="append", default=[], metavar="RANGE", help="such as '0 < p < 1'"
    )
    answer.add_argument("--decimals", type=int, metavar="N", help="the decimal places asked for")
    answer.add_argument("--tolerance", metavar="X", help="how far off a number may be")
    answer.add_argument("--exact", action="store_true", help="accept no rounded decimal")

    grade = command("grade", "marks and feedback for a class, or for one student", output=False)
    grade.add_argument("assignment", metavar="ASSIGNMENT")
    grade.add_argument(
        "submissions", metavar="SUBMISSIONS", help="a zip, a folder, an export, or one file"
    )
    grade.add_argument(
        "-o", "--output", metavar="DIR", help="write the gradebook and feedback here"
    )
    grade.add_argument(
        "--jobs", type=int, metavar="N", help="how many cores to use; all by default"
    )

    grade.add_argument("--roster", metavar="FILE", help="a class list, for the real names and ids")
    grade.add_argument("--student", metavar="ID", help="all of it is this one student's")

    sheet = command("sheet", "an assignment's question sheet or worked answer key")
    sheet.add_argument("assignment", metavar="ASSIGNMENT")
    sheet.add_argument("--key", action="store_true", help="with the worked answers")
    sheet.add_argument("--student", metavar="ID", help="with this student's own numbers")
    sheet.add_argument("--roster", metavar="FILE", help="one for each student listed, under -o DIR")
    sheet.add_argument("--format", default="tex", help="of those: tex, md, html, pdf, docx or txt")

    autograder = command("autograder", "a zip that Gradescope runs", output=False)
    autograder.add_argument("assignment", metavar="ASSIGNMENT")
    autograder.add_argument("-o", "--output", required=True, metavar="FILE.zip")
    autograder.add_argument(
        "--visibility", help="visible, hidden, after_due_date or after_published"
    )

    plot = command("plot", "one figure of a model", model=True, output=False)
    plot.add_argument(
        "kind", choices=["diagram", "backup", "grid", "sweeps", "values", "errors", "polytope"]
    )
    plot.add_argument("model", metavar="MODEL")
    plot.add_argument("--state", help="where a backup starts")
    plot.add_argument("--sweeps", default="5", metavar="K", help="how many sweeps to show")
    plot.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help="write .png, .svg, .pdf or, for a diagram or a grid, .tex",
    )
    plot.add_argument("--optimal", action="store_true", help="of the optimal values")
    return root
