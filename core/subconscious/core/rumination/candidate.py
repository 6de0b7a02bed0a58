"""Defines `Candidate`, a finding for `CycleRecorder` to keep or drop. Code scores it from 1 to 5, never a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from subconscious.core.domain.insight import Role, Signal
from subconscious.core.rumination.lines import Line, digest
from subconscious.core.rumination.themes import has_stakes

WEAK, FAIR, FIRM = 1, 2, 3
Cited = tuple[Role, Line]


@dataclass(frozen=True, kw_only=True)
class Grounds:
    """The reasons for a score. Each text briefly says why a point is added or taken, and is empty if it isn't."""

    # How certain the pattern is: WEAK, FAIR or FIRM.
    strength: int
    pattern: str
    stakes: str = ""
    urgency: str = ""
    # Another person, channel or event confirms the finding.
    independent: str = ""
    # The user already knows, or there is an innocent explanation. Either one caps the score at 3.
    known: str = ""
    doubt: str = ""

    @property
    def score(self) -> int:
        points = self.strength + sum(map(bool, (self.stakes, self.urgency, self.independent)))
        against = bool(self.known) + bool(self.doubt)
        return max(min(points, 4) - against, 1) if against else min(points, 5)

    def explain(self) -> str:
        parts = [f"{self.pattern} ({self.strength})"]
        parts += [f"{text} (+1)" for text in (self.stakes, self.urgency, self.independent) if text]
        parts += [f"but {text} (−1, at most 3)" for text in (self.known, self.doubt) if text]
        return "; ".join(parts)


@dataclass(frozen=True, kw_only=True)
class Candidate:
    signal: Signal
    # Candidates that share an anchor are the same finding, in this cycle or a later one.
    anchors: frozenset[str]
    title: str
    # This uses dates, never "today", so that it stays true. Other people's words in it are `quoted`.
    text: str
    topic: frozenset[str]
    cited: Sequence[Cited]
    grounds: Grounds
    # For something that stopped: how many times it was missed, and whether the first miss was during live syncing.
    missed: int = 0
    missed_live: bool = False
    concept_id: int | None = None
    # If set, the reason for dropping the candidate whatever its score.
    rejected: str = ""
    # For a clash: when it will have passed, and whether it is too near to wait for more cycles.
    holds_until: datetime | None = None
    near: bool = False

    @property
    def score(self) -> int:
        return 1 if self.rejected else self.grounds.score

    @property
    def signs(self) -> list[Line]:
        return [line for role, line in self.cited if role == "sign"]

    @property
    def fingerprint(self) -> str:
        """A hash that changes only when there is something new to log."""
        return digest(self.signal, self.score, sorted(line.mark for line in self.signs))


def distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Keep only the best of the candidates that are the same finding, such as the figures of one report."""
    taken: set[str] = set()
    chosen = []
    for candidate in sorted(candidates, key=lambda each: -each.score):
        if taken.isdisjoint(candidate.anchors):
            chosen.append(candidate)
        taken |= candidate.anchors
    return chosen


def cite(role: Role, lines: Iterable[Line | None]) -> list[Cited]:
    return [(role, line) for line in dict.fromkeys(lines) if line]


def because(holds: object, text: str) -> str:
    return text if holds else ""


def stakes_in(*texts: str) -> str:
    return because(any(map(has_stakes, texts)), "money, a customer, safety or an obligation is involved")
