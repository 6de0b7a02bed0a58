"""Lists the titles that a sentence could have. Each is its own words, after at most one verb of ours, and a topic."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from subconscious.models.reader.encoding import Word, tidy, title_words
from subconscious.models.reader.schema import Quote, Title
from subconscious.models.reader.titles.cuts import DROP, KEEP, REPLACE, VERBS, Cut, Scores, likeliest_verb, likely_cuts
from subconscious.models.reader.titles.edges import edge_scores

MAX_TOPIC_WORDS = 8
# Only a topic this likely becomes a verb's object. A wrong one garbles the title there, and merely puzzles in brackets.
LIKELY_TOPIC = 0.5
# A title of only a verb and a topic was wrong half of the time where the verb had less than this chance.
SURE_VERB = 0.7


class Topic(NamedTuple):
    """Words of the context that may say what the sentence is about."""

    text: str
    # Its text's place in the context, where the subject is first.
    source: int
    chance: float
    is_cut_short: bool


class Wording(NamedTuple):
    text: str
    # None for the whole sentence.
    cut: Cut | None = None
    topic: Topic | None = None
    # Where the topic stands: "before", "after", "inside" in a pronoun's place, or "alone" after a verb.
    place: str = "none"

    @property
    def title(self) -> Title:
        return Title(self.text, self.topic.source if self.topic else None)


class Sentence:
    """A quote with its scores, as `Reader.look` gives them."""

    def __init__(self, quote: Quote, overall: Scores, by_word: Scores) -> None:
        texts, words = [tidy(text) for text in (quote.text, *quote.context)], title_words(quote)
        self.text, self.words = texts[0], [word for word in words if word.text == 0]
        self.verbs, self.needs_topic = overall[:-1] - np.logaddexp.reduce(overall[:-1]), float(overall[-1])
        tags = by_word[: len(self.words), :3]
        self.tags = tags - np.logaddexp.reduce(tags, 1, keepdims=True)
        self.edges = edge_scores(self.text, self.words)
        self._topics = _topics(texts, words, by_word[:, 3], by_word[:, 4])

    def wordings(self) -> Iterator[Wording]:
        """The sentence must have a word."""
        whole = self.text.lstrip(":;, ").rstrip(".")
        yield Wording(_capital(whole))
        # The topic comes first, because a list shows only the start of a long title.
        for topic in self._topics_beside(whole):
            yield Wording(f"{_capital(topic.text)}: {whole}", None, topic, "before")
        gains = np.logaddexp(self.tags[:, KEEP], self.tags[:, REPLACE]) - self.tags[:, DROP]
        if gains.max() >= 0:
            for cut in likely_cuts(self.text, self.words, gains, self.verbs, self.edges):
                yield from self._wordings_of(cut)
        elif self._topics and (topic := self._topics[0]).chance > LIKELY_TOPIC:
            # "Leave it with me" has no word worth keeping.
            verb = likeliest_verb(self.verbs)
            if np.exp(self.verbs[VERBS.index(verb)]) > SURE_VERB:
                yield Wording(f"{verb} {topic.text}", Cut(0, verb=verb), topic, "alone")

    def _wordings_of(self, cut: Cut) -> Iterator[Wording]:
        first, last = self.words[cut.kept[0]], self.words[cut.kept[-1]]
        mark = "?" * (cut.verb == "Answer" and self.text.endswith("?"))
        plain = _closed(self.text[first.start : last.end]) + mark
        yield Wording(_after(cut.verb, plain), cut)
        # In mid-title, a phrase in a pronoun's place was often garbled.
        ends_in_pronoun = self.tags[cut.kept[-1]].argmax() == REPLACE
        for topic in self._topics_beside(plain):
            yield Wording(_after(cut.verb, f"{plain} ({topic.text})"), cut, topic, "after")
            if ends_in_pronoun and topic.chance > LIKELY_TOPIC:
                filled = _closed(self.text[first.start : last.start] + topic.text) + mark
                yield Wording(_after(cut.verb, filled), cut, topic, "inside")

    def _topics_beside(self, text: str) -> list[Topic]:
        return [topic for topic in self._topics if _adds(topic.text, text)]


def _after(verb: str, text: str) -> str:
    return _capital(f"{verb}{':' * (verb == 'Answer')} {text}" if verb and not _repeats(verb, text) else text)


def _closed(text: str) -> str:
    """A cut may end inside brackets or a quotation."""
    return text + ")" * (text.count("(") - text.count(")")) + '"' * (text.count('"') % 2)


def _repeats(verb: str, text: str) -> bool:
    """Whether the text opens with a form of the verb: "Confirm confirmation of the date" would stutter."""
    return bool(re.match(rf"{verb.removesuffix('e')}(?:e|ed|ing|al|ation|ion)?\b", text, re.IGNORECASE))


def _adds(phrase: str, text: str) -> bool:
    """Whether more than a third of the phrase's words are new."""
    words, present = (set(re.findall(r"\w+", each.casefold())) for each in (phrase, text))
    return 3 * len(words - present) > len(words)


def _capital(text: str) -> str:
    """A word such as "iPhone" keeps its spelling."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def _topics(texts: Sequence[str], words: Sequence[Word], starts: Scores, ends: Scores) -> list[Topic]:
    """The likeliest phrase of the context, then the start of the subject."""
    spans = [
        (first, last)
        for first, word in enumerate(words)
        for last in range(first, min(first + MAX_TOPIC_WORDS, len(words)))
        if word.text and words[last].text == word.text
    ]
    if not spans:
        return []
    scores = np.array([starts[first] + ends[last] for first, last in spans])
    chances = dict(zip(spans, np.exp(scores - np.logaddexp.reduce(scores)).tolist(), strict=True))
    subject = [number for number, word in enumerate(words) if word.text == 1][:MAX_TOPIC_WORDS]
    chosen = [max(chances, key=chances.__getitem__), *([(subject[0], subject[-1])] if subject else [])]

    def topic(first: int, last: int) -> Topic:
        number, start, end = words[first].text, words[first].start, words[last].end
        is_cut_short = last - first + 1 == MAX_TOPIC_WORDS and any(map(str.isalnum, texts[number][end:]))
        text = texts[number][start:end]
        if texts[number].endswith(("(", "[", "<"), 0, start):
            # It starts inside brackets, whose end would stand alone.
            text = re.sub(r"[)\]>]+", "", text, count=1)
        return Topic(_closed(text), number - 1, chances[first, last], is_cut_short)

    return [topic(*span) for span in dict.fromkeys(chosen)]
