"""Puts an event's place and title together from the words that `event_words` tags. `statements` calls it."""

import re

from subconscious.core.domain.who import ME, Who
from subconscious.core.index.titles import first_name
from subconscious.core.text.dates.spans import without_dates
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import key_words, one_line
from subconscious.models.reader.event_words import Part, parts_of

MAX_TITLE = 90

# Brackets that held only dates.
_EMPTIED = re.compile(r"\([^\w()]*\)")


def place_of(sentence: str, away: bool) -> str:
    return _part(sentence, "place", away)


def absence_title(whose: Who, place: str) -> str:
    return ("Away" if whose == ME else f"{whose} is away") + (f" in {place}" if place else "")


def meeting_title(sentence: str, subject: str, company: Who | None) -> str:
    """Name it by the sentence's noun and the mail's subject. The reader's titles are orders, and suit only items."""
    noun, topic = _part(sentence, "event"), _trimmed(split_subject(subject)[0])
    if noun and topic and not key_words(noun) & key_words(topic):
        title = f"{noun}: {topic}"
    else:
        title = topic if topic and len(key_words(noun)) <= len(key_words(topic)) else noun or "Meeting"
    named = _part(sentence, "company") or (company and (first_name(company) or company))
    others = named and f"with {named}"
    if others and " with " not in title and not key_words(others) <= key_words(title):
        head, colon, tail = title.partition(": ") if title.startswith(f"{noun}: ") else (title, "", "")
        title = f"{head} {others}{colon}{tail}"
    return one_line(title[0].upper() + title[1:], MAX_TITLE)


def _trimmed(subject: str) -> str:
    words = re.sub(
        r"(?:\s*[-–—:;,@|()!?.]+)+(?=\s*$|\s+[-–—:;,@|])", "", _EMPTIED.sub("", without_dates(subject))
    ).split()
    text = " ".join(words).strip(" -–—:;,@|")
    return text if key_words(text) else ""


def _part(sentence: str, part: Part, away: bool = False) -> str:
    return next(filter(key_words, parts_of(sentence, part, away)), "")
