"""Makes events of the facts that give an appointment or an absence which the agenda lacks. `watch` calls it.

The agenda shows only what it is sure of. A clash needs a second thing at the same time, so it can rest on less.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta

from subconscious.core.domain.event import Event, Mention
from subconscious.core.domain.facts.fact import Fact
from subconscious.core.domain.message import Message
from subconscious.core.domain.who import ME, Who, other
from subconscious.core.index.spoken.wording import meeting_title, place_of
from subconscious.core.rumination.clashes.readings import (
    CLEAR,
    HINTED,
    begins_absence,
    leg_of,
    people_in,
    states_absence,
    states_booking,
    states_leaving,
)
from subconscious.core.rumination.clashes.scene import FOR_GOOD, Scene
from subconscious.core.text.dates import dates_in
from subconscious.core.text.dates.spans import DAY, USUAL_LENGTH, day_of, find_meeting
from subconscious.core.text.dates.stated import Period
from subconscious.models.reader.event_words import attendance

# In mail to more people, "you" may be any of them.
MAX_RECIPIENTS = 2
# Leave of which only the start is given is sure to last this long.
SHORTEST_LEAVE = timedelta(days=7)
# No absence is inferred to be longer than this.
LONGEST_TRIP = timedelta(days=60)
# The reader's marks for a time that is not agreed, or is not a single event.
_UNSETTLED = ("proposed", "undecided", "called_off", "arranges", "closed", "repeats")


def planned_events(scene: Scene) -> Iterator[Event]:
    for fact, period in _dated_facts(scene):
        is_ahead = period.last >= scene.now.date()
        if (is_ahead or fact.kind == "ends") and (leaving := _leaving(scene, fact, period)):
            yield leaving
        elif is_ahead and not scene.context.store.events.of_message(fact.message_id):
            event = _appointment(scene, fact, period.at) if period.at else _absence(scene, fact, period)
            yield from filter(None, [event])
        if is_ahead and (stay := _stay(scene, fact, period)):
            yield stay


def hinted_absences(scene: Scene) -> Iterator[Event]:
    """Yield the days for which other people may be saying that they will be away, though it isn't clear."""
    for fact, period in _dated_facts(scene):
        is_new = period.last >= scene.now.date() and not scene.context.store.events.of_message(fact.message_id)
        if is_new and fact.author != ME and not (states_absence(fact) or begins_absence(fact)):
            event = _absence(scene, fact, period, HINTED)
            if event and event.whose == fact.author and event.end - event.start > DAY:
                yield event


def _dated_facts(scene: Scene) -> Iterator[tuple[Fact, Period]]:
    for fact in scene.facts:
        is_stated = not (fact.borrowed or fact.entry or fact.forwarded or fact.quote.endswith("?"))
        if fact.period and is_stated and fact.kind not in ("quantity", "price", "keeps"):
            yield fact, fact.period


def _stay(scene: Scene, fact: Fact, period: Period) -> Event | None:
    """A booking gives the two ends of a trip on lines of their own, and this fact may be the second."""
    earlier = [
        (each, each.period.first)
        for each in scene.facts_by_message[fact.message_id]
        if each.period and not each.borrowed and DAY < period.first - each.period.first < LONGEST_TRIP
    ]
    if not earlier or leg_of(fact) != "returns":
        return None
    line = scene.line_of(fact)
    start = next((day for each, day in earlier if leg_of(each) == "arrives"), None)
    texts = (each.text for each in scene.lines_beside(line))
    # Without the place, a meeting there couldn't be told from one at home.
    place = next((found for text in texts for away in (False, True) if (found := place_of(text, away))), "")
    if not (start and place and scene.is_to_me_alone(line.message)):
        return None
    return replace(_event(fact, line.message, start + DAY, period.first), kind="away", location=place)


def _appointment(scene: Scene, fact: Fact, at: datetime) -> Event | None:
    line = scene.line_of(fact)
    message = line.message
    if fact.kind not in ("when", "plan") or line.says(*_UNSETTLED, "others", "away", "other_away"):
        return None
    roles = {each.roles.best for each in dates_in(fact.quote, fact.written)}
    # A booking may not say "you", and an advert may.
    is_booking = scene.is_to_me_alone(message) and states_booking(fact)
    is_talk = message.audience == "personal" and ME in _present(fact, message)
    if "due" in roles or not (is_booking or is_talk):
        # "Send it by 3" takes none of the user's time.
        return None
    title = meeting_title(fact.quote, message.subject if message.traits.mail else "", None)
    people = () if message.automated else message.recipients if fact.author == ME else (message.sender,)
    start = at.astimezone(scene.zone)
    span = find_meeting(fact.quote, fact.written, day=at.date())
    length = span.end - span.start if span and span.start == at else USUAL_LENGTH
    return replace(_event(fact, message, start, start + length), title=title, people=people)


def _absence(scene: Scene, fact: Fact, period: Period, least: float = CLEAR) -> Event | None:
    if (days := _days_away(scene, fact, period, least)) is None:
        return None
    line = scene.line_of(fact)
    # Nobody is told by someone else that their own long leave begins.
    present = [who for who in _present(fact, line.message) if who == fact.author or states_absence(fact)]
    if (
        not (present or line.message.automated or people_in(fact.quote, fact.written))
        and line.message.audience == "personal"
    ):
        # "Rafting from the 14th to the 21st!"
        present = [fact.author]
    present = [who for who in present if who != fact.author or not line.says("other_away")]
    if line.says(*_UNSETTLED) or not present:
        return None
    event = _event(fact, line.message, *days)
    return replace(event, kind="away", whose=present[0], location=place_of(fact.quote, away=True))


def _days_away(scene: Scene, fact: Fact, period: Period, least: float) -> tuple[date, date] | None:
    """Return the first day of the absence that the fact states, and the day after its last."""
    figures = (each for sibling in scene.facts_by_message[fact.message_id] for each in sibling.quantities)
    days = [min(each.high / 24, LONGEST_TRIP.days) for each in figures if each.dimension == "time"]
    if begins_absence(fact, least if days else CLEAR):
        return period.first, period.first + timedelta(days=max([SHORTEST_LEAVE.days, *days]))
    if not states_absence(fact, least):
        return None
    named = sorted({day_of(each.value) for each in dates_in(fact.quote, fact.written)})
    if fact.kind == "ready" and period.first == period.last and len(named) == 1:
        # The day by which something is done.
        return None
    # "We sail on the 4th and dock on the 11th."
    is_round_trip = period.first == period.last and len(named) == 2 and named[1] - named[0] < LONGEST_TRIP
    return (named[0], named[1]) if is_round_trip else (period.first, period.last + DAY)


def _leaving(scene: Scene, fact: Fact, period: Period) -> Event | None:
    """Someone who leaves is away for good."""
    if not states_leaving(fact):
        return None
    message = scene.message(fact.message_id)
    names = people_in(fact.quote, fact.written)
    is_own = attendance(fact.quote) == "writer" and not message.automated
    if not (names or is_own):
        # "Tobias is leaving us. His last day is Friday."
        before = message.body.partition(fact.quote)[0].rstrip(" ").rpartition("\n")[2]
        names = people_in(before, fact.written)
    present: list[Who] = [*map(other, names)] or ([fact.author] if is_own else [])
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
