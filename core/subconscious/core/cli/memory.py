"""Defines the `search`, `concepts`, `messages` and `loops` commands, which `main` registers."""

from typing import Annotated

import typer

from subconscious.core.app import App, one_line, parse_past
from subconscious.core.cli.common import (
    DEFAULT_LIMIT,
    Id,
    Json,
    Limit,
    app_of,
    group,
    say,
    show,
    show_list,
    warning_line,
    when,
)
from subconscious.core.domain.concept import Concept, Kind, closing_receipt
from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter, Hit

commands = typer.Typer()
concepts = group(commands, "concepts", "List, add, correct or export concepts.", lists=True)

OfKind = Annotated[Kind | None, typer.Option("--kind", help="deadline finds all that has a due date.")]
Sources = Annotated[list[str] | None, typer.Option("--source", metavar="SOURCE", help="May be repeated.")]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="An ISO date or time, or days back as in 7d.")]
InEachList = Annotated[
    int | None,
    typer.Option(min=0, help=f"The most in each list; 0 is all. By default {DEFAULT_LIMIT}, or all as JSON."),
]

_WIDTH = 110
# Display names of receipt roles. Other roles are printed unchanged.
_RECEIPTS = {"progress": "update"}


def _filter(app: App, kind: Kind | None, sources: list[str] | None, since: str | None) -> Filter:
    return Filter(
        kind=kind,
        sources=[app.sources.named(name).id for name in sources] if sources else None,
        since=parse_past(since, app.now()) if since else None,
    )


def concept_line(concept: Concept, app: App) -> str:
    now, snooze = app.now(), when(concept.snoozed_until, app)
    facts = {
        concept.kind.replace("_", " "): True,
        f"owner {concept.owner}": concept.owner,
        f"{'passed' if concept.has_lapsed(now) else 'due'} {when(concept.due, app)}": concept.due,
        concept.status.replace("_", " "): concept.status != "open",
        f"its messages say {when(concept.stated_due, app)}": concept.stated_due,
        f"snoozed until {'they reply, or ' * concept.until_reply}{snooze}": concept.is_snoozed(now),
        f"in {concept.metadata.get('attachment')}": "attachment" in concept.metadata,
        f"{concept.source}, {when(concept.timestamp, app)}": True,
    }
    details = one_line("; ".join(fact for fact, holds in facts.items() if holds))
    why = f"\n       Maybe: {concept.demoted}" if concept.demoted else ""
    return f"{concept.id:>5}  {one_line(concept.body, _WIDTH)}\n       {details}{why}{warning_line(concept.warning)}"


def _message_line(message: Message, app: App, words: str) -> str:
    file = f"in {document.name}; " if (document := message.document_with(words)) else ""
    details = one_line(
        f"message from {message.writer or 'a file'}; {file}{message.source}, {when(message.timestamp, app)}"
    )
    details += "".join(f"\n       {each.notice}" for each in message.documents if each.problem)
    return f"{message.id:>5}  {one_line(words, 2 * _WIDTH)}\n       {details}{warning_line(message.warning)}"


def _hit_line(hit: Hit, app: App) -> str:
    return (
        concept_line(hit.found, app) if isinstance(hit.found, Concept) else _message_line(hit.found, app, hit.snippet)
    )


@commands.command(context_settings={"ignore_unknown_options": True})
def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(help='Plain words; "quotes" keep a phrase together.')],
    kind: OfKind = None,
    sources: Sources = None,
    since: Since = None,
    limit: Limit = DEFAULT_LIMIT,
    as_json: Json = False,
) -> None:
    """Search concepts and messages, best first."""
    app = app_of(context)
    hits = app.memory.search(" ".join(words), _filter(app, kind, sources, since), limit)
    show_list(as_json, hits, lambda hit: _hit_line(hit, app), "Nothing matches.")


@commands.command()
def messages(
    context: typer.Context,
    kind: OfKind = None,
    sources: Sources = None,
    since: Since = None,
    limit: Limit = DEFAULT_LIMIT,
    as_json: Json = False,
) -> None:
    """List messages, newest first. --kind keeps those that hold such a concept."""
    app = app_of(context)
    found = app.memory.messages(_filter(app, kind, sources, since), limit)
    show_list(as_json, found, lambda each: _message_line(each, app, one_line(each.text, _WIDTH)), "No messages.")


def _loop_line(concept: Concept, app: App) -> str:
    line, reply = concept_line(concept, app), closing_receipt(concept)
    return f"{line}\n{_quote_line(reply.role, reply.message_id, one_line(reply.quote, _WIDTH))}" if reply else line


def _quote_line(role: str, message_id: int, quote: str) -> str:
    return f"       {_RECEIPTS.get(role, role)} in message {message_id}: “{one_line(quote)}”"


def loops_text(app: App, limit: int = 0) -> str:
    items, parts = app.memory.open_items(), []
    unsure = set(items.unsure.ids())
    lists = {
        "I owe": items.owed.without(unsure),
        "I am waiting for": items.waiting.without(unsure),
        "Deadlines": items.deadlines,
        "Did this get done?": items.probably_done,
        "Maybe": items.unsure,
        "Older": items.older,
    }
    for title, listed in lists.items():
        if lines := [_loop_line(concept, app) for concept in listed[: limit or None]]:
            more = [f"       {len(listed) - limit:,} more; --limit 0 shows all."] if 0 < limit < len(listed) else []
            if listed is items.probably_done:
                more.append("       Answer with `subconscious concepts done ID` or `subconscious concepts reopen ID`.")
            parts.append("\n".join([title, *lines, *more]))
    return "\n\n".join(parts)


@commands.command()
def loops(context: typer.Context, limit: InEachList = None, as_json: Json = False) -> None:
    """Show what you owe, what you are waiting for, what is due, and what may be done."""
    app = app_of(context)
    if as_json:
        show(True, app.memory.open_items().users_json(limit or 0), "")
    else:
        say(loops_text(app, DEFAULT_LIMIT if limit is None else limit) or "Nothing is open.")


@concepts.callback()
def list_concepts(
    context: typer.Context,
    kind: OfKind = None,
    sources: Sources = None,
    since: Since = None,
    limit: Limit = DEFAULT_LIMIT,
    as_json: Json = False,
) -> None:
    if context.invoked_subcommand is None:
        app = app_of(context)
        found = app.memory.concepts(_filter(app, kind, sources, since), limit)
        show_list(as_json, found, lambda concept: concept_line(concept, app), "No concepts.")


@concepts.command("show")
def show_concept(context: typer.Context, concept_id: Id, as_json: Json = False) -> None:
    """Show a concept with its quote and later receipts."""
    app = app_of(context)
    concept = app.memory.concept(concept_id)
    quotes = [("said", concept.message_id, concept.quote)]
    quotes += [(receipt.role, receipt.message_id, receipt.quote) for receipt in concept.receipts]
    lines = [_quote_line(*each) for each in quotes]
    show(as_json, concept.json(), "\n".join([concept_line(concept, app), *lines]))
