"""Reads the stretch of time that a sentence gives to a meeting or an absence. `index.events` calls it.

The date rules find the day on which something is due, which is the last of a range. So ranges are first written out
("12–19 March" becomes "12 March to 19 March"), and the days that the rules then find are put together here.
"""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise

from subconscious.core.base.clock import DateOrder
from subconscious.core.text.calendar_words import MONTH, MONTHS, SHORT_MONTHS, WEEKDAY
from subconscious.core.text.dates import arithmetic as cal
from subconscious.core.text.dates.clock import is_count
from subconscious.core.text.dates.due import NOT_THEN, phrase_roles, prepare, single_dates
from subconscious.core.text.dates.periods import shifted
from subconscious.core.text.dates.phrases import Phrase, find_phrases
from subconscious.core.text.dates.vocabulary import SPAN, Context
from subconscious.core.text.words import key_words
from subconscious.models.reader.figure_roles import Roles, roles_of

DAY = timedelta(days=1)
WEEK = timedelta(weeks=1)
# What a meeting is given when only its start is stated.
USUAL_LENGTH = timedelta(hours=1)
# Anything further off or longer is more likely a misreading than a plan.
MAX_AHEAD = timedelta(days=300)
MAX_LENGTH = timedelta(days=370)
# No meeting in the morning starts before this hour.
FIRST_EARLY_HOUR = 5
_HALF_DAYS = {"morning": (time(8), time(12)), "afternoon": (time(12), time(18))}

_TO = r"(?: ?(?:--?|–|—) ?| (?:to|through|thru|until|till) )"
_AND = r"(?:,? and | ?& ?)"
_NUMBER = r"\d\d?(?:st|nd|rd|th)?"
_ALONE = r"(?<![\w/:.$£€-])"
_NO_HOUR = r"(?![\w/]|[:.]\d| ?[ap]\.?m\b)"
_NO_MONTH = "".join(rf"(?<!\b{name} )" for name in (*MONTHS, *SHORT_MONTHS))
_WRITTEN_OUT = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (rf"\b({MONTH}\.? {_NUMBER}), {_NUMBER}(?:, {_NUMBER})*{_AND}({_NUMBER}){_NO_HOUR}", r"\1-\2"),
        (rf"\b({MONTH})\.? ({_NUMBER}){_TO}(?:the )?({_NUMBER}){_NO_HOUR}(?! {MONTH}\b)", r"\1 \2 to \1 \3"),
        (rf"\b({MONTH})\.? ({_NUMBER}){_AND}(?:the )?({_NUMBER}){_NO_HOUR}(?! {MONTH}\b)", r"\1 \2 and \1 \3"),
        (
            rf"{_ALONE}{_NO_MONTH}({_NUMBER}){_TO}((?:{WEEKDAY},? )?(?:the )?{_NUMBER} (?:of )?({MONTH}))\b",
            r"\1 \3 to \2",
        ),
        (rf"{_ALONE}{_NO_MONTH}({_NUMBER}){_AND}((?:the )?{_NUMBER} (?:of )?({MONTH}))\b", r"\1 \3 and \2"),
        (rf"{_ALONE}(\d\d?/\d\d?(?:/\d+)?){_TO}(\d\d?/\d\d?)", r"from \1 to \2"),
        (rf"{_ALONE}(\d\d?)/(\d\d?)[-–](\d\d?){_NO_HOUR}", r"from \1/\2 to \1/\3"),
        (rf"(\d(?:st|nd|rd|th)){_TO}(?:the )?(\d\d?(?:st|nd|rd|th))\b", r"\1 to the \2"),
        (rf"(\d(?:st|nd|rd|th)){_AND}(\d\d?(?:st|nd|rd|th))\b", r"\1 and the \2"),
        (rf"\b({WEEKDAY}|{MONTH} \d\d?)\.? ?[-–] ?({WEEKDAY}|{MONTH} \d)", r"\1 to \2"),
        (r"\b(?:all|the whole|(?:the )?(?:rest|remainder|balance) of the) week\b", "this week"),
        (r"\b(?:all(?: day| of)?|the (?:rest|whole) of) (?=next|this|today|tomorrow)", ""),
        (rf"\b((?:until|till|through|back on) the \d\d?(?:st|nd|rd|th))(?= (?!of\b|{MONTH}\b))", r"\1,"),
        (r"\b(?:the )?(?:rest|remainder) of the day\b", "today"),
    )
]
_HOUR = r"(?:(?:[01]?\d|2[0-3])(?:[:.][0-5]\d)?(?: ?[ap]\.?m\b\.?|[ap]\b)?|noon)"
_HOURS = re.compile(
    rf"(?P<lead>\b(?:from|between|at) |\b(?:{WEEKDAY}|today|tomorrow|tonight),? )?{_ALONE}(?P<first>{_HOUR})"
    rf"(?:{_TO}|(?P<both> and ))(?P<last>{_HOUR})(?![\w/]|[-:]\d| (?:of )?{MONTH}\b| (?:min|hour|hr))",
    re.IGNORECASE,
)
_DAY_OF_MONTH = re.compile(rf"\b{MONTH}\.? $", re.IGNORECASE)
_MERIDIEM = re.compile(r"\d ?([ap])(?:\.?m|\b)", re.IGNORECASE)
_CLOCK = re.compile(rf"{_ALONE}(?<!at )(?<!by )(?<!before )(\d\d?:[0-5]\d)(?![\d:])")
# The date rules take "at 2" for an hour only before certain words. In a sentence about a meeting, it nearly always is.
_BARE_HOUR = re.compile(r"(\bat |@ ?)(1[0-2]|[1-9])(?= [a-z])(?! (?:[ap]\.?m|o['’]? ?clock|noon)\b)")
# As in "4 is tricky, how about 5?"
_LAST_NUMBER = re.compile(r"(?<=[a-z] )(?:1[0-2]|[1-9])(?:[:.][03]0)?(?=(?: instead| then)?[?.!]*$)")
_HALF_STATED = re.compile(r"\d ?[ap](?:\.?m|\b)|\b0\d[:.]|morning|noon|evening|night")

