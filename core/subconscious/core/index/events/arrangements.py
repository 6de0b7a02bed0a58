"""Closes a promise or request to set up a meeting once its invitation is seen. `follow.py` calls it."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from subconscious.core.domain.event import Event, StoredVersion
from subconscious.core.domain.identity import Identity, name_words
from subconscious.core.domain.message import Message, Party
from subconscious.core.domain.who import ME
from subconscious.core.index.events.evidence import Evidence
from subconscious.core.index.events.parties import is_among, party_of
from subconscious.core.store.calendar.items import AgendaReceipt, Task
from subconscious.core.text.dates.event_names import find_event_name
from subconscious.core.text.words import key_words, words_of
from subconscious.models.reader.event_words import generic_words

# An invitation that comes later than this after the promise is about something else.
KEPT_WITHIN = timedelta(days=30)


class Match(NamedTuple):
    """An event that may be the one that a task was to arrange."""

    task: Task
    event: Event
    first: StoredVersion
    # How many words of the title the task or its subject has, and whether the title has any topic at all.
    shared_words: int
    has_topic: bool
    # The other party is in it, and it is a new event rather than a change to one whose invitation is missing.
    is_plain: bool


def matches_of(
    task: Task, message: Message, coming: Sequence[Event], evidence: Evidence, identity: Identity
) -> list[Match]:
    """Return the events that the task's owner organised afterwards for the other party, first seen first."""
    owner, other = (party_of(name, message, identity) for name in (task.owner, task.counterpart))
    said = key_words(f"{task.quote} {message.subject if message.traits.mail else ''}")
    # In "set up a call before the board meeting", the board meeting is not what is to be set up.
    if (limit := find_event_name(task.quote)) and not limit.is_purpose:
        said -= set(limit.words)
        coming = [each for each in coming if not limit.is_title(each.title)]
    found: dict[str, Match] = {}
    for event in coming:
        if event.uid in found or event.kind != "event" or not _is_organiser(task, owner, event, identity):
            continue
        present = event.invited if task.counterpart == ME else other is not None and is_among(other, event.people)
        # "Set up a call with Omar" may be asked by someone who won't be on it.
        guests = [each for each in event.people if each != event.organiser]
        if not (present or set(words_of(task.quote)) & {word for each in guests for word in name_words(each.name)[:1]}):
            continue
        first = next((each for each in evidence.behind(event) if each.version.method == "publish"), None)
        if first and 0 <= first.sent_at - task.written.timestamp() <= KEPT_WITHIN.total_seconds():
            everyone = [*event.people, *(each.party for each in event.attendees), message.sender, *message.recipients]
            names = " ".join(each.name for each in everyone)
            topic = key_words(event.title) - key_words(f"{generic_words(event.title)} {names}")
            is_plain = present and not first.version.sequence
            found[event.uid] = Match(task, event, first, len(topic & said), bool(topic), is_plain)
    return sorted(found.values(), key=lambda each: (each.first.sent_at, each.event.uid))


def closing_receipts(task: Task, matches: Sequence[Match], evidence: Evidence) -> list[AgendaReceipt]:
    """`matches` are those of all such tasks, since two tasks that fit one event leave both in doubt."""
    own = [each for each in matches if each.task == task and not _is_taken(each, matches)]
    if not own or task.status == "done":
        return []
    best = max(own, key=lambda each: each.shared_words)
    rivals = [each for each in matches if each.event.uid == best.event.uid and each.task != task]
    fits = best.shared_words > 0 or (not best.has_topic and len(best.event.people) == 1)
    sure = fits and best.is_plain and all(each.shared_words < best.shared_words for each in rivals)
    if task.status == "probably_done" and not sure:
        return []
    quote = evidence.quote(best.first)
    return [AgendaReceipt(best.first.message_id, "delivered", quote, "done" if sure else "probably_done")]


def _is_organiser(task: Task, owner: Party | None, event: Event, identity: Identity) -> bool:
    if event.organiser is None:
        return False
    if task.owner == ME:
        return identity.is_me(event.organiser)
    return owner is not None and is_among(owner, [event.organiser])


def _is_taken(match: Match, matches: Sequence[Match]) -> bool:
    """Whether the event's title shows that it keeps another promise."""
    rivals = (each for each in matches if each.event.uid == match.event.uid)
    return not match.shared_words and any(each.shared_words for each in rivals)
