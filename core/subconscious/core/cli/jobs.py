"""Defines `run`, `serve`, `status`, `doctor`, `privacy`, `backup` and `restore`, which `main` registers."""

import signal
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from subconscious.core.app import App, UserError, back_up_if_read_only, counted, iso, one_line, restore_database
from subconscious.core.cli.common import Json, app_of, fail_on
from subconscious.core.cli.light.invocation import Invocation
from subconscious.core.cli.light.output import say, show, when
from subconscious.core.cli.sources import source_line
from subconscious.core.domain.job import JOB_NAMES, JobName
from subconscious.core.domain.reports.status import NO_RERANKER

commands = typer.Typer()


def _print_notices(app: App) -> None:
    for notice in app.notices.take_due():
        say(f"{when(notice.timestamp, app)}  {notice.title}\n{notice.text}")


@commands.command()
def run(context: typer.Context, job: Annotated[JobName | None, typer.Argument()] = None, as_json: Json = False) -> None:
    """Run one job now, or all three, and wait for the end."""
    outcomes = app_of(context).run([job] if job else JOB_NAMES)
    summaries = "\n".join(f"{name}: {outcome.summary}" for name, outcome in outcomes.items())
    show(as_json, {name: asdict(outcome) for name, outcome in outcomes.items()}, summaries)
    fail_on(problem for outcome in outcomes.values() for problem in outcome.problems)


@commands.command()
def serve(context: typer.Context) -> None:
    """Run the scheduler without a screen. Notifications are printed."""
    app = app_of(context)
    if app.is_served():
        raise UserError(f"Subconscious is already running on {app.home.folder}.", "Quit that one first.")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: app.stop_serving())
    say(f"Serving {app.home.folder}, indexing every {counted(app.settings.index_minutes, 'minute')}. Ctrl+C stops.")
    app.serve(lambda: _print_notices(app))


@commands.command()
def status(context: typer.Context, as_json: Json = False) -> None:
    """Show what is stored, what is waiting and what is wrong."""
    app = app_of(context)
    state = app.status()
    engine = state.activity or ("Running" if state.running else "Not running")
    lines = [
        f"{engine}." if state.enabled else "Switched off. `subconscious config set enabled true` starts it.",
        f"{counted(state.messages, 'message')} ({state.unread:,} unread), "
        f"{counted(state.concepts, 'concept')} ({state.unphrased:,} unphrased).",
        f"Model: {state.model or 'none'}, {counted(state.usage.calls, 'call')} in all, "
        f"{state.usage_today.seconds / 60:.0f} min today. {state.model_resting or ''}".strip(),
        *(progress.text for progress in state.setup.values()),
        *filter(None, {state.model_distrust} - {*state.problems.values()}),
        *([] if state.reranker_installed else [NO_RERANKER]),
        *(f"Last {job.name}: {when(job.finished, app)}. {job.summary}" for job in state.jobs.values()),
        f"Last backup: {when(state.last_backup, app)}.",
        *(source_line(source, app) for source in state.sources),
        *(f"Problem: {problem}" for key, problem in state.problems.items() if not key.startswith("source:")),
    ]
    show(as_json, state.json(), "\n".join(lines))


@commands.command()
def doctor(context: typer.Context, as_json: Json = False) -> None:
    """Check settings, database, models and sources, and say how to fix what is wrong."""
    checks = app_of(context).doctor()
    lines = [f"{'ok  ' if check.ok else 'FAIL'}  {check.name}: {check.detail}" for check in checks]
    show(as_json, [asdict(check) for check in checks], "\n".join(lines))
    fail_on(f"{check.name}: {check.detail}" for check in checks if not check.ok)


@commands.command()
def privacy(context: typer.Context, as_json: Json = False) -> None:
    """List every host that was contacted and everything that was sent."""
    app = app_of(context)
    hosts, sent = app.privacy.hosts(), app.privacy.sent()
    lines = [f"{each.host}: contacted {counted(each.times, 'time')}, last {when(each.last, app)}" for each in hosts]
    lines += [
        f"{when(each.timestamp, app)} {each.what} to {each.destination}: {one_line(each.text, 80)}" for each in sent
    ]
    found = {"hosts": [vars(each) | {"last": iso(each.last)} for each in hosts], "sent": [each.json() for each in sent]}
    show(as_json, found, "\n".join(lines) or "No host has been contacted, and nothing has been sent.")


@commands.command()
def backup(context: typer.Context, path: Path, as_json: Json = False) -> None:
    """Write a consistent copy of the database and the settings, even while the app runs."""
    invocation: Invocation = context.obj
    written = back_up_if_read_only(invocation.home, invocation.clock, path) or invocation.app.backup(path)
    show(as_json, {"path": str(written)}, f"Copied the database and the settings to {written}.")


@commands.command()
def restore(
    context: typer.Context,
    path: Annotated[Path | None, typer.Argument(help="A copy that `backup` wrote.")] = None,
    empty: Annotated[bool, typer.Option("--empty", help="Start a damaged database anew, from its sources.")] = False,
    as_json: Json = False,
) -> None:
    """Put a copy of your own in the database's place. Automatic backups are restored without this."""
    if empty == (path is not None):
        raise UserError("Name a copy to restore, or give --empty.")
    invocation: Invocation = context.obj
    note = restore_database(invocation.home, invocation.clock, path and path.expanduser())
    show(as_json, {"restored": note}, note)
