"""Adds the events that sentences speak of to the agenda, joining each to an event that is the same."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo

from subconscious.core.agenda.events import local
from subconscious.core.domain.event import Event, Mention, Span, SpokenPlan
from subconscious.core.domain.event.version import code_of
from subconscious.core.domain.identity import name_words
from subconscious.core.domain.who import ME, Who
from subconscious.core.text.words import key_words
from subconscious.models.reader.event_words import generic_words

# People round the time when they speak of a meeting.
CLOSE = timedelta(minutes=30)


def with_spoken(
    events: Sequence[Event], superseded: Sequence[Event], plans: Sequence[SpokenPlan], zone: tzinfo
) -> list[Event]:
    """`superseded` holds events at the times that they were moved from, so that old talk of them adds nothing."""
    joined = list(events)
    left = [(plan, _event(plan, span, zone)) for plan in plans for span in plan.former]
    for plan in sorted(plans, key=lambda each: (each.versions[-1].sent_at, each.uid)):
        if plan.agreed is None:
            continue
        event, said = _event(plan, plan.agreed, zone), plan.versions[-1].sent_at
        moved = [*superseded, *(old for other, old in left if other is not plan and other.versions[-1].sent_at > said)]
        scores = [_likeness(event, other, zone) for other in joined]
        if any(scores):
            best = max(range(len(joined)), key=lambda position: (scores[position], joined[position].id))
            joined[best] = _joined(joined[best], event, datetime.fromtimestamp(said, zone).date())
        elif not any(_likeness(event, other, zone) for other in moved):
            joined.append(event)
    return joined


def _event(plan: SpokenPlan, span: Span, zone: tzinfo) -> Event:
    versions, last = [each.version for each in plan.versions], plan.versions[-1]
    return Event(
        id=code_of(plan.uid),
        uid=plan.uid,
        title=plan.title,
        start=local(span.start, zone),
        end=local(span.end, zone),
        location=next((each.location for each in reversed(versions) if each.location), ""),
        people=tuple(attendee.party for attendee in versions[0].attendees),
        status="cancelled" if plan.cancelled else "tentative",
        # An appointment whose hour is unknown doesn't take the whole day.
        free=plan.whose != ME or (plan.kind == "appointment" and not isinstance(span.start, datetime)),
        kind=plan.kind,
        whose=plan.whose,
        source=last.source,
        message_id=last.message_id,
        message_ids=tuple(sorted({each.message_id for each in plan.versions})),
        mentions=tuple(Mention(each.version.quote, each.message_id) for each in plan.versions),
    )


def _joined(known: Event, spoken: Event, said: date) -> Event:
    """Talk never changes a calendar's event. Of two spoken ones, the later adds what it knows."""
    ids = tuple(sorted({*known.message_ids, *spoken.message_ids}))
    known = replace(known, mentions=known.mentions + spoken.mentions, message_ids=ids)
    if known.kind == "event":
        return known
    known = replace(known, status=spoken.status, location=known.location or spoken.location)
    if known.kind == "appointment" and known.all_day and not spoken.all_day:
        return replace(known, start=spoken.start, end=spoken.end, free=spoken.free)
    if known.kind == "away" and spoken.all_day:
        if not known.all_day:
            return replace(known, start=spoken.start, end=spoken.end)
        # "Back on the 20th" is taken to start on the day that it was written, which says nothing new.
        start = min(known.start, spoken.start) if spoken.start > said else known.start
        return replace(known, start=start, end=max(known.end, spoken.end))
    return known


def _likeness(spoken: Event, other: Event, zone: tzinfo) -> int:
    """Score how surely they are one event, with 0 for not at all. The times must agree, and something else too."""
    (start, end), (other_start, other_end) = spoken.span(zone), other.span(zone)
    overlaps, words = start < other_end and other_start < end, key_words(f"{other.title} {other.location}")
    if other.kind != "event":
        if other.kind != spoken.kind or not _is_same_person(other.whose, spoken.whose):
            return 0
        if spoken.kind == "away":
            # Nobody is away twice at once. Two places at once is a clash, and both stay.
            apart = spoken.location and other.location and key_words(spoken.location).isdisjoint(words)
            return int(overlaps and not apart)
    elif spoken.whose != ME:
        # A calendar holds someone else's leave under their name.
        return int(overlaps and other.all_day and not _first_names([spoken.whose]).isdisjoint(words))
    names, other_names = (_first_names([party.name for party in each.people]) for each in (spoken, other))
    said = key_words(f"{spoken.title} {spoken.location}")
    topic = len(_topic(spoken, words) - names - other_names)
    if spoken.kind == "away":
        # A trip is not the meeting that is held during it.
        same_days = (start, end) == (other_start, other_end) and not other.people and not spoken.location
        return int(overlaps and other.all_day and (topic > 0 or same_days))
    addresses = {party.address for party in spoken.people if party.address}
    company = any(party.address in addresses for party in other.people) or bool(names & words or said & other_names)
    if spoken.all_day or other.all_day:
        both_spoken = other.kind == "appointment" and company
        return int(overlaps and (topic > 0 or both_spoken) and (spoken.all_day or other.kind == "appointment"))
    return 2 * topic + company if abs(start - other_start) <= CLOSE else 0


def _topic(spoken: Event, words: set[str]) -> set[str]:
    """Those of another event's words that tell this one from any other. A room's name counts only as a whole."""
    place = key_words(spoken.location)
    if spoken.kind == "away":
        return place & words
    shared = key_words(spoken.title) & words
    return (shared and shared - key_words(generic_words(spoken.title))) | (place if place <= words else set())


def _first_names(names: Sequence[str]) -> set[str]:
    return key_words(" ".join(word for name in names for word in name_words(name)[:1]))


def _is_same_person(first: Who, second: Who) -> bool:
    """A sentence often gives the first name alone."""
    shorter, longer = sorted((name_words(first), name_words(second)), key=len)
    return first == second or (ME not in (first, second) and bool(shorter) and longer[: len(shorter)] == shorter)
