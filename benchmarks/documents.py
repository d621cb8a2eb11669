"""Times the checker on whole documents of your own: python benchmarks/documents.py FILE..."""

import sys
from collections import Counter
from statistics import median, quantiles

from common import cold, header, ms, outcome, row

import symbolic_bellman as sb

TARGET = 5.0


def main(paths):
    times, verdicts = {}, Counter()
    for path in paths:
        times[path], report = cold(lambda path=path: sb.check_file(path), 1)
        verdicts.update(step.verdict for step in report.steps)
    seconds = list(times.values())
    slow = {path: ms(x) for path, x in times.items() if x > TARGET}
    header("Documents", "Steps", "Median", "90th percentile", "Slowest", "Target")
    figures = median(seconds), quantiles(seconds, n=10)[-1], max(seconds)
    target = f"none over {TARGET:g} s: {outcome(not slow)}"
    row(len(paths), f"{verdicts.total():,}", *map(ms, figures), target)
    print(
        f"\n{dict(verdicts.most_common())}", *(f"{x} {path}" for path, x in slow.items()), sep="\n"
    )


if __name__ == "__main__":
    main(sys.argv[1:]) if sys.argv[2:] else sys.exit(__doc__)
