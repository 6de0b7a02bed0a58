"""Scores every new message by how near in meaning its best passage is to a task. `judge` calls it.

The reader's meaning vectors compare each sentence with the task, with the words that the model expects in a match, and
with the user's examples. The re-ranker, if it is installed, gives a second opinion on the nearest passages.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from subconscious.core.domain.message import Message
from subconscious.core.domain.task import Example
from subconscious.core.tasks.evaluate.finding import Line
from subconscious.core.tasks.evaluate.judged.passages import Piece, heading, passage_at, pieces_of, with_heading
from subconscious.core.tasks.evaluate.situation import Situation
from subconscious.core.text.words import key_words
from subconscious.models.reader.schema import Statement, cosine

# A long message has many chances to come near by accident, and a short one has few words to show its subject.
# This is taken off for each factor of e in its characters, between these two lengths.
LENGTH_PENALTY, LENGTHS = 0.08, (120, 2000)
# The weight of the expected words beside the task's own.
EXPECTED_WEIGHT = 0.5
# The re-ranker reads this many passages of a message.
RERANKED = 2
# It was taught on searches, so even a match in other words gets log-odds just above its floor. What counts is their
# height over that floor, on a log scale. The least height is that of an unrelated passage.
LOGIT_FLOOR, HEIGHTS, HEIGHT_WEIGHT = -11.5, (0.1, 12), 0.04
# Two sentences of one person's mail are this much nearer by chance than a sentence and a task are.
EXAMPLE_HANDICAP = 0.1
# From this closeness on, an example bears on a message. The nearest of those are shown to the model.
BEARS, SHOWN_EXAMPLES = 0.3, 2
UNWANTED_PENALTY = 0.1


@dataclass(frozen=True)
class Marked:
    """An example's passage."""

    line: Line
    wanted: bool
    meaning: bytes


@dataclass(frozen=True)
class Candidate:
    line: Line
    score: float
    # The examples that bear on it, nearest last.
    examples: Sequence[Marked] = ()


class Scorer:
    def __init__(self, situation: Situation, expected: str, examples: Sequence[Example]) -> None:
        self._situation = situation
        self._worker = situation.context.inference.worker
        plan, title = situation.plan, situation.task.title
        topic = " ".join(word for word in title.split() if key_words(word) & plan.topic)
        self._words = plan.condition or topic or title
        self._task, self._expected = self._worker.embed([Statement(self._words), Statement(expected or self._words)])
        self._examples = list(map(self._marked, examples))

    def candidate(self, message: Message) -> Candidate:
        pieces = pieces_of(self._situation, message)
        meanings = self._meanings(message, pieces)
        scores = list(map(self._score, meanings))
        places = sorted(range(len(pieces)), key=lambda place: -scores[place])[:RERANKED]
        lines = {place: Line(message, passage_at(pieces, place)) for place in places}
        bonuses = self._second_opinions([lines[place] for place in places])
        score, best = max((scores[place] + bonus, place) for place, bonus in zip(places, bonuses, strict=True))
        near = sorted(self._examples, key=lambda each: cosine(each.meaning, meanings[best]))[-SHOWN_EXAMPLES:]
        bearing = [each for each in near if cosine(each.meaning, meanings[best]) >= BEARS]
        if bearing and not bearing[-1].wanted:
            score -= UNWANTED_PENALTY
        length = sum(len(piece.text) for piece in pieces)
        return Candidate(lines[best], score - LENGTH_PENALTY * _log_between(length, *LENGTHS), bearing)

    def _score(self, meaning: bytes) -> float:
        wanted = (cosine(each.meaning, meaning) - EXAMPLE_HANDICAP for each in self._examples if each.wanted)
        return max([self._nearness(meaning), *wanted])

    def _nearness(self, meaning: bytes) -> float:
        own, expected = cosine(self._task, meaning), cosine(self._expected, meaning)
        return own + EXPECTED_WEIGHT * (expected - own)

    def _second_opinions(self, lines: Sequence[Line]) -> list[float]:
        if not self._worker.can_rerank:
            return [0] * len(lines)
        texts = list(dict.fromkeys(with_heading(self._situation, line) for line in lines))
        logits = dict(zip(texts, self._worker.rerank(self._words, texts), strict=True))
        heights = (logits[with_heading(self._situation, line)] - LOGIT_FLOOR for line in lines)
        return [HEIGHT_WEIGHT * _log_between(height, *HEIGHTS) for height in heights]

    def _marked(self, example: Example) -> Marked:
        """Without a sentence of the user's choice, the example is its message's passage that is nearest to the task."""
        chosen = [Piece(example.sentence, 0, len(example.sentence))] if example.sentence else None
        pieces = chosen or pieces_of(self._situation, example.message)
        meanings = self._meanings(example.message, pieces)
        best = max(range(len(pieces)), key=lambda place: self._nearness(meanings[place]))
        return Marked(Line(example.message, passage_at(pieces, best)), example.wanted, meanings[best])

    def _meanings(self, message: Message, pieces: Sequence[Piece]) -> list[bytes]:
        subject = heading(self._situation, message)
        return self._worker.embed([Statement(piece.text, subject) for piece in pieces])


def _log_between(value: float, low: float, high: float) -> float:
    """Zero up to `low`, and no greater beyond `high`."""
    return math.log(min(max(value, low), high) / low)
