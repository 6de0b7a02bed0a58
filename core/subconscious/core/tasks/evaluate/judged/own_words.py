"""Finds the messages that fire a task without a model: they repeat its words, or an example's. `judge` calls it."""

import re
from collections.abc import Sequence

from subconscious.core.domain.message import Message
from subconscious.core.domain.task import Example
from subconscious.core.tasks.evaluate.finding import Line
from subconscious.core.tasks.evaluate.judged.passages import READ_CHARACTERS
from subconscious.core.tasks.evaluate.marks import is_mass_mail
from subconscious.core.tasks.evaluate.situation import Situation
from subconscious.core.tasks.parse.wording import asks_for, is_stated
from subconscious.core.text.subjects import marks_reply
from subconscious.core.text.words import fold, key_words, stem, words_of

# One word alone says what a message is about, and not that it happened.
MIN_KEY_WORDS = 2
# Two messages are alike if they share this much of their words.
ALIKE = 0.5

_WORD = re.compile(r"\w+(?:['’]\w+)?")


class OwnWords:
    def __init__(self, situation: Situation, examples: Sequence[Example]) -> None:
        self._situation = situation
        self._runs = _runs(situation.plan.condition or situation.task.title, situation.plan.topic)
        self._examples = [(each.wanted, _wording(each.message)) for each in examples]

    def verdict(self, message: Message) -> bool | None:
        """Return what the user said of a message with the same words, whatever its numbers."""
        wording = _wording(message) if self._examples else None
        return next((wanted for wanted, other in self._examples if other == wording), None)

    def is_unlikely(self, message: Message) -> bool:
        """Whether it is like one that the user turned down, or is an advert or news, which use everyone's words."""
        if is_mass_mail(message) and not asks_for("adverts", self._situation.task.title):
            return True
        wording = _wording(message) if self._examples else frozenset()
        likeness = [(len(wording & other) / max(len(wording | other), 1), wanted) for wanted, other in self._examples]
        share, wanted = max(likeness, default=(0, True))
        return share >= ALIKE and not wanted

    def repeated(self, message: Message) -> Line | None:
        situation = self._situation
        if self.verdict(message):
            return Line(message, situation.opening(message))
        if self.is_unlikely(message):
            return None
        words = set(words_of(message.text[:READ_CHARACTERS]))
        if not any(words.issuperset(run) for run in self._runs):
            return None
        sentences = [
            *situation.sentences(message, READ_CHARACTERS),
            *[message.subject] * (not marks_reply(message.subject)),
        ]
        return next((Line(message, each) for each in sentences if self._states(each)), None)

    def _states(self, sentence: str) -> bool:
        words = list(_WORD.finditer(sentence))
        folded = [fold(word[0]) for word in words]
        return any(
            folded[place : place + len(run)] == run
            and is_stated(sentence, word.start(), words[place + len(run) - 1].end())
            for run in self._runs
            for place, word in enumerate(words)
        )


def _runs(condition: str, topic: frozenset[str]) -> list[list[str]]:
    """Return the words to look for: "train is late" and "train is full" for "a train is late or full"."""
    first, *others = (words_of(part) for part in re.split(r"(?i),? or ", condition))
    alternatives = [first, *([*first[: -len(other)], *other] for other in others)]
    runs = []
    for words in alternatives:
        places = [place for place, word in enumerate(words) if stem(word) in topic]
        if places:
            stretches = (words[start : places[-1] + 1] for start in range(places[0], -1, -1))
            runs.append(next((each for each in stretches if len(key_words(" ".join(each))) >= MIN_KEY_WORDS), []))
    return list(filter(None, runs))


def _wording(message: Message) -> frozenset[str]:
    words = words_of(f"{message.subject} {message.body[:READ_CHARACTERS]}")
    return frozenset(word for word in words if not any(map(str.isdigit, word)))
