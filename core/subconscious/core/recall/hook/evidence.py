"""Measures how closely a message matches a prompt. `relevance` gives the measures to the trained gate."""

import re
from collections.abc import Iterable
from datetime import datetime
from itertools import pairwise
from math import log, log1p
from typing import NamedTuple

from subconscious.core.domain.message import Message
from subconscious.core.recall.hook.prompt import Prompt
from subconscious.core.store.search.questions import Match, Ranking
from subconscious.core.text.words import fold, stem
from subconscious.models.linear import log_odds
from subconscious.models.prompts import WORD, PromptWord

# Words that are further apart than this in a body have little to do with each other.
NEAR_CHARACTERS = 250
# The words of a phrase may have a short word between them.
PHRASE_GAP = 6
MAX_CHARACTERS = 20_000
MAX_MENTIONS = 60
# A word is not common just because a new store has little else, so rarity is judged among this many more messages.
UNSEEN_MESSAGES = 100
SMOOTHING = 0.005


class _Mention(NamedTuple):
    word: PromptWord
    start: int
    end: int


class Evidence:
    """The measures for one prompt. A change to any of them needs the gate to be fitted again."""

    def __init__(self, prompt: Prompt, ranking: Ranking, size: int, now: datetime) -> None:
        self._prompt, self._ranking, self._size, self._now = prompt, ranking, size, now
        self._by_stem = {stem(fold(word.text)): word for word in prompt.words}
        # Stemming every word of every message would cost more than the search. A stem keeps its first letters.
        self._start = re.compile("|".join(re.escape(root[: max(len(root) - 2, 2)]) for root in self._by_stem))
        self._in_store = {word.text: weight for word, weight in ranking.weights.items()}

    def of(self, match: Match, message: Message) -> dict[str, float]:
        words, kinds = self._by_stem.values(), self._prompt.kinds
        subject, body = self._mentions(message.subject), self._mentions(message.body)
        named = {each.word for each in self._mentions(f"{message.sender.name} {message.sender.address}")}
        titled = {each.word for each in subject}
        spans = ({each.word for each in body if 0 <= each.start - first.start <= NEAR_CHARACTERS} for first in body)
        near = max((span | titled | named for span in spans), key=_weight, default=titled | named)
        held = near | {word for word in words if any(word.text == each.text for each in match.words)}
        phrases = {
            frozenset((first.word, second.word))
            for mentions in (subject, body)
            for first, second in pairwise(mentions)
            if second.start - first.end <= PHRASE_GAP and 0 < abs(second.word.place - first.word.place) <= 2
        }
        scores = [each.score for each in self._ranking.matches]
        whole, own = _weight(words) or 1, kinds["personal"] + kinds["project"]
        return {
            "bias": 1,
            "personal prompt": log_odds(kinds["personal"], smoothing=SMOOTHING),
            "own prompt": log_odds(own, smoothing=SMOOTHING),
            "general prompt": log_odds(kinds["general"], smoothing=SMOOTHING),
            "shared words": log1p(len(near)),
            "shared weight": _weight(near),
            "shared own words": sum(word.own * word.rarity for word in near),
            "best own word": max((word.own * word.rarity for word in near), default=0),
            "share near": _weight(near) / whole,
            "share held": _weight(held) / whole,
            "share in subject": _weight(titled) / whole,
            "own words missing": sum(word.own * word.rarity for word in words if word not in held),
            "only the writer": near <= named and len(words) > len(near),
            "rarest missing": max((_weight([word]) for word in words if word not in held), default=0),
            # In a large store any two words meet somewhere. This is above 0 if chance would not have joined these.
            "surprise": min(sum(map(self._rarity, near)) - 1, 2),
            "weight not looked for": log1p(_weight(self._prompt.others)),
            "rare name": max((self._rarity(word) * word.rarity for word in near if word.is_name), default=0),
            "store size": log1p(self._size),
            "phrases": min(len(phrases), 2),
            "phrases in own prompt": min(len(phrases), 2) * own,
            "writer": max((word.own for word in named), default=0),
            "ticket": max((word.own for word in near if "-" in word.text), default=0),
            "kind asked for": bool(match.concepts),
            "share of best score": match.score / scores[0],
            "lead": max(match.score - (scores[1:] or [0])[0], 0) / scores[0],
            "length": log1p(len(message.body) / NEAR_CHARACTERS),
            "age": log1p(max((self._now - message.timestamp).days, 0) / 30),
        }

    def worth(self, text: str) -> float:
        """The weight of the prompt's words that the text holds."""
        return _weight({each.word for each in self._mentions(text)})

    def _rarity(self, word: PromptWord) -> float:
        """About 1 for a word that only one message holds."""
        size = self._size + UNSEEN_MESSAGES
        return (self._in_store.get(word.text, 0) + log(size / (self._size + 1))) / log(size)

    def _mentions(self, text: str) -> list[_Mention]:
        text, found = fold(text[:MAX_CHARACTERS]), list[_Mention]()
        for start in (each.start() for each in self._start.finditer(text)):
            token = None if text[start - 1 : start].isalnum() else WORD.match(text, start)
            if token and (word := self._by_stem.get(stem(token[0]))) and len(found) < MAX_MENTIONS:
                found.append(_Mention(word, start, token.end()))
        return found


def _weight(words: Iterable[PromptWord]) -> float:
    return sum(word.topical * word.rarity for word in words)
