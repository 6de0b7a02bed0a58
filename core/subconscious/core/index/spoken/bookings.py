"""Makes events of the appointments and bookings in a notice, and moves or cancels earlier ones. `steps` calls it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import chain

from subconscious.core.domain.event import SpokenEvent, SpokenPlan
from subconscious.core.domain.event.occurrence import moment_in
from subconscious.core.domain.message import Message
from subconscious.core.index.documents.sentences import names_coming_day
from subconscious.core.index.notices.audience import actor_name
from subconscious.core.index.notices.figures import Figures
from subconscious.core.index.notices.references import names_another, names_same, references_of
from subconscious.core.index.replies.plan import Plan
from subconscious.core.index.spoken import wording
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.replies import ReplyStore
from subconscious.core.store.memory.strangers import firm_tie, is_honest
from subconscious.core.text.dates import find_due
from subconscious.core.text.dates.due import LIMITS
from subconscious.core.text.dates.spans import USUAL_LENGTH, Span, day_of, find_meeting, without_dates
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import key_words, one_line
from subconscious.models.reader.language_id import ENGLISH
from subconscious.models.reader.schema import Pair, Verdict

MAX_EVENTS = 4
# Each earlier booking that a notice may be about costs one pass of the reader.
MAX_PLANS = 3
# A notice names its days within this many rows.
NEAR_ROWS = 24
ROW_WORDS = 14
# A time that is closer is the notice's own stamp, perhaps in another zone.
SOONEST = timedelta(hours=10)
# Trips are booked far ahead.
BOOKED_AHEAD = timedelta(days=365)
EARLIER_NOTICES = 100

# Nobody books to the second, so such a time says when a machine did something.
_STAMP = re.compile(r"\d:\d\d:(?!00)\d\d")


def booked_events(context: Context, message: Message, plan: Plan) -> list[SpokenEvent]:
    """The message carries its audience and marks. It may call the reader."""
    is_comment = message.metadata.get("tool", {}).get("certain")
    if message.doubt or is_comment or context.store.events.has_invitation(message.id):
        return []
    return _Bookings(context, message, plan).events()


class _Bookings:
    def __init__(self, context: Context, message: Message, plan: Plan) -> None:
        self._context = context
        self._message = message
        self._subject = message.subject.strip()
        self._said = plan.reading.said or [self._subject]
        self._asked = [each.quote for each in plan.reading.drafts]
        self._claims = [each for each in message.metadata.get("schema", ()) if each["kind"] == "booking"]
        # A machine's clock is often set to UTC, while the hours that it names are the user's.
        self._written = message.timestamp.astimezone(context.settings.zone)
        self._figures = Figures(replace(message, timestamp=self._written), context.settings.due_order)
        self._rows, self._language = self._figures.rows, self._figures.language

    def events(self) -> list[SpokenEvent]:
        found = list(filter(None, map(self._claimed, self._claims))) or self._shown()
        found = list({each.start: each for each in reversed(found)}.values())[::-1]
        earlier = self._earlier_plans()
        verdicts = self._context.inference.worker.compare([self._pair(plan) for plan, _ in earlier])
        changes = []
        for (plan, same_number), verdict in zip(earlier, verdicts, strict=True):
            if change := self._change(plan, same_number, verdict, found, alone=len(earlier) == 1):
                changes.append(change)
                found = [each for each in found if each.start not in (plan.latest.start, change.start)]
                if not (same_number and change.cancelled):
                    break
        if self._refusals():
            # The old time is given only to say what is cancelled.
            return changes
        known = {plan.latest.start for plan, _ in earlier} if changes else set()
        return changes + [each for each in found if each.start not in known] if len(found) <= MAX_EVENTS else changes

    def _refusals(self) -> list[str]:
        stated = any(each.get("status", "").endswith("Cancelled") for each in self._claims)
        # "If you need to cancel" is marked too, so it counts only where the news stands, or with the booking's day.
        marked = [
            text
            for text in self._message.marked("called_off")
            if (text in (self._subject, *self._said[:1]) or self._span(text)) and not self._sets_limit(text)
        ]
        return marked or ([self._said[0]] if stated else [])

    def _sets_limit(self, text: str) -> bool:
        return any(each.roles.among(*LIMITS, "optional") for each in self._figures.dates_of(text))

    def _span(self, text: str, day: date | None = None, *, ahead: date | None = None) -> Span | None:
        # The date reader doubts a day that is far off, but not one that the JSON-LD states too.
        written = self._written
        if ahead and ahead.toordinal() - written.toordinal() > 200:
            written += timedelta(days=ahead.toordinal() - written.toordinal() - 200)
        order = self._context.settings.due_order
        if self._language != ENGLISH and day is None:
            due = find_due(text, written, order, self._language)
            dated = due and names_coming_day(text, written, order, self._language)
            return Span(due.value, due.value + _usual_length(due.value)) if due and dated else None
        span = find_meeting(text, written, order, day)
        return span if span and (span.has_day or day) else None

    def _claimed(self, claim: Mapping[str, str]) -> SpokenEvent | None:
        """The JSON-LD gives the exact times, but only for a day that the text shows."""
        start, end = (self._moment(claim.get(name, "")) for name in ("start", "end"))
        if start is None or start.toordinal() < self._written.toordinal():
            return None
        rows = (row for row in (*self._rows, self._subject) if any(map(str.isdigit, row)))
        shown = (row for row in rows if (span := self._span(row, ahead=start)) and day_of(span.start) == day_of(start))
        if (quote := next(shown, None)) is None:
            return None
        if end and end.toordinal() - start.toordinal() > 1:
            # A stay or a hire leaves its days free.
            start, end = day_of(start), day_of(end) + timedelta(days=1)
        elif end is None or type(end) is not type(start) or end <= start:
            end = start + _usual_length(start)
        name, place = (
            value if (value := claim.get(key, "")) in self._message.text else "" for key in ("name", "place")
        )
        return SpokenEvent(quote, self._title(quote, name), start, end, location=place)

    def _moment(self, stated: str) -> date | None:
        try:
            moment = datetime.fromisoformat(stated)
        except ValueError:
            return None
        if abs(moment.year - self._written.year) > 2:
            return None
        return moment.replace(tzinfo=moment.tzinfo or self._written.tzinfo) if "T" in stated else moment.date()

    def _shown(self) -> list[SpokenEvent]:
        """Return the times of the sentences that the reader marked, and those that a table sets out."""
        marked = sorted(self._message.marked("fixed"), key=lambda text: text == self._subject)
        spans = [*((text, span) for text in marked if (span := self._span(text))), *self._tabled()]
        timed = {day_of(span.start) for _, span in spans if isinstance(span.start, datetime)}
        return [
            self._event(text, span)
            for text, span in spans
            if isinstance(span.start, datetime) or span.start not in timed
        ]

    def _tabled(self) -> Iterator[tuple[str, Span]]:
        """The reader marks sentences only. In a notice's table, the label tells whether a day and hour are booked."""
        rows = self._rows
        for number, (row, dates) in enumerate(zip(rows, self._figures.dates, strict=True)):
            if len(row.split()) > ROW_WORDS or row.endswith((".", "!", "?")) or _STAMP.search(row):
                continue
            booked = any(not each.roles.among(*LIMITS, "former", "optional", "other") for each in dates)
            if not (booked and any(map(str.isdigit, row)) and (span := self._span(row))):
                continue
            if any(row in each for each in self._asked):
                continue
            if not isinstance(span.start, datetime):
                # The hour may stand in a row of its own.
                hours = (self._span(each, span.start) for each in rows[number + 1 : number + 3] if not self._span(each))
                span = next((each for each in hours if each and isinstance(each.start, datetime)), span)
            if isinstance(span.start, datetime) and span.start > self._written + SOONEST:
                yield row, span

    def _event(self, quote: str, span: Span) -> SpokenEvent:
        return SpokenEvent(
            quote, self._title(quote), span.start, span.end, location=wording.place_of(quote, away=False)
        )

    def _title(self, quote: str, name: str = "") -> str:
        """Name it by the JSON-LD, or by a row that says what it is, as a flight's does, or else by the subject."""
        firm, subject = actor_name(self._message), self._subject if self._message.traits.mail else ""
        row = " ".join(re.findall(r"[^\W_][\w'’-]*", without_dates(quote)))
        is_sentence = quote.endswith(".") or quote in self._message.marked("fixed")
        if not name and not is_sentence and len(row.split()) > 3:
            name = row
        title = name or wording.meeting_title(quote if is_sentence else "", subject, None)
        return one_line(title if key_words(firm) & key_words(title) or not firm else f"{title} ({firm})", 120)

    def _earlier_plans(self) -> list[tuple[SpokenPlan, bool]]:
        """Return the firm's bookings still ahead that this may be about, and whether it gives each one's number."""
        message, store, found = self._message, self._context.store, []
        ids = ReplyStore(store.db).tied(message, firm_tie(message), EARLIER_NOTICES, BOOKED_AHEAD)
        for plan in store.events.plans_before(message, ids):
            origin = store.messages.get(plan.versions[0].message_id)
            if (
                not origin
                or plan.cancelled
                or moment_in(plan.latest.end, self._context.settings.zone) < message.timestamp
            ):
                continue
            references = references_of(origin)
            if names_another(references, references_of(message), message.text):
                continue
            if is_honest(message.metadata) or not is_honest(origin.metadata):
                found.append((plan, names_same(references, message.text)))
        found.sort(key=lambda each: (not self._gives_day(each[0]), not each[1], each[0].latest.start.toordinal()))
        return found[:MAX_PLANS]

    def _days(self) -> set[date]:
        dates = chain(self._figures.dates_of(self._subject), *self._figures.dates[:NEAR_ROWS])
        days = {day_of(each.value) for each in dates if not each.roles.among(*LIMITS, "optional", "other")}
        return {day for day in days if day > self._written.date()}

    def _calls_former(self, plan: SpokenPlan) -> bool:
        former = (each.value for each in chain(*self._figures.dates) if each.roles.among("former"))
        return any(each == plan.latest.start if isinstance(each, datetime) else plan.covers(each) for each in former)

    def _gives_day(self, plan: SpokenPlan) -> bool:
        return any(map(plan.covers, self._days()))

    def _pair(self, plan: SpokenPlan) -> Pair:
        """The reader knows requests, so a booking is shown as one."""
        subject = split_subject(self._subject)[0]
        return Pair(
            "request",
            f"{plan.title}: {plan.dated.version.quote}",
            plan.title,
            self._said,
            "asker",
            place="elsewhere",
            later_subject=subject,
        )

    def _change(
        self, plan: SpokenPlan, same_number: bool, verdict: Verdict, found: Sequence[SpokenEvent], alone: bool
    ) -> SpokenEvent | None:
        gives_day, refusals = self._gives_day(plan), self._refusals()
        evidence = self._said[min(verdict.evidence, len(self._said) - 1)]
        is_moved = verdict.effect == "moved" or self._calls_former(plan)
        if not found and (not refusals or self._calls_former(plan)):
            found = self._restated(plan, same_number, is_moved)
        new = [each for each in found if not _is_at(plan, each)]
        # A second appointment is no change to the first, and a return flight has its outward flight's number.
        replaces = (
            same_number and len(found) == len(new) == 1 and (alone or plan.covers(day_of(new[0].start or date.min)))
        )
        if len(new) == 1 and (is_moved or (replaces and not refusals)):
            return new[0]._replace(plan=plan.uid, title="")
        is_named = gives_day or (not self._days() and (same_number or alone or verdict.effect == "cancelled"))
        if is_named and (refusals or (verdict.effect == "cancelled" and verdict.sure)):
            return SpokenEvent(next(iter(refusals), evidence), "", None, None, plan=plan.uid, cancelled=True)
        if same := next((each for each in found if _is_at(plan, each)), None):
            return same._replace(plan=plan.uid, title="", start=None, end=None) if not new else None
        return None

    def _restated(self, plan: SpokenPlan, same_number: bool, is_moved: bool) -> list[SpokenEvent]:
        """Find a new time in a sentence that the reader did not mark."""
        for text in self._said:
            span = self._span(text) if is_moved or same_number else None
            if span and not self._sets_limit(text):
                same_day = isinstance(span.start, datetime) and plan.covers(day_of(span.start))
                event = self._event(text, span)
                if not _is_at(plan, event) and (is_moved or same_day):
                    return [event]
        return []


def _usual_length(start: date) -> timedelta:
    return USUAL_LENGTH if isinstance(start, datetime) else timedelta(days=1)


def _is_at(plan: SpokenPlan, event: SpokenEvent) -> bool:
    """A reminder may give the day without the hour."""
    start = event.start
    return start == plan.latest.start or (start is not None and not isinstance(start, datetime) and plan.covers(start))
