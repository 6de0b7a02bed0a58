"""Finds the event that a sentence sets as its limit, as in "before the board meeting". `index.events` calls it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from itertools import takewhile

from subconscious.core.text.calendar_words import NUMBERS
from subconscious.core.text.dates.arithmetic import add_working_days
from subconscious.core.text.dates.due import MAX_CHARS
from subconscious.core.text.words import STOP_WORDS, stem, words_of
from subconscious.models.reader.event_words import NameTag, Tagged, name_tags

MAX_NAME_WORDS = 6
# So many characters after the preposition hold the name and what ends it.
NAME_REACH = 120

_LIMIT = re.compile(
    r"\b(?P<preposition>before|ahead of|prior to|in time for|in advance of|no later than|by|for)\s+(?=[\"“]?\w)",
    re.IGNORECASE,
)
# How long before, as in "two days before" and "the night before".
_LEAD = re.compile(
    # Not the end of a longer number, nor a period such as "the last two weeks".
    r"(?<![\w.,/-])(?<!ty )(?<![lp]ast )(?<!first )(?<!next )(?<!previous )"
    rf"(?P<count>\d{{1,3}}|{'|'.join(NUMBERS)}|half an|a couple of|an?|the(?! week))\s+"
    r"(?P<working>(?:working|business)\s+)?(?P<unit>minute|hour|night|evening|day|week)s?\s+$",
    re.IGNORECASE,
)
_COUNTS = NUMBERS | {"a": 1, "an": 1, "the": 1, "half an": 0.5, "a couple of": 2}
_UNIT_MINUTES = {"minute": 1, "hour": 60, "night": 1440, "evening": 1440, "day": 1440, "week": 7 * 1440}
# "Not before" sets no limit, and "a few days before" sets none that can be worked out.
_OTHER_LIMIT = re.compile(r"(?:\b(?:not|never|minutes?|hours?|nights?|days?|weeks?|months?)|n['’]t\s+\w+)\s+$", re.I)
_TITLE_PARTS = re.compile(r"[:|(),\[\]]\s|[|()\[\]]|\s[-–—/]\s")


@dataclass(frozen=True)
class EventName:
    # The stems of the noun phrase, in order.
    words: tuple[str, ...]
    # Those that say which event it is, unlike "meeting".
    topic: tuple[str, ...]
    # It says "our", and "next".
    ours: bool
    next: bool
    # "For the board meeting" may also name the meeting to attend or to arrange, or one that has just been held.
    is_purpose: bool = False
    # How long before the event it is due, and whether only working days count.
    lead: timedelta = timedelta()
    working_days: bool = False

    def due(self, start: date) -> date:
        """A lead of days gives a day without an hour."""
        if self.lead.days and not self.lead.seconds:
            day = date.fromordinal(start.toordinal())
            return add_working_days(day, -self.lead.days) if self.working_days else day - self.lead
        if not isinstance(start, datetime):
            return start
        return (start.astimezone(UTC) - self.lead).astimezone(start.tzinfo)

    @property
    def ends_generic(self) -> bool:
        return self.words[-1] not in self.topic

    def is_title(self, title: str) -> bool:
        """Whether a title names this thing. "Board meeting prep" is not the board meeting, as its last noun shows."""
        if not self.is_in(title):
            return False
        parts = [list(name_tags(part)) for part in _TITLE_PARTS.split(title)]
        nouns = (list(filter(str.isalpha, _tagged(part, "topic"))) for part in parts)
        whole = (_tagged(part, "topic", "generic") for part in parts)
        return any(each[-1:] == [self.topic[-1]] for each in (*nouns, *whole))

    def is_in(self, title: str) -> bool:
        return bool(self.topic) and set(self.topic) <= set(_stems(title))


def find_event_name(sentence: str) -> EventName | None:
    """Return the first noun phrase after a preposition of time that could name an event, or else one after "for"."""
    text = sentence[:MAX_CHARS]
    names = filter(None, (_name_after(limit, text) for limit in _LIMIT.finditer(text)))
    return min(names, key=lambda name: name.is_purpose, default=None)


def _name_after(limit: re.Match[str], text: str) -> EventName | None:
    preposition, rest = limit["preposition"].lower(), re.sub(r"[\"“”]", "", text[limit.end() :][:NAME_REACH])
    phrase = list(takewhile(lambda each: each.tag != "outside", name_tags(rest)))
    words, tags = _tagged(phrase, "topic", "generic"), {each.tag for each in phrase}
    if not 0 < len(words) <= MAX_NAME_WORDS:
        return None
    # "Before lunch" is a time of day, "by the board" says who acts, and "for the board" who gets it.
    is_definite = tags - {"topic", "generic"} or rest[0].isupper() or len(words) > 1
    if not is_definite or (preposition in ("by", "for") and phrase[-1].tag != "generic"):
        return None
    name = EventName(tuple(words), tuple(_tagged(phrase, "topic")), "ours" in tags, "next" in tags)
    if preposition == "for":
        return None if text.endswith("not ", 0, limit.start()) else replace(name, is_purpose=True)
    lead = _LEAD.search(text, 0, limit.start()) if preposition not in ("by", "in time for") else None
    if _OTHER_LIMIT.search(text, 0, (lead or limit).start()):
        return None
    if lead is None:
        return name
    count = _COUNTS.get(lead["count"].lower()) or int(lead["count"])
    minutes = count * _UNIT_MINUTES[lead["unit"].lower()]
    return replace(name, lead=timedelta(minutes=minutes), working_days=bool(lead["working"]))


def _tagged(phrase: Iterable[Tagged], *tags: NameTag) -> list[str]:
    return _stems(" ".join(each.word for each in phrase if each.tag in tags))


def _stems(text: str) -> list[str]:
    return [stem(word) for word in words_of(text) if word not in STOP_WORDS]
