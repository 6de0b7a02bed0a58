"""Builds a title from the reader's scores. It is the sentence's own words, after at most one verb of ours."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconscious.models.reader.encoding import Word, tidy, title_words
from subconscious.models.reader.schema import Quote, Title
from subconscious.models.reader.title_edges import OPENINGS, edge_scores

# What the reader may put before words that hold no usable verb. These are its classes, so changing them needs training.
VERBS = (
    *("", "Answer", "Send", "Approve", "Give", "Attend", "Pay", "Get", "Review", "Write", "Complete", "Add"),
    *("Confirm", "Submit", "Return", "Fix", "Book", "Bring", "Sign", "Handle", "Prepare", "Decide", "Check", "Call"),
    *("Renew", "Collect", "Update", "Read", "Discuss", "Arrange", "Find", "Change", "Expect"),
)
# What becomes of each word. A replaced one is a pronoun, and a phrase of the context takes its place.
DROP, KEEP, REPLACE = range(3)
# The numbers from here on were chosen on the dev inboxes' titles. These weigh the other scores against a word's own.
EDGE_WEIGHT, VERB_WEIGHT = 0.5, 1.5
# A title that is too long still makes sense, and one that is too short may not.
KEEP_BONUS = 0.3
# The log-chances of a cut's words and of its opening. Below either, a third of the cuts were garbled, so the sentence
# is kept whole.
SURE_TAGS, SURE_OPENING = -10.5, -3.3
# A cut whose words are doubtful still stands if its opening is this sure. It then runs to the sentence's end.
CERTAIN_OPENING = -0.6
# An added verb with less than this chance was mostly the wrong one, which misleads more than a long title.
SURE_VERB = 0.33
# An end below the first may be in mid-phrase, so the title runs on to the next above the second, or the best nearby.
DOUBTFUL_END, SURE_END, RUN_ON_WORDS = -1.2, -0.7, 8
PHRASE_THRESHOLD = 0.35
# A phrase that is less likely than the first gives way to the subject. Only one above the second replaces a pronoun,
# since a wrong phrase garbles the sentence there, and merely puzzles in brackets.
LIKELY_PHRASE, SURE_PHRASE = 0.4, 0.85
MAX_PHRASE_WORDS = 8

Scores = NDArray[np.float32]


class Cut(NamedTuple):
    """The words that a title keeps, by their numbers, and the verb before them. They are one run: pieces read badly."""

    score: float
    kept: tuple[int, ...] = ()
    verb: str = ""


def build_title(quote: Quote, overall: Scores, by_word: Scores) -> Title:
    """`overall` scores each verb, then the need for a phrase. `by_word` scores the tags, then a phrase's two ends."""
    texts, words = [tidy(text) for text in (quote.text, *quote.context)], title_words(quote)
    own = [word for word in words if word.text == 0]
    if not own:
        return Title(texts[0])
    tags = by_word[: len(own), :3]
    gains = np.logaddexp(tags[:, KEEP], tags[:, REPLACE]) - tags[:, DROP]
    has_keeper = gains.max() >= 0
    cut = _best_cut(texts[0], own, gains, overall[:-1]) if has_keeper else None
    span, chance = _phrase(words, by_word[:, 3], by_word[:, 4])
    # A whole sentence gains from its subject in any case, but not from a neighbour that it doesn't need.
    if 1 / (1 + np.exp(-overall[-1])) < PHRASE_THRESHOLD and (cut or (span and span.text > 1)):
        span = None
    phrase = _closed(texts[span.text][span.start : span.end]) if span else ""
    verb = VERBS[int(overall[:-1].argmax())]
    if span and chance >= LIKELY_PHRASE and verb and _is_likely(verb, overall[:-1]) and not has_keeper:
        # "Leave it with me" has no word worth keeping.
        return Title(f"{verb} {phrase}", span.text - 1)
    if cut is None:
        # The phrase comes first, because a list shows only the start of a long title.
        whole = texts[0].lstrip(":;, ").rstrip(".")
        if span and _adds(phrase, whole):
            return Title(f"{_capital(phrase)}: {whole}", span.text - 1)
        return Title(_capital(whole))
    _, kept, verb = cut
    start, end = own[kept[0]].start, own[kept[-1]].end
    text = texts[0][start:end]
    phrase = phrase if _adds(phrase, text) else ""
    replaceable = kept if phrase and chance >= SURE_PHRASE else ()
    pronoun = next((number for number in replaceable if tags[number].argmax() == REPLACE), None)
    if pronoun is not None:
        text = texts[0][start : own[pronoun].start] + phrase + texts[0][own[pronoun].end : end]
    text = _closed(text) + "?" * (verb == "Answer" and texts[0].endswith("?"))
    if phrase and pronoun is None:
        text = f"{text} ({phrase})"
    if verb and not _repeats(verb, text):
        text = f"{verb}{':' * (verb == 'Answer')} {text}"
    return Title(_capital(text), span.text - 1 if span and phrase else None)


