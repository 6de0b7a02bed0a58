"""Defines the `task`, `approvals` and `log` commands, which `main` registers."""

import shlex
import sys
from textwrap import indent
from typing import Annotated

import typer

from subconscious.core.app import App, UserError, one_line
from subconscious.core.cli.common import Id, Json, Limit, app_of, fail_on, group
from subconscious.core.cli.light.output import DEFAULT_LIMIT, show, show_list, warn, when
from subconscious.core.domain.approval import WAY_LABELS, Approval, Way, Write
from subconscious.core.domain.task import Example, LogEntry, Task

commands = typer.Typer()
task = group(commands, "task", "Add, list and switch tasks.")
approvals = group(commands, "approvals", "List the cards, or answer one.", lists=True)
log = group(commands, "log", "Show the activity log.", lists=True)

Text = Annotated[list[str], typer.Argument(metavar="TEXT", help="What to do, in plain words.")]
When = Annotated[str | None, typer.Option("--schedule", help='Words such as "weekdays at 8:30", or cron.')]
Sources = Annotated[
    list[str] | None, typer.Option("--source", metavar="SOURCE", help="What it may draw on. May be repeated.")
]
Allow = Annotated[
    list[str] | None,
    typer.Option("--allow", metavar="ACTION:DESTINATION", help="Grant a write, such as 'slack.post:#team'."),
]
Senders = Annotated[
    list[str] | None,
    typer.Option(
        "--sender", metavar="ADDRESS", help="Whose messages the grants cover: an address, an @domain or 'anyone'."
    ),
]
To = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Whom a reply goes to. Set several apart by commas.")]
TaskId = Annotated[int, typer.Argument(metavar="TASK_ID", min=1, max=2**62)]
MessageId = Annotated[int, typer.Argument(metavar="MESSAGE_ID", min=1, max=2**62)]
Sentence = Annotated[str, typer.Option("--sentence", metavar="TEXT", help="The message's words that show why.")]

_MARGIN = " " * 7


def _names(given: list[str] | None) -> list[str] | None:
    return [name for listed in given for name in listed.split(",") if name.strip()] if given else None


def _task_text(each: Task, app: App) -> str:
    facts = {
        each.schedule.words: True,
        f"next {when(each.next_run, app)}": each.next_run,
        "system": each.system,
        "ended": each.schedule.waits_from and each.rounds,
        "disabled": not each.enabled,
        f"reads {', '.join(each.sources) or 'nothing'}": each.source_ids is not None,
        f"may {', '.join(map(str, each.grants))}": each.grants,
        f"for messages from {each.sender_words}": each.grants,
        f"waiting: {each.waiting}": each.waiting,
        f"failed: {each.error}": each.error,
    }
    return f"{each.id:>5}  {each.title}\n{_MARGIN}{'; '.join(fact for fact, holds in facts.items() if holds)}"


def _example_text(each: Example) -> str:
    message = each.message
    words = one_line(each.sentence or message.text, 100)
    return f"{message.id:>5}  {'this too' if each.wanted else 'not this'}  {one_line(message.writer, 40)}: “{words}”"


def _write_text(write: Write) -> str:
    """Format a write, with its content marked off so that it can't be mistaken for part of the card."""
    content = f"Subject: {write.subject}\n\n{write.text}" if write.subject else write.text
    return "\n".join(
        [
            *(f"Warning: {flag}" for flag in write.flags),
            f"Reason: {one_line(write.reason)}",
            *(f"Message {each.message_id}: “{one_line(each.quote)}”" for each in write.evidence),
            indent(content, "| ", lambda line: True),
        ]
    )


def card_text(card: Approval, app: App, whole: bool) -> str:
    through = f" through {card.account}" if card.account else ""
    state = (
        f"{card.status}, until {when(card.expires, app)}" if card.open else f"{card.status} {when(card.settled, app)}"
    )
    details = [card.note or "", _write_text(card) if whole else one_line(card.subject or card.text, 100)]
    if card.reply and card.open:
        ways = ", ".join(f"{way} ({WAY_LABELS[way]})" for way in card.reply.ways)
        details.append(f"`subconscious approvals approve {card.id} --as WAY` takes {ways}. The first is the default.")
        details.append(f"--to can also be {', '.join(card.reply.others)}." if card.reply.others else "")
    heading = f"{card.id:>5}  {card.action} to {card.destination or '(erased)'}{through}: {state}"
    return "\n".join([heading, *(indent(each, _MARGIN) for each in details if each)])


