"""Defines what was learned from the user's corrections, in the words that Settings and the command line show."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple


class Lesson(NamedTuple):
    # Whether such items rank higher or lower.
    direction: Literal["more", "less"]
    text: str


@dataclass(frozen=True)
class Learned:
    # How many items it has the user's word on.
    corrections: int
    lessons: tuple[Lesson, ...]
    # How many open items it has moved under Maybe.
    demoted: int
    said: str

    def json(self) -> dict[str, Any]:
        lessons = [each._asdict() for each in self.lessons]
        return {"corrections": self.corrections, "lessons": lessons, "demoted": self.demoted, "text": self.said}