_RANGE = re.compile(rf"\)?,?(?:{_TO}|,? (?:up )?(?:until|to) and including )(?:the |on )?")
_ALTERNATIVE = re.compile(r"\bor\b")
_LASTS = re.compile(rf"\bfor (?:about |the next )?{SPAN}\b")
_WHOLE_WEEK = re.compile(
    r"(?:the )?(?:this |next |coming |following )*week(?: after next)?$|.*\bweek (?:of|comm|beg|st)|wc\b"
)
_VAGUE = re.compile(
    rf"\b(?:week|month|quarter|year|q[1-4]|eo[wmqy])s?\b|^(?:with)?in |^(?:\D* )?{MONTH}(?: \d{{4}})?$|^over the"
)
_LEADS = re.compile(r"(?:(?:\b(?:on|at|for|from|to|until|by|this|around|between)|@) ?)+$", re.IGNORECASE)
_OWNS = re.compile(r"^['’]s\b")
_ANY_TIME = datetime(2001, 1, 1, tzinfo=UTC)
_NAMES_DAY = re.compile(rf"\b(?:{WEEKDAY}|today|tomorrow)\b")


@dataclass(frozen=True)
class Span:
    """Dates, or aware times in the writer's zone. The end is exclusive."""

    start: date
    end: date
    # False where the sentence leaves it out: the start of "until Friday", the end of "from Monday", the day of "at 3".
    has_start: bool = True
    has_end: bool = True
    has_day: bool = True


@dataclass(frozen=True)
class _Days:
    """A phrase, with the first and last of the days that it covers."""

    phrase: Phrase
    words: str
    first: date
    last: date
    roles: Roles
    # "Early next week" and "in June" can end an absence, but don't say when something is.
    vague: bool = False


def day_of(value: date) -> date:
    return date.fromordinal(value.toordinal())