def _entry_text(entry: LogEntry, app: App) -> str:
    runs = f" ({entry.runs:,} runs since {when(entry.since, app)})" if entry.runs > 1 else ""
    heading = f"{entry.id:>5}  {when(entry.timestamp, app)}  {entry.state}{runs}  {one_line(entry.task_title, 80)}"
    return f"{heading}\n{indent(entry.result, _MARGIN)}".rstrip()


@task.command()
def add(
    context: typer.Context,
    text: Text,
    schedule: When = None,
    sources: Sources = None,
    allow: Allow = None,
    senders: Senders = None,
    as_json: Json = False,
) -> None:
    """Add a task. Its words alone never grant a write."""
    app, words = app_of(context), " ".join(text)
    proposal = app.tasks.propose(words, schedule, allow or (), _names(senders))
    added = app.tasks.add(words, schedule, _names(sources), allow or (), _names(senders))
    notes = list(proposal.notes)
    if proposal.grants:
        flags = " ".join(f"--allow {shlex.quote(str(grant))}" for grant in proposal.grants)
        notes.insert(0, f"Each write will wait for your approval. To let it run unasked, add the task with {flags}.")
    if not (schedule or allow) and app.corrections.is_item(words):
        notes.append("If that is a job for you to do, remove the task and add it with `subconscious concepts add`.")
    data = added.json() | {"understood": proposal.understood, "notes": notes}
    show(as_json, data, f"{_task_text(added, app)}\n{_MARGIN}{proposal.understood}")
    for note in notes:
        warn(note)


@task.command()
def preview(
    context: typer.Context,
    text: Text,
    schedule: When = None,
    sources: Sources = None,
    allow: Allow = None,
    senders: Senders = None,
    as_json: Json = False,
) -> None:
    """Show what a task would find and send now, without adding it or sending anything."""
    found = app_of(context).tasks.preview(" ".join(text), schedule, _names(sources), allow or (), _names(senders))
    writes = [f"Would do {each.action} to {each.destination}:\n{_write_text(each)}" for each in found.writes]
    show(as_json, found.json(), "\n\n".join([found.result, *writes]))


@task.command("list")
def list_tasks(context: typer.Context, limit: Limit = DEFAULT_LIMIT, as_json: Json = False) -> None:
    """List the tasks, newest first."""
    app = app_of(context)
    show_list(as_json, app.tasks.all()[: limit or None], lambda each: _task_text(each, app), "No tasks.")


@task.command()
def enable(context: typer.Context, task_id: Id, as_json: Json = False) -> None:
    """Switch a task on."""
    changed = app_of(context).tasks.enable(task_id)
    show(as_json, changed.json(), _task_text(changed, app_of(context)))


@task.command()
def disable(context: typer.Context, task_id: Id, as_json: Json = False) -> None:
    """Switch a task off."""
    changed = app_of(context).tasks.disable(task_id)
    show(as_json, changed.json(), _task_text(changed, app_of(context)))


@task.command()
def remove(context: typer.Context, task_id: Id, as_json: Json = False) -> None:
    """Remove a task, with its grants and its waiting cards."""
    removed = app_of(context).tasks.remove(task_id)
    show(as_json, removed.json(), f"Removed task {removed.id}: {removed.title}")


@task.command("not-this")
def not_this(
    context: typer.Context, task_id: TaskId, message_id: MessageId, sentence: Sentence = "", as_json: Json = False
) -> None:
    """Teach a judged task that it should pass over messages like this one."""
    example = app_of(context).tasks.teach(task_id, message_id, False, sentence)
    show(as_json, example.json(), _example_text(example))


@task.command("this-too")
def this_too(
    context: typer.Context, task_id: TaskId, message_id: MessageId, sentence: Sentence = "", as_json: Json = False
) -> None:
    """Teach a judged task that it should find messages like this one."""
    example = app_of(context).tasks.teach(task_id, message_id, True, sentence)
    show(as_json, example.json(), _example_text(example))


