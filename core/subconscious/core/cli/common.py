"""Provides the options and prompts that all command modules share."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from subconscious.core.app import App, UserError, one_line
from subconscious.core.cli.light.invocation import Invocation
from subconscious.core.cli.light.output import warn

Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Limit = Annotated[int, typer.Option(min=0, help="The most to list; 0 is all.")]
Id = Annotated[int, typer.Argument(metavar="ID", min=1, max=2**62)]
SecretStdin = Annotated[bool, typer.Option("--secret-stdin", help="Read the secret from standard input.")]


def app_of(context: typer.Context) -> App:
    invocation: Invocation = context.obj
    return invocation.app


def group(parent: typer.Typer, name: str, description: str, *, lists: bool = False) -> typer.Typer:
    """Register a command that has subcommands. With `lists`, it also runs without one."""
    command = typer.Typer(help=description, invoke_without_command=lists, rich_markup_mode=None)
    parent.add_typer(command, name=name)
    return command


def fail_on(problems: Iterable[str]) -> None:
    """Print each problem and exit with 1, if there are any. Call it once the other work is done."""
    problems = list(problems)
    for problem in problems:
        warn(one_line(problem))
    if problems:
        raise typer.Exit(1)


def interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def read_secret(what: str, from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().strip()
    if not interactive():
        raise UserError(f"The {what} can't be asked for without a terminal.", "Pass it with --secret-stdin.")
    return str(typer.prompt(what.capitalize(), hide_input=True, err=True, default="", show_default=False))


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """A line on a terminal's standard error that is rewritten as work goes on."""

    def update(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{one_line(text, 78):78}\r", end="", file=sys.stderr, flush=True)

    try:
        yield update
    finally:
        update("")
