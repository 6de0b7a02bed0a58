"""Builds the command tree, and turns failures into messages and exit codes. `entry` calls it."""

import io
import os
import sys
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

import typer

from subconscious.core.app import Clock, UserError, explain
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
from subconscious.core.cli.common import Invocation, say, warn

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
        try:
            context.obj.clock = Clock(datetime.fromisoformat(now))
        except ValueError:
            raise UserError(f"--now {now!r} is not an ISO time.", "Write it like 2026-03-14T09:00+01:00.") from None


def _set_up_streams() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.closed:
            # On Windows a pipe or file gets the local code page, where other programs expect UTF-8.
            if sys.platform == "win32" and not stream.isatty():
                stream.reconfigure(encoding="utf-8-sig" if stream is sys.stdin else "utf-8")
            if stream is not sys.stdin:
                stream.reconfigure(errors="replace")  # a console's encoding may lack what a message holds


def run(arguments: Sequence[str], invocation: Invocation | None = None) -> int:
    _set_up_streams()
    sources.offer_source_kinds()
    invocation = invocation or Invocation()
    try:
        return cli(list(arguments), prog_name="subconscious", standalone_mode=False, obj=invocation) or 0
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except typer.TyperException as error:
        warn(f"{error.format_message()}\nAdd --help to see how the command is used.")
    except Exception as error:
        warn(explain(error))
    finally:
        invocation.close()
    return 1