def find_meeting(
    sentence: str, written: datetime, order: DateOrder | None = None, day: date | None = None
) -> Span | None:
    """When a meeting is, if the sentence gives it one time. `day` is used for an hour that has no day."""
    context, lengths = _prepare(sentence, written, order, day_known=day is not None)
    found = _days_in(context)
    if any(_ALTERNATIVE.search(_between(a, b, context)) for a, b in pairwise(found)):
        return None
    found = _join_ranges(found, context)
    found = [each for each in found if not (each.phrase.names_day and each.roles.among("other"))] or found
    days = [each for each in found if each.phrase.names_day]
    exact = [each for each in days if not each.vague and not _is_week(each.words)]
    timed = next((each for each in found if isinstance(each.phrase.value, datetime) and not each.vague), None)
    if (days and not exact) or (len({each.first for each in exact}) > 1 and not (timed and timed in exact)):
        return None
    if timed is None:
        return _checked(Span(exact[0].first, exact[0].last + DAY), context) if exact else None
    start, clock = timed.phrase.value, timed.phrase.clock
    day = exact[0].first if exact else day
    if clock and day:
        start = clock.on(day, written, context.text)
    elif clock and start.toordinal() > written.toordinal():
        # An hour that has passed today could be on any day.
        return None
    assert isinstance(start, datetime)
    start = _in_its_half(start, timed, context)
    span = Span(start, start + (lengths[0] if lengths else USUAL_LENGTH), has_end=bool(lengths), has_day=bool(exact))
    return _checked(span, context)


def find_absences(sentence: str, written: datetime, order: DateOrder | None = None) -> list[Span]:
    """The days, or parts of a day, for which someone is away."""
    context, lengths = _prepare(sentence, written, order)
    found = _join_ranges([each for each in _days_in(context) if each.phrase.names_day], context)
    spans: list[Span] = []
    for each in found:
        role, last = _role(each), spans[-1] if spans else None
        if role in ("until", "back"):
            # Leave that lasts "until Monday" ends with the weekend.
            returns = each.last.weekday() == 0 and "thr" not in context.before(each.phrase.start)[-9:]
            end = each.first if role == "back" else each.last + (timedelta() if returns else DAY)
            if last is None:
                spans.append(Span(context.today, max(end, context.today + DAY), has_start=False))
            elif last.end.toordinal() - last.start.toordinal() <= 1:
                end += WEEK if end <= day_of(last.start) and _NAMES_DAY.search(each.words) else timedelta()
                spans[-1] = Span(day_of(last.start), end)
        elif not each.vague:
            span = _part_of_day(each, lengths, context) or Span(each.first, each.last + DAY)
            if role == "from" and each.first == each.last:
                span = replace(span, has_end=False)
            if last and _follows(day_of(last.end), day_of(span.start)) and last.start != span.start:
                spans[-1] = replace(last, start=day_of(last.start), end=max(each.last + DAY, day_of(last.end)))
            elif span not in spans:
                spans.append(span)
    if (lasts := _LASTS.search(context.text)) and len(spans) <= 1 and lasts["unit"][0] in "dwf":
        start = day_of(spans[0].start) if spans else context.today if "the next" in lasts[0] else None
        if start and not (spans and spans[0].end.toordinal() - start.toordinal() > 1):
            spans = [Span(start, shifted(start, lasts))]
    return [span for span in spans if _checked(span, context)]


def without_dates(sentence: str, gap: str = "") -> str:
    """Take out each day and hour with the word that leads it, so that what is left can name an event."""
    context, _ = _prepare(sentence, _ANY_TIME, "mdy")
    text = context.typed
    for phrase in reversed(find_phrases(context)):
        start, end = _LEADS.sub("", text[: phrase.start]), _OWNS.sub("", text[phrase.end :])
        text = f"{start} {gap} {end}"
    return " ".join(text.split())


