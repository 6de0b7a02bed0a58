"""Reads what one message says about time away and meetings, from the reader's marks. `planner` calls it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from subconscious.core.domain.event import SpokenEvent
from subconscious.core.domain.identity import name_words
from subconscious.core.domain.message import Message
from subconscious.core.domain.who import ME, Who, other
from subconscious.core.index.reader_input import is_answer
from subconscious.core.index.spoken import wording
from subconscious.core.index.spoken.other_languages import meeting_time
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.strangers import is_from_stranger
from subconscious.core.text.dates.spans import Span, day_of, find_absences, find_meeting
from subconscious.core.text.sentences import sentence_spans
from subconscious.core.text.subjects import marks_auto_reply, split_subject
from subconscious.models.reader.event_words import Attendance, attendance, parts_of
from subconscious.models.reader.language_id import ENGLISH, language_of

# A message that names more is a timetable or a rota.
MAX_EVENTS = 4
MAX_PEOPLE = 8
# An announcement to more people than this doesn't expect each of them to come.
MAX_SUMMONED = 40
# A pronoun stands for someone who was named within so many characters.
PRONOUN_REACH = 300
# Names in a list have at most so many characters between them.
LIST_GAP = 6
# A line that only sets out a meeting's time is no longer than this.
TIME_ROW = 80


@dataclass(frozen=True)
class Statement:
    event: SpokenEvent
    span: Span
    # It makes sense only as an answer to an earlier message, as "I can do Thursday" does.
    only_answers: bool = False


class Statements:
    def __init__(self, context: Context, message: Message, moments: Sequence[tuple[str, str]]) -> None:
        """The message carries its marks. `moments` has the label and quote of each of its items that is a `moment`."""
        self._context = context
        self._message = message
        self._moments = {quote: label for label, quote in moments}
        local = message.timestamp.astimezone(context.settings.zone)
        # A zone knows of a change of the clocks before the event, and an offset doesn't.
        self._written = local if local.utcoffset() == message.timestamp.utcoffset() else message.timestamp
        self._subject = message.subject.strip() if message.traits.mail else ""
        self._language = language_of(message.text)
        parties = (message.sender, *message.recipients, *message.copied)
        self._parties = [each for each in dict.fromkeys(parties) if not context.identity.is_me(each)]
        if message.from_me:
            self._parties = [each for each in self._parties if each != message.sender]

    def find(self, day: date | None) -> list[Statement]:
        """`day` is that of the plan under discussion, for an hour that stands alone."""
        found = [*self._absences(), *self._meetings(day)]
        return found if len(found) <= MAX_EVENTS else []

    def new_time(self, sentence: str, day: date) -> Statement | None:
        """Read a sentence that has no time mark, but that the reader says moves a meeting on that day."""
        if (span := self.span_of(sentence, day)) is None:
            return None
        return Statement(SpokenEvent(sentence, "", span.start, span.end, proposed=sentence.endswith("?")), span, True)

    def span_of(self, sentence: str, day: date | None = None) -> Span | None:
        order = self._context.settings.due_order
        text = sentence if self._language == ENGLISH else meeting_time(sentence, self._written, self._language)
        return find_meeting(text, self._written, order, day)

    def sentences(self, *marks: str) -> list[str]:
        """Return the marked sentences, the subject last. A reply's subject was written earlier, and is left out."""
        message = self._message
        stale = split_subject(self._subject)[1] or marks_auto_reply(self._subject)
        found = [text for text, given in message.marks.items() if any(mark in given for mark in marks)]
        found = [text for text in found if text in message.text and not (stale and text == self._subject)]
        found = [text for text in found if not self._context.echoes.is_echo(text, message.timestamp, message.id)]
        return sorted(found, key=lambda text: text == self._subject)

    def _absences(self) -> list[Statement]:
        message, found = self._message, list[Statement]()
        # Only English ranges of days can be read.
        sentences = self.sentences("away", "other_away") if self._language == ENGLISH else []
        if not sentences or (message.group and message.traits.mail and self._is_stranger):
            return []
        for sentence, whose in ((each, whose) for each in sentences for whose in self._who_is_away(each)):
            if message.bulk and whose != ME and not is_answer(message):
                continue
            place = wording.place_of(sentence, away=True)
            for span in find_absences(sentence, self._written, self._context.settings.due_order):
                earlier = next((each for each in reversed(found) if each.event.whose == whose), None)
                if (
                    earlier
                    and not span.has_start
                    and _is_one_day(earlier.span)
                    and day_of(earlier.span.start) < span.end
                ):
                    # "I leave on Thursday. I'm back on the 21st."
                    joined = Span(day_of(earlier.span.start), span.end)
                    found[found.index(earlier)] = Statement(
                        earlier.event._replace(start=joined.start, end=joined.end), joined
                    )
                elif not (
                    earlier and (not span.has_start or sentence == self._subject or _overlap(earlier.span, span))
                ):
                    title = wording.absence_title(whose, place)
                    found.append(
                        Statement(SpokenEvent(sentence, title, span.start, span.end, "away", whose, place), span)
                    )
        return found

    def _who_is_away(self, sentence: str) -> list[Who]:
        message, names, who = self._message, _people_in(sentence), attendance(sentence)
        if "away" in message.marks[sentence] and (who in ("writer", "both") or not (names or who == "reader")):
            return [message.writer]
        if not names and parts_of(sentence, "pronoun", away=True):
            names = self._named_before(sentence)
        elif not names and who == "reader" and self._is_one_to_one():
            return [message.recipients[0].label if message.from_me else ME]
        return list(dict.fromkeys(filter(None, map(self._person, names))))

    def _named_before(self, sentence: str) -> list[str]:
        """The person of whom the sentences before this one speak, if there is only one."""
        text = self._message.text.partition(sentence)[0][-PRONOUN_REACH:]
        earlier = (text[start:end] for start, end in sentence_spans(text)[-2:])
        names = {name for each in earlier for name in _people_in(each)}
        return list(names) if len(names) == 1 else []

    def _person(self, name: str) -> Who | None:
        words = set(name_words(name))
        known = [each for each in self._parties if words <= set(name_words(each.name))]
        if self._context.identity.answers_to(name):
            return None if known else ME
        return known[0].label if len(known) == 1 else other(name.title() if name.islower() else name)

    def _meetings(self, plan_day: date | None) -> list[Statement]:
        message = self._message
        sentences = list(dict.fromkeys([*self._moments, *self.sentences("fixed", "proposed")]))
        barred = {"others", "called_off", "repeats"}
        sentences = [each for each in sentences if barred.isdisjoint(message.marks.get(each, ()))]
        if not sentences or not (message.from_me or message.group or self._is_addressed()):
            return []
        if self._subject in self.sentences("called_off"):
            # The old time is given only to say what is cancelled.
            return []
        # The day may stand in one sentence and the hour in another.
        dated = [*sentences, *([] if split_subject(self._subject)[1] else [self._subject])]
        days = {day_of(span.start) for each in dated if (span := self.span_of(each)) and span.has_day}
        day = days.pop() if len(days) == 1 else None if days else plan_day
        found: list[Statement] = []
        for sentence in sentences:
            quote = sentence if self.span_of(sentence, day) else self._with_time_row(sentence)
            span = self.span_of(quote, day)
            if not (span and (span.has_day or day or self._means_today())):
                continue
            if not (statement := self._meeting(sentence, quote, span)):
                continue
            same = next((each for each in found if _is_same_time(each.span, span)), None)
            if same is None:
                found.append(statement)
            elif isinstance(span.start, datetime) and not isinstance(same.span.start, datetime):
                place = same.event.location or statement.event.location
                event = statement.event._replace(title=same.event.title, location=place, proposed=same.event.proposed)
                found[found.index(same)] = Statement(event, span, same.only_answers)
        proposed = [each for each in found if each.event.proposed]
        # A yes to one of several offers doesn't say which.
        return [each for each in found if len(proposed) < 2 or each not in proposed]

    def _with_time_row(self, sentence: str) -> str:
        """Add the short line below a settled meeting's sentence, if that line sets out its day and hour."""
        if "fixed" not in self._message.marks.get(sentence, ()) or sentence == self._subject:
            return sentence
        rest = self._message.text.partition(sentence)[2][: 4 * TIME_ROW]
        row = next(filter(str.strip, rest.splitlines()[1:4]), "").strip()
        span = self.span_of(row) if len(row) <= TIME_ROW and row not in self._message.marks else None
        is_time = span and span.has_day and isinstance(span.start, datetime) and not row.endswith((".", "?", "!"))
        return sentence + rest[: rest.index(row)] + row if is_time else sentence

    def _meeting(self, sentence: str, quote: str, span: Span) -> Statement | None:
        message, timed = self._message, isinstance(span.start, datetime)
        marks = message.marks.get(sentence, ())
        proposed = "fixed" not in marks and ("proposed" in marks or self._moments.get(sentence) == "request")
        if not ("fixed" in marks or proposed or timed):
            return None
        who = attendance(sentence)
        if message.bulk or message.audience == "broadcast":
            if proposed or not (timed and self._is_summoned(marks, who)):
                return None
        elif message.traits.notebook:
            proposed = proposed and sentence.endswith("?")
        shared = who in ("both", "reader")
        personal = who == "writer" and sentence not in self._moments
        # A group's plans are the user's once they join in.
        aside = not (message.from_me or self._is_addressed())
        alone = self._parties[0].label if len(self._parties) == 1 and not message.group else None
        company = alone if shared or proposed else None
        event = SpokenEvent(
            quote,
            wording.meeting_title(sentence, self._subject, company),
            span.start,
            span.end,
            location=wording.place_of(quote, away=False),
            proposed=proposed or aside,
            people=tuple(self._parties) if len(self._parties) <= MAX_PEOPLE else (message.sender,),
        )
        if personal and not proposed:
            return Statement(event._replace(people=()), span, only_answers=not message.from_me)
        return Statement(event, span)

    def _is_addressed(self) -> bool:
        """A mail that doesn't name the user at all came through their team's list, or as a blind copy."""
        message = self._message
        if message.to_me or not message.traits.mail or message.group or message.audience != "personal":
            return message.to_me
        return not (message.bulk or any(map(self._context.identity.is_me, message.copied)) or self._is_stranger)

    def _is_summoned(self, marks: Sequence[str], who: Attendance) -> bool:
        """Of all that is announced, only the user's own booking counts, and a known person's call to a meeting."""
        message = self._message
        if who == "reader" and self._is_one_to_one():
            return True
        is_listed = message.to_me and 1 < len(message.recipients) <= MAX_SUMMONED
        return "fixed" in marks and is_listed and not (message.bulk or self._is_stranger)

    def _means_today(self) -> bool:
        """An hour with no day is today's, unless the message or the one that it answers may have named a day."""
        message = self._message
        return not (message.traits.mail and (split_subject(self._subject)[1] or self._names_a_day()))

    def _names_a_day(self) -> bool:
        lines = self._message.text[:2000].splitlines()
        return any(
            span.has_day and day_of(span.start) != self._written.date()
            for span in filter(None, map(self.span_of, lines))
        )

    def _is_one_to_one(self) -> bool:
        message = self._message
        return len(message.recipients) == 1 and (message.from_me or message.to_me) and not message.group

    @cached_property
    def _is_stranger(self) -> bool:
        return is_from_stranger(self._context.store.db, self._message)


def _people_in(sentence: str) -> list[str]:
    """The likeliest to be away, and anyone who is listed beside them."""
    names, text = parts_of(sentence, "person", away=True), " ".join(sentence.split())

    def are_beside(first: str, second: str) -> bool:
        return 0 <= text.find(second) - text.find(first) - len(first) <= LIST_GAP

    return [each for each in names if each == names[0] or are_beside(each, names[0]) or are_beside(names[0], each)]


def _is_one_day(span: Span) -> bool:
    return span.end.toordinal() - span.start.toordinal() <= 1


def _overlap(first: Span, second: Span) -> bool:
    return max(day_of(first.start), day_of(second.start)).toordinal() < min(_day_after(first), _day_after(second))


def _day_after(span: Span) -> int:
    return span.end.toordinal() + isinstance(span.end, datetime)


def _is_same_time(first: Span, second: Span) -> bool:
    if isinstance(first.start, datetime) and isinstance(second.start, datetime):
        return first.start < second.end and second.start < first.end
    return _overlap(first, second)
