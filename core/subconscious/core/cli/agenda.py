"""Defines the `today`, `agenda` and `brief` commands, which `main` registers."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Annotated

import typer

from subconscious.core.app import App, counted, one_line
from subconscious.core.cli.common import Json, Limit, app_of
from subconscious.core.cli.light.output import DEFAULT_LIMIT, show, warn, warning_line, when
from subconscious.core.domain.approval import Approval
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.event import Event
from subconscious.core.domain.message import ME
from subconscious.core.domain.reports.agenda import BRIEF_LINES, Brief, Days, Excerpt, hours_on, standing
from subconscious.core.domain.reports.today import Pick

commands = typer.Typer()

MAX_NAMES = 4
_WIDTH = 110
_QUOTE_WIDTH = 300
_MARGIN = " " * 15


@commands.command()
def today(context: typer.Context, as_json: Json = False) -> None:
    """Show today's events, and at most seven things that need you."""
    app = app_of(context)
    found = app.today()
    picks = ["Needs you", *map(_pick_lines, found.picks)] if found.picks else ["Nothing needs you now."]
    parts = [agenda_text(found.agenda, app) if found.agenda.events else "", "\n".join(picks)]
    if found.stale:
        parts.append(
            f"{len(found.stale):,} open items are stale. `subconscious concepts stale --clear` dismisses them."
        )
    events, needs = [each.json() for each in found.agenda.events], [each.json() for each in found.picks]
    show(as_json, {"agenda": events, "needs_you": needs, "stale": len(found.stale)}, "\n\n".join(filter(None, parts)))
    for note in found.agenda.notes:
        warn(note)


def _pick_lines(pick: Pick) -> str:
    item = pick.item
    if isinstance(item, Approval):
        return f"{item.id:>5}  {one_line(item.task_title, _WIDTH)}\n       {pick.why}; see `approvals show {item.id}`"
    title, more = (item.body, "") if isinstance(item, Concept) else (item.title, f"; see `threads show {item.id}`")
    return f"{item.id:>5}  {one_line(title, _WIDTH)}\n       {pick.why}{more}{warning_line(item.warning)}"


@commands.command()
def agenda(
    context: typer.Context,
    first: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help='Such as 2026-03-14, "Friday" or "next week".')
    ] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last day to include.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=0, help=f"The most to list; 0 is all. By default {DEFAULT_LIMIT}, or all as JSON.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List events, earliest first. By default, today's and tomorrow's."""
    app = app_of(context)
    days = app.agenda(first, last)
    events = days.events[: (DEFAULT_LIMIT if limit is None and not as_json else limit) or None]
    show(as_json, [each.json() for each in events], agenda_text(replace(days, events=events), app))
    if more := len(days.events) - len(events):
        warn(f"Not shown: {counted(more, 'later event')}. Add --limit 0 to see all.")
    for note in days.notes:
        warn(note)


@commands.command()
def brief(
    context: typer.Context,
    event_id: Annotated[str, typer.Argument(metavar="EVENT_ID", help="As `agenda` shows it.")],
    limit: Limit = BRIEF_LINES,
    as_json: Json = False,
) -> None:
    """Show what to know before a meeting."""
    app = app_of(context)
    found = app.brief(event_id, limit)
    show(as_json, found.json(), brief_text(found, app))
    for note in found.notes:
        warn(note)


def agenda_text(days: Days, app: App) -> str:
    """An event of several days is listed once, under the first."""
    today, lines, listed = app.now().date(), [], set()
    for day, events in days.by_day().items():
        if new := [each for each in events if each.id not in listed]:
            name = {0: "Today, ", 1: "Tomorrow, "}.get((day - today).days, "")
            lines += [f"{name}{when(day, app)}", *(line for each in new for line in _event_lines(each, day, app))]
            listed |= {each.id for each in new}
    span = " to ".join(dict.fromkeys(when(day, app) for day in (days.first, days.last)))
    return "\n".join(lines) or f"{span}: {days.when_empty}"


