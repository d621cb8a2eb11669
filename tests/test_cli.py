"""The commands, as a user runs them. In two_state.yaml, V(s0) = 1/2 + γV(s0)/2 = 1/(2 − γ)."""

import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import sympy

import symbolic_bellman as sb
from symbolic_bellman.cli.main import main

TRUE = r"$$G_t = R_{t+1} + \gamma G_{t+1}$$"
FALSE = r"$$G_t = R_{t+1} + G_{t+1}$$"
HOMEWORK = "derivations/homework/assignment.yaml"


@pytest.fixture
def bellman(tmp_path, monkeypatch, capsys):
    """Runs in an empty folder, where `derivations/` names the gallery."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(sb.gallery() / "two_state.yaml", "m.yaml")
    written = {
        "true.md": TRUE,
        "false.md": FALSE,
        "unread.md": r"$$G_t = \oint x$$",
        "fact.md": "$$V(s_0) = 1/(2 - γ)$$",
        "right.json": '{"s0": 0.9090909090909091, "goal": 0}',
        "wrong.json": '{"s0": 0.5, "goal": 0}',
        "bad.yaml": "discount: 0.9\ntransitions:\n  - [s, a, s, 0.9, 1]\n",
    }
    for name, text in written.items():
        Path(name).write_text(text, "utf-8")

    def run(line, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        digits = sys.get_int_max_str_digits()
        status = main(shlex.split(line))
        sys.set_int_max_str_digits(digits)
        return (status, *capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("solve m.yaml", 0, "2 − γ"),
        ("solve m.yaml --at gamma=0.9 --q", 0, "10/11"),
        ("solve m.yaml --sweeps 2 --in-place --start 1", 0, "γ"),
        ("solve derivations/two_loops.yaml --optimal", 0, "1/2"),
        ("solve derivations/two_loops.yaml --when top right", 0, "1/2"),
        ("solve derivations/two_loops.yaml --rounds --at gamma=0.9", 0, "right"),
        ("solve derivations/two_loops.yaml --policy '{top: left}'", 0, "γ²"),
        ("derive --list", 0, "bellman-v\n"),
        ("derive bellman-v", 0, "γ"),
        ("derive m.yaml --at gamma=0.9", 0, "0.9091"),
        ("derive m.yaml --sweeps 2", 0, "γ"),
        ("compare m.yaml --at gamma=0.9 --values right.json", 0, "0.909"),
        ("compare m.yaml --at gamma=0.9 --values wrong.json", 1, "0.909"),
        ("check true.md", 0, "1 proved"),
        ("check fact.md --model m.yaml", 0, "1 proved"),
        ("check false.md", 1, "false.md:1"),
        ("check true.md --reward-index t", 1, "refuted"),
        ("check unread.md", 3, "unread"),
        ("answer 10/11 0.91", 0, "correct"),
        ("answer -1/2 -0.5", 0, "correct"),
        ("answer -gamma '-1 * γ' --exact", 0, "correct"),
        ("answer 1-p '|p-1|' --assume 0<p<1", 0, "correct"),
        ("answer 10/11 0.91 --decimals 3", 1, "3 decimal places"),
        ("answer 10/11 dunno", 3, "unread"),
        (f"grade {HOMEWORK} derivations/homework/submissions/hasty.tex", 0, "γ was left out"),
        (f"grade {HOMEWORK} derivations/homework/class.csv", 3, "made-up student 4"),
        (f"sheet {HOMEWORK}", 0, "q11 (4 points)"),
        (f"sheet {HOMEWORK} --key", 0, "10/11"),
        ("plot diagram m.yaml -o m.tex", 0, "m.tex"),
    ],
)
def test_each_command_as_text_and_as_json(bellman, line, status, words):
    found, out, err = bellman(line)
    assert (found, err) == (status, "") and words in out
    found, out, err = bellman(f"{line} --json")
    assert (found, err) == (status, "") and json.loads(out)


def test_the_shapes_of_json(bellman):
    def printed(line):
        return json.loads(bellman(f"{line} --json")[1])

    gamma = sympy.Symbol("gamma")
    value = sympy.sympify(printed("solve m.yaml")["V"]["s0"], {"gamma": gamma})
    assert sympy.cancel(value - 1 / (2 - gamma)) == 0
    assert printed("solve m.yaml --at gamma=0.9 --q")["Q"]["s0"] == {"go": "10/11"}
    assert printed("solve m.yaml --at gamma=1 --sweeps 2")["V"] == {"s0": "3/4", "goal": "0"}
    optimum = printed("solve derivations/two_loops.yaml --optimal")
    assert [point["approx"] for point in optimum["breakpoints"]] == [0.5]
    assert [region["policy"]["top"] for region in optimum["regions"]] == [["left"], ["right"]]
    assert [step["verdict"] for step in printed("check false.md")["steps"]] == ["refuted"]
    assert printed("answer 1/2 0,5").keys() == {"verdict", "read_as", "message"}
    assert "key" not in printed(f"sheet {HOMEWORK}")["questions"][0]


@pytest.mark.parametrize("line", ["check", "check -"])
def test_check_reads_standard_input(bellman, line):
    assert bellman(line, TRUE.encode("utf-16"))[0] == 0
    status, out, _ = bellman(line, f"\r\n{FALSE}".encode())
    assert status == 1 and "<stdin>:2" in out


def test_standard_input_past_the_limit_is_refused_and_not_cut_short(bellman):
    status, out, err = bellman("check -", TRUE.encode() + b" " * 50_000_000 + FALSE.encode())
    assert (status, out) == (2, "") and "larger than the limit" in err


def test_files_are_written(bellman):
    assert bellman("derive m.yaml -o out/m.md") == (0, "Wrote out/m.md.\n", "")
    assert bellman("check out/m.md --model m.yaml")[0] == 0
    assert bellman("check false.md --save-counterexample found.yaml")[0] == 1
    assert bellman("solve found.yaml")[0] == 0
    assert bellman(f"sheet {HOMEWORK} -o sheet.tex")[0] == 0
    assert r"\documentclass" in Path("sheet.tex").read_text("utf-8")
    status, out, _ = bellman(f"grade {HOMEWORK} derivations/homework/class.csv -o marks")
    assert status == 3 and "Wrote" in out and Path("marks/gradebook.csv").is_file()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "COMMAND"),
        ("fly", "invalid choice"),
        ("solve", "MODEL"),
        ("solve m.yaml --fast", "--fast"),
        ("solve gone.yaml", "gone.yaml"),
        ("solve .", "."),
        ("solve bad.yaml", "9/10"),
        ("solve m.yaml --at gamma", "NAME=VALUE"),
        ("solve m.yaml --at gamma=2", "m.yaml"),
        ("solve m.yaml --at gama=0.5", "gamma"),
        ("solve m.yaml --at gamma=0.5 --at gamma=0.6", "two values"),
        ("solve m.yaml --sweeps -1", "m.yaml"),
        ("solve m.yaml --in-place", "--sweeps"),
        ("solve m.yaml --sweeps 2 --rounds", "--rounds"),
        ("solve m.yaml --when s0 go --sweeps 2", "--when"),
        ("solve m.yaml --policy '{'", "--policy"),
        ("solve m.yaml --when s0 fly", "fly"),
        ("solve m.yaml -o m.xyz", "xyz"),
        ("solve m.yaml -o m.yaml", "overwrite"),
        ("derive", "--list"),
        ("derive belman-v", "bellman-v"),
        ("derive bellman-v --at gamma=0.9", "model"),
        ("derive m.yaml --in-place", "--sweeps"),
        ("derive bellman-v --detail most", "most"),
        ("compare m.yaml --at gamma=0.9 --values gone.json", "gone.json"),
        ("check gone.md", "gone.md"),
        ("check true.md --at gamma=0.9", "--model"),
        ("check true.md --assume '1 +'", "--assume"),
        ("check false.md -o false.md", "overwrite"),
        ("check false.md --save-counterexample false.md", "overwrite"),
        ("check false.md --model m.yaml --save-counterexample m.yaml", "overwrite"),
        ("answer '1/(' 1", "cannot read the key"),
        ("answer 1 1 --tolerance -1", "tolerance"),
        ("grade m.yaml true.md", "m.yaml:"),
        (f"grade {HOMEWORK} gone.csv", "gone.csv"),
        (f"grade {HOMEWORK} true.md --jobs 0", "jobs"),
        ("sheet gone.yaml", "gone.yaml"),
        ("plot diagram m.yaml -o m.xyz", "xyz"),
    ],
)
def test_bad_input_gives_one_message(bellman, line, words):
    status, out, err = bellman(line)
    assert (status, out) == (2, "")
    assert err.startswith("bellman: ") and err.count("\n") == 1 and words in err


def test_the_module_is_the_same_program():
    command = [sys.executable, "-m", "symbolic_bellman", "check", "--json"]
    done = subprocess.run(command, input=FALSE, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (1, "")
    assert json.loads(done.stdout)["steps"][0]["verdict"] == "refuted"


@pytest.mark.parametrize(
    "line",
    [
        "check main.tex -o part.tex",
        "check true.md --macros part.tex -o link.tex",
        "sheet week.yaml -o model.txt",
        "check false.md --save-counterexample both.txt -o both.txt",
    ],
)
def test_no_output_replaces_a_file_that_the_run_has_used(bellman, line):
    files = {
        "main.tex": r"\input{part}",
        "part.tex": TRUE,
        "model.txt": Path("m.yaml").read_text("utf-8"),
        "week.yaml": "models: {m: model.txt}\nquestions: [{ask: V}]",
    }
    for name, text in files.items():
        Path(name).write_text(text, "utf-8")
    Path("link.tex").hardlink_to("part.tex")
    status, _, error = bellman(line)
    assert status == 2 and "overwrite" in error
    assert {name: Path(name).read_text("utf-8") for name in files} == files


def program(*arguments, **options):
    command = [sys.executable, *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, encoding="cp1252", **options)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_that_cannot_be_written_is_never_success(bellman):
    reader, writer = os.pipe()
    os.close(reader)
    for target, status, lines in ((writer, 141, 0), ("/dev/full", 2, 1)):
        with open(target, "w") as output:
            done = program("-m", "symbolic_bellman", "solve", "m.yaml", stdout=output)
        assert (done.returncode, done.stderr.count("\n")) == (status, lines)


def test_results_print_into_a_windows_pipe(bellman):
    script = (
        "import symbolic_bellman as sb; print(sb.evaluate(sb.load('m.yaml')), sep='');"
        "print(sb.check_file('false.md'), sb.check_answer('gamma^12', '1 - gamma^10'))"
    )
    settings = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = program("-c", script, stdout=subprocess.PIPE, env=settings)
    assert done.returncode == 0, done.stderr
    assert all(x in done.stdout for x in ("1/(2 - gamma)", "X refuted", "1 - gamma^10"))


def test_how_a_table_was_understood_is_said(bellman):
    Path("t.csv").write_text("s,a,next,p,r\ncool,go,Cool,1,1\nCool,go,goal,1,1\n")
    status, _, said = bellman("solve t.csv --json")
    assert status == 0 and "terminal: goal" in said and '"cool" and "Cool"' in said


def test_a_binary_file_gets_our_message_alone(bellman):
    Path("b.yaml").write_bytes(bytes(range(256)))
    done = program("-m", "symbolic_bellman", "solve", "b.yaml")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