@task.command()
def examples(context: typer.Context, task_id: TaskId, limit: Limit = DEFAULT_LIMIT, as_json: Json = False) -> None:
    """List what a task was taught, newest first."""
    show_list(as_json, app_of(context).tasks.examples(task_id)[: limit or None], _example_text, "No examples.")


@task.command()
def forget(context: typer.Context, task_id: TaskId, message_id: MessageId, as_json: Json = False) -> None:
    """Take back an example."""
    example = app_of(context).tasks.unteach(task_id, message_id)
    show(as_json, example.json(), f"Task {task_id} has forgotten message {message_id}.")


@approvals.callback()
def list_approvals(context: typer.Context, limit: Limit = DEFAULT_LIMIT, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        app = app_of(context)
        show_list(as_json, app.tasks.approvals(limit), lambda card: card_text(card, app, card.open), "No cards.")


@approvals.command("show")
def show_card(context: typer.Context, card_id: Id, as_json: Json = False) -> None:
    """Show a card's reason, evidence and exact content."""
    card = app_of(context).tasks.approval(card_id)
    show(as_json, card.json(), card_text(card, app_of(context), whole=True))


@approvals.command()
def approve(
    context: typer.Context,
    card_id: Id,
    subject: Annotated[str | None, typer.Option(help="Send it with this subject.")] = None,
    text: Annotated[str | None, typer.Option(help="Send this text instead; - reads standard input.")] = None,
    to: To = None,
    way: Annotated[Way | None, typer.Option("--as", help="For a reply or a nudge: how it leaves.")] = None,
    as_json: Json = False,
) -> None:
    """Go ahead: do exactly what the card shows, once."""
    app = app_of(context)
    edits = {"subject": subject, "text": sys.stdin.read() if text == "-" else text, "to": to}
    reply = app.tasks.approval(card_id).reply
    way = way or (reply.ways[0] if reply else None)
    if way == "copy" or (way == "open" and reply and way in reply.ways):
        if way == "open" and typer.launch(link := app.replies.link(card_id, **edits)):
            raise UserError("No mail program could be opened.", f"Use --as copy, or open this link yourself: {link}")
        card = app.replies.hand_over(card_id, **edits)
        show(as_json, card.json(), card.text if way == "copy" else card_text(card, app, whole=False))
        return
    card = app.replies.send(card_id, way, **edits)
    show(as_json, card.json(), card_text(card, app, whole=False) if card.status == "sent" else "")
    fail_on([f"Card {card.id}: {card.note or card.status}"] if card.status != "sent" else [])


@approvals.command()
def skip(context: typer.Context, card_id: Id, as_json: Json = False) -> None:
    """Do nothing, and don't ask for the same again."""
    card = app_of(context).tasks.skip(card_id)
    show(as_json, card.json(), card_text(card, app_of(context), whole=False))


@approvals.command()
def sent(context: typer.Context, limit: Limit = DEFAULT_LIMIT, as_json: Json = False) -> None:
    """List everything that was ever sent, by grant or by approval."""
    app = app_of(context)
    show_list(as_json, app.tasks.sent(limit), lambda card: card_text(card, app, whole=False), "Nothing was sent.")


@log.callback()
def list_log(
    context: typer.Context,
    task_id: Annotated[int | None, typer.Option("--task", metavar="ID", min=1, max=2**62, help="One task's.")] = None,
    limit: Limit = DEFAULT_LIMIT,
    as_json: Json = False,
) -> None:
    if context.invoked_subcommand is None:
        app = app_of(context)
        entries = app.tasks.log(limit, task=task_id)
        show_list(as_json, entries, lambda entry: _entry_text(entry, app), "No tick has run yet.")


@log.command("show")
def show_entry(context: typer.Context, entry_id: Id, as_json: Json = False) -> None:
    """Show an entry with the situation report behind it."""
    app = app_of(context)
    entry, report = app.tasks.entry(entry_id), app.tasks.report(entry_id)
    behind = f"Situation report:\n{report}" if report else "It ended before a report was built."
    show(as_json, entry.json() | {"report": report}, f"{_entry_text(entry, app)}\n\n{behind}")