def _is_likely(verb: str, verbs: Scores) -> bool:
    return bool(np.exp(verbs[VERBS.index(verb)] - np.logaddexp.reduce(verbs)) >= SURE_VERB)


def _closed(text: str) -> str:
    """A cut may fall inside brackets or a quotation."""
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


def _best_cut(text: str, words: Sequence[Word], gains: Scores, verbs: Scores) -> Cut | None:
    """None if even the best one is doubtful."""
    edges = edge_scores(text, words)
    choices = dict(zip(OPENINGS, (0, 2 + int(verbs[2:].argmax()), VERBS.index("Answer")), strict=True))
    cut, opening = max(
        (_best_words(Cut(VERB_WEIGHT * float(verbs[verb]), (), VERBS[verb]), opening, gains, edges), opening)
        for opening, verb in choices.items()
    )
    first, last = cut.kept[0], cut.kept[-1]
    if cut.verb == "Answer" and text.endswith("?"):
        return cut._replace(kept=_whole_question(first, last, words, text))
    if cut.verb not in ("", "Answer") and not _is_likely(cut.verb, verbs):
        return None
    if edges[last + 1]["ends"] < DOUBTFUL_END:
        nearby = range(last, len(words))[: RUN_ON_WORDS + 1]
        last = max(nearby, key=lambda number: min(edges[number + 1]["ends"], SURE_END))
    kept = tuple(range(first, last + 1))
    tags_agree = -np.logaddexp(0, np.where(np.isin(range(len(words)), kept), -gains, gains)).sum()
    if tags_agree >= SURE_TAGS and edges[first][opening] >= SURE_OPENING:
        return cut._replace(kept=kept)
    is_certain = not cut.verb and edges[first][opening] >= CERTAIN_OPENING
    return cut._replace(kept=tuple(range(first, len(words)))) if is_certain else None


def _best_words(before: Cut, opening: str, gains: Scores, edges: Sequence[dict[str, float]]) -> Cut:
    """Viterbi's search, with the best cut so far that has not begun, that keeps the last word, and that has ended."""

    def across(cut: Cut, edge: float) -> Cut:
        return cut._replace(score=cut.score + EDGE_WEIGHT * edge)

    inside = after = Cut(-np.inf)
    for number, gap in enumerate(edges):
        keeps = max(across(before, gap[opening]), across(inside, gap["inside"]))
        before, after = across(before, gap["outside"]), max(across(inside, gap["ends"]), across(after, gap["outside"]))
        if number < len(gains):
            inside = Cut(keeps.score + float(gains[number]) + KEEP_BONUS, (*keeps.kept, number), keeps.verb)
    return after


def _whole_question(first: int, last: int, words: Sequence[Word], text: str) -> tuple[int, ...]:
    """A question with words cut out of it is no longer one, so it runs unbroken over whole clauses."""
    while first and text[words[first - 1].end : words[first].start].isspace():
        first -= 1
    while last + 1 < len(words) and text[words[last].end : words[last + 1].start].isspace():
        last += 1
    return tuple(range(first, last + 1))


def _phrase(words: Sequence[Word], starts: Scores, ends: Scores) -> tuple[Word | None, float]:
    """The likeliest phrase of the context, or the start of the subject if that is unlikely, and the former's chance."""
    spans = [
        (first, last)
        for first, word in enumerate(words)
        for last in range(first, min(first + MAX_PHRASE_WORDS, len(words)))
        if word.text and words[last].text == word.text
    ]
    if not spans:
        return None, 0
    scores = np.array([starts[first] + ends[last] for first, last in spans])
    first, last = spans[int(scores.argmax())]
    chance = float(1 / np.exp(scores - scores.max()).sum())
    if chance < LIKELY_PHRASE and (subject := [number for number, word in enumerate(words) if word.text == 1]):
        first, last = subject[0], subject[:MAX_PHRASE_WORDS][-1]
    return Word(words[first].text, words[first].start, words[last].end), chance
