"""Makes events of the facts that give an appointment or an absence which the agenda lacks. `watch` calls it.

The agenda shows only what it is sure of. A clash needs a second thing at the same time, so it can rest on less.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime

from subconscious.core.domain.event import Event, Mention
from subconscious.core.domain.facts.fact import Fact
from subconscious.core.domain.message import Message
from subconscious.core.domain.who import ME, Who
from subconscious.core.index.spoken.wording import meeting_title, place_of
from subconscious.core.rumination.clashes.readings import states_absence
from subconscious.core.rumination.clashes.scene import Scene
from subconscious.core.text.dates import dates_in
from subconscious.core.text.dates.spans import DAY, USUAL_LENGTH, find_meeting
from subconscious.core.text.dates.stated import Period
from subconscious.models.reader.event_words import attendance

# In mail to more people, "you" may be any of them.
MAX_RECIPIENTS = 2
# The reader's marks for a time that is not agreed, or is not a single event.
_UNSETTLED = ("proposed", "undecided", "called_off", "arranges", "closed", "repeats")


def planned_events(scene: Scene) -> Iterator[Event]:
    for fact in scene.facts:
        is_own = fact.kind in ("when", "plan", "ends") and not (fact.borrowed or fact.entry or fact.forwarded)
        if not (is_own and fact.period and scene.end_of(fact.period.last) > scene.now) or fact.quote.endswith("?"):
            continue
        event = _appointment(scene, fact, fact.period.at) if fact.period.at else _absence(scene, fact, fact.period)
        if event and not scene.context.store.events.of_message(fact.message_id):
            yield event


def _appointment(scene: Scene, fact: Fact, at: datetime) -> Event | None:
    line = scene.line_of(fact)
    message = line.message
    if (
        fact.kind == "ends"
        or line.says(*_UNSETTLED, "others", "away", "other_away")
        or ME not in _present(fact, message)
    ):
        return None
    if any(each.roles.best == "due" for each in dates_in(fact.quote, fact.written)):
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
