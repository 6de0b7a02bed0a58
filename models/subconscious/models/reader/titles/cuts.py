"""Finds the runs of a sentence's words that could be its title, from the reader's scores. `wordings` calls it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconscious.models.reader.encoding import Word
from subconscious.models.reader.titles.edges import OPENINGS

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
# An opening whose best cut scores this much less than another's is not offered.
MAX_DEFICIT = 8
# An end below the first may be in mid-phrase, so the title runs on to the next above the second, or the best nearby.
DOUBTFUL_END, SURE_END, RUN_ON_WORDS = -1.2, -0.7, 8

Scores = NDArray[np.float32]
Edges = Sequence[dict[str, float]]


class Cut(NamedTuple):
    """The words that a title keeps, by their numbers, and the verb before them. They are one run: pieces read badly."""

    score: float
    kept: range = range(0)
    verb: str = ""
    opening: str = OPENINGS[0]


def likely_cuts(text: str, words: Sequence[Word], gains: Scores, verbs: Scores, edges: Edges) -> Iterator[Cut]:
    """The best cut for each way of opening, and the same run on to the sentence's end."""
    names = ("", likeliest_verb(verbs), "Answer")
    cuts = [
        _best_words(Cut(VERB_WEIGHT * float(verbs[VERBS.index(verb)]), range(0), verb, opening), gains, edges)
        for opening, verb in zip(OPENINGS, names, strict=True)
    ]
    best = max(cut.score for cut in cuts)
    for cut in (cut for cut in cuts if cut.score >= best - MAX_DEFICIT):
        is_question = cut.verb == "Answer" and text.endswith("?")
        kept = _whole_clauses(cut.kept, words, text) if is_question else _run_on(cut.kept, edges)
        yield from (cut._replace(kept=each) for each in dict.fromkeys([kept, range(kept.start, len(words))]))


def likeliest_verb(verbs: Scores) -> str:
    """Of those that can be added to a thing's name."""
    return VERBS[2 + int(verbs[2:].argmax())]


def _best_words(before: Cut, gains: Scores, edges: Edges) -> Cut:
    """Viterbi's search, with the best cut so far that has not begun, that keeps the last word, and that has ended."""

    def across(cut: Cut, edge: float) -> Cut:
        return cut._replace(score=cut.score + EDGE_WEIGHT * edge)

    def better(*cuts: Cut) -> Cut:
        return max(cuts, key=lambda cut: cut.score)

    inside = after = Cut(-np.inf)
    for number, gap in enumerate(edges):
        keeps = better(across(before, gap[before.opening]), across(inside, gap["inside"]))
        after = better(across(inside, gap["ends"]), across(after, gap["outside"]))
        before = across(before, gap["outside"])
        if number < len(gains):
            kept = range(keeps.kept.start if keeps.kept else number, number + 1)
            inside = keeps._replace(score=keeps.score + float(gains[number]) + KEEP_BONUS, kept=kept)
    return after


def _run_on(kept: range, edges: Edges) -> range:
    if edges[kept.stop]["ends"] >= DOUBTFUL_END:
        return kept
    nearby = range(kept.stop, len(edges))[: RUN_ON_WORDS + 1]
    return range(kept.start, max(nearby, key=lambda gap: min(edges[gap]["ends"], SURE_END)))


def _whole_clauses(kept: range, words: Sequence[Word], text: str) -> range:
    """A question with words cut out of it is no longer one, so it runs unbroken over whole clauses."""
    first, last = kept[0], kept[-1]
    while first and text[words[first - 1].end : words[first].start].isspace():
        first -= 1
    while last + 1 < len(words) and text[words[last].end : words[last + 1].start].isspace():
        last += 1
    return range(first, last + 1)
