"""Turns a labelled title into what the reader predicts: a verb, a tag for each word, and a phrase of the context."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from subconscious.core.index.titles import topic_of
from subconscious.models.reader.encoding import WORD, tidy, title_context, title_words
from subconscious.models.reader.schema import Quote
from subconscious.models.reader.titles.cuts import DROP, KEEP, REPLACE, VERBS
from training.data.cases import Case

_PRONOUNS = ("it", "this", "that", "them", "these", "those", "one")


@dataclass(frozen=True)
class TitleTarget:
    quote: Quote
    # None where the label's verb is too rare to learn.
    verb: int | None
    tags: list[int]
    needs_phrase: bool
    # Its first and last word among `title_words`, unless it lies beyond the context.
    phrase: tuple[int, int] | None


def folded(text: str) -> list[str]:
    return [word.lower().replace("’", "'") for word in WORD.findall(text)]


def copied_words(title: Sequence[str], sentence: Sequence[str]) -> list[int | None]:
    """Where each word of a title stands in its sentence: as many as can be, in as few runs as can be."""

    @cache
    def best(word: int, start: int) -> tuple[float, tuple[int | None, ...]]:
        if word == len(title):
            return 0, ()
        score, rest = best(word + 1, start)
        options = [(score, (None, *rest))]
        for place in range(start, len(sentence)):
            if sentence[place] == title[word]:
                score, rest = best(word + 1, place + 1)
                options.append((score + 1 + 0.1 * (place == start > 0), (place, *rest)))
        return max(options, key=lambda option: option[0])

    return list(best(0, 0)[1])


def split_title(title: str) -> tuple[str, list[str], list[str], list[str]]:
    """The added verb, and the words before, in and after the braces."""
    verb, _, rest = title[1:].partition(" ") if title.startswith("+") else ("", "", title)
    before, phrase, after, *_ = [*re.split(r"[{}]", rest), "", ""]
    return verb.rstrip(":").capitalize(), folded(before), folded(phrase), folded(after)


def find_phrase(phrase: Sequence[str], words: Sequence[str]) -> int | None:
    return next((at for at in range(len(words)) if phrase and words[at : at + len(phrase)] == phrase), None)


def quote_of(case: Case, message: int, sentence: int) -> Quote:
    labelled = case[message]
    texts = ["" if each.is_subject else each.text for each in labelled.sentences]
    thread = [each for each in case[:message] if each.message.conversation == labelled.message.conversation]
    answered = [each.text for earlier in thread[-2:] for each in earlier.sentences if not each.is_subject]
    subject = "" if labelled.sentences[sentence].is_subject else labelled.message.subject
    context = title_context(topic_of(subject), texts[:sentence], texts[sentence + 1 :], answered)
    return Quote(labelled.sentences[sentence].text, context)


def title_targets(case: Case) -> Iterator[TitleTarget]:
    for number, labelled in enumerate(case):
        for sentence, tags in enumerate(labelled.tags):
            if (
                tags.title
                and not labelled.repeated
                and (found := title_target(quote_of(case, number, sentence), tags.title))
            ):
                yield found


def title_target(quote: Quote, title: str) -> TitleTarget | None:
    texts, places = [tidy(text) for text in (quote.text, *quote.context)], title_words(quote)
    words = [texts[each.text][each.start : each.end].lower().replace("’", "'") for each in places]
    own = sum(each.text == 0 for each in places)
    verb, before, phrase, after = split_title(title)
    found = copied_words(before + after, words[:own])
    if not own or found.count(None) > len(found) / 3:
        return None
    tags = [KEEP if number in found else DROP for number in range(own)]
    if phrase and (inside := find_phrase(phrase, words[:own])) is not None:
        tags[inside : inside + len(phrase)], phrase = [KEEP] * len(phrase), []
    if phrase:
        first = max((each + 1 for each in found[: len(before)] if each is not None), default=0)
        last = min((each for each in found[len(before) :] if each is not None), default=own)
        gap = range(first, min(last, first + 1)) if first else range(last)
        if (pronoun := next((each for each in gap if words[each] in _PRONOUNS), None)) is not None:
            tags[pronoun] = REPLACE
    start = find_phrase(phrase, words[own:])
    span = None if start is None else (own + start, own + start + len(phrase) - 1)
    return TitleTarget(quote, VERBS.index(verb) if verb in VERBS else None, tags, bool(phrase), span)
