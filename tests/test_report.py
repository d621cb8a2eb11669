"""What the report says, and in what order."""

import json

import pytest
from checks import FALSE, TRUE, written

import symbolic_bellman as sb
from symbolic_bellman.check.links import Links
from symbolic_bellman.cli.main import main

SLIP = r"q_\pi(s,a) = r(s,a) + \gamma \sum_{s'} p(s'|s,a) v_\pi(s)"


def test_findings_come_first_and_errors_before_questions():
    text = (
        f"We have\n$${TRUE}$$\n\nIn this chapter\n$$q_\\pi(s,a) = q_*(s,a)$$\n\nSo\n$$1 + 1 = 3$$"
    )
    lines = str(sb.check_derivation(text, file="a.md")).split("\n")
    assert [x.split(":")[1] for x in lines if x.startswith("a.md")] == ["8", "5", "2"]
    assert lines[-1].startswith("3 steps")


def test_the_part_that_is_wrong_is_marked_under_its_source_line():
    _, source, marks, *_ = str(sb.check_derivation(f"$${SLIP}$$")).split("\n")
    assert source.strip() == f"$${SLIP}$$"
    assert marks.strip() and set(marks.strip()) == {"^"}
    assert source.rindex("v_") <= marks.index("^") <= source.rindex("s") < len(marks)


def test_one_cause_is_reported_once():
    lines = (rf"$${n} v_\pi(s) = {n} (\BACKUP v_\pi)(s)$$" for n in range(2, 6))
    report = sb.check_derivation("\n".join(lines))
    assert [step.verdict for step in report.steps] == ["unread"] * 4
    (line,) = (x for x in str(report).split("\n") if r"\BACKUP" in x)
    assert "4 steps" in line and "--macros" in line


def test_a_message_has_no_internal_names():
    report = sb.check_derivation("$$v_\\pi(s) = \\BACKUP$$\n$$v_\\pi(s) = \\BACKUP + 1$$")
    assert len(report.steps) == 2 and "#" not in str(report)


def test_json_gives_each_step_its_place_and_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(written(tmp_path, {"a.md": f"Text.\n\nSo $${TRUE}$$\n"}).parent)
    assert main(["check", "a.md", "--json"]) == 0
    (step,) = json.loads(capsys.readouterr().out)["steps"]
    assert (step["file"], step["line"], step["text"]) == ("a.md", 3, f"So $${TRUE}$$")
    assert step["text"][step["column"] - 1] == "="


@pytest.fixture
def faulty(monkeypatch):
    """Judging fails, by a fault of the checker's, at each step whose sign is ≤."""
    decided = Links.decided

    def failing(links, link):
        if link.sign == "≤":
            raise KeyError("planted")
        return decided(links, link)

    monkeypatch.setattr(Links, "decided", failing)


def test_a_fault_spares_the_other_formulas_and_is_no_refutation(faulty):
    report = sb.check_derivation(f"$${TRUE}$$\n$$v_\\pi(s) \\le v_*(s)$$\n$${TRUE}$$")
    assert [step.verdict for step in report.steps] == ["proved", "unread", "proved"]
    assert report.status == 3 and "fault of ours" in str(report)
    assert sb.check_derivation(f"$$v_\\pi(s) \\le v_*(s)$$\n$${FALSE}$$").status == 1


def test_a_fault_spares_the_rest_of_its_chain(faulty):
    report = sb.check_derivation(rf"$${TRUE} \le v_*(s) = \max_a q_*(s,a)$$")
    assert [step.verdict for step in report.steps] == ["proved", "unread", "proved"]