def _event_lines(event: Event, day: date, app: App) -> Iterator[str]:
    names: list[str] = [party.label for party in event.people]
    if len(names) > MAX_NAMES:
        names[MAX_NAMES - 1 :] = [counted(len(names) - MAX_NAMES + 1, "other")]
    facts = (
        event.last_day > day and f"until {when(event.last_day if event.all_day else event.end, app)}",
        one_line(event.location, _WIDTH),
        event.whose == ME and names and f"with {one_line(', '.join(names), _WIDTH)}",
        f"{event.source}; event {event.id}",
    )
    yield f"  {hours_on(event, day):13}{_title(event)}"
    yield _MARGIN + "; ".join(fact for fact in facts if fact)
    if event.kind != "event" and event.mentions:
        yield f"{_MARGIN}“{one_line(event.mentions[-1].quote, _WIDTH)}” (message {event.mentions[-1].message_id})"
    if event.warning:
        yield f"{_MARGIN}Warning: {event.warning}"


def _title(event: Event) -> str:
    mark = f"{one_line(event.whose, _WIDTH)}'s" if standing(event) == "someone else's" else standing(event)
    return one_line(event.title, _WIDTH) + f" ({mark})" * bool(mark)


def brief_text(found: Brief, app: App) -> str:
    event = found.event
    day = date.fromordinal(event.start.toordinal())
    place = f"; {one_line(event.location, _WIDTH)}" if event.location else ""
    sections = {
        ("people", "People"): [f"       {one_line(each.name, _WIDTH)}{each.remark}" for each in found.people],
        ("owed", "You owe"): [_item_text(each, app) for each in found.owed],
        ("waiting", "You are waiting for"): [_item_text(each, app) for each in found.waiting],
        ("decisions", "Decided lately"): [_item_text(each, app) for each in found.decisions],
        ("concerns", "Concerns"): [_item_text(each, app) for each in found.concerns],
        ("messages", "Last exchange"): [_excerpt_text(each, app) for each in found.messages],
    }
    parts = [f"{_title(event)}\n{when(day, app)}, {hours_on(event, day)}{place}{warning_line(event.warning)}"]
    for (name, title), lines in sections.items():
        if lines:
            more = [f"       and {found.more[name]:,} more"] if name in found.more else []
            parts.append("\n".join([title, *lines, *more]))
    return "\n\n".join([*parts, *filter(None, [found.when_nothing_open])])


def _item_text(item: Concept, app: App) -> str:
    other = item.counterpart if item.owner == ME else item.owner
    moment = item.due_moment(app.settings.zone)
    author = item.metadata.get("author") or "someone"
    facts = (
        other and other not in (ME, author) and f"{'to' if item.owner == ME else 'from'} {other}",
        moment and f"{'was due' if moment < app.now() else 'due'} {when(item.due, app)}",
        f"message {item.message_id} from {author}",
        f"{item.source}, {when(item.timestamp, app)}",
    )
    details = one_line("; ".join(fact for fact in facts if fact))
    about = f" (about “{one_line(item.metadata['about'], _WIDTH)}”)" if "about" in item.metadata else ""
    lines = [f"{item.id:>5}  “{one_line(item.quote, _QUOTE_WIDTH)}”{about}", details]
    # The quote may name a date or an owner that a later message changed.
    later = [each for each in item.receipts if each.quote != item.quote][-1:]
    lines += [f"then, in message {each.message_id}: “{one_line(each.quote, _WIDTH)}”" for each in later]
    return "\n       ".join(lines) + warning_line(item.warning)


def _excerpt_text(excerpt: Excerpt, app: App) -> str:
    message = excerpt.message
    facts = (
        f"message {message.id} from {message.writer}",
        one_line(message.subject, _WIDTH),
        f"{message.source}, {when(message.timestamp, app)}",
    )
    details = one_line("; ".join(filter(None, facts)))
    return f"       “{one_line(excerpt.quote, _QUOTE_WIDTH)}”\n       {details}{warning_line(message.warning)}"
