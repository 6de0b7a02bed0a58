"""Defines the `Clash` that the finders in this package yield, and turns it into a candidate for `watch`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import product
from typing import Literal, NamedTuple

from subconscious.core.rumination.candidate import FIRM, Candidate, Grounds, because, cite
from subconscious.core.rumination.lines import Line, digest

# A clash that comes within this time waits for no cycle.
NEAR = timedelta(days=7)
# A thread names at most this many of the things that fall in one absence.
MAX_JOINED = 5

Question = Literal["same", "undoes", "needs"]


class Side(NamedTuple):
    # The first says the most.
    lines: Sequence[Line]
    # What else identifies it, such as an event's UID, which outlasts the messages that update it.
    key: str = ""

    @property
    def keys(self) -> list[tuple[int, str]]:
        """It is known again by its message, its words or its own key."""
        messages = [(0, f"{line.message.source_type} {line.message.remote_id}") for line in self.lines]
        return [*messages, *((1, line.mark) for line in self.lines), *([(2, self.key)] if self.key else [])]


class Doubt(NamedTuple):
    """What the language model may be asked of two lines, as `inference.questions.clashes` defines it."""

    question: Question
    first: Line
    second: Line
    # How likely a yes is before it is asked.
    chance: float = 0.5


_DOUBTS = {
    "same": "they may be about different things",
    "undoes": "it may not go against the decision",
    "needs": "the one may not need the other",
}


@dataclass(frozen=True, kw_only=True)
class Clash:
    # What kind it is, for the score's explanation.
    pattern: str
    sides: tuple[Side, Side]
    title: str
    # What can't hold, who said what, and what to do next.
    text: str
    # When it starts to matter, if that is known, and when it will have passed.
    at: datetime | None
    until: datetime
    doubt: Doubt | None = None
    # Why it isn't worth an interruption, whatever the language model would say.
    known: str = ""
    # Any other clash that one of these lines has is the same finding.
    about: Sequence[Line] = ()
    concept_id: int | None = None
    # A sentence on its second side alone. Clashes that have one, and the same first side, share a thread.
    brief: str = ""

    @property
    def lines(self) -> list[Line]:
        return [line for side in self.sides for line in side.lines]

    @property
    def anchors(self) -> frozenset[str]:
        pairs = (sorted(pair) for pair in product(*(side.keys for side in self.sides)) if pair[0][0] == pair[1][0])
        return frozenset(digest("clash", each) for each in (*pairs, *(line.mark for line in self.about)))

    def is_near(self, now: datetime) -> bool:
        return self.at is not None and self.at - now <= NEAR

    def candidate(self, now: datetime) -> Candidate:
        return Candidate(
            signal="clash",
            anchors=self.anchors,
            title=self.title,
            text=self.text,
            topic=frozenset(),
            cited=cite("sign", self.lines),
            grounds=Grounds(
                strength=FIRM,
                pattern=self.pattern,
                urgency=because(self.is_near(now), "it is near"),
                independent="neither message takes account of the other",
                known=self.known,
                doubt=_DOUBTS[self.doubt.question] if self.doubt else "",
            ),
            concept_id=self.concept_id,
            holds_until=self.until,
            near=self.is_near(now),
        )


def joined(clashes: Sequence[Clash], now: datetime) -> Candidate:
    """Make one candidate of all that falls in one absence, the soonest first."""
    clashes = sorted(clashes, key=lambda each: each.until)[:MAX_JOINED]
    first, *others = candidates = [each.candidate(now) for each in clashes]
    if not others:
        return first
    return replace(
        first,
        anchors=frozenset().union(*(each.anchors for each in candidates)),
        text=" ".join([first.text, "Also in that time:", *(each.brief for each in clashes[1:])]),
        cited=cite("sign", {(line.message.id, line.text): line for each in clashes for line in each.lines}.values()),
        concept_id=None,
        holds_until=clashes[-1].until,
    )
