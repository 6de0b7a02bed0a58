"""Chooses the few sentences of a document that the reader is shown. `items` calls it."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

from subconscious.core.base.clock import DateOrder
from subconscious.core.text.dates import dates_in
from subconscious.core.text.dates.due import claim_of, is_ahead
from subconscious.core.text.sentences import is_prose, sentence_spans
from subconscious.models.reader.language_id import ENGLISH

OPENING_SENTENCES = 18
DATED_SENTENCES = 18
# Dates are looked for in at most this many sentences with figures, which bounds the cost of a long table.
SEARCHED_SENTENCES = 600
# A shorter line without a date is a letterhead, an address or a heading.
MIN_WORDS = 4

_DAY_NUMBER = re.compile(r"(?<![\d.,])\d{1,2}(?!\d)|\d{4}-\d\d")


def chosen_sentences(text: str, written: datetime, order: DateOrder | None, language: str) -> list[str]:
    """Return the opening, and the later sentences that name a day which hasn't passed, in their order."""
    sentences = list(dict.fromkeys(_prose(text, language)))
    opening = [each for each in sentences if len(each.split()) >= MIN_WORDS][:OPENING_SENTENCES]
    figured = islice(
        (each for each in sentences if each not in opening and _DAY_NUMBER.search(each)), SEARCHED_SENTENCES
    )
    dated = list(
        islice((each for each in figured if names_coming_day(each, written, order, language)), DATED_SENTENCES)
    )
    return [each for each in sentences if each in opening or each in dated]


def names_coming_day(sentence: str, written: datetime, order: DateOrder | None, language: str) -> bool:
    """Whether it has a calendar date. "Within 14 days" is none, since it moves with the day of writing."""
    dates = dates_in(sentence, written, order, language)
    days = {each.value.toordinal() for each in dates if is_ahead(each.value, written) and claim_of(each.roles)}
    earlier = dates_in(sentence, written - timedelta(days=written.day + 7), order, language) if days else []
    return any(each.value.toordinal() in days for each in earlier)


def _prose(text: str, language: str) -> Iterator[str]:
    sentences = (text[start:end] for start, end in sentence_spans(text, language == ENGLISH))
    return filter(is_prose, sentences)
