"""Replaces shorthand and typos with the words that the date patterns know. `due` calls it first."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from subconscious.core.text.calendar_words import MONTH, MONTHS, WEEKDAY, WEEKDAYS

# A typo in a shorter word too often makes another word.
MIN_TYPO_LETTERS = 6
MIN_VOWEL_TYPO_LETTERS = 7

_SHORTHAND = {
    "today": "2day tdy",
    "tonight": "tonite 2nite 2night tonght",
    "wednesday": "wensday wendsday wednsday wedensday",
    "afternoon": "arvo aftn",
    "morning": "morn",
    "before": "b4",
    "until": "til untill",
    "next": "nxt",
    "week": "wk",
    "weeks": "wks",
    "weekend": "wknd wkend wkd",
    "month": "mth",
    "months": "mths",
    "quarter": "qtr",
    "year": "yr",
    "week commencing": "w/c",
    "week beginning": "w/b",
    "end of next week": "eonw",
}


def _typos(word: str) -> Iterator[str]:
    """Yield typos: a dropped, doubled or swapped letter, or a wrong vowel. Not at the ends: "Frida" is a name."""
    for place in range(1, len(word) - 1):
        head, letter, tail = word[:place], word[place], word[place + 1 :]
        yield from (head + tail, head + letter * 2 + tail, head + tail[0] + letter + tail[1:])
        if letter in "aeiou" and len(word) >= MIN_VOWEL_TYPO_LETTERS:
            yield from (head + vowel + tail for vowel in "aeiou")


_SPELLINGS = {
    typo: word
    for word in (*WEEKDAYS, *MONTHS, "tomorrow", "tonight")
    if len(word) >= MIN_TYPO_LETTERS
    for typo in _typos(word)
    if typo != word
} | {short: word for word, forms in _SHORTHAND.items() for short in forms.split()}
# From "tmr" and "2moro" to "tommorow", but neither "Tom" nor "tomar".
_TOMORROW = re.compile(r"(?:to?|2)mm?(?:[oa]?rr?(?:o|ow|w)|r|w|oz)|tomo|tomm|tomor")
_DAY = rf"(?:{WEEKDAY}|today|tonight|tomorrow|tmrw?)"
_PIECE = re.compile(
    rf"(?P<space>[\s*]+)|(?P<days>\b{_DAY}/(?={_DAY}\b)|\b{MONTH}/(?=early|mid|{MONTH}\b))|\bw/[bce]\b|\w+|.",
    re.IGNORECASE,
)


@lru_cache(maxsize=64)  # several kinds of date are looked for in each sentence
def respelled(sentence: str) -> tuple[str, Sequence[tuple[int, int]]]:
    """Normalise spaces and spellings. Also returns, for each character, the span of `sentence` that it came from."""
    text, spans = [], []
    for piece in _PIECE.finditer(sentence):
        start, end = piece.span()
        usual = " " if piece["space"] else f"{piece[0][:-1]} or " if piece["days"] else _standard_spelling(piece)
        text.append(usual or piece[0])
        spans += [(start, end)] * len(usual) if usual else [(place, place + 1) for place in range(start, end)]
    return "".join(text), spans


def _standard_spelling(word: re.Match[str]) -> str | None:
    # "Tomo" in the middle of a sentence is a person, and "B4" a room.
    named = word[0] in ("Tomo", "Tomm", "Til", "B4")
    lower = word[0].lower()
    if lower == "w/e":
        # Before a date it is "week ending".
        return "weekend" if word.string.lower().endswith(("the ", "this ", "next "), 0, word.start()) else None
    return None if named else "tomorrow" if _TOMORROW.fullmatch(lower) else _SPELLINGS.get(lower)
