"""Where `subconscious` starts."""

import sys


def main() -> None:
    if getattr(sys, "frozen", False):
        import multiprocessing

        multiprocessing.freeze_support()
    from subconscious.core.cli.main import run

    sys.exit(run(sys.argv[1:]))
