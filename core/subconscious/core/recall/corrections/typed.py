"""Reads the titles, dates and owners that the user types, for the parts of `Corrector`."""

import re
from datetime import date, datetime, time, timedelta

from subconscious.core.base.clock import in_zone, parse_due
from subconscious.core.base.errors import UserError
from subconscious.core.domain.identity import name_words
from subconscious.core.domain.reports.change import Typed
from subconscious.core.domain.who import ME, Who, other, reads_as_user
from subconscious.core.runtime.context import Context
from subconscious.core.text.calendar_words import WEEKDAY
from subconscious.core.text.dates import Due, dates_in, find_due
from subconscious.core.text.words import one_line, storable
from subconscious.models.reader.language_id import ENGLISH, language_of

MAX_TITLE_CHARACTERS = 500
MAX_NAME_CHARACTERS = 100
MORNING = time(8)

# The preposition that belongs to a date. "On" takes a named or numbered day, so it stays in "turn it on tomorrow".
_LEAD = r"(?:[\s(]+(?:by|at|for|before|until|due{}))+\s*$"
_TAKES_ON = re.compile(rf"\d|\b{WEEKDAY}\b|^the ", re.IGNORECASE)
# A day and month that have just passed are read from this far ahead, which gives next year's.
_HALF_A_YEAR = timedelta(days=183)


def checked_line(text: str, what: str, limit: int = MAX_TITLE_CHARACTERS) -> str:
    if len(text) > limit:
        raise UserError(f"The {what} has more than {limit} characters.", "Shorten it.")
    if not (line := one_line(storable(text)).strip()):
        raise UserError(f"The {what} is empty.")
    return line


def read_typed(context: Context, text: str) -> Typed:
    """Take the due date out of an item: "call the bank Friday" is "Call the bank", due on Friday."""
    line = checked_line(text, "item")
    if due := _due_in(context, line):
        before, _, after = line.rpartition(due.phrase)
        # In "print Friday's agenda" the day is part of the title.
        if not after.startswith(("'", "’")):
            lead = _LEAD.format("|on" if _TAKES_ON.search(due.phrase) else "")
            before = re.sub(lead, "", f" {before}", flags=re.IGNORECASE).rstrip(" ,:;-–(")
            line = one_line(f"{before} {after.lstrip(' ,:;-–)')}").strip(" .") or line
    elif (language := language_of(line)) != ENGLISH:
        due = find_due(line, context.now(), context.settings.due_order, language)
    first = line.split()[0]
    # "iPad" and "npm-audit.sh" keep their spelling.
    return Typed(
        line[0].upper() + line[1:] if first.isalpha() and first.islower() else line, due.value if due else None
    )


def _due_in(context: Context, line: str) -> Due | None:
    """A to-do is no sentence, so a date at its end is read once more with only the word before it."""
    now, order = context.now(), context.settings.due_order
    if due := find_due(line, now, order):
        return due
    for last in dates_in(line, now, order)[-1:]:
        if not line[last.end :].strip(" .!)"):
            return _next_due(context, " ".join([*line[: last.start].split()[-1:], last.phrase]))
    return None


def _next_due(context: Context, words: str) -> Due | None:
    now, order = context.now(), context.settings.due_order
    gone = any(each.value.toordinal() < now.toordinal() for each in dates_in(words, now, order))
    return find_due(words, now + _HALF_A_YEAR * gone, order)


def read_day(context: Context, words: str | date) -> date | None:
    """Read an ISO date or time, or words such as "next Monday". None if they are neither."""
    if isinstance(words, date):
        day: date | None = words
    else:
        try:
            day = parse_due(words.strip().replace(" ", "T"))
        except ValueError:
            due = next(filter(None, (_next_due(context, f"{lead}{words}") for lead in ("", "by ", "in "))), None)
            day = due.value if due else None
    if day is None or not 1900 < day.year < 2200:
        return None
    return in_zone(day, context.settings.zone) if isinstance(day, datetime) else day


def read_due(context: Context, words: str | date) -> date | None:
    """Empty words clear the date."""
    if isinstance(words, str) and not words.strip():
        return None
    if day := read_day(context, words):
        return day
    raise UserError(f"{str(words)!r} is not a date.", 'Try "Friday", "next Monday at 3pm" or 2027-03-14.')


def wake_time(context: Context, words: str | date | None) -> datetime:
    if day := read_day(context, words or "tomorrow"):
        wake = day if isinstance(day, datetime) else datetime.combine(day, MORNING, context.settings.zone)
        if wake > context.now():
            return wake
    raise UserError(f"{str(words)!r} is not a time in the future.", 'Try "tomorrow", "next Monday" or 2027-03-14.')


def read_owner(context: Context, name: str) -> Who | None:
    """An empty name clears the owner. The user's own name or address is the user."""
    if not name.strip():
        return None
    name = checked_line(name, "owner", MAX_NAME_CHARACTERS)
    mine = name.casefold() in map(str.casefold, context.settings.me)
    named = "@" not in name and name_words(name) and context.identity.answers_to(name)
    return ME if mine or named or reads_as_user(name) else other(name)
