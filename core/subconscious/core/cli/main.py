"""Builds the command tree and runs a command line with it. `entry` calls it."""

from collections.abc import Sequence
from typing import Annotated

import typer

from subconscious.core.cli import (
    agenda,
    agents,
    ask,
    config,
    corrections,
    demo,
    jobs,
    memory,
    models,
    rumination,
    sources,
    tasks,
)
from subconscious.core.cli.light.invocation import Invocation
from subconscious.core.cli.light.output import say, warn

cli = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for module in (demo, sources, jobs, ask, agenda, memory, corrections, tasks, rumination, agents, models, config):
    cli.add_typer(module.commands)


@cli.callback(invoke_without_command=True)
def options(
    context: typer.Context,
    now: Annotated[str | None, typer.Option(metavar="ISO_TIME", help="Freeze the clock, to replay history.")] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Reads your mail, chat and notes on this machine, and keeps track of what was asked, promised and decided."""
    if version:
        from importlib.metadata import version as installed

        say(f"subconscious {installed('subconscious')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        say(context.get_help())
    if now is not None:
        context.obj.freeze_clock(now)


def run(arguments: Sequence[str], invocation: Invocation | None = None) -> int:
    sources.offer_source_kinds()
    invocation = invocation or Invocation()

    def command() -> int:
        try:
            return cli(list(arguments), prog_name="subconscious", standalone_mode=False, obj=invocation) or 0
        except typer.Abort:
            return 130
        except typer.TyperException as error:
            warn(f"{error.format_message()}\nAdd --help to see how the command is used.")
            return 1

    return invocation.run(command)