def _prepare(
    sentence: str, written: datetime, order: DateOrder | None, day_known: bool = False
) -> tuple[Context, list[timedelta]]:
    """Write out the ranges of days, and reduce each range of hours to its start. Also returns those ranges' lengths."""
    text, lengths = prepare(sentence, written, order)[0].typed, []

    def start_only(match: re.Match[str]) -> str:
        lead, marked = match["lead"] or "", re.search(r"[:.]\d|[ap]\.?m|noon", match[0], re.IGNORECASE)
        is_day = match["first"].isdigit() and not lead and _DAY_OF_MONTH.search(text, 0, match.start())
        # Once the day is settled, "9 to 12" can only be hours, unless what it counts comes next.
        is_bare = day_known and not key_words(re.split(r"(?<=\w)\W|[,.;?!]", text[match.end() :])[0])
        if is_day or not (marked or lead or is_bare) or (match["both"] and lead.lower() != "between "):
            return match[0]
        first, last = _hours(match["first"], match["last"])
        lengths.append(timedelta(minutes=last - first))
        day = "" if lead.lower() in ("from ", "between ", "at ") else lead
        return f"{day}at {(first // 60 - 1) % 12 + 1}:{first % 60:02}{'am' if first < 12 * 60 else 'pm'}"

    text = _HOURS.sub(start_only, text)
    for pattern, replacement in _WRITTEN_OUT:
        text = pattern.sub(replacement, text)
    if (last := _LAST_NUMBER.search(text)) and not find_phrases(prepare(text, written, order)[0]):
        text = text if is_count(text, *last.span()) else _LAST_NUMBER.sub(r"at \g<0>", text)
    text = _BARE_HOUR.sub(r"\1\2:00", text)
    return prepare(_CLOCK.sub(r"at \1", text), written, order)[0], lengths


def _in_its_half(start: datetime, timed: _Days, context: Context) -> datetime:
    """Dinner at 8 is in the evening, and breakfast at 7 in the morning."""
    hour = re.search(rf"\b{start.hour % 12}(?:[:.]\d\d)?$", timed.words)
    if hour is None or _HALF_STATED.search(timed.words):
        return start
    [half] = roles_of("hour", context.text, [(timed.phrase.start + hour.start(), timed.phrase.end)])
    if half.among("evening") or (half.among("morning") and start.hour >= FIRST_EARLY_HOUR + 12):
        return start.replace(hour=start.hour % 12 + 12 * (half.best == "evening"))
    return start


def _hours(first: str, last: str) -> tuple[int, int]:
    """Minutes from midnight. In "11–1pm" and "2–4", the missing halves of the day are those that give a short span."""

    def readings(text: str) -> list[int]:
        hour, *rest = map(int, re.findall(r"\d+", text) or ["12"])
        minutes, half = hour % 12 * 60 + sum(rest), _MERIDIEM.search(text)
        if hour > 12 or (text.startswith("0") and not half):
            return [hour * 60 + sum(rest)]
        if half:
            return [minutes + 720 * (half[1].lower() == "p")]
        return [minutes, minutes + 720] if 8 <= hour < 12 else [minutes + 720, minutes]

    pairs = [(start, start + ((end - start) % 1440 or 60)) for start in readings(first) for end in readings(last)]
    return min(pairs, key=lambda pair: pair[1] - pair[0])


def _days_in(context: Context) -> list[_Days]:
    if not 1900 <= context.written.year < 2200:
        return []
    found, phrases = [], single_dates(context)
    for phrase, roles in zip(phrases, phrase_roles(phrases, context), strict=True):
        if roles.among(*NOT_THEN, "due", "optional"):
            continue
        words, day = context.text[phrase.start : phrase.end], day_of(phrase.value)
        if _is_week(words):
            found.append(_Days(phrase, words, max(cal.in_week(day, 0), context.today), day, roles))
        elif re.search(r"week-?end", words):
            found.append(_Days(phrase, words, max(day - DAY, context.today), day, roles))
        else:
            vague = bool(_VAGUE.search(words)) and not _NAMES_DAY.search(words)
            found.append(_Days(phrase, words, day, day, roles, vague))
    return found


def _is_week(words: str) -> bool:
    return bool(_WHOLE_WEEK.match(words))


def _between(first: _Days, second: _Days, context: Context) -> str:
    return context.text[first.phrase.end : second.phrase.start]


