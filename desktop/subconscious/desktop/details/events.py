"""Builds the agenda's rows, and an event's details, which are its brief. The Today page and `lookup` call it."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from math import ceil

from subconscious.core.app import App, UserError, one_line
from subconscious.core.domain.event import Event
from subconscious.core.domain.reports.agenda import Brief, Days, Guest, hours_on, standing
from subconscious.core.domain.who import ME, other
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Block, Detail, Ref, Row, facts, grouped, section
from subconscious.desktop.details.concepts import TITLE_CHARACTERS, concept_blocks
from subconscious.desktop.details.messages import CHECK_SENDER, evidence, open_original_action, quoted, warning_blocks
from subconscious.desktop.formatting import capital, event_time, for_window, joined, moment
from subconscious.desktop.theme import Tone

INCOMPLETE = "The agenda may be incomplete"
SOON = timedelta(hours=1)
NAMES_IN_ROW = 2
PLACE_CHARACTERS = 40
MENTIONS_SHOWN = 4
_KINDS = {"event": "Event", "away": "Time away, from a message", "appointment": "Appointment, from a message"}
_TONES: dict[str, Tone] = {"not answered": "warning", "": "accent"}


def agenda_rows(app: App, days: Days, now: datetime) -> list[Row]:
    """A day without events gets no heading, unless a source is failing and so events may be missing."""
    # The sidebar already says that the app is paused, which is the first note then.
    notes = days.notes if days.events or app.settings.enabled else days.notes[1:]
    why = for_window(" ".join(notes))
    gaps = [Row(INCOMPLETE, Ref("agenda"), "concern", why, "warning")] if notes else []
    moves, by_day = app.event_history.moved_from(days.events), days.by_day()
    today = by_day.pop(days.first)
    groups = [("Today's agenda", [*gaps, *(_row(each, days.first, moves.get(each.id), now) for each in today)])]
    for day, events in by_day.items():
        groups.append(("Tomorrow's agenda", [_row(each, day, moves.get(each.id), now) for each in events]))
    return grouped(*groups)


def agenda_detail(app: App, ref: Ref) -> Detail:
    notes = [Block("text", for_window(note), tone="warning") for note in app.agenda().notes]
    title = Block("title", INCOMPLETE if notes else "The agenda is up to date")
    return Detail([title, *notes], [Command.SHOW_SOURCES.does(lambda window: window.turn_to("Sources"))])


def event_detail(app: App, ref: Ref) -> Detail:
    try:
        brief = app.brief(ref.name)
    except UserError:
        raise UserError("This event is no longer on the agenda.") from None
    event, now = brief.event, app.now()
    moved, message = app.event_history.moved_from([event]).get(event.id), app.memory.message(event.message_id)
    status = capital(standing(event)) if event.whose == ME else ""
    blocks = [
        Block("text", joined(_KINDS[event.kind], event.source), tone="muted"),
        Block("title", one_line(event.title, TITLE_CHARACTERS)),
        *warning_blocks(event.warning),
        *([Block("fact", status, "Status", "bad" if event.status == "cancelled" else "warning")] if status else []),
        *facts(
            ("When", event_time(event, now) + ", repeating" * event.recurring),
            ("Moved from", capital(moment(moved, now)) if moved else None),
            ("Where", one_line(event.location, TITLE_CHARACTERS)),
            ("Whose", one_line(event.whose, 60) if event.whose != ME else None),
        ),
        *(_guest(each, "" if place else "With") for place, each in enumerate(brief.people)),
        *([Block("fact", f"and {brief.more['people']:,} more", tone="muted")] if brief.more.get("people") else []),
    ]
    if message and event.kind == "event":
        origin = "The calendar's entry" if message.traits.calendar else "The latest message"
        blocks.append(Block("fact", origin, "From", link=Ref("message", message.id)))
    blocks += [Block("text", for_window(note), tone="warning") for note in brief.notes]
    if brief.people and event.whose == ME and brief.when_nothing_open:
        blocks.append(Block("text", brief.when_nothing_open, tone="muted"))
    mentions = evidence(app, [(each.message_id, each.quote, "") for each in event.mentions[::-1][:MENTIONS_SHOWN]])
    said, lists = section("What was said", mentions), _lists(brief, now)
    # The quote is all that a spoken event rests on, so there it comes first.
    blocks += [*lists, *said] if event.kind == "event" else [*said, *lists]
    return Detail(blocks, open_original_action(message))


def _row(event: Event, day: date, moved: date | None, now: datetime) -> Row:
    start, end = event.span(now.tzinfo or UTC)
    over, stands = end <= now and start < now, standing(event)
    tone = _TONES.get(stands, "muted")
    if event.whose != ME and stands != "cancelled" and event.whose not in event.title:
        label = f"{one_line(event.whose, 30)} is away" if event.kind == "away" else f"{one_line(event.whose, 30)}'s"
    else:
        label = capital(stands)
    was = None
    if moved and event.going:
        same_day = isinstance(moved, datetime) and moved.date() == day
        was, tone = f"Moved from {f'{moved:%H:%M}' if same_day else moment(moved, now)}", "warning"
    side = ""
    if event.going and not (over or event.all_day) and day == now.date() and start - now <= SOON:
        side = "Now" if start <= now else f"In {ceil((start - now).total_seconds() / 60)} min"
    # An event that lasts into tomorrow has two rows, and the list tells rows apart by their `Ref`.
    again = day > now.date() and start.date() < day
    return Row(
        one_line(event.title, TITLE_CHARACTERS),
        Ref("event", int(again), event.id),
        "away" if event.kind == "away" else "event",
        note=joined(CHECK_SENDER if event.warning else "", label, was),
        tone="bad" if event.warning else "muted" if over else tone,
        detail=joined(one_line(event.location, PLACE_CHARACTERS), _company(event)),
        side=side,
        faint=over or not event.going,
        struck=stands in ("cancelled", "declined"),
        hours=capital(hours_on(event, day)),
    )


def _company(event: Event) -> str:
    people = event.people if event.whose == ME else ()
    names = ", ".join(one_line(other(each.name, each.address), 30) for each in people[:NAMES_IN_ROW])
    return f"{names} and {len(people) - NAMES_IN_ROW:,} more" if len(people) > NAMES_IN_ROW else names


def _guest(guest: Guest, caption: str) -> Block:
    link = Ref("person", name=guest.party.address) if guest.person else None
    return Block("fact", one_line(guest.name, 80) + guest.remark, caption, link=link)


def _lists(brief: Brief, now: datetime) -> list[Block]:
    def listed(name: str, heading: str, blocks: Sequence[Block]) -> list[Block]:
        more = [Block("text", f"And {brief.more[name]:,} more.", tone="muted")] if brief.more.get(name) else []
        return section(heading, [*blocks, *more])

    exchange = [
        block
        for message, quote in brief.messages
        for block in (quoted(message, quote, now), *warning_blocks(message.warning))
    ]
    return [
        *listed("owed", "You owe them", concept_blocks(brief.owed, now)),
        *listed("waiting", "You are waiting for", concept_blocks(brief.waiting, now)),
        *listed("decisions", "Decided lately", concept_blocks(brief.decisions, now)),
        *listed("concerns", "Concerns", concept_blocks(brief.concerns, now)),
        *listed("messages", "The last exchange", exchange),
    ]
