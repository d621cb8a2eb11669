"""Gives generated claims to both the prover and the refuter. None may be proved and false."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from term_generator import cross_check  # noqa: E402


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=5000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    counts, unsound = cross_check(range(options.first_seed, options.first_seed + options.claims))
    for fate, count in counts.items():
        print(f"{fate:22}{count:6}")
    print(f"{'proved and false':22}{len(unsound):6}", *(f"seed {seed}" for seed in unsound))
    return int(bool(unsound))


if __name__ == "__main__":
    sys.exit(main())
