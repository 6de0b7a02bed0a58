"""Scores the cases for automated mail, work tools, attachments, other languages and mail that asks nothing.

python -m tests.evaluation.modern dev|held_out [KIND…] [--errors]
"""

import argparse
from contextlib import closing

from subconscious.models.worker import Worker
from tests.evaluation.modern.cases import KINDS, PARTS, read_cases
from tests.evaluation.modern.scoring import score


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"any of {', '.join(KINDS)}; all if none is given")
    parser.add_argument("--errors", action="store_true", help="show the misses, after which they are not held out")
    options = parser.parse_args()
    if unknown := set(options.kinds) - set(KINDS):
        parser.error(f"There is no kind called {min(unknown)}.")
    with closing(Worker()) as worker:
        for kind in options.kinds or KINDS:
            for name, share in score(worker, read_cases(options.part, kind)).items():
                print(f"{kind}: {name}: {share}", flush=True)
                for case in share.misses if options.errors else ():
                    print(f"    {case}")


if __name__ == "__main__":
    main()
