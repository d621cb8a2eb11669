"""A document's other files are checked in place, if they lie in its folder or below."""

from pathlib import Path

import pytest
from checks import FALSE, TRUE, tex, written

import symbolic_bellman as sb
from symbolic_bellman import limits


@pytest.mark.parametrize(
    ("main", "command", "part"),
    [
        ("main.tex", r"\input{part}", "part.tex"),
        ("main.tex", r"\input part", "part.tex"),
        ("main.tex", r"\include{chapters/part.tex}", "chapters/part.tex"),
        ("main.tex", r"\subfile{part}", "part.tex"),
        ("main.tex", r"\import{chapters/}{part}", "chapters/part.tex"),
        ("main.qmd", "{{< include _part.qmd >}}", "_part.qmd"),
        ("main.md", "```{include} part.md\n```", "part.md"),
        ("main.md", "{% include_relative part.md %}", "part.md"),
        ("main.rst", ".. include:: part.rst", "part.rst"),
    ],
)
def test_a_false_line_is_reported_in_the_file_that_has_it(tmp_path, main, command, part):
    files = {main: f"{command}\n\n$${TRUE}$$\n", part: f"\n\n\n\n$${FALSE}$$\n"}
    report = sb.check_file(written(tmp_path, files))
    assert [(Path(x.span.file), x.line, x.verdict) for x in report.steps] == [
        (tmp_path / part, 5, "refuted"),
        (tmp_path / main, command.count("\n") + 3, "proved"),
    ]
    assert report.status == 1


def test_a_missing_file_is_named_and_bars_success(tmp_path):
    main = written(tmp_path, {"main.tex": tex(f"$${TRUE}$$\n\\input{{appendix}}")})
    report = sb.check_file(main)
    assert [step.verdict for step in report.steps] == ["proved"]
    assert report.status == 3
    assert "main.tex:4" in report.missing[0] and "appendix is not checked" in str(report)
    written(tmp_path, {"appendix.tex": f"$${TRUE}$$"})
    assert sb.check_file(main).status == 0


@pytest.mark.parametrize("route", ["parent", "absolute", "link"])
def test_a_file_outside_the_folder_is_not_read(tmp_path, route):
    outside = written(tmp_path, {"outside.tex": f"$${FALSE}$$"})
    name = {"parent": "../outside", "absolute": outside.as_posix(), "link": "link"}[route]
    main = written(tmp_path, {"paper/main.tex": tex(f"$${TRUE}$$\n\\input{{{name}}}")})
    if route == "link":
        (main.parent / "link.tex").symlink_to(outside)
    report = sb.check_file(main)
    assert [step.verdict for step in report.steps] == ["proved"]
    assert report.status == 3 and "not in the document's folder" in report.missing[0]


def test_a_text_includes_nothing_unless_it_is_given_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(written(tmp_path, {"part.tex": f"$${FALSE}$$"}).parent)
    text = tex(f"$${TRUE}$$\n\\input{{part}}")
    assert sb.check_derivation(text).status == 3
    assert sb.check_derivation(text, folder=tmp_path).status == 1


@pytest.mark.parametrize(("excess", "status"), [(0, 0), (1, 3)])
def test_the_depth_is_limited(tmp_path, excess, status):
    depth = limits.INCLUSION_DEPTH + excess
    files = {f"f{n}.tex": f"\\input{{f{n + 1}}}" for n in range(depth)}
    report = sb.check_file(written(tmp_path, files | {f"f{depth}.tex": f"$${TRUE}$$"}))
    assert (report.status, len(report.missing)) == (status, excess)


def test_files_that_include_each_other_are_read_once(tmp_path):
    files = {"a.tex": f"$${TRUE}$$ \\input{{b}}", "b.tex": f"$${TRUE}$$ \\input{{a}}"}
    report = sb.check_file(written(tmp_path, files))
    assert (len(report.steps), report.status) == (2, 3)


@pytest.mark.parametrize(("limit", "value"), [("INCLUDED_FILES", 2), ("FILE_BYTES", 100)])
def test_the_number_and_the_size_are_limited(tmp_path, monkeypatch, limit, value):
    main = written(tmp_path, {"main.tex": "\\input{part}\n" * 3, "part.tex": f"$${TRUE}$$"})
    monkeypatch.setattr(limits, limit, value)
    report = sb.check_file(main)
    assert (len(report.steps), len(report.missing), report.status) == (2, 1, 3)


def test_a_comment_includes_nothing_and_a_standard_package_is_not_missed(tmp_path):
    text = tex(f"% \\input{{draft}}\n$${TRUE}$$", r"\usepackage{amsmath}")
    files = {"main.tex": text, "draft.tex": f"$${FALSE}$$"}
    assert sb.check_file(written(tmp_path, files)).status == 0
