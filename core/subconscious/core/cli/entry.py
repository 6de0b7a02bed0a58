"""Starts the `subconscious` console script, with fast paths for `hook`, `loops` and `search`."""

import gc
import os
import sys

# The word after one of these is its value, not the command.
_WITH_VALUE = ("--now", "--home")


def is_hook(arguments: list[str]) -> bool:
    """Whether the command is `hook`, even after options that are wrong."""
    for position, word in enumerate(arguments):
        if word == "hook":
            return "--help" not in arguments
        if not (word.startswith("-") or (position and arguments[position - 1] in _WITH_VALUE)):
            return False
    return False


def main() -> None:
    if is_hook(sys.argv[1:]):
        # It runs before every prompt, so it does without the command tree, garbage collection and an orderly exit.
        gc.disable()
        from subconscious.core.agents import hook

        hook.run(sys.argv[1:])
        os._exit(0)
    # What is imported lives until the end, so collecting it would only cost time, both now and at the exit.
    gc.disable()
    from subconscious.core.cli.light import shortcut
    from subconscious.core.cli.light.invocation import Invocation

    gc.freeze()
    gc.enable()
    invocation = Invocation()
    if (status := shortcut.run(sys.argv[1:], invocation)) is None:
        from subconscious.core.cli.main import run

        status = run(sys.argv[1:], invocation)
    sys.exit(status)
