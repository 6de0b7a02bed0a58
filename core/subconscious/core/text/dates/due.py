"""Gives each of a sentence's dates its role, and chooses the one that is due. Indexing, recall and tasks call it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from subconscious.core.base.clock import DateOrder
from subconscious.core.text.calendar_words import WEEKDAY, WEEKDAYS
from subconscious.core.text.dates.arithmetic import in_week
from subconscious.core.text.dates.phrases import Phrase, find_phrases
from subconscious.core.text.dates.spelling import respelled
from subconscious.core.text.dates.vocabulary import Context
from subconscious.models.reader.figure_roles import Roles, roles_of
from subconscious.models.reader.language_id import ENGLISH

# Text past this is not read: no sentence is so long.
MAX_CHARS = 2000
# Dates further off are part numbers or jokes, and a message's own date may be nonsense too.
MAX_YEARS_AHEAD = 15
# A time this close to the moment of writing, or before it, is the message's own timestamp.
STAMP = timedelta(minutes=2)
_SANE_YEARS = range(1900, 2200)
_FOLD = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")

# The roles of a date that can be an item's, and how strong a claim each has where a sentence has several.
CLAIMS = {"due": 1.0, "charge": 0.9, "on": 0.7, "event": 0.5, "optional": 0.4}
# Of dates whose claims are this close, the first is taken.
CLOSE_CLAIM = 0.08
LIMITS = ("due", "charge")
# The roles of a date on which nothing is to happen.
NOT_THEN = ("former", "past", "not")

_CLAUSE_BREAK = re.compile(r"[,;:(]| - |—|\b(?:and|but|so|then)\b")
# These words are part of the date, and make it a schedule or a day gone by: "every Friday", "last May", "a week ago".
_SCHEDULE_OR_GONE = re.compile(
    rf"\b(?:last|every(?: other)?|each) $|\b(?:(?:every|each) \w+|daily|nightly|weekly|{WEEKDAY}s)(?: and| at| by) $"
)
_SCHEDULE_OR_GONE_AFTER = re.compile(rf",? (?:ago\b|last (?:week|month|year)|(?:of )?(?:every|each) |on {WEEKDAY}s\b)")
_HAS_YEAR = re.compile(r"\d{4}|\d/\d\d?/\d\d")
_RANGE = re.compile(r" ?(?:-|–|/|or|to|through|thru)(?: on| by)? ?")
_ONLY_ENGLISH = re.compile(rf"\b(?:to(?:day|night|morrow)|next|eo[dwm]|\d+(?:st|nd|rd|th)|{'|'.join(WEEKDAYS)})\b")


@dataclass(frozen=True)
class Due:
    """A date, or an aware datetime where a time was stated, and the sentence's own words for it."""

    value: date | datetime
    phrase: str


@dataclass(frozen=True)
class DateFigure(Due):
    start: int
    end: int
    roles: Roles


def dates_in(
    sentence: str,
    written: datetime,
    order: DateOrder | None = None,
    language: str = ENGLISH,
    label: str = "",
    subject: str = "",
) -> list[DateFigure]:
    """Every date of a sentence or a table's row, past ones too. `label` is the heading above the row."""
    if written.year not in _SANE_YEARS:
        return []
    sentence = sentence[:MAX_CHARS]
    context, spans = prepare(sentence, written, order)
    if language == ENGLISH or not (found := sorted(_foreign_dates(sentence, written, order, language))):
        phrases = _join_ranges(single_dates(context), context)
        found = [(spans[each.start][0], spans[each.end - 1][1], each.value) for each in phrases]
    roles = roles_of("date", sentence, [each[:2] for each in found], label, subject)
    return [
        DateFigure(value, sentence[start:end], start, end, role)
        for (start, end, value), role in zip(found, roles, strict=True)
    ]


def current_dates(
    sentence: str, written: datetime, order: DateOrder | None = None, language: str = ENGLISH
) -> list[DateFigure]:
    """Both "moved from Tuesday to Friday" and "Friday, not Tuesday" give only Friday."""
    return [each for each in dates_in(sentence, written, order, language) if not each.roles.among(*NOT_THEN)]


def is_ahead(value: date, written: datetime) -> bool:
    return 0 <= value.toordinal() - written.toordinal() <= MAX_YEARS_AHEAD * 366


def claim_of(roles: Roles) -> float:
    """How strong a claim a date has to be an item's, which is 0 if it more likely belongs to something else."""
    return sum(roles.chance(role) * claim for role, claim in CLAIMS.items()) if roles.among(*CLAIMS) else 0


def single_dates(context: Context) -> list[Phrase]:
    return [
        each
        for each in find_phrases(context)
        if not _SCHEDULE_OR_GONE.search(context.before(each.start))
        and not _SCHEDULE_OR_GONE_AFTER.match(context.text, each.end)
    ]


def phrase_roles(phrases: Sequence[Phrase], context: Context) -> list[Roles]:
    return roles_of("date", context.text, [(each.start, each.end) for each in phrases])


