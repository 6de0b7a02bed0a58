"""Defines `undo`, `learned` and the commands that correct, add, answer, mute and export items, for `main`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from subconscious.core.app import UserError, counted, one_line
from subconscious.core.cli.common import Id, Json, Limit, app_of, group
from subconscious.core.cli.light.listings import concept_line
from subconscious.core.cli.light.output import DEFAULT_LIMIT, show, show_list, warn, when
from subconscious.core.cli.memory import concepts
from subconscious.core.cli.tasks import To, card_text
from subconscious.core.domain.reports.change import Change, ExportFormat

commands = typer.Typer()
mutes = group(commands, "mute", "Keep a sender, domain, channel or chat searchable, but make no items of it.")
learned = group(commands, "learned", "Show what was learned from your corrections, or reset it.", lists=True)

Ids = Annotated[list[int], typer.Argument(metavar="ID...", min=1, max=2**62)]
Who = Annotated[str, typer.Argument(help="An address, a domain, a #channel, or the name of a chat or a sender.")]
Due = Annotated[str | None, typer.Option(metavar="WHEN", help='A date, a time or words such as "Friday". "" is none.')]
Owner = Annotated[str | None, typer.Option(metavar="NAME", help='"me" or a name. "" is nobody.')]


def _show(context: typer.Context, change: Change, as_json: bool) -> None:
    """One item is printed as an object, and several as a list."""
    items, app = [each.json() for each in change.items], app_of(context)
    lines = "\n".join(concept_line(each, app) for each in change.items)
    _report(change, as_json, items[0] if len(items) == 1 else items, lines)


def _report(change: Change, as_json: bool, data: object, text: str) -> None:
    show(as_json, data, text)
    if change.warning:
        warn(change.warning)


@concepts.command()
def done(context: typer.Context, ids: Ids, as_json: Json = False) -> None:
    """Mark items done."""
    _show(context, app_of(context).corrections.set_status(ids, "done"), as_json)


@concepts.command()
def dismiss(context: typer.Context, ids: Ids, as_json: Json = False) -> None:
    """Mark items as not worth keeping."""
    _show(context, app_of(context).corrections.set_status(ids, "dismissed"), as_json)


@concepts.command()
def reopen(context: typer.Context, ids: Ids, as_json: Json = False) -> None:
    """Undo done, dismiss or snooze, or say that what is probably done is not."""
    _show(context, app_of(context).corrections.set_status(ids, "open"), as_json)


@concepts.command()
def snooze(
    context: typer.Context,
    ids: Ids,
    until: Annotated[str | None, typer.Option(help='A date, a time or words such as "next Monday".')] = None,
    until_reply: Annotated[bool, typer.Option("--until-reply", help="Until they reply, or for 14 days.")] = False,
    as_json: Json = False,
) -> None:
    """Put items out of sight, by default until tomorrow morning."""
    if until and until_reply:
        raise UserError("A snooze has one end.", "Give either --until or --until-reply.")
    corrections = app_of(context).corrections
    _show(context, corrections.snooze_until_reply(ids) if until_reply else corrections.snooze(ids, until), as_json)


@concepts.command()
def add(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="A date in it becomes the due date.")],
    due: Due = None,
    owner: Owner = None,
    message: Annotated[
        int | None,
        typer.Option(metavar="ID", min=1, max=2**62, help="Track this message. TEXT is its sentence, or your title."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Add your own item, or one for a message that was passed over."""
    corrections, text = app_of(context).corrections, " ".join(words)
    if message:
        _show(context, corrections.add_for_message(message, text, due=due, owner=owner), as_json)
    else:
        _show(context, corrections.add(text, due=due, owner=owner), as_json)


@concepts.command()
def edit(
    context: typer.Context,
    ids: Ids,
    body: Annotated[str | None, typer.Option(metavar="TEXT", help="The title.")] = None,
    due: Due = None,
    no_due: Annotated[bool, typer.Option("--no-due", help="Clear the date.")] = False,
    owner: Owner = None,
    as_json: Json = False,
) -> None:
    """Change the title, date or owner of items. No later message changes them back."""
    if due and no_due:
        raise UserError("The date can't be both set and cleared.", "Give either --due or --no-due.")
    _show(context, app_of(context).corrections.edit(ids, body=body, due="" if no_due else due, owner=owner), as_json)


