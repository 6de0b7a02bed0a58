"""Dates a task such as "before the board meeting" from the agenda. `follow.py` calls it."""

from collections.abc import Sequence
from datetime import timedelta, tzinfo

from subconscious.core.domain.event import Event
from subconscious.core.domain.event.occurrence import moment_in
from subconscious.core.domain.message import Party
from subconscious.core.domain.who import ME
from subconscious.core.index.events.evidence import Evidence
from subconscious.core.index.events.parties import is_among
from subconscious.core.store.calendar.items import AgendaReceipt, Task
from subconscious.core.text.dates.event_names import EventName

# How far ahead a bare "our meeting" may be.
UNNAMED_REACH = timedelta(days=30)
JUST_HELD = timedelta(days=3)


def due_receipts(
    task: Task, name: EventName, others: Sequence[Party], coming: Sequence[Event], evidence: Evidence, zone: tzinfo
) -> list[AgendaReceipt]:
    """`others` are the task's parties besides the user. `coming` starts after it was written, earliest first."""
    shared = [each for each in coming if any(is_among(party, each.people) for party in others)]
    if name.topic:
        matches = [each for each in coming if name.is_title(each.title)]
        if name.ours and others:
            matches = [each for each in matches if each in shared or not each.people]
        if not matches and name.ends_generic:
            # "The budget meeting" is the "Budget review" that both will be at.
            matches = [each for each in shared if name.is_in(each.title)]
    else:
        matches = [each for each in shared if each.span(zone)[0] - task.written <= UNNAMED_REACH]
    matches = [each for each in matches if each.whose == ME and not _was_off_already(each, task, evidence)]
    event = _meant(matches, takes_first=name.next or (name.ours and not name.topic))
    if event is None:
        return []
    timing = evidence.timing(event, evidence.behind(event))
    due, written = name.due(event.start), task.written.astimezone(zone).date()
    # A lead that had run out when it was asked for makes it due that day, and not overdue from the start.
    due = written if moment_in(due, zone) < task.written else due
    receipts = (AgendaReceipt(each.message_id, "dated", evidence.quote(each), due=due) for each in timing)
    return list({each.message_id: each for each in receipts}.values())


def follows_up(name: EventName, just_held: Sequence[Event]) -> bool:
    """Whether "for the board meeting" may mean the one that has just been held, as it does of its minutes."""
    return name.is_purpose and not name.next and any(name.is_in(each.title) for each in just_held if each.going)


def _was_off_already(event: Event, task: Task, evidence: Evidence) -> bool:
    """Whether it was cancelled before the task was written, so that the writer can't have meant it."""
    if event.status != "cancelled":
        return False
    stamps = [each.version.stamp for each in evidence.behind(event) if each.version.status == "cancelled"]
    return bool(stamps) and max(stamps) < task.written.timestamp()


def _meant(matches: Sequence[Event], takes_first: bool) -> Event | None:
    """A series counts by its first occurrence. If that is cancelled, a later one doesn't take its place."""
    firsts: dict[str, Event] = {}
    for each in matches:
        firsts.setdefault(each.uid, each)
    events = list(firsts.values())
    if takes_first:
        # Some organisers cancel and invite again instead of moving a meeting.
        events = [each for each in events if each.title == events[0].title]
    live = [each for each in events if each.status != "cancelled"]
    return live[0] if live and (takes_first or len({each.start for each in live}) == 1) else None
