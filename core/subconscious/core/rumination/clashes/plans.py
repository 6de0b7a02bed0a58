"""Makes events of the facts that give an appointment or an absence which the agenda lacks. `watch` calls it.

The agenda shows only what it is sure of. A clash needs a second thing at the same time, so it can rest on less.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime

from subconscious.core.domain.event import Event, Mention
from subconscious.core.domain.facts.fact import Fact
from subconscious.core.domain.message import Message
from subconscious.core.domain.who import ME, Who, other
from subconscious.core.index.given_names import GIVEN_NAMES
from subconscious.core.index.spoken.wording import meeting_title, place_of
from subconscious.core.rumination.clashes.readings import states_absence, states_leaving
from subconscious.core.rumination.clashes.scene import FOR_GOOD, Scene
from subconscious.core.text.dates import dates_in
from subconscious.core.text.dates.spans import DAY, USUAL_LENGTH, find_meeting, without_dates
from subconscious.core.text.dates.stated import Period
from subconscious.models.reader.event_words import attendance

# In mail to more people, "you" may be any of them.
MAX_RECIPIENTS = 2
# The reader's marks for a time that is not agreed, or is not a single event.
_UNSETTLED = ("proposed", "undecided", "called_off", "arranges", "closed", "repeats")


def planned_events(scene: Scene) -> Iterator[Event]:
    for fact in scene.facts:
        period, is_stated = fact.period, not (fact.borrowed or fact.entry or fact.forwarded or fact.quote.endswith("?"))
        if not (period and is_stated and fact.kind in ("when", "plan", "ends")):
            continue
        is_ahead = period.last >= scene.now.date()
        if (is_ahead or fact.kind == "ends") and (leaving := _leaving(scene, fact, period)):
            yield leaving
        elif is_ahead and not scene.context.store.events.of_message(fact.message_id):
            event = _appointment(scene, fact, period.at) if period.at else _absence(scene, fact, period)
            yield from filter(None, [event])


def _appointment(scene: Scene, fact: Fact, at: datetime) -> Event | None:
    line = scene.line_of(fact)
    message = line.message
    if fact.kind == "ends" or line.says(*_UNSETTLED, "others", "away", "other_away"):
        return None
    roles = {each.roles.best for each in dates_in(fact.quote, fact.written)}
    # A notice is about the user's own booking, even where it doesn't say "you".
    is_booking = message.audience == "notice" and message.to_me and "event" in roles
    if "due" in roles or not (is_booking or ME in _present(fact, message)):
        # "Send it by 3" takes none of the user's time.
        return None
    title = meeting_title(fact.quote, message.subject if message.traits.mail else "", None)
    people = () if message.automated else message.recipients if fact.author == ME else (message.sender,)
    start = at.astimezone(scene.zone)
    span = find_meeting(fact.quote, fact.written, day=at.date())
    length = span.end - span.start if span and span.start == at else USUAL_LENGTH
    return replace(_event(fact, message, start, start + length), title=title, people=people)


def _absence(scene: Scene, fact: Fact, period: Period) -> Event | None:
    if (period.first == period.last and fact.kind != "ends") or not states_absence(fact):
        return None
    line = scene.line_of(fact)
    present = [who for who in _present(fact, line.message) if who != fact.author or not line.says("other_away")]
    if line.says(*_UNSETTLED) or not present:
        return None
    event = _event(fact, line.message, period.first, period.last + DAY)
    return replace(event, kind="away", whose=present[0], location=place_of(fact.quote, away=True))


def _leaving(scene: Scene, fact: Fact, period: Period) -> Event | None:
    """Someone who leaves is away for good."""
    if fact.kind == "plan" or not states_leaving(fact):
        return None
    message = scene.message(fact.message_id)
    names = {word for word in re.findall(r"\b[A-Z][a-z]+", without_dates(fact.quote)) if word.lower() in GIVEN_NAMES}
    author = [who for who in _present(fact, message) if who == fact.author]
    present: list[Who] = [*map(other, names)] if names else author
    if len(present) != 1:
        return None
    return replace(_event(fact, message, period.last + DAY, period.last + FOR_GOOD), kind="away", whose=present[0])


def _present(fact: Fact, message: Message) -> list[Who]:
    """Return whom the sentence speaks of: its writer, the user whom it addresses, or both."""
    who = "writer" if message.traits.notebook else attendance(fact.quote)
    present = [fact.author] if who in ("writer", "both") and not message.automated else []
    is_addressed = who in ("reader", "both") and message.to_me and len(message.recipients) <= MAX_RECIPIENTS
    return [*present, ME] if is_addressed else present


def _event(fact: Fact, message: Message, start: date, end: date) -> Event:
    return Event(
        id=f"fact-{fact.id}",
        uid="",
        title="",
        start=start,
        end=end,
        kind="appointment",
        source=message.source,
        message_id=message.id,
        mentions=(Mention(fact.quote, message.id),),
    )
