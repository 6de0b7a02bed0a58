"""Defines the `search`, `concepts`, `messages` and `loops` commands, which `main` registers."""

from typing import Annotated

import typer

from subconscious.core.app import one_line
from subconscious.core.cli.common import Id, Json, Limit, app_of, group
from subconscious.core.cli.light.listings import (
    WIDTH,
    concept_line,
    filter_of,
    message_line,
    quote_line,
    show_loops,
    show_search,
)
from subconscious.core.cli.light.output import DEFAULT_LIMIT, show, show_list
from subconscious.core.domain.concept import Kind

commands = typer.Typer()
concepts = group(commands, "concepts", "List, add, correct or export concepts.", lists=True)

OfKind = Annotated[Kind | None, typer.Option("--kind", help="deadline finds all that has a due date.")]
Sources = Annotated[list[str] | None, typer.Option("--source", metavar="SOURCE", help="May be repeated.")]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="An ISO date or time, or days back as in 7d.")]
InEachList = Annotated[
    int | None,
    typer.Option(min=0, help=f"The most in each list; 0 is all. By default {DEFAULT_LIMIT}, or all as JSON."),
]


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
    show_search(app_of(context), words, kind, sources, since, limit, as_json)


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
    found = app.memory.messages(filter_of(app, kind, sources, since), limit)
    show_list(as_json, found, lambda each: message_line(each, app, one_line(each.text, WIDTH)), "No messages.")


@commands.command()
def loops(context: typer.Context, limit: InEachList = None, as_json: Json = False) -> None:
    """Show what you owe, what you are waiting for, what is due, and what may be done."""
    show_loops(app_of(context), limit, as_json)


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
        found = app.memory.concepts(filter_of(app, kind, sources, since), limit)
        show_list(as_json, found, lambda concept: concept_line(concept, app), "No concepts.")


@concepts.command("show")
def show_concept(context: typer.Context, concept_id: Id, as_json: Json = False) -> None:
    """Show a concept with its quote and later receipts."""
    app = app_of(context)
    concept = app.memory.concept(concept_id)
    quotes = [("said", concept.message_id, concept.quote)]
    quotes += [(receipt.role, receipt.message_id, receipt.quote) for receipt in concept.receipts]
    lines = [quote_line(*each) for each in quotes]
    show(as_json, concept.json(), "\n".join([concept_line(concept, app), *lines]))
