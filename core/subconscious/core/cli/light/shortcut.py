"""Runs a well-formed `loops` or `search` without building the command tree. `entry` tries it first.

Anything else, such as `--help` or a mistake, is left to Typer, so that usage and errors have one source.
"""

from collections.abc import Callable, Sequence
from typing import Any

from subconscious.core.cli.light.invocation import Invocation
from subconscious.core.cli.light.listings import show_loops, show_search
from subconscious.core.domain.concept import KINDS

_COMMANDS: dict[str, Callable[..., None]] = {"loops": show_loops, "search": show_search}


def _values(command: str, arguments: Sequence[str]) -> dict[str, Any] | None:
    """The command's keyword arguments, or None if the line is not plainly right."""
    values: dict[str, Any] = {}
    words, searching = iter(arguments), command == "search"
    for word in words:
        if word == "--json":
            values["as_json"] = True
        elif searching and not word.startswith("-"):
            values.setdefault("words", []).append(word)
        elif (value := next(words, None)) is None:
            return None
        elif word == "--limit" and value.isascii() and value.isdigit() and len(value) < 10:
            values["limit"] = int(value)
        elif searching and word == "--source":
            values.setdefault("sources", []).append(value)
        elif searching and (word == "--since" or (word == "--kind" and value in KINDS)):
            values[word.removeprefix("--")] = value
        else:
            return None
    return None if searching and "words" not in values else values


def run(arguments: Sequence[str], invocation: Invocation) -> int | None:
    """Returns the exit status, or None if the line is left to Typer."""
    now = None
    if len(arguments) > 1 and arguments[0] == "--now":
        _, now, *arguments = arguments
    if not arguments or arguments[0] not in _COMMANDS or (values := _values(arguments[0], arguments[1:])) is None:
        return None

    def command() -> None:
        if now is not None:
            invocation.freeze_clock(now)
        _COMMANDS[arguments[0]](invocation.app, **values)

    return invocation.run(command)
