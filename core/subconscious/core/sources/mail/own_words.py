"""Splits a mail's text into passages."""

from dataclasses import dataclass
from datetime import datetime

from subconscious.core.sources.protocol import Party


@dataclass(frozen=True)
class Passage:
    text: str
    author: Party | None = None
    timestamp: datetime | None = None
    recipients: tuple[Party, ...] = ()


def passages(text: str, *, subject: str, is_reply: bool, sent: datetime) -> list[Passage]:
    return [Passage("\n".join(line for line in text.split("\n") if not line.startswith(">")))]
