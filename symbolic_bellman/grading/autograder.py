"""A Gradescope autograder: the zip to upload, and what runs inside it."""

from __future__ import annotations

import io
import json
import shutil
import sys
import tempfile
import zipfile
from importlib.metadata import requires
from pathlib import Path

from .. import files
from .assignments import Assignment, load_assignment
from .classes import grade
from .fields import Fields

PACKAGE = Path(__file__).parents[1]
SETUP = """#!/usr/bin/env bash
set -e
cd "$(dirname "$0")"
python=python3
if ! python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))'; then
    apt-get update
    apt-get install -y python3.11-venv && python=python3.11 || apt-get install -y python3-venv
fi
$python -m venv venv
venv/bin/pip install --quiet -r requirements.txt
"""
RUN = """#!/usr/bin/env bash
root=${1:-/autograder}
cd "$root/source"
echo '{"score": 0, "output": "This could not be marked automatically. A person will mark it."}' \\
    > "$root/results/results.json"
venv/bin/python -m symbolic_bellman.grading.autograder "$root"
"""


def write_autograder(
    assignment: Assignment, path: files.PathLike, visibility: str | None = None
) -> None:
    """It holds this package and the assignment, with its models."""
    models = {name: mdp.to_dict() for name, mdp in assignment.models.items()}
    fields = Fields(
        assignment.fields, models=models, visibility=visibility or assignment.visibility
    )
    needed = (
        x.partition("; extra")[0]
        for x in requires("symbolic-bellman") or ()
        if "extra" not in x or "export" in x.partition(";")[2] and "pandoc" in x
    )
    texts = {
        "setup.sh": SETUP,
        "run_autograder": RUN,
        "assignment.json": json.dumps(Assignment(fields, {}).fields, indent=1),
        "requirements.txt": "".join(f"{line}\n" for line in needed),
    }
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in texts.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if text.startswith("#!") else 0o100644) << 16
            archive.writestr(member, text)
        for source in sorted(PACKAGE.rglob("*.py*")):
            if source.suffix != ".pyc":
                archive.write(source, source.relative_to(PACKAGE.parent))
    files.write(path, data.getvalue())


def run(root: Path) -> None:
    users = json.loads((root / "submission_metadata.json").read_bytes())["users"]
    student = str(users[0].get("sid") or users[0].get("email")) if users else "student"
    assignment = load_assignment(root / "source" / "assignment.json")
    with tempfile.TemporaryDirectory() as output:
        grade(assignment, root / "submission", output, student=student)
        shutil.copy(Path(output, "results.json"), root / "results")


if __name__ == "__main__":
    run(Path(sys.argv[1]))
