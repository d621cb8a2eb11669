"""Gives generated claims to the checker by two routes. None may get a wrong verdict.

Terms go to both the prover and the refuter. Documents go through the reader, and their claims are
judged by an evaluator that shares no code with the checker.
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from document_generator import Document, read_back  # noqa: E402
from term_generator import cross_check  # noqa: E402


def terms_are_sound(seeds: range) -> bool:
    counts, unsound = cross_check(seeds)
    for fate, count in counts.items():
        print(f"{fate:22}{count:6}")
    print(f"{'proved and false':22}{len(unsound):6}", *(f"seed {seed}" for seed in unsound))
    return not unsound


def documents_are_sound(seeds: range) -> bool:
    counts, wrong = read_back(seeds)
    print(f"{f'{len(seeds)} documents':22}{'true':>6}{'false':>6}")
    for verdict in sorted({verdict for _, verdict in counts}):
        print(f"{verdict:22}{counts[True, verdict]:6}{counts[False, verdict]:6}")
    print(f"{'claims':22}{counts.total():6}")
    print(f"{'wrong verdicts':22}{len(wrong):6}", *wrong, sep="\n")
    return not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=5000, help="how many claims to give as terms")
    parser.add_argument("--documents", type=int, default=500, help="each has about five claims")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--show", type=int, metavar="SEED", help="print one document, and stop")
    options = parser.parse_args()
    if options.show is not None:
        print(Document(options.show).text, end="")
        return 0
    runs = ((terms_are_sound, options.claims), (documents_are_sound, options.documents))
    first = options.first_seed
    results = [run(range(first, first + count)) for run, count in runs if count]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
