"""Defines the `import` and `source` commands, which `main` registers."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from subconscious.core.app import SOURCE_KINDS, App, UserError, counted, parse_past
from subconscious.core.cli.common import (
    Json,
    Limit,
    SecretStdin,
    app_of,
    fail_on,
    group,
    interactive,
    read_secret,
    status_line,
)
from subconscious.core.cli.light.output import DEFAULT_LIMIT, say, show, show_list, warn, when
from subconscious.core.domain.source import Source
from subconscious.core.domain.source_kinds import Field

commands = typer.Typer()
source = group(commands, "source", "Add, test, change and remove sources.")

Me = Annotated[list[str] | None, typer.Option(metavar="NAME_OR_ADDRESS", help="Who you are there. May be repeated.")]
Order = Annotated[str | None, typer.Option(metavar="dmy|mdy", help="For files whose dates can be read both ways.")]
Since = Annotated[
    str | None, typer.Option(metavar="DATE", help="How far back to read. If unset, 14 days, or all of a calendar.")
]
Name = Annotated[str, typer.Argument(metavar="SOURCE")]


def source_line(source: Source, app: App) -> str:
    current = f"{'snapshot from' if source.snapshot else 'last synced'} {when(source.last_success, app)}"
    marks = {"paused": source.paused, "shared with agents": source.share, "agent-written": source.agent_written}
    state = ", ".join([current, *(mark for mark, holds in marks.items() if holds)])
    return f"{source.name} ({source.kind}): {state}" + (f"\n  {source.error}" if source.error else "")


def offer_source_kinds() -> None:
    """Replace `**given` with every source kind's fields in the command signatures that Typer reads."""
    shared: dict[str, Field] = {}
    for kind in SOURCE_KINDS.values():
        shared |= {field.key: field for field in kind.fields if field.key not in shared}
    for command in (add, reconnect):
        vars(command).pop("__signature__", None)
        *own, _ = inspect.signature(command).parameters.values()
        vars(command)["__signature__"] = inspect.Signature([*own, *map(_parameter, shared.values())])


def _parameter(field: Field) -> inspect.Parameter:
    choices = "|".join(filter(None, field.choices or ())) or None
    how = (typer.Argument if field.key == "path" else typer.Option)(metavar=choices, help=field.help)
    value = int | None if field.holds == "number" else str | None
    return inspect.Parameter(field.key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[value, how])


def _secret(app: App, kind: str, name: str, options: Mapping[str, Any], from_stdin: bool) -> str | None:
    needed = app.sources.secret_needed(kind, name, options)
    if needed and not from_stdin and interactive():
        warn(SOURCE_KINDS[kind].guidance(options).secret_help)
    return read_secret(needed, from_stdin) if needed else None


@commands.command("import")
def import_files(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH…")],
    name: Annotated[str | None, typer.Option(metavar="SOURCE", help="The source to store them under.")] = None,
    me: Me = None,
    date_order: Order = None,
    as_json: Json = False,
) -> None:
    """Store mail files, chat exports or notes, whatever their age. The next index run reads them."""
    with status_line() as update:
        imported = app_of(context).sources.import_paths(
            paths, name, me or (), date_order, lambda seen: update(counted(seen, "message"))
        )
    known = imported.seen - imported.new
    text = f"Imported {counted(imported.new, 'new message')} into {imported.source.name}"
    text += f" ({known:,} already there)." if known else "."
    text += " `subconscious run index` reads them now." if imported.new else ""
    result = {"source": imported.source.name, "imported": imported.new, "known": known, "problems": imported.problems}
    show(as_json, result, text)
    fail_on(imported.problems)


@source.command()
def add(
    context: typer.Context,
    kind: Annotated[str, typer.Argument(help=f"One of {', '.join(SOURCE_KINDS)}.")],
    name: Annotated[str, typer.Option(metavar="SOURCE", help="What to call it.")],
    me: Me = None,
    since: Since = None,
    secret_stdin: SecretStdin = False,
    as_json: Json = False,
    **given: Any,
) -> None:
    """Add a live source. Its password, token or secret address goes into the OS keyring."""
    app, kind = app_of(context), kind.lower()
    options = app.sources.prepare(kind, name, given)
    start = parse_past(since, app.now()) if since else None
    secret = _secret(app, kind, name, options, secret_stdin)
    added = app.sources.add(kind, name, options, secret=secret, me=me or (), since=start, show=warn)
    show(as_json, added.json(), f"Added {added.name}. `subconscious source test` checks that it answers.")


@source.command("list")
def list_sources(context: typer.Context, limit: Limit = DEFAULT_LIMIT, as_json: Json = False) -> None:
    """Show each source, how current it is, and its last error."""
    app = app_of(context)
    empty = "No sources yet. Add one with `subconscious source add` or `subconscious import`."
    show_list(as_json, app.sources.all()[: limit or None], lambda each: source_line(each, app), empty)


@source.command()
def test(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[SOURCE]")] = None,
    as_json: Json = False,
) -> None:
    """Reach a source, or all of them, without collecting anything."""
    app = app_of(context)
    errors: dict[str, str | None] = {}
    for each in [app.sources.named(name)] if name else app.sources.all():
        errors[each.name] = None
        try:
            if each.live:
                app.sources.test(each.name)
        except UserError as error:
            errors[each.name] = str(error)
    results = [{"name": each, "ok": error is None, "error": error} for each, error in errors.items()]
    show(as_json, results, "\n".join(f"{each}: ok" for each, error in errors.items() if error is None))
    fail_on(f"{each}: {error}" for each, error in errors.items() if error)


@source.command()
def reconnect(context: typer.Context, name: Name, secret_stdin: SecretStdin = False, **given: Any) -> None:
    """Give a source a new password or token, or other options. Nothing changes unless it then answers."""
    app = app_of(context)
    known = app.sources.live(name)
    secret = _secret(app, known.kind, known.name, app.sources.revised(name, given), secret_stdin)
    app.sources.reconnect(name, given, secret, warn)
    say(f"{known.name} answers.")


@source.command("set")
def change(
    context: typer.Context,
    name: Name,
    key: Annotated[str, typer.Argument(help="paused, share, agent_written, remote_ok, exclude, since or date_order.")],
    value: str,
    erase: Annotated[bool, typer.Option("--erase", help="Also erase what is stored of the excluded.")] = False,
    as_json: Json = False,
) -> None:
    """Change one switch of a source. `exclude` takes senders, folders, channels, chats and calendars, with commas."""
    app = app_of(context)
    changed = app.sources.set(name, key, value)
    text = source_line(changed, app)
    if erase:
        text += f"\nErased {counted(app.sources.erase_excluded(name), 'message')}."
    elif key == "exclude":
        text += "\nWhat is already stored stays; add --erase to erase it."
    show(as_json, changed.json(), text)


@source.command()
def remove(
    context: typer.Context,
    name: Name,
    erase: Annotated[bool | None, typer.Option("--erase/--keep", help="Erase or keep all that came from it.")] = None,
    as_json: Json = False,
) -> None:
    """Remove a source and its secret, and offer to erase all that came from it."""
    app = app_of(context)
    known = app.sources.named(name)
    if erase is None:
        erase = interactive() and typer.confirm(f"Also erase all that came from {known.name}?", err=True)
    erased = app.sources.remove(name, erase)
    kept = f"Its messages are kept; `subconscious source remove '{known.name}' --erase` erases them."
    text = f"Removed {known.name}. " + (f"Erased {counted(erased, 'message')}." if erase else kept)
    show(as_json, {"name": known.name, "erased": erased}, text)
