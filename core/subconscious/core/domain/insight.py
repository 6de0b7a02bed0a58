"""Defines the insights and threads that rumination stores and front ends show."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from subconscious.core.base.clock import iso
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.thread_lifecycle import Ending, State, Tier
from subconscious.core.domain.who import last_warning

Signal = Literal["stopped", "figure", "due", "unanswered", "concern", "connection", "clash"]
Feedback = Literal["good_catch", "not_useful"]
# A `sign` shows the finding, `usual` how things were before, and `change` what was altered just before.
# A `mention` is a later reference to the finding, and `settled` is the evidence that ended it.
Role = Literal["sign", "usual", "change", "mention", "settled"]

ENDINGS: dict[Ending, str] = {
    "no_new_evidence": "No new evidence for seven days",
    "settled": "Settled",
    "dismissed": "Dismissed",
    "not_useful": "Marked not useful",
}

# A quotation, and the start of the next sentence if it ends one.
_QUOTATION = re.compile(r"“[^”]*”(?=( [A-Z])?)")


@dataclass(frozen=True, kw_only=True)
class Evidence:
    # Verbatim, from the message's text.
    quote: str
    message_id: int
    role: Role
    # "me", "agent" or a name.
    author: str
    source: str
    # When it was written, and the time of the cycle that found it.
    timestamp: datetime
    noticed: datetime
    # The warning of its message.
    warning: str | None = None

    def json(self) -> dict[str, Any]:
        return {
            "quote": self.quote,
            "message": self.message_id,
            "role": self.role,
            "author": self.author,
            "source": self.source,
            "timestamp": iso(self.timestamp),
            "noticed": iso(self.noticed),
            "warning": self.warning,
        }


@dataclass(frozen=True, kw_only=True)
class Insight:
    """A finding that rumination scored, whether it was kept or dropped."""

    id: int
    signal: Signal
    timestamp: datetime
    text: str
    score: int
    kept: bool
    reason: str
    # Oldest first.
    evidence: tuple[Evidence, ...]
    thread_id: int | None
    feedback: Feedback | None

    @property
    def warning(self) -> str | None:
        return last_warning([each.warning for each in self.evidence])

    def json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "text": self.text,
            "score": self.score,
            "kept": self.kept,
            "reason": self.reason,
            "evidence": [each.json() for each in self.evidence],
            "signal": self.signal,
            "timestamp": iso(self.timestamp),
            "thread": self.thread_id,
            "feedback": self.feedback,
            "warning": self.warning,
        }


@dataclass(frozen=True, kw_only=True)
class Thread:
    id: int
    signal: Signal
    title: str
    # The latest thought.
    text: str
    # The word stems that are used to match later messages to this thread.
    topic: frozenset[str]
    score: int
    started: datetime
    state: State
    # The timeline, oldest first.
    evidence: tuple[Evidence, ...]
    feedback: Feedback | None
    # For something that stopped arriving: how many occurrences were missing when the thread was last reinforced.
    missed: int
    notified: bool
    # The open item that it is about.
    concept_id: int | None

    @property
    def warning(self) -> str | None:
        return last_warning([each.warning for each in self.evidence])

    @property
    def advice(self) -> str:
        """What to do next. A clash's text ends with a sentence of it, and other insights have none."""
        sentences = self._sentences() if self.signal == "clash" else []
        return sentences[-1] if len(sentences) > 1 else ""

    @property
    def gist(self) -> str:
        """A clash's text without its advice or the sentences that quote its sides, to be shown beside those."""
        first, *others = self._sentences() or [""]
        return " ".join([first, *(each for each in others[:-1] if not each.endswith("”"))])

    def _sentences(self) -> list[str]:
        from subconscious.core.text.sentences import sentence_spans  # slow to load

        # A sentence that ends within a quotation doesn't end ours.
        masked = _QUOTATION.sub(lambda found: "x" * (len(found[0]) - 1) + ("." if found[1] else "x"), self.text)
        return [self.text[start:end] for start, end in sentence_spans(masked)]

    def quotes(self, item: Concept) -> bool:
        """Whether it is about the item, or one of its signs is the item's sentence."""
        return self.concept_id == item.id or any(self._signs_in(item))

    def is_about(self, item: Concept) -> bool:
        """Whether it says nothing apart from the item, so that a verdict on either covers both."""
        signs = self._signs_in(item)
        return self.concept_id == item.id or (any(signs) if self.signal == "concern" else bool(signs) and all(signs))

    def _signs_in(self, item: Concept) -> list[bool]:
        """For each sign, whether it is the item's quote or that of one of its receipts."""
        if item.kind == "person":
            return []
        said = [(item.message_id, item.quote), *((each.message_id, each.quote) for each in item.receipts)]
        return [
            any(number == sign.message_id and (quote in sign.quote or sign.quote in quote) for number, quote in said)
            for sign in self.evidence
            if sign.role == "sign"
        ]

    @property
    def tier(self) -> Tier:
        return self.state.tier

    @property
    def cycles(self) -> int:
        return self.state.cycles

    @property
    def ended_reason(self) -> Ending | None:
        """`ENDINGS` has the text to show for each reason."""
        return self.state.ended_reason

    def json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.title,
            "tier": self.tier,
            "cycles": self.cycles,
            "evidence": [each.json() for each in self.evidence],
            "ended_reason": self.ended_reason,
            "text": self.text,
            "score": self.score,
            "signal": self.signal,
            "started": iso(self.started),
            "last_evidence": iso(self.state.last_evidence),
            "feedback": self.feedback,
            "concept": self.concept_id,
            "warning": self.warning,
        }


def notice_key(thread_id: int) -> str:
    return f"insight:{thread_id}"