def find_due(sentence: str, written: datetime, order: DateOrder | None = None, language: str = ENGLISH) -> Due | None:
    """When the thing asked or promised in this sentence is due. `language` is that of the sentence's message."""
    if language != ENGLISH:
        return _foreign_due(sentence[:MAX_CHARS], written, order, language)
    context, spans = prepare(sentence, written, order)
    phrase = _choose(context)
    if phrase is None:
        return None
    return Due(phrase.value, sentence[spans[phrase.start][0] : spans[phrase.end - 1][1]])


def find_deadline(
    sentence: str, written: datetime, order: DateOrder | None = None, language: str = ENGLISH
) -> Due | None:
    """The date by which a sentence states that something is due, expires, closes, ends or renews."""
    dates = dates_in(sentence, written, order, language)
    has_limit = any(each.roles.among(*LIMITS) and is_ahead(each.value, written) for each in dates)
    return find_due(sentence, written, order, language) if has_limit else None


def _foreign_dates(
    sentence: str, written: datetime, order: DateOrder | None, language: str
) -> Iterator[tuple[int, int, date]]:
    """Yield the date that is due, which may have a time or be relative, and the other calendar dates."""
    from subconscious.core.text.dates.foreign.candidates import PLAIN, finder

    start = end = 0
    if due := _foreign_due(sentence, written, order, language):
        start = sentence.index(due.phrase)
        end = start + len(due.phrase)
        yield start, end, due.value
    for each in finder(language).candidates(sentence):
        if each.kind == "date" and (each.end <= start or end <= each.start):
            phrases = find_phrases(prepare(f"by {each.readings[PLAIN]}", written, None)[0])
            yield from ((each.start, each.end, phrase.value) for phrase in phrases[:1])


def translated_date(sentence: str, written: datetime, language: str) -> tuple[str, Due] | None:
    """The date of a sentence in another language, in English words and resolved."""
    # Imported here, so that English text never loads the locale data.
    from subconscious.core.text.dates.foreign.translate import translate_due

    def resolve(english: str) -> date | None:
        due = find_due(f"by {english}", written)
        return due.value if due else None

    if (found := translate_due(sentence, language, resolve)) and (value := resolve(found.english)):
        return found.english, Due(value, sentence[found.start : found.end])
    return None


def _foreign_due(sentence: str, written: datetime, order: DateOrder | None, language: str) -> Due | None:
    if found := translated_date(sentence, written, language):
        return found[1]
    # A message may mix its languages.
    due = find_due(sentence, written, order)
    return due if due and _ONLY_ENGLISH.search(due.phrase.lower()) else None


def prepare(sentence: str, written: datetime, order: DateOrder | None) -> tuple[Context, Sequence[tuple[int, int]]]:
    typed, spans = respelled(sentence[:MAX_CHARS])
    return Context(typed.translate(_FOLD), typed, written, order), spans


def _choose(context: Context) -> Phrase | None:
    if context.written.year not in _SANE_YEARS:
        return None
    phrases = _join_ranges(single_dates(context), context)
    read = zip(phrases, map(claim_of, phrase_roles(phrases, context)), strict=True)
    scored = [(claim, phrase) for phrase, claim in read if claim and _is_to_come(phrase, context)]
    if not scored:
        return None
    strongest = max(claim for claim, _ in scored)
    best = next(phrase for claim, phrase in scored if claim >= strongest - CLOSE_CLAIM)
    # "Tomorrow, send it by 3pm": the day and the time stand apart.
    days = [phrase for _, phrase in scored if phrase.names_day]
    if not best.names_day and days and not isinstance(days[0].value, datetime):
        day = days[0]
        if best.clock is None:
            return day if day.start < best.start else best
        if day.start < best.start or not _CLAUSE_BREAK.search(context.text, best.end, day.start):
            start, end = min(day.start, best.start), max(day.end, best.end)
            return Phrase(start, end, best.clock.on(day.value, context.written, context.text[start:end]))
    return best


def _join_ranges(phrases: list[Phrase], context: Context) -> list[Phrase]:
    """ "Monday or Tuesday" is due on the later day."""
    joined: list[Phrase] = []
    roles = phrase_roles(phrases, context) if len(phrases) > 1 else []
    for number, phrase in enumerate(phrases):
        if joined and joined[-1].names_day == phrase.names_day:
            first, gap = joined[-1], context.text[joined[-1].end : phrase.start]
            moved = roles[number - 1].best == "former"
            between = gap == " and " and context.before(first.start).endswith("between ")
            if between or (_RANGE.fullmatch(gap) and not moved):
                later = max(phrase, joined.pop(), key=lambda p: p.value.toordinal())
                value = later.value
                # In "next Monday or Tuesday", both are next week's.
                if later is first and re.fullmatch(WEEKDAY, context.text[phrase.start : phrase.end]):
                    value = max(value, in_week(value, phrase.value.weekday()))
                phrase = Phrase(first.start, phrase.end, value, later.names_day, later.clock)
        joined.append(phrase)
    return joined


def _is_to_come(phrase: Phrase, context: Context) -> bool:
    is_now = isinstance(phrase.value, datetime) and phrase.value < context.written + STAMP
    is_stamp = is_now and _HAS_YEAR.search(context.text, phrase.start, phrase.end)
    return is_ahead(phrase.value, context.written) and not is_stamp
