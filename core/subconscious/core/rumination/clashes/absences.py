"""Finds a job or a meeting that falls while the user, or whoever it needs, is away. `watch` calls it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import product

from subconscious.core.domain.event import Event
from subconscious.core.domain.event.occurrence import moment_in
from subconscious.core.domain.identity import name_words
from subconscious.core.domain.search import Filter
from subconscious.core.domain.who import ME, Who, other
from subconscious.core.index.given_names import GIVEN_NAMES
from subconscious.core.rumination.candidate import because
from subconscious.core.rumination.clashes import wording
from subconscious.core.rumination.clashes.clash import Clash, Doubt, Side
from subconscious.core.rumination.clashes.overlaps import LONGEST_EVENT, topic_of
from subconscious.core.rumination.clashes.plans import hinted_absences
from subconscious.core.rumination.clashes.readings import chance_needed, is_absence, is_still_working
from subconscious.core.rumination.clashes.scene import FOR_GOOD, SHORT_MESSAGE, Scene, is_one_discussion
from subconscious.core.rumination.lines import Line
from subconscious.core.text.calendar_words import MONTHS, WEEKDAYS
from subconscious.core.text.dates import dates_in
from subconscious.core.text.dates.spans import DAY
from subconscious.core.text.quoting import day_name, quoted
from subconscious.core.text.words import key_words, words_of

# A larger meeting goes ahead without one of its guests.
SMALL_MEETING = 4
# Someone who is away for less than this can still do a job on the day before or after.
LONG_ABSENCE = timedelta(days=2)
# How likely it must be that a plan needs someone for code to say so, and for the language model to be asked.
NEEDED, MAYBE_NEEDED = 0.65, 0.35


def absences(scene: Scene, events: Sequence[Event]) -> Iterator[Clash]:
    for event in events:
        if absence := event if event.kind == "away" else _as_absence(scene, event):
            yield from _Absence(scene, absence, events).clashes()
    for hinted in hinted_absences(scene):
        # That someone is named for a job on one of their own days bears out the hint.
        yield from _Absence(scene, hinted, events).clashes(only_plans=True)


def _as_absence(scene: Scene, event: Event) -> Event | None:
    """Read a calendar's entry such as "Annual leave" or "Dana OOO", or a colleague's invitation to their own."""
    if event.kind != "event" or event.recurring or scene.end(event) - scene.start(event) <= LONGEST_EVENT:
        return None
    # Further on in a title, a given name may be a place's.
    words = [word.removesuffix("'s") for word in words_of(event.title)]
    names = (word for place, word in enumerate(words) if word in GIVEN_NAMES and (not place or scene.namesakes(word)))
    name = next(names, "")
    if not (scene.is_attended(event) and is_absence(event.title, name)):
        return None
    whose: Who = ME
    if name and not scene.identity.answers_to(name):
        whose = other(name.title())
    elif not name and event.invited and event.organiser:
        whose = event.organiser.label
    return replace(event, whose=whose, location=event.location or event.title)


class _Absence:
    def __init__(self, scene: Scene, event: Event, events: Sequence[Event]) -> None:
        self._scene = scene
        self._event = event
        self._events = events
        self._who = event.whose
        self._start, self._end = event.span(scene.zone)
        self._side = scene.side_of(event)
        self._leaves = self._end - self._start > FOR_GOOD / 2

    def clashes(self, *, only_plans: bool = False) -> Iterator[Clash]:
        said = self._side.lines[-1]
        found = [] if only_plans else list(self._meetings())
        if not any(map(is_still_working, [said, *self._scene.lines_beside(said)])):
            found += [*(() if only_plans else self._jobs()), *self._plans()]
        for clash in found:
            aware = any(is_one_discussion(*pair) for pair in product(*(side.lines for side in clash.sides)))
            if clash.until > self._scene.now and not aware and self._scene.are_trusted(*clash.sides):
                yield clash

    def _jobs(self) -> Iterator[Clash]:
        scene = self._scene
        days = max(self._start, scene.now).date(), self._event.last_day
        for item in scene.context.store.concepts.due_between(*days, Filter(until=scene.now)):
            is_job = item.kind == "action_item" and not (item.is_invitation or item.is_unsure or item.warning)
            if not (is_job and item.due and item.owner and self._covers(item.due)) or item.is_snoozed(scene.now):
                continue
            if not scene.is_same_person(item.owner, self._who) or self._is_on_agenda(item.message_id, item.quote):
                continue
            dating = [each for each in item.receipts if each.role in ("moved", "dated")][-1:]
            lines = [
                scene.line(item.message_id, item.quote),
                *(scene.line(each.message_id, each.quote) for each in dating),
            ]
            due = item.due.astimezone(scene.zone) if isinstance(item.due, datetime) else item.due
            waiting = item.counterpart if item.counterpart not in (None, ME) else None
            mine = "Do it before you go, hand it over or " + (f"ask {wording.name(waiting)} for" if waiting else "set")
            yield self._clash(
                Side(lines),
                due,
                f"{quoted(item.body, 80)} is due on {wording.moment(due)}",
                f"{mine} a new date." if self._who == ME else self._advice(),
                known=because(self._end - self._start < LONG_ABSENCE, "it may be done before or after"),
                concept_id=item.id,
            )

    def _meetings(self) -> Iterator[Clash]:
        scene = self._scene
        for event in self._events:
            if event.kind == "away" or not self._covers(event.start) or not scene.is_attended(event):
                continue
            is_timed = not event.all_day and not event.free and event.id != self._event.id
            if not (is_timed or event.kind == "appointment") or not self._needs_them(event):
                continue
            side = scene.side_of(event)
            if self._is_part_of_trip(topic_of(side, event), side):
                continue
            name = wording.name(self._who)
            yield self._clash(
                side,
                event.start,
                f"{quoted(event.title, 60)} is on {wording.moment(event.start)} ({wording.origin(event, side)})",
                "Move it, or say that you can't come." if self._who == ME else f"Move it, or check with {name}.",
                known=because(event.recurring, "it is a regular event")
                or because(event.response == "tentative", "you answered only maybe")
                or self._excuse(event, side),
            )

    def _plans(self) -> Iterator[Clash]:
        """Find what is said of someone's day without being an item or an event: "Tom does the inspection"."""
        scene = self._scene
        for fact in scene.facts:
            when = fact.period
            is_plan = fact.kind not in ("keeps", "changes") and not (fact.entry or fact.borrowed)
            if not (when and is_plan and self._covers(when.at or when.first) and self._covers(when.at or when.last)):
                continue
            line = scene.line_of(fact)
            if line.says("away") or not self._may_need_them(line):
                continue
            # "The vendor comes on Friday. Nina will show them round."
            undated = [each for each in scene.lines_beside(line) if not dates_in(each.text, each.when)]
            # A greeting or a signature is too short to give anyone a job.
            needing = max([line, *(each for each in undated if len(each.text.split()) > 2)], key=self._chance_needed)
            chance = self._chance_needed(needing)
            is_told = (chance and needing is line) or line.says("other_away")
            jobs = [] if is_told else self._undated_jobs(fact.message_id)
            if chance >= MAYBE_NEEDED or jobs:
                yield self._clash(
                    Side(list({each.text: each for each in (*jobs[:1], needing, line)}.values())),
                    when.last,
                    f"{'are' if self._who == ME else 'is'} needed on {wording.period(when, scene.zone)}",
                    self._advice(),
                    doubt=None if jobs or chance >= NEEDED else Doubt("needs", needing, self._side.lines[0], chance),
                    quotes=True,
                )

    def _may_need_them(self, line: Line) -> bool:
        if self._who != ME:
            return any(self._is_named(line, given) for given in name_words(self._who)[:1])
        # The user's events are left to `_meetings`.
        is_event = any(each.whose == ME for each in self._scene.agenda.of_message(line.message.id))
        return line.author != ME and not (
            is_event or line.message.automated or self._is_part_of_trip(set(), Side([line]))
        )

    def _chance_needed(self, line: Line) -> float:
        """It is 0 unless the line names them."""
        words = [word.removesuffix("'s") for word in words_of(line.text)]
        names = filter(self._scene.identity.answers_to, words) if self._who == ME else name_words(self._who)[:1]
        name = next((each for each in names if each in words), "")
        return chance_needed(line, name if self._who == ME else self._who) if name else 0

    def _undated_jobs(self, message_id: int) -> list[Line]:
        """Return the jobs that a short message gives them without a day of their own."""
        scene = self._scene
        if len(scene.message(message_id).body) > SHORT_MESSAGE:
            return []
        items = scene.context.store.concepts.find(Filter(message=message_id, kind="action_item", statuses=["open"]))
        theirs = (each for each in items if each.owner and scene.is_same_person(each.owner, self._who))
        return [scene.line(message_id, each.quote) for each in theirs if not each.due]

    def _clash(
        self,
        side: Side,
        when: date,
        what: str,
        advice: str,
        *,
        doubt: Doubt | None = None,
        known: str = "",
        concept_id: int | None = None,
        quotes: bool = False,
    ) -> Clash:
        event, scene = self._event, self._scene
        subject = "You are" if self._who == ME else f"{wording.name(self._who)} is"
        if self._leaves:
            title, state = f"{subject} gone by {day_name(when)}", f"{subject} leaving on {day_name(self._start - DAY)}"
        else:
            hour = "" if event.all_day else f" from {self._start:%H:%M}"
            title = f"{subject} away on {day_name(when)}"
            state = f"{subject} away {wording.days(self._start.date(), event.last_day)}{hour}"
        # The user's own absence is no news to them once it has begun.
        is_during = self._who == ME and not self._leaves and all(line.when >= self._start for line in side.lines)
        evidence = f" {wording.said(side.lines[0])}" if quotes else ""
        return Clash(
            pattern="someone is away",
            sides=(self._side, side),
            title=f"{title}, when something is planned",
            text=f"{state} ({wording.origin(event, self._side)}), but {what}.{evidence} {advice}",
            at=moment_in(when, scene.zone) if self._who != ME else max(self._start, scene.now),
            until=when if isinstance(when, datetime) else scene.end_of(when),
            doubt=doubt,
            known=known or because(is_during, "it came while you were away"),
            brief=evidence.strip() or f"{what}.",
            concept_id=concept_id,
        )

    def _advice(self) -> str:
        if self._who == ME or self._start <= self._scene.now:
            return "Find someone to cover, or set a new date."
        return f"Ask {wording.name(self._who)} about it before {day_name(self._start)}, or find someone to cover."

    def _covers(self, when: date) -> bool:
        """A day is covered only if the absence takes all of it."""
        if isinstance(when, datetime):
            return self._start <= when < self._end
        return self._start <= moment_in(when, self._scene.zone) and self._scene.end_of(when) <= self._end

    def _is_on_agenda(self, message_id: int, quote: str) -> bool:
        return any((quote, message_id) in event.mentions for event in self._events)

    def _needs_them(self, event: Event) -> bool:
        declined = {each.party for each in event.attendees if each.response == "declined"}
        needed = event.people if len(event.people) <= SMALL_MEETING else filter(None, [event.organiser])
        return self._who == ME or any(
            self._scene.is_same_person(party.label, self._who) for party in needed if party not in declined
        )

    def _is_named(self, line: Line, given: str) -> bool:
        """Whether a first name in the line means this person, and not a namesake."""
        scene = self._scene
        present = [each for each in scene.readers(line.message).values() if name_words(each)[:1] == [given]]
        return any(scene.is_same_person(other(each), self._who) for each in present or [given])

    def _is_part_of_trip(self, topic: set[str], side: Side) -> bool:
        """People travel in order to meet, and book flights and hotels to do so."""
        words = topic.union(*(key_words(line.message.text[:2000]) for line in side.lines))
        place = key_words(self._event.location) - key_words(" ".join((*MONTHS, *WEEKDAYS)))
        return not place.isdisjoint(words)

    def _excuse(self, event: Event, side: Side) -> str:
        if self._who != ME:
            return because(any(line.author == self._who for line in side.lines[-1:]), "they arranged it themselves")
        is_alone = (
            each.automated or not (each.recipients or each.group) for each in (line.message for line in side.lines)
        )
        is_own = all(is_alone) and not event.people
        # A booking at neither end of a trip, and not at its place, has been forgotten at home.
        is_trip = self._event.kind == "away" and self._event.location
        is_forgotten = is_trip and self._start.date() < self._scene.start(event).date() < self._event.last_day
        return because(is_own and not is_forgotten, "it may be part of the trip")
