"""What newly written lines say about a thread: that it goes on, or that it is over."""

from dataclasses import dataclass

from subconscious.core.rumination import cues
from subconscious.core.rumination.lines import Line, is_copy
from subconscious.core.rumination.recent import Cursor, Recent
from subconscious.core.rumination.records import Thread

MAX_MENTIONS = 3


@dataclass(frozen=True)
class FollowUp:
    mentions: list[Line]
    settled: Line | None


def follow_up(recent: Recent, thread: Thread, cursor: Cursor) -> FollowUp:
    """Copies of its evidence are left out, and so are the routine lines of machines."""
    since = recent.local(thread.started).replace(hour=0, minute=0, second=0, microsecond=0)
    quoted = {each.message_id for each in thread.evidence}
    lines = [
        line
        for line in recent.about(thread.topic, since, max(2, len(thread.topic) // 3))
        if cursor.is_new(line)
        and line.message.id not in quoted
        and not line.message.bulk
        and not any(is_copy(line.text, each.quote) for each in thread.evidence)
    ]
    # The index decides when a promise or request is closed.
    if thread.concept_id is None:
        intended = thread.signal in ("stopped", "figure")
        for line in reversed(lines):
            if cues.says_settled(line.text) or (intended and _says_intended(line.text)):
                return FollowUp([], line)
    mentions = [line for line in lines if cues.tells_of_trouble(line.text) or cues.ODD.search(line.text)]
    return FollowUp(mentions[-MAX_MENTIONS:], None)


def _says_intended(text: str) -> bool:
    return bool(cues.ON_PURPOSE.search(text)) and not (cues.tells_of_trouble(text) or text.endswith("?"))
