"""Works out for `plan` and `proposal` when a task runs: once, on a schedule, or at a time that can't be parsed."""

import re
from datetime import datetime, timedelta, tzinfo

from subconscious.core.base.clock import in_zone
from subconscious.core.base.errors import UserError
from subconscious.core.domain.schedule import Schedule
from subconscious.core.tasks.parse.phrases import GAP, Phrases
from subconscious.core.tasks.parse.schedule_words import (
    DAY,
    DAY_LIST,
    EVERY,
    HAS_TOPIC,
    NTH,
    NUMBER,
    PART,
    WORKDAY,
    take_schedule,
    usual_time,
)
from subconscious.core.text.calendar_words import MONTH, day_words
from subconscious.core.text.dates import Due, find_due
from subconscious.core.text.words import words_of

REMIND = r"\bremind me\b"

SPAN = r"(?:minute|hour|day|week|weekend|fortnight|month|quarter|year)s?\b"
# "The weekly report" and "every contract" are not schedules.
RECURS = (
    rf"{EVERY} (?:other|half|\d|(?:(?:{NUMBER}) )?(?:{SPAN}|min|{DAY}|{WORKDAY}|{PART}|{MONTH}\b))"
    r"|(?<!the )(?<!my )(?<!our )\b(?:(?:hour|dai|night|week|fortnight|month|quarter|year)ly|annually)\b"
    rf"|\b(?:(?=\w+days\b){DAY}|{WORKDAY}s\b|(?:(?:once|twice|times) (?:an?|per)|of (?:the|every|each)) {SPAN})"
    rf"|\bon the {NTH}(?:,| and| &) (?:the )?(?:{NTH}|last)|\b(?:{DAY}|{WORKDAY}) (?:{PART})s\b"
)
_DATE = (
    rf"(?:today|tonight|this (?:{PART})|tomorrow(?: (?:{PART}))?"
    rf"|(?:on|next|this) {DAY}(?: (?:{PART}))?|next (?:week|month)"
    rf"|on (?:the )?(?:\d{{1,2}}\w* (?:of )?{MONTH}\b|{MONTH}\b \d{{1,2}}\w*|{NTH}))(?![\w'])"
)
_AT = r"at (?:\d{1,2}(?:[:.]\d\d)?(?: ?[ap]m)?|noon)\b"
_MOMENT = (
    rf"\b(?:{_DATE},? {_AT}|{_AT},? {_DATE}|(?<=remind me )(?:{_DATE}|{_AT})"
    rf"|in (?:{NUMBER}|(?:half )?an?) (?:min|minute|hr|hour|day|week|month)s?\b|^(?!today){_DATE})"
)
_ZONE = (
    r"(?:(?:eastern|central|mountain|pacific|atlantic)(?: time)?|utc|gmt|[ecmp][sd]?t|[cew]es?t|[bijk]st|ae[sd]t"
    r"|(?!(?:my|local|any|each|every|the|to|that|about) )\w+(?: \w+)? time(?![ -]sensitive)"
    r"|in (?-i:(?!Slack|Notion|Whats|Gmail)[A-Z]\w+))\b"
)
_TIME_WORDS = (
    rf"(?:today|tonight|tomorrow|{DAY_LIST}|{MONTH}\b \d+|\d+\w* (?:of )?{MONTH}\b|(?:the )?{NTH}|noon|midnight"
    rf"|\d{{1,2}}(?::\d\d| ?[ap]m)|(?:(?:next|this|every|each|a|an|the|other|few|{NUMBER}) ){{1,3}}{SPAN})"
    r"(?!['.]\w)\b"
)
_JOIN = r"(?:(?:and|or|but|then|again|only|except|on|at|in|for|from|until|till|through|starting|after|before|next) )"
# A choice, a range or a meal isn't a single point in time.
_VAGUE = re.compile(r"\b(?:or|and|to|between|lunch)\b", re.IGNORECASE)


def take_timing(phrases: Phrases, conditional: bool) -> tuple[Schedule, str]:
    """Take a task's schedule or, if it runs only once, the words that say when."""
    once = None
    if not (conditional or phrases.find(RECURS)):
        once = phrases.take(_MOMENT) or (phrases.find(REMIND) and phrases.take(rf"\b(?:{_DATE}|{_AT})"))
    return (Schedule(), once[0]) if once else (take_schedule(phrases), "")


def own_timing(phrases: Phrases) -> str:
    """Return the first words that name a rhythm or a moment, if any do."""
    found = phrases.find(f"{RECURS}|{_MOMENT}")
    return found[0] if found else ""


def is_conditional(phrases: Phrases) -> bool:
    """Whether the task waits for something. In "remind me on Friday to check if it came", the "if" is only text."""
    condition = phrases.find(r"\b(?:when|whenever|if|mention\w*)\b")
    text = phrases.find(rf"{REMIND}.*? (?:to|that) ")
    if not (condition and text) or condition.start() < text.end():
        return bool(condition)
    timed = phrases.find(rf"{RECURS}|{_MOMENT}|\b(?:{_DATE}|{_AT})")
    return not (timed or phrases.find(r"\b(?:to mention|(?:check|see|ask(?: \w+)?|find out) (?:if|when))\b"))


def unread_timing(phrases: Phrases) -> str:
    """Return time words left at the start or next to the removed schedule, which would otherwise be ignored."""
    found = (
        phrases.find(rf"(?:^|{GAP} )(?:, )?({_JOIN}{{0,3}}{_TIME_WORDS})")
        or phrases.find(rf"{GAP} \(?({_ZONE})")
        or phrases.find(rf"{GAP} ((?:except|but not|unless it's) (?:on |in )?(?:(?:\w+ )?holidays?|{MONTH}\b))")
    )
    if not (found or phrases.find(HAS_TOPIC)):
        found = phrases.find(rf"({EVERY} (?:\w+ ){{0,3}}{SPAN}|\b(?:bi|semi)-?(?:week|month|annual)ly)")
        if not (found or phrases.find(r"\b(?:due|what|to|that) (?![#@])")):
            found = phrases.find(rf"\b(on (?:{DAY_LIST}|the {NTH}))[ .{GAP}]*$")
    return found[1] if found else ""


def is_one_moment(words: str, now: datetime) -> bool:
    """Whether every word belongs to a single date or time."""
    due = None if _VAGUE.search(words) else _due(words, now)
    return due is not None and set(words_of(words)) - {"on", "at", "the"} <= set(words_of(due.phrase))


def run_once(words: str, now: datetime, zone: tzinfo) -> Schedule:
    # As a due date "next week" is its end. As a moment it is its start.
    starts = {
        "next week": now + timedelta(days=7 - now.weekday()),
        "next month": (now.replace(day=1) + timedelta(days=31)).replace(day=1),
    }
    when = re.sub(
        rf"(?<!day )(?<!of )\b(?:{'|'.join(starts)})", lambda span: f"on {starts[span[0]]:%Y-%m-%d}", words.lower()
    )
    due = _due(when, now)
    moment = due and in_zone(
        due.value if isinstance(due.value, datetime) else datetime.combine(due.value, usual_time(words)), zone
    )
    if not moment or moment <= now:
        raise UserError(f"{words!r} is not a time in the future.", 'Name one, such as "tomorrow at 9".')
    return Schedule(f"once, on {day_words(moment, zone)}", once=moment.isoformat())


def _due(words: str, now: datetime) -> Due | None:
    return find_due(f"Please do it {words}.", now)
