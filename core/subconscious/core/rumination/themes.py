"""Tells the signals what a line is about and which of its words name things, where the reader has no mark for it.

Five linear models decide, which `training.theme_models` teaches. They run here and not in the reader, because the
signals also ask about figures' labels, forwarded text and messages that were indexed long ago.
"""

import re
import sys
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal

from subconscious.core.text.calendar_words import MONTHS, SHORT_MONTHS, SHORT_WEEKDAYS, WEEKDAYS
from subconscious.core.text.sentences import sentence_spans
from subconscious.core.text.words import key_words, stem, words_of
from subconscious.models.linear import WEIGHTS, LinearModel

# "stakes" is a customer, an obligation, health or safety. A "job" is a system's or a routine's report, "news" is a
# newsletter or an advert, and "everyday" is a meal, a walk or small talk.
Matter = Literal["money", "stakes", "job", "news", "everyday", "other"]
# Something was changed, in a computer system or elsewhere, or a stop or shift is said to be on purpose.
Happening = Literal["system", "change", "intended", "none"]

# Taking a stop to be on purpose only keeps the app quiet, so less will do for that.
LIKELY, LIKELY_INTENDED = 0.5, 0.35
# A cold caller who is let in costs more than a customer who is kept waiting.
DEALINGS = 0.8
# The chance of naming a thing that makes a word part of a line's topic, and enough of a topic by itself.
TOPICAL, THING = 0.2, 0.6

_CALENDAR = key_words(" ".join([*WEEKDAYS, *SHORT_WEEKDAYS, *MONTHS, *SHORT_MONTHS]))
# Single letters are kept, since they are all that distinguishes "Shop A" from "Shop B".
_LETTER = re.compile(r"(?<=\w )[A-HJ-Z]\b(?!['’])")


def features(text: str) -> list[str]:
    """The stems and their pairs, and the signs of a question or a price. Every number counts as the same word."""
    stems = ["0" if word[0].isdigit() else stem(word) for word in words_of(text)]
    return [*stems, *map(" ".join, pairwise(["^", *stems])), *re.findall(r"[?%$€£]", text)]


def is_about(text: str, *matters: Matter) -> bool:
    return _is_likely("matter", text, matters)


def tells_of(text: str, *happenings: Happening) -> bool:
    return _is_likely("happening", text, happenings)


def has_stakes(text: str) -> bool:
    sentences = (text[start:end] for start, end in sentence_spans(text))
    return any(is_about(sentence, "money", "stakes") for sentence in sentences)


def shows_dealings(exchange: str) -> bool:
    """Whether all that a newcomer has written shows business that they already have with the user, and no pitch."""
    return _model("newcomer").probabilities(features(exchange))["dealings"] >= DEALINGS


def is_unwanted(label: str) -> bool:
    """Whether less of what a figure measures is better, so that a fall or a zero is good news."""
    return _is_likely("measure", label, ("unwanted",))


def shape_words(text: str) -> frozenset[str]:
    """Return the stable words of a recurring line. Logs have many words for the same day and the same good result."""
    return (topic_words(text) or _stems(text)).union(_LETTER.findall(text))


@lru_cache(maxsize=256)
def topic_words(text: str) -> frozenset[str]:
    """Return the stems that show what a text is about."""
    return frozenset(each for each in _stems(text) if naming(each) >= TOPICAL)


@lru_cache(maxsize=8192)
def naming(word_stem: str) -> float:
    """The chance that a word names a thing, as "boiler" does and "broken" or "honestly" doesn't."""
    return _model("naming").probabilities([word_stem])["thing"]


def _stems(text: str) -> frozenset[str]:
    return frozenset(sys.intern(each) for each in key_words(text) - _CALENDAR if each[0].isalpha())


def _is_likely(model: str, text: str, labels: tuple[str, ...]) -> bool:
    chances = _model(model).probabilities(features(text))
    return sum(chances[label] for label in labels) >= (LIKELY_INTENDED if labels == ("intended",) else LIKELY)


@cache
def _model(name: str) -> LinearModel:
    return LinearModel.load(WEIGHTS / f"theme_{name}.linear")
