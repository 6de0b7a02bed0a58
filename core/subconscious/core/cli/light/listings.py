"""Lists concepts, messages, search results and open items, for the commands and for `shortcut`."""

from subconscious.core.app import App, one_line, parse_past
from subconscious.core.cli.light.output import DEFAULT_LIMIT, say, show, show_list, warning_line, when
from subconscious.core.domain.concept import Concept, Kind, closing_receipt
from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter, Hit

WIDTH = 110
# Display names of receipt roles. Other roles are printed unchanged.
_RECEIPTS = {"progress": "update"}


def filter_of(app: App, kind: Kind | None, sources: list[str] | None, since: str | None) -> Filter:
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
    return f"{concept.id:>5}  {one_line(concept.body, WIDTH)}\n       {details}{why}{warning_line(concept.warning)}"


def message_line(message: Message, app: App, words: str) -> str:
    file = f"in {document.name}; " if (document := message.document_with(words)) else ""
    details = one_line(
        f"message from {message.writer or 'a file'}; {file}{message.source}, {when(message.timestamp, app)}"
    )
    details += "".join(f"\n       {each.notice}" for each in message.documents if each.problem)
    return f"{message.id:>5}  {one_line(words, 2 * WIDTH)}\n       {details}{warning_line(message.warning)}"


def _hit_line(hit: Hit, app: App) -> str:
    return concept_line(hit.found, app) if isinstance(hit.found, Concept) else message_line(hit.found, app, hit.snippet)


def _loop_line(concept: Concept, app: App) -> str:
    line, reply = concept_line(concept, app), closing_receipt(concept)
    return f"{line}\n{quote_line(reply.role, reply.message_id, one_line(reply.quote, WIDTH))}" if reply else line


def quote_line(role: str, message_id: int, quote: str) -> str:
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


def show_search(
    app: App,
    words: list[str],
    kind: Kind | None = None,
    sources: list[str] | None = None,
    since: str | None = None,
    limit: int = DEFAULT_LIMIT,
    as_json: bool = False,
) -> None:
    hits = app.memory.search(" ".join(words), filter_of(app, kind, sources, since), limit)
    show_list(as_json, hits, lambda hit: _hit_line(hit, app), "Nothing matches.")


def show_loops(app: App, limit: int | None = None, as_json: bool = False) -> None:
    if as_json:
        show(True, app.memory.open_items().users_json(limit or 0), "")
    else:
        say(loops_text(app, DEFAULT_LIMIT if limit is None else limit) or "Nothing is open.")
