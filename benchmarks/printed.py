"""Times reading a PDF, by its number of pages. It needs pdflatex."""

import subprocess
import tempfile
from pathlib import Path

import pypdf
from common import bellman_time, cold, compile_package, header, homework, ms, outcome, row

import symbolic_bellman as sb
from symbolic_bellman.source.opening import opened

TARGET = 0.1  # seconds a page
PREAMBLE = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"


def typeset(problems, folder):
    (folder / "a.tex").write_text(PREAMBLE + homework(problems) + r"\end{document}")
    subprocess.run(["pdflatex", "a.tex"], cwd=folder, check=True, capture_output=True)
    return folder / "a.pdf"


def main():
    compile_package()
    header("Pages", "Reading, a page", "At most 100 ms", "`bellman check`", "Of its source")
    with tempfile.TemporaryDirectory() as name:
        for problems in (1, 20, 200):
            path = typeset(problems, Path(name))
            source, pages = path.with_suffix(".tex"), len(pypdf.PdfReader(path).pages)
            printed, written = ([x.verdict for x in sb.check_file(f).steps] for f in (path, source))
            assert printed == written
            seconds = cold(lambda path=path: opened(path.read_bytes(), path.name))[0] / pages
            commands = (ms(bellman_time("check", file, repeats=3)) for file in (path, source))
            row(pages, ms(seconds), outcome(seconds <= TARGET), *commands)


if __name__ == "__main__":
    main()
