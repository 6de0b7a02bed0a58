"""Finds the sentences of a message that hold the most of a question's words. `passages` and `results` call it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from subconscious.core.domain.message import Message
from subconscious.core.text.query import Word
from subconscious.core.text.words import fold, places_of, searchable, stem

WINDOW_CHARACTERS = 500
QUOTE_CHARACTERS = 300
# A longer text is cut into blocks, and only the best is split into sentences, which is slow.
BLOCK_CHARACTERS = 2000
# Text past this is matched by the index, but no passage is taken from it.
MAX_CHARACTERS = 200_000
# The subject already says this word, so a sentence that repeats it adds only this share.
IN_SUBJECT = 0.5

_WORD = re.compile(r"[^\W_]+")

# What each of the question's words is worth in a text.
Worth = dict[Word, float]


class Window(NamedTuple):
    quote: str
    text: str


class Wanted:
    """The words that were looked for, each with the question's word that it stands for and its weight."""

    def __init__(self, forms: Iterable[tuple[Word, Word, float]]) -> None:
        self._forms: dict[str, list[tuple[set[str], Word, Word, float]]] = defaultdict(list)
        for word, of, weight in forms:
            if needed := set(map(stem, _WORD.findall(_folded(word.text)))):
                self._forms[min(needed)].append((needed, word, of, weight))
        # Stemming is slow, and a stem keeps all but its last letter, so only words that begin so are stemmed.
        stems = {each for forms in self._forms.values() for form in forms for each in form[0]}
        self._starts = {each[:-1][:4] or each for each in stems}

    def worth(self, text: str, exact: bool = False) -> Worth:
        """With `exact`, related words don't count."""
        text, worth = _folded(text), Worth()
        stems = {stem(word) for start in self._starts if start in text for word in _words_from(start, text)}
        for each in sorted(stems):
            for needed, word, of, weight in self._forms.get(each, ()):
                if needed <= stems and (word == of or not exact):
                    worth[of] = max(worth.get(of, 0), weight)
        return worth

    def window(self, message: Message) -> Window:
        from subconscious.core.text.sentences import sentence_spans  # slow to import, and exact searches need no window

        body, known = message.body, self.worth(f"{message.subject} {message.sender.name}")

        def value(parts: Sequence[Worth]) -> float:
            best = Worth()
            for word, weight in (each for part in parts for each in part.items()):
                best[word] = max(best.get(word, 0), weight * (IN_SUBJECT if word in known else 1))
            return round(sum(best.values()), 6)

        if attached := [each.text for each in message.documents if each.text]:
            body = max(filter(None, [body, *attached]), key=lambda text: value([self.worth(text[:MAX_CHARACTERS])]))
        if len(body) > BLOCK_CHARACTERS:
            starts = range(0, min(len(body), MAX_CHARACTERS), BLOCK_CHARACTERS - WINDOW_CHARACTERS)
            start = max(starts, key=lambda at: value([self.worth(body[at : at + BLOCK_CHARACTERS])]))
            body = _whole_words(body, start, start + BLOCK_CHARACTERS)
        spans = sentence_spans(body)
        if not spans:
            return Window(message.subject, message.subject)
        worths = [self.worth(body[start:end]) for start, end in spans]

        def reach(first: int, stop: int, characters: int) -> int:
            """One past the last sentence that fits, if the first is `first`."""
            return next((n for n in range(first + 1, stop) if spans[n][1] - spans[first][0] > characters), stop)

        def text(first: int, stop: int) -> str:
            return body[spans[first][0] : spans[stop - 1][1]]

        runs = [(first, reach(first, len(spans), WINDOW_CHARACTERS)) for first in range(len(spans))]
        values = [value(worths[first:stop]) for first, stop in runs]
        best = max(values)
        equals = [run for run, each in zip(runs, values, strict=True) if each == best]
        # The earliest such run ends on a match. An answer often follows its match, so move on if that loses nothing.
        first, stop = equals[0]
        if first:
            first, stop = next((run for run in equals if run[1] > stop and run[0] < stop), equals[0])
        holding = [number for number in range(first, stop) if worths[number]]
        quotes = [(a, b + 1) for a in holding for b in holding if a <= b < reach(a, stop, QUOTE_CHARACTERS)]
        # With no word to go by, the quote is as much of the start as fits.
        opening = first, reach(first, stop, QUOTE_CHARACTERS)
        quote = max(quotes, key=lambda run: (value(worths[run[0] : run[1]]), run[0] - run[1]), default=opening)
        return Window(text(*quote), text(first, stop))


def _folded(text: str) -> str:
    """Its words are then those of the index."""
    return fold(searchable(text))


def _words_from(start: str, text: str) -> Iterator[str]:
    """Yield the words that begin so. This is much quicker than splitting all of a long text."""
    for place in places_of(start, text):
        if not text[place - 1 : place].isalnum() and (word := _WORD.match(text, place)):
            yield word[0]


def _whole_words(text: str, start: int, end: int) -> str:
    part = text[start:end]
    if start:
        part = part[part.find(" ", 0, 40) + 1 :]
    return part if end >= len(text) else part[: max(part.rfind(" "), len(part) - 40)]