def _join_ranges(found: list[_Days], context: Context) -> list[_Days]:
    joined: list[_Days] = []
    for each in found:
        previous = joined[-1] if joined and joined[-1].phrase.names_day and each.phrase.names_day else None
        gap = _between(previous, each, context) if previous else ""
        is_range = _RANGE.fullmatch(gap) or (
            previous and gap == " and " and context.before(previous.phrase.start).endswith("between ")
        )
        if previous and (is_range or re.fullmatch(rf"{_AND}(?:the |on )?|, ", gap)):
            previous, each = _in_order(previous, each, context.today)
            joined[-1] = previous
            if is_range or timedelta() <= each.first - previous.last <= DAY:
                joined[-1] = replace(previous, last=each.last, phrase=replace(previous.phrase, end=each.phrase.end))
                continue
        joined.append(each)
    return _within_week(joined, context)


def _within_week(found: list[_Days], context: Context) -> list[_Days]:
    """In "next week I'm out on Monday", the week only says which Monday."""
    if len(found) < 2 or not _is_week((week := found[0]).words):
        return found
    days = found[1:]
    if not all(re.match(WEEKDAY, each.words) and _role(each) == "away" for each in days):
        return found
    if any(each.first > week.last for each in days):
        return found
    return [_moved(each, cal.in_week(week.last, each.first.weekday()) - each.first) for each in days]


def _in_order(first: _Days, second: _Days, today: date) -> tuple[_Days, _Days]:
    """Each end of a range was read as the next such day, which may put them in different weeks or months."""
    is_bare = not re.search(r"\d|next|this", first.words) and re.match(WEEKDAY, first.words)
    if is_bare and re.match(rf"{WEEKDAY}.* week$", second.words) and first.first.weekday() <= second.last.weekday():
        return _moved(first, cal.in_week(second.last, first.first.weekday()) - first.first), second
    if second.last >= first.first:
        return first, second
    if is_bare and first.first - WEEK == today:
        return _moved(first, -WEEK), second
    if re.match(WEEKDAY, second.words) and not re.search(r"\d", second.words):
        return first, _moved(second, cal.coming(first.first, second.last.weekday()) - second.last)
    if not re.search(rf"{MONTH}\b|/", first.words + second.words):
        began = cal.add_months(first.first, -1)
        if today - WEEK <= began <= today:
            return _moved(first, began - first.first), second
        return first, _moved(second, cal.add_months(second.last, 1) - second.last)
    return first, second


def _moved(days: _Days, by: timedelta) -> _Days:
    phrase = replace(days.phrase, value=days.phrase.value + by)
    return replace(days, phrase=phrase, first=days.first + by, last=days.last + by)


def _role(days: _Days) -> str:
    """The sentence is known to be about an absence, so only its roles are weighed."""
    edges = {role: days.roles.chance(role) for role in ("from", "until", "back")}
    chances = {"away": days.roles.chance("away", "on", "event"), **edges}
    return max(chances, key=chances.__getitem__)


def _follows(end: date, start: date) -> bool:
    """Whether one stretch starts as another ends, or after the weekend that follows it."""
    return end - DAY <= start <= end or (end.weekday() > cal.FRIDAY and start == cal.coming(end, 0))


def _part_of_day(days: _Days, lengths: list[timedelta], context: Context) -> Span | None:
    start = days.phrase.value
    if days.first != days.last:
        return None
    if isinstance(start, datetime):
        midnight = datetime.combine(days.first + DAY, time(), start.tzinfo)
        return Span(start, start + lengths[0] if lengths else midnight)
    # The part may lead up to the day, as in "the morning of 3 May".
    lead = re.search(r"\w+(?= of (?:the )?$)", context.before(days.phrase.start))
    words = f"{days.words} {lead[0] if lead else ''}"
    hours = next((hours for name, hours in _HALF_DAYS.items() if name in words), None)
    if hours is None:
        return None
    first, last = (datetime.combine(days.first, hour, context.written.tzinfo) for hour in hours)
    return Span(first, last)


def _checked(span: Span, context: Context) -> Span | None:
    """A span that is over, or is implausibly far or long, is no plan."""
    now = context.written if isinstance(span.end, datetime) else context.today
    is_plan = max(now, span.start) < span.end and span.start - now <= MAX_AHEAD and span.end - span.start <= MAX_LENGTH
    return span if is_plan else None
