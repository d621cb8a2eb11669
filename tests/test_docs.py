"""The manual's examples run, and say what the program says.

A block whose first line is a comment with a file name is written to that file. Each line under a
`$` command must be part of its output, and its status must be 0 unless it ends in `; echo $?`.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

import symbolic_bellman as sb
from symbolic_bellman import limits
from symbolic_bellman.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "derivations/README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def run_commands(block, capsys):
    for example in re.split(r"(?m)^\$ ", block)[1:]:
        command, *expected = example.splitlines()
        command, echoes, _ = command.partition("; echo $?")
        program, *arguments = shlex.split(command)
        if program == "bellman":
            status = main(arguments)
            output = capsys.readouterr()
            assert status == (int(expected.pop()) if echoes else 0), (command, output)
            assert all(line in output.out for line in expected), (command, output.out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "derivations", tmp_path / "derivations")
    monkeypatch.chdir(tmp_path)
    python = ""
    for language, block in BLOCK.findall(text_of(page)):
        if named := re.match(r"(?:[#%]|<!--) ([\w/]+\.\w+)(?: -->)?\n", block):
            Path(named[1]).parent.mkdir(exist_ok=True)
            Path(named[1]).write_text(block, encoding="utf-8")
        elif language == "console":
            run_commands(block, capsys)
        elif language == "pycon":
            python += block + "\n"
    examples = doctest.DocTestParser().get_doctest(python, {}, page.name, str(page), 0)
    report = []
    assert not doctest.DocTestRunner().run(examples, out=report.append).failed, "".join(report)


def test_links_lead_to_files():
    links = [(p, x) for p in PAGES for x in re.findall(r"\]\(([\w./]+)[#)]", text_of(p))]
    assert links and not [link for page, link in links if not (page.parent / link).exists()]


def test_the_reference_names_every_public_name_and_limit():
    api, table = text_of(ROOT / "docs/api.md"), text_of(ROOT / "docs/limits.md")
    assert not [name for name in sb.__all__ if not re.search(rf"`(sb\.)?{name}\b", api)]
    stated = dict(re.findall(r"\| `(\w+)` \| ([\d,]+) \|", table))
    assert stated == {name: f"{x:,}" for name, x in vars(limits).items() if name.isupper()}