@concepts.command()
def merge(
    context: typer.Context,
    ids: Ids,
    into_id: Annotated[int, typer.Argument(metavar="INTO_ID", min=1, max=2**62)],
    as_json: Json = False,
) -> None:
    """Make items part of the last one named."""
    _show(context, app_of(context).corrections.merge(ids, into_id), as_json)


@concepts.command()
def reply(
    context: typer.Context,
    concept_id: Id,
    to: To = None,
    plain: Annotated[bool, typer.Option("--plain", help="Use the template, and ask no model.")] = False,
    as_json: Json = False,
) -> None:
    """Draft an answer to what you owe, or a nudge for what you await, as a card. Nothing is sent yet."""
    app = app_of(context)
    card = app.replies.draft(concept_id, to=to, plain=plain)
    show(as_json, card.json(), card_text(card, app, whole=True))


@concepts.command()
def stale(
    context: typer.Context,
    clear: Annotated[bool, typer.Option("--clear", help="Dismiss them all, as one step of undo.")] = False,
    limit: Limit = DEFAULT_LIMIT,
    as_json: Json = False,
) -> None:
    """List the open items that nothing has touched for two weeks, or clear them."""
    app = app_of(context)
    if clear:
        change = app.corrections.clear_stale()
        show(as_json, change.json(), f"{change.said} `subconscious undo` brings them back.")
    else:
        found = list(app.corrections.stale()[: limit or None])
        show_list(as_json, found, lambda each: concept_line(each, app), "No open item is stale.")


@concepts.command()
def export(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="By default, standard output.")] = None,
    form: Annotated[ExportFormat | None, typer.Option("--format", help="By default the file's, or csv.")] = None,
    as_json: Json = False,
) -> None:
    """Write the open items as CSV, Markdown or iCalendar to-dos."""
    corrections = app_of(context).corrections
    if file:
        count = corrections.export_to(file, form)
        show(as_json, {"path": str(file), "items": count}, f"Wrote {counted(count, 'item')} to {file}.")
    elif as_json:
        show(True, {"text": corrections.export(form or "csv")}, "")
    else:
        # CSV and iCalendar define their own line endings and encoding.
        sys.stdout.buffer.write(corrections.export(form or "csv").encode())


@commands.command()
def undo(context: typer.Context, as_json: Json = False) -> None:
    """Undo your latest correction, mute or verdict. Repeat it to go further back."""
    app = app_of(context)
    change = app.corrections.undo()
    lines = [concept_line(each, app) for each in change.items[:DEFAULT_LIMIT]]
    show(as_json, change.json(), "\n".join([change.said, *lines]))


@mutes.command("add")
def add_mute(context: typer.Context, who: Who, as_json: Json = False) -> None:
    """Hide their items and insights, now and from now on."""
    corrections = app_of(context).corrections
    change = corrections.mute(who)
    _report(change, as_json, [each.json() for each in corrections.mutes()], change.said)


@mutes.command("remove")
def remove_mute(context: typer.Context, who: Who, as_json: Json = False) -> None:
    """Bring their items and insights back."""
    corrections = app_of(context).corrections
    change = corrections.unmute(who)
    _report(change, as_json, [each.json() for each in corrections.mutes()], change.said)


@mutes.command("list")
def list_mutes(context: typer.Context, limit: Limit = DEFAULT_LIMIT, as_json: Json = False) -> None:
    """List what is muted, newest first."""
    app = app_of(context)
    found = app.corrections.mutes()[: limit or None]
    show_list(as_json, found, lambda each: f"{one_line(each.who)}  since {when(each.since, app)}", "Nothing is muted.")


@mutes.command("choices")
def mute_choices(context: typer.Context, concept_id: Id, as_json: Json = False) -> None:
    """List what can be muted from an item."""
    found = app_of(context).corrections.mute_choices(concept_id)
    show_list(as_json, found, lambda each: f"{each.kind:<8} {one_line(each.who)}", "It has nothing to mute.")


@learned.callback()
def show_learned(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        found = app_of(context).learning.summary()
        lines = [f"{each.direction.capitalize()}: {each.text}" for each in found.lessons]
        show(as_json, found.json(), "\n".join([found.said, *lines]))


@learned.command()
def reset(context: typer.Context, as_json: Json = False) -> None:
    """Forget all that was learned. Items keep their status, and mutes stay."""
    show(as_json, app_of(context).learning.reset().json(), "What was learned is forgotten.")
